"""Predicates on one column, used to filter rows and to dichotomise an outcome."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from logitgui.core.arrays import Bools
from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.data.table import CategoricalColumn, Column, Table


class ComparisonOperator(StrEnum):
    EQUAL = "="
    NOT_EQUAL = "≠"
    LESS = "<"
    LESS_EQUAL = "≤"
    GREATER = ">"
    GREATER_EQUAL = "≥"


# The command-line symbols.
OPERATORS_BY_SYMBOL = dict(zip(("=", "!=", "<", "<=", ">", ">="), ComparisonOperator, strict=True))
OPERATOR_SYMBOLS = {comparison: sign for sign, comparison in OPERATORS_BY_SYMBOL.items()}

_ORDERINGS = {
    ComparisonOperator.LESS: np.less,
    ComparisonOperator.LESS_EQUAL: np.less_equal,
    ComparisonOperator.GREATER: np.greater,
    ComparisonOperator.GREATER_EQUAL: np.greater_equal,
}


@dataclass(frozen=True)
class Condition:
    """Compares a column of numbers with `number`, or a column of text with any of `levels`."""

    column: str
    comparison: ComparisonOperator
    number: float | None = None
    levels: tuple[str, ...] = ()

    def compute_mask(self, table: Table) -> Bools:
        """Return the mask of rows that satisfy the condition. Missing values never do."""
        column = table[self.column]
        mask: Bools
        if isinstance(column, CategoricalColumn):
            if self.comparison in _ORDERINGS or self.number is not None:
                raise InputError(
                    f"{quote_name(self.column)} holds text, so it cannot be compared with a number."
                )
            matching_codes = [code for code, level in enumerate(column.levels) if level in self.levels]
            mask = np.isin(column.codes, matching_codes)
        elif self.number is None:
            raise InputError(f"{quote_name(self.column)} holds numbers, so compare it with a number.")
        else:
            mask = _ORDERINGS.get(self.comparison, np.equal)(column.values, self.number)
        return (~mask if self.comparison is ComparisonOperator.NOT_EQUAL else mask) & ~column.missing

    def format_description(self, table: Table) -> str:
        column = table[self.column]
        if isinstance(column, CategoricalColumn) or self.number is None:
            joiner = " nor " if self.comparison is ComparisonOperator.NOT_EQUAL else " or "
            levels = joiner.join(map(column.get_level_label, self.levels))
            return f"{column.display_name} {self.comparison} {levels}"
        return f"{column.display_name} {self.comparison} {column.format_value(self.number)}"


def build_level_condition(column: Column, level: str) -> Condition:
    """Return the condition that `column` equals `level`: by value if the column is numeric."""
    if isinstance(column, CategoricalColumn):
        return Condition(column.name, ComparisonOperator.EQUAL, levels=(level,))
    labels = column.categorical
    row = np.argmax(labels.codes == labels.levels.index(level))
    return Condition(column.name, ComparisonOperator.EQUAL, float(column.values[row]))


def compute_filter_mask(table: Table, filters: Iterable[Condition]) -> Bools:
    """Return the mask of rows that satisfy all `filters`."""
    mask = np.ones(table.row_count, dtype=bool)
    for condition in filters:
        mask &= condition.compute_mask(table)
    return mask
