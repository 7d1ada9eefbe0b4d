from dataclasses import replace

import numpy as np
import pytest
import statsmodels.formula.api as smf
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from pytest import approx
from sklearn import metrics

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.core.paths import RESOURCES
from logitgui.project.fit import PinnedModel
from logitgui.ui.fit.performance.plot import ThresholdPlot
from logitgui.ui.fit.performance.views import VIEWS
from logitgui.ui.plots.chart_view import ChartView
from tests.tables import generate_patients, to_dataset

FRAME = generate_patients()
SPEC = ModelSpec("ill", predictors=("age", "dose", "smoke"))
Y, P = FRAME.ill.to_numpy(), smf.logit("ill ~ age + dose + smoke", FRAME).fit(disp=0).predict()


def open_performance_page(app, frame=FRAME, spec=SPEC, **state_fields):
    app.open_dataset(to_dataset(frame), spec, **state_fields)
    app.open_page("Performance")


@pytest.fixture
def page(app):
    open_performance_page(app)
    app.select_option("Judge on", "The training rows")
    return app


def get_threshold(app):
    return app.project.fit.performance.threshold


def assert_views_match_threshold(app):
    expected = metrics.confusion_matrix(Y, get_threshold(app) <= P)
    assert [
        [int(row[predicted]) for predicted in "01"] for row in app.get_table("Confusion").values()
    ] == expected.tolist()
    assert app.get_metrics()["Sensitivity"] == f"{expected[1, 1] / Y.sum():.1%}"
    assert float(app.find_widget("Threshold").text().rstrip("%")) == approx(100 * get_threshold(app))


def test_it_opens_cross_validated_and_says_which_rows(app):
    open_performance_page(app)
    assert "In 10-fold cross-validation, the model ranks a case with ill = 1" in app.get_text()
    assert app.find_widget("ROC").chart.title == "ROC (cross-validated)"
    first = app.get_metrics()
    app.type_text("Seed", "7")
    assert app.get_metrics() != first
    app.click_button("View: All measures")
    auc = app.get_table("Performance")["AUC"]
    assert (
        float(auc["Cross-validated"]) < float(auc["Training rows"]) == round(metrics.roc_auc_score(Y, P), 3)
    )


@pytest.mark.parametrize(
    ("view", "plot", "y"),
    [
        ("ROC and calibration", "ROC", 0.9),
        ("ROC and calibration", "Calibration", 0.5),
        ("Precision and lift", "Precision", 0.7),
        ("Precision and lift", "Lift", 1.2),
        ("Probabilities", "Distribution", 0.05),
        ("Probabilities", "Trade-off", 0.5),
        ("Pay-offs", "Expected winnings", 0),
    ],
)
def test_a_drag_on_any_plot_updates_all_views_in_one_undo_step(page, view, plot, y):
    page.click_button(f"View: {view}")
    if view == "Pay-offs":
        page.type_text("True positive", "1")
        page.type_text("False positive", "-1")
    seen = set()
    page.drag_plot(
        plot, (0.4, y), (0.8, y), step_count=3, on_move=lambda: seen.add(page.get_metrics()["Sensitivity"])
    )
    assert len(seen) == 3
    assert_views_match_threshold(page)
    page.press_keys("Ctrl+Z")
    assert get_threshold(page) == 0.5


def test_mouse_and_arrow_keys_set_the_threshold(page):
    page.click_plot("Calibration", 0.3, 0.5)
    assert (clicked := get_threshold(page)) == approx(0.3, abs=0.01)
    page.press_keys("Right")
    assert get_threshold(page) == approx(clicked + 0.01)
    false_positive_rates, true_positive_rates, _ = metrics.roc_curve(Y, P)
    page.click_plot("ROC", false_positive_rates[60], true_positive_rates[60])
    marker = page.find_widget("ROC").chart.marks[-1]
    assert (marker.x[0], marker.y[0]) == approx(
        (false_positive_rates[60], true_positive_rates[60]), abs=0.015
    )


