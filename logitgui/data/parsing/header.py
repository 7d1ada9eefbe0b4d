"""Detect the header among a file's first rows, and give each column a unique name."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise, zip_longest
from statistics import median_high

from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError
from logitgui.data.dataset import NO_HEADER, ReadAlternative, ReadDiagnostic, ReadOptions
from logitgui.data.parsing.cell_kinds import is_label, is_value
from logitgui.data.parsing.header_rows import MAX_HEADER_ROWS, HeaderRows, MergedRange, TextRows
from logitgui.data.parsing.spellings import is_missing_number, normalize_text

HEAD_ROWS = 200
ROW_NAMES = "Row names"
_MAX_SCORED_COLUMNS = 60
_PREVIEW_ROW_COUNT = 30
_MAX_PREAMBLE_ROWS = 12
_YEAR = re.compile(r"(19|20)\d\d")
_UNIT = re.compile(r"[(\[].*[)\]]|[%$€£¥]|°.?|[kcmµ]?[gmsl](/\w+)?|h|min|mmHg|years|days|USD|EUR|GBP", re.I)


@dataclass(frozen=True)
class Header:
    row: int  # Counted from 1, or NO_HEADER.
    titles: tuple[str, ...]  # As written: some may be blank or repeated.
    rows_above_data: int
    diagnostics: tuple[ReadDiagnostic, ...]
    first_rows: tuple[str, ...]
    labels: tuple[str, ...] = ()  # For the first columns; "" where there is none.


def format_row_excerpt(row: Sequence[str]) -> str:
    """Return the non-empty cells of `row` in quotes, truncated to 50 characters."""
    text = ", ".join(filter(None, map(normalize_text, row)))
    return quote_name(text if len(text) <= 50 else text[:49] + "…")


def describe_excluded_rows(row_numbers: Sequence[int], reason: str) -> str:
    """Return a sentence that lists `row_numbers`, counted from 1 in the file, and ends in `reason`."""
    numbers = format_list([str(number) for number in row_numbers])
    subject = f"Row {numbers} was" if len(row_numbers) == 1 else f"Rows {numbers} were"
    return f"{subject} set aside {reason}."


def build_keep_rows_alternative(options: ReadOptions) -> ReadAlternative:
    return ReadAlternative("Keep as data", replace(options, keep_all_rows=True), "--keep-all-rows")


def _is_mostly_values(cells: Sequence[str]) -> bool:
    counts = Counter(cells).items()
    return sum(n if is_value(cell) else -n * (not is_missing_number(cell)) for cell, n in counts) > 0


class _HeaderDetector:
    """Scores the first rows by how well their cells match the columns below them."""

    def __init__(self, rows: TextRows) -> None:
        self.rows = [[cell.strip() for cell in row[:_MAX_SCORED_COLUMNS]] for row in rows]
        self.filled_counts = [sum(map(bool, row)) for row in self.rows]
        sizes = [size for size in self.filled_counts if size]
        self.typical_count = median_high(sizes[len(sizes) // 2 :])
        body = [
            row
            for row, size in zip(self.rows, self.filled_counts, strict=True)
            if 2 * size > self.typical_count
        ]
        columns = list(zip_longest(*body, fillvalue=""))
        self.value_counts = [Counter(filter(None, column)) for column in columns]
        below = [column[len(column) // 2 :] for column in columns]
        self.is_numeric = [_is_mostly_values(cells) for cells in below]
        self.has_repeats = [
            2 * len(value_counts) <= value_counts.total() + 2 and value_counts.total() > 3
            for value_counts in self.value_counts
        ]

    def score_row(self, index: int) -> tuple[int, int]:
        """Return the evidence that row `index` is data, and the evidence that it is a header."""
        data_score = header_score = 0
        columns = zip(self.rows[index], self.is_numeric, self.has_repeats, self.value_counts, strict=False)
        for cell, numeric, repeats, value_counts in columns:
            if cell and numeric:
                data_score += is_value(cell)
                header_score += 3 * is_label(cell)
            elif cell and repeats:
                data_score += value_counts[cell] > 1
                header_score += value_counts[cell] == 1
        return data_score, header_score

    def is_wide(self, index: int) -> bool:
        filled_count, typical_count = self.filled_counts[index], self.typical_count
        lacks_only_first_cell = filled_count == typical_count - 1 > 0 and not self.rows[index][0]
        return filled_count >= max(typical_count / 2, min(2, typical_count)) or lacks_only_first_cell

    def is_data(self, index: int) -> bool:
        data_score, header_score = self.score_row(index)
        min_filled_count = min(self.typical_count, max(3, 0.6 * self.typical_count))
        return self.filled_counts[index] >= min_filled_count and data_score > header_score

    def find_first_data_row(self) -> int:
        """Return the index of the first full data row, after any notes that end at an empty row."""
        start = 0
        for index in range(1, min(_MAX_PREAMBLE_ROWS, len(self.rows) - 1)):
            data_score, header_score = self.score_row(index)
            if (
                not self.filled_counts[index - 1]
                and self.filled_counts[index] >= self.typical_count
                and header_score >= 3
                and not data_score
            ):
                cases_above = sum(map(self.is_data, range(index)))
                if cases_above < len(self.rows) - index - 1 and (not cases_above or self.typical_count <= 2):
                    start = index
        return next(filter(self.is_data, range(start, len(self.rows))), len(self.rows))

    def has_numeric_names(self, index: int) -> bool:
        """Return whether row `index` holds years or question numbers, unlike the values below it."""
        row = self.rows[index]
        numbered = [
            (cell, value_counts)
            for cell, value_counts in zip(row, self.value_counts, strict=False)
            if is_value(cell)
        ]
        if not numbered or not all(cell.isdecimal() for cell, _ in numbered):
            return False
        steps = {int(b) - int(a) for (a, _), (b, _) in pairwise(numbered)}
        if not (all(step > 0 for step in steps) or steps == {-1}):
            return False
        unique_years = (
            [text for text in value_counts.elements() if _YEAR.fullmatch(text)] == [cell]
            for cell, value_counts in numbered
        )
        if sum(unique_years) > len(numbered) / 2 and numbered[0][1].total() > 1:
            return True
        if header_score := self.score_row(index)[1]:
            return header_score + len(steps) > 1
        return (
            len(numbered) > 2
            and steps == {1}
            and any(value_counts[cell] == 1 for cell, value_counts in numbered)
        )

    def is_description_row(self, index: int) -> bool:
        """Return whether row `index` holds units or descriptions rather than a case."""
        row = self.rows[index]
        if sum(map(bool, row)) > 1 and not "".join(row).strip("-–—"):  # No units, or an underline.
            return True
        cells = [cell for cell, numeric in zip(row, self.is_numeric, strict=False) if numeric]
        labels = [cell for cell in cells if cell and is_label(cell)]
        if not labels or any(map(is_value, row)) or self.score_row(index)[0]:
            return False
        return all(map(_UNIT.fullmatch, labels)) or len(set(labels)) == len(cells) > 1

    def find_header_row(self, known_names: Collection[str]) -> tuple[int | None, int]:
        """Return the row index of the header, or None, and that of the first row after any titles."""
        matches = [
            sum(normalize_text(cell) in known_names for cell in row) for row in self.rows if known_names
        ]
        if any(matches):
            index = matches.index(max(matches))
            return index, index + 1
        data_index = self.find_first_data_row()
        if candidates := [index for index in range(data_index) if self.is_wide(index)]:
            index = max(candidates, key=lambda row: (self.score_row(row)[1], len(set(self.rows[row]) - {""})))
            full = [
                row for row in candidates if row < index and self.filled_counts[row] >= self.typical_count
            ]
            if full and not any(self.is_numeric) and all(self.filled_counts[full[0] : index]):
                index = full[0]  # With only text columns, a rare label is too weak to skip rows.
            return index, index + 1
        if data_index == len(self.rows):
            raise InputError("no row looks like a header. Choose the header row.")
        return (data_index, data_index + 1) if self.has_numeric_names(data_index) else (None, data_index)


def find_header(
    rows: TextRows,
    options: ReadOptions,
    known_names: Collection[str],
    merged_ranges: Sequence[MergedRange] = (),
) -> Header:
    """Detect the header in `rows`. `known_names` are the training data's column names."""
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError("it is empty.")
    detector = _HeaderDetector(rows)
    if options.header_row is None:
        index, start = detector.find_header_row(known_names)
    elif not 0 <= options.header_row <= len(rows):
        raise InputError(f"the header row is set to {options.header_row:,}, but it has no such row.")
    else:
        index, start = options.header_row - 1 if options.header_row else None, options.header_row
    is_detected = options.header_row is None
    first_rows = tuple(map(format_row_excerpt, detector.rows[: start + _PREVIEW_ROW_COUNT]))
    if index is None:
        diagnostics = _build_header_diagnostics(detector, None, start, options) if is_detected else []
        return Header(NO_HEADER, (), start, tuple(diagnostics), first_rows)
    normalized = [[*map(normalize_text, row)] for row in rows[: start + MAX_HEADER_ROWS]]
    header_rows = HeaderRows([*normalized, *detector.rows[len(normalized) :]], merged_ranges)
    if is_detected:
        index, start = _extend_header(header_rows, detector, index, known_names)
    diagnostics = _build_header_diagnostics(detector, index, start, options) if is_detected else []
    titles, labels = tuple(normalized[index]), tuple[str, ...]()
    if start > index + 1:
        titles, labels = header_rows.combine_rows(index, start)
        text = f"Rows {index + 1} to {start} were read together as the header."
        flag = f"--header-row {index + 1} --keep-all-rows"
        single_row = replace(options, header_row=index + 1, keep_all_rows=True)
        alternative = ReadAlternative(f"Only row {index + 1} is the header", single_row, flag)
        diagnostics.append(ReadDiagnostic("header-rows", text, (alternative,)))
    while not options.keep_all_rows and start < len(rows) - 1:
        if not (header_rows.is_metadata(start) or header_rows.has_placeholder(start)):
            # A file to score keeps any row that might be a case.
            might_be_case = not header_rows.is_metadata(start + 1) or any(map(is_value, detector.rows[start]))
            if might_be_case and (
                known_names or not (detector.is_description_row(start) or header_rows.is_question_row(start))
            ):
                break
            labels = labels or _extract_labels(rows[start], titles)
        text = f"Row {start + 1} describes the columns and was set aside."
        alternatives, excerpt = (build_keep_rows_alternative(options),), format_row_excerpt(rows[start])
        diagnostics.append(ReadDiagnostic("rows-set-aside", text, alternatives, excerpt=excerpt))
        start += 1
    return Header(index + 1, titles, start, tuple(diagnostics), first_rows, labels)


