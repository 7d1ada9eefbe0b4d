"""Topics that compare random or manually set curves with the optimum."""

import numpy as np

from logitgui.analysis.playground.contours import join_lines
from logitgui.analysis.playground.curve import PolynomialClassifier
from logitgui.analysis.playground.random_search import RandomSearchResult
from logitgui.analysis.playground.scene import Scene, build_scene
from logitgui.analysis.playground.viewport import Viewport, compute_class_heights
from logitgui.core.formatting import format_count, format_fixed, format_number
from logitgui.report.chart import Axis, Chart, ColorRole, Line, Mark, Points, ReferenceLine, Scale
from logitgui.report.playground.canvas_marks import build_feature_axis, compute_curve_line
from logitgui.report.playground.text import (
    HIDDEN_FIT_TEXT,
    StatusMessage,
    format_loss,
    format_min_loss,
    get_loss_name,
)
from logitgui.report.playground.topic_content import (
    TopicContent,
    build_vertical_segments,
    format_sample_note,
    sample_point_indices,
)

_VISIBLE_CURVE_COUNT = 25
_COARSE_GRID_PIXELS = 12
_MAX_MARKERS = 500


def build_random_search_content(scene: Scene, viewport: Viewport, draws: RandomSearchResult) -> TopicContent:
    loss_surface, losses = draws.loss_surface, draws.losses
    latest = map(loss_surface.build_curve, draws.parameters[-_VISIBLE_CURVE_COUNT:])
    lines = [compute_curve_line(curve, viewport, scene.threshold, _COARSE_GRID_PIXELS) for curve in latest]
    x, y = join_lines(lines)
    draw_numbers, running_min = np.arange(1.0, len(losses) + 1), np.minimum.accumulate(losses)
    plotted = slice(None, None, 1 + len(losses) // _MAX_MARKERS)
    (improvements,) = np.nonzero(running_min[1:] < running_min[:-1])
    corners = np.sort([0, *improvements, *(improvements + 1), len(losses) - 1])
    typical_loss = max(float(np.median(losses[np.isfinite(losses)].tolist() or 1)), loss_surface.min_loss)
    name = get_loss_name(scene.solution)
    chart = Chart(
        "Loss of each try",
        Axis("Try", limits=(0, len(losses))),
        Axis(name.capitalize(), limits=(min(0, loss_surface.min_loss), 1.5 * typical_loss)),
        [
            Points(draw_numbers[plotted], losses[plotted], ColorRole.MUTED, size=4, opacity=0.6),
            ReferenceLine(loss_surface.min_loss, label="Least"),
            Line(draw_numbers[corners], running_min[corners], ColorRole.ACCENT, "Best so far"),
        ],
    )
    text = (
        f"The best of {format_count(len(losses), 'random curve')} has a {name} of "
        f"{format_loss(running_min[-1])}; "
        f"the solver's has {format_min_loss(scene, loss_surface.min_loss)}."
    )
    trial_scene = build_scene(scene.solution, scene.threshold, draws.best)
    latest_mark = Line(x, y, ColorRole.MUTED, "Latest tries", width=1, opacity=0.35)
    return TopicContent(trial_scene, [chart], StatusMessage(text), [latest_mark])


def build_manual_fit_content(scene: Scene, curve: PolynomialClassifier) -> TopicContent:
    """Compare the user's `curve` with the optimal curve in `scene`, unless that is hidden."""
    trial_scene = build_scene(scene.solution, scene.threshold, curve)
    if not (
        trial_scene.evaluation
        and (scene.evaluation or (scene.solution.is_hidden and len(scene.solution.training)))
    ):
        text = "This curve is yours alone. Add points of two classes to see how likely it makes them."
        return TopicContent(trial_scene, message=StatusMessage(text))
    training = scene.solution.training
    indices = sample_point_indices(training)
    indices = indices[np.argsort(training.x[0, indices])]
    losses = trial_scene.evaluation.train.losses
    manual, total = np.exp(-losses[indices]), -float(losses.sum())
    x, labels = training.x[0, indices], training.y[indices]
    best_marks: list[Mark] = []
    text = f"{_describe_total(total)}. {HIDDEN_FIT_TEXT}"
    if scene.evaluation:
        best = np.exp(-scene.evaluation.train.losses[indices])
        difference_segments = build_vertical_segments(x, best, manual)
        best_marks = [
            Line(difference_segments[0], difference_segments[1], ColorRole.MUTED, width=1, opacity=0.3),
            Points(x, best, ColorRole.MUTED, "Under the best fit", size=4),
        ]
        text = _describe_likelihood_ratio(total, -float(scene.evaluation.train.losses.sum()))
    chart = Chart(
        f"Each point's likelihood{format_sample_note(training)}",
        build_feature_axis(training.axes[0]),
        Axis("P(its own class)", Scale.PERCENT, (0, 1)),
        [
            *best_marks,
            *(Points(x[labels == label], manual[labels == label], label) for label in training.classes),
        ],
    )
    marks: list[Mark] = []
    if curve.feature_count == 1 and len(training.class_names) == 2:
        ends = compute_class_heights(training)[labels]
        error_segments = build_vertical_segments(x, ends, np.where(ends, manual, 1 - manual))
        marks.append(
            Line(error_segments[0], error_segments[1], ColorRole.BAD, "1 − likelihood", width=1, opacity=0.45)
        )
    return TopicContent(trial_scene, [chart], StatusMessage(text), marks)


def _describe_total(total: float) -> str:
    return f"Your total log-likelihood is {format_fixed(total) if total > -1e9 else format_number(total)}"


def _describe_likelihood_ratio(total: float, best_total: float) -> str:
    text = f"{_describe_total(total)}, against {format_fixed(best_total)} for the best fit"
    if abs(best_total - total) < 0.005:
        return f"{text}: you have found it."
    if total > best_total:
        return f"{text}, which gives some up to its penalty."
    log_ratio = best_total - total
    ratio_text = format_number(np.exp(log_ratio)) if log_ratio < np.log(1e6) else "over a million"
    return f"{text}, which makes these points {ratio_text} times as likely."
