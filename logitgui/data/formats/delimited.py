"""Read delimited text: CSV, TSV and pasted cells."""

import codecs
import io
import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from typing import BinaryIO

import numpy as np

from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled, iterate_chunks
from logitgui.data.dataset import DetectedReadOptions, ReadOptions
from logitgui.data.escaping import unescape_formula
from logitgui.data.formats.decoding import (
    create_utf8_buffer,
    detect_encoding,
    normalize_encoding_name,
    to_utf8,
)
from logitgui.data.formats.records import (
    END_OF_FILE,
    Dialect,
    RowLayout,
    UnclosedQuoteError,
    detect_dialect,
    detect_separator,
    find_modal_length,
    split_lines,
)
from logitgui.data.formats.single_quotes import has_single_quotes, replace_single_quotes
from logitgui.data.limits import check_shape
from logitgui.data.parsing.cell_kinds import is_label
from logitgui.data.parsing.cells import CellGrid, Cells, attach_labels
from logitgui.data.parsing.header import HEAD_ROWS, Header, find_header
from logitgui.data.parsing.text_index import encode_texts, remap_codes
lazy from logitgui.data.formats.blocks import plan_blocks, read_blocks

# Below this, reading every cell as text takes less time than importing pandas.
SMALL_FILE_BYTES = 1 << 19
_HEAD_BYTES = 1 << 18
_MIN_HEAD_LINES = 20
_MAX_HEAD_CHUNKS = 64  # Of _HEAD_BYTES each: a 16 MB line.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_CONTROL = re.compile("[\x01-\x08\x0e-\x19]")


def read_delimited(file: BinaryIO, options: ReadOptions, known_names: Collection[str]) -> CellGrid:
    """Return the cells of `file`. `known_names` are the training columns, if the file is scored."""
    # Saved tables are UTF-8 with a byte-order mark, whatever encoding the training file needed.
    is_marked_utf8 = bool(known_names) and file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
    file.seek(0)
    requested_encoding = None if is_marked_utf8 else options.encoding
    encoding = normalize_encoding_name(requested_encoding or detect_encoding(file))
    try:
        grid = _read_utf8(to_utf8(file, encoding), options, known_names)
        if lines := _extract_quoted_lines(grid, options, known_names):
            chunks = ("\n".join([*chunk, ""]) for chunk in iterate_chunks(lines))
            grid = _read_utf8(create_utf8_buffer(chunks, file.seek(0, io.SEEK_END)), options, known_names)
    except UnicodeError:
        raise InputError(f"it is not valid {encoding} text. Choose its encoding.") from None
    except UnclosedQuoteError as error:
        raise InputError(
            f'row {error.rows_before + 1:,} opens a quote (") that is never closed. '
            "Close or remove it, or download the file again if it is truncated."
        ) from None
    columns = tuple(map(_unescape_cells, grid.columns))
    return replace(grid, columns=columns, detected=replace(grid.detected, encoding=encoding))


def _unescape_cells(cells: Cells) -> Cells:
    if not any("'" in "".join(chunk) for chunk in iterate_chunks(cells.texts)):
        return cells
    texts = [unescape_formula(text) for text in cells.texts]
    if texts == cells.texts:
        return cells
    index = {"": -1}
    codes = remap_codes(cells.codes, encode_texts(texts, index))
    return replace(cells, codes=codes, texts=list(index)[1:])


def _extract_quoted_lines(grid: CellGrid, options: ReadOptions, known_names: Collection[str]) -> list[str]:
    """Return the original lines if a spreadsheet saved each as one quoted cell, otherwise []."""
    if len(grid.columns) != 1 or grid.names[0] in ("", *known_names):
        return []
    cells = grid.columns[0]
    texts = [grid.names[0], *cells.texts]
    marks = [mark for mark in ",;\t|" if options.separator in (None, mark)]
    if (cells.codes < 0).all() or not any(all(mark in text for text in texts if text) for mark in marks):
        return []
    return [grid.names[0], *(cells.texts[code] for code in cells.codes.tolist() if code >= 0)]


