"""A table of results that copies into Word or Excel as a table."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QKeySequence, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableView, QWidget

from logitgui.report.content import TextTable
from logitgui.ui.overrides import guard_overrides
from logitgui.ui.theme import MARGIN, SPACING, SPACING_LARGE, SPACING_SMALL
from logitgui.ui.widgets.clipboard import copy_table
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_column,
    create_flat_button,
    create_row,
    format_tooltip,
)
from logitgui.ui.widgets.wrapping import ColumnWidthHint, distribute_widths, wrap_text

type ModelIndex = QModelIndex | QPersistentModelIndex

_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MIN_WIDTH = 90
_PLOT_WIDTH_HINT = ColumnWidthHint(150, 280)
_MAX_HEADING_LENGTH = 22  # Heading characters that count toward a column's width.
_MEASURED_CELL_COUNT = 5
_RESIZED_ROW_COUNT = 100  # From the first visible row. Thousands would block the UI.
_INDENT = "\N{EM SPACE}"


def _get_indent(table: TextTable, column: int) -> str:
    """Return the prefix that separates left-aligned text from a right-aligned numeric column before it."""
    headings = table.headings
    return _INDENT if column and headings[column - 1].numeric and not headings[column].numeric else ""


class _TextTableModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table = TextTable("", (), ())
        self.widths: list[int] = []
        self.wrapped_columns: list[int] = []  # Indices of text columns that must wrap.
        self._view = parent

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.table.headings)

    def get_font(self, *, bold: bool) -> QFont:
        font = self._view.font()
        font.setBold(bold)
        return font

    def _wrap_text(self, text: str, column: int, *, bold: bool = False) -> str:
        indent, font = _get_indent(self.table, column), self.get_font(bold=bold)
        available_width = self.widths[column] - SPACING_LARGE - QFontMetrics(font).horizontalAdvance(indent)
        return "\n".join(indent + line for line in wrap_text(text, font, available_width))

    def get_cell_text(self, row: int, column: int) -> str:
        text = str(self.table.rows[row][column])
        if column in self.wrapped_columns:
            return self._wrap_text(text, column, bold=row in self.table.bold_rows)
        return _get_indent(self.table, column) + text

    def data(self, index: ModelIndex, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.get_cell_text(index.row(), index.column())
        if role == _Role.TextAlignmentRole:
            return _RIGHT if self.table.headings[index.column()].numeric else _LEFT
        if role == _Role.FontRole and index.row() in self.table.bold_rows:
            return self.get_font(bold=True)
        if role == _Role.ToolTipRole:
            cell_text = str(self.table.rows[index.row()][index.column()])
            return format_tooltip(self.table.row_tooltips.get(index.row(), cell_text))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.table.headings):
            return None
        heading = self.table.headings[section]
        if role == _Role.TextAlignmentRole:
            return _RIGHT if heading.numeric else _LEFT
        if role == _Role.ToolTipRole:
            return format_tooltip(heading.tooltip or heading.text)
        group_label = heading.group_label and f"{heading.group_label}\n"
        return group_label + self._wrap_text(heading.text, section) if role == _Role.DisplayRole else None


class CellView(QTableView):
    """A view of a model that is written in Python. An exception in the model or header is reported."""

    def setModel(self, model: QAbstractItemModel | None) -> None:
        guard_overrides(model, {"data": None, "headerData": None, "rowCount": 0, "columnCount": 0})
        super().setModel(model)

    def setHorizontalHeader(self, header: QHeaderView) -> None:
        guard_overrides(header, {"paintSection": None, "sectionSizeFromContents": QSize()})
        super().setHorizontalHeader(header)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Hold the GIL while painting. Otherwise Qt would wait for it nine times per cell."""
        super().paintEvent(event)


