"""A market's margin, and five methods that remove it from the prices."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from logitgui.betting.price import Price
from logitgui.core.arrays import Floats
from logitgui.core.messages import InputError

_ROUNDING_TOLERANCE = 1e-12
_LOG_RANGE = 40.0  # Wide enough for the parameters of any prices that can be offered.


class MarginMethod(StrEnum):
    PROPORTIONAL = "Proportional"
    ADDITIVE = "Additive"
    ODDS_RATIO = "Odds ratio"
    POWER = "Power"
    SHIN = "Shin"


@dataclass(frozen=True, eq=False)
class Book:
    """The implied probabilities of all outcomes of a market."""

    implied: Floats

    @classmethod
    def from_prices(cls, prices: Sequence[Price]) -> Book:
        if len(prices) < 2:
            raise InputError("A market needs prices for at least two outcomes.")
        return cls(np.array([price.probability for price in prices]))

    @property
    def total(self) -> float:
        total = math.fsum(self.implied)
        # Rounding error must not make a fair book an arbitrage.
        return 1.0 if abs(total - 1) < _ROUNDING_TOLERANCE else total

    @property
    def overround(self) -> float:
        return self.total - 1

    @property
    def hold(self) -> float:
        """The fraction of all stakes that the bookmaker keeps when every outcome has the same payout."""
        return 1 - 1 / self.total

    @property
    def ratios(self) -> Floats:
        """Each outcome's implied probability over that of all the others."""
        return self.implied / (math.fsum(self.implied) - self.implied)

    @property
    def stake_fractions(self) -> Floats:
        """The fractions of a stake that give the same return for every outcome."""
        return self.implied / self.total

    @property
    def arbitrage_profit(self) -> float:
        """The profit per unit staked with `stake_fractions`; positive in an arbitrage."""
        return 1 / self.total - 1

    def compute_fair_probabilities(self, method: MarginMethod) -> Floats | None:
        """Return probabilities that sum to 1, or None if `method` has no solution."""
        implied = self.implied
        match method:
            case MarginMethod.PROPORTIONAL:
                return self.stake_fractions
            case MarginMethod.ADDITIVE:
                fair = implied - self.overround / len(implied)
                return fair if fair.min() >= 0 else None
            case MarginMethod.ODDS_RATIO:
                return _bisect_to_unit_sum(
                    lambda log_c: implied / (math.exp(log_c) * (1 - implied) + implied)
                )
            case MarginMethod.POWER:
                return _bisect_to_unit_sum(lambda log_k: implied ** math.exp(log_k))
            case MarginMethod.SHIN:
                if self.total < 1:
                    return None
                return _bisect_to_unit_sum(self._compute_shin_probabilities, 0, 1)

    def _compute_shin_probabilities(self, insider_fraction: float) -> Floats:
        # Shin's formula with a rationalised numerator, which is stable as `insider_fraction` approaches 1.
        squares = self.implied**2 / self.total
        root = np.sqrt(insider_fraction**2 + 4 * (1 - insider_fraction) * squares)
        return 2 * squares / (root + insider_fraction)


def _bisect_to_unit_sum(
    compute_probabilities: Callable[[float], Floats], low: float = -_LOG_RANGE, high: float = _LOG_RANGE
) -> Floats:
    """Bisect on the parameter of the decreasing function `compute_probabilities` until its values sum to 1.

    SciPy is not used because its import would delay the first view.
    """
    for _ in range(60):
        middle = (low + high) / 2
        result = compute_probabilities(middle)
        low, high = (middle, high) if result.sum() > 1 else (low, middle)
    return result
