"""Predictions as text, tables and a chart, for one hypothetical case and for the rows of a file."""

import math
from dataclasses import replace

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.scored import ScoredTable
from logitgui.analysis.what_if import WhatIfResult
from logitgui.core.arrays import Floats
from logitgui.core.formatting import (
    format_count,
    format_input_percent,
    format_list,
    format_number,
    format_percent,
)
from logitgui.core.messages import Notice
from logitgui.data.dataset import Dataset, collect_read_notices
from logitgui.data.table import NumericColumn
from logitgui.report.chart import Axis, Chart, ErrorBars, Mark, Points, ReferenceLine
from logitgui.report.content import Cell, ColumnHeading, Metric, TextTable, build_number_cell
from logitgui.report.forest import shorten_term_label
from logitgui.report.ratios import build_limit_headings, format_confidence_level, has_odds_ratios
from logitgui.stats.metrics.confusion import predict_classes

MAX_CONTRIBUTION_LABEL_LENGTH = 36
_MAX_CONTRIBUTIONS = 20
_MAX_PREDICTOR_COLUMNS = 7


def format_what_if_headline(analysis: Analysis, result: WhatIfResult) -> str:
    low, high = format_percent(result.low), format_percent(result.high)
    limits = f" ({format_confidence_level(analysis)} CI {low} to {high})"
    return (
        f"The probability of {analysis.outcome.phrases[result.selected_class]}{result.group_phrase} is "
        f"{format_percent(result.probability)}{'' if math.isnan(result.low) else limits}."
    )


def build_what_if_metrics(analysis: Analysis, result: WhatIfResult, threshold: float) -> list[Metric]:
    outcome, p = analysis.outcome, result.probability
    phrase = outcome.phrases[result.selected_class]
    (predicted,) = predict_classes(result.probabilities[None], threshold)
    threshold_text = format_input_percent(threshold)
    rule = f"{phrase} from a probability of {threshold_text} up, as set on the Performance page."
    label = f"Class at {threshold_text}" if outcome.has_event else "Likeliest class"
    return [
        Metric("Probability", format_percent(p, 2), f"The model's probability of {phrase} for this case."),
        Metric(
            "Odds in favour",
            f"{format_number(result.odds)} to 1"
            if result.odds >= 1 or not result.odds
            else f"1 to {format_number(1 / result.odds)}",
            f"The probability of {phrase} against that of anything else. It is not a betting price.",
        ),
        Metric(
            label,
            outcome.class_labels[predicted],
            rule if outcome.has_event else "The class with the most probability.",
        ),
    ]


def build_what_if_notices(result: WhatIfResult) -> list[Notice]:
    text = f"The model is extrapolating: {'; '.join(result.warnings)}."
    return [Notice("extrapolation", text)] if result.warnings else []


def build_class_table(analysis: Analysis, result: WhatIfResult) -> TextTable:
    headings = [
        ColumnHeading("Class", numeric=False),
        ColumnHeading("Probability", "Of this class, for this case."),
    ]
    pairs = zip(analysis.outcome.class_labels, result.probabilities, strict=True)
    rows = [(name, build_number_cell(p, format_percent)) for name, p in pairs]
    note = "Click a class to see it in full."
    return TextTable("Classes", headings, rows, note, frozenset({result.selected_class}))


def build_contribution_chart(analysis: Analysis, result: WhatIfResult) -> Chart:
    """Plot the largest contributions in form order, so that rows do not move while a value is typed."""
    contributions = result.contributions
    leading = set(sorted(contributions, key=lambda names: -abs(contributions[names]))[:_MAX_CONTRIBUTIONS])
    plotted = {":".join(names): amount for names, amount in contributions.items() if names in leading}
    if omitted := [amount for names, amount in contributions.items() if names not in leading]:
        plotted[format_count(len(omitted), "other")] = math.fsum(omitted)
    amounts = np.array(list(plotted.values()))
    marks: list[Mark] = [ReferenceLine(0, vertical=True)]
    for code, positions in (
        (result.contrast.positive_class, np.flatnonzero(amounts >= 0)),
        (result.contrast.negative_class, np.flatnonzero(amounts < 0)),
    ):
        label = f"Towards {analysis.outcome.phrases[code]}"
        marks.append(
            ErrorBars(positions.tolist(), np.zeros(len(positions)), amounts[positions], code, vertical=False)
        )
        marks.append(Points(amounts[positions], positions.tolist(), code, label, size=10))
    axis_limit = max(1.0, math.ceil(np.abs(amounts).max()))
    x = Axis(
        f"Change in {'log-odds' if has_odds_ratios(analysis) else 'z'}", limits=(-axis_limit, axis_limit)
    )
    labels = [shorten_term_label(name, MAX_CONTRIBUTION_LABEL_LENGTH) for name in plotted]
    return Chart("Contributions", x, Axis.from_names(labels), marks)


def describe_contributions(analysis: Analysis, result: WhatIfResult) -> str:
    scale = "log-odds of" if has_odds_ratios(analysis) else "z for"
    return (
        f"The {scale} {result.contrast.description}: "
        f"{format_number(result.average_z)} for the average training case, "
        f"{format_number(result.z - result.average_z, plus=True)} from these contributions, "
        f"{format_number(result.z)} in all."
    )


