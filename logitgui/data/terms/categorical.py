"""A predictor coded as one indicator for each level except the reference."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.formatting import format_list, format_percent
from logitgui.data.coding import CodingKind, ColumnCoding
from logitgui.data.conditions import build_level_condition
from logitgui.data.table import Column, NumericColumn
from logitgui.data.terms.encoder import ExpressionSyntax, TermEncoder, Values

_UNKNOWN = -1  # The code of a missing value, or of a level that no training row has.
_MAX_DESCRIBED_LEVELS = 8


@dataclass(frozen=True, eq=False)
class CategoricalEncoder(TermEncoder):
    kind = CodingKind.CATEGORICAL
    type_name = "category"
    has_reference = True

    counts: Floats  # Training cases at each level.

    @classmethod
    def list_codings(cls, column: NumericColumn) -> dict[str, ColumnCoding]:
        return {"Categories": ColumnCoding(column.name, cls.kind)}

    @classmethod
    def from_column(
        cls, column: Column, coding: ColumnCoding, rows: Ints | slice, weights: Floats | None
    ) -> Self:
        """Learn the levels that occur in `rows`. The caller applies the level order and the reference."""
        labels = column.categorical
        counts = np.bincount(labels.codes[rows], weights).astype(float)
        present = np.flatnonzero(counts).tolist()
        levels = tuple(labels.levels[code] for code in present)
        return cls(column.name, counts[present], levels=levels, labels=column.extract_labels())

    def with_reference(self, index: int) -> Self:
        """Return a copy in which level `index` comes first."""
        order = [index, *(other for other in range(len(self.levels)) if other != index)]
        return replace(self, levels=tuple(self.levels[other] for other in order), counts=self.counts[order])

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        return tuple(f"{self.display_name}[{level}]" for level in self.level_labels[1:])

    @property
    def discrete_values(self) -> tuple[str, ...]:
        return self.level_labels

    @property
    def typical_value(self) -> str:
        return self.levels[int(self.counts.argmax())]

    def read_values(self, column: Column) -> Ints:
        labels = column.categorical
        index_by_level = {level: index for index, level in enumerate(self.levels)}
        lookup = [*(index_by_level.get(level, _UNKNOWN) for level in labels.levels), _UNKNOWN]
        return np.array(lookup, dtype=np.int16)[labels.codes]

    def encode_values(self, values: Values) -> np.ndarray:
        return np.equal.outer(np.arange(1, len(self.levels), dtype=values.dtype), values)

    def find_invalid_rows(self, values: Values) -> Bools:
        return np.equal(values, _UNKNOWN)

    def describe_invalid_rows(self) -> str:
        return f"{self.display_name} has a level that no training row has"

    def build_expression(self, index: int, syntax: ExpressionSyntax) -> str:
        return syntax.format_level_test(self.name, self.levels[index + 1])

    def build_factor_json(self, index: int, column: Column, power: int) -> dict[str, Any]:
        level = self.levels[index + 1]
        number = build_level_condition(column, level).number
        return {"column": self.name, "equals": level if number is None else number}

    def describe_coding(self) -> str:
        return f"Reference {self.level_labels[0]}"

    def describe_baseline(self) -> str:
        return f"{self.display_name} = {self.level_labels[0]}"

    def describe_distribution(self) -> str:
        fractions = zip(self.level_labels, self.counts / self.counts.sum(), strict=True)
        texts = [f"{level} ({format_percent(fraction, 0)})" for level, fraction in fractions]
        return format_list(texts, _MAX_DESCRIBED_LEVELS)
