"""Decide whether the likelihood increases without bound in some direction, so that no maximum exists.

Each row constrains its observed class's linear predictor to be at least each other class's: a . b >= 0. The
classes are separated when some b satisfies all constraints and at least one strictly; completely, when it
satisfies all strictly.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import EPSILON, Bools, Floats
from logitgui.stats.separation.feasibility import find_max_margin_direction, find_nearest_direction
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.likelihood import compute_class_predictors
from logitgui.stats.solver.rank import get_centering_offsets
from logitgui.stats.solver.rows import BlockedRows

# Margins are for normalised constraints and directions. Those within the tolerance of 0 are ties.
_MIN_TOLERANCE = 1e-12
_MAX_TOLERANCE = 1e-6
_CLEAR_MARGIN_FACTOR = 1e3
_MAX_STEP_VIOLATION = 0.01


class SeparatingDirection(NamedTuple):
    """A direction along which the likelihood never decreases."""

    direction: Floats  # In the rows' basis, with an equation for each class after the first.
    tie_count: int  # Constraints satisfied with equality.

    @property
    def complete(self) -> bool:
        return not self.tie_count


class SeparationConstraints:
    """The constraints, on robustly scaled columns so that one outlier does not mask the other rows."""

    def __init__(self, rows: BlockedRows) -> None:
        self.rows = rows

    @cached_property
    def _robust_scale(self) -> tuple[Floats, Floats]:
        return self.rows.compute_robust_scale()

    @cached_property
    def tolerance(self) -> float:
        basis, scale = self.rows.basis, self._robust_scale[1]
        rounding = get_centering_offsets(self.rows) + scale
        if self.rows.source and basis.whitening is not None:
            source_scale = self.rows.source.compute_robust_scale()[1][basis.indices]
            rounding = np.abs(basis.whitening) @ (get_centering_offsets(self.rows) + source_scale)
        return min(max(4 * EPSILON * float((rounding / scale).max()), _MIN_TOLERANCE), _MAX_TOLERANCE)

    @cached_property
    def _normalized_rows(self) -> BlockedRows:
        """The rows, weighted so that each has max norm 1. A weight of 0 stays 0."""

        def compute_weights(block: Block) -> Floats:
            scaled = self._scale_columns(block.x)
            normalizer = 1 / np.abs(scaled, out=scaled).max(axis=0)
            return normalizer if block.weights is None else normalizer * (block.weights > 0)

        pairs = zip(self.rows.blocks, self.rows.map_blocks(compute_weights), strict=True)
        return replace(self.rows, blocks=[Block(block.x, block.y, weights) for block, weights in pairs])

    def _scale_columns(self, x: Floats) -> Floats:
        center, scale = self._robust_scale
        centered = x - center[:, None]
        return np.multiply(centered, 1 / scale[:, None], out=centered)

    def _build_matrix(self, block: Block, mask: Bools) -> Floats:
        """Return the constraints selected by `mask` (classes, rows), with shape (parameters, constraints)."""
        other_class, row = np.nonzero(mask)
        classes = np.arange(1, len(mask))[:, None]
        signs = ((classes == block.y[row]) * 1.0 - (classes == other_class)) * block.row_weights[row]
        constraints: Floats = signs[:, None] * self._scale_columns(block.x.take(row, axis=1))
        return constraints.reshape(len(signs) * len(block.x), -1)

    def _compute_margins(self, block: Block, direction: Floats) -> Floats:
        """Return margins of shape (classes, rows); NaN for a row's observed class and for a weight of 0."""
        parameters, observed = self._to_parameters(direction), block.get_observed_indices()
        linear_predictors = compute_class_predictors(parameters, block.x, self.rows.class_count)
        weights = np.where(block.row_weights > 0, block.row_weights, np.nan)
        margins = (linear_predictors.take(observed) - linear_predictors) * weights
        margins.put(observed, np.nan)
        return margins

    def _to_direction(self, parameters: Floats) -> tuple[Floats, float]:
        """Return `parameters` as a direction of max norm 1 on the scaled columns, and their norm there."""
        center, scale = self._robust_scale
        equations = parameters.reshape(-1, len(scale))
        direction = equations * scale
        direction[:, 0] += equations.dot(center)
        norm = float(np.abs(direction).max())
        return direction.ravel() / (norm or 1), norm

    def _to_parameters(self, direction: Floats) -> Floats:
        center, scale = self._robust_scale
        equations = direction.reshape(-1, len(scale)) / scale
        equations[:, 0] -= equations.dot(center)
        return equations.ravel()

    def _evaluate_direction(self, direction: Floats) -> tuple[float, SeparatingDirection | None]:
        """Return the minimum margin, and `direction` as a SeparatingDirection if it separates."""
        tolerance = self.tolerance

        def summarize_margins(block: Block) -> tuple[float, float, int]:
            margins = self._compute_margins(block, direction)
            tie_count = int(np.count_nonzero(margins <= tolerance))
            return np.fmin.reduce(margins, axis=None), np.fmax.reduce(margins, axis=None), tie_count

        minima, maxima, tie_counts = zip(*self._normalized_rows.map_blocks(summarize_margins), strict=True)
        min_margin = float(np.fmin.reduce(minima))
        if min_margin >= -tolerance and np.fmax.reduce(maxima) > _CLEAR_MARGIN_FACTOR * tolerance:
            return min_margin, SeparatingDirection(self._to_parameters(direction), sum(tie_counts))
        return min_margin, None

    def find_from_parameters(self, parameters: Floats) -> SeparatingDirection | None:
        """Return a separating direction if `parameters` classify every row strictly correctly."""
        separating = self._evaluate_direction(self._to_direction(parameters)[0])[1]
        return separating if separating and separating.complete else None

    def find_from_step(self, step: Floats) -> SeparatingDirection | None:
        """Return a separating direction near a diverging Newton `step`, by projecting out near ties."""
        direction, norm = self._to_direction(step)
        min_margin, separating = self._evaluate_direction(direction)
        # While other rows still move, they may yet turn out to be separated too.
        if separating or not min_margin * max(norm, 1) > -_MAX_STEP_VIOLATION:
            return separating

        def sum_near_ties(block: Block) -> tuple[Floats, Floats]:
            is_near_tie = self._compute_margins(block, direction) < -10 * min_margin
            constraints = self._build_matrix(block, is_near_tie)
            return constraints.dot(constraints.T), constraints.dot(direction.dot(constraints))

        gram, excess = self._normalized_rows.sum_blocks(sum_near_ties)
        projected = direction - np.linalg.pinv(gram, 1e-12, hermitian=True) @ excess
        return self._evaluate_direction(projected)[1] if np.abs(projected).max() > 0.1 else None

    def solve_feasibility(self, parameters: Floats) -> SeparatingDirection | None:
        """Decide separation by constraint generation, starting with the lowest margins at `parameters`."""

        def sum_constraints(block: Block) -> tuple[Floats]:
            is_constraint = ~np.isnan(self._compute_margins(block, 0 * parameters))
            return (self._build_matrix(block, is_constraint).sum(axis=1),)

        (target,) = self._normalized_rows.sum_blocks(sum_constraints)
        working_set = self._select_tightest(self._to_direction(parameters)[0], np.inf)
        separating, working_set = self._solve_working_set(
            lambda constraints: find_nearest_direction(target, constraints, self.tolerance),
            working_set,
            -self.tolerance,
        )
        if separating is None or separating.complete:
            return separating
        strict, _ = self._solve_working_set(
            lambda constraints: find_max_margin_direction(constraints, self.tolerance),
            working_set,
            self.tolerance,
        )
        return strict if strict and strict.complete else separating

    def _solve_working_set(
        self, solve: Callable[[Floats], Floats], working_set: Floats, min_margin: float
    ) -> tuple[SeparatingDirection | None, Floats]:
        """Solve on `working_set`, adding constraints with margins below `min_margin` until there are none."""
        while (direction := solve(working_set)).any():
            violated = self._select_tightest(direction, min_margin)
            extended = np.unique(np.concatenate((working_set, violated)), axis=0)
            if len(extended) == len(working_set):
                return self._evaluate_direction(direction)[1], working_set
            working_set = extended
        return None, working_set

    def _select_tightest(self, direction: Floats, max_margin: float) -> Floats:
        """Return a few constraints per parameter with the lowest margins, as (constraints, parameters)."""
        max_count = 100 + 4 * len(direction)
        margins = self._normalized_rows.map_blocks(
            lambda block: _select_smallest(self._compute_margins(block, direction), max_count)
        )
        limit = np.fmax.reduce(_select_smallest(np.concatenate(margins), max_count))

        def select_constraints(block: Block) -> Floats:
            margins = self._compute_margins(block, direction)
            return self._build_matrix(block, (margins <= limit) & (margins < max_margin)).T[:max_count].copy()

        return np.unique(np.concatenate(self._normalized_rows.map_blocks(select_constraints)), axis=0)


def _select_smallest(values: Floats, count: int) -> Floats:
    return np.partition(values, count, axis=None)[:count] if values.size > count else values.ravel()
