"""Find the penalised optimum for one C or a sequence of C. Wide data are first reduced to fewer columns.

`rows` and `column_sd` come from `drop_constant_columns`. Softmax parameters have an equation for every class.
"""

import math
from dataclasses import replace

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.core.messages import InputError
from logitgui.stats.links import LINK_FUNCTIONS
from logitgui.stats.options import Link, Penalty
from logitgui.stats.solver.basis import Basis
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.likelihood import build_likelihood
from logitgui.stats.solver.maximum_likelihood import compute_initial_state
from logitgui.stats.solver.newton import InitialState, OptimizationResult, maximize_objective
from logitgui.stats.solver.penalty import build_penalty_rule
from logitgui.stats.solver.rows import BlockedRows

# In log-likelihood. The second is far below what a plot or the selection of C can resolve.
_GAIN_TOLERANCE, _PATH_GAIN_TOLERANCE = 1e-15, 1e-4
_DRIFT_TOLERANCE = 1e-17
_MIN_WIDE_COLUMNS = 100


def find_penalized_optimum(
    rows: BlockedRows, column_sd: Floats, link: Link, penalty: Penalty, start: InitialState | None
) -> tuple[InitialState, float]:
    """Return the penalised optimum and its unpenalised log-likelihood."""
    if not (0 < penalty.c < math.inf and 0 <= penalty.l1_ratio <= 1):
        raise InputError(
            f"C must be positive and finite, and the L1 ratio from 0 to 1; "
            f"they are {penalty.c:g} and {penalty.l1_ratio:g}."
        )
    gain_tolerance = _GAIN_TOLERANCE * min(-rows.null_log_likelihood, 1 / penalty.c)
    if penalty.l1_ratio == 1 and rows.class_count > 2:
        # Shifting a column's slopes equally in all classes can leave the objective flat, so iterates drift.
        gain_tolerance = max(gain_tolerance, _DRIFT_TOLERANCE * -rows.null_log_likelihood)
    if not _is_wide(rows):
        result = _maximize_penalized(rows, column_sd, link, penalty, start, gain_tolerance)
        return result.warm_start, result.value
    if penalty.l1_ratio:
        parameters = start.parameters if start else compute_null_parameters(rows, link)
        parameters, value = _fit_active_set(rows, column_sd, link, penalty, parameters, gain_tolerance)
        return InitialState(parameters), value
    reduced_rows, reduced_sd, back_transform = _reduce_to_row_space(rows, column_sd)
    result = _maximize_penalized(reduced_rows, reduced_sd, link, penalty, None, gain_tolerance)
    equations = result.parameters.reshape(-1, len(back_transform)) @ back_transform
    return InitialState(equations.ravel()), result.value


def find_path_optima(
    rows: BlockedRows, column_sd: Floats, link: Link, l1_ratio: float, candidates: Floats
) -> Floats:
    """Return the parameters for each C in the ascending `candidates`."""
    if _is_wide(rows) and not l1_ratio:
        reduced_rows, reduced_sd, back_transform = _reduce_to_row_space(rows, column_sd)
        path = find_path_optima(reduced_rows, reduced_sd, link, l1_ratio, candidates)
        lifted: Floats = path.reshape(-1, len(back_transform)) @ back_transform
        return lifted.reshape(len(path), -1)
    parameters = compute_null_parameters(rows, link)
    model = build_likelihood(rows, link, all_classes=True)
    _, gradient, negative_hessian = model(parameters, not _is_wide(rows))
    path = np.empty((len(candidates), len(parameters)))
    for index, c in enumerate(candidates.tolist()):
        penalty = Penalty(c, l1_ratio)
        gain_tolerance = _PATH_GAIN_TOLERANCE * min(1, 1 / c, rows.total_weight / rows.row_count)
        if negative_hessian is None:
            parameters, _ = _fit_active_set(rows, column_sd, link, penalty, parameters, gain_tolerance)
        else:
            # The previous optimum's derivatives give the first step without a pass over the rows.
            rule = build_penalty_rule(penalty, rows, column_sd)
            with np.errstate(all="ignore"):
                guess = parameters + rule.compute_step(parameters, gradient, negative_hessian).step
            parameters, _, gradient, negative_hessian, *_ = _maximize_penalized(
                rows, column_sd, link, penalty, InitialState(guess, negative_hessian), gain_tolerance
            )
        path[index] = parameters
    return path


