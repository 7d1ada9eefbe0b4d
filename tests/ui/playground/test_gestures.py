import gc
import threading
import weakref

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from scipy.special import expit

from logitgui.analysis.playground.solution import fit_points
from logitgui.ui.playground import controller
from logitgui.ui.playground.layers import CROSS
from tests.driver import LEFT, send_wheel_event

RIGHT, SHIFT = Qt.MouseButton.RightButton, Qt.KeyboardModifier.ShiftModifier


def get_point_set(app):
    return app.project.playground.point_set


def approx_position(*values):
    return pytest.approx(values, abs=0.03)


def add_points(app, canvas, name, *positions):
    app.click_button(f"Class {name}")
    for position in positions:
        app.click_plot(canvas, *position)


def scroll_wheel(app, canvas, x, y, notch_count):
    send_wheel_event(canvas.viewport(), app.map_to_pixel(canvas, x, y), notch_count)
    app.wait_until_idle()


def find_mark(canvas, label):
    return next(mark for mark in canvas.chart.marks if mark.label.startswith(label))


def test_click_drag_flip_and_delete(app, empty_canvas):
    add_points(app, empty_canvas, "B", (1, 1))
    assert get_point_set(app).xy[:, 0] == approx_position(1, 1) and get_point_set(app).y.tolist() == [1]
    app.drag_plot(empty_canvas, (1, 1), (-2, 2))
    assert len(get_point_set(app)) == 1 and get_point_set(app).xy[:, 0] == approx_position(-2, 2)
    app.click_plot(empty_canvas, -2, 2, modifiers=SHIFT)
    assert get_point_set(app).y.tolist() == [0]
    app.click_plot(empty_canvas, -2, 2, RIGHT)
    assert "no points yet" in app.get_text()


def test_the_fit_follows_a_drag_which_undoes_as_one_step(app, canvas):
    app.click_plot(canvas, -4, 3)
    before, equations = app.project, set()
    app.drag_plot(canvas, (-4, 3), (4, 3), on_move=lambda: equations.add(app.find_widget("Equation").text()))
    assert len(equations) == 6
    app.press_keys("Ctrl+Z")
    assert app.project == before


def test_a_drag_retains_no_intermediate_point_sets(app, canvas):
    references = []
    app.drag_plot(canvas, (-4, 3), (4, 3), on_move=lambda: references.append(weakref.ref(get_point_set(app))))
    gc.collect()
    assert [reference() for reference in references] == [None] * 5 + [get_point_set(app)]


def test_the_point_tracks_the_mouse_while_the_fit_is_blocked(app, canvas, monkeypatch):
    app.click_plot(canvas, -4, 3)
    release, previous_equation = threading.Event(), app.find_widget("Equation").text()
    monkeypatch.setattr(controller, "fit_points", lambda *inputs: release.wait(10) and fit_points(*inputs))
    QTest.mousePress(canvas.viewport(), LEFT, pos=app.map_to_pixel(canvas, -4, 3))
    for x in (0, 4):
        QTest.mouseMove(canvas.viewport(), app.map_to_pixel(canvas, x, 3))
        assert canvas.view.to_positions(canvas.dragged_markers.pixels[:, 0]) == approx_position(x, 3)
    QTest.mouseRelease(canvas.viewport(), LEFT, pos=app.map_to_pixel(canvas, 4, 3))
    tab = app.window.tabs.get_page("Playground")
    assert tab.results.is_stale and app.find_widget("Equation").text() == previous_equation
    release.set()
    app.wait_until_idle()
    assert not tab.results.is_stale and canvas.state.scene.solution.points is get_point_set(app)


def test_the_canvas_keeps_its_geometry_as_the_classes_become_separable(app, empty_canvas):
    add_points(app, empty_canvas, "A", (-3, 0), (-2, 2), (-2, -2), (3, 0))
    add_points(app, empty_canvas, "B", (2, 1), (2, -1), (4, 0))
    states = set()
    app.drag_plot(
        empty_canvas,
        (3, 0),
        (-1, 0),
        on_move=lambda: states.add((app.get_metrics()["Separable"], empty_canvas.geometry())),
    )
    assert {verdict for verdict, _ in states} == {"Yes", "No"} and len(states) == 2
    app.click_button("Use Firth")
    assert "Firth's penalty is what keeps" in app.get_text()


def test_spray_and_erase(app, empty_canvas):
    app.click_button("Tool: Spray")
    app.drag_plot(empty_canvas, (-1, 0), (1, 0))
    assert len(get_point_set(app)) > 10 and np.abs(get_point_set(app).xy).max() < 2
    sprayed_count = len(get_point_set(app))
    app.click_button("Tool: Erase")
    app.drag_plot(empty_canvas, (-1, 0), (1, 0), step_count=12)
    assert len(get_point_set(app)) < sprayed_count / 3
    app.press_keys("Ctrl+Z")
    assert len(get_point_set(app)) == sprayed_count


def test_the_drawn_boundary_has_the_thresholds_probability_after_zoom_and_pan(app, canvas):
    app.find_widget("Threshold").setFocus()
    app.press_keys("PgUp")
    start, initial_view = app.project, canvas.view
    scroll_wheel(app, canvas, 0, 0, 3)
    app.drag_plot(canvas, (1, 1), (0.5, 0.5), button=RIGHT)
    assert app.project == start and canvas.view.spans[0] == pytest.approx(initial_view.spans[0] / 1.25**3)
    assert canvas.view_box.viewRange()[0] == pytest.approx([canvas.view.left, canvas.view.right])
    line = find_mark(canvas, "Boundary")
    (b0, b1, b2) = canvas.state.scene.curve.compute_axis_coefficients()[0]
    assert expit(b0 + b1 * line.x + b2 * line.y) == pytest.approx([0.59, 0.59])
    app.click_button("Show all points")
    assert canvas.view == initial_view


