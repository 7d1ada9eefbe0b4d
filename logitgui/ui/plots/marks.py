"""Each kind of chart mark as a pyqtgraph item that can be redrawn in place."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from logitgui.core.arrays import Floats
from logitgui.report.chart import (
    Axis,
    Band,
    Bars,
    ErrorBars,
    Line,
    Mark,
    Points,
    ReferenceLine,
    Scale,
    Series,
)
from logitgui.ui import theme


def create_pen(color: QColor, width: float = 2, *, dashed: bool = False) -> QPen:
    """Create a cosmetic pen, whose width is constant at any zoom. Qt measures it in device pixels."""
    pen = QPen(color, width * QGuiApplication.primaryScreen().devicePixelRatio())
    pen.setStyle(Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    pen.setCosmetic(True)
    return pen


def to_plot_positions(values: Series | float, axis: Axis) -> Floats:
    """Convert `values` to positions along `axis`: base-10 logarithms on a log scale."""
    numbers = np.atleast_1d(np.asarray(values, dtype=float))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log10(numbers) if axis.scale is Scale.LOG else numbers


def get_vertices(mark: Mark) -> tuple[Series, Series]:
    """Return the x and y values that `mark` passes through."""
    match mark:
        case Line() | Points():
            return mark.x, mark.y
        case Band():
            return np.r_[mark.x, mark.x[::-1]], np.r_[mark.low, mark.high[::-1]]
        case Bars():
            sides = np.add.outer(mark.x, np.array([-0.5, -0.5, 0.5, 0.5]) * mark.width)
            return sides.ravel(), np.outer(mark.height, [0, 1, 1, 0]).ravel()
        case ErrorBars():
            positions, ends = np.repeat(mark.position, 2), np.column_stack([mark.low, mark.high]).ravel()
            return (positions, ends) if mark.vertical else (ends, positions)
        case ReferenceLine():
            return ([mark.position], []) if mark.vertical else ([], [mark.position])


def _draw_line(item: Any, mark: Line, x: Floats, y: Floats, color_theme: theme.Theme) -> None:
    pen = create_pen(
        color_theme.get_color(mark.color, mark.opacity),
        mark.width * color_theme.mark_scale,
        dashed=mark.dashed,
    )
    item.setData(x, y, pen=pen, connect="finite")


class _AreaItem(QGraphicsPathItem):
    def paint(self, painter: QPainter, *_: Any) -> None:
        """Paint through `painter` in Python; Qt's implementation would bypass the export painter."""
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self.brush())
        painter.drawPath(self.path())


def _draw_area(item: Any, mark: Band | Bars, x: Floats, y: Floats, color_theme: theme.Theme) -> None:
    item.setPath(pg.arrayToQPath(x, y))
    item.setPen(QPen(Qt.PenStyle.NoPen))
    item.setBrush(color_theme.get_color(mark.color, mark.opacity))


def _draw_points(item: Any, mark: Points, x: Floats, y: Floats, color_theme: theme.Theme) -> None:
    color = color_theme.get_color(mark.color, mark.opacity)
    outline, fill = (create_pen(color, 1.5 * color_theme.mark_scale), None) if mark.hollow else (None, color)
    is_defined = ~np.isnan(x + y)  # pyqtgraph cannot measure a set of points that are all undefined.
    x, y = x[is_defined], y[is_defined]
    symbol = theme.get_marker_symbol(mark.color)
    item.setData(x=x, y=y, symbol=symbol, size=mark.size * color_theme.mark_scale, pen=outline, brush=fill)


def _draw_error_bars(item: Any, mark: ErrorBars, x: Floats, y: Floats, color_theme: theme.Theme) -> None:
    item.setData(
        x, y, pen=create_pen(color_theme.get_color(mark.color), 2 * color_theme.mark_scale), connect="pairs"
    )


def _draw_reference_line(
    item: Any, mark: ReferenceLine, x: Floats, y: Floats, color_theme: theme.Theme
) -> None:
    position = float((x if mark.vertical else y)[0])
    item.setAngle(90 if mark.vertical else 0)
    item.setPen(create_pen(color_theme.get_color(mark.color), color_theme.mark_scale, dashed=True))
    item.setVisible(not np.isnan(position))
    if item.isVisible():
        item.setValue(position)


@dataclass(frozen=True)
class MarkRenderer:
    create_item: Callable[[], Any]
    update_item: Callable[[Any, Any, Floats, Floats, theme.Theme], None]


MARK_RENDERERS: dict[type, MarkRenderer] = {
    Line: MarkRenderer(pg.PlotCurveItem, _draw_line),
    Band: MarkRenderer(_AreaItem, _draw_area),
    Bars: MarkRenderer(_AreaItem, _draw_area),
    Points: MarkRenderer(pg.ScatterPlotItem, _draw_points),
    ErrorBars: MarkRenderer(pg.PlotCurveItem, _draw_error_bars),
    ReferenceLine: MarkRenderer(pg.InfiniteLine, _draw_reference_line),
}


def get_legend_glyph(mark: Mark) -> str:
    match mark:
        case Points():
            return "○" if mark.hollow else theme.get_marker_glyph(mark.color)
        case Band() if mark.opacity < 0.5:
            return "▒"
        case Band() | Bars():
            return "■"
        case ReferenceLine() | Line(dashed=True):
            return "╍╍"
    return "━━"
