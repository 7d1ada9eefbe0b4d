"""The model settings: the outcome and predictors on top, and the rest in collapsible sections."""

from dataclasses import replace

from logitgui.analysis.option_types import FormSection
from logitgui.analysis.options import format_changed_flags
from logitgui.analysis.outcome_choice import replace_outcome, suggest_outcome
from logitgui.analysis.predictors import MAX_LEVELS
from logitgui.analysis.spec import ModelSpec
from logitgui.data.coding import CodingKind
from logitgui.data.table import CategoricalColumn, NumericColumn, Table
from logitgui.report.forest import shorten_term_label
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.settings.interactions import InteractionEditor
from logitgui.ui.fit.settings.method import MethodForm
from logitgui.ui.fit.settings.option_form import OptionForm
from logitgui.ui.fit.settings.predictors import PredictorList
from logitgui.ui.fit.settings.study_design import StudyDesignForm
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.factories import create_flat_button, escape_mnemonics
from logitgui.ui.widgets.form import Form
from logitgui.ui.widgets.sidebar import CollapsibleSection, Sidebar

_ALL_CLASSES_LABEL = "All (multinomial)"
_ORDERED = object()  # A value of the Event list that equals no level.
_ORDERED_OPTION = {_ORDERED: "Ordered classes"}


class ModelSidebar(Sidebar):
    def __init__(self, controller: AnalysisController) -> None:
        super().__init__()
        self._controller = controller
        self._target = self.add_widget(Form(controller.spec))
        self._outcome = self._target.add_control(ComboBox("Outcome"), "The column to predict.")
        self._outcome.setPlaceholderText("Choose a column…")
        self._outcome.edited.connect(self._select_outcome)
        self._event = self._target.add_control(ComboBox("Event"), "The class whose probability is modelled.")
        self._event.edited.connect(self._select_event)
        self._suggested_outcome = ""
        self._suggestion_button = self.add_widget(create_flat_button("", "Use the suggested outcome"))
        self._suggestion_button.clicked.connect(lambda: self._select_outcome(self._suggested_outcome))
        self.add_widget(PredictorList(controller), stretch=100)

        terms = OptionForm(controller.workspace.fit, FormSection.TERMS)
        self._sections = {
            FormSection.TERMS: CollapsibleSection(
                "Interactions and curves", terms, InteractionEditor(controller)
            ),
            FormSection.METHOD: CollapsibleSection("Method and intervals", MethodForm(controller)),
            FormSection.DESIGN: CollapsibleSection("Study design", StudyDesignForm(controller.workspace.fit)),
        }
        for section in self._sections.values():
            self.add_widget(section)
        controller.changed.connect(self._update_from_project)
        self._update_from_project()

    def _select_outcome(self, name: str) -> None:
        state = self._controller.workspace.fit.state
        if state.dataset:
            spec = replace_outcome(state.dataset.table, state.spec, name)
            self._controller.spec.set_state("Change outcome", spec)

    def _select_event(self, value: object) -> None:
        spec, dataset = self._controller.spec.state, self._controller.workspace.fit.state.dataset
        if spec.is_ordinal and dataset and isinstance(dataset.table[spec.outcome], NumericColumn):
            spec = spec.with_coding(spec.outcome, kind=CodingKind.CATEGORICAL)  # Its numbers stay classes.
        event = value if isinstance(value, str) else None
        self._controller.spec.set_state("Change event", replace(spec, event=event, ordinal=value is _ORDERED))

    def _update_from_project(self) -> None:
        state = self._controller.workspace.fit.state
        if state.dataset is None:
            return
        spec, table = state.spec, state.dataset.table
        self._outcome.set_column_options(table.column_labels)
        self._outcome.show_value(spec.outcome)
        self._suggested_outcome = "" if spec.outcome else suggest_outcome(table, spec) or ""
        label = shorten_term_label(self._suggested_outcome, max_length=20)[:24]
        self._suggestion_button.setText(escape_mnemonics(f"Suggested: {label}"))
        self._suggestion_button.setVisible(bool(self._suggested_outcome))
        in_use = {option.row.section for option in format_changed_flags(spec, ModelSpec()) if option.row}
        if spec.interactions:
            in_use.add(FormSection.TERMS)
        for key, section in self._sections.items():
            section.expand_on_first_use(key in in_use)
        self._update_event_options(table)

    def _update_event_options(self, table: Table) -> None:
        """List the levels of the fitted rows. While a fit is running, leave the options unchanged."""
        analysis, spec = self._controller.analysis, self._controller.spec.state
        if analysis is not None:
            levels = analysis.outcome.levels
            self._event.set_options(
                ({None: _ALL_CLASSES_LABEL, **_ORDERED_OPTION} if len(levels) > 2 else {})
                | {item: table.get_level_label(spec.outcome, item) for item in levels}
            )
            self._event.show_value(_ORDERED if spec.is_ordinal else analysis.outcome.event)
        elif self._controller.result is not None or not spec.outcome:
            column = next((item for item in table.columns if item.name == spec.outcome), None)
            levels = column.levels[:MAX_LEVELS] if isinstance(column, CategoricalColumn) else ()
            ordered_option = _ORDERED_OPTION if spec.is_ordinal or len(levels) > 2 else {}
            self._event.set_options(
                {None: "Automatic", **ordered_option}
                | {item: table.get_level_label(spec.outcome, item) for item in levels}
            )
            self._event.show_value(_ORDERED if spec.is_ordinal else spec.event)
        self._target.set_row_visible(self._event, bool(spec.outcome) and not (spec.event_rule or spec.trials))
