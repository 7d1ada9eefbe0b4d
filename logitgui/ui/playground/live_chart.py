"""A chart view for plots that are redrawn on every frame of a drag."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem

from logitgui.analysis.playground.viewport import Viewport
from logitgui.report.chart import Chart, Line, Mark
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.plots.marks import create_pen
from logitgui.ui.theme import Theme

_MAX_PIXEL = 1e5  # Qt cannot draw coordinates that are far larger.


class _LineLayer(QGraphicsItem):
    """All the lines of a plot in pixel coordinates. One item is far cheaper than a curve item per line."""

    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__(parent)
        self._bounds = QRectF()
        self._strokes: dict[Line, tuple[QPen, QPainterPath]] = {}
        self._cache_key: object = None

    def show_lines(self, lines: Sequence[Line], view: Viewport, color_theme: Theme) -> None:
        if (view, color_theme) != self._cache_key:
            self.prepareGeometryChange()
            self._cache_key, self._strokes = (view, color_theme), {}
            self._bounds = QRectF(0, 0, view.width, view.height)
        elif lines == list(self._strokes):
            return
        self._strokes = {
            line: self._strokes.get(line) or _build_stroke(line, view, color_theme) for line in lines
        }
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen, path in self._strokes.values():
            painter.setPen(pen)
            painter.drawPath(path)


def _build_stroke(line: Line, view: Viewport, color_theme: Theme) -> tuple[QPen, QPainterPath]:
    with np.errstate(over="ignore"):
        x, y = view.to_pixels(np.array((line.x, line.y), float)).clip(-_MAX_PIXEL, _MAX_PIXEL)
    color = color_theme.get_color(line.color, line.opacity)
    pen = create_pen(color, line.width * color_theme.mark_scale, dashed=line.dashed)
    return pen, pg.arrayToQPath(x, y, connect="finite")


class LiveChartView(ChartView):
    """Draws lines in one layer and caches its axes as pixmaps. The axes are linear and have limits."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._line_layer = _LineLayer(self.view_box)
        self._line_layer.setZValue(0.1)
        for axis in (self.x_axis, self.y_axis):
            axis.enable_cache()
        self.view_box.sigResized.connect(self.draw_layers)

    def select_item_marks(self, chart: Chart) -> Sequence[Mark]:
        return [mark for mark in chart.marks if not isinstance(mark, Line)]

    def show_chart(self, chart: Chart) -> None:
        super().show_chart(chart)
        self.draw_layers()

    def get_viewport(self) -> Viewport:
        (left, right), (bottom, top) = self.view_box.viewRange()
        return Viewport(
            left, right, bottom, top, max(self.view_box.width(), 1), max(self.view_box.height(), 1)
        )

    def draw_layers(self) -> None:
        """Draw the marks that use pixel coordinates. Called when the chart or the size changes."""
        marks = self.chart.marks if self.chart else ()
        lines = [mark for mark in marks if isinstance(mark, Line) and len(mark.x)]
        self._line_layer.show_lines(lines, self.get_viewport(), self.theme)
