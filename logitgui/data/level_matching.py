"""Match the levels of a column to score with those of the training column, where both are numerals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from logitgui.data.parsing.numerals import parse_plain_number
from logitgui.data.table import CategoricalColumn, Column, NumericColumn


def match_levels(column: Column, training_column: Column) -> CategoricalColumn:
    """Return `column` as categories, with each numeral renamed to the training level of equal value.

    A spreadsheet saves 007 as 7 and 0.50 as 0.5. A value that either column spells in two ways, such as
    1.1 and 1.10, matches by text only.
    """
    labels, training_levels = column.categorical, training_column.categorical.levels
    if column is training_column:
        return labels
    training_by_value = _index_unique_values(training_levels)
    matches = {
        level: training_by_value.get(value, level)
        for value, level in _index_unique_values(labels.levels).items()
    }
    if isinstance(column, NumericColumn):
        # A level name has 15 significant digits, unless that would collide with another level of its column.
        known_levels = set(training_levels)
        for level, row in zip(labels.levels, column.find_level_rows().tolist(), strict=True):
            if (lossless := column.format_lossless(row)) in known_levels:
                matches[level] = lossless
    return replace(labels, levels=tuple(matches.get(level, level) for level in labels.levels))


def _index_unique_values(levels: Sequence[str]) -> dict[Decimal, str]:
    values = {level: Decimal(level) for level in levels if parse_plain_number(level) is not None}
    counts = Counter(values.values())
    return {value: level for level, value in values.items() if counts[value] == 1}
