"""Classify a single cell as a value or a label."""

from logitgui.data.parsing.dates import is_date
from logitgui.data.parsing.notations import has_numeric_notation
from logitgui.data.parsing.numerals import classify_number
from logitgui.data.parsing.spellings import is_missing_number


def is_value(text: str) -> bool:
    """Return whether `text` is a number, a date, a duration or a fraction."""
    return bool(classify_number(text).marks) or is_date(text) or has_numeric_notation(text)


def is_label(text: str) -> bool:
    """Return whether `text` is neither a value nor a missing-value token."""
    return not is_value(text) and not is_missing_number(text)
