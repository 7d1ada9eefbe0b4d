"""The data table view, which stays responsive at millions of rows."""

from PySide6.QtCore import QEvent, QItemSelectionModel, QModelIndex, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView

from logitgui.core.arrays import Ints
from logitgui.data.dataset import Dataset
from logitgui.data.table import NumericColumn
from logitgui.report.content import ColumnHeading, TextTable
from logitgui.ui.fit.data.cells import CellModel
from logitgui.ui.fit.data.header import ColumnHeader, DataColumnHeading
from logitgui.ui.theme import MARGIN, SPACING
from logitgui.ui.widgets.clipboard import copy_table
from logitgui.ui.widgets.dialogs import show_status
from logitgui.ui.widgets.tables import CellView

_MAX_COLUMN_WIDTH = 260
_MEASURED_COLUMNS, _MEASURED_ROWS = 100, 10
_MAX_COPIED_CELLS = 20_000


class DataGrid(CellView):
    column_selected = Signal(int)
    heading_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName("Data table")
        self.setObjectName("data-grid")
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.cell_model = CellModel(self)
        self.header = ColumnHeader(self)
        self.setHorizontalHeader(self.header)
        self.setModel(self.cell_model)
        self._update_default_sizes()
        self.header.sectionPressed.disconnect()  # A click sorts. It does not select a million cells.
        self.header.sectionEntered.disconnect()
        self.header.sectionClicked.connect(self.heading_clicked)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        # To draw a row's number, Qt would ask each of its cells whether it is selected.
        self.verticalHeader().setSelectionModel(QItemSelectionModel(self.cell_model, self))
        self.selectionModel().currentColumnChanged.connect(self._on_current_column_changed)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.model():
            self._update_default_sizes()
            self._set_widths(self._compute_column_widths())

    def _update_default_sizes(self) -> None:
        self.header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("0,000 missing") + MARGIN)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + SPACING)

    def _set_widths(self, column_widths: list[int]) -> None:
        last_row_number = f"{self.cell_model.dataset.table.row_count:,}"
        self.verticalHeader().setFixedWidth(self.fontMetrics().horizontalAdvance(last_row_number) + MARGIN)
        for column_index, width in enumerate(column_widths):
            self.setColumnWidth(column_index, width)
        self.updateGeometries()

    def show_rows(self, dataset: Dataset, rows: Ints) -> None:
        is_new = dataset.table.names != self.cell_model.dataset.table.names
        widths = [] if is_new else [self.columnWidth(index) for index in range(self.header.count())]
        scroll_x = 0 if is_new else self.horizontalScrollBar().value()
        self.cell_model.show_rows(dataset, rows)
        self._set_widths(widths or self._compute_column_widths())
        self.horizontalScrollBar().setValue(scroll_x)
        self.scrollToTop()

    def show_headings(self, headings: list[DataColumnHeading], current: int) -> None:
        if current != self.header.current_index and current < self.header.count():
            start, bar = self.header.sectionPosition(current), self.horizontalScrollBar()
            end = start + self.columnWidth(current) - self.viewport().width()
            bar.setValue(min(start, max(end, bar.value())))
        self.header.headings, self.header.current_index = headings, current
        self.header.viewport().update()

    def _compute_column_widths(self) -> list[int]:
        table, measure = self.cell_model.dataset.table, self.fontMetrics().horizontalAdvance
        widths = []
        for column_index, name in enumerate(list(table.column_labels.values())[:_MEASURED_COLUMNS]):
            rows = range(0, table.row_count, table.row_count // _MEASURED_ROWS + 1)
            texts = (self.cell_model.get_cell_text(row, column_index) for row in rows)
            longest = max(texts, key=len, default="")
            preferred_width = max(round(1.15 * measure(name)), measure(longest)) + MARGIN + SPACING
            widths.append(min(_MAX_COLUMN_WIDTH, max(self.header.defaultSectionSize(), preferred_width)))
        return widths

    def _on_current_column_changed(self, index: QModelIndex) -> None:
        if index.isValid():
            self.column_selected.emit(index.column())

    def keyboardSearch(self, search: str) -> None:
        """Disable type-ahead search, for which Qt would format every cell of the column."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy_cells()
        else:
            super().keyPressEvent(event)

    def _copy_cells(self) -> None:
        """Copy the selected cells, or all cells if none is selected."""
        rows, columns = self.cell_model.rows, self.cell_model.dataset.table.columns
        if not (selection := self.selectionModel().selection()).isEmpty():
            selected_range = selection.first()
            rows = rows[selected_range.top() : selected_range.bottom() + 1]
            columns = columns[selected_range.left() : selected_range.right() + 1]
        if len(rows) * len(columns) > _MAX_COPIED_CELLS:
            show_status(self, f"Up to {_MAX_COPIED_CELLS:,} cells can be copied. Use Save as for more.")
            return
        headings = [
            ColumnHeading(column.name, numeric=isinstance(column, NumericColumn) and not column.requires_text)
            for column in columns
        ]
        cells = [[column.get_text(row) for column in columns] for row in rows.tolist()]
        copy_table(self, TextTable("", headings, cells))
