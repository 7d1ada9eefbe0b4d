"""The baseline classifiers' canvas marks and accuracy."""

import numpy as np

from logitgui.analysis.playground.baselines import (
    FeatureCutoff,
    compute_cutoffs,
    compute_neighbor_votes,
    predict_least_squares,
)
from logitgui.analysis.playground.contours import compute_class_boundaries, compute_contour, join_lines
from logitgui.analysis.playground.point_set import PointSet
from logitgui.analysis.playground.scene import Scene
from logitgui.analysis.playground.settings import BaselineSettings
from logitgui.analysis.playground.viewport import Viewport
from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.formatting import format_percent
from logitgui.report.chart import Band, ColorRole, Line, Mark
from logitgui.report.playground.canvas_marks import CURVE_PIXELS, build_line
from logitgui.report.playground.text import format_coordinate
from logitgui.report.playground.topic_content import sample_point_indices

_NEIGHBOR_GRID_PIXELS = 6


def build_baseline_marks(
    scene: Scene, viewport: Viewport, baselines: BaselineSettings
) -> tuple[list[Mark], str]:
    """Return the marks of the enabled `baselines`, and text with their accuracy and the cutoff rule."""
    training, threshold, curve = scene.solution.training, scene.threshold, scene.curve
    if curve is None:
        return [], ""
    x, actual, heading = _select_evaluation_points(scene)
    marks: list[Mark] = []
    predictions: dict[str, Ints | Bools] = {
        "The model": curve.predict_classes(curve.compute_scores(x), threshold)
    }
    rules = []
    if baselines.least_squares and curve.is_binary:
        marks += _build_least_squares_marks(training, viewport, threshold)
        predictions["Least squares"] = predict_least_squares(training, x) >= threshold
    if baselines.neighbors:
        label, votes = f"{baselines.k} nearest", compute_neighbor_votes(training, baselines.k, x)
        marks = _build_neighbor_marks(training, viewport, baselines.k, threshold, label) + marks
        predictions[label] = votes[1] >= threshold if curve.is_binary else votes.argmax(axis=0)
    if baselines.cutoffs and curve.is_binary and training.feature_count == 2:
        cutoffs = compute_cutoffs(training, threshold)
        corner, rule = _compute_cutoff_boundary(training, viewport, cutoffs)
        marks.append(build_line(corner, ColorRole.ACCENT, "Cut-offs"))
        predictions["Cut-offs"] = cutoffs[0].predict_event(x[0]) & cutoffs[1].predict_event(x[1])
        rules.append(f"({rule})")
    scores = [
        f"{name}: {format_percent(float(np.mean(predicted == actual)))}"
        for name, predicted in predictions.items()
    ]
    return marks, "\n".join([heading, *scores, *rules]) if marks else ""


def _select_evaluation_points(scene: Scene) -> tuple[Floats, Ints, str]:
    """Return the positions and classes to evaluate on, held-out ones if any, and a heading."""
    points = scene.solution.points
    is_test = points.compute_test_mask(scene.solution.model.test_fraction)
    selected, kind = (is_test, "held-out") if is_test.any() else (~is_test, "fitted")
    indices = np.flatnonzero(selected)[sample_point_indices(points.without_points(~selected))]
    quantifier = "the" if len(indices) == selected.sum() else f"{len(indices)} of the"
    return points.x[:, indices], points.class_indices[indices], f"Accuracy on {quantifier} {kind} points"


def _build_grid(xs: Floats, ys: Floats) -> Floats:
    return np.stack(np.meshgrid(xs, ys)).reshape(2, -1)


def _build_least_squares_marks(training: PointSet, viewport: Viewport, threshold: float) -> list[Mark]:
    xs, ys = viewport.sample_x(np.inf), viewport.sample_y(np.inf)
    if training.feature_count == 1:
        return [Line(xs, predict_least_squares(training, xs[None]), ColorRole.BAD, "Least squares")]
    predictions = predict_least_squares(training, _build_grid(xs, ys)).reshape(2, 2)
    return [
        build_line(compute_contour(xs, ys, predictions, [threshold]), ColorRole.BAD, "Least squares"),
        build_line(
            compute_contour(xs, ys, predictions, [0, 1]),
            ColorRole.BAD,
            "Where it predicts 0 and 1",
            dashed=True,
            width=1,
        ),
    ]


def _build_neighbor_marks(
    training: PointSet, viewport: Viewport, k: int, threshold: float, label: str
) -> list[Mark]:
    """Return the region that each class wins, then the votes (one feature) or the boundary (two)."""
    is_binary = len(training.classes) == 2
    if training.feature_count == 1:
        xs, ys = viewport.sample_x(CURVE_PIXELS), viewport.sample_y(np.inf)
        votes = compute_neighbor_votes(training, k, xs[None])
        line = join_lines([np.stack((xs, class_votes)) for class_votes in votes[is_binary:]])
        votes = votes[:, None].repeat(len(ys), axis=1)
    else:
        xs, ys = viewport.sample_x(_NEIGHBOR_GRID_PIXELS), viewport.sample_y(_NEIGHBOR_GRID_PIXELS)
        votes = compute_neighbor_votes(training, k, _build_grid(xs, ys)).reshape(-1, len(ys), len(xs))
        line = (
            compute_contour(xs, ys, votes[1], [threshold - 1e-9])
            if is_binary
            # Ties go to the first class.
            else compute_class_boundaries(xs, ys, votes - 1e-9 * np.arange(len(votes))[:, None, None])
        )
    predicted = votes[1] >= threshold if is_binary else votes.argmax(axis=0)
    regions = [
        _build_region(xs, ys, predicted == index, class_label)
        for index, class_label in enumerate(training.classes)
    ]
    return [*regions, build_line(line, ColorRole.GOOD, label, width=1.5)]


def _build_region(xs: Floats, ys: Floats, mask: Bools, label: int) -> Band:
    """Fill the grid cells in `mask`, shape (ys, xs): one rectangle per run, joined by zero-height edges."""
    rows, columns = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))  # Starts and ends, paired.
    cell_width, cell_height = xs[1] - xs[0], ys[1] - ys[0]
    x = (xs[0] + (columns - 0.5) * cell_width).repeat(2)
    low = (ys[rows] - cell_height / 2).repeat(2)
    return Band(x, low, low + cell_height * np.tile([0, 1, 1, 0], len(rows) // 2), label, opacity=0.24)


def _compute_cutoff_boundary(
    training: PointSet, viewport: Viewport, cutoffs: list[FeatureCutoff]
) -> tuple[Floats, str]:
    """Return the edge of the region where both `cutoffs` predict the event, and that rule as text."""
    corner, ends = [], []
    ranges = (viewport.left, viewport.right), (viewport.bottom, viewport.top)
    for cutoff, (low, high) in zip(cutoffs, ranges, strict=True):
        low, high = 2 * low - high, 2 * high - low  # Outside the viewport.
        corner.append(min(max(cutoff.value, low), high))
        ends.append(high if cutoff.is_lower_bound else low)
    rule = " AND ".join(
        f"{axis.name} {'≥' if cutoff.is_lower_bound else '≤'} {format_coordinate(axis, cutoff.value)}"
        for axis, cutoff in zip(training.axes, cutoffs, strict=True)
    )
    edge = np.array([[corner[0], corner[0], ends[0]], [ends[1], corner[1], corner[1]]])
    return edge, f"{training.class_names[training.classes[1]]} if {rule}"
