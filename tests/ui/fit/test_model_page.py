import math

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QMenu, QPlainTextEdit
from sklearn.linear_model import LogisticRegression

from logitgui.analysis.spec import ModelSpec
from logitgui.core.formatting import format_number
from logitgui.stats.options import FitMethod
from logitgui.ui import theme
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.widgets.results import ResultsView
from tests.codings import build_codings
from tests.driver import LEFT, NO_MODIFIERS
from tests.tables import generate_patients, to_dataset

FRAME = generate_patients().assign(n=lambda frame: 1 + np.arange(len(frame)) % 3)


@pytest.fixture
def opened_app(app, tmp_path):
    FRAME.to_csv(tmp_path / "patients.csv", index=False)
    app.window.loader.load_file(tmp_path / "patients.csv")
    app.wait_until_idle()
    app.select_option("Outcome", "ill")
    toggle_predictor(app, "n")
    return app


def locate_predictor(app, name):
    tree = app.find_widget("Predictors")
    (item,) = tree.findItems(name, Qt.MatchFlag.MatchExactly)
    position = tree.visualItemRect(item).center()
    position.setX(11)
    return tree.viewport(), position


def toggle_predictor(app, name):
    viewport, position = locate_predictor(app, name)
    QTest.mouseClick(viewport, LEFT, pos=position)
    app.wait_until_idle()


def get_estimate(app, term):
    return app.get_table("Coefficients")[term]["Estimate"]


def fit_reference(formula, **options):
    return smf.glm(f"ill ~ {formula}", FRAME, **{"family": sm.families.Binomial()} | options).fit()


def test_choosing_the_outcome_shows_odds_ratios_with_intervals(opened_app):
    expected = fit_reference("age + dose + smoke + ward")
    low, high = np.exp(expected.conf_int().loc["smoke"])
    row = opened_app.get_table("Coefficients for ill = 1")["smoke"]
    assert [row[item] for item in ("SE", "Odds ratio", "CI low", "CI high")] == [
        format_number(item) for item in (expected.bse["smoke"], math.exp(expected.params["smoke"]), low, high)
    ]
    assert opened_app.get_metrics()["Rows used"] == "300"
    assert opened_app.find_widget("Forest plot").chart.y.names == [
        "age",
        "dose",
        "smoke",
        "ward[north]",
        "ward[west]",
    ]


def test_the_event_and_predictors_change_and_undo(opened_app):
    opened_app.select_option("Event", "0")
    toggle_predictor(opened_app, "ward")
    assert get_estimate(opened_app, "smoke") == format_number(
        -fit_reference("age + dose + smoke").params["smoke"]
    )
    opened_app.press_keys("Ctrl+Z")
    opened_app.press_keys("Ctrl+Z")
    assert get_estimate(opened_app, "smoke") == format_number(
        fit_reference("age + dose + smoke + ward").params["smoke"]
    )


def test_search_and_multiple_selection_check_several_predictors(opened_app):
    opened_app.type_text("Search columns", "O")
    opened_app.click_button("Untick every column shown")
    assert opened_app.project.fit.spec.predictors == ("age", "ward")
    for name, keys in (("dose", NO_MODIFIERS), ("smoke", Qt.KeyboardModifier.ShiftModifier)):
        viewport, position = locate_predictor(opened_app, name)
        position.setX(100)
        QTest.mouseClick(viewport, LEFT, keys, position)
    QTest.keyClick(opened_app.find_widget("Predictors"), Qt.Key.Key_Space)
    assert opened_app.project.fit.spec.predictors == ("age", "dose", "smoke", "ward")


def test_interactions_and_degree(opened_app):
    opened_app.click_button("Interactions and curves")
    opened_app.select_option("First predictor of the interaction", "age")
    opened_app.select_option("Second predictor of the interaction", "smoke")
    opened_app.click_button("Add interaction")
    assert get_estimate(opened_app, "age:smoke") == format_number(
        fit_reference("age * smoke + dose + ward").params["age:smoke"]
    )
    opened_app.click_button("Remove age:smoke")
    toggle_predictor(opened_app, "smoke")
    QTest.keyClick(opened_app.find_widget("Degree"), Qt.Key.Key_Right)
    opened_app.wait_until_idle()
    curved = fit_reference("age * dose + I(age ** 2) + I(dose ** 2) + ward")
    assert get_estimate(opened_app, "age^2") == format_number(curved.params["I(age ** 2)"])


