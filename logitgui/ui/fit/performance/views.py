"""The views of the Performance page: the content of each, and the widget that displays it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from logitgui.analysis.performance import Assessment
from logitgui.project.performance import PerformanceState
from logitgui.report import performance as tables
from logitgui.report import performance_charts as charts
from logitgui.report import risk_model, validation
from logitgui.report.chart import Chart
from logitgui.report.content import TextTable
from logitgui.report.payoffs import build_winnings_chart, describe_winnings
from logitgui.ui.deferred_call import create_deferred_timer
from logitgui.ui.fit.performance.plot import ThresholdPlot
from logitgui.ui.theme import MARGIN
from logitgui.ui.widgets.factories import TextLabel, create_column, create_row
from logitgui.ui.widgets.tables import TableView


class PerformanceContent(NamedTuple):
    charts: Sequence[Chart] = ()
    caption: str = ""
    tables: Sequence[TextTable] = ()


def _build_roc_content(assessment: Assessment, state: PerformanceState) -> PerformanceContent:
    roc = charts.build_roc_chart(assessment, state.threshold)
    calibration = charts.build_calibration_chart(assessment, state.threshold)
    return PerformanceContent([roc, calibration], tables.describe_calibration(assessment.main))


def _build_precision_content(assessment: Assessment, state: PerformanceState) -> PerformanceContent:
    precision = charts.build_precision_recall_chart(assessment, state.threshold)
    lift = charts.build_lift_chart(assessment, state.threshold)
    return PerformanceContent([precision, lift], charts.describe_lift(assessment.main))


def _build_probability_content(assessment: Assessment, state: PerformanceState) -> PerformanceContent:
    distribution = charts.build_distribution_chart(assessment, state.threshold)
    return PerformanceContent([distribution, charts.build_trade_off_chart(assessment, state.threshold)])


def _build_payoff_content(assessment: Assessment, state: PerformanceState) -> PerformanceContent:
    if state.payoffs is None:
        return PerformanceContent(caption="Type a gain or a loss to see the winnings at each threshold.")
    chart = build_winnings_chart(assessment, state.threshold, state.payoffs)
    return PerformanceContent([chart], describe_winnings(assessment, state.threshold, state.payoffs))


def _build_classification_content(assessment: Assessment, state: PerformanceState) -> PerformanceContent:
    main = assessment.main
    report = tables.build_classification_report(main, state.threshold)
    if main.outcome.has_event:
        return PerformanceContent(tables=[report, risk_model.build_gains_table(main)])
    return PerformanceContent(tables=[tables.build_confusion_table(main, state.threshold), report])


def _build_decision_content(assessment: Assessment, state: PerformanceState) -> PerformanceContent:
    calibration = risk_model.build_smooth_calibration_chart(assessment, state.threshold)
    sentences = (
        risk_model.summarize_validation(assessment),
        tables.describe_calibration_limits(assessment.main),
        risk_model.describe_net_benefit(assessment.main, state.threshold),
    )
    decision = risk_model.build_decision_chart(assessment, state.threshold)
    return PerformanceContent([calibration, decision], " ".join(filter(None, sentences)))


def _build_bootstrap_content(assessment: Assessment, state: PerformanceState) -> PerformanceContent:
    main = assessment.main
    assert main.bootstrap is not None
    chart = validation.build_instability_chart(main, main.bootstrap, state.threshold)
    return PerformanceContent([chart], tables=[validation.build_optimism_table(assessment, main.bootstrap)])


def _build_population_content(assessment: Assessment, state: PerformanceState) -> PerformanceContent:
    assert assessment.main.external is not None
    return PerformanceContent(tables=[validation.build_population_table(assessment.main.external)])


def _build_metrics_content(assessment: Assessment, state: PerformanceState) -> PerformanceContent:
    return PerformanceContent(tables=[tables.build_performance_table(assessment, state.threshold)])


DEFAULT_VIEW = "ROC and calibration"
PAYOFFS = "Pay-offs"
_DECISIONS, _BOOTSTRAP, _POPULATIONS = "Decisions", "Optimism", "Populations"
VIEWS: dict[str, Callable[[Assessment, PerformanceState], PerformanceContent]] = {
    DEFAULT_VIEW: _build_roc_content,
    "Precision and lift": _build_precision_content,
    "Probabilities": _build_probability_content,
    _DECISIONS: _build_decision_content,
    PAYOFFS: _build_payoff_content,
    "Classification report": _build_classification_content,
    "All measures": _build_metrics_content,
    _BOOTSTRAP: _build_bootstrap_content,
    _POPULATIONS: _build_population_content,
}


def list_applicable_views(assessment: Assessment) -> list[str]:
    """Return the keys of `VIEWS` that `assessment` has content for."""
    main = assessment.main
    requirements = {
        _DECISIONS: main.outcome.has_event,
        PAYOFFS: main.outcome.has_event,
        _BOOTSTRAP: main.bootstrap,
        _POPULATIONS: main.external,
    }
    return [name for name in VIEWS if requirements.get(name, True)]


def _set_visible_count(widgets: Sequence[QWidget], count: int) -> None:
    for index, widget in enumerate(widgets):
        widget.setVisible(index < count)


class ContentView(QWidget):
    """Up to two plots side by side with a caption, or two tables. `inputs` goes to their left."""

    threshold_moved = Signal(float, object)

    def __init__(self, inputs: QWidget) -> None:
        super().__init__()
        self._tables = [TableView(), TableView()]
        self._caption = TextLabel(role="muted")
        self._plot_row = create_row(inputs, gap=MARGIN)
        self._plot_row.setAlignment(inputs, Qt.AlignmentFlag.AlignLeft)  # Also when no plot is visible.
        self.setLayout(create_column(self._plot_row, *self._tables, self._caption))
        _set_visible_count(self._tables, 0)
        create_deferred_timer(self, lambda: self._plots).start()  # Deferred: as slow as the rest of the page.

    @cached_property
    def _plots(self) -> list[ThresholdPlot]:
        plots = [ThresholdPlot("Plot"), ThresholdPlot("Second plot")]
        for plot in plots:
            plot.hide()
            plot.edited.connect(self.threshold_moved)
            self._plot_row.addWidget(plot, 1)
        return plots

    def show_content(self, content: PerformanceContent, assessment: Assessment, threshold: float) -> None:
        for plot, chart in zip(self._plots, content.charts, strict=False):
            plot.setAccessibleName(chart.title.partition(" (")[0])
            plot.show_threshold_chart(chart, assessment.main, threshold)
        for view, table in zip(self._tables, content.tables, strict=False):
            view.show_table(table)
        _set_visible_count(self._plots, len(content.charts))
        _set_visible_count(self._tables, len(content.tables))
        self._caption.set_text(content.caption)
