"""The column panel's section that groups numbers into bins."""

import math

from PySide6.QtCore import Qt

from logitgui.analysis.level_counts import compute_event_rates, count_level_rows
from logitgui.core.formatting import format_percent
from logitgui.data.table import CategoricalColumn, NumericColumn
from logitgui.data.transforms.steps import Bins
from logitgui.ui.fit.data.step_editor import StepEditor, split_numbers
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.factories import TextLabel, create_row, format_tooltip, wrap_layout
from logitgui.ui.widgets.sidebar import CollapsibleSection

_METHODS = {
    None: "At typed cut points",
    2: "Halves",
    3: "Thirds",
    4: "Quartiles",
    5: "Quintiles",
    10: "Deciles",
}


class BinSection(CollapsibleSection):
    def __init__(self, editor: StepEditor) -> None:
        method = ComboBox("Bin method", _METHODS)
        cuts = editor.create_field("Cut points", "Such as 40, 50, 60", lambda text: self._change_cuts(text))
        labels = [TextLabel(wrap=False) for _ in range(3)]
        preview = wrap_layout(create_row((labels[0], 1), *labels[1:]))
        super().__init__("Bins", method, cuts, cuts.error_label, preview)
        self._editor, self._method, self._cuts = editor, method, cuts
        self._labels, self._preview = labels, preview
        self._shown: object = None
        labels[0].setMinimumWidth(1)
        for label, name in zip(labels, ("Bin names", "Bin sizes", "Bin event rates"), strict=True):
            label.setObjectName(name)
        for label in labels[1:]:
            label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        method.setToolTip(format_tooltip("Type the cut points, or make bins of about equal size."))
        cuts.setToolTip(format_tooltip("Each cut point starts a bin. Clear them to get the numbers back."))
        method.edited.connect(self._change_method)

    def show_column(self, *, is_continuous: bool = True) -> None:
        editor = self._editor
        table, step = editor.dataset.table, editor.find_step(Bins)
        column, spec = table[editor.column], editor.controller.spec.state
        self.setVisible(bool(step) or (is_continuous and isinstance(column, NumericColumn)))
        count = step.quantile_count if step else None
        self._method.set_options(_METHODS if count in _METHODS else _METHODS | {count: f"{count} quantiles"})
        self._method.show_value(count)
        editor.show_text(self._cuts, ", ".join(step.cuts) if step else "")
        self._preview.setVisible(bool(step))
        if step and isinstance(column, CategoricalColumn) and self._shown != (table, column, spec):
            self._shown = table, column, spec
            rates = compute_event_rates(table, spec, column) if spec.outcome else None
            texts = [
                ["Bin", *map(column.get_level_label, column.levels)],
                ["Rows", *(f"{size:,}" for size in count_level_rows(column).tolist())],
                []
                if rates is None
                else ["Events", *("–" if math.isnan(p) else format_percent(p, 0) for p in rates)],
            ]
            for label, lines in zip(self._labels, texts, strict=True):
                label.set_text("\n".join(lines))

    def _change_cuts(self, text: str) -> None:
        editor = self._editor
        if cuts := split_numbers(text):
            editor.add_step("Change bins", Bins(editor.column, cuts), self._cuts)
        else:
            editor.remove_step("Change bins", editor.find_step(Bins), self._cuts)

    def _change_method(self, quantile_count: int | None) -> None:
        editor, step = self._editor, self._editor.find_step(Bins)
        if quantile_count or step:
            cuts = step.cuts if step and not quantile_count else ()
            editor.add_step("Change bins", Bins(editor.column, cuts, quantile_count))
        self.show_column()
