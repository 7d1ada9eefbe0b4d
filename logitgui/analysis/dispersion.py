"""Overdispersion in events out of trials: measure it, and scale the covariance as R's quasibinomial does."""

import math
from dataclasses import dataclass, replace

import numpy as np

from logitgui.analysis.cases import Cases
from logitgui.analysis.spec import DispersionMethod, IntervalMethod, ModelSpec
from logitgui.analysis.trial_groups import find_trial_groups
from logitgui.core.formatting import format_number, format_p_phrase
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.data.design import DesignMatrix
from logitgui.data.table import Table
from logitgui.stats.inference.intervals import compute_chi_square_test
from logitgui.stats.inference.lack_of_fit import LackOfFitResult
from logitgui.stats.model import FittedModel

ADJUSTMENT_NAME = "dispersion-scaled standard errors"

_SIGNIFICANCE = 0.001
_MIN_MEAN_TRIALS = 2  # Single trials cannot be overdispersed.


@dataclass(frozen=True)
class Dispersion:
    factor: float  # Pearson's chi-square over `df`.
    df: int
    p_value: float
    is_significant: bool  # The automatic method scales the covariance.


def measure_dispersion(
    table: Table, spec: ModelSpec, cases: Cases, matrix: DesignMatrix, model: FittedModel
) -> Dispersion | None:
    """Return Pearson's test of `model` on its training `cases`, or None if it does not apply."""
    if not spec.can_scale_dispersion or not (groups := find_trial_groups(table, spec, cases)):
        return None
    row_count = float(groups.replicates.sum())
    if (df := round(row_count) - model.degrees_of_freedom) < 1:
        return None
    p = model.predict_probabilities(matrix)[groups.starts, 1]
    chi_square = float(groups.compute_pearson_terms(p) @ groups.replicates)
    p_value = compute_chi_square_test(chi_square, df).p_value
    # In sparse rows one improbable event inflates the statistic, so the deviance must confirm the excess.
    is_significant = (
        p_value < _SIGNIFICANCE
        and groups.trials.sum() >= _MIN_MEAN_TRIALS * row_count
        and groups.compute_deviance(p) > df
    )
    return Dispersion(chi_square / df, df, p_value, bool(is_significant))


def scale_for_dispersion(
    table: Table, spec: ModelSpec, cases: Cases, matrix: DesignMatrix, model: FittedModel
) -> FittedModel:
    """Return `model`, with its covariance scaled if `spec.dispersion` calls for it.

    Raise InputError if scaling is requested but no residual variation is left to estimate it from.
    """
    if spec.dispersion is DispersionMethod.NONE or not spec.can_scale_dispersion:
        return model
    dispersion = measure_dispersion(table, spec, cases, matrix, model)
    is_requested = spec.dispersion is DispersionMethod.PEARSON
    if is_requested and not (dispersion and dispersion.factor):
        raise InputError(
            "The model fits every row exactly, so the dispersion cannot be estimated.",
            SuggestedFix("Use binomial errors", replace(spec, dispersion=DispersionMethod.AUTO)),
        )
    if (
        dispersion is None
        or model.covariance_factor is None
        or not (is_requested or dispersion.is_significant)
    ):
        return model
    factor = math.sqrt(dispersion.factor) * model.covariance_factor
    return model.with_covariance(factor, ADJUSTMENT_NAME, dispersion.df)


def is_dispersion_scaled(model: FittedModel) -> bool:
    return model.adjustment is not None and model.adjustment.name == ADJUSTMENT_NAME


def get_dispersion_factor(model: FittedModel) -> float:
    """Return the factor by which the covariance of `model` was scaled for dispersion; 1 if it was not."""
    scaled, unscaled = model.covariance_factor, model.model_covariance_factor
    if scaled is None or unscaled is None or not is_dispersion_scaled(model):
        return 1
    return float(np.abs(scaled).max() / np.abs(unscaled).max()) ** 2


def scale_lack_of_fit(result: LackOfFitResult, model: FittedModel) -> LackOfFitResult:
    """Return `result` as an F test against the dispersion that remains once the tested pattern is removed."""
    chi_square, df, _ = result.test
    if not is_dispersion_scaled(model) or df < 1 or (residual_df := model.residual_df - df) < 1:
        return result
    remaining = (get_dispersion_factor(model) * model.residual_df - chi_square) / residual_df
    if remaining <= 1:
        return result
    return result._replace(test=compute_chi_square_test(chi_square / remaining, df, residual_df))


def build_dispersion_notices(
    table: Table, spec: ModelSpec, cases: Cases, matrix: DesignMatrix, model: FittedModel
) -> list[Notice]:
    """Return a notice if the errors are scaled, or if they are binomial despite overdispersion."""
    dispersion, is_scaled = measure_dispersion(table, spec, cases, matrix, model), is_dispersion_scaled(model)
    if dispersion is None or not (is_scaled or dispersion.is_significant):
        return []
    finding = (
        f"The rows vary {format_number(dispersion.factor)} times as much as independent trials would "
        f"(Pearson's test, {format_p_phrase(dispersion.p_value)})"
    )
    if not is_scaled:
        fix = SuggestedFix("Scale the errors", replace(spec, dispersion=DispersionMethod.AUTO))
        return [Notice("overdispersion", f"{finding}, so these unscaled errors are too small.", (fix,))]
    text = (
        f"{finding}, so standard errors are multiplied by {format_number(math.sqrt(dispersion.factor))}, and "
        f"intervals and tests use t and F on {dispersion.df:,} degrees of freedom."
    )
    if spec.intervals is IntervalMethod.PROFILE:
        text += " They are Wald's, because profile intervals assume independent trials."
    fix = SuggestedFix("Use binomial errors", replace(spec, dispersion=DispersionMethod.NONE))
    return [Notice("overdispersion", text, (fix,))]
