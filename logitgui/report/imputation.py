"""An imputed fit beside the complete-case fit, the plot of missing patterns, and the methods sentences."""

from collections.abc import Iterator

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.imputation import MAX_RESAMPLE_IMPUTATION_COUNT, find_missing_cells
from logitgui.analysis.missing_data import ImputationSummary, summarize_imputation
from logitgui.analysis.summary import Coefficient
from logitgui.core.formatting import format_count, format_list, format_number
from logitgui.report.chart import Axis, Chart, ColorRole, Points
from logitgui.report.content import Cell, ColumnHeading, TextTable, build_number_cell
from logitgui.report.renderers.json import Json
from logitgui.stats.imputation import DONOR_COUNT, ITERATION_COUNT
from logitgui.stats.model import ParameterRole

_MAX_PATTERN_COUNT = 10
_MAX_LISTED_NAMES = 30


def _format_term_name(analysis: Analysis, coefficient: Coefficient) -> str:
    is_threshold = coefficient.role is ParameterRole.THRESHOLD
    label = (
        "" if is_threshold else analysis.family.get_slope_label(analysis.outcome, coefficient.outcome_class)
    )
    return f"{label}: {coefficient.name}" if label else coefficient.name


def format_imputation_headline(analysis: Analysis, summary: ImputationSummary) -> str:
    slopes = [item for item in summary.coefficients if item.pooled.column is not None]
    worst = max(slopes or summary.coefficients, key=lambda item: item.missing_information)
    count = analysis.spec.imputation_count or 0
    # The rule of White, Royston and Wood (2011): one imputation for each percent of missing information.
    advice = " More imputations would make its interval steadier." * (100 * worst.missing_information > count)
    return (
        f"{summary.complete_row_count:,} of {format_count(analysis.cases.row_count, 'row')} are complete. "
        f"Missing values cost {_format_term_name(analysis, worst.pooled)} the most: "
        f"{worst.missing_information:.0%} of its information.{advice}"
    )


def _build_estimate_cells(coefficient: Coefficient | None) -> list[Cell]:
    if coefficient is None:
        return ["", ""]
    return [
        build_number_cell(value, format_number) for value in (coefficient.estimate, coefficient.std_error)
    ]


def build_imputation_table(analysis: Analysis, summary: ImputationSummary) -> TextTable:
    headings = [
        ColumnHeading("Term", numeric=False),
        ColumnHeading("Imputed", "The coefficient, pooled over the imputations."),
        ColumnHeading("SE", "The standard error of the pooled coefficient."),
        ColumnHeading("FMI", "Fraction of missing information: the share of variance due to missing values."),
        ColumnHeading("Complete rows", "The coefficient from the rows without a missing value."),
        ColumnHeading("Their SE", "The standard error from the rows without a missing value."),
    ]
    rows = [
        [
            _format_term_name(analysis, item.pooled),
            *_build_estimate_cells(item.pooled),
            build_number_cell(item.missing_information, "{:.0%}".format),
            *_build_estimate_cells(item.complete_case),
        ]
        for item in summary.coefficients
    ]
    note = (
        "Coefficients per unit. FMI is the fraction of missing information. Imputation assumes that whether "
        "a value is missing depends only on the model's observed values."
    )
    if any(item.complete_case is None for item in summary.coefficients):
        note += " A blank is a term that the complete rows cannot estimate."
    return TextTable("Imputed and complete-case estimates", headings, rows, note)


def build_pattern_chart(analysis: Analysis, summary: ImputationSummary) -> Chart:
    """Return a grid with a row for each incomplete predictor and a column for each frequent pattern."""
    patterns = summary.patterns
    is_missing = patterns.is_missing[:_MAX_PATTERN_COUNT]
    counts = [f"{count:,}" for count in patterns.row_counts[:_MAX_PATTERN_COUNT].tolist()]
    label = "Rows with the pattern"
    if len(patterns.row_counts) > len(counts):
        label += f" (top {len(counts)} of {len(patterns.row_counts):,})"
    present_x, present_y = np.array(np.nonzero(~is_missing), dtype=float)
    missing_x, missing_y = np.array(np.nonzero(is_missing), dtype=float)
    return Chart(
        "Which values are missing together",
        Axis(label, limits=(-0.5, len(counts) - 0.5), names=counts),
        Axis.from_names([analysis.table.get_display_name(name) for name in patterns.names]),
        [
            Points(present_x, present_y, ColorRole.MUTED, "Present", hollow=True),
            Points(missing_x, missing_y, ColorRole.ACCENT, "Missing", size=14),
        ],
    )


def build_imputation_json(analysis: Analysis) -> Json:
    summary = summarize_imputation(analysis)
    patterns = summary.patterns
    return {
        "count": analysis.spec.imputation_count,
        "complete_rows": summary.complete_row_count,
        "terms": {
            _format_term_name(analysis, item.pooled): {
                "fraction_missing_information": item.missing_information,
                "df": item.df,
                "complete_case": item.complete_case
                and {"estimate": item.complete_case.estimate, "std_error": item.complete_case.std_error},
            }
            for item in summary.coefficients
        },
        "patterns": [
            {"missing": [patterns.names[index] for index in np.flatnonzero(mask)], "rows": count}
            for mask, count in zip(patterns.is_missing, patterns.row_counts.tolist(), strict=True)
        ],
    }


def describe_imputation(analysis: Analysis, *, is_validated: bool) -> Iterator[str]:
    """Yield the sentences of the methods paragraph on imputation. `is_validated`: on rows not fitted."""
    if analysis.imputation is None:
        return
    table, count = analysis.dataset.table, analysis.imputation.count
    if masks := find_missing_cells(table, analysis.spec, analysis.cases.rows):
        names = [f"{table.get_display_name(name)} ({mask.sum():,})" for name, mask in masks.items()]
        yield (
            f"Missing values of {format_list(names, _MAX_LISTED_NAMES)} were assumed missing at random and "
            f"imputed {count:,} times by chained equations ({ITERATION_COUNT} iterations; predictive mean "
            f"matching with {DONOR_COUNT} donors), from the outcome and the predictors' main effects."
        )
        yield "Estimates were pooled by Rubin's rules, with Barnard-Rubin degrees of freedom."
        yield "Averages over rows, and spline knots, use the first imputation."
    if is_validated:
        is_capped = analysis.held_out is None and count > MAX_RESAMPLE_IMPUTATION_COUNT
        yield (
            "In validation, the imputation was learnt from the training rows alone"
            f"{f' ({MAX_RESAMPLE_IMPUTATION_COUNT} imputations per resample)' * is_capped}, and test rows "
            "were imputed without their outcome."
        )
