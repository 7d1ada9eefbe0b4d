"""The canvas's shading and marker layers. They use pixel coordinates and cache what they draw."""

from functools import lru_cache, partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QGraphicsEllipseItem, QGraphicsItem, QGraphicsPixmapItem

from logitgui.analysis.playground.point_set import MAX_CLASSES
from logitgui.analysis.playground.viewport import Viewport
from logitgui.core.arrays import Floats, Ints
from logitgui.report.chart import ColorRole
from logitgui.ui import theme
from logitgui.ui.plots.svg import PaintStep, SvgPainter
from logitgui.ui.theme import Theme

# A marker's kind is its class, plus HOLLOW if it is held out; or CROSS, for a misclassified point.
HOLLOW, CROSS = MAX_CLASSES, 2 * MAX_CLASSES
DOT = 2  # The size of markers that are too many to have a shape.

_SIZES = (300, 11), (1500, 8), (5000, 6), (20_000, 4)
_CROSS_SIZE = 1.7
_HIGHLIGHT_RADIUS = 13
_SHAPE_SIZES = 1, 1.15, 0.88, 1.2, 1.15  # Equalizes the visual weight of the shapes.
_SHAPE_BATCH_SIZE = 500
_SHADE_COUNT = 51  # For each class, so that all fit in one byte.
_MAX_SHADE_OPACITY = 0.3


def get_marker_size(point_count: int) -> int:
    return next((size for max_count, size in _SIZES if point_count <= max_count), DOT)


def compute_cross_opacities(pixels: Floats, size: int) -> Floats | float:
    """Return an opacity per cross, lower where crosses overlap so that they stay distinguishable."""
    if size == DOT:
        return 1.0
    cell_x, cell_y = (pixels.clip(0) / (size * _CROSS_SIZE)).astype(np.intp)
    cells = cell_y * (cell_x.max(initial=0) + 1) + cell_x
    return np.asarray(np.bincount(cells)[cells] ** -0.6)


