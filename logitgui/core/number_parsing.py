"""Parse numbers that are typed or pasted into an input field."""

import math
import re

from logitgui.core.messages import InputError

_NORMALIZATION_TABLE = str.maketrans({"−": "-", "–": "-", "—": "-"} | dict.fromkeys(" \u00a0\u202f'’$€£¥"))
_COMMA_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POINT_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+,\d*")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)


def parse_number(text: str) -> float:
    """Parse 1.85, 1,85, +1,400, 1.400,5 or −3e2. A comma before exactly three digits separates thousands."""
    normalized = text.strip().translate(_NORMALIZATION_TABLE)
    if _COMMA_THOUSANDS.fullmatch(normalized):
        normalized = normalized.replace(",", "")
    elif _POINT_THOUSANDS.fullmatch(normalized):
        normalized = normalized.replace(".", "")
    normalized = normalized.replace(",", ".")
    if not _PLAIN_NUMBER.fullmatch(normalized):
        raise InputError("That is not a number." if normalized else "Enter a number.")
    if math.isinf(value := float(normalized)):
        raise InputError("That number is too large.")
    return value


def parse_integer(text: str) -> int:
    if not (value := parse_number(text)).is_integer():
        raise InputError("Enter a whole number.")
    return int(value)


def parse_probability(text: str) -> float:
    """Parse 55%, 0.55 or 11/20 as a value in [0, 1]. A bare number above 1 is a percentage."""
    text = text.strip()
    if "/" in text:
        numerator, denominator = (parse_number(part) for part in text.split("/", 1))
        if denominator == 0:
            raise InputError("A fraction cannot have a zero denominator.")
        probability = numerator / denominator
    else:
        probability = parse_number(text.removesuffix("%"))
        if text.endswith("%") or probability > 1:
            probability /= 100
    if not 0 <= probability <= 1:
        raise InputError("A probability lies between 0% and 100%.")
    return probability