def _read_utf8(file: BinaryIO, options: ReadOptions, known_names: Collection[str]) -> CellGrid:
    origin = file.tell()
    lines = _read_head_lines(file, options)
    separator_line = _SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
    separator = options.separator or (separator_line[1] if separator_line else detect_separator(lines))
    dialect = detect_dialect(lines, separator)
    if len(dialect.delimiter.encode()) != 1 or dialect.delimiter in '"\r\n':
        raise InputError(
            "the separator must be one ASCII character other than a quote or a line end; "
            f"got {dialect.delimiter!r}."
        )
    if has_single_quotes(lines, dialect.delimiter):
        size = file.seek(0, io.SEEK_END)
        file.seek(origin)
        texts = (b"".join(chunk).decode() for chunk in iter(partial(file.readlines, _HEAD_BYTES), []))
        file = create_utf8_buffer([replace_single_quotes(text, dialect.delimiter) for text in texts], size)
        origin, lines = 0, _read_head_lines(file, options)
    rows = list(islice(dialect.create_reader(lines), HEAD_ROWS + (options.header_row or 0)))
    if separator_line:
        rows[0] = []
    check_shape(1, max(map(len, rows), default=0))
    header = find_header([[*map(unescape_formula, row)] for row in rows], options, known_names)
    row_offset = header.rows_above_data
    titles, layout = _infer_row_layout(header, rows[row_offset:], dialect)
    # Raises for an unclosed quote in the header, which would hide data.
    list(islice(dialect.iterate_rows("".join(lines)), row_offset))
    reader = dialect.create_reader(lines)
    list(islice(reader, row_offset))
    start = origin + len("".join(lines[: reader.line_num]).encode())
    size = file.seek(0, io.SEEK_END) - start
    file.seek(start)
    if size > SMALL_FILE_BYTES:
        plan = plan_blocks(layout, titles, rows[row_offset:], options, known_names)
        columns, uneven = read_blocks(file, size, plan, row_offset)
        decimal = plan.decimal
    else:
        columns, uneven = _read_small_file(file.read().rstrip(END_OF_FILE).decode(), layout, row_offset)
        decimal = None
    detected = DetectedReadOptions(
        separator=dialect.separator, decimal=decimal, header_row=header.row, first_rows=header.first_rows
    )
    row_numbers = np.arange(len(columns[0])) + row_offset + 1
    return CellGrid(
        titles, attach_labels(columns, header.labels), detected, row_numbers, header.diagnostics, uneven
    )


def _read_head_lines(file: BinaryIO, options: ReadOptions) -> list[str]:
    chunks: list[bytes] = []
    remaining_lines = _MIN_HEAD_LINES + (options.header_row or 0)
    while remaining_lines > 0 and len(chunks) < _MAX_HEAD_CHUNKS and (chunk := file.read(_HEAD_BYTES)):
        check_cancelled()
        chunks.append(chunk)
        remaining_lines -= chunk.count(b"\n")
    for _ in range(_MAX_HEAD_CHUNKS):
        check_cancelled()
        chunks.append(rest_of_line := file.readline(_HEAD_BYTES))
        if not rest_of_line or rest_of_line.endswith(b"\n"):
            break
    else:
        raise InputError("it has no line ends, so it is not a table.")
    text = b"".join(chunks).decode()
    sample = text[:2000]
    if len(_CONTROL.findall(sample)) + sample.count("\0") / 5 > max(2, len(sample) / 25):
        raise InputError("it is not text, nor any other known format. If it is text, choose its encoding.")
    return split_lines(text)


def _infer_row_layout(
    header: Header, body: list[list[str]], dialect: Dialect
) -> tuple[tuple[str, ...], RowLayout]:
    length = find_modal_length(body) or len(header.titles) or 1
    titles = header.titles or ("",) * length
    if length == len(titles) + 1 and _has_row_names(body, length):
        titles = ("", *titles)
    named_count = max((index for index, title in enumerate(titles, 1) if title), default=len(titles))
    length = max(length, named_count)
    return titles[:length], RowLayout(dialect, len(titles[:length]), length, named_count)


def _has_row_names(body: list[list[str]], length: int) -> bool:
    """Detect R's untitled row names. An empty last cell indicates a trailing separator instead."""
    rows = [row for row in body if len(row) == length]
    names = [row[0].strip() for row in rows]
    if not any(row[-1].strip() for row in rows) or len(set(names)) < len(names):
        return False
    if all(map(str.isdecimal, names)):
        steps = [int(b) - int(a) for a, b in pairwise(names)]
        return 2 * steps.count(1) > len(steps)
    return all(map(is_label, names))


def _read_small_file(
    text: str, layout: RowLayout, row_offset: int
) -> tuple[tuple[Cells, ...], dict[int, list[str]]]:
    try:
        rows = list(layout.dialect.iterate_rows(text))
    except UnclosedQuoteError as error:
        raise UnclosedQuoteError(row_offset + error.rows_before) from None
    uneven = {number: row for number, row in enumerate(rows, row_offset + 1) if layout.is_uneven(row)}
    columns = ([row[index] if index < len(row) else "" for row in rows] for index in range(layout.width))
    return tuple(map(Cells.from_values, columns)), uneven
