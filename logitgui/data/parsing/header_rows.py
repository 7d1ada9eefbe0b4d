"""Headers of several rows: group headings above the names, and descriptions or metadata below them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from logitgui.data.parsing.cell_kinds import is_label, is_value

type TextRows = Sequence[Sequence[str]]

MAX_HEADER_ROWS = 4
_MAX_SCORED_COLUMNS = 60
# The highest accepted probability that a case has an unseen level in every categorical column.
_MAX_COINCIDENCE_PROBABILITY = 1e-3
# A subheading that only says that the column holds the answer to the question above it.
_PLACEHOLDER = re.compile(r"(open-ended )?(response|answer)", re.IGNORECASE)
# A JSON object, or the declaration of a column's type or role.
_METADATA = re.compile(
    r"\{.*:.*\}|[cdst]|continuous|discrete|string|time|text|numeric|nominal|class|meta|ignore|weight|[imw]"
    r"|\w+=\S+",
    re.DOTALL,
)


class MergedRange(NamedTuple):
    """Inclusive indices, counted from 0."""

    first_row: int
    first_column: int
    last_row: int
    last_column: int


class HeaderRows:
    """Classifies the first `rows` of a file, whose cells are normalised, against the rows below them."""

    def __init__(self, rows: TextRows, merged_ranges: Sequence[MergedRange]) -> None:
        self._rows = rows
        self._merged_ranges = [item for item in merged_ranges if item.first_row < len(rows)]

    def _compute_coincidence(self, index: int) -> float:
        """Return the probability that a case looks as unlike the later rows as row `index` does."""
        row = self._rows[index][:_MAX_SCORED_COLUMNS]
        if any(map(is_value, row)):
            return 1
        later_rows = self._rows[index + 1 :]
        if len(later_rows) > 4 * MAX_HEADER_ROWS:  # The next rows may belong to the header too.
            later_rows = later_rows[MAX_HEADER_ROWS - 2 :]
        columns = zip_longest(*(later[:_MAX_SCORED_COLUMNS] for later in later_rows), fillvalue="")
        probability = 1.0
        for cell, column in zip(row, columns, strict=False):
            counts = Counter(filter(None, column))
            if cell and counts[cell] > 1:
                return 1
            if cell and counts and is_label(cell):
                is_numeric = 2 * sum(map(is_value, counts.elements())) > counts.total()
                # The Good-Turing estimate of a new level, or of a word among numbers.
                rare_count = sum(n == 1 and not (is_numeric and is_value(text)) for text, n in counts.items())
                probability *= (rare_count + 1) / (counts.total() + 1)
        return probability

    def is_metadata(self, index: int) -> bool:
        """Return whether row `index` declares the types or roles of the columns to another program."""
        cells = list(filter(None, self._rows[index]))
        match_count = sum(bool(_METADATA.fullmatch(cell)) for cell in cells)
        lists_levels = all(" " in cell or _METADATA.fullmatch(cell) for cell in cells)
        return 0 < len(cells) <= 2 * match_count and lists_levels and self._compute_coincidence(index) < 0.5

    def has_placeholder(self, index: int) -> bool:
        return any(map(_PLACEHOLDER.fullmatch, self._rows[index])) and self._compute_coincidence(index) < 1

    def is_question_row(self, index: int) -> bool:
        """Return whether row `index` has a description of each column, such as the text of a question."""
        cells = list(filter(None, self._rows[index]))
        is_full = len(cells) >= sum(map(bool, self._rows[index - 1])) - 1
        if not (is_full and (any(" " in cell for cell in cells) or len(set(cells)) == 1)):
            return False
        return self._compute_coincidence(index) < _MAX_COINCIDENCE_PROBABILITY

    def is_subheading(self, index: int) -> bool:
        """Return whether row `index` and the row above it name the columns only together."""
        upper, lower = self._rows[index - 1], self._rows[index]
        headings = list(filter(None, upper))
        if not any(lower) or any(heading.endswith(":") for heading in headings) or self.is_metadata(index):
            return False
        is_merged = any(
            item.first_row == index - 1 and item.last_column - item.first_column + 1 < sum(map(bool, lower))
            for item in self._merged_ranges
        )
        if not (is_merged or (len(headings) > 1 and any(map(is_label, headings)))):
            return False
        if self.has_placeholder(index):
            return True
        pairs = [pair for pair in zip_longest(upper, lower, fillvalue="") if any(pair)]
        upper_names, lower_names = ({pair[side] for pair in pairs} - {""} for side in (0, 1))
        # An empty first cell is an untitled column of row names, not part of a group.
        upper_is_complete = len(upper_names) + (not pairs[0][0]) >= len(pairs)
        if upper_is_complete or (len(lower_names) == len(pairs) and not is_merged):
            return False
        return self._compute_coincidence(index) < 0.05 or self._has_period_names(index)

    def _has_period_names(self, index: int) -> bool:
        """Return whether row `index` holds only years that are absent from the rows below it."""
        cells = {column: cell for column, cell in enumerate(self._rows[index]) if cell}
        return all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells.values()) and not any(
            re.fullmatch(r"(19|20)\d\d", row[column])
            for row in self._rows[index + 1 : index + 4]
            for column in cells
            if column < len(row)
        )

    def _spread_headings(self, index: int, width: int) -> list[str]:
        """Return row `index` with each heading repeated over the columns of its group."""
        headings = [*self._rows[index], *[""] * width][:width]
        if ranges := [item for item in self._merged_ranges if item.first_row == index]:
            for item in ranges:
                for column in range(item.first_column, min(item.last_column + 1, width)):
                    headings[column] = headings[item.first_column]
            return headings
        lower = [*self._rows[index + 1], *[""] * width]
        for column in range(1, width):
            if lower[column] and lower[column - 1] and not headings[column]:
                headings[column] = headings[column - 1]
        return headings

    def combine_rows(self, start: int, stop: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the titles and labels that rows `start` to `stop` (exclusive) give the columns.

        A title is the lowest heading if that is unique. Otherwise it includes the headings above.
        """
        width = max(map(len, self._rows[start:stop]))
        rows = [
            *(self._spread_headings(index, width) for index in range(start, stop - 1)),
            self._rows[stop - 1],
        ]
        paths = [
            [cell for cell in dict.fromkeys(column) if cell and not _PLACEHOLDER.fullmatch(cell)]
            or list(filter(None, column))[:1]
            for column in zip_longest(*rows, fillvalue="")
        ]
        counts = Counter(path[-1] for path in paths if path)
        titles = tuple(
            path[-1] if path and counts[path[-1]] == 1 and not is_value(path[-1]) else " ".join(path)
            for path in paths
        )
        labels = (
            "" if " ".join(path) == title else ": ".join(path)
            for path, title in zip(paths, titles, strict=True)
        )
        return titles, tuple(labels)
