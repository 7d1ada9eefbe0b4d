"""Adjacent fields that form one value and are validated together, such as a range or a size."""

from collections.abc import Callable, Mapping
from dataclasses import astuple
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from logitgui.ui.document import StateBinding
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.factories import TextLabel, create_column, create_row
from logitgui.ui.widgets.fields import Field


class FieldGroup(QWidget):
    """Edits a self-validating dataclass. `parts` maps the caption of each field to its parser."""

    def __init__(
        self,
        binding: StateBinding[Any],
        name: str,
        parts: Mapping[str, Callable[[str], float]],
        formatter: Callable[[float], str],
    ) -> None:
        super().__init__()
        self._binding = binding
        self._label = f"Change {name.lower()}"
        self._parsers = list(parts.values())
        self._formatter = formatter
        self._fields = [
            Field(f"{name}: {caption.lower()}", self._parse_fields, partial(self._format_part, index))
            for index, caption in enumerate(parts)
        ]
        captioned = (
            create_column(TextLabel(caption, "muted"), field, gap=2)
            for caption, field in zip(parts, self._fields, strict=True)
        )
        error_labels = (field.error_label for field in self._fields)
        self.setLayout(create_column(create_row(*captioned, gap=SPACING_SMALL), *error_labels, gap=2))
        for field in self._fields:
            field.edited.connect(partial(self._on_field_edited, field))
        binding.document.changed.connect(self._update_from_project)
        self._update_from_project()

    def _parse_fields(self, _: str) -> Any:
        """Parse all fields together, so that correcting any one of them clears the error."""
        parts = (parse(field.text()) for parse, field in zip(self._parsers, self._fields, strict=True))
        value = type(self._binding.state)(*parts)
        value.validate_range()
        return value

    def _format_part(self, index: int, value: Any) -> str:
        return self._formatter(astuple(value)[index])

    def _on_field_edited(self, edited: Field, value: Any) -> None:
        for field in self._fields:
            field.set_error("")
        self._binding.set_state(self._label, value, edited.gesture)

    def _update_from_project(self) -> None:
        for field in self._fields:
            field.show_value(self._binding.state)
