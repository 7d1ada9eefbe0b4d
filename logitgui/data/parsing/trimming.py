"""Remove what is not data: empty rows and columns, repeated headers, totals and footnotes."""

import re
from dataclasses import replace

import numpy as np

from logitgui.core.arrays import Bools
from logitgui.core.formatting import format_count
from logitgui.core.messages import InputError
from logitgui.data.dataset import ReadAlternative, ReadDiagnostic, ReadOptions
from logitgui.data.parsing.cell_kinds import is_label, is_value
from logitgui.data.parsing.cells import CellGrid, Cells, find_blank_rows
from logitgui.data.parsing.header import (
    ROW_NAMES,
    build_keep_rows_alternative,
    describe_excluded_rows,
    format_row_excerpt,
    make_unique_names,
)
from logitgui.data.table import NumericColumn, Table

_NO_ROWS_MESSAGE = "it has a header but no rows of data."
_MAX_FOOTER_ROWS = 40
_TOTAL = re.compile(
    r"\W*((grand|sub|overall)[ -]?)?(total[se]?|totaal|totaux|sum(m?a|me)?|gesamt\w*|insgesamt)\b.*",
    re.IGNORECASE,
)
_STATISTIC = re.compile(
    r"(mean|average|avg|median|min|max|sd|std\.? ?dev\.?|count|n|all|mittelwert)\W*", re.I
)
_NOTE = re.compile(
    r"[#*†©`].*|(sources?|notes?|quelle)\b.*|.*:|\(?\d+ (rows?|records?)\b.*", re.I | re.DOTALL
)


def trim_grid(grid: CellGrid, options: ReadOptions, *, keep_gaps: bool) -> CellGrid:
    """Return `grid` without its non-data rows and columns.

    `keep_gaps` keeps interior empty rows, so that results align with the rows of the file.
    """
    if not len(grid.row_numbers):
        raise InputError(_NO_ROWS_MESSAGE)
    if grid.detected.header_row is None:  # The format holds a table and nothing else.
        return _name_columns(grid)
    blank = _find_blank_grid_rows(grid)
    if blank.all():
        raise InputError(_NO_ROWS_MESSAGE)
    end = len(blank) - int(blank[::-1].argmin())
    diagnostics = []
    if not options.keep_all_rows:
        if footer := _find_footer_rows(grid, blank[:end], keep_gaps):
            reason = "as totals or notes" if footer[1:] else "as a total or note"
            diagnostics.append(_diagnose_excluded_rows(grid, footer, reason, options))
            end = footer[0] - int(blank[footer[0] - 1 :: -1].argmin())
        if repeats := _find_repeated_headers(grid):
            reason = "as repeats of the header" if repeats[1:] else "as a repeat of the header"
            diagnostics.append(_diagnose_excluded_rows(grid, repeats, reason, options))
            blank[repeats] = True
            keep_gaps = False
    if not keep_gaps and blank[:end].any():
        grid = grid.take_rows(np.flatnonzero(~blank[:end]), *diagnostics)
    elif end < len(blank):
        grid = grid.take_rows(slice(end), *diagnostics)
    _check_row_lengths(grid, options)
    return _name_columns(grid)


@np.errstate(all="ignore")  # A sum that overflows matches nothing.
def drop_sum_row(grid: CellGrid, table: Table, options: ReadOptions) -> CellGrid | None:
    """Return `grid` without its last row if that row holds the column sums, otherwise None."""
    if grid.detected.header_row is None or options.keep_all_rows or table.row_count < 5:
        return None
    numbers = [column.values for column in table.columns if isinstance(column, NumericColumn)]
    numbers = [values for values in numbers if not np.isnan(values[-1])]
    if not all(np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-6, atol=0) for values in numbers):
        return None
    informative_count = sum(np.count_nonzero(np.nan_to_num(values[:-1])) > 2 for values in numbers)
    if informative_count < (2 if all(grid.get_row_texts(-1)) else 1):
        return None
    diagnostic = _diagnose_excluded_rows(grid, [table.row_count - 1], "as a total", options)
    return grid.take_rows(slice(-1), diagnostic)


def _find_blank_grid_rows(grid: CellGrid) -> Bools:
    blank = find_blank_rows(grid.columns)
    if grid.uneven:  # Such a row may have cells beyond the last column.
        blank &= ~np.isin(grid.row_numbers, list(grid.uneven))
    return blank


def _find_footer_rows(grid: CellGrid, blank: Bools, allow_sparse_cases: bool) -> list[int]:
    """Return the indices of the trailing rows that are totals or notes."""
    footer: list[int] = []
    last_rows = range(len(blank) - 1, max(int(blank.argmin()), len(blank) - _MAX_FOOTER_ROWS), -1)
    gap = next((row for row in last_rows if blank[row]), len(blank))
    for row in last_rows:
        if not blank[row]:
            if not _is_footer(grid, row, row > gap, allow_sparse_cases):
                break
            footer.insert(0, row)
    return footer


