"""The solver's row storage: cache-sized blocks, and parallel passes over them."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Concatenate, cast

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.core.parallel import parallel_map
from logitgui.core.progress import check_cancelled
from logitgui.stats.solver.basis import Basis, split_row_spans, sum_in_parallel
from logitgui.stats.solver.blocks import Block, SparseBlock

_SUBSAMPLE_FRACTION = 1 / 32
_SUBSAMPLE_ROWS_PER_PARAMETER = 60
_MIN_SUBSAMPLE_ROWS = 1500
_MIN_SUBSAMPLE_RATIO = 4  # A subsample saves no time unless the data are this many times larger.
_MIN_SPARSE_COLUMNS, _MIN_SPARSE_WORK = 48, 2e7
_MAX_SPARSE_DENSITY = 0.1
_SPARSE_BLOCK_ROWS = 25_000
_SLOT_COST = 200
_MEDIAN_SAMPLE_ROWS = 2000
_INVERSE_GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(eq=False)
class BlockedRows:
    """Training rows in blocks, with their basis and class totals."""

    blocks: Sequence[Block]  # Centred; `basis` reduces them on the fly, which saves a second copy.
    basis: Basis
    column_max_abs: Floats  # For each column of the basis.
    class_weights: Floats  # The weight of each class.
    source: BlockedRows | None = None  # The rows in the unreduced basis, whose subsample is shared.

    def __post_init__(self) -> None:
        self.class_count = len(self.class_weights)
        self.inverse_gram_factor: Floats | None = None  # Set by the rank check.
        self.row_count = sum([len(block.y) for block in self.blocks])
        self.total_weight = math.fsum(self.class_weights.tolist())

    @property
    def null_log_likelihood(self) -> float:
        return math.fsum(
            total * math.log(total / self.total_weight) for total in self.class_weights.tolist() if total
        )

    def _reduce_block(self, block: Block) -> Block:
        if self.source is None:
            return block
        return Block(self.basis.reduce_block(block.x), block.y, block.weights)

    def iterate_blocks(self) -> Iterator[Block]:
        """Iterate over the blocks in row order, converted to `basis`."""
        return map(self._reduce_block, self.blocks)

    def map_blocks[T](self, function: Callable[[Block], T]) -> list[T]:
        return parallel_map(lambda block: function(self._reduce_block(block)), self.blocks)

    def sum_blocks[**P, Sums: tuple[Any, ...]](
        self, function: Callable[Concatenate[Block, P], Sums], *args: P.args, **kwargs: P.kwargs
    ) -> Sums:
        """Sum, element by element, the tuples that `function` returns for the blocks."""

        def evaluate_block(block: Block) -> Sums:
            return function(self._reduce_block(block), *args, **kwargs)

        if len(self.blocks) > 1:
            sums: Sums = sum_in_parallel(evaluate_block, self.blocks, _add_tuples)
            return sums
        check_cancelled()
        return evaluate_block(self.blocks[0])

    def _sample_rows(self) -> Floats:
        """Return evenly spaced rows with non-zero weight."""
        stride = 1 + self.row_count // _MEDIAN_SAMPLE_ROWS
        sampled = [block.x.take(np.flatnonzero(block.row_weights)[::stride], axis=1) for block in self.blocks]
        return self.basis.reduce_block(np.hstack(sampled))

    def compute_robust_scale(self) -> tuple[Floats, Floats]:
        """Return each column's median, and the median of its non-zero absolute deviations."""
        x = self._sample_rows()
        center = np.sort(x, axis=1)[:, (x.shape[1] - 1) // 2]
        distances = np.sort(np.abs(x - center[:, None]), axis=1)
        differing = np.count_nonzero(distances > 1e-14 * np.abs(center[:, None]), axis=1)
        scale = np.where(differing, distances[np.arange(len(x)), -1 - differing // 2], self.column_max_abs)
        center[0], scale[0] = 0, 1
        return center, scale

    def compute_nonzero_stats(self) -> tuple[Floats, Floats]:
        """Return each column's mean absolute non-zero value, and its fraction of non-zero rows."""
        sums, counts = self.sum_blocks(
            lambda block: (np.abs(block.x).sum(axis=1), np.count_nonzero(block.x, axis=1))
        )
        return np.where(counts, sums / np.maximum(counts, 1), self.column_max_abs), counts / self.row_count

    def with_basis(self, basis: Basis) -> BlockedRows:
        """Return a view of these rows in `basis`, which may drop or whiten columns."""
        source = self.source or self
        rows = BlockedRows(
            self.blocks, basis, source.column_max_abs[basis.indices], self.class_weights, source
        )
        if basis.whitening is None:
            return rows
        column_max_abs = np.max(
            rows.map_blocks(lambda block: np.abs(block.drop_zero_weights().x).max(axis=1, initial=0)), axis=0
        )
        return replace(rows, column_max_abs=column_max_abs)

    @property
    def sparse_rows(self) -> BlockedRows:
        """These rows in sparse blocks if that is faster. Valid only for a block's four matrix products."""
        is_large = (
            self.basis.size >= _MIN_SPARSE_COLUMNS and self.row_count * self.basis.size**2 > _MIN_SPARSE_WORK
        )
        return (is_large and self._sparse_rows) or self

    @cached_property
    def _sparse_rows(self) -> BlockedRows | None:
        is_dense = (self._sample_rows() != 0).mean(axis=1) > _MAX_SPARSE_DENSITY
        dense_count = np.count_nonzero(is_dense)
        # s slots cost s (s + dense_count) slow operations per row, instead of about columns² fast ones.
        slot_budget = (len(is_dense) ** 2 - dense_count**2) / _SLOT_COST
        max_slots = int(math.sqrt(dense_count**2 / 4 + slot_budget) - dense_count / 2)
        if not max_slots:
            return None
        converted = self.map_blocks(lambda block: SparseBlock.from_block(block, is_dense, max_slots))
        parts = [part for part in converted if part]
        if len(parts) < len(self.blocks):
            return None
        step = 1 + _SPARSE_BLOCK_ROWS // len(parts[0].y)
        merged = [
            SparseBlock.merge_blocks(parts[first : first + step]) for first in range(0, len(parts), step)
        ]
        return BlockedRows(merged, self.basis, self.column_max_abs, self.class_weights)

    @property
    def warm_start_subsample(self) -> BlockedRows | None:
        """A weighted subsample that is robust to row order and rare classes; None for small data."""
        if self.row_count < _MIN_SUBSAMPLE_RATIO * _MIN_SUBSAMPLE_ROWS:
            return None
        return self._warm_start_subsample

    @cached_property
    def _warm_start_subsample(self) -> BlockedRows | None:
        if self.source is not None:
            subsample = self.source.warm_start_subsample
            return subsample and BlockedRows(
                subsample.blocks, self.basis, self.column_max_abs, subsample.class_weights, subsample
            )
        parameter_count = self.basis.size * (self.class_count - 1)
        min_size = max(_SUBSAMPLE_ROWS_PER_PARAMETER * parameter_count, _MIN_SUBSAMPLE_ROWS)
        size = int(max(self.row_count * _SUBSAMPLE_FRACTION, min_size))
        if _MIN_SUBSAMPLE_RATIO * size > self.row_count:
            return None
        weight_per_draw = self.class_weights * self.class_count / size
        return self.with_blocks(self.map_blocks(lambda block: _subsample_block(block, weight_per_draw)))

    def with_blocks(self, parts: Sequence[Block]) -> BlockedRows:
        """Return `parts`, which are selections from the stored blocks, joined into new blocks."""
        parts = [part for part in parts if len(part.y)]
        row_count = sum(len(part.y) for part in parts)
        step = -(-len(parts) // len(split_row_spans(row_count, len(parts[0].x) * (self.class_count - 1))))
        blocks = [
            Block.concatenate_blocks(parts[first : first + step]) for first in range(0, len(parts), step)
        ]
        totals = np.sum([np.bincount(block.y, block.weights, self.class_count) for block in blocks], axis=0)
        source = self.source and replace(self.source, blocks=blocks, class_weights=totals)
        return BlockedRows(blocks, self.basis, self.column_max_abs, totals, source)


def _add_tuples(sums: Any, terms: Any) -> Any:
    totals = [None if a is None else a + b for a, b in zip(sums, terms, strict=True)]
    return tuple.__new__(type(sums), totals)  # Preserves a named tuple's type.


@lru_cache(maxsize=4)
def _get_low_discrepancy_sequence(count: int) -> Floats:
    """Return multiples of the golden ratio modulo 1, which do not alias with periodic data."""
    return cast(Floats, np.arange(1, count + 1) * _INVERSE_GOLDEN_RATIO % 1)


def _subsample_block(block: Block, weight_per_draw: Floats) -> Block:
    """Sample rows in proportion to their weight within their class, with inverse-probability weights."""
    probability = block.apply_weights((1 / weight_per_draw).take(block.y))
    sequence = _get_low_discrepancy_sequence(len(probability))
    selected = np.flatnonzero(sequence < probability)
    y = block.y[selected]
    return Block(block.x.take(selected, axis=1), y, weight_per_draw[y] * np.maximum(probability[selected], 1))
