"""Edits that span the Odds and Winnings tabs, which share the market's rows and the backed outcome."""

from dataclasses import replace

from logitgui.betting.forecast import Forecast
from logitgui.betting.matching import match_rows
from logitgui.betting.offers import InputRows
from logitgui.project.project import Project


def replace_market_rows(project: Project, rows: InputRows) -> Project:
    """Return `project` with the market's `rows`: a name, a price and optionally a price on offer.

    Each probability stays with its outcome or is unpaired.
    """
    offered = ["".join(row[2:]) for row in rows]
    while offered and not offered[-1]:
        offered.pop()
    rows = tuple(row[:2] for row in rows)
    market, bet = replace(project.odds.market, offered=tuple(offered)), project.winnings.bet
    forecast = bet.forecast.remap_rows(match_rows(market.rows, rows))
    if forecast != bet.forecast:  # Undo shows the tab whose state object was replaced.
        project = replace(project, winnings=replace(project.winnings, bet=replace(bet, forecast=forecast)))
    return replace(project, odds=replace(project.odds, market=market.with_rows(rows)))


def back_selected_outcome(project: Project, forecast: Forecast) -> Project:
    """Return `project` with the bet on the market row that is paired with the selected estimate, if any."""
    market = project.odds.market
    for row_index, estimate_index in forecast.resolve_pairs(market.rows).items():
        if estimate_index == forecast.selected_index and row_index >= 0:
            return replace(project, odds=replace(project.odds, market=replace(market, backed=row_index)))
    return project