def format_scored_headline(scored: ScoredTable, threshold: float) -> str:
    outcome, row_count = scored.analysis.outcome, scored.cases.table.row_count
    scored_count = row_count - scored.unscored_count
    summary = f"Scored {scored_count:,} of {format_count(row_count, 'row')} in {scored.cases.name}."
    if not outcome.has_event:
        return summary
    events = np.count_nonzero(scored.predict_classes(threshold).codes == 1)
    rule = f"At a threshold of {format_input_percent(threshold)}"
    return f"{summary} {rule}, {outcome.event_phrase} is predicted for {events:,}."


def build_scored_notices(scored: ScoredTable) -> list[Notice]:
    analysis, reasons, notices = scored.analysis, scored.predictions.reasons, []
    if scored.unscored_count:
        rows = np.bincount(reasons.codes[~reasons.missing])
        frequent_reasons = [
            f"{reasons.levels[code]} ({rows[code]:,})" for code in np.argsort(-rows)[:5] if rows[code]
        ]
        unscored_rows = format_count(scored.unscored_count, "row")
        text = f"Left {unscored_rows} blank, because {format_list(frequent_reasons)}."
        notices.append(Notice("rows-not-scored", text))
    if scored.extrapolated_count:
        extrapolated_rows = format_count(scored.extrapolated_count, "row")
        text = f"The model is extrapolating in {extrapolated_rows}, unlike any it was fitted to."
        notices.append(Notice("extrapolation", text))
    if scored.cases is not analysis.dataset:
        notices += collect_read_notices(scored.cases, analysis.spec.predictors or ())
    return notices


def build_scored_table(
    scored: ScoredTable, threshold: float, max_rows: int | None = None, *, predictors_last: bool = False
) -> TextTable:
    """Build a preview table: each row's number, identifier, first predictors and prediction."""
    analysis, cases = scored.analysis, scored.cases
    outcome, rows = analysis.outcome, range(cases.table.row_count)[:max_rows]
    columns: dict[ColumnHeading, list[Cell]] = {
        ColumnHeading("Row"): [build_number_cell(row + 1, format_count) for row in rows]
    }
    predictors = analysis.spec.predictors or ()
    if (identifier := scored.identifier) is not None:
        heading = ColumnHeading(
            analysis.table.get_display_name(identifier.name), "The row's identifier.", numeric=False
        )
        columns[heading] = _format_input_cells(cases, identifier.name, len(rows))
    predictor_columns = {
        ColumnHeading(analysis.table.column_labels[name], f"The predictor {name}."): _format_predictor_cells(
            scored, name, len(rows)
        )
        for name in predictors[:_MAX_PREDICTOR_COLUMNS]
    }
    predicted = _build_prediction_columns(scored, threshold, rows)
    columns |= predicted | predictor_columns if predictors_last else predictor_columns | predicted
    note = (
        f"The first {len(rows):,} rows. Saving writes them all." if len(rows) < cases.table.row_count else ""
    )
    return TextTable.from_columns(f"Predictions of {outcome.event_phrase}", columns, note)


def _format_predictor_cells(scored: ScoredTable, name: str, row_count: int) -> list[Cell]:
    """Return the first `row_count` input cells of predictor `name`, with the training data's level labels."""
    get_label = scored.analysis.table[name].get_level_label
    cells = _format_input_cells(scored.cases, name, row_count)
    return [get_label(cell) if isinstance(cell, str) else cell for cell in cells]


def _build_prediction_columns(
    scored: ScoredTable, threshold: float, rows: range
) -> dict[ColumnHeading, list[Cell]]:
    analysis, outcome, predictions = scored.analysis, scored.analysis.outcome, scored.predictions
    columns: dict[ColumnHeading, list[Cell]] = {}

    def add_column(heading: ColumnHeading, probabilities: Floats) -> None:
        visible = probabilities[: len(rows)].tolist()
        columns[heading] = [
            "" if math.isnan(p) else build_number_cell(p, _format_probability) for p in visible
        ]

    for code in analysis.fit.response.reported_classes:
        heading = ColumnHeading(
            f"P({outcome.class_labels[code]})", f"The probability of {outcome.phrases[code]}."
        )
        add_column(heading, predictions.probability[:, code])
    if outcome.has_event and analysis.has_capability(Capability.INTERVALS):
        low, high = build_limit_headings(analysis, "probability")
        add_column(low, predictions.low[:, 1])
        add_column(high, predictions.high[:, 1])
    predicted = replace(scored.predict_classes(threshold), levels=outcome.class_labels)
    for name, tooltip, column in (
        ("Predicted", "The predicted class.", predicted),
        ("Note", "Why a row is blank, or doubtful.", scored.notes),
    ):
        columns[ColumnHeading(name, tooltip, numeric=False)] = [*map(column.get_text, rows)]
    return columns


def _format_input_cells(cases: Dataset, name: str, row_count: int) -> list[Cell]:
    column = cases.table[name]
    if isinstance(column, NumericColumn) and not (column.decimals or column.verbatim):
        # Python floats format several times faster than NumPy's.
        values = column.values[:row_count].tolist()
        texts = ["" if math.isnan(value) else column.format_value(value) for value in values]
    else:
        texts = [*map(column.get_text, range(row_count))]
    return [text or cases.get_unreadable_text(name, row) for row, text in enumerate(texts)]


def _format_probability(p: float) -> str:
    return f"{p:.4f}" if p >= 0.001 else format_number(p, 2)
