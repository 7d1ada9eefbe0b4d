"""An editable list of rows, each a name and values, that always ends in a blank row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from logitgui.betting.matching import match_names
from logitgui.betting.offers import InputRows, is_blank
from logitgui.betting.pasting import MAX_LIST_ROWS, split_block
from logitgui.core.messages import InputError
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_button,
    create_column,
    create_flat_button,
    create_row,
    set_role,
)
from logitgui.ui.widgets.fields import Field

_VALUE_WIDTH = 72
_REMOVE_WIDTH = 22
_ROW_BATCH_SIZE = 25  # Hundreds at once would block the UI and push later controls out of view.


@dataclass(frozen=True)
class ListColumn:
    title: str
    tooltip: str
    validate: Callable[[str], object] = str  # Raises InputError for an invalid cell.


class _RowListCell(Field):
    """A cell that accepts any text, so that invalid pasted rows are kept. `RowList` validates it."""

    block_pasted = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_paste = event.matches(QKeySequence.StandardKey.Paste)
        pasted_text = QGuiApplication.clipboard().text().strip() if is_paste else ""
        if any(separator in pasted_text for separator in ("\n", "\t", ";", " / ", "/+", "/-", "/−")):
            self.block_pasted.emit()
        else:
            super().keyPressEvent(event)


class _RowEditor(QWidget):
    def __init__(self, noun: str, row_index: int, columns: Sequence[ListColumn]) -> None:
        super().__init__()
        self.cells = [
            _RowListCell(f"{noun} {row_index + 1} {column.title.lower()}", str) for column in columns
        ]
        self.cells[0].setPlaceholderText(f"{noun} {row_index + 1}")
        self.remove_button = create_flat_button("×", f"Remove {noun.lower()} {row_index + 1}")
        self.remove_button.setFixedWidth(_REMOVE_WIDTH)
        self._error_label = TextLabel(role="problem")
        for cell in self.cells[1:]:
            cell.setFixedWidth(_VALUE_WIDTH)
        row = create_row(*self.cells, self.remove_button, gap=SPACING_SMALL)
        self.setLayout(create_column(row, self._error_label, gap=2))

    def show_texts(self, texts: Sequence[str], errors: Sequence[str]) -> None:
        for cell, text, message in zip(self.cells, texts, errors, strict=True):
            cell.show_value(text)
            if message or cell.accessibleDescription():
                set_role(cell, "invalid" if message else "")
                cell.setAccessibleDescription(message)
        self._error_label.set_text(next(filter(None, errors), ""))


def _get_validation_error(validate: Callable[[str], object], text: str) -> str:
    try:
        validate(text)
    except InputError as error:
        return str(error)
    return ""


class RowList(QWidget):
    """A row editor whose first column is the name. A paste fills the next `paste_column_count` columns."""

    edited = Signal(object, object)  # The rows, and the gesture.
    limit_increased = Signal()  # The visible row limit grew: call show_rows again.

    def __init__(self, noun: str, values: Sequence[ListColumn], paste_column_count: int = 1) -> None:
        super().__init__()
        self._noun = noun
        self._columns = [ListColumn("Name", "Optional."), *values]
        self._paste_column_count = paste_column_count
        self._blank_row = ("",) * len(self._columns)
        self._rows: InputRows = ()
        self._visible_row_limit = _ROW_BATCH_SIZE
        self._row_editors: list[_RowEditor] = []
        self._list = create_column(gap=SPACING_SMALL)
        self._error_label = TextLabel(role="problem")
        titles = [TextLabel(column.title, "muted", tooltip=column.tooltip) for column in self._columns]
        for title in titles[1:]:
            title.setFixedWidth(_VALUE_WIDTH)
        heading = create_row(*titles, gap=SPACING_SMALL)
        heading.addSpacing(_REMOVE_WIDTH + SPACING_SMALL)
        paste_button = create_button(
            "Paste a block", partial(self._paste_rows, 0), "Replace the list with the copied lines."
        )
        clear_button = create_button("Clear", lambda: self.edited.emit((), None), "Empty the list.")
        self._more_button = create_button(
            "Show more rows", self._show_more, "The rows out of sight count all the same."
        )
        buttons = create_row(paste_button, clear_button, None, gap=SPACING_SMALL)
        self.setLayout(
            create_column(
                heading, self._list, self._more_button, self._error_label, buttons, gap=SPACING_SMALL
            )
        )

    def show_rows(self, rows: InputRows) -> bool:
        """Show `rows`, mark the invalid cells, and return whether all cells are valid."""
        self._rows = rows
        needs_blank_row = len(rows) < MAX_LIST_ROWS and not (rows and is_blank(rows[-1]))
        all_rows = (*rows, self._blank_row) if needs_blank_row else rows
        errors = [self._validate_row(texts) for texts in all_rows]
        first_invalid_index = next((index for index, messages in enumerate(errors) if any(messages)), None)
        self._visible_row_limit = max(self._visible_row_limit, (first_invalid_index or 0) + 1)
        visible_rows = all_rows[: self._visible_row_limit]
        self._set_visible_row_count(len(visible_rows))
        self._more_button.setVisible(len(visible_rows) < len(all_rows))
        self._error_label.set_text("")
        for editor, texts, row_errors in zip(self._row_editors, visible_rows, errors, strict=False):
            editor.show_texts(texts, row_errors)
        return first_invalid_index is None

    def _validate_row(self, texts: tuple[str, ...]) -> list[str]:
        pairs = zip(self._columns, texts, strict=True)
        return [
            "" if is_blank(texts) else _get_validation_error(column.validate, text) for column, text in pairs
        ]

    def _show_more(self) -> None:
        self._visible_row_limit += _ROW_BATCH_SIZE
        self.limit_increased.emit()

    def set_column_error(self, index: int, message: str) -> None:
        """Mark column `index`, whose cells are invalid only in combination, until the next `show_rows`."""
        for editor, texts in zip(self._row_editors, self._rows, strict=False):
            if not is_blank(texts):
                set_role(editor.cells[index], "invalid")
                editor.cells[index].setAccessibleDescription(message)
        self._error_label.set_text(message)

    def _set_visible_row_count(self, row_count: int) -> None:
        for row_index in range(len(self._row_editors), row_count):
            editor = _RowEditor(self._noun, row_index, self._columns)
            for column_index, cell in enumerate(editor.cells):
                cell.edited.connect(partial(self._on_cell_edited, row_index, column_index))
                cell.returnPressed.connect(partial(self._focus_next_row, row_index, column_index))
                cell.block_pasted.connect(partial(self._paste_at_cell, row_index, column_index))
            editor.remove_button.clicked.connect(partial(self._remove_row, row_index))
            editor.setParent(self)  # A parentless widget would open as a window.
            self._list.addWidget(editor)
            self._row_editors.append(editor)
        for row_index, editor in enumerate(self._row_editors):
            editor.setVisible(row_index < row_count)

    def _on_cell_edited(self, row_index: int, column_index: int, text: str) -> None:
        self._visible_row_limit = max(self._visible_row_limit, row_index + 2)
        texts = list((*self._rows, self._blank_row)[row_index])
        texts[column_index] = text
        rows = (*self._rows[:row_index], tuple(texts), *self._rows[row_index + 1 :])
        self.edited.emit(rows, self._row_editors[row_index].cells[column_index].gesture)

    def _focus_next_row(self, row_index: int, column_index: int) -> None:
        for next_row in self._row_editors[row_index + 1 : row_index + 2]:
            if next_row.isVisible():
                next_row.cells[column_index].setFocus(Qt.FocusReason.TabFocusReason)

    def _remove_row(self, row_index: int, _checked: bool = False) -> None:
        self.edited.emit(self._rows[:row_index] + self._rows[row_index + 1 :], None)

    def _paste_at_cell(self, row_index: int, column_index: int) -> None:
        if column_index <= self._paste_column_count:
            self._paste_rows(row_index)
            return
        try:
            self.edited.emit(self._fill_column(row_index, column_index), None)
        except InputError as error:
            self._error_label.set_text(str(error))

    def _fill_column(self, row_index: int, column_index: int) -> InputRows:
        """Return the rows with the clipboard's values in one column: by name, or else from `row_index` on."""
        block = split_block(QGuiApplication.clipboard().text())
        targets = match_names([name for name, _ in block], [row[0] for row in self._rows])
        if len(targets) < len(block):
            in_order = {index: row_index + index for index in range(len(block))}
            if row_index + len(block) > len(self._rows) or not targets.items() <= in_order.items():
                raise InputError(
                    f"The {len(block)} pasted values match the rows neither by name nor in order."
                )
            targets = in_order
        rows = [list(row) for row in self._rows]
        for index, target in targets.items():
            rows[target][column_index] = block[index][1]
        return tuple(map(tuple, rows))

    def _paste_rows(self, row_index: int) -> None:
        """Replace the rows from `row_index` onward with the clipboard's rows."""
        try:
            text = QGuiApplication.clipboard().text()
            block = split_block(text, self._paste_column_count, MAX_LIST_ROWS - row_index)
        except InputError as error:
            self._error_label.set_text(str(error))
        else:
            padded = ((*texts, *self._blank_row)[: len(self._blank_row)] for texts in block)
            self.edited.emit((*self._rows[:row_index], *padded), None)
