"""Buttons that send every outcome's probability to the Odds or Winnings tab."""

from functools import partial

from PySide6.QtWidgets import QWidget

from logitgui.betting.forecast import Forecast
from logitgui.project.probability_source import ProbabilitySource
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.factories import create_button, create_row
from logitgui.ui.workspace import TabName, Workspace

_TOOLTIPS = {
    TabName.ODDS: "See this probability as a price, and against a market.",
    TabName.WINNINGS: "See the edge, the stake and the range of outcomes at this probability.",
}


class SendProbabilityButtons(QWidget):
    def __init__(
        self, workspace: Workspace, sender: ProbabilitySource, tabs: tuple[TabName, ...] = tuple(_TOOLTIPS)
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._sender = sender
        buttons = [
            create_button(f"Send to {tab}", partial(self._send_to_tab, tab), _TOOLTIPS[tab]) for tab in tabs
        ]
        self.setLayout(create_row(*buttons, gap=SPACING_SMALL))
        self.set_forecast(None)

    def set_forecast(self, forecast: Forecast | None) -> None:
        """Set the forecast that the buttons send. None disables them."""
        self._forecast = forecast
        self.setEnabled(forecast is not None)

    def _send_to_tab(self, tab: TabName) -> None:
        if self._forecast:
            self._workspace.record_probability_source(self._forecast, self._sender)
            self._workspace.send_probability(self._forecast, tab)
