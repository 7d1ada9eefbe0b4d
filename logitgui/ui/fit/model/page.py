"""The Model page: the headline result, then one of several views of the fit."""

from collections.abc import Callable
from typing import Any

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.contrasts import compute_contrasts
from logitgui.analysis.crude import compute_crude_estimates
from logitgui.report.model import build_model_metrics, collect_notices
from logitgui.report.ratios import has_odds_ratios
from logitgui.report.sections.section import Chapter, Medium, Section, SectionContext
from logitgui.report.sentences import describe_coefficient, describe_strongest_coefficient
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.model.increments import IncrementsForm
from logitgui.ui.fit.model.views import CoefficientsView, EffectSummaryView, ForestView, ModelView
from logitgui.ui.fit.page import FitPage
from logitgui.ui.fit.section_view import (
    SectionWidget,
    ViewSelector,
    build_section_content,
    get_widget_factory,
)
from logitgui.ui.widgets.controls import CheckBox
from logitgui.ui.widgets.factories import create_row
from logitgui.ui.widgets.form import Form
from logitgui.ui.widgets.views import ViewStack

type _ViewKey = Callable[[], ModelView] | Section[Any]

_VIEWS: dict[_ViewKey, str] = {
    EffectSummaryView: "Summary",
    CoefficientsView: "Coefficients",
    ForestView: "Forest plot",
}


class ModelPage(FitPage):
    def __init__(self, controller: AnalysisController) -> None:
        super().__init__(controller)
        self._selected_view: _ViewKey = EffectSummaryView
        self._views = ViewStack()
        self._views.get_view(CoefficientsView).table.row_selected.connect(self._explain_coefficient)
        self._effect_table = self._views.get_view(EffectSummaryView).table
        self._effect_table.row_selected.connect(self._explain_effect)
        crude_form = Form(self.workspace.fit, horizontal=True)
        tooltip = "Also fit each predictor alone, on the same rows."
        crude_form.bind_field("include_crude", CheckBox("Crude beside adjusted"), tooltip)
        self._effect_table.heading_row.insertWidget(1, crude_form)
        self._selector = ViewSelector(_VIEWS, Chapter.MODEL)
        self._selector.edited.connect(self._select_view)
        self._increments_form = IncrementsForm(controller)
        self.results.body.addLayout(create_row(self._selector, None, self._increments_form))
        self.results.body.addWidget(self._views, 1)

    def get_options(self) -> object:
        state = self.workspace.fit.state
        return self._selected_view, state.increments, state.include_crude

    def _select_view(self, view: _ViewKey) -> None:
        self._selected_view = view
        self.update_from_project()

    def show_analysis(self, analysis: Analysis) -> None:
        context = SectionContext(analysis, self.workspace.fit.state.build_request(), Medium.WINDOW)
        increments = context.request.increments
        selected = self._selector.resolve_view(self._selected_view, context)
        view: ModelView | SectionWidget
        if isinstance(selected, Section) and selected.view:
            view = self._views.get_view(get_widget_factory(selected.view))
            progress_label, uses_increments = selected.view.progress_label, selected.view.uses_increments
        else:
            view = self._views.get_view(selected)
            progress_label, uses_increments = "Computing the intervals", True
        self._increments_form.setVisible(uses_increments and has_odds_ratios(analysis))

        def compute_content() -> Any:
            content: tuple[Any, ...] = (
                view.build_content(analysis, context.request)
                if isinstance(view, ModelView)
                else (build_section_content(selected, context),)
            )
            has_crude = context.request.include_crude and isinstance(view, EffectSummaryView)
            crude_notices = compute_crude_estimates(analysis).notices if has_crude else ()
            return (
                describe_strongest_coefficient(analysis, increments),
                build_model_metrics(analysis),
                [*collect_notices(analysis), *crude_notices],
                content,
            )

        def show_result(result: Any) -> None:
            headline, metrics, notices, content = result
            is_section = isinstance(selected, Section)
            self.results.show_headline((is_section and content[0].headline) or headline)
            self.results.show_metrics(metrics)
            self.results.show_notices(notices)
            view.show_content(*content)
            self._views.show_only(view)

        self.results.compute_async(progress_label, compute_content, show_result)

    def _explain_effect(self, index: int) -> None:
        analysis, contrast = self.controller.analysis, self._effect_table.forest.content.rows[index].contrast
        if analysis and contrast and not self.results.is_stale:
            increments = self.workspace.fit.state.increments
            self.results.show_headline(describe_coefficient(analysis, contrast, increments))

    def _explain_coefficient(self, index: int) -> None:
        analysis = self.controller.analysis
        if analysis and not self.results.is_stale:
            coefficient = compute_contrasts(analysis)[index]
            self.results.show_headline(
                describe_coefficient(analysis, coefficient, self.workspace.fit.state.increments)
            )
