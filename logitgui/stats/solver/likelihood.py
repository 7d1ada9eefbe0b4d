"""Log-likelihoods with their derivatives.

Parameters are flat, with `basis.size` values per equation. Two classes have one equation. Softmax has one for
each class after the first, whose linear predictor is 0, or, under a penalty, for every class.
"""

import math
from typing import cast

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.stats.links import LINK_FUNCTIONS, MAX_EXPONENT, compute_softmax
from logitgui.stats.options import Link
from logitgui.stats.solver.blocks import Block, compute_squared_norms
from logitgui.stats.solver.newton import ObjectiveEvaluation
from logitgui.stats.solver.rows import BlockedRows
from logitgui.stats.solver.step_rules import compute_exact_inverse_factor

# Below this many multiplications per Hessian, Python overhead dominates the time. With few rows per
# parameter, solving for the step does.
_SMALL_WORK = 1e6
_UNIMODAL_ROWS_PER_PARAMETER = 50
_HIGH_VARIANCE = 0.5  # Of a row's z. Below it, Firth's penalty adds little to the Hessian.


def compute_class_predictors(parameters: Floats, x: Floats, class_count: int) -> Floats:
    """Return every class's linear predictor, with shape (classes, rows)."""
    equations = parameters.reshape(-1, len(x))
    linear_predictors = np.zeros((class_count, x.shape[1]))
    np.matmul(equations, x, out=linear_predictors[class_count - len(equations) :])
    return linear_predictors


