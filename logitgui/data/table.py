"""The immutable NumPy-backed table that readers produce and models consume."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.formatting import (
    MAX_SAFE_INTEGER,
    MIN_LONG_INTEGER,
    format_exact,
    format_list,
    format_lossless,
    quote_name,
)
from logitgui.core.invariants import check_invariant
from logitgui.core.messages import InputError
from logitgui.core.progress import iterate_chunks

_MAX_EPOCH_DAYS = 1e13
MAX_DECIMALS = 15
_ZERO_PADDED = re.compile(r"-?(?=.{3,16}\Z)(0|[1-9]\d*)\.\d+")


@dataclass(frozen=True, eq=False)
class LabelledColumn:
    """A column's name and its display labels. Settings, formulas, JSON and scripts use the name and levels.

    Text for people uses `display_name` and `get_level_label`.
    """

    name: str
    label: str = field(default="", kw_only=True)
    # (level, label). A number's level is its name in `categorical`, such as "2".
    level_labels: tuple[tuple[str, str], ...] = field(default=(), kw_only=True)

    @property
    def display_name(self) -> str:
        return self.label or self.name

    @property
    def qualified_name(self) -> str:
        """The label followed by the name, for tooltips."""
        return self.name if self.display_name == self.name else f"{self.label} ({self.name})"

    @cached_property
    def _label_by_level(self) -> dict[str, str]:
        return dict(self.level_labels)

    def get_level_label(self, level: str) -> str:
        """Return the label of `level`, or `level` itself if it has none."""
        return self._label_by_level.get(level) or level

    def extract_labels(self) -> LabelledColumn:
        """Return the labels without the cells."""
        return LabelledColumn(self.name).with_labels_from(self)

    def with_labels_from(self, other: LabelledColumn) -> Self:
        return replace(self, label=other.label, level_labels=other.level_labels)


NO_LABELS = LabelledColumn("")


@dataclass(frozen=True, eq=False)
class NumericColumn(LabelledColumn):
    """A column of numbers, NaN where missing. Dates are days since 1970-01-01.

    `decimals` and `verbatim` keep the digits that a float drops, in case the column holds codes.
    """

    type_tag: ClassVar = "Numbers"  # The documented `$type` in a project file.

    values: Floats
    is_date: bool = False
    decimals: int = 0  # The source pads each value with zeros to at least this many decimal digits.
    verbatim: CategoricalColumn | None = None  # The cells that `values` and `decimals` do not reproduce.

    def __post_init__(self) -> None:
        check_invariant(0 <= self.decimals <= MAX_DECIMALS, f"decimals must be from 0 to {MAX_DECIMALS}")

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def missing(self) -> Bools:
        return np.isnan(self.values)

    @cached_property
    def is_finite(self) -> bool:
        """Whether every non-missing value is finite, or a date within the representable range."""
        return not (np.abs(self.values) > _MAX_EPOCH_DAYS if self.is_date else np.isinf(self.values)).any()

    def get_text(self, row: int) -> str:
        """Return the cell at `row` for display, or "" if it is missing."""
        if math.isnan(value := self.values[row]):
            return ""
        return self.format_lossless(row) if self.decimals or self.verbatim else self.format_value(value)

    def format_lossless(self, row: int) -> str:
        """Return the cell at `row` with all of its digits, or "" if it is missing."""
        if math.isnan(value := self.values[row]):
            return ""
        if self.is_date:
            return self.format_value(value)
        return self.get_verbatim(row) or format_lossless(value, self.decimals)

    def get_verbatim(self, row: int) -> str:
        """Return the entry of `verbatim` at `row`, or "" if there is none."""
        return self.verbatim.get_text(row) if self.verbatim and len(self.verbatim) == len(self) else ""

    def take_rows(self, rows: Ints) -> NumericColumn:
        verbatim = self.verbatim.take_rows(rows) if self.verbatim else None
        return replace(self, values=self.values[rows], verbatim=verbatim)

    def format_value(self, value: float) -> str:
        """Format `value` as a number or date, according to the column's type."""
        if not self.is_date:
            return format_exact(value)
        timestamp = np.datetime64(round(value * 86400), "s")
        return str(timestamp).removesuffix("T00:00:00").replace("T", " ")

    @cached_property
    def categorical(self) -> CategoricalColumn:
        """The same column as categories, ordered by number."""
        distinct = np.unique(self.values[~self.missing])
        codes = np.where(self.missing, -1, np.searchsorted(distinct, self.values)).astype(np.int32)
        levels = CategoricalColumn(self.name, codes, self._name_levels(distinct.tolist()))
        return (self._split_levels(levels, self.verbatim) if self.verbatim else levels).with_labels_from(self)

    def _name_levels(self, values: list[float]) -> tuple[str, ...]:
        """Return a different name for each of the distinct `values`."""
        names = [
            format_lossless(value, self.decimals) if self.decimals and value % 1 else self.format_value(value)
            for value in values
        ]
        counts = Counter(names)
        return tuple(
            name if counts[name] == 1 else f"{name} ({value!r})" if self.is_date else format_lossless(value)
            for name, value in zip(names, values, strict=True)
        )

    def _split_levels(self, labels: CategoricalColumn, verbatim: CategoricalColumn) -> CategoricalColumn:
        """Separate 1.10 from 1.1, and long integers that round to one float. 1.0 and 1 stay one level."""
        if len(verbatim) != len(self):
            return labels
        is_code = (self.values % 1 > 0) | (np.abs(self.values) > MAX_SAFE_INTEGER)
        text_codes = np.where(is_code, verbatim.codes, -1)
        stride = len(verbatim.levels) + 1
        keys, codes = np.unique(labels.codes.astype(np.int64) * stride + text_codes + 1, return_inverse=True)
        pairs = [divmod(key, stride) for key in keys.tolist()]
        names = [
            (level, "" if level < 0 else verbatim.levels[text - 1] if text else labels.levels[level])
            for level, text in pairs
        ]
        # Sorted, so that the order does not depend on which spelling is the verbatim one.
        levels = tuple(dict.fromkeys(name for _, name in sorted(names) if name))
        code_by_name = {"": -1} | {name: code for code, name in enumerate(levels)}
        code_map = np.array([code_by_name[name] for _, name in names], np.int32)
        return CategoricalColumn(self.name, code_map[codes], levels)

    def find_level_rows(self) -> Ints:
        """Return the first row of each level of `categorical`."""
        codes, rows = np.unique(self.categorical.codes, return_index=True)
        return rows[codes >= 0]

    @cached_property
    def has_colliding_levels(self) -> bool:
        """Whether two levels, such as 1.1 and 1.10, have the same value."""
        if not self.verbatim:
            return False
        return len(self.categorical.levels) > len(np.unique(self.values[~self.missing]))

    @cached_property
    def requires_text(self) -> bool:
        """Whether a spreadsheet would lose digits or merge codes if it stored these cells as numbers."""
        if self.is_date:
            return False
        if self.verbatim and not all(map(_ZERO_PADDED.fullmatch, self.verbatim.levels)):
            return True
        magnitudes = np.abs(self.values)
        has_long_integer = MIN_LONG_INTEGER <= np.fmax.reduce(magnitudes, initial=0) <= MAX_SAFE_INTEGER
        return bool(has_long_integer and not (magnitudes % 1 > 0).any()) or self.has_colliding_levels

    def convert_to_text(self) -> CategoricalColumn:
        """Return the cells as text with all of their digits. Levels are in order of appearance."""
        indices = {"": -1}
        texts = (self.format_lossless(row) for rows in iterate_chunks(range(len(self))) for row in rows)
        codes = [indices.setdefault(text, len(indices) - 1) for text in texts]
        text_column = CategoricalColumn(self.name, np.array(codes, np.int32), tuple(indices)[1:])
        return text_column.with_labels_from(self)


