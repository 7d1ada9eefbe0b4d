"""Numbers in other notations: durations, fractions, and scale points with a label.

Each converter moves the texts that it understands into `Cells.numbers`. Type inference then treats the rest
as it does in any numeric column.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logitgui.core.progress import iterate_chunks
from logitgui.data.parsing.cells import Cells
from logitgui.data.parsing.numerals import parse_plain_number
from logitgui.data.parsing.spellings import is_missing_number

_SAMPLE_SIZE = 200
_MAX_SCALE_TEXTS = 200
_DURATION = re.compile(
    r"\s*(?:(?P<days>-?\d{1,6}) days?,? )?(?P<sign>[-−+]?)(?P<first>\d{1,6}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d))?(?:[.,](?P<fraction>\d+))? ?(?:(?P<meridiem>[ap])\.?m\.?)?\s*",
    re.IGNORECASE,
)
_RATIO = re.compile(r"\s*1:[1-9]\d*\s*")  # A dilution, such as 1:40.
# No leading zeros and no years, which 01/20 and 2019/20 have.
_FRACTION = re.compile(r"\s*(?P<sign>-?)(?:(?P<whole>\d{1,6}) )?(0|[1-9]\d{0,2}) ?/ ?([1-9]\d{0,2})\s*")
_EVEN_ODDS = frozenset({"evs", "evens", "even"})
_LABEL = r"(?P<label>[^\W\d_].*?)"
_LABELLED_NUMBERS = [
    re.compile(rf"\s*{pattern}\s*", re.DOTALL)
    for pattern in (
        rf"(?P<number>-?\d{{1,4}})(?:\s+[-–—]\s*|\s*[=:]\s*|[-–—.)]\s+|\s*\n\s*){_LABEL}",
        rf"(?P<number>-?\d{{1,4}})\s*\({_LABEL}\)",
        rf"{_LABEL}\s*\((?P<number>-?\d{{1,4}})\)",
    )
]


def has_numeric_notation(text: str) -> bool:
    """Return whether `text` is a duration, a time of day or a fraction."""
    return bool(_DURATION.fullmatch(text) or _FRACTION.fullmatch(text))


def _sample_texts(cells: Cells) -> list[str]:
    sample = cells.texts[:: max(1, len(cells.texts) // _SAMPLE_SIZE)]
    return [text for text in sample if not is_missing_number(text)]


def _assign_numbers(cells: Cells, values: Sequence[float]) -> Cells:
    """Return `cells` with each text replaced by its entry in `values`, unless that is NaN."""
    numbers = np.append(values, math.nan).take(cells.codes)
    codes = np.where(np.isnan(numbers), cells.codes, -1)
    if cells.numbers is not None:
        numbers = np.where(cells.codes < 0, cells.numbers, numbers)
    return replace(cells, codes=codes, numbers=numbers, decimals=0).take_rows(slice(None))


def find_duration(cells: Cells) -> str | None:
    """Return an example if most of the texts of `cells` are durations or times of day, otherwise None."""
    sample = _sample_texts(cells)
    durations = list(filter(_DURATION.fullmatch, sample))
    if 2 * len(durations) < len(sample) or all(map(_RATIO.fullmatch, durations)):
        return None
    return min(durations, key=lambda text: text.count(":")).strip()


def has_minutes_first(cells: Cells) -> bool:
    """Return whether 12:30 is minutes and seconds here, as among 59:10 and 1:02:45, or beside 12:31.5."""
    matches = list(filter(None, map(_DURATION.fullmatch, _sample_texts(cells))))
    short = [match for match in matches if not match["third"]]
    if any(match["fraction"] for match in short):
        return True
    hours = [int(match["first"]) for match in matches if match["third"]]
    return bool(hours and short) and max(hours) < min(int(match["first"]) for match in short)


def parse_duration(text: str, is_minutes_first: bool) -> float:
    """Return the seconds in a duration, or since midnight in a time of day. NaN for any other `text`."""
    if not (match := _DURATION.fullmatch(text)):
        return math.nan
    first = int(match["first"])
    if meridiem := match["meridiem"]:
        first = first % 12 + 12 * (meridiem in "pP")
    whole_seconds = 60 * first + int(match["second"])
    if match["third"] or not (is_minutes_first or match["fraction"]):
        whole_seconds = 60 * whole_seconds + int(match["third"] or 0)
    seconds = float(f"{whole_seconds}.{match['fraction'] or 0}")
    return 86_400 * int(match["days"] or 0) + (seconds if match["sign"] in "+" else -seconds)


def convert_durations(cells: Cells, is_minutes_first: bool) -> Cells:
    """Return `cells` with durations as seconds. A bare number other than 0 has no unit, so it is invalid."""
    cells = cells.to_text()
    values = [
        0 if parse_plain_number(text) == 0 else parse_duration(text, is_minutes_first)
        for chunk in iterate_chunks(cells.texts)
        for text in chunk
    ]
    cells = _assign_numbers(cells, values)
    texts = [text if parse_plain_number(text) is None else f"{text} (no unit)" for text in cells.texts]
    return replace(cells, texts=texts)


def find_fraction(cells: Cells) -> str | None:
    """Return an example if `cells` hold fractions, and mostly fractions or numbers. Otherwise None."""
    sample = _sample_texts(cells)
    fractions = list(filter(_FRACTION.fullmatch, sample))
    if not fractions:
        return None
    number_count = sum(parse_plain_number(text) is not None for text in sample)
    return fractions[0].strip() if 2 * (len(fractions) + number_count) > len(sample) else None


def _parse_fraction(text: str) -> float:
    if not (match := _FRACTION.fullmatch(text)):
        return 1 if text.strip().lower() in _EVEN_ODDS else math.nan
    value = int(match["whole"] or 0) + int(match[3]) / int(match[4])
    return -value if match["sign"] else value


def convert_fractions(cells: Cells) -> Cells:
    return _assign_numbers(cells, [_parse_fraction(text) for text in cells.texts])


def convert_labelled_numbers(cells: Cells, *, is_numeric: bool) -> Cells:
    """Return `cells` with "1 - Not at all" as 1 and its label in `value_labels`, or `cells` unchanged.

    Unless `is_numeric`, the column must also have bare numbers: otherwise these texts are its categories.
    """
    texts = cells.texts
    if len(texts) > _MAX_SCALE_TEXTS:
        return cells
    values, labels = [math.nan] * len(texts), dict[float, str]()
    for code, text in enumerate(texts):
        if match := next(filter(None, (pattern.fullmatch(text) for pattern in _LABELLED_NUMBERS)), None):
            values[code] = float(match["number"])
            if labels.setdefault(values[code], match["label"]).casefold() != match["label"].casefold():
                return cells  # The number does not identify the answer.
    has_numbers = cells.numbers is not None or any(parse_plain_number(text) is not None for text in texts)
    if not labels or not (is_numeric or has_numbers):
        return cells
    return replace(_assign_numbers(cells, values), value_labels=labels)
