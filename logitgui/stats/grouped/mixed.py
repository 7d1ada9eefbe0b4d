"""Fit a logit model with a random intercept, and predict for a known or a new group."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, override

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.invariants import require_not_none
from logitgui.core.messages import InputError
from logitgui.core.parallel import parallel_map, single_blas_thread
from logitgui.stats.fitting import SeparationError, fit_model
from logitgui.stats.grouped.blocks import GroupedBlock, build_grouped_blocks
from logitgui.stats.grouped.conditional import fit_conditional
from logitgui.stats.grouped.mixed_likelihood import MixedLikelihood, find_group_modes
from logitgui.stats.inference.intervals import ChiSquareTest, compute_chi_square_test
from logitgui.stats.links import compute_critical_z
from logitgui.stats.model import FittedModel
from logitgui.stats.options import FitMethod, Link
from logitgui.stats.solver.basis import Predictors, split_row_spans
from logitgui.stats.solver.blocks import compute_squared_norms
from logitgui.stats.solver.newton import InitialState, OptimizationResult, maximize_objective
from logitgui.stats.solver.step_rules import compute_inverse_factor
from logitgui.stats.solver.training_data import TrainingData

_BLOCK_ROW_COUNT = 5000
_LOGISTIC_VARIANCE = math.pi**2 / 3
_START_SD, _MIN_START_SD = 0.8, 0.3
_MAX_SD = 20.0  # An ICC above 0.99, at which the quadrature no longer resolves the likelihood.
_SUSPECT_SD = 5.0  # Above this, quadrature error can turn a diverging fit into a finite maximum.
_MAX_ITERATIONS = 80
_MIN_GAIN = 1e-8  # A variance that adds less to the log-likelihood is zero.


class GroupEffects(NamedTuple):
    """Each group's intercept, as its posterior mode given the estimates, in ascending order of `codes`."""

    codes: Ints
    estimates: Floats
    std_errors: Floats  # Conditional on the estimates, as in lme4's `ranef`.
    gradients: Floats  # Of `estimates` in the fixed effects and the SD, with shape (parameters, groups).


@dataclass(frozen=True, eq=False)
class MixedFit(FittedModel):
    """z = B [1, x] + u, where each group's u is normal with mean 0. Inherited predictions are for u = 0.

    `coef`, `parameters` and `covariance_factor` cover the fixed effects; `optimum` ends with the SD. The null
    model keeps the random intercept.
    """

    sd: float
    effects: GroupEffects
    variance_test: ChiSquareTest  # Against no random intercept, with the p-value halved for the boundary.

    @property
    def icc(self) -> float:
        return self.sd**2 / (self.sd**2 + _LOGISTIC_VARIANCE)

    @property
    @override
    def degrees_of_freedom(self) -> int:
        return super().degrees_of_freedom + 1

    @cached_property
    @override
    def objective_coefficient_matrix(self) -> Floats:
        return np.pad(self.coefficient_matrix, ((0, 0), (0, 1)))

    @override
    def build_objective(self, data: TrainingData) -> MixedLikelihood:
        return _build_likelihood(data)[0]

    @override
    def adjust_start(self, start: InitialState) -> InitialState:
        """Move the SD away from 0, which is a stationary point whether or not it is the maximum."""
        return InitialState(np.append(start.parameters[:-1], max(abs(start.parameters[-1]), _MIN_START_SD)))

    def predict_group_interval(
        self, x: Floats | Predictors, group_indices: Ints, level: float
    ) -> tuple[Floats, Floats, Floats]:
        """Return `predict_interval` for the groups at `group_indices` into `effects`, or -1 for a new group.

        The limits include the uncertainty of the group's intercept, which for a new group is the SD.
        """
        effects, critical_z = self.effects, compute_critical_z(level)
        estimates, variances = np.append(effects.estimates, 0), np.append(effects.std_errors, self.sd) ** 2
        gradients = np.pad(effects.gradients, ((0, 0), (0, 1)))
        factor = compute_inverse_factor(require_not_none(self.optimum.negative_hessian))
        limits = np.empty((3, 2, x.shape[0]))

        def fill_span(span: slice) -> None:
            block, indices = self.basis.read_rows(x, span), group_indices[span]
            gradient = gradients[:, indices] + np.pad(block, ((0, 1), (0, 0)))
            margin = critical_z * np.sqrt(compute_squared_norms(factor.T @ gradient) + variances[indices])
            z = self.parameters @ block + estimates[indices]
            limits[..., span] = self.response.compute_limits(z, lambda _: margin)

        with np.errstate(all="ignore"):  # A row with a missing value gets NaN.
            parallel_map(fill_span, split_row_spans(x.shape[0], self.basis.size))
        return limits[0].T, limits[1].T, limits[2].T


