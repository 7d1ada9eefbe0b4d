from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy.special import logit

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.prediction import predict_rows
from logitgui.analysis.scored import score_dataset
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.what_if import complete_case, evaluate_case
from logitgui.core.messages import InputError
from logitgui.data.reading import read_file, read_prediction_file
from logitgui.stats.options import Link
from tests.codings import build_codings
from tests.tables import generate_patients, to_dataset

FRAME = generate_patients()
SPEC = ModelSpec(
    "ill",
    predictors=("age", "dose", "ward"),
    codings=build_codings(log_transformed=("dose",)),
    interactions=(("age", "ward"),),
)
REFERENCE_FIT = smf.glm("ill ~ age * ward + np.log(dose)", FRAME, family=sm.families.Binomial()).fit(
    tol=1e-12
)
CASE = {"age": 61.0, "dose": 2.0, "ward": "west"}
EXPECTED_PROBABILITY = REFERENCE_FIT.predict(pd.DataFrame([CASE])).item()


@pytest.fixture
def analysis(tmp_path):
    FRAME.to_csv(tmp_path / "patients.csv", index=False)
    return run_analysis(read_file(tmp_path / "patients.csv"), SPEC)


@pytest.fixture
def scorer(analysis, tmp_path):
    def score_text(text):
        (tmp_path / "new.csv").write_text(text)
        return score_dataset(analysis, read_prediction_file(tmp_path / "new.csv", analysis.dataset))

    return score_text


def test_columns_match_by_name_and_intervals_match_statsmodels(analysis):
    new = generate_patients(50, seed=1).query("ward != 'east'")[["ward", "smoke", "dose", "age"]]
    actual, expected = predict_rows(analysis, to_dataset(new)), REFERENCE_FIT.get_prediction(new)
    assert actual.probability[:, 1] == approx(expected.predicted)
    assert np.c_[actual.low[:, 1], actual.high[:, 1]] == approx(expected.conf_int())


def test_a_bad_row_keeps_its_index_and_gets_a_reason(scorer):
    scored = scorer(
        "age,dose,ward\n,2,west\n61,2,south\n61,2,West\nold,2,west\n61,0,west\n61,2,\n150,2,west\n"
    )
    assert np.flatnonzero(np.isfinite(scored.predictions.probability[:, 1])).tolist() == [2, 6]
    assert scored.predictions.probability[2, 1] == approx(EXPECTED_PROBABILITY)
    assert list(map(scored.notes.get_text, range(7))) == [
        "age is missing",
        "ward has a level that no training row has: “south”",
        "",
        "age could not be read: “old”",
        "dose is zero or negative, so it has no logarithm",
        "ward is missing",
        f"age is outside the training range, {FRAME.age.min():g} to {FRAME.age.max():g}",
    ]
    assert (scored.unscored_count, scored.extrapolated_count) == (5, 1)


def test_absent_columns_are_named(scorer):
    with pytest.raises(InputError, match="lacks the columns “dose” and “ward”"):
        scorer("age,smoke\n61,1\n")


def test_an_empty_cell_of_an_interaction_is_flagged():
    spec = ModelSpec("ill", predictors=("smoke", "ward"), interactions=(("smoke", "ward"),))
    scored = score_dataset(
        run_analysis(to_dataset(FRAME.query("smoke == 0 or ward != 'west'")), spec), to_dataset(FRAME)
    )
    assert (~scored.notes.missing).tolist() == ((FRAME.smoke == 1) & (FRAME.ward == "west")).tolist()


def test_saving_keeps_every_cell_and_runs_no_formula(scorer, tmp_path):
    scored = scorer("age,dose,ward,predicted ill,cost\n61,2,west,=1+1,5\n40,2,@cmd,x,6\nold,2,west,y,7\n")
    for name in ("out.csv", "out.xlsx"):
        scored.save_table(tmp_path / name, 0.01)
    saved = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert saved["age"].tolist() == ["61", "40", "old"]
    assert saved["predicted ill"].tolist() == ["'=1+1", "x", "y"]
    assert saved["predicted ill 2"].tolist() == ["1", "", ""]
    assert float(saved["P(ill = 1)"][0]) == approx(EXPECTED_PROBABILITY)
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["D2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize("name", ["new.csv", "patients.csv"])
def test_saving_never_replaces_the_source_data(scorer, tmp_path, name):
    scored = scorer("age,dose,ward\n61,2,west\n")
    before = (tmp_path / name).read_bytes()
    with pytest.raises(InputError, match="source data"):
        scored.save_table(tmp_path / name, 0.5)
    assert (tmp_path / name).read_bytes() == before


def test_contributions_lead_from_the_average_case_to_this_one(analysis):
    actual = evaluate_case(analysis, CASE)
    log_dose = REFERENCE_FIT.params["np.log(dose)"] * (np.log(2) - np.log(FRAME.dose).mean())
    assert list(actual.contributions) == [("age",), ("dose",), ("ward",), ("age", "ward")]
    assert actual.contributions["dose",] == approx(log_dose)
    assert actual.average_z == approx(logit(REFERENCE_FIT.fittedvalues).mean())
    assert actual.z == approx(logit(EXPECTED_PROBABILITY))


def test_odds_survive_where_the_probability_rounds_to_one(analysis):
    actual = evaluate_case(analysis, CASE | {"age": 2000.0})
    assert (actual.probability, actual.odds) == (1, approx(np.exp(actual.z)))


@pytest.mark.parametrize("link", Link)
@pytest.mark.parametrize("age", [1e300, -1e300, 1e200, 1.7e308])
def test_a_case_whose_score_would_overflow_is_refused(link, age):
    analysis = run_analysis(to_dataset(FRAME), replace(SPEC, link=link))
    with pytest.raises(InputError, match="too large to compute with"):
        evaluate_case(analysis, CASE | {"age": age})


def test_invalid_entries_are_replaced_by_typical_values(analysis):
    case = complete_case(analysis, {"age": "old", "dose": 3.5, "ward": "south", "height": 2.0})
    assert case == {"age": round(FRAME.age.mean()), "dose": 3.5, "ward": FRAME.ward.mode()[0]}


def test_softmax_explains_a_class_against_the_next_most_probable():
    analysis = run_analysis(
        to_dataset(FRAME), replace(SPEC, outcome="ward", predictors=("age",), interactions=())
    )
    reference = sm.MNLogit(FRAME.ward, sm.add_constant(FRAME.age)).fit(disp=0).predict([[1, 70]])[0]
    actual = evaluate_case(analysis, {"age": 70.0})
    assert actual.probabilities == approx(reference)
    assert [actual.contrast.negative_class, actual.selected_class] == reference.argsort()[1:].tolist()
    assert actual.z == approx(
        np.log(reference[actual.selected_class] / reference[actual.contrast.negative_class])
    )
    assert actual.low < actual.probability < actual.high
    assert evaluate_case(analysis, {"age": 70.0}, "north").probability == approx(reference[1])
