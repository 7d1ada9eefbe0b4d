"""Render a plot offscreen: as a high-resolution image, or as a QPicture for a PDF."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QLineF, QRectF, Qt
from PySide6.QtGui import (
    QGuiApplication,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPicture,
    QTransform,
)

from logitgui.core.files import write_atomically
from logitgui.core.progress import check_cancelled
from logitgui.ui.overrides import defer_exceptions, guard_overrides

IMAGE_FILE_TYPES = {"PNG picture": (".png",), "SVG drawing": (".svg",)}
_EXPORT_PIXEL_RATIO = 3
_PNG_QUALITY = 85  # Still lossless. The default compresses slightly better but takes three times as long.
_MAX_MARKER_VERTICES = 20  # Longer paths are lines, which rasterize far faster one by one.


class ExportPainter(QPainter):
    """Keeps lines as thick as they look on screen, which Qt does not do for the pens that plots use."""

    def setPen(self, pen: Any) -> None:
        if isinstance(pen, QPen) and pen.isCosmetic():
            scale = self.device().devicePixelRatioF() / QGuiApplication.primaryScreen().devicePixelRatio()
            pen = QPen(pen)
            pen.setWidthF(pen.widthF() * scale)
        super().setPen(pen)

    def drawPath(self, path: QPainterPath) -> None:
        """Draw `path` in pixels: SVG and PDF keep too few digits for data units, and Word scales the pens."""
        if not self.pen().isCosmetic() and self.pen().style() != Qt.PenStyle.NoPen:
            super().drawPath(path)
            return
        to_pixels = self.worldTransform()
        self.setWorldTransform(QTransform())
        is_long_polyline = (
            path.elementCount() > _MAX_MARKER_VERTICES and self.brush().style() == Qt.BrushStyle.NoBrush
        )
        if is_long_polyline and isinstance(self.device(), QImage):
            for stroke in path.toSubpathPolygons(to_pixels):
                self.drawPolyline(stroke)
        else:
            super().drawPath(to_pixels.map(path))
        self.setWorldTransform(to_pixels)

    def drawLine(self, *ends: Any) -> None:
        line = QLineF(*ends)
        path = QPainterPath(line.p1())
        path.lineTo(line.p2())
        self.drawPath(path)


def paint_plot(plot: pg.PlotWidget, painter: ExportPainter) -> None:
    """Paint the plot, without its buttons, at its size on screen, and end the painter.

    Raises the first exception of any item, so that an incomplete picture is never exported.
    """
    for item in plot.scene().items():
        guard_overrides(item, {"paint": None, "boundingRect": QRectF(), "shape": QPainterPath()})
    items = [item for item in plot.scene().items() if hasattr(item, "setExportMode")]
    for item in items:
        item.setExportMode(True, {"antialias": True})  # Markers as shapes, not as cached pixels.
    try:
        with defer_exceptions(), painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            area = QRectF(plot.viewport().rect())
            painter.fillRect(area, plot.backgroundBrush())
            plot.scene().prepareForPaint()
            plot.scene().render(painter, area, area)
    finally:
        for item in items:
            item.setExportMode(False)


def render_image(plot: pg.PlotWidget) -> QImage:
    image = QImage(plot.viewport().size() * _EXPORT_PIXEL_RATIO, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_EXPORT_PIXEL_RATIO)
    paint_plot(plot, ExportPainter(image))
    image.setDevicePixelRatio(1)
    # So that Word shows it at screen size.
    dots_per_meter = round(_EXPORT_PIXEL_RATIO * plot.logicalDpiX() / 0.0254)
    image.setDotsPerMeterX(dots_per_meter)
    image.setDotsPerMeterY(dots_per_meter)
    return image


def encode_png(image: QImage) -> bytes:
    """Encode `image` as PNG. This is the slow step, and is safe on any thread."""
    buffer = QBuffer()
    image.save(buffer, "PNG", _PNG_QUALITY)  # type: ignore[call-overload]  # The stubs expect bytes.
    return bytes(buffer.data().data())


def record_plot(plot: pg.PlotWidget) -> QPicture:
    """Record `plot` as a QPicture for playback on a PDF page."""
    picture = QPicture()
    paint_plot(plot, ExportPainter(picture))
    return picture


def write_image(encode: Callable[[], bytes], path: Path) -> None:
    with write_atomically(path) as file:
        file.write(encode())
        check_cancelled()
