"""A chart on which a press or a drag moves the threshold."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from logitgui.analysis.performance import Performance
from logitgui.report.chart import Chart, Line, ReferenceLine
from logitgui.stats.metrics.thresholds import to_threshold
from logitgui.ui.plots.chart_view import ChartView

_ARROW_STEPS = {Qt.Key.Key_Left: -0.01, Qt.Key.Key_Right: 0.01}


class ThresholdPlot(ChartView):
    """The threshold tracks the mouse's x if the chart has a vertical line, else the last curve."""

    edited = Signal(float, object)  # The threshold, and the gesture that set it.
    has_legend_line = True

    def __init__(self, name: str) -> None:
        self._performance: Performance | None = None  # None while there is no threshold to move.
        self._gesture: object = None
        super().__init__(name)
        self._threshold = 0.0

    def show_threshold_chart(self, chart: Chart, performance: Performance, threshold: float) -> None:
        self._performance = performance if performance.outcome.has_event else None
        self._threshold = threshold
        cursor = Qt.CursorShape.CrossCursor if self._performance else Qt.CursorShape.ArrowCursor
        self.view_box.setCursor(cursor)
        self.show_chart(chart)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_inside = self.view_box.sceneBoundingRect().contains(self.mapToScene(event.position().toPoint()))
        if self._performance and is_inside and event.button() == Qt.MouseButton.LeftButton:
            self._gesture = object()
            self.mouseMoveEvent(event)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture and self._performance and self.chart:
            position = self.view_box.mapSceneToView(self.mapToScene(event.position().toPoint()))
            threshold = self._find_nearest_threshold(position, self.chart, self._performance)
            self.edited.emit(threshold, self._gesture)
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._gesture = None
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._performance and (step := _ARROW_STEPS.get(Qt.Key(event.key()))):
            self.edited.emit(min(1, max(0, round(self._threshold + step, 12))), None)
        else:
            super().keyPressEvent(event)

    def _find_nearest_threshold(self, position: QPointF, chart: Chart, performance: Performance) -> float:
        pixel_x, pixel_y = self.view_box.viewPixelSize()
        if any(isinstance(mark, ReferenceLine) and mark.vertical for mark in chart.marks):
            return min(1.0, max(0.0, round(position.x(), -int(np.floor(np.log10(pixel_x))))))
        curve = [mark for mark in chart.marks if isinstance(mark, Line)][-1]
        distances = np.hypot(
            np.subtract(curve.x, position.x()) / pixel_x, np.subtract(curve.y, position.y()) / pixel_y
        )
        if np.isnan(distances).all():
            return self._threshold
        return to_threshold(performance.ranking, int(performance.plot_indices[np.nanargmin(distances)]))
