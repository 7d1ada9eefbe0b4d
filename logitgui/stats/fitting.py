"""Fit a model by maximum likelihood, by Firth's method (on request or under separation), or with a
penalty.
"""

from functools import cached_property

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.messages import InputError
from logitgui.core.parallel import single_blas_thread
from logitgui.core.progress import explain_slow_task
from logitgui.stats.model import FittedModel, to_coefficient_factor
from logitgui.stats.options import FitMethod, Link, Penalty
from logitgui.stats.separation.detection import SeparatingDirection, SeparationConstraints
from logitgui.stats.separation.separating_columns import Separation, find_separating_columns
from logitgui.stats.solver.firth import FirthEstimate, compute_firth_estimate, fit_firth_directly
from logitgui.stats.solver.likelihood import build_likelihood, count_equations
from logitgui.stats.solver.maximum_likelihood import (
    compute_initial_state,
    find_separating_direction,
    maximize_likelihood,
)
from logitgui.stats.solver.newton import InitialState
from logitgui.stats.solver.penalized import find_penalized_optimum
from logitgui.stats.solver.penalty import drop_constant_columns
from logitgui.stats.solver.rows import BlockedRows
from logitgui.stats.solver.step_rules import compute_inverse_factor
from logitgui.stats.solver.training_data import TrainingData

_MIN_SLOW_FIRTH_COEFFICIENTS = 60


class SeparationError(InputError):
    """Maximum likelihood was requested, but no estimate exists."""

    def __init__(self, rows: BlockedRows, separating: SeparatingDirection, indicator_count: int = 0) -> None:
        """The last `indicator_count` columns of `rows` are no predictors, and are never reported."""
        super().__init__("The predictors separate the classes, so no maximum-likelihood estimate exists.")
        self.complete = separating.complete
        self._rows, self._separating, self._indicator_count = rows, separating, indicator_count

    @cached_property
    def separation(self) -> Separation:
        """The separation with its columns, which takes further fits to compute."""
        return find_separating_columns(self._rows, self._separating, self._indicator_count)


def fit_logistic(X: Floats, y: Ints) -> FittedModel:
    """Fit `X`, which has no intercept column, to outcomes `y` of 0 and 1 with the default settings."""
    return fit_model(TrainingData(np.asarray(X), y))


@single_blas_thread
def fit_model(
    data: TrainingData,
    link: Link = Link.LOGIT,
    method: FitMethod = FitMethod.AUTO,
    penalty: Penalty | None = None,
    start: FittedModel | None = None,
) -> FittedModel:
    """Fit `data`. A `penalty` overrides `method`. `start` is a warm start that does not affect the result."""
    check_fittable(data, link)
    if penalty is not None:
        rows, column_sd = drop_constant_columns(data.rows)
        optimum, value = find_penalized_optimum(
            rows, column_sd, link, penalty, _convert_warm_start(start, rows, all_classes=True)
        )
        return _build_fit(rows, link, penalty.method, optimum, value, None, penalty=penalty)
    if method.is_penalized:
        raise InputError(f"The {method} method needs a value of C.")
    rows = data.independent_rows
    if method is FitMethod.FIRTH:
        _explain_slow_firth_fit(rows, "Firth's method")
    if (
        method is FitMethod.FIRTH
        and link is Link.LOGIT
        and rows.class_count == 2
        and rows.warm_start_subsample is None
    ):
        return _build_firth_fit(rows, link, *fit_firth_directly(rows))  # Otherwise ML first is faster.
    result, separating = maximize_likelihood(
        rows, link, _convert_warm_start(start, rows) or compute_initial_state(rows, link)
    )
    if separating and method is FitMethod.ML:
        raise SeparationError(rows, separating)
    if separating or method is FitMethod.FIRTH:
        if method is not FitMethod.FIRTH:
            _explain_slow_firth_fit(rows, "The classes are separated, and Firth's method")
        return _build_firth_fit(
            rows, link, compute_firth_estimate(rows, link, result.parameters, separating), separating
        )
    covariance_factor = result.require_converged().covariance_factor
    if link is not Link.LOGIT:  # Newton uses the observed information; R reports the expected.
        covariance_factor = compute_inverse_factor(
            build_likelihood(rows, link).evaluate_with_information(result.parameters)[2]
        )
    return _build_fit(rows, link, FitMethod.ML, result.warm_start, result.value, covariance_factor)


