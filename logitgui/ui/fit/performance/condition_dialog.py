"""The dialog that selects the rows to judge the model on."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from logitgui.analysis.columns import summarize_columns
from logitgui.data.conditions import Condition
from logitgui.data.table import Table
from logitgui.ui.fit.data.condition import ConditionEditor
from logitgui.ui.theme import MARGIN, SPACING_LARGE
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.factories import TextLabel, create_button, create_column, create_row, format_tooltip


class ConditionDialog(QDialog):
    def __init__(self, window: QWidget, table: Table, column_name: str) -> None:
        super().__init__(window)
        self.setWindowTitle("Rows to judge on")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._table = table
        selector = ComboBox("Column", {column.name: column.display_name for column in table.columns})
        selector.setToolTip(format_tooltip("The column that tells the rows apart, such as a date or a site."))
        self._editor = ConditionEditor()
        self._accept_button = create_button("Judge on these rows", self.accept, role="primary")
        hint = TextLabel(
            "The model is fitted again without the rows that match, and judged on them.", "muted"
        )
        buttons = create_row(None, create_button("Cancel", self.reject), self._accept_button)
        self.setLayout(
            create_column(hint, selector, self._editor, None, buttons, gap=SPACING_LARGE, margin=MARGIN)
        )
        self._accept_button.setDefault(True)
        selector.edited.connect(self._show_column)
        self._editor.changed.connect(self._update_accept_button)
        selector.show_value(column_name)
        self._show_column(column_name)
        self.resize(420, 320)

    @property
    def condition(self) -> Condition | None:
        return self._editor.condition

    def _show_column(self, name: str) -> None:
        column = self._table[name]
        self._editor.show_column(column, summarize_columns(Table((column,)))[name])
        self._update_accept_button()

    def _update_accept_button(self) -> None:
        self._accept_button.setEnabled(self.condition is not None)
