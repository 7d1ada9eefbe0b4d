"""The summary above the canvas. Its height is constant during a drag, so the canvas does not move."""

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from logitgui.analysis.playground.scene import Scene
from logitgui.core.formatting import format_percent
from logitgui.core.messages import SuggestedFix
from logitgui.report.chart import ColorRole
from logitgui.report.content import NumberCell, TextTable
from logitgui.report.playground.equation import format_curve_equation
from logitgui.report.playground.text import StatusMessage, build_scene_confusion_table, build_scene_metrics
from logitgui.ui import theme
from logitgui.ui.playground.equation_box import EquationBox
from logitgui.ui.theme import MARGIN, SPACING, SPACING_SMALL
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_button,
    create_column,
    create_flat_button,
    create_row,
    format_tooltip,
    set_role,
)
from logitgui.ui.widgets.metrics import MetricStrip

_HELD_OUT_TOOLTIP = "The fit does not see the hollow points. Click to fit all the points again."
_CONFUSION_TOOLTIP = "The fitted points by their actual class (rows) and their predicted class (columns)."


class ConfusionWidget(QWidget):
    """A small table, painted directly because it changes with every frame."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Confusion counts")
        self.setToolTip(format_tooltip(_CONFUSION_TOOLTIP))
        self.table = TextTable("", (), ())
        self._measure_cells()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._measure_cells()

    def _measure_cells(self) -> None:
        self._line_height = self.fontMetrics().height() + 2
        # Sized for the total, which is constant during a drag.
        total = sum(cell.number for row in self.table.rows for cell in row if isinstance(cell, NumberCell))
        self._cell_width = (
            self.fontMetrics().horizontalAdvance("0000" if total < 1000 else "00,000") + SPACING
        )
        self._label_width = self.fontMetrics().horizontalAdvance("Actual  ▲") + SPACING
        class_count = len(self.table.rows)
        self.setFixedSize(
            self._label_width + class_count * self._cell_width, (class_count + 2) * self._line_height
        )

    def show_table(self, table: TextTable) -> None:
        if table != self.table:
            self.table = table
            self._measure_cells()
            self.setAccessibleDescription(
                "; ".join(" ".join(map(str, table_row)) for table_row in table.rows)
            )
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        color_theme = theme.get_current_theme()
        line_height, cell_width, label_width = self._line_height, self._cell_width, self._label_width
        centered = Qt.AlignmentFlag.AlignCenter
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setPen(color_theme.muted)
            painter.drawText(
                QRect(label_width, 0, self.width() - label_width, line_height), centered, "Predicted"
            )
            painter.drawText(
                QRect(0, 2 * line_height, label_width, self.height() - 2 * line_height),
                Qt.AlignmentFlag.AlignVCenter,
                "Actual",
            )
            for actual, (_, *counts) in enumerate(self.table.rows):
                top = (actual + 2) * line_height
                painter.setPen(color_theme.get_color(actual))
                glyph, left = theme.get_marker_glyph(actual), label_width + actual * cell_width
                painter.drawText(QRect(0, top, label_width - SPACING_SMALL, line_height), right, glyph)
                column_header = QRect(left, line_height, cell_width - SPACING_SMALL - 1, line_height)
                painter.drawText(column_header, right, glyph)
                painter.setPen(color_theme.get_color(ColorRole.FOREGROUND))
                for predicted, count in enumerate(counts):
                    box = QRect(label_width + predicted * cell_width, top, cell_width - 1, line_height - 1)
                    painter.fillRect(
                        box, color_theme.get_color(actual, 0.2) if predicted == actual else color_theme.panel
                    )
                    painter.drawText(box.adjusted(0, 0, -SPACING_SMALL, 0), right, str(count))


class SummaryBar(QWidget):
    fix_selected = Signal(object)
    holdout_clear_requested = Signal()
    formulas_toggled = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self._metric_strip = MetricStrip()
        self._holdout_button = create_button("", self.holdout_clear_requested.emit, _HELD_OUT_TOOLTIP, "chip")
        self._holdout_button.setAccessibleName("Stop holding out points")
        self.confusion = ConfusionWidget()
        self.equation = EquationBox()
        self.formulas_button = create_flat_button("Show the maths", "Show the maths")
        self.formulas_button.setCheckable(True)
        self.formulas_button.clicked.connect(self.formulas_toggled)
        self.formula_slot = create_column()  # Empty until the panel is first shown.
        self._message_label = TextLabel()
        self._message_label.setObjectName("scene-message")
        self._fix: SuggestedFix | None = None
        self._fix_button = create_button("", lambda: self.fix_selected.emit(self._fix))
        self._message_frame = QFrame()
        self._message_frame.setLayout(create_row((self._message_label, 1), self._fix_button))
        self._message_frame.setContentsMargins(SPACING + 3, 0, SPACING_SMALL, 0)
        self._reserve_message_lines()
        metrics_and_equation = create_column(
            create_row((self._metric_strip, 1), self._holdout_button),
            None,
            create_row((self.equation, 1), self.formulas_button),
            gap=SPACING_SMALL,
        )
        self.setLayout(
            create_column(
                create_row((metrics_and_equation, 1), self.confusion, gap=MARGIN),
                self.formula_slot,
                self._message_frame,
                gap=SPACING_SMALL,
            )
        )
        self._scene: Scene | None = None

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._reserve_message_lines()

    def _reserve_message_lines(self) -> None:
        self._message_frame.setFixedHeight(2 * self.fontMetrics().lineSpacing() + SPACING_SMALL)

    def show_held_out(self, fraction: float) -> None:
        """Show a button that ends the hold-out, which persists after the topic that began it closes."""
        self._holdout_button.setText(f"{format_percent(fraction, 0)} held out  ×")
        self._holdout_button.setVisible(fraction > 0)

    def show_scene(self, scene: Scene) -> None:
        if scene is not self._scene:
            self._scene = scene
            self._metric_strip.show_metrics(build_scene_metrics(scene))
            self.confusion.show_table(build_scene_confusion_table(scene))
            point_set = scene.solution.points
            self.equation.label.setText(
                format_curve_equation(scene.curve, point_set) if scene.curve else "No equation yet"
            )

    def show_message(self, message: StatusMessage) -> None:
        self._message_label.setText(message.text)
        set_role(self._message_frame, "notice" if message.is_warning else "")
        self._fix = message.fix
        self._fix_button.setVisible(message.fix is not None)
        if message.fix:
            self._fix_button.setText(message.fix.label)
            self._fix_button.setAccessibleName(message.fix.label)
