import numpy as np
import pytest
from pytest import approx
from scipy.stats import binom

from logitgui.betting.price import Price
from logitgui.betting.simulation import (
    QUANTILES,
    FixedStake,
    ProportionalStake,
    SimulationSize,
    simulate_bets,
)
from logitgui.core.messages import InputError
from logitgui.core.progress import Progress, TaskCancelledError

EVENS = Price(1, 1)


def test_a_seed_fixes_the_result():
    first, repeated, other = (
        simulate_bets(0.5, EVENS, FixedStake(100, 1), SimulationSize(50, 70), seed) for seed in (1, 1, 2)
    )
    assert np.array_equal(first.bankroll.examples, repeated.bankroll.examples)
    assert not np.array_equal(first.bankroll.examples, other.bankroll.examples)


def test_without_ruin_the_quantiles_are_binomial():
    result = simulate_bets(
        0.55, Price(1, 1.1), ProportionalStake(1000, 0.07, 0), SimulationSize(40_000, 50), seed=1
    )
    wins = binom.ppf(QUANTILES, 50, 0.55)
    assert result.bankroll.quantiles[:, -1] == approx(1000 * 1.077**wins * 0.93 ** (50 - wins))
    assert result.average.quantiles[:, -1] == approx(wins / 50 * 2.1 - 1)
    assert result.loss_fraction == approx(binom.cdf(24, 50, 0.55), abs=0.008)
    assert result.ruin_fraction == 0


def test_gamblers_ruin():
    result = simulate_bets(0.6, EVENS, FixedStake(30, 10), SimulationSize(20_000, 1000), seed=1)
    assert result.ruin_fraction == approx((0.4 / 0.6) ** 3, abs=0.01)
    assert result.bankroll.quantiles[0, -1] == 0


@pytest.mark.parametrize("plan", [FixedStake(100, 15), ProportionalStake(100, 0.3, 0.25)])
def test_runs_match_a_bet_by_bet_simulation(plan):
    run_count, bet_count = 200, 730
    won = (
        np.random.PCG64(3)
        .random_raw(run_count * bet_count // 2)
        .view(np.uint32)
        .reshape(bet_count, run_count)
        < 2**31
    )
    is_fixed = isinstance(plan, FixedStake)
    bankrolls = np.full(run_count, 100.0)
    for results in won:
        stakes = (
            np.where(bankrolls >= 15, 15, 0) if is_fixed else np.where(bankrolls > 25, 0.3 * bankrolls, 0)
        )
        bankrolls += np.where(results, 1.25 * stakes, -stakes)
    result = simulate_bets(0.5, Price(1, 1.25), plan, SimulationSize(run_count, bet_count), seed=3)
    assert result.bankroll.examples[:, -1] == approx(bankrolls[:8])
    assert result.loss_fraction == np.mean(bankrolls < 100)
    assert result.ruin_fraction == np.mean(bankrolls < 15 if is_fixed else bankrolls <= 25)


@pytest.mark.parametrize(
    ("probability", "plan", "end", "ruined"),
    [
        (1, ProportionalStake(1, 1, 0.1), np.inf, 0),
        (0, FixedStake(100, 10), 0, 1),
        (0.3, ProportionalStake(100, 0, 0.1), 100, 0),
        (0.3, FixedStake(100, 0), 100, 0),
        (0.9, FixedStake(5, 10), 5, 1),
    ],
)
def test_limits(probability, plan, end, ruined):
    result = simulate_bets(probability, EVENS, plan, SimulationSize(3, 2000), seed=0)
    assert result.bankroll.quantiles[:, -1].tolist() == [end] * 5
    assert (result.ruin_fraction, result.loss_fraction) == (ruined, end == 0)


@pytest.mark.parametrize(
    ("run_count", "bet_count"), [(0, 10), (100_001, 10), (10, 100_001), (100_000, 100_000)]
)
def test_a_size_past_the_limits_is_refused(run_count, bet_count):
    with pytest.raises(InputError, match="00,000"):
        simulate_bets(0.5, EVENS, FixedStake(100, 1), SimulationSize(run_count, bet_count), seed=0)


def test_it_can_be_cancelled():
    with pytest.raises(TaskCancelledError):
        Progress(cancelled=True).run_task(
            lambda: simulate_bets(0.5, EVENS, FixedStake(100, 1), SimulationSize(10, 10), seed=0)
        )
