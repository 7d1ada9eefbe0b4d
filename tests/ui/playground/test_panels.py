import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy.special import expit

from logitgui.analysis.spec import ModelSpec
from logitgui.project.fit import FitState
from logitgui.project.storage import SavedProject, load_project, save_project
from logitgui.report.chart import Points
from logitgui.ui.playground.layers import HOLLOW
from logitgui.ui.plots.svg import render_svg
from logitgui.ui.widgets.sidebar import CollapsibleSection
from tests.tables import generate_patients, to_dataset

pytestmark = pytest.mark.usefixtures("overlapping_preset")


def press_slider_keys(app, name, *keys):
    app.find_widget(name).setFocus()
    for key in keys:
        app.press_keys(key)


def get_legend_labels(canvas):
    return [mark.label for mark in canvas.chart.marks if mark.label]


def test_the_linked_view_puts_every_point_on_the_sigmoid_or_the_line(app):
    app.click_button("Sigmoid and log-odds")
    for title, features in (("On the sigmoid", "Two"), ("Before the sigmoid", "One")):
        app.click_button(f"Features: {features}")
        marks = [mark for mark in app.find_widget(title).chart.marks if isinstance(mark, Points)]
        x, y = np.concatenate([[mark.x, mark.y] for mark in marks], axis=1)
        b0, *slopes = app.find_widget("playground-plot").state.scene.curve.compute_axis_coefficients()[0]
        z = b0 + np.linalg.norm(slopes) * x
        assert len(x) == 120 and y == pytest.approx(expit(z) if features == "Two" else z)


def test_held_out_points_are_hollow_and_the_chart_matches_the_metrics(app, canvas):
    app.click_button("Overfitting")
    press_slider_keys(app, "Degree", "Right", "Right")
    assert np.count_nonzero(canvas.static_markers.kinds >= HOLLOW) == 36
    lines = {mark.label: mark for mark in app.find_widget("Loss by degree").chart.marks}
    assert f"{lines['Fitted'].y[2]:.3f}" == app.get_metrics()["Log-loss"]
    assert f"{lines['Held out'].y[2]:.3f}" == app.get_metrics()["Held-out loss"]


def test_descent_steps_back_and_plays_until_it_converges(app):
    app.click_button("Features: One")
    best = app.find_widget("Equation").text()
    app.click_button("Watch it learn")
    start = app.find_widget("Equation").text()
    app.click_button("Step")
    assert len({best, start, app.find_widget("Equation").text()}) == 3
    app.click_button("Back")
    assert app.find_widget("Equation").text() == start and app.find_widget("Loss surface")
    press_slider_keys(app, "Learning rate", "PgUp")
    app.click_button("Play")
    app.wait_until(lambda: "reached the solver's answer" in app.get_text())
    assert app.find_widget("Equation").text().split()[-1] == best.split()[-1] and app.find_widget("Play")


def test_too_large_a_rate_is_reported_and_does_not_affect_newton(app, canvas):
    min_loss = app.get_metrics()["Log-loss"]
    app.click_button("Watch it learn")
    app.click_button("Newton beside it")
    press_slider_keys(app, "Learning rate", "End")
    for _ in range(8):
        app.click_button("Step")
    assert "descent diverges" in app.get_text() and f"Newton is at {min_loss}" in app.get_text()
    app.click_button("Watch it learn")
    assert app.get_metrics()["Log-loss"] == min_loss and "Newton" not in get_legend_labels(canvas)


def test_play_pauses_soon_after_descent_diverges(app):
    app.click_button("Watch it learn")
    press_slider_keys(app, "Learning rate", "End")
    play = app.find_widget("Play")
    app.click_button(play)
    app.wait_until(lambda: play.text() == "Play")
    app.wait_until_idle()
    assert 5 < int(re.search(r"Step (\d+): descent diverges", app.get_text())[1]) < 20


def test_removing_the_last_class_removes_its_points(app):
    app.select_option("Preset", "Three classes")
    app.click_button("Class C")
    app.click_button("Remove the last class")
    point_set = app.project.playground.point_set
    assert (point_set.class_names, len(point_set)) == (("A", "B"), 80)
    assert app.find_widget("Class B").isChecked()
    app.press_keys("Ctrl+Z")
    assert len(app.project.playground.point_set) == 120


