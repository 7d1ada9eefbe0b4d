"""A strip of headline metrics."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from logitgui.report.content import Metric
from logitgui.ui.theme import MARGIN, SPACING_LARGE
from logitgui.ui.widgets.factories import TextLabel, create_column, create_row, format_tooltip


class _MetricTile(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._label = TextLabel(role="muted", wrap=False)
        self._value = TextLabel(role="figure", wrap=False)
        self._annotation = TextLabel(role="muted", wrap=False)
        self._annotation.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self._annotation.setContentsMargins(0, 0, 0, 2)  # Aligns with the value's baseline.
        self.setLayout(create_column(self._label, create_row(self._value, (self._annotation, 1)), gap=0))
        self.setMinimumWidth(1)

    def show_metric(self, metric: Metric) -> None:
        self._label.setText(metric.label)
        self._value.setText(metric.text)
        self._annotation.set_text(metric.annotation)
        self.setToolTip(format_tooltip(metric.tooltip))


class MetricStrip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.metrics: tuple[Metric, ...] = ()
        self._tiles: list[_MetricTile] = []
        self._layout = create_row(None, gap=MARGIN + SPACING_LARGE)
        self.setLayout(self._layout)
        self.hide()

    def show_metrics(self, metrics: Sequence[Metric]) -> None:
        self.metrics = tuple(metrics)
        while len(self._tiles) < len(metrics):
            self._tiles.append(_MetricTile())
            self._layout.insertWidget(len(self._tiles) - 1, self._tiles[-1])
        for index, tile in enumerate(self._tiles):
            if index < len(metrics):
                tile.show_metric(metrics[index])
            tile.setVisible(index < len(metrics))
        self.setVisible(bool(metrics))
