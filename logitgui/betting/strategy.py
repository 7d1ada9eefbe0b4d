"""Select and size bets from probabilities and decimal prices, and settle them in time order."""

from dataclasses import dataclass

import numpy as np

from logitgui.betting.price import check_amounts, check_probabilities
from logitgui.core.arrays import Floats, Ints
from logitgui.core.invariants import check_invariant
from logitgui.core.progress import check_cancelled

_EDGE_TOLERANCE = 1e-12  # Rounding error at a fair price is no edge.


@dataclass(frozen=True)
class Strategy:
    """Stake `fraction` of the Kelly stake if `kelly` is set, otherwise a flat `stake`."""

    min_edge: float = 0.0
    kelly: bool = False
    fraction: float = 0.25
    stake: float = 1.0
    bankroll: float = 100.0
    commission: float = 0.0  # The fraction of a winning bet's profit that is deducted.
    market_weight: float = 0.0  # Of the market's fair probabilities in the blend with the model's.

    def __post_init__(self) -> None:
        check_amounts(self.stake, self.bankroll, self.min_edge)
        check_probabilities(self.fraction, self.commission, self.market_weight)
        check_invariant(self.bankroll, "the bankroll must be above 0")

    def blend_probabilities(self, model: Floats, market: Floats) -> Floats:
        return (1 - self.market_weight) * model + self.market_weight * market if self.market_weight else model

    def deduct_commission(self, prices: Floats) -> Floats:
        return prices - self.commission * (prices - 1)


@dataclass(frozen=True, eq=False)
class Bets:
    """At most one bet for each row, in row order."""

    rows: Ints
    classes: Ints
    net_prices: Floats  # Decimal, after commission.
    edges: Floats


@dataclass(frozen=True, eq=False)
class Settlement:
    """The last axis of each array is the simulation run."""

    stakes: Floats  # Shape (bets, runs).
    bankrolls: Floats  # Shape (times + 1, runs): the initial bankroll, then that after each time.


def remove_margin(prices: Floats) -> Floats:
    """Return proportional fair probabilities for `prices` of shape (rows, classes). NaN fills its row."""
    fair: Floats = 1 / prices / (1 / prices).sum(axis=1, keepdims=True)
    return fair


def select_bets(probabilities: Floats, prices: Floats, strategy: Strategy) -> Bets:
    """Return each row's class of highest edge, where it exceeds `strategy.min_edge`. NaN is never bet on."""
    net_prices = strategy.deduct_commission(prices)
    edges = np.nan_to_num(probabilities * net_prices - 1, nan=-1)
    rows = np.flatnonzero(edges.max(axis=1) > strategy.min_edge + _EDGE_TOLERANCE)
    classes = edges[rows].argmax(axis=1)
    return Bets(rows, classes, net_prices[rows, classes], edges[rows, classes])


def compute_stakes(edges: Floats, net_prices: Floats, bankrolls: Floats, strategy: Strategy) -> Floats:
    """Return simultaneous stakes of shape (bets, runs), scaled so that their sum is at most `bankrolls`."""
    if strategy.kelly:
        fractions = strategy.fraction * edges / (net_prices - 1)
        return np.outer(fractions / max(1, fractions.sum()), bankrolls)
    return np.outer(np.ones(len(edges)), np.minimum(strategy.stake, bankrolls / max(1, len(edges))))


def settle_bets(bets: Bets, boundaries: Ints, returns: Floats, strategy: Strategy) -> Settlement:
    """Settle `bets`, of which those from `boundaries[i]` to `boundaries[i + 1]` are simultaneous.

    `returns` is the profit per unit staked, with shape (bets, runs).
    """
    stakes = np.empty(returns.shape)
    bankrolls = np.full((len(boundaries), returns.shape[1]), float(strategy.bankroll))
    for index in range(len(boundaries) - 1):
        check_cancelled()
        span, bankroll = slice(boundaries[index], boundaries[index + 1]), bankrolls[index]
        stakes[span] = compute_stakes(bets.edges[span], bets.net_prices[span], bankroll, strategy)
        remainder = bankroll + (stakes[span] * returns[span]).sum(axis=0)
        # Losing the whole bankroll may leave rounding error. The upper limit prevents overflow.
        bankrolls[index + 1] = np.minimum(remainder * (remainder > 1e-12 * bankroll), 1e150)
    return Settlement(stakes, bankrolls)


def compute_drawdowns(bankrolls: Floats) -> Floats:
    """Return each of `bankrolls` as a fall from the highest so far, as a fraction of that peak."""
    return 1 - bankrolls / np.maximum.accumulate(bankrolls)
