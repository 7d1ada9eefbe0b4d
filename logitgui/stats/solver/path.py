"""Warm-started penalised fits over a range of C, and selection of C by cross-validation."""

from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.core.messages import InputError
from logitgui.core.parallel import single_blas_thread
from logitgui.core.progress import check_cancelled
from logitgui.stats.fitting import check_fittable
from logitgui.stats.group_splits import get_max_group_fold_count, iterate_group_folds
from logitgui.stats.options import Link
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.likelihood import build_likelihood
from logitgui.stats.solver.penalized import compute_null_parameters, find_path_optima
from logitgui.stats.solver.penalty import drop_constant_columns
from logitgui.stats.solver.rows import BlockedRows
from logitgui.stats.solver.training_data import TrainingData

_CANDIDATE_COUNT = 30
_FOLD_COUNT = 5


class PenaltyPath(NamedTuple):
    """Both coefficient arrays have the shape of a fit's coefficients, after a leading axis for C."""

    c: Floats  # Ascending: from the strongest penalty to the weakest.
    coef: Floats
    standardized: Floats  # Per SD of each column; 0 for the intercept.


class PenaltySelection(NamedTuple):
    c: float  # The candidate with the least held-out log-loss.
    candidates: Floats
    loss: Floats  # The mean held-out log-loss of each.
    loss_error: Floats  # Its standard error over the folds.
    fold_count: int


@single_blas_thread
def compute_penalty_path(
    data: TrainingData, link: Link, l1_ratio: float, candidates: Floats | None = None
) -> PenaltyPath:
    check_fittable(data, link)
    rows, column_sd = drop_constant_columns(data.rows)
    c = _build_candidates(rows, column_sd, link, l1_ratio) if candidates is None else candidates
    optima = find_path_optima(rows, column_sd, link, l1_ratio, c)
    parameters: Floats = optima.reshape(len(c), -1, rows.basis.size)
    parameters = parameters[:, 0] if data.class_count == 2 else parameters[:, 1:] - parameters[:, :1]
    standardized = rows.basis.to_centered(parameters * column_sd)
    return PenaltyPath(c, rows.basis.to_coefficients(parameters), standardized)


@single_blas_thread
def select_c(
    data: TrainingData, link: Link, l1_ratio: float, seed: int = 0, candidates: Floats | None = None
) -> PenaltySelection:
    """Select C by stratified cross-validation. Each fold is standardised by its own training rows."""
    check_fittable(data, link)
    fold_count = min(_FOLD_COUNT, get_max_group_fold_count(data.y, data.weights, data.groups))
    if fold_count < 2:
        raise InputError("Choosing C by cross-validation needs two rows of each class. Specify a value of C.")
    if (c := candidates) is None:
        c = _build_candidates(*drop_constant_columns(data.rows), link, l1_ratio)
    losses, sizes = np.empty((fold_count, len(c))), np.empty(fold_count)
    for fold, split_weights in enumerate(
        iterate_group_folds(data.y, data.weights, data.groups, fold_count, seed)
    ):
        check_cancelled(fold / fold_count)
        rows, column_sd = drop_constant_columns(data.with_weights(split_weights.train).rows)
        held_out = data.with_weights(split_weights.test).rows.with_basis(rows.basis)
        sizes[fold] = held_out.total_weight
        optima = find_path_optima(rows, column_sd, link, l1_ratio, c)
        losses[fold] = _compute_path_losses(held_out, link, optima) / sizes[fold]
    loss = np.average(losses, axis=0, weights=sizes)
    error = np.sqrt(np.average((losses - loss) ** 2, axis=0, weights=sizes) / (fold_count - 1))
    return PenaltySelection(float(c[np.argmin(loss)]), c, loss, error, fold_count)


def _build_candidates(rows: BlockedRows, column_sd: Floats, link: Link, l1_ratio: float) -> Floats:
    """Return values of C from one that zeroes every slope to one that barely shrinks them."""
    model = build_likelihood(rows, link, all_classes=True)
    gradient = model(compute_null_parameters(rows, link), False).gradient.reshape(-1, len(column_sd))
    max_gradient = float(np.abs(gradient[:, 1:] / column_sd[1:]).max(initial=1e-3))
    min_c = max(l1_ratio / max_gradient, 0.01 / -rows.null_log_likelihood)
    # With more columns than rows a weak lasso only interpolates, and slowly.
    c_ratio = 1e4 if rows.row_count > len(column_sd) else 1e3
    return np.geomspace(min_c, max(min_c * c_ratio, 100 * (1 - l1_ratio)), _CANDIDATE_COUNT)


def _compute_path_losses(rows: BlockedRows, link: Link, path: Floats) -> Floats:
    model = build_likelihood(rows, link, all_classes=True)

    def evaluate_path(block: Block) -> tuple[Floats]:
        block = block.drop_zero_weights()
        return (np.array([-model.evaluate_block(block, parameters, False).value for parameters in path]),)

    return rows.sum_blocks(evaluate_path)[0]
