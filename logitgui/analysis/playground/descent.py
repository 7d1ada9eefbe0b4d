"""Gradient descent from a random start, and Newton's method from the same start for comparison."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import cast

import numpy as np

from logitgui.analysis.playground.loss_surface import LossSurface
from logitgui.analysis.playground.settings import DescentSettings
from logitgui.core.arrays import Floats
from logitgui.core.progress import check_cancelled

_MAX_NEWTON_STEPS = 60
_INITIAL_SCORE_SD = 2.0
_LOSS_TOLERANCE = 1e-7  # In loss: the coefficients then agree with the solver's to the digits shown.
_DIVERGENCE_LOSS = 1e30
_LOSS_GRID_SIZE = 33
_DIVERGING_STEP_COUNT = 3  # Consecutive steps with a loss above the initial loss.
_OSCILLATION_WINDOW, _MIN_OSCILLATING_INCREASES = 20, 5  # In steps.


class DescentStatus(Enum):
    START = auto()
    DECREASING = auto()
    OVERSHOT = auto()
    CONVERGED = auto()
    OSCILLATING = auto()
    DIVERGING = auto()


@dataclass(frozen=True, eq=False)
class DescentPath:
    parameters: Floats  # A row for the start and for each step.
    losses: Floats


@dataclass(frozen=True, eq=False)
class DescentUpdate:
    """One step, in the coefficients that gradient descent updates."""

    before: Floats
    gradient: Floats  # Without the L1 term.
    after: Floats
    loss: float  # After the step.


@dataclass(frozen=True, eq=False)
class LossGrid:
    """The loss over the intercept and the first slope, with the other coefficients at the optimum."""

    intercepts: Floats
    slopes: Floats
    losses: Floats  # Slopes x intercepts.


class GradientDescent:
    """Gradient descent whose steps are computed on demand and cached."""

    def __init__(self, loss_surface: LossSurface, settings: DescentSettings) -> None:
        self.loss_surface = loss_surface
        self.settings = settings
        self._to_parameters = loss_surface.scaled if settings.scaled else np.nan_to_num(loss_surface.unscaled)
        self._from_parameters = np.linalg.pinv(self._to_parameters, 1e-300)
        self._lasso = loss_surface.l1_weights @ np.abs(self._to_parameters)
        start = loss_surface.draw_random_parameters(settings.seed, 1, _INITIAL_SCORE_SD)[0]
        loss, self._gradient = loss_surface.compute_loss_and_gradient(start)
        self._parameters, self._losses = [start], [loss]
        self._newton_parameters = [start]

    @np.errstate(all="ignore")
    def compute_path(self, step_count: int) -> DescentPath:
        """Return the path of at most `step_count` steps. It ends early on convergence or divergence."""
        while len(self._losses) <= step_count and not self._is_converged(self._losses[-1]):
            check_cancelled(len(self._losses) / step_count)
            parameters = self._parameters[-1] + self._to_parameters @ self._compute_step(
                self._parameters[-1], self._gradient
            )
            loss, gradient = self.loss_surface.compute_loss_and_gradient(parameters)
            if not loss < _DIVERGENCE_LOSS:
                break
            self._gradient = gradient
            self._parameters.append(parameters)
            self._losses.append(loss)
        steps = slice(step_count + 1)
        return DescentPath(np.array(self._parameters[steps]), np.array(self._losses[steps]))

    @np.errstate(all="ignore")
    def compute_update(self, parameters: Floats) -> DescentUpdate:
        """Return the step that descent takes from the solver's `parameters`."""
        gradient = self.loss_surface.compute_loss_and_gradient(parameters)[1]
        before, step = self.to_coefficients(parameters), self._compute_step(parameters, gradient)
        loss = self.loss_surface.compute_loss(parameters + self._to_parameters @ step)
        return DescentUpdate(before, gradient @ self._to_parameters, before + step, loss)

    def _is_converged(self, loss: float) -> bool:
        return loss - self.loss_surface.min_loss <= _LOSS_TOLERANCE

    def _compute_step(self, parameters: Floats, gradient: Floats) -> Floats:
        rate = self.settings.rate
        step = -rate * (gradient @ self._to_parameters)
        if self._lasso.any():  # Soft thresholding: shrink each coefficient, never past zero.
            updated = self.to_coefficients(parameters) + step
            step -= updated.clip(-rate * self._lasso, rate * self._lasso)
        return cast(Floats, step)

    def to_coefficients(self, parameters: Floats) -> Floats:
        """Convert solver `parameters` to the coefficients that gradient descent updates."""
        return cast(Floats, parameters @ self._from_parameters.T)

    def compute_newton_path(self, step_count: int) -> DescentPath:
        surface, iterates = self.loss_surface, self._newton_parameters
        while len(iterates) <= min(step_count, _MAX_NEWTON_STEPS):
            if self._is_converged(surface.compute_loss(iterates[-1])):
                break
            iterates.append(surface.take_newton_step(iterates[-1]))
        parameters = np.array(iterates[: step_count + 1])
        return DescentPath(parameters, np.array([surface.compute_loss(row) for row in parameters]))

    def get_status(self, path: DescentPath, step_count: int) -> DescentStatus:
        """Return the status of `path`, which was requested with `step_count` steps."""
        if self._is_converged(path.losses[-1]):
            return DescentStatus.CONVERGED
        increases = np.diff(path.losses) > 1e-12
        if len(increases) < step_count:
            return DescentStatus.DIVERGING
        if len(increases) >= _DIVERGING_STEP_COUNT and self.settings.rate > self.max_stable_rate:
            if path.losses[-_DIVERGING_STEP_COUNT:].min() > path.losses[0]:
                return DescentStatus.DIVERGING
            if np.count_nonzero(increases[-_OSCILLATION_WINDOW:]) >= _MIN_OSCILLATING_INCREASES:
                return DescentStatus.OSCILLATING
        if increases[-1:].any():
            return DescentStatus.OVERSHOT
        return DescentStatus.DECREASING if step_count else DescentStatus.START

    @cached_property
    @np.errstate(all="ignore")
    def max_stable_rate(self) -> float:
        """The learning rate above which a step near the optimum moves away from it."""
        hessian = self._to_parameters.T @ self.loss_surface.compute_hessian() @ self._to_parameters
        return float(2 / np.linalg.eigvalsh(np.nan_to_num(hessian).clip(-1e300, 1e300))[-1])

    @cached_property
    def loss_grid(self) -> LossGrid:
        surface = self.loss_surface
        best, start = self.to_coefficients(surface.optimum), self.to_coefficients(self._parameters[0])
        min_distance = np.abs(self._from_parameters @ surface.scaled)[:2].max(axis=1)
        half_width = 1.3 * np.maximum(np.abs(start - best)[:2], min_distance)
        intercept_offsets, slope_offsets = np.linspace(-half_width, half_width, _LOSS_GRID_SIZE).T
        directions = self._to_parameters[:, :2]
        losses = [
            [surface.compute_loss(surface.optimum + directions @ (a, b)) for a in intercept_offsets]
            for b in slope_offsets
        ]
        return LossGrid(best[0] + intercept_offsets, best[1] + slope_offsets, np.nan_to_num(losses))
