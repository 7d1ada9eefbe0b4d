"""Split text into rows of cells, and detect the separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
lazy from _csv import Reader

from logitgui.data.dataset import SEPARATORS
from logitgui.data.parsing.cell_kinds import is_label, is_value
from logitgui.data.parsing.header import HEAD_ROWS

csv.field_size_limit(2**31 - 1)
END_OF_FILE = b"\x1a"  # Left by old Windows programs.
_NO_SEPARATOR = "\x1f"


class UnclosedQuoteError(Exception):
    def __init__(self, rows_before: int) -> None:
        self.rows_before = rows_before


@dataclass(frozen=True)
class Dialect:
    separator: str | None  # None for a single column.
    padded: bool = False  # Spaces come between a separator and an opening quote.

    @property
    def delimiter(self) -> str:
        return self.separator or _NO_SEPARATOR

    def create_reader(self, lines: list[str], *, strict: bool = False) -> Reader:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self.padded, strict=strict)

    def iterate_rows(self, text: str) -> Iterator[list[str]]:
        """Yield the rows of `text`. Raise UnclosedQuoteError for a quote that is never closed."""
        lines = split_lines(text)
        reader, start = self.create_reader(lines), 0
        for rows_before, row in enumerate(reader):
            if reader.line_num > start + 1 or reader.line_num == len(lines):
                row_lines = lines[start : reader.line_num]
                if len(row_lines) > 1 or row_lines[0].count('"') % 2:
                    try:
                        next(self.create_reader(row_lines, strict=True))
                    except csv.Error:
                        raise UnclosedQuoteError(rows_before) from None
            start = reader.line_num
            yield row


@dataclass(frozen=True)
class RowLayout:
    """The dialect and cell counts of the data rows."""

    dialect: Dialect
    width: int  # The table's column count.
    length: int  # Cells in a typical row, including any after a trailing separator.
    named_count: int  # The columns up to the last that has a title.

    def is_uneven(self, row: list[str]) -> bool:
        """Return whether `row` has content in an unexpected number of cells."""
        if len(row) > self.length:
            return any(cell.strip() for cell in row[self.named_count :])
        if len(row) >= self.width or len(row) == self.named_count:
            return any(cell.strip() for cell in row[self.width :])
        return any(cell.strip() for cell in row)


def split_lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def find_modal_length(rows: list[list[str]]) -> int:
    """Return the most frequent cell count of the non-empty `rows`. The larger count wins a tie."""
    lengths = Counter(len(row) for row in rows if any(cell.strip() for cell in row))
    return max(lengths, key=lambda length: (lengths[length], length), default=0)


def detect_dialect(lines: list[str], separator: str | None) -> Dialect:
    padded = separator == " " or any(f'{separator} "' in line for line in lines[:HEAD_ROWS])
    return Dialect(separator, padded)


def detect_separator(lines: list[str]) -> str | None:
    """Return the separator that gives the most rows of equal length, or None for a single column.

    A comma loses ties because it also occurs in numbers. Unconsumed quotes lower the score, because they
    enclose cells only under the correct separator.
    """
    best_separator, best_score = None, 0.0
    for separator in SEPARATORS.values():
        if separator == " " and best_separator:
            break
        reader = detect_dialect(lines, separator).create_reader(lines)
        rows = [row for row in islice(reader, HEAD_ROWS) if any(row)]
        length = find_modal_length([row for row in rows if len(row) > 1])
        matching_rows = [row for row in rows if len(row) == length]
        has_short_header = length > 2 and any(len(row) == length - 1 for row in rows[:5])
        score = len(matching_rows) + has_short_header - sum('"' in "".join(row) for row in matching_rows) / 2
        if matching_rows and score > best_score and _is_table(separator, rows, matching_rows):
            best_separator, best_score = separator, score
    return best_separator


def _is_table(separator: str, rows: list[list[str]], matching_rows: list[list[str]]) -> bool:
    """Return whether `rows` have several columns, rather than one whose cells contain commas or spaces."""
    if separator == " ":
        has_full_header = len(rows[0]) >= max(2, len(matching_rows[0]) - 1)
        all_rows_match = has_full_header and len(matching_rows) >= len(rows) - 1
        return all_rows_match and any(map(is_value, matching_rows[-1]))
    if separator == "," and len(rows[0]) == 1 and is_label(rows[0][0]):
        cells = [",".join(row) for row in rows[1:]]
        if not re.search(r"\s.*\s", rows[0][0]) and all(not is_label(cell) for cell in cells):
            return False
    return len(matching_rows) > 1 or len(rows) == 1 or 2 * len(matching_rows) >= len(rows)
