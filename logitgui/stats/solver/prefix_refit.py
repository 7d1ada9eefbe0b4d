"""Refit by maximum likelihood on a growing prefix of the rows, each fit starting from the previous one.

Adding rows cannot create separation or reduce the rank, so neither is checked again.
"""

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.stats.model import FittedModel
from logitgui.stats.solver.basis import Predictors
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.likelihood import Likelihood, build_likelihood
from logitgui.stats.solver.newton import InitialState, maximize_objective
from logitgui.stats.solver.rows import BlockedRows
from logitgui.stats.solver.step_rules import compute_inverse_factor

_GAIN_TOLERANCE = 1e-10  # In log-likelihood.
_MAX_UNCHECKED_STEP = 1.0  # In z. A longer step needs the line search.


class PrefixRefitter:
    """`start` is the maximum-likelihood fit of a prefix of the rows of `x`, `y` and `weights`."""

    def __init__(
        self, x: Predictors, y: Ints, weights: Floats | None, class_count: int, start: FittedModel
    ) -> None:
        centered = start.basis.write_centered(x, slice(0, len(y)), np.empty((x.shape[1] + 1, len(y))))
        self._x, self._y, self._weights = start.basis.reduce_block(centered), y, weights
        self._class_count, self._start = class_count, start
        self._state = InitialState(start.parameters.ravel())
        self._fitted_count = 0  # The number of rows that `_state` is the maximum for, once it has a Hessian.
        self._running_max_abs = np.maximum.accumulate(np.abs(self._x), axis=1)

    @np.errstate(all="ignore")
    def predict_next_rows(self, training_count: int, stop: int) -> Floats | None:
        """Fit the first `training_count` rows, and return the probabilities of the rest up to `stop`.

        The result has shape (rows, classes). Return None if the fit does not converge.
        """
        weights = None if self._weights is None else self._weights[:training_count]
        block = Block(np.ascontiguousarray(self._x[:, :training_count]), self._y[:training_count], weights)
        class_weights = np.bincount(block.y, weights, self._class_count).astype(float)
        rows = BlockedRows(
            [block], self._start.basis, self._running_max_abs[:, training_count - 1], class_weights
        )
        model = build_likelihood(rows, self._start.link)
        result = maximize_objective(
            model,
            self._predict_maximum(model, block),
            gain_tolerance=_GAIN_TOLERANCE * min(1, rows.total_weight / training_count),
            final_hessian=False,
        )
        if not result.converged:
            return None
        self._state, self._fitted_count = result.warm_start, training_count
        z = result.parameters.reshape(-1, len(self._x)) @ self._x[:, training_count:stop]
        return self._start.response.compute_probabilities(z).T

    def _predict_maximum(self, model: Likelihood, block: Block) -> InitialState:
        """Return a Newton step from the previous maximum. Only the added rows contribute to its gradient."""
        parameters, negative_hessian = self._state
        if negative_hessian is None:
            return self._state
        added = block.select_rows(np.arange(self._fitted_count, len(block.y)))
        _, gradient, added_hessian = model.evaluate_block(added, parameters, True)
        assert added_hessian is not None
        covariance_factor = compute_inverse_factor(negative_hessian + added_hessian)
        step = covariance_factor @ (gradient @ covariance_factor)
        is_short = np.abs(step) @ model.column_max_abs < _MAX_UNCHECKED_STEP
        return InitialState(parameters + step if is_short else parameters)
