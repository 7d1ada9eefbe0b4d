"""The mean payoff at each threshold, as a chart and as text."""

import numpy as np

from logitgui.analysis.performance import Assessment, Performance, compute_break_even_threshold
from logitgui.core.arrays import Floats
from logitgui.core.formatting import format_input_percent, format_number, format_percent
from logitgui.core.messages import InputError
from logitgui.report.chart import Axis, Chart, ColorRole, Line, Points, ReferenceLine
from logitgui.report.performance import format_source_title
from logitgui.report.performance_charts import (
    build_comparison_lines,
    build_threshold_axis,
    build_threshold_marks,
)
from logitgui.stats.metrics.thresholds import Payoffs, compute_mean_payoff


def _compute_winnings(performance: Performance, payoffs: Payoffs, thresholds: Floats | list[float]) -> Floats:
    ranking = performance.ranking
    return compute_mean_payoff(ranking, payoffs, ranking.scores.searchsorted(thresholds))


def build_winnings_chart(assessment: Assessment, threshold: float, payoffs: Payoffs) -> Chart:
    main = assessment.main
    best = assessment.tuning.find_best_payoff_threshold(payoffs)
    x, thresholds = build_threshold_axis(main)
    plotted_best = min(best, thresholds[-1])  # Beyond the axis there are no cases, and the curve is flat.
    thresholds = np.union1d(thresholds, [plotted_best])

    def compute_curve(performance: Performance) -> tuple[Floats, Floats]:
        return thresholds, _compute_winnings(performance, payoffs, thresholds)

    marks = [
        ReferenceLine(0),
        *build_comparison_lines(assessment, compute_curve),
        Line(*compute_curve(main)),
        Points([plotted_best], _compute_winnings(main, payoffs, [best]), ColorRole.GOOD, "Best", size=11),
        *build_threshold_marks(main, threshold),
    ]
    return Chart(format_source_title("Expected winnings", main), x, Axis("Winnings for each case"), marks)


def describe_winnings(assessment: Assessment, threshold: float, payoffs: Payoffs) -> str:
    best = assessment.tuning.find_best_payoff_threshold(payoffs)
    winnings = _compute_winnings(assessment.main, payoffs, [threshold, best])
    current, maximum = (format_number(amount, plus=True) for amount in winnings)
    try:
        break_even_text = format_percent(compute_break_even_threshold(payoffs))
        theory_text = f"If the probabilities are right, saying yes breaks even at {break_even_text}."
    except InputError as error:
        theory_text = str(error)
    best_text = (
        f"The best on these rows is {maximum}, at {format_input_percent(best)}."
        if assessment.tuning is assessment.main
        else f"The best threshold on the training rows, {format_input_percent(best)}, wins {maximum} here."
    )
    return (
        f"At {format_input_percent(threshold)} each case wins {current} on average. {best_text} {theory_text}"
    )
