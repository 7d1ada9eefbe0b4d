"""Categorical columns whose levels, such as 1.1 and 1.10, share a value. Exports compare them as text."""

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.data.table import Column, NumericColumn


def get_export_column(analysis: Analysis, name: str) -> Column:
    """Return column `name`, as text if the model distinguishes levels that have the same value."""
    spec, column = analysis.spec, analysis.table[name]
    is_class_column = name == spec.outcome and spec.trials is None and spec.event_rule is None
    uses_levels = name in spec.categorical and (is_class_column or name in (spec.predictors or ()))
    if uses_levels and isinstance(column, NumericColumn) and column.has_colliding_levels:
        return column.categorical
    return column


def convert_condition(analysis: Analysis, condition: Condition) -> Condition:
    """Return a condition that selects the same rows from the result of `get_export_column`."""
    column = get_export_column(analysis, condition.column)
    if column is analysis.table[condition.column]:
        return condition
    labels = column.categorical
    codes = np.unique(labels.codes[condition.compute_mask(analysis.table)]).tolist()
    return Condition(
        column.name, ComparisonOperator.EQUAL, levels=tuple(labels.levels[code] for code in codes)
    )
