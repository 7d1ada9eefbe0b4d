"""The grid as a heat map that zooms, pans and selects, by mouse or keyboard."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent

from logitgui.betting.grid import Cell, WinningsGrid
from logitgui.report.betting.grid import build_grid_axes, format_grid_title
from logitgui.report.chart import ColorRole
from logitgui.ui.plots.marks import create_pen
from logitgui.ui.plots.plot_view import PlotView
from logitgui.ui.winnings.heat_items import (
    BEST_GLYPH,
    WORST_GLYPH,
    CellMarks,
    ColorScale,
    compute_scale_colors,
)

_LEVELS = 127  # On each side of zero.
_LEGEND = (
    (BEST_GLYPH, ColorRole.FOREGROUND, "Best"),
    (WORST_GLYPH, ColorRole.FOREGROUND, "Worst"),
    ("╍╍", ColorRole.MUTED, "Fair"),
)
_MOVES = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}
_ZOOMS = {Qt.Key.Key_Plus: 2.0, Qt.Key.Key_Equal: 2.0, Qt.Key.Key_Minus: 0.5}


class HeatMap(PlotView):
    selection_changed = Signal()

    def __init__(self) -> None:
        super().__init__("Winnings grid")
        self.grid: WinningsGrid | None = None
        self._selected_cell: Cell | None = None
        self._image = pg.ImageItem()
        self._image.setPos(-0.5, -0.5)
        self._fair_line = pg.PlotCurveItem()
        self.marks = CellMarks(self)
        for item in (self._image, self._fair_line, self.marks):
            self.view_box.addItem(item, ignoreBounds=True)
        self._scale = ColorScale(self)
        self.plotItem.layout.addItem(self._scale, 2, 3)
        for axis in (self.x_axis, self.y_axis):
            axis.setGrid(False)
        self.view_box.invertY()
        self.view_box.setMouseEnabled(True, True)
        self.scene().sigMouseClicked.connect(self._on_clicked)
        self.on_theme_changed()

    @property
    def selected(self) -> Cell:
        """The selected cell, which defaults to the best cell."""
        return self._selected_cell or (self.grid.best_cell if self.grid else (0, 0))

    def show_grid(self, grid: WinningsGrid) -> None:
        is_reshaped = self.grid is None or self.grid.winnings.shape != grid.winnings.shape
        self.grid = grid
        self.set_heading(format_grid_title(grid), _LEGEND)
        self.set_axes(*build_grid_axes(grid))
        # Bytes and a colour table go to Qt as they are; floats would be rescaled on every paint.
        levels = grid.winnings * (_LEVELS / max(grid.max_abs_winnings, 1e-300)) + (_LEVELS + 0.5)
        self._image.setImage(levels.astype(np.uint8), autoLevels=False)
        rows, columns = np.clip(grid.fair_line, -1e6, 1e6)
        self._fair_line.setData(columns, rows)
        self._scale.show_grid(grid)
        self.marks.update()
        if is_reshaped:
            self._selected_cell = None
            height, width = grid.winnings.shape
            self.view_box.setLimits(xMin=-0.5, xMax=width - 0.5, yMin=-0.5, yMax=height - 0.5)
            self.view_box.setLimits(minXRange=min(width, 2), minYRange=min(height, 2))
            self.view_box.setRange(xRange=(-0.5, width - 0.5), yRange=(-0.5, height - 0.5), padding=0)

    def on_theme_changed(self) -> None:
        color_map = pg.ColorMap(None, compute_scale_colors(self.theme))
        colors = color_map.getLookupTable(nPts=2 * _LEVELS + 1, alpha=False)
        self._image.setLookupTable(colors)
        self._shades = [QColor(*color) for color in colors.tolist()]
        self._fair_line.setPen(create_pen(self.theme.get_color(ColorRole.MUTED), 1.5, dashed=True))

    def get_cell_color(self, cell: Cell) -> QColor:
        return self._shades[int(self._image.image[cell])]

    def zoom_by(self, factor: float) -> None:
        """Make the cells `factor` times as large, about the selected one."""
        self.view_box.scaleBy((1 / factor, 1 / factor), center=self.selected[::-1])

    def _select_cell(self, row: int, column: int) -> None:
        if self.grid and 0 <= row < len(self.grid.rows) and 0 <= column < len(self.grid.columns):
            self._selected_cell = row, column
            shifts = (
                max(position + 0.5 - high, 0) + min(position - 0.5 - low, 0)
                for position, (low, high) in zip((column, row), self.view_box.viewRange(), strict=True)
            )
            self.view_box.translateBy(tuple(shifts))  # Scrolls the cell into view.
            self.marks.update()
            self.selection_changed.emit()

    def _on_clicked(self, event: Any) -> None:
        if self.view_box.sceneBoundingRect().contains(event.scenePos()):
            position = self.view_box.mapSceneToView(event.scenePos())
            self._select_cell(round(position.y()), round(position.x()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _MOVES:
            self._select_cell(self.selected[0] + _MOVES[key][0], self.selected[1] + _MOVES[key][1])
        elif key in _ZOOMS:
            self.zoom_by(_ZOOMS[key])
        else:
            super().keyPressEvent(event)
