"""Matched sets and the random intercept, from the settings to the reports and scripts.

Literal values are from R's clogit, and glmer with nAGQ = 25.
"""

import json
import math
from dataclasses import replace
from zipfile import ZipFile

import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logit

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.checks.events import check_events_per_term
from logitgui.analysis.comparison import compare_models
from logitgui.analysis.prediction import predict_rows
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.summary import compute_fit_statistics
from logitgui.cli import main
from logitgui.core.messages import InputError
from logitgui.report.exports.excel import export_excel_formula
from logitgui.stats.options import FitMethod, Link
from tests.grouped_data import SMALL_GROUPS, generate_grouped_frame
from tests.report.exports.cases import get_finite_coefficients
from tests.report.exports.test_scripts import fit_with_python, fit_with_r, needs_r
from tests.tables import to_dataset

FRAME = generate_grouped_frame(SMALL_GROUPS)
DATASET = to_dataset(FRAME)
PLAIN = ModelSpec("y", predictors=("dose", "smoke"))
MATCHED, MIXED = replace(PLAIN, matched_by="site"), replace(PLAIN, random_intercept="site")
for_each_family = pytest.mark.parametrize("spec", [MATCHED, MIXED], ids=["conditional", "mixed"])


@pytest.fixture
def run_command(tmp_path, capsys):
    FRAME.to_csv(path := tmp_path / "sites.csv", index=False)

    def run_fit(*flags):
        flags = [str(flag) for flag in flags]
        assert main(["fit", str(path), "--outcome", "y", *flags, "--predict", str(path), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run_fit


def test_conditional_bic_counts_the_events_of_all_sets():
    statistics = compute_fit_statistics(run_analysis(DATASET, MATCHED))
    assert statistics.bic == approx(statistics.deviance + 2 * math.log(FRAME.y.sum()))


def test_matched_sets_report_what_carries_no_information_and_no_probability(run_command, tmp_path):
    result = run_command("--matched-by", "site", "--effects", "--checks", "--report", tmp_path / "r.xlsx")
    estimates = {entry["term"]: entry["estimate"] for entry in result["coefficients"]}
    assert estimates == approx({"dose": 0.532845541, "smoke": 0.870878426})
    notices = {notice["kind"]: str(notice) for notice in result["notices"]}
    assert "12 of 48" in notices["sets-uninformative"]
    assert "age: it is constant within" in notices["aliased"]
    assert {"effects", "performance", "predictions"} <= result["unavailable"].keys()
    assert "auc" not in result
    with ZipFile(tmp_path / "r.xlsx") as workbook:
        assert any(b"conditional logistic" in workbook.read(name) for name in workbook.namelist())
    with pytest.raises(InputError, match="no probabilities"):
        export_excel_formula(run_analysis(DATASET, MATCHED))


def test_only_events_in_informative_sets_count_towards_events_per_term():
    informative = FRAME[FRAME.groupby("site").y.transform("nunique") == 2]
    ratio = check_events_per_term(run_analysis(DATASET, MATCHED)).ratio
    assert ratio == informative.y.value_counts().min() / 2


def test_the_command_reports_the_random_intercept(run_command):
    result = run_command("--random-intercept", "site", "--predictors", "dose", "smoke", "--folds", 3)
    variance = result["random_intercept"]
    assert [variance["sd"], variance["icc"], variance["group_count"]] == approx(
        [1.024834, 0.241992, 48], 1e-5
    )
    assert variance["groups"][1] == {
        "group": "s01",
        "estimate": approx(-0.1867465),
        "std_error": approx(0.8586495),
    }
    assert result["aic"] == approx(2 * 141.003942 + 8)
    assert result["cross_validation"]["folds"] == 3


def test_a_known_group_has_its_own_intercept_and_a_new_one_has_a_wider_interval():
    analysis = run_analysis(DATASET, MIXED)
    rows = pd.DataFrame({"dose": 5.0, "smoke": 1, "site": ["s01", "other", None]})
    predictions, z = predict_rows(analysis, to_dataset(rows)), -2.98179595 + 5 * 0.472810402 + 0.744353399
    assert predictions.probability[:, 1] == approx(expit([z - 0.186746498, z, z]), rel=1e-5)
    variance = analysis.fit.covariance @ [1, 5, 1] @ [1, 5, 1] + 1.02483371**2
    assert logit(predictions.high[1, 1]) == approx(z + 1.959964 * variance**0.5, rel=1e-5)
    without_column = predict_rows(analysis, to_dataset(rows.drop(columns="site")))
    assert without_column.probability[:, 1] == approx(expit(z), rel=1e-5)


@pytest.mark.parametrize(("spec", "expected"), [(MATCHED, 5.46567532), (MIXED, 5.12103013)])
def test_only_models_of_one_design_are_nested(spec, expected):
    analysis = run_analysis(DATASET, spec)
    comparison = compare_models(analysis, "Smaller", spec.without_predictor("smoke"))
    assert comparison.nested_test.test[:2] == approx((expected, 1))
    assert isinstance(
        compare_models(analysis, "Other", replace(spec, predictors=("dose",), degree=2)).nested_test, str
    )
    comparison = compare_models(analysis, "Plain", PLAIN)
    assert isinstance(comparison.nested_test, str)
    assert bool(comparison.incomparable_reason) == (spec is MATCHED)


@for_each_family
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"link": Link.PROBIT}, "probit"),
        ({"method": FitMethod.FIRTH}, "firth"),
        ({"method": FitMethod.LASSO}, "lasso"),
        ({"robust": True}, "robust"),
        ({"cluster": "age"}, "cluster"),
        ({"sampling_weights": "age"}, "sampling weights"),
        ({"matched_by": "site", "random_intercept": "age"}, "random intercept"),
        ({"outcome": "grade"}, "two classes"),
        ({"outcome": "grade", "ordinal": True}, "two classes"),
        ({"predictors": ("dose", "marker")}, "Separation: marker"),
    ],
)
def test_what_is_not_supported_is_refused_by_name_with_a_working_fix(spec, changes, message):
    dataset = to_dataset(
        FRAME.assign(grade=["low", "medium", "high", "low"] * 58, marker=FRAME.y * FRAME.smoke)
    )
    with pytest.raises(InputError, match=message) as error_info:
        run_analysis(dataset, replace(spec, **changes))
    run_analysis(dataset, error_info.value.fixes[0].settings)


def test_matched_sets_have_no_test_rows():
    with pytest.raises(InputError, match="Test rows"):
        run_analysis(DATASET, replace(MATCHED, test_size=0.3))


@for_each_family
@pytest.mark.parametrize("run_script", [fit_with_python, pytest.param(fit_with_r, marks=needs_r)])
def test_scripts_reproduce_a_fit_of_events_out_of_trials(spec, run_script, tmp_path):
    frame = FRAME.assign(n=1 + FRAME.index % 2, dose=FRAME.dose + 1e4)
    analysis = run_analysis(to_dataset(frame), replace(spec, trials="n", predictors=("dose", "age", "smoke")))
    assert run_script(analysis, tmp_path) == approx(get_finite_coefficients(analysis), rel=1e-4, abs=1e-5)
