"""The Compare page: the current model beside a pinned one."""

from dataclasses import replace

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.comparison import compare_models
from logitgui.analysis.spec_reconciliation import reconcile_spec
from logitgui.core.messages import InputError
from logitgui.report.comparison import ComparisonView, build_comparison_view
from logitgui.report.content import TextTable
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.cached_page import CachedPage
from logitgui.ui.fit.compare.pin import PinButton
from logitgui.ui.theme import MARGIN, SPACING_LARGE
from logitgui.ui.widgets.controls import ComboBox, SegmentedControl
from logitgui.ui.widgets.factories import create_button, create_column, create_row, set_role, wrap_layout
from logitgui.ui.widgets.fields import Field
from logitgui.ui.widgets.form import Form
from logitgui.ui.widgets.tables import TableView

_MAX_NAME_LENGTH = 40
_TABLE_SPACING = MARGIN + SPACING_LARGE


class ComparePage(CachedPage):
    def __init__(self, controller: AnalysisController) -> None:
        super().__init__(controller)
        self._pinned_form = _PinnedModelForm(controller)
        self.add_inputs(create_row(self._pinned_form, None))
        self._tables = _ComparisonTables()
        pin = PinButton(controller, "Pin this model")
        set_role(pin, "primary")
        self._empty_state = wrap_layout(create_column(create_row(pin, None), None))
        self.results.body.addWidget(self._tables, 1)
        self.results.body.addWidget(self._empty_state, 1)
        self._tables.hide()

    def get_options(self) -> object:
        return self.workspace.fit.state.comparison_model, self.workspace.fit.state.increments

    def show_analysis(self, analysis: Analysis) -> None:
        state = self.workspace.fit.state
        self._empty_state.setVisible(state.comparison_model is None)
        if model := state.comparison_model:
            self.results.compute_async(
                "Comparing the models",
                lambda: build_comparison_view(
                    compare_models(analysis, model.name, model.spec), state.increments
                ),
                self._show_comparison,
            )
            return
        self.results.cancel_computation()
        self.results.show_headline("Pin the model, change it, and see both here side by side.")
        self.results.show_metrics(())
        self.results.show_notices()
        self._tables.hide()

    def _show_comparison(self, view: ComparisonView) -> None:
        self.results.show_headline(view.headline)
        self.results.show_metrics(view.metrics)
        self.results.show_notices(view.notices)
        self._tables.show_tables(*view.tables)
        self._tables.show()


class _ComparisonTables(QWidget):
    """Shows both tables side by side if they fit, otherwise one at a time."""

    def __init__(self) -> None:
        super().__init__()
        self._fit, self._coefficients = TableView(max_rows=7), TableView()
        self._selected_view = self._coefficients
        self._selector = SegmentedControl("View", {self._coefficients: "Coefficients", self._fit: "Fit"})
        self._selector.show_value(self._selected_view)
        self._selector.edited.connect(self._select_view)
        self._row = create_row(self._fit, self._coefficients, gap=_TABLE_SPACING)
        self.setLayout(create_column(create_row(self._selector, None), (self._row, 1), gap=0))
        self._selector.setContentsMargins(0, 0, 0, SPACING_LARGE)

    def show_tables(self, fit: TextTable, coefficients: TextTable) -> None:
        self._fit.show_table(fit)
        self._coefficients.show_table(coefficients)
        self._update_layout()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_layout()

    def _select_view(self, view: TableView) -> None:
        self._selected_view = view
        self._update_layout()

    def _update_layout(self) -> None:
        required_width = self._fit.required_width + _TABLE_SPACING + self._coefficients.required_width
        both_fit = required_width <= self.width()
        self._selector.setVisible(not both_fit)
        for view in (self._fit, self._coefficients):
            view.setVisible(both_fit or view is self._selected_view)
            self._row.setStretchFactor(view, view.required_width)


class _PinnedModelForm(Form):
    """Selects a pinned model, and renames, restores or removes it."""

    def __init__(self, controller: AnalysisController) -> None:
        self._fit = controller.workspace.fit
        super().__init__(self._fit, horizontal=True)
        self._selector = self.add_control(
            ComboBox("Compare with"), "The pinned model to set beside the current one."
        )
        self._selector.setMinimumContentsLength(16)
        self._name = self.add_control(
            Field("Name", self._validate_name), "Type here to rename the pinned model."
        )
        self._name.setMaxLength(_MAX_NAME_LENGTH)
        restore = create_button("Restore", self._restore_model, "Make the pinned model the current one.")
        remove = create_button("Remove", self._remove_model, "Forget the pinned model.")
        self.add_control(wrap_layout(create_row(restore, remove)))
        self._selector.edited.connect(self._select_model)
        self._name.edited.connect(self._rename_model)
        controller.workspace.document.changed.connect(self._show_pinned_models)
        self._show_pinned_models()

    def _show_pinned_models(self) -> None:
        state = self._fit.state
        self.setHidden(state.comparison_model is None)
        if state.comparison_model:
            self._selector.set_options([model.name for model in state.pinned])
            self._selector.show_value(state.comparison_model.name)
            self._name.show_value(state.comparison_model.name)

    def _validate_name(self, text: str) -> str:
        state, name = self._fit.state, text.strip()
        if not name:
            raise InputError("Enter a name.")
        if any(model.name == name and model is not state.comparison_model for model in state.pinned):
            raise InputError("Another pinned model has this name.")
        return name

    def _select_model(self, name: str) -> None:
        self._fit.edit_fields("Compare with another model", compared=name)

    def _rename_model(self, name: str) -> None:
        state = self._fit.state.with_comparison_name(name)
        self._fit.set_state("Rename pinned model", state, self._name.gesture)

    def _restore_model(self) -> None:
        state = self._fit.state
        if (model := state.comparison_model) and state.dataset:
            spec, dataset = reconcile_spec(model.spec, state.dataset)  # The data may have been reloaded.
            self._fit.set_state(f"Restore {model.name}", replace(state.with_spec(spec), dataset=dataset))

    def _remove_model(self) -> None:
        state = self._fit.state
        remaining = tuple(model for model in state.pinned if model is not state.comparison_model)
        self._fit.edit_fields("Remove pinned model", pinned=remaining, compared=None)
