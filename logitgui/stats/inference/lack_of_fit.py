"""Score tests for lack of fit: nonlinearity in a predictor, or a pattern along the fitted probability.

Each test also reports an effect size, because with enough rows any lack of fit is significant.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.stats.inference.intervals import ChiSquareTest, compute_chi_square_test
from logitgui.stats.metrics.bins import assign_equal_bins
from logitgui.stats.model import FittedModel
from logitgui.stats.solver.basis import Predictors, split_row_spans, sum_in_parallel
from logitgui.stats.solver.blocks import compute_weighted_gram
from logitgui.stats.solver.step_rules import compute_inverse_factor

_MIN_BINS, _MAX_BINS = 3, 20
MIN_BIN_VARIANCE = 3.0  # Much below this, a bin's count of events is too far from normal.
_RANK_TOLERANCE = 1e-9


class LackOfFitResult(NamedTuple):
    test: ChiSquareTest
    size: float  # The RMS deviation in log-odds, less its expectation under the null.


def _build_lack_of_fit_result(chi_square: float, df: int, variance: float) -> LackOfFitResult:
    return LackOfFitResult(
        compute_chi_square_test(chi_square, df), math.sqrt(max(chi_square - df, 0) / max(variance, 1e-300))
    )


@dataclass(frozen=True, eq=False)
class Residuals:
    """Per-case score residuals for one set of slopes, on the scale of z."""

    weights: Floats
    score: Floats  # y - p for the logit link.
    information: Floats  # p (1 - p) for the logit link.
    variance: float  # The sum of p (1 - p) over the cases.


def compute_residuals(
    fit: FittedModel, z: Floats, y: Ints, weights: Floats | None, outcome_class: int
) -> Residuals:
    """Return the residuals for the slopes of `outcome_class`. `z` has shape (rows, equations)."""
    is_used, score, information, variance = fit.response.compute_row_scores(z.T, y, outcome_class)
    active_weights = is_used * (1.0 if weights is None else weights)
    return Residuals(active_weights, score, information, float(active_weights @ variance))


def compute_nonlinearity_tests(
    x: Floats | Predictors, fit: FittedModel, residuals: Residuals, columns: Sequence[int], knots: Floats
) -> list[LackOfFitResult]:
    """Test whether the slope in each of `columns` changes at that column's row of `knots`.

    The hinge terms are orthogonalised against the model's columns, so no refit is needed.
    """
    basis, size = fit.basis, fit.basis.size
    column_indices = np.array(columns)
    knot_rows = np.zeros((knots.shape[1], x.shape[1]))
    knot_rows[:, column_indices] = knots.T
    centered_knots = basis.write_centered(knot_rows, slice(None), np.empty((x.shape[1] + 1, len(knot_rows))))[
        column_indices + 1
    ]
    information, squared_scores = (
        residuals.weights * residuals.information,
        residuals.weights * residuals.score**2,
    )
    row_spans = split_row_spans(x.shape[0], size + knots.size)

    def read_span(span: slice) -> tuple[Floats, Floats]:
        centered = basis.write_centered(x, span, np.empty((x.shape[1] + 1, span.stop - span.start)))
        hinges = np.maximum(centered[column_indices + 1, None] - centered_knots[..., None], 0)
        return basis.reduce_block(centered), hinges.reshape(knots.size, -1)

    def compute_cross_products(span: slice) -> Floats:
        model_columns, hinges = read_span(span)
        return np.vstack(
            [
                compute_weighted_gram(model_columns, information[span]),
                hinges @ (model_columns * information[span]).T,
            ]
        )

    gram, cross = np.split(sum_in_parallel(compute_cross_products, row_spans), [size])
    inverse_factor = compute_inverse_factor(gram)
    explained = cross @ inverse_factor
    projection = explained @ inverse_factor.T

    def compute_moments(span: slice) -> Floats:
        model_columns, hinges = read_span(span)
        orthogonal_terms = (hinges - projection @ model_columns).reshape(*knots.shape, -1)
        variances = [
            (orthogonal_terms * row_weights[span]) @ orthogonal_terms.swapaxes(1, 2)
            for row_weights in (information, squared_scores)
        ]
        return np.dstack([*variances, orthogonal_terms @ (residuals.weights[span] * residuals.score[span])])

    norms = np.hypot.reduce(explained, axis=1, initial=0).reshape(knots.shape)
    return [
        _build_lack_of_fit_result(*_compute_score_statistic(sums, norm), residuals.variance)
        for sums, norm in zip(sum_in_parallel(compute_moments, row_spans), norms, strict=True)
    ]


def _compute_score_statistic(sums: Floats, norms: Floats) -> tuple[float, int]:
    """Return the smaller of the statistics by expected and by observed variance, with its degrees of freedom.

    With the expected variance alone, one improbable case in a sparse tail would appear as nonlinearity.
    """
    expected, observed = np.split(sums[:, :-1], 2, axis=1)
    scale = np.diag(1 / np.maximum(np.hypot(norms, np.sqrt(expected.diagonal())), 1e-150))
    variances, directions = np.linalg.eigh(scale @ expected @ scale)
    retained = variances > _RANK_TOLERANCE
    whitening = scale @ directions[:, retained] / np.sqrt(variances[retained])
    score = sums[:, -1] @ whitening
    robust = score @ np.linalg.lstsq(whitening.T @ observed @ whitening, score)[0]
    return float(min(score @ score, robust)), len(score)


@dataclass(frozen=True, eq=False)
class BinnedResiduals:
    """Bins of cases in order of fitted probability."""

    cases: Floats
    predicted: Floats
    residual: Floats  # The observed minus the predicted proportion.
    std_error: Floats
    lack_of_fit: LackOfFitResult


def compute_binned_residuals(p: Floats, is_event: Floats, weights: Floats | None) -> BinnedResiduals:
    """Bin the residuals by `p`. Bins hold equal sums of p (1 - p), so that those near 0 and 1 have enough
    cases.
    """
    weights = np.ones(len(p)) if weights is None else weights
    variance = weights * p * (1 - p) + 1e-300
    supported_bins = int(round(variance.sum() / MIN_BIN_VARIANCE, 6))
    max_bins = min(max(supported_bins, _MIN_BINS), _MAX_BINS) if supported_bins else 1
    bins = assign_equal_bins(p.round(12), variance, max_bins)  # Rounded, so that equal rows are tied.
    cases, expected, events, bin_variance = (
        np.bincount(bins, values).astype(float)
        for values in (weights, weights * p, weights * is_event, variance)
    )
    lack_of_fit = _build_lack_of_fit_result(
        float(((events - expected) ** 2 / bin_variance).sum()), len(cases) - 2, float(bin_variance.sum())
    )
    return BinnedResiduals(
        cases, expected / cases, (events - expected) / cases, np.sqrt(bin_variance) / cases, lack_of_fit
    )