def test_edited_points_are_no_longer_called_a_preset(app, canvas):
    app.click_button("Features: One")
    assert app.find_widget("Preset").currentText() == "Overlapping"
    app.click_plot(canvas, -4, 0.3)
    assert app.find_widget("Preset").currentIndex() == -1
    app.press_keys("Ctrl+Z")
    assert app.find_widget("Preset").currentText() == "Overlapping"


def test_with_one_feature_the_crosshair_snaps_to_the_curve(app, canvas):
    app.click_button("Features: One")
    app.click_button("Use a probability")
    app.drag_plot(canvas, canvas.crosshair, (-1, 0.9))
    intercept, slope = canvas.state.scene.curve.compute_axis_coefficients()[0]
    assert canvas.crosshair == pytest.approx((-1, expit(intercept - slope)), abs=0.01)


def test_more_random_curves_lower_the_loss(app):
    min_loss = float(app.get_metrics()["Log-loss"])
    app.click_button("Try random curves")
    initial_loss = float(app.get_metrics()["Log-loss"])
    for _ in range(3):
        app.click_button("Draw 100 more")
    assert min_loss < float(app.get_metrics()["Log-loss"]) < initial_loss
    assert "best of 320 random curves" in app.get_text()


def test_fit_it_yourself(app):
    app.click_button("Fit it yourself")
    assert app.get_metrics()["Log-loss"] == "0.693"
    app.type_text("Value: x₁", "1.5")
    press_slider_keys(app, "Coefficient: x₂", "PgUp")
    point_set, (b0, b1, b2) = app.project.playground.point_set, app.project.playground.manual_coefficients
    z = b0 + b1 * point_set.xy[0] + b2 * point_set.xy[1]
    assert (b0, b1) == (0, 1.5) and b2 > 0
    assert f"is −{np.logaddexp(0, np.where(point_set.y, -z, z)).sum():.2f}" in app.get_text()
    app.click_button("Show the best")
    assert "you have found it" in app.get_text()


def test_a_strong_lasso_empties_the_equation(app):
    app.click_button("Model")
    app.select_option("Penalty", "Lasso")
    press_slider_keys(app, "Strength", "End")
    assert "x₁" not in app.find_widget("Equation").text() and app.get_metrics()["Log-loss"] == "0.693"


def test_overlays_and_contours_are_drawn(app, canvas):
    for name in ("Model", "Probability contours", "Compare with", "Least-squares line", "Nearest neighbours"):
        app.click_button(name)
    app.click_button("Cut-offs joined by AND")
    assert {"Least squares", "5 nearest", "Cut-offs", "10%", "90%"} <= set(get_legend_labels(canvas))
    assert "B if x₁ ≥" in app.get_text()
    assert render_svg(canvas).count(b"<path") > 120  # The points are exported as paths.


def test_five_classes(app, canvas):
    for position in ((-4, 3), (4, 3), (4, -3)):
        app.click_button("Add a class")
        app.click_plot(canvas, *position)
    assert len(app.find_widget("Equation").text().splitlines()) == 4
    assert len(app.find_widget("Confusion counts").table.rows) == 5
    assert not app.find_widget("Threshold").isEnabled()


def test_size_and_seed_regenerate_the_preset(app):
    app.click_button("Points")
    app.type_text("Size", "30000")
    first = app.find_widget("Equation").text()
    app.type_text("Seed", "7")
    assert len(app.project.playground.point_set) == 30_000 and app.find_widget("Equation").text() != first
    app.click_button("Clear points")
    app.select_option("Preset", "Overlapping")
    assert len(app.project.playground.point_set) == 30_000


