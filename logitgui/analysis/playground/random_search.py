"""Derivative-free fitting: random search and manually set coefficients."""

from dataclasses import dataclass

import numpy as np

from logitgui.analysis.playground.curve import PolynomialClassifier, PolynomialTerms
from logitgui.analysis.playground.loss_surface import LossSurface
from logitgui.analysis.playground.point_set import PointSet
from logitgui.analysis.playground.solution import Solution
from logitgui.core.arrays import Floats
from logitgui.core.progress import iterate_with_progress
from logitgui.stats.options import Link

_DRAW_SCORE_SD = 4.0
_UNKNOWN_OPTIMUM_FACTOR = 16


@dataclass(frozen=True, eq=False)
class RandomSearchResult:
    loss_surface: LossSurface
    seed: int
    parameters: Floats
    losses: Floats

    @property
    def best(self) -> PolynomialClassifier:
        return self.loss_surface.build_curve(self.parameters[self.losses.argmin()])


def run_random_search(
    loss_surface: LossSurface, seed: int, draw_count: int, previous: RandomSearchResult | None = None
) -> RandomSearchResult:
    """Evaluate the first `draw_count` random curves for `seed`, reusing the losses in `previous`."""
    cached_losses = np.empty(0)
    if previous and previous.loss_surface is loss_surface and previous.seed == seed:
        cached_losses = previous.losses[:draw_count]
    parameters = loss_surface.draw_random_parameters(seed, draw_count, _DRAW_SCORE_SD)
    new_draws = list(parameters[len(cached_losses) :])
    new_losses = [loss_surface.compute_loss(draw) for draw in iterate_with_progress(new_draws)]
    losses = np.nan_to_num(np.concatenate((cached_losses, new_losses)), nan=np.inf, posinf=np.inf)
    return RandomSearchResult(loss_surface, seed, parameters, losses)


def get_template_curve(solution: Solution) -> PolynomialClassifier:
    """Return the fitted curve, or if there is none a flat one over every class of the point set."""
    if solution.curve:
        return solution.curve
    feature_count, class_count = solution.points.feature_count, len(solution.points.class_names)
    terms = PolynomialTerms(solution.model.degree, (0.0,) * feature_count, (1.0,) * feature_count)
    link = solution.model.link if class_count == 2 else Link.LOGIT
    coef = np.zeros((class_count - 1, len(terms.products)))
    return PolynomialClassifier(terms, coef, link, tuple(range(class_count)))


def build_manual_curve(best: PolynomialClassifier, coefficients: tuple[float, ...]) -> PolynomialClassifier:
    """Return a curve like `best` with `coefficients` in axis units, or all zero if their count differs."""
    coef = np.array(coefficients) if len(coefficients) == best.coef.size else np.zeros(best.coef.size)
    return PolynomialClassifier(
        best.terms.to_axis_units(), coef.reshape(best.coef.shape), best.link, best.classes
    )


@np.errstate(all="ignore")
def compute_coefficient_limits(best: PolynomialClassifier, points: PointSet) -> Floats:
    """Return a round limit per coefficient that includes its optimum and visibly changes the curve."""
    sizes = np.array([max(-axis.low, axis.high) / 2 for axis in points.axes[: best.feature_count]])
    visible_size = 4 / np.prod(sizes[:, None] ** best.terms.powers, axis=0)
    if len(points) and not best.coef.any():  # With no known optimum, allow any steep curve.
        widths = np.array([axis.high - axis.low for axis in points.axes[: best.feature_count]])
        visible_size *= _UNKNOWN_OPTIMUM_FACTOR * (sizes / widths).max()
    optimum_size = np.abs(best.compute_axis_coefficients())
    required = np.maximum(visible_size, 2 * optimum_size).ravel().clip(1e-300, 1e300)
    decade = 10 ** np.floor(np.log10(required))
    return np.asarray(np.ceil(required / decade) * decade)
