"""Join the walk-forward predictions with the prices. Nothing here depends on the staking strategy."""

from dataclasses import dataclass, replace

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.backtest.prices import read_prices
from logitgui.analysis.backtest.settings import BacktestSettings, PriceColumns
from logitgui.analysis.backtest.walk_forward import WalkForward, run_walk_forward
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError
from logitgui.data.dataset import check_unambiguous
from logitgui.data.table import NumericColumn


@dataclass(frozen=True, eq=False)
class History:
    """The scored rows, which have a prediction and every price, in time order."""

    analysis: Analysis
    settings: BacktestSettings
    walk: WalkForward
    time_column: NumericColumn
    price_names: tuple[str, ...]  # In class order.
    closing_names: tuple[str, ...]  # In class order, or empty.
    rows: Ints  # Indices into the table.
    times: Floats
    y: Ints
    probabilities: Floats  # The model's, with shape (rows, classes).
    prices: Floats  # Decimal.
    closing_prices: Floats  # Decimal; NaN where unknown.
    missing_price_count: int
    impossible_price_count: int


def remove_test_set(spec: ModelSpec) -> ModelSpec:
    """Return `spec` for a back-test, which holds rows out by time instead of at random."""
    return replace(spec, test_size=None)


def _order_price_columns(analysis: Analysis, columns: PriceColumns, noun: str) -> tuple[str, ...]:
    name_by_class, classes = dict(columns), analysis.outcome.classes
    if absent := [quote_name(level) for level in classes if level not in name_by_class]:
        raise InputError(f"Choose a column of {noun} for {format_list(absent)}.")
    names = tuple(name_by_class[level] for level in classes)
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{quote_name(repeated[0])} holds the {noun} of two outcomes. Each needs its own.")
    return names


@cache_per_analysis
def build_history(analysis: Analysis, settings: BacktestSettings) -> History:
    """Run the walk-forward for resolved `settings`. Raise InputError if no row can be scored."""
    if settings.time is None:
        raise InputError("Choose the column that holds the time of each event.")
    price_names = _order_price_columns(analysis, settings.prices or (), "prices")
    closing_names: tuple[str, ...] = ()
    if settings.closing_prices:
        closing_names = _order_price_columns(analysis, settings.closing_prices, "closing prices")
    dataset, table = analysis.dataset, analysis.dataset.table
    prices = read_prices(dataset, price_names)
    closing_prices = read_prices(dataset, closing_names) if closing_names else np.full(prices.shape, np.nan)
    check_unambiguous(dataset, [settings.time, *price_names, *closing_names])
    if not np.isfinite(prices).all(axis=1).any():
        raise InputError(
            f"No row has a possible price in each of {format_list(price_names)}. "
            "Prices are decimal (2.5), American (+150) or fractional (6/4)."
        )
    walk = run_walk_forward(analysis, settings.time, settings.min_training_rows)
    is_predicted = np.isfinite(walk.probabilities).all(axis=1)
    is_scored = is_predicted & np.isfinite(prices[walk.rows]).all(axis=1)
    if not is_scored.any():
        reason = "a price is missing or impossible" if is_predicted.any() else next(iter(walk.failure_counts))
        raise InputError(f"No row after the training period can be scored: {reason}.")
    is_missing = np.any([table[name].missing[walk.rows] for name in price_names], axis=0)
    rows, time_column = walk.rows[is_scored], table[settings.time]
    assert isinstance(time_column, NumericColumn)
    return History(
        analysis,
        settings,
        walk,
        time_column,
        price_names,
        closing_names,
        rows,
        walk.times[is_scored],
        walk.y[is_scored],
        walk.probabilities[is_scored],
        prices[rows],
        closing_prices[rows],
        int(np.count_nonzero(is_predicted & ~is_scored & is_missing)),
        int(np.count_nonzero(is_predicted & ~is_scored & ~is_missing)),
    )