def test_a_column_is_imported_and_a_probability_is_sent_with_its_interval(app, canvas):
    frame = generate_patients().rename(columns={"age": "age <65"})
    app.workspace.fit.set_state("Load", FitState(to_dataset(frame), ModelSpec("ill")))
    app.click_button("Points")
    app.select_option("Second column", "(none)")
    app.click_button("Bring in these columns")
    app.click_button("Use a probability")
    app.drag_plot(canvas, canvas.crosshair, (40, 0.3))
    assert canvas.crosshair[0] == pytest.approx(40, abs=0.2) and len(app.project.playground.point_set) == 300
    app.type_text("Spot: age <65", "60")
    reference = sm.GLM(frame.ill, sm.add_constant(frame["age <65"]), sm.families.Binomial()).fit()
    p, _, low, high = reference.get_prediction([1, 60]).summary_frame().iloc[0]
    assert f"P(ill = 1) = {p:.1%} ({low:.1%} to {high:.1%})" in app.get_text()
    app.click_button("Send to Winnings")
    assert app.window.tabs.current_name == "Winnings" and "the Playground" in app.get_text()


def test_points_go_to_csv_and_to_the_fit_tab(app, tmp_path):
    point_set = app.project.playground.point_set
    app.click_button("Points")
    app.click_button("Save as CSV…")
    app.select_file(tmp_path / "points.csv")
    saved = pd.read_csv(tmp_path / "points.csv")
    assert np.allclose(saved[["x1", "x2"]].T, point_set.xy, 1e-14, 0)
    assert np.array_equal(saved["class"] == "B", point_set.y)
    app.click_button("Send to Fit")
    assert app.window.tabs.current_name == "Fit" and app.project.fit.dataset.table.row_count == 120
    app.press_keys("Ctrl+Z")
    assert app.project.fit.dataset is None


def test_the_playground_is_saved_with_the_project(app, canvas, tmp_path):
    app.click_plot(canvas, -4, 3)
    app.click_button("Overfitting")
    expected = app.get_metrics()
    save_project(tmp_path / "class.logit", SavedProject(app.project))
    app.click_button("Clear points")
    app.workspace.document.reset_project(load_project(tmp_path / "class.logit").project)
    app.wait_until_idle()
    assert app.get_metrics() == expected


def test_every_panel_handles_no_points_and_is_reached_by_tab(app, empty_canvas):
    for section in app.find_widgets(CollapsibleSection):
        app.click_button(section.header)
        # Fit it yourself draws a curve without points.
        is_manual = "Fit it yourself" in app.project.playground.views.open_panels
        assert ("z = 0" if is_manual else "no points yet") in app.get_text()
    app.select_option("Preset", "XOR")
    app.click_button("Watch it learn")
    app.find_widget("Watch it learn").setFocus()
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
    assert QApplication.focusWidget().accessibleName() == "Step"


def test_the_hold_out_stays_in_view_after_its_topic_and_ends_in_one_click(app, canvas):
    before = app.get_metrics()
    app.click_button("Overfitting")
    app.click_button("Overfitting")
    chip = app.find_widget("Stop holding out points")
    assert chip.text().startswith("30% held out") and app.get_metrics() != before
    app.click_button(chip)
    assert app.get_metrics() == before and not chip.isVisible() and canvas.crosshair is None
    app.press_keys("Ctrl+Z")
    assert chip.isVisible()


def test_a_penalised_loss_is_distinguished_from_the_log_loss(app):
    app.click_button("Model")
    app.select_option("Penalty", "Ridge")
    log_loss = app.get_metrics()["Log-loss"]
    for topic, chart in (("Watch it learn", "Loss"), ("Try random curves", "Loss of each try")):
        app.click_button(topic)
        min_loss = re.search(rf"plus penalty .* ([\d.]+) \(log-loss alone: {log_loss}\)", app.get_text())[1]
        assert float(min_loss) > float(log_loss)
        assert app.find_widget(chart).chart.y.label == "Log-loss plus penalty"


def test_the_panel_and_the_readout_report_the_same_class(app):
    app.select_option("Preset", "Three classes")
    app.click_button("Use a probability")
    for name in "ABC":
        app.click_button(f"Class {name}")
        probability_text = re.search(rf"P\({name}\) .*", app.find_widget("Reading").text())[0]
        assert app.get_text().count(probability_text) == 2


def test_the_buttons_that_add_and_remove_a_class_are_side_by_side(app):
    for _ in range(2):
        app.click_button("Add a class")
        add = app.find_widget("Add a class").geometry()
        remove = app.find_widget("Remove the last class").geometry()
        assert add.top() == remove.top() and 0 < remove.left() - add.right() < 10
