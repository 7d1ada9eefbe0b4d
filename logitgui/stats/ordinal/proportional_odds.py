"""Score tests of proportional odds (for other links, parallel slopes): do all cutpoints share the slopes?

The alternative gives each cutpoint k its own equation, F^-1(P(y <= k)) = cutpoint_k - slopes_k . x. A score
test needs no fit of that model, which is often separated or has negative probabilities. It uses the expected
information, which is positive definite. Like any chi-square test it rejects too often when a class, or a
class within a level, is expected to have only a few cases.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.core.parallel import single_blas_thread
from logitgui.core.progress import iterate_with_progress
from logitgui.stats.inference.intervals import compute_chi_square_test
from logitgui.stats.inference.lack_of_fit import LackOfFitResult
from logitgui.stats.links import LINK_FUNCTIONS
from logitgui.stats.ordinal.model import OrdinalFit
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.step_rules import compute_inverse_factor, invert_upper
from logitgui.stats.solver.training_data import TrainingData

MAX_ALTERNATIVE_PARAMETERS = 2000  # The time is cubic in this count: a few seconds at the limit.


class ProportionalOddsTests(NamedTuple):
    """Each test has (classes - 2) degrees of freedom for each non-aliased column; with none, its p is NaN.

    `size` estimates how far the cutpoints' own linear predictors are from the shared one: the RMS difference
    over cases and cutpoints, weighted by the link's density, less its expectation under the null. Its unit
    is that of z (log-odds for the logit link), and it does not grow with the number of rows.
    """

    overall: LackOfFitResult
    groups: list[LackOfFitResult]  # Each frees only that group's slopes.


@single_blas_thread
def compute_proportional_odds_tests(
    data: TrainingData, fit: OrdinalFit, groups: Sequence[Sequence[int]] = ()
) -> ProportionalOddsTests | None:
    """Test all columns together, and each of `groups` of zero-based columns. `fit` must be the fit of `data`.

    Return None if (classes - 1) x (columns + 1) exceeds MAX_ALTERNATIVE_PARAMETERS.
    """
    basis, count = fit.basis, fit.class_count - 1
    if count * basis.size > MAX_ALTERNATIVE_PARAMETERS:
        return None
    score, diagonal, adjacent, density_grams = data.independent_rows.sum_blocks(_sum_alternative_terms, fit)
    information = np.zeros((count, basis.size, count, basis.size))
    index = np.arange(count)
    information[index, :, index] = diagonal
    information[index[1:], :, index[:-1]] = information[index[:-1], :, index[1:]] = adjacent
    inverse_factor = compute_inverse_factor(information.reshape(score.size, -1))
    # In whitened coordinates the information is the identity, so a test is the length of a projection.
    whitened_score = score.ravel() @ inverse_factor
    whitening = invert_upper(inverse_factor).reshape(-1, count, basis.size)
    null_space = np.linalg.qr(np.hstack((whitening[:, :, 0], whitening[:, :, 1:].sum(axis=1))))[0]
    # Column j holds the parameters whose linear predictor is the j-th retained column.
    column_parameters = np.eye(basis.size) if basis.whitening is None else np.linalg.inv(basis.whitening).T

    def test_columns(columns: Sequence[int]) -> LackOfFitResult:
        selected = column_parameters[:, np.isin(basis.indices - 1, columns)]
        df = (count - 1) * selected.shape[1]
        if not df:
            return LackOfFitResult(compute_chi_square_test(math.nan, 0), 0.0)
        directions = (whitening[:, 1:] @ np.linalg.qr(selected)[0]).reshape(score.size, df)
        directions = np.linalg.qr(directions - null_space @ (null_space.T @ directions))[0]
        components = whitened_score @ directions
        # Each component is standard normal under the null. `shifts` maps them to the one-step estimate.
        shifts = (inverse_factor @ directions).reshape(count, basis.size, df)
        metric = shifts.reshape(-1, df).T @ (density_grams @ shifts).reshape(-1, df)
        mean_square = (components @ metric @ components - metric.trace()) / density_grams[:, 0, 0].sum()
        return LackOfFitResult(
            compute_chi_square_test(float(components @ components), df), math.sqrt(max(mean_square, 0))
        )

    overall, *results = map(test_columns, iterate_with_progress([range(len(basis.center)), *groups]))
    return ProportionalOddsTests(overall, results)


def _sum_alternative_terms(block: Block, fit: OrdinalFit) -> tuple[Floats, Floats, Floats, Floats]:
    """Return, for each cutpoint's equation: the score, its block of the information, the block that it shares
    with the next equation, and the Gram matrix weighted by the density.
    """
    block = block.drop_zero_weights()
    losses, z = fit.compute_class_losses(block.x), fit.compute_centered_predictor(block.x)
    p = [np.exp(-terms.loss) for terms in losses]
    count, size = fit.class_count - 1, len(block.x)
    score, (diagonal, adjacent, density_grams) = np.empty((count, size)), np.empty((3, count, size, size))
    for k in range(count):
        below, above = losses[k].upper_derivative, losses[k + 1].lower_derivative
        residual = np.where(block.y == k, below, np.where(block.y == k + 1, above, 0))
        score[k] = -block.sum_columns(block.apply_weights(residual))
        diagonal[k] = block.compute_gram(block.apply_weights(p[k] * below**2 + p[k + 1] * above**2))
        adjacent[k] = -block.compute_gram(
            block.apply_weights(-p[k + 1] * above * losses[k + 1].upper_derivative)
        )
        density = LINK_FUNCTIONS[fit.link].compute_density(fit.parameters[k] - z)
        density_grams[k] = block.compute_gram(block.apply_weights(density))
    return score, diagonal, adjacent[:-1], density_grams
