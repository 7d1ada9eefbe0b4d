"""The Winnings tab."""

from logitgui.ui.widgets.calculator import CalculatorPages
from logitgui.ui.winnings.backtest import BacktestPage
from logitgui.ui.winnings.game import GamePage
from logitgui.ui.winnings.grid import GridPage
from logitgui.ui.winnings.staking import StakingPage
from logitgui.ui.workspace import TabName, Workspace


class WinningsTab(CalculatorPages):
    def __init__(self, workspace: Workspace) -> None:
        pages = {"Grid": GridPage, "Any game": GamePage, "Staking": StakingPage, "Back-test": BacktestPage}
        super().__init__(workspace, TabName.WINNINGS, pages, get_target_page=lambda: "Staking")
