"""Maximize Firth's penalised likelihood."""

from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.stats.options import Link
from logitgui.stats.separation.detection import SeparatingDirection
from logitgui.stats.solver.batch_search import build_batch_search
from logitgui.stats.solver.likelihood import FirthObjective, build_likelihood
from logitgui.stats.solver.maximum_likelihood import (
    compute_initial_state,
    find_single_class_levels,
    is_overlap_proven,
    maximize_likelihood,
)
from logitgui.stats.solver.multistart import (
    MIN_IMPROVEMENT,
    compute_block_margins,
    count_affordable_starts,
    generate_seeded_starts,
    list_separating_starts,
    maximize_from_starts,
    may_have_other_maxima,
    select_candidates,
)
from logitgui.stats.solver.newton import InitialState, OptimizationResult, maximize_objective
from logitgui.stats.solver.rows import BlockedRows
from logitgui.stats.solver.step_rules import compute_inverse_factor

_GAIN_TOLERANCE = 1e-10  # With many rows the Hessian is accurate, so the final step gains the rest.
_MAX_WARM_ITERATIONS = 40
_MAX_SEARCH_COUNT = 2
_RESTART_SCALE = 3.0  # A multiple of the best maximum so far.


class FirthEstimate(NamedTuple):
    """Firth's estimate, and the unpenalised likelihood at it."""

    optimum: InitialState
    log_likelihood: float
    covariance_factor: Floats  # From the expected information.
    step: Floats  # The Newton step towards the unpenalised maximum.


def fit_firth_directly(rows: BlockedRows) -> tuple[FirthEstimate, SeparatingDirection | None]:
    """Fit a binary logit by Firth's method, then test for separation, which the estimate often excludes."""
    model, start = build_likelihood(rows, Link.LOGIT), compute_initial_state(rows, Link.LOGIT)
    if not FirthObjective(model).may_be_multimodal:
        estimate = compute_firth_estimate(rows, Link.LOGIT, start.parameters, None)
        if is_overlap_proven(model, estimate.step, estimate.covariance_factor):
            return estimate, None
        if separating := find_single_class_levels(model, estimate.optimum.parameters, estimate.step):
            return estimate, separating
    # Start from the maximum-likelihood iterate too, because an outlier can cause a local maximum.
    result, separating = maximize_likelihood(rows, Link.LOGIT, start)
    return compute_firth_estimate(rows, Link.LOGIT, result.parameters, separating), separating


def compute_firth_estimate(
    rows: BlockedRows, link: Link, initial_parameters: Floats, separating: SeparatingDirection | None
) -> FirthEstimate:
    model = build_likelihood(rows, link)
    result = _maximize_firth(FirthObjective(model), link, initial_parameters, separating).require_converged()
    value, gradient, information = model.evaluate_with_information(result.parameters)
    covariance_factor = compute_inverse_factor(information)
    step = covariance_factor.dot(gradient.dot(covariance_factor))
    return FirthEstimate(result.warm_start, value, covariance_factor, step)


def _maximize_firth(
    objective: FirthObjective, link: Link, initial_parameters: Floats, separating: SeparatingDirection | None
) -> OptimizationResult:
    """Return the highest maximum from the primary start and as many others as the budget allows."""
    best = _maximize_from_primary_start(objective, link, initial_parameters, separating)
    if not count_affordable_starts(objective):
        return best
    rows = objective.model.rows
    starts = [initial_parameters] if objective.may_be_multimodal and not separating else []
    if best.converged and not may_have_other_maxima(
        objective,
        best.parameters,
        is_separated=separating is not None,
        is_complete=separating is not None and separating.complete,
    ):
        return maximize_from_starts(objective, best, starts)
    if separating:
        starts = list_separating_starts(rows, separating, best.parameters)
    search = build_batch_search(rows)
    if not (search and best.converged and link is Link.LOGIT):
        best = maximize_from_starts(objective, best, starts)
        best = maximize_from_starts(objective, best, [_RESTART_SCALE * best.parameters])
    for _ in range(_MAX_SEARCH_COUNT):  # Seeded starts depend on their center, so repeat at a new maximum.
        if search is None or not best.converged or best.covariance_factor is None:
            break
        seeded = generate_seeded_starts(best.parameters, best.covariance_factor, search.batch_size)
        points = np.vstack([best.parameters, _RESTART_SCALE * best.parameters, *starts, seeded])
        maxima = search.find_maxima(points, best.covariance_factor)
        previous, starts = best, []
        best = maximize_from_starts(
            objective, best, select_candidates(objective, *maxima, best.value + MIN_IMPROVEMENT)
        )
        if best is previous:
            break
    return best


def _maximize_from_primary_start(
    objective: FirthObjective, link: Link, initial_parameters: Floats, separating: SeparatingDirection | None
) -> OptimizationResult:
    rows, start = objective.model.rows, None
    if not (separating and separating.complete):
        start = None if objective.may_be_multimodal else initial_parameters
    elif rows.warm_start_subsample and (
        boundary_rows := _select_boundary_rows(rows, separating, rows.warm_start_subsample.row_count)
    ):
        start = _maximize_from_zero(FirthObjective(build_likelihood(boundary_rows, link))).parameters
    if start is not None:
        result = maximize_objective(
            objective,
            InitialState(start),
            gain_tolerance=_GAIN_TOLERANCE,
            max_iterations=_MAX_WARM_ITERATIONS,
        )
        if result.converged:
            return result
    return _maximize_from_zero(objective)


def _maximize_from_zero(objective: FirthObjective) -> OptimizationResult:
    return maximize_objective(objective, InitialState(np.zeros(len(objective.column_max_abs))))


def _select_boundary_rows(
    rows: BlockedRows, separating: SeparatingDirection, row_count: int
) -> BlockedRows | None:
    """Return about `row_count` rows nearest the boundary, or None if too many are tied.

    Under complete separation, only these rows affect the estimate.
    """

    margins = rows.map_blocks(
        lambda block: compute_block_margins(block, separating.direction, rows.class_count)
    )
    max_margin = np.partition(np.concatenate(margins), row_count)[row_count]
    parts = [
        block.select_rows(np.flatnonzero(margin < max_margin))
        for block, margin in zip(rows.blocks, margins, strict=True)
    ]
    return rows.with_blocks(parts) if 2 * sum(len(part.y) for part in parts) > row_count else None
