"""Performance charts, each marked with the threshold if the outcome has an event."""

from collections.abc import Callable

import numpy as np

from logitgui.analysis.performance import Assessment, Performance
from logitgui.core.arrays import Floats
from logitgui.core.formatting import format_percent
from logitgui.report.chart import (
    Axis,
    Bars,
    Chart,
    ColorRole,
    ErrorBars,
    Line,
    Mark,
    Points,
    ReferenceLine,
    Scale,
)
from logitgui.report.performance import format_source_title, format_three_decimals
from logitgui.stats.metrics.confusion import divide_quietly
from logitgui.stats.metrics.ranking import Rates

_BIN_COUNT = 20
_THRESHOLD_STEP_COUNT = 200
_ROUND_AXIS_MAXIMA = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1])
_FIRST_COMPARISON_COLOR = 2  # After those of the two classes.
_MAX_NAME_LENGTH = 24


def _build_percent_axis(label: str, axis_max: float = 1) -> Axis:
    return Axis(label, Scale.PERCENT, (0, axis_max))


def _round_axis_maximum(value: float) -> float:
    """Round `value` up to an axis maximum, so that a rare event's probabilities stay readable."""
    return float(_ROUND_AXIS_MAXIMA[_ROUND_AXIS_MAXIMA.searchsorted(min(1, value))])


def build_threshold_axis(performance: Performance) -> tuple[Axis, Floats]:
    """Return the threshold axis and the thresholds at which to evaluate curves along it."""
    axis_max = _round_axis_maximum(performance.ranking.scores[-1])
    axis = _build_percent_axis(f"Threshold for {performance.phrase}", axis_max)
    return axis, np.linspace(0, axis_max, _THRESHOLD_STEP_COUNT + 1)


def build_threshold_marks(performance: Performance, threshold: float, label: str = "Threshold") -> list[Mark]:
    return (
        [ReferenceLine(threshold, True, ColorRole.FOREGROUND, label)] if performance.outcome.has_event else []
    )


def build_comparison_lines(
    assessment: Assessment,
    compute_path: Callable[[Performance], tuple[Floats, Floats]],
    format_metric: Callable[[Performance], str] = lambda _: "",
) -> list[Line]:
    return [
        Line(*compute_path(performance), color, _format_label(name, format_metric(performance)), width=1.5)
        for color, (name, performance) in enumerate(assessment.comparisons, _FIRST_COMPARISON_COLOR)
    ]


def _format_label(name: str, metric_text: str) -> str:
    short = name if len(name) <= _MAX_NAME_LENGTH else f"{name[: _MAX_NAME_LENGTH - 1]}…"
    return ", ".join(filter(None, (short, metric_text)))


def _build_curve_marks(
    assessment: Assessment,
    threshold: float,
    to_coordinates: Callable[[Performance, Rates], tuple[Floats, Floats]],
    format_metric: Callable[[Performance], str],
) -> list[Mark]:
    """Return the marks of a threshold curve. The last line has a vertex per `plot_indices` entry."""

    def compute_path(performance: Performance) -> tuple[Floats, Floats]:
        return to_coordinates(performance, performance.ranking.compute_rates(performance.plot_indices))

    main = assessment.main
    label = _format_label("This model" if assessment.comparisons else "", format_metric(main))
    marks: list[Mark] = [
        *build_comparison_lines(assessment, compute_path, format_metric),
        Line(*compute_path(main), label=label),
    ]
    if main.outcome.has_event:
        current_rates = main.ranking.compute_rates(np.array([main.ranking.find_cut(threshold)]))
        marks.append(Points(*to_coordinates(main, current_rates), ColorRole.FOREGROUND, "Threshold", size=11))
    return marks


def _build_diagonal(axis_max: float, label: str = "") -> Line:
    return Line([0, axis_max], [0, axis_max], ColorRole.MUTED, label, dashed=True, width=1)


def build_roc_chart(assessment: Assessment, threshold: float) -> Chart:
    marks = _build_curve_marks(
        assessment,
        threshold,
        lambda _, rates: (rates.false_positive_rate, rates.sensitivity),
        lambda performance: f"AUC {format_three_decimals(performance.auc.value)}",
    )
    x = _build_percent_axis("1 − specificity")
    y = _build_percent_axis(f"Sensitivity for {assessment.main.phrase}")
    return Chart(format_source_title("ROC", assessment.main), x, y, [_build_diagonal(1), *marks])


