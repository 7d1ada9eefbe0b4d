"""Training data, validated and copied once into the solver's block layout."""

import copy
from dataclasses import replace
from functools import reduce
from typing import cast

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.messages import InputError
from logitgui.core.parallel import parallel_map
from logitgui.stats.solver.basis import Basis, Predictors, read_offset, split_row_spans, write_block
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.rank import select_independent_columns
from logitgui.stats.solver.rows import BlockedRows

__all__ = ["Predictors", "TrainingData"]

_CENTER_SAMPLE_ROWS = 64
_MAX_UNSCALED_MAGNITUDE = 1e30  # Columns above this, or below its inverse, are rescaled.
_MAX_MAGNITUDE = 1e304  # Above this, or below its inverse, a slope may overflow.


class TrainingData:
    """Predictors without an intercept, class codes from 0 (1 is the event), and frequency weights.

    `groups` has a non-negative code for each row; folds never divide a group.
    """

    def __init__(
        self,
        x: Floats | Predictors,
        y: Ints,
        weights: Floats | None = None,
        class_count: int = 2,
        groups: Ints | None = None,
    ) -> None:
        if len(x.shape) != 2 or np.shape(y) != x.shape[:1]:
            raise InputError(
                f"x must be a matrix with one row for each y; their shapes are {x.shape} and {np.shape(y)}."
            )
        if not len(y):
            raise InputError("There are no rows to fit.")
        self.class_count, self.groups = class_count, groups
        self.offset = read_offset(x, slice(None))
        self.y = _to_class_codes(np.asarray(y), class_count)
        self._spans = split_row_spans(len(y), (x.shape[1] + 1) * (class_count - 1))
        self.weights = _validate_weights(weights, len(y))
        self._blocks, self._basis, self._column_max_abs = _build_working_copy(x, self._spans, self.weights)
        self._build_rows()

    def _build_rows(self) -> None:
        blocks = [
            Block(x, self.y[span], None if self.weights is None else self.weights[span])
            for x, span in zip(self._blocks, self._spans, strict=True)
        ]
        block_totals = [np.bincount(block.y, block.weights, self.class_count) for block in blocks]
        class_weights = reduce(np.add, block_totals).astype(float)
        self.rows = BlockedRows(blocks, self._basis, self._column_max_abs, class_weights)
        self._independent_rows: BlockedRows | None = None

    @property
    def independent_rows(self) -> BlockedRows:
        """The rows without redundant columns, in a basis that is safe to solve in."""
        if self._independent_rows is None:
            self._independent_rows = select_independent_columns(self.rows)
        return self._independent_rows

    def with_weights(self, weights: Floats | None) -> TrainingData:
        """Return a copy that shares the data and has other `weights`. Fits exclude rows of weight 0."""
        other = copy.copy(self)
        other.weights = _validate_weights(weights, len(self.y))
        other._build_rows()
        return other


def _to_class_codes(y: Ints, class_count: int) -> Ints:
    if y.min() >= 0 and y.max() < class_count:
        codes = y.astype(np.int8 if class_count < 128 else np.int32)
        if y.dtype.kind in "biu" or (codes == y).all():
            return cast(Ints, codes)
    raise InputError(f"The outcome must hold only whole numbers from 0 to {class_count - 1}.")


def _validate_weights(weights: Floats | None, row_count: int) -> Floats | None:
    if weights is None:
        return None
    weights = np.asarray(weights, dtype=float)
    if weights.shape != (row_count,) or not 0 <= weights.min() <= weights.max() < np.inf:
        raise InputError("Each row needs a weight that is a finite number and not negative.")
    if not weights.any():
        raise InputError("There are no rows to fit: every weight is 0.")
    return weights


def _estimate_center(x: Floats | Predictors, weights: Floats | None) -> Floats:
    """Return a sample median of each column. Unlike a mean it is robust to outliers and subtracts exactly."""
    active_rows = None if weights is None else np.flatnonzero(weights)
    count = x.shape[0] if active_rows is None else len(active_rows)
    sampled = np.arange(0, count, 1 + count // _CENTER_SAMPLE_ROWS)
    values = np.empty((x.shape[1], len(sampled)))
    write_block(x, sampled if active_rows is None else active_rows[sampled], values)
    values.sort(axis=1)
    return values[:, (len(sampled) - 1) // 2].copy()


@np.errstate(over="ignore", invalid="ignore")
def _build_working_copy(
    x: Floats | Predictors, row_spans: list[slice], weights: Floats | None
) -> tuple[list[Floats], Basis, Floats]:
    """Return the centred blocks, their basis, and each column's maximum absolute value."""
    basis = Basis(_estimate_center(x, weights))
    width = basis.size
    buffer = np.empty(width * x.shape[0])  # One allocation gets the system's large pages.
    blocks = [buffer[span.start * width : span.stop * width].reshape(width, -1) for span in row_spans]

    def fill_block(index: int) -> Floats:
        block = basis.write_centered(x, row_spans[index], blocks[index])
        return cast(Floats, np.maximum(block.max(axis=1), -block.min(axis=1)))

    column_max_abs = reduce(np.maximum, parallel_map(fill_block, range(len(blocks))))
    column_max_abs[column_max_abs == 0] = 1
    if all(1 / _MAX_UNSCALED_MAGNITUDE < size < _MAX_UNSCALED_MAGNITUDE for size in column_max_abs.tolist()):
        return blocks, basis, column_max_abs
    if not (column_max_abs < _MAX_MAGNITUDE).all():
        raise InputError("A predictor has a value that is missing, infinite or too large to compute with.")
    if column_max_abs.min() < 1 / _MAX_MAGNITUDE:
        raise InputError(f"A predictor's range is below {1 / _MAX_MAGNITUDE:g}. Use a smaller unit.")
    parallel_map(lambda block: np.divide(block, column_max_abs[:, None], out=block), blocks)
    return blocks, replace(basis, scale=column_max_abs[1:]), np.ones(width)
