"""The back-test against statsmodels refit loops and written-out arithmetic."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.backtest import walk_forward
from logitgui.analysis.backtest.evaluation import estimate_mean, evaluate_strategy, simulate_null_range
from logitgui.analysis.backtest.fixtures import price_fixtures
from logitgui.analysis.backtest.history import build_history
from logitgui.analysis.backtest.notices import build_row_notices, build_validity_warnings
from logitgui.analysis.backtest.prices import read_prices
from logitgui.analysis.backtest.settings import BacktestSettings
from logitgui.analysis.backtest.suggestions import resolve_settings
from logitgui.analysis.spec import ModelSpec
from logitgui.betting.strategy import Strategy
from logitgui.core.messages import InputError
from logitgui.core.progress import Progress, TaskCancelledError
from logitgui.data.coding import ColumnCoding
from logitgui.data.reading import read_file
from logitgui.stats.options import FitMethod, Link
from tests.tables import to_dataset
from tools.simulate_league import simulate_league

PREDICTORS = ("form_gap", "rest_gap")
OPENING_NAMES = ["B365A", "B365D", "B365H"]
ORDERED_RESULT = ColumnCoding("FTR", level_order=("A", "D", "H"))


@pytest.fixture
def league():
    """One season on 25 dates, in random row order."""
    frame = simulate_league(1, seed=3)
    frame["Date"] = frame["Date"].rank(method="dense") // 4.01
    return frame.sample(frac=1, random_state=0).reset_index(drop=True)


def run_history(frame, min_training_rows=60, prices=None, predictors=PREDICTORS, **spec_fields):
    analysis = run_analysis(to_dataset(frame), ModelSpec("FTR", predictors=predictors, **spec_fields))
    settings = BacktestSettings(prices=prices, min_training_rows=min_training_rows)
    return build_history(analysis, resolve_settings(analysis, settings))


def test_probabilities_match_a_refit_on_earlier_rows(league):
    history = run_history(league)
    x, y = sm.add_constant(league[list(PREDICTORS)]), pd.factorize(league["FTR"], sort=True)[0]
    assert history.times[0] == min(time for time in league["Date"] if (league["Date"] < time).sum() >= 60)
    for time in np.unique(history.times)[::5]:
        is_earlier, rows = league["Date"] < time, history.rows[history.times == time]
        expected = sm.MNLogit(y[is_earlier], x[is_earlier]).fit(disp=0).predict(x.iloc[rows])
        assert history.probabilities[history.times == time] == approx(expected.to_numpy(), abs=1e-6)


@pytest.mark.parametrize(
    "fields", [{}, {"method": FitMethod.RIDGE}, {"ordinal": True, "codings": (ORDERED_RESULT,)}]
)
def test_no_row_sees_its_own_time_or_a_later_one(league, fields):
    before = run_history(league, 250, **fields)
    league.loc[league["Date"] >= 20, "FTR"] = "D"
    after = run_history(league, 250, **fields)
    is_unaffected = before.times <= 20
    assert after.probabilities[is_unaffected] == approx(before.probabilities[is_unaffected], abs=1e-6)
    assert np.abs(after.probabilities - before.probabilities)[~is_unaffected].max(axis=1).min() > 1e-3


@pytest.mark.parametrize("link", [Link.LOGIT, Link.PROBIT])
def test_the_fast_path_agrees_with_full_refits_as_levels_and_columns_appear(league, monkeypatch, link):
    league["FTR"] = np.where(league["FTR"] == "H", "H", "A")
    league["venue"] = np.where(league["Date"] < 12, league.index % 2, league.index % 3).astype(str)
    league["late_signal"] = np.where(league["Date"] < 8, 0, league.index % 5)
    league["weight"] = 1 + league.index % 7 // 4
    fields = {"predictors": (*PREDICTORS, "venue", "late_signal"), "weights": "weight", "link": link}
    prices = ("A", "B365A"), ("H", "B365H")
    fast = run_history(league, prices=prices, **fields)
    monkeypatch.setattr(walk_forward, "has_fixed_span", lambda _: False)
    assert fast.probabilities == approx(run_history(league, prices=prices, **fields).probabilities, abs=1e-6)
    assert list(fast.walk.failure_counts.values()) == [
        ((league["Date"] == 12) & (league["venue"] == "2")).sum()
    ]


@pytest.mark.parametrize(
    "strategy",
    [
        Strategy(min_edge=0.05),
        Strategy(stake=9),
        Strategy(kelly=True, fraction=0.1, commission=0.05, market_weight=0.3),
        Strategy(kelly=True, fraction=1),
    ],
)
def test_settlement_follows_the_definition(league, strategy):
    history = run_history(league)
    bankrolls, turnover, weight = [100], 0, strategy.market_weight
    for time in np.unique(history.times):
        bets = []
        for index in np.flatnonzero(history.times == time):
            prices = league.loc[history.rows[index], OPENING_NAMES].to_numpy(float)
            blend = (1 - weight) * history.probabilities[index] + weight / prices / sum(1 / prices)
            profits = (prices - 1) * (1 - strategy.commission)
            edges = blend * (1 + profits) - 1
            if edges[best := edges.argmax()] > strategy.min_edge:
                kelly_stake = strategy.fraction * edges[best] / profits[best] * bankrolls[-1]
                unit_return = profits[best] if best == history.y[index] else -1
                bets.append((kelly_stake if strategy.kelly else strategy.stake, unit_return))
        total = sum(stake for stake, _ in bets)
        scale = min(1, bankrolls[-1] / total) if total else 0
        turnover += scale * total
        bankrolls.append(bankrolls[-1] + scale * sum(stake * unit_return for stake, unit_return in bets))
    result = evaluate_strategy(history, strategy)
    assert (result.turnover, result.profit) == approx((turnover, bankrolls[-1] - 100))
    assert result.max_drawdown == approx(
        max(1 - value / max(bankrolls[: i + 1]) for i, value in enumerate(bankrolls))
    )


def test_the_interval_is_clustered_by_time():
    generator = np.random.default_rng(0)
    times = generator.integers(0, 30, 200).astype(float)
    values, weights = generator.normal(size=200) + times % 2, generator.random(200)
    fit = sm.WLS(values, np.ones(200), weights).fit(
        cov_type="cluster", cov_kwds={"groups": times}, use_t=True
    )
    assert estimate_mean(values, times, 0.9, weights) == approx((*fit.params, *fit.conf_int(0.1)[0]))


def test_a_run_of_winning_favourites_is_no_evidence():
    profits = np.full(25, 0.05)  # 25 wins in a row at a fair 1.05 have probability 0.3.
    assert estimate_mean(profits, np.arange(25.0), 0.95, null_variances=profits).low < 0


def test_the_null_range_has_the_mean_and_variance_of_the_market(league):
    result = evaluate_strategy(run_history(league), Strategy(bankroll=1000))
    implied = 1 / result.history.prices
    fair = (implied / implied.sum(axis=1, keepdims=True))[result.bets.rows, result.bets.classes]
    prices = result.bets.net_prices
    mean, deviation = 1000 + sum(fair * prices - 1), np.sqrt(sum(prices**2 * fair * (1 - fair)))
    expected = mean + deviation * np.array([-1.96, 0, 1.96])
    assert simulate_null_range(result)[:, -1] == approx(expected, abs=0.3 * deviation)


def test_prices_are_read_in_each_format(tmp_path):
    path = tmp_path / "prices.csv"
    path.write_text(
        "decimal,american,fractional,short\n2.5,+150,6/4,6/4\n1.5,-200,1/2,1/2\n2,EVEN,evens,1/1\n"
        "101,10000,100/1,11/10\n1,50,0/1,5/2\n,,,9/4\n"
    )
    prices = read_prices(read_file(path), ["decimal", "american", "fractional", "short"])
    for column in prices.T[:3]:
        assert column == approx([2.5, 1.5, 2, 101, np.nan, np.nan], nan_ok=True)
    assert prices[:, 3] == approx([2.5, 1.5, 2, 2.1, 3.5, 3.25])


@pytest.mark.parametrize(
    ("opening", "closing"), [("B365{}", "PSC{}"), ("VC{}", "VCC{}"), ("odds_{}", "closing_odds_{}")]
)
def test_columns_are_suggested_by_name(league, opening, closing):
    renames = {f"B365{level}": opening.format(level) for level in "HDA"}
    renames |= {f"PSC{level}": closing.format(level) for level in "HDA"}
    history = run_history(league.rename(columns=renames), 340)
    assert history.price_names == tuple(map(opening.format, "ADH"))
    assert history.closing_names == tuple(map(closing.format, "ADH"))


def test_prices_whose_names_lack_the_classes_are_paired_by_their_values(league):
    frame = league[["Date", *PREDICTORS]].assign(FTR=(league["FTR"] == "H").astype(int))
    frame = frame.assign(home_odds=league["B365H"], other_odds=1 / (1.05 - 1 / league["B365H"]))
    assert run_history(frame, 340).price_names == ("other_odds", "home_odds")


def test_unusable_rows_are_counted_and_unpriced_rows_still_train(league):
    complete, rows = run_history(league), league.index[league["Date"] == 10]
    league.loc[rows[:2], "B365H"], league.loc[rows[2:5], "B365D"] = np.nan, 0.9
    league.loc[league.index[league["Date"] == 24][0], "Date"] = np.nan
    history = run_history(league)
    counts = {notice.kind: int(notice.text.split()[0]) for notice in build_row_notices(history)}
    assert counts == {
        "prices-missing": 2,
        "prices-impossible": 3,
        "time-missing": 1,
        "time-ties": len(history.y),
    }
    assert history.probabilities == approx(complete.probabilities[np.isin(complete.rows, history.rows)])


def test_warnings_name_leaks_and_swapped_prices(league):
    def list_kinds(**arguments):
        return [notice.kind for notice in build_validity_warnings(run_history(league, **arguments))]

    league["FTHG"] = league.index % 4
    league["signal"] = 2 * (league["FTR"] == "H") + np.random.default_rng(0).normal(size=len(league))
    assert list_kinds() == list_kinds(predictors=("B365H",)) == []
    for name in "PSCH", "FTHG", "signal":
        assert list_kinds(predictors=("form_gap", name)) == ["look-ahead"]
    (warning,) = build_validity_warnings(
        run_history(league, prices=tuple(zip("HDA", OPENING_NAMES, strict=True)))
    )
    assert warning.fixes[0].settings.prices == tuple(zip("ADH", OPENING_NAMES, strict=True))


@pytest.mark.parametrize("strategy", [Strategy(stake=7), Strategy(kelly=True, fraction=1)])
def test_fixture_stakes_never_exceed_the_bankroll(league, strategy):
    fixtures = league.drop(columns="FTR")
    fixtures.loc[0, "form_gap"] = fixtures.loc[1, "B365D"] = np.nan
    stakes = price_fixtures(run_history(league, 340), to_dataset(fixtures), strategy).stakes
    assert 96 < stakes.sum() <= 100 and not stakes[:2].any() and np.count_nonzero(stakes, axis=1).max() == 1


def test_too_few_rows_is_an_error_and_the_walk_can_be_cancelled(league):
    with pytest.raises(InputError, match="380 earlier rows"):
        run_history(league, 380)
    progress = Progress()
    progress.throttle = lambda: setattr(progress, "cancelled", 0.3 < (progress.fraction or 0) < 0.6)
    analysis = run_analysis(to_dataset(league), ModelSpec("FTR", predictors=PREDICTORS))
    with pytest.raises(TaskCancelledError):
        progress.run_task(lambda: walk_forward.run_walk_forward(analysis, "Date", 60))
