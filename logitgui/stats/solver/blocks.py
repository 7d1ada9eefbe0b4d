"""A block of rows, with the matrix products that a likelihood needs.

The products use `dot`, because `@` holds the GIL when its result is small.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from logitgui.core.arrays import Bools, Floats, Ints


def compute_weighted_gram(x: Floats, weights: Floats | None) -> Floats:
    """Return x diag(weights) x', as a symmetric product, which halves the work."""
    scaled = x if weights is None else x * np.sqrt(weights)
    return cast(Floats, scaled.dot(scaled.T))


def compute_squared_norms(columns: Floats) -> Floats:
    return cast(Floats, np.einsum("ij,ij->j", columns, columns))


@dataclass(eq=False)
class Block:
    x: Floats  # Columns x rows.
    y: Ints
    weights: Floats | None

    @staticmethod
    def concatenate_blocks(blocks: Sequence[Block]) -> Block:
        x, y = np.hstack([block.x for block in blocks]), np.hstack([block.y for block in blocks])
        return Block(x, y, np.hstack([block.row_weights for block in blocks]))

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    def apply_weights(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights

    def sum_weighted(self, values: Floats) -> float:
        return float(np.add.reduce(values) if self.weights is None else values.dot(self.weights))

    def get_observed_indices(self) -> Ints:
        """Return the flat index of each row's observed class in an array of shape (classes, rows)."""
        return self.y.astype(np.intp) * len(self.y) + np.arange(len(self.y))

    def select_rows(self, rows: Ints) -> Block:
        weights = None if self.weights is None else self.weights[rows]
        return Block(self.x.take(rows, axis=1), self.y[rows], weights)

    def drop_zero_weights(self) -> Block:
        if self.weights is None or self.weights.all():
            return self
        return self.select_rows(np.flatnonzero(self.weights))

    def compute_linear_predictor(self, parameters: Floats) -> Floats:
        return cast(Floats, parameters.dot(self.x))

    def sum_columns(self, factors: Floats) -> Floats:
        """Return each column's sum, weighted by one of `factors` per row."""
        return cast(Floats, self.x.dot(factors))

    def compute_gram(self, factors: Floats | None) -> Floats:
        return compute_weighted_gram(self.x, factors)

    def compute_variances(self, covariance_factor: Floats) -> Floats:
        """Return x' R R' x for each row, where R is `covariance_factor`."""
        return compute_squared_norms(covariance_factor.T.dot(self.x))


@dataclass(eq=False)
class SparseBlock(Block):
    """A block whose columns are mostly 0, such as the indicators of a large category.

    `x` holds only the dense columns. Each row has a few slots for its non-zero values in the sparse columns.
    """

    is_dense: Bools
    columns: Ints  # Slots x rows: the column of each of `values`. An empty slot has the value 0.
    values: Floats

    @classmethod
    def from_block(cls, block: Block, is_dense: Bools, max_slots: int) -> SparseBlock | None:
        """Convert `block`, or return None if a row needs more than `max_slots` slots."""
        is_slotted = block.x != 0
        is_slotted[is_dense] = False
        column, row = np.divmod(np.flatnonzero(is_slotted), len(block.y))
        order = np.argsort(row, kind="stable")
        column, row = column[order], row[order]
        slot = np.arange(len(row)) - np.searchsorted(row, row)
        shape = slot.max(initial=0) + 1, len(block.y)
        if shape[0] > max_slots:
            return None
        columns, values = np.zeros(shape, np.intp), np.zeros(shape)
        columns[slot, row], values[slot, row] = column, block.x[column, row]
        return cls(block.x[is_dense], block.y, block.weights, is_dense, columns, values)

    @classmethod
    def merge_blocks(cls, blocks: Sequence[SparseBlock]) -> SparseBlock:
        dense = Block.concatenate_blocks(blocks)
        shape = max(len(block.values) for block in blocks), len(dense.y)
        columns, values, start = np.zeros(shape, np.intp), np.zeros(shape), 0
        for block in blocks:
            region = np.s_[: len(block.values), start : (start := start + len(block.y))]
            columns[region], values[region] = block.columns, block.values
        return cls(dense.x, dense.y, dense.weights, blocks[0].is_dense, columns, values)

    def select_rows(self, rows: Ints) -> Block:
        block = super().select_rows(rows)
        columns, values = self.columns[:, rows], self.values[:, rows]
        return SparseBlock(block.x, block.y, block.weights, self.is_dense, columns, values)

    def compute_linear_predictor(self, parameters: Floats) -> Floats:
        sparse_terms = (parameters[self.columns] * self.values).sum(axis=0)
        return cast(Floats, parameters[self.is_dense].dot(self.x) + sparse_terms)

    def sum_columns(self, factors: Floats) -> Floats:
        sums = _sum_by_index(self.columns, self.values * factors, len(self.is_dense))
        sums[self.is_dense] = self.x.dot(factors)
        return sums

    def compute_gram(self, factors: Floats | None) -> Floats:
        size, weighted = len(self.is_dense), self.values if factors is None else self.values * factors
        cells = self.columns[:, None] * size + self.columns
        gram = _sum_by_index(cells, weighted[:, None] * self.values, size * size).reshape(size, size)
        dense_rows = np.array([_sum_by_index(self.columns, weighted * column, size) for column in self.x])
        dense_rows[:, self.is_dense] = compute_weighted_gram(self.x, factors)
        gram[self.is_dense], gram[:, self.is_dense] = dense_rows, dense_rows.T
        return gram

    def compute_variances(self, covariance_factor: Floats) -> Floats:
        covariance = covariance_factor @ covariance_factor.T
        dense_rows = covariance[self.is_dense]
        cross_terms = (dense_rows[:, self.columns] * self.values).sum(axis=1)
        dense_terms = dense_rows[:, self.is_dense] @ self.x + 2 * cross_terms
        sparse_terms = (covariance[self.columns[:, None], self.columns] * self.values).sum(axis=1)
        return np.asarray((dense_terms * self.x).sum(axis=0) + (sparse_terms * self.values).sum(axis=0))


def _sum_by_index(indices: Ints, values: Floats, size: int) -> Floats:
    return np.bincount(indices.ravel(), values.ravel(), size).astype(float, copy=False)