def _extend_header(
    header_rows: HeaderRows, detector: _HeaderDetector, index: int, known_names: Collection[str]
) -> tuple[int, int]:
    """Return the start and stop indices of the rows that name the columns together with row `index`."""
    last_index = len(detector.rows) - 1
    if not known_names and any(map(header_rows.is_metadata, range(index, min(index + 2, last_index)))):
        # The names come before any description, which may have scored higher.
        while index and detector.filled_counts[index - 1] >= detector.filled_counts[index]:
            index -= 1
    start, stop = index, index + 1
    while stop < last_index and stop - start < MAX_HEADER_ROWS - 1 and header_rows.is_subheading(stop):
        stop += 1
    while start and stop - start < MAX_HEADER_ROWS - 1 and header_rows.is_subheading(start):
        start -= 1
    known = set(known_names)
    match_count = len(known.intersection(header_rows.combine_rows(start, stop)[0]))
    return (
        (start, stop) if match_count >= len(known.intersection(detector.rows[index])) else (index, index + 1)
    )


def _extract_labels(descriptions: Sequence[str], titles: Sequence[str]) -> tuple[str, ...]:
    """Return the column labels in a row of `descriptions`. A row of units, or of one word, has none."""
    labels = [normalize_text(cell) for cell in descriptions]
    distinct = set(labels) - {""}
    if len(distinct) < 2 or 2 * sum(bool(_UNIT.fullmatch(label)) for label in distinct) >= len(distinct):
        return ()
    return tuple("" if label == title else label for label, title in zip(labels, titles, strict=False))


