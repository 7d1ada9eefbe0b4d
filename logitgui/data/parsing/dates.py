"""Parse dates and timestamps into days since 1970-01-01."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.core.messages import InputError
from logitgui.core.progress import iterate_chunks

FIRST_SHORT_YEAR = 1940

_EPOCH = datetime(1970, 1, 1)
_SECONDS_PER_DAY = 86_400
# Hard-coded, because the standard library's names depend on the locale.
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: n for n, name in enumerate(_MONTH_NAMES.split(), 1) for end in (3, 4, None)}
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DATE_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)([-/])(?P<second>\d\d?)\2{_YEAR}",
        r"(?P<first>\d\d?)\. ?(?P<second>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<first>\d\d)\.(?P<second>\d\d)\.(?P<year>\d\d)",  # Padded, or 1.2.10 would be a date.
        rf"{_WEEKDAY}{_DAY}\.?[- /]?(?P<month>[a-z]+)[.,]?[- /]?{_YEAR}",
        rf"{_WEEKDAY}(?P<month>[a-z]+)\.?[- /]{_DAY},?[- /]{_YEAR}",
        r"(?P<month>[a-z]+)[- ](?P<year>\d{4})",
        r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)",
    )
]
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:|$)")
_PLAIN_ISO = re.compile(r"[1-9]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?Z?)?", re.ASCII)
# Timestamps are split at the colon after the hour: each half has few distinct values, so it caches well.
_DAY_AND_HOUR = re.compile(r"(?P<day>.*?)(?:,? |t)(?P<hour>\d\d?)")
_AFTER_HOUR = re.compile(
    r"(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r" ?(?P<meridiem>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<hours>[-+]\d\d):?(?P<minutes>\d\d))?"
)
_NO_DATE = (math.nan, math.nan)
_MAX_TEXT_LENGTH = 60


def _to_epoch_days(year: int, month: int, day: int) -> float:
    try:
        return date(year, month, day).toordinal() - _EPOCH.toordinal()
    except ValueError:
        return math.nan


def _normalize_text(text: str) -> str:
    return " ".join(text.lower().split())


def _match_date_parts(text: str) -> dict[str, str]:
    text = _normalize_text(text)
    return next((match.groupdict() for pattern in _DATE_PATTERNS if (match := pattern.fullmatch(text))), {})


@lru_cache(maxsize=1 << 16)
def _parse_day(text: str) -> tuple[float, float]:
    if not (parts := _match_date_parts(text)):
        return _NO_DATE
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year = FIRST_SHORT_YEAR + (year - FIRST_SHORT_YEAR) % 100
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        return _to_epoch_days(year, second, first), _to_epoch_days(year, first, second)
    month = int(parts["month"]) if parts["month"].isdigit() else _MONTHS.get(parts["month"], 0)
    days = _to_epoch_days(year, month, int(parts.get("day", 1)))
    return days, days


def _split_timestamp(text: str) -> tuple[str, str, str]:
    start, colon, rest = text.partition(":")
    if colon and start[-4:].isdigit():  # SAS puts a colon after the year too.
        return f"{start} {rest}".partition(":")
    return start, colon, rest


@lru_cache(maxsize=1 << 16)
def _parse_day_and_hour(text: str) -> tuple[tuple[float, float], int]:
    match = _DAY_AND_HOUR.fullmatch(_normalize_text(text))
    return (_parse_day(match["day"]), int(match["hour"])) if match else (_NO_DATE, 0)


@lru_cache(maxsize=1 << 14)
def _parse_after_hour(text: str) -> tuple[float, str | None]:
    """Return the seconds to add to the hour to get UTC, and "am", "pm" or None."""
    if not (match := _AFTER_HOUR.fullmatch(_normalize_text(text))):
        return math.nan, None
    minutes = int(match["minute"])
    if match["hours"]:
        minutes -= 60 * int(match["hours"]) + int(match["hours"][0] + match["minutes"])
    return 60 * minutes + float(match["second"] or 0), match["meridiem"]


def parse_date_candidates(text: str) -> tuple[float, float]:
    """Return epoch days for the day-first and the month-first interpretation; NaN where invalid."""
    text = text.strip()
    if len(text) > _MAX_TEXT_LENGTH:
        return _NO_DATE
    if _ISO.match(text):
        try:
            timestamp = datetime.fromisoformat(text)
        except ValueError:
            pass  # It may still be a date with a time such as 9:30 PM.
        else:
            epoch = _EPOCH.replace(tzinfo=UTC) if timestamp.tzinfo else _EPOCH
            days = (timestamp - epoch).total_seconds() / _SECONDS_PER_DAY
            return days, days
    start, colon, rest = _split_timestamp(text)
    if not colon:
        return _parse_day(text)
    (day_first, month_first), hour = _parse_day_and_hour(start)
    seconds, meridiem = _parse_after_hour(rest)
    if meridiem:
        hour = hour % 12 + 12 * (meridiem == "pm")
    day_fraction = (3600 * hour + seconds) / _SECONDS_PER_DAY if hour <= 24 else math.nan
    return day_first + day_fraction, month_first + day_fraction


def parse_date(text: str) -> float:
    """Parse a user-entered date in any supported format. Raise InputError if it is invalid or ambiguous."""
    candidates = {days for days in parse_date_candidates(text) if not math.isnan(days)}
    if len(candidates) != 1:
        raise InputError("Enter a date such as 2024-01-31.")
    return candidates.pop()


def is_date(text: str) -> bool:
    return not all(map(math.isnan, parse_date_candidates(text)))


def has_short_year(text: str) -> bool:
    """Return whether `text` is a date with a two-digit year."""
    start, colon, _ = _split_timestamp(text)
    time_match = _DAY_AND_HOUR.fullmatch(_normalize_text(start)) if colon else None
    return len(_match_date_parts(time_match["day"] if time_match else text).get("year", "")) == 2


def _parse_dates(texts: Sequence[str]) -> Floats:
    """Apply `parse_date_candidates` to `texts`.

    NumPy is faster but accepts "now" and "2024", so it parses only ISO dates.
    """
    if all(map(_PLAIN_ISO.fullmatch, texts)):
        with suppress(ValueError):  # Such as 30 February.
            timestamps = np.array([text.removesuffix("Z") for text in texts], "datetime64[us]")
            return np.column_stack([timestamps.astype(float) / 1e6 / _SECONDS_PER_DAY] * 2)
    return np.array(list(map(parse_date_candidates, texts)), dtype=float)


class ParsedDates:
    """A column's distinct texts, parsed as dates."""

    def __init__(self, texts: Sequence[str]) -> None:
        candidates = np.vstack([np.empty((0, 2)), *map(_parse_dates, iterate_chunks(texts))])
        self._day_first, self._month_first = candidates.T
        valid = ~np.isnan(candidates)
        self.readable = valid[:, 0] | valid[:, 1]
        self.ambiguous = valid[:, 0] & valid[:, 1] & (self._day_first != self._month_first)
        day_first_margin = np.count_nonzero(valid[:, 0]) - np.count_nonzero(valid[:, 1])
        # A day above 12 determines the order. A tie leaves it unknown.
        self.day_first = bool(day_first_margin > 0) if day_first_margin else None

    def get_values(self, day_first: bool) -> Floats:
        """Return epoch days for each text in the given order; NaN where invalid."""
        values: Floats = self._day_first if day_first else self._month_first
        return values