def compute_null_parameters(rows: BlockedRows, link: Link) -> Floats:
    """Return the parameters of the intercept-only model."""
    if rows.class_count == 2:
        prevalence = rows.class_weights[1] / rows.total_weight
        intercepts = np.array([LINK_FUNCTIONS[link].compute_linear_predictor(prevalence)])
    else:
        intercepts = np.log(rows.class_weights / rows.class_weights[0])
    return np.outer(intercepts, np.eye(1, rows.basis.size)).ravel()


def _maximize_penalized(
    rows: BlockedRows,
    column_sd: Floats,
    link: Link,
    penalty: Penalty,
    start: InitialState | None,
    gain_tolerance: float,
) -> OptimizationResult:
    model, rule = build_likelihood(rows, link, all_classes=True), build_penalty_rule(penalty, rows, column_sd)
    start = start or compute_initial_state(rows, link, rule)
    return maximize_objective(
        model, start, rule, gain_tolerance=gain_tolerance, min_start_value=model.min_start_value
    ).require_converged()


def _is_wide(rows: BlockedRows) -> bool:
    return rows.basis.size > max(_MIN_WIDE_COLUMNS, rows.row_count + 1)


def _fit_active_set(
    rows: BlockedRows,
    column_sd: Floats,
    link: Link,
    penalty: Penalty,
    parameters: Floats,
    gain_tolerance: float,
) -> tuple[Floats, float]:
    """Fit a lasso on a growing active set, adding columns while any gradient exceeds its L1 penalty."""
    model = build_likelihood(rows, link, all_classes=True)
    equations = parameters.reshape(-1, len(column_sd)).copy()
    is_active = np.zeros(len(column_sd), bool)
    while True:
        value, gradient, _ = model(equations.ravel(), False)
        scaled_gradient = np.abs(gradient.reshape(equations.shape)).max(axis=0) * penalty.c / penalty.l1_ratio
        excess = np.where(is_active, 0, np.append(np.inf, scaled_gradient[1:] / column_sd[1:]))
        if excess.max() <= 1:
            return equations.ravel(), value
        is_active |= equations.any(axis=0)
        is_active[np.argsort(-np.where(is_active, 0, excess))[: 20 + np.count_nonzero(is_active) // 2]] = True
        active_rows = rows.with_basis(replace(rows.basis, retained=rows.basis.indices[is_active]))
        start = InitialState(equations[:, is_active].ravel())
        result = _maximize_penalized(active_rows, column_sd[is_active], link, penalty, start, gain_tolerance)
        equations[:, is_active] = result.parameters.reshape(len(equations), -1)


def _reduce_to_row_space(rows: BlockedRows, column_sd: Floats) -> tuple[BlockedRows, Floats, Floats]:
    """Project onto the row space, which contains the ridge slopes, so that one column per row suffices.

    Return the reduced rows, their column SDs, and the matrix that maps their parameters back.
    """
    used = Block.concatenate_blocks(rows.map_blocks(Block.drop_zero_weights))
    directions, x = np.linalg.qr(used.x[1:] / column_sd[1:, None])
    x = np.vstack((np.ones(x.shape[1]), x))
    back_transform = np.zeros((len(x), len(column_sd)))
    back_transform[0, 0], back_transform[1:, 1:] = 1, directions.T / column_sd[1:]
    reduced_rows = BlockedRows(
        [replace(used, x=x)], Basis(np.zeros(len(x) - 1)), np.abs(x).max(axis=1), rows.class_weights
    )
    return reduced_rows, np.append(0.0, np.ones(len(x) - 1)), back_transform
