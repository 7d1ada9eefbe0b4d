"""Infer a column's type: numbers, dates or categories."""

from dataclasses import dataclass

import numpy as np

from logitgui.core.arrays import Bools
from logitgui.data.dataset import ReadOptions
from logitgui.data.parsing.cells import Cells
from logitgui.data.parsing.dates import ParsedDates, is_date
from logitgui.data.parsing.numerals import ParsedNumbers, classify_number, parse_plain_number
from logitgui.data.parsing.spellings import is_missing_number
from logitgui.data.table import Column, NumericColumn

_SAMPLE_SIZE = 500
_MAX_CATEGORY_VALUES = 10
_MAX_INVALID_TEXTS = 5
_NO_PARSED_NUMBERS = ParsedNumbers((), np.zeros(0, dtype=int))


@dataclass(frozen=True, eq=False)
class InferredColumnType:
    name: str
    cells: Cells
    parsed: ParsedNumbers | ParsedDates | None = None  # None for categories.
    code_example: str | None = None  # A cell, such as 007, that made the column categorical.


def is_declared_categorical(name: str, cells: Cells, options: ReadOptions) -> bool:
    """Return whether the file or `options` make column `name` categorical, whatever its cells hold."""
    keeps_word = any(
        column == name and parse_plain_number(text) is None for column, text in options.not_missing
    )
    return name in options.as_text or (name not in options.as_numbers and (cells.declared or keeps_word))


def infer_column_type(
    name: str, cells: Cells, options: ReadOptions, training_column: Column | None
) -> InferredColumnType:
    """Infer the type of `cells`. If `training_column` is given, use its type."""
    if isinstance(training_column, NumericColumn):
        if training_column.is_date:
            cells = cells.to_text()
            return InferredColumnType(name, cells, ParsedDates(cells.texts))
        return InferredColumnType(name, cells, ParsedNumbers(cells.texts, cells.counts))
    as_numbers = name in options.as_numbers
    if training_column is not None or is_declared_categorical(name, cells, options):
        return InferredColumnType(name, cells.to_text())
    if cells.numbers is not None and not cells.texts:
        return InferredColumnType(name, cells, _NO_PARSED_NUMBERS)
    sample = cells.texts[:: max(1, len(cells.texts) // _SAMPLE_SIZE)]
    sample = [text for text in sample if not is_missing_number(text)]
    looks_like_dates = sum(map(is_date, sample)) > len(sample) / 4
    numeral_count = sum(bool(classify_number(text).marks) for text in sample)
    looks_numeric = cells.numbers is not None or numeral_count > len(sample) / 4
    if looks_numeric or not sample or (as_numbers and not looks_like_dates):
        parsed = ParsedNumbers(cells.texts, cells.counts)
        if as_numbers and not looks_like_dates:
            return InferredColumnType(name, cells, parsed)
        if _is_mostly_readable(parsed.readable, cells) and not _has_group_labels(parsed, cells):
            is_integer = not (parsed.marks["."] or parsed.marks[","])
            if is_integer and (code := _find_code(parsed)):
                return InferredColumnType(name, cells.to_text(), code_example=code)
            return InferredColumnType(name, cells, parsed)
    cells = cells.to_text()
    if looks_like_dates:
        dates = ParsedDates(cells.texts)
        if as_numbers or _is_mostly_readable(dates.readable, cells):
            return InferredColumnType(name, cells, dates)
    return InferredColumnType(name, cells)


def _find_code(parsed: ParsedNumbers) -> str | None:
    """Return a text that a float cannot represent: one with a leading zero, or too many digits."""
    return parsed.find_example(lambda pattern: pattern.is_code) or parsed.find_unsafe_integer()


def find_invalid_codes(readable: Bools, cells: Cells) -> list[int]:
    """Return the codes of texts that are neither `readable` nor missing-value tokens."""
    return [code for code in np.flatnonzero(~readable).tolist() if not is_missing_number(cells.texts[code])]


def _is_mostly_readable(readable: Bools, cells: Cells) -> bool:
    """Return whether the unreadable cells are isolated errors rather than categories."""
    invalid_codes = find_invalid_codes(readable, cells)
    if cells.numbers is not None and not invalid_codes:
        return True
    stored = np.empty(0) if cells.numbers is None else cells.numbers[~np.isnan(cells.numbers)]
    value_count, invalid_count = len(stored) + cells.counts[readable].sum(), cells.counts[invalid_codes].sum()
    distinct_count = np.count_nonzero(readable) + len(np.unique(stored[: 20 * _SAMPLE_SIZE]))
    return bool(
        4 * invalid_count <= value_count
        or (invalid_count <= 2 and invalid_count < value_count)
        or (distinct_count > max(_MAX_CATEGORY_VALUES, 4 * len(invalid_codes)))
        or (len(invalid_codes) <= _MAX_INVALID_TEXTS and distinct_count > _MAX_CATEGORY_VALUES)
    )


def _has_group_labels(parsed: ParsedNumbers, cells: Cells) -> bool:
    """Detect bands such as 50- and 55-, or a few values that all have a unit, such as 5 mg and 10 mg."""
    is_plain = parsed.find_example(lambda pattern: not (pattern.is_measure or pattern.is_open_ended))
    if is_plain or cells.numbers is not None or not parsed.readable.any():
        return False
    return (
        len(cells.texts) <= _MAX_CATEGORY_VALUES
        or parsed.find_example(lambda pattern: pattern.is_open_ended) is not None
    )
