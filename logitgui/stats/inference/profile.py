"""Profile likelihood: refit with some coefficients fixed, starting from the quadratic approximation."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.stats.model import FittedModel
from logitgui.stats.options import FitMethod
from logitgui.stats.solver.batch_search import build_batch_search
from logitgui.stats.solver.likelihood import FirthObjective, LinearizedFirthObjective
from logitgui.stats.solver.multistart import (
    MIN_IMPROVEMENT,
    generate_seeded_starts,
    may_have_other_maxima,
    project_points,
    select_candidates,
)
from logitgui.stats.solver.newton import InitialState, Objective, OptimizationResult, maximize_objective
from logitgui.stats.solver.step_rules import (
    ConstrainedNewtonStep,
    compute_inverse_factor,
)
from logitgui.stats.solver.training_data import TrainingData

_MAX_ROOT_ITERATIONS = 60
_BISECTION_TOLERANCE = 1e-5  # Relative to the distance from the estimate.
_MAX_BRANCH_CHANGES = 5
_MIN_BRANCH_GAIN = 2e-3  # Of the log-likelihood; above the error that the root's tolerance allows.


class _ProfileStage(NamedTuple):
    """An objective and its tolerances. A final step follows, which roughly squares each error."""

    objective: Objective
    gain_tolerance: float  # Of the log-likelihood.
    tolerance: float  # Of the root of the deviance.
    adjust_start: Callable[[InitialState], InitialState]

    def maximize_constrained(self, constraints: Floats, start: InitialState) -> OptimizationResult:
        return maximize_objective(
            self.objective,
            self.adjust_start(start),
            ConstrainedNewtonStep(constraints),
            gain_tolerance=self.gain_tolerance,
        )


class Profiler:
    """Profiles coefficients, given by flat index into the fit's coefficients; they must not be aliased.

    A cheap approximate stage runs first, so that the exact stage seldom needs more than one pass.
    """

    def __init__(self, data: TrainingData, fit: FittedModel) -> None:
        self._fit = fit
        self._estimate, negative_hessian = fit.optimum
        assert negative_hessian is not None
        self._covariance_factor = compute_inverse_factor(negative_hessian)
        objective = fit.build_objective(data)
        model = fit.build_likelihood(data.independent_rows) if fit.method is FitMethod.FIRTH else None
        firth = FirthObjective(model) if model else None
        self._may_be_multimodal = firth is not None and firth.may_be_multimodal
        self._max_value = (firth or objective)(self._estimate, False).value
        # Under complete separation only the penalty shapes the maximum, which is far from quadratic.
        is_skewed = fit.separation is not None and fit.separation.complete
        tolerance = max(5e-4 if is_skewed else 4e-3, 1e-14 * abs(self._max_value))
        self._exact = _ProfileStage(firth or objective, 1e-5, tolerance, fit.adjust_start)
        approximate_objective = (
            LinearizedFirthObjective(model, self._estimate, self._max_value)
            if model and model.rows.warm_start_subsample and not is_skewed
            else self._exact.objective
        )
        self._approximate = _ProfileStage(approximate_objective, 1e-2, max(0.1, tolerance), fit.adjust_start)
        self._firth = firth
        self._has_branches = (
            firth is not None
            and (is_skewed or self._may_be_multimodal)
            and may_have_other_maxima(
                firth, self._estimate, is_separated=fit.separation is not None, is_complete=is_skewed
            )
        )
        self._search = build_batch_search(data.independent_rows) if self._has_branches else None

    @cached_property
    def _seeded_starts(self) -> Floats:
        assert self._search is not None
        return generate_seeded_starts(self._estimate, self._covariance_factor, self._search.batch_size)

    @cached_property
    def _local_maxima(self) -> Floats:
        """The unconstrained maxima, one per row. Each starts a branch of every profile."""
        assert self._search is not None
        starts = np.vstack([self._estimate, self._seeded_starts])
        return self._search.find_maxima(starts, self._covariance_factor)[0]

    def _search_branches(
        self, constraints: Floats, known: Floats, min_value: float
    ) -> list[OptimizationResult]:
        """Return other maxima that may exceed `min_value`, with `constraints` at their values at `known`.

        Under separation Firth's profile has several branches.
        """
        factor, points = self._covariance_factor, []
        if self._search and self._firth:
            starts = np.vstack([known, self._local_maxima, self._seeded_starts])
            free_directions = factor @ np.linalg.svd(constraints @ factor)[2][len(constraints) :].T
            maxima = self._search.find_maxima(
                project_points(starts, constraints, known, factor), free_directions
            )
            points = select_candidates(self._firth, *maxima, min_value)
        elif self._fit.class_count > 2 and self._may_be_multimodal and self._has_branches:
            points = [project_points(2 * self._estimate, constraints, known, factor)]
        return [self._exact.maximize_constrained(constraints, InitialState(point)) for point in points]

    def _build_constraints(self, indices: Sequence[int]) -> Floats:
        """Return the coefficients at `indices` as linear combinations of the parameters, in
        standard errors.
        """
        return self._fit.objective_coefficient_matrix[indices] / self._fit.std_error.ravel()[indices, None]

    def compute_drop_deviance(self, indices: Sequence[int]) -> float:
        """Return the increase in deviance when the coefficients at `indices` are fixed at 0."""
        return self.compute_constrained_deviance(self._build_constraints(indices))

    def compute_constrained_deviance(self, constraints: Floats) -> float:
        """Return the increase in deviance when `constraints @ parameters` is fixed at 0."""
        origin = np.zeros(len(self._estimate))
        start = InitialState(
            project_points(self._estimate, constraints, origin, self._covariance_factor),
            self._fit.optimum.negative_hessian,
        )
        if self._approximate.objective is not self._exact.objective:
            approximation = self._approximate.maximize_constrained(constraints, start)
            start = approximation.warm_start if approximation.converged else start
        result = self._exact.maximize_constrained(constraints, start)
        known, min_value = (
            (result, result.value + MIN_IMPROVEMENT) if result.converged else (start, -math.inf)
        )
        results = [result, *self._search_branches(constraints, known.parameters, min_value)]
        if not results[0].converged or self._may_be_multimodal:
            results.append(self._exact.maximize_constrained(constraints, InitialState(origin)))
        return 2 * (
            self._max_value - max((result.value for result in results if result.converged), default=math.nan)
        )

    def find_limit(self, index: int, z: float) -> float:
        """Return the value of coefficient `index` at which the signed root deviance is `z`; NaN if none is
        found.
        """
        offset = self.find_offset(self._build_constraints([index])[0], z)
        return float(self._fit.coef.flat[index] + offset * self._fit.std_error.flat[index])

    def find_offset(self, constraint: Floats, z: float) -> float:
        """Return the change in `constraint @ parameters`, whose standard error must be 1, at which the signed
        root deviance is `z`; NaN if none is found.
        """
        sign, z = math.copysign(1, z), abs(z)
        constraints = sign * constraint[None]
        wald_start = InitialState(
            self._estimate + z * _compute_profile_direction(constraints[0], self._covariance_factor),
            self._fit.optimum.negative_hessian,
        )
        approximation = self._find_crossing(self._approximate, constraints, z, wald_start)
        crossing = self._find_crossing(self._exact, constraints, z, approximation or wald_start)
        if self._firth:
            crossing = self._find_outermost_crossing(constraints, z, crossing)
        return sign * self._compute_distance(constraints, crossing) if crossing else math.nan

    def _find_outermost_crossing(
        self, constraints: Floats, z: float, crossing: InitialState | None
    ) -> InitialState:
        """Move `crossing` outwards while another branch is inside the interval there."""
        assert self._firth is not None
        min_value = self._max_value - z * z / 2 + _MIN_BRANCH_GAIN

        def find_crossing_beyond(inside: InitialState) -> InitialState:
            crossing = self._find_crossing(self._exact, constraints, z, inside)
            if crossing and constraints[0].dot(crossing.parameters - inside.parameters) >= 0:
                return crossing
            return self._bisect_crossing(constraints, z, inside)

        crossing = crossing or self._bisect_crossing(constraints, z, self._fit.optimum)
        for point in self._local_maxima if self._search else ():
            if (
                constraints[0].dot(point - crossing.parameters) > 0
                and self._firth(point, False).value > min_value
            ):
                crossing = find_crossing_beyond(InitialState(point))
        for _ in range(_MAX_BRANCH_CHANGES):
            results = self._search_branches(constraints, crossing.parameters, min_value)
            if not (inside_results := [result for result in results if result.value > min_value]):
                break
            crossing = find_crossing_beyond(max(inside_results, key=lambda result: result.value).warm_start)
        return crossing

    def _bisect_crossing(self, constraints: Floats, z: float, inside: InitialState) -> InitialState:
        """Return the crossing beyond `inside` by doubling the step until it is bracketed, then halving.

        This needs no converged maximum, because any point above the cutoff is inside the interval.
        """
        direction = _compute_profile_direction(constraints[0], self._covariance_factor)
        step_size, growth = 1.0, 2.0
        for _ in range(_MAX_ROOT_ITERATIONS):
            start = InitialState(inside.parameters + step_size * direction)
            result = self._exact.maximize_constrained(constraints, start)
            if result.value >= self._max_value - z * z / 2:
                inside, step_size = result.warm_start, growth * step_size
                if result.converged and result.covariance_factor is not None:
                    direction = _compute_profile_direction(constraints[0], result.covariance_factor)
            elif step_size < _BISECTION_TOLERANCE * self._compute_distance(constraints, inside):
                break
            else:
                step_size, growth = step_size / 2, 1.0
        return inside

    def _compute_distance(self, constraints: Floats, state: InitialState) -> float:
        """Return the distance of `state` from the estimate, in standard errors."""
        return float(constraints[0].dot(state.parameters - self._estimate))

    def _find_crossing(
        self, stage: _ProfileStage, constraints: Floats, z: float, guess: InitialState
    ) -> InitialState | None:
        """Find where the root deviance equals `z` by bracketed Newton iteration; the function is nearly
        linear.
        """
        lower, upper, last_distance = 0.0, math.inf, 0.0
        distance, anchor = self._compute_distance(constraints, guess), self._estimate
        for _ in range(_MAX_ROOT_ITERATIONS):
            result = stage.maximize_constrained(constraints, guess)
            if not result.converged or result.covariance_factor is None:
                distance = (last_distance + distance) / 2
                guess = InitialState((anchor + guess.parameters) / 2, guess.negative_hessian)
                continue
            root_deviance = math.sqrt(2 * max(self._max_value - result.value, 0))
            lower, upper = (distance, upper) if root_deviance < z else (lower, distance)
            anchor, last_distance, direction = (
                result.parameters,
                distance,
                _compute_profile_direction(constraints[0], result.covariance_factor),
            )
            descent_rate = -float(result.gradient.dot(direction))
            distance += (
                (z - root_deviance) * root_deviance / descent_rate
                if descent_rate > 0 and root_deviance
                else math.inf
            )
            is_converged = abs(z - root_deviance) < stage.tolerance or upper - lower < 1e-7 * lower
            if not lower <= distance <= min(upper, 3 * last_distance):
                distance = last_distance if is_converged else min((lower + upper) / 2, 3 * last_distance)
            guess = InitialState(anchor + (distance - last_distance) * direction, result.negative_hessian)
            if is_converged:
                return guess
        return None


def _compute_profile_direction(constraints: Floats, covariance_factor: Floats) -> Floats:
    """Return the change in the optimum per unit increase of `constraints @ parameters`."""
    whitened = constraints.dot(covariance_factor)
    return cast(Floats, covariance_factor.dot(whitened) / float(whitened.dot(whitened)))
