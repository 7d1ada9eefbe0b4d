"""Order labels that name ranges of a quantity, such as "<18", "18-34" and "65+"."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_NUMBER = re.compile(
    r"(?P<sign>(?<![\w%])-)?[$€£¥]?"
    r"(?:(?P<grouped>[1-9]\d{0,2}(?:[, ]\d{3})+(?!\d))|(?P<plain>\d+(?:[.,]\d+)?|inf\b))"
    r"(?P<thousands>k\b)?(?:(?:st|nd|rd|th)\b)?"
)
_INTERVAL = re.compile(r"[\[(]([^,;]+)[,;]([^,;]+)[\])]")
_UPPER_BOUND = re.compile(r"[<≤]=?|\b(?:under|below|less|fewer|younger|up to|at most)\b")
_LOWER_BOUND = re.compile(r"[>≥]=?|\+|\b(?:over|above|more|greater|older|at least|plus|up)\b")
_CONNECTIVE = re.compile(r"[-$€£¥]|\b(?:to|and|or|than|from|between|aged?|old|but)\b")
_ZERO_LABELS = frozenset({"none", "never", "zero"})
_DAYS_BY_UNIT = {
    **dict.fromkeys(("minute", "min"), 1 / 1440),
    **dict.fromkeys(("hour", "hr"), 1 / 24),
    "day": 1.0,
    **dict.fromkeys(("week", "wk"), 7.0),
    **dict.fromkeys(("month", "mo"), 30.0),
    **dict.fromkeys(("year", "yr"), 360.0),  # So that 12 months is exactly 1 year.
}


class _Band(NamedTuple):
    low: float
    high: float
    units: frozenset[str] = frozenset()  # Durations are converted to "day".


def rank_bands(labels: Sequence[str]) -> dict[str, int]:
    """Return the rank of each of the lower-case `labels`, or {} unless all are disjoint bands of one unit."""
    bands = {}
    for label in labels:
        if (band := _parse_band(label)) is None:
            return {}
        bands[label] = band
    ordered = sorted(bands, key=lambda label: bands[label][:2])
    has_overlap = any(
        lower.high > upper.low or lower[:2] == upper[:2]
        for lower, upper in pairwise(map(bands.__getitem__, ordered))
    )
    if has_overlap or len({unit for band in bands.values() for unit in band.units}) > 1:
        return {}
    return {label: rank for rank, label in enumerate(ordered)}


def _parse_number(match: re.Match[str]) -> float:
    digits = re.sub("[, ]", "", match["grouped"]) if match["grouped"] else match["plain"].replace(",", ".")
    return float(digits) * (-1 if match["sign"] else 1) * (1000 if match["thousands"] else 1)


def _strip_band_words(text: str) -> str:
    for pattern in (_UPPER_BOUND, _LOWER_BOUND, _CONNECTIVE):
        text = pattern.sub(" ", text)
    return " ".join(word.removesuffix("s") or word for word in text.split())


def _parse_band(label: str) -> _Band | None:
    if label in _ZERO_LABELS:
        return _Band(0, 0)
    label = re.sub("[–—−]", "-", label)
    if interval := _INTERVAL.fullmatch(label):
        label = f"{interval[1]} to {interval[2]}"
    matches = list(_NUMBER.finditer(label))
    if not 1 <= len(matches) <= 2 or _strip_band_words(label[: matches[0].start()]):
        return None
    values = list(map(_parse_number, matches))
    if matches[-1]["thousands"] and not matches[0]["thousands"] and values[0] * 1000 <= values[-1]:
        values[0] *= 1000  # As in "10-20k".
    ends = [*(match.start() for match in matches[1:]), len(label)]
    units = [_strip_band_words(label[match.end() : end]) for match, end in zip(matches, ends, strict=True)]
    units[0] = units[0] or units[-1]
    values = [value * _DAYS_BY_UNIT.get(unit, 1) for value, unit in zip(values, units, strict=True)]
    low, high = values[0], values[-1]
    if len(values) == 1 and _UPPER_BOUND.search(label):
        low = -math.inf if high <= 0 else math.ulp(0)  # Above a band of exactly 0.
    elif len(values) == 1 and _LOWER_BOUND.search(label):
        high = math.inf
    distinct_units = frozenset("day" if unit in _DAYS_BY_UNIT else unit for unit in units if unit)
    return _Band(low, high, distinct_units) if low <= high else None
