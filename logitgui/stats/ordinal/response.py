"""The response function of the cumulative-link model."""

from collections.abc import Iterator

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.stats.options import Link
from logitgui.stats.ordinal.likelihood import IntervalLoss, compute_class_losses
from logitgui.stats.responses import MarginFunction, Response, RowScores


class CumulativeResponse(Response):
    """P(y <= k) = F(-z[k]). The equations differ only by their `cutpoints`: z[k] + cutpoints[k] is shared."""

    def __init__(self, link: Link, cutpoints: Floats) -> None:
        super().__init__(link, len(cutpoints) + 1)
        self._cutpoints = cutpoints
        # P(y = class) is the product of its row with P(y <= k), plus 1 for the last class.
        self._differences = np.eye(self.class_count, len(cutpoints)) - np.eye(
            self.class_count, len(cutpoints), -1
        )

    def _compute_class_losses(self, z: Floats) -> list[IntervalLoss]:
        return compute_class_losses(self.link_function, self._cutpoints, z[0].ravel() + self._cutpoints[0])

    def compute_probabilities(self, z: Floats) -> Floats:
        return np.exp(-np.array([terms.loss for terms in self._compute_class_losses(z)]))

    def compute_limits(self, z: Floats, compute_margin: MarginFunction) -> Floats:
        """Compute the limits on each class's log-odds against all the others, as in R's `ordinal::clm`."""
        # P(y <= k) and P(y > k), whose sum around a class is 1 - p without cancellation.
        left, right = (self.link_function.compute_loss(-z, np.full(z.shape, side)) for side in (1, 0))
        limits = np.empty((3, self.class_count, z.shape[1]))
        for code, terms in enumerate(self._compute_class_losses(z)):
            log_below = -left.loss[code - 1] if code > 0 else -np.inf
            log_above = -right.loss[code] if code < len(z) else -np.inf
            log_complement, rates = np.logaddexp(log_below, log_above), np.zeros_like(z)
            if code > 0:
                below_rate = np.exp(log_below - log_complement) * left.first_derivative[code - 1]
                rates[code - 1] = below_rate - terms.lower_derivative
            if code < len(z):
                above_rate = np.exp(log_above - log_complement) * right.first_derivative[code]
                rates[code] = above_rate - terms.upper_derivative
            log_odds, margin = -terms.loss - log_complement, compute_margin(rates)
            limits[:, code] = log_odds, log_odds - margin, log_odds + margin
        return self.limit_link_function.compute_probability(limits)

    def iterate_jacobians(self, z: Floats) -> Iterator[tuple[Floats, Floats]]:
        p, density = self.compute_probabilities(np.moveaxis(z, -2, 0)), self.link_function.compute_density(-z)
        for probability, signs in zip(p, self._differences, strict=True):
            yield probability.reshape(z[..., 0, :].shape), -signs[:, None] * density

    def iterate_slopes(self, z: Floats, rates: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
        # The derivatives of -log F give those of F.
        _, slope, second_derivative = self.link_function.compute_loss(-z, np.ones(z.shape, np.int8))
        cumulative = self.link_function.compute_probability(-z)
        first, second = cumulative * slope, cumulative * (slope * slope - second_derivative)
        for signs in self._differences[..., None]:
            yield (signs * first * rates).sum(axis=1), signs * second * rates, signs * first

    def compute_row_scores(self, z: Floats, y: Ints, outcome_class: int) -> RowScores:
        """Return the scores of the shared slopes, to which all rows contribute."""
        losses = self._compute_class_losses(z)
        p = np.exp(-np.array([terms.loss for terms in losses]))
        scores = np.array([terms.lower_derivative + terms.upper_derivative for terms in losses])
        variance = (1 - (p**3).sum(axis=0)) / 3  # The logit link's information: p (1 - p) for two classes.
        information = (p * scores**2).sum(axis=0)
        return RowScores(np.ones(len(y), bool), scores[y, np.arange(len(y))], information, variance)
