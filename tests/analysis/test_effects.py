import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.tools.numdiff import approx_fprime

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.curves import compute_effect_curves
from logitgui.analysis.margins import compute_average_effects
from logitgui.analysis.spec import ModelSpec
from logitgui.data.dataset import Dataset
from logitgui.data.table import NumericColumn, Table
from logitgui.report.effects import build_effect_view
from logitgui.report.margins import build_margins_table
from logitgui.stats.options import FitMethod, Link
from tests.codings import build_codings
from tests.tables import fit_frame, generate_patients

FRAME = generate_patients()
LINKS = {Link.LOGIT: "Logit", Link.PROBIT: "Probit", Link.CLOGLOG: "CLogLog"}


def fit_reference_glm(formula, link=Link.LOGIT):
    family = sm.families.Binomial(getattr(sm.families.links, LINKS[link])())
    return smf.glm(f"ill ~ {formula}", FRAME, family=family).fit(tol=1e-13)


def build_reference_design(model, frame):
    """Return the design rows of `frame`, built after those of FRAME so that every level is present."""
    return smf.glm(model.model.formula, pd.concat([FRAME, frame], ignore_index=True)).exog[len(FRAME) :]


def get_estimates_and_errors(analysis):
    return np.array([(item.estimate, item.std_error) for item in compute_average_effects(analysis).effects])


def compute_median_level(analysis):
    """Return the value and limits of the first predictor's only median effective level."""
    (level,) = compute_effect_curves(analysis, 0, None, [1]).curves[0].median_effective_levels
    return level.value, level.low, level.high


def compute_numerical_effects(probability, coef, covariance, changes):
    """Compute effects and SEs numerically. `changes` holds (before, after, step) design triples."""

    def compute_effects(parameters):
        return np.ravel(
            [
                (probability(parameters, after) - probability(parameters, before)) / step
                for before, after, step in changes
            ]
        )

    gradient = approx_fprime(coef, compute_effects, 1e-6, centered=True)
    return np.column_stack([compute_effects(coef), np.sqrt(np.diag(gradient @ covariance @ gradient.T))])


def test_simple_marginal_effects_match_statsmodels():
    margins = smf.logit("ill ~ age + dose + smoke", FRAME).fit(disp=0).get_margeff(dummy=True)
    actual = compute_average_effects(fit_frame(predictors=("age", "dose", "smoke"))).effects
    assert [item.estimate for item in actual] == pytest.approx(margins.margeff)
    assert [item.p_value for item in actual] == pytest.approx(margins.pvalues, rel=1e-5)
    assert np.array([(item.low, item.high) for item in actual]) == pytest.approx(margins.conf_int(), rel=1e-5)


@pytest.mark.parametrize("link", LINKS)
def test_marginal_effects_run_through_products_and_logarithms(link):
    model = fit_reference_glm(
        "(age + np.log(dose) + smoke) ** 2 + I(age**2) + I(np.log(dose) ** 2) + ward * (age + smoke)", link
    )
    changes = [
        (FRAME.assign(age=FRAME.age - 0.01), FRAME.assign(age=FRAME.age + 0.01), 0.02),
        (FRAME, FRAME.assign(dose=FRAME.dose * 2), 1),
        (FRAME.assign(smoke=0), FRAME.assign(smoke=1), 1),
        *((FRAME.assign(ward="east"), FRAME.assign(ward=ward), 1) for ward in ("north", "west")),
    ]
    changes = [
        (build_reference_design(model, before), build_reference_design(model, after), step)
        for before, after, step in changes
    ]
    scale = 1 / np.abs(model.model.exog).max(axis=0)
    expected = compute_numerical_effects(
        lambda coef, rows: model.family.link.inverse(rows @ (coef * scale)).mean(),
        model.params.to_numpy() / scale,
        model.cov_params().to_numpy() / np.outer(scale, scale),
        changes,
    )
    interactions = (("ward", "age"), ("smoke", "ward"))
    actual = get_estimates_and_errors(
        fit_frame(
            link=link, degree=2, codings=build_codings(log_transformed=("dose",)), interactions=interactions
        )
    )
    assert actual == pytest.approx(expected, rel=1e-4)


def test_softmax_marginal_effects_cover_every_class():
    def build_rows(frame):
        return np.column_stack([np.ones(len(frame)), frame.dose, frame.ill, frame.dose * frame.ill])

    model = sm.MNLogit(FRAME.ward, build_rows(FRAME)).fit(disp=0, tol=1e-13)
    changes = [
        (
            build_rows(FRAME.assign(dose=FRAME.dose - 0.001)),
            build_rows(FRAME.assign(dose=FRAME.dose + 0.001)),
            0.002,
        ),
        (build_rows(FRAME.assign(ill=0)), build_rows(FRAME.assign(ill=1)), 1),
    ]
    expected = compute_numerical_effects(
        lambda coef, x: softmax(np.c_[np.zeros(len(x)), x @ coef.reshape(2, -1).T], axis=1).mean(axis=0),
        np.ravel(model.params.T),
        np.asarray(model.cov_params()),
        changes,
    )
    analysis = fit_frame(outcome="ward", predictors=("dose", "ill"), interactions=(("dose", "ill"),))
    assert get_estimates_and_errors(analysis) == pytest.approx(expected, rel=1e-4)
    assert [item.outcome_class for item in compute_average_effects(analysis).effects] == [0, 1, 2] * 2


