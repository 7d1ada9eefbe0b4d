"""Maximize the likelihood, or prove that no maximum exists."""

from dataclasses import replace
from typing import cast

import numpy as np

from logitgui.core.arrays import EPSILON, Floats
from logitgui.stats.options import Link
from logitgui.stats.separation.detection import SeparatingDirection, SeparationConstraints
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.likelihood import Likelihood, build_likelihood, count_equations
from logitgui.stats.solver.newton import InitialState, OptimizationResult, maximize_objective
from logitgui.stats.solver.penalty import RidgeStep
from logitgui.stats.solver.rows import BlockedRows
from logitgui.stats.solver.step_rules import compute_inverse_factor

MAX_ITERATIONS_BEFORE_SEPARATION_CHECK = 40  # Regular fits seldom need a third of these.
_MAX_SUBSAMPLE_ITERATIONS = 15
_MIN_TIES_PER_PARAMETER = 5
SHORT_LOGIT_STEP, _SHORT_STEP = 0.9, 1e-3  # Maximum change in z. For logit, the bound is 1.
_DIVERGING_STEP = 0.5  # Each Newton step moves z of a single-class level by about 1.
_CLEAR_MARGIN = 1e-6


def compute_initial_state(rows: BlockedRows, link: Link, rule: RidgeStep | None = None) -> InitialState:
    """Return the subsample's fit if there is one, else a start from which Newton steps do not overshoot."""
    all_classes = rule is not None
    if (subsample := rows.warm_start_subsample) is None:
        is_plain = rows.class_count == 2 and link is Link.LOGIT and rows.blocks[0].weights is None
        if is_plain and rule is None and rows.inverse_gram_factor is not None:
            return InitialState(_estimate_discriminant(rows, rows.inverse_gram_factor))
        return InitialState(np.zeros(count_equations(rows, all_classes) * rows.basis.size))
    model = build_likelihood(subsample, link, all_classes=all_classes)
    ridge = np.resize(compute_stabilizing_ridge(rows, subsample), len(model.column_max_abs))
    return fit_subsample(rows, model, compute_initial_state(subsample, link, rule), ridge, rule)


def compute_stabilizing_ridge(rows: BlockedRows, subsample: BlockedRows) -> Floats:
    """Return a weak ridge for each column, because `subsample` may be separated when `rows` are not.

    Rare levels get a strong one, because Newton's method diverges from their poor estimates.
    """
    sizes, nonzero_fractions = subsample.compute_nonzero_stats()
    return rows.total_weight / subsample.row_count * np.where(nonzero_fractions < 0.1, 1, 1e-3) * sizes**2


def fit_subsample(
    rows: BlockedRows, model: Likelihood, start: InitialState, ridge: Floats, rule: RidgeStep | None = None
) -> InitialState:
    """Return a start for `rows` from an approximate fit of `model`, the likelihood of their subsample."""
    result = maximize_objective(
        model,
        start,
        RidgeStep(ridge) if rule is None else replace(rule, ridge=rule.ridge + ridge),
        gain_tolerance=rows.total_weight / model.rows.row_count,
        final_hessian=True,
        max_iterations=_MAX_SUBSAMPLE_ITERATIONS,
        min_start_value=model.min_start_value,
    )
    return InitialState(result.parameters, result.negative_hessian + np.diag(ridge))


def _estimate_discriminant(rows: BlockedRows, inverse_gram_factor: Floats) -> Floats:
    """Return least squares scaled as in Fisher's discriminant, at most doubled. It saves two iterations."""
    whitened = rows.sum_blocks(lambda block: (block.x.dot(block.y - 0.5),))[0].dot(inverse_gram_factor)
    explained_fraction = 4 * float(whitened.dot(whitened)) / rows.row_count
    return cast(Floats, inverse_gram_factor.dot(whitened) * (4 / (1 - min(explained_fraction, 0.5))))


def is_overlap_proven(model: Likelihood, step: Floats, covariance_factor: Floats) -> bool:
    """Return whether the Newton `step` is short enough to rule out separation.

    A short step gives every row a positive weight in a sum of zero, unless rounding in the gradient could
    have hidden a long step. `covariance_factor` is the inverse factor of the negative Hessian.
    """
    if not np.abs(step).dot(model.column_max_abs) < (SHORT_LOGIT_STEP if model.is_canonical else _SHORT_STEP):
        return False
    error_scale = model.column_max_abs.dot(np.abs(covariance_factor))
    return bool(EPSILON * model.rows.total_weight * error_scale.dot(error_scale) < 0.01)


