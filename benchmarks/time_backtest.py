"""The back-test against a scikit-learn refit loop, and its false positives on fair markets."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import Measurement, TimingRatio, measure_seconds
from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.backtest.evaluation import evaluate_strategy
from logitgui.analysis.backtest.history import History, build_history
from logitgui.analysis.backtest.settings import DEFAULT_MIN_TRAINING_ROWS, BacktestSettings
from logitgui.analysis.spec import ModelSpec
from logitgui.betting.strategy import Strategy
from logitgui.data.dataset import Dataset
from logitgui.data.reading import read_file
from logitgui.report.backtest.views import build_backtest_content
from tools.simulate_league import simulate_league

_PREDICTORS = ("form_gap", "rest_gap")
_SETTINGS = BacktestSettings("Date", tuple((level, f"B365{level}") for level in "ADH"), ())
_FAIR_LEAGUE_COUNT = 200
_STRATEGIES = {
    "flat stakes": Strategy(),
    "half Kelly": Strategy(kelly=True, fraction=0.5),
    "edges above 25%": Strategy(min_edge=0.25),
    "95% market blend": Strategy(market_weight=0.95),
}


def _convert_league(league: pd.DataFrame) -> Dataset:
    with tempfile.TemporaryDirectory() as directory:
        league.to_csv(path := Path(directory, "league.csv"), index=False)
        return read_file(path)


def _run_history(dataset: Dataset) -> History:
    return build_history(run_analysis(dataset, ModelSpec("FTR", predictors=_PREDICTORS)), _SETTINGS)


def _run_sklearn_loop(league: pd.DataFrame, *, warm_start: bool) -> np.ndarray:
    x, y = league[list(_PREDICTORS)].to_numpy(float), pd.factorize(league["FTR"], sort=True)[0]
    _, starts, counts = np.unique(league["Date"], return_index=True, return_counts=True)
    model = LogisticRegression(alpha=0, warm_start=warm_start)
    return np.concatenate(
        [
            model.fit(x[:start], y[:start]).predict_proba(x[start : start + count])
            for start, count in zip(starts, counts, strict=True)
            if start >= DEFAULT_MIN_TRAINING_ROWS
        ]
    )


def run_benchmarks() -> Iterator[TimingRatio | Measurement]:
    league = simulate_league(10)
    history = _run_history(dataset := _convert_league(league))
    np.testing.assert_allclose(history.probabilities, _run_sklearn_loop(league, warm_start=True), atol=2e-3)
    seconds = measure_seconds(lambda: evaluate_strategy(_run_history(dataset), Strategy()))
    cold_seconds = measure_seconds(lambda: _run_sklearn_loop(league, warm_start=False))
    warm_seconds = measure_seconds(lambda: _run_sklearn_loop(league, warm_start=True))
    yield TimingRatio(
        "3,800 matches on 1,000 dates, 3 outcomes", seconds, "scikit-learn loop", cold_seconds, 5
    )
    yield TimingRatio("The same", seconds, "scikit-learn loop, warm_start", warm_seconds)
    seconds = measure_seconds(lambda: build_backtest_content(history, Strategy(kelly=True), "Bankroll", None))
    yield Measurement("Another strategy, with its range of luck", 1000 * seconds, "ms")
    claim_counts = dict.fromkeys(_STRATEGIES, 0)
    for seed in range(_FAIR_LEAGUE_COUNT):
        history = _run_history(_convert_league(simulate_league(2, seed, is_fair=True)))
        for name, strategy in _STRATEGIES.items():
            claim_counts[name] += evaluate_strategy(history, strategy).claims_edge
    for name, count in claim_counts.items():
        label = f"Edge claimed in {_FAIR_LEAGUE_COUNT} fair two-season leagues, {name}"
        yield Measurement(label, 100 * count / _FAIR_LEAGUE_COUNT, "%", 5)
