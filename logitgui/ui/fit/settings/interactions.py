"""Add and remove products of two predictors."""

from functools import partial

from PySide6.QtWidgets import QWidget

from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_button,
    create_column,
    create_flat_button,
    create_row,
    format_tooltip,
    wrap_layout,
)

type _LabelledPair = tuple[tuple[str, str], tuple[str, ...]]  # The column names, and their labels.


class InteractionEditor(QWidget):
    def __init__(self, controller: AnalysisController) -> None:
        super().__init__()
        self._controller = controller
        self._combo_boxes = (
            ComboBox("First predictor of the interaction"),
            ComboBox("Second predictor of the interaction"),
        )
        self._add_button = create_button("Add interaction", self._add_pair)
        first, second = self._combo_boxes
        pair_row = create_row((first, 1), TextLabel("by", wrap=False), (second, 1), gap=SPACING_SMALL)
        spline_hint = TextLabel("For a spline, click “number ▾” beside a predictor.", "muted")
        self._layout = create_column(spline_hint, pair_row, self._add_button, gap=SPACING_SMALL)
        self.setLayout(self._layout)
        self._pair_widgets: dict[_LabelledPair, QWidget] = {}
        for combo_box in self._combo_boxes:
            combo_box.setPlaceholderText("Predictor…")
            combo_box.edited.connect(self._update_from_project)
        controller.changed.connect(self._update_from_project)
        self._update_from_project()

    def _get_selected_pair(self) -> tuple[str, str]:
        return self._combo_boxes[0].selected_value or "", self._combo_boxes[1].selected_value or ""

    def _add_pair(self) -> None:
        pair = self._get_selected_pair()
        for combo_box in self._combo_boxes:
            combo_box.show_value(None)
        binding = self._controller.spec
        binding.edit_fields("Add interaction", interactions=(*binding.state.interactions, pair))

    def _remove_pair(self, pair: tuple[str, str]) -> None:
        binding = self._controller.spec
        binding.set_state("Remove interaction", binding.state.without_interaction(pair))

    def _get_disabled_reason(self) -> str:
        first, second = self._get_selected_pair()
        if not (first and second) or first == second:
            return "Choose two different predictors above. For a predictor times itself, raise the degree."
        is_duplicate = {first, second} in map(set, self._controller.spec.state.interactions)
        return "The model has this interaction already." if is_duplicate else ""

    def _update_from_project(self) -> None:
        state, analysis = self._controller.workspace.fit.state, self._controller.analysis
        labels = state.dataset.table.column_labels if state.dataset else {}
        names = (analysis.spec if analysis else state.spec).resolve_predictors(labels)
        for combo_box in self._combo_boxes:
            combo_box.set_column_options({name: labels.get(name, name) for name in names})
        reason = self._get_disabled_reason()
        self._add_button.setEnabled(not reason)
        tooltip = reason or "Let one predictor's effect depend on the other."
        self._add_button.setToolTip(format_tooltip(tooltip))
        self._show_pairs(
            [(pair, tuple(labels.get(name, name) for name in pair)) for pair in state.spec.interactions]
        )

    def _show_pairs(self, pairs: list[_LabelledPair]) -> None:
        for pair in self._pair_widgets.keys() - pairs:
            self._pair_widgets[pair].hide()
            self._pair_widgets.pop(pair).deleteLater()
        for pair in pairs:
            if pair not in self._pair_widgets:
                names, labels = pair
                name = ":".join(labels)  # As in the tables.
                remove = create_flat_button("Remove", f"Remove {name}")
                remove.clicked.connect(partial(self._remove_pair, names))
                label = TextLabel(":\N{ZERO WIDTH SPACE}".join(labels))
                self._pair_widgets[pair] = wrap_layout(create_row((label, 1), remove))
                self._layout.addWidget(self._pair_widgets[pair])
