"""Expected winnings over a grid: of the two sides' bets, or of probability and price."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from logitgui.betting.value import RELATIVE_TOLERANCE
from logitgui.core.arrays import Floats
from logitgui.core.formatting import format_count
from logitgui.core.messages import InputError

MAX_AXIS_VALUES = 1000

type Cell = tuple[int, int]  # Row, column.


class Side(StrEnum):
    PLAYER = "Player"
    DEALER = "Dealer"


class GridLayout(StrEnum):
    BETS = "Bet by bet"
    PRICES = "Probability by price"


@dataclass(frozen=True)
class AxisRange:
    """Evenly spaced values from `first` up to at most `last`."""

    first: float
    last: float
    step: float

    def validate_range(self) -> None:
        if self.step <= 0:
            raise InputError("The step must be above zero.")
        if self.last < self.first:
            raise InputError("The range ends below its start.")
        if self.step < 1e-12 * max(self.last, 1000):
            raise InputError(f"The step {self.step:g} is too small to give distinct values.")
        if self._interval_count >= MAX_AXIS_VALUES:
            raise InputError(
                f"A side of the grid holds at most {format_count(MAX_AXIS_VALUES, 'value')}. "
                "Take a larger step or a shorter range."
            )

    @property
    def _interval_count(self) -> float:
        return (self.last - self.first) / self.step * (1 + 1e-9)  # So that 0.1 to 0.3 by 0.1 reaches 0.3.

    def compute_values(self) -> Floats:
        self.validate_range()
        indices = np.arange(math.floor(self._interval_count) + 1.0)
        return np.minimum(self.first + self.step * indices, self.last)

    def to_indices(self, values: Floats) -> Floats:
        """Convert `values` to fractional indices along this axis."""
        return (values - self.first) / self.step


@dataclass(frozen=True)
class Wager:
    """The player wins `gain` with `probability`, and otherwise loses `loss`."""

    probability: float
    gain: float
    loss: float


@dataclass(frozen=True, eq=False)
class WinningsGrid:
    layout: GridLayout
    side: Side
    rows: Floats
    columns: Floats
    wagers: tuple[Floats, Floats, Floats]  # Wager's three fields, which broadcast to the grid.
    fair_line: tuple[Floats, Floats]  # Zero expected winnings, as fractional row and column indices.

    @cached_property
    def winnings(self) -> Floats:
        probability, gain, loss = self.wagers
        expected_gain, expected_loss = probability * gain, (1 - probability) * loss
        winnings = (
            expected_gain - expected_loss if self.side is Side.PLAYER else expected_loss - expected_gain
        )
        winnings[np.abs(winnings) <= RELATIVE_TOLERANCE * expected_loss] = 0  # A fair cell is 0, not 1e-16.
        return winnings

    @cached_property
    def best_cell(self) -> Cell:
        return divmod(int(self.winnings.argmax()), len(self.columns))

    @cached_property
    def worst_cell(self) -> Cell:
        return divmod(int(self.winnings.argmin()), len(self.columns))

    @property
    def max_abs_winnings(self) -> float:
        """The largest absolute expected win or loss."""
        return float(max(self.winnings[self.best_cell], -self.winnings[self.worst_cell]))

    def get_wager(self, cell: Cell) -> Wager:
        return Wager(*(float(np.broadcast_to(part, self.winnings.shape)[cell]) for part in self.wagers))


def build_bet_grid(
    probability: float, dealer_bets: AxisRange, player_bets: AxisRange, side: Side
) -> WinningsGrid:
    """Build a grid by the dealer's bet (rows) and the player's bet (columns).

    The player wins the dealer's bet with `probability`, and otherwise loses their own.
    """
    rows, columns = dealer_bets.compute_values(), player_bets.compute_values()
    wagers = np.array(probability), rows[:, None], columns[None, :]
    # The fair line passes through bets of 0, and these distances along it lie beyond the grid.
    distances = 2 * (rows[-1] + columns[-1] + dealer_bets.step + player_bets.step) * np.array([-1, 1])
    fair_line = (
        dealer_bets.to_indices((1 - probability) * distances),
        player_bets.to_indices(probability * distances),
    )
    return WinningsGrid(GridLayout.BETS, side, rows, columns, wagers, fair_line)


def build_price_grid(
    stake: float, probabilities: AxisRange, decimal_prices: AxisRange, side: Side
) -> WinningsGrid:
    """Build a grid for a bet of `stake` by win probability (rows) and decimal price (columns)."""
    rows, columns = probabilities.compute_values(), decimal_prices.compute_values()
    wagers = rows[:, None], stake * (columns[None, :] - 1), np.array(stake)
    margin = decimal_prices.step / 2
    prices = np.geomspace(max(1, columns[0] - margin), columns[-1] + margin, 200, dtype=np.float64)
    fair_line = probabilities.to_indices(1 / prices), decimal_prices.to_indices(prices)
    return WinningsGrid(GridLayout.PRICES, side, rows, columns, wagers, fair_line)
