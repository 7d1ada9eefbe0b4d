"""Apply a staking strategy to a history, and measure the result against the market and against chance."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
lazy from scipy.special import stdtrit

from logitgui.analysis.backtest.history import History
from logitgui.betting.strategy import (
    Bets,
    Strategy,
    compute_drawdowns,
    remove_margin,
    select_bets,
    settle_bets,
)
from logitgui.core.arrays import Floats, Ints

MIN_INTERVAL_TIME_COUNT = 20  # With fewer distinct times, the normal approximation is unreliable.

_MIN_PROBABILITY = 1e-15
_NULL_RUN_COUNTS = 200, 1000  # The limits. Long histories use fewer runs, to bound the memory.
_NULL_CELL_COUNT = 3_000_000
_EDGE_BIN_COUNT = 5


class Estimate(NamedTuple):
    """A value and its confidence limits, which are NaN if there are too few distinct times."""

    value: float
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True, eq=False)
class Backtest:
    """Arrays that are not described otherwise have one value for each of `bets`."""

    history: History
    strategy: Strategy
    probabilities: Floats  # The blend, with shape (scored rows, classes).
    log_loss: float
    market_log_loss: float
    log_loss_difference: Estimate  # Negative if the model predicts better than the market.
    bets: Bets
    boundaries: Ints  # The index of the first bet of each distinct time, then the bet count.
    stakes: Floats  # Zero once the bankroll is lost.
    returns: Floats  # The profit per unit staked.
    bankrolls: Floats  # The initial bankroll, then that after each distinct time.
    roi: Estimate
    closing_values: Floats  # NaN without closing prices.
    closing_line_value: Estimate

    @property
    def placed_indices(self) -> Ints:
        return np.flatnonzero(self.stakes)

    @property
    def bet_count(self) -> int:
        return len(self.placed_indices)

    @property
    def turnover(self) -> float:
        return float(self.stakes.sum())

    @property
    def profit(self) -> float:
        return float(self.stakes @ self.returns)

    @property
    def claimed_edge(self) -> float:
        """The stake-weighted mean edge, which is the ROI that the model expects."""
        return float(self.stakes @ self.bets.edges) / self.turnover if self.bet_count else math.nan

    @property
    def max_drawdown(self) -> float:
        return float(compute_drawdowns(self.bankrolls).max())

    @property
    def claims_edge(self) -> bool:
        """Whether either one-sided test rejects chance. Each has half of the significance level."""
        return self.log_loss_difference.high < 0 or self.roi.low > 0


def estimate_mean(
    values: Floats,
    times: Floats,
    level: float,
    weights: Floats | None = None,
    null_variances: Floats | None = None,
) -> Estimate:
    """Return the weighted mean of `values`, with a t interval that is clustered by `times`.

    `null_variances` gives each value's variance without an edge. It bounds the standard error from below,
    because a run of winning favourites has almost no sample variance.
    """
    weights = np.ones(len(values)) if weights is None else weights
    if not weights.any():
        return Estimate(math.nan)
    weights = weights / weights.sum()
    mean, time_count = float(weights @ values), len(np.unique(times[weights > 0]))
    if time_count < MIN_INTERVAL_TIME_COUNT:
        return Estimate(mean)
    totals = np.bincount(np.unique(times, return_inverse=True)[1], weights * (values - mean))
    variance = float(totals @ totals) * time_count / (time_count - 1)
    if null_variances is not None:
        variance = max(variance, float(weights**2 @ null_variances))
    margin = float(stdtrit(time_count - 1, (1 + level) / 2)) * math.sqrt(variance)
    return Estimate(mean, mean - margin, mean + margin)


def evaluate_strategy(history: History, strategy: Strategy) -> Backtest:
    """Bet on `history` by `strategy`, with no refit. Intervals have the confidence level of the model."""
    level, market = history.analysis.spec.level, remove_margin(history.prices)
    probabilities = strategy.blend_probabilities(history.probabilities, market)
    observed = np.arange(len(history.y)), history.y
    losses = -np.log(np.maximum(probabilities[observed], _MIN_PROBABILITY))
    market_losses = -np.log(market[observed])
    bets = select_bets(probabilities, history.prices, strategy)
    times = history.times[bets.rows]
    boundaries = np.append(np.unique(times, return_index=True)[1], len(times))
    returns = bets.net_prices * (bets.classes == history.y[bets.rows]) - 1
    settlement = settle_bets(bets, boundaries, returns[:, None], strategy)
    stakes = settlement.stakes[:, 0]
    selected = bets.rows, bets.classes
    closing_values = history.prices[selected] * remove_margin(history.closing_prices)[selected] - 1
    has_closing = np.isfinite(closing_values) & (stakes > 0)
    return Backtest(
        history,
        strategy,
        probabilities,
        float(losses.mean()),
        float(market_losses.mean()),
        estimate_mean(losses - market_losses, history.times, level),
        bets,
        boundaries,
        stakes,
        returns,
        settlement.bankrolls[:, 0],
        estimate_mean(returns, times, level, stakes, bets.net_prices - 1),
        closing_values,
        estimate_mean(closing_values[has_closing], times[has_closing], level),
    )


def simulate_null_range(backtest: Backtest) -> Floats:
    """Return bankroll quantiles if the same bets won at the market's fair probabilities.

    The result has shape (3, len(`backtest.bankrolls`)): the lower limit, the median and the upper limit.
    """
    bets, spec = backtest.bets, backtest.history.analysis.spec
    run_count = int(np.clip(_NULL_CELL_COUNT // max(1, len(bets.rows)), *_NULL_RUN_COUNTS))
    fair = remove_margin(backtest.history.prices)[bets.rows, bets.classes]
    has_won = np.random.default_rng(spec.seed).random((len(fair), run_count)) < fair[:, None]
    returns = bets.net_prices[:, None] * has_won - 1
    bankrolls = settle_bets(bets, backtest.boundaries, returns, backtest.strategy).bankrolls
    quantiles: Floats = np.quantile(bankrolls, [(1 - spec.level) / 2, 0.5, (1 + spec.level) / 2], axis=1)
    return quantiles


def bin_returns_by_edge(backtest: Backtest) -> list[tuple[float, Estimate]]:
    """Return the mean claimed edge and the mean return per unit staked, for equal bins of bets by edge."""
    bets, history, placed = backtest.bets, backtest.history, backtest.placed_indices
    bin_count = int(np.clip(len(placed) // (2 * MIN_INTERVAL_TIME_COUNT), 1, _EDGE_BIN_COUNT))
    level, times, variances = history.analysis.spec.level, history.times[bets.rows], bets.net_prices - 1
    return [
        (
            float(bets.edges[indices].mean()),
            estimate_mean(backtest.returns[indices], times[indices], level, None, variances[indices]),
        )
        for indices in np.array_split(placed[np.argsort(bets.edges[placed])], bin_count)
        if len(indices)
    ]
