"""The report for the proportional-odds check."""

from dataclasses import replace

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.checks.proportional_odds import (
    ProportionalOdds,
    check_proportional_odds,
    fit_cutpoint_slopes,
)
from logitgui.analysis.checks.status import CheckStatus
from logitgui.core.formatting import format_count, format_fixed, format_list, format_p_phrase, format_p_value
from logitgui.core.messages import SuggestedFix
from logitgui.data.coding import CodingKind
from logitgui.report.chart import Axis, Chart, ColorRole, ErrorBars, Mark, Points, ReferenceLine
from logitgui.report.checks.check import CheckReport
from logitgui.report.content import ColumnHeading, TextTable, build_number_cell
from logitgui.report.ratios import format_confidence_level, has_odds_ratios
from logitgui.stats.links import compute_critical_z
from logitgui.stats.options import Link

NAME = "Proportional odds"

_MENTION_P_VALUE = 0.05  # Readers treat a smaller p as significant, whatever the status.


def describe_check(analysis: Analysis) -> CheckReport:
    result, spec = check_proportional_odds(analysis), analysis.spec
    effect = "odds ratio" if has_odds_ratios(analysis) else "slope"
    p_value = result.overall.test.p_value
    test_summary = f"{format_p_phrase(p_value)} for the whole model"
    chart, table = _build_chart(analysis, result), _build_table(result)
    if result.status is CheckStatus.GOOD:
        verdict = (
            f"The {effect}s differ somewhat between cutpoints ({test_summary}), but too little for a caution."
            if p_value < _MENTION_P_VALUE
            else f"No clear sign that a term's {effect} differs between cutpoints ({test_summary})."
        )
        return CheckReport(NAME, result.status, verdict, chart, table)
    names = format_list([term.name for term in result.flagged_terms], 4) or "the terms together"
    verdict = (
        f"The {effect} differs between cutpoints for {names} ({test_summary}), so one value is an average."
    )
    advice = "Try another link, or compare with unordered classes, which have their own slopes."
    unordered = replace(spec, ordinal=False, link=Link.LOGIT).with_coding(
        spec.outcome, kind=CodingKind.CATEGORICAL
    )
    return CheckReport(
        NAME, result.status, verdict, chart, table, advice, [SuggestedFix("Treat as unordered", unordered)]
    )


def _build_chart(analysis: Analysis, result: ProportionalOdds) -> Chart:
    """Plot the slope at each cutpoint, for the column of the most significant term that deviates most."""
    (slopes, errors), shared_slopes = fit_cutpoint_slopes(analysis), analysis.fit.equation_slopes[0]
    deviations = np.nansum(((slopes - shared_slopes) / errors) ** 2, axis=0)
    column = max(next(iter(result.terms)).columns, key=deviations.__getitem__)
    positions = np.flatnonzero(np.isfinite(slopes[:, column]))
    estimates, margins = (
        slopes[positions, column],
        compute_critical_z(analysis.spec.level) * errors[positions, column],
    )
    label = f"Fitted alone, with {format_confidence_level(analysis)} intervals"
    marks: list[Mark] = [
        ReferenceLine(float(shared_slopes[column]), True, ColorRole.ACCENT, "Model"),
        ErrorBars(
            positions.tolist(), estimates - margins, estimates + margins, ColorRole.MUTED, vertical=False
        ),
        Points(estimates, positions.tolist(), ColorRole.FOREGROUND, label),
    ]
    y = Axis.from_names(
        [f"≥ {name}" for name in analysis.outcome.class_labels[1:]], analysis.outcome.display_name
    )
    return Chart(
        f"Slope of {analysis.design.columns[column].name} at each cutpoint", Axis("Estimate"), y, marks
    )


def _build_table(result: ProportionalOdds) -> TextTable:
    headings = [
        ColumnHeading("Term", numeric=False),
        ColumnHeading(
            "Departure", "The typical change in z, beyond chance, if each cutpoint had its own slope."
        ),
        ColumnHeading("Chi-square", "The score test of giving each cutpoint its own slope."),
        ColumnHeading("df", "Degrees of freedom: the added slopes that are tested."),
        ColumnHeading("p", "How often data with equal slopes would differ at least this much."),
    ]
    tests = [("Whole model", result.overall), *((term.name, test) for term, test in result.terms.items())]
    rows = [
        (
            name,
            build_number_cell(size, format_fixed),
            build_number_cell(test.chi_square, format_fixed),
            build_number_cell(test.df, format_count),
            build_number_cell(test.p_value, format_p_value),
        )
        for name, (test, size) in tests
    ]
    note = "The verdict allows for the number of tests, and ignores a departure too slight to matter."
    marked = frozenset(index for index, term in enumerate(result.terms, 1) if term in result.flagged_terms)
    return TextTable("Equal slopes at every cutpoint", headings, rows, note, marked)
