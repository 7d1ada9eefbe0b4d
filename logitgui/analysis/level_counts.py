"""The size and event rate of each level of a column, and which levels are rare."""

from contextlib import suppress
from itertools import count

import numpy as np

from logitgui.analysis.cases import select_usable_rows
from logitgui.analysis.families import encode_outcome
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Floats, Ints
from logitgui.core.messages import InputError
from logitgui.data.dataset import Dataset
from logitgui.data.table import CategoricalColumn, Table
from logitgui.data.transforms.steps import Bins, MergedLevels, find_step

RARE_FRACTION, RARE_ROW_COUNT = 0.05, 100  # A rare level is below both.


def count_level_rows(column: CategoricalColumn) -> Ints:
    return np.bincount(column.codes.astype(np.intp) + 1, minlength=len(column.levels) + 1)[1:]


@np.errstate(invalid="ignore")
def compute_event_rates(table: Table, spec: ModelSpec, column: CategoricalColumn) -> Floats | None:
    """Return the event rate of each level, NaN where it has no case. None if `spec` defines no event."""
    with suppress(InputError):
        rows, _ = select_usable_rows(table, spec, (*spec.roles, column.name))
        outcome, cases = encode_outcome(table, spec, rows)
        if outcome.has_event:
            codes, level_count = column.codes[cases.rows], len(column.levels)
            events = np.bincount(
                codes, cases.y * (1 if cases.weights is None else cases.weights), level_count
            )
            rates: Floats = events / np.bincount(codes, cases.weights, level_count)
            return rates
    return None


def suggest_rare_merge(dataset: Dataset, name: str) -> MergedLevels | None:
    """Return the step that merges the rare levels of column `name`, if there are several but not all."""
    if find_step(dataset.steps, Bins, name):  # Its two ends are not alike.
        return None
    column = dataset.table[name].categorical
    counts = count_level_rows(column)
    is_rare = counts < min(RARE_FRACTION * counts.sum(), RARE_ROW_COUNT)
    if is_rare.sum() < 2 or is_rare.all():
        return None
    rare = tuple(column.levels[code] for code in np.flatnonzero(is_rare))
    return MergedLevels(name, make_level_name(column, rare, "Other"), rare)


def make_level_name(column: CategoricalColumn, merged: tuple[str, ...], name: str) -> str:
    """Return `name`, numbered if a level of `column` outside `merged` already has it."""
    remaining = set(column.levels).difference(merged)
    used_names = remaining.union(map(column.get_level_label, remaining))
    candidates = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if candidate not in used_names)
