"""The figures that a risk model is reported with: smooth calibration, net benefit, gains and a summary."""

import math

import numpy as np

from logitgui.analysis.performance import Assessment, Performance
from logitgui.core.formatting import format_count, format_fixed, format_number, format_percent
from logitgui.report.chart import Axis, Band, Bars, Chart, ColorRole, Line, Mark, Scale
from logitgui.report.content import ColumnHeading, TextTable, build_number_cell
from logitgui.report.performance import format_source_title, format_three_decimals
from logitgui.report.performance_charts import (
    build_comparison_lines,
    build_threshold_axis,
    build_threshold_marks,
)
from logitgui.stats.metrics.confusion import divide_quietly
from logitgui.stats.metrics.decision import compute_net_benefit

_HISTOGRAM_BIN_COUNT = 40
_HISTOGRAM_HEIGHT = 0.15  # As a fraction of the axis.
_SLOPE_TOLERANCE = _RATIO_TOLERANCE = 0.1


def build_smooth_calibration_chart(assessment: Assessment, threshold: float) -> Chart:
    main = assessment.main
    axis_max = float(build_threshold_axis(main)[1][-1])
    width = axis_max / _HISTOGRAM_BIN_COUNT
    starts = np.arange(_HISTOGRAM_BIN_COUNT) * width
    counts = np.add(*main.ranking.compute_histograms(starts))
    heights = counts / counts.max() * _HISTOGRAM_HEIGHT * axis_max
    marks: list[Mark] = [
        Bars(starts + width / 2, heights, 0.8 * width, ColorRole.MUTED, "Cases", opacity=0.4),
        Line([0, axis_max], [0, axis_max], ColorRole.MUTED, "Ideal", dashed=True, width=1),
        *build_comparison_lines(
            assessment,
            lambda other: curve[:2] if (curve := other.calibration_curve) else (np.empty(0), np.empty(0)),
        ),
    ]
    if curve := main.calibration_curve:
        if main.predictions.groups is None:  # The band assumes independent cases.
            marks.append(Band(curve.predicted, curve.low, curve.high))
        marks.append(
            Line(curve.predicted, curve.observed, label="This model" if assessment.comparisons else "")
        )
    x = Axis(f"Predicted P({main.phrase})", Scale.PERCENT, (0, axis_max))
    y = Axis("Observed share, smoothed", Scale.PERCENT, (0, axis_max))
    marks += build_threshold_marks(main, threshold, label="")
    return Chart(format_source_title("Calibration curve", main), x, y, marks)


def build_decision_chart(assessment: Assessment, threshold: float) -> Chart:
    main = assessment.main
    x, thresholds = build_threshold_axis(main)
    thresholds = thresholds[thresholds < 1]
    treat_all = compute_net_benefit(main.ranking, thresholds, treat_all=True)
    marks: list[Mark] = [
        Line(thresholds, treat_all, ColorRole.MUTED, "Treat all", width=1.5),
        Line(thresholds[[0, -1]], [0, 0], ColorRole.MUTED, "Treat none", dashed=True, width=1),
        *build_comparison_lines(
            assessment, lambda other: (thresholds, compute_net_benefit(other.ranking, thresholds))
        ),
        Line(thresholds, compute_net_benefit(main.ranking, thresholds), label="This model"),
        *build_threshold_marks(main, threshold, label=""),
    ]
    scale = main.ranking.prevalence or 1
    y = Axis("Net benefit", limits=(-0.2 * scale, 1.05 * scale))
    return Chart(format_source_title("Decision curve", main), x, y, marks)


def describe_net_benefit(performance: Performance, threshold: float) -> str:
    treat_all = float(compute_net_benefit(performance.ranking, np.array([threshold]), treat_all=True)[0])
    benefit = performance.compute_net_benefit(threshold)
    return (
        f"At the threshold, the net benefit is {format_three_decimals(benefit)}, "
        f"against {format_three_decimals(treat_all)} for treating all and 0 for treating none."
    )


def build_gains_table(performance: Performance) -> TextTable:
    groups, ranking = performance.groups, performance.ranking
    sizes, events = groups.size[::-1], groups.events[::-1]
    captured = divide_quietly(events.cumsum(), ranking.event_total)
    false_positive_rate = divide_quietly((sizes - events).cumsum(), ranking.other_total)
    taken = sizes.cumsum() / ranking.total
    columns = (
        ("Cases taken", "The cases down to this group, likeliest first.", taken, format_percent),
        ("Cases", "The cases in this group.", sizes, format_count),
        ("Events", "The events in this group.", events, format_count),
        ("Predicted", "The group's mean probability.", groups.predicted[::-1], format_percent),
        ("Observed", "The group's share of events.", groups.observed[::-1], format_percent),
        ("Gain", "The share of all events down to this group.", captured, format_percent),
        ("Lift", "The gain divided by the share of cases taken.", captured / taken, format_fixed),
        ("KS", "The gain less the share of other cases taken.", captured - false_positive_rate, format_fixed),
    )
    return TextTable.from_columns(
        format_source_title("Gains by decile", performance),
        {
            ColumnHeading(name, tooltip): [build_number_cell(value, formatter) for value in values]
            for name, tooltip, values, formatter in columns
        },
        f"For {performance.phrase}. Tied probabilities share a group.",
    )


def _describe_calibration_faults(slope: float, ratio: float) -> str:
    if math.isnan(slope):
        return "its calibration cannot be estimated"
    faults = []
    if abs(slope - 1) > _SLOPE_TOLERANCE:
        faults.append("too extreme" if slope < 1 else "too timid")
    if abs(ratio - 1) > _RATIO_TOLERANCE:
        faults.append("too high on average" if ratio < 1 else "too low on average")
    verdict = f"look {' and '.join(faults)}" if faults else "look right on average and in spread"
    return f"its probabilities {verdict} (slope {format_fixed(slope)}, O/E {format_fixed(ratio)})"


def summarize_validation(assessment: Assessment) -> str:
    """Return one sentence on discrimination, calibration and, if it is too small, the sample size."""
    main = assessment.main
    slope = main.bootstrap.corrected.calibration_slope if main.bootstrap else main.calibration_slope
    calibration = (
        _describe_calibration_faults(slope, main.observed_expected_ratio)
        if assessment.training
        else "the training rows cannot show its calibration"
    )
    text = f"The model's AUC is {format_number(main.headline_auc, 2)}, and {calibration}"
    case_count = (assessment.training or main).predictions.case_count
    if (required := assessment.required_case_count) and required > case_count:
        text += (
            f"; {format_count(case_count, 'training case')} are too few: for this many terms, Riley's "
            f"criteria ask for about {required:,}"
        )
    return f"{text}."
