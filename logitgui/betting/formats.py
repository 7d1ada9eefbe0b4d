"""Price formats and their display. Only the displayed text is rounded, never the price."""

import math
from enum import StrEnum
from fractions import Fraction

from logitgui.betting.price import Price
from logitgui.core.formatting import format_fixed, format_number


class PriceFormat(StrEnum):
    PROBABILITY = "Probability"
    ODDS = "Odds"
    LOG_ODDS = "Log-odds"
    AMERICAN = "American"
    DECIMAL = "Decimal"
    FRACTIONAL = "Fractional"
    HONG_KONG = "Hong Kong"
    INDONESIAN = "Indonesian"
    MALAY = "Malay"


_MAX_SIMPLE_DENOMINATOR = 20  # The largest that bookmakers commonly use.
_MAX_DECIMALS = 12


def to_number(price: Price, price_format: PriceFormat) -> float:
    """Return the unrounded value of `price` in `price_format`."""
    if price_format in (PriceFormat.FRACTIONAL, PriceFormat.HONG_KONG):
        return price.profit
    return float(getattr(price, price_format.name.lower()))


def format_price(price: Price, price_format: PriceFormat) -> str:
    match price_format:
        case PriceFormat.PROBABILITY:
            return _format_percentage(price)
        case PriceFormat.ODDS:
            return _format_odds(price)
        case PriceFormat.LOG_ODDS:
            return format_fixed(price.log_odds, 2, plus=True)
        case PriceFormat.AMERICAN:
            return format_fixed(price.american, 0, plus=True).replace(",", "")
        case PriceFormat.DECIMAL:
            return _format_decimal(price.decimal, price.profit)
        case PriceFormat.FRACTIONAL:
            return _format_fractional(price.profit)
        case PriceFormat.HONG_KONG:
            return _format_decimal(price.profit, price.profit)
        case PriceFormat.INDONESIAN:
            return _format_decimal(price.indonesian, 1, plus=True)
        case PriceFormat.MALAY:
            return _format_decimal(price.malay, abs(price.malay), plus=True)


def _format_decimal(value: float, gap: float, *, plus: bool = False) -> str:
    """Format `value` with two decimals, or more to show `gap`, its distance from the format's limit."""
    decimals = 2 - math.floor(math.log10(gap)) if 0 < gap < 1 else 2
    if decimals > _MAX_DECIMALS:
        return format_number(value, plus=plus) if abs(value) < 1 else f"> {value:.0f}"
    while decimals > 2 and round(value, decimals) == round(value, decimals - 1):
        decimals -= 1
    return format_fixed(value, decimals, plus=plus).replace(",", "")  # In a price, a comma is a decimal mark.


def _format_percentage(price: Price) -> str:
    percentage, complement = 100 * price.probability, 100 * price.opposite.probability
    if 0 < complement < 1e-9:
        return "> 99.999999999%"
    return _format_decimal(percentage, min(percentage, complement)).removesuffix(".00") + "%"


def _find_exact_fraction(value: float, max_denominator: int) -> Fraction | None:
    if not 0 < value < 1e9:
        return None
    fraction = Fraction(value).limit_denominator(max_denominator)
    return fraction if math.isclose(fraction, value, rel_tol=1e-11) else None


def _format_unit_ratio(value: float, separator: str) -> str:
    """Format `value` as a ratio whose smaller side is 1: 1.80:1 or 1/250."""
    larger = max(value, 1 / value) if value else math.inf
    term = "1" if math.isinf(larger) else format_number(larger).replace(",", "")
    sides = (term, "0" if math.isinf(larger) else "1")
    return separator.join(sides if value >= 1 else reversed(sides))


def _format_odds(price: Price) -> str:
    exact = _find_exact_fraction(price.odds, 100)
    if exact and min(exact.numerator, exact.denominator) <= _MAX_SIMPLE_DENOMINATOR:
        return f"{exact.numerator}:{exact.denominator}"
    return _format_unit_ratio(price.odds, ":")


def _format_fractional(profit: float) -> str:
    fraction = _find_bookmaker_fraction(profit) if 0.01 <= round(profit, 9) < 1000 else None
    return f"{fraction.numerator}/{fraction.denominator}" if fraction else _format_unit_ratio(profit, "/")


def _find_bookmaker_fraction(profit: float) -> Fraction:
    exact = _find_exact_fraction(profit, 200)
    if exact is None:  # The simplest fraction within half a per cent.
        candidates = (Fraction(round(profit * denominator), denominator) for denominator in range(1, 10_001))
        return next(candidate for candidate in candidates if math.isclose(candidate, profit, rel_tol=0.005))
    if exact.denominator > _MAX_SIMPLE_DENOMINATOR and 100 % exact.denominator == 0:
        # A price of two decimals is usually a rounded fraction: 1.91 stands for 10/11.
        for denominator in range(1, _MAX_SIMPLE_DENOMINATOR + 1):
            candidate = Fraction(round(profit * denominator), denominator)
            if abs(candidate - exact) <= Fraction(1, 200):
                return candidate
    return exact
