"""A line under the canvas that shows the mouse position and the model's prediction there."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QWidget

from logitgui.analysis.playground.scene import Scene
from logitgui.core.arrays import Floats
from logitgui.report.playground.text import format_position, format_prediction
from logitgui.ui.playground.canvas import Canvas
from logitgui.ui.theme import MARGIN
from logitgui.ui.widgets.factories import TextLabel


class Readout(QWidget):
    """Positioned without a layout, which would re-lay out the whole tab on every mouse move."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self._position_label = TextLabel(role="muted", wrap=False)
        self._prediction_label = TextLabel(wrap=False)
        for label, name in ((self._position_label, "Position"), (self._prediction_label, "Reading")):
            label.setParent(self)
            label.setAccessibleName(name)
        self.setFixedHeight(self.fontMetrics().height())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self.setFixedHeight(self.fontMetrics().height())

    def show_prediction(self, scene: Scene | None, position: Floats | None, label: int | None) -> None:
        point_set, curve = self._canvas.state.point_set, scene.curve if scene else None
        right = self.width() - MARGIN
        text = (
            "" if position is None or curve is None else format_prediction(curve, point_set, position, label)
        )
        _set_elided_text(self._prediction_label, text, right)
        self._prediction_label.move(right - self._prediction_label.width(), 0)
        position_text = "" if position is None else format_position(point_set, position, self._canvas.view)
        _set_elided_text(self._position_label, position_text, self._prediction_label.x() - MARGIN)


def _set_elided_text(label: TextLabel, text: str, max_width: int) -> None:
    label.set_text(label.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, max_width))
    label.adjustSize()