def build_precision_recall_chart(assessment: Assessment, threshold: float) -> Chart:
    main = assessment.main
    marks = _build_curve_marks(
        assessment,
        threshold,
        lambda _, rates: (rates.sensitivity, rates.precision),
        lambda performance: f"Average {format_three_decimals(performance.average_precision)}",
    )
    x, y = _build_percent_axis("Recall (sensitivity)"), _build_percent_axis(f"Precision for {main.phrase}")
    return Chart(
        format_source_title("Precision", main), x, y, [ReferenceLine(main.ranking.prevalence), *marks]
    )


def build_lift_chart(assessment: Assessment, threshold: float) -> Chart:
    main = assessment.main
    marks = _build_curve_marks(
        assessment,
        threshold,
        lambda performance, rates: (
            rates.flagged,
            divide_quietly(rates.precision, performance.ranking.prevalence),
        ),
        lambda _: "",
    )
    x, y = _build_percent_axis("Share of cases taken, likeliest first"), Axis(f"Lift for {main.phrase}")
    return Chart(format_source_title("Lift", main), x, y, [ReferenceLine(1), *marks])


def build_calibration_chart(assessment: Assessment, threshold: float) -> Chart:
    main = assessment.main
    groups = main.groups
    low, high = groups.compute_limits(main.level)
    axis_max = _round_axis_maximum(max(*groups.predicted, *high))
    marks = [
        _build_diagonal(axis_max, "Ideal"),
        *build_comparison_lines(
            assessment, lambda performance: (performance.groups.predicted, performance.groups.observed)
        ),
        # These limits assume independent cases.
        *([ErrorBars(groups.predicted, low, high)] if main.predictions.groups is None else []),
        Points(groups.predicted, groups.observed, label="This model" if assessment.comparisons else ""),
        *build_threshold_marks(main, threshold),
    ]
    x = _build_percent_axis(f"Predicted P({main.phrase})", axis_max)
    y = _build_percent_axis("Observed share", axis_max)
    return Chart(format_source_title("Calibration", main), x, y, marks)


def build_distribution_chart(assessment: Assessment, threshold: float) -> Chart:
    """Plot a histogram of probabilities per class, each normalized to 100% so a rare class is visible."""
    main, axis_max = assessment.main, _round_axis_maximum(assessment.main.ranking.scores[-1])
    starts, width = np.arange(_BIN_COUNT) * axis_max / _BIN_COUNT, axis_max / _BIN_COUNT
    others, events = main.ranking.compute_histograms(starts)
    names = main.outcome.class_labels
    name, other_name = names[main.selected_class], names[0] if main.outcome.has_event else "The rest"
    other_color = 0 if main.outcome.has_event else ColorRole.MUTED
    marks = [
        Bars(starts + 0.28 * width, others / (others.sum() or 1), 0.44 * width, other_color, other_name),
        Bars(starts + 0.72 * width, events / (events.sum() or 1), 0.44 * width, main.selected_class, name),
        *build_threshold_marks(main, threshold),
    ]
    x = _build_percent_axis(f"Predicted P({main.phrase})", axis_max)
    y = Axis("Share of the class", Scale.PERCENT)
    return Chart(format_source_title("Distribution", main), x, y, marks)


def build_trade_off_chart(assessment: Assessment, threshold: float) -> Chart:
    main = assessment.main
    x, thresholds = build_threshold_axis(main)
    rates = main.ranking.compute_rates(main.ranking.scores.searchsorted(thresholds))
    marks = [
        Line(thresholds, rates.sensitivity, main.selected_class, "Sensitivity"),
        Line(
            thresholds,
            1 - rates.false_positive_rate,
            0 if main.outcome.has_event else ColorRole.MUTED,
            "Specificity",
        ),
        Line(thresholds, rates.precision, ColorRole.GOOD, "Precision", dashed=True),
        *build_threshold_marks(main, threshold, label=""),  # The axis names it.
    ]
    return Chart(format_source_title("Trade-off", main), x, _build_percent_axis("Share"), marks)


def describe_lift(performance: Performance) -> str:
    prevalence = format_percent(performance.ranking.prevalence)
    return (
        f"Lift is precision divided by the share of cases with {performance.phrase}, {prevalence} "
        f"(the dashed lines)."
    )