def test_a_penalised_fit_has_effects_without_intervals():
    x = FRAME[["age", "dose"]].to_numpy()
    model = make_pipeline(StandardScaler(), LogisticRegression(alpha=1 / 0.05, tol=1e-12)).fit(x, FRAME.ill)
    slopes = model.predict_proba(x).prod(axis=1).mean() * model[1].coef_[0] / model[0].scale_
    analysis = fit_frame(predictors=("age", "dose"), method=FitMethod.RIDGE, c=0.05)
    assert get_estimates_and_errors(analysis)[:, 0] == pytest.approx(slopes, rel=1e-5)
    table = build_margins_table(analysis)
    assert [item.text for item in table.headings] == ["Change", "Effect"]
    assert "no ordinary intervals" in table.note


def test_an_empty_cell_gives_no_number():
    analysis = fit_frame(
        FRAME.query("not (ward == 'west' and smoke == 1)"), interactions=(("ward", "smoke"),)
    )
    table = build_margins_table(analysis)
    assert [row[0] for row in table.rows] == ["age: +1", "dose: +1", "ward[north]"]
    assert "No estimate for smoke and ward[west]" in table.note
    without, with_smoke = build_effect_view(analysis, "ward", "smoke").effect_curves.curves
    assert np.isnan([without.probability, with_smoke.probability]).tolist() == [[0, 0, 0], [0, 0, 1]]


def test_curves_hold_the_other_predictors_at_their_averages():
    model = fit_reference_glm("age * ward + dose + smoke")
    actual = compute_effect_curves(fit_frame(interactions=(("age", "ward"),)), 0, 3, [1])
    for curve, ward in zip(actual.curves, ("east", "north", "west"), strict=True):
        rows = pd.DataFrame({"age": actual.values, "ward": ward, **FRAME[["dose", "smoke"]].mean()})
        expected = model.get_prediction(rows).summary_frame()[["mean", "mean_ci_lower", "mean_ci_upper"]]
        assert curve.group == ward
        assert curve.estimates == pytest.approx(expected.to_numpy().T, rel=1e-6)


def test_observed_rates_are_the_proportions_in_each_group():
    actual = compute_effect_curves(fit_frame(), 3, 2, [1])
    expected = FRAME.pivot_table("ill", "smoke", "ward").to_numpy()
    assert np.array([item.observed for item in actual.curves]) == pytest.approx(expected)


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("log_transformed", [(), ("age",)])
def test_the_median_effective_level_matches_dose_p(link, log_transformed):
    model = fit_reference_glm("np.log(age)" if log_transformed else "age", link)
    intercept, slope = model.params
    crossing = (model.family.link(0.5) - intercept) / slope
    gradient = np.array([1, crossing]) / slope
    expected = crossing + np.array([0, -1, 1]) * 1.959964 * math.sqrt(
        gradient @ model.cov_params() @ gradient
    )
    codings = build_codings(log_transformed=log_transformed)
    actual = compute_median_level(fit_frame(predictors=("age",), link=link, codings=codings))
    assert actual == pytest.approx(np.exp(expected) if log_transformed else expected, 1e-6)


def test_a_well_predicted_outlier_does_not_change_the_median_effective_level():
    with_outlier = pd.concat([FRAME, FRAME.head(1).assign(age=1e9, ill=1)], ignore_index=True)
    expected = compute_median_level(fit_frame(predictors=("age",)))
    assert compute_median_level(fit_frame(with_outlier, predictors=("age",))) == pytest.approx(expected, 1e-5)


def test_a_curve_can_pass_half_twice_beyond_the_data_or_never():
    x = np.linspace(-2, 2, 21)

    def build_view(z, **settings):
        frame = pd.DataFrame({"x": x, "ill": np.round(1e6 * expit(z)), "n": 1e6})
        return build_effect_view(fit_frame(frame, trials="n", **settings))

    assert build_view(x**2 - 1, degree=2).headline.endswith("It is 50% at −1 and 1.")
    assert build_view(x).headline.endswith("It is 50% at 0.")
    beyond = build_view(x - 2.2).tables[0]
    assert str(beyond.rows[0][0]) == "2.2*" and "extrapolation" in beyond.note
    assert build_view(x - 3).tables[0].rows[0][0] == "stays below"


def test_a_date_predictor_is_formatted_as_dates():
    days = NumericColumn("day", 19_000 + 10 * FRAME.age.to_numpy(), is_date=True)
    table = Table((days, NumericColumn("ill", FRAME.ill.to_numpy(dtype=float))))
    analysis = run_analysis(Dataset(table, "dated"), ModelSpec("ill", predictors=("day",)))
    intercept, slope = fit_reference_glm("age").params
    crossing_date = np.datetime64(round(19_000 - 10 * intercept / slope), "D")
    assert build_effect_view(analysis).headline.endswith(f"It is 50% at {crossing_date}.")
    assert build_margins_table(analysis).rows[0][0] == "day: +100 days"
