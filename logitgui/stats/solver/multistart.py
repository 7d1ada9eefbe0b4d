"""Starting points for Firth's objective, which can have several local maxima.

Under separation each maximum belongs to another set of rows near the boundary, at another scale.
"""

from collections.abc import Sequence

import numpy as np

from logitgui.core.arrays import Bools, Floats
from logitgui.stats.separation.detection import SeparatingDirection
from logitgui.stats.solver.batch_search import MERGE_SQUARED_DISTANCE, concatenate_rows
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.likelihood import FirthObjective, compute_class_predictors
from logitgui.stats.solver.newton import InitialState, OptimizationResult, maximize_objective
from logitgui.stats.solver.rows import BlockedRows
from logitgui.stats.solver.step_rules import orthonormalize_columns

_START_BUDGET = 2e8  # The sum over all starts of rows x parameters^2.
MIN_IMPROVEMENT = 1e-6  # Two results that differ by less are the same maximum.
_BOUNDARY_MARGIN = 1.0  # At a maximum, the rows that determine it have a margin of about this.
_MAX_SCALE_COUNT = 4
_RELATIVE_ZERO_MARGIN = 1e-7
_COARSE_GAIN_TOLERANCE, _MAX_COARSE_ITERATIONS = 3e-3, 30
_MAX_COARSE_ERROR = 0.2  # Of the objective.
_CANDIDATE_COUNT = 3
_MIN_FLAT_RATIO = 0.5


