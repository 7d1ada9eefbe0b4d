"""Wald and profile intervals, p-values, likelihood-ratio tests and variance inflation.

A Firth fit is profiled and tested on its penalised likelihood, with the full design's penalty, as in R's
logistf. Ridge and lasso fits give NaN.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.special import chdtrc, fdtrc, stdtr, stdtrit

from logitgui.core.arrays import Floats
from logitgui.core.parallel import single_blas_thread
from logitgui.core.progress import check_cancelled, iterate_with_progress
from logitgui.stats.inference.profile import Profiler
from logitgui.stats.links import compute_critical_z
from logitgui.stats.model import FittedModel
from logitgui.stats.options import FitMethod
from logitgui.stats.solver.step_rules import compute_upper_factor, invert_upper
from logitgui.stats.solver.training_data import TrainingData


class Inference(NamedTuple):
    """Limits and p-values, each with the shape of the fit's coefficients.

    A limit that was not found is NaN.
    """

    low: Floats
    high: Floats
    p_value: Floats


class ChiSquareTest(NamedTuple):
    chi_square: float
    df: int
    p_value: float


def compute_chi_square_test(chi_square: float, df: int, residual_df: float = math.inf) -> ChiSquareTest:
    """Return the test. With a finite `residual_df`, the p-value is that of F = `chi_square` / `df`."""
    if df < 1 or math.isnan(chi_square):
        return ChiSquareTest(math.nan, df, math.nan)
    chi_square = max(chi_square, 0.0)
    if math.isfinite(residual_df):
        return ChiSquareTest(chi_square, df, float(fdtrc(df, residual_df, chi_square / df)))
    if df == 1:
        return ChiSquareTest(chi_square, df, math.erfc(math.sqrt(chi_square / 2)))
    return ChiSquareTest(chi_square, df, float(chdtrc(df, chi_square)))


def compute_wald_inference(fit: FittedModel, level: float = 0.95) -> Inference:
    with np.errstate(divide="ignore", invalid="ignore"):
        statistics = fit.coef / fit.std_error
    if fit.adjustment and (df := fit.adjustment.coefficient_df) is not None:
        margin = -stdtrit(df, (1 - level) / 2) * fit.std_error
        return Inference(fit.coef - margin, fit.coef + margin, 2 * stdtr(df, -np.abs(statistics)))
    margin = fit.compute_critical_value(level) * fit.std_error
    p_values = [
        compute_chi_square_test(z * z, 1, fit.residual_df).p_value for z in statistics.ravel().tolist()
    ]
    return Inference(fit.coef - margin, fit.coef + margin, np.reshape(p_values, fit.coef.shape))


@single_blas_thread
def compute_profile_inference(data: TrainingData, fit: FittedModel, level: float = 0.95) -> Inference:
    """Return profile-likelihood limits. P-values are Wald for maximum likelihood and profiled for Firth."""
    low, high, p_value = result = compute_wald_inference(fit, level)
    if fit.penalty is not None:
        return result
    profiler, z = Profiler(data, fit), compute_critical_z(level)
    for index in iterate_with_progress(np.flatnonzero(~np.isnan(fit.coef)).tolist()):
        low.flat[index], high.flat[index] = profiler.find_limit(index, -z), profiler.find_limit(index, z)
        if fit.method is FitMethod.FIRTH:
            p_value.flat[index] = compute_chi_square_test(profiler.compute_drop_deviance([index]), 1).p_value
    return result


def estimate_profile_seconds(data: TrainingData, fit: FittedModel) -> float:
    """Estimate the run time of `compute_profile_inference` from sizes alone, so that the result is
    deterministic.
    """
    size, rows = fit.parameters.size, data.independent_rows
    # Sparse blocks cost about as much as their dense columns plus a few dozen more.
    width = min(size, len(rows.sparse_rows.blocks[0].x) + 30) if fit.class_count == 2 else size
    seconds_per_row = (
        3e-11 * width**2 + 2e-9 * width + 1e-8 if fit.method is FitMethod.FIRTH else 3e-10 * width + 5e-9
    )
    return 12 * size * (rows.row_count * seconds_per_row + 1e-10 * size**3 + 1e-4)


@single_blas_thread
def compute_drop_tests(
    data: TrainingData, fit: FittedModel, drops: Sequence[tuple[Sequence[int], Sequence[int]]]
) -> list[ChiSquareTest]:
    """Run a likelihood-ratio test for each of `drops`: (tested columns, columns excluded from both models).

    Indices are zero-based. Aliased columns stay dropped and add no degrees of freedom. A fit with an adjusted
    covariance gets Wald tests.
    """
    if fit.adjustment:
        return [compute_wald_test(fit, tested, excluded) for tested, excluded in iterate_with_progress(drops)]
    if fit.penalty is not None:
        return [compute_chi_square_test(math.nan, len(fit.get_slope_indices(tested))) for tested, _ in drops]
    profiler = Profiler(data, fit)
    deviances = {frozenset[int](): 0.0}

    def compute_deviance(columns: Sequence[int]) -> float:
        positions = fit.get_slope_indices(columns).tolist()
        if (key := frozenset(positions)) not in deviances:
            deviances[key] = profiler.compute_drop_deviance(positions)
        return deviances[key]

    return [
        compute_chi_square_test(
            compute_deviance([*tested, *excluded]) - compute_deviance(excluded),
            len(fit.get_slope_indices(tested)),
        )
        for tested, excluded in iterate_with_progress(drops)
    ]


def compute_wald_test(fit: FittedModel, tested: Sequence[int], excluded: Sequence[int] = ()) -> ChiSquareTest:
    """Test that the slopes of the columns `tested` are 0, given that those of `excluded` are (type II).

    The statistic is NaN if their covariance is singular, as it is with fewer clusters than slopes.
    """

    def compute_statistic(columns: Sequence[int]) -> float:
        indices = fit.get_slope_indices(columns)
        if not len(indices):
            return 0.0
        errors = fit.std_error.ravel()[indices]
        if fit.covariance_factor is None or not errors.all():
            return math.nan
        factor = fit.coefficient_matrix[indices] @ fit.covariance_factor / errors[:, None]
        whitened, _, rank, _ = np.linalg.lstsq(factor, fit.coef.ravel()[indices] / errors, rcond=1e-12)
        return float(whitened @ whitened) if rank == len(indices) else math.nan

    statistic = compute_statistic([*tested, *excluded]) - compute_statistic(excluded)
    gradients = fit.coefficient_matrix[fit.get_slope_indices(tested)]
    return compute_chi_square_test(statistic, len(gradients), fit.compute_test_df(gradients))


def compute_null_model_test(data: TrainingData, fit: FittedModel) -> ChiSquareTest:
    """Run the likelihood-ratio test against the intercept-only model."""
    columns = range(len(fit.basis.center))
    if fit.method is not FitMethod.ML or fit.adjustment:
        return compute_drop_tests(data, fit, [(columns, ())])[0]
    return compute_chi_square_test(
        2 * (fit.log_likelihood - fit.null_log_likelihood), len(fit.get_slope_indices(columns))
    )


def compute_group_gvif(fit: FittedModel, groups: Sequence[Sequence[int]]) -> list[float]:
    """Return Fox and Monette's generalised variance inflation factor for each of `groups`, as in R's car.

    For softmax it is the geometric mean over the class equations, so that the standard thresholds apply.
    """
    slopes = fit.get_slope_indices(range(len(fit.basis.center)))
    if fit.model_covariance_factor is None or not len(slopes):
        return [math.nan] * len(groups)
    covariance_factor = fit.coefficient_matrix[slopes] @ fit.model_covariance_factor
    covariance_factor /= np.hypot.reduce(covariance_factor, axis=1, keepdims=True, initial=0)
    # With correlations C = U'U, the factor is det(C[group]) x det(inverse(C)[group]).
    upper = compute_upper_factor(covariance_factor.T)
    check_cancelled()
    inverse = invert_upper(upper)

    def compute_factor(group: Sequence[int]) -> float:
        group_indices = np.searchsorted(slopes, fit.get_slope_indices(group))
        if not len(group_indices):
            return math.nan
        log_det = _compute_gram_log_det(upper[:, group_indices])
        log_det += _compute_gram_log_det(inverse[group_indices].T)
        return float(np.exp(log_det / len(fit.slope_classes)))

    return [compute_factor(group) for group in iterate_with_progress(groups)]


def _compute_gram_log_det(matrix: Floats) -> float:
    """Return log det(matrix' matrix) without forming the product."""
    return 2 * float(np.log(np.abs(compute_upper_factor(matrix).diagonal())).sum())
