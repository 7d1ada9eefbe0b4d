"""A line across a plot that the user drags to set a value."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal

from logitgui.report.chart import ColorRole
from logitgui.report.drag_handle import DRAG_HANDLE
from logitgui.ui.plots.marks import create_pen
from logitgui.ui.theme import Theme

_ICON_SIZE = 24


class DragHandle(pg.InfiniteLine):
    """A draggable line with a control's `show_value`, `edited` and `gesture`. Values are plot positions."""

    edited = Signal(object)

    def __init__(self, vertical: bool) -> None:
        super().__init__(angle=90 if vertical else 0, movable=True)
        self.gesture = object()
        self.addMarker("", position=0.96, size=_ICON_SIZE)  # An empty path for the handle's icon.
        for start, end in pairwise(DRAG_HANDLE.T / _ICON_SIZE):
            if np.isfinite(start + end).all():  # Segment by segment, or pyqtgraph would fill the heads.
                self.markers[0][0].moveTo(*start)
                self.markers[0][0].lineTo(*end)
        self.setZValue(1000)
        self.setCursor(Qt.CursorShape.SizeHorCursor if vertical else Qt.CursorShape.SizeVerCursor)
        self.sigDragged.connect(self._on_dragged)
        self.sigPositionChangeFinished.connect(self._end_gesture)

    def apply_theme(self, theme: Theme) -> None:
        self.setPen(create_pen(theme.get_color(ColorRole.FOREGROUND), 1.5))
        self.setHoverPen(create_pen(theme.get_color(ColorRole.ACCENT), 3))

    def show_value(self, value: float) -> None:
        if not self.moving:
            self.setVisible(math.isfinite(value))
            if math.isfinite(value):
                self.setValue(value)

    def _on_dragged(self, _: Any) -> None:
        self.edited.emit(float(self.value()))

    def _end_gesture(self, _: Any) -> None:
        self.gesture = object()