@single_blas_thread
def is_separable(data: TrainingData, start: FittedModel | None = None) -> bool:
    """Return whether the classes are completely or quasi-completely separated. A penalised fit as `start`
    speeds this up.
    """
    check_fittable(data, Link.LOGIT)
    rows = data.independent_rows
    warm_start = _convert_warm_start(start, rows)
    # A row on the wrong side costs at least log 2, so only a close fit is worth testing.
    is_close = start is not None and start.log_likelihood > 0.1 * start.null_log_likelihood
    return bool(
        (warm_start and is_close and SeparationConstraints(rows).find_from_parameters(warm_start.parameters))
        or find_separating_direction(rows, warm_start)
    )


def check_fittable(data: TrainingData, link: Link) -> None:
    present = np.count_nonzero(data.rows.class_weights)
    if present < 2:
        raise InputError("The outcome has only one class in the rows used; a model needs at least two.")
    if present < data.class_count:
        raise InputError("One of the outcome's classes has no rows among those used.")
    if data.class_count > 2 and link is not Link.LOGIT:
        raise InputError(f"The {link} link needs an outcome with two classes; use logit for more.")


def _explain_slow_firth_fit(rows: BlockedRows, subject: str) -> None:
    if (count := rows.basis.size * (rows.class_count - 1)) >= _MIN_SLOW_FIRTH_COEFFICIENTS:
        explain_slow_task(f"{subject} is slow with {count:,} coefficients. Fewer predictors are quicker.")


def _build_firth_fit(
    rows: BlockedRows, link: Link, estimate: FirthEstimate, separating: SeparatingDirection | None
) -> FittedModel:
    separation = separating and find_separating_columns(rows, separating)
    return _build_fit(
        rows,
        link,
        FitMethod.FIRTH,
        estimate.optimum,
        estimate.log_likelihood,
        estimate.covariance_factor,
        separation=separation,
    )


def _convert_warm_start(
    start: FittedModel | None, rows: BlockedRows, *, all_classes: bool = False
) -> InitialState | None:
    """Convert the fit `start` to the basis of `rows`; return None if its columns or classes differ."""
    if (
        start is None
        or start.class_count != rows.class_count
        or len(start.basis.center) != len(rows.basis.center)
    ):
        return None
    equation_count = count_equations(rows, all_classes)
    parameters, negative_hessian = (
        start.optimum.parameters.reshape(-1, start.basis.size),
        start.optimum.negative_hessian,
    )
    if len(parameters) != equation_count:
        parameters, negative_hessian = (
            np.pad(start.parameters, ((equation_count + 1 - rows.class_count, 0), (0, 0))),
            None,
        )
    converted = (parameters @ start.basis.compute_change_of_basis(rows.basis).T).ravel()
    if not np.isfinite(converted).all():
        return None
    if (
        negative_hessian is None
        or rows.warm_start_subsample is None
        or not np.array_equal(start.basis.indices, rows.basis.indices)
    ):
        return InitialState(converted)
    inverse_transform = np.kron(np.eye(equation_count), rows.basis.compute_change_of_basis(start.basis))
    return InitialState(converted, inverse_transform.T @ negative_hessian @ inverse_transform)


def _build_fit(
    rows: BlockedRows,
    link: Link,
    method: FitMethod,
    optimum: InitialState,
    log_likelihood: float,
    covariance_factor: Floats | None,
    *,
    penalty: Penalty | None = None,
    separation: Separation | None = None,
) -> FittedModel:
    basis = rows.basis
    parameters = optimum.parameters.reshape(-1, basis.size)
    if len(parameters) == rows.class_count:
        parameters = parameters[1:] - parameters[0]
    coef = basis.to_coefficients(parameters)
    aliased = []
    if covariance_factor is None:
        std_error = np.full_like(coef, np.nan)
    else:
        row_norms = np.hypot.reduce(to_coefficient_factor(basis, covariance_factor), axis=1, initial=0)
        std_error = np.asarray(row_norms).reshape(coef.shape)
        if basis.retained is not None:
            aliased = np.setdiff1d(np.arange(coef.shape[1]), basis.retained).tolist()
            coef[:, aliased] = std_error[:, aliased] = np.nan
    return FittedModel(
        coef=coef[0] if rows.class_count == 2 else coef,
        std_error=std_error[0] if rows.class_count == 2 else std_error,
        aliased=tuple(index - 1 for index in aliased),
        method=method,
        link=link,
        penalty=penalty,
        class_count=rows.class_count,
        log_likelihood=log_likelihood,
        null_log_likelihood=rows.null_log_likelihood,
        separation=separation,
        basis=basis,
        parameters=parameters,
        covariance_factor=covariance_factor,
        optimum=optimum,
    )
