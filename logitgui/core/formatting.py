"""Locale-independent formatting of numbers and lists."""

import math
from collections.abc import Sequence
from decimal import Decimal

MINUS = "−"
UNDEFINED = "undefined"
MAX_SAFE_INTEGER = 2**53 - 1  # Above this, different integers round to the same float64.
MIN_LONG_INTEGER = 10**15  # A spreadsheet keeps only 15 significant digits.


def _add_sign(text: str, value: float, plus: bool) -> str:
    if not text.strip("0.,"):  # Rounded to zero: "−0.00" would mislead.
        return text
    return (MINUS if value < 0 else "+" if plus else "") + text


def format_fixed(value: float, decimals: int = 2, *, plus: bool = False) -> str:
    """Format `value` with `decimals` decimals and thousands separators: −1,234.50."""
    if math.isnan(value):
        return UNDEFINED
    if math.isfinite(value) and abs(value) >= 1e15:
        return format_number(value, plus=plus)
    return _add_sign("∞" if math.isinf(value) else f"{abs(value):,.{decimals}f}", value, plus)


def format_number(value: float, digits: int = 3, *, plus: bool = False) -> str:
    """Format `value` with at least `digits` significant digits: 0.0123, 1.20, 1,234, 3.00e−9."""
    if value == 0 or not math.isfinite(value):
        return format_fixed(value, 0, plus=plus)
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    if -5 < int(exponent) < 9:
        return format_fixed(value, max(0, digits - 1 - int(exponent)), plus=plus)
    return _add_sign(f"{mantissa}e{int(exponent)}".replace("-", MINUS), value, plus)


def format_exact(value: float) -> str:
    """Format `value` for an input field, without padding or rounding noise: 2, 0.25, -1.5e-07."""
    if MIN_LONG_INTEGER <= abs(value) <= MAX_SAFE_INTEGER:
        return f"{value:.0f}"
    return f"{value + 0.0:.15g}"


def format_lossless(value: float, decimals: int = 0) -> str:
    """Return the shortest text that parses back to `value`, zero-padded to `decimals` decimal digits."""
    text = repr(float(value)).removesuffix(".0")
    if not decimals:
        return text
    whole, _, fraction = (f"{Decimal(text):f}" if "e" in text else text).partition(".")
    return f"{whole}.{fraction:0<{decimals}}"


def format_percent(fraction: float, decimals: int = 1, *, plus: bool = False) -> str:
    """Format `fraction` as a percentage that never rounds to a false 0% or 100%."""
    if not math.isfinite(fraction):
        return format_fixed(fraction, plus=plus)
    resolution = 10.0**-decimals
    if not plus and 0 < 100 * fraction < resolution / 2:
        return f"< {format_fixed(resolution, decimals)}%"
    if not plus and 0 < 100 * (1 - fraction) <= resolution / 2:
        return f"> {format_fixed(100 - resolution, decimals)}%"
    return f"{format_fixed(100 * fraction, decimals, plus=plus)}%"


def format_input_percent(fraction: float) -> str:
    """Format `fraction` as a percentage for an input field: 10%, 12.5%."""
    return f"{100 * fraction:.6g}%"


def format_p_value(p: float) -> str:
    """Format `p` for a table: 0.042 or < 0.001."""
    return "< 0.001" if p < 0.001 else format_fixed(p, 3)


def format_named_value(name: str, value_text: str) -> str:
    """Join `name` and `value_text`, adding "=" where needed: p = 0.042, p < 0.001 or p undefined."""
    has_operator = value_text.startswith(("<", ">", UNDEFINED))
    return f"{name} {value_text}" if has_operator else f"{name} = {value_text}"


def format_p_phrase(p: float) -> str:
    """Format `p` for a sentence: p = 0.042."""
    return format_named_value("p", format_p_value(p))


def format_count(amount: float, noun: str = "", plural: str = "") -> str:
    """Format `amount`, which may be fractional, with its `noun`: 1 row, 1,200 rows, 2.5 cases."""
    text = format_fixed(amount, 0 if math.isclose(amount, round(amount), abs_tol=1e-6) else 1)
    return f"{text} {noun if amount == 1 else plural or noun + 's'}" if noun else text


def format_list(names: Sequence[str], max_items: int = 6) -> str:
    """Join `names` for a sentence, truncating after `max_items`: a, b and c; or a, b and 12 more."""
    items = list(names)
    if len(items) > max_items + 1:
        items[max_items:] = [f"{len(names) - max_items:,} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def quote_name(name: str) -> str:
    """Enclose `name` in typographic quotes."""
    return f"“{name}”"
