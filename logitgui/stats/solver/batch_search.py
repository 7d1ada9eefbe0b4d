"""Maximize Firth's objective for a small binary logit from many starts at once."""

from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.progress import check_cancelled
from logitgui.stats.solver.rows import BlockedRows

_MAX_POINT_COST = 125_000  # Rows x parameters^2.
_BATCH_BUDGET = 8e5  # Points x rows x parameters^2.
_MIN_BATCH_SIZE, _MAX_BATCH_SIZE = 16, 128
_MAX_ITERATIONS = 25
_GAIN_TOLERANCE = 1e-4
MERGE_SQUARED_DISTANCE = 0.25  # In standard errors. A point this near to a higher one has the same maximum.
_UNPRUNED_ITERATIONS = 3
_RETAINED_FRACTION = 0.6  # Of the points, in each later iteration.
_MIN_RETAINED_COUNT, _RETAINED_BUDGET = 6, 2e4  # Below this budget, NumPy's call overhead dominates the time.
_MAX_EXACT_SIZE = 200  # Points x parameters. Beyond it, the exact Hessian dominates the time.
_APPROXIMATE_CURVATURE = 0.5  # As a multiple of the information.


class BatchEvaluation(NamedTuple):
    """Points and the objective at them. The first axis of each array is the point."""

    points: Floats
    values: Floats
    gradients: Floats
    information: Floats
    negative_hessians: Floats


