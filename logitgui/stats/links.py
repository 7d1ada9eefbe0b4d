"""Link functions between the linear predictor z and the event probability, accurate in both tails."""

import math
from abc import ABC, abstractmethod
from statistics import NormalDist
from typing import NamedTuple, cast

import numpy as np
lazy from scipy.special import erfcx, ndtr

from logitgui.core.arrays import Floats, Ints
from logitgui.stats.options import Link

# exp() of ± this neither overflows nor yields slow subnormal numbers.
MAX_EXPONENT = 600.0
MAX_LINEAR_PREDICTOR = 1e100  # Safe to add and square.
_LOSS_SIGNS = np.array([1.0, -1.0])  # The sign of z that increases the loss of class 0 and class 1.
_INVERSE_SQRT_2PI = 1 / math.sqrt(2 * math.pi)


class LossDerivatives(NamedTuple):
    """Each row's loss, -log P(its outcome), with the first two derivatives in z."""

    loss: Floats
    first_derivative: Floats
    second_derivative: Floats


class LinkFunction(ABC):
    @abstractmethod
    def compute_probability(self, z: Floats) -> Floats: ...

    @abstractmethod
    def compute_density(self, z: Floats) -> Floats:
        """Return the derivative of the probability with respect to `z`."""

    @abstractmethod
    def _compute_quantile(self, p: float) -> float: ...

    @abstractmethod
    def compute_loss(self, z: Floats, y: Ints) -> LossDerivatives: ...

    def compute_linear_predictor(self, p: float) -> float:
        """Return the z at which the probability is `p`."""
        return -math.inf if p <= 0 else math.inf if p >= 1 else self._compute_quantile(p)

    def compute_information(self, z: Floats) -> tuple[Floats, Floats]:
        """Return each row's expected information, f^2 / (p (1 - p)), and its derivative in `z`."""
        event, other = self.compute_loss(z, np.ones(1, np.int8)), self.compute_loss(z, np.zeros(1, np.int8))
        return (
            -event.first_derivative * other.first_derivative,
            -event.second_derivative * other.first_derivative
            - event.first_derivative * other.second_derivative,
        )


def _compute_bounded_exp(z: Floats) -> Floats:
    bounded = z.clip(-MAX_EXPONENT, MAX_EXPONENT)
    return np.exp(bounded, out=bounded)


class _Logit(LinkFunction):
    def compute_probability(self, z: Floats) -> Floats:
        odds = np.exp(-np.abs(z))
        return np.where(z >= 0, 1.0, odds) / (1 + odds)

    def compute_density(self, z: Floats) -> Floats:
        odds = np.exp(-np.abs(z))
        return odds / (1 + odds) ** 2

    def _compute_quantile(self, p: float) -> float:
        return math.log(p) - math.log1p(-p)

    def compute_loss(self, z: Floats, y: Ints) -> LossDerivatives:
        sign = _LOSS_SIGNS.take(y)
        signed_z = z * sign
        odds = _compute_bounded_exp(signed_z)
        loss = np.maximum(np.log1p(odds), signed_z, out=signed_z)  # Past the bound the loss is linear.
        total = odds + 1.0
        error_probability = np.divide(odds, total, out=odds)
        return LossDerivatives(
            loss,
            np.multiply(error_probability, sign, out=sign),
            np.divide(error_probability, total, out=total),
        )

    def compute_information(self, z: Floats) -> tuple[Floats, Floats]:
        odds = _compute_bounded_exp(z)
        complement = 1 / (1 + odds)
        information = odds * complement * complement
        return information, information * (2 * complement - 1)


class _Probit(LinkFunction):
    def compute_probability(self, z: Floats) -> Floats:
        return ndtr(z)

    def compute_density(self, z: Floats) -> Floats:
        return _INVERSE_SQRT_2PI * np.exp(-0.5 * np.minimum(np.abs(z), MAX_EXPONENT) ** 2)

    def _compute_quantile(self, p: float) -> float:
        return NormalDist().inv_cdf(p)

    def compute_loss(self, z: Floats, y: Ints) -> LossDerivatives:
        sign = _LOSS_SIGNS.take(y)
        signed_z = z * sign
        half_square = 0.5 * signed_z * signed_z
        gaussian = _compute_bounded_exp(-half_square)
        scaled_tail = 0.5 * erfcx(np.abs(signed_z) * math.sqrt(0.5))  # The smaller tail over `gaussian`.
        tail = scaled_tail * gaussian
        is_misclassified = signed_z > 0
        loss = np.where(is_misclassified, half_square - np.log(scaled_tail), -np.log1p(-tail))
        hazard = _INVERSE_SQRT_2PI * np.where(is_misclassified, 1 / scaled_tail, gaussian / (1 - tail))
        return LossDerivatives(loss, hazard * sign, (hazard * (hazard - signed_z)).clip(0, 1))


class _Cloglog(LinkFunction):
    def compute_probability(self, z: Floats) -> Floats:
        return -np.expm1(-np.exp(np.minimum(z, MAX_EXPONENT)))

    def compute_density(self, z: Floats) -> Floats:
        z = np.minimum(z, MAX_EXPONENT)
        return cast(Floats, np.exp(z - np.exp(z)))

    def _compute_quantile(self, p: float) -> float:
        return math.log(-math.log1p(-p))

    def compute_loss(self, z: Floats, y: Ints) -> LossDerivatives:
        rate = _compute_bounded_exp(np.minimum(z, MAX_EXPONENT / 4))  # Leaves room to multiply two of them.
        bounded = np.minimum(rate, MAX_EXPONENT)
        odds = np.expm1(bounded)
        hazard = bounded / odds
        # hazard + rate - 1 cancels for a small rate, where its limit is rate / 2.
        second_derivative = hazard * np.maximum(hazard + bounded - 1, bounded / 2)
        is_event = y == 1
        return LossDerivatives(
            np.where(is_event, np.maximum(np.log1p(1 / odds), -z), rate),
            np.where(is_event, -hazard, rate),
            np.where(is_event, second_derivative, rate),
        )


LINK_FUNCTIONS: dict[Link, LinkFunction] = {
    Link.LOGIT: _Logit(),
    Link.PROBIT: _Probit(),
    Link.CLOGLOG: _Cloglog(),
}


def compute_critical_z(level: float) -> float:
    """Return the two-sided normal critical value at confidence `level`: 1.96 for 0.95."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def compute_softmax(linear_predictors: Floats) -> Floats:
    """Return class probabilities from `linear_predictors`; both have shape (classes, rows)."""
    exponentials = np.exp(linear_predictors - linear_predictors.max(axis=0))
    return np.divide(exponentials, exponentials.sum(axis=0), out=exponentials)
