"""The column panel's section for missing codes, and for missing as a level."""

from logitgui.data.table import CategoricalColumn
from logitgui.data.transforms.steps import MissingCodes, MissingLevel
from logitgui.ui.fit.data.step_editor import StepEditor, join_texts, split_numbers, split_texts
from logitgui.ui.widgets.controls import CheckBox
from logitgui.ui.widgets.factories import format_tooltip
from logitgui.ui.widgets.sidebar import CollapsibleSection


class MissingSection(CollapsibleSection):
    def __init__(self, editor: StepEditor) -> None:
        codes = editor.create_field(
            "Missing codes", "Codes, such as 999, -9", lambda text: self._change_codes(text)
        )
        as_level = CheckBox("Missing is a level")
        super().__init__("Missing values", codes, codes.error_label, as_level)
        self._editor, self._codes, self._as_level = editor, codes, as_level
        self._is_text = False
        codes.setToolTip(format_tooltip("Values that mean missing, separated by commas."))
        as_level.setToolTip(format_tooltip("Keep the rows where it is missing, in a category of their own."))
        as_level.edited.connect(self._change_level)
        editor.failed.connect(self._show_level_state)

    def show_column(self, *, is_categorical: bool) -> None:
        editor, source = self._editor, self._editor.dataset.unprepared_table
        column = (source if editor.column in source else editor.dataset.table)[editor.column]
        step = editor.find_step(MissingCodes)
        is_regrouped = any(
            item.column == column.name and item.stage > MissingCodes.stage for item in editor.dataset.steps
        )
        self._is_text = isinstance(column, CategoricalColumn) and (column.name in source or not is_regrouped)
        editor.show_text(self._codes, join_texts(step.codes if step else ()))
        self._as_level.setVisible(is_categorical)
        self._show_level_state()

    def _show_level_state(self) -> None:
        self._as_level.show_value(self._editor.find_step(MissingLevel))

    def _change_codes(self, text: str) -> None:
        editor, label = self._editor, "Change missing codes"
        if codes := (split_texts if self._is_text else split_numbers)(text):
            editor.add_step(label, MissingCodes(editor.column, codes), self._codes)
        else:
            editor.remove_step(label, editor.find_step(MissingCodes), self._codes)

    def _change_level(self, enabled: bool) -> None:
        editor = self._editor
        if enabled:
            editor.add_step("Make missing a level", MissingLevel(editor.column))
        else:
            editor.remove_step("Remove the missing level", editor.find_step(MissingLevel))