def count_affordable_starts(objective: FirthObjective) -> int:
    """Return how many maximizations of `objective` fit in `_START_BUDGET`."""
    return int(_START_BUDGET // (objective.model.rows.row_count * len(objective.column_max_abs) ** 2))


def maximize_from_starts(
    objective: FirthObjective, incumbent: OptimizationResult, starts: Sequence[Floats]
) -> OptimizationResult:
    """Return the highest of `incumbent`, which wins ties, and the maxima from the affordable `starts`.

    A start is iterated to convergence only if a coarse maximization shows that it may exceed `incumbent`.
    """
    for start in starts[: count_affordable_starts(objective)]:
        coarse = maximize_objective(
            objective,
            InitialState(start),
            gain_tolerance=_COARSE_GAIN_TOLERANCE,
            max_iterations=_MAX_COARSE_ITERATIONS,
        )
        if incumbent.converged:
            offset = coarse.parameters - incumbent.parameters
            is_near = offset @ incumbent.negative_hessian @ offset < MERGE_SQUARED_DISTANCE
            if not coarse.value > incumbent.value - (0 if is_near else _MAX_COARSE_ERROR):
                continue
        result = maximize_objective(objective, InitialState(coarse.parameters))
        if result.converged and (not incumbent.converged or result.value > incumbent.value + MIN_IMPROVEMENT):
            incumbent = result
    return incumbent


def compute_block_margins(block: Block, direction: Floats, class_count: int) -> Floats:
    """Return each row's lead of its observed class over the others along `direction`; inf at weight 0."""
    linear_predictors = compute_class_predictors(direction, block.x, class_count)
    observed = block.get_observed_indices()
    observed_predictor = linear_predictors.take(observed)
    linear_predictors.put(observed, -np.inf)
    return np.where(block.row_weights > 0, observed_predictor - linear_predictors.max(axis=0), np.inf)


def list_separating_starts(
    rows: BlockedRows, separating: SeparatingDirection, origin: Floats
) -> list[Floats]:
    """Return points along `separating`, from the scale of the median row's margin to that of the smallest.

    Under quasi-complete separation they are added to `origin`, which fits the rows that are not separated.
    """
    direction = separating.direction.ravel()
    margins = np.concatenate(
        rows.map_blocks(lambda block: compute_block_margins(block, direction, rows.class_count))
    )
    margins = margins[np.isfinite(margins)]
    margins = margins[margins > _RELATIVE_ZERO_MARGIN * margins.max()]
    if not len(margins):
        return []
    widest, narrowest = float(np.median(margins)), float(margins.min()) / 2
    scale_count = min(_MAX_SCALE_COUNT, 1 + round(np.log2(widest / narrowest)))
    scales = _BOUNDARY_MARGIN / np.geomspace(narrowest, widest, scale_count)
    return [scale * direction + (0 if separating.complete else origin) for scale in scales]


def project_points(points: Floats, constraints: Floats, target: Floats, covariance_factor: Floats) -> Floats:
    """Return the nearest points, in standard errors, at which `constraints` take their values at `target`.

    The parameters are along the last axis of `points`.
    """
    directions = covariance_factor.dot(orthonormalize_columns(constraints.dot(covariance_factor).T))
    shift: Floats = directions.dot(
        np.linalg.solve(constraints.dot(directions), constraints.dot((points - target).T))
    )
    return points - shift.T


def may_have_other_maxima(
    objective: FirthObjective, maximum: Floats, *, is_separated: bool, is_complete: bool
) -> bool:
    """Return whether `objective` or its profiles may have maxima other than `maximum`.

    That requires separation or a direction with nearly no curvature. A level with one class does not count:
    it adds one such direction, along which the maximum is unique.
    """
    rows = objective.model.rows
    if is_complete or rows.class_count > 2 or not (is_separated or objective.may_be_multimodal):
        return is_separated
    x, y, weights = concatenate_rows(rows)
    level_count = _count_single_class_levels(x[1:], y > 0) if is_separated else 0
    return (is_separated and not level_count) or _count_flat_directions(x, weights, maximum) > level_count


def _count_single_class_levels(x: Floats, is_event: Bools) -> int:
    """Return the number of two-valued predictors in `x` of which one value occurs with only one class."""
    is_min, is_max = x == x.min(axis=1, keepdims=True), x == x.max(axis=1, keepdims=True)
    has_both_classes = [(mask @ is_event) & (mask @ ~is_event) for mask in (is_min, is_max)]
    return int(np.count_nonzero((is_min | is_max).all(axis=1) & ~np.all(has_both_classes, axis=0)))


def _count_flat_directions(x: Floats, weights: Floats, parameters: Floats) -> int:
    """Return the number of directions in which the logit penalty's convex part is near the information."""
    tail = np.exp(-np.abs(parameters @ x))
    variance = tail / (1 + tail) ** 2
    orthonormal = np.linalg.qr((x * np.sqrt(weights * variance)).T)[0]
    predictor_variance = (orthonormal**2).sum(axis=1) / (weights * variance).clip(1e-300)
    convex_part = (orthonormal.T * (predictor_variance * (0.5 - 3 * variance))) @ orthonormal
    return int(np.count_nonzero(np.linalg.eigvalsh(convex_part) > _MIN_FLAT_RATIO))


def generate_seeded_starts(center: Floats, covariance_factor: Floats, count: int) -> Floats:
    """Return `count` reproducible points, one per row: multiples of `center` plus normal perturbations."""
    rng = np.random.default_rng(0)
    center_scales, noise_scales = np.exp(rng.uniform(-1.5, 2.5, (2, count, 1)))
    noise_scales[::2] = center_scales[::2]
    noise = rng.uniform(0, 2.5, (count, 1)) * rng.standard_normal((count, len(center))) @ covariance_factor.T
    starts: Floats = center_scales * center + noise_scales * noise
    return starts


def select_candidates(
    objective: FirthObjective, points: Floats, values: Floats, min_value: float
) -> list[Floats]:
    """Return the results of `BatchSearch.find_maxima` at which `objective` may exceed `min_value`.

    `values` are those of the logit link, so they exclude no point for another link.
    """
    if objective.model.is_canonical:
        return list(points[values > min_value][:1])
    return list(points[:_CANDIDATE_COUNT])
