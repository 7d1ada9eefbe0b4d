"""Combined bets: parlays and hedges."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from logitgui.betting.price import Price
from logitgui.core.messages import InputError

_MAX_PARLAY_PRICE = 1e100


def compute_parlay_price(legs: Sequence[Price]) -> Price:
    """Return the price of all `legs` winning. Its probability assumes independent legs."""
    if not legs:
        raise InputError("Enter a price for at least one leg.")
    decimal = math.prod(leg.decimal for leg in legs)
    if decimal > _MAX_PARLAY_PRICE:
        raise InputError(f"The parlay's decimal price exceeds {_MAX_PARLAY_PRICE:g}. Remove some legs.")
    return Price(1, decimal - 1)


@dataclass(frozen=True)
class Hedge:
    """A stake on the opposite outcome, and the profit of both bets together."""

    stake: float
    if_first_wins: float
    if_hedge_wins: float


@dataclass(frozen=True)
class HedgeStrategies:
    unhedged: Hedge
    stake_back: Hedge  # Breaks even if the first bet loses.
    equal_profit: Hedge
    overhedged: Hedge  # 1.5 times the larger of the two stakes above.


def compute_hedges(stake: float, original_price: Price, opposite_price: Price) -> HedgeStrategies:
    """Return hedges at `opposite_price` for a bet of `stake` at `original_price`."""

    def build_hedge(hedge_stake: float) -> Hedge:
        return Hedge(
            hedge_stake,
            stake * original_price.profit - hedge_stake,
            hedge_stake * opposite_price.profit - stake,
        )

    stake_back = stake / opposite_price.profit
    equal_profit_stake = stake * original_price.decimal / opposite_price.decimal
    return HedgeStrategies(
        build_hedge(0),
        build_hedge(stake_back),
        build_hedge(equal_profit_stake),
        build_hedge(1.5 * max(stake_back, equal_profit_stake)),
    )
