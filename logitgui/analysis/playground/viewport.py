"""The canvas's visible region, and conversion between data coordinates and pixels."""

import math
from dataclasses import dataclass, replace

import numpy as np

from logitgui.analysis.playground.point_set import Feature, PointSet
from logitgui.core.arrays import Floats

_MAX_ZOOM = 1e6
_PADDING = 0.02
_CLASS_ROWS_HEIGHT = 0.18  # Height below 0 for the points of more than two classes.


@dataclass(frozen=True)
class Viewport:
    """The visible region. The pixel origin is the top left. With one feature, the y axis is probability."""

    left: float
    right: float
    bottom: float
    top: float
    width: float = 900
    height: float = 450

    def sample_x(self, step: float) -> Floats:
        """Return x coordinates about `step` pixels apart."""
        return np.linspace(self.left, self.right, 2 + int(self.width / step))

    def sample_y(self, step: float) -> Floats:
        return np.linspace(self.bottom, self.top, 2 + int(self.height / step))

    @property
    def _origin(self) -> Floats:
        return np.array([self.left, self.top])

    @property
    def _pixel_size(self) -> Floats:
        return np.array([(self.right - self.left) / self.width, (self.bottom - self.top) / self.height])

    def to_pixels(self, xy: Floats) -> Floats:
        """Convert one position, or a (2, points) array, to pixels."""
        return ((xy.T - self._origin) / self._pixel_size).T

    def to_positions(self, pixels: Floats) -> Floats:
        return (pixels.T * self._pixel_size + self._origin).T

    @property
    def spans(self) -> tuple[float, float]:
        return self.right - self.left, self.top - self.bottom

    def to_rounded_position(self, pixel: Floats) -> Floats:
        """Return the visible position nearest to `pixel`, rounded to the precision of a pixel."""
        position = self.to_positions(pixel.clip(0, [self.width, self.height])).tolist()
        return np.array([*map(round, position, map(compute_decimal_count, self.spans), strict=True)])

    def with_pan_and_zoom(
        self, points: PointSet, anchor: Floats, target: Floats, zoom: float = 1
    ) -> Viewport:
        """Zoom by `zoom` around pixel `anchor`, and move that pixel to `target`."""
        corners = np.array([[0, self.width], [self.height, 0]])
        x_range, y_range = self.to_positions((corners - target[:, None]) / zoom + anchor[:, None]).tolist()
        if points.feature_count == 1:
            y_range = [self.bottom, self.top]
        axes = points.axes[: points.feature_count]
        if not all(map(_is_valid_range, axes, (x_range, y_range), strict=False)):
            return self
        return replace(self, left=x_range[0], right=x_range[1], bottom=y_range[0], top=y_range[1])


def compute_decimal_count(span: float) -> int:
    """Return the number of decimals for a coordinate on an axis of length `span`."""
    return 2 - math.floor(math.log10(span) - 0.5)


def _is_valid_range(axis: Feature, limits: list[float]) -> bool:
    span, initial_span = limits[1] - limits[0], axis.high - axis.low
    is_near = abs(limits[0] - axis.midpoint) < initial_span * _MAX_ZOOM
    return is_near and max(initial_span / _MAX_ZOOM, 1e-12 * abs(limits[0])) < span < initial_span * _MAX_ZOOM


def compute_class_heights(points: PointSet) -> Floats:
    """Return each class's y coordinate with one feature: 0 and 1 if binary, else rows below 0."""
    class_count = len(points.class_names)
    if class_count == 2:
        return np.array([0.0, 1.0])
    return np.linspace(0, -_CLASS_ROWS_HEIGHT, class_count + 1)[1:]


def compute_display_positions(points: PointSet) -> Floats:
    """Return the coordinates at which `points` are drawn, shape (2, points)."""
    if points.feature_count == 2:
        return points.xy
    return np.stack((points.xy[0], compute_class_heights(points)[points.y]))


def compute_full_viewport(points: PointSet) -> Viewport:
    """Return the axes' initial ranges, widened to contain every point."""

    def compute_limits(axis: Feature, values: Floats) -> tuple[float, float]:
        low, high = float(values.min(initial=axis.midpoint)), float(values.max(initial=axis.midpoint))
        padding = _PADDING * (high - low)
        return min(axis.low, low - padding), max(axis.high, high + padding)

    x_range, y_range = map(compute_limits, points.axes, points.xy, strict=True)
    if points.feature_count == 1:
        y_range = (-0.15, 1.15) if len(points.class_names) == 2 else (-1.11 * _CLASS_ROWS_HEIGHT, 1.04)
    return Viewport(*x_range, *y_range)
