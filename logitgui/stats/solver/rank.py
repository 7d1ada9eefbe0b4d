"""Find redundant columns, and whiten nearly redundant ones. As in R, the later column is dropped.

The Gram matrix is fast but squares the condition number, so it decides only clear cases; QR decides the rest.
"""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from logitgui.core.arrays import EPSILON, Floats, Ints
from logitgui.core.progress import check_cancelled
from logitgui.stats.solver.rows import BlockedRows
from logitgui.stats.solver.step_rules import (
    compute_exact_inverse_factor,
    compute_inverse_factor,
    compute_upper_factor,
)

# A column is redundant if its relative residual on the earlier ones is below this, or is rounding error.
_RANK_TOLERANCE = 1e-10
ROUNDING_TOLERANCE = 8 * EPSILON
# Beyond this cancellation between columns, cross-products would cost standard errors their eighth digit.
_MAX_CANCELLATION = 2e3


def select_independent_columns(rows: BlockedRows) -> BlockedRows:
    """Return `rows` in a basis without redundant columns, whitened if they are nearly dependent."""
    if subsample := rows.warm_start_subsample:
        gram = _compute_gram(subsample)
        # Outliers missing from the subsample can make columns nearly parallel.
        covers_outliers = (rows.column_max_abs**2 < _MAX_CANCELLATION * gram.diagonal()).all()
        if covers_outliers and _is_well_conditioned(gram, subsample):
            return rows
    gram = _compute_gram(rows)
    if _is_well_conditioned(gram, rows):
        return rows
    retained = _find_clearly_independent(gram, rows)
    reduced = rows.with_basis(replace(rows.basis, retained=rows.basis.indices[retained]))
    is_conditioned = _is_well_conditioned(gram[np.ix_(retained, retained)], reduced)
    if is_conditioned and _are_dropped_columns_redundant(rows, gram, retained):
        return reduced
    rounding_error = _estimate_rounding_error(gram, rows)
    retained, whitening = _orthogonalize_columns(_compute_qr_factor(rows), rounding_error)
    whitening[:, 0] = np.eye(1, len(retained))
    basis = replace(rows.basis, retained=rows.basis.indices[retained], whitening=whitening)
    # Centre on medians: an outlier shifts the mean, and the other rows would lose precision.
    whitened_rows = BlockedRows(rows.blocks, basis, np.ones(len(retained)), rows.class_weights, rows)
    whitening[:, 0] -= whitened_rows.compute_robust_scale()[0]
    return rows.with_basis(basis)


def get_centering_offsets(rows: BlockedRows) -> Floats:
    """Return the absolute centring offset of each column, which scales its rounding error."""
    basis, sizes = rows.basis, np.zeros(len(rows.basis.center) + 1)
    np.abs(basis.center if basis.scale is None else basis.center / basis.scale, out=sizes[1:])
    return sizes if basis.retained is None else sizes[basis.retained]


def _compute_gram(rows: BlockedRows) -> Floats:
    return rows.sparse_rows.sum_blocks(lambda block: (block.drop_zero_weights().compute_gram(None),))[0]


def _estimate_rounding_error(gram: Floats, rows: BlockedRows) -> Floats:
    """Return the norm of each column's rounding error before centring."""
    norms = np.sqrt(gram.diagonal()) + get_centering_offsets(rows) * np.sqrt(gram[0, 0])
    return cast(Floats, ROUNDING_TOLERANCE * norms)


def _is_well_conditioned(gram: Floats, rows: BlockedRows) -> bool:
    """Return whether each column's residual on the earlier ones exceeds cancellation and rounding error."""
    try:
        inverse_factor = compute_exact_inverse_factor(gram)
    except np.linalg.LinAlgError:
        return False
    error_ratios = _compute_residual_tolerance(gram, rows).dot(np.abs(inverse_factor))
    if is_conditioned := all(ratio < 1 for ratio in error_ratios.tolist()):
        rows.inverse_gram_factor = inverse_factor
    return is_conditioned


def _compute_residual_tolerance(gram: Floats, rows: BlockedRows) -> Floats:
    centering_error = get_centering_offsets(rows) * (ROUNDING_TOLERANCE * math.sqrt(gram[0, 0]))
    return np.sqrt(gram.diagonal()) / _MAX_CANCELLATION + centering_error


def _find_clearly_independent(gram: Floats, rows: BlockedRows) -> Ints:
    """Run a Cholesky factorisation that skips columns with small pivots; return the indices of the others."""
    min_pivots = _compute_residual_tolerance(gram, rows) ** 2
    factor = np.zeros_like(gram)
    for column in range(len(gram)):
        check_cancelled()
        residual = gram[column, column:] - factor[:column, column] @ factor[:column, column:]
        if residual[0] > min_pivots[column]:
            factor[column, column:] = residual / np.sqrt(residual[0])
    return np.flatnonzero(factor.diagonal())


def _are_dropped_columns_redundant(rows: BlockedRows, gram: Floats, retained: Ints) -> bool:
    """Return whether each dropped column is a linear combination of earlier `retained` columns."""
    dropped = np.setdiff1d(np.arange(len(gram)), retained)
    inverse_factor = compute_inverse_factor(gram[np.ix_(retained, retained)])
    combinations = np.zeros((len(dropped), len(gram)))
    combinations[:, retained] = (
        -((gram[np.ix_(dropped, retained)] @ inverse_factor) * (retained < dropped[:, None]))
        @ inverse_factor.T
    )
    combinations[np.arange(len(dropped)), dropped] = 1
    (squares,) = rows.sum_blocks(
        lambda block: (((combinations @ block.drop_zero_weights().x) ** 2).sum(axis=1),)
    )
    rounding_error = np.abs(combinations) @ _estimate_rounding_error(gram, rows)
    tolerance = _RANK_TOLERANCE * np.sqrt(gram.diagonal()[dropped]) + rounding_error
    return bool((np.sqrt(squares) <= tolerance).all())


def _compute_qr_factor(rows: BlockedRows) -> Floats:
    """Return R of the QR factorisation, computed block by block."""
    upper: Floats = np.empty((0, rows.basis.size))
    for block in rows.blocks:
        check_cancelled()
        x = rows.basis.reduce_block(block.drop_zero_weights().x)
        upper = compute_upper_factor(np.hstack((upper.T, x)).T)
    return upper


def _orthogonalize_columns(columns: Floats, rounding: Floats) -> tuple[Ints, Floats]:
    """Run Gram-Schmidt. Return the retained column indices and their triangular whitening matrix."""
    height, width = columns.shape
    orthonormal, combinations = np.zeros((width, height)), np.zeros((width, width))
    retained: list[int] = []
    for index, column in enumerate(columns.T):
        check_cancelled()
        residual, combination = column.copy(), np.eye(1, width, index)[0]
        for _ in range(2):  # The second sweep removes what rounding left of the first.
            projections = orthonormal[: len(retained)] @ residual
            residual -= projections @ orthonormal[: len(retained)]
            combination -= projections @ combinations[: len(retained)]
        norm = np.linalg.norm(residual)
        if norm > _RANK_TOLERANCE * np.linalg.norm(column) + np.abs(combination) @ rounding:
            orthonormal[len(retained)], combinations[len(retained)] = residual / norm, combination / norm
            retained.append(index)
    return np.array(retained), combinations[: len(retained), retained]
