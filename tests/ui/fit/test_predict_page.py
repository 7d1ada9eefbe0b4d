from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from PySide6.QtTest import QTest
from pytest import approx

from logitgui.analysis.spec import ModelSpec
from logitgui.data.reading import read_file
from logitgui.stats.options import FitMethod
from tests.driver import LEFT
from tests.tables import generate_patients

FRAME = generate_patients()
REFERENCE_FIT = smf.glm("ill ~ age + ward", FRAME, family=sm.families.Binomial()).fit(tol=1e-12)
CASE = pd.DataFrame({"age": [61], "ward": ["west"]})


@pytest.fixture
def open_predict_page(app, tmp_path):
    def open_page(frame, spec):
        frame.to_csv(tmp_path / "patients.csv", index=False)
        app.open_dataset(read_file(tmp_path / "patients.csv"), spec)
        app.open_page("Predict")
        return app

    return open_page


@pytest.fixture
def page(open_predict_page):
    return open_predict_page(FRAME, ModelSpec("ill", predictors=("age", "ward")))


def score_file(app, path, text):
    path.write_text(text)
    app.click_button("View: Score rows")
    app.click_button("Score another file…")
    app.select_file(path)


def test_the_form_updates_the_prediction_and_undoes(page):
    typical = page.get_metrics()
    page.type_text("age", "61")
    page.select_option("ward", "west")
    p, _, low, high = REFERENCE_FIT.get_prediction(CASE).summary_frame().iloc[0]
    assert f"ill = 1 is {p:.1%} (95% CI {low:.1%} to {high:.1%})" in page.get_text()
    in_favour, against = map(float, page.get_metrics()["Odds in favour"].split(" to "))
    assert in_favour / against == approx(p / (1 - p), rel=5e-3)
    assert page.find_widget("Contributions").chart.y.names == ["age", "ward"]
    page.click_button("Go back to a typical case")
    assert page.get_metrics() == typical
    page.press_keys("Ctrl+Z")
    assert page.find_widget("age").text() == "61"


def test_the_class_follows_the_threshold_of_the_performance_page(page):
    page.type_text("age", "70")
    assert page.get_metrics()["Class at 50%"] == "1"
    page.open_page("Performance")
    page.type_text("Threshold", "95%")
    page.open_page("Predict")
    assert page.get_metrics()["Class at 95%"] == "0"


def test_extrapolation_is_flagged_and_invalid_text_cannot_be_sent(page):
    page.type_text("age", "140")
    assert "age" in page.get_notices()["extrapolation"]
    page.type_text("age", "old")
    assert page.is_stale and not page.find_widget("Send to Odds").isEnabled()
    page.type_text("age", "50")
    assert "extrapolation" not in page.get_notices()
    page.click_button("Send to Odds")
    assert page.window.tabs.current_name == "Odds"


def test_a_date_is_typed_as_a_date(open_predict_page):
    days = np.arange(len(FRAME))
    frame = FRAME.assign(seen=np.datetime64("2024-01-01") + days.astype("timedelta64[D]"))
    app = open_predict_page(frame, ModelSpec("ill", predictors=("seen",)))
    app.type_text("seen", "2024-02-01")
    expected = sm.Logit(FRAME.ill, sm.add_constant(days)).fit(disp=0).predict([1, 31])[0]
    assert app.get_metrics()["Probability"] == f"{expected:.2%}"


def test_every_one_of_many_predictors_gets_a_field(open_predict_page):
    frame = (
        pd.DataFrame(np.random.default_rng(0).normal(size=(300, 60))).add_prefix("x").assign(ill=FRAME.ill)
    )
    app = open_predict_page(frame, ModelSpec("ill", method=FitMethod.RIDGE))
    app.wait_until_idle()  # The fields are built in batches.
    before = app.get_metrics()
    app.type_text("x59", "2")
    assert app.get_metrics() != before
    assert app.find_widget("Contributions").chart.y.names[-1] == "40 others"


def test_a_softmax_class_is_picked_from_the_table(open_predict_page):
    app = open_predict_page(FRAME, ModelSpec("ward", predictors=("age",)))
    grid = app.find_widget("Classes")
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.model().index(2, 0)).center())
    assert f"ward = west is {app.get_table('Classes')['west']['Probability']}" in app.get_text()


@pytest.mark.parametrize(
    ("name", "read"), [("out.csv", pd.read_csv), ("out.xlsx", partial(pd.read_excel, engine="openpyxl"))]
)
def test_the_loaded_data_are_scored_and_saved(page, tmp_path, name, read):
    page.click_button("View: Score rows")
    page.click_button("Save scored rows…")
    page.select_file(tmp_path / name)
    saved = read(tmp_path / name)
    pd.testing.assert_frame_equal(saved[FRAME.columns], FRAME)
    assert saved["P(ill = 1)"].to_numpy() == approx(REFERENCE_FIT.fittedvalues)
    assert saved["predicted ill"].tolist() == (REFERENCE_FIT.fittedvalues >= 0.5).tolist()


def test_another_file_is_scored_row_for_row(page, tmp_path):
    score_file(page, tmp_path / "new.csv", "ward,age\nsouth,50\nwest,61\n")
    rows = page.get_table("Predictions")
    assert rows["1"]["P(1)"] == "" and "“south”" in rows["1"]["Note"]
    assert rows["2"]["P(1)"] == f"{REFERENCE_FIT.predict(CASE)[0]:.4f}"
    page.click_button("Score the loaded data")
    assert "Scored 300 of 300 rows" in page.get_text()


def test_an_absent_column_is_named_and_nothing_can_be_saved(page, tmp_path):
    score_file(page, tmp_path / "new.csv", "age,smoke\n50,1\n")
    assert "“ward”" in page.get_notices()["error"]
    assert not page.find_widget("Save scored rows…").isEnabled()


def test_a_file_that_cannot_be_read_leaves_the_scored_rows_unchanged(page, tmp_path):
    score_file(page, tmp_path / "new.csv", "")
    assert "new.csv" in page.get_notices()["error"]
    page.click_button("Dismiss")
    assert page.find_widget("Save scored rows…").isEnabled() and not page.is_stale


def test_a_read_option_applies_to_the_scored_file_and_not_the_models_data(page, tmp_path):
    training = page.project.fit.dataset
    score_file(page, tmp_path / "new.csv", "ward,age\nNA,50\nwest,61\n")
    page.click_button("Keep “NA” as a category")
    assert "no training row has: “NA”" in page.get_table("Predictions")["1"]["Note"]
    assert page.project.fit.dataset is training


def test_scored_rows_show_their_identifier(open_predict_page):
    frame = FRAME.assign(patient_id=[f"P{row}" for row in range(len(FRAME))])
    app = open_predict_page(frame, ModelSpec("ill", predictors=("age",)))
    app.click_button("View: Score rows")
    row = app.get_table("Predictions")["3"]
    assert [*list(row.values())[:2], row["age"]] == ["3", "P2", f"{FRAME.age[2]:g}"]


def test_tab_visits_the_case_before_its_plot(page):
    page.find_widget("Go back to a typical case").setFocus()
    for name in ("age", "ward"):
        page.press_keys("Tab")
        assert page.find_widget(name).hasFocus()
