"""The Checks page: the status of every check, and the verdict, chart and table of the selected one."""

from functools import partial

from PySide6.QtWidgets import QSplitter

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.checks.linearity import check_linearity
from logitgui.analysis.checks.status import CheckStatus
from logitgui.core.messages import Notice
from logitgui.report.chart import Chart
from logitgui.report.checks import (
    CHECKS,
    CheckReport,
    format_checks_headline,
    influence,
    linearity,
    run_all_checks,
)
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.page import FitPage
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.theme import MARGIN
from logitgui.ui.widgets.controls import SegmentedControl
from logitgui.ui.widgets.factories import TextLabel, create_column, create_row, set_role, wrap_layout
from logitgui.ui.widgets.notices import NoticeList
from logitgui.ui.widgets.tables import TableView

_STATUS_SYMBOLS = {
    CheckStatus.GOOD: "✓",
    CheckStatus.CAUTION: "▲",
    CheckStatus.PROBLEM: "✕",
    CheckStatus.NOT_CHECKED: "–",
}
_BORDERLINE_SYMBOL = "○"
_SEVERITY_ORDER = (CheckStatus.PROBLEM, CheckStatus.CAUTION, CheckStatus.GOOD, CheckStatus.NOT_CHECKED)
_HINTS = {
    linearity.NAME: "Click a predictor to see its shape.",
    influence.NAME: "Click a row or a point to see its values.",
}


class ChecksPage(FitPage):
    """Opens on the most severe check, and stays on one that the user has selected or acted on."""

    def __init__(self, controller: AnalysisController) -> None:
        super().__init__(controller)
        self._selected_name: str | None = None
        self._displayed_name = ""
        self._displayed_analysis: Analysis | None = None
        self._selector = SegmentedControl("Check", {name: name for name in CHECKS})
        self._verdict, self._advice = TextLabel(), NoticeList()
        self._chart = ChartView("Picture of the check")
        self._table, self._row_table = TableView(), TableView()
        self._hint = TextLabel(role="muted")
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=MARGIN)
        self._splitter.addWidget(self._chart)
        tables = create_column((self._table, 1), self._hint, (self._row_table, 1))
        self._splitter.addWidget(wrap_layout(tables))
        self._splitter.setSizes([560, 440])
        parts = create_row(self._selector, None), self._verdict, self._advice, (self._splitter, 1000), None
        self.results.body.addLayout(create_column(*parts))
        self._row_table.hide()
        self._selector.edited.connect(self._select_check)
        self._advice.fix_selected.connect(self._keep_selection)
        self._advice.fix_selected.connect(controller.apply_fix)
        self._table.row_selected.connect(self._show_detail)
        self._table.row_activated.connect(self._show_detail)
        self._chart.point_clicked.connect(self._on_point_clicked)

    def get_options(self) -> object:
        return self._selected_name

    def _select_check(self, name: str) -> None:
        self._selected_name = name
        self.update_from_project()

    def _keep_selection(self) -> None:
        self._selected_name = self._displayed_name

    def show_analysis(self, analysis: Analysis) -> None:
        self._displayed_analysis = None
        self.results.compute_async(
            "Checking the model", partial(run_all_checks, analysis), partial(self._show_checks, analysis)
        )

    def _show_checks(self, analysis: Analysis, checks: tuple[CheckReport, ...]) -> None:
        self.results.show_headline(format_checks_headline(checks))
        self.results.show_notices()
        by_name = {check.name: check for check in checks}
        for button, name in zip(self._selector.buttons, CHECKS, strict=True):
            button.setVisible(name in by_name)
            if (candidate := by_name.get(name)) is None:
                continue
            symbol = _BORDERLINE_SYMBOL if candidate.is_borderline else _STATUS_SYMBOLS[candidate.status]
            button.setText(f"{symbol} {candidate.name}")
            button.setToolTip(candidate.status_name)
            button.setAccessibleDescription(candidate.status_name)
            set_role(button, f"check-{'borderline' if candidate.is_borderline else candidate.status}")
        selected = [check for check in checks if check.name == self._selected_name]
        check = min(selected or checks, key=lambda candidate: _SEVERITY_ORDER.index(candidate.status))
        self._displayed_name, self._displayed_analysis = check.name, analysis
        self._selector.show_value(check.name)
        self._verdict.setText(check.verdict)
        advice = [Notice("advice", check.advice, tuple(check.fixes))] if check.advice else []
        self._advice.show_notices(advice)
        self._splitter.setVisible(check.chart is not None)
        self._hint.set_text(_HINTS.get(check.name, ""))
        self._row_table.setVisible(check.name == influence.NAME)
        if check.chart and check.table:
            self._chart.show_chart(check.chart)
            self._table.show_table(check.table)
            self._table.grid.clearSelection()
        if check.name == influence.NAME:
            self._show_row(analysis, 0)

    def _show_row(self, analysis: Analysis, index: int) -> None:
        self._chart.show_chart(influence.build_influence_chart(analysis, index))
        self._row_table.show_table(influence.build_row_table(analysis, index))

    def _on_point_clicked(self, mark_index: int, index: int) -> None:
        if self._displayed_name == influence.NAME and mark_index == 0:
            self._table.grid.clearSelection()
            self._table.grid.selectRow(index)
            self._show_detail(index)

    def _show_detail(self, index: int) -> None:
        """Show the values of influential row `index`, or the partial residuals of predictor `index`."""
        analysis = self.controller.analysis
        if analysis is None or self._displayed_analysis is not analysis:
            return
        if self._displayed_name == influence.NAME:
            self._show_row(analysis, index)
        elif self._displayed_name == linearity.NAME:
            task = partial(linearity.build_partial_residual_chart, analysis, check_linearity(analysis)[index])
            self.results.compute_async("Tracing the shape", task, self._show_partial_residuals)

    def _show_partial_residuals(self, chart: Chart) -> None:
        self._chart.show_chart(chart)
        self.results.show_notices()