def test_one_click_sets_the_threshold(page):
    false_positive_rates, true_positive_rates, _ = metrics.roc_curve(Y, P)
    precision, recall, _ = metrics.precision_recall_curve(Y, P)
    page.click_button("Youden's J")
    youden = metrics.balanced_accuracy_score(Y, get_threshold(page) <= P, adjusted=True)
    assert youden == approx((true_positive_rates - false_positive_rates).max())
    page.click_button("Best F1")
    best_f1 = (2 * precision * recall / (precision + recall + 1e-12)).max()
    assert metrics.f1_score(Y, get_threshold(page) <= P) == approx(best_f1)
    page.type_text("Required sensitivity or precision", "75%")
    page.click_button("Reach sensitivity")
    assert metrics.recall_score(Y, get_threshold(page) <= P) == approx(recall[recall >= 0.75].min())
    page.click_button("Reach precision")
    assert metrics.recall_score(Y, get_threshold(page) <= P) == approx(recall[precision >= 0.75].max())
    assert_views_match_threshold(page)


def test_threshold_edit_supersedes_a_pending_rule(page):
    plot, youden = page.find_widget("Calibration"), page.find_widget("Youden's J")
    QTest.mouseClick(youden, Qt.MouseButton.LeftButton)  # `click_button` would wait for the task.
    QTest.keyClick(plot, Qt.Key.Key_Right)
    page.wait_until_idle()
    assert get_threshold(page) == approx(0.51)


def test_winnings_are_hidden_until_a_payoff_is_entered(page):
    page.click_button("View: Pay-offs")
    assert not page.find_widgets(ThresholdPlot) and not page.find_widget("Use the best").isEnabled()
    page.type_text("True positive", "5")
    assert page.find_widget("False positive").text() == "0"
    (best,) = (mark for mark in page.find_widget("Expected winnings").chart.marks if mark.label == "Best")
    assert best.y[0] == approx(5 * Y.mean())
    page.press_keys("Ctrl+Z")
    assert not page.find_widgets(ThresholdPlot) and not page.find_widget("True positive").text()


def test_payoffs_set_the_break_even_and_best_thresholds(page):
    page.click_button("View: Pay-offs")
    page.type_text("True positive", "1")
    page.type_text("False positive", "-19")
    page.click_button("Use break-even")
    assert get_threshold(page) == approx(0.95)
    assert page.get_metrics()["Precision"] == "undefined"
    page.type_text("False positive", "-2")
    page.click_button("Use the best")
    gains = [np.where(Y, 1, -2)[cutoff <= P].sum() / len(Y) for cutoff in (get_threshold(page), *P)]
    (best,) = (mark for mark in page.find_widget("Expected winnings").chart.marks if mark.label == "Best")
    assert best.y[0] == approx(gains[0]) == max(gains)
    page.type_text("True positive", "-1")
    page.click_button("Use break-even")
    assert page.get_text().count("There is no break-even point") == 2


def test_pinned_models_overlay(app):
    open_performance_page(app, pinned=(PinnedModel("Age <only>", replace(SPEC, predictors=("age",))),))
    app.select_option("Judge on", "The training rows")
    auc = f"{metrics.roc_auc_score(Y, FRAME.age):.3f}"
    assert f"Age <only>, AUC {auc}" in [mark.label for mark in app.find_widget("ROC").chart.marks]
    app.click_button("View: All measures")
    assert app.get_table("Performance")["AUC"]["Age <only>"] == auc


def test_softmax_has_a_report_and_curves_per_class(app):
    open_performance_page(app, spec=replace(SPEC, outcome="ward"))
    app.select_option("Class", "west")
    assert app.find_widget("ROC").chart.y.label == "Sensitivity for ward = west"
    app.click_plot("ROC", 0.2, 0.8)
    assert get_threshold(app) == 0.5
    app.click_button("View: Classification report")
    assert app.get_table("Classification report")["west"]["Support"] == str((FRAME.ward == "west").sum())
    assert list(app.get_table("Confusion matrix")) == ["east", "north", "west"]


def test_test_rows_of_one_class_leave_metrics_undefined(app):
    open_performance_page(app, spec=replace(SPEC, test_size=0.001, stratify=False))
    assert "On the 1 row held out for testing, the AUC is undefined" in app.get_text()
    app.click_plot("ROC", 0.5, 0.5)
    for view in list(VIEWS)[:-2]:  # The last two need a bootstrap or another file.
        app.click_button(f"View: {view}")
    assert app.get_table("Performance")["Calibration slope"]["Test rows"] == "undefined"


