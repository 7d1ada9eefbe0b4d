"""Expected value: of any game, of one bet, and of a yes-or-no decision."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from logitgui.betting.price import Price, check_probabilities
from logitgui.core.formatting import format_exact
from logitgui.core.messages import InputError

# Smaller relative differences are rounding error and are treated as 0.
RELATIVE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class ProbabilityEstimate:
    """A probability. An estimate from a model names its `source` and may have an `interval`."""

    value: float
    source: str = ""
    interval: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        check_probabilities(self.value, *self.interval or ())

    @classmethod
    def from_model(
        cls, value: float, source: str, low: float = math.nan, high: float = math.nan
    ) -> ProbabilityEstimate:
        """Create an estimate. It has no interval if `low` or `high` is NaN, as for a penalised fit."""
        return cls(float(value), source, (float(low), float(high)) if low <= high else None)

    @property
    def opposite(self) -> ProbabilityEstimate:
        interval = self.interval and (1 - self.interval[1], 1 - self.interval[0])
        return ProbabilityEstimate(1 - self.value, self.source, interval)


@dataclass(frozen=True)
class GameValue:
    expected: float  # After paying the stake.
    standard_deviation: float
    fair_stake: float
    loss_probability: float


def check_total(probabilities: Sequence[float]) -> None:
    total = math.fsum(probabilities)
    if abs(total - 1) > 1e-9:
        raise InputError(f"The probabilities sum to {format_exact(round(100 * total, 8))}%, not 100%.")


def evaluate_game(probabilities: Sequence[float], payoffs: Sequence[float], stake: float = 0) -> GameValue:
    """Evaluate paying `stake` for a game that ends in exactly one of `payoffs`."""
    check_total(probabilities)
    outcomes = list(zip(probabilities, payoffs, strict=True))
    mean = math.fsum(probability * payoff for probability, payoff in outcomes)
    tolerance = RELATIVE_TOLERANCE * math.fsum(probability * abs(payoff) for probability, payoff in outcomes)
    variance = math.fsum(probability * (payoff - mean) ** 2 for probability, payoff in outcomes)
    return GameValue(
        expected=mean - stake if abs(mean - stake) > tolerance else 0.0,
        standard_deviation=math.sqrt(variance),
        fair_stake=mean if abs(mean) > tolerance else 0.0,
        loss_probability=math.fsum(probability for probability, payoff in outcomes if payoff < stake),
    )


def compute_edge(probability: float, price: Price) -> float:
    """Return the expected profit per unit staked."""
    profit = probability * price.decimal - 1
    return profit if abs(profit) > RELATIVE_TOLERANCE else 0.0


def compute_break_even_probability(
    true_positive: float, false_positive: float, false_negative: float = 0, true_negative: float = 0
) -> float:
    """Return the probability above which a positive decision pays. Each argument is a gain (0 for no bet)."""
    false_positive_regret = true_negative - false_positive
    return false_positive_regret / (false_positive_regret + true_positive - false_negative)
