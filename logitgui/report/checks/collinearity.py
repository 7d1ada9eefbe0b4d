"""The report for the collinearity check."""

import math
from collections.abc import Sequence

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.checks.collinearity import (
    VIF_CAUTION_THRESHOLD,
    VIF_PROBLEM_THRESHOLD,
    VarianceInflation,
    check_collinearity,
)
from logitgui.core.formatting import format_count, format_list, format_number
from logitgui.report.chart import Axis, Chart, ColorRole, ErrorBars, Mark, Points, ReferenceLine, Scale
from logitgui.report.checks.check import CheckReport
from logitgui.report.content import ColumnHeading, TextTable, build_number_cell

NAME = "Collinearity"

_MAX_PLOTTED = 20


def describe_check(analysis: Analysis) -> CheckReport:
    result = check_collinearity(analysis)
    worst, inflated_names = (
        result.inflations[0],
        [entry.name for entry in result.inflations if entry.adjusted_gvif > VIF_CAUTION_THRESHOLD],
    )
    verdict, advice = (
        f"No predictor repeats the others. The most inflation is {format_number(worst.adjusted_gvif)}, "
        f"for {worst.name}.",
        "",
    )
    if inflated_names:
        verdict = (
            f"The other predictors largely repeat {format_list(inflated_names, 4)}. The interval for "
            f"{worst.name} is "
            f"{format_number(math.sqrt(worst.adjusted_gvif), 2)} times as wide as it would be without "
            f"the overlap."
        )
        advice = (
            "Predictions are not harmed. To read these coefficients one by one, drop or combine predictors."
        )
    if result.redundant:
        aliasing_text = f"The other predictors determine {format_list(result.redundant, 4)} exactly."
        verdict, advice = (
            f"{aliasing_text} {verdict}" if inflated_names else aliasing_text,
            advice or "Leave out what is redundant.",
        )
    if len(analysis.design.terms) > len(analysis.design.variables):
        verdict += " Powers and interactions are left out here, so the Model page's GVIFs are larger."
    return CheckReport(
        NAME,
        result.status,
        verdict,
        _build_chart(result.inflations),
        _build_table(analysis, result.inflations),
        advice,
    )


def _build_chart(inflations: Sequence[VarianceInflation]) -> Chart:
    plotted = inflations[:_MAX_PLOTTED]
    positions, sizes = list(range(len(plotted))), [entry.adjusted_gvif for entry in plotted]
    marks: list[Mark] = [
        ReferenceLine(VIF_CAUTION_THRESHOLD, vertical=True, label=f"Caution above {VIF_CAUTION_THRESHOLD}"),
        ReferenceLine(
            VIF_PROBLEM_THRESHOLD,
            vertical=True,
            color=ColorRole.BAD,
            label=f"Problem above {VIF_PROBLEM_THRESHOLD}",
        ),
        ErrorBars(positions, [1] * len(plotted), sizes, vertical=False),
        Points(sizes, positions),
    ]
    names = Axis.from_names([entry.name for entry in plotted])
    return Chart("Variance inflation", Axis("GVIF for each degree of freedom", Scale.LOG), names, marks)


def _build_table(analysis: Analysis, inflations: Sequence[VarianceInflation]) -> TextTable:
    headings = [
        ColumnHeading("Predictor", numeric=False),
        ColumnHeading("GVIF", "How much overlap with the other predictors inflates the variance. 1 is none."),
        ColumnHeading("df", "Degrees of freedom: the predictor's columns."),
        ColumnHeading("Per df", "GVIF to the power 1/df, which compares predictors of any size."),
    ]
    rows = [
        (
            entry.name,
            build_number_cell(entry.gvif),
            build_number_cell(entry.df, format_count),
            build_number_cell(entry.adjusted_gvif),
        )
        for entry in inflations
    ]
    has_products = len(analysis.design.terms) > len(analysis.design.variables)
    removed = ["the penalty"] * bool(analysis.fit.penalty) + [
        "its powers and interactions, which overlap their own parts by construction"
    ] * has_products
    note = f"From the model without {format_list(removed)}." if removed else ""
    marked = frozenset(
        index for index, entry in enumerate(inflations) if entry.adjusted_gvif > VIF_CAUTION_THRESHOLD
    )
    return TextTable("Overlap of each predictor", headings, rows, note, marked)
