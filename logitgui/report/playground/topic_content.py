"""What a topic adds to the Playground."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from logitgui.analysis.playground.point_set import PointSet
from logitgui.analysis.playground.scene import Scene
from logitgui.core.arrays import Floats, Ints
from logitgui.report.chart import Chart, Mark, Points
from logitgui.report.playground.text import StatusMessage

_MAX_CHART_POINTS = 500


@dataclass(frozen=True, eq=False)
class TopicContent:
    scene: Scene  # For the canvas and metrics. Its curve may not be the optimum.
    charts: Sequence[Chart] = ()
    message: StatusMessage | None = None
    marks: Sequence[Mark] = ()  # For the canvas.


def sample_point_indices(points: PointSet) -> Ints:
    """Return the indices of all `points`, or of a deterministic sample that fits a small chart."""
    return _sample_indices(len(points))


@lru_cache(maxsize=4)  # Called on every frame of a drag.
def _sample_indices(point_count: int) -> Ints:
    if point_count <= _MAX_CHART_POINTS:
        return np.arange(point_count)
    return np.random.default_rng(0).choice(point_count, _MAX_CHART_POINTS, replace=False)


def format_sample_note(points: PointSet) -> str:
    return f" ({_MAX_CHART_POINTS} points shown)" if len(points) > _MAX_CHART_POINTS else ""


def build_class_marks(scene: Scene, indices: Ints, x: Floats, y: Floats) -> list[Mark]:
    """Mark the points `indices` at (`x`, `y`) in their class colors and shapes, hollow if held out."""
    points, test_fraction = scene.solution.points, scene.solution.model.test_fraction
    labels, is_test = points.y[indices], points.compute_test_mask(test_fraction)[indices]
    return [
        Points(x[group], y[group], label, size=8, hollow=hollow, opacity=0.85)
        for label in points.classes
        for hollow in (False, True)[: 1 + bool(test_fraction)]
        for group in [(labels == label) & (is_test == hollow)]
    ]


def build_vertical_segments(x: Floats, start: Floats, end: Floats) -> Floats:
    """Return a vertical segment at each `x`, as one NaN-separated line."""
    return np.stack((np.repeat(x, 3), np.column_stack((start, end, np.full(len(x), np.nan))).ravel()))
