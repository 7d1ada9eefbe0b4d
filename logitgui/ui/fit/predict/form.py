"""A field for each predictor of the what-if case."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from logitgui.analysis.what_if import Case
from logitgui.data.parsing.dates import parse_date
from logitgui.data.terms.encoder import TermEncoder
from logitgui.project.predict import PredictState
from logitgui.ui.deferred_call import create_deferred_timer
from logitgui.ui.document import StateBinding
from logitgui.ui.theme import MARGIN, SPACING_LARGE, SPACING_SMALL
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_column,
    create_flat_button,
    create_row,
    create_scroll_area,
)
from logitgui.ui.widgets.fields import Field, create_number_field
from logitgui.ui.widgets.form import Form

_WIDTH = 340
_LABEL_WIDTH = 140
_FIELD_BATCH_SIZE = 25  # Hundreds at once would block the UI.


def _create_control(variable: TermEncoder) -> Field | ComboBox:
    if (numeric := variable.numeric) is None:
        return ComboBox(variable.display_name, dict(zip(variable.levels, variable.level_labels, strict=True)))
    if numeric.column.is_date:
        return Field(variable.display_name, parse_date, numeric.column.format_value)
    return create_number_field(
        variable.display_name, exclusive_minimum=0 if numeric.log_transformed else None
    )


def _get_control_key(variable: TermEncoder) -> object:
    """Return everything that the control and tooltip of `variable` depend on."""
    if numeric := variable.numeric:
        return (
            variable.name,
            variable.display_name,
            numeric.log_transformed,
            numeric.column.is_date,
            numeric.summary,
        )
    return variable.name, variable.display_name, variable.levels, variable.level_labels


def _describe_variable(variable: TermEncoder) -> str:
    if (numeric := variable.numeric) is None:
        return f"{variable.display_name}: a level that the training rows have."
    low, high = map(numeric.column.format_value, (numeric.summary.low, numeric.summary.high))
    return f"{variable.display_name}: the training rows run from {low} to {high}."


class CaseForm(QWidget):
    def __init__(self, binding: StateBinding[PredictState]) -> None:
        super().__init__()
        self._binding = binding
        self._variables: Sequence[TermEncoder] = ()
        self._case: Case = {}
        self._controls: dict[str, Field | ComboBox] = {}
        self._form = Form(binding)
        self._fields = create_column(self._form, None)
        self._fields.setContentsMargins(0, 0, SPACING_SMALL, 0)
        self._build_timer = create_deferred_timer(self, self._build_next_batch)
        reset_button = create_flat_button("Reset", "Go back to a typical case")
        reset_button.clicked.connect(self._reset_case)
        layout = create_column(
            create_row((TextLabel("The case", "heading"), 1), reset_button), create_scroll_area(self._fields)
        )
        layout.setContentsMargins(MARGIN, SPACING_LARGE, 0, SPACING_LARGE)
        self.setLayout(layout)
        self.setFixedWidth(_WIDTH)

    def show_case(self, variables: Sequence[TermEncoder], case: Case) -> None:
        self._case = case
        if list(map(_get_control_key, variables)) != list(map(_get_control_key, self._variables)):
            self._variables = variables
            self._rebuild_form()
        for name, control in self._controls.items():
            control.show_value(case[name])

    def _rebuild_form(self) -> None:
        self._form.hide()
        self._form.deleteLater()
        self._controls = {}
        self._form = Form(self._binding, label_width=_LABEL_WIDTH)
        self._fields.insertWidget(0, self._form)
        self._build_next_batch()

    def _build_next_batch(self) -> None:
        for variable in self._variables[len(self._controls) :][:_FIELD_BATCH_SIZE]:
            self._controls[variable.name] = control = _create_control(variable)
            control.show_value(self._case[variable.name])
            control.edited.connect(partial(self._set_value, variable.name))
            self._form.add_control(control, _describe_variable(variable))
        if len(self._controls) < len(self._variables):
            self._build_timer.start()

    def _set_value(self, name: str, entry: float | str) -> None:
        state = self._binding.state.with_entry(name, entry)
        self._binding.set_state(f"Change {name}", state, self._controls[name].gesture)

    def _reset_case(self) -> None:
        self._binding.edit_fields("Reset the case", numbers=(), levels=())
