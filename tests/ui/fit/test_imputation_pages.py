"""Multiple imputation in the window."""

from dataclasses import replace

from logitgui.analysis.spec import ModelSpec
from tests.incomplete_data import generate_incomplete_frame
from tests.tables import to_dataset

SPEC = ModelSpec("y", predictors=("age", "dose", "ward"))


def test_the_notice_starts_imputation_and_the_method_row_ends_it(app):
    frame = generate_incomplete_frame(200)
    app.open_dataset(to_dataset(frame), SPEC)
    app.click_button("Impute them")
    assert app.project.fit.spec == replace(SPEC, imputation_count=20)
    app.click_button("View: Imputation")
    assert f"{len(frame.dropna())} of 200 rows are complete" in app.get_text()
    app.select_option("Missing values", "Impute 5 times")
    assert app.project.fit.spec.imputation_count == 5
    for page in ("Effects", "Performance", "Predict", "Checks"):
        app.open_page(page)
    assert "Not checked" in app.get_text()
    app.select_option("Missing values", "Leave rows out")
    assert app.project.fit.spec == SPEC
