"""The panel that adds or edits a computed column, with a preview of its values."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from logitgui.core.formatting import format_count, format_number, quote_name
from logitgui.core.messages import InputError
from logitgui.data.dataset import Dataset
from logitgui.data.table import NumericColumn
from logitgui.data.transforms.formula_evaluation import FUNCTION_USAGES
from logitgui.data.transforms.formula_parser import FormulaError
from logitgui.data.transforms.pipeline import INVALID_ARITHMETIC, edit_steps
from logitgui.data.transforms.steps import ComputedColumn, add_steps
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.data.formula_field import FormulaField
from logitgui.ui.tasks import TaskChannel
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_button,
    create_column,
    create_row,
    format_tooltip,
    set_role,
)

_NAME_WIDTH = 130
_PREVIEW_ROW_COUNT = 6
_DEFAULT_NAME = "computed"
_HINT = f"Use + - * / ^, comparisons, and, or, not, and the functions {', '.join(FUNCTION_USAGES)}."


class FormulaEditor(QWidget):
    column_saved = Signal(str)

    def __init__(self, controller: AnalysisController) -> None:
        super().__init__()
        self._controller = controller
        self._channel = TaskChannel(controller.workspace.scheduler)
        self._dataset: Dataset | None = None
        self._name = QLineEdit()
        self._name.setAcceptDrops(False)
        self._name.setAccessibleName("Column name")
        self._name.setPlaceholderText("Name")
        self._name.setToolTip(format_tooltip("The name of the new column."))
        self._name.setFixedWidth(_NAME_WIDTH)
        self._formula = FormulaField()
        self._formula.setPlaceholderText("Formula, such as weight / (height / 100)^2")
        self._formula.setToolTip(format_tooltip("Start typing a column or a function, and Tab completes it."))
        self._message = TextLabel(role="muted")
        self._message.setObjectName("formula-preview")
        save = create_button("Save column", self._save_column, "Compute it for every row.", "primary")
        cancel = create_button("Cancel", self.hide, "Close the editor without a change.")
        row = create_row(
            self._name, TextLabel("=", wrap=False), (self._formula, 1), save, cancel, gap=SPACING_SMALL
        )
        self.setLayout(create_column(row, self._message, gap=SPACING_SMALL))
        for field in self._name, self._formula:
            field.textEdited.connect(self._start_preview)
            field.returnPressed.connect(self._save_column)
        controller.changed.connect(self._update_from_project)
        self.hide()

    def open_editor(self, step: ComputedColumn | None = None) -> None:
        """Edit `step`, or start a new column."""
        self._name.setText(step.column if step else "")
        self._name.setEnabled(step is None)
        self._formula.setText(step.formula if step else "")
        self._dataset = None
        self.show()
        self._update_from_project()
        (self._formula if step else self._name).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and not self._formula.popup.isVisible():
            self.hide()
        else:
            super().keyPressEvent(event)

    def _update_from_project(self) -> None:
        dataset = self._controller.workspace.fit.state.dataset
        if self.isHidden():
            self._dataset = None  # Keeps no table alive.
        elif dataset is not self._dataset:
            self._dataset = dataset
            self._formula.set_column_names(dataset.table.names if dataset else ())
            self._start_preview()

    def _build_step(self, dataset: Dataset) -> ComputedColumn:
        name = self._name.text().strip()
        if not name:
            name = _DEFAULT_NAME
            while name in dataset.table:
                name += "_"
        elif self._name.isEnabled() and name in dataset.table:
            raise InputError(f"There is already a column named {quote_name(name)}. Choose another name.")
        return ComputedColumn(name, self._formula.text())

    def _start_preview(self) -> None:
        self._channel.cancel_tasks()
        if (dataset := self._dataset) is None or not self._formula.text().strip():
            self._show_message(_HINT)
            return
        try:
            step = self._build_step(dataset)
        except InputError as error:
            self._show_error(error)
            return
        self._channel.submit_task(
            "", lambda: _format_preview(dataset, step), self._show_message, self._show_error
        )

    def _show_message(self, text: str) -> None:
        self._formula.mark_error(None)
        set_role(self._message, "muted")
        self._message.setText(text)
        self._formula.setAccessibleDescription(text)

    def _show_error(self, error: InputError) -> None:
        self._show_message(str(error))
        set_role(self._message, "problem")
        self._formula.mark_error(error.span if isinstance(error, FormulaError) else None)

    def _save_column(self) -> None:
        if (dataset := self._dataset) is None:
            return
        self._channel.cancel_tasks()
        self._formula.popup.hide()
        try:
            step = self._build_step(dataset)
            self.hide()  # First, so that the edit starts no preview.
            self._controller.set_steps(f"Compute {step.column}", add_steps(dataset.steps, step))
        except InputError as error:
            self.show()
            self._formula.setFocus()
            self._show_error(error)
        else:
            self.column_saved.emit(step.column)


def _format_preview(dataset: Dataset, step: ComputedColumn) -> str:
    prepared = edit_steps(dataset, add_steps(dataset.steps, step))
    column = prepared.table[step.column]

    def format_cell(row: int) -> str:
        text = column.get_text(row) or "missing"
        is_long = isinstance(column, NumericColumn) and not column.is_date and len(text) > 7
        return format_number(float(text), 5) if is_long else text

    cells = "; ".join(map(format_cell, range(min(len(column), _PREVIEW_ROW_COUNT))))
    missing_count = int(column.missing.sum())
    warnings = [
        item.text
        for item in prepared.diagnostics
        if (item.kind, item.column) == (INVALID_ARITHMETIC, step.column)
    ]
    missing_text = [f"Missing in {format_count(missing_count, 'row')} in all."] * bool(missing_count)
    return " ".join([f"First rows: {cells}.", *warnings, *missing_text])
