"""Probabilities by outcome, and the price that each one is paired with."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from logitgui.betting.matching import match_names
from logitgui.betting.offers import InputRows, iterate_named_rows
from logitgui.betting.value import ProbabilityEstimate
from logitgui.core.invariants import check_invariant

# A price index is the index of a market row, or this value for a price typed on the Staking page.
CUSTOM_PRICE_INDEX = -1


@dataclass(frozen=True)
class OutcomeEstimate:
    name: str  # Compared with the market's row names: "1".
    label: str  # Displayed: "ill = 1".
    probability: ProbabilityEstimate
    price_indexes: tuple[int, ...] = ()  # Explicit pairings: at most one market row, and the custom price.
    is_example: bool = False


@dataclass(frozen=True)
class Forecast:
    """Estimates for mutually exclusive outcomes. `selected_index` is the one that the sender displayed."""

    estimates: tuple[OutcomeEstimate, ...] = ()
    selected_index: int = 0

    def __post_init__(self) -> None:
        is_in_range = 0 <= self.selected_index < max(len(self.estimates), 1)
        check_invariant(is_in_range, f"selected_index {self.selected_index} is out of range")

    @property
    def selected_probability(self) -> ProbabilityEstimate | None:
        return self.estimates[self.selected_index].probability if self.estimates else None

    def resolve_pairs(self, rows: InputRows) -> dict[int, int]:
        """Return the estimate index for each paired price index. An explicit pairing overrides a name."""
        names = [estimate.name for estimate in self.estimates]
        by_name = {
            row_index: index
            for row_index, index in match_names([row[0] for row in rows], names).items()
            if set(self.estimates[index].price_indexes) <= {CUSTOM_PRICE_INDEX}
        }
        return by_name | {
            price_index: index
            for index, estimate in enumerate(self.estimates)
            for price_index in estimate.price_indexes
        }

    def get_probability(self, rows: InputRows, price_index: int) -> ProbabilityEstimate | None:
        """Return the probability that is paired with `price_index`, if any."""
        index = self.resolve_pairs(rows).get(price_index)
        return None if index is None else self.estimates[index].probability

    def pair_price(self, price_index: int, estimate_index: int | None) -> Self:
        """Return a copy in which only `estimate_index` is explicitly paired with `price_index`."""

        def update_indexes(index: int, current: tuple[int, ...]) -> Iterable[int]:
            others = [paired_index for paired_index in current if paired_index != price_index]
            if index != estimate_index:
                return others
            retained = [other for other in others if CUSTOM_PRICE_INDEX in (other, price_index)]
            return [*retained, price_index]

        return self._replace_indexes(
            update_indexes(index, estimate.price_indexes) for index, estimate in enumerate(self.estimates)
        )

    def with_probability(
        self, rows: InputRows, price_index: int, probability: ProbabilityEstimate | None
    ) -> Forecast:
        """Return a copy with `probability` for the outcome at `price_index`. None deletes that estimate."""
        index = self.resolve_pairs(rows).get(price_index)
        estimates = list(self.estimates)
        if index is not None and probability:
            estimates[index] = replace(estimates[index], probability=probability, is_example=False)
        elif index is not None:
            del estimates[index]
            return Forecast(tuple(estimates), max(self.selected_index - (index <= self.selected_index), 0))
        elif probability:
            estimates.append(create_row_estimate(rows, price_index, probability))
        return Forecast(tuple(estimates), self.selected_index)

    def remap_rows(self, new_indexes: Mapping[int, int]) -> Self:
        """Return a copy whose pairings follow `new_indexes` (old row to new row). Others are dropped."""
        mapping = {CUSTOM_PRICE_INDEX: CUSTOM_PRICE_INDEX, **new_indexes}
        return self._replace_indexes(
            [mapping[price_index] for price_index in estimate.price_indexes if price_index in mapping]
            for estimate in self.estimates
        )

    def drop_unpaired_examples(self, rows: InputRows) -> Forecast:
        """Return the forecast without example estimates whose outcome is no longer in `rows`."""
        paired = self.resolve_pairs(rows).values()
        retained = tuple(
            estimate
            for index, estimate in enumerate(self.estimates)
            if index in paired or not estimate.is_example
        )
        return self if retained == self.estimates else Forecast(retained)

    def _replace_indexes(self, price_indexes: Iterable[Iterable[int]]) -> Self:
        pairs = zip(self.estimates, price_indexes, strict=True)
        return replace(self, estimates=tuple(replace(item, price_indexes=tuple(new)) for item, new in pairs))


def create_row_estimate(
    rows: InputRows, price_index: int, probability: ProbabilityEstimate
) -> OutcomeEstimate:
    """Return an estimate that is paired with `price_index` and named after its row, if it has one."""
    label = next((name for index, name, _ in iterate_named_rows(rows) if index == price_index), None)
    name = rows[price_index][0].strip() if label else ""
    return OutcomeEstimate(name, label or "A bet", probability, (price_index,))
