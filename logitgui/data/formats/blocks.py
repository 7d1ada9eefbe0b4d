"""Read a large text file in parallel blocks, with pandas converting the plain numbers.

One call on the whole file could not report progress or be cancelled. It would also silently pad short rows
and convert 007 to 7 and 1.10 to 1.1, so each block is checked for these.
"""

import io
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from logitgui.core.formatting import MAX_SAFE_INTEGER
from logitgui.core.parallel import THREAD_COUNT, parallel_map
from logitgui.core.progress import check_cancelled
from logitgui.data.dataset import ReadOptions
from logitgui.data.formats.lost_digits import (
    LostDigits,
    PaddedCells,
    find_lost_digits,
    restore_trailing_zeros,
)
from logitgui.data.formats.records import END_OF_FILE, Dialect, RowLayout, UnclosedQuoteError
from logitgui.data.limits import check_shape
from logitgui.data.parsing.cells import Cells, ColumnBuilder, find_blank_rows
from logitgui.data.parsing.header import make_unique_names
from logitgui.data.parsing.numerals import (
    EITHER_MARK,
    NumberPattern,
    classify_number,
    infer_decimal_mark,
    parse_plain_number,
)
from logitgui.data.parsing.spellings import MISSING_LABELS, is_missing_number

BLOCK_BYTES = 3 << 20  # Smaller blocks cost more calls; larger ones need fresh memory each time.
_BLOCKS_PER_THREAD = 4
_MAX_CELL_LINES = 1000
_MAX_CODE_DECIMALS = 3
_NO_MARK = "\x1e"
_QUOTE = ord('"')


