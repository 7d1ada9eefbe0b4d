"""Build a simple condition on one column."""

import math

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from logitgui.analysis.columns import ColumnSummary
from logitgui.analysis.predictors import MAX_LEVELS
from logitgui.core.formatting import format_exact
from logitgui.core.number_parsing import parse_number
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.data.parsing.dates import parse_date
from logitgui.data.table import CategoricalColumn, Column, NumericColumn
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.factories import create_column, create_row
from logitgui.ui.widgets.fields import Field

_CATEGORICAL_OPERATORS = {ComparisonOperator.EQUAL: "is one of", ComparisonOperator.NOT_EQUAL: "is none of"}
_NUMERIC_OPERATORS = {
    ComparisonOperator.GREATER: "is above",
    ComparisonOperator.GREATER_EQUAL: "is at least",
    ComparisonOperator.LESS: "is below",
    ComparisonOperator.LESS_EQUAL: "is at most",
    ComparisonOperator.EQUAL: "is",
    ComparisonOperator.NOT_EQUAL: "is not",
}


class _LevelList(QListWidget):
    def sizeHint(self) -> QSize:
        return QSize(100, min(6, self.count()) * self.sizeHintForRow(0) + SPACING_SMALL)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class ConditionEditor(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._column: Column | None = None
        self._operator = ComparisonOperator.GREATER
        self._number = 0.0
        self._operator_selector = ComboBox("Comparison")
        self._operator_selector.edited.connect(self._set_operator)
        self._value = Field("Value", self._parse_value, self._format_value)
        self._value.edited.connect(self._set_number)
        self._value.textEdited.connect(self.changed)
        self._levels = _LevelList()
        self._levels.setUniformItemSizes(True)
        self._levels.setStyleSheet("QListView::item { padding: 2px 3px; }")  # Avoids clipped check boxes.
        self._levels.setAccessibleName("Levels")
        self._levels.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._levels.itemChanged.connect(self.changed)
        first_row = create_row((self._operator_selector, 1), (self._value, 1), gap=SPACING_SMALL)
        self.setLayout(create_column(first_row, self._value.error_label, self._levels, gap=SPACING_SMALL))

    def show_column(self, column: Column, summary: ColumnSummary) -> None:
        if column is self._column:
            return
        self._column = column
        operators = _CATEGORICAL_OPERATORS if isinstance(column, CategoricalColumn) else _NUMERIC_OPERATORS
        self._operator = next(iter(operators))
        self._operator_selector.set_options(operators)
        self._operator_selector.show_value(self._operator)
        self._number = 0 if math.isnan(summary.median) else float(format_exact(summary.median))
        self._value.show_value(None)  # Also clears invalid text.
        self._value.show_value(self._number)
        self._value.setVisible(isinstance(column, NumericColumn))
        self._levels.clear()
        for level in column.levels[:MAX_LEVELS] if isinstance(column, CategoricalColumn) else ():
            item = QListWidgetItem(column.get_level_label(level))
            item.setData(Qt.ItemDataRole.UserRole, level)
            item.setCheckState(Qt.CheckState.Unchecked)
            self._levels.addItem(item)
        self._levels.setVisible(isinstance(column, CategoricalColumn))
        self._levels.updateGeometry()

    @property
    def condition(self) -> Condition | None:
        """The edited condition, or None while its value is invalid or no level is checked."""
        if self._column is None or self._value.error_message:
            return None
        if isinstance(self._column, NumericColumn):
            return Condition(self._column.name, self._operator, self._number)
        items = map(self._levels.item, range(self._levels.count()))
        levels = tuple(
            item.data(Qt.ItemDataRole.UserRole)
            for item in items
            if item.checkState() == Qt.CheckState.Checked
        )
        return Condition(self._column.name, self._operator, levels=levels) if levels else None

    def _parse_value(self, text: str) -> float:
        is_date = isinstance(self._column, NumericColumn) and self._column.is_date
        return parse_date(text) if is_date else parse_number(text)

    def _format_value(self, value: float) -> str:
        return self._column.format_value(value) if isinstance(self._column, NumericColumn) else ""

    def _set_operator(self, operator: ComparisonOperator) -> None:
        self._operator = operator

    def _set_number(self, number: float) -> None:
        self._number = number