def draw_marker(painter: QPainter, kind: int, size: float, color_theme: Theme) -> None:
    """Draw a marker of `kind`, `size` pixels wide, centred on the painter's origin."""
    label, line_scale = kind % MAX_CLASSES, min(1.0, size / 10)
    if kind == CROSS:
        painter.setPen(QPen(color_theme.get_color(ColorRole.FOREGROUND, 0.85 * line_scale), 1.5 * line_scale))
        arm = 0.4 * _CROSS_SIZE * size
        painter.drawLines([QLineF(-arm, -arm, arm, arm), QLineF(-arm, arm, arm, -arm)])
        return
    if kind >= HOLLOW:
        painter.setPen(QPen(color_theme.get_color(label), 1.8 * line_scale))
        painter.setBrush(QColor(color_theme.surface))
        size -= 1.8 * line_scale
    else:
        painter.setPen(QPen(QColor(color_theme.surface), 0.8) if size > 6 else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(color_theme.get_color(label))
    size *= _SHAPE_SIZES[label]
    painter.drawPath(QTransform.fromScale(size, size).map(Symbols[theme.get_marker_symbol(label)]))


def _draw_markers(table: Floats, size: int, color_theme: Theme, painter: QPainter) -> None:
    for x, y, kind, opacity in table.tolist():
        painter.setOpacity(opacity)
        painter.setTransform(QTransform.fromTranslate(x, y))
        draw_marker(painter, int(kind), size, color_theme)


@lru_cache(maxsize=8)
def _render_sprite_sheet(size: int, pixel_ratio: float, color_theme: Theme) -> QImage:
    """Render every marker kind side by side in square cells."""
    cell = 2 * int(size * pixel_ratio * _CROSS_SIZE / 2 + 2)
    image = QImage(cell * (CROSS + 1), cell, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for kind in range(CROSS + 1):
            painter.setTransform(QTransform(pixel_ratio, 0, 0, pixel_ratio, cell * (kind + 0.5), cell / 2))
            draw_marker(painter, kind, size, color_theme)
    return image


class MarkerLayer(pg.GraphicsObject):
    """Draws points of all kinds in data order, so that no class hides another."""

    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__(parent)
        self.pixels: Floats = np.empty((2, 0))
        self.kinds: Ints = np.empty(0, np.int8)
        self._opacities: Floats | float = 1.0
        self._size = DOT
        self._theme = theme.get_current_theme()
        self._bounds = QRectF()
        self.setExportMode(False)

    def show_markers(
        self, pixels: Floats, kinds: Ints, size: int, color_theme: Theme, opacities: Floats | float = 1.0
    ) -> None:
        self.prepareGeometryChange()
        size = size if size == DOT else round(size * color_theme.mark_scale)
        self.pixels, self.kinds, self._size, self._theme = pixels, kinds, size, color_theme
        self._opacities = opacities
        self._bounds = QRectF()
        if len(kinds):
            low, high = np.floor(pixels.min(axis=1)) - size - 2, np.ceil(pixels.max(axis=1)) + size + 2
            self._bounds = QRectF(*low, *(high - low))
        self.update()

    def setExportMode(self, export: bool, options: Any = None) -> None:
        modes = QGraphicsItem.CacheMode
        self.setCacheMode(modes.NoCache if export else modes.DeviceCoordinateCache)

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: Any) -> None:
        if not len(self.kinds):
            return
        if self._size == DOT:
            self._paint_dots(painter)
        elif isinstance(painter, SvgPainter):
            painter.defer_steps(self._build_svg_steps())
        else:
            self._paint_sprites(painter)

    def _build_svg_steps(self) -> list[PaintStep]:
        table = np.column_stack(np.broadcast_arrays(*self.pixels, self.kinds, self._opacities))
        batches = np.array_split(table, 1 + len(table) // _SHAPE_BATCH_SIZE)
        return [partial(_draw_markers, batch, self._size, self._theme) for batch in batches]

    def _paint_sprites(self, painter: QPainter) -> None:
        pixel_ratio = painter.device().devicePixelRatioF()
        sprite_sheet = _render_sprite_sheet(self._size, pixel_ratio, self._theme)
        cell, fragments = sprite_sheet.height(), PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(len(self.kinds))
        table = fragments.ndarray()  # Centre, source rectangle, scales, rotation and opacity.
        table[:] = 0, 0, 0, 0, cell, cell, 1 / pixel_ratio, 1 / pixel_ratio, 0, 1
        table[:, :2] = self.pixels.T
        table[:, 2] = self.kinds * float(cell)
        table[:, -1] = self._opacities
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawPixmapFragments(*fragments.drawargs(), QPixmap.fromImage(sprite_sheet))  # type: ignore[call-arg]

    def _paint_dots(self, painter: QPainter) -> None:
        color_theme, width, height = self._theme, int(self._bounds.width()), int(self._bounds.height())
        colors = [
            color_theme.get_color(label, opacity).rgba()
            for opacity in (1, 0.4)
            for label in range(MAX_CLASSES)
        ]
        table = np.array([*colors, color_theme.get_color(ColorRole.FOREGROUND, 0.4).rgba()], np.uint32)
        x, y = (self.pixels - [[self._bounds.x()], [self._bounds.y()]]).astype(np.intp)
        dots = np.zeros(width * height, np.uint32)
        dots[y * width + x] = table[self.kinds]
        painter.drawImage(self._bounds, QImage(dots.data, width, height, QImage.Format.Format_ARGB32))


class HighlightLayer(QGraphicsEllipseItem):
    """A halo around the hovered point."""

    def __init__(self, parent: QGraphicsItem) -> None:
        radius = _HIGHLIGHT_RADIUS
        super().__init__(-radius, -radius, 2 * radius, 2 * radius, parent)
        self.setZValue(4)
        self.hide()

    def show_ring(self, pixel: Floats | None, color_theme: Theme) -> None:
        """Centre the halo on `pixel`, or hide it if `pixel` is None."""
        self.setVisible(pixel is not None)
        if pixel is not None:
            self.setPen(QPen(color_theme.get_color(ColorRole.ACCENT), 2))
            self.setBrush(color_theme.get_color(ColorRole.ACCENT, 0.15))
            self.setPos(*pixel.tolist())


@lru_cache(maxsize=2)
def _build_color_table(color_theme: Theme) -> list[int]:
    opacities = np.linspace(0, _MAX_SHADE_OPACITY, _SHADE_COUNT).tolist()
    return [
        color_theme.get_color(label, opacity).rgba() for label in range(MAX_CLASSES) for opacity in opacities
    ]


class ShadingLayer(QGraphicsPixmapItem):
    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__(parent)
        self.setTransformationMode(Qt.TransformationMode.SmoothTransformation)
        self.setShapeMode(QGraphicsPixmapItem.ShapeMode.BoundingRectShape)

    def show_shading(self, predicted_class: Ints, margin: Floats, view: Viewport, color_theme: Theme) -> None:
        intensity = (margin * (_SHADE_COUNT - 1) + 0.5).astype(np.uint8)
        shades = (predicted_class.astype(np.uint8) * _SHADE_COUNT + intensity)[::-1]
        rows, columns = shades.shape
        image = QImage(shades.tobytes(), columns, rows, columns, QImage.Format.Format_Indexed8)
        image.setColorTable(_build_color_table(color_theme))
        self.setPixmap(QPixmap.fromImage(image))
        # Each cell's middle lies on its grid point, and the outermost are on the view's edges.
        cell_width, cell_height = view.width / (columns - 1), view.height / max(rows - 1, 0.5)
        self.setTransform(QTransform(cell_width, 0, 0, cell_height, -cell_width / 2, -cell_height / 2))
