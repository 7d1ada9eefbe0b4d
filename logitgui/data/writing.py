"""Save tables as CSV or xlsx, escaping text that a spreadsheet would evaluate as a formula."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from logitgui.core.files import write_atomically
from logitgui.core.formatting import MIN_LONG_INTEGER, format_lossless, quote_name
from logitgui.core.messages import InputError
from logitgui.core.progress import iterate_with_progress
from logitgui.data.escaping import escape_formula
from logitgui.data.table import CategoricalColumn, Column, Table
from logitgui.data.workbook_writer import create_workbook


class Formula(NamedTuple):
    """The only cell type that a spreadsheet evaluates."""

    text: str


class PaddedNumber(NamedTuple):
    """A numeric cell that is displayed with `decimals` decimal digits."""

    value: float
    decimals: int


type SheetCell = str | float | datetime | Formula | PaddedNumber | None
type SheetRows = Iterable[Sequence[SheetCell]]

_MAX_SHEET_ROWS, _MAX_SHEET_COLUMNS = 1_048_576, 16_384
_CELLS_PER_BATCH = 50_000
_EPOCH = datetime(1970, 1, 1)
_FIRST_SHEET_DATE = datetime(1900, 3, 1)
_MAX_CELL_LENGTH = 32_767
_MIN_SCIENTIFIC = 1e11  # From here, the General format shows an exponent.
_OUT_OF_RANGE, _TRUNCATED = -1, -2  # The return codes of XlsxWriter's write methods.


def write_table(table: Table, path: Path) -> None:
    """Write `table` to `path`: a workbook for .xlsx, otherwise UTF-8 text, with tabs for .tsv."""
    if path.suffix.lower() == ".xlsx":
        write_workbook(path, {"Data": table})
        return
    with write_atomically(path) as file:
        # Without the byte-order mark, Excel decodes UTF-8 with the local code page.
        text = io.TextIOWrapper(file, "utf-8-sig", newline="")
        writer = csv.writer(text, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerow(map(escape_formula, table.names))
        for rows in _iterate_row_blocks(table):
            writer.writerows(zip(*(_format_texts(column, rows) for column in table.columns), strict=True))
        text.detach()


def write_workbook(path: Path, sheets: Mapping[str, Table | SheetRows]) -> None:
    """Write one sheet for each table, or list of rows, with its first row as the header.

    Raise InputError, and leave `path` unchanged, if the content exceeds a limit of the format.
    """
    tables = [content for content in sheets.values() if isinstance(content, Table)]
    if any(table.row_count >= _MAX_SHEET_ROWS or len(table.names) > _MAX_SHEET_COLUMNS for table in tables):
        raise _create_size_error()
    with create_workbook(path) as book:
        for title, content in sheets.items():
            _fill_sheet(book, title, _iterate_table_rows(content) if isinstance(content, Table) else content)


def _create_size_error() -> InputError:
    return InputError(
        f"A sheet is limited to {_MAX_SHEET_ROWS:,} rows and {_MAX_SHEET_COLUMNS:,} columns. "
        "Save this table as CSV."
    )


def _iterate_row_blocks(table: Table) -> Iterator[slice]:
    step = max(1, _CELLS_PER_BATCH // max(1, len(table.columns)))
    return (slice(start, start + step) for start in iterate_with_progress(range(0, table.row_count, step)))


def _format_texts(column: Column, rows: slice) -> list[str]:
    if isinstance(column, CategoricalColumn):
        codes = column.codes[rows].tolist()
        return ["" if code < 0 else escape_formula(column.levels[code]) for code in codes]
    if column.is_date or column.verbatim:
        return [column.format_lossless(row) for row in range(len(column))[rows]]
    values = column.values[rows].tolist()
    return ["" if math.isnan(value) else format_lossless(value, column.decimals) for value in values]


def _to_sheet_cells(column: Column, rows: slice) -> list[SheetCell]:
    if isinstance(column, CategoricalColumn):
        return [None if code < 0 else column.levels[code] for code in column.codes[rows].tolist()]
    values: list[Any] = column.values[rows].tolist()
    if column.is_date:
        return [None if math.isnan(days) else _EPOCH + timedelta(days) for days in values]
    indices = range(len(column))[rows]
    if column.requires_text:
        return [column.format_lossless(row) or None for row in indices]
    if not (column.decimals or column.verbatim):
        return values
    return [
        None if math.isnan(value) else PaddedNumber(value, len(column.format_lossless(row).partition(".")[2]))
        for row, value in zip(indices, values, strict=True)
    ]


def _iterate_table_rows(table: Table) -> SheetRows:
    yield table.names
    for rows in _iterate_row_blocks(table):
        yield from zip(*(_to_sheet_cells(column, rows) for column in table.columns), strict=True)


def _make_sheet_title(title: str, used_titles: list[str]) -> str:
    title = re.sub(r"[\[\]:*?/\\]", " ", title)[:31].strip("' ") or "Sheet"
    return f"{title[:26]} {len(used_titles) + 1}" if title.lower() in map(str.lower, used_titles) else title


def _fill_sheet(book: Any, title: str, rows: SheetRows) -> None:
    sheet = book.add_worksheet(_make_sheet_title(title, list(book.sheetnames)))
    bold = book.add_format({"bold": True})
    get_format = cache(lambda pattern: book.add_format({"num_format": pattern}))
    sheet.freeze_panes(1, 0)
    for row, cells in enumerate(rows):
        for index, cell in enumerate(cells):
            if row == 0:
                sheet.set_column(index, index, min(40, max(18, len(str(cell)) + 2)))
            status = 0
            if isinstance(cell, Formula):
                # An empty cached result forces recalculation.
                status = sheet.write_formula(row, index, cell.text, None, "")
            elif isinstance(cell, PaddedNumber):
                pattern = f"0.{'0' * cell.decimals}".removesuffix(".")
                status = sheet.write_number(row, index, cell.value, get_format(pattern))
            elif isinstance(cell, datetime) and cell >= _FIRST_SHEET_DATE:
                pattern = "yyyy-mm-dd hh:mm:ss" if cell.hour or cell.minute or cell.second else "yyyy-mm-dd"
                status = sheet.write_datetime(row, index, cell, get_format(pattern))
            elif isinstance(cell, str | datetime) or (cell is not None and math.isinf(cell)):
                status = sheet.write_string(row, index, str(cell), None if row else bold)
            elif cell is not None and not math.isnan(cell):
                is_long = _MIN_SCIENTIFIC <= abs(cell) < MIN_LONG_INTEGER and not cell % 1
                status = sheet.write_number(row, index, cell, get_format("0") if is_long else None)
            if status == _OUT_OF_RANGE:
                raise _create_size_error()
            if status == _TRUNCATED:
                raise InputError(
                    f"The text in row {row + 1:,}, column {index + 1:,} of the sheet "
                    f"{quote_name(sheet.name)} exceeds the limit of {_MAX_CELL_LENGTH:,} characters. "
                    "Save in another format, such as CSV."
                )
