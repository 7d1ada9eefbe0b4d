import pytest
from PySide6.QtGui import QFontInfo

from logitgui.ui.widgets.sidebar import Sidebar


def measure_sizes(app):
    canvas = app.find_widget("playground-plot")
    return {
        "text": QFontInfo(app.find_widget("Equation").font()).pixelSize(),
        "axis": QFontInfo(canvas.x_axis.label.font()).pixelSize(),
        "line": max(pen.widthF() for pen, _ in canvas._line_layer._strokes.values()),
        "marker": canvas.static_markers._size,
    }


def test_present_enlarges_everything_and_escape_restores_it(app):
    initial_sizes, initial_geometry = measure_sizes(app), app.window.geometry()
    app.trigger_menu("View", "Present")
    assert app.window.isFullScreen()
    assert all(size >= 1.3 * initial_sizes[name] for name, size in measure_sizes(app).items())
    assert not app.find_widgets(Sidebar)
    app.open_page("Odds")  # Its sidebar is built during the presentation.
    assert not app.find_widgets(Sidebar)
    app.press_keys("F9")
    assert app.find_widgets(Sidebar)
    app.press_keys("F9")
    app.open_page("Playground")
    app.find_widget("playground-plot").setFocus()
    app.press_keys("Esc")
    assert not app.window.isFullScreen()
    assert app.window.size() == initial_geometry.size()
    assert measure_sizes(app) == pytest.approx(initial_sizes)
    app.open_page("Odds")
    assert app.find_widgets(Sidebar)
