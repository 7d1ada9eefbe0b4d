"""The edge and Kelly stake of each price on offer, and the plot of a market's probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logitgui.betting.market import Book, MarginMethod
from logitgui.betting.market_stakes import BetSide, BetTerms
from logitgui.betting.offers import Offer
from logitgui.betting.staking import compute_kelly_fraction
from logitgui.betting.value import compute_edge
from logitgui.core.arrays import Floats
from logitgui.core.formatting import format_input_percent, format_list
from logitgui.core.messages import Notice
from logitgui.report.betting.text import (
    format_money,
    format_percentage,
    format_signed_money,
    format_signed_percentage,
)
from logitgui.report.chart import Axis, Bars, Chart, ColorRole, Mark, Points, Scale
from logitgui.report.content import Cell, ColumnHeading, TextTable, build_number_cell

_BAR_WIDTH = 0.6


@dataclass(frozen=True, eq=False)
class StakeReport:
    """Each sequence has an item for each outcome. `source` names the origin of `probabilities`."""

    names: Sequence[str]
    probabilities: Floats
    source: str
    offers: Sequence[Offer | None]
    terms: BetTerms
    bankroll: float
    kelly_fraction: float

    @cached_property
    def decimals(self) -> Floats:
        return np.array([offer.price.decimal if offer else math.nan for offer in self.offers])

    @cached_property
    def joint_stakes(self) -> Floats | None:
        fractions = self.terms.compute_joint_kelly(self.probabilities, self.decimals)
        return None if fractions is None else fractions * self.kelly_fraction * self.bankroll

    @cached_property
    def _single_bets(self) -> dict[int, tuple[float, float]]:
        """The edge and the stake of each outcome with an offer, if it were the only bet."""
        bets, is_lay = {}, self.terms.side is BetSide.LAY
        for index, offer in enumerate(self.offers):
            if offer:
                probability = float(1 - self.probabilities[index] if is_lay else self.probabilities[index])
                price = self.terms.compute_net_price(offer.price)
                risk = compute_kelly_fraction(probability, price) * self.kelly_fraction * self.bankroll
                bets[index] = compute_edge(probability, price), risk / offer.price.profit if is_lay else risk
        return bets

    def describe_stakes(self) -> str:
        lead = f"At {self.source}" + (" and after commission" if self.terms.commission else "")
        best = max(self._single_bets, key=self._single_bets.__getitem__)
        edge, is_lay = self._single_bets[best][0], self.terms.side is BetSide.LAY
        if edge <= 0 and (self.joint_stakes is None or not self.joint_stakes.any()):
            return f"{lead}, no {'lay' if is_lay else 'price on offer'} has an edge."
        bet = f"{'laying ' * is_lay}{self.offers[best]}"
        text = f"{lead}, {bet} has the best edge, {format_signed_percentage(edge)}."
        if self.joint_stakes is None or not self.joint_stakes.any():
            return text
        names = format_list([self.names[index] for index in np.flatnonzero(self.joint_stakes).tolist()], 3)
        total = format_money(float(self.joint_stakes.sum()))
        total += " in all" if np.count_nonzero(self.joint_stakes) > 1 else ""
        return f"{text} {'Lay' if is_lay else 'Stake'} {total} on {names}."

    def build_notices(self) -> list[Notice]:
        if self.joint_stakes is None:
            text = (
                "The lay prices imply 100% or more, so laying them all cannot lose and the joint Kelly stake "
                "has no limit. Check that they are an exchange's lay prices."
            )
        elif self.terms.side is BetSide.BACK and (1 / self.decimals).sum() < 1 - 1e-12:
            text = (
                "The prices on offer imply under 100%: an arbitrage, so the joint stakes cover every "
                "outcome. Check that no outcome is missing."
            )
        else:
            return []
        return [Notice("offer-arbitrage", text)]

    def build_table(self) -> TextTable:
        bets, stakes, is_lay = self._single_bets, self.joint_stakes, self.terms.side is BetSide.LAY
        indices = range(len(self.names))

        def build_money_cells(amounts: Floats) -> list[Cell]:
            return [build_number_cell(amounts[i], format_money) if i in bets else "" for i in indices]

        edge_tooltip = f"Expected profit per unit {'of liability' if is_lay else 'staked'}, after commission."
        columns: dict[ColumnHeading, Sequence[Cell]] = {
            ColumnHeading("Outcome", numeric=False): self.names,
            ColumnHeading("Probability", f"From {self.source}."): [
                build_number_cell(value, format_percentage) for value in self.probabilities
            ],
            ColumnHeading("On offer", "The price that you can bet at."): [
                offer.text if offer else "" for offer in self.offers
            ],
            ColumnHeading("Edge", edge_tooltip): [
                build_number_cell(bets[i][0], format_signed_percentage) if i in bets else "" for i in indices
            ],
            ColumnHeading("Stake alone", "The Kelly stake if this is your only bet in the market."): (
                build_money_cells(np.array([bets.get(i, (0, 0))[1] for i in indices]))
            ),
        }
        note = (
            f"Stakes are {format_input_percent(self.kelly_fraction)} of Kelly on a bankroll of "
            f"{format_money(self.bankroll)}."
        )
        if stakes is not None:
            tooltip = "The Kelly stakes for betting on several outcomes of this market at once."
            columns[ColumnHeading("Joint stake", tooltip)] = build_money_cells(stakes)
            if is_lay:
                liability = ColumnHeading("Liability", "What the joint stake pays out if this outcome wins.")
                columns[liability] = build_money_cells(stakes * (self.decimals - 1))
            columns[ColumnHeading("Profit if it wins", "Of all joint stakes, after commission.")] = [
                build_number_cell(profit, format_signed_money)
                for profit in self.terms.compute_profits(stakes, self.decimals)
            ]
            if any(stakes[index] and edge <= 0 for index, (edge, _) in bets.items()):
                note += " A joint stake without an edge hedges the others."
        return TextTable.from_columns("Lay stakes" if is_lay else "Stakes", columns, note)


def build_margin_chart(
    names: Sequence[str], book: Book, fair: Floats | None, method: MarginMethod, offered: Floats
) -> Chart:
    """Plot implied and `fair` probabilities. `offered` holds decimal prices, NaN where there is none."""
    positions = np.arange(len(names), dtype=np.float64)
    # The fair bar is in front, so that the visible part of the implied bar is the margin.
    implied = Bars(positions, book.implied, _BAR_WIDTH, ColorRole.MUTED, "Implied", opacity=0.45)
    marks: list[Mark] = [implied]
    if fair is not None:
        width = _BAR_WIDTH if book.total >= 1 else _BAR_WIDTH / 2
        marks.append(Bars(positions, fair, width, ColorRole.ACCENT, f"Fair ({method})", opacity=0.9))
    if (has_offer := ~np.isnan(offered)).any():
        marks.append(Points(positions[has_offer], 1 / offered[has_offer], ColorRole.FOREGROUND, "On offer"))
    title = f"Margin {format_percentage(book.overround)}"
    return Chart(title, Axis("", names=names), Axis("Probability", Scale.PERCENT), marks)