def test_link_level_and_weights(opened_app):
    opened_app.click_button("Method and intervals")
    opened_app.select_option("Link", "Probit")
    opened_app.type_text("Confidence", "90%")
    opened_app.click_button("Study design")
    opened_app.select_option("Weights", "n")
    opened_app.click_button("Counts")
    probit = sm.families.Binomial(sm.families.links.Probit())
    expected = fit_reference("age + dose + smoke + ward", family=probit, freq_weights=FRAME.n)
    assert opened_app.get_table("Coefficients")["smoke"]["CI low"] == format_number(
        expected.conf_int(0.1).loc["smoke", 0]
    )
    opened_app.select_option("Intervals", "Profile likelihood")
    assert "90% profile-likelihood intervals" in opened_app.get_text()


def test_trials(opened_app):
    opened_app.click_button("Study design")
    opened_app.select_option("Each row is", "A count of cases")
    opened_app.select_option("Trials", "n")
    expected = smf.glm(
        "ill + I(n - ill) ~ age + dose + smoke + ward", FRAME, family=sm.families.Binomial()
    ).fit()
    assert get_estimate(opened_app, "smoke") == format_number(expected.params["smoke"])


def test_a_penalty_with_c_typed_or_cross_validated(opened_app):
    toggle_predictor(opened_app, "ward")
    opened_app.click_button("Method and intervals")
    opened_app.select_option("Method", "Ridge")
    opened_app.type_text("C", "0,05")
    x = FRAME[["age", "dose", "smoke"]]
    ridge = LogisticRegression(alpha=1 / 0.05, tol=1e-10).fit((x - x.mean()) / x.std(ddof=0), FRAME.ill)
    assert get_estimate(opened_app, "smoke") == format_number(ridge.coef_[0, 2] / x.smoke.std(ddof=0))
    assert not opened_app.find_widget("Intervals").isEnabled()
    opened_app.click_button("Choose C by cross-validation")
    opened_app.click_button("View: Penalty path")
    assert [view.chart.title for view in opened_app.find_widgets(ChartView)] == [
        "Coefficient path",
        "5-fold cross-validation",
    ]


def test_softmax_disables_the_other_links_with_a_reason(opened_app):
    opened_app.select_option("Outcome", "ward")
    assert set(opened_app.get_table("Coefficients for ward")) == {"north", "west"}
    opened_app.click_button("Method and intervals")
    probit = opened_app.find_widget("Link", QComboBox).model().item(1)
    assert not probit.isEnabled() and "softmax" in probit.toolTip()


def test_odds_ratios_for_a_step_and_the_sentence_for_a_row(opened_app):
    opened_app.select_option("Odds ratio per", "a step")
    opened_app.type_text("Step", "10")
    ratio = format_number(math.exp(10 * fit_reference("age + dose + smoke + ward").params["age"]))
    assert opened_app.get_table("Coefficients")["age"]["Odds ratio"] == ratio
    grid = opened_app.find_widget("Coefficients for ill = 1")
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.model().index(5, 0)).center())
    assert "Rows with ward = west have" in opened_app.get_text()
    opened_app.click_button("View: In words")
    assert (
        f"10 in age goes with {ratio} times"
        in opened_app.find_widget("What each term says", QPlainTextEdit).toPlainText()
    )


def test_tests_and_measures(opened_app):
    opened_app.click_button("View: Tests and fit")
    full = fit_reference("age + dose + smoke + ward")
    assert (
        opened_app.get_table("Likelihood-ratio")["ward"]["Chi-square"]
        == f"{fit_reference('age + dose + smoke').deviance - full.deviance:.2f}"
    )
    assert opened_app.get_table("Measures of fit")["AIC"]["Value"] == f"{full.aic:.2f}"


def test_an_error_dims_the_last_result_and_offers_its_fix(opened_app):
    opened_app.click_button("View: Coefficients")
    opened_app.select_option("Outcome", "age")
    assert "age" in opened_app.get_notices()["error"] and opened_app.is_stale
    assert "smoke" in opened_app.get_table("Coefficients for ill = 1")
    opened_app.click_button(f"Yes if above {FRAME.age.median():g}")
    assert "smoke" in opened_app.get_table("Coefficients for age >") and not opened_app.is_stale


def test_invalid_text_dims_the_results_until_escape_reverts_it(opened_app):
    opened_app.click_button("Method and intervals")
    opened_app.type_text("Confidence", "x")
    assert "That is not a number." in opened_app.get_text() and opened_app.is_stale
    opened_app.press_keys("Esc")
    assert opened_app.find_widget("Confidence").text() == "95%" and not opened_app.is_stale


def test_continuous_typing_is_one_undo_step_and_undo_shows_its_tab(opened_app):
    opened_app.click_button("Method and intervals")
    opened_app.type_text("Confidence", "99.5")
    opened_app.open_page("Odds")
    opened_app.press_keys("Ctrl+Z")
    assert (opened_app.project.fit.spec.level, opened_app.window.tabs.current_name) == (0.95, "Fit")
    opened_app.press_keys("Ctrl+Y")
    assert opened_app.find_widget("Confidence").text() == "99.5%"


