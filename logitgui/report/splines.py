"""Each spline's odds-ratio curve and tests, as text, a chart, tables and JSON."""

from collections.abc import Sequence

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.spline_effects import ContrastCurve, SplineEffect
from logitgui.core.arrays import Floats
from logitgui.core.formatting import format_count, format_fixed, format_list, format_p_phrase, format_p_value
from logitgui.report.chart import Axis, Band, Chart, ColorRole, Line, Mark, Points, ReferenceLine, Scale
from logitgui.report.content import Cell, ColumnHeading, TextTable, build_number_cell
from logitgui.report.effect_figures import build_predictor_axis
from logitgui.report.model import P_HEADING, build_statistic_heading, get_test_statistic
from logitgui.report.ratios import build_limit_headings, format_confidence_level, has_odds_ratios
from logitgui.report.renderers.json import Json

_MAX_EXPONENT = 700


def _get_measure_name(analysis: Analysis) -> str:
    return "Odds ratio" if has_odds_ratios(analysis) else "Change in z"


def _to_reported_scale(analysis: Analysis, changes: Floats) -> Floats:
    return np.exp(changes.clip(-_MAX_EXPONENT, _MAX_EXPONENT)) if has_odds_ratios(analysis) else changes


def _has_several_classes(effect: SplineEffect) -> bool:
    return any(curve.outcome_class > 1 for curve in effect.curves)


def _format_series_name(analysis: Analysis, effect: SplineEffect, curve: ContrastCurve) -> str:
    class_name = analysis.outcome.class_labels[curve.outcome_class] if _has_several_classes(effect) else ""
    group = f"{effect.split_name} = {curve.group}" if effect.split_name else ""
    return ", ".join(filter(None, (class_name, group)))


def _format_title(analysis: Analysis, effect: SplineEffect) -> str:
    encoder = effect.encoder
    reference = encoder.format_value(encoder.origin)
    return f"{_get_measure_name(analysis)} against {encoder.display_name} = {reference}"


def format_spline_headline(effect: SplineEffect) -> str:
    """State the two tests, or only the number of knots if the fit has no tests."""
    encoder, term_test, nonlinear_test = effect.encoder, effect.term_test, effect.nonlinear_test
    prefix = f"The spline of {encoder.display_name} has {len(encoder.knots)} knots"
    if not (term_test and nonlinear_test and nonlinear_test.df):
        return f"{prefix}."
    verdict = "fits better" if nonlinear_test.p_value < 0.05 else "does not fit clearly better"
    return (
        f"{prefix} (whole term: {format_p_phrase(term_test.p_value)}), and {verdict} than a straight line "
        f"({format_p_phrase(nonlinear_test.p_value)})."
    )


def format_spline_note(analysis: Analysis, effects: Sequence[SplineEffect]) -> str:
    sentences = [
        analysis.get_unsupported_reason(Capability.INTERVALS)
        or f"With pointwise {format_confidence_level(analysis)} Wald intervals."
    ]
    for effect in effects:
        name = effect.encoder.display_name
        if effect.averaged_names:
            sentences.append(f"The curve of {name} is for average {format_list(effect.averaged_names)}.")
        if effect.omitted_group_count:
            levels = format_count(effect.omitted_group_count, "rarest level")
            sentences.append(f"Not drawn: the {levels} of {effect.split_name}.")
        if effect.has_aliased_columns:
            sentences.append(f"Terms of {name} were dropped as redundant, so the data do not fix its curve.")
    return " ".join(sentences)