def is_maximum(model: Likelihood, result: OptimizationResult) -> bool:
    """Return whether `result` converged and its last step rules out separation."""
    return (
        result.converged
        and result.covariance_factor is not None
        and is_overlap_proven(model, result.step, result.covariance_factor)
    )


def find_single_class_levels(
    model: Likelihood, parameters: Floats, step: Floats
) -> SeparatingDirection | None:
    """Return a separating direction for the most common kind of separation, or None.

    In that kind, the diverging columns are non-zero only in rows that they predict, and the other rows
    overlap.
    """
    is_diverging = np.abs(step) * model.column_max_abs > _DIVERGING_STEP
    if model.rows.class_count > 2 or is_diverging[0] or not is_diverging.any():
        return None
    direction = step * is_diverging

    def evaluate_other_rows(block: Block) -> tuple[int, int, Floats, Floats]:
        is_other = ~block.x[is_diverging].any(axis=0)
        is_resolved = is_other | (block.compute_linear_predictor(direction) * (block.y - 0.5) > _CLEAR_MARGIN)
        weights = block.apply_weights(is_other.astype(float))
        _, gradient, negative_hessian = model.evaluate_block(
            Block(block.x, block.y, weights), parameters, True
        )
        assert negative_hessian is not None
        unresolved_count = np.count_nonzero(block.row_weights[~is_resolved])
        return int(unresolved_count), int(np.count_nonzero(weights)), gradient, negative_hessian

    unresolved_count, tie_count, gradient, negative_hessian = model.rows.sum_blocks(evaluate_other_rows)
    ridge = np.diag(is_diverging * model.column_max_abs**2)
    covariance_factor = compute_inverse_factor(negative_hessian + ridge)
    remaining_step = covariance_factor.dot(gradient.dot(covariance_factor))
    if unresolved_count or not is_overlap_proven(model, remaining_step, covariance_factor):
        return None
    return SeparatingDirection(direction, tie_count)


def maximize_likelihood(
    rows: BlockedRows, link: Link, start: InitialState
) -> tuple[OptimizationResult, SeparatingDirection | None]:
    """Return the maximum and None; or, under separation, the last iterate and a separating direction."""
    model, constraints = build_likelihood(rows, link), SeparationConstraints(rows)
    separating: SeparatingDirection | None = None

    def is_diverging(parameters: Floats, step: Floats) -> bool:
        nonlocal separating
        candidate = (
            find_single_class_levels(model, parameters, step)
            or constraints.find_from_parameters(parameters)
            or constraints.find_from_step(step)
        )
        separating = candidate or separating
        return _is_final(separating)

    result = maximize_objective(
        model,
        start,
        final_hessian=True,
        max_iterations=MAX_ITERATIONS_BEFORE_SEPARATION_CHECK,
        min_start_value=model.min_start_value,
        is_diverging=is_diverging,
    )
    if separating is None and is_maximum(model, result):
        return result, None
    if not _is_final(separating):
        separating = (
            constraints.find_from_parameters(result.parameters)
            or separating
            or constraints.find_from_step(result.step)
            or constraints.solve_feasibility(result.parameters)
        )
    if separating or result.converged:
        return result, separating
    return maximize_objective(model, InitialState(result.parameters), final_hessian=True), None


def _is_final(separating: SeparatingDirection | None) -> bool:
    """Return whether `separating` is conclusive.

    A few tied rows may still separate after further iterations.
    """
    if separating is None:
        return False
    return not 0 < separating.tie_count < _MIN_TIES_PER_PARAMETER * len(separating.direction)


def find_separating_direction(
    rows: BlockedRows, start: InitialState | None = None
) -> SeparatingDirection | None:
    """Return a separating direction, or None. On large data the subsample often rules one out by itself."""
    if (subsample := rows.warm_start_subsample) and subsample.class_weights.all():
        model = build_likelihood(subsample, Link.LOGIT)
        subsample_start = (
            InitialState(start.parameters) if start else compute_initial_state(subsample, Link.LOGIT)
        )
        result = maximize_objective(
            model,
            subsample_start,
            final_hessian=True,
            max_iterations=_MAX_SUBSAMPLE_ITERATIONS,
            min_start_value=model.min_start_value,
        )
        if is_maximum(model, result):
            return None
    return maximize_likelihood(rows, Link.LOGIT, start or compute_initial_state(rows, Link.LOGIT))[1]