def test_plots_follow_the_theme(opened_app):
    opened_app.click_button("View: Coefficients")
    for name, colors in (("Dark", theme.DARK), ("Light", theme.LIGHT)):
        opened_app.trigger_menu("View", name)
        assert (
            opened_app.find_widget("Forest plot").grab().toImage().pixelColor(1, 60).name() == colors.surface
        )


def test_a_predictors_type_and_reference_change_from_the_list(opened_app):
    for label in ("Categories", "Reference: 1"):
        viewport, position = locate_predictor(opened_app, "smoke")
        position.setX(viewport.width() - 20)
        QTest.mouseClick(viewport, LEFT, pos=position)
        (menu,) = opened_app.find_widgets(QMenu)
        (action,) = [item for item in menu.actions() if item.text() == label]
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        opened_app.wait_until_idle()
    assert get_estimate(opened_app, "smoke[0]") == format_number(
        -fit_reference("age + dose + smoke + ward").params["smoke"]
    )
    assert "against smoke = 1 and ward = east" in opened_app.get_text()


def test_other_data_clears_the_results_and_a_count_is_offered_its_trials(opened_app, tmp_path):
    (tmp_path / "seeds.csv").write_text("water,sprouted,total\n1.5,2,10\n2.5,5,10\n3.5,9,12\n")
    opened_app.drop_file(tmp_path / "seeds.csv")
    opened_app.select_option("Outcome", "sprouted")
    assert "ill" not in opened_app.get_text() and not opened_app.get_metrics()
    opened_app.click_button("Out of total")
    assert opened_app.get_metrics()["Cases"] == "32"


def test_saving_after_opening_other_data_keeps_the_earlier_project(opened_app, tmp_path):
    opened_app.press_keys("Ctrl+S")
    opened_app.select_file(tmp_path / "first.logit")
    before = (tmp_path / "first.logit").read_bytes()
    opened_app.trigger_menu("File", "Open sample", "Buying a house")
    opened_app.press_keys("Ctrl+S")
    assert "patients.csv" in opened_app.answer_dialog("Save as a new project…")
    opened_app.select_file(tmp_path / "second.logit")
    assert (tmp_path / "first.logit").read_bytes() == before
    assert opened_app.window.project_file.path == tmp_path / "second.logit"


def get_options(app, name):
    box = app.find_widget(name, QComboBox)
    return [box.itemText(index) for index in range(box.count())]


def test_weights_that_become_the_outcome_no_longer_weight_it(opened_app):
    opened_app.click_button("Study design")
    opened_app.select_option("Weights", "n")
    opened_app.click_button("Counts")
    opened_app.select_option("Outcome", "n")
    opened_app.click_button("Yes if above 2")
    assert opened_app.find_widget("Weights").currentText() == "None"
    assert opened_app.get_metrics()["Events"] == "100 (33%)"


def test_trials_are_disabled_for_an_outcome_of_text(opened_app):
    opened_app.select_option("Outcome", "ward")
    opened_app.click_button("Study design")
    opened_app.select_option("Each row is", "A count of cases")
    trials = opened_app.find_widget("Trials", QComboBox).model().item(1)
    assert not trials.isEnabled() and "holds text" in trials.toolTip()


def test_interactions_offer_the_new_datas_columns_and_say_why_they_cannot_be_added(opened_app, tmp_path):
    opened_app.click_button("Interactions and curves")
    (tmp_path / "other.csv").write_text("a,b,y\n1,2,0\n2,5,1\n3,1,1\n")
    opened_app.drop_file(tmp_path / "other.csv")
    assert get_options(opened_app, "First predictor of the interaction") == ["a", "b", "y"]
    opened_app.select_option("First predictor of the interaction", "a")
    opened_app.select_option("Second predictor of the interaction", "a")
    add = opened_app.find_widget("Add interaction")
    assert not add.isEnabled() and "two different predictors" in add.toolTip()


def test_an_empty_cell_with_a_column_of_zeros_and_ones_is_named_and_can_be_dropped(opened_app):
    frame = FRAME[(FRAME.ward != "west") | (FRAME.smoke == 0)]
    opened_app.open_dataset(to_dataset(frame), ModelSpec("ill", interactions=(("ward", "smoke"),)))
    assert "ward = west with smoke = 1" in opened_app.get_notices()["aliased"]
    opened_app.click_button("Drop ward:smoke")
    assert opened_app.project.fit.spec.interactions == () and "aliased" not in opened_app.get_notices()


