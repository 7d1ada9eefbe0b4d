"""Training rows sorted by group, in blocks that hold whole groups."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.progress import check_cancelled
from logitgui.stats.solver.basis import sum_in_parallel
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.newton import ObjectiveEvaluation
from logitgui.stats.solver.rows import BlockedRows

_MAX_INTERCEPT_ITERATIONS = 200
_INTERCEPT_TOLERANCE = 1e-9


@dataclass(eq=False)
class GroupedBlock(Block):
    """A block in which each group's rows are adjacent."""

    sizes: Ints  # The row count of each group.

    @cached_property
    def starts(self) -> Ints:
        starts: Ints = np.cumsum(self.sizes) - self.sizes
        return starts

    @cached_property
    def case_counts(self) -> Floats:
        return self.sum_groups(self.row_weights)

    @cached_property
    def event_counts(self) -> Floats:
        return self.sum_groups(self.row_weights * self.y)

    def sum_groups(self, values: Floats) -> Floats:
        """Sum the last axis of `values` from rows to groups."""
        return np.add.reduceat(values, self.starts, axis=-1)

    def compute_group_maxima(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts)

    def expand_groups(self, values: Floats) -> Floats:
        """Repeat the last axis of `values` from groups to rows."""
        return np.repeat(values, self.sizes, axis=-1)

    def solve_intercepts(self, z: Floats, precision: float, low: Floats, high: Floats) -> Floats:
        """Return each group's a that maximizes its log-likelihood at `z` + a, minus `precision` a² / 2.

        Newton's method falls back to bisection of the bracket from `low` to `high`.
        """
        intercepts: Floats = np.clip(0, low, high)
        last_step = high - low
        for _ in range(_MAX_INTERCEPT_ITERATIONS):
            p = compute_logistic(z + self.expand_groups(intercepts))
            expected = self.apply_weights(p)
            score = self.event_counts - self.sum_groups(expected) - precision * intercepts
            low, high = np.where(score > 0, intercepts, low), np.where(score < 0, intercepts, high)
            step = score / (self.sum_groups(expected * (1 - p)) + precision + 1e-300)
            is_safe = (intercepts + step >= low) & (intercepts + step <= high)
            is_safe &= np.abs(step) <= 0.75 * np.abs(last_step)
            is_safe |= np.abs(step) <= _INTERCEPT_TOLERANCE
            last_step = np.where(is_safe, step, (low + high) / 2 - intercepts)
            intercepts = intercepts + last_step
            if not (np.abs(last_step) > _INTERCEPT_TOLERANCE).any():
                break
        return intercepts


def compute_logistic(z: Floats) -> Floats:
    p: Floats = 1 / (1 + np.exp(np.minimum(-z, 700)))
    return p


def compute_softplus(z: Floats) -> Floats:
    """Return log(1 + exp(z)) without overflow."""
    result: Floats = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))
    return result


def get_outcomes(rows: BlockedRows) -> tuple[Ints, Floats | None]:
    """Return the class codes and the weights of `rows`, in their original order."""
    is_weighted = rows.blocks[0].weights is not None
    weights = np.concatenate([block.row_weights for block in rows.blocks]) if is_weighted else None
    return np.concatenate([block.y for block in rows.blocks]), weights


def build_grouped_blocks(
    rows: BlockedRows, groups: Ints, selected: Ints, block_row_count: int
) -> list[GroupedBlock]:
    """Copy the rows at the indices `selected` into blocks of about `block_row_count` rows, by group code."""
    order = selected[np.argsort(groups[selected], kind="stable")]
    sizes = np.bincount(groups[selected])
    sizes = sizes[sizes > 0]
    destination = np.full(rows.row_count, -1)
    destination[order] = np.arange(len(order))
    x, first_row = np.empty((rows.basis.size, len(order))), 0
    for block in rows.blocks:
        check_cancelled()
        indices = destination[first_row : first_row + len(block.y)]
        values, is_selected = rows.basis.reduce_block(block.x), indices >= 0
        x[:, indices[is_selected]] = values if is_selected.all() else values[:, is_selected]
        first_row += len(block.y)
    y, weights = get_outcomes(rows)
    offsets = np.append(0, np.cumsum(sizes))
    boundaries = np.searchsorted(offsets, np.arange(0, len(order), block_row_count))
    blocks = []
    for first, last in pairwise(np.union1d(boundaries, [len(sizes)]).tolist()):
        span = slice(offsets[first], offsets[last])
        block_weights = None if weights is None else weights[order[span]]
        blocks.append(GroupedBlock(x[:, span], y[order[span]], block_weights, sizes[first:last]))
    return blocks


def sum_evaluations(
    evaluate_block: Callable[[GroupedBlock], ObjectiveEvaluation], blocks: list[GroupedBlock]
) -> ObjectiveEvaluation:
    """Sum `evaluate_block` over `blocks` on all cores."""

    def add_evaluations(first: ObjectiveEvaluation, second: ObjectiveEvaluation) -> ObjectiveEvaluation:
        left, right = first.negative_hessian, second.negative_hessian
        hessian = None if left is None or right is None else left + right
        return ObjectiveEvaluation(first.value + second.value, first.gradient + second.gradient, hessian)

    return sum_in_parallel(evaluate_block, blocks, add_evaluations)
