"""The report for the events-per-term check."""

import math
import shlex
from dataclasses import replace

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.checks.events import (
    MIN_EVENTS_PER_TERM,
    RECOMMENDED_EVENTS_PER_TERM,
    EventsPerTerm,
    check_events_per_term,
)
from logitgui.analysis.checks.status import CheckStatus
from logitgui.analysis.level_counts import suggest_rare_merge
from logitgui.core.formatting import format_count, format_fixed, format_list
from logitgui.core.messages import SuggestedFix
from logitgui.data.transforms.steps import StepReplacement
from logitgui.report.chart import Axis, Bars, Chart, ColorRole, Mark, ReferenceLine
from logitgui.report.checks.check import CheckReport
from logitgui.report.content import ColumnHeading, TextTable, build_number_cell
from logitgui.stats.options import FitMethod

NAME = "Events per term"

_VERDICTS = {
    CheckStatus.GOOD: f"enough by the usual rule of {RECOMMENDED_EVENTS_PER_TERM}",
    CheckStatus.CAUTION: f"short of the usual rule of {RECOMMENDED_EVENTS_PER_TERM}, "
    "so the estimates may be exaggerated",
    CheckStatus.PROBLEM: f"under {MIN_EVENTS_PER_TERM}, too few for the estimates "
    "and their intervals to be trusted",
}


def _format_rounded_down(ratio: float) -> str:
    """Format `ratio` rounded down, so that 9.96 does not read as a sufficient 10.0."""
    return format_fixed(math.floor(round(10 * ratio, 6)) / 10, 1)


def describe_check(analysis: Analysis) -> CheckReport:
    result, model = check_events_per_term(analysis), analysis.fit
    terms = format_count(result.term_count, "effective term" if model.penalty else "term")
    verdict = (
        f"The rarest outcome, {result.class_phrases[result.rarest_class]}, has "
        f"{format_count(result.class_sizes.min(), 'case')} for {terms}. "
        f"That is {_format_rounded_down(result.ratio)} for each: {_VERDICTS[result.status]}."
    )
    advice, fixes = "", []
    if result.status is not CheckStatus.GOOD:
        advice = f"Use fewer terms, merge rare levels, or use a {'stronger ' * bool(model.penalty)}penalty."
        if not analysis.has_capability(Capability.PENALTY):
            advice = "Use fewer terms, or merge rare levels."
        fixes += _suggest_merging(analysis)
        if model.method is FitMethod.ML and analysis.has_capability(Capability.FIRTH):
            advice += " Firth's method lessens the bias."
            fixes.append(SuggestedFix("Use Firth", replace(analysis.spec, method=FitMethod.FIRTH)))
    return CheckReport(
        NAME,
        result.status,
        verdict,
        _build_chart(analysis, result),
        _build_table(analysis, result),
        advice,
        fixes,
    )


def _suggest_merging(analysis: Analysis) -> list[SuggestedFix]:
    dataset = analysis.dataset
    merges = (
        suggest_rare_merge(dataset, variable.name)
        for variable in analysis.design.variables
        if variable.levels
    )
    if not (steps := list(filter(None, merges))):
        return []
    flag = shlex.join(token for step in steps for flag in step.format_flags() for token in flag)
    names = format_list([dataset.table.get_display_name(step.column) for step in steps], 2)
    return [SuggestedFix(f"Merge rare levels of {names}", StepReplacement((*dataset.steps, *steps)), flag)]


def _build_chart(analysis: Analysis, result: EventsPerTerm) -> Chart:
    marks: list[Mark] = [
        *(
            Bars([code], [size / result.term_count], 0.5, code)
            for code, size in enumerate(result.class_sizes)
        ),
        ReferenceLine(
            RECOMMENDED_EVENTS_PER_TERM,
            color=ColorRole.FOREGROUND,
            label=f"Enough: {RECOMMENDED_EVENTS_PER_TERM}",
        ),
        ReferenceLine(MIN_EVENTS_PER_TERM, color=ColorRole.BAD, label=f"Too few: {MIN_EVENTS_PER_TERM}"),
    ]
    classes = Axis(analysis.outcome.display_name, names=result.class_names)
    return Chart("Cases per term", classes, Axis("Cases for each term"), marks)


def _build_table(analysis: Analysis, result: EventsPerTerm) -> TextTable:
    headings = [
        ColumnHeading("Class", numeric=False),
        ColumnHeading("Cases", "The fitted cases in the class."),
        ColumnHeading("Per term", "Those cases for each coefficient besides the intercept."),
        ColumnHeading(
            "Enough for", f"The most terms that leave {RECOMMENDED_EVENTS_PER_TERM} of these cases for each."
        ),
    ]
    rows = [
        (
            name,
            build_number_cell(size, format_count),
            build_number_cell(size / result.term_count, _format_rounded_down),
            build_number_cell(size // RECOMMENDED_EVENTS_PER_TERM, lambda n: format_count(n, "term")),
        )
        for name, size in zip(result.class_names, result.class_sizes, strict=True)
    ]
    note = "A term that the penalty shrinks counts for less than one." if analysis.fit.penalty else ""
    return TextTable("Cases in each class", headings, rows, note, frozenset({result.rarest_class}))
