"""The panel that shows and edits the settings of one column."""

from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea

from logitgui.analysis.columns import ColumnSummary, SortOrder
from logitgui.analysis.outcome import compute_level_order
from logitgui.analysis.predictors import MAX_LEVELS
from logitgui.core.formatting import MINUS, format_count, format_number
from logitgui.core.messages import InputError
from logitgui.data.coding import CodingKind
from logitgui.data.dataset import STATISTICAL_FORMATS, Dataset
from logitgui.data.parsing.cell_kinds import is_value
from logitgui.data.scales import find_natural_order
from logitgui.data.table import CategoricalColumn, Column, NumericColumn
from logitgui.data.transforms.steps import ColumnLabels, Stage
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.data.bin_section import BinSection
from logitgui.ui.fit.data.condition import ConditionEditor
from logitgui.ui.fit.data.level_section import LevelSection
from logitgui.ui.fit.data.missing_section import MissingSection
from logitgui.ui.fit.data.step_editor import StepEditor
from logitgui.ui.fit.data.step_list import StepList
from logitgui.ui.theme import SPACING, SPACING_SMALL
from logitgui.ui.widgets.controls import CheckBox, ComboBox
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_button,
    create_column,
    format_tooltip,
    wrap_layout,
)
from logitgui.ui.widgets.form import Form

_WIDTH, _LABEL_WIDTH = 240, 72
_NUMBERS, _CATEGORIES = "numbers", "categories"
_SORT_ORDERS = {None: "File order", False: "Ascending", True: "Descending"}


