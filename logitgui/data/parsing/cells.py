"""The output of the format readers: columns of uninterpreted cells."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.formatting import MAX_SAFE_INTEGER, format_exact, format_lossless
from logitgui.core.progress import iterate_chunks, throttle_task
from logitgui.data.dataset import DetectedReadOptions, ReadDiagnostic
from logitgui.data.parsing.numerals import parse_plain_number
from logitgui.data.parsing.text_index import TextIndex, encode_texts, remap_codes
from logitgui.data.table import NumericColumn

_NUMBER_TYPES = {float, int}
_NO_NUMBER, _NO_CODE = np.float64(math.nan), np.int32(-1)


@dataclass(frozen=True, eq=False)
class Cells:
    """One column. A cell holds a number, a code that indexes `texts`, or neither (NaN and -1).

    Each distinct text is stored once, so later steps process few strings.
    """

    codes: Ints
    texts: Sequence[str]
    numbers: Floats | None = None
    declared: bool = False  # The file declares these as categories, in this order.
    decimals: int = 0  # The source pads `numbers` with zeros to this many decimal digits.
    decimal_mark: str | None = None  # Set if `numbers` came from text, which it and `decimals` reproduce.
    label: str = ""  # The column's description, such as the text of a question.
    value_labels: Mapping[float, str] = field(default_factory=dict)  # Of some of `numbers`.
    outlying_levels: tuple[str, ...] = ()  # Declared categories whose codes suggest missing values.

    @staticmethod
    def from_numbers(numbers: Floats) -> Cells:
        return Cells(_get_empty_codes(len(numbers)), (), numbers)

    @staticmethod
    def from_values(values: Sequence[object]) -> Cells:
        types = set(map(type, values))
        if types & _NUMBER_TYPES and types <= {*_NUMBER_TYPES, NoneType}:
            return Cells.from_numbers(np.array(values, dtype=float))
        numbers = None
        if types & _NUMBER_TYPES:
            numbers = np.array([v if type(v) in _NUMBER_TYPES else math.nan for v in values], dtype=float)
        texts = ("" if type(value) in _NUMBER_TYPES else format_cell(value) for value in values)
        index = {"": -1}
        return Cells(encode_texts(texts, index), list(index)[1:], numbers)

    def __len__(self) -> int:
        return len(self.codes)

    def __del__(self) -> None:
        throttle_task()  # Otherwise a whole table of strings is freed without releasing the GIL.

    @cached_property
    def counts(self) -> Ints:
        """The number of cells with each text."""
        if not self.texts:
            return np.zeros(0, dtype=np.intp)
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def get_text(self, row: int) -> str:
        if self.codes[row] >= 0:
            return self.texts[int(self.codes[row])].strip()
        return "" if self.numbers is None or np.isnan(self.numbers[row]) else format_exact(self.numbers[row])

    def compute_blank_mask(self, rows: Ints | slice = slice(None)) -> Bools:
        blank: Bools = self.codes[rows] < 0
        if any(any(map(str.isspace, chunk)) for chunk in iterate_chunks(self.texts)):
            blank_codes = [code for code, text in enumerate(self.texts) if text.isspace()]
            blank |= np.isin(self.codes[rows], blank_codes)
        return blank if self.numbers is None else blank & np.isnan(self.numbers[rows])

    def take_rows(self, rows: Ints | slice) -> Cells:
        """Return the cells at `rows`, dropping unused texts."""
        numbers = None if self.numbers is None else self.numbers[rows]
        subset = replace(self, codes=self.codes[rows], numbers=numbers)
        if subset.counts.all():
            return subset
        used = np.flatnonzero(subset.counts).tolist()
        codes = remap_codes(subset.codes, np.cumsum(subset.counts > 0) - 1)
        return replace(subset, codes=codes, texts=[self.texts[code] for code in used])

    def to_text(self) -> Cells:
        """Return the cells with numbers converted to text."""
        if self.numbers is None:
            return self
        numeric = NumericColumn("", self.numbers, decimals=self.decimals)
        labels = numeric.categorical
        if mark := self.decimal_mark:
            values = self.numbers[numeric.find_level_rows()].tolist()
            texts = [format_lossless(value, self.decimals).replace(".", mark) for value in values]
        else:  # A workbook can store one code as both 7 and "007".
            text_by_value = {
                format_exact(value): text
                for text in self.texts
                if (value := parse_plain_number(text)) is not None and abs(value) <= MAX_SAFE_INTEGER
            }
            texts = [text_by_value.get(level, level) for level in labels.levels]
        index = {"": -1} | {text: code for code, text in enumerate(self.texts)}
        codes = remap_codes(labels.codes, encode_texts(texts, index))
        return Cells(np.where(labels.missing, self.codes, codes), list(index)[1:])


def format_cell(value: object) -> str:
    """Return the text of a value from a file format's library."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    return "" if value is None else format_exact(value) if isinstance(value, float) else str(value)


