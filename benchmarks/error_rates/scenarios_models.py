"""Coefficients, tests, effects and checks of each family, on independent rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import expit, softmax

from benchmarks.error_rates.simulation import (
    Measure,
    Scenario,
    Trial,
    create_dataset,
    fit_arrays,
    record_interval,
    record_test,
)
from logitgui.analysis.analysis import Analysis
from logitgui.analysis.checks.linearity import check_linearity
from logitgui.analysis.checks.proportional_odds import check_proportional_odds
from logitgui.analysis.checks.residuals import check_residuals
from logitgui.analysis.checks.status import CheckStatus
from logitgui.analysis.comparison import compare_models
from logitgui.analysis.curves import compute_effect_curves
from logitgui.analysis.margins import compute_average_effects
from logitgui.analysis.performance import assess_performance
from logitgui.analysis.prediction import predict_rows
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.spline_effects import compute_spline_effects
from logitgui.analysis.summary import compute_estimates, compute_model_test, compute_term_tests
from logitgui.data.coding import CodingKind

SPEC = ModelSpec("y")
SLOPE = 0.8

_NEW_CASE = create_dataset(x=np.ones(1), noise=np.zeros(1), group=np.array(["a"]))
_VERDICT_REASON = "it needs a smaller p and a pattern large enough to matter"


def record_coefficients(analysis: Analysis, true_slope: float = SLOPE) -> Iterator[Trial]:
    """Record the interval of the predictor `x` and the test of `noise`, in the last equation."""
    coefficients = {item.name: item for item in compute_estimates(analysis).coefficients}
    yield record_interval("Coefficient", coefficients["x"].low, coefficients["x"].high, true_slope)
    yield record_test("Coefficient p", coefficients["noise"].p_value)


def _record_term_test(analysis: Analysis, name: str, term_name: str) -> Trial:
    tests = {term.name: test for term, test in compute_term_tests(analysis).items()}
    return record_test(name, tests[term_name].p_value)


def _record_verdict(name: str, status: CheckStatus) -> Trial:
    return Trial(name, Measure.FALSE_POSITIVES, status is not CheckStatus.GOOD)


def _simulate_binary(generator: np.random.Generator) -> Iterator[Trial]:
    x, noise = generator.normal(size=(2, 300))
    p = expit(SLOPE * x - 0.5)
    analysis = fit_arrays(
        SPEC, x=x, noise=noise, group=generator.choice(list("abc"), 300), y=generator.binomial(1, p)
    )
    yield from record_coefficients(analysis)
    yield _record_term_test(analysis, "Test of a term with three levels", "group")
    effect = compute_average_effects(analysis).effects[0]
    yield record_interval("Average marginal effect", effect.low, effect.high, (SLOPE * p * (1 - p)).mean())
    prediction = predict_rows(analysis, _NEW_CASE)
    yield record_interval(
        "Predicted probability", prediction.low[0, 1], prediction.high[0, 1], expit(SLOPE - 0.5)
    )
    yield record_test("Hosmer-Lemeshow", assess_performance(analysis, None).main.hosmer_lemeshow.p_value)
    linearity, residuals = check_linearity(analysis)[0], check_residuals(analysis)
    yield record_test("Linearity p, adjusted", linearity.adjusted_p_value)
    yield _record_verdict("Linearity verdict", linearity.status)
    yield record_test("Binned residuals p", residuals.bins.lack_of_fit.test.p_value)
    yield _record_verdict("Binned residuals verdict", residuals.status)


def _simulate_null(generator: np.random.Generator) -> Iterator[Trial]:
    x, noise = generator.normal(size=(2, 150))
    spec = replace(SPEC, interactions=(("x", "noise"),))
    analysis = fit_arrays(spec, x=x, noise=noise, y=generator.binomial(1, 0.4, 150))
    yield record_test("Test of the whole model", compute_model_test(analysis).p_value)
    yield _record_term_test(analysis, "Test of an interaction", "x:noise")


def _simulate_spline(generator: np.random.Generator) -> Iterator[Trial]:
    x = generator.normal(size=300)
    spec = SPEC.with_coding("x", kind=CodingKind.SPLINE, knot_count=4, reference="0")
    (effect,) = compute_spline_effects(fit_arrays(spec, x=x, y=generator.binomial(1, expit(SLOPE * x))))
    yield record_test("Spline's test of non-linearity", effect.nonlinear_test.p_value)
    index = effect.values.searchsorted(1)
    yield record_interval(
        "Spline's odds ratio", *effect.curves[0].estimates[1:, index], SLOPE * effect.values[index]
    )


def _simulate_dose_response(generator: np.random.Generator) -> Iterator[Trial]:
    x, noise = generator.normal(size=(2, 300))
    analysis = fit_arrays(SPEC, x=x, noise=noise, y=generator.binomial(1, expit(1.5 * (x - 0.3))))
    smaller = replace(SPEC, predictors=("x",))
    yield record_test(
        "Comparison of nested models", compare_models(analysis, "smaller", smaller).nested_test.test.p_value
    )
    (curve,) = compute_effect_curves(analysis, 0, None, [1]).curves
    (level,) = curve.median_effective_levels
    yield record_interval("Where the probability is 50%", level.low, level.high, 0.3)


def _simulate_sparse(generator: np.random.Generator) -> Iterator[Trial]:
    x, noise = generator.permutation(40) < 12, generator.normal(size=40)
    yield from record_coefficients(
        fit_arrays(SPEC, x=x, noise=noise, y=generator.binomial(1, expit(2.5 * x - 0.5))), 2.5
    )


def _simulate_rare(generator: np.random.Generator) -> Iterator[Trial]:
    x, noise = generator.normal(size=(2, 1000))
    yield from record_coefficients(
        fit_arrays(SPEC, x=x, noise=noise, y=generator.binomial(1, expit(SLOPE * x - 4.2)))
    )


def _simulate_trials(generator: np.random.Generator, row_sd: float = 0) -> Iterator[Trial]:
    x, noise = generator.normal(size=(2, 40))
    p = expit(SLOPE * x)
    if row_sd:  # A beta-binomial keeps the mean, and so the true slope.
        concentration = 0.25 / row_sd**2 - 1
        p = generator.beta(p * concentration, (1 - p) * concentration)
    spec = replace(SPEC, trials="n")
    yield from record_coefficients(
        fit_arrays(spec, x=x, noise=noise, n=np.full(40, 50), y=generator.binomial(50, p))
    )


def _simulate_multinomial(generator: np.random.Generator) -> Iterator[Trial]:
    x, noise = generator.normal(size=(2, 300))
    codes = generator.multinomial(1, softmax(np.outer(x, [0, 0.3, SLOPE]), axis=1)).argmax(axis=1)
    analysis = fit_arrays(SPEC, x=x, noise=noise, y=np.array(list("abc"))[codes])
    yield from record_coefficients(analysis)
    yield _record_term_test(analysis, "Test of a term", "noise")


def _simulate_ordinal(generator: np.random.Generator) -> Iterator[Trial]:
    x, noise = generator.normal(size=(2, 300))
    y = np.digitize(SLOPE * x + generator.logistic(size=300), [-1, 0, 1.2])
    analysis = fit_arrays(replace(SPEC, ordinal=True), x=x, noise=noise, y=y)
    yield from record_coefficients(analysis)
    yield record_test("Proportional odds p", check_proportional_odds(analysis).overall.test.p_value)


SCENARIOS = (
    Scenario(
        "Binary, 300 rows", _simulate_binary, conservative={"Binned residuals verdict": _VERDICT_REASON}
    ),
    Scenario("No effect, 150 rows", _simulate_null, 4000),
    Scenario("A straight line fitted as a spline, 300 rows", _simulate_spline),
    Scenario("A dose-response curve, 300 rows", _simulate_dose_response),
    Scenario("40 rows, a fifth of the sets separated", _simulate_sparse, 600),
    Scenario("20 events in 1,000 rows", _simulate_rare),
    Scenario("40 rows of 50 trials", _simulate_trials),
    Scenario("40 overdispersed rows of 50 trials", lambda generator: _simulate_trials(generator, 0.15)),
    Scenario("Three classes, 300 rows", _simulate_multinomial),
    Scenario("Four ordered classes, 300 rows", _simulate_ordinal),
)
