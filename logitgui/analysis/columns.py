"""Column summaries and row ordering for the Data page."""

from dataclasses import dataclass

import numpy as np

from logitgui.analysis.predictors import MAX_LEVELS
from logitgui.core.arrays import Floats, Ints
from logitgui.core.parallel import parallel_map
from logitgui.core.progress import iterate_chunks
from logitgui.data.conditions import Condition, compute_filter_mask
from logitgui.data.parsing.labels import MAX_ORDERED_LEVELS
from logitgui.data.table import CategoricalColumn, Column, NumericColumn, Table

MAX_BARS = 20


@dataclass(frozen=True, eq=False)
class ColumnSummary:
    """Summary of a column. `bars` is a histogram, or the count of each value if there are few values."""

    missing_count: int
    bars: Floats
    levels: tuple[str, ...]  # Its categorical levels; empty if there are too many.
    minimum: float = np.nan
    median: float = np.nan
    maximum: float = np.nan


@dataclass(frozen=True)
class SortOrder:
    column: str
    descending: bool = False


def summarize_columns(table: Table) -> dict[str, ColumnSummary]:
    return dict(zip(table.names, parallel_map(_summarize_column, table.columns), strict=True))


def _summarize_column(column: Column) -> ColumnSummary:
    missing_count = int(np.count_nonzero(column.missing))
    if isinstance(column, CategoricalColumn):
        counts = np.bincount(column.codes + 1)[1:].astype(float)
        bars = counts if len(counts) <= MAX_BARS else np.sort(counts)[::-1][:MAX_BARS]
        return ColumnSummary(missing_count, bars, column.levels if len(counts) <= MAX_LEVELS else ())
    if missing_count == len(column):
        return ColumnSummary(missing_count, np.zeros(0), ())
    values = np.sort(column.values)[: len(column) - missing_count]
    starts = np.flatnonzero(np.concatenate(([True], values[1:] != values[:-1])))
    levels = tuple(map(column.format_value, values[starts].tolist())) if len(starts) <= MAX_LEVELS else ()
    if levels and (column.decimals or column.verbatim or len(set(levels)) < len(levels)):
        levels = column.categorical.levels
    if len(starts) > MAX_BARS:
        fractions = np.arange(MAX_BARS) / MAX_BARS
        starts = np.searchsorted(values, values[0] * (1 - fractions) + values[-1] * fractions)
    median = values[(len(values) - 1) // 2] / 2 + values[len(values) // 2] / 2
    bars = np.diff(starts, append=len(values)).astype(float)
    return ColumnSummary(missing_count, bars, levels, float(values[0]), float(median), float(values[-1]))


def select_visible_rows(table: Table, filters: tuple[Condition, ...], sort_order: SortOrder | None) -> Ints:
    """Return the rows that pass `filters`, stably sorted by `sort_order` with missing values last."""
    rows = np.flatnonzero(compute_filter_mask(table, filters))
    if sort_order is None:
        return rows
    keys = _compute_sort_keys(table[sort_order.column])[rows]
    return rows[np.argsort(-keys if sort_order.descending else keys, kind="stable")]


def _compute_sort_keys(column: Column) -> Floats:
    if isinstance(column, NumericColumn):
        return column.values
    ranks = np.arange(len(column.levels))
    if len(ranks) > MAX_ORDERED_LEVELS:  # Levels this numerous are stored unsorted.
        texts = np.concatenate(
            [np.array(chunk, np.dtypes.StringDType()) for chunk in iterate_chunks(column.levels)]
        )
        ranks = np.argsort(np.argsort(texts, kind="stable"))
    keys: Floats = np.concatenate((ranks, [np.nan]))[column.codes]
    return keys


def select_table_rows(table: Table, rows: Ints) -> Table:
    return Table(tuple(column.take_rows(rows) for column in table.columns))
