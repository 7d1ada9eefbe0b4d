"""The list of a column's steps, each with a button that removes it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from logitgui.core.formatting import format_count
from logitgui.data.transforms.steps import Stage
from logitgui.ui.fit.data.step_editor import StepEditor
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_column,
    create_flat_button,
    create_row,
    wrap_layout,
)


class StepList(QWidget):
    formula_selected = Signal(object)  # The step to edit, which creates the column.

    def __init__(self, editor: StepEditor) -> None:
        super().__init__()
        self._editor = editor
        self._rows: list[QWidget] = []
        self._shown: object = None
        self._layout = create_column(TextLabel("Steps", "heading"), gap=0)
        self.setLayout(self._layout)

    def show_column(self) -> None:
        editor, dataset = self._editor, self._editor.dataset
        steps = [step for step in dataset.steps if step.column == editor.column and step.stage < Stage.LABEL]
        files = dataset.appended if editor.column == dataset.source_column else ()
        if (steps, files) == self._shown:
            return
        self._shown = steps, files
        while self._rows:
            row = self._rows.pop()
            row.hide()
            row.deleteLater()
        for file in files:
            text = f"{file.name}, {format_count(file.row_count, 'row')}"
            self._add_row(text, partial(editor.controller.loader.remove_appended_file, file))
        for step in sorted(steps, key=lambda step: step.stage):
            if step.stage is Stage.CREATE:
                self._add_row(
                    step.format_summary(), editor.remove_column, partial(self.formula_selected.emit, step)
                )
            else:
                self._add_row(step.format_summary(), partial(editor.remove_step, "Remove step", step))
        self.setVisible(bool(self._rows))

    def _add_row(
        self, text: str, on_remove: Callable[[], object], on_edit: Callable[[], object] | None = None
    ) -> None:
        layout = create_row((TextLabel(text, tooltip=text), 1), gap=0)
        actions = [("Edit", "Edit the formula", on_edit), ("×", f"Remove {text}", on_remove)]
        for caption, name, action in actions:
            if action:
                button = create_flat_button(caption, name)
                button.clicked.connect(lambda _=False, action=action: action())
                layout.addWidget(button, 0, Qt.AlignmentFlag.AlignVCenter)
        self._rows.append(wrap_layout(layout))
        self._layout.addWidget(self._rows[-1])
