"""A market's margin and fair prices, and the user's edge in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from logitgui.betting.formats import PriceFormat
from logitgui.betting.market import Book, MarginMethod
from logitgui.betting.offers import Offer
from logitgui.betting.price import Price
from logitgui.betting.value import RELATIVE_TOLERANCE, ProbabilityEstimate, compute_edge
from logitgui.core.arrays import Floats
from logitgui.core.formatting import format_fixed, format_list, format_number
from logitgui.core.messages import Notice
from logitgui.report.betting.text import (
    CalculatorSummary,
    build_edge_metric,
    build_price_cell,
    build_uncertainty_notices,
    describe_edge,
    describe_estimate,
    format_money,
    format_percentage,
    format_signed_money,
    format_signed_percentage,
)
from logitgui.report.content import Cell, ColumnHeading, Metric, TextTable, build_number_cell

_METHOD_DESCRIPTIONS = {
    MarginMethod.PROPORTIONAL: "Divides every implied probability by their total.",
    MarginMethod.ADDITIVE: "Takes an equal part of the margin from every outcome.",
    MarginMethod.ODDS_RATIO: "Divides every outcome's odds by the same number.",
    MarginMethod.POWER: "Raises every implied probability to the same power.",
    MarginMethod.SHIN: "Assumes that the margin guards against bettors with inside knowledge.",
}
_NO_SOLUTION_REASONS = {
    MarginMethod.ADDITIVE: "The additive method gives a negative probability here, so it has no answer.",
    MarginMethod.SHIN: "Shin's method has no answer for a book under 100%.",
}
_OUTCOME_HEADING = ColumnHeading("Outcome", numeric=False)
_METHOD_HEADINGS = [_OUTCOME_HEADING, *(ColumnHeading(*method) for method in _METHOD_DESCRIPTIONS.items())]
_NO_SOLUTION_TEXT = "no answer"
_RATIO_NOTE = "An outcome's ratio is its implied probability divided by that of all the others."


@dataclass(frozen=True)
class MarketReport:
    """`backed_index` is the index in `offers` of the outcome that `estimate` and `stake` refer to."""

    offers: Sequence[Offer]
    backed_index: int
    estimate: ProbabilityEstimate | None
    stake: float

    @cached_property
    def book(self) -> Book:
        return Book.from_prices([offer.price for offer in self.offers])

    @cached_property
    def fair_probabilities(self) -> dict[MarginMethod, Floats | None]:
        return {method: self.book.compute_fair_probabilities(method) for method in MarginMethod}

    @cached_property
    def backed_fair_probabilities(self) -> dict[MarginMethod, float]:
        """The backed outcome's fair probability, for each method that has a solution."""
        return {
            method: float(fair[self.backed_index])
            for method, fair in self.fair_probabilities.items()
            if fair is not None
        }

    def build_summary(self) -> CalculatorSummary:
        book, price = self.book, self.offers[self.backed_index].price
        metrics = [
            Metric("Total implied", format_percentage(book.total), "The sum of the implied probabilities."),
            Metric(
                "Overround",
                format_fixed(100 * book.overround) + "%",
                "The margin: how far that sum is above 100%.",
            ),
            Metric(
                "Hold", format_fixed(100 * book.hold) + "%", "The share of stakes kept from a balanced book."
            ),
        ]
        notices = [self._build_arbitrage_notice()] if book.total < 1 else []
        if self.estimate is None:
            return CalculatorSummary(self._describe_margin(), metrics, notices)
        expected = format_signed_money(self.stake * compute_edge(self.estimate.value, price))
        metrics.append(build_edge_metric(self.estimate, price))
        metrics.append(
            Metric("Expected value", expected, "The average profit of your stake, at your probability.")
        )
        notices += self._build_disagreement_notices(self.estimate)
        notices += build_uncertainty_notices(self.estimate, price)
        return CalculatorSummary(self._describe_edge(self.estimate), metrics, notices)

    def _describe_margin(self) -> str:
        total = self.book.total
        if total == 1:
            return "These prices are fair: they imply exactly 100%."
        if total < 1:
            return f"These prices imply only {format_percentage(total)}: an arbitrage, or a missing outcome."
        name = self.offers[self.backed_index].name
        low, high = (
            format_percentage(extreme(self.backed_fair_probabilities.values())) for extreme in (min, max)
        )
        fair = low if low == high else f"{low} to {high}"
        return (
            f"The overround, or margin, is {format_percentage(self.book.overround)}. "
            f"The methods below give {name} a fair chance of {fair}."
        )

    def _describe_edge(self, estimate: ProbabilityEstimate) -> str:
        offer = self.offers[self.backed_index]
        verdict = describe_edge(estimate, offer.price)
        break_even_text = format_percentage(offer.price.probability)
        return (
            f"{offer} {verdict}: it breaks even at {break_even_text}, and your probability is "
            f"{describe_estimate(estimate)}."
        )

    def _build_arbitrage_notice(self) -> Notice:
        return Notice(
            "arbitrage",
            "The probabilities sum to under 100%: an arbitrage or a missing outcome. If no outcome is "
            f"missing, the stake split below makes {format_money(self.stake * self.book.arbitrage_profit)} "
            f"({format_percentage(self.book.arbitrage_profit)}) on {format_money(self.stake)}, whichever "
            f"wins.",
        )

    def _build_disagreement_notices(self, estimate: ProbabilityEstimate) -> list[Notice]:
        above = [
            method
            for method, fair in self.backed_fair_probabilities.items()
            if estimate.value - fair > RELATIVE_TOLERANCE
        ]
        not_above = [method for method in self.backed_fair_probabilities if method not in above]
        if not (above and not_above):
            return []
        text = (
            "Whether you rate this outcome above the market depends on the method: "
            f"yes by {format_list(above)}, no by {format_list(not_above)}."
        )
        return [Notice("method-dependent", text)]

    def build_implied_table(self) -> TextTable:
        book = self.book
        columns: dict[ColumnHeading, Sequence[Cell]] = {
            _OUTCOME_HEADING: [offer.name for offer in self.offers],
            ColumnHeading("Price", "As it was typed."): [offer.text for offer in self.offers],
            ColumnHeading("Read as", "The format that the price was taken to be in."): [
                offer.price_format for offer in self.offers
            ],
            ColumnHeading("Decimal", "What a stake of 1 returns."): [
                build_price_cell(offer.price, PriceFormat.DECIMAL) for offer in self.offers
            ],
            ColumnHeading("Implied", "The probability at which the price breaks even."): [
                build_number_cell(implied, format_percentage) for implied in book.implied
            ],
            ColumnHeading("Ratio", "The implied probability over that of the other outcomes together."): [
                build_number_cell(ratio, format_fixed if ratio >= 0.1 else format_number)
                for ratio in book.ratios
            ],
        }
        if book.total < 1:
            split = ColumnHeading("Stake split", "Stakes that return the same whichever outcome wins.")
            columns[split] = [
                build_number_cell(self.stake * fraction, format_money) for fraction in book.stake_fractions
            ]
        return TextTable.from_columns("Implied probabilities", columns, _RATIO_NOTE)

    def build_fair_probability_table(self) -> TextTable:
        note = " ".join(
            _NO_SOLUTION_REASONS[method] for method, fair in self.fair_probabilities.items() if fair is None
        )
        return self._build_method_table(
            "Fair probabilities", lambda fair, _: build_number_cell(fair, format_percentage), note
        )

    def build_fair_price_table(self) -> TextTable:
        def build_cell(fair: float, price_format: PriceFormat) -> Cell:
            display_format = PriceFormat.DECIMAL if price_format is PriceFormat.PROBABILITY else price_format
            return build_price_cell(Price.from_probability(fair), display_format)

        return self._build_method_table("Fair prices", build_cell)

    def _build_method_table(
        self, title: str, build_cell: Callable[[float, PriceFormat], Cell], note: str = ""
    ) -> TextTable:
        rows = [
            [
                offer.name,
                *(
                    _NO_SOLUTION_TEXT if fair is None else build_cell(float(fair[index]), offer.price_format)
                    for fair in self.fair_probabilities.values()
                ),
            ]
            for index, offer in enumerate(self.offers)
        ]
        return TextTable(title, _METHOD_HEADINGS, rows, note, bold_rows=frozenset({self.backed_index}))

    def build_edge_table(self, estimate: ProbabilityEstimate) -> TextTable:
        differences = {
            method: build_number_cell(estimate.value - fair, format_signed_percentage)
            for method, fair in self.backed_fair_probabilities.items()
        }
        cells = [differences.get(method, _NO_SOLUTION_TEXT) for method in MarginMethod]
        row = [self.offers[self.backed_index].name, *cells]
        return TextTable("Your probability less the fair one", _METHOD_HEADINGS, [row])
