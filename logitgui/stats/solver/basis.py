"""The solver's coordinate system, and conversions between it and the data's units.

Blocks have shape (columns, rows), so that each column is contiguous. Column 0 is the intercept.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Protocol, runtime_checkable

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.parallel import parallel_map
from logitgui.core.progress import check_cancelled

_BLOCK_VALUES = 2**18  # A block stays in the CPU cache throughout a pass.
_BLOCK_ROW_LIMITS = 1024, 32768  # Fewer rows slow the matrix products; more exceed the cache.
_PARTIAL_SUM_COUNT = 8  # Independent of the thread count, so rounding is reproducible.


class Predictors(Protocol):
    """A matrix that is generated in blocks, so that only the solver's copy is ever materialised."""

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns, without an intercept."""

    def write_rows(self, rows: slice | Ints, out: Floats) -> None:
        """Write `rows` into `out`, which has shape (columns, rows)."""


@runtime_checkable
class _OffsetPredictors(Protocol):
    def read_offset(self, rows: slice) -> Floats | None: ...


def read_offset(x: Floats | Predictors, rows: slice) -> Floats | None:
    """Return the offset of z in `rows` of `x`, or None if `x` has none."""
    return x.read_offset(rows) if isinstance(x, _OffsetPredictors) else None


def write_block(x: Floats | Predictors, rows: slice | Ints, out: Floats) -> None:
    """Write `rows` of `x` into `out`, which has shape (columns, rows)."""
    if isinstance(x, np.ndarray):
        out[:] = x[rows].T
    else:
        x.write_rows(rows, out)


def split_row_spans(row_count: int, width: int) -> list[slice]:
    """Split `row_count` rows into equal slices that fit the cache at `width` values per row."""
    max_rows = min(max(_BLOCK_VALUES // width, _BLOCK_ROW_LIMITS[0]), _BLOCK_ROW_LIMITS[1])
    span_count = max(1, -(-row_count // max_rows))
    span_count += span_count % 2 if span_count > 1 else 0  # An even count balances two threads.
    return [
        slice(row_count * index // span_count, row_count * (index + 1) // span_count)
        for index in range(span_count)
    ]


def sum_in_parallel[T, S](
    function: Callable[[T], S], items: Sequence[T], add: Callable[[S, S], S] = operator.add
) -> S:
    """Sum `function` over `items` on all cores, holding only a few results at a time."""

    def sum_group(group: Sequence[T]) -> S:
        total = function(group[0])
        for item in group[1:]:
            check_cancelled()
            total = add(total, function(item))
        return total

    groups = [items[first::_PARTIAL_SUM_COUNT] for first in range(min(_PARTIAL_SUM_COUNT, len(items)))]
    return reduce(add, parallel_map(sum_group, groups))


@dataclass(frozen=True, eq=False)
class Basis:
    """z = parameters . whitening @ (1, (x - center) / scale)[retained]."""

    center: Floats
    scale: Floats | None = None  # Only if squares would overflow: Newton is scale-invariant.
    retained: Ints | None = None  # Column indices, with the intercept as 0. None retains all.
    whitening: Floats | None = None  # Lower triangular; only for nearly dependent columns.

    @property
    def size(self) -> int:
        return len(self.center) + 1 if self.retained is None else len(self.retained)

    @property
    def indices(self) -> Ints:
        return np.arange(self.size) if self.retained is None else self.retained

    def write_centered(self, x: Floats | Predictors, rows: slice, out: Floats) -> Floats:
        """Fill `out` with the intercept and the centred columns of `x` at `rows`."""
        out[0] = 1
        columns = out[1:]
        write_block(x, rows, columns)
        columns -= self.center[:, None]
        if self.scale is not None:
            columns /= self.scale[:, None]
        return out

    def reduce_block(self, centered: Floats) -> Floats:
        """Convert a `centered` block to this basis."""
        block = centered if self.retained is None else centered[self.retained]
        return block if self.whitening is None else self.whitening.dot(block)

    def read_rows(self, x: Floats | Predictors, rows: slice) -> Floats:
        """Return `rows` of `x` in this basis, with shape (size, rows)."""
        out = np.empty((len(self.center) + 1, rows.stop - rows.start))
        return self.reduce_block(self.write_centered(x, rows, out))

    def to_centered(self, parameters: Floats) -> Floats:
        """Convert `parameters` (along the last axis) to coefficients of all the centred columns."""
        values = parameters if self.whitening is None else parameters @ self.whitening
        if self.retained is None:
            return values.copy()
        coefficients = np.zeros((*values.shape[:-1], len(self.center) + 1))
        coefficients[..., self.retained] = values
        return coefficients

    def to_coefficients(self, parameters: Floats, origin: Floats | float = 0.0) -> Floats:
        """Convert `parameters` to the data's units. The intercept is the linear predictor at x = `origin`."""
        coefficients = self.to_centered(parameters)
        if self.scale is not None:
            coefficients[..., 1:] /= self.scale
        coefficients[..., 0] += coefficients[..., 1:] @ (origin - self.center)
        return coefficients

    @cached_property
    def coefficient_matrix(self) -> Floats:
        """The matrix that turns parameters into coefficients in the data's units."""
        return self.to_coefficients(np.eye(self.size)).T

    def compute_change_of_basis(self, other: Basis) -> Floats:
        """Return the matrix that converts parameters to the basis `other`, dropping columns that it lacks."""
        matrix = self.to_coefficients(np.eye(self.size), other.center).T
        if other.scale is not None:
            matrix[1:] *= other.scale[:, None]
        if other.retained is not None:
            matrix = matrix[other.retained]
        return matrix if other.whitening is None else np.linalg.solve(other.whitening.T, matrix)
