"""The optimiser: Newton's method, with cheap BFGS steps while an earlier Hessian remains accurate."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.core.messages import InputError
from logitgui.stats.solver.step_rules import NEWTON_STEP, StepRule

# Converged when the next step changes no linear predictor by more than about this. Standard errors are off by
# under half as much, and by far less on many rows, where another pass is expensive.
_STEP_TOLERANCE, _LARGE_PROBLEM_STEP_TOLERANCE = 2e-7, 1e-6
_MAX_STEP_EXCESS = 10.0  # Limits a step beyond the largest term, where the link is flat.
_RELATIVE_GAIN_RESOLUTION = 1e-9  # Rounding may hide a smaller relative gain.
_MIN_RELATIVE_GAIN = 1e-21  # A smaller relative gain is rounding error in the gradient.
_MAX_OSCILLATIONS = 6  # More tiny reversing steps than this mean only rounding error remains.
_SLOW_GAIN_RATIO = 0.1  # Recompute the Hessian if a secant step leaves more of the gain.
_MAX_SECANTS = 8
_MAX_LINE_SEARCH_TRIALS = 40


class ObjectiveEvaluation(NamedTuple):
    value: float
    gradient: Floats
    negative_hessian: Floats | None  # May be approximate.


class Objective(Protocol):
    column_max_abs: Floats  # The maximum change in a row's z per unit of each parameter.
    is_small: bool  # The Hessian costs little more than the gradient.
    is_exact: bool  # The Hessian is exact.
    rounding_error: float  # Of the latest value, beyond what its magnitude explains.

    def __call__(self, parameters: Floats, with_hessian: bool) -> ObjectiveEvaluation: ...


class InitialState(NamedTuple):
    parameters: Floats
    negative_hessian: Floats | None = None


class OptimizationResult(NamedTuple):
    """The final iterate. The value and its derivatives exclude the step rule's penalty."""

    parameters: Floats
    value: float
    gradient: Floats
    negative_hessian: Floats
    covariance_factor: Floats | None  # None if the step rule has a penalty.
    step: Floats  # The last one proposed.
    converged: bool

    @property
    def warm_start(self) -> InitialState:
        return InitialState(self.parameters, self.negative_hessian)

    def require_converged(self) -> OptimizationResult:
        if not self.converged:
            raise InputError(
                "The fit did not converge. Look for extreme values or weights, remove terms that nearly "
                "repeat others, or use a stronger penalty."
            )
        return self


class _ProposedStep(NamedTuple):
    """A step proposed from `origin`."""

    origin: Floats
    evaluation: ObjectiveEvaluation
    objective_value: float  # The value minus the step rule's penalty.
    step: Floats
    gain: float
    step_norm: float  # About the maximum change in a row's z.
    gain_resolution: float  # Rounding may hide a gain below this.


