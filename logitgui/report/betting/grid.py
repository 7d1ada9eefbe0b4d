"""The grid of expected winnings: its axes, its extremes, and a cell's arithmetic."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from logitgui.betting.formats import PriceFormat, format_price
from logitgui.betting.grid import Cell, GridLayout, Side, WinningsGrid
from logitgui.betting.price import Price
from logitgui.core.arrays import Floats
from logitgui.core.formatting import format_exact, format_fixed, format_input_percent
from logitgui.core.progress import iterate_with_progress
from logitgui.data.table import NumericColumn, Table
from logitgui.report.betting.text import CalculatorSummary
from logitgui.report.chart import Axis
from logitgui.report.content import ColumnHeading, Metric, TextTable, build_number_cell

_AXES = {
    GridLayout.BETS: ("Dealer's bet", "Player's bet"),
    GridLayout.PRICES: ("Player's chance", "Decimal price"),
}


def _format_amount(amount: float) -> str:
    return f"{amount:,.12g}"


def format_grid_title(grid: WinningsGrid) -> str:
    return f"{grid.side}'s expected winnings"


def create_winnings_formatter(grid: WinningsGrid) -> Callable[[float], str]:
    """Return a formatter with one precision for all of `grid`: two decimals, or more for small values."""
    max_abs = grid.max_abs_winnings
    decimals = max(2, 2 - math.floor(math.log10(max_abs))) if 1e-9 < max_abs < 0.5 else 2
    return partial(format_fixed, decimals=decimals, plus=True)


def build_grid_axes(grid: WinningsGrid) -> tuple[Axis, Axis]:
    """Return the column axis and the row axis."""
    rows, columns = _AXES[grid.layout]
    formatter = _format_amount if grid.layout is GridLayout.BETS else format_input_percent
    return (
        Axis(columns, names=[_format_amount(entry) for entry in grid.columns.tolist()]),
        Axis(rows, names=[formatter(entry) for entry in grid.rows.tolist()]),
    )


def _describe_cell(grid: WinningsGrid, cell: Cell) -> str:
    row, column = grid.rows[cell[0]], grid.columns[cell[1]]
    if grid.layout is GridLayout.BETS:
        return f"dealer {_format_amount(row)}, player {_format_amount(column)}"
    return f"{format_input_percent(row)} at {_format_amount(column)}"


def _describe_fairness(grid: WinningsGrid) -> str:
    if grid.layout is GridLayout.PRICES:
        return (
            "A bet is fair when its probability times its decimal price is 1. Above that, the player gains."
        )
    probability = grid.get_wager((0, 0)).probability
    if probability in (0, 1):
        winner = "player" if probability else "dealer"
        return f"The {winner} always wins, so the game is fair only if the other side bets nothing."
    ratio = format_price(Price.from_probability(probability).opposite, PriceFormat.ODDS).replace(":", " to ")
    return (
        f"The player wins {format_input_percent(probability)} of the time, "
        f"so the game is fair when the dealer's bet to the player's is {ratio}."
    )


def build_grid_summary(grid: WinningsGrid) -> CalculatorSummary:
    formatter, side = create_winnings_formatter(grid), grid.side.lower()
    metrics = [
        Metric(
            f"{label}: {_describe_cell(grid, cell)}",
            formatter(grid.winnings[cell]),
            f"The {label.lower()} cell for the {side}: the average result of one game.",
        )
        for label, cell in (("Best", grid.best_cell), ("Worst", grid.worst_cell))
    ]
    return CalculatorSummary(_describe_fairness(grid), metrics)


def format_cell_calculation(grid: WinningsGrid, cell: Cell) -> str:
    wager = grid.get_wager(cell)
    terms = [
        f"{format_input_percent(wager.probability)} × {_format_amount(wager.gain)}",
        f"{format_input_percent(1 - wager.probability)} × {_format_amount(wager.loss)}",
    ]
    won, lost = terms if grid.side is Side.PLAYER else reversed(terms)
    result = create_winnings_formatter(grid)(grid.winnings[cell])
    return (
        f"{_describe_cell(grid, cell).capitalize()}:  {won} won − {lost} lost = {result} for the "
        f"{grid.side.lower()}"
    )


def _build_sheet(grid: WinningsGrid) -> tuple[list[str], Floats]:
    """Return the headings and the rows, each led by its axis value. The first heading names both axes."""
    rows, columns = _AXES[grid.layout]
    corner = f"{format_grid_title(grid)}: {rows.lower()} down, {columns.lower()} across"
    decimals = 12 - math.ceil(math.log10(max(grid.max_abs_winnings, 1e-200)))  # 0.2, not 0.20000000000000007.
    row_values = [float(format_exact(entry)) for entry in grid.rows]
    headings = [corner, *map(format_exact, grid.columns)]
    return headings, np.column_stack([row_values, grid.winnings.round(decimals)])


def build_grid_table(grid: WinningsGrid) -> Table:
    headings, cells = _build_sheet(grid)
    return Table(tuple(map(NumericColumn, headings, cells.T, strict=True)))


def build_grid_text_table(grid: WinningsGrid) -> TextTable:
    headings, cells = _build_sheet(grid)
    rows = [[build_number_cell(entry, format_exact) for entry in row] for row in cells.tolist()]
    return TextTable(format_grid_title(grid), list(map(ColumnHeading, headings)), rows)


def format_grid_tsv(grid: WinningsGrid) -> str:
    """Format `grid` as tab-separated text, for a grid too large for a `TextTable`."""
    headings, cells = _build_sheet(grid)
    lines = ("\t".join(map(format_exact, row.tolist())) for row in iterate_with_progress(list(cells)))
    return "\n".join(["\t".join(headings), *lines, ""])
