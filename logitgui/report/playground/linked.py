"""Linked charts: the log-odds behind a sigmoid, and the sigmoid behind a decision boundary."""

from dataclasses import dataclass

import numpy as np

from logitgui.analysis.playground.curve import (
    PolynomialClassifier,
    compute_one_vs_rest_log_odds,
    prepend_reference_score,
)
from logitgui.analysis.playground.point_set import PointSet
from logitgui.analysis.playground.scene import Scene
from logitgui.analysis.playground.viewport import Viewport
from logitgui.core.arrays import Floats, Ints
from logitgui.report.chart import Axis, Chart, ColorRole, Line, Mark, ReferenceLine, Scale
from logitgui.report.playground.canvas_marks import build_feature_axis, build_previous_line
from logitgui.report.playground.equation import format_class_name, format_probability_label
from logitgui.report.playground.text import get_score_name
from logitgui.report.playground.topic_content import (
    build_class_marks,
    build_vertical_segments,
    format_sample_note,
    sample_point_indices,
)
from logitgui.stats.links import LINK_FUNCTIONS

_MIN_AXIS_LIMIT, _MAX_AXIS_LIMIT = 4, 32
_CURVE_VERTEX_COUNT = 61
_POSITION_LABEL = "Position across the boundary"


@dataclass(frozen=True)
class _Projection:
    """Maps a score z to the sigmoid's horizontal position, (z - intercept) / slope."""

    intercept: float = 0.0
    slope: float = 1.0


def build_linked_chart(
    scene: Scene | None, points: PointSet, viewport: Viewport, label: int = 1, previous: Scene | None = None
) -> Chart:
    """Return the sigmoid (two features) or the log-odds line (one) of `scene`, with its points.

    For softmax, the sigmoid is that of class `label`. The curve of `previous` is drawn faintly. Without a
    curve, the chart has only axes, which are named from `points`.
    """
    previous_curve = previous.curve if previous else None
    if scene and scene.curve:
        if previous_curve and previous_curve.classes != scene.curve.classes:
            previous_curve = None
        if scene.curve.feature_count == 1:
            return _build_log_odds_chart(scene, scene.curve, viewport, previous_curve)
        return _build_sigmoid_chart(scene, scene.curve, label, previous_curve)
    if points.feature_count == 1:
        x_axis = build_feature_axis(points.axes[0], (viewport.left, viewport.right))
        y_axis = Axis("z (log-odds)", limits=(-_MIN_AXIS_LIMIT, _MIN_AXIS_LIMIT))
        return Chart("Before the sigmoid", x_axis, y_axis, [])
    limit = _compute_position_limit(points, np.empty(0))
    y_axis = Axis(format_probability_label(points, 1), Scale.PERCENT, (0, 1))
    return Chart("On the sigmoid", Axis(_POSITION_LABEL, limits=(-limit, limit)), y_axis, [])


def compute_linked_positions(scene: Scene, indices: Ints, label: int) -> Floats:
    """Return where the linked chart draws the points `indices`, shape (2, indices). `scene` has a curve."""
    assert scene.evaluation
    points, curve, z = scene.solution.points, scene.evaluation.curve, scene.evaluation.z[:, indices]
    if curve.feature_count == 1:
        rows = 1 if curve.is_binary else np.searchsorted(curve.classes, points.y[indices])
        return np.stack((points.x[0, indices], prepend_reference_score(z)[rows, np.arange(len(indices))]))
    scores = z[0] if curve.is_binary else compute_one_vs_rest_log_odds(z, curve.get_class_index(label))
    projection = _compute_projection(curve, points)
    x = (
        (scores - projection.intercept) / projection.slope
        if projection
        else scores.clip(-_MAX_AXIS_LIMIT, _MAX_AXIS_LIMIT)
    )
    return np.stack((x, LINK_FUNCTIONS[curve.link].compute_probability(scores)))


def _compute_projection(curve: PolynomialClassifier, points: PointSet) -> _Projection | None:
    """Return the projection onto the boundary's normal, in axis units from the axes' midpoint.

    Against z the sigmoid is constant, but against this position it shifts and steepens with the fit.
    Returns None unless the boundary is one straight line.
    """
    if not curve.is_binary or curve.terms.degree > 1:
        return None
    slopes = curve.coef[0, 1:] / curve.terms.scale
    offsets = np.subtract([axis.midpoint for axis in points.axes], curve.terms.center)
    slope = float(np.hypot(*slopes))
    return _Projection(float(curve.coef[0, 0] + slopes @ offsets), slope) if 1e-100 < slope < 1e100 else None


def _compute_axis_limit(z: Floats, maximum: float) -> float:
    """Return a power-of-two limit for `z`, so that the axis is stable during a drag."""
    return float(min(maximum, 2 ** np.ceil(np.log2(np.abs(z).max(initial=_MIN_AXIS_LIMIT)))))