def _build_header_diagnostics(
    detector: _HeaderDetector, index: int | None, start: int, options: ReadOptions
) -> list[ReadDiagnostic]:
    def build_alternatives(label: str, row: int) -> tuple[ReadAlternative]:
        return (ReadAlternative(label, replace(options, header_row=row), f"--header-row {row}"),)

    diagnostics = []
    preamble_rows = [row for row in range(start if index is None else index) if detector.filled_counts[row]]
    if preamble_rows:
        text = describe_excluded_rows([row + 1 for row in preamble_rows], "as text above the table")
        excerpt = format_row_excerpt(detector.rows[preamble_rows[0]])
        diagnostics.append(ReadDiagnostic("rows-set-aside", text, excerpt=excerpt))
    if index is None:
        text = f"Row {start + 1} looks like data, so the columns were named Column 1, Column 2 and so on."
        alternatives = build_alternatives("It is the header", start + 1)
        diagnostics.append(ReadDiagnostic("no-header", text, alternatives))
    elif 2 * sum(map(is_value, detector.rows[index])) >= detector.filled_counts[index]:
        text = f"Row {index + 1} was read as the header, though it holds numbers."
        alternatives = build_alternatives("There is no header", NO_HEADER)
        excerpt = format_row_excerpt(detector.rows[index])
        diagnostics.append(ReadDiagnostic("numeric-header", text, alternatives, excerpt=excerpt))
    return diagnostics


def make_unique_names(titles: Sequence[str]) -> tuple[tuple[str, ...], tuple[ReadDiagnostic, ...]]:
    """Return unique names and diagnostics. Blank `titles` are named by position; duplicates are numbered."""
    used_names, names, renamed = set(titles), dict[str, None](), []
    for index, title in enumerate(titles, 1):
        name = title
        if not title or title in names:
            stem = title or f"Column {index}"
            candidates = (f"{stem} ({n})" if n > 1 else stem for n in count(1))
            name = next(candidate for candidate in candidates if candidate not in used_names)
            used_names.add(name)
            renamed += [quote_name(name)] if title else []
        names[name] = None
    text = f"Columns with duplicate names were renamed to {format_list(renamed)}."
    return tuple(names), (ReadDiagnostic("columns-renamed", text),) if renamed else ()
