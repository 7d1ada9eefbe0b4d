"""The report for the influence check. Cases are indices into `InfluenceResult`; 0 is the most influential."""

import math

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.checks.influence import InfluenceResult, check_influence
from logitgui.analysis.dispersion import is_dispersion_scaled
from logitgui.core.formatting import format_count, format_number, format_percent
from logitgui.report.chart import Axis, Chart, ColorRole, Points
from logitgui.report.checks.check import CheckReport
from logitgui.report.content import ColumnHeading, NumberCell, TextTable, build_number_cell

NAME = "Influential rows"
MAX_LISTED_ROWS = 20


def _is_whole_row(analysis: Analysis, result: InfluenceResult) -> bool:
    """Return whether each deleted case is a table row, and not one of several that the row stands for."""
    return analysis.cases.weights is None or (result.counts is not None and analysis.spec.weights is None)


def describe_check(analysis: Analysis) -> CheckReport:
    result = check_influence(analysis)
    row = f"row {result.rows[0] + 1:,}"
    subject = row if _is_whole_row(analysis, result) else f"one case of {row}"
    if math.isinf(result.shift[0]):
        effect = f"without {subject}, a coefficient could not be estimated at all"
    else:
        effect = (
            f"without {subject}, the estimates would move by up to {format_number(result.shift[0], 2)} "
            f"standard errors (Cook's distance {format_number(result.cooks_distance[0], 2)})"
        )
    verdict, advice = f"No single row decides the estimates. At the most, {effect}.", ""
    if flagged := result.flagged_row_count:
        verdict = (
            f"{format_count(flagged, 'row')} {'sways' if flagged == 1 else 'sway'} the estimates: {effect}."
        )
        advice = (
            "Look for a mistake in the data, or a level with very few rows. A correct row should stay in."
        )
    return CheckReport(
        NAME, result.status, verdict, build_influence_chart(analysis), _build_table(analysis, result), advice
    )


def build_influence_chart(analysis: Analysis, selected_index: int | None = None) -> Chart:
    """Plot Cook's distance against leverage. The first mark holds every case, so a click gives its index."""
    result = check_influence(analysis)
    x, is_infinite = result.leverage, np.isinf(result.cooks_distance)
    ceiling = 1.2 * result.cooks_distance[~is_infinite].max(initial=0) or 1
    y, flagged = np.where(is_infinite, ceiling, result.cooks_distance), result.is_flagged & ~is_infinite
    marks = [
        Points(x, y, size=6, opacity=0.55),
        Points(x[flagged], y[flagged], ColorRole.BAD, "Influential" if flagged.any() else "", size=9),
        Points(
            x[is_infinite],
            y[is_infinite],
            ColorRole.BAD,
            "Off the scale" * bool(is_infinite.any()),
            11,
            hollow=True,
        ),
    ]
    if selected_index is not None:
        marks.append(
            Points(
                x[[selected_index]],
                y[[selected_index]],
                ColorRole.FOREGROUND,
                f"Row {result.rows[selected_index] + 1:,}",
                16,
                hollow=True,
            )
        )
    return Chart("Influence", Axis("Leverage"), Axis("Cook's distance"), marks)


def _build_table(analysis: Analysis, result: InfluenceResult) -> TextTable:
    headings = [
        ColumnHeading("Row", "Its number in the data, from 1."),
        ColumnHeading("Outcome", "What the row records."),
        ColumnHeading("P(outcome)", "The probability that the model gives to that outcome.")
        if result.counts is None
        else ColumnHeading("P(event)", "The probability that the model gives to the event in each trial."),
        ColumnHeading(
            "Leverage", "How unusual the predictors are, and so how hard the row can pull. From 0 to 1."
        ),
        ColumnHeading("Cook's", "Cook's distance: how far the estimates move when the row is left out."),
    ]
    listed = range(min(MAX_LISTED_ROWS, len(result.rows)))
    rows = [
        (
            NumberCell(result.rows[index] + 1, f"{result.rows[index] + 1:,}"),
            analysis.outcome.class_labels[result.y[index]]
            if result.counts is None
            else " of ".join(map(format_count, result.counts[index])),
            build_number_cell(result.probability[index], format_percent),
            build_number_cell(result.leverage[index]),
            build_number_cell(result.cooks_distance[index]),
        )
        for index in listed
    ]
    note = "" if _is_whole_row(analysis, result) else "For one case of each row, however many it stands for."
    if is_dispersion_scaled(analysis.fit):
        note = f"{note} The verdict divides these binomial distances by the dispersion.".lstrip()
    return TextTable(
        "Most influential rows",
        headings,
        rows,
        note,
        frozenset(index for index in listed if result.is_flagged[index]),
    )


def build_row_table(analysis: Analysis, selected_index: int) -> TextTable:
    """Tabulate every column of case `selected_index`, with the model's columns first and in bold."""
    table, row = analysis.table, int(check_influence(analysis).rows[selected_index])
    used_columns = [*reversed(analysis.spec.roles), *(analysis.spec.predictors or ())]
    names = list(dict.fromkeys([*used_columns, *table.names]))
    rows = [(name, table[name].get_text(row)) for name in names]
    headings = [ColumnHeading("Column", numeric=False), ColumnHeading("Value", numeric=False)]
    marked = range(len(used_columns) if len(names) > len(used_columns) else 0)
    return TextTable(f"Row {row + 1:,}", headings, rows, bold_rows=frozenset(marked))
