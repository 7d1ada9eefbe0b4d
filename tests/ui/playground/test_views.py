"""The linked plot, saved views, names, typed points and the maths panel."""

import numpy as np
import pytest
from scipy.special import expit

from logitgui.analysis.playground.settings import BaselineSettings, PlaygroundModel
from logitgui.project.storage import SavedProject, load_project, save_project
from logitgui.report.chart import Band, Line
from logitgui.ui.widgets.sidebar import CollapsibleSection, Sidebar


def list_open_panels(app):
    sections = app.find_widgets(CollapsibleSection)
    return [section.header.text() for section in sections if section.header.isChecked()]


def get_highlight_position(plot):
    assert plot.highlight.isVisible()
    return plot.view_box.mapSceneToView(plot.highlight.scenePos()).toTuple()


def test_hovering_a_point_in_either_plot_marks_it_in_both(app, canvas):
    sigmoid, x = app.find_widget("sigmoid-plot"), app.project.playground.point_set.xy
    point = x[:, x[0].argmax()]
    b0, *slopes = canvas.state.scene.curve.compute_axis_coefficients()[0]
    on_sigmoid = slopes @ point / np.linalg.norm(slopes), expit(b0 + slopes @ point)
    for plot, position, empty_position in ((canvas, point, (-4, -3)), (sigmoid, on_sigmoid, (-4, 0.9))):
        app.hover_plot(plot, *position)
        assert get_highlight_position(canvas) == pytest.approx(point, abs=0.02)
        assert get_highlight_position(sigmoid) == pytest.approx(on_sigmoid, abs=0.02)
        app.hover_plot(plot, *empty_position)
        assert not canvas.highlight.isVisible() and not sigmoid.highlight.isVisible()


def test_the_previous_boundary_is_from_before_the_whole_drag(app, canvas):
    app.click_plot(canvas, -4, 3)
    expected = canvas.chart.marks[1].x
    app.drag_plot(canvas, (-4, 3), (4, 3), step_count=3)
    assert canvas.chart.marks[0].x == pytest.approx(expected)


def test_open_views_are_saved_and_a_new_project_closes_them(app, tmp_path):
    for name in ("Model", "Overfitting", "Watch it learn", "Step", "Show the maths"):
        app.click_button(name)
    expected = app.find_widget("Equation").text()
    save_project(tmp_path / "views.logit", SavedProject(app.project))
    app.workspace.document.history.setClean()
    app.press_keys("Ctrl+N")
    assert list_open_panels(app) == [] and not app.find_widget("Show the maths").isChecked()
    app.workspace.document.reset_project(load_project(tmp_path / "views.logit").project)
    app.wait_until_idle()
    assert list_open_panels(app) == ["Watch it learn", "Model"] and app.find_widget("Formulas")
    assert app.find_widget("Equation").text() == expected


def test_classes_and_axes_are_renamed_and_a_point_is_typed(app, canvas):
    app.click_button("Points")
    app.type_text("Class 2 name", "A")
    assert app.find_widget("Class 2 name").error_message
    app.type_text("X to", "-9")
    assert app.find_widget("X to").error_message
    for name, text in (("Class 2 name", "<b>Pass"), ("X axis name", "hours"), ("X to", "12")):
        app.type_text(name, text)
    equation = app.find_widget("Equation").text()
    assert "<b>Pass" in equation and "hours" in equation and canvas.view.right == 12
    app.click_button("Class <b>Pass")
    app.type_text("New point: X", "20")
    app.type_text("New point: Y", "-1.5")
    app.press_keys("Return")
    points = app.project.playground.point_set
    assert (points.xy[:, -1].tolist(), points.y[-1]) == ([20, -1.5], 1) and canvas.view.right > 20
    app.type_text("Seed", "3")
    assert app.project.playground.point_set.class_names == ("A", "<b>Pass")


def test_a_manual_curve_is_drawn_without_points_beside_its_log_odds_line(app, empty_canvas):
    for name in ("Features: One", "Sigmoid and log-odds", "Fit it yourself", "Show the maths"):
        app.click_button(name)
    app.type_text("Value: Intercept", "-2")
    app.type_text("Value: x₁", "1.5")
    for _ in range(2):  # Without points, and then with one class.
        curve, line = (
            next(mark for mark in plot.chart.marks if isinstance(mark, Line) and mark.width == 2.5)
            for plot in (empty_canvas, app.find_widget("sigmoid-plot"))
        )
        assert curve.y == pytest.approx(expit(-2 + 1.5 * curve.x))
        assert line.y == pytest.approx(-2 + 1.5 * line.x)
        app.click_plot(empty_canvas, 2, 1)
    x = app.project.playground.point_set.xy[0, 0]
    assert app.get_metrics()["Log-loss"] == f"{-np.log(expit(-2 + 1.5 * x)):.3f}"


def test_neighbor_regions_are_filled_and_the_sidebar_does_not_scroll(app, canvas):
    app.click_button("Compare with")
    check_box, scroll_bar = (
        app.find_widget("Nearest neighbours"),
        app.find_widgets(Sidebar)[0].verticalScrollBar(),
    )
    scroll_position = scroll_bar.value()
    for name in ("Cut-offs joined by AND", "Least-squares line", "Cut-offs joined by AND", check_box):
        app.click_button(name)
        assert scroll_bar.value() == scroll_position
    assert [mark.color for mark in canvas.chart.marks if isinstance(mark, Band)] == [0, 1]
    image, points = canvas.viewport().grab().toImage(), app.project.playground.point_set
    for position in ((-4.5, -2.5), (4.5, 2.5), (-4.5, 2.7), (3.5, -2.7)):
        distances = np.hypot(*((points.xy.T - position) / points.xy.std(axis=1)).T)
        color = image.pixelColor(app.map_to_pixel(canvas, *position))
        assert (color.red() > color.blue()) == (points.y[distances.argsort()[:5]].mean() > 0.5)


def test_a_preset_resets_the_degree_and_the_comparison(app):
    app.workspace.playground.edit_fields(
        "Edit", model=PlaygroundModel(5), baseline_classifiers=BaselineSettings(least_squares=True)
    )
    app.select_option("Preset", "Moons")
    state = app.project.playground
    assert (state.model.degree, state.baseline_classifiers.any_enabled, len(state.point_set)) == (
        1,
        False,
        120,
    )


def test_the_maths_follow_the_hovered_point(app, canvas):
    app.click_button("Show the maths")
    points = app.project.playground.point_set
    index = points.xy[0].argmin()
    z = canvas.state.scene.curve.compute_axis_coefficients()[0] @ [1, *points.xy[:, index]]
    app.hover_plot(canvas, *points.xy[:, index])
    assert f"(1)/(1 + e^({-z:.2f}))" in app.find_widget("Formulas").accessibleDescription()
    app.click_button("Maths: Each point")
    assert app.get_table("Each point")[str(index + 1)]["p = P(B)"] == f"{expit(z):.3f}"
    app.click_button("Maths: One step")
    assert "Intercept: b_0 ←" in app.find_widget("Formulas").accessibleDescription()
