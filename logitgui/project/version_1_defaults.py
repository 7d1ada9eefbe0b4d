"""The step of the version-1 migration that needs the table: write in each default that has since changed."""

from contextlib import suppress
from dataclasses import replace

from logitgui.analysis.cases import select_usable_rows
from logitgui.analysis.default_event import find_default_event
from logitgui.analysis.default_predictors import find_skipped_columns
from logitgui.analysis.outcome import find_reference, read_observed_levels
from logitgui.analysis.spec import ModelSpec
from logitgui.core.messages import InputError
from logitgui.data.parsing.spellings import sort_levels
from logitgui.data.scales import order_levels
from logitgui.data.table import CategoricalColumn, Column, NumericColumn, Table
from logitgui.data.usable import get_unusable_reason
from logitgui.project.project import SavedProject

_POSITIVE_LABELS = frozenset(
    "yes y true 1 + positive ja j oui si sí sì sim da tak ano igen evet kyllä wahr vrai verdadero".split()  # noqa: SIM905
)


def preserve_defaults(saved: SavedProject) -> SavedProject:
    """Return `saved` with the predictors, event and level order that version 1 gave each of its models."""
    state = saved.project.fit
    if state.dataset is None:
        return saved
    table = state.dataset.table
    pinned = tuple(replace(model, spec=_preserve_spec(model.spec, table)) for model in state.pinned)
    state = replace(state, spec=_preserve_spec(state.spec, table), pinned=pinned)
    return replace(saved, project=replace(saved.project, fit=state))


def _preserve_spec(spec: ModelSpec, table: Table) -> ModelSpec:
    if spec.outcome not in table:
        return spec
    if spec.weights and spec.weights in table and isinstance(weights := table[spec.weights], NumericColumn):
        spec = replace(spec, weights_are_counts=bool((weights.values % 1 > 0).any()))
    predictors = spec.resolve_predictors(
        column.name for column in table.columns if not get_unusable_reason(column)
    )
    if spec.predictors is None and not find_skipped_columns(table, spec).keys().isdisjoint(predictors):
        spec = replace(spec, predictors=predictors)
    for column in table.columns:
        # The stored table keeps its order, but Reload and an exported command read the file again.
        if column.name in predictors and _is_reordered_on_reading(column):
            spec = spec.with_coding(column.name, level_order=column.categorical.levels)
    if spec.event is None and spec.event_rule is None and spec.trials is None:
        with suppress(InputError):  # Version 1 could not fit this model either.
            return _preserve_outcome(spec, table, predictors)
    return spec


def _is_reordered_on_reading(column: Column) -> bool:
    if not isinstance(column, CategoricalColumn):
        return False
    ordered = order_levels(column.levels)
    return ordered is not None and ordered != list(column.levels) == sort_levels(column.levels)


def _preserve_outcome(spec: ModelSpec, table: Table, predictors: tuple[str, ...]) -> ModelSpec:
    rows, _ = select_usable_rows(table, replace(spec, predictors=predictors))
    column, levels = table[spec.outcome], read_observed_levels(table, spec, rows).levels
    if find_reference(spec.outcome, levels, spec) is not None:
        return spec
    is_reordered = _is_reordered_on_reading(column)
    if len(levels) > 2:  # A level order would also declare the classes to be ordered.
        return spec.with_coding(spec.outcome, reference=levels[0]) if is_reordered else spec
    event = max((index for index in (0, 1) if levels[index].casefold() in _POSITIVE_LABELS), default=1)
    with suppress(InputError):
        if not is_reordered and find_default_event(column, levels, spec) == event:
            return spec
    return replace(spec, event=levels[event])
