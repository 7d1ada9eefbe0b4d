"""Suggest an outcome column, and replace one outcome with another."""

from dataclasses import replace

import numpy as np

from logitgui.analysis.default_predictors import find_skipped_columns
from logitgui.analysis.spec import ModelSpec
from logitgui.data.table import Column, NumericColumn, Table

_PREVIEW_ROW_COUNT = 1000  # Most columns show a third value within these rows, which saves a full scan.


def _is_two_valued(column: Column) -> bool:
    if not isinstance(column, NumericColumn):
        return len(column.levels) == 2
    preview = column.values[:_PREVIEW_ROW_COUNT]
    if column.is_date or len(np.unique(preview[~np.isnan(preview)])) > 2:
        return False
    values = column.values[~column.missing]
    if not len(values):
        return False
    low, high = values.min(), values.max()
    return bool(low < high and ((values == low) | (values == high)).all())


def suggest_outcome(table: Table, spec: ModelSpec) -> str | None:
    """Return the name of the last two-valued column that has no role in `spec`, or None."""
    columns = (column for column in reversed(table.columns) if column.name not in spec.roles)
    return next((column.name for column in columns if _is_two_valued(column)), None)


def replace_outcome(table: Table, spec: ModelSpec, name: str) -> ModelSpec:
    """Return `spec` with outcome `name`. The previous outcome becomes a predictor if it is one by default."""
    changed, previous = spec.with_outcome(name), spec.outcome
    if changed.predictors is None or previous == name or previous not in table or spec.trials:
        return changed
    if previous in find_skipped_columns(table, changed):
        return changed
    selected = {*changed.predictors, previous}
    return replace(changed, predictors=tuple(column for column in table.names if column in selected))
