"""Stake sizing. The Kelly fraction of a bankroll maximizes its growth rate."""

from dataclasses import dataclass

import numpy as np

from logitgui.betting.price import Price, check_amounts, check_probabilities
from logitgui.betting.simulation import FixedStake, ProportionalStake
from logitgui.betting.value import compute_edge
from logitgui.core.arrays import Floats
from logitgui.core.invariants import check_invariant


@dataclass(frozen=True)
class Staking:
    """Stake `fraction` of the Kelly stake if `kelly` is set, otherwise a fixed `amount`."""

    bankroll: float = 1000.0
    kelly: bool = True
    fraction: float = 0.5
    ruin: float = 0.1
    amount: float = 50.0

    def __post_init__(self) -> None:
        check_amounts(self.bankroll, self.amount)
        check_probabilities(self.fraction, self.ruin)
        check_invariant(self.bankroll, "the bankroll must be above 0")

    def build_plan(self, probability: float, price: Price) -> FixedStake | ProportionalStake:
        if self.kelly:
            fraction = self.fraction * compute_kelly_fraction(probability, price)
            return ProportionalStake(self.bankroll, fraction, self.ruin)
        return FixedStake(self.bankroll, self.amount)


def compute_kelly_fraction(probability: float, price: Price) -> float:
    """Return (pd - 1) / (d - 1), computed so that it is exactly 1 at p = 1; return 0 without an edge."""
    return probability - (1 - probability) / price.profit if compute_edge(probability, price) > 0 else 0.0


def compute_growth(probability: float, price: Price, fractions: Floats) -> Floats:
    """Return the geometric mean growth per bet for each staked bankroll fraction in `fractions`."""
    factors: Floats = (1 + fractions * price.profit) ** probability * (1 - fractions) ** (1 - probability)
    return factors - 1


def compute_growth_curve(
    probability: float, price: Price, staked_fraction: float = 0
) -> tuple[Floats, Floats]:
    """Return fractions and their growth, from 0 to beyond `staked_fraction` and the overbetting point."""
    kelly_fraction = compute_kelly_fraction(probability, price)
    end = max(min(2.5 * kelly_fraction, (3 + kelly_fraction) / 4) or 0.25, min(1.2 * staked_fraction, 1))
    fractions = np.linspace(0, end, 121, dtype=np.float64)
    return fractions, compute_growth(probability, price, fractions)
