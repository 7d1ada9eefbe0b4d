"""The cumulative-link log-likelihood, as an objective for the Newton optimiser."""

from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.stats.links import LINK_FUNCTIONS, MAX_EXPONENT, LinkFunction
from logitgui.stats.options import Link
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.likelihood import Likelihood
from logitgui.stats.solver.newton import ObjectiveEvaluation
from logitgui.stats.solver.rows import BlockedRows

_MIN_LOG_RATIO = (
    1e-30  # Keeps derivatives finite where z is so extreme that the two tails round to one value.
)


class IntervalLoss(NamedTuple):
    """Each row's loss, -log(F(upper) - F(lower)), with its derivatives in the two bounds.

    The bounds are the cutpoints around the row's class, minus z. Derivatives in an infinite bound are 0.
    """

    loss: Floats
    lower_derivative: Floats
    upper_derivative: Floats
    lower_second_derivative: Floats
    upper_second_derivative: Floats
    mixed_derivative: Floats


def compute_interval_loss(link_function: LinkFunction, cutpoints: Floats, z: Floats, y: Ints) -> IntervalLoss:
    """Return the loss of class `y` at each `z`. `cutpoints` must increase strictly.

    The probability is the difference of two tail probabilities, outer - inner, taken on the side where both
    are small and computed from their logarithms, so that neither tail is lost.
    """
    is_first, is_last = y == 0, y == len(cutpoints)
    # Clipping puts a finite placeholder in place of an infinite bound.
    lower, upper = cutpoints.take(y - 1, mode="clip") - z, cutpoints.take(y, mode="clip") - z
    is_left = is_first | (~is_last & (lower + upper < 0))
    side = is_left.view(np.int8)
    outer = link_function.compute_loss(np.where(is_left, upper, lower), side)
    inner = link_function.compute_loss(np.where(is_left, lower, upper), side)
    log_ratio = np.where(is_first | is_last, MAX_EXPONENT, inner.loss - outer.loss)
    log_ratio.clip(_MIN_LOG_RATIO, MAX_EXPONENT, out=log_ratio)
    inner_share = (log_ratio < MAX_EXPONENT) / np.expm1(log_ratio)  # inner / (outer - inner)
    outer_share = 1 + inner_share
    outer_derivative = outer.first_derivative * outer_share
    inner_derivative = -inner.first_derivative * inner_share
    outer_second = (
        outer.second_derivative * outer_share + outer_derivative * outer.first_derivative * inner_share
    )
    inner_second = (
        -inner.second_derivative * inner_share - inner_derivative * inner.first_derivative * outer_share
    )
    return IntervalLoss(
        outer.loss + np.log1p(inner_share),
        np.where(is_left, inner_derivative, outer_derivative),
        np.where(is_left, outer_derivative, inner_derivative),
        np.where(is_left, inner_second, outer_second),
        np.where(is_left, outer_second, inner_second),
        outer_derivative * inner_derivative,
    )


def compute_class_losses(link_function: LinkFunction, cutpoints: Floats, z: Floats) -> list[IntervalLoss]:
    """Return, for each class in order, the loss if every row had that class."""
    return [
        compute_interval_loss(link_function, cutpoints, z, np.full(len(z), code))
        for code in range(len(cutpoints) + 1)
    ]


def compute_null_cutpoints(class_weights: Floats, link: Link) -> Floats:
    """Return the maximum-likelihood cutpoints of the model without predictors."""
    fractions = np.cumsum(class_weights)[:-1] / class_weights.sum()
    return np.array([LINK_FUNCTIONS[link].compute_linear_predictor(p) for p in fractions.tolist()])


class OrdinalLikelihood(Likelihood):
    """The log-likelihood of ordered classes. It is concave, and -inf unless the cutpoints increase.

    Parameters are the (classes - 1) cutpoints, then the slopes of the basis without its intercept. The
    objective takes their offset from `origin`, the null model, because the optimiser and the profiler restart
    from zero, where the cutpoints themselves would coincide.
    """

    def __init__(self, rows: BlockedRows, link: Link, origin: Floats | None = None) -> None:
        super().__init__(rows, link, 1)
        self.cutpoint_count = rows.class_count - 1
        self.is_canonical = False
        self.column_max_abs = np.concatenate((np.ones(self.cutpoint_count), rows.column_max_abs[1:]))
        self.min_start_value = 1.1 * rows.null_log_likelihood
        if origin is None:
            origin = np.pad(compute_null_cutpoints(rows.class_weights, link), (0, rows.basis.size - 1))
        self.origin = origin

    def __call__(self, parameters: Floats, with_hessian: bool) -> ObjectiveEvaluation:
        parameters = self.origin + parameters
        if not (np.diff(parameters[: self.cutpoint_count]) > 0).all():
            return ObjectiveEvaluation(-np.inf, np.full_like(parameters, np.nan), np.eye(len(parameters)))
        return super().__call__(parameters, with_hessian)

    def compute_scores(self, block: Block, parameters: Floats) -> Floats:
        """Return each row's weighted gradient. Here `parameters` include `origin`."""
        cutpoints, slopes = np.split(parameters, [self.cutpoint_count])
        y, indices = block.y.astype(np.intp), np.arange(self.cutpoint_count)[:, None]
        terms = compute_interval_loss(self.link_function, cutpoints, slopes.dot(block.x[1:]), y)
        lower, upper = (
            block.apply_weights(terms.lower_derivative),
            block.apply_weights(terms.upper_derivative),
        )
        return np.vstack(
            (-upper * (y == indices) - lower * (y == indices + 1), block.x[1:] * (lower + upper))
        )

    def evaluate_block(self, block: Block, parameters: Floats, with_hessian: bool) -> ObjectiveEvaluation:
        """Return the block's contribution. Here `parameters` include `origin`."""
        count, y = self.cutpoint_count, block.y.astype(np.intp)
        z = block.compute_linear_predictor(np.append(0.0, parameters[count:]))
        if block.weights is not None:
            z[block.weights == 0] = 0  # An excluded outlier's loss may be infinite, and 0 x inf is NaN.
        terms = compute_interval_loss(self.link_function, parameters[:count], z, y)
        loss, lower, upper, lower_second, upper_second, mixed = map(block.apply_weights, terms)

        def sum_by_cutpoint(lower_terms: Floats, upper_terms: Floats) -> Floats:
            """Cutpoint k is the upper bound of class k and the lower bound of class k + 1."""
            return np.add(
                np.bincount(y, upper_terms, count + 1)[:-1], np.bincount(y, lower_terms, count + 1)[1:]
            )

        value = -float(loss.sum())
        gradient = np.concatenate((-sum_by_cutpoint(lower, upper), block.sum_columns(lower + upper)[1:]))
        if not with_hessian:
            return ObjectiveEvaluation(value, gradient, None)
        lower_total, upper_total = lower_second + mixed, upper_second + mixed
        adjacent = np.bincount(y, mixed, count + 1)[1:-1]
        cutpoint_block = (
            np.diag(sum_by_cutpoint(lower_second, upper_second))
            + np.diag(adjacent, 1)
            + np.diag(adjacent, -1)
        )
        cross_block = -np.array(
            [block.sum_columns(upper_total * (y == k) + lower_total * (y == k + 1))[1:] for k in range(count)]
        )
        slope_block = block.compute_gram(np.maximum(lower_total + upper_total, 0))[1:, 1:]
        return ObjectiveEvaluation(
            value, gradient, np.block([[cutpoint_block, cross_block], [cross_block.T, slope_block]])
        )
