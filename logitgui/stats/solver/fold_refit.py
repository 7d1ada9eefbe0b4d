"""Refit by maximum likelihood without held-out rows, starting from the full fit.

Subtracting the held-out rows' contribution from the full fit's gradient and Hessian gives an exact first
Newton step for a fraction of a pass. One or two passes then converge, where a cold start takes six.
"""

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.stats.model import FittedModel
from logitgui.stats.options import Link
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.likelihood import build_likelihood
from logitgui.stats.solver.maximum_likelihood import SHORT_LOGIT_STEP
from logitgui.stats.solver.newton import InitialState, ObjectiveEvaluation, maximize_objective
from logitgui.stats.solver.step_rules import compute_inverse_factor
from logitgui.stats.solver.training_data import TrainingData
from logitgui.stats.splits import SplitWeights

_GAIN_TOLERANCE = 1e-4  # In log-likelihood: the last step is under 0.01 standard errors.
_MAX_ITERATIONS = 8
_SHORT_STEP = 0.01  # An exact Newton step that changes no z by more rules out separation.


class FoldRefitter:
    """Refits cross-validation folds. `full_fit` is the maximum-likelihood fit of `data`."""

    def __init__(self, data: TrainingData, full_fit: FittedModel) -> None:
        self._data, self._link, self._response = data, full_fit.link, full_fit.response
        self._basis, self._parameters = full_fit.basis, full_fit.parameters.ravel()
        self._model = build_likelihood(data.rows.with_basis(full_fit.basis), full_fit.link)
        self._full_evaluation = self._model(self._parameters, True)

    def predict_held_out(self, split_weights: SplitWeights) -> Floats | None:
        """Return the test rows' probabilities in row order.

        Return None if the training rows may be separated or lack a term.
        """
        test_rows = self._data.with_weights(split_weights.test).rows.with_basis(self._basis)
        test_blocks = test_rows.map_blocks(self._evaluate_held_out)
        evaluations = [evaluation for _, evaluation in test_blocks]
        gradient = self._full_evaluation.gradient - sum(evaluation.gradient for evaluation in evaluations)
        held_out_hessian = np.sum(list(map(_get_negative_hessian, evaluations)), axis=0)
        negative_hessian = _get_negative_hessian(self._full_evaluation) - held_out_hessian
        parameters = self._refit_parameters(split_weights.train, gradient, negative_hessian, held_out_hessian)
        if parameters is None:
            return None
        return np.concatenate([self._compute_probabilities(parameters, block.x) for block, _ in test_blocks])

    def _evaluate_held_out(self, block: Block) -> tuple[Block, ObjectiveEvaluation]:
        held_out = block.drop_zero_weights()
        return held_out, self._model.evaluate_block(held_out, self._parameters, True)

    @np.errstate(all="ignore")
    def _refit_parameters(
        self, weights: Floats, gradient: Floats, negative_hessian: Floats, held_out_hessian: Floats
    ) -> Floats | None:
        covariance_factor = compute_inverse_factor(negative_hessian)
        held_out_leverage = np.vdot(covariance_factor, held_out_hessian @ covariance_factor)
        if not held_out_leverage < 2 * len(covariance_factor):  # A term depends on the held-out rows.
            return None
        step = covariance_factor @ (gradient @ covariance_factor)
        rows = self._data.with_weights(weights).rows.with_basis(self._basis)
        model = build_likelihood(rows, self._link)
        has_overlap = (
            self._link is Link.LOGIT and np.abs(step) @ self._model.column_max_abs < SHORT_LOGIT_STEP
        )
        start = InitialState(self._parameters + step, negative_hessian)
        if not has_overlap:  # Take a cheap quasi-Newton step, so that one exact step is likely to converge.
            gradient = model(start.parameters, False).gradient
            start = InitialState(start.parameters + covariance_factor @ (gradient @ covariance_factor))
        result = maximize_objective(
            model,
            start,
            gain_tolerance=_GAIN_TOLERANCE * min(1, rows.class_weights.sum() / rows.row_count),
            final_hessian=not has_overlap,
            max_iterations=_MAX_ITERATIONS,
        )
        is_maximum = result.converged and np.abs(result.step) @ model.column_max_abs < _SHORT_STEP
        return result.parameters if is_maximum else None

    def _compute_probabilities(self, parameters: Floats, x: Floats) -> Floats:
        return self._response.compute_probabilities(parameters.reshape(-1, len(x)) @ x).T


def _get_negative_hessian(evaluation: ObjectiveEvaluation) -> Floats:
    assert evaluation.negative_hessian is not None
    return evaluation.negative_hessian