class _TextTableGrid(CellView):
    def __init__(self, max_rows: int | None) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setObjectName("results-grid")
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.cell_model = _TextTableModel(self)
        self._max_rows = max_rows
        self._width_hints: list[ColumnWidthHint] = []
        self._has_tall_rows = False
        self.setModel(self.cell_model)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setHighlightSections(False)
        # Elision would treat all lines as one.
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
        self.verticalHeader().hide()
        self._update_default_row_height()
        self.verticalScrollBar().valueChanged.connect(self._update_row_heights)
        if max_rows:
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.model():
            self._update_default_row_height()
            self.show_table(self.cell_model.table)

    def _update_default_row_height(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + SPACING + 2)

    def show_table(self, table: TextTable) -> None:
        previous = self.cell_model.table
        self._width_hints = [self._compute_width_hint(table, column) for column in range(len(table.headings))]
        if table.headings == previous.headings and len(table.rows) == len(previous.rows):
            self.cell_model.table = table  # Keeps the selection and the scroll position.
            self.viewport().update()
        else:
            self.cell_model.beginResetModel()
            self.cell_model.table = table
            self.cell_model.widths = [hint.preferred_width for hint in self._width_hints]
            self.cell_model.wrapped_columns = []
            self.cell_model.endResetModel()
        self._update_column_widths()

    def _compute_width_hint(self, table: TextTable, column: int) -> ColumnWidthHint:
        """Measure only the longest cells. Qt would measure every cell through the model, which is slow."""

        def measure_max_width(texts: list[str], *, bold: bool = False) -> int:
            measure = QFontMetrics(self.cell_model.get_font(bold=bold)).horizontalAdvance
            indent = _get_indent(table, column)
            longest = sorted(texts, key=len)[-_MEASURED_CELL_COUNT:]
            return MARGIN + max((measure(indent + text) for text in longest), default=0)

        if table.headings[column].is_plot:
            return _PLOT_WIDTH_HINT
        heading, texts = table.headings[column], [str(row[column]) for row in table.rows]
        cell_width = max(
            measure_max_width(texts),
            measure_max_width([texts[index] for index in table.bold_rows if index < len(texts)], bold=True),
        )
        heading_width = measure_max_width([heading.group_label, heading.text[:_MAX_HEADING_LENGTH]])
        return ColumnWidthHint(cell_width if heading.numeric else 0, max(cell_width, heading_width))

    def _update_column_widths(self) -> None:
        cell_model, widths = self.cell_model, distribute_widths(self._width_hints, self.viewport().width())
        cell_model.wrapped_columns = [
            column_index
            for column_index, hint in enumerate(self._width_hints)
            if not hint.numeric_width and widths[column_index] < hint.preferred_width
        ]
        if widths != cell_model.widths:
            cell_model.widths = widths
            cell_model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(widths) - 1)
        for index, width in enumerate(widths):
            self.setColumnWidth(index, width)
        self._update_row_heights()
        self.updateGeometries()
        self.updateGeometry()

    def _update_row_heights(self) -> None:
        self._has_tall_rows |= bool(self.cell_model.wrapped_columns)
        if not self._has_tall_rows:
            return
        first_row, base_height = max(0, self.rowAt(0)), self.verticalHeader().defaultSectionSize()
        for row_index in range(first_row, min(first_row + _RESIZED_ROW_COUNT, self.cell_model.rowCount())):
            texts = (
                self.cell_model.get_cell_text(row_index, column) for column in self.cell_model.wrapped_columns
            )
            break_count = max((text.count("\n") for text in texts), default=0)
            self.setRowHeight(row_index, base_height + break_count * self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        row_count = min(self.cell_model.rowCount(), self._max_rows or 8)
        height = self.horizontalHeader().sizeHint().height() + sum(map(self.rowHeight, range(row_count)))
        overflow = self.horizontalHeader().length() > self.viewport().width()
        return QSize(
            sum(hint.preferred_width for hint in self._width_hints),
            height + overflow * self.horizontalScrollBar().sizeHint().height() + 2,
        )

    def minimumSizeHint(self) -> QSize:
        return QSize(_MIN_WIDTH, 2 * self.verticalHeader().defaultSectionSize())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._update_column_widths()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            copy_table(self, self._extract_selection())
        else:
            super().keyPressEvent(event)

    def _extract_selection(self) -> TextTable:
        table, selected = self.cell_model.table, self.selectedIndexes()
        if len(selected) < 2:
            return table
        rows = sorted({index.row() for index in selected})
        columns = sorted({index.column() for index in selected})
        cells = [[table.rows[row_index][column_index] for column_index in columns] for row_index in rows]
        headings = [table.headings[column_index] for column_index in columns]
        return replace(table, headings=headings, rows=cells, copies_caption=False)


class TableView(QWidget):
    """A table with a title and note. With `max_rows` its height fits its rows; otherwise it stretches."""

    row_selected = Signal(int)  # On cell selection, not on focus alone.
    row_activated = Signal(int)  # On a click or Enter, never on focus. Use it for edits.

    def __init__(self, max_rows: int | None = None) -> None:
        super().__init__()
        self.grid = _TextTableGrid(max_rows)
        self._title = TextLabel(role="heading")
        self._note = TextLabel(role="muted")
        self._copy_button = create_flat_button("Copy", "Copy the table")
        self.heading_row = create_row((self._title, 1), self._copy_button)
        self._layout = create_column(self.heading_row, (self.grid, 1), self._note, gap=SPACING_SMALL)
        self.setLayout(self._layout)
        self._note.setAlignment(Qt.AlignmentFlag.AlignTop)
        if max_rows:
            self._layout.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._copy_button.clicked.connect(self._copy_all)
        self.grid.selectionModel().selectionChanged.connect(self._on_selection_changed)
        self.grid.clicked.connect(self._on_activated)
        self.grid.activated.connect(self._on_activated)

    @property
    def table(self) -> TextTable:
        return self.grid.cell_model.table

    @property
    def required_width(self) -> int:
        """The width in pixels that shows every column in full, plus a scroll bar."""
        return self.grid.sizeHint().width() + SPACING_LARGE

    def show_table(self, table: TextTable) -> None:
        self._title.setText(table.title)
        self._note.set_text(table.note)
        self._copy_button.setAccessibleName(f"Copy {table.title}")
        self.grid.setAccessibleName(table.title)
        self.grid.show_table(table)
        only_note = bool(table.note) and not table.rows  # The note explains the missing rows.
        self.grid.setHidden(only_note)
        self._copy_button.setDisabled(only_note)
        self._layout.setStretchFactor(self._note, int(only_note))

    def _copy_all(self) -> None:
        copy_table(self, self.table)

    def _on_activated(self, index: QModelIndex) -> None:
        self.row_activated.emit(index.row())

    def _on_selection_changed(self) -> None:
        if self.grid.selectionModel().isSelected(index := self.grid.currentIndex()):
            self.row_selected.emit(index.row())
