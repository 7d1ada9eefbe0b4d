"""The Effects, Checks and Compare pages."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QTableView

from logitgui.analysis.increments import UNIT_INCREMENTS
from logitgui.analysis.spec import ModelSpec
from logitgui.core.formatting import format_fixed, format_number, format_percent
from logitgui.ui.plots.chart_view import ChartView
from tests.driver import LEFT
from tests.tables import generate_patients, to_dataset

FRAME = generate_patients()


def open_fitted_page(app, page, frame=FRAME, outcome="ill", predictors=("age", "dose", "ward")):
    app.open_dataset(to_dataset(frame), ModelSpec(outcome, predictors=predictors))
    app.open_page(page)


def set_predictors(app, *predictors):
    app.workspace.fit.bind_child("spec").edit_fields("Change predictors", predictors=predictors)
    app.wait_until_idle()


def fit_reference(formula, frame=FRAME):
    return smf.logit(f"ill ~ {formula}", frame).fit(disp=0)


def get_chart(app):
    (view,) = app.find_widgets(ChartView)
    return view.chart


def get_legend_labels(app):
    return [mark.label for mark in get_chart(app).marks if mark.label]


def click_row(app, title, row):
    grid = app.find_widget(title, QTableView)
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.model().index(row, 0)).center())
    app.wait_until_idle()


def test_probability_against_a_predictor_split_by_another(app):
    open_fitted_page(app, "Effects", predictors=("age", "ward"))
    app.select_option("Split by", "ward")
    assert get_legend_labels(app) == ["east", "north", "west", "Observed"]
    intercept, _, west, slope = fit_reference("ward + age").params
    assert app.get_table("Where the probability is 50%")["west"]["age"] == format_number(
        -(intercept + west) / slope
    )
    app.select_option("Against", "ward")
    expected = fit_reference("ward + age").predict(FRAME.assign(ward="north", age=FRAME.age.mean()))[0]
    assert app.get_table("Predicted probability")["north"]["Predicted"] == format_percent(expected)
    app.press_keys("Ctrl+Z")
    assert get_chart(app).x.label == "age"


def test_marginal_effects(app):
    open_fitted_page(app, "Effects", predictors=("age", "dose"))
    app.click_button("View: Marginal effects")
    margins = fit_reference("age + dose").get_margeff()
    displayed = app.get_table("Average marginal effects on ill = 1")["age: +1"]
    assert (displayed["Effect"], displayed["CI low"]) == (
        format_number(100 * margins.margeff[0]),
        format_number(100 * margins.conf_int()[0, 0]),
    )


def test_softmax_draws_every_class_or_the_chosen_one(app):
    open_fitted_page(app, "Effects", outcome="ward", predictors=("age", "smoke"))
    assert get_legend_labels(app) == ["east", "north", "west", "Observed"]
    app.select_option("Split by", "smoke")
    app.select_option("Class", "west")
    assert (get_chart(app).y.label, get_legend_labels(app)) == (
        "Probability of ward = west",
        ["0", "1", "Observed"],
    )
    set_predictors(app, "dose")
    assert get_chart(app).x.label == "dose"


def test_every_check_has_a_verdict_and_a_chart(app):
    open_fitted_page(app, "Checks")
    assert "No check found a fault both clear and large" in app.get_text()
    for name, title, expected_text in (
        ("Linearity", "Shape in", "no clear departure"),
        ("Binned residuals", "Binned residuals", "p = 0.023), but too little for a caution"),
        ("Influential rows", "Influence", "No single row decides"),
        ("Events per term", "Cases per term", "for 4 terms"),
        ("Collinearity", "Variance inflation", "No predictor repeats"),
    ):
        app.click_button(f"Check: {name}")
        assert get_chart(app).title.startswith(title) and expected_text in app.get_text()
    assert app.find_widget("Check: Binned residuals").text().startswith("○")
    assert app.find_widget("Check: Linearity").text().startswith("✓")
    set_predictors(app, "age")
    assert "nothing for it to overlap" in app.get_text() and not app.find_widgets(ChartView)


def test_nonlinearity_is_shown_first_and_one_click_fixes_it(app):
    probability = 1 / (1 + np.exp(1.5 - ((FRAME.age - 50) / 8) ** 2))
    open_fitted_page(
        app, "Checks", FRAME.assign(ill=1 * (np.random.default_rng(3).random(len(FRAME)) < probability))
    )
    assert get_chart(app).title == "Shape in age"
    click_row(app, "Bend in each predictor", 1)
    assert get_chart(app).title == "Shape in dose"
    app.click_button("Use degree 2")
    assert "no clear departure from a curve of degree 2" in app.get_text()


def test_a_click_shows_an_influential_row(app):
    frame = FRAME.assign(age=FRAME.age.mask(FRAME.index == 4))  # Row numbers count the rows left out too.
    open_fitted_page(app, "Checks", frame)
    app.click_button("Check: Influential rows")
    influence = fit_reference("age + dose + ward", frame).get_influence()
    distance, rows = influence.cooks_distance[0], frame.dropna().index
    second, max_leverage = np.argsort(-distance)[1], influence.hat_matrix_diag.argmax()
    click_row(app, "Most influential rows", 1)
    assert app.get_table(f"Row {rows[second] + 1}")["age"]["Value"] == f"{frame.age[rows[second]]:g}"
    app.click_plot("Picture of the check", influence.hat_matrix_diag[max_leverage], distance[max_leverage])
    displayed = app.get_table(f"Row {rows[max_leverage] + 1}")
    assert displayed["smoke"]["Value"] == str(frame.smoke[rows[max_leverage]])


def test_pin_change_and_compare(app):
    open_fitted_page(app, "Model", predictors=("age",))
    app.click_button("Pin model")
    app.click_button("Pin model")
    set_predictors(app, "age", "ward")
    app.open_page("Compare")
    small, large = fit_reference("age"), fit_reference("age + ward")
    assert len(app.project.fit.pinned) == 1
    assert app.get_table("Fit side by side")["AIC"] == {
        "Measure": "AIC",
        "Model 1": format_fixed(small.aic),
        "Current": format_fixed(large.aic),
    }
    assert app.get_metrics()["Change in BIC"] == format_fixed(large.bic - small.bic, 1, plus=True)
    assert f"(chi-square {format_fixed(2 * (large.llf - small.llf))}, df 2," in app.get_text()
    assert app.get_table("Odds ratios side by side")["ward[west]"]["Model 1"] == ""


def test_a_pinned_model_is_renamed_restored_and_removed(app):
    open_fitted_page(app, "Compare", predictors=("age",))
    app.click_button("Pin this model")
    set_predictors(app, "dose")
    app.click_button("Pin model")
    app.type_text("Name", "Model 1")
    assert app.find_widget("Name", QLineEdit).error_message == "Another pinned model has this name."
    app.type_text("Name", "<b>dose & co")
    assert "The current model is “<b>dose & co”." in app.get_text()
    app.select_option("Compare with", "Model 1")
    assert "Neither model contains the other." in app.get_text()
    app.click_button("Restore")
    assert app.project.fit.spec.predictors == ("age",)
    app.click_button("Remove")
    assert [item.name for item in app.project.fit.pinned] == ["<b>dose & co"]
    app.click_button("Remove")
    assert "Pin the model, change it" in app.get_text() and not app.get_metrics()


@pytest.mark.parametrize("page", ["Model", "Compare"])
def test_a_pinned_model_can_be_restored_after_a_failed_fit(app, page):
    open_fitted_page(app, page)
    app.click_button("Pin model")
    set_predictors(app)
    assert not app.find_widget("Pin model").isEnabled()
    app.open_page("Compare")
    app.click_button("Restore")
    assert "The current model is “Model 1”." in app.get_text()


def test_tables_that_do_not_fit_side_by_side_are_shown_singly_and_unclipped(app):
    name = "annual_income_of_the_household"
    app.window.resize(1280, 720)
    open_fitted_page(app, "Compare", FRAME.assign(**{name: FRAME.age * 1000}), predictors=(name,))
    app.workspace.fit.edit_fields("Per unit", increments=UNIT_INCREMENTS)  # These ratios need many digits.
    app.click_button("Pin model")
    set_predictors(app, name, "ward")
    (grid,) = app.find_widgets(QTableView)
    assert grid.columnWidth(0) > grid.fontMetrics().horizontalAdvance(name)
    assert not grid.horizontalScrollBar().isVisible()
    app.click_button("View: Fit")
    assert app.get_table("Fit side by side")["AIC"]["Model 1"] == format_fixed(fit_reference("age").aic)


def test_an_integer_column_is_tabulated_on_integer_values(app):
    frame = FRAME.assign(visits=np.arange(len(FRAME)) % 4)
    open_fitted_page(app, "Effects", frame, predictors=("visits",))
    expected = fit_reference("visits", frame).predict(frame[:4])
    displayed = {value: row["Predicted"] for value, row in app.get_table("Predicted probability").items()}
    assert displayed == dict(zip("0123", map(format_percent, expected), strict=True))


def test_the_chosen_steps_are_named_and_followed_on_every_page(app):
    open_fitted_page(app, "Model", FRAME.assign(age=FRAME.age * 2000), predictors=("age", "dose"))
    app.click_button("View: In words")
    assert app.find_widget("Odds ratio per").currentText() == "a round step"
    app.click_button("View: Forest plot")
    app.click_button("Pin model")
    assert get_chart(app).y.names == ["age per 10,000", "dose"]
    app.open_page("Compare")
    model, row = fit_reference("age + dose"), app.get_table("Odds ratios side by side")["age"]
    ratio = format_number(np.exp(5 * model.params["age"]))
    assert (row["Per"], row["Model 1"], row["Current"]) == ("10000", ratio, ratio)
    app.open_page("Effects")
    app.click_button("View: Marginal effects")
    margins, row = model.get_margeff(), app.get_table("Average marginal effects")["age: +10,000"]
    expected = margins.margeff[0], margins.margeff_se[0], *margins.conf_int()[0]
    assert [row[item] for item in ("Effect", "SE", "CI low", "CI high")] == [
        format_number(500 * x) for x in expected
    ]