@dataclass(frozen=True, eq=False)
class CategoricalColumn(LabelledColumn):
    """A column of text: `codes` index `levels`, and are -1 where missing. Levels are in model order."""

    type_tag: ClassVar = "Labels"

    codes: Ints
    levels: tuple[str, ...]

    def __post_init__(self) -> None:
        min_code, max_code = self.codes.min(initial=-1), self.codes.max(initial=-1)
        check_invariant(min_code == -1 and max_code < len(self.levels), "codes must be -1 or index levels")

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def missing(self) -> Bools:
        return self.codes < 0

    def get_text(self, row: int) -> str:
        return "" if self.codes[row] < 0 else self.levels[self.codes[row]]

    def take_rows(self, rows: Ints) -> CategoricalColumn:
        return replace(self, codes=self.codes[rows])

    @property
    def categorical(self) -> CategoricalColumn:
        return self


Column = NumericColumn | CategoricalColumn


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length with distinct names. Indexing by an unknown name raises InputError."""

    columns: tuple[Column, ...]

    @property
    def row_count(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    @cached_property
    def column_labels(self) -> dict[str, str]:
        """Each column's display name by name, for lists. A shared label is followed by the name."""
        counts = Counter(column.display_name for column in self.columns)
        return {
            column.name: f"{column.label} ({column.name})"
            if column.label and counts[column.label] > 1
            else column.display_name
            for column in self.columns
        }

    def get_display_name(self, name: str) -> str:
        """Return the label of column `name`, or `name` if there is no such label or column."""
        return self._by_name[name].display_name if name in self else name

    def get_level_label(self, name: str, level: str) -> str:
        """Return the label of `level` in column `name`, or `level` if there is no such label or column."""
        return self._by_name[name].get_level_label(level) if name in self else level

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name in self._by_name:
            return self._by_name[name]
        close_matches = [candidate for candidate in self.names if candidate.casefold() == name.casefold()]
        close_matches = close_matches or get_close_matches(name, self.names, n=1)
        hint = (
            f"Did you mean {quote_name(close_matches[0])}?"
            if close_matches
            else f"The columns are {format_list(self.names, 12)}."
        )
        raise InputError(f"There is no column named {quote_name(name)}. {hint}")