class _IterationHistory:
    """Convergence statistics and secant pairs from the previous iterations."""

    predicted_step_norm = math.inf
    is_slow = is_stalled = _is_steady = _was_shortened = False
    _last: _ProposedStep | None = None
    _secants: tuple[tuple[Floats, Floats], ...] = ()
    _min_gain = math.inf
    _iteration_count = _oscillation_count = 0
    _next_divergence_check = 3

    def __init__(self, objective: Objective, negative_hessian: Floats | None) -> None:
        self._objective, self._negative_hessian = objective, negative_hessian

    def update_hessian(self, evaluation: ObjectiveEvaluation) -> Floats:
        if evaluation.negative_hessian is not None:
            self._negative_hessian = _apply_bfgs_updates(evaluation.negative_hessian, self._secants)
        else:
            assert self._negative_hessian is not None
            self._negative_hessian = _apply_bfgs_updates(self._negative_hessian, self._secants[-1:])
        return self._negative_hessian

    def record_proposal(self, proposal: _ProposedStep) -> None:
        last, self._last = self._last, proposal
        self._iteration_count += 1
        if proposal.gain < self._min_gain / 4:
            self._min_gain, self._oscillation_count = proposal.gain, 0
        elif last and proposal.gain < proposal.gain_resolution:
            is_reversal = (last.step * proposal.step).dot(self._objective.column_max_abs**2) < 0
            self._oscillation_count += bool(is_reversal or self._was_shortened)
        self.is_stalled = (
            self._oscillation_count > _MAX_OSCILLATIONS and proposal.evaluation.negative_hessian is not None
        )
        if last and last.step_norm:
            self.is_slow = proposal.gain > _SLOW_GAIN_RATIO * last.gain
            self.predicted_step_norm = proposal.step_norm * proposal.step_norm / last.step_norm
            self._is_steady = proposal.step_norm > 0.1 and 0.8 < proposal.step_norm / last.step_norm < 1.25

    def record_step(self, proposal: _ProposedStep, evaluation: ObjectiveEvaluation, step_size: float) -> None:
        self._was_shortened = step_size < 1
        # An approximate Hessian keeps its corrections, but only those from near the optimum.
        if evaluation.negative_hessian is None or (not self._objective.is_exact and proposal.gain < 1):
            secant = step_size * proposal.step, proposal.evaluation.gradient - evaluation.gradient
            self._secants = (*self._secants[1 - _MAX_SECANTS :], secant)
        else:
            self._secants = ()

    def should_check_divergence(self) -> bool:
        """Return whether steps of constant length suggest divergence. Checks back off geometrically."""
        if is_due := self._is_steady and self._iteration_count >= self._next_divergence_check:
            self._next_divergence_check = self._iteration_count * 3 // 2 + 1
        return is_due


@np.errstate(all="ignore")  # Trial steps may overflow; the search then rejects them.
def maximize_objective(
    objective: Objective,
    start: InitialState,
    rule: StepRule = NEWTON_STEP,
    *,
    gain_tolerance: float = 0.0,
    final_hessian: bool = False,
    max_iterations: int = 1000,
    min_start_value: float = -math.inf,
    is_diverging: Callable[[Floats, Floats], bool] | None = None,
) -> OptimizationResult:
    """Maximize `objective` from `start` by Newton's method with a line search.

    Stop when the scaled step is below 2e-7 (1e-6 for large problems), or the predicted increase is at most
    `gain_tolerance` or within rounding error. With `final_hessian`, the result's Hessian is computed at the
    final iterate. A start whose value is below `min_start_value` is replaced by zero. While the step length
    stays constant, `is_diverging(parameters, step)` is called periodically and can stop the iteration.
    """
    parameters, history = start.parameters, _IterationHistory(objective, start.negative_hessian)
    evaluation = objective(parameters, start.negative_hessian is None or objective.is_small)
    if evaluation.value < min_start_value and parameters.any():
        evaluation = objective(parameters := np.zeros(len(parameters)), True)
    step_tolerance = _STEP_TOLERANCE if objective.is_small else _LARGE_PROBLEM_STEP_TOLERANCE
    for remaining in range(max_iterations, -1, -1):
        negative_hessian = history.update_hessian(evaluation)
        objective_value = evaluation.value - rule.compute_penalty(parameters)
        step, gain, covariance_factor = rule.compute_step(parameters, evaluation.gradient, negative_hessian)
        step_norm = _compute_norm(step * objective.column_max_abs)
        gain_resolution = _RELATIVE_GAIN_RESOLUTION * abs(objective_value) + 100 * objective.rounding_error
        proposal = _ProposedStep(
            parameters, evaluation, objective_value, step, gain, step_norm, gain_resolution
        )
        min_gain = max(_MIN_RELATIVE_GAIN * abs(objective_value), 1e-6 * objective.rounding_error)
        is_close = step_norm < step_tolerance or gain <= max(gain_tolerance, min_gain)
        if is_close and not (final_hessian and evaluation.negative_hessian is None):
            return _apply_final_step(proposal, negative_hessian, covariance_factor)
        history.record_proposal(proposal)
        if not remaining or not math.isfinite(step_norm) or history.is_stalled:
            break
        if is_diverging and history.should_check_divergence() and is_diverging(parameters, step):
            break
        is_last = final_hessian and (is_close or history.predicted_step_norm < step_tolerance)
        if not (accepted := _search_line(objective, rule, proposal, is_last or history.is_slow)):
            break
        parameters, evaluation, step_size = accepted
        history.record_step(proposal, evaluation, step_size)
    return OptimizationResult(
        parameters,
        evaluation.value,
        evaluation.gradient,
        negative_hessian,
        covariance_factor,
        step,
        history.is_stalled,
    )