@dataclass(frozen=True)
class BlockReadPlan:
    """Column types inferred from the first rows. A block that contradicts them is re-read as text."""

    layout: RowLayout
    decimal: str | None  # None defers numbers with a decimal mark to column conversion.
    text_types: dict[int, str]  # The pandas type of each column that is not plain numbers.
    missing_tokens: list[str]  # Parsed as NaN by pandas; other text goes to column conversion.
    fractional_columns: set[int]

    @property
    def is_mostly_strings(self) -> bool:
        """Whether most columns are strings. pandas holds the GIL while it creates them."""
        return 2 * list(self.text_types.values()).count("object") > self.layout.width

    @property
    def thread_count(self) -> int:
        return 1 if self.is_mostly_strings else THREAD_COUNT

    @property
    def block_bytes(self) -> int:
        """The block size. pandas has a cost per column per block, so wide files use larger blocks."""
        return BLOCK_BYTES * min(10, 1 + self.layout.width // 100) // (4 if self.is_mostly_strings else 1)


@dataclass(frozen=True)
class _ParsedBlock:
    columns: list[Cells]
    uneven: dict[int, list[str]]  # Keyed by row index in the block.
    padded: dict[int, PaddedCells]  # Keyed by column index.


def plan_blocks(
    layout: RowLayout,
    titles: Sequence[str],
    rows: list[list[str]],
    options: ReadOptions,
    known_names: Collection[str],
) -> BlockReadPlan:
    """Infer a plan from the first `rows`. `known_names` are the training columns, if the file is scored."""
    rows = [row for row in rows if len(row) >= layout.width]
    columns = [_classify_present_cells([row[index] for row in rows]) for index in range(layout.width)]
    marks = [Counter(pattern.marks for _, pattern in column) for column in columns]
    decimal = options.decimal or infer_decimal_mark(
        mark_counts for mark_counts in marks if not mark_counts[""]
    )
    other_marks = set(EITHER_MARK) - {decimal}
    text_columns = {
        *options.as_text,
        *(name for name, text in options.not_missing if parse_plain_number(text) is None),
    }
    text_types, fractional_columns = {}, set()
    for index, (name, column) in enumerate(zip(make_unique_names(titles)[0], columns, strict=True)):
        cells, patterns = [cell for cell, _ in column], {pattern for _, pattern in column}
        plain_count = sum(other_marks.isdisjoint(cell) for cell, pattern in column if pattern.marks)
        is_plain = 2 * plain_count > len(cells) and not any(map(_is_code_pattern, patterns))
        is_plain &= set(cells) != {"1"}  # Possibly ticks, where a blank differs from NA.
        is_passed_through = bool(known_names) and name not in known_names
        has_decimals = any(pattern.decimals for pattern in patterns)
        if name in text_columns or not is_plain or (is_passed_through and has_decimals):
            text_types[index] = "category" if 2 * len(set(cells)) <= len(cells) else "object"
        elif any("." in cell or "," in cell for cell in cells):
            fractional_columns.add(index)
    missing = {"", "NA"} | {cell for row in rows for cell in row if cell in MISSING_LABELS or cell.isspace()}
    return BlockReadPlan(layout, decimal, text_types, sorted(missing), fractional_columns)


def _is_code_pattern(pattern: NumberPattern) -> bool:
    """Return whether a float would alter a cell such as 007 or 12E3, rather than round a long fraction."""
    return pattern.is_code or (pattern.is_lossy and pattern.decimals <= _MAX_CODE_DECIMALS)


def _classify_present_cells(cells: list[str]) -> list[tuple[str, NumberPattern]]:
    """Return the non-missing cells, each with its number pattern."""
    pairs = zip(cells, map(classify_number, cells), strict=True)
    return [(cell, pattern) for cell, pattern in pairs if pattern.marks or not is_missing_number(cell)]


def read_blocks(
    file: BinaryIO, size: int, plan: BlockReadPlan, row_offset: int
) -> tuple[tuple[Cells, ...], dict[int, list[str]]]:
    """Return the columns in `size` bytes of `file`, and the uneven rows by row number.

    `row_offset` is the count of rows before the file's current position.
    """
    padded_chunks: list[list[PaddedCells]] = [[] for _ in range(plan.layout.width)]
    columns = [ColumnBuilder() for _ in range(plan.layout.width)]
    uneven: dict[int, list[str]] = {}
    texts = _iterate_blocks(file, plan.block_bytes)
    start, row_count = file.tell(), 0
    while batch := _read_next_batch(texts, plan):
        blocks = []
        for block in batch:
            if isinstance(block, UnclosedQuoteError):
                raise UnclosedQuoteError(row_offset + row_count + block.rows_before)
            uneven |= {row_offset + row_count + index + 1: row for index, row in block.uneven.items()}
            for index, padded in block.padded.items():
                padded_chunks[index].append(padded._replace(rows=padded.rows + row_count))
            row_count += len(block.columns[0])
            blocks.append(block)
        fraction_read = (file.tell() - start) / size
        expected_rows = int(row_count / fraction_read)
        check_shape(expected_rows, len(columns))
        extend_column = partial(_extend_column, columns, blocks, expected_rows)
        parallel_map(extend_column, range(len(columns)), plan.thread_count)
        check_cancelled(fraction_read)

    def build_column(index: int) -> Cells:
        return restore_trailing_zeros(columns[index].build_cells(), padded_chunks[index], plan.decimal or ".")

    return tuple(parallel_map(build_column, range(len(columns)), plan.thread_count)), uneven


def _read_next_batch(texts: Iterator[bytes], plan: BlockReadPlan) -> list[_ParsedBlock | UnclosedQuoteError]:
    """Parse the next batch of `texts`. Each thread reads its own block, so disk I/O overlaps parsing."""
    numbered, read_lock = enumerate(texts), Lock()
    blocks: dict[int, _ParsedBlock | UnclosedQuoteError] = {}

    def read_next_block(_: int) -> None:
        with read_lock:
            index, text = next(numbered, (0, b""))
        if text:
            blocks[index] = _read_block(text, plan)

    parallel_map(read_next_block, range(_BLOCKS_PER_THREAD * plan.thread_count), plan.thread_count)
    return [blocks[index] for index in sorted(blocks)]


def _extend_column(
    columns: list[ColumnBuilder], blocks: list[_ParsedBlock], expected_rows: int, index: int
) -> None:
    for block in blocks:
        check_cancelled()
        columns[index].append_cells(block.columns[index], expected_rows)


def _iterate_blocks(file: BinaryIO, size: int) -> Iterator[bytes]:
    """Yield blocks of complete rows: each ends at a line end outside quotes."""
    while text := _read_complete_lines(file, size):
        parts = [text]
        quote_count = int(np.count_nonzero(np.frombuffer(text, np.uint8) == _QUOTE)) if b'"' in text else 0
        while quote_count % 2 and len(parts) < _MAX_CELL_LINES:  # A lone quote, as in 5", never closes.
            parts.append(file.readline())
            quote_count += parts[-1].count(b'"')
        yield b"".join(parts).rstrip(END_OF_FILE)


def _read_complete_lines(file: BinaryIO, size: int) -> bytes:
    """Read `size` bytes and the rest of the line, in one call because appending would copy the block."""
    start = file.tell()
    file.seek(start + size)
    size += len(file.readline())
    file.seek(start)
    return file.read(size)


def _read_block(text: bytes, plan: BlockReadPlan) -> _ParsedBlock | UnclosedQuoteError:
    layout = plan.layout
    if b"\0" in text:  # pandas would end the cell there.
        text = text.replace(b"\0", b"")
    with suppress(pd.errors.ParserError, pd.errors.EmptyDataError):
        frame = _parse_frame(text, plan, plan.text_types)
        if frame.shape[1] == layout.length:
            columns = _convert_frame(frame, text, plan)
            if _has_uniform_rows(columns, text, layout):
                return _restore_digits(text, plan, frame, columns[: layout.width], {}, is_uniform=True)
    try:
        rows = [row if layout.is_uneven(row) else None for row in layout.dialect.iterate_rows(text.decode())]
    except UnclosedQuoteError as error:
        return error  # Only the caller knows how many rows came before this block.
    uneven = {index: row for index, row in enumerate(rows) if row}
    # pandas counts the columns on the first row, so it is given one that has them all.
    text = (layout.dialect.delimiter.join(['""'] * layout.width) + "\n").encode() + text
    try:
        frame = _parse_frame(text, plan, plan.text_types, range(layout.width))
    except pd.errors.ParserError:
        return UnclosedQuoteError(len(rows) - 1)
    columns = [column.take_rows(slice(1, None)) for column in _convert_frame(frame, text, plan)]
    return _restore_digits(text, plan, frame, columns, uneven, is_uniform=False)


def _restore_digits(
    text: bytes,
    plan: BlockReadPlan,
    frame: pd.DataFrame,
    columns: list[Cells],
    uneven: dict[int, list[str]],
    *,
    is_uniform: bool,
) -> _ParsedBlock:
    """Return a block of `columns`, the last rows of `text`, with any that hold codes parsed again as text."""
    indices = [index for index, cells in enumerate(columns) if cells.numbers is not None]
    row_count, layout, mark = len(columns[0]), plan.layout, plan.decimal or "."
    lost: LostDigits | None = None
    if is_uniform and indices:
        # Words often have a small e, so it is searched only if an integer column did not parse as integers.
        has_floats = any(frame[index].dtype.kind == "f" for index in set(indices) - plan.fractional_columns)
        lost = find_lost_digits(
            text, layout.dialect, mark, (row_count, layout.length), b"Ee" if has_floats else b"E"
        )
    lost = lost or _scan_columns(text, plan, indices, row_count)
    if code_indices := sorted(lost.code_columns.intersection(indices)):
        texts = _parse_frame(text, plan, dict.fromkeys(code_indices, "object"), code_indices).iloc[
            -row_count:
        ]
        columns = [
            _factorize_texts(texts[index]) if index in code_indices else cells
            for index, cells in enumerate(columns)
        ]
    padded = {
        index: lost.padded[index] for index in indices if index in lost.padded and index not in code_indices
    }
    return _ParsedBlock(columns, uneven, padded)


def _scan_columns(text: bytes, plan: BlockReadPlan, indices: list[int], row_count: int) -> LostDigits:
    """Scan the own text of each column in `indices`, where counting separators does not locate the cells."""
    lost = LostDigits({}, set())
    if not indices:
        return lost
    frame = _parse_frame(text, plan, dict.fromkeys(indices, "object"), indices)
    for index in indices:
        lines = "".join(f"{cell}".strip() + "\n" for cell in frame[index].tolist()[-row_count:])
        in_column = find_lost_digits(lines.encode(), Dialect(None), plan.decimal or ".", (row_count, 1))
        if in_column is None or in_column.code_columns:
            lost.code_columns.add(index)
        elif in_column.padded:
            lost.padded[index] = in_column.padded[0]
    return lost


def _factorize_texts(series: pd.Series[Any]) -> Cells:
    codes, distinct = pd.factorize(series.to_numpy())
    return Cells(codes, distinct.tolist())


def _parse_frame(
    text: bytes, plan: BlockReadPlan, types: dict[int, Any], column_indices: Sequence[int] | None = None
) -> pd.DataFrame:
    dialect = plan.layout.dialect
    missing: Any = {
        index: [""] if index in types else plan.missing_tokens for index in range(plan.layout.length)
    }
    return pd.read_csv(
        io.BytesIO(text),
        sep=dialect.delimiter,
        skipinitialspace=dialect.padded,
        decimal=plan.decimal if plan.decimal and plan.decimal != dialect.delimiter else _NO_MARK,
        header=None,
        usecols=None if column_indices is None else list(column_indices),
        dtype=types or None,  # A dict, here or below, costs pandas extra work per column.
        keep_default_na=False,
        na_values=missing if types else plan.missing_tokens,
        skip_blank_lines=False,
        low_memory=False,
    )


def _convert_frame(frame: pd.DataFrame, text: bytes, plan: BlockReadPlan) -> list[Cells]:
    columns = [
        _convert_series(series, index in plan.text_types, index in plan.fractional_columns)
        for index, (_, series) in enumerate(frame.items())
    ]
    reparse_indices = {index for index, cells in enumerate(columns) if cells is None}
    parsed = [cells for cells in columns if cells is not None]
    if (
        not reparse_indices
        and find_blank_rows(parsed).any()
        and any(token.encode() in text for token in plan.missing_tokens if token.strip())
    ):
        reparse_indices = {0}  # A row of NAs is a case, so it must not be dropped as an empty row.
    if reparse_indices:
        texts = _parse_frame(text, plan, dict.fromkeys(reparse_indices, "object"), sorted(reparse_indices))
        for index in reparse_indices:
            columns[index] = _convert_series(texts[index], is_text=True)
    return [cells for cells in columns if cells is not None]


def _convert_series(series: pd.Series[Any], is_text: bool, is_fractional: bool = False) -> Cells | None:
    """Return None if `series` is neither text nor exact numbers. pandas converts categories like 007 too."""
    check_cancelled()
    if isinstance(series.dtype, pd.CategoricalDtype):
        texts = series.dtype.categories.tolist()
        return Cells(series.array.codes, texts) if not texts or isinstance(texts[0], str) else None
    if is_text:
        return _factorize_texts(series)
    if series.dtype.kind not in "if":
        return None
    numbers = series.to_numpy(dtype=float)
    if np.isnan(numbers[0]) and np.isnan(numbers).all():
        return Cells(np.full(len(numbers), -1), ())
    is_lossy = np.isinf(numbers) if is_fractional else np.abs(numbers) > MAX_SAFE_INTEGER
    return None if is_lossy.any() else Cells.from_numbers(numbers)


def _has_uniform_rows(columns: list[Cells], text: bytes, layout: RowLayout) -> bool:
    """Return whether every row certainly has `layout.length` cells. pandas has rejected longer rows."""
    if any(not extra.compute_blank_mask().all() for extra in columns[layout.width :]):
        return False
    has_quotes = b'"' in text
    if has_quotes and any("\n" in "".join(column.texts) for column in columns):
        return False
    if not columns[-1].compute_blank_mask().any():
        return True
    chars = np.frombuffer(text, np.uint8)
    separators = chars == ord(layout.dialect.delimiter)
    if has_quotes:
        separators &= ~np.logical_xor.accumulate(chars == _QUOTE)
    return bool(np.count_nonzero(separators) == len(columns[0]) * (layout.length - 1))
