"""Saved state of the Odds tab."""

from dataclasses import dataclass, field, replace
from typing import Self

from logitgui.betting.forecast import Forecast
from logitgui.betting.formats import PriceFormat
from logitgui.betting.market import MarginMethod
from logitgui.betting.market_stakes import BetSide
from logitgui.betting.matching import align_rows, match_rows
from logitgui.betting.offers import InputRows, Offer, check_rows, is_blank, parse_offers
from logitgui.betting.price import Price, check_amounts, check_probabilities
from logitgui.betting.value import ProbabilityEstimate
from logitgui.core.invariants import check_invariant


@dataclass(frozen=True)
class MarketState:
    rows: InputRows = (("Favourite", "−190"), ("Underdog", "+175"))
    price_format: PriceFormat | None = None  # None: detected for each price.
    backed: int = 0  # The row that the user would bet on, here and on the Winnings tab.
    forecast: Forecast = field(default=Forecast())
    stake: float = 100.0
    method: MarginMethod = MarginMethod.PROPORTIONAL
    example_indexes: tuple[int, ...] = (0, 1)  # The rows whose price is still the default.
    offered: tuple[str, ...] = ()  # Another book's price for each row. Trailing blanks are omitted.
    side: BetSide = BetSide.BACK
    commission: float = 0.0
    bankroll: float = 1000.0
    kelly_fraction: float = 0.5
    uses_forecast: bool = False  # Whether stakes follow `forecast` instead of the fair probabilities.

    def __post_init__(self) -> None:
        check_rows(self.rows, 2)
        check_amounts(self.stake, self.bankroll)
        check_probabilities(self.kelly_fraction)
        check_invariant(0 <= self.commission < 1, "commission must be at least 0 and below 1")

    @property
    def rows_with_offered(self) -> InputRows:
        padded = (*self.offered, *[""] * len(self.rows))
        return tuple((*row, text) for row, text in zip(self.rows, padded, strict=False))

    def parse_offered(self) -> dict[int, Offer]:
        """Return the prices on offer by row index. Raise InputError if one is invalid."""
        rows = tuple((name, text) if text.strip() else ("", "") for name, _, text in self.rows_with_offered)
        offers = parse_offers((*rows, *self.rows), self.price_format)  # Both columns decide how 150 is read.
        return {index: offer for index, offer in offers.items() if index < len(rows)}

    def get_paired_probabilities(self) -> list[float] | None:
        """Return the forecast's probability for each filled row, or None unless they make up 100%."""
        pairs = self.forecast.resolve_pairs(self.rows)
        indices = [pairs.get(index) for index, row in enumerate(self.rows) if not is_blank(row)]
        values = [
            None if index is None else self.forecast.estimates[index].probability.value for index in indices
        ]
        known = [value for value in values if value is not None]
        if len(known) == len(values) - 1 == 1:  # The other of two outcomes is the complement.
            return [1 - known[0] if value is None else value for value in values]
        return known if len(known) == len(values) and abs(sum(known) - 1) < 1e-9 else None

    def get_offers(self) -> dict[int, Offer]:
        return parse_offers(self.rows, self.price_format)

    @property
    def backed_index(self) -> int:
        """`backed`, or the first filled row if that one is blank or absent."""
        filled = [index for index, row in enumerate(self.rows) if not is_blank(row)]
        return self.backed if self.backed in filled else min(filled, default=0)

    def with_rows(self, rows: InputRows) -> Self:
        """Return a copy with `rows`. The bet and each pairing follow their outcome to its new index."""
        matched, aligned = match_rows(self.rows, rows), align_rows(self.rows, rows)
        return replace(
            self,
            rows=rows,
            backed=matched.get(self.backed, self.backed),
            forecast=self.forecast.remap_rows(matched),
            example_indexes=tuple(
                new
                for old, new in aligned.items()
                if old in self.example_indexes and rows[new][1] == self.rows[old][1]
            ),
        )


@dataclass(frozen=True)
class ConverterState:
    price: Price = field(default=Price(190, 100))
    stake: float = 100.0
    received: ProbabilityEstimate | None = None  # Applies only until `price` is changed.
    curves: tuple[PriceFormat, ...] = (PriceFormat.ODDS, PriceFormat.LOG_ODDS)  # Empty: the reference table.
    swapped: bool = False

    def __post_init__(self) -> None:
        unsupported = set(self.curves) - {PriceFormat.ODDS, PriceFormat.LOG_ODDS}
        check_invariant(not unsupported, "curves must be odds or log-odds")
        check_amounts(self.stake)

    @property
    def estimate(self) -> ProbabilityEstimate | None:
        unchanged = self.received and Price.from_probability(self.received.value) == self.price
        return self.received if unchanged else None

    def with_estimate(self, estimate: ProbabilityEstimate) -> Self:
        return replace(self, price=Price.from_probability(estimate.value), received=estimate)


@dataclass(frozen=True)
class ParlayState:
    rows: InputRows = (("First leg", "−110", ""), ("Second leg", "−110", ""), ("Third leg", "+150", ""))
    stake: float = 10.0

    def __post_init__(self) -> None:
        check_rows(self.rows, 3)
        check_amounts(self.stake)


@dataclass(frozen=True)
class HedgeState:
    stake: float = 100.0
    taken: str = "+300"
    opposite: str = "−150"

    def __post_init__(self) -> None:
        check_amounts(self.stake)


@dataclass(frozen=True)
class OddsState:
    market: MarketState = MarketState()
    converter: ConverterState = ConverterState()
    parlay: ParlayState = ParlayState()
    hedge: HedgeState = HedgeState()

    def with_estimate(self, forecast: Forecast) -> Self:
        estimate = forecast.selected_probability
        converter = self.converter.with_estimate(estimate) if estimate else self.converter
        return replace(self, converter=converter, market=replace(self.market, forecast=forecast))
