"""Linearity diagnostic: whether the linear predictor has the modeled shape in each numeric predictor."""

from dataclasses import dataclass

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.checks.status import (
    CheckNotApplicableError,
    CheckStatus,
    grade_lack_of_fit,
    refit_unpenalized,
)
from logitgui.analysis.curves import MeanDesignRows, interpolate_range
from logitgui.analysis.dispersion import get_dispersion_factor, scale_lack_of_fit
from logitgui.analysis.groups import get_case_values
from logitgui.core.arrays import Floats
from logitgui.core.parallel import parallel_map, single_blas_thread
from logitgui.core.progress import iterate_with_progress
from logitgui.data.terms.numeric import NumericEncoder
from logitgui.stats.inference.lack_of_fit import (
    MIN_BIN_VARIANCE,
    LackOfFitResult,
    Residuals,
    compute_nonlinearity_tests,
    compute_residuals,
)
from logitgui.stats.metrics.bins import assign_equal_bins, compute_inner_quantiles

_KNOTS = np.array([0.15, 0.5, 0.85])
_SIGNIFICANCE = 0.05  # The test is conservative: its false positive rate is far lower.
_GRID_SIZE = 81
_MIN_BINS, _MAX_BINS = 4, 12


@dataclass(frozen=True)
class NonlinearityResult:
    variable: NumericEncoder
    index: int
    outcome_class: int  # Of the set of slopes with the most significant nonlinearity.
    lack_of_fit: LackOfFitResult
    status: CheckStatus
    adjusted_p_value: float  # Bonferroni, over the predictors and sets of slopes.


@dataclass(frozen=True, eq=False)
class PartialResidualCurve:
    """The linear predictor along one predictor: modeled, and observed in bins of cases."""

    grid: Floats
    modeled: Floats
    means: Floats
    observed: Floats
    std_error: Floats


def _get_model_scale_values(analysis: Analysis, variable: NumericEncoder, index: int) -> Floats:
    return variable.to_model_scale(np.asarray(get_case_values(analysis, index), dtype=float))


def _compute_class_residuals(analysis: Analysis, linear_predictor: Floats, outcome_class: int) -> Residuals:
    cases = analysis.cases
    return compute_residuals(analysis.fit, linear_predictor, cases.y, cases.weights, outcome_class)


@cache_per_analysis
def check_linearity(analysis: Analysis) -> tuple[NonlinearityResult, ...]:
    """Test each continuous predictor for nonlinearity. Return the results, most significant first."""
    variables = enumerate(analysis.design.variables)
    numeric = {index: encoder for index, variable in variables if (encoder := variable.continuous)}
    if not numeric:
        raise CheckNotApplicableError(
            "No predictor is a number with more than two values, so no line is assumed."
        )
    tests_by_class, results = _test_nonlinearity(refit_unpenalized(analysis), numeric), []
    if not tests_by_class:
        raise CheckNotApplicableError("There are too few cases with an uncertain outcome for a bend to show.")
    for position, (index, variable) in enumerate(numeric.items()):
        if tested := {
            code: class_tests[position]
            for code, class_tests in tests_by_class.items()
            if class_tests[position].test.df
        }:
            code, lack_of_fit = min(tested.items(), key=lambda pair: _get_severity_key(pair[1]))
            test_count = len(numeric) * len(tests_by_class)
            status = grade_lack_of_fit(lack_of_fit, test_count, _SIGNIFICANCE)
            adjusted_p_value = min(1, lack_of_fit.test.p_value * test_count)
            results.append(NonlinearityResult(variable, index, code, lack_of_fit, status, adjusted_p_value))
    if not results:
        raise CheckNotApplicableError(
            "The model already has a term for every value of its numeric predictors."
        )
    return tuple(sorted(results, key=lambda item: _get_severity_key(item.lack_of_fit)))


@single_blas_thread
def _test_nonlinearity(
    analysis: Analysis, numeric: dict[int, NumericEncoder]
) -> dict[int, list[LackOfFitResult]]:
    """Return each predictor's lack of fit, for every set of slopes with enough residual variance."""

    def compute_knots(index: int) -> Floats:
        return compute_inner_quantiles(
            _get_model_scale_values(analysis, numeric[index], index), analysis.cases.weights, _KNOTS
        )

    matrix, knots = analysis.build_matrix(), np.array(parallel_map(compute_knots, list(numeric)))
    linear_predictor, columns = (
        analysis.fit.compute_linear_predictor(matrix),
        [analysis.design.terms[variable_index].columns.start for variable_index in numeric],
    )
    return {
        code: [
            scale_lack_of_fit(result, analysis.fit)
            for result in compute_nonlinearity_tests(matrix, analysis.fit, class_residuals, columns, knots)
        ]
        for code in iterate_with_progress(analysis.fit.slope_classes)
        if (class_residuals := _compute_class_residuals(analysis, linear_predictor, code)).variance
        >= MIN_BIN_VARIANCE
    }


def _get_severity_key(lack_of_fit: LackOfFitResult) -> tuple[float, float]:
    return lack_of_fit.test.p_value, -lack_of_fit.size


@cache_per_analysis
def compute_partial_residual_curve(
    analysis: Analysis, nonlinearity: NonlinearityResult
) -> PartialResidualCurve:
    """Compute binned partial residuals. Bins hold equal information, so intervals have similar widths."""
    unpenalized, variable = refit_unpenalized(analysis), nonlinearity.variable
    class_residuals = _compute_class_residuals(
        unpenalized,
        unpenalized.fit.compute_linear_predictor(unpenalized.build_matrix()),
        nonlinearity.outcome_class,
    )
    used = class_residuals.weights > 0
    information = (class_residuals.weights * class_residuals.information)[used] + 1e-300
    values = _get_model_scale_values(unpenalized, variable, nonlinearity.index)[used]
    bins = assign_equal_bins(
        values, information, int(np.clip(class_residuals.variance // MIN_BIN_VARIANCE, _MIN_BINS, _MAX_BINS))
    )
    totals = np.bincount(bins, information)
    means = variable.to_data_scale(np.bincount(bins, information * values) / totals)

    mean_rows = MeanDesignRows(unpenalized, nonlinearity.index)

    def compute_modeled(points: Floats) -> Floats:
        z = unpenalized.fit.compute_linear_predictor(mean_rows.build_rows({nonlinearity.index: points}))
        return z[:, nonlinearity.outcome_class - 1]

    grid = interpolate_range(variable, np.linspace(0, 1, _GRID_SIZE))
    offsets = np.bincount(bins, (class_residuals.weights * class_residuals.score)[used]) / totals
    return PartialResidualCurve(
        grid,
        compute_modeled(grid),
        means,
        compute_modeled(means) + offsets,
        np.sqrt(get_dispersion_factor(unpenalized.fit) / totals),
    )