def _compute_position_limit(points: PointSet, positions: Floats) -> float:
    """Return the larger half-range of the axes, rescaled in coarse steps only if `positions` need it."""
    half_range = max(axis.high - axis.low for axis in points.axes) / 2
    ratio = float(np.abs(positions).max(initial=0)) / half_range
    return (
        half_range
        if 0.25 < ratio <= 1 or ratio < 1e-12
        else float(half_range * 1.5 ** np.ceil(np.log(ratio) / np.log(1.5)))
    )


def _compute_sigmoid_line(curve: PolynomialClassifier, projection: _Projection, limit: float) -> Floats:
    # The vertices are spaced in z, so that a steep curve is as smooth as a shallow one.
    ends = np.array([-limit, limit])
    z_ends = (projection.intercept + projection.slope * ends).clip(-8, 8)
    inner = (np.linspace(z_ends[0], z_ends[1], _CURVE_VERTEX_COUNT) - projection.intercept) / projection.slope
    x = np.concatenate((ends[:1], inner.clip(-limit, limit), ends[1:]))
    z = projection.intercept + projection.slope * x
    return np.stack((x, LINK_FUNCTIONS[curve.link].compute_probability(z)))


def _build_sigmoid_chart(
    scene: Scene, curve: PolynomialClassifier, label: int, previous: PolynomialClassifier | None
) -> Chart:
    points = scene.solution.points
    indices = sample_point_indices(points)
    event = curve.classes[curve.get_class_index(label)]
    x, y = compute_linked_positions(scene, indices, label)
    previous_line = np.empty((2, 0))
    if projection := _compute_projection(curve, points):
        name, limit = _POSITION_LABEL, _compute_position_limit(points, x)
        if previous and (previous_projection := _compute_projection(previous, points)):
            previous_line = _compute_sigmoid_line(previous, previous_projection, limit)
    else:
        projection, limit = _Projection(), _compute_axis_limit(x, _MAX_AXIS_LIMIT)
        name = (
            get_score_name(curve)
            if curve.is_binary
            else f"z ({format_class_name(points, event)} against the rest)"
        )
        if np.abs(x).max(initial=0) >= _MAX_AXIS_LIMIT:
            name += f", up to ±{limit:.0f}"
    line = _compute_sigmoid_line(curve, projection, limit)
    marks: list[Mark] = [build_previous_line(previous_line), Line(line[0], line[1], width=2.5)]
    if curve.is_binary:
        boundary = (curve.compute_cutoff_score(scene.threshold) - projection.intercept) / projection.slope
        marks += [ReferenceLine(scene.threshold), ReferenceLine(boundary, True, ColorRole.FOREGROUND)]
    return Chart(
        f"On the sigmoid{format_sample_note(points)}",
        Axis(name, limits=(-limit, limit)),
        Axis(format_probability_label(points, event), Scale.PERCENT, (0, 1)),
        [*marks, *build_class_marks(scene, indices, x, y)],
    )


def _build_log_odds_chart(
    scene: Scene, curve: PolynomialClassifier, viewport: Viewport, previous: PolynomialClassifier | None
) -> Chart:
    points = scene.solution.points
    indices, xs = sample_point_indices(points), viewport.sample_x(8)
    x, z = compute_linked_positions(scene, indices, 1)
    lines = prepend_reference_score(curve.compute_scores(xs[None]))
    visible_scores = z[(viewport.left <= x) & (x <= viewport.right)] if len(points) else lines
    axis_limit = _compute_axis_limit(visible_scores, np.inf)
    marks: list[Mark] = []
    if curve.is_binary:
        # Outcomes of 0 and 1 have log-odds of minus and plus infinity, so their rays start off the chart.
        for class_index, label in enumerate(curve.classes):
            is_member = points.y[indices] == label
            starts = np.full(np.count_nonzero(is_member), (4 * class_index - 2) * axis_limit)
            rays = build_vertical_segments(x[is_member], starts, z[is_member])
            marks.append(Line(rays[0], rays[1], label, width=1, opacity=0.3))
        previous_line = np.stack((xs, previous.compute_scores(xs[None])[0])) if previous else np.empty((2, 0))
        marks.append(build_previous_line(previous_line))
        cutoff = curve.compute_cutoff_score(scene.threshold)
        marks.append(ReferenceLine(cutoff, color=ColorRole.FOREGROUND, label="Threshold"))
        marks.append(Line(xs, lines[1], width=2.5))
    else:
        marks += [Line(xs, scores, label) for scores, label in zip(lines, curve.classes, strict=True)]
    name = get_score_name(curve)
    if not curve.is_binary:
        name += f" against {format_class_name(points, curve.classes[0])}"
    return Chart(
        f"Before the sigmoid{format_sample_note(points)}",
        build_feature_axis(points.axes[0], (viewport.left, viewport.right)),
        Axis(name, limits=(-axis_limit, axis_limit)),
        [*marks, *build_class_marks(scene, indices, x, z)],
    )
