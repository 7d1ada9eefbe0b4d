"""Price coming events with the model that is fitted to the whole history."""

from dataclasses import dataclass, replace

import numpy as np

from logitgui.analysis.backtest.history import History
from logitgui.analysis.backtest.prices import read_prices
from logitgui.analysis.prediction import build_row_notes, predict_rows
from logitgui.betting.strategy import Strategy, compute_stakes, remove_margin, select_bets
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError, Notice
from logitgui.data.conditions import compute_filter_mask
from logitgui.data.dataset import Dataset, check_unambiguous, collect_read_notices
from logitgui.data.table import CategoricalColumn


@dataclass(frozen=True, eq=False)
class Fixtures:
    """Arrays of shape (`rows`, classes), NaN where unknown."""

    dataset: Dataset
    rows: Ints  # Indices into its table.
    probabilities: Floats
    prices: Floats  # Decimal, before commission.
    edges: Floats
    stakes: Floats  # Their sum is at most the bankroll.
    notes: CategoricalColumn  # Why a row has no probability, or its extrapolation warning.
    notices: list[Notice]  # From reading and preparing the columns in use.


def price_fixtures(history: History, dataset: Dataset | None, strategy: Strategy) -> Fixtures:
    """Apply `strategy` to the rows of `dataset`, which are all staked at once.

    None selects the rows of the model's data that have no outcome and are not earlier than the history's end.
    Raise InputError if there is no such row, or if `dataset` lacks a predictor or a price column.
    """
    rows = _find_unplayed_rows(history) if dataset is None else np.arange(dataset.table.row_count)
    if not len(rows):
        raise InputError("Open a file of coming events that has the model's predictors and the prices.")
    dataset = dataset or history.analysis.dataset
    if absent := [quote_name(name) for name in history.price_names if name not in dataset.table]:
        raise InputError(f"{dataset.name} lacks the prices in {format_list(absent)}.")
    check_unambiguous(dataset, history.price_names)
    predictions, prices = (
        predict_rows(history.analysis, dataset),
        read_prices(dataset, history.price_names)[rows],
    )
    probabilities = strategy.blend_probabilities(predictions.probability[rows], remove_margin(prices))
    # As in the back-test, a row that lacks any price has no bet.
    is_priced = np.isfinite(prices).all(axis=1, keepdims=True)
    bets, stakes = (
        select_bets(probabilities, np.where(is_priced, prices, np.nan), strategy),
        np.zeros(prices.shape),
    )
    bankroll = np.array([strategy.bankroll])
    stakes[bets.rows, bets.classes] = compute_stakes(bets.edges, bets.net_prices, bankroll, strategy)[:, 0]
    # Rounding down to cents keeps the displayed sum within the bankroll too.
    stakes = np.floor(stakes * 100 + 1e-9) / 100
    edges = probabilities * strategy.deduct_commission(prices) - 1
    notes = build_row_notes(history.analysis, predictions).take_rows(rows)
    names = [*(history.analysis.spec.predictors or ()), *history.price_names]
    notices = [replace(notice, fixes=()) for notice in collect_read_notices(dataset, names)]
    return Fixtures(dataset, rows, probabilities, prices, edges, stakes, notes, notices)


def _find_unplayed_rows(history: History) -> Ints:
    table, spec = history.analysis.table, history.analysis.spec
    is_coming = history.time_column.values >= history.walk.times[-1]
    return np.flatnonzero(table[spec.outcome].missing & is_coming & compute_filter_mask(table, spec.filters))
