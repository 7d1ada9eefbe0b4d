import numpy as np
import pytest
from PySide6.QtCore import QPoint

from logitgui.analysis.spec import ModelSpec
from logitgui.project.fit import FitState
from logitgui.ui.playground.layers import compute_cross_opacities
from tests.tables import generate_patients, to_dataset
from tests.ui.test_keyboard import focus_by_tab, get_tab_stop_names

AGE = "Age of the primary applicant in years on the day of applying"
ILL = "Fell ill within twenty-four months"


@pytest.fixture
def equation_box(app):
    frame = generate_patients().rename(columns={"age": AGE, "ill": ILL})
    app.workspace.fit.set_state("Load", FitState(to_dataset(frame), ModelSpec(ILL)))
    app.click_button("Points")
    app.select_option("Second column", "(none)")
    app.click_button("Bring in these columns")
    return app.find_widget("equation-box")


def test_the_equation_grows_to_show_every_term_and_shrinks_with_short_names(app, equation_box):
    long_name_height = equation_box.height()
    assert equation_box.verticalScrollBar().maximum() == 0
    assert "Scrolling equation" not in get_tab_stop_names(app)
    app.select_option("Preset", "Overlapping")
    assert equation_box.height() < long_name_height


def test_the_equation_grows_as_the_window_narrows(app, equation_box):
    app.window.resize(2000, 720)
    app.wait_until_idle()
    wide_window_height = equation_box.height()
    app.window.resize(1280, 720)
    app.wait_until_idle()
    assert equation_box.height() > wide_window_height and equation_box.verticalScrollBar().maximum() == 0


def test_a_long_equation_scrolls_line_by_line_by_keyboard(app, equation_box):
    app.workspace.playground.bind_child("model").edit_fields("Change degree", degree=8)
    app.wait_until_idle()
    focus_by_tab(app, equation_box)
    app.press_keys("Down")
    assert equation_box.verticalScrollBar().value() == equation_box.fontMetrics().lineSpacing()


def test_the_readout_does_not_overlap_the_axis_title(app, equation_box, canvas):
    app.hover_plot(canvas, 50, 0.3)
    position_label, reading = app.find_widget("Position"), app.find_widget("Reading")
    assert position_label.geometry().right() < reading.x() and ILL in reading.text()
    assert reading.mapToGlobal(QPoint()).y() >= canvas.mapToGlobal(canvas.rect().bottomLeft()).y()


def test_crosses_lie_behind_the_points_and_fade_only_where_they_overlap(canvas):
    pixels = np.array([[100.0] * 30 + [300.0], [50.0] * 31])
    *overlapping, isolated = compute_cross_opacities(pixels, 8)
    assert max(overlapping) < 0.2 and isolated == 1
    assert canvas.crosses.zValue() < canvas.static_markers.zValue()
