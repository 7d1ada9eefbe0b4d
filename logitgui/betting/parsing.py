"""Parse user-entered prices and amounts."""

import math
import re
from collections.abc import Sequence

from logitgui.betting.formats import PriceFormat
from logitgui.betting.price import MAX_AMOUNT, Price, validate_offer_price
from logitgui.core.formatting import format_fixed
from logitgui.core.messages import InputError
from logitgui.core.number_parsing import parse_number, parse_probability

_EVENS = re.compile(r"ev|evs|evens?|even money|pk|pick(\W?em)?", re.IGNORECASE)
_INFINITY = {"∞": math.inf, "+∞": math.inf, "−∞": -math.inf, "-∞": -math.inf}
_RATIO_MARK = re.compile(r"[:/]|(?<=[\d\s])(?:-?to-?|[-–])(?=[\d\s])", re.IGNORECASE)
_AMERICAN_OR_DECIMAL = re.compile(r"[1-9]\d{2,}(\.\d+)?|[1-9]\d?,\d{3}")
_MIN_AMOUNT = 1e-9
_SIGNS = ("+", "-", "−", "–", "—")
_MAX_LOG_ODDS = 700  # Its exponential is near the largest float.


def parse_price(text: str, price_format: PriceFormat) -> Price:
    """Parse `text` in `price_format`. Displayed limits, such as +∞, are accepted."""
    text = text.strip()
    if _EVENS.fullmatch(text):
        return Price(1, 1)
    match price_format:
        case PriceFormat.PROBABILITY:
            return Price.from_probability(parse_probability(text))
        case PriceFormat.ODDS:
            if "/" in text:
                raise InputError("Write odds in favour as 5:2. A price such as 5/2 is Fractional.")
            return Price(*_parse_ratio(text))
        case PriceFormat.LOG_ODDS:
            return _from_log_odds(_parse_decimal_number(text))
        case PriceFormat.AMERICAN:
            return _from_moneyline(_INFINITY.get(text) or parse_number(text), 100, price_format)
        case PriceFormat.DECIMAL:
            return _from_decimal(_parse_decimal_number(text))
        case PriceFormat.FRACTIONAL:
            return _from_fractional(*_parse_ratio(text))
        case PriceFormat.HONG_KONG:
            return _from_hong_kong(_parse_decimal_number(text))
        case PriceFormat.INDONESIAN:
            return _from_moneyline(_parse_decimal_number(text), 1, price_format)
        case PriceFormat.MALAY:
            return _from_malay(_parse_decimal_number(text))


def detect_format(text: str, context_prices: Sequence[str] = ()) -> PriceFormat:
    """Detect the price format of `text`. An ambiguous 150 or 1,400 takes the format of `context_prices`."""
    text = text.strip()
    if text.endswith("%"):
        return PriceFormat.PROBABILITY
    if (text.startswith(_SIGNS) and "/" not in text) or _EVENS.fullmatch(text):
        return PriceFormat.AMERICAN
    if _RATIO_MARK.search(text):
        return PriceFormat.FRACTIONAL  # An offer of 5:1 is quoted against, like 5/1.
    if not _AMERICAN_OR_DECIMAL.fullmatch(text):
        return PriceFormat.DECIMAL
    others = filter(None, map(str.strip, context_prices))
    unambiguous = (other for other in others if not _AMERICAN_OR_DECIMAL.fullmatch(other))
    context_formats = set(map(detect_format, unambiguous))
    is_american = PriceFormat.DECIMAL not in context_formats and (
        text.isdigit() or PriceFormat.AMERICAN in context_formats
    )
    return PriceFormat.AMERICAN if is_american else PriceFormat.DECIMAL


def parse_offer(text: str, price_format: PriceFormat | None = None) -> Price:
    """Parse a price that can be bet on. If `price_format` is None, detect it."""
    if not text.strip():
        raise InputError("Enter a price, such as −110, 1.91 or 10/11.")
    return validate_offer_price(parse_price(text, price_format or detect_format(text)))


def parse_decimal_price(text: str) -> float:
    return parse_offer(text, PriceFormat.DECIMAL).decimal


def parse_amount(text: str) -> float:
    """Parse a signed amount of money."""
    if abs(amount := parse_number(text)) > MAX_AMOUNT:
        raise InputError(f"The largest amount is {format_fixed(MAX_AMOUNT, 0)}.")
    if 0 < abs(amount) < _MIN_AMOUNT:
        raise InputError(f"The amount {amount:g} is too small. The smallest is {_MIN_AMOUNT:g}.")
    return amount


def parse_stake(text: str) -> float:
    if (stake := parse_amount(text)) < 0:
        raise InputError("A stake cannot be negative.")
    return stake


def _parse_decimal_number(text: str) -> float:
    # Prices often have three decimals and rarely reach a thousand, so 1,952 is 1.952 here.
    has_decimal_comma = text.count(",") == 1 and "." not in text
    return _INFINITY.get(text) or parse_number(text.replace(",", ".") if has_decimal_comma else text)


def _parse_ratio(text: str) -> tuple[float, float]:
    first, second, *_ = [*map(parse_number, _RATIO_MARK.split(text, maxsplit=1)), 1.0]
    if first < 0 or second < 0:
        raise InputError("A ratio or fraction cannot be negative.")
    if not (first or second):
        raise InputError("At least one side of the ratio must be above zero.")
    return first, second


def _from_profit(profit: float) -> Price:
    return Price(0, 1) if math.isinf(profit) else Price(1, profit)


def _from_log_odds(value: float) -> Price:
    if _MAX_LOG_ODDS < abs(value) < math.inf:
        raise InputError(f"Log-odds beyond ±{_MAX_LOG_ODDS} are not supported.")
    return Price.from_log_odds(value)


def _from_moneyline(value: float, unit: int, price_format: PriceFormat) -> Price:
    if abs(value) < unit:
        raise InputError(f"{price_format} odds are −{unit} or lower, or +{unit} or higher.")
    price = _from_profit(abs(value) / unit)
    return price if value > 0 else price.opposite


def _from_decimal(value: float) -> Price:
    if value <= 1:
        raise InputError("Decimal odds must exceed 1.")
    return _from_profit(value - 1)


def _from_fractional(numerator: float, denominator: float) -> Price:
    if denominator == 0:
        raise InputError("A fraction cannot have a zero denominator.")
    if numerator == 0:
        raise InputError("Fractional odds must exceed 0.")
    return Price(denominator, numerator)


def _from_hong_kong(value: float) -> Price:
    if value <= 0:
        raise InputError("Hong Kong odds must exceed 0.")
    return _from_profit(value)


def _from_malay(value: float) -> Price:
    if not 0 < abs(value) <= 1:
        raise InputError("Malay odds lie between −1 and +1, and are not 0.")
    return Price(1, value) if value > 0 else Price(-value, 1)
