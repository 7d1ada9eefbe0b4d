"""The suggested outcome, and the correction of a wrong one."""

from logitgui.analysis.spec import ModelSpec
from tests.tables import generate_patients, to_dataset


def test_the_last_two_valued_column_is_suggested_and_a_replaced_outcome_is_a_predictor(app):
    dataset = to_dataset(generate_patients()[["ill", "age", "smoke", "ward", "dose"]])
    app.open_dataset(dataset, ModelSpec(predictors=("ill", "age", "smoke")))
    app.click_button("Use the suggested outcome")
    assert app.project.fit.spec.outcome == "smoke"
    app.select_option("Outcome", "ill")
    assert app.project.fit.spec.predictors == ("age", "smoke")
