"""Fit conditional logistic regression to matched sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import override

import numpy as np

from logitgui.core.arrays import EPSILON, Floats, Ints
from logitgui.core.invariants import require_not_none
from logitgui.core.messages import InputError
from logitgui.core.parallel import single_blas_thread
from logitgui.stats.fitting import SeparationError
from logitgui.stats.grouped.blocks import GroupedBlock
from logitgui.stats.grouped.conditional_likelihood import ConditionalLikelihood
from logitgui.stats.model import FittedModel, Parameter, ParameterRole
from logitgui.stats.options import FitMethod, Link
from logitgui.stats.responses import Response
from logitgui.stats.solver.maximum_likelihood import (
    MAX_ITERATIONS_BEFORE_SEPARATION_CHECK,
    find_separating_direction,
)
from logitgui.stats.solver.newton import InitialState, OptimizationResult, maximize_objective
from logitgui.stats.solver.training_data import TrainingData

NO_PROBABILITIES_REASON = (
    "Matching fixes the number of events in each set, so a conditional model has odds ratios but no "
    "probabilities."
)
_TIE_TOLERANCE = 1e-9  # Relative to the largest z along a separating direction.


@dataclass(frozen=True, eq=False)
class ConditionalFit(FittedModel):
    """Slopes without an intercept: only differences of z within a set have a meaning.

    `coef` has one slope for each predictor, NaN where no set can estimate it.
    """

    set_count: int
    informative_set_count: int  # Sets with both an event and a non-event.
    informative_class_sizes: Floats  # The non-events and the events in those sets.
    constant_columns: tuple[int, ...]  # The aliased predictors that vary in no informative set.

    @cached_property
    @override
    def response(self) -> Response:
        raise InputError(NO_PROBABILITIES_REASON)

    @cached_property
    @override
    def layout(self) -> tuple[Parameter, ...]:
        return tuple(Parameter(ParameterRole.SLOPE, 1, column) for column in range(len(self.coef)))

    @cached_property
    @override
    def equation_parameters(self) -> Floats:
        return np.append(0, self.parameters)[None]

    @cached_property
    @override
    def equation_factor(self) -> Floats:
        return np.pad(require_not_none(self.covariance_factor), ((1, 0), (0, 0)))

    @cached_property
    @override
    def coefficient_matrix(self) -> Floats:
        return self.basis.coefficient_matrix[1:, 1:]

    @override
    def get_slope_indices(self, columns: Sequence[int]) -> Ints:
        return super().get_slope_indices(columns) - 1

    @override
    def build_objective(self, data: TrainingData) -> ConditionalLikelihood:
        return build_conditional_likelihood(data)

    @override
    def count_independent_columns(self, data: TrainingData) -> int:
        return self.build_objective(data).rows.basis.size


def build_conditional_likelihood(data: TrainingData) -> ConditionalLikelihood:
    if data.weights is not None and (data.weights != np.round(data.weights)).any():
        raise InputError("In matched sets, weights count the cases in a set and must be whole numbers.")
    return ConditionalLikelihood(data.rows, require_not_none(data.groups))


@single_blas_thread
def fit_conditional(data: TrainingData) -> ConditionalFit:
    """Fit `data`, whose `groups` are the matched sets, by exact conditional maximum likelihood.

    Raise SeparationError if no estimate exists, and InputError if the sets carry no information.
    """
    model = build_conditional_likelihood(data)
    basis = model.rows.basis
    if basis.size == 1:
        raise InputError(
            "Every predictor is constant within the matched sets that have both an event and a non-event, so "
            "none can be estimated. Choose a predictor that was not matched on."
        )
    start = InitialState(np.zeros(basis.size - 1))
    result = maximize_objective(model, start, max_iterations=MAX_ITERATIONS_BEFORE_SEPARATION_CHECK)
    if not _is_maximum(model, result):
        _check_overlap(model, result.parameters)
        result = maximize_objective(model, InitialState(result.parameters))
    covariance_factor = require_not_none(result.require_converged().covariance_factor)
    matrix = basis.coefficient_matrix[1:, 1:]
    coef, std_error = matrix @ result.parameters, np.hypot.reduce(matrix @ covariance_factor, 1, initial=0)
    aliased = np.setdiff1d(np.arange(len(coef)), basis.indices - 1)
    coef[aliased] = std_error[aliased] = np.nan
    return ConditionalFit(
        coef=coef,
        std_error=std_error,
        aliased=tuple(aliased.tolist()),
        method=FitMethod.ML,
        link=Link.LOGIT,
        penalty=None,
        class_count=2,
        log_likelihood=result.value,
        null_log_likelihood=model(start.parameters, False).value,
        separation=None,
        basis=basis,
        parameters=result.parameters,
        covariance_factor=covariance_factor,
        optimum=result.warm_start,
        set_count=model.set_count,
        informative_set_count=model.informative_set_count,
        informative_class_sizes=model.informative_class_sizes,
        constant_columns=model.constant_columns,
    )


def _is_maximum(model: ConditionalLikelihood, result: OptimizationResult) -> bool:
    """Return whether `result` ended with a short step that rounding in the gradient cannot explain."""
    if not result.converged or result.covariance_factor is None:
        return False
    error_scale = model.column_max_abs.dot(np.abs(result.covariance_factor))
    rounding_error = EPSILON * model.rows.total_weight * error_scale.dot(error_scale)
    return bool(np.abs(result.step).dot(model.column_max_abs) + rounding_error < 1e-3)


def _check_overlap(model: ConditionalLikelihood, slopes: Floats) -> None:
    """Raise SeparationError if some direction ranks no event below a non-event of its set.

    A large set has too many pairs to list, so pairs are added until the direction satisfies them all.
    """
    differences = np.empty((len(model.blocks[0].x), 0))
    tightest, _ = _select_tightest_pairs(model, slopes)
    while True:
        known_count, differences = differences.shape[1], np.unique(np.hstack((differences, tightest)), axis=1)
        rows = model.build_difference_rows(differences)
        if not (separating := find_separating_direction(rows)):
            return
        tightest, is_violated = _select_tightest_pairs(model, separating.direction[1:])
        if not is_violated or differences.shape[1] == known_count:
            raise SeparationError(rows, separating)


def _select_tightest_pairs(model: ConditionalLikelihood, slopes: Floats) -> tuple[Floats, bool]:
    """Pair each row with the hardest row of the other class in its set, as ranked by `slopes`.

    Return the stored predictors of the events minus the non-events, and whether a pair is ranked wrongly.
    """

    def select_pairs(block: GroupedBlock) -> tuple[Floats, bool]:
        z = slopes.dot(model.read_columns(block))
        set_indices = np.repeat(np.arange(len(block.sizes)), block.sizes)
        # Each set then starts with its highest non-event and ends with its lowest event.
        order = np.lexsort((-z, block.y, set_indices))
        highest, lowest = order[block.starts][set_indices], order[block.starts + block.sizes - 1][set_indices]
        indices = np.arange(len(z))
        events, non_events = np.where(block.y, indices, lowest), np.where(block.y, highest, indices)
        is_violated = (z[events] - z[non_events]).min() < -_TIE_TOLERANCE * np.abs(z).max()
        return block.x[:, events] - block.x[:, non_events], bool(is_violated)

    differences, violations = zip(*map(select_pairs, model.blocks), strict=True)
    return np.hstack(differences), any(violations)
