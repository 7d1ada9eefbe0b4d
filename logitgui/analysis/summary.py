"""Coefficient intervals, hypothesis tests and fit statistics."""

import math
from dataclasses import dataclass, replace

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis, compute_fitted_probabilities
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.spec import IntervalMethod
from logitgui.core.messages import Notice, SuggestedFix
from logitgui.data.design import INTERCEPT, Term
from logitgui.stats.inference import intervals
from logitgui.stats.inference.intervals import ChiSquareTest, Inference
from logitgui.stats.model import Parameter, ParameterRole
from logitgui.stats.options import FitMethod

_MAX_AUTO_PROFILE_SECONDS = 15


@dataclass(frozen=True)
class Coefficient:
    """One coefficient. Statistics that a penalized fit lacks are NaN."""

    name: str
    role: ParameterRole
    outcome_class: int  # As in `Parameter`.
    column: int | None  # Of the design; None unless it is a slope.
    estimate: float
    std_error: float
    p_value: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimates:
    """The coefficients that exist: redundant columns have none."""

    coefficients: tuple[Coefficient, ...]
    intervals: IntervalMethod | None  # The kind in use.
    notices: tuple[Notice, ...]


@cache_per_analysis
def compute_estimates(analysis: Analysis) -> Estimates:
    model = analysis.fit
    kind, result = _run_inference(analysis)
    statistics = np.stack((model.coef, model.std_error, result.p_value, result.low, result.high), -1)
    coefficients = tuple(
        Coefficient(_get_parameter_name(analysis, parameter), *parameter, *numbers)
        for parameter, numbers in zip(model.layout, statistics.reshape(-1, 5).tolist(), strict=True)
        if parameter.column not in model.aliased
    )
    fell_back = (
        model.method is FitMethod.FIRTH
        and kind is IntervalMethod.WALD
        and not model.adjustment
        and analysis.spec.intervals is IntervalMethod.AUTO
    )
    return Estimates(coefficients, kind, (_build_wald_notice(analysis),) if fell_back else ())


def _get_parameter_name(analysis: Analysis, parameter: Parameter) -> str:
    if parameter.role is ParameterRole.THRESHOLD:
        return "|".join(
            analysis.outcome.class_labels[parameter.outcome_class - 1 : parameter.outcome_class + 1]
        )
    return INTERCEPT if parameter.column is None else analysis.design.columns[parameter.column].name


def _run_inference(analysis: Analysis) -> tuple[IntervalMethod | None, Inference]:
    model, spec = analysis.fit, analysis.spec
    if not analysis.has_capability(Capability.INTERVALS):
        return None, intervals.compute_wald_inference(model, spec.level)
    if model.adjustment:
        return IntervalMethod.WALD, intervals.compute_wald_inference(model, spec.level)
    is_profile_requested = spec.intervals is IntervalMethod.PROFILE
    if is_profile_requested or (spec.intervals is IntervalMethod.AUTO and model.method is FitMethod.FIRTH):
        sample = analysis.build_training_data()
        if (
            is_profile_requested
            or intervals.estimate_profile_seconds(sample, model) <= _MAX_AUTO_PROFILE_SECONDS
        ):
            return IntervalMethod.PROFILE, intervals.compute_profile_inference(sample, model, spec.level)
    return IntervalMethod.WALD, intervals.compute_wald_inference(model, spec.level)


def _build_wald_notice(analysis: Analysis) -> Notice:
    text = "Profile intervals would be slow for a model of this size, so intervals and p-values are Wald's."
    profile_fix = SuggestedFix("Use profile", replace(analysis.spec, intervals=IntervalMethod.PROFILE))
    return Notice("wald-intervals", text, (profile_fix,))


@dataclass(frozen=True)
class FitStatistics:
    """Fit statistics for one row per case, however the file is aggregated. NaN where not applicable."""

    log_likelihood: float
    deviance: float
    null_deviance: float
    aic: float
    bic: float
    mcfadden: float
    cox_snell: float
    nagelkerke: float
    tjur: float


@cache_per_analysis
def compute_fit_statistics(analysis: Analysis) -> FitStatistics:
    model, case_count = analysis.fit, analysis.cases.case_count
    deviance, null_deviance = -2 * model.log_likelihood, -2 * model.null_log_likelihood
    has_criteria = analysis.has_capability(Capability.LIKELIHOOD_RATIO)
    parameter_count = model.degrees_of_freedom if has_criteria else math.nan
    has_tjur = all(map(analysis.has_capability, (Capability.EVENT, Capability.PROBABILITIES)))
    cox_snell = -math.expm1((deviance - null_deviance) / case_count)
    return FitStatistics(
        model.log_likelihood,
        deviance,
        null_deviance,
        aic=deviance + 2 * parameter_count,
        bic=deviance + math.log(analysis.family.count_observations(analysis.cases)) * parameter_count,
        mcfadden=1 - deviance / null_deviance,
        cox_snell=cox_snell,
        nagelkerke=cox_snell / -math.expm1(-null_deviance / case_count),
        tjur=_compute_tjur_r_squared(analysis) if has_tjur else math.nan,
    )


def _compute_tjur_r_squared(analysis: Analysis) -> float:
    cases, p = analysis.cases, compute_fitted_probabilities(analysis)[:, 1]
    means = np.bincount(
        cases.y, p if cases.weights is None else p * cases.weights
    ) / cases.compute_class_sizes(2)
    return float(means[1] - means[0])


@cache_per_analysis
def compute_model_test(analysis: Analysis) -> ChiSquareTest | None:
    """Test all terms against the null model. Return None if the fit has no tests."""
    if not analysis.has_capability(Capability.INTERVALS):
        return None
    return intervals.compute_null_model_test(analysis.build_training_data(), analysis.fit)


def _get_estimable_terms(analysis: Analysis) -> list[Term]:
    if not analysis.has_capability(Capability.INTERVALS):
        return []
    aliased = set(analysis.fit.aliased)
    return [term for term in analysis.design.terms if set(term.columns) - aliased]


@cache_per_analysis
def compute_term_tests(analysis: Analysis, min_column_count: int = 1) -> dict[Term, ChiSquareTest]:
    """Compute type II tests: drop each term, with the terms that contain it excluded from both models.

    Terms with fewer than `min_column_count` design columns are not tested.
    """
    terms = [term for term in _get_estimable_terms(analysis) if len(term.columns) >= min_column_count]
    products = [term for term in analysis.design.terms if len(term.variables) > 1]
    hypotheses = [
        (
            term.columns,
            [column for other in products if other.contains_term(term) for column in other.columns],
        )
        for term in terms
    ]
    return dict(
        zip(
            terms,
            intervals.compute_drop_tests(analysis.build_training_data(), analysis.fit, hypotheses)
            if terms
            else [],
            strict=True,
        )
    )


@cache_per_analysis
def compute_gvif(analysis: Analysis) -> dict[Term, float]:
    """Return each term's generalized variance inflation factor."""
    terms = _get_estimable_terms(analysis)
    factors = intervals.compute_group_gvif(analysis.fit, [term.columns for term in terms]) if terms else []
    return dict(zip(terms, map(float, factors), strict=True))
