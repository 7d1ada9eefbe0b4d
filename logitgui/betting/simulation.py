"""Monte Carlo simulation of a repeated bet.

A run's bankroll depends only on its bet count and win count. Runs are therefore stored as win counts and
advanced in blocks of bets; only runs that can be ruined within a block are evaluated bet by bet.
"""

import math
from dataclasses import dataclass

import numpy as np

from logitgui.betting.price import Price
from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.formatting import format_count
from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled

MAX_RUNS = 100_000
MAX_BETS = 100_000
MAX_DRAWS = 1_000_000_000
QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)

_PATH_POINT_COUNT = 100  # Points along each drawn path.
_EXAMPLE_COUNT = 8
_BLOCK_SIZE = 1 << 18  # Draws per block, sized to stay in the CPU cache.
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class FixedStake:
    """The same amount on every bet. A run is ruined when its bankroll is below `stake`."""

    bankroll: float
    stake: float

    @property
    def fraction(self) -> float:
        return self.stake / self.bankroll

    def compute_increments(self, price: Price) -> tuple[float, float, float]:
        """Return the win increment, loss decrement and maximum drawdown before ruin, in stakes."""
        return price.profit, 1, self.bankroll / self.stake - 1 + _TOLERANCE if self.stake else math.inf

    def to_bankroll(self, level: Floats) -> Floats:
        return np.maximum(self.bankroll + self.stake * level, 0)


@dataclass(frozen=True)
class ProportionalStake:
    """The same fraction of the current bankroll on every bet. Ruin is falling to `ruin` times the start."""

    bankroll: float
    fraction: float
    ruin: float

    @property
    def stake(self) -> float:
        """The stake of the first bet."""
        return self.fraction * self.bankroll

    def compute_increments(self, price: Price) -> tuple[float, float, float]:
        """Return the win increment, loss decrement and maximum drawdown before ruin, in log bankroll."""
        remaining = max(1 - self.fraction, math.ulp(0))
        max_drawdown = max(-math.log(self.ruin) - _TOLERANCE, 0) if self.ruin else math.inf
        return math.log1p(self.fraction * price.profit), -math.log(remaining), max_drawdown

    def to_bankroll(self, level: Floats) -> Floats:
        with np.errstate(over="ignore"):  # A long run with a large edge overflows.
            return self.bankroll * np.exp(level)


@dataclass(frozen=True, eq=False)
class QuantileBands:
    """A time series over the runs: one row per value of QUANTILES, and one per example run."""

    quantiles: Floats
    examples: Floats


@dataclass(frozen=True, eq=False)
class Simulation:
    bet_counts: Ints  # The bet count at each point of the bands, from 0.
    bankroll: QuantileBands  # A ruined run stays at its final bankroll.
    average: QuantileBands  # Profit per unit staked so far, ignoring ruin.
    loss_fraction: float
    ruin_fraction: float


@dataclass(frozen=True)
class SimulationSize:
    run_count: int
    bet_count: int

    def validate_range(self) -> None:
        if not 1 <= self.run_count <= MAX_RUNS:
            raise InputError(f"Simulate from 1 to {format_count(MAX_RUNS, 'run')}.")
        if not 1 <= self.bet_count <= MAX_BETS:
            raise InputError(f"A run has from 1 to {format_count(MAX_BETS, 'bet')}.")
        if self.run_count * self.bet_count > MAX_DRAWS:
            raise InputError(f"Runs times bets may be at most {format_count(MAX_DRAWS)}. Lower one of them.")


