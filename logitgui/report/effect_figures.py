"""The chart and the tables of predicted probability against one predictor."""

import math

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.curves import EffectCurve, EffectCurves, MedianEffectiveLevel
from logitgui.core.formatting import format_percent
from logitgui.data.terms.encoder import Values
from logitgui.data.terms.numeric import NumericEncoder
from logitgui.report.chart import (
    Axis,
    Band,
    Chart,
    ColorRole,
    ErrorBars,
    Line,
    Mark,
    MarkColor,
    Points,
    ReferenceLine,
    Scale,
)
from logitgui.report.content import Cell, ColumnHeading, NumberCell, TextTable, build_number_cell
from logitgui.report.ratios import build_limit_headings

_TITLE = "Predicted probability"
_STACK_OPACITY, _STACK_HALF_WIDTH = 0.7, 0.35
_MAX_LIMIT_DISTANCE = 100  # In ranges of the predictor. A flat curve gives limits that mean nothing.


def build_predictor_axis(variable: NumericEncoder) -> Axis:
    scale = Scale.DATE if variable.column.is_date else Scale.LOG if variable.log_transformed else Scale.LINEAR
    return Axis(variable.display_name, scale)


def format_curve_value(effect_curves: EffectCurves, values: Values, index: int) -> str:
    numeric = effect_curves.variable.continuous
    return numeric.format_value(float(values[index])) if numeric else effect_curves.names[index]


def _get_series_name(analysis: Analysis, effect_curves: EffectCurves, curve: EffectCurve) -> str:
    return (
        analysis.outcome.class_labels[curve.outcome_class]
        if effect_curves.has_several_classes
        else curve.group
    )


def is_stacked(analysis: Analysis, effect_curves: EffectCurves) -> bool:
    """Return whether the chart stacks the classes, which it does if they are ordered and all are shown."""
    return effect_curves.has_several_classes and analysis.has_capability(Capability.CLASS_ORDER)


def _build_stacked_chart(analysis: Analysis, effect_curves: EffectCurves) -> Chart:
    """Stack the class probabilities from the lowest, with the observed cumulative rates as points."""
    curves, outcome, numeric = effect_curves.curves, analysis.outcome, effect_curves.variable.continuous
    marks: list[Mark] = []
    upper_edges = np.cumsum([curve.probability for curve in curves], axis=0)
    for code, (curve, high) in enumerate(zip(curves, upper_edges, strict=True)):
        low, label = high - curve.probability, outcome.class_labels[code]
        if numeric:
            marks.append(
                Band(np.asarray(effect_curves.values, float), low, high, code, label, _STACK_OPACITY)
            )
            continue
        for row, ends in enumerate(zip(low.tolist(), high.tolist(), strict=True)):
            bottom, top = [row - _STACK_HALF_WIDTH] * 2, [row + _STACK_HALF_WIDTH] * 2
            marks.append(Band(ends, bottom, top, code, "" if row else label, _STACK_OPACITY))
    rates = np.cumsum([curve.observed for curve in curves[:-1]], axis=0).ravel()
    positions = np.tile(curves[0].observed_x, len(curves) - 1)
    x, y = (positions, rates) if numeric else (rates, positions)
    marks.append(Points(x, y, ColorRole.FOREGROUND, "Observed boundaries", hollow=True))
    probability = Axis(f"Probability of {outcome.display_name}, stacked", Scale.PERCENT, (0, 1))
    if numeric:
        return Chart(_TITLE, build_predictor_axis(numeric), probability, marks)
    return Chart(
        _TITLE, probability, Axis.from_names(effect_curves.names, effect_curves.variable.display_name), marks
    )


def build_effect_chart(analysis: Analysis, effect_curves: EffectCurves) -> Chart:
    if is_stacked(analysis, effect_curves):
        return _build_stacked_chart(analysis, effect_curves)
    curves, outcome, numeric = (
        effect_curves.curves,
        analysis.outcome,
        effect_curves.variable.continuous,
    )
    marks: list[Mark] = [ReferenceLine(0.5, vertical=numeric is None)]
    for index, curve in enumerate(curves):
        color = ColorRole.ACCENT if len(curves) == 1 else index
        label, dodge = (
            _get_series_name(analysis, effect_curves, curve) or "Predicted",
            (index + 0.5) / len(curves) - 0.5,
        )
        marks += (
            _build_line_marks(effect_curves, curve, color, label)
            if numeric
            else _build_point_marks(curve, color, label, 0.6 * dodge)
        )
    marks.append(Points([], [], ColorRole.MUTED, "Observed", hollow=True))
    subject = (
        outcome.display_name
        if effect_curves.has_several_classes
        else outcome.phrases[curves[0].outcome_class]
    )
    probability = Axis(f"Probability of {subject}", Scale.PERCENT, (0, _compute_axis_maximum(effect_curves)))
    title = f"Probability by {effect_curves.split.display_name}" if effect_curves.split else _TITLE
    if numeric:
        return Chart(title, build_predictor_axis(numeric), probability, marks)
    return Chart(
        title, probability, Axis.from_names(effect_curves.names, effect_curves.variable.display_name), marks
    )


def _compute_axis_maximum(effect_curves: EffectCurves) -> float:
    """Return the top of the probability axis, lowered so that a rare event's curve stays readable."""
    heights = [
        values.ravel() for curve in effect_curves.curves for values in (curve.estimates, curve.observed)
    ]
    maximum = float(np.nan_to_num(np.concatenate(heights)).max())
    return 1 if maximum > 0.4 or not maximum else 1.1 * maximum