class Likelihood:
    """The binary log-likelihood. Its negative Hessian is the observed information."""

    is_exact = True
    rounding_error = 0.0

    def __init__(self, rows: BlockedRows, link: Link, equation_count: int) -> None:
        self.rows = rows
        self.evaluation_rows = rows.sparse_rows if equation_count == 1 else rows
        self.link_function = LINK_FUNCTIONS[link]
        self.is_canonical = link is Link.LOGIT  # The observed information is then the expected.
        self.column_max_abs = (
            rows.column_max_abs if equation_count == 1 else np.tile(rows.column_max_abs, equation_count)
        )
        size = len(self.column_max_abs)
        self.is_small = (
            rows.row_count * size**2 < _SMALL_WORK
            or rows.row_count < 3 * size
            or self.evaluation_rows is not rows
        )
        # Zero parameters exceed this value, and converge faster than a start in the flat region below it.
        self.min_start_value = -rows.total_weight * math.log(rows.class_count + 1)

    def __call__(self, parameters: Floats, with_hessian: bool) -> ObjectiveEvaluation:
        return self.evaluation_rows.sum_blocks(self.evaluate_block, parameters, with_hessian)

    def evaluate_block(self, block: Block, parameters: Floats, with_hessian: bool) -> ObjectiveEvaluation:
        loss, derivative, second_derivative = self.link_function.compute_loss(
            block.compute_linear_predictor(parameters), block.y
        )
        gram = block.compute_gram(block.apply_weights(second_derivative)) if with_hessian else None
        return ObjectiveEvaluation(
            -block.sum_weighted(loss), -block.sum_columns(block.apply_weights(derivative)), gram
        )

    def compute_scores(self, block: Block, parameters: Floats) -> Floats:
        """Return each row's weighted gradient, with shape (parameters, rows). `block` must be dense."""
        terms = self.link_function.compute_loss(block.compute_linear_predictor(parameters), block.y)
        return block.x * -block.apply_weights(terms.first_derivative)

    def evaluate_with_information(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        """Return the value, the gradient and the expected information."""

        def compute_expected(block: Block) -> tuple[Floats]:
            z = block.compute_linear_predictor(parameters)
            information, _ = self.link_function.compute_information(z)
            return (block.compute_gram(block.apply_weights(information)),)

        value, gradient, information = self(parameters, self.is_canonical)
        if information is None:
            (information,) = self.evaluation_rows.sum_blocks(compute_expected)
        return value, gradient, information

    def compute_jeffreys_terms(
        self, block: Block, parameters: Floats, covariance_factor: Floats
    ) -> tuple[Floats, Floats | float]:
        """Return the block's terms in the gradient and approximate negative Hessian of Firth's penalty."""
        z, variance = block.compute_linear_predictor(parameters), block.compute_variances(covariance_factor)
        information, derivative = self.link_function.compute_information(z)
        penalty_gradient = 0.5 * block.sum_columns(block.apply_weights(variance * derivative))
        if not len(high_variance := np.flatnonzero(variance > _HIGH_VARIANCE)):
            return penalty_gradient, 0.0
        block = block.select_rows(high_variance)
        adjustment = _compute_information_adjustment(variance[high_variance], z[high_variance])
        second_derivative = information[high_variance] * adjustment
        return penalty_gradient, block.compute_gram(block.apply_weights(second_derivative))


class SoftmaxLikelihood(Likelihood):
    """The log-likelihood of three classes or more."""

    def compute_scores(self, block: Block, parameters: Floats) -> Floats:
        residuals = -compute_softmax(compute_class_predictors(parameters, block.x, self.rows.class_count))
        residuals.ravel()[block.get_observed_indices()] += 1
        return (block.apply_weights(residuals[1:])[:, None] * block.x).reshape(len(parameters), -1)

    def evaluate_block(self, block: Block, parameters: Floats, with_hessian: bool) -> ObjectiveEvaluation:
        class_count, equation_count = self.rows.class_count, len(parameters) // len(block.x)
        linear_predictors = compute_class_predictors(parameters, block.x, class_count)
        linear_predictors -= linear_predictors.max(axis=0)
        observed = block.get_observed_indices()
        observed_predictor = linear_predictors.take(observed)
        np.maximum(linear_predictors, -MAX_EXPONENT, out=linear_predictors)
        exponentials = np.exp(linear_predictors, out=linear_predictors)
        observed_exponential = exponentials.take(observed)
        # Summing the other classes keeps the tail that 1 - p would lose.
        exponentials.put(observed, 0)
        others = exponentials.sum(axis=0)
        total = others + observed_exponential
        value = block.sum_weighted(observed_predictor - np.log1p(others + (observed_exponential - 1)))
        exponentials.put(observed, -others)
        gradient = -(exponentials[-equation_count:] * block.apply_weights(1 / total)).dot(block.x.T).ravel()
        if not with_hessian:
            return ObjectiveEvaluation(value, gradient, None)
        exponentials.put(observed, observed_exponential)
        information = _compute_softmax_information(block, exponentials / total, equation_count)
        return ObjectiveEvaluation(value, gradient, information)

    def compute_jeffreys_terms(
        self, block: Block, parameters: Floats, covariance_factor: Floats
    ) -> tuple[Floats, Floats | float]:
        """Return the block's terms in the gradient and approximate negative Hessian of Firth's penalty.

        The gradient is p_c (v_c - p . v) x / 2, where v_c is the variance of class c's centred linear
        predictor.
        """
        size, class_count = len(block.x), self.rows.class_count
        linear_predictors = compute_class_predictors(parameters, block.x, class_count)
        p = compute_softmax(linear_predictors)
        mean = covariance_factor.T @ (p[1:, None] * block.x).reshape(len(covariance_factor), -1)
        variance = np.empty_like(p)
        for index in range(class_count):
            difference = (
                mean - covariance_factor[(index - 1) * size : index * size].T @ block.x if index else mean
            )
            variance[index] = compute_squared_norms(difference)
        slopes = 0.5 * p * (variance - (p * variance).sum(axis=0))
        penalty_gradient = block.apply_weights(slopes[1:]).dot(block.x.T).ravel()
        high_variance = np.flatnonzero(variance.max(axis=0) > _HIGH_VARIANCE)
        block = block.select_rows(high_variance)
        p = p[:, high_variance]
        shifted_predictors = (linear_predictors - linear_predictors.max(axis=0))[:, high_variance]
        adjustment = _compute_information_adjustment(variance[:, high_variance], shifted_predictors)
        adjusted = _compute_softmax_information(block, p + p * adjustment, class_count - 1)
        return penalty_gradient, adjusted - _compute_softmax_information(block, p, class_count - 1)


def _compute_information_adjustment(variance: Floats, z: Floats) -> Floats:
    """Return a bound on the fraction of a row's information that Firth's penalty adds.

    The penalty acts like extra cases of each class. Without this adjustment, steps overshoot on rare levels
    into the flat region of the link function.
    """
    return variance / (4 + 2 * np.abs(z))


def _compute_softmax_information(block: Block, p: Floats, equation_count: int) -> Floats:
    """Return the softmax information of `block` for probabilities `p` of shape (classes, rows).

    Off-diagonal blocks are -x p_a p_b x'. Diagonal blocks are minus their sum, which avoids computing 1 - p.
    """
    class_count, size = len(p), len(block.x)
    weighted_p = p if block.weights is None else p * np.sqrt(block.weights)
    stacked = (weighted_p[:, None] * block.x).reshape(class_count * size, len(block.y))
    information = -stacked.dot(stacked.T)
    cells, diagonal = information.reshape(class_count, size, class_count, size), np.arange(class_count)
    cells[diagonal, :, diagonal] = 0
    cells[diagonal, :, diagonal] = -cells.sum(axis=2)
    return cast(Floats, information[-equation_count * size :, -equation_count * size :])


def build_likelihood(rows: BlockedRows, link: Link, *, all_classes: bool = False) -> Likelihood:
    likelihood_type = Likelihood if rows.class_count == 2 else SoftmaxLikelihood
    return likelihood_type(rows, link, count_equations(rows, all_classes))


def count_equations(rows: BlockedRows, all_classes: bool) -> int:
    return rows.class_count if all_classes and rows.class_count > 2 else rows.class_count - 1


class FirthObjective:
    """The log-likelihood plus half the log-determinant of the information: Jeffreys' prior.

    The Hessian is approximate: the exact one would cost another factor of the column count.
    """

    is_exact = False
    rounding_error = 0.0
    is_small = True  # Every point needs the information anyway.

    def __init__(self, model: Likelihood) -> None:
        self.model = model
        self.column_max_abs = model.column_max_abs
        parameter_count = len(model.column_max_abs)
        self.may_be_multimodal = model.rows.row_count < _UNIMODAL_ROWS_PER_PARAMETER * parameter_count

    def __call__(self, parameters: Floats, with_hessian: bool) -> ObjectiveEvaluation:
        model = self.model
        value, gradient, information = model.evaluate_with_information(parameters)
        try:
            covariance_factor = compute_exact_inverse_factor(information)
        except np.linalg.LinAlgError:
            return ObjectiveEvaluation(-np.inf, np.full_like(parameters, np.nan), information)
        condition = information.diagonal().dot(covariance_factor * covariance_factor).sum()
        self.rounding_error = 1e-16 * float(condition)
        penalty_gradient, penalty_hessian = model.evaluation_rows.sum_blocks(
            model.compute_jeffreys_terms, parameters, covariance_factor
        )
        return ObjectiveEvaluation(
            value - float(np.log(covariance_factor.diagonal()).sum()),
            gradient + penalty_gradient,
            information + penalty_hessian,
        )


class LinearizedFirthObjective:
    """Firth's objective with its penalty linearised at the estimate, which needs no information matrix."""

    is_exact = True
    rounding_error = 0.0

    def __init__(self, model: Likelihood, estimate: Floats, objective_value: float) -> None:
        self._model, self._estimate = model, estimate
        self.column_max_abs, self.is_small = model.column_max_abs, model.is_small
        value, gradient, _ = model(estimate, False)
        self._penalty, self._penalty_gradient = objective_value - value, -gradient

    def __call__(self, parameters: Floats, with_hessian: bool) -> ObjectiveEvaluation:
        value, gradient, information = self._model(parameters, with_hessian)
        penalty = self._penalty + float(self._penalty_gradient.dot(parameters - self._estimate))
        return ObjectiveEvaluation(value + penalty, gradient + self._penalty_gradient, information)
