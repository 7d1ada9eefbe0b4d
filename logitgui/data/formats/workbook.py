"""Read one sheet of an xlsx, xls or ods workbook."""

import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from shlex import join
from typing import BinaryIO
from xml.etree.ElementTree import ParseError

import numpy as np
import python_calamine as calamine

from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled
from logitgui.data.dataset import (
    DetectedReadOptions,
    FileFormat,
    ReadAlternative,
    ReadDiagnostic,
    ReadOptions,
)
from logitgui.data.formats.format_detection import ZIP
from logitgui.data.formats.sheet_structure import ODS_CONTENT, SheetStructure, read_sheet_structure
from logitgui.data.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, check_bytes, check_shape
from logitgui.data.parsing.cells import CellGrid, Cells, ColumnBuilder, attach_labels, format_cell
from logitgui.data.parsing.header import HEAD_ROWS, find_header
from logitgui.data.parsing.header_rows import MergedRange

_CELLS_PER_BATCH = 40_000
_WORKSHEET = calamine.SheetTypeEnum.WorkSheet
_PASSWORD_MESSAGE = "it is protected by a password. Save a copy without one."
_TOO_LARGE_MESSAGE = (
    f"its sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells. "
    "Delete any stray cell far from the table, or save the sheet as CSV."
)
_DAMAGED_MESSAGE = "it is damaged or truncated. Download it again, or repair it in a spreadsheet program."


def read_workbook(file: BinaryIO, options: ReadOptions, known_names: Collection[str]) -> CellGrid:
    """Return the cells of `options.sheet`, or of the first visible sheet that holds a table."""
    try:
        if file.read(len(ZIP)) == ZIP:
            _check_archive(file)
        file.seek(0)
        with _open_workbook(file) as book:
            sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == _WORKSHEET]
            names = tuple(sheet.name for sheet in sheets)
            visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
            if options.sheet is not None and options.sheet not in names:
                sheet_list = format_list([quote_name(name) for name in names], 12)
                raise InputError(
                    f"it has no sheet named {quote_name(options.sheet)}. Its sheets are {sheet_list}."
                )
            candidates = [options.sheet] if options.sheet is not None else visible or [*names]
            sheet = _find_table_sheet(book, candidates)
            structure = _read_structure(file, book, sheet.name)
            diagnostics = (
                *_build_sheet_diagnostics(sheet.name, visible, options),
                *structure.iterate_diagnostics(),
            )
            return _read_sheet(sheet, structure.merged_ranges, names, diagnostics, options, known_names)
    except calamine.PasswordError:
        raise InputError(_PASSWORD_MESSAGE) from None
    except (calamine.CalamineError, zipfile.BadZipFile, EOFError, ParseError) as error:
        if "limit exceeded" in str(error):
            raise InputError(_TOO_LARGE_MESSAGE) from None
        raise InputError(_DAMAGED_MESSAGE) from None


def _open_workbook(file: BinaryIO) -> calamine.CalamineWorkbook:
    """Open `file` by content. On failure retry by name, because calamine only then reports the cause."""
    try:
        return calamine.load_workbook(file)
    except calamine.CalamineError:
        return calamine.load_workbook(file.name)


def _check_archive(file: BinaryIO) -> None:
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        if any(member.flag_bits & 1 for member in members):
            raise InputError(_PASSWORD_MESSAGE)
        if not any(
            name.startswith("xl/") or name.lower().endswith(("workbook.xml", ODS_CONTENT))
            for name in archive.namelist()
        ):
            raise InputError(
                "it is a zip archive or a document, not a workbook. Extract it, or save it as xlsx."
            )
        check_bytes(sum(member.file_size for member in members), MAX_UNPACKED_BYTES, "unpacked, it is")


def _read_structure(file: BinaryIO, book: calamine.CalamineWorkbook, sheet_name: str) -> SheetStructure:
    file.seek(0)
    if file.read(len(ZIP)) == ZIP:
        with zipfile.ZipFile(file) as archive:
            if structure := read_sheet_structure(archive, sheet_name):
                return structure
    ranges = book.get_sheet_by_name(sheet_name, load_merged_cells=True).merged_cell_ranges
    return SheetStructure([MergedRange(*first, *last) for first, last in ranges])