def find_blank_rows(columns: Sequence[Cells]) -> Bools:
    """Return the mask of rows that are blank in all `columns`."""
    blank = columns[0].compute_blank_mask()
    for column in columns[1:]:
        if not blank.any():
            break
        blank[blank] = column.compute_blank_mask(np.flatnonzero(blank))
    return blank


@lru_cache(maxsize=16)
def _get_empty_codes(length: int) -> Ints:
    """Return the codes of a column without text: a shared, broadcast array of -1 that uses no memory."""
    return np.broadcast_to(_NO_CODE, length)


class ColumnBuilder:
    """Accumulates a column in chunks, in place, so that a large file is never held twice."""

    def __init__(self) -> None:
        self._length = 0
        self._index = TextIndex()
        self._codes: Ints | None = None
        self._numbers: Floats | None = None

    def append_cells(self, chunk: Cells, expected_rows: int) -> None:
        """Append `chunk`, whose texts may contain duplicates."""
        if chunk.numbers is not None or self._numbers is not None:
            numbers = math.nan if chunk.numbers is None else chunk.numbers
            self._numbers = self._ensure_capacity(self._numbers, len(chunk), expected_rows, _NO_NUMBER)
            self._numbers[self._length : self._length + len(chunk)] = numbers
        if chunk.texts or self._codes is not None:
            codes = remap_codes(chunk.codes, self._index.add_texts(chunk.texts))
            self._codes = self._ensure_capacity(self._codes, len(chunk), expected_rows, _NO_CODE)
            self._codes[self._length : self._length + len(chunk)] = codes
        self._length += len(chunk)

    def _ensure_capacity(
        self, array: NDArray[Any] | None, extra_rows: int, expected_rows: int, fill_value: np.generic
    ) -> NDArray[Any]:
        required_rows = self._length + extra_rows
        if array is not None and len(array) >= required_rows:
            return array
        # Unwritten capacity uses no memory.
        resized = np.empty(max(required_rows, expected_rows) * 5 // 4, fill_value.dtype)
        resized[: self._length] = fill_value if array is None else array[: self._length]
        return resized

    def build_cells(self) -> Cells:
        numbers = None if self._numbers is None else self._numbers[: self._length]
        if self._codes is None:
            return Cells(_get_empty_codes(self._length), (), numbers)
        return Cells(*self._index.finalize_codes(self._codes[: self._length]), numbers)


def attach_labels(columns: Sequence[Cells], labels: Sequence[str]) -> tuple[Cells, ...]:
    """Return `columns` with `labels`, which may be fewer."""
    labelled = (replace(cells, label=label) for cells, label in zip(columns, labels, strict=False))
    return (*labelled, *columns[len(labels) :])


def build_column(values: Sequence[object]) -> Cells:
    """Return `values` as cells, converted in chunks so that the task can be cancelled."""
    column = ColumnBuilder()
    for chunk in iterate_chunks(values):
        column.append_cells(Cells.from_values(chunk), len(values))
    return column.build_cells()


@dataclass(frozen=True, eq=False)
class CellGrid:
    """Named columns of cells, with their row numbers in the file."""

    names: tuple[str, ...]
    columns: tuple[Cells, ...]
    detected: DetectedReadOptions
    row_numbers: Ints  # As a spreadsheet would number the file's rows.
    diagnostics: tuple[ReadDiagnostic, ...] = ()
    uneven: dict[int, list[str]] = field(default_factory=dict)  # Rows of the wrong length, by number.

    def take_rows(self, rows: Ints | slice, *diagnostics: ReadDiagnostic) -> CellGrid:
        return replace(
            self,
            columns=tuple(column.take_rows(rows) for column in self.columns),
            row_numbers=self.row_numbers[rows],
            diagnostics=(*self.diagnostics, *diagnostics),
        )

    def get_row_texts(self, row: int) -> list[str]:
        return [column.get_text(row) for column in self.columns]
