"""State and services shared by the tabs, so that no tab imports another."""

from dataclasses import replace
from enum import StrEnum

from PySide6.QtCore import QObject, Signal

from logitgui.betting.forecast import Forecast
from logitgui.betting.value import ProbabilityEstimate
from logitgui.core.messages import Notice
from logitgui.project.betting import back_selected_outcome
from logitgui.project.fit import FitState
from logitgui.project.odds import OddsState
from logitgui.project.playground import PlaygroundState
from logitgui.project.probability_source import ProbabilitySource, ProbabilitySourceLog
from logitgui.project.winnings import WinningsState
from logitgui.ui.analysis_cache import AnalysisCache
from logitgui.ui.document import Document, StateBinding
from logitgui.ui.tasks import TaskScheduler


class TabName(StrEnum):
    ODDS = "Odds"
    WINNINGS = "Winnings"
    FIT = "Fit"
    PLAYGROUND = "Playground"


class Workspace(QObject):
    tab_requested = Signal(str)
    probability_sent = Signal(str)  # After the named tab has been built and shown.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.document = Document(self)
        self.scheduler = TaskScheduler(self)
        self.analyses = AnalysisCache()
        self.odds = StateBinding[OddsState](self.document, "odds")
        self.winnings = StateBinding[WinningsState](self.document, "winnings")
        self.fit = StateBinding[FitState](self.document, "fit")
        self.playground = StateBinding[PlaygroundState](self.document, "playground")
        self._source_log = ProbabilitySourceLog()
        self.document.resetting.connect(self._source_log.clear_entries)

    def show_tab(self, tab: TabName) -> None:
        self.tab_requested.emit(tab)

    def record_probability_source(self, forecast: Forecast, sender: ProbabilitySource) -> None:
        self._source_log.record_source(forecast, sender, self.document.project)

    def get_outdated_notices(self, estimate: ProbabilityEstimate | None) -> list[Notice]:
        """Return a notice if `estimate` was sent from another tab and its source has changed since."""
        return self._source_log.get_stale_notices(estimate, self.document.project)

    def send_probability(self, forecast: Forecast, tab: TabName) -> None:
        project = back_selected_outcome(self.document.project, forecast)
        if tab is TabName.ODDS:
            project = replace(project, odds=project.odds.with_estimate(forecast))
        else:
            project = replace(project, winnings=project.winnings.with_estimate(forecast))
        self.document.apply_edit(f"Send probability to {tab}", project)
        self.show_tab(tab)
        self.probability_sent.emit(tab)