def build_spline_chart(analysis: Analysis, effect: SplineEffect) -> Chart:
    encoder, x, is_ratio = effect.encoder, effect.values, has_odds_ratios(analysis)
    marks: list[Mark] = [ReferenceLine(1 if is_ratio else 0), ReferenceLine(encoder.origin, vertical=True)]
    is_knot = np.isin(x, encoder.knots)
    for index, curve in enumerate(effect.curves):
        color = ColorRole.ACCENT if len(effect.curves) == 1 else index
        estimates, low, high = _to_reported_scale(analysis, curve.estimates)
        marks += [] if np.isnan(low).any() else [Band(x, low, high, color)]
        marks.append(Line(x, estimates, color, _format_series_name(analysis, effect, curve)))
        marks.append(Points(x[is_knot], estimates[is_knot], color, hollow=True))
    marks.append(Points([], [], ColorRole.MUTED, "Knot", hollow=True))
    is_multiclass = _has_several_classes(effect)
    event = (
        f"each class rather than {analysis.outcome.class_labels[0]}"
        if is_multiclass
        else analysis.family.describe_slope_target(analysis.outcome, 1)
    )
    y_axis = Axis(f"{_get_measure_name(analysis)} for {event}", Scale.LOG if is_ratio else Scale.LINEAR)
    return Chart(_format_title(analysis, effect), build_predictor_axis(encoder), y_axis, marks)


def build_contrast_table(analysis: Analysis, effect: SplineEffect) -> TextTable:
    """Tabulate the curves at the knots, the reference value and the ends of the range."""
    encoder, values, measure = effect.encoder, effect.values, _get_measure_name(analysis)
    indices = np.flatnonzero(np.isin(values, (values[0], *encoder.knots, encoder.origin, values[-1])))
    entries = [(curve, index) for curve in effect.curves for index in indices.tolist()]
    columns: dict[ColumnHeading, list[Cell]] = {}
    if len(effect.curves) > 1:
        names: list[Cell] = [_format_series_name(analysis, effect, curve) for curve, _ in entries]
        columns[ColumnHeading("Curve", numeric=False)] = names
    columns[
        ColumnHeading(encoder.display_name, "The knots, the reference value and the ends of the range.")
    ] = [encoder.format_value(values[index]) for _, index in entries]
    headings = [ColumnHeading(measure, "Against the reference value, other predictors equal.")]
    if analysis.has_capability(Capability.INTERVALS):
        headings += build_limit_headings(analysis, measure.lower())
    for row, heading in enumerate(headings):
        changes = np.array([curve.estimates[row, index] for curve, index in entries])
        columns[heading] = list(map(build_number_cell, _to_reported_scale(analysis, changes).tolist()))
    return TextTable.from_columns(_format_title(analysis, effect), columns)


def build_spline_test_table(analysis: Analysis, effects: Sequence[SplineEffect]) -> TextTable:
    headings = [
        ColumnHeading("Predictor", numeric=False),
        ColumnHeading("Test", "The part of the spline that is dropped from the model.", numeric=False),
        build_statistic_heading(analysis),
        ColumnHeading("df", "Degrees of freedom: the coefficients that are dropped."),
        P_HEADING,
    ]
    rows = [
        (
            effect.encoder.display_name,
            label,
            build_number_cell(get_test_statistic(analysis, test), format_fixed),
            build_number_cell(test.df, format_count),
            build_number_cell(test.p_value, format_p_value),
        )
        for effect in effects
        for label, test in (("Whole term", effect.term_test), ("Non-linear part", effect.nonlinear_test))
        if test and test.df
    ]
    has_interactions = any(effect.split_name or effect.averaged_names for effect in effects)
    note = "Each test includes the spline's interactions." if has_interactions else ""
    return TextTable("Tests of the splines", headings, rows, note)


def build_spline_json(analysis: Analysis, effect: SplineEffect) -> Json:
    keys = ("odds_ratio" if has_odds_ratios(analysis) else "change_in_z", "ci_low", "ci_high")
    curves = [
        {
            "class": analysis.outcome.class_labels[curve.outcome_class]
            if _has_several_classes(effect)
            else None,
            "group": curve.group or None,
            **dict(zip(keys, _to_reported_scale(analysis, curve.estimates).tolist(), strict=True)),
        }
        for curve in effect.curves
    ]
    return {
        "predictor": effect.encoder.display_name,
        "knots": effect.encoder.knots,
        "reference": effect.encoder.origin,
        "term_test": effect.term_test and effect.term_test._asdict(),
        "nonlinear_test": effect.nonlinear_test and effect.nonlinear_test._asdict(),
        "split": effect.split_name,
        "values": effect.values.tolist(),
        "curves": curves,
    }
