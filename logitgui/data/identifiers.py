"""Recognize whole numbers that label rows or groups rather than measure them."""

import re

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.data.table import Column, NumericColumn

# Doses and days also run 1, 2, 3, so a name like these overrides the values.
_QUANTITY_WORDS = re.compile(
    r"age|amount|area|assets?|balance|budget|bytes|cap|children|conc|concentration|cost|count|cycle|date|debt"
    r"|days?|depth|distance|dos(e|age)|duration|epoch|gdp|goals|height|hours?|income|kids|length|level|load"
    r"|minutes?|months?|num|paid|parity|period|pop|population|pressure|price|profit|quantity|rank|rate|revenue"
    r"|round|salary|sales|score|seconds?|size|speed|spend|step|temp|temperature|time|timestamp|total|trial"
    r"|turnover|usd|eur|gbp|value|views|visits|volume|wage|weeks?|weight|width|years?"
)
_VARIABLE_NAME = re.compile(r"[a-z]\d*")  # As in a textbook: x, t, x2.
_IDENTIFIER_WORDS = re.compile(
    r"(tele)?phone|tel|mobile|fax|mrn|seqn|ssn|nhs|zip|(zip|post|bar)code|postal|isbn|ean|upc|sku|[gpu]u?id"
)
_MIN_ROW_COUNT = 20
_MIN_DISTINCT_FRACTION = 0.95
_SAMPLE_SIZE = 10_000
_YEAR_RANGE = 1800, 2100
_MAX_CODE_COUNT = 9


def _has_word(name: str, words: re.Pattern[str]) -> bool:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return any(map(words.fullmatch, re.findall(r"[^\W\d_]+", spaced)))


def _sample_whole_numbers(column: Column) -> Floats | None:
    """Return the first values of `column`, or None unless they are enough non-negative whole numbers."""
    if not isinstance(column, NumericColumn) or column.is_date:
        return None
    head = column.values[:_SAMPLE_SIZE]
    values: Floats = head[~np.isnan(head)]
    return None if len(values) < _MIN_ROW_COUNT or values.min() < 0 or (values % 1).any() else values


def is_serial_number(column: Column) -> bool:
    """Return whether `column` holds row counters or fixed-width numbers, such as telephone numbers."""
    if (values := _sample_whole_numbers(column)) is None:
        return False
    distinct_count, low, high = len(np.unique(values)), values.min(), values.max()
    if _has_word(column.name, _QUANTITY_WORDS) or _VARIABLE_NAME.fullmatch(column.name):
        return False
    if _has_word(column.name, _IDENTIFIER_WORDS) and high >= 1000 and distinct_count >= _MIN_ROW_COUNT:
        return True
    if (
        distinct_count < _MIN_DISTINCT_FRACTION * len(values)
        or _YEAR_RANGE[0] <= low <= high <= _YEAR_RANGE[1]
    ):
        return False
    if high - low < 2 * distinct_count:  # Measurements this dense would repeat.
        return True
    if (values % 10 == 0).mean() > 0.5:  # Rounded, as amounts are.
        return False
    digit_count = len(f"{low:.0f}")
    if digit_count != len(f"{high:.0f}"):
        return False
    is_issued_in_order = digit_count >= 4 and (np.diff(values) > 0).all() and high - low < low / 2
    return bool(is_issued_in_order or digit_count >= 9 or (digit_count >= 7 and _is_uniform(values)))


def _is_uniform(values: Floats) -> bool:
    """Apply the Kolmogorov-Smirnov test at the 0.1% level, over the range of `values`."""
    fractions = (np.sort(values) - values.min()) / np.ptp(values)
    return bool(np.abs(fractions - np.linspace(0, 1, len(values))).max() < 1.95 / np.sqrt(len(values)))


def has_category_codes(column: Column) -> bool:
    """Return whether `column` holds 3 to 9 small whole numbers that do not look like a count or a measure."""
    if (values := _sample_whole_numbers(column)) is None:
        return False
    codes, counts = np.unique(values, return_counts=True)
    if not 3 <= len(codes) <= _MAX_CODE_COUNT:
        return False
    if column.level_labels:
        return True
    is_count = codes[0] == 0 and counts[-1] < counts.max() / 10  # Counts start at 0 and tail off.
    is_small = codes[0] <= 1 and codes[-2] <= _MAX_CODE_COUNT  # The last may be a code such as 99.
    return bool(is_small and not is_count and not _has_word(column.name, _QUANTITY_WORDS))
