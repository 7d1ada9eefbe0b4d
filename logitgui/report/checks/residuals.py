"""The report for the binned-residual check."""

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.checks.residuals import ResidualPattern, check_residuals
from logitgui.analysis.checks.status import CheckStatus
from logitgui.core.arrays import Bools, Floats
from logitgui.core.formatting import format_count, format_p_phrase, format_percent
from logitgui.report.chart import Axis, Band, Chart, ColorRole, Mark, Points, ReferenceLine, Scale
from logitgui.report.checks.check import CheckReport
from logitgui.report.content import ColumnHeading, TextTable, build_number_cell
from logitgui.report.ratios import format_confidence_level
from logitgui.stats.links import compute_critical_z

NAME = "Binned residuals"

_MENTION_P_VALUE = 0.05  # Readers treat a smaller p as significant, whatever the status.


def describe_check(analysis: Analysis) -> CheckReport:
    pattern = check_residuals(analysis)
    bins, phrase = pattern.bins, analysis.outcome.phrases[pattern.outcome_class]
    margin = compute_critical_z(analysis.spec.level) * bins.std_error
    outside = np.abs(bins.residual) > margin
    test_summary = (
        f"{outside.sum()} of {len(outside)} bins outside the band, "
        f"{format_p_phrase(bins.lack_of_fit.test.p_value)}"
    )
    verdict, advice = _format_verdict(pattern, f"The observed rates of {phrase}", test_summary)
    chart = _build_chart(analysis, pattern, margin, outside)
    headings = [
        ColumnHeading("Cases", "The cases in the bin."),
        ColumnHeading("Predicted", "Their mean fitted probability."),
        ColumnHeading("Observed", f"The share of them with {phrase}."),
    ]
    rows = [
        (
            build_number_cell(size, format_count),
            build_number_cell(p, format_percent),
            build_number_cell(round(p + residual, 12), format_percent),
        )
        for size, p, residual in zip(bins.cases, bins.predicted, bins.residual, strict=True)
    ]
    note = "" if analysis.outcome.has_event else "This is the class that the model fits worst."
    table = TextTable(f"Bins for {phrase}", headings, rows, note, frozenset(np.flatnonzero(outside).tolist()))
    return CheckReport(
        NAME, pattern.status, verdict, chart, table, advice, is_borderline=_is_borderline(pattern)
    )


def _is_borderline(pattern: ResidualPattern) -> bool:
    return bool(
        pattern.status is CheckStatus.GOOD and pattern.bins.lack_of_fit.test.p_value < _MENTION_P_VALUE
    )


def _format_verdict(pattern: ResidualPattern, rates: str, test_summary: str) -> tuple[str, str]:
    if pattern.is_shrinkage:
        verdict = f"{rates} are more extreme than the fitted ones ({test_summary}), as a penalty makes them."
        if pattern.status is CheckStatus.GOOD:
            return f"{verdict} Cross-validation chose this much shrinkage, so it is no fault.", ""
        return verdict, "The penalty may be too strong. Choose C by cross-validation."
    if _is_borderline(pattern):
        return (
            f"{rates} stray somewhat from the fitted probabilities ({test_summary}), but too little for "
            f"a caution.",
            "",
        )
    if pattern.status is CheckStatus.GOOD:
        return f"{rates} follow the fitted probabilities ({test_summary}).", ""
    advice = "Look for a missing curve or interaction, or try another link."
    return f"{rates} stray from the fitted probabilities by more than chance ({test_summary}).", advice


def _build_chart(analysis: Analysis, pattern: ResidualPattern, margin: Floats, outside: Bools) -> Chart:
    p, residual = pattern.bins.predicted, pattern.bins.residual
    marks: list[Mark] = [
        Band(
            p, -margin, margin, ColorRole.MUTED, f"Where {format_confidence_level(analysis)} fall by chance"
        ),
        ReferenceLine(0),
        Points(p[~outside], residual[~outside]),
        Points(p[outside], residual[outside], ColorRole.BAD, "Outside" if outside.any() else "", size=10),
    ]
    x = Axis(f"Fitted probability of {analysis.outcome.phrases[pattern.outcome_class]}", Scale.PERCENT)
    return Chart(NAME, x, Axis("Observed less predicted", Scale.PERCENT), marks)
