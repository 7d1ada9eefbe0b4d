"""The Effects page: predicted probability along a predictor, and average marginal effects."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QSplitter, QWidget

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.project.effects import EffectsState
from logitgui.report.chart import Chart
from logitgui.report.content import TextTable
from logitgui.report.effects import EffectView, build_effect_view
from logitgui.report.margins import build_margins_chart, build_margins_table, format_margins_headline
from logitgui.report.sections.section import Chapter, Medium, Section, SectionContext
from logitgui.ui.document import StateBinding
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.forest import ForestPlot, TableAndForest
from logitgui.ui.fit.page import FitPage
from logitgui.ui.fit.section_view import (
    SectionContent,
    ViewSelector,
    build_section_content,
    get_widget_factory,
)
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.theme import MARGIN, SPACING_SMALL
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.factories import TextLabel, create_column, create_row, wrap_layout
from logitgui.ui.widgets.form import Form
from logitgui.ui.widgets.tables import TableView
from logitgui.ui.widgets.views import ViewStack

_COMBO_BOX_LENGTH = 14
_CURVES, _MARGINS, _FOREST = "Predicted probability", "Marginal effects", "Forest plot"
_create_margins_table = partial(TableAndForest, _MARGINS)
_create_margins_forest = partial(ForestPlot, _MARGINS)


class EffectsPage(FitPage):
    def __init__(self, controller: AnalysisController) -> None:
        super().__init__(controller)
        self._binding: StateBinding[EffectsState] = controller.workspace.fit.bind_child("effects")
        self._selected_view: str | Section[Any] = _CURVES
        self._views = ViewStack()
        self._selector = ViewSelector({name: name for name in (_CURVES, _MARGINS, _FOREST)}, Chapter.EFFECTS)
        self._selector.edited.connect(self._select_view)
        self._options_form = _EffectOptionsForm(self._binding)
        self.results.body.addLayout(create_row(self._selector, None, self._options_form))
        self.results.body.addWidget(self._views, 1)
        self._views.get_view(_CurvesView)

    def get_options(self) -> object:
        return self._selected_view, self._binding.state, self.workspace.fit.state.increments

    def _select_view(self, view: str | Section[Any]) -> None:
        self._selected_view = view
        self.update_from_project()

    def _build_context(self, analysis: Analysis) -> SectionContext:
        return SectionContext(analysis, self.workspace.fit.state.build_request(), Medium.WINDOW)

    def get_unavailable_reason(self, analysis: Analysis) -> str:
        has_sections = self._selector.list_available_sections(self._build_context(analysis))
        return "" if has_sections else analysis.get_unsupported_reason(Capability.PROBABILITIES)

    def show_analysis(self, analysis: Analysis) -> None:
        state, increments = self._binding.state, self.workspace.fit.state.increments
        context, reason = (
            self._build_context(analysis),
            analysis.get_unsupported_reason(Capability.PROBABILITIES),
        )
        selected = self._selector.resolve_view(self._selected_view, context, reason)

        def show_curves(view: EffectView) -> None:
            self._options_form.show_view(analysis, view)
            self._show_view(view.headline, _CurvesView).show_view(view)

        def show_margins(content: tuple[str, TextTable, Chart]) -> None:
            headline, table, chart = content
            if selected == _FOREST:
                self._show_view(headline, _create_margins_forest).show_chart(chart)
            else:
                self._show_view(headline, _create_margins_table).show_table_and_chart(table, chart)

        def show_section(content: SectionContent) -> None:
            self._show_view(content.headline, get_widget_factory(selected.view)).show_content(content)

        if isinstance(selected, Section) and selected.view:
            compute_content = partial(build_section_content, selected, context)
            self.results.compute_async(selected.view.progress_label, compute_content, show_section)
        elif selected == _CURVES:
            self.results.compute_async(
                "Tracing the effect",
                lambda: build_effect_view(analysis, state.predictor, state.split, state.selected_class),
                show_curves,
            )
        else:
            self.results.compute_async(
                "Averaging the effects",
                lambda: (
                    format_margins_headline(analysis, increments),
                    build_margins_table(analysis, increments),
                    build_margins_chart(analysis),
                ),
                show_margins,
            )

    def _show_view[View: QWidget](self, headline: str, factory: Callable[[], View]) -> View:
        self.results.show_headline(headline)
        self.results.show_notices()
        self._options_form.setVisible(factory is _CurvesView)
        self._views.show_only(view := self._views.get_view(factory))
        return view


class _EffectOptionsForm(Form):
    """Displays the options in effect, which are defaults until the user selects others."""

    def __init__(self, binding: StateBinding[EffectsState]) -> None:
        super().__init__(binding, horizontal=True)
        self._predictor = self.add_control(
            ComboBox("Against"), "The predictor along which the probability is drawn."
        )
        self._split = self.add_control(
            ComboBox("Split by"), "A second predictor, with a curve for each of its groups."
        )
        self._class_selector = self.add_control(ComboBox("Class"), "The class whose probability is drawn.")
        self._predictor.edited.connect(
            lambda name: binding.edit_fields("Change the predictor drawn", predictor=name)
        )
        self._split.edited.connect(lambda name: binding.edit_fields("Change the split", split=name))
        self._class_selector.edited.connect(
            lambda name: binding.edit_fields("Change the class drawn", selected_class=name)
        )
        self.set_row_visible(self._class_selector, False)

    def show_view(self, analysis: Analysis, view: EffectView) -> None:
        names = {variable.name: variable.display_name for variable in analysis.design.variables}
        self._predictor.set_options(names)
        self._split.set_options(
            {None: "Nothing"} | {name: label for name, label in names.items() if name != view.predictor}
        )
        self._class_selector.set_options(
            dict(zip(analysis.outcome.classes, analysis.outcome.class_labels, strict=True))
        )
        for combo_box, value in (
            (self._predictor, view.predictor),
            (self._split, view.split),
            (self._class_selector, view.selected_class),
        ):
            combo_box.show_value(value)
            combo_box.setMinimumContentsLength(
                _COMBO_BOX_LENGTH if view.selected_class is None else _COMBO_BOX_LENGTH // 2
            )
        self.set_row_visible(self._split, len(names) > 1)
        self.set_row_visible(self._class_selector, view.selected_class is not None)


class _CurvesView(QSplitter):
    def __init__(self) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=MARGIN)
        self._chart, self._note = ChartView("Predicted probability"), TextLabel(role="muted")
        self._median_level_table, self._predictions = TableView(max_rows=4), TableView()
        self.addWidget(wrap_layout(create_column((self._chart, 1), self._note, gap=SPACING_SMALL)))
        tables = create_column(self._median_level_table, (self._predictions, 1), gap=MARGIN)
        self.addWidget(wrap_layout(tables))
        self.setSizes([540, 460])

    def show_view(self, view: EffectView) -> None:
        self._chart.show_chart(view.chart)
        self._note.set_text(view.note)
        *median_level_tables, predictions = view.tables
        self._predictions.show_table(predictions)
        self._median_level_table.setVisible(bool(median_level_tables))
        for table in median_level_tables:
            self._median_level_table.show_table(table)
