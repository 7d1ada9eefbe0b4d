"""Forms that rename the classes and axes, set the axes' ranges, and add a point by its coordinates."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from logitgui.analysis.playground.point_set import MAX_AXIS_MAGNITUDE, MAX_CLASSES, is_valid_axis_range
from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.ui.playground.editing import PointEditor
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.factories import TextLabel, create_button, create_column, create_row, format_tooltip
from logitgui.ui.widgets.fields import Field, create_number_field
from logitgui.ui.widgets.form import Form

_create_coordinate_field = partial(
    create_number_field, minimum=-MAX_AXIS_MAGNITUDE, maximum=MAX_AXIS_MAGNITUDE
)


def _parse_name(get_names: Callable[[], Sequence[str]], index: int, text: str) -> str:
    """Return `text` as the new item `index` of `get_names()`. Raises InputError if empty or a duplicate."""
    name, names = " ".join(text.split()), get_names()
    if not name:
        raise InputError("Type a name.")
    if name in (*names[:index], *names[index + 1 :]):
        raise InputError(f"{quote_name(name)} is already in use.")
    return name


class NamesForm(Form):
    def __init__(self, editor: PointEditor) -> None:
        super().__init__(editor.binding)
        self._editor = editor
        self._class_fields: list[Field] = []
        self._axis_fields: list[dict[str, Field]] = []
        for label in range(MAX_CLASSES):
            parse = partial(_parse_name, lambda: editor.point_set.class_names, label)
            field = self.add_control(Field(f"Class {label + 1} name", parse), "Renames this class.")
            field.edited.connect(partial(self._rename_class, label))
            self._class_fields.append(field)
        for index, letter in enumerate("XY"):
            parse = partial(_parse_name, lambda: [axis.name for axis in editor.point_set.axes], index)
            fields = {
                "name": self.add_control(Field(f"{letter} axis name", parse), "Renames this axis."),
                "low": self.add_control(_create_coordinate_field(f"{letter} from"), "Where the axis starts."),
                "high": self.add_control(_create_coordinate_field(f"{letter} to"), "Where the axis ends."),
            }
            for attribute, field in fields.items():
                field.edited.connect(partial(self._edit_axis, index, attribute))
            self._axis_fields.append(fields)

    def update_controls(self) -> None:
        point_set = self._editor.point_set
        for label, field in enumerate(self._class_fields):
            self.set_row_visible(field, label < len(point_set.class_names))
        for field, name in zip(self._class_fields, point_set.class_names, strict=False):
            field.show_value(name)
        for index, fields in enumerate(self._axis_fields):
            for attribute, field in fields.items():
                self.set_row_visible(field, index < point_set.feature_count)
                if not field.error_message:
                    field.show_value(getattr(point_set.axes[index], attribute))

    def _rename_class(self, label: int, name: str) -> None:
        point_set = self._editor.point_set.with_class_name(label, name)
        self._editor.binding.edit_fields(
            "Rename class", self._class_fields[label].gesture, point_set=point_set
        )

    def _edit_axis(self, index: int, attribute: str, value: str | float) -> None:
        field, axis = self._axis_fields[index][attribute], self._editor.point_set.axes[index]
        if isinstance(value, str):
            axis = replace(axis, name=value)
        else:
            low, high = (value, axis.high) if attribute == "low" else (axis.low, value)
            if not is_valid_axis_range(low, high):
                field.set_error("The axis must end above where it starts.")
                return
            axis = replace(axis, low=low, high=high)
        point_set = self._editor.point_set.with_axis(index, axis)
        self._editor.binding.edit_fields("Change axis", field.gesture, point_set=point_set)


class NewPointForm(QWidget):
    def __init__(self, editor: PointEditor) -> None:
        super().__init__()
        self._editor = editor
        self._coordinates: list[float | None] = [None, None]
        self._fields = [_create_coordinate_field(f"New point: {letter}") for letter in "XY"]
        for index, field in enumerate(self._fields):
            field.setToolTip(format_tooltip("A coordinate of the new point. Enter adds the point."))
            field.edited.connect(partial(self._coordinates.__setitem__, index))
            field.returnPressed.connect(self._add_point)
        button = create_button("Add", self._add_point, "Add a point of the active class here.")
        button.setAccessibleName("Add the typed point")
        self.setLayout(
            create_column(
                TextLabel("Type a point of the active class"),
                create_row(*self._fields, button, gap=SPACING_SMALL),
                *(field.error_label for field in self._fields),
                gap=SPACING_SMALL,
            )
        )

    def update_controls(self) -> None:
        point_set = self._editor.point_set
        for field, axis in zip(self._fields, point_set.axes, strict=True):
            field.setPlaceholderText(axis.name)
        self._fields[1].setVisible(point_set.feature_count == 2)

    def _add_point(self) -> None:
        feature_count = self._editor.point_set.feature_count
        for field, coordinate in zip(self._fields[:feature_count], self._coordinates, strict=False):
            if coordinate is None or field.error_message:
                field.setFocus()
                return
        self._editor.add_point_at(np.array(self._coordinates[:feature_count], float))
        self._fields[0].setFocus()
        self._fields[0].selectAll()
