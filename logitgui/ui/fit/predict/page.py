"""The Predict page: the what-if form, or a scored file."""

from dataclasses import replace
from functools import partial

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.scored import ScoredTable, score_dataset
from logitgui.analysis.what_if import complete_case, compute_typical_case, evaluate_case, list_case_variables
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.project.predict import PredictState
from logitgui.project.probability_source import ProbabilitySource
from logitgui.report import prediction as report
from logitgui.report.content import TextTable
from logitgui.ui.document import StateBinding
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.cached_page import CachedPage
from logitgui.ui.fit.predict.files import ScoringButtons
from logitgui.ui.fit.predict.form import CaseForm
from logitgui.ui.fit.predict.what_if import WhatIfView, build_probability_estimate
from logitgui.ui.widgets.controls import SegmentedControl
from logitgui.ui.widgets.factories import create_row, wrap_layout
from logitgui.ui.widgets.send import SendProbabilityButtons
from logitgui.ui.widgets.tables import TableView

_MAX_DISPLAYED_ROWS = 500

type _ScoredContent = tuple[ScoredTable, str, list[Notice], TextTable]


class PredictPage(CachedPage):
    required_capabilities = (Capability.PROBABILITIES,)

    def __init__(self, controller: AnalysisController) -> None:
        super().__init__(controller)
        self._binding: StateBinding[PredictState] = self.workspace.fit.bind_child("predict")
        self._is_single_case = True
        selector = SegmentedControl("View", {True: "What if", False: "Score rows"})
        selector.show_value(self._is_single_case)
        selector.edited.connect(self._select_view)
        self._form, self._what_if, self._rows = CaseForm(self._binding), WhatIfView(), TableView()
        self._what_if.class_view.row_activated.connect(self._select_class)
        self._send_buttons = SendProbabilityButtons(self.workspace, ProbabilitySource.PREDICT)
        self._send_container = wrap_layout(create_row(self._send_buttons))
        self._scoring_buttons = ScoringButtons(self.workspace)
        self._scoring_buttons.read_failed.connect(self._show_read_failure)
        self.results.body.addLayout(create_row(self._what_if, self._rows))
        self.add_inputs(create_row(selector, None, self._send_container, self._scoring_buttons), self._form)
        self._clear_results()

    @property
    def _threshold(self) -> float:
        return self.workspace.fit.state.performance.threshold

    def get_options(self) -> object:
        return self._is_single_case, self._binding.state, self._threshold

    def refresh_view(self) -> None:
        if self.controller.analysis is None or not self.has_inputs or not self._is_single_case:
            self._send_buttons.set_forecast(None)
        self._scoring_buttons.set_scored_table(None)
        if not self.has_inputs:
            self._form.hide()
        super().refresh_view()

    def on_validity_changed(self) -> None:
        super().on_validity_changed()
        self._send_container.setEnabled(not self.has_invalid_field())

    def show_analysis(self, analysis: Analysis) -> None:
        if self._is_single_case:
            # The first prediction scans the training rows; the analysis caches the result.
            case_task = partial(_warm_cache, analysis)
            self.compute_cached(analysis, "Preparing the form", case_task, self._show_case)
        else:
            key = analysis, self._binding.state.cases, self._threshold
            rows_task = partial(self._score_rows, analysis, self._binding.state, self._threshold)
            self.compute_cached(key, "Scoring the rows", rows_task, self._show_rows)

    def _select_view(self, is_single_case: bool) -> None:
        if is_single_case != self._is_single_case:
            self._is_single_case = is_single_case
            self._clear_results()
            self.update_from_project()
            self.on_validity_changed()

    def _clear_results(self) -> None:
        self._send_container.setVisible(self._is_single_case)
        self._scoring_buttons.setVisible(not self._is_single_case)
        for widget in (self._form, self._what_if, self._rows):
            widget.hide()
        self.results.show_headline("")
        self.results.show_metrics(())

    def _show_case(self, analysis: Analysis) -> None:
        state = self._binding.state
        case = complete_case(analysis, state.entries)
        self._form.show_case(list_case_variables(analysis), case)
        self._form.show()
        self.on_validity_changed()  # A field with invalid text may have been removed.
        try:
            prediction = evaluate_case(analysis, case, state.selected_class)
        except InputError:
            self._send_buttons.set_forecast(None)
            raise
        self.results.show_headline(report.format_what_if_headline(analysis, prediction))
        self.results.show_metrics(report.build_what_if_metrics(analysis, prediction, self._threshold))
        self.results.show_notices(report.build_what_if_notices(prediction))
        self._what_if.show_what_if(analysis, prediction)
        self._what_if.show()
        self._send_buttons.set_forecast(build_probability_estimate(analysis, prediction))

    def _select_class(self, code: int) -> None:
        if analysis := self.controller.analysis:
            self._binding.edit_fields("Change class", selected_class=analysis.outcome.classes[code])

    def _show_read_failure(self, error: InputError) -> None:
        self.invalidate_view()
        self._scoring_buttons.set_scored_table(None)
        dismiss = SuggestedFix("Dismiss", self.update_from_project)
        self.results.show_error(InputError(str(error), *error.fixes, dismiss))

    def _score_rows(self, analysis: Analysis, state: PredictState, threshold: float) -> _ScoredContent:
        """Score `state.cases`, or else the fitted dataset. Runs on a worker thread."""
        bind_fixes = partial(self._scoring_buttons.bind_read_fixes, state.cases.path if state.cases else None)
        try:
            scored = score_dataset(analysis, state.cases or analysis.dataset)
        except InputError as error:
            raise InputError(str(error), *bind_fixes(error.fixes)) from error
        notices = report.build_scored_notices(scored)
        notices = [replace(notice, fixes=bind_fixes(notice.fixes)) for notice in notices]
        table = report.build_scored_table(scored, threshold, _MAX_DISPLAYED_ROWS, predictors_last=True)
        return scored, report.format_scored_headline(scored, threshold), notices, table

    def _show_rows(self, content: _ScoredContent) -> None:
        scored, headline, notices, table = content
        self.results.show_headline(headline)
        self.results.show_notices(notices)
        self._rows.show_table(table)
        self._rows.show()
        self._scoring_buttons.set_scored_table(scored)


def _warm_cache(analysis: Analysis) -> Analysis:
    evaluate_case(analysis, compute_typical_case(analysis))
    return analysis