class BatchSearch:
    """The rows of a binary outcome, arranged to evaluate many points in each NumPy call."""

    def __init__(self, rows: BlockedRows) -> None:
        x, self._y, weights = concatenate_rows(rows)
        self._x, self._weights = x, weights
        self._products = (self._x[:, None] * self._x).reshape(len(x) ** 2, -1)
        self._ridge = np.diag(1e-14 * (x * x) @ weights)  # Keeps every matrix invertible.
        # The number of maxima grows with the number of slopes.
        batch_size = min(8 * (len(x) - 1) ** 2, int(_BATCH_BUDGET // self._products.size))
        self.batch_size = min(max(batch_size, _MIN_BATCH_SIZE), _MAX_BATCH_SIZE)

    @np.errstate(all="ignore")
    def find_maxima(self, starts: Floats, free_directions: Floats) -> tuple[Floats, Floats]:
        """Return the end points of damped Newton iterations from `starts`, and their values, highest first.

        Steps lie in the column space of `free_directions`. A start is discarded when it comes near a higher
        one or stays among the lowest, so include any known maximum in `starts`.
        """
        state, damping = self._evaluate_points(starts), np.ones(len(starts))
        min_count = max(_MIN_RETAINED_COUNT, int(_RETAINED_BUDGET // self._products.size))
        for iteration in range(_MAX_ITERATIONS):
            retained = _select_distinct_points(state)
            if iteration >= _UNPRUNED_ITERATIONS:
                retained = retained[: max(min_count, int(_RETAINED_FRACTION * len(damping)))]
            state, damping = BatchEvaluation(*(array[retained] for array in state)), damping[retained]
            try:
                steps, gains = self._compute_steps(state, damping, free_directions)
                if not len(active := np.flatnonzero(gains > _GAIN_TOLERANCE)):
                    break
                trial = self._evaluate_points(state.points[active] + steps[active])
            except np.linalg.LinAlgError:
                break
            is_higher = trial.values > state.values[active]
            damping[active] = np.where(is_higher, damping[active] / 3, 4 * damping[active] + 0.5)
            for array, trial_array in zip(state, trial, strict=True):
                array[active[is_higher]] = trial_array[is_higher]
        order = _select_distinct_points(state)
        return state.points[order], state.values[order]

    def _evaluate_points(self, points: Floats) -> BatchEvaluation:
        check_cancelled()
        x, products, weights = self._x, self._products, self._weights
        count, size = points.shape
        z = points @ x
        tail = np.exp(-np.abs(z).clip(max=200))  # The bound avoids slow subnormal arithmetic.
        variance, skew = tail / (1 + tail) ** 2, np.tanh(-0.5 * z)  # p (1 - p) and 1 - 2 p.
        row_information = weights * variance
        information = (row_information @ products.T).reshape(count, size, size) + self._ridge
        log_likelihood = (np.minimum((2.0 * self._y - 1) * z, 0) - np.log1p(tail)) @ weights
        values = log_likelihood + np.linalg.slogdet(information)[1] / 2
        covariance = np.linalg.inv(information)
        leverage = row_information * (covariance.reshape(count, -1) @ products)
        gradients = (weights * (self._y - 0.5) + (weights + leverage) * skew / 2) @ x.T
        if count * size > _MAX_EXACT_SIZE:
            return BatchEvaluation(
                points.copy(), values, gradients, information, _APPROXIMATE_CURVATURE * information
            )
        # derivatives[:, k] is the covariance times the derivative of the information by parameter k.
        derivatives = ((row_information * skew)[:, None] * x).reshape(count * size, -1) @ products.T
        derivatives = (derivatives.reshape(count, -1, size) @ covariance).reshape(count, size, size, size)
        transposed = derivatives.transpose(0, 3, 2, 1).reshape(count, -1, size)
        hessians = ((row_information - leverage * (0.5 - 3 * variance)) @ products.T).reshape(
            count, size, size
        )
        hessians += derivatives.reshape(count, size, -1) @ transposed / 2
        return BatchEvaluation(points.copy(), values, gradients, information, hessians)

    def _compute_steps(
        self, state: BatchEvaluation, damping: Floats, free_directions: Floats
    ) -> tuple[Floats, Floats]:
        """Return the Levenberg-Marquardt steps, which at most double the largest |z|, and their gains."""
        curvature = state.negative_hessians + damping[:, None, None] * state.information
        reduced_gradients = (state.gradients @ free_directions)[..., None]
        reduced_steps = np.linalg.solve(free_directions.T @ curvature @ free_directions, reduced_gradients)
        steps = reduced_steps[..., 0] @ free_directions.T
        gains = (steps * state.gradients).sum(axis=1)  # Negative where the curvature is indefinite.
        excess = np.abs(steps @ self._x).max(axis=1) / np.abs(state.points @ self._x).max(axis=1).clip(1)
        return steps * (np.sign(gains) / excess.clip(1))[:, None], np.abs(gains)


def concatenate_rows(rows: BlockedRows) -> tuple[Floats, Floats, Floats]:
    """Return x with shape (columns, rows), y and the weights of the rows whose weight is positive."""
    parts = rows.map_blocks(lambda block: (block.x, block.y, block.row_weights))
    x, y, weights = (np.hstack(arrays) for arrays in zip(*parts, strict=True))
    return x[:, weights > 0], y[weights > 0], weights[weights > 0]


def build_batch_search(rows: BlockedRows) -> BatchSearch | None:
    """Return a search over `rows`, or None for softmax or if `rows` exceeds `_MAX_POINT_COST`."""
    is_supported = rows.class_count == 2 and rows.row_count * rows.basis.size**2 <= _MAX_POINT_COST
    return BatchSearch(rows) if is_supported else None


def _select_distinct_points(state: BatchEvaluation) -> Ints:
    """Return the indices of the finite points that are not near a higher point, highest first."""
    differences = state.points - state.points[:, None]
    squared_distances = ((differences @ state.information) * differences).sum(axis=2)
    # Both points' metrics must agree, because the information vanishes far from the data.
    is_near = np.maximum(squared_distances, squared_distances.T) < MERGE_SQUARED_DISTANCE
    order = np.argsort(-state.values, kind="stable")
    is_distinct = is_near[order][:, order].argmax(axis=1) == np.arange(len(order))
    selected: Ints = order[is_distinct & np.isfinite(state.values[order])]
    return selected
