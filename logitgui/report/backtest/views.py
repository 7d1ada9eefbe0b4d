"""What the Back-test page shows, computed off the UI thread."""

from dataclasses import dataclass, replace

from logitgui.analysis.backtest.evaluation import Backtest, evaluate_strategy
from logitgui.analysis.backtest.fixtures import price_fixtures
from logitgui.analysis.backtest.history import History
from logitgui.analysis.backtest.notices import build_row_notices, build_validity_warnings
from logitgui.betting.strategy import Strategy
from logitgui.core.formatting import format_fixed
from logitgui.core.messages import InputError, Notice
from logitgui.data.dataset import Dataset
from logitgui.data.table import Table
from logitgui.report.backtest import bet_tables, charts, verdict
from logitgui.report.chart import Chart
from logitgui.report.content import Metric, TextTable


@dataclass(frozen=True, eq=False)
class BacktestContent:
    """The verdict, and either `charts` or a `table`."""

    headline: str
    evidence: str
    metrics: list[Metric]
    notices: list[Notice]
    footnote: str
    charts: tuple[Chart, ...] = ()
    table: TextTable | None = None
    export_table: Table | None = None  # `table` without rounding, for saving.


def build_backtest_content(
    history: History, strategy: Strategy, view: str, fixtures: Dataset | None
) -> BacktestContent:
    """Return the `view` named Bankroll, Edge, Bets or Fixtures. `fixtures` is as in `price_fixtures`."""
    backtest, warnings = evaluate_strategy(history, strategy), build_validity_warnings(history)
    notices = build_row_notices(history)
    tie_notices = [notice for notice in notices if notice.kind == "time-ties"]  # Routine, so not highlighted.
    content = BacktestContent(
        verdict.format_verdict(backtest, has_warnings=bool(warnings)),
        verdict.format_evidence(backtest),
        verdict.build_metrics(backtest),
        [*warnings, *(notice for notice in notices if notice not in tie_notices)],
        " ".join([verdict.TUNING_CAVEAT, *(notice.text for notice in tie_notices)]),
    )
    if view == "Fixtures":
        return _add_fixtures(replace(content, notices=warnings), backtest, fixtures)
    if not backtest.bet_count:
        return replace(content, table=TextTable("Bets", (), (), "The strategy placed no bet."))
    if view == "Bets":
        export_table = bet_tables.build_bet_list(backtest)
        return replace(
            content, table=bet_tables.format_bet_table("Bets", export_table), export_table=export_table
        )
    if view == "Edge":
        return replace(content, charts=(charts.build_edge_chart(backtest),))
    return replace(
        content, charts=(charts.build_bankroll_chart(backtest), charts.build_drawdown_chart(backtest))
    )


def _add_fixtures(content: BacktestContent, backtest: Backtest, dataset: Dataset | None) -> BacktestContent:
    history = backtest.history
    try:
        fixtures = price_fixtures(history, dataset, backtest.strategy)
    except InputError as error:  # The verdict still holds, so it is not dimmed.
        return replace(content, table=TextTable("Fixtures", (), (), str(error)))
    export_table = bet_tables.build_fixture_list(history, fixtures)
    note = (
        f"From {fixtures.dataset.name}. The stakes total {format_fixed(fixtures.stakes.sum())} of a "
        f"bankroll of {format_fixed(backtest.strategy.bankroll)}."
    )
    table = bet_tables.format_bet_table("Fixtures", export_table, note)
    return replace(
        content, notices=[*content.notices, *fixtures.notices], table=table, export_table=export_table
    )
