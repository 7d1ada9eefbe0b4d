"""The log-likelihood of a logit model with a random intercept, by adaptive Gauss-Hermite quadrature.

A group's intercept is sd x b with b standard normal. The likelihood is then a smooth, even function of sd, so
a variance of zero is an ordinary maximum and the optimiser needs no bound.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.core.progress import check_cancelled
from logitgui.stats.grouped.blocks import GroupedBlock, compute_logistic, compute_softplus, sum_evaluations
from logitgui.stats.solver.newton import ObjectiveEvaluation

NODE_COUNT = 25
# Above this SD, the quadrature of the Hessian is no longer the derivative of the quadrature of the gradient.
_MAX_ANALYTIC_HESSIAN_SD = 2.5
_DIFFERENCE_STEP = 1e-4  # In z.


class GroupModes(NamedTuple):
    """The posterior mode of b in each group, and its derivatives with shape (parameters, groups)."""

    modes: Floats
    precisions: Floats  # The negative second derivative of the log-posterior at the mode.
    mode_gradients: Floats
    precision_gradients: Floats


@cache
def _get_quadrature_rule() -> tuple[Floats, Floats]:
    """Return the nodes, and the log-weights with the normal density divided out, as column vectors."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(NODE_COUNT)
    return nodes[:, None], (np.log(weights / math.sqrt(2 * math.pi)) + nodes**2 / 2)[:, None]


def find_group_modes(block: GroupedBlock, parameters: Floats) -> GroupModes:
    """Return the modes of the groups in `block`. `parameters` are the fixed effects, then the SD."""
    z, sd = parameters[:-1].dot(block.x), float(parameters[-1])
    events, variance = block.event_counts, max(sd * sd, 1e-200)
    low, high = variance * (events - block.case_counts), variance * events
    intercepts = block.solve_intercepts(z, 1 / variance, low, high)
    p = compute_logistic(z + block.expand_groups(intercepts))
    second = block.apply_weights(p * (1 - p))
    third = second * (1 - 2 * p)
    residual_sums = events - block.sum_groups(block.apply_weights(p))
    second_sums, third_sums = block.sum_groups(second), block.sum_groups(third)
    modes, precisions = intercepts * (sd / variance), 1 + variance * second_sums
    mode_gradients = (
        np.vstack((-sd * block.sum_groups(block.x * second), residual_sums - intercepts * second_sums))
        / precisions
    )
    precision_gradients = variance * (
        np.vstack((block.sum_groups(block.x * third), modes * third_sums)) + sd * third_sums * mode_gradients
    )
    precision_gradients[-1] += 2 * sd * second_sums
    return GroupModes(modes, precisions, mode_gradients, precision_gradients)


class MixedLikelihood:
    """The parameters are the fixed effects in the basis of `blocks`, then the SD, whose sign is arbitrary.

    The likelihood is not concave in the SD. Where it is not, the Hessian's eigenvalues are made positive.
    """

    is_exact = is_small = True
    rounding_error = 0.0

    def __init__(self, blocks: list[GroupedBlock], column_max_abs: Floats) -> None:
        self.blocks = blocks
        self.column_max_abs = np.append(column_max_abs, 1)

    def __call__(self, parameters: Floats, with_hessian: bool) -> ObjectiveEvaluation:
        is_analytic = abs(parameters[-1]) <= _MAX_ANALYTIC_HESSIAN_SD
        value, gradient, hessian = self._sum_blocks(parameters, with_hessian and is_analytic)
        if with_hessian and not is_analytic:
            hessian = self._differentiate_gradient(parameters)
        return ObjectiveEvaluation(value, gradient, None if hessian is None else self._make_definite(hessian))

    def _sum_blocks(self, parameters: Floats, with_hessian: bool) -> ObjectiveEvaluation:
        return sum_evaluations(lambda block: _evaluate_block(block, parameters, with_hessian), self.blocks)

    def _differentiate_gradient(self, parameters: Floats) -> Floats:
        steps = _DIFFERENCE_STEP / self.column_max_abs
        differences = [
            self._sum_blocks(parameters - step, False).gradient
            - self._sum_blocks(parameters + step, False).gradient
            for step in np.diag(steps)
        ]
        hessian: Floats = np.array(differences) / (2 * steps[:, None])
        return (hessian + hessian.T) / 2

    def _make_definite(self, hessian: Floats) -> Floats:
        scale = np.sqrt(np.abs(hessian.diagonal())) + 1e-150
        if not np.isfinite(scaled := hessian / scale / scale[:, None]).all():
            return hessian
        values, vectors = np.linalg.eigh(scaled)
        if values[0] > 0:
            return hessian
        vectors *= scale[:, None]
        definite: Floats = (vectors * np.maximum(np.abs(values), 1e-6)) @ vectors.T
        return definite


