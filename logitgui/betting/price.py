"""A price and its implied probability, represented as one value."""

import math
from dataclasses import dataclass
from typing import Self

from logitgui.core.invariants import check_invariant
from logitgui.core.messages import InputError

# Within these bounds every calculator's sums and products stay finite.
MAX_AMOUNT = 1e12
MAX_ODDS = 1e9


def _divide_or_infinity(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else math.inf


@dataclass(frozen=True)
class Price:
    """Risk `risk` to win `reward`, which is fair at odds of `risk`:`reward` in favour.

    A pair preserves precision in both tails, where a single probability would round to 1, and represents 0%
    and 100% without infinities.
    """

    risk: float
    reward: float

    def __post_init__(self) -> None:
        sides = self.risk, self.reward
        is_valid = all(0 <= side < math.inf for side in sides) and any(sides)
        check_invariant(is_valid, "risk and reward must be finite, non-negative and not both 0")

    @classmethod
    def from_probability(cls, probability: float) -> Self:
        return cls(probability, max(1 - probability, 0.0))

    @classmethod
    def from_log_odds(cls, log_odds: float) -> Self:
        return cls(math.exp(min(log_odds, 0)), math.exp(-max(log_odds, 0)))

    @property
    def opposite(self) -> Price:
        return Price(self.reward, self.risk)

    @property
    def probability(self) -> float:
        return 1 / self.decimal

    @property
    def odds(self) -> float:
        return _divide_or_infinity(self.risk, self.reward)

    @property
    def log_odds(self) -> float:
        log_risk, log_reward = (math.log(side) if side else -math.inf for side in (self.risk, self.reward))
        return log_risk - log_reward

    @property
    def profit(self) -> float:
        """The profit on a stake of 1: the fractional and the Hong Kong price."""
        return _divide_or_infinity(self.reward, self.risk)

    @property
    def decimal(self) -> float:
        return 1 + self.profit

    @property
    def indonesian(self) -> float:
        return -self.odds if self.risk > self.reward else self.profit

    @property
    def american(self) -> float:
        return 100 * self.indonesian

    @property
    def malay(self) -> float:
        return self.profit if self.risk >= self.reward else -self.odds

    def compute_profit(self, stake: float) -> float:
        return stake and stake * self.profit  # A zero stake gives 0, even at an infinite price.


def check_amounts(*amounts: float) -> None:
    check_invariant(all(0 <= amount <= MAX_AMOUNT for amount in amounts), "an amount must be from 0 to 1e12")


def check_probabilities(*probabilities: float) -> None:
    check_invariant(all(0 <= value <= 1 for value in probabilities), "a probability must be from 0 to 1")


def validate_offer_price(price: Price) -> Price:
    """Return `price`, or raise InputError if it is 0%, 100% or beyond MAX_ODDS."""
    if not (price.risk and price.reward):
        raise InputError("No bet is offered at 0% or 100%.")
    if max(price.odds, price.profit) > MAX_ODDS:
        raise InputError("Prices beyond a billion to one are not supported.")
    return price
