"""Decide which columns the default predictors leave out, and which numbers may be category codes."""

import shlex
from functools import lru_cache, reduce

import numpy as np

from logitgui.analysis.design_detection import find_repeating_identifiers
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Bools, Floats
from logitgui.core.formatting import format_list, format_percent
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.core.parallel import parallel_map
from logitgui.data.coding import CodingKind
from logitgui.data.conditions import compute_filter_mask
from logitgui.data.identifiers import has_category_codes, is_serial_number
from logitgui.data.table import NumericColumn, Table
from logitgui.data.usable import IDENTIFIER, get_unusable_reason

_MAX_MISSING_FRACTION = 0.75
_MIN_DERIVED_ROWS = 3


@lru_cache(maxsize=1)
def _find_unusable_columns(table: Table) -> dict[str, str]:
    reasons = parallel_map(get_unusable_reason, table.columns)
    return {name: reason for name, reason in zip(table.names, reasons, strict=True) if reason}


def find_skipped_columns(table: Table, spec: ModelSpec) -> dict[str, str]:
    """Map each column that is no default predictor of `spec` to a phrase that completes "it is".

    Of `spec`, only the roles and filters matter.
    """
    unusable = _find_unusable_columns(table)
    candidates = [
        column for column in table.columns if column.name not in unusable and column.name not in spec.roles
    ]
    mask = _compute_outcome_mask(table, spec)
    derived, doubtful = {}, {}
    for column in candidates:
        missing_fraction = np.count_nonzero(column.missing & mask) / max(1, int(np.count_nonzero(mask)))
        if isinstance(column, NumericColumn) and _is_derived_from_events(column, table, spec):
            derived[column.name] = f"computed from {spec.outcome} and {spec.trials}"
        elif column.name in find_repeating_identifiers(table):
            doubtful[column.name] = "an ID that repeats"
        elif is_serial_number(column):
            doubtful[column.name] = IDENTIFIER
        elif missing_fraction > _MAX_MISSING_FRACTION:
            doubtful[column.name] = f"blank in {format_percent(missing_fraction, 0)} of the rows"
    if len(derived) + len(doubtful) == len(candidates):  # With nothing else to fit, they are the predictors.
        doubtful = {}
    reasons = unusable | derived | doubtful
    return {name: reasons[name] for name in table.names if name in reasons and name not in spec.roles}


def _compute_outcome_mask(table: Table, spec: ModelSpec) -> Bools:
    """Return the mask of rows that pass the filters and have an outcome. Invalid settings select all rows."""
    try:
        return compute_filter_mask(table, spec.filters) & ~table[spec.outcome].missing
    except InputError:  # The fit reports it.
        return np.ones(table.row_count, bool)


def _is_derived_from_events(column: NumericColumn, table: Table, spec: ModelSpec) -> bool:
    """Return whether `column` is the count of events or non-events, or a rounded share of either."""
    if spec.trials is None or spec.trials not in table or spec.outcome not in table:
        return False
    events, trials = table[spec.outcome], table[spec.trials]
    if not isinstance(events, NumericColumn) or not isinstance(trials, NumericColumn):
        return False
    mask = ~(column.missing | events.missing) & (trials.values > 0)
    if np.count_nonzero(mask) < _MIN_DERIVED_ROWS:
        return False
    values, totals = column.values[mask], trials.values[mask]
    return any(
        np.array_equal(values, counts) or _is_rounded_share(values, counts / totals)
        for counts in (events.values[mask], totals - events.values[mask])
    )


def _is_rounded_share(values: Floats, shares: Floats) -> bool:
    tolerance = min(
        0.00501, np.ptp(shares) / 10
    )  # Two decimals, unless the shares themselves are that close.
    return any(np.abs(values / scale - shares).max() <= tolerance for scale in (1, 100, 1000, 100_000))


def build_leave_out_fix(spec: ModelSpec, names: list[str]) -> SuggestedFix:
    """Return the fix that removes `names` from the explicit predictors of `spec`."""
    fixed = reduce(ModelSpec.without_predictor, names, spec)
    return SuggestedFix(f"Leave out {format_list(names, 3)}", fixed, shlex.join(["--leave-out", *names]))


def build_code_notices(table: Table, spec: ModelSpec) -> list[Notice]:
    """Offer to treat as categories the predictors of `spec` that are fitted as slopes but look like codes."""
    names = [
        name
        for name in spec.predictors or ()
        if spec.get_coding(name).kind is CodingKind.AUTOMATIC and has_category_codes(table[name])
    ]
    if not names:
        return []

    def build_fix(label: str, selected: list[str]) -> SuggestedFix:
        fixed = spec
        for name in selected:
            fixed = fixed.with_coding(name, kind=CodingKind.CATEGORICAL)
        return SuggestedFix(label, fixed)

    labels = [table.get_display_name(name) for name in names]
    subject = (
        f"{labels[0]} holds a few whole numbers and is"
        if len(names) == 1
        else (f"{format_list(labels)} each hold a few whole numbers and are")
    )
    fixes = [build_fix(f"Treat {table.get_display_name(name)} as categories", [name]) for name in names[:2]]
    if len(names) > 2:
        fixes[1] = build_fix("Treat all as categories", names)
    text = f"{subject} fitted as a slope. If the numbers are codes for groups, treat them as categories."
    return [Notice("numeric-codes", text, tuple(fixes))]
