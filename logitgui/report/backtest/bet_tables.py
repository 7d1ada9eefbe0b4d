"""The lists of bets and fixtures, as unrounded tables to save and as formatted tables to show."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from logitgui.analysis.backtest.evaluation import Backtest
from logitgui.analysis.backtest.fixtures import Fixtures
from logitgui.analysis.backtest.history import History
from logitgui.core.arrays import Ints
from logitgui.core.formatting import format_fixed, format_percent
from logitgui.core.progress import check_cancelled
from logitgui.data.table import CategoricalColumn, Column, NumericColumn, Table
from logitgui.report.content import Cell, ColumnHeading, TextTable, build_number_cell
from logitgui.report.renderers.json import Json

_PARTICIPANT_NAME = re.compile(r"home|away|team|player|match|fixture|opponent|visitor", re.IGNORECASE)
_FORMATTERS: dict[str, Callable[[float], str]] = {
    "Row": partial(format_fixed, decimals=0),
    "Probability": format_percent,
    "Edge": partial(format_percent, plus=True),
    "Closing value": partial(format_percent, plus=True),
    "Profit": partial(format_fixed, plus=True),
}


def _build_identity_columns(table: Table, time_name: str, rows: Ints) -> list[Column]:
    """Return the row number, the time and the participants of `rows`, as far as `table` has them."""
    columns: list[Column] = [NumericColumn("Row", rows + 1.0)]
    if time_name in table:
        columns.append(replace(table[time_name].take_rows(rows), name="Time"))
    participants = [
        column
        for column in table.columns
        if isinstance(column, CategoricalColumn) and _PARTICIPANT_NAME.search(column.name)
    ][:2]
    if participants:
        texts = [" v ".join(column.get_text(row) for column in participants) for row in rows.tolist()]
        levels, codes = np.unique(texts, return_inverse=True)
        columns.append(CategoricalColumn("Event", codes, tuple(levels.tolist())))
    return columns


def build_bet_list(backtest: Backtest) -> Table:
    """Return the placed bets in time order. Prices are decimal, before commission."""
    history, placed = backtest.history, backtest.placed_indices
    rows, classes = backtest.bets.rows[placed], backtest.bets.classes[placed]
    levels = history.analysis.outcome.classes
    columns = [
        *_build_identity_columns(
            history.analysis.dataset.table, history.time_column.name, history.rows[rows]
        ),
        CategoricalColumn("Bet on", classes, levels),
        CategoricalColumn("Result", history.y[rows], levels),
        NumericColumn("Probability", backtest.probabilities[rows, classes]),
        NumericColumn("Price", history.prices[rows, classes]),
        NumericColumn("Edge", backtest.bets.edges[placed]),
        NumericColumn("Stake", backtest.stakes[placed]),
        NumericColumn("Profit", (backtest.stakes * backtest.returns)[placed]),
    ]
    if history.closing_names:
        columns.append(NumericColumn("Closing value", backtest.closing_values[placed]))
    return Table(tuple(columns))


def build_fixture_list(history: History, fixtures: Fixtures) -> Table:
    """Return one row for each outcome of each fixture, by descending edge. Unknown edges come last."""
    rows, classes = np.divmod(np.argsort(-fixtures.edges.ravel(), kind="stable"), fixtures.edges.shape[1])
    probabilities = fixtures.probabilities[rows, classes]
    columns = [
        *_build_identity_columns(fixtures.dataset.table, history.time_column.name, fixtures.rows[rows]),
        CategoricalColumn("Outcome", classes, history.analysis.outcome.classes),
        NumericColumn("Probability", probabilities),
        NumericColumn("Fair price", 1 / np.where(probabilities > 1e-300, probabilities, np.nan)),
        NumericColumn("Offered price", fixtures.prices[rows, classes]),
        NumericColumn("Edge", fixtures.edges[rows, classes]),
        NumericColumn("Stake", fixtures.stakes[rows, classes]),
    ]
    if not fixtures.notes.missing.all():
        columns.append(replace(fixtures.notes.take_rows(rows), name="Note"))
    return Table(tuple(columns))


def format_bet_table(title: str, table: Table, note: str = "") -> TextTable:
    """Format a table from `build_bet_list` or `build_fixture_list`."""
    columns: dict[ColumnHeading, Sequence[Cell]] = {}
    for column in table.columns:
        check_cancelled()
        if isinstance(column, NumericColumn) and column.name != "Time":
            formatter = _FORMATTERS.get(column.name, format_fixed)
            cells = [build_number_cell(value, formatter) for value in column.values.tolist()]
            columns[ColumnHeading(column.name)] = cells
        else:
            columns[ColumnHeading(column.name, numeric=False)] = list(
                map(column.get_text, range(len(column)))
            )
    return TextTable.from_columns(title, columns, note)


def build_bet_table_json(table: Table) -> list[Json]:
    def get_value(column: Column, row: int) -> float | str:
        if isinstance(column, NumericColumn) and not column.is_date:
            return float(column.values[row])
        return column.get_text(row)

    return [
        {column.name.lower().replace(" ", "_"): get_value(column, row) for column in table.columns}
        for row in range(table.row_count)
    ]
