"""Reported effects under nesting and interactions, and marginal effects over a step."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

from logitgui.analysis.contrasts import compute_contrasts
from logitgui.analysis.increments import ROUND_INCREMENTS, IncrementKind, PredictorIncrements
from logitgui.analysis.margins import compute_average_effects
from logitgui.analysis.spec import IntervalMethod
from logitgui.analysis.summary import compute_estimates
from logitgui.report.coefficients import build_coefficient_table, build_forest_chart
from logitgui.report.effects import build_effect_view
from logitgui.report.margins import build_margins_table
from logitgui.report.model import collect_notices
from logitgui.report.sentences import describe_coefficients
from logitgui.stats.options import FitMethod
from tests.analysis.test_default_estimates import read_frame
from tests.codings import build_codings
from tests.tables import fit_frame, generate_graded_patients, generate_patients

NESTED = read_frame("nested")


def index_contrasts(analysis):
    return {item.name + item.condition: item for item in compute_contrasts(analysis)}


def get_statistics(item):
    return item.estimate, item.std_error, item.p_value, item.low, item.high


@pytest.mark.parametrize("outer", [NESTED.region, NESTED.clinic.map({"A": 30, "B": 10, "C": 75, "D": 20})])
@pytest.mark.parametrize("predictors", [("region", "clinic"), ("clinic", "region")])
def test_nested_levels_are_compared_with_their_reference(outer, predictors):
    contrasts = index_contrasts(fit_frame(NESTED.assign(region=outer), "y", predictors=predictors))
    actual = [get_statistics(contrasts[f"clinic[{level}]"])[:2] for level in "BCD"]
    expected = [(0.10502988, 0.26376859), (-0.32013582, 0.28799363), (2.050454, 0.26667086)]  # From R.
    assert np.array(actual) == pytest.approx(np.array(expected), rel=1e-4)
    assert not any(item.is_estimable for name, item in contrasts.items() if name.startswith("region"))


def test_no_output_states_a_contrast_that_nesting_confounds():
    analysis = fit_frame(NESTED, "y")
    region, _, clinic_c, _ = describe_coefficients(analysis, ROUND_INCREMENTS)
    assert "no estimate" in region and "0.726 times" in clinic_c
    assert "clinic is nested in region" in collect_notices(analysis)[0].text
    assert build_forest_chart(analysis, ROUND_INCREMENTS).y.names == [f"clinic[{level}]" for level in "BCD"]
    assert [(item.variable.name, item.level) for item in compute_average_effects(analysis).effects] == [
        ("clinic", 1)
    ]
    (curve,) = build_effect_view(analysis, "clinic", None, None).effect_curves.curves
    assert curve.probability == pytest.approx(NESTED.groupby("clinic").y.mean().to_numpy())


def test_a_main_effect_holds_at_the_mean_or_at_each_level():
    analysis = fit_frame(read_frame("interaction"), "y", interactions=(("age", "drug"),))
    contrasts = index_contrasts(analysis)
    at_mean = get_statistics(contrasts["drug[yes], at age = 64.7"])[:2]
    assert at_mean == pytest.approx((-0.804927953, 0.197139335), rel=1e-4)  # From R, with age centred.
    assert contrasts["age, at drug = yes"].estimate == pytest.approx(-0.013309 - 0.078870727, rel=1e-5)
    assert [row[0] for row in build_coefficient_table(analysis, ROUND_INCREMENTS).rows] == list(contrasts)
    assert np.exp(compute_estimates(analysis).coefficients[2].estimate) == pytest.approx(73.7, abs=0.05)


@pytest.mark.parametrize(
    "settings",
    [
        {"method": FitMethod.FIRTH},
        {"intervals": IntervalMethod.PROFILE},
        {"outcome": "ward"},
        {"outcome": "pain", "ordinal": True},
        {"degree": 3, "interactions": ()},
    ],
)
def test_contrasts_are_the_coefficients_of_the_centred_model(settings):
    frame = generate_patients().assign(pain=generate_graded_patients().pain)
    centred = frame.assign(age=frame.age - frame.age.mean(), dose=frame.dose - frame.dose.mean())
    settings = {"predictors": ("age", "dose"), "interactions": (("age", "dose"),)} | settings
    actual, expected = (
        np.array([get_statistics(item) for item in items if item.column is not None])
        for items in (
            compute_contrasts(fit_frame(frame, **settings)),
            compute_estimates(fit_frame(centred, **settings)).coefficients,
        )
    )
    assert actual == pytest.approx(expected, rel=2e-3, abs=1e-6)


@pytest.mark.parametrize(("shift", "ratio"), [(0, 2), (50, 1.02)])
def test_a_logged_effect_is_the_real_change_over_a_ratio_that_fits(shift, ratio):
    frame = generate_patients().assign(dose=lambda rows: rows.dose + shift)
    analysis = fit_frame(frame, predictors=("dose",), codings=build_codings(log_transformed=("dose",)))
    reference = smf.logit("ill ~ np.log(dose)", frame).fit(disp=0)

    def compute_change(parameters):
        z = parameters[0] + parameters[1] * np.log(frame.dose.to_numpy())
        return (expit(z + parameters[1] * np.log(ratio)) - expit(z)).mean()

    center = reference.params.to_numpy()
    gradient = (
        np.array([compute_change(center + d) - compute_change(center - d) for d in 1e-5 * np.eye(2)]) / 2e-5
    )
    (effect,) = compute_average_effects(analysis).effects
    assert effect.estimate == pytest.approx(compute_change(center))
    assert effect.std_error == pytest.approx(np.sqrt(gradient @ reference.cov_params() @ gradient), rel=1e-4)
    assert build_margins_table(analysis).rows[0][0] == f"dose: × {ratio}"


def test_a_large_step_gives_a_possible_effect():
    frame = generate_patients()
    reference = smf.logit("ill ~ age", frame).fit(disp=0)
    increments = PredictorIncrements(IncrementKind.STEP, (("age", 100),))
    effect = build_margins_table(fit_frame(predictors=("age",)), increments).rows[0][1].number
    change = reference.predict(frame.assign(age=frame.age + 100)) - reference.predict(frame)
    assert effect == pytest.approx(100 * change.mean())
