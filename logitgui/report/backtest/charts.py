"""The charts of a back-test that placed at least one bet."""

import numpy as np

from logitgui.analysis.backtest.evaluation import Backtest, bin_returns_by_edge, simulate_null_range
from logitgui.betting.strategy import compute_drawdowns
from logitgui.core.arrays import Floats
from logitgui.core.formatting import format_input_percent
from logitgui.report.chart import Axis, Band, Chart, ColorRole, ErrorBars, Line, Points, ReferenceLine, Scale


def _build_time_axis(backtest: Backtest) -> tuple[Axis, Floats]:
    """Return the axis, and the time of each of `backtest.bankrolls`."""
    history, column = backtest.history, backtest.history.time_column
    times = np.append(history.times[0], np.unique(history.times[backtest.bets.rows]))
    return Axis(column.display_name, Scale.DATE if column.is_date else Scale.LINEAR), times


def build_bankroll_chart(backtest: Backtest) -> Chart:
    axis, times = _build_time_axis(backtest)
    low, median, high = simulate_null_range(backtest)
    level = format_input_percent(backtest.history.analysis.spec.level)
    marks = (
        Band(times, low, high, ColorRole.MUTED, f"Luck alone, {level} of runs"),
        Line(times, median, ColorRole.MUTED, dashed=True, width=1),
        Line(times, backtest.bankrolls, label="Bankroll"),
    )
    return Chart("Bankroll against luck", axis, Axis("Bankroll"), marks)


def build_drawdown_chart(backtest: Backtest) -> Chart:
    axis, times = _build_time_axis(backtest)
    changes = -compute_drawdowns(backtest.bankrolls)
    marks = (
        Band(times, changes, np.zeros(len(times)), ColorRole.BAD),
        Line(times, changes, ColorRole.BAD, width=1),
    )
    return Chart("Drawdown", axis, Axis("Change from the peak", Scale.PERCENT), marks)


def build_edge_chart(backtest: Backtest) -> Chart:
    edges, returns, lows, highs = np.array([(edge, *mean) for edge, mean in bin_returns_by_edge(backtest)]).T
    diagonal, has_limits = (0.0, 1.1 * float(edges.max())), np.isfinite(lows)
    marks = (
        ReferenceLine(0),
        Line(diagonal, diagonal, ColorRole.GOOD, "As claimed", dashed=True, width=1),
        ErrorBars(edges[has_limits], lows[has_limits], highs[has_limits]),
        Points(edges, returns, label="Bets, grouped by edge"),
    )
    x_axis, y_axis = Axis("Claimed edge", Scale.PERCENT), Axis("Realised return", Scale.PERCENT)
    return Chart("Claimed edge against realised return", x_axis, y_axis, marks)
