from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QMenu

from logitgui.ui import theme
from logitgui.ui.app import create_window
from logitgui.ui.widgets.results import ResultsView
from tests.driver import Driver


def grab_screenshots(app):
    """Return screenshots of every page and its first drop-down list, a menu and the manual."""
    images = {}
    for page in app.iterate_pages():
        app.window.setFocus()  # So that no control shows its focus.
        # A page with an error is dimmed after a delay.
        app.wait_until(
            lambda: not any(view._overlay_timer.isActive() for view in app.find_widgets(ResultsView))
        )
        images[page] = app.window.grab().toImage()
        for box in app.find_widgets(QComboBox)[:1]:
            box.showPopup()
            images[f"{page}, list"] = box.view().window().grab().toImage()
            box.hidePopup()
    menu = app.window.menuBar().findChild(QMenu)
    menu.show()
    images["menu"] = menu.grab().toImage()
    menu.close()
    app.trigger_menu("Help", "Shortcuts")
    (manual,) = app.find_widgets(QDialog)
    images["manual"] = app.find_widget("Manual").grab().toImage()
    manual.reject()
    return images


def open_sample(app):
    app.trigger_menu("File", "Open sample", "Palmer penguins")
    return app


def test_a_theme_change_renders_like_a_window_built_in_that_theme(app):
    light = grab_screenshots(open_sample(app))
    app.trigger_menu("View", "Dark")
    dark = grab_screenshots(app)
    fresh = Driver(create_window())
    built_dark = grab_screenshots(open_sample(fresh))
    fresh.close_window()
    app.trigger_menu("View", "Light")
    light_again = grab_screenshots(app)
    assert [name for name in light if dark[name] != built_dark[name]] == []
    assert [name for name in light if light_again[name] != light[name]] == []
    assert all(image.pixelColor(2, image.height() // 2).lightness() < 128 for image in dark.values())


def test_a_hidden_page_is_restyled_only_when_it_is_shown(app):
    app.open_page("Winnings")
    plot, field = app.find_widget("Winnings grid"), app.find_widget("Player's chance")
    app.open_page("Odds")
    app.trigger_menu("View", "Dark")
    assert plot.theme is theme.LIGHT
    app.open_page("Winnings")
    assert plot.theme is theme.DARK
    assert field.palette().color(QPalette.ColorRole.Base).name() == theme.DARK.field


def test_the_file_dialog_has_a_visible_arrow_and_whole_sizes_and_dates_in_the_dark(app, tmp_path):
    (tmp_path / "loans.csv").write_text("0" * 123_456)
    app.trigger_menu("View", "Dark")
    app.trigger_menu("File", "Open…")
    (dialog,) = app.find_widgets(QFileDialog)
    dialog.setDirectory(str(tmp_path))
    arrow = app.find_widget("toParentButton").icon().pixmap(16).toImage()
    opaque_colors = [color for y in range(16) if (color := arrow.pixelColor(8, y)).alpha() > 128]
    assert opaque_colors and all(color.lightness() > 120 for color in opaque_colors)
    files = app.find_widget("treeView")
    app.wait_until(lambda: files.model().rowCount(files.rootIndex()) == 1)
    app.wait_until(
        lambda: all(files.columnWidth(index) >= files.sizeHintForColumn(index) for index in range(4))
    )