def _evaluate_block(block: GroupedBlock, parameters: Floats, with_hessian: bool) -> ObjectiveEvaluation:
    x, sd = block.x, parameters[-1]
    modes, precisions, mode_gradients, precision_gradients = find_group_modes(block, parameters)
    standard_nodes, log_weights = _get_quadrature_rule()
    offsets = standard_nodes / np.sqrt(precisions)
    nodes = modes + offsets  # Shape (nodes, groups), like the arrays that follow.
    z, signs = parameters[:-1].dot(x), 1.0 - 2 * block.y

    # One node at a time, so that the arrays of a large group stay small.
    log_terms, residuals = log_weights - nodes**2 / 2, np.empty((NODE_COUNT, len(z)))
    for index, node in enumerate(nodes):
        check_cancelled()
        losses = compute_softplus((z + block.expand_groups(sd * node)) * signs)
        log_terms[index] -= block.sum_groups(block.apply_weights(losses))
        residuals[index] = np.expm1(-losses)  # Minus the probability of the other class.
    maxima = log_terms.max(axis=0)
    posterior = np.exp(log_terms - maxima)
    totals = posterior.sum(axis=0)
    posterior /= totals
    value = float((maxima + np.log(totals) - np.log(precisions) / 2).sum())

    signed_weights = block.apply_weights(signs)
    mean_residuals, residual_sums = np.zeros(len(z)), np.empty_like(nodes)
    for index, residual in enumerate(residuals):
        mean_residuals += block.expand_groups(posterior[index]) * residual
        residual_sums[index] = block.sum_groups(residual * signed_weights)
    mean_scores = np.vstack(
        (block.sum_groups(x * (mean_residuals * signed_weights)), (posterior * nodes * residual_sums).sum(0))
    )
    # The nodes move with the parameters. These terms would vanish if the quadrature were exact.
    node_slopes = posterior * (sd * residual_sums - nodes)
    scale_slopes = (1 + (node_slopes * offsets).sum(axis=0)) / (2 * precisions)
    gradient = (
        mean_scores.sum(1) + mode_gradients.dot(node_slopes.sum(0)) - precision_gradients.dot(scale_slopes)
    )
    if not with_hessian:
        return ObjectiveEvaluation(value, gradient, None)

    # Louis's identity: the posterior mean of the information, minus the posterior variance of the score.
    hessian, moments = np.zeros((len(parameters), len(parameters))), np.zeros((3, len(z)))
    for node, probability, residual, sums in zip(nodes, posterior, residuals, residual_sums, strict=True):
        check_cancelled()
        scores = np.vstack((block.sum_groups(x * (residual * signed_weights)), node * sums)) - mean_scores
        hessian -= (scores * probability).dot(scores.T)
        powers = np.array((probability, probability * node, probability * node * node))
        moments -= block.expand_groups(powers) * (residual * (1 + residual))
    moments = block.apply_weights(moments)
    hessian[:-1, :-1] += block.compute_gram(moments[0])
    hessian[-1] += np.append(x.dot(moments[1]), moments[2].sum())
    hessian[:-1, -1] = hessian[-1, :-1]
    return ObjectiveEvaluation(value, gradient, hessian)
