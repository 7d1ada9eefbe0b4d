"""The heat map's overlay and colour scale. A cell's centre is at (column index, row index)."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from logitgui.betting.grid import Cell, WinningsGrid
from logitgui.report.betting.grid import create_winnings_formatter
from logitgui.report.chart import ColorRole, MarkColor
from logitgui.ui.plots.marks import create_pen
from logitgui.ui.theme import SPACING, SPACING_LARGE, SPACING_SMALL, Theme

_LOSS_COLOR: MarkColor = ColorRole.BAD
_GAIN_COLOR: MarkColor = 0  # Blue rather than green, which many cannot tell from red.
BEST_GLYPH, WORST_GLYPH = "▲", "▼"

_MAX_COLOR_STRENGTH = 0.6  # Text stays readable on this shade in both themes.
_MIN_FRAME_SIZE = 18


def compute_scale_colors(theme: Theme) -> list[QColor]:
    """Return the colours of the largest loss, zero and the largest gain."""
    middle = np.array(QColor(theme.panel).getRgb())
    loss, gain = (
        middle + _MAX_COLOR_STRENGTH * (theme.get_color(end).getRgb() - middle)
        for end in (_LOSS_COLOR, _GAIN_COLOR)
    )
    return [QColor(*np.rint(shade).astype(int).tolist()) for shade in (loss, middle, gain)]


class CellMarks(pg.GraphicsObject):
    """Draws the visible cells' values if they fit, and frames the best, worst and selected cells."""

    def __init__(self, view: Any) -> None:
        super().__init__()
        self._view = view
        self._value_width = 0
        self.drawn_value_count = 0

    def boundingRect(self) -> QRectF:
        return QRectF(-1e4, -1e4, 2e4, 2e4)

    def paint(self, painter: QPainter, *_: object) -> None:
        grid: WinningsGrid | None = self._view.grid
        if grid is None:
            return
        # Text must not stretch with the axes, so it is drawn in the view box's pixels.
        to_pixels = self._view.view_box.childGroup.transform()
        painter.setWorldTransform(to_pixels.inverted()[0], combine=True)
        width, height = abs(to_pixels.m11()), abs(to_pixels.m22())

        def get_cell_rect(cell: Cell) -> QRectF:
            x, y = to_pixels.map(float(cell[1]), float(cell[0]))
            return QRectF(x - width / 2, y - height / 2, width, height)

        painter.setFont(self._view.font())
        self._paint_values(painter, grid, get_cell_rect)
        self._paint_frames(painter, grid, get_cell_rect)

    def _paint_values(
        self, painter: QPainter, grid: WinningsGrid, get_cell_rect: Callable[[Cell], QRectF]
    ) -> None:
        formatter = create_winnings_formatter(grid)
        metrics = painter.fontMetrics()
        size = get_cell_rect((0, 0))
        self.drawn_value_count = 0
        self._value_width = metrics.horizontalAdvance(formatter(-grid.max_abs_winnings))
        if size.width() < self._value_width + SPACING_SMALL or size.height() < metrics.height():
            return
        view_ranges = self._view.view_box.viewRange()
        columns, rows = (
            range(max(0, math.floor(low + 0.5)), min(count, math.ceil(high + 0.5)))
            for (low, high), count in zip(view_ranges, grid.winnings.shape[::-1], strict=True)
        )
        painter.setPen(self._view.theme.get_color(ColorRole.FOREGROUND))
        # Mask the fair line behind the digits, leaving at least a quarter of the cell's height.
        text_background = QRectF(
            0, 0, self._value_width + SPACING_SMALL, min(metrics.height() + 2 * SPACING, 0.75 * size.height())
        )
        for row in rows:
            values = grid.winnings[row, columns.start : columns.stop].tolist()
            for column, value in zip(columns, values, strict=True):
                cell = get_cell_rect((row, column))
                text_background.moveCenter(cell.center())
                painter.fillRect(text_background.toRect(), self._view.get_cell_color((row, column)))
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, formatter(value))
        self.drawn_value_count = len(rows) * len(columns)

    def _paint_frames(
        self, painter: QPainter, grid: WinningsGrid, get_cell_rect: Callable[[Cell], QRectF]
    ) -> None:
        theme, view = self._view.theme, self._view.view_box.rect()
        frames = (
            (grid.best_cell, ColorRole.FOREGROUND, BEST_GLYPH),
            (grid.worst_cell, ColorRole.FOREGROUND, WORST_GLYPH),
            (self._view.selected, ColorRole.ACCENT, ""),
        )
        for cell, color, glyph in frames:
            if not get_cell_rect(cell).intersects(view):
                continue
            frame = _expand_frame(get_cell_rect(cell), view).adjusted(1, 1, -1, -1)
            painter.setPen(create_pen(theme.get_color(color), 1 if glyph else 2))
            painter.drawRect(frame)
            if not self.drawn_value_count:
                painter.drawText(frame, Qt.AlignmentFlag.AlignCenter, glyph)
            elif frame.width() > self._value_width + 2 * _MIN_FRAME_SIZE:
                painter.drawText(frame.adjusted(SPACING_SMALL, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, glyph)


def _expand_frame(cell: QRectF, view: QRectF) -> QRectF:
    """Grow `cell` to the minimum frame size, keeping it inside `view`."""
    extra_width, extra_height = (max(0, _MIN_FRAME_SIZE - side) for side in (cell.width(), cell.height()))
    frame = cell.adjusted(0, 0, extra_width, extra_height)
    x_shift = max(extra_width / 2, frame.right() - view.right())
    y_shift = max(extra_height / 2, frame.bottom() - view.bottom())
    frame.translate(
        -min(extra_width, x_shift, max(0, cell.left() - view.left())),
        -min(extra_height, y_shift, max(0, cell.top() - view.top())),
    )
    return frame


class ColorScale(pg.GraphicsWidget):
    """A vertical colour bar from the largest loss to the same gain, with zero in the middle."""

    def __init__(self, view: Any) -> None:
        super().__init__()
        self._view = view
        self._labels = ["", "", ""]

    def show_grid(self, grid: WinningsGrid) -> None:
        formatter = create_winnings_formatter(grid)
        self._labels = [formatter(grid.max_abs_winnings), "0", formatter(-grid.max_abs_winnings)]
        label_width = max(map(self._view.fontMetrics().horizontalAdvance, self._labels))
        self.setFixedWidth(2 * SPACING_LARGE + SPACING_SMALL + label_width)
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        bar = QRectF(SPACING_LARGE, 0, SPACING_LARGE, self.height())
        gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
        gradient.setStops(list(zip((0, 0.5, 1), compute_scale_colors(self._view.theme), strict=True)))
        painter.fillRect(bar, gradient)
        painter.setFont(self._view.font())
        painter.setPen(self._view.theme.get_color(ColorRole.MUTED))
        label_area = self.rect().adjusted(bar.right() + SPACING_SMALL, 0, 0, 0)
        alignments = Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignVCenter, Qt.AlignmentFlag.AlignBottom
        for label, alignment in zip(self._labels, alignments, strict=True):
            painter.drawText(label_area, alignment, label)
