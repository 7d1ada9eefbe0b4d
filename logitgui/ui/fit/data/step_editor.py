"""The base of the column panel's controls that edit steps."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QObject, Signal

from logitgui.core.messages import InputError
from logitgui.data.dataset import Dataset
from logitgui.data.transforms.steps import BaseStep, Step, add_steps, find_step
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.widgets.fields import Field


def split_numbers(text: str) -> tuple[str, ...]:
    """Split a typed list. A comma is a decimal mark only where spaces or semicolons separate the items."""
    items = re.split(r"[\s;]+", text.strip())
    return tuple(filter(None, (item.strip(",") for item in items) if items[1:] else items[0].split(",")))


def split_texts(text: str) -> tuple[str, ...]:
    """Split a typed list at commas. An item that holds one is in double quotes."""
    items = next(csv.reader([text.replace("\n", " ").replace("\r", " ")], skipinitialspace=True), [])
    return tuple(filter(None, map(str.strip, items)))


def join_texts(items: Sequence[str]) -> str:
    def quote_item(item: str) -> str:
        csv.writer(buffer := io.StringIO()).writerow([item])
        return buffer.getvalue().rstrip("\r\n")

    return ", ".join(map(quote_item, items))


class StepEditor(QObject):
    """Edits the steps of the selected column, and keeps fields from being rewritten during typing."""

    failed = Signal(str)  # The error of an edit that has no field, or "" after a success.

    def __init__(self, controller: AnalysisController, parent: QObject) -> None:
        super().__init__(parent)
        self.controller = controller
        self.column = ""
        self._last_edit: object = None
        self._shown_keys: dict[Field, object] = {}

    @property
    def dataset(self) -> Dataset:
        dataset = self.controller.workspace.fit.state.dataset
        assert dataset is not None  # The panel is shown only with data.
        return dataset

    def find_step[S: BaseStep](self, step_type: type[S]) -> S | None:
        return find_step(self.dataset.steps, step_type, self.column)

    def create_field(self, name: str, placeholder: str, on_edited: Callable[[str], object]) -> Field:
        field = Field(name, str.strip)
        field.setPlaceholderText(placeholder)
        field.edited.connect(on_edited)
        return field

    def show_text(self, field: Field, text: str, key: Any = None) -> None:
        """Show `text`, unless the user's own text in `field` made the current steps. `key` is its subject."""
        subject = self.column, key
        if self._shown_keys.get(field) != subject:
            self._shown_keys[field] = subject
            field.show_value(None)  # Also clears invalid text.
        elif self._last_edit == (field, self.dataset.steps):
            return
        field.show_value(text)

    def add_step(self, label: str, step: Step, field: Field | None = None) -> None:
        self._set_steps(label, add_steps(self.dataset.steps, step), field)

    def remove_step(self, label: str, step: Step | None, field: Field | None = None) -> None:
        self._set_steps(label, [item for item in self.dataset.steps if item != step], field)

    def remove_column(self) -> None:
        self._set_steps(
            "Remove column", [item for item in self.dataset.steps if item.column != self.column], None
        )

    def _set_steps(self, label: str, steps: Sequence[Step], field: Field | None) -> None:
        message = ""
        try:
            self.controller.set_steps(label, steps, field.gesture if field else None)
        except InputError as error:
            message = str(error)
        self._last_edit = field, self.dataset.steps
        if field:
            field.set_error(message)
        self.failed.emit("" if field else message)
