"""Refit a binary logit model with bootstrap weights, starting from the full maximum-likelihood fit.

In coordinates where the full fit's information is the identity, a resample's maximum is about one unit
away, and one Hessian usually serves every step. Any harder resample is left to the general solver.
"""

import math

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.stats.model import FittedModel
from logitgui.stats.solver.step_rules import compute_inverse_factor
from logitgui.stats.solver.training_data import TrainingData

_MAX_ITERATIONS = 12
_STEP_TOLERANCE = 1e-4  # In standard errors, at a mean weight of 1.
_MIN_EIGENVALUE = 0.02  # With less information, a term may be missing from the resample or separate it.
_SLOW_STEP_RATIO = 0.2  # Recompute the Hessian if a step shrinks by less.


class ResampleRefitter:
    """`full_fit` is the logit fit of `data`, and `log_odds` its linear predictor with any offset."""

    def __init__(self, data: TrainingData, full_fit: FittedModel, log_odds: Floats) -> None:
        self._y, self._log_odds = data.y.astype(float), log_odds
        self._weight_scale = 1.0 if data.weights is None else float(data.weights.mean())
        x = np.hstack(data.rows.with_basis(full_fit.basis).map_blocks(lambda block: block.x.copy()))
        self._fitted = p = _compute_probabilities(log_odds)
        variances = p * (1 - p) * (1 if data.weights is None else data.weights / self._weight_scale)
        self._x = compute_inverse_factor((x * variances) @ x.T).T @ x

    @np.errstate(all="ignore")
    def predict_rows(self, weights: Floats) -> Floats | None:
        """Return every row's probabilities, with shape (rows, 2), or None without fast convergence."""
        x, p, weights = self._x, self._fitted, weights / self._weight_scale
        shift, inverse, last_norm = np.zeros(len(x)), None, math.inf
        for _ in range(_MAX_ITERATIONS):
            if inverse is None:
                scaled = x * np.sqrt(weights * p * (1 - p))
                if not np.isfinite(information := scaled @ scaled.T).all():
                    return None
                eigenvalues, eigenvectors = np.linalg.eigh(information)
                if eigenvalues[0] < _MIN_EIGENVALUE:
                    return None
                inverse = (eigenvectors / eigenvalues) @ eigenvectors.T
            step = inverse @ (x @ (weights * (self._y - p)))
            shift += step
            p, norm = _compute_probabilities(self._log_odds + shift @ x), math.sqrt(step @ step)
            if norm < _STEP_TOLERANCE:
                return np.array([1 - p, p]).T
            if norm > _SLOW_STEP_RATIO * last_norm:
                inverse = None
            last_norm = norm
        return None


@np.errstate(over="ignore")
def _compute_probabilities(log_odds: Floats) -> Floats:
    probabilities: Floats = 1 / (1 + np.exp(-log_odds))
    return probabilities
