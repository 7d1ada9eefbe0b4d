"""The Qt model of the data table. Only visible cells are formatted."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor

from logitgui.core.arrays import Ints
from logitgui.core.formatting import MAX_SAFE_INTEGER, MINUS, format_exact
from logitgui.data.dataset import Dataset
from logitgui.data.table import NumericColumn, Table
from logitgui.ui import theme
from logitgui.ui.widgets.factories import format_tooltip
from logitgui.ui.widgets.tables import ModelIndex

_Role = Qt.ItemDataRole
_DISPLAY, _ALIGNMENT, _COLOR, _TOOLTIP = map(
    int, (_Role.DisplayRole, _Role.TextAlignmentRole, _Role.ForegroundRole, _Role.ToolTipRole)
)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MAX_DECIMALS = 6
_MAX_VERBATIM_LENGTH = 12
_MAX_TEXT_LENGTH = 300


class CellModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.dataset = Dataset(Table(()), "")
        self.rows: Ints = np.arange(0)
        self._decimals: dict[int, int] = {}

    def show_rows(self, dataset: Dataset, rows: Ints) -> None:
        self.beginResetModel()
        self.dataset, self.rows, self._decimals = dataset, rows, {}
        self.endResetModel()

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.dataset.table.columns)

    def get_cell_text(self, row: int, column_index: int) -> str:
        """Format a cell with aligned decimals. Unparsable text in a numeric column is shown as written."""
        column = self.dataset.table.columns[column_index]
        if not (text := column.get_text(row)):
            return self.dataset.get_unreadable_text(column.name, row) or "missing"
        if not isinstance(column, NumericColumn) or column.is_date:
            return text[:_MAX_TEXT_LENGTH]
        if column.verbatim and (len(text) <= _MAX_VERBATIM_LENGTH or "." not in text):
            return text.replace("-", MINUS)  # Aligning the decimals would show 1.1 as 1.10.
        if column_index not in self._decimals:
            sample_texts = map(format_exact, column.values[:100].tolist())
            self._decimals[column_index] = max(map(_count_decimals, sample_texts))
        decimals = min(_MAX_DECIMALS, max(self._decimals[column_index], _count_decimals(text)))
        value = column.values[row]
        is_fixed_point = value == 0 or 1e-4 <= abs(value) <= MAX_SAFE_INTEGER
        return format(value, f".{decimals}f" if is_fixed_point else ".5g").replace("-", MINUS)

    def data(self, index: ModelIndex, role: int = _Role.DisplayRole) -> Any:
        if role not in (_DISPLAY, _ALIGNMENT, _COLOR, _TOOLTIP):
            return None
        row, column_index = int(self.rows[index.row()]), index.column()
        column = self.dataset.table.columns[column_index]
        if role == _DISPLAY:
            return self.get_cell_text(row, column_index)
        if role == _ALIGNMENT:
            return _RIGHT if isinstance(column, NumericColumn) else None
        if role == _TOOLTIP:
            return format_tooltip(column.get_text(row)[: 4 * _MAX_TEXT_LENGTH])
        if not column.missing[row]:
            return None
        colors = theme.get_current_theme()
        return QColor(colors.bad if self.dataset.get_unreadable_text(column.name, row) else colors.faint)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role == _DISPLAY:
                return f"{self.rows[section] + 1:,}"
            return _RIGHT if role == _ALIGNMENT else None
        column = self.dataset.table.columns[section]
        if role == _TOOLTIP:
            return format_tooltip(f"{column.qualified_name}. Click to sort.")
        return self.dataset.table.column_labels[column.name] if role == _DISPLAY else None


def _count_decimals(text: str) -> int:
    return 0 if "e" in text else len(text.partition(".")[2])
