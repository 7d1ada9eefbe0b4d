"""Fit the cumulative-link model by maximum likelihood."""

import numpy as np

from logitgui.core.parallel import single_blas_thread
from logitgui.stats.fitting import check_fittable
from logitgui.stats.model import FittedModel
from logitgui.stats.options import FitMethod, Link
from logitgui.stats.ordinal.likelihood import OrdinalLikelihood
from logitgui.stats.ordinal.model import OrdinalFit, build_coefficient_matrix, expand_transform
from logitgui.stats.ordinal.separation import check_overlap
from logitgui.stats.solver.maximum_likelihood import (
    MAX_ITERATIONS_BEFORE_SEPARATION_CHECK,
    compute_stabilizing_ridge,
    fit_subsample,
    is_maximum,
)
from logitgui.stats.solver.newton import InitialState, OptimizationResult, maximize_objective
from logitgui.stats.solver.training_data import TrainingData


@single_blas_thread
def fit_ordinal(data: TrainingData, link: Link = Link.LOGIT, start: FittedModel | None = None) -> OrdinalFit:
    """Fit `data`, whose class codes are in increasing order. `start` is a warm start that does not affect the
    result.

    Raise SeparationError if no estimate exists, and InputError if a class has no rows.
    """
    check_fittable(data, Link.LOGIT)  # Only softmax restricts the link.
    model = OrdinalLikelihood(data.independent_rows, link)
    result = maximize_objective(
        model,
        _convert_warm_start(start, model) or _compute_initial_state(model, link),
        final_hessian=True,
        max_iterations=MAX_ITERATIONS_BEFORE_SEPARATION_CHECK,
        min_start_value=model.min_start_value,
    )
    if not is_maximum(model, result):
        check_overlap(data.rows)
        result = maximize_objective(
            model, InitialState(result.parameters), final_hessian=True, min_start_value=model.min_start_value
        )
    return _build_fit(model, link, result.require_converged())


def _compute_initial_state(model: OrdinalLikelihood, link: Link) -> InitialState:
    """Return the subsample's fit if there is one, otherwise the null model."""
    null_state = InitialState(np.zeros(len(model.origin)))
    subsample = model.rows.warm_start_subsample
    if subsample is None or not subsample.class_weights.all():
        return null_state
    ridge = np.pad(compute_stabilizing_ridge(model.rows, subsample)[1:], (model.cutpoint_count, 0))
    return fit_subsample(model.rows, OrdinalLikelihood(subsample, link, model.origin), null_state, ridge)


def _convert_warm_start(start: FittedModel | None, model: OrdinalLikelihood) -> InitialState | None:
    """Convert `start` to the basis of `model`; return None if its family, columns or classes differ."""
    rows, count = model.rows, model.cutpoint_count
    if (
        not isinstance(start, OrdinalFit)
        or start.class_count != rows.class_count
        or len(start.basis.center) != len(rows.basis.center)
    ):
        return None
    offset = expand_transform(start.basis.compute_change_of_basis(rows.basis), count) @ start.parameters
    offset -= model.origin
    if not np.isfinite(offset).all():
        return None
    negative_hessian = start.optimum.negative_hessian
    if (
        negative_hessian is None
        or rows.warm_start_subsample is None
        or not np.array_equal(start.basis.indices, rows.basis.indices)
    ):
        return InitialState(offset)
    inverse_transform = expand_transform(rows.basis.compute_change_of_basis(start.basis), count)
    return InitialState(offset, inverse_transform.T @ negative_hessian @ inverse_transform)


def _build_fit(model: OrdinalLikelihood, link: Link, result: OptimizationResult) -> OrdinalFit:
    assert result.covariance_factor is not None
    rows, parameters = model.rows, model.origin + result.parameters
    coefficient_matrix = build_coefficient_matrix(rows.basis, rows.class_count)
    coef = coefficient_matrix @ parameters
    std_error = np.hypot.reduce(coefficient_matrix @ result.covariance_factor, axis=1, initial=0)
    aliased = np.setdiff1d(np.arange(len(rows.basis.center)), rows.basis.indices - 1)
    coef[model.cutpoint_count + aliased] = std_error[model.cutpoint_count + aliased] = np.nan
    return OrdinalFit(
        coef=coef,
        std_error=std_error,
        aliased=tuple(aliased.tolist()),
        method=FitMethod.ML,
        link=link,
        penalty=None,
        class_count=rows.class_count,
        log_likelihood=result.value,
        null_log_likelihood=rows.null_log_likelihood,
        separation=None,
        basis=rows.basis,
        parameters=parameters,
        covariance_factor=result.covariance_factor,
        optimum=result.warm_start,
    )