def test_the_step_of_a_logged_predictor_is_offered_as_one_of_its_logarithm(opened_app):
    opened_app.workspace.fit.bind_child("spec").edit_fields(
        "Log", codings=build_codings(log_transformed=("dose",))
    )
    opened_app.select_option("Odds ratio per", "a step")
    opened_app.select_option("For", "log(dose)")
    opened_app.type_text("Step", "2")
    slope = fit_reference("age + np.log(dose) + smoke + ward").params["np.log(dose)"]
    assert opened_app.get_table("Coefficients")["log(dose)"]["Odds ratio"] == format_number(
        math.exp(2 * slope)
    )


@pytest.mark.parametrize(
    ("name", "has_forest"), [("age_at_first_hospital_visit", True), ("age " * 16, False)]
)
def test_the_forest_plot_is_hidden_for_long_names(app, name, has_forest):
    app.window.resize(1280, 720)
    app.open_dataset(to_dataset(FRAME.rename(columns={"age": name})), ModelSpec("ill"))
    grid = app.find_widget("Coefficients for ill = 1")
    assert grid.columnWidth(0) > grid.fontMetrics().horizontalAdvance(name)
    assert bool(app.find_widgets(ChartView)) is has_forest


def test_restoring_a_pinned_model_drops_a_column_that_the_data_has_lost(opened_app, tmp_path):
    opened_app.click_button("Pin model")
    FRAME.drop(columns="dose").to_csv(tmp_path / "patients.csv", index=False)
    opened_app.open_page("Data")
    opened_app.click_button("Reload")
    opened_app.open_page("Compare")
    opened_app.click_button("Restore")
    opened_app.open_page("Model")
    assert "“dose”" in opened_app.get_notices()["settings-dropped"] and not opened_app.is_stale
    assert get_estimate(opened_app, "smoke") == format_number(
        fit_reference("age + smoke + ward").params["smoke"]
    )


def test_log_transform_resets_the_increment_and_undo_restores_it(opened_app):
    opened_app.select_option("Odds ratio per", "a step")
    opened_app.type_text("Step", "10")
    opened_app.select_option("For", "dose")
    opened_app.type_text("Step", "5")
    opened_app.open_page("Data")
    opened_app.select_option("Column", "dose")
    opened_app.click_button("Use its logarithm")
    opened_app.open_page("Model")
    assert [opened_app.get_table("Coefficients")[term]["Per"] for term in ("age", "log(dose)")] == ["10", "1"]
    opened_app.press_keys("Ctrl+Z")
    assert opened_app.get_table("Coefficients")["dose"]["Per"] == "5"


def test_the_table_defaults_to_round_increments(opened_app):
    frame = FRAME.assign(age=FRAME.age * 2000).drop(columns="n")
    opened_app.open_dataset(to_dataset(frame), ModelSpec("ill"))
    row = opened_app.get_table("Coefficients")["age"]
    slope = fit_reference("age + dose + smoke + ward").params["age"]
    assert (row["Per"], row["Odds ratio"]) == ("10000", format_number(math.exp(5 * slope)))


def test_tabbing_into_the_table_keeps_the_headline_until_a_row_is_marked(opened_app):
    headline = opened_app.find_widgets(ResultsView)[0].headline
    initial_text = headline.text()
    opened_app.find_widget("Copy Coefficients for ill = 1").setFocus()
    opened_app.press_keys("Tab")
    assert opened_app.find_widget("Coefficients for ill = 1").hasFocus() and headline.text() == initial_text
    opened_app.press_keys("Down")
    opened_app.press_keys("Down")
    assert headline.text().startswith("Each rise of 1 in dose")
    opened_app.select_option("Event", "0")
    assert not opened_app.find_widget("Coefficients for ill = 0").selectedIndexes()


def test_the_path_names_sixteen_lines_and_counts_the_rest(app):
    noise = {
        f"x{index}": column for index, column in enumerate(np.random.default_rng(1).normal(size=(14, 300)))
    }
    frame = FRAME.assign(**noise)
    app.open_dataset(to_dataset(frame), ModelSpec("ill", method=FitMethod.LASSO))
    app.click_button("View: Penalty path")
    *named, rest, _ = (mark for mark in app.find_widget("Coefficient path").chart.marks if mark.label)
    assert len({(item.color, item.dashed) for item in named}) == 16 and rest.label == "4 lesser terms"
    assert "It still applies on Performance and Checks." in app.get_text()


def test_a_short_list_of_predictors_does_not_scroll_inside_the_sidebar(opened_app):
    opened_app.window.resize(1280, 720)
    for section in ("Interactions and curves", "Method and intervals", "Study design"):
        opened_app.click_button(section)
    opened_app.select_option("Method", "Lasso")
    assert opened_app.find_widget("sidebar").verticalScrollBar().isVisible()
    assert not opened_app.find_widget("Predictors").verticalScrollBar().isVisible()
