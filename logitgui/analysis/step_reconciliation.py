"""Keep a `ModelSpec` valid when the steps that prepare its dataset change."""

from dataclasses import replace

from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.spec_reconciliation import reconcile_spec
from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.data.conditions import Condition
from logitgui.data.dataset import Dataset
from logitgui.data.table import CategoricalColumn, Column, Table


def adapt_spec(spec: ModelSpec, before: Dataset, after: Dataset) -> ModelSpec:
    """Return `spec` with its levels renamed as in `after`, and without the settings of removed columns.

    Raise InputError if regrouping a column would change which rows a filter or the event rule selects.
    """
    for condition in filter(None, (*spec.filters, spec.event_rule)):
        if condition.column in before.table and not _is_preserved(condition, before.table, after.table):
            raise InputError(
                f"The model's condition {quote_name(condition.format_description(before.table))} needs this "
                "column as it is. Remove the condition first, or work on a computed copy of the column."
            )
    spec, _ = reconcile_spec(spec, after)
    for name in {spec.outcome, *(coding.column for coding in spec.codings)}:
        if name in before.table and name in after.table and before.table[name] is not after.table[name]:
            spec = _rename_levels(spec, before.table[name], after.table[name])
    return spec


def _is_preserved(condition: Condition, before: Table, after: Table) -> bool:
    if condition.column not in after:
        return False
    old, new = before[condition.column], after[condition.column]
    if type(old) is not type(new):
        return False
    if not isinstance(new, CategoricalColumn):
        return True
    differs = condition.compute_mask(before) != condition.compute_mask(after)
    return not (differs & ~old.missing & ~new.missing).any()


def _rename_levels(spec: ModelSpec, old: Column, new: Column) -> ModelSpec:
    name = new.name
    if type(old) is type(new) and not isinstance(new, CategoricalColumn):
        return spec
    if not isinstance(new, CategoricalColumn) and name not in spec.categorical:
        spec = spec.with_coding(name, reference=None, level_order=())
        return replace(spec, event=None) if name == spec.outcome else spec
    coding, new_levels = spec.get_coding(name), new.categorical.levels

    def rename_level(level: str | None) -> str | None:
        """Return the level that now holds all rows of `level`, or None."""
        if level is None or level in new_levels:
            return level
        if level not in (old_levels := old.categorical.levels):
            return None
        codes = new.categorical.codes[old.categorical.codes == old_levels.index(level)]
        return new_levels[codes[0]] if len(codes) and codes.min() == codes.max() >= 0 else None

    order = tuple(dict.fromkeys(filter(None, map(rename_level, coding.level_order))))
    spec = spec.with_coding(name, reference=rename_level(coding.reference), level_order=order)
    return replace(spec, event=rename_level(spec.event)) if name == spec.outcome else spec
