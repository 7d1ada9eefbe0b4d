"""Labelled controls bound to the fields of one section of the project."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from logitgui.ui.document import StateBinding
from logitgui.ui.theme import SPACING, SPACING_SMALL
from logitgui.ui.widgets.controls import CheckBox, ComboBox, SegmentedControl, Slider
from logitgui.ui.widgets.factories import TextLabel, create_column, create_row, format_tooltip, wrap_layout
from logitgui.ui.widgets.fields import Field

type Control = Field | ComboBox | SegmentedControl | CheckBox | Slider

_LABEL_WIDTH = 96


def get_control_name(control: QWidget) -> str:
    return (control.track if isinstance(control, Slider) else control).accessibleName()


class Form(QWidget):
    """Labelled controls with two-way binding to a section of the project.

    `form.bind_field("stake", create_number_field("Stake", minimum=0))` displays the field, edits it and
    tracks undo. Rows are stacked vertically, or side by side with `horizontal=True`.
    """

    def __init__(
        self, binding: StateBinding[Any], *, horizontal: bool = False, label_width: int = _LABEL_WIDTH
    ) -> None:
        super().__init__()
        self._binding = binding
        self._is_horizontal = horizontal
        self._label_width = label_width
        self._bound_controls: list[tuple[str, Control]] = []
        self._rows: dict[QWidget, QWidget] = {}
        self._displayed_state: object = None
        self._layout = create_row(gap=2 * SPACING) if horizontal else create_column(gap=SPACING_SMALL + 2)
        self.setLayout(self._layout)
        binding.document.changed.connect(self._update_from_project)

    def bind_field[C: Control](self, field: str, control: C, tooltip: str = "", *, labeled: bool = True) -> C:
        """Add `control`, labelled with its accessible name, and bind it to `field` of the section."""
        name = get_control_name(control)
        label = f"Change {name[0].lower()}{name[1:]}"
        control.edited.connect(
            lambda value: self._binding.edit_fields(label, control.gesture, **{field: value})
        )
        control.show_value(getattr(self._binding.state, field))
        self._bound_controls.append((field, control))
        return self.add_control(control, tooltip, labeled=labeled)

    def add_control[W: QWidget](self, control: W, tooltip: str = "", *, labeled: bool = True) -> W:
        """Add a labelled row for a control that the caller keeps up to date."""
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(SPACING)
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(1, 1)
        self._rows[control] = wrap_layout(grid)
        self._layout.addWidget(self._rows[control])
        if isinstance(control, CheckBox) or not get_control_name(control):
            grid.addWidget(control, 0, 0, 1, 2)
        else:
            text = get_control_name(control) if labeled else ""
            label = TextLabel(text, wrap=not self._is_horizontal, tooltip=tooltip)
            if not self._is_horizontal:
                label.setFixedWidth(self._label_width)
            grid.addWidget(label, 0, 0, Qt.AlignmentFlag.AlignVCenter)
            grid.addWidget(control, 0, 1)
        if isinstance(control, Field):
            grid.addWidget(control.error_label, 1, 0, 1, 2)
        control.setToolTip(format_tooltip(tooltip))
        return control

    def set_row_visible(self, control: QWidget, visible: bool) -> None:
        self._rows[control].setVisible(visible)

    def _update_from_project(self) -> None:
        state = self._binding.state
        if state is not self._displayed_state:
            self._displayed_state = state
            for field, control in self._bound_controls:
                control.show_value(getattr(state, field))