class ColumnInspector(QScrollArea):
    column_selected = Signal(object)
    sorted = Signal(object)
    formula_selected = Signal(object)

    def __init__(self, controller: AnalysisController) -> None:
        super().__init__(widgetResizable=True)
        self.setFixedWidth(_WIDTH)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._controller = controller
        self._name = ""
        self._columns = ComboBox("Column")
        self._columns.edited.connect(self.column_selected)
        self._summary_label = TextLabel(role="muted")
        self._form = form = Form(controller.spec, label_width=_LABEL_WIDTH)
        self._step_editor = steps = StepEditor(controller, self)
        self._label = form.add_control(
            steps.create_field("Label", "", self._change_label), "Its name in tables, plots and sentences."
        )
        self._type = form.add_control(
            ComboBox("Type"), "Numbers get one slope. Categories get a term for each level."
        )
        self._type.edited.connect(self._change_type)
        self._reference = form.add_control(
            ComboBox("Reference"), "The level that the others are compared with."
        )
        self._reference.edited.connect(self._change_reference)
        self._sort = form.add_control(
            ComboBox("Sort", _SORT_ORDERS), "Changes only the order in which rows are shown."
        )
        self._sort.edited.connect(self._change_sort)
        self._log = form.add_control(CheckBox("Use its logarithm"))
        self._log.edited.connect(self._change_log)
        self._default_levels: tuple[str, ...] = ()
        self._missing, self._bins, self._levels = (
            MissingSection(steps),
            BinSection(steps),
            LevelSection(steps),
        )
        self._levels.order_edited.connect(self._change_level_order)
        self._step_list = StepList(steps)
        self._step_list.formula_selected.connect(self.formula_selected)
        self._error_label = TextLabel(role="problem")
        steps.failed.connect(self._error_label.set_text)
        self._editor = ConditionEditor()
        self._editor.changed.connect(self._update_condition_buttons)
        self._condition_buttons = (
            create_button("Keep only these rows", self._add_filter, "Leave all other rows out of the model."),
            create_button(
                "Use as a yes/no outcome", self._use_as_outcome, "Predict whether this condition holds."
            ),
        )
        heading = TextLabel("Rows where it…", "heading")
        heading.setContentsMargins(0, SPACING, 0, 0)
        button_layout = create_column(*self._condition_buttons, gap=SPACING_SMALL)
        selector_layout = create_column(TextLabel("Column", "heading"), self._columns, gap=SPACING_SMALL)
        sections = create_column(self._missing, self._bins, self._levels, gap=SPACING_SMALL)
        settings = selector_layout, self._summary_label, form, sections, self._error_label, self._step_list
        self.setWidget(wrap_layout(create_column(*settings, heading, self._editor, button_layout, None)))

    def show_column(
        self, dataset: Dataset, name: str, summary: ColumnSummary, sorting: SortOrder | None
    ) -> None:
        column, spec = dataset.table[name], self._controller.spec.state
        if name != self._name:
            self._error_label.hide()
        self._name = self._step_editor.column = name
        self._label.setPlaceholderText(name)
        self._step_editor.show_text(self._label, column.label)
        self._columns.set_options(dataset.table.names)
        self._columns.show_value(name)
        self._summary_label.setText(
            ("Before the filters:\n" if spec.filters else "") + _format_summary(column, summary)
        )
        is_categorical = isinstance(column, CategoricalColumn) or name in spec.categorical
        is_date = isinstance(column, NumericColumn) and column.is_date
        self._type.set_options({_NUMBERS: "Dates" if is_date else "Numbers", _CATEGORIES: "Categories"})
        self._type.set_disabled_values(_get_disabled_types(dataset, column, summary))
        self._type.show_value(_CATEGORIES if is_categorical else _NUMBERS)
        is_ordinal = name == spec.outcome and spec.is_ordinal
        has_levels = len(summary.levels) > 1 if is_categorical else len(summary.levels) == 2 and not is_date
        if is_categorical or has_levels:
            natural_order = find_natural_order(column, summary.levels) if is_ordinal else None
            self._show_levels(column, tuple(natural_order or summary.levels), is_categorical=is_categorical)
        self._levels.setVisible(has_levels)
        self._missing.show_column(is_categorical=is_categorical and bool(summary.levels))
        self._bins.show_column(is_continuous=len(summary.levels) not in (1, 2))
        self._step_list.show_column()
        # With an explicit event, the non-events are the reference.
        has_event = name == spec.outcome and bool(spec.event or spec.event_rule)
        has_reference = is_categorical and bool(summary.levels) and not (has_event or is_ordinal)
        self._form.set_row_visible(self._reference, has_reference)
        self._sort.show_value(sorting.descending if sorting and sorting.column == name else None)
        self._form.set_row_visible(self._log, not (is_categorical or is_date or name in spec.roles))
        self._log.show_value(name in spec.log_transformed)
        warning = "" if summary.minimum > 0 else " Rows where it is zero or less must be filtered out first."
        self._log.setToolTip(format_tooltip(f"The model uses the natural logarithm of this column.{warning}"))
        self._editor.show_column(column, summary)
        self._update_condition_buttons()

    def _show_levels(self, column: Column, levels: tuple[str, ...], *, is_categorical: bool) -> None:
        spec = self._controller.spec.state
        coding = spec.get_coding(self._name)
        self._default_levels = levels
        with suppress(InputError):  # A reload can remove an ordered level. The fit reports that, with a fix.
            levels = tuple(levels[index] for index in compute_level_order(self._name, levels, spec))
        self._reference.set_options(
            {None: "First level"} | {level: column.get_level_label(level) for level in levels}
        )
        self._reference.show_value(coding.reference)
        if levels:
            self._levels.show_levels(
                levels, is_categorical=is_categorical, is_reordered=bool(coding.level_order)
            )

    def _change_label(self, text: str) -> None:
        labels = self._step_editor.find_step(ColumnLabels) or ColumnLabels(self._name)
        self._step_editor.add_step("Change label", replace(labels, label=text), self._label)

    def _change_level_order(self, levels: tuple[str, ...]) -> None:
        level_order = () if levels == self._default_levels else levels
        spec = self._controller.spec.state.with_coding(self._name, level_order=level_order)
        self._controller.spec.set_state("Change level order", spec)

    def _update_condition_buttons(self) -> None:
        for button in self._condition_buttons:
            button.setEnabled(self._editor.condition is not None)

    def _change_type(self, kind: str) -> None:
        dataset = self._controller.workspace.fit.state.dataset
        spec, name = self._controller.spec.state, self._name
        if dataset is None:
            return
        as_text = kind == _CATEGORIES
        # Converting text to numbers, or back, requires rereading the file.
        was_converted = name in dataset.options.as_numbers
        if isinstance(dataset.table[name], CategoricalColumn) or (as_text and was_converted):
            self._controller.loader.reread_data(dataset.options.with_type(name, text=as_text), "Change type")
        else:
            coding_kind = CodingKind.CATEGORICAL if as_text else CodingKind.AUTOMATIC
            self._controller.set_spec("Change type", spec.with_coding_kind(name, coding_kind))

    def _change_reference(self, level: str | None) -> None:
        spec = self._controller.spec.state.with_coding(self._name, reference=level)
        self._controller.spec.set_state("Change reference level", spec)

    def _change_sort(self, descending: bool | None) -> None:
        self.sorted.emit(None if descending is None else SortOrder(self._name, descending))

    def _change_log(self, log_transformed: bool) -> None:
        kind = CodingKind.LOGARITHM if log_transformed else CodingKind.AUTOMATIC
        spec = self._controller.spec.state.with_coding_kind(self._name, kind)
        self._controller.set_spec("Change logarithm", spec)

    def _add_filter(self) -> None:
        filters = self._controller.spec.state.filters
        if (condition := self._editor.condition) and condition not in filters:
            self._controller.spec.edit_fields("Filter rows", filters=(*filters, condition))

    def _use_as_outcome(self) -> None:
        spec = replace(
            self._controller.spec.state.with_outcome(self._name), event_rule=self._editor.condition
        )
        self._controller.spec.set_state("Make a yes/no outcome", spec)


def _format_summary(column: Column, summary: ColumnSummary) -> str:
    value_count_text = format_count(len(column) - summary.missing_count, "value")
    if isinstance(column, CategoricalColumn):
        return f"{value_count_text} in {format_count(len(column.levels), 'level')}"
    if summary.missing_count == len(column):
        return "No values"

    def format_statistic(value: float) -> str:
        text = column.format_value(value)
        if column.is_date:
            return text[:10]
        return text.replace("-", MINUS) if len(text) < 8 else format_number(value, 5)

    minimum, maximum, median = map(format_statistic, (summary.minimum, summary.maximum, summary.median))
    return f"{value_count_text}, median {median}\nFrom {minimum} to {maximum}"


def _get_disabled_types(dataset: Dataset, column: Column, summary: ColumnSummary) -> dict[str, str]:
    if isinstance(column, NumericColumn):
        is_possible = summary.levels or column.name in dataset.options.as_numbers
        return {} if is_possible else {_CATEGORIES: f"That needs from 1 to {MAX_LEVELS:,} different values."}
    if any(
        step.column == column.name and step.stage not in (Stage.CLEAN, Stage.LABEL) for step in dataset.steps
    ):
        return {_NUMBERS: "Its steps make it categorical."}
    has_codes = dataset.detected and dataset.detected.format in STATISTICAL_FORMATS
    has_numbers = dataset.detected and (has_codes or any(map(is_value, column.levels[:50])))
    return {} if has_numbers else {_NUMBERS: "The column holds no numbers."}
