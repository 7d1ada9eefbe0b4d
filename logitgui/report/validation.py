"""Tables and charts of the bootstrap and of validation on another population."""

import numpy as np

from logitgui.analysis.bootstrap import BootstrapResult
from logitgui.analysis.external_validation import ExternalValidation
from logitgui.analysis.performance import Assessment, Performance
from logitgui.core.formatting import format_count, format_fixed
from logitgui.report.chart import Axis, Chart, Points, Scale
from logitgui.report.content import Cell, ColumnHeading, TextTable, build_number_cell
from logitgui.report.performance import format_three_decimals
from logitgui.report.performance_charts import build_threshold_axis, build_threshold_marks

_METRIC_NAMES = ("AUC", "Brier score", "Calibration slope", "Calibration-in-the-large")
_MODERATE_SHIFT, _LARGE_SHIFT = 0.1, 0.25
_MAX_PLOT_POINTS = 1000


def build_optimism_table(assessment: Assessment, result: BootstrapResult) -> TextTable:
    """Tabulate `result`, the bootstrap of `assessment.main`, beside the comparison models' corrections."""
    metrics_by_heading = {
        ColumnHeading("Apparent", "On the rows that the model was fitted to."): result.apparent,
        ColumnHeading(
            "Optimism", "A refitted model's figure on its resample less that on the original rows, averaged."
        ): result.optimism,
        ColumnHeading("Corrected", "Apparent less optimism: what to expect on new rows."): result.corrected,
    } | {
        ColumnHeading(name, "A pinned model, corrected."): other.bootstrap.corrected
        for name, other in assessment.comparisons
        if other.bootstrap
    }
    columns: dict[ColumnHeading, list[Cell]] = {ColumnHeading("Measure", numeric=False): [*_METRIC_NAMES]}
    for heading, metrics in metrics_by_heading.items():
        columns[heading] = [build_number_cell(value, format_three_decimals) for value in metrics]
    note = (
        f"{format_count(result.resample_count, 'resample')}, of which {result.failure_count:,} failed. "
        f"{describe_instability(assessment.main, result)}"
    )
    return TextTable.from_columns(f"Bootstrap for {assessment.main.phrase}", dict(columns), note)


def describe_instability(performance: Performance, result: BootstrapResult) -> str:
    errors = result.mean_absolute_errors
    typical, largest = (format_fixed(100 * float(value), 1) for value in (np.median(errors), errors.max()))
    return (
        f"Refitting moves the median row's P({performance.phrase}) by {typical} percentage points on "
        f"average, and the least stable row's by {largest}."
    )


def build_instability_chart(performance: Performance, result: BootstrapResult, threshold: float) -> Chart:
    """Plot each row's standard deviation over the resamples, thinned by rank so the extremes remain."""
    deviations = result.standard_deviations
    ranks = np.linspace(0, len(deviations) - 1, min(len(deviations), _MAX_PLOT_POINTS)).astype(np.intp)
    indices = deviations.argsort()[ranks]
    x = Axis(f"Predicted P({performance.phrase})", Scale.PERCENT, build_threshold_axis(performance)[0].limits)
    marks = [
        Points(result.fitted[indices], deviations[indices], size=5, opacity=0.6),
        *build_threshold_marks(performance, threshold),
    ]
    return Chart("Instability (bootstrap)", x, Axis("SD over the resamples", Scale.PERCENT), marks)


def _describe_shift(stability_index: float) -> str:
    if stability_index < _MODERATE_SHIFT:
        return "small"
    return "moderate" if stability_index < _LARGE_SHIFT else "large"


def build_population_table(validation: ExternalValidation) -> TextTable:
    headings = [
        ColumnHeading("Predictor", numeric=False),
        ColumnHeading("Training rows", "The mean, or the share of the level that changed most.", False),
        ColumnHeading("Rows judged", f"The same for the rows {validation.description}.", False),
        ColumnHeading("PSI", "The population stability index, over the levels or the training deciles."),
        ColumnHeading("Shift", numeric=False),
    ]
    rows: list[list[Cell]] = [
        [
            shift.display_name,
            shift.training_summary,
            shift.validation_summary,
            build_number_cell(shift.stability_index, format_three_decimals),
            _describe_shift(shift.stability_index),
        ]
        for shift in validation.shifts
    ]
    note = (
        f"By convention, a PSI from {_MODERATE_SHIFT} is a moderate shift and from {_LARGE_SHIFT} a large "
        "one. Small samples inflate it."
    )
    return TextTable("The two populations", headings, rows, note)
