"""Draws a `Chart`, reusing its items from one update to the next."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal

from logitgui.core.arrays import Floats
from logitgui.report.chart import Axis, Chart, Mark, Points
from logitgui.ui.plots.handle import DragHandle
from logitgui.ui.plots.marks import MARK_RENDERERS, get_legend_glyph, get_vertices, to_plot_positions
from logitgui.ui.plots.plot_view import PlotView

_HIT_RADIUS = 12
_MAX_SPAN = 1e300  # Beyond this span or within its inverse, the scale from values to pixels overflows.
_EXTRA_LINE_COUNT = 8  # The heading, the bottom axis and the margins.


def _compute_range(axis: Axis, values: list[Floats], padding: float) -> tuple[float, float]:
    """Return the range to show, in plot positions, extended by the fraction `padding` at each end."""
    if axis.limits:
        low, high = sorted(to_plot_positions(axis.limits, axis).tolist())
    elif axis.names:
        return -0.6, len(axis.names) - 0.4
    else:
        all_values = np.concatenate([*values, []])
        finite = all_values[np.isfinite(all_values)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    low, high = (min(max(end, -_MAX_SPAN), _MAX_SPAN) for end in (low, high))
    margin = padding * (high - low) if high - low > 1 / _MAX_SPAN else 0.5 * max(1.0, abs(low))
    return low - margin, high + margin


def _clip_near_range(values: Floats, span: tuple[float, float]) -> Floats:
    """Clip infinite or huge `values` to positions outside `span` that Qt can still draw."""
    margin = 100 * (span[1] - span[0])
    return np.clip(values, span[0] - margin, span[1] + margin)


class ChartView(PlotView):
    point_clicked = Signal(int, int)  # The mark index and the point index.
    padding = 0.04  # At each end of an axis, as a fraction of its range.

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.chart: Chart | None = None
        self._mark_items: list[tuple[type, Any]] = []
        self._handles: list[DragHandle] = []
        self.scene().sigMouseClicked.connect(self._on_clicked)

    def add_handle(self, *, vertical: bool = True) -> DragHandle:
        """Add and return a draggable line that persists when the chart changes."""
        handle = DragHandle(vertical)
        handle.apply_theme(self.theme)
        self.view_box.addItem(handle, ignoreBounds=True)
        self._handles.append(handle)
        return handle

    def select_item_marks(self, chart: Chart) -> Sequence[Mark]:
        """Return the marks that get a graphics item each. A subclass draws any others itself."""
        return chart.marks

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        legend = [(get_legend_glyph(mark), mark.color, mark.label) for mark in chart.marks if mark.label]
        self.set_heading(chart.title, legend)
        self.set_axes(chart.x, chart.y)
        marks = self.select_item_marks(chart)
        mark_vertices = [get_vertices(mark) for mark in marks]
        xs = [to_plot_positions(x, chart.x) for x, _ in mark_vertices]
        ys = [to_plot_positions(y, chart.y) for _, y in mark_vertices]
        x_span, y_span = _compute_range(chart.x, xs, self.padding), _compute_range(chart.y, ys, self.padding)
        self._sync_items([type(mark) for mark in marks])
        for (kind, item), mark, x, y in zip(self._mark_items, marks, xs, ys, strict=True):
            MARK_RENDERERS[kind].update_item(
                item, mark, _clip_near_range(x, x_span), _clip_near_range(y, y_span), self.theme
            )
        self.view_box.invertX(bool(chart.x.limits and chart.x.limits[0] > chart.x.limits[1]))
        self.view_box.invertY(bool(chart.y.limits and chart.y.limits[0] > chart.y.limits[1]))
        is_dragging = any(handle.moving for handle in self._handles)  # The range is fixed during a drag.
        if not is_dragging and self.view_box.viewRange() != [list(x_span), list(y_span)]:
            self.view_box.setRange(xRange=x_span, yRange=y_span, padding=0)

    def fit_height_to_names(self) -> None:
        """Set the minimum height so that each y-axis name gets a line. For use inside a scroll area."""
        name_count = len(self.y_axis.axis.names)
        self.setMinimumHeight((name_count + _EXTRA_LINE_COUNT) * self.fontMetrics().height())

    def on_theme_changed(self) -> None:
        for handle in self._handles:
            handle.apply_theme(self.theme)
        if self.chart:
            self.show_chart(self.chart)

    def _sync_items(self, kinds: list[type]) -> None:
        reused_count = 0
        while (
            reused_count < min(len(kinds), len(self._mark_items))
            and self._mark_items[reused_count][0] is kinds[reused_count]
        ):
            reused_count += 1
        for _, item in self._mark_items[reused_count:]:
            self.view_box.removeItem(item)
        self._mark_items[reused_count:] = [
            (kind, MARK_RENDERERS[kind].create_item()) for kind in kinds[reused_count:]
        ]
        for _, item in self._mark_items[reused_count:]:
            self.view_box.addItem(item, ignoreBounds=True)

    def _on_clicked(self, event: Any) -> None:
        if self.chart is None or event.button() != Qt.MouseButton.LeftButton:
            return
        position = self.view_box.mapSceneToView(event.scenePos())
        pixel_x, pixel_y = self.view_box.viewPixelSize()
        nearest = []
        for index, mark in enumerate(self.chart.marks):
            if isinstance(mark, Points) and len(mark.x):
                x_distance = (to_plot_positions(mark.x, self.chart.x) - position.x()) / pixel_x
                y_distance = (to_plot_positions(mark.y, self.chart.y) - position.y()) / pixel_y
                distances = np.nan_to_num(np.hypot(x_distance, y_distance), nan=np.inf)
                nearest.append((distances.min(), index, int(distances.argmin())))
        if nearest and min(nearest)[0] <= _HIT_RADIUS:
            self.point_clicked.emit(*min(nearest)[1:])
