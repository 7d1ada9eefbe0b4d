"""The publication table and the crude estimates, against statsmodels and pandas."""

import json
import math

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy.stats import chi2

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.increments import ROUND_INCREMENTS
from logitgui.analysis.spec import ModelSpec
from logitgui.cli import main
from logitgui.report.effect_table import INDENT, build_effect_table, format_effect
from logitgui.report.ratios import CoefficientEffect
from logitgui.stats.options import FitMethod, Link
from tests.tables import generate_patients, to_dataset

FRAME = generate_patients()


def test_crude_models_use_the_rows_of_the_full_model(tmp_path, capsys):
    frame = FRAME.assign(dose=FRAME.dose.mask(FRAME.index % 5 == 0))
    frame.to_csv(tmp_path / "data.csv", index=False)
    assert main(["fit", str(tmp_path / "data.csv"), "--outcome", "ill", "--crude", "--json"]) == 0
    crude = {entry["term"]: entry for entry in json.loads(capsys.readouterr().out)["crude"]}
    for formula, term in (("age", "age"), ("ward", "ward[west]")):
        expected = smf.logit(f"ill ~ {formula}", frame.dropna()).fit(disp=0)
        assert crude[term]["estimate"] == approx(expected.params.iloc[-1])
        assert crude[term]["std_error"] == approx(expected.bse.iloc[-1])


def test_levels_have_counts_a_reference_and_an_overall_p_value():
    analysis = run_analysis(to_dataset(FRAME), ModelSpec("ill", predictors=("age", "ward")))
    _, heading, east, _, west = build_effect_table(analysis, ROUND_INCREMENTS, has_crude=True).rows
    full, reduced = (smf.logit(f"ill ~ {terms}", FRAME).fit(disp=0) for terms in ("age + ward", "age"))
    assert heading.p_value == approx(chi2.sf(2 * (full.llf - reduced.llf), 2))
    groups = FRAME.groupby("ward").ill
    assert (east.label, east.is_reference) == (f"{INDENT}east", True)
    assert west.counts == f"{groups.sum()['west']} / {groups.size()['west']}"
    assert west.effect.estimate == approx(np.exp(full.params["ward[T.west]"]))
    odds = groups.mean() / (1 - groups.mean())
    assert west.crude_effect.estimate == approx(odds["west"] / odds["east"])


@pytest.mark.parametrize(
    "settings",
    [
        {"outcome": "ward"},
        {"outcome": "grade", "ordinal": True},
        {"link": Link.PROBIT},
        {"method": FitMethod.LASSO},
        {"degree": 2, "interactions": (("smoke", "age"),)},
        {"cluster": "group"},
        {"matched_by": "group"},
        {"random_intercept": "group"},
    ],
    ids=str,
)
def test_every_family_has_crude_and_adjusted_effects(settings):
    spec = ModelSpec(**{"outcome": "ill", "predictors": ("age", "smoke")} | settings)
    analysis = run_analysis(to_dataset(FRAME.assign(group=FRAME.index // 6, grade=FRAME.index % 3)), spec)
    rows = build_effect_table(analysis, ROUND_INCREMENTS, has_crude=True).rows
    expected_count = 2 * len(analysis.fit.slope_classes)
    assert sum(row.crude_effect is not None for row in rows) >= expected_count
    assert sum(row.effect is not None for row in rows) >= expected_count


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ((4.731, 2.19, 10.26), "4.73 (2.19 to 10.3)"),
        ((0.0899, 0.0131, 0.62), "0.090 (0.013 to 0.620)"),
        ((1.003, 1.001, 1.0062), "1.003 (1.001 to 1.006)"),
        ((1.5, math.nan, math.nan), "1.50"),
    ],
)
def test_an_estimate_and_its_limits_have_matching_decimals(values, expected):
    assert format_effect(CoefficientEffect(*values, is_ratio=True)) == expected
