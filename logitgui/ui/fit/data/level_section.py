"""The column panel's section that orders, labels and merges levels."""

from PySide6.QtCore import Signal

from logitgui.analysis.level_counts import (
    RARE_FRACTION,
    RARE_ROW_COUNT,
    count_level_rows,
    make_level_name,
    suggest_rare_merge,
)
from logitgui.data.transforms.steps import ColumnLabels, MergedLevels
from logitgui.ui.fit.data.level_order import LevelOrderList
from logitgui.ui.fit.data.step_editor import StepEditor
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_button,
    create_flat_button,
    create_row,
    format_tooltip,
)
from logitgui.ui.widgets.sidebar import CollapsibleSection

_MAX_JOINED_LEVELS = 3


class LevelSection(CollapsibleSection):
    order_edited = Signal(object)  # All levels, or none for the default order.

    def __init__(self, editor: StepEditor) -> None:
        super().__init__("Edit levels")
        self._editor = editor
        self._levels: tuple[str, ...] = ()
        self._is_categorical = False
        self._list = LevelOrderList()
        self._list.edited.connect(self.order_edited)
        self._list.itemSelectionChanged.connect(self._show_selection)
        self._reset_button = create_flat_button("Reset", "Reset the level order")
        self._reset_button.clicked.connect(lambda: self.order_edited.emit(()))
        self._hint = TextLabel("Drag, or press Alt+↑/↓.", "muted")
        self._label = editor.create_field("Level label", "", self._change_label)
        self._label.setToolTip(format_tooltip("The selected level's name in tables, plots and sentences."))
        self._merge_button = create_button(
            "Merge", self._merge_selected, "Join the selected levels. Ctrl+click selects several."
        )
        rare_tooltip = (
            f"Join the levels with under {RARE_FRACTION:.0%} of the rows and under {RARE_ROW_COUNT}."
        )
        self._rare_button = create_button("Merge rare", self._merge_rare, rare_tooltip)
        self.body.setSpacing(SPACING_SMALL)
        self.body.addWidget(self._list)
        self.body.addLayout(create_row((self._hint, 1), self._reset_button))
        self.body.addWidget(self._label)
        self.body.addWidget(self._label.error_label)
        self.body.addLayout(create_row(self._merge_button, self._rare_button, gap=SPACING_SMALL))

    def show_levels(self, levels: tuple[str, ...], *, is_categorical: bool, is_reordered: bool) -> None:
        """Show `levels` in model order. The two values of a numeric column can only be labelled."""
        editor = self._editor
        self._levels, self._is_categorical = levels, is_categorical
        column = editor.dataset.table[editor.column].categorical
        counts = dict(zip(column.levels, count_level_rows(column).tolist(), strict=True))
        self._list.is_movable = is_categorical
        self._list.show_levels(
            [(level, column.get_level_label(level), counts.get(level, 0)) for level in levels]
        )
        for widget in self._hint, self._reset_button, self._merge_button, self._rare_button:
            widget.setVisible(is_categorical)
        self._reset_button.setEnabled(is_reordered)
        self._rare_button.setEnabled(suggest_rare_merge(editor.dataset, editor.column) is not None)
        self.expand_on_first_use(is_reordered)
        self._show_selection()

    def _show_selection(self) -> None:
        editor, selected = self._editor, self._list.selected_levels
        level = selected[0] if len(selected) == 1 else ""
        label = editor.dataset.table.get_level_label(editor.column, level)
        self._label.setEnabled(bool(level))
        self._label.setPlaceholderText(f"Label for {level}" if level else "Select a level to label it")
        editor.show_text(self._label, "" if label == level else label, level)
        self._merge_button.setEnabled(1 < len(selected) < len(self._levels))

    def _change_label(self, text: str) -> None:
        editor = self._editor
        labels = editor.find_step(ColumnLabels) or ColumnLabels(editor.column)
        for level in self._list.selected_levels[:1]:
            editor.add_step("Change level label", labels.with_level_label(level, text), self._label)

    def _merge_selected(self) -> None:
        editor, levels = self._editor, self._list.selected_levels
        column = editor.dataset.table[editor.column].categorical
        name = (
            " or ".join(map(column.get_level_label, levels)) if len(levels) <= _MAX_JOINED_LEVELS else "Other"
        )
        editor.add_step(
            "Merge levels", MergedLevels(column.name, make_level_name(column, levels, name), levels)
        )

    def _merge_rare(self) -> None:
        if step := suggest_rare_merge(self._editor.dataset, self._editor.column):
            self._editor.add_step("Merge rare levels", step)
