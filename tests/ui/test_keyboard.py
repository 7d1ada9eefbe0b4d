import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QLineEdit,
    QSlider,
    QTabBar,
    QTableView,
)

from logitgui.ui import theme
from logitgui.ui.plots.export import render_image
from logitgui.ui.plots.plot_view import PlotView
from logitgui.ui.widgets.sidebar import CollapsibleSection

CONTROLS = QAbstractButton, QLineEdit, QComboBox, QSlider, QTabBar, QTableView, PlotView


def collect_tab_stops(app, key=Qt.Key.Key_Tab):
    """Press `key` from the tab bar until the focus returns to it, and return the widgets visited."""
    start, stops = app.window.tabs.bar, []
    start.setFocus()
    while True:
        QTest.keyClick(QApplication.focusWidget(), key)
        if (focus := QApplication.focusWidget()) is start:
            return stops
        assert focus not in stops, f"trapped at {focus.accessibleName()}"
        painted_widget = focus.viewport() if isinstance(focus, QAbstractScrollArea) else focus
        assert not painted_widget.visibleRegion().isEmpty(), f"{focus.accessibleName()} is not visible"
        stops.append(focus)


def get_tab_stop_names(app):
    return [widget.accessibleName() for widget in collect_tab_stops(app)]


def focus_by_tab(app, name):
    control = app.find_widget(name)
    app.window.tabs.bar.setFocus()
    for _ in range(collect_tab_stops(app).index(control) + 1):
        app.press_keys("Tab")
    return control


def is_tab_stop(control):
    """Return whether Tab should reach `control`. In a button group, only the checked button is a stop."""
    is_unchecked = isinstance(control, QAbstractButton) and control.group() and not control.isChecked()
    return control.isEnabled() and control.accessibleName() and not is_unchecked


def test_tab_visits_every_control_of_every_page_with_each_section_open(app):
    app.trigger_menu("File", "Open sample", "Palmer penguins")
    for page in app.iterate_pages():
        # One at a time, since opening a topic panel closes the previous one.
        for section in [None, *app.find_widgets(CollapsibleSection)]:
            if section and not section.header.isChecked():
                app.click_button(section.header)
            stops = collect_tab_stops(app)
            expected = {
                widget for kind in CONTROLS for widget in app.find_widgets(kind) if is_tab_stop(widget)
            }
            assert expected - set(stops) == {app.window.tabs.bar}, page
        assert collect_tab_stops(app, Qt.Key.Key_Backtab) == stops[::-1], page


def test_tab_goes_in_reading_order(app):
    app.open_page("Winnings")
    assert get_tab_stop_names(app)[-6:-3] == ["Copy values", "Save values…", "Winnings grid"]
    app.open_page("Staking")
    app.type_text("Your probability", "1%")
    assert get_tab_stop_names(app)[-8:-4] == [
        "Simulation",
        "Try a fixed stake",
        "Repeated play",
        "Copy or save Repeated play",
    ]


def test_tab_stops_at_the_chosen_class_and_the_arrows_choose_another(app):
    app.click_button("Class A")
    app.click_button("Add a class")
    assert get_tab_stop_names(app)[1:4] == ["Class C", "Add a class", "Remove the last class"]
    focus_by_tab(app, "Class C")
    app.press_keys("Left")
    app.click_plot("playground-plot", -4, 3)
    assert app.project.playground.point_set.y[-1] == 1


@pytest.mark.parametrize("theme_name", ["Light", "Dark"])
def test_a_plot_reached_by_tab_has_a_ring_that_no_export_shows(app, theme_name):
    def has_focus_ring():
        edge = plot.view_box.sceneBoundingRect().toRect()
        return (
            plot.grab().toImage().pixelColor(edge.center().x(), edge.top() - 3)
            == theme.get_current_theme().accent
        )

    app.trigger_menu("View", theme_name)
    app.open_page("Winnings")
    plot = app.find_widget("Winnings grid")
    unfocused_image = render_image(plot)
    focus_by_tab(app, plot)
    assert has_focus_ring() and render_image(plot) == unfocused_image
    app.press_keys("Tab")
    assert not has_focus_ring()
    app.click_plot(plot, 1, 1)
    assert plot.hasFocus() and not has_focus_ring()


def test_the_chosen_check_shows_its_focus(app):
    app.trigger_menu("File", "Open sample", "Palmer penguins")
    app.open_page("Checks")
    check = focus_by_tab(app, "Check: Collinearity")
    assert check.grab().toImage().pixelColor(check.width() // 2, 0) == theme.get_current_theme().ink