def test_a_threshold_is_tuned_on_the_training_rows_only(app):
    open_performance_page(app, spec=replace(SPEC, test_size=0.4))
    training = FRAME.iloc[run_analysis(to_dataset(FRAME), app.project.fit.spec).cases.rows]
    p = smf.logit("ill ~ age + dose + smoke", training).fit(disp=0).predict()
    false_positive_rates, true_positive_rates, _ = metrics.roc_curve(training.ill, p)
    app.click_button("Youden's J")
    youden = metrics.balanced_accuracy_score(training.ill, get_threshold(app) <= p, adjusted=True)
    assert youden == approx((true_positive_rates - false_positive_rates).max())
    assert "Chosen on the training rows" in app.get_text()
    app.type_text("Threshold", "10%")
    assert "Chosen on" not in app.get_text()


def test_the_model_page_reports_held_out_rows_and_can_restore_them(app):
    open_performance_page(app)
    app.select_option("Judge on", "A train/test split")
    app.open_page("Model")
    assert "60 rows" in app.get_text() and app.get_metrics()["Rows used"] == "240"
    app.click_button("Use every row")
    assert app.get_metrics()["Rows used"] == "300"


def test_invalid_text_dims_the_page_only_while_its_field_is_visible(app):
    open_performance_page(app)
    app.type_text("Folds", "1")
    assert app.is_stale
    app.select_option("Judge on", "The training rows")
    assert not app.is_stale


def test_the_house_example(app):
    app.drop_file(RESOURCES / "samples" / "house.csv")
    app.select_option("Outcome", "Buys_House")
    app.click_button("Method and intervals")
    app.select_option("Method", "Ridge")
    app.open_page("Performance")
    app.select_option("Judge on", "A train/test split")
    app.click_button("Stratify")
    app.type_text("Seed", "42")
    assert "On the 2 rows held out" in app.get_text()
    assert app.get_metrics()["Accuracy"] == "50.0%"
    app.open_page("Predict")
    app.type_text("Age", "29")
    app.type_text("Income", "55")
    assert app.get_metrics()["Probability"] == "95.08%"


def test_the_softmax_headline_has_the_selected_class_auc(app):
    open_performance_page(app, spec=ModelSpec("ward", predictors=("age", "ill")))
    app.select_option("Judge on", "The training rows")
    p = smf.mnlogit("code ~ age + ill", FRAME.assign(code=FRAME.ward.factorize(sort=True)[0])).fit(disp=0)
    auc = f"{metrics.roc_auc_score(FRAME.ward == 'north', p.predict()[:, 1]):.3f}"
    assert app.get_metrics()["AUC, ward = north"] == auc and f"of such pairs (AUC {auc})." in app.get_text()


def test_metrics_match_the_report_and_matrix_columns_are_labeled(page):
    page.click_button("View: Classification report")
    precision = f"{metrics.precision_score(Y, P >= 0.5):.1%}"
    assert (
        page.get_table("Classification report")["1"]["Precision"]
        == page.get_metrics()["Precision"]
        == precision
    )
    assert (
        page.find_widget("Confusion matrix").model().headerData(2, Qt.Orientation.Horizontal)
        == "Predicted\n1"
    )


@pytest.mark.parametrize("view", list(VIEWS)[:3])
def test_two_plots_have_the_same_top_edge(app, view):
    app.window.resize(1280, 720)
    open_performance_page(app)
    app.click_button(f"View: {view}")
    left, right = (plot.view_box.sceneBoundingRect().top() for plot in app.find_widgets(ChartView))
    assert left == approx(right, abs=2)


def test_a_typed_threshold_gains_its_percent_sign_when_typing_ends(page):
    for typed, expected_text in (("30", "30%"), ("0.25", "25%"), ("x", "x")):
        page.type_text("Threshold", typed)
        assert page.find_widget("Threshold").text() == typed
        page.press_keys("Tab")
        assert page.find_widget("Threshold").text() == expected_text