def _build_line_marks(
    effect_curves: EffectCurves, curve: EffectCurve, color: MarkColor, label: str
) -> list[Mark]:
    x, (p, low, high) = np.asarray(effect_curves.values, dtype=float), curve.estimates
    in_range = [crossing.value for crossing in curve.median_effective_levels if not crossing.is_extrapolated]
    return [
        *([] if np.isnan(low).any() else [Band(x, low, high, color)]),
        Line(x, p, color, label),
        Points(curve.observed_x, curve.observed, color, hollow=True),
        Points(in_range, [0.5] * len(in_range), color),
    ]


def _build_point_marks(curve: EffectCurve, color: MarkColor, label: str, dodge: float) -> list[Mark]:
    p, low, high = curve.estimates
    positions, drawn, bounded = np.arange(len(p), dtype=float) + dodge, ~np.isnan(p), ~np.isnan(low)
    return [
        ErrorBars(positions[bounded], low[bounded], high[bounded], color, vertical=False),
        Points(p[drawn], positions[drawn], color, label),
        Points(curve.observed, curve.observed_x + dodge, color, size=11, hollow=True),
    ]


def build_effect_tables(analysis: Analysis, effect_curves: EffectCurves) -> tuple[TextTable, ...]:
    """Return the table of 50% points, if the predictor is continuous, and the table of probabilities."""
    numeric, predicted = (
        effect_curves.variable.continuous,
        _build_predicted_table(analysis, effect_curves),
    )
    return (
        (_build_median_level_table(analysis, effect_curves, numeric), predicted) if numeric else (predicted,)
    )


def _build_table(
    analysis: Analysis,
    effect_curves: EffectCurves,
    title: str,
    headings: list[ColumnHeading],
    rows: list[tuple[EffectCurve, list[Cell]]],
    note: str,
) -> TextTable:
    """Build a table from `rows`, dropping the final two limits if penalized and prefixing any series name."""
    series = ColumnHeading(
        effect_curves.split.display_name if effect_curves.split else "Class", numeric=False
    )
    all_headings = [series, *headings, *build_limit_headings(analysis, "estimate")]
    visible = slice(
        0 if effect_curves.split or effect_curves.has_several_classes else 1,
        None if analysis.has_capability(Capability.INTERVALS) else -2,
    )
    cells = [[_get_series_name(analysis, effect_curves, curve), *row][visible] for curve, row in rows]
    return TextTable(title, all_headings[visible], cells, note)


def _build_predicted_table(analysis: Analysis, effect_curves: EffectCurves) -> TextTable:
    def build_cells(curve: EffectCurve, index: int) -> list[Cell]:
        name, probabilities = (
            format_curve_value(effect_curves, effect_curves.tabulated, index),
            curve.tabulated[:, index].tolist(),
        )
        return [
            name,
            *("" if math.isnan(item) else build_number_cell(item, format_percent) for item in probabilities),
        ]

    headings = [
        ColumnHeading(effect_curves.variable.display_name, numeric=False),
        ColumnHeading("Predicted", "The model's probability, with the other predictors at their averages."),
    ]
    is_blank = any(np.isnan(item.probability).any() for item in effect_curves.curves)
    note = "Blank: no row has that combination, so the model cannot say." if is_blank else ""
    rows = [
        (curve, build_cells(curve, index))
        for curve in effect_curves.curves
        for index in range(len(effect_curves.tabulated))
    ]
    return _build_table(analysis, effect_curves, _TITLE, headings, rows, note)


def _build_median_level_table(
    analysis: Analysis, effect_curves: EffectCurves, variable: NumericEncoder
) -> TextTable:
    def build_limit_cell(limit: float) -> Cell:
        summary = variable.summary
        is_near = abs(limit - summary.mean) < _MAX_LIMIT_DISTANCE * (summary.high - summary.low)
        return NumberCell(limit, variable.format_value(limit)) if is_near else "none"

    def build_cells(crossing: MedianEffectiveLevel) -> list[Cell]:
        text = variable.format_value(crossing.value) + ("*" if crossing.is_extrapolated else "")
        return [
            NumberCell(crossing.value, text),
            build_limit_cell(crossing.low),
            build_limit_cell(crossing.high),
        ]

    rows: list[tuple[EffectCurve, list[Cell]]] = []
    for curve in effect_curves.curves:
        no_crossing_cells: list[Cell] = [
            "stays above" if curve.probability[0] > 0.5 else "stays below",
            "",
            "",
        ]
        rows += [
            (curve, item)
            for item in list(map(build_cells, curve.median_effective_levels)) or [no_crossing_cells]
        ]
    has_extrapolation = any(
        item.is_extrapolated for curve in effect_curves.curves for item in curve.median_effective_levels
    )
    note = "* Outside the range of the data: an extrapolation." if has_extrapolation else ""
    if not all(curve.median_effective_levels for curve in effect_curves.curves):
        note = f"{note} It stays above or below 50% over the range of the data.".lstrip()
    heading = ColumnHeading(variable.display_name, "The value at which the outcome is as likely as not.")
    return _build_table(analysis, effect_curves, "Where the probability is 50%", [heading], rows, note)
