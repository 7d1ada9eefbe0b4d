"""The Odds tab."""

from collections.abc import Callable
from functools import partial

from logitgui.betting.offers import is_blank
from logitgui.project.odds import MarketState
from logitgui.ui.odds.combined import HedgePage, ParlayPage
from logitgui.ui.odds.converter import ConverterPage
from logitgui.ui.odds.market import MarketPage
from logitgui.ui.widgets.calculator import Calculator, CalculatorPages
from logitgui.ui.workspace import TabName, Workspace


class OddsTab(CalculatorPages):
    def __init__(self, workspace: Workspace) -> None:
        pages: dict[str, Callable[[Workspace], Calculator]] = {
            "Market": partial(MarketPage, show_converter=lambda: self.show_page("Converter")),
            "Converter": partial(ConverterPage, show_market=lambda: self.show_page("Market")),
            "Parlay": ParlayPage,
            "Hedge": HedgePage,
        }
        super().__init__(workspace, TabName.ODDS, pages, get_target_page=partial(_get_target_page, workspace))


def _get_target_page(workspace: Workspace) -> str:
    """Return the page for a received probability: Market if the user has entered one, else Converter."""
    rows = workspace.odds.state.market.rows
    return "Market" if rows != MarketState().rows and not all(map(is_blank, rows)) else "Converter"
