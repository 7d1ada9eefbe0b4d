"""A form whose rows are generated from the option table."""

import math
from enum import Enum, EnumType
from functools import partial
from typing import Any

from logitgui.analysis.option_types import (
    ColumnOption,
    FormRow,
    FormSection,
    GroupColumnOption,
    Option,
    SwitchOption,
)
from logitgui.analysis.options import OPTIONS
from logitgui.analysis.spec import IntervalMethod
from logitgui.data.table import NumericColumn
from logitgui.project.fit import FitState
from logitgui.report.model import METHOD_NAMES
from logitgui.stats.options import LINK_NAMES, Link
from logitgui.ui.document import StateBinding
from logitgui.ui.widgets.controls import CheckBox, ComboBox, Slider
from logitgui.ui.widgets.fields import create_number_field, create_probability_field
from logitgui.ui.widgets.form import Control, Form

_MAX_SLIDER_STEPS = 20
# By field. Any other choice is labelled with its capitalised value.
_CHOICE_LABELS: dict[str, dict[Any, str]] = {
    "link": {**LINK_NAMES, Link.CLOGLOG: "Compl. log-log"},  # The full name would be elided.
    "method": {**METHOD_NAMES},
    "dispersion": {"auto": "Automatic"},
    "intervals": {IntervalMethod.AUTO: "Automatic", IntervalMethod.PROFILE: "Profile likelihood"},
}


class OptionForm(Form):
    """One row for each option of `section`. The row of an option that does not apply is hidden."""

    def __init__(
        self, fit: StateBinding[FitState], section: FormSection, *, horizontal: bool = False
    ) -> None:
        self._spec = fit.bind_child("spec")
        super().__init__(self._spec, horizontal=horizontal)
        self._fit = fit
        self._rows_by_option = {
            option: option.row for option in OPTIONS if option.row and option.row.section is section
        }
        self.controls: dict[str, Control] = {}  # By field.
        for option, row in self._rows_by_option.items():
            self.controls[option.field] = self._add_option(option, row)
        fit.document.changed.connect(self._update_rows)
        self._update_rows()

    def _add_option(self, option: Option, row: FormRow) -> Control:
        if not isinstance(option, ColumnOption):
            return self.bind_field(option.field, _create_control(option, row.label), row.tooltip)
        combo_box = self.add_control(ComboBox(row.label), row.tooltip)
        combo_box.edited.connect(partial(self._select_column, option))
        return combo_box

    def _select_column(self, option: Option, name: str | None) -> None:
        spec = option.with_value(self._spec.state.without_predictor(name or ""), name)
        self._spec.set_state(f"Change {option.field}", spec)

    def _set_applicable(self, option: Option, is_applicable: bool) -> None:
        self.set_row_visible(self.controls[option.field], is_applicable)

    def _update_rows(self) -> None:
        spec, dataset = self._fit.state.spec, self._fit.state.dataset
        for option in self._rows_by_option:
            control = self.controls[option.field]
            if option.requirement:
                self._set_applicable(option, option.is_applicable(spec))
            if isinstance(option, ColumnOption) and isinstance(control, ComboBox) and dataset:
                current = option.get_value(spec)
                excluded = spec.roles.keys() - {current}
                names = (
                    column.name
                    for column in dataset.table.columns
                    if isinstance(column, NumericColumn) or isinstance(option, GroupColumnOption)
                )
                labels = {name: dataset.table.column_labels[name] for name in names if name not in excluded}
                control.set_column_options({None: "None", **labels})
                control.show_value(current)


def _create_control(option: Option, label: str) -> Control:
    if isinstance(option, SwitchOption):
        return CheckBox(label)
    if isinstance(option.value_type, EnumType):
        choices: list[Enum] = list(option.value_type)
        labels = _CHOICE_LABELS.get(option.field, {})
        return ComboBox(label, {item: labels.get(item.value, item.value.capitalize()) for item in choices})
    is_integer, bounds = option.value_type is int, option.bounds
    if bounds is None:
        return create_number_field(label, integer=is_integer)
    low, high = bounds.minimum, bounds.maximum
    maximum = high if math.isfinite(high) else None
    if bounds.is_exclusive and (low, high) == (0, 1):
        return create_probability_field(label, inclusive=False)
    if bounds.is_exclusive:
        return create_number_field(label, exclusive_minimum=low, maximum=maximum, integer=is_integer)
    if high - low > _MAX_SLIDER_STEPS:
        return create_number_field(label, minimum=low, maximum=maximum, integer=is_integer)
    if is_integer:
        return Slider(label, low, high, formatter=str)
    return Slider(label, float(low), float(high), step_count=_MAX_SLIDER_STEPS, formatter="{:.2f}".format)