def _fill_merged_rows(
    columns: Sequence[Cells], ranges: Sequence[MergedRange], row_offset: int
) -> list[Cells]:
    """Copy the value of each merged range below `row_offset` to all of its rows.

    A range over most of the columns is a note, not a value.
    """
    spans = defaultdict(list)
    for item in ranges:
        is_note = 2 * (item.last_column - item.first_column) >= len(columns)
        if row_offset <= item.first_row < item.last_row and not is_note:
            spans[item.first_column].append((item.first_row - row_offset, item.last_row - row_offset + 1))
    filled = list(columns)
    for index, column_spans in spans.items():
        source_rows = np.arange(len(columns[index]))
        for start, stop in column_spans:
            source_rows[start:stop] = start
        filled[index] = columns[index].take_rows(source_rows)
    return filled


def _find_table_sheet(book: calamine.CalamineWorkbook, names: list[str]) -> calamine.CalamineSheet:
    """Return the first sheet in `names` with several rows and columns, or else the first non-empty one."""
    first_nonempty = None
    for name in names:
        check_cancelled()
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height > 1 and sheet.width > 1:
            return sheet
        first_nonempty = first_nonempty or (sheet if sheet.height else None)
    if first_nonempty is None:
        raise InputError(f"the sheet {quote_name(names[0])} is empty." if len(names) == 1 else "it is empty.")
    return first_nonempty


def _build_sheet_diagnostics(
    name: str, visible: list[str], options: ReadOptions
) -> tuple[ReadDiagnostic, ...]:
    others = [other for other in visible if other != name]
    if options.sheet is not None or not others:
        return ()
    alternatives = (
        ReadAlternative(f"Read {quote_name(other)}", ReadOptions(sheet=other), join(["--sheet", other]))
        for other in others[:2]
    )
    other_names = format_list([quote_name(other) for other in others])
    text = f"The sheet {quote_name(name)} was read. The workbook also has {other_names}."
    return (ReadDiagnostic("other-sheets", text, tuple(alternatives)),)


def _read_sheet(
    sheet: calamine.CalamineSheet,
    merged_ranges: Sequence[MergedRange],
    sheets: tuple[str, ...],
    diagnostics: tuple[ReadDiagnostic, ...],
    options: ReadOptions,
    known_names: Collection[str],
) -> CellGrid:
    check_shape(sheet.height, sheet.width)
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    height = (sheet.end or (0, 0))[0] + 1
    head = list(islice(rows, height - sheet.height + HEAD_ROWS + (options.header_row or 0)))
    width = len(head[-1])
    column_offset = (sheet.end or (0, 0))[1] + 1 - width  # Empty leading columns are not in `rows`.
    merged_ranges = [
        item._replace(
            first_column=item.first_column - column_offset, last_column=item.last_column - column_offset
        )
        for item in merged_ranges
        if 0 <= item.first_column - column_offset < width
    ]
    header = find_header(
        [[format_cell(cell) for cell in row] for row in head], options, known_names, merged_ranges
    )
    row_offset = header.rows_above_data
    columns = [ColumnBuilder() for _ in range(width)]
    body, rows_read = chain(head[row_offset:], rows), row_offset
    while batch := list(islice(body, max(1, _CELLS_PER_BATCH // width))):
        for column, values in zip(columns, zip(*batch, strict=True), strict=True):
            column.append_cells(Cells.from_values(values), height)
        rows_read += len(batch)
        check_cancelled(rows_read / height)
    filled = _fill_merged_rows([column.build_cells() for column in columns], merged_ranges, row_offset)
    return CellGrid(
        header.titles or ("",) * width,
        attach_labels(filled, header.labels),
        DetectedReadOptions(
            FileFormat.WORKBOOK,
            header_row=header.row,
            sheet=sheet.name,
            sheets=sheets,
            first_rows=header.first_rows,
        ),
        np.arange(row_offset, rows_read) + 1,
        (*diagnostics, *header.diagnostics),
    )
