"""The axes, shading and marks that the canvas draws for a curve within a viewport."""

import numpy as np

from logitgui.analysis.playground.contours import (
    GRID_PIXELS,
    compute_decision_boundary,
    compute_probability_contours,
    find_class_transitions,
    join_lines,
)
from logitgui.analysis.playground.curve import PolynomialClassifier
from logitgui.analysis.playground.point_set import Feature, PointSet
from logitgui.analysis.playground.scene import Scene
from logitgui.analysis.playground.viewport import Viewport
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_percent
from logitgui.report.chart import Axis, Band, ColorRole, Line, Mark, MarkColor, Points, ReferenceLine, Scale
from logitgui.report.drag_handle import DRAG_HANDLE
from logitgui.report.playground.equation import format_probability_label

CURVE_PIXELS = 3

_DRAG_HANDLE_INSET = 16


def build_feature_axis(feature: Feature, limits: tuple[float, float] | None = None) -> Axis:
    return Axis(feature.name, Scale.DATE if feature.is_date else Scale.LINEAR, limits)


def build_canvas_axes(points: PointSet, viewport: Viewport) -> tuple[Axis, Axis]:
    x_axis = build_feature_axis(points.axes[0], (viewport.left, viewport.right))
    y_limits = (viewport.bottom, viewport.top)
    if points.feature_count == 2:
        return x_axis, build_feature_axis(points.axes[1], y_limits)
    y_label = format_probability_label(points, 1) if len(points.class_names) == 2 else "Probability"
    return x_axis, Axis(y_label, Scale.PERCENT, y_limits)


def compute_shading(curve: PolynomialClassifier, viewport: Viewport) -> tuple[Ints, Floats]:
    """Return the most probable class and its margin over the next, on a grid from the bottom left."""
    xs = viewport.sample_x(GRID_PIXELS)
    z = (
        curve.compute_scores(xs[None])[:, None]
        if curve.feature_count == 1
        else curve.compute_grid_scores(xs, viewport.sample_y(GRID_PIXELS))
    )
    probabilities = curve.compute_probabilities(z)
    predicted = np.full(probabilities.shape[1:], curve.classes[0], np.int8)
    highest, second = probabilities[0], np.zeros_like(probabilities[0])
    for label, probability in zip(curve.classes[1:], probabilities[1:], strict=True):
        predicted[probability > highest] = label
        second = np.maximum(second, np.minimum(highest, probability))
        highest = np.maximum(highest, probability)
    return predicted, highest - second


def compute_curve_line(
    curve: PolynomialClassifier, viewport: Viewport, threshold: float, step: float = GRID_PIXELS
) -> Floats:
    """Return `curve` as one line: its probabilities over one feature, or its boundary over two."""
    if curve.feature_count == 2:
        return compute_decision_boundary(curve, viewport, threshold, step)
    xs = viewport.sample_x(step)
    return join_lines([np.stack((xs, row)) for row in _compute_plotted_probabilities(curve, xs)])


def _compute_plotted_probabilities(curve: PolynomialClassifier, xs: Floats) -> Floats:
    return _select_plotted_classes(curve, curve.compute_probabilities(curve.compute_scores(xs[None])))


def _select_plotted_classes(curve: PolynomialClassifier, by_class: Floats) -> Floats:
    """Return the rows of `by_class` to plot: only the event's if `curve` is binary."""
    return by_class[1:] if curve.is_binary else by_class


def build_line(
    xy: Floats, color: MarkColor, label: str = "", *, dashed: bool = False, width: float = 2
) -> Line:
    return Line(xy[0], xy[1], color, label, dashed, width)


def build_previous_line(xy: Floats) -> Line:
    """Return the faint line of the boundary or curve before the latest edit."""
    return Line(xy[0], xy[1], ColorRole.FOREGROUND, width=2, opacity=0.22)


def build_model_marks(scene: Scene, viewport: Viewport, show_contours: bool) -> list[Mark]:
    curve, best = scene.curve, scene.solution.curve
    if curve is None:
        return []
    marks: list[Mark] = []
    if best and not scene.is_optimal:
        best_line = compute_curve_line(best, viewport, scene.threshold)
        marks.append(build_line(best_line, ColorRole.MUTED, "Best fit", dashed=True, width=1.5))
    if curve.feature_count == 1:
        return marks + _build_sigmoid_marks(scene, curve, viewport)
    label = f"Boundary at {format_percent(scene.threshold, 0)}" if curve.is_binary else "Boundary"
    boundary = compute_decision_boundary(curve, viewport, scene.threshold)
    marks.append(build_line(boundary, ColorRole.FOREGROUND, label))
    return marks + (_build_contour_marks(curve, viewport) if show_contours else [])


def _build_contour_marks(curve: PolynomialClassifier, viewport: Viewport) -> list[Mark]:
    levels: dict[float, MarkColor] = {0.75: ColorRole.MUTED, 0.9: ColorRole.MUTED}
    if curve.is_binary:
        other, event = curve.classes
        levels = {0.1: other, 0.25: other, 0.75: event, 0.9: event}
    return [
        build_line(
            compute_probability_contours(curve, viewport, p),
            color,
            format_percent(p, 0),
            dashed=0.2 < p < 0.8,
            width=1,
        )
        for p, color in levels.items()
    ]


def _build_sigmoid_marks(scene: Scene, curve: PolynomialClassifier, viewport: Viewport) -> list[Mark]:
    transitions = find_class_transitions(curve, viewport, scene.threshold)
    # Sample densely near each boundary, where a steep curve rises within a pixel or two.
    refinement = np.add.outer(transitions, np.arange(-4, 5) * viewport.spans[0] / viewport.width / 2)
    xs = np.sort(np.append(viewport.sample_x(CURVE_PIXELS), refinement))
    probabilities = _compute_plotted_probabilities(curve, xs)
    colors: tuple[MarkColor, ...] = (ColorRole.ACCENT,) if curve.is_binary else curve.classes
    marks: list[Mark] = [
        Line(xs, probability, color, width=2.5)
        for probability, color in zip(probabilities, colors, strict=True)
    ]
    vertical_lines = join_lines(
        [np.array([[transition, transition], [viewport.bottom, viewport.top]]) for transition in transitions]
    )
    marks.append(build_line(vertical_lines, ColorRole.FOREGROUND, "Boundary", width=1.5))
    if curve.is_binary:
        marks.append(ReferenceLine(scene.threshold, color=ColorRole.FOREGROUND, label="Threshold"))
        line_end = viewport.to_pixels(np.array([viewport.right, scene.threshold]))
        handle = viewport.to_positions((line_end - [_DRAG_HANDLE_INSET, 0])[:, None] + DRAG_HANDLE)
        marks.append(build_line(handle, ColorRole.FOREGROUND))
        heights = np.full(len(transitions), scene.threshold)
        marks.append(Points(transitions, heights, ColorRole.ACCENT, size=9))
    if scene.is_optimal and (limits := scene.solution.compute_interval(xs[None])):
        lows, highs = (_select_plotted_classes(curve, limit) for limit in limits)
        for index, (low, high) in enumerate(zip(lows, highs, strict=True)):
            marks.append(Band(xs, low, high, colors[index], "" if index else "95% band"))
    return marks