class _SimulationState:
    """All runs after `bet_count` bets.

    A level is a bankroll's gain, in the units of the plan's increments.
    """

    def __init__(
        self, run_count: int, win_increment: float, loss_decrement: float, max_drawdown: float
    ) -> None:
        self.win_increment = win_increment
        self.loss_decrement = loss_decrement
        self.max_drawdown = max_drawdown
        self.bet_count = 0
        self.wins = np.zeros(run_count, np.int32)
        self.active = np.full(run_count, max_drawdown >= 0)
        self.final_level = np.zeros(run_count)

    def _compute_level(self, wins: Ints, bet_count: int | Ints) -> Floats:
        return wins * (self.win_increment + self.loss_decrement) - bet_count * self.loss_decrement

    def compute_levels(self) -> Floats:
        return np.where(self.active, self._compute_level(self.wins, self.bet_count), self.final_level)

    def settle_bets(self, won: Bools) -> None:
        """Settle a block of at most 255 bets. `won` has shape (bets, runs)."""
        bet_counts = self.bet_count + np.arange(1, len(won) + 1)
        # Fewer wins than this after each bet is ruin.
        shortfall = np.maximum(bet_counts * self.loss_decrement - self.max_drawdown, 0)
        min_wins = np.ceil(shortfall / ((self.win_increment + self.loss_decrement) or 1)).astype(np.int32)
        new_wins = won.view(np.uint8).sum(axis=0, dtype=np.uint8)
        at_risk = np.flatnonzero(self.active & (self.wins < min_wins[-1]))
        if len(at_risk):
            wins = self.wins[at_risk] + won[:, at_risk].cumsum(axis=0, dtype=np.int32)
            below_minimum = wins < min_wins[:, None]
            ruined = np.flatnonzero(below_minimum.any(axis=0))
            ruin_indices = below_minimum[:, ruined].argmax(axis=0)
            self.final_level[at_risk[ruined]] = self._compute_level(
                wins[ruin_indices, ruined], bet_counts[ruin_indices]
            )
            self.active[at_risk[ruined]] = False
        self.wins += new_wins
        self.bet_count += len(won)


def _draw_outcomes(generator: np.random.PCG64, probability: float, bet_count: int, run_count: int) -> Bools:
    # Each bet uses 32 random bits: twice as fast as floats, and exact to 1 in 4 billion.
    draw_count = bet_count * run_count
    random_integers = generator.random_raw((draw_count + 1) // 2).view(np.uint32)[:draw_count]
    return random_integers.reshape(bet_count, run_count) < round(probability * 2**32)


def _summarize_runs(values: Floats | Ints) -> Floats:
    """Return the quantiles of `values`, then the example runs. Sorting is faster than `np.quantile`."""
    indices = [math.ceil(quantile * len(values)) - 1 for quantile in QUANTILES]
    return np.concatenate([np.sort(values)[indices], values[:_EXAMPLE_COUNT]], dtype=np.float64)


def _build_bands(summaries: Floats) -> QuantileBands:
    return QuantileBands(summaries[: len(QUANTILES)], summaries[len(QUANTILES) :])


def simulate_bets(
    probability: float, price: Price, plan: FixedStake | ProportionalStake, size: SimulationSize, seed: int
) -> Simulation:
    """Simulate repeated bets at `price`, each won with `probability` and staked according to `plan`."""
    size.validate_range()
    run_count, bet_count = size.run_count, size.bet_count
    generator = np.random.PCG64(seed)
    state = _SimulationState(run_count, *plan.compute_increments(price))
    record_points = np.unique(np.linspace(0, bet_count, _PATH_POINT_COUNT + 1).round().astype(np.int64))
    levels, wins = [], []
    for record_point in record_points.tolist():
        while state.bet_count < record_point:
            check_cancelled(state.bet_count / bet_count)
            block_size = min(record_point - state.bet_count, _BLOCK_SIZE // run_count, 255)
            state.settle_bets(_draw_outcomes(generator, probability, block_size, run_count))
        levels.append(_summarize_runs(state.compute_levels()))
        wins.append(_summarize_runs(state.wins))
    win_fractions = np.transpose(wins) / np.where(record_points > 0, record_points, np.nan)
    return Simulation(
        bet_counts=record_points,
        bankroll=_build_bands(plan.to_bankroll(np.transpose(levels))),
        average=_build_bands(win_fractions * price.decimal - 1),
        loss_fraction=float(np.mean(state.compute_levels() < -_TOLERANCE)) if plan.stake else 0.0,
        ruin_fraction=float(np.mean(~state.active)),
    )