def _build_likelihood(data: TrainingData) -> tuple[MixedLikelihood, Ints]:
    """Return the objective, and the codes of the groups that have a row of positive weight."""
    rows, groups = data.independent_rows, require_not_none(data.groups)
    selected = np.arange(len(groups)) if data.weights is None else np.flatnonzero(data.weights)
    blocks = build_grouped_blocks(rows, groups, selected, _BLOCK_ROW_COUNT)
    return MixedLikelihood(blocks, rows.column_max_abs), np.flatnonzero(np.bincount(groups[selected]))


@single_blas_thread
def fit_mixed(data: TrainingData) -> MixedFit:
    """Fit `data` with a random intercept for each of its `groups`.

    Raise SeparationError if the predictors separate the classes, and InputError if the SD has no estimate.
    """
    plain = fit_model(data, Link.LOGIT, FitMethod.ML)
    model, codes = _build_likelihood(data)
    events = np.concatenate([block.event_counts for block in model.blocks])
    non_events = np.concatenate([block.case_counts for block in model.blocks]) - events
    if len(codes) < 2:
        raise InputError("A random intercept needs at least two groups, and the rows used have one.")
    if not ((events > 0) & (non_events > 0)).any():
        raise InputError(
            "No group has both an event and a non-event, so the SD of a random intercept has no finite "
            "estimate. Use one row for each group, or clustered errors."
        )
    result = _maximize_from(model, plain.parameters[0])
    sd = abs(result.parameters[-1])
    if sd > _MAX_SD or (sd > _SUSPECT_SD and (not result.converged or _is_separated_within_groups(data))):
        raise InputError(
            "Separation: the groups and the predictors together predict the outcome almost perfectly, so "
            "the SD of the random intercept has no reliable estimate. Use clustered errors."
        )
    gain = result.value - plain.log_likelihood
    if gain < max(_MIN_GAIN, 1e-12 * abs(result.value)):
        gain, parameters = 0.0, np.append(plain.parameters[0], 0)
    else:
        parameters = np.append(result.require_converged().parameters[:-1], sd)
    negative_hessian = require_not_none(model(parameters, True).negative_hessian)
    covariance_factor = np.linalg.qr(compute_inverse_factor(negative_hessian)[:-1].T, mode="r").T
    basis, is_aliased = plain.basis, np.isnan(plain.coef)
    std_error = np.hypot.reduce(basis.coefficient_matrix @ covariance_factor, axis=1, initial=0)
    test = compute_chi_square_test(2 * gain, 1)
    return MixedFit(
        coef=np.where(is_aliased, np.nan, basis.to_coefficients(parameters[:-1])),
        std_error=np.where(is_aliased, np.nan, std_error),
        aliased=plain.aliased,
        method=FitMethod.ML,
        link=Link.LOGIT,
        penalty=None,
        class_count=2,
        log_likelihood=plain.log_likelihood + gain,
        null_log_likelihood=max(_fit_null_model(events, non_events), plain.null_log_likelihood),
        separation=None,
        basis=basis,
        parameters=parameters[None, :-1],
        covariance_factor=covariance_factor,
        optimum=InitialState(parameters, negative_hessian),
        sd=float(parameters[-1]),
        effects=_compute_group_effects(model, parameters, codes),
        variance_test=test._replace(p_value=test.p_value / 2 if gain else 1.0),
    )


def _is_separated_within_groups(data: TrainingData) -> bool:
    try:
        fit_conditional(data if data.weights is None else data.with_weights(np.sign(data.weights)))
    except InputError as error:
        return isinstance(error, SeparationError) and error.complete
    return False


def _maximize_from(model: MixedLikelihood, marginal_parameters: Floats) -> OptimizationResult:
    """Start from the fit without groups, rescaled by the usual approximation of its attenuation."""
    start = np.append(marginal_parameters * math.sqrt(1 + 0.346 * _START_SD**2), _START_SD)
    return maximize_objective(
        model,
        InitialState(start),
        max_iterations=_MAX_ITERATIONS,
        is_diverging=lambda parameters, _: bool(abs(parameters[-1]) > _MAX_SD),
    )


def _fit_null_model(events: Floats, non_events: Floats) -> float:
    """Return the maximum log-likelihood without predictors, for which each group needs only two rows."""
    counts = np.column_stack((events, non_events))
    blocks = [
        GroupedBlock(np.ones((1, part.size)), np.tile([1, 0], len(part)), part.ravel(), np.full(len(part), 2))
        for part in np.array_split(counts, 1 + counts.size // _BLOCK_ROW_COUNT)
    ]
    log_odds = np.log([events.sum() / non_events.sum()])
    return _maximize_from(MixedLikelihood(blocks, np.ones(1)), log_odds).value


def _compute_group_effects(model: MixedLikelihood, parameters: Floats, codes: Ints) -> GroupEffects:
    by_block = parallel_map(lambda block: find_group_modes(block, parameters)[:3], model.blocks)
    modes, precisions, mode_gradients = map(np.hstack, zip(*by_block, strict=True))
    sd = parameters[-1]
    gradients = sd * mode_gradients
    gradients[-1] += modes
    return GroupEffects(codes, sd * modes, sd / np.sqrt(precisions), gradients)
