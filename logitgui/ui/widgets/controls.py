"""Value controls. Like `Field`, each has `show_value` and emits `edited` only for user input."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QHelpEvent, QPaintEvent, QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QPushButton,
    QSlider,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QToolTip,
    QWidget,
)

from logitgui.core.formatting import format_number
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.factories import TextLabel, create_row, escape_mnemonics, format_tooltip

type OptionLabels = Mapping[Any, str]  # Maps a value to its label.


class ComboBox(QComboBox):
    edited = Signal(object)
    gesture = None

    def __init__(self, name: str, options: OptionLabels | Sequence[str] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(18)
        self.setItemDelegate(QStyledItemDelegate(self))  # The default ignores style sheet padding.
        self._options: list[tuple[Any, str]] = []  # Qt item data would convert enums and tuples.
        self._value: object = None
        self.set_options(options)
        self.currentIndexChanged.connect(self._on_index_changed)

    def set_options(self, options: OptionLabels | Sequence[str]) -> None:
        pairs = list(options.items()) if isinstance(options, Mapping) else [(name, name) for name in options]
        if pairs != self._options:
            self._options = pairs
            with QSignalBlocker(self):
                self.clear()
                self.addItems([label for _, label in pairs])
            self.show_value(self._value)

    @property
    def selected_value(self) -> Any:
        """The value of the current option, or None if there is none."""
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def set_column_options(self, labels: OptionLabels) -> None:
        """Set options whose values are column names. A labelled column has its name as tooltip."""
        self.set_options(labels)
        for index, (name, label) in enumerate(self._options):
            if name and name != label:
                self.setItemData(index, format_tooltip(name), Qt.ItemDataRole.ToolTipRole)

    def set_disabled_values(self, reasons: Mapping[Any, str]) -> None:
        """Disable the values in `reasons`, with the reason as tooltip, and enable all others."""
        model = cast(QStandardItemModel, self.model())
        for index, (value, _) in enumerate(self._options):
            model.item(index).setEnabled(value not in reasons)
            model.item(index).setToolTip(format_tooltip(reasons.get(value, "")))

    def show_value(self, value: Any) -> None:
        self._value = value
        with QSignalBlocker(self):
            values = [option for option, _ in self._options]
            self.setCurrentIndex(values.index(value) if value in values else -1)

    def _on_index_changed(self, index: int) -> None:
        if index >= 0:
            self._value = self._options[index][0]
            self.edited.emit(self._value)

    def _build_elided_option(self) -> QStyleOptionComboBox:
        """Return the closed box's style option with its text elided, which Qt would only clip."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        field = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, self
        available_width = self.style().subControlRect(*field).width()
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideMiddle, available_width
        )
        return option

    def paintEvent(self, event: QPaintEvent) -> None:
        option = self._build_elided_option()
        if option.currentText == self.currentText():
            super().paintEvent(event)
            return
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def event(self, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ToolTip
            and self._build_elided_option().currentText != self.currentText()
        ):
            full_tooltip = format_tooltip(self.currentText()) + self.toolTip()
            QToolTip.showText(cast(QHelpEvent, event).globalPos(), full_tooltip, self)
            return True
        return super().event(event)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(480, self.view().sizeHintForColumn(0) + 32))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the sidebar must not change a setting.


class SegmentedControl(QWidget):
    """A row of mutually exclusive buttons."""

    edited = Signal(object)
    gesture = None

    def __init__(self, name: str, options: OptionLabels) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._values = list(options)
        self.buttons = [QPushButton(escape_mnemonics(label)) for label in options.values()]
        self.setLayout(create_row(*self.buttons, gap=SPACING_SMALL))
        group = QButtonGroup(self)
        for index, (segment, label) in enumerate(zip(self.buttons, options.values(), strict=True)):
            segment.setCheckable(True)
            segment.setProperty("role", "segment")
            segment.setAccessibleName(f"{name}: {label}")
            group.addButton(segment, index)
        group.idClicked.connect(self._on_segment_clicked)

    def show_value(self, value: Any) -> None:
        if value in self._values:
            self.buttons[self._values.index(value)].setChecked(True)

    def _on_segment_clicked(self, index: int) -> None:
        self.edited.emit(self._values[index])


class CheckBox(QCheckBox):
    edited = Signal(object)
    gesture = None

    def __init__(self, name: str) -> None:
        super().__init__(escape_mnemonics(name))
        self.setAccessibleName(name)
        self.clicked.connect(self._on_clicked)

    def show_value(self, value: Any) -> None:
        self.setChecked(bool(value))

    def _on_clicked(self) -> None:
        self.edited.emit(self.isChecked())


class _SliderTrack(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QWidget):
    """A slider with `step_count` equal steps from `minimum` to `maximum`, or equal ratios if `log`.

    Integer bounds give integer values.
    """

    edited = Signal(object)

    def __init__(
        self,
        name: str,
        minimum: float,
        maximum: float,
        *,
        step_count: int = 100,
        log: bool = False,
        formatter: Callable[[Any], str] | None = format_number,
    ) -> None:
        super().__init__()
        self.gesture: object = None
        self._is_integer = isinstance(minimum, int) and isinstance(maximum, int)
        self._log = log
        self._start, self._end = (math.log(minimum), math.log(maximum)) if log else (minimum, maximum)
        self._formatter = formatter
        self.track = _SliderTrack(Qt.Orientation.Horizontal)
        self.track.setAccessibleName(name)
        self.track.setRange(0, min(step_count, int(maximum - minimum)) if self._is_integer else step_count)
        self.track.setPageStep(max(1, self.track.maximum() // 10))
        self._readout = TextLabel(wrap=False)
        self._readout.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(create_row((self.track, 1), self._readout))
        self.setFocusProxy(self.track)
        labels = map(formatter, (minimum, maximum)) if formatter else ()
        readout_width = max(map(self.fontMetrics().horizontalAdvance, labels), default=0)
        # Keeps the track length constant during a drag.
        self._readout.setFixedWidth(readout_width + SPACING_SMALL)
        self.track.valueChanged.connect(self._on_value_changed)
        self.track.sliderPressed.connect(self._begin_gesture)

    def show_value(self, value: Any) -> None:
        fraction = ((math.log(value) if self._log else value) - self._start) / (self._end - self._start)
        if not self.track.isSliderDown():
            with QSignalBlocker(self.track):
                self.track.setValue(round(min(1, max(0, fraction)) * self.track.maximum()))
        if self._formatter:
            self._readout.setText(self._formatter(value))

    def _begin_gesture(self) -> None:
        self.gesture = object()

    def _on_value_changed(self, step: int) -> None:
        position = self._start + (self._end - self._start) * step / self.track.maximum()
        unrounded = math.exp(position) if self._log else position
        value = round(unrounded) if self._is_integer else float(f"{unrounded:.{3 if self._log else 12}g}")
        if not self.track.isSliderDown():
            self.gesture = None
        self.show_value(value)
        self.edited.emit(value)
