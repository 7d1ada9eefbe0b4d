"""User-entered lists of named outcomes: market prices, parlay legs and game pay-offs."""

from collections.abc import Iterator
from dataclasses import dataclass

from logitgui.betting.formats import PriceFormat
from logitgui.betting.parsing import detect_format, parse_offer
from logitgui.betting.pasting import MAX_LIST_ROWS
from logitgui.betting.price import Price
from logitgui.core.formatting import MINUS, quote_name
from logitgui.core.invariants import check_invariant
from logitgui.core.messages import InputError

# Raw input: each row is a name followed by its values. Blank rows are ignored.
type InputRows = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Offer:
    name: str
    text: str  # The raw input, because a rounded price differs from the offered one.
    price_format: PriceFormat
    price: Price

    @property
    def portable_text(self) -> str:
        """Text that parses to this price without its market or format as context."""
        if detect_format(self.text) is self.price_format:
            return self.text
        return repr(round(self.price.decimal, 12))

    def __str__(self) -> str:
        return f"{self.name} at {self.text}"


def _normalize_minus(text: str) -> str:
    """Replace a leading hyphen with a minus sign, as in computed prices. The dash in 5-2 is unchanged."""
    return MINUS + text[1:] if text.startswith("-") else text


def parse_single_offer(text: str) -> Offer:
    return Offer("A bet", _normalize_minus(text), detect_format(text), parse_offer(text))


def check_rows(rows: InputRows, width: int) -> None:
    check_invariant(len(rows) <= MAX_LIST_ROWS, f"rows must have at most {MAX_LIST_ROWS} entries")
    check_invariant(all(len(row) == width for row in rows), f"each row must have {width} cells")


def is_blank(row: tuple[str, ...]) -> bool:
    return not "".join(row).strip()


def iterate_named_rows(rows: InputRows, noun: str = "Outcome") -> Iterator[tuple[int, str, list[str]]]:
    """Yield the index, name and values of each non-blank row. Unnamed rows are numbered after `noun`."""
    for index, row in enumerate(rows):
        if not is_blank(row):
            name, *values = map(str.strip, row)
            yield index, name or f"{noun} {index + 1}", values


def parse_offers(
    rows: InputRows, price_format: PriceFormat | None = None, noun: str = "Outcome"
) -> dict[int, Offer]:
    """Parse `rows` into offers keyed by row index. If `price_format` is None, detect it for each row."""
    context_prices = [row[1] for row in rows]
    offers = {}
    for index, name, (text, *_) in iterate_named_rows(rows, noun):
        row_format = price_format or detect_format(text, context_prices)
        try:
            offers[index] = Offer(name, _normalize_minus(text), row_format, parse_offer(text, row_format))
        except InputError as error:
            raise InputError(f"The price of {quote_name(name)} cannot be used. {error}") from error
    return offers