def _compute_norm(vector: Floats) -> float:
    return math.sqrt(vector.dot(vector))


def _apply_final_step(
    proposal: _ProposedStep, negative_hessian: Floats, covariance_factor: Floats | None
) -> OptimizationResult:
    """Apply the last step without evaluating the objective: it is short enough, and this saves a pass."""
    step, initial = proposal.step, proposal.evaluation
    gradient = initial.gradient - negative_hessian.dot(step)
    value = initial.value + 0.5 * float(step.dot(initial.gradient + gradient))
    return OptimizationResult(
        proposal.origin + step, value, gradient, negative_hessian, covariance_factor, step, converged=True
    )


def _apply_bfgs_updates(negative_hessian: Floats, secants: Sequence[tuple[Floats, Floats]]) -> Floats:
    """Return `negative_hessian` updated to match `secants`, the recent (step, gradient decrease) pairs."""
    for step, gradient_decrease in secants:
        predicted_decrease = negative_hessian.dot(step)
        observed_curvature, predicted_curvature = step.dot(gradient_decrease), step.dot(predicted_decrease)
        if observed_curvature > 1e-6 * predicted_curvature > 0:
            pair = np.array((gradient_decrease, predicted_decrease))
            update = (pair.T / (observed_curvature, -predicted_curvature)).dot(pair)
            negative_hessian = negative_hessian + update
    return negative_hessian


def _search_line(
    objective: Objective, rule: StepRule, proposal: _ProposedStep, with_hessian: bool
) -> tuple[Floats, ObjectiveEvaluation, float] | None:
    """Return the parameters, evaluation and step size of a line search along `proposal`; None on failure.

    A step fails where it reaches rows that are fitted too well to contribute to the Hessian. The search then
    bisects towards them, because after a much shorter step the next Hessian would miss them too.
    """
    origin, initial, objective_value, step, gain, step_norm, gain_resolution = proposal
    step_size, lower, upper = 1.0, 0.0, None
    if step_norm > _MAX_STEP_EXCESS and origin.any():
        max_change = _MAX_STEP_EXCESS + 2 * (np.abs(origin) * objective.column_max_abs).max()
        step_size = min(1.0, max_change / (np.abs(step) * objective.column_max_abs).max())
    for _ in range(_MAX_LINE_SEARCH_TRIALS):
        trial = origin + step_size * step
        evaluation = objective(trial, objective.is_small or (with_hessian and upper is None))
        slope = gain - float(step.dot(initial.gradient - evaluation.gradient))
        increase = evaluation.value - rule.compute_penalty(trial) - objective_value
        if gain < gain_resolution and abs(increase) < 10 * gain_resolution:
            increase = step_size * (gain + slope) / 2  # Slopes stay accurate when values cancel.
        if not increase >= 1e-4 * step_size * gain:
            upper = step_size
        elif upper is None:
            return trial, evaluation, step_size
        elif slope < gain / 2 or upper - lower < 1e-4 * upper:
            return trial, evaluation if objective.is_small else objective(trial, True), step_size
        else:
            lower = step_size
        step_size = (lower + upper) / 2 if lower else upper / 3
    return None
