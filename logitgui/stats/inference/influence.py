"""Leverage and Cook's distance, computed in blocks without a rows x rows matrix.

Both are per case, whatever its weight, or per group of trials, and use the expected information, as R does.
With W a case's information in its linear predictors, M their covariance and u its score residual,
the leverage is trace(W M), and deleting the case moves the estimates by about (1 - W M)^-1 u:
Pregibon's one-step formula.
"""

from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.parallel import parallel_map
from logitgui.stats.links import LINK_FUNCTIONS, compute_softmax
from logitgui.stats.model import FittedModel
from logitgui.stats.options import Penalty
from logitgui.stats.solver.basis import Predictors, split_row_spans
from logitgui.stats.solver.blocks import compute_squared_norms
from logitgui.stats.solver.likelihood import build_likelihood, compute_class_predictors
from logitgui.stats.solver.penalty import build_penalty_rule, drop_constant_columns
from logitgui.stats.solver.step_rules import compute_inverse_factor
from logitgui.stats.solver.training_data import TrainingData

# A case that alone determines a coefficient has leverage 1. The cap keeps its distance finite.
_MAX_LEVERAGE = 1 - 1e-12
_SATURATED_LEVERAGE = 1 - 1e-5
_INFINITE_SHIFT = 1e8


class Influence(NamedTuple):
    leverage: Floats
    cooks_distance: Floats  # Infinite for a case without which a coefficient has no estimate.
    parameter_count: float  # The sum of the leverages; reduced by a penalty.


def compute_influence(x: Floats | Predictors, y: Ints, weights: Floats | None, fit: FittedModel) -> Influence:
    """Return leverage and Cook's distance for each row of `x`. `x`, `y` and `weights` must be the training
    data of `fit`.
    """
    covariance_factor = _get_covariance_factor(x, y, weights, fit)
    compute_block, covariance = (
        (_compute_binary_influence, covariance_factor)
        if fit.class_count == 2
        else (_compute_softmax_influence, covariance_factor @ covariance_factor.T)
    )
    # A row with a weight under 1 has only that much of a case to leave out.
    case_weights = np.ones(len(y)) if weights is None else np.minimum(weights, 1)
    leverage, shift = np.empty((2, len(y)))

    def fill_span(span: slice) -> None:
        leverage[span], shift[span] = compute_block(
            fit, covariance, fit.basis.read_rows(x, span), y[span], case_weights[span]
        )

    parallel_map(fill_span, split_row_spans(len(y), 2 * fit.coef.size))
    parameter_count = float(leverage.sum() if weights is None else leverage @ (weights / case_weights))
    shift[shift > _INFINITE_SHIFT] = np.inf
    return Influence(leverage, np.divide(shift, parameter_count, out=shift), parameter_count)


def compute_group_influence(
    x: Floats | Predictors, y: Ints, weights: Floats, fit: FittedModel, starts: Ints, replicates: Floats
) -> Influence:
    """Return the influence of deleting each whole group of binary trials, as R does for grouped rows.

    A group is the run of rows from each of `starts`, which share their predictors. Its `weights` cover
    `replicates` identical copies, of which one is deleted.
    """
    covariance_factor, link_function = _get_covariance_factor(x, y, weights, fit), LINK_FUNCTIONS[fit.link]
    information, score, variance = np.empty((3, len(y)))

    def fill_span(span: slice) -> None:
        block = fit.basis.read_rows(x, span)
        z = fit.parameters[0] @ block
        information[span] = link_function.compute_information(z)[0]
        score[span] = link_function.compute_loss(z, y[span]).first_derivative
        variance[span] = compute_squared_norms(covariance_factor.T @ block)

    parallel_map(fill_span, split_row_spans(len(y), 2 * fit.coef.size))
    copies = np.maximum(replicates, 1)
    trials = np.add.reduceat(weights, starts) / copies
    leverage = trials * (information * variance)[starts]
    step = np.add.reduceat(weights * score, starts) / copies / (1 - np.minimum(leverage, _MAX_LEVERAGE))
    # Several trials with a coefficient of their own, as in a saturated table, affect no other coefficient.
    shift = np.where((leverage > _SATURATED_LEVERAGE) & (trials > 1), 0, step * step * variance[starts])
    shift[shift > _INFINITE_SHIFT] = np.inf
    parameter_count = float(leverage @ copies)
    return Influence(leverage, shift / parameter_count, parameter_count)


def _get_covariance_factor(
    x: Floats | Predictors, y: Ints, weights: Floats | None, fit: FittedModel
) -> Floats:
    if fit.penalty is not None:
        return _compute_penalized_covariance_factor(
            TrainingData(x, y, weights, fit.class_count), fit, fit.penalty
        )
    assert fit.model_covariance_factor is not None
    return fit.model_covariance_factor


def _compute_binary_influence(
    fit: FittedModel, covariance_factor: Floats, x: Floats, y: Ints, case_weights: Floats
) -> tuple[Floats, Floats]:
    """Return the leverage, and the squared shift of the estimates in standard errors."""
    link_function, z, variance = (
        LINK_FUNCTIONS[fit.link],
        fit.parameters[0] @ x,
        compute_squared_norms(covariance_factor.T @ x),
    )
    leverage = case_weights * link_function.compute_information(z)[0] * variance
    step = (
        case_weights
        * link_function.compute_loss(z, y).first_derivative
        / (1 - np.minimum(leverage, _MAX_LEVERAGE))
    )
    return leverage, step * step * variance


def _compute_softmax_influence(
    fit: FittedModel, covariance: Floats, x: Floats, y: Ints, case_weights: Floats
) -> tuple[Floats, Floats]:
    equation_count = fit.class_count - 1
    p = compute_softmax(compute_class_predictors(fit.parameters, x, fit.class_count))[1:]
    equations = covariance.reshape(equation_count, len(x), -1)
    variance = np.array(
        [
            np.einsum("sin,in->sn", (equation.T @ x).reshape(equation_count, len(x), -1), x)
            for equation in equations
        ]
    )
    hat = (case_weights * p[:, None] * (variance - np.einsum("rn,rsn->sn", p, variance))).transpose(2, 0, 1)
    residual = case_weights * ((y == np.arange(1, fit.class_count)[:, None]) - p)
    step = np.linalg.solve(np.eye(equation_count) - _MAX_LEVERAGE * hat, residual.T[..., None])[..., 0]
    return np.einsum("nrr->n", hat), np.einsum("nr,rsn,ns->n", step, variance, step)


def _compute_penalized_covariance_factor(data: TrainingData, fit: FittedModel, penalty: Penalty) -> Floats:
    """Return the equivalent of `FittedModel.covariance_factor` from the penalised Hessian of the non-zero
    coefficients.
    """
    rows, column_sd = drop_constant_columns(data.rows)
    parameters = fit.optimum.parameters
    negative_hessian = build_likelihood(rows, fit.link, all_classes=True).evaluate_with_information(
        parameters
    )[2]
    negative_hessian += np.diag(build_penalty_rule(penalty, rows, column_sd).ridge)
    is_intercept = np.arange(len(parameters)) % fit.basis.size == 0
    active = np.flatnonzero(is_intercept | (parameters != 0))
    covariance_factor = np.zeros((len(parameters), len(active)))
    covariance_factor[active] = compute_inverse_factor(negative_hessian[np.ix_(active, active)])
    equations = covariance_factor.reshape(-1, fit.basis.size, len(active))
    return (
        covariance_factor
        if fit.class_count == 2
        else np.subtract(equations[1:], equations[0]).reshape(-1, len(active))
    )