def _is_footer(grid: CellGrid, row: int, after_gap: bool, allow_sparse_cases: bool) -> bool:
    cells = grid.get_row_texts(row)
    index = next((index for index, cell in enumerate(cells) if cell), 0)
    label, others, column = cells[index], list(filter(None, cells[index + 1 :])), grid.columns[index]
    if column.codes[row] < 0 or column.counts[column.codes[row]] > 1 or not is_label(label):
        return False
    among_values = _is_value_column(column)
    is_uneven = int(grid.row_numbers[row]) in grid.uneven
    is_sparse = len(others) + 1 < sum(map(bool, grid.names or cells))
    if others and not any(map(is_label, others)):
        if _TOTAL.fullmatch(label) and (len(label.split()) <= 2 or among_values or is_sparse):
            return True
        if _STATISTIC.fullmatch(label) and (
            among_values or after_gap or (is_sparse and not allow_sparse_cases)
        ):
            return True
    if _NOTE.fullmatch(label) and (is_uneven or (is_sparse and len(others) < 2) or after_gap):
        return True
    if others:
        return after_gap and is_uneven and not any(map(is_value, others))
    is_sentence = " " in label and (is_uneven or among_values or len(label.split()) > 3)
    return is_sparse and (after_gap or is_sentence or bool(_TOTAL.fullmatch(label)))


def _is_value_column(column: Cells) -> bool:
    head = [column.get_text(row) for row in range(min(len(column), _MAX_FOOTER_ROWS))]
    return sum(map(is_value, head)) > sum(map(is_label, head))


def _find_repeated_headers(grid: CellGrid) -> list[int]:
    """Return the indices of rows that repeat the header, as in concatenated files."""
    titled = [(name, column) for name, column in zip(grid.names, grid.columns, strict=True) if name]
    if sum(is_label(name) for name, _ in titled) < 2 or not all(column.texts for _, column in titled):
        return []
    matches = np.ones(len(grid.row_numbers), dtype=bool)
    for name, column in titled:
        codes = [code for code, text in enumerate(column.texts) if text.strip("\ufeff ") == name]
        matches &= np.isin(column.codes, codes)
        if not matches.any():
            break
    return [] if matches.all() else np.flatnonzero(matches).tolist()


def _diagnose_excluded_rows(
    grid: CellGrid, rows: list[int], reason: str, options: ReadOptions
) -> ReadDiagnostic:
    text = describe_excluded_rows(grid.row_numbers[rows].tolist(), reason)
    return ReadDiagnostic(
        "rows-set-aside",
        text,
        (build_keep_rows_alternative(options),),
        excerpt=format_row_excerpt(grid.get_row_texts(rows[0])),
    )


def _check_row_lengths(grid: CellGrid, options: ReadOptions) -> None:
    row_numbers = [number for number in grid.uneven if number <= grid.row_numbers[-1]]
    too_long = [number for number in row_numbers if "".join(grid.uneven[number][len(grid.names) :]).strip()]
    if not (row_numbers := too_long if options.pad_rows else row_numbers):
        return
    cells = grid.uneven[row_numbers[0]]
    text = (
        f"row {row_numbers[0]:,} has {format_count(len(cells), 'cell')}, but the table has "
        f"{len(grid.names):,} columns"
    )
    text += f": {format_row_excerpt(cells)}."
    if row_numbers[1:]:
        text += f" {format_count(len(row_numbers) - 1, 'more row is', 'more rows are')} uneven too."
    if len(cells) > len(grid.names):
        text += " A cell that holds the separator needs quotes around it."
    elif row_numbers[0] == grid.row_numbers[-1]:
        text += " It is the last row, so the file may be truncated."
    pad = ReadAlternative("Fill short rows with blanks", replace(options, pad_rows=True), "--pad-rows")
    raise InputError(text, *([] if too_long else [pad.fix]))


def _name_columns(grid: CellGrid) -> CellGrid:
    """Drop the columns that have neither title nor content, and name the rest."""
    retained = [
        (title, cells)
        for title, cells in zip(grid.names, grid.columns, strict=True)
        if title or not cells.compute_blank_mask().all()
    ]
    titles, columns = [title for title, _ in retained], tuple(cells for _, cells in retained)
    if not titles[0] and any(titles) and _is_row_name_column(columns[0]):
        titles[0] = ROW_NAMES
    names, diagnostics = make_unique_names(titles)
    return replace(grid, names=names, columns=columns, diagnostics=(*grid.diagnostics, *diagnostics))


def _is_row_name_column(column: Cells) -> bool:
    head = [column.get_text(row) for row in range(min(len(column), 1000))]
    return len(set(head)) == len(head) and all(cell.isdigit() or is_label(cell) for cell in head)
