"""A line edit for a formula, which completes names and underlines an error."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from logitgui.data.transforms.formula_evaluation import FUNCTION_USAGES
from logitgui.data.transforms.formula_parser import Span, format_column_reference
from logitgui.ui import theme
from logitgui.ui.widgets.factories import set_role

_ACCEPT_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab


def find_partial_name(text: str) -> int | None:
    """Return the index at which an unfinished name at the end of `text` starts, or None."""
    start = None
    for match in re.finditer(r"""`[^`]*`?|"[^"]*"?|'[^']*'?|[\w.]+|\S""", text):
        token = match[0]
        is_word = (token[0].isalpha() or token[0] == "_") and (
            token.lower() not in ("and", "or", "not", "if", "else") or match.end() == len(text)
        )
        if token[0] == "`":
            start = match.start() if token.count("`") == 1 else None
        else:
            start = (match.start() if start is None else start) if is_word else None
    return start


class FormulaField(QLineEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Formula")
        self.setAcceptDrops(False)
        self.error_span: Span | None = None
        self._insertions: dict[str, str] = {}
        self._start = 0
        self._matches = QStringListModel(self)
        self._completer = QCompleter(self._matches, self)
        self._completer.setWidget(self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.activated.connect(self._insert_completion)
        popup = self._completer.popup()
        assert popup is not None
        self.popup = popup
        popup.setAccessibleName("Completions")
        self.textEdited.connect(self._show_completions)

    def set_column_names(self, names: Sequence[str]) -> None:
        functions = {usage: f"{name}(" for name, usage in FUNCTION_USAGES.items()}
        self._insertions = {name: format_column_reference(name) for name in names} | functions

    def mark_error(self, span: Span | None) -> None:
        self.error_span = span
        set_role(self, "invalid" if span else "")
        self.update()

    def _show_completions(self) -> None:
        before = self.text()[: self.cursorPosition()]
        start = find_partial_name(before)
        prefix = "" if start is None else before[start:].removeprefix("`")
        matches = [name for name in self._insertions if name.casefold().startswith(prefix.casefold())]
        if start is None or not matches or before[start:] in self._insertions.values():
            self.popup.hide()
            return
        self._start = start
        self._matches.setStringList(matches)
        area = self.cursorRect()
        area.setWidth(self.popup.sizeHintForColumn(0) + 3 * theme.MARGIN)
        self._completer.complete(area)
        self.popup.setCurrentIndex(self.popup.model().index(0, 0))

    def _insert_completion(self, name: str) -> None:
        self.setSelection(self._start, self.cursorPosition() - self._start)
        self.insert(self._insertions[name])
        self.popup.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.popup.isVisible() and event.key() in (*_ACCEPT_KEYS, Qt.Key.Key_Escape):
            event.ignore()  # The completer handles it.
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return not self.popup.isVisible() and super().focusNextPrevChild(forward)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.error_span:
            measure, text, cursor = self.fontMetrics().horizontalAdvance, self.text(), self.cursorRect()
            origin = cursor.center().x() - measure(text[: self.cursorPosition()])
            left, right = (origin + measure(text[:index]) for index in self.error_span)
            with QPainter(self) as painter:
                color = QColor(theme.get_current_theme().bad)
                painter.fillRect(left, cursor.bottom() - 1, max(right - left, theme.SPACING), 2, color)
