"""Detect columns that are unsuitable as predictors."""

import re

import numpy as np

from logitgui.core.formatting import MAX_SAFE_INTEGER
from logitgui.data.table import CategoricalColumn, Column, NumericColumn

IDENTIFIER = "an identifier"

# Numbers alone never show that a column is an identifier: doses and days also run 1, 2, 3.
_IDENTIFIER_NAME = re.compile(
    r"(^|[\W_])id$|^id[\W_]|(?-i:[a-z]I[dD]$)|^(identifier|row ?names?|unnamed: 0)$"
    r"|^(account|case|client|customer|employee|invoice|member|order|patient|policy|record|row|sample|serial"
    r"|student|subject|ticket|user)[\W_]*(id|no\.?|nr|num|number|#)$",
    re.IGNORECASE,
)
_COUNTER_NAME = re.compile(
    r"#|case|index|no\.?|nr\.?|obs|observation|participant|patient|record|respondent|row|subject",
    re.IGNORECASE,
)
_MIN_IDENTIFIER_LEVELS = 20
_SAMPLE_SIZE = 10_000


def get_unusable_reason(column: Column) -> str | None:
    """Return why `column` is unusable, as the end of "it is ...", or None if it is usable."""
    present_count = len(column) - np.count_nonzero(column.missing)
    if present_count == 0:
        return "empty"
    if isinstance(column, CategoricalColumn):
        return _get_categorical_unusable_reason(column, int(present_count))
    if column.verbatim and (np.abs(column.values) > MAX_SAFE_INTEGER).any():
        # As floats, different long codes can all be equal.
        return _get_categorical_unusable_reason(column.categorical, int(present_count))
    head = column.values[:_SAMPLE_SIZE]
    head_varies = np.fmin.reduce(head) < np.fmax.reduce(head)
    if not head_varies and np.nanmin(column.values) == np.nanmax(column.values):
        return "constant"
    return IDENTIFIER if _is_numeric_identifier(column) else None


def _get_categorical_unusable_reason(column: CategoricalColumn, present_count: int) -> str | None:
    level_count = len(column.levels)
    if level_count == 1:
        return "constant"
    if level_count == present_count > 2 or level_count > max(_MIN_IDENTIFIER_LEVELS, present_count / 2):
        mean_space_count = np.mean([level.count(" ") for level in column.levels[:100]])
        return "free text" if mean_space_count >= 2 else IDENTIFIER
    return None


def _is_numeric_identifier(column: NumericColumn) -> bool:
    is_counter = _COUNTER_NAME.fullmatch(column.name)
    if column.is_date or not (is_counter or _IDENTIFIER_NAME.search(column.name)):
        return False
    values = column.values[~column.missing][:_SAMPLE_SIZE]
    if (values % 1).any():
        return False
    distinct_count = len(np.unique(values))
    if is_counter:
        return bool(distinct_count == len(values) > max(2, np.ptp(values) / 2))
    return distinct_count > max(2, min(len(values) / 2, _MIN_IDENTIFIER_LEVELS))
