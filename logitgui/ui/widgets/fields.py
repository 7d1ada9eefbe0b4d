"""Text fields that validate inline and never rewrite the text while it is being typed."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QWidget

from logitgui.core.formatting import format_exact, format_input_percent
from logitgui.core.messages import InputError
from logitgui.core.number_parsing import parse_integer, parse_number, parse_probability
from logitgui.ui.widgets.factories import TextLabel, set_role

_UNSET = object()


class FieldWatcher(QWidget):
    """A widget that is notified when the validity of a descendant `Field` changes."""

    def on_validity_changed(self) -> None:
        raise NotImplementedError

    def has_invalid_field(self) -> bool:
        return any(field.error_message and field.isVisibleTo(self) for field in self.findChildren(Field))


class Field(QLineEdit):
    """A validated line edit. `parse` raises InputError for invalid text.

    The owner lays out `error_label` beneath the field, as `Form` does.
    """

    edited = Signal(object)

    def __init__(self, name: str, parse: Callable[[str], Any], formatter: Callable[[Any], str] = str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAcceptDrops(False)  # The window handles dropped files.
        self.gesture = object()  # Edits until editingFinished merge into one undo step.
        self.error_message = ""
        self.error_label = TextLabel(role="problem")
        self.error_label.setParent(self)
        self.error_label.hide()
        self._parse = parse
        self._formatter = formatter
        self._value: object = _UNSET
        self._is_typing = False
        self.textEdited.connect(self._on_text_edited)
        self.editingFinished.connect(self._end_gesture)

    def show_value(self, value: Any) -> None:
        if value != self._value:
            self._value = value
            if not self._is_typing:
                self._restore_text()

    def set_error(self, message: str) -> None:
        """Show `message` as the validation error, or clear the error if it is empty."""
        if message == self.error_message:
            return
        self.error_message = message
        self.error_label.set_text(message)
        self.setAccessibleDescription(message)
        set_role(self, "invalid" if message else "")
        ancestor = self.parentWidget()
        while ancestor:
            if isinstance(ancestor, FieldWatcher):
                ancestor.on_validity_changed()
            ancestor = ancestor.parentWidget()

    def _restore_text(self) -> None:
        self.setText("" if self._value in (None, _UNSET) else self._formatter(self._value))
        self.setCursorPosition(0)
        self.set_error("")

    def _on_text_edited(self, text: str) -> None:
        try:
            self._value = self._parse(text)
        except InputError as error:
            self.set_error(str(error))
            return
        self.set_error("")
        self._is_typing = True
        try:
            self.edited.emit(self._value)
        finally:
            self._is_typing = False

    def _end_gesture(self) -> None:
        self.gesture = object()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            keys = QKeySequence.StandardKey
            if not self.error_message and (event.matches(keys.Undo) or event.matches(keys.Redo)):
                return False  # Leave these to the project's history.
            if event.key() == Qt.Key.Key_E and event.matches(keys.MoveToEndOfLine):
                return False  # Ctrl+E exports. On Linux it is also a second End key.
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_revert_key = event.key() == Qt.Key.Key_Escape or event.matches(QKeySequence.StandardKey.Undo)
        if self.error_message and is_revert_key:
            self._restore_text()
        else:
            super().keyPressEvent(event)


def create_number_field(
    name: str,
    *,
    minimum: float | None = None,
    exclusive_minimum: float | None = None,
    maximum: float | None = None,
    integer: bool = False,
) -> Field:
    def parse_text(text: str) -> float:
        value = parse_integer(text) if integer else parse_number(text)
        if minimum is not None and value < minimum:
            raise InputError("It cannot be negative." if minimum == 0 else f"The least is {minimum:,.15g}.")
        if exclusive_minimum is not None and value <= exclusive_minimum:
            raise InputError(f"It must be more than {exclusive_minimum:,.15g}.")
        if maximum is not None and value > maximum:
            raise InputError(f"The most is {maximum:,.15g}.")
        return value

    return Field(name, parse_text, format_exact)


def create_probability_field(name: str, *, inclusive: bool = True) -> Field:
    """Create a field that accepts 55%, 0.55 or 11/20. Unless `inclusive`, 0% and 100% are rejected."""

    def parse_text(text: str) -> float:
        probability = parse_probability(text)
        if not inclusive and probability in (0, 1):
            raise InputError("It must lie between 0% and 100%, and be neither.")
        return probability

    def normalize_text() -> None:
        """Once typing ends, 30 and 0.3 become 30%, to show how they were read."""
        if not field.error_message and field.text() and not {"%", "/"} & set(field.text()):
            field.setText(format_input_percent(parse_text(field.text())))

    field = Field(name, parse_text, format_input_percent)
    field.editingFinished.connect(normalize_text)
    return field
