"""Response functions, which turn a model's equations z = B [1, x] into class probabilities.

Prediction, intervals, marginal effects and residuals are written once over `Response`. Linear predictors have
shape (..., equations, rows), and there is one equation for each class after the first.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.stats.links import LINK_FUNCTIONS, compute_softmax
from logitgui.stats.options import Link

_MIN_ACCURATE_COMPLEMENT = 1e-6  # Below this, 1 - p has lost too many digits.

# Maps the weights of a combination of equations, shape (equations, rows), to its Wald margin in each row.
# None stands for the only equation.
type MarginFunction = Callable[[Floats | None], Floats]


class RowScores(NamedTuple):
    """Each row's contribution to one set of slopes, on the scale of z."""

    is_used: Bools
    score: Floats  # y - p for the logit link.
    information: Floats  # p (1 - p) for the logit link.
    variance: Floats  # p (1 - p).


class Response(ABC):
    def __init__(self, link: Link, class_count: int) -> None:
        self.link_function, self.class_count = LINK_FUNCTIONS[link], class_count
        self.reported_classes = range(class_count)  # The classes whose probabilities results show.
        self.limit_link_function = LINK_FUNCTIONS[Link.LOGIT]  # The scale on which limits are symmetric.

    @abstractmethod
    def compute_probabilities(self, z: Floats) -> Floats:
        """Return the probabilities, with shape (classes, rows), for `z` of shape (equations, rows)."""

    @abstractmethod
    def compute_limits(self, z: Floats, compute_margin: MarginFunction) -> Floats:
        """Return the probabilities, lower limits and upper limits, with shape (3, classes, rows)."""

    @abstractmethod
    def iterate_jacobians(self, z: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Yield each reported class's probability and its derivatives in `z`, which have the shape of `z`."""

    @abstractmethod
    def iterate_slopes(self, z: Floats, rates: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Yield each reported class's rate of change, its Jacobian's rate of change and its Jacobian.

        `z` has shape (equations, rows) and changes at `rates`, of shape (settings, equations, rows).
        """

    def compute_row_scores(self, z: Floats, y: Ints, outcome_class: int) -> RowScores:
        """Return the scores of `outcome_class` against class 0, in the rows of either."""
        link_function, class_z, is_event = self.link_function, z[outcome_class - 1], y == outcome_class
        p = link_function.compute_probability(class_z)
        score = -link_function.compute_loss(class_z, is_event.astype(np.int8)).first_derivative
        information = link_function.compute_information(class_z)[0]
        return RowScores(is_event | (y == 0), score, information, p * (1 - p))


class BinaryResponse(Response):
    """P(event) = F(z)."""

    def __init__(self, link: Link) -> None:
        super().__init__(link, 2)
        self.reported_classes, self.limit_link_function = range(1, 2), self.link_function

    def compute_probabilities(self, z: Floats) -> Floats:
        p = self.link_function.compute_probability(z[0])
        complement = 1 - p
        if (is_tail := complement < _MIN_ACCURATE_COMPLEMENT).any():
            loss = self.link_function.compute_loss(z[0, is_tail], np.zeros(is_tail.sum(), np.int8)).loss
            complement[is_tail] = np.exp(-loss)
        return np.stack((complement, p))

    def compute_limits(self, z: Floats, compute_margin: MarginFunction) -> Floats:
        margin = compute_margin(None)
        low, high = self.link_function.compute_probability(np.stack((z[0] - margin, z[0] + margin)))
        return np.array((self.compute_probabilities(z), (1 - high, low), (1 - low, high)))

    def iterate_jacobians(self, z: Floats) -> Iterator[tuple[Floats, Floats]]:
        yield self.link_function.compute_probability(z[..., 0, :]), self.link_function.compute_density(z)

    def iterate_slopes(self, z: Floats, rates: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
        # The derivatives of an event's loss, -log p, give those of p.
        _, slope, second_derivative = self.link_function.compute_loss(z, np.ones(z.shape, np.int8))
        p = self.link_function.compute_probability(z)
        yield -p * slope * rates[:, 0], p * (slope * slope - second_derivative) * rates, -p * slope


class SoftmaxResponse(Response):
    """P(class k) is proportional to exp(z[k]), with z = 0 for the first class."""

    def compute_probabilities(self, z: Floats) -> Floats:
        return compute_softmax(_prepend_reference(z))

    def compute_limits(self, z: Floats, compute_margin: MarginFunction) -> Floats:
        """Compute the limits on each class's log-odds against all the others."""
        class_z = _prepend_reference(z)
        limits = np.empty((3, *class_z.shape))
        for code in range(self.class_count):
            other_z = class_z.copy()
            other_z[code] = -np.inf
            log_odds = class_z[code] - np.logaddexp.reduce(other_z)
            slopes = -compute_softmax(other_z)
            slopes[code] = 1
            margin = compute_margin(slopes[1:])
            limits[:, code] = log_odds, log_odds - margin, log_odds + margin
        return self.limit_link_function.compute_probability(limits)

    def iterate_jacobians(self, z: Floats) -> Iterator[tuple[Floats, Floats]]:
        p = self.compute_probabilities(np.moveaxis(z, -2, 0))
        for code, probability in enumerate(p):
            residual = self._get_class_indicator(code) - np.moveaxis(p[1:], 0, -2)
            yield probability, probability[..., None, :] * residual

    def iterate_slopes(self, z: Floats, rates: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
        p, rates = self.compute_probabilities(z), np.pad(rates, ((0, 0), (1, 0), (0, 0)))
        slopes = p * (rates - (p * rates).sum(axis=1, keepdims=True))
        for code, probability in enumerate(p):
            residual, slope = self._get_class_indicator(code) - p[1:], slopes[:, code]
            yield slope, slope[:, None] * residual - probability * slopes[:, 1:], probability * residual

    def _get_class_indicator(self, code: int) -> Floats:
        return np.eye(self.class_count)[1:, code, None]


def _prepend_reference(z: Floats) -> Floats:
    return np.concatenate((np.zeros_like(z[:1]), z))


def build_response(link: Link, class_count: int) -> Response:
    """Return the response function of `class_count` unordered classes."""
    return BinaryResponse(link) if class_count == 2 else SoftmaxResponse(link, class_count)