def test_shading_and_crosses_are_painted_at_their_positions(app, empty_canvas):
    add_points(app, empty_canvas, "A", (-3, 1), (-3, -1), (-2, 0), (3, 0))
    add_points(app, empty_canvas, "B", (2, 1), (2, -1), (4, 0), (1, 0))
    image = empty_canvas.viewport().grab().toImage()
    left, right, point = (
        image.pixelColor(app.map_to_pixel(empty_canvas, *position))
        for position in ((-4.5, 2.5), (4.5, 2.5), (-2, 0))
    )
    assert left.blue() > left.red() and right.red() > right.blue()
    assert point == empty_canvas.theme.get_color(0)
    assert empty_canvas.crosses.kinds.tolist() == [CROSS]
    assert empty_canvas.view.to_positions(empty_canvas.crosses.pixels[:, 0]) == approx_position(3, 0)


def test_one_feature_has_rows_a_band_and_a_threshold_to_drag(app, canvas):
    app.select_option("Preset", "Heart rate and sleep")
    app.click_plot(canvas, 100, 0.98)
    assert get_point_set(app).y[-1] == 1  # The row decides, though the active class is the other.
    app.drag_plot(canvas, (100, 1), (102, 0))
    assert get_point_set(app).y[-1] == 0
    app.drag_plot(canvas, (90, 0.5), (90, 0.8))
    assert app.project.playground.threshold == 0.8
    b0, b1 = canvas.state.scene.curve.compute_axis_coefficients()[0]
    assert expit(b0 + b1 * find_mark(canvas, "Boundary").x) == pytest.approx([0.8, 0.8])
    assert (find_mark(canvas, "95% band").low < find_mark(canvas, "95% band").high).all()


def test_hovering_reads_the_model(app, canvas):
    app.hover_plot(canvas, 1, 1)
    z = float(app.find_widget("Reading").text().split()[2])
    assert z == pytest.approx(canvas.state.scene.curve.compute_axis_coefficients().sum(), abs=0.03)
    assert float(app.find_widget("Reading").text().split()[-1][:-1]) == pytest.approx(100 * expit(z), abs=0.2)


def test_points_can_be_added_moved_flipped_and_deleted_by_keyboard(app, empty_canvas):
    empty_canvas.setFocus(Qt.FocusReason.TabFocusReason)
    for keys in ("2", "Return", "Left", "Left", "Left", "1", "Return", "N", "N"):
        app.press_keys(keys)
    assert get_point_set(app).y.tolist() == [1, 0]
    assert get_point_set(app).xy[0, 1] < get_point_set(app).xy[0, 0]
    before = get_point_set(app)
    app.press_keys("Shift+Up")
    assert get_point_set(app).xy[1, 0] > before.xy[1, 0]
    assert np.array_equal(get_point_set(app).xy[:, 1], before.xy[:, 1])
    app.press_keys("F")
    assert get_point_set(app).y.tolist() == [0, 0]
    app.press_keys("Del")
    assert len(get_point_set(app)) == 1


def test_undo_during_a_drag_releases_the_point(app, canvas):
    start = app.project
    QTest.mousePress(canvas.viewport(), LEFT, pos=app.map_to_pixel(canvas, -4, 3))
    app.press_keys("Ctrl+Z")
    QTest.mouseMove(canvas.viewport(), app.map_to_pixel(canvas, 0, 3))
    QTest.mouseRelease(canvas.viewport(), LEFT, pos=app.map_to_pixel(canvas, 0, 3))
    assert app.project == start


@pytest.mark.parametrize("seed", range(3))
def test_undoing_random_gestures_restores_the_project(app, canvas, seed):
    rng, start, initial_text = np.random.default_rng(seed), app.project, app.get_text()

    def pick_position():
        if len(get_point_set(app)) and get_point_set(app).feature_count == 2 and rng.random() < 0.5:
            return get_point_set(app).xy[:, rng.integers(len(get_point_set(app)))]
        return canvas.view.to_positions(rng.random(2) * [canvas.view.width, canvas.view.height])

    buttons = "Tool: Add", "Tool: Spray", "Tool: Erase", "Tool: Flip", "Features: One", "Features: Two"
    gestures = [
        lambda: app.click_plot(canvas, *pick_position()),
        lambda: app.click_plot(canvas, *pick_position(), RIGHT),
        lambda: app.click_plot(canvas, *pick_position(), modifiers=SHIFT),
        lambda: app.drag_plot(canvas, pick_position(), pick_position(), step_count=3),
        lambda: app.drag_plot(canvas, pick_position(), pick_position(), step_count=3),
        lambda: app.click_button(str(rng.choice([*buttons, "Class A", "Class B", "Clear points"]))),
        lambda: app.select_option("Preset", str(rng.choice(["Moons", "Three classes", "Separable"]))),
    ]
    for _ in range(40):
        rng.choice(gestures)()
    assert app.project != start
    while app.workspace.document.history.canUndo():
        app.press_keys("Ctrl+Z")
    assert app.project == start
    assert app.find_widget("Equation").text() in initial_text
    assert canvas.state.scene.solution.points is get_point_set(app)
