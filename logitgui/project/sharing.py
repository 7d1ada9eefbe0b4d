"""Reduce a project to what reproduces its results, for sharing."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from logitgui.analysis.default_predictors import find_skipped_columns
from logitgui.analysis.options import list_named_columns
from logitgui.analysis.spec import ModelSpec
from logitgui.data.dataset import Dataset
from logitgui.data.table import Table
from logitgui.data.transforms.pipeline import select_columns
from logitgui.project.fit import FitState
from logitgui.project.lesson import TabStates
from logitgui.project.lesson_edits import apply_states, recapture_states
from logitgui.project.project import Project


def build_shareable_project(project: Project) -> Project:
    """Return `project` with only the columns that its current and pinned models use.

    Paths, raw lines, pasted text, other files and every setting of a removed column are omitted.
    If no model has an outcome, the Fit tab of the result is empty. Each lesson step is reduced likewise.
    """
    shared = _strip_tabs(project)
    if project.lesson is None:
        return shared
    # Equal states share one result, so that the current step is still unmodified.
    originals, results = [project.fit], [shared.fit]

    def strip_states(states: TabStates) -> TabStates:
        stripped = recapture_states(_strip_tabs(apply_states(Project(), states)), states)
        if not (states.fit and stripped.fit):
            return stripped
        originals.append(states.fit)
        results.append(stripped.fit)
        return replace(stripped, fit=results[originals.index(states.fit)])

    steps = tuple(
        replace(
            step,
            states=strip_states(step.states),
            student_states=step.student_states and strip_states(step.student_states),
        )
        for step in project.lesson.steps
    )
    return replace(shared, lesson=replace(project.lesson, steps=steps))


def _strip_tabs(project: Project) -> Project:
    state, backtest = project.fit, project.winnings.backtest
    settings = replace(backtest.settings, time=None, prices=None, closing_prices=None)
    project = replace(
        project, winnings=replace(project.winnings, backtest=replace(backtest, settings=settings))
    )
    if state.dataset is None:
        return project
    table = state.dataset.table
    specs = (state.spec, *(model.spec for model in state.pinned))
    if not any(spec.outcome in table for spec in specs):
        return replace(project, fit=FitState())
    unused = set(table.names).difference(*(_list_used_columns(table, spec) for spec in specs))
    effects, predict, plan = state.effects, state.predict, state.performance.validation
    if plan.test_condition:
        unused.discard(plan.test_condition.column)
    state = replace(
        state,
        dataset=_strip_dataset(state.dataset, unused),
        spec=_strip_spec(state.spec, unused),
        pinned=tuple(replace(model, spec=_strip_spec(model.spec, unused)) for model in state.pinned),
        increments=state.increments.without_columns(unused),
        performance=replace(state.performance, validation=replace(plan, external_data=None)),
        predict=replace(
            predict,
            numbers=_omit_pairs(predict.numbers, unused),
            levels=_omit_pairs(predict.levels, unused),
            cases=None,
        ),
        effects=replace(
            effects,
            predictor=None if effects.predictor in unused else effects.predictor,
            split=None if effects.split in unused else effects.split,
        ),
    )
    return replace(project, fit=state)


def _list_used_columns(table: Table, spec: ModelSpec) -> list[str]:
    # Without an outcome nothing is fitted, so the default of every usable column does not apply.
    skipped = find_skipped_columns(table, spec) if spec.outcome else table.names
    defaults = [name for name in table.names if name not in skipped]
    return [*list_named_columns(spec), *spec.resolve_predictors(defaults)]


def _strip_spec(spec: ModelSpec, unused: Collection[str]) -> ModelSpec:
    return replace(spec, codings=tuple(coding for coding in spec.codings if coding.column not in unused))


def _strip_dataset(dataset: Dataset, unused: Collection[str]) -> Dataset:
    """Keep the reading rules of the remaining columns, which scoring a new file depends on."""
    dataset = select_columns(dataset, set(dataset.table.names).difference(unused))
    table = dataset.table
    options, detected = dataset.options, dataset.detected
    # Selected by the remaining names: an option can name a column that an earlier reading had.
    options = replace(
        options,
        sheet=None,
        as_numbers=tuple(name for name in options.as_numbers if name in table),
        as_text=tuple(name for name in options.as_text if name in table),
        exact_spelling=tuple(name for name in options.exact_spelling if name in table),
        not_missing=tuple(pair for pair in options.not_missing if pair[0] in table),
        first_years=tuple(pair for pair in options.first_years if pair[0] in table),
    )
    if detected:
        detected = replace(
            detected,
            sheet=None,
            sheets=(),
            first_rows=(),
            percent_columns=_omit_names(detected.percent_columns, unused),
            tick_columns=_omit_names(detected.tick_columns, unused),
            duration_columns=_omit_names(detected.duration_columns, unused),
            minutes_first_columns=_omit_names(detected.minutes_first_columns, unused),
            weight_column=None if detected.weight_column in unused else detected.weight_column,
        )
    return Dataset(
        table,
        dataset.name,
        options=options,
        detected=detected,
        # An alternative holds the original options, and cannot be applied without the source.
        diagnostics=tuple(
            replace(item, alternatives=()) for item in dataset.diagnostics if item.column in table.names
        ),
        unreadable=tuple(column for column in dataset.unreadable if column.name in table),
        steps=dataset.steps,
        source_table=dataset.source_table,
    )


def _omit_names(names: Iterable[str], unused: Collection[str]) -> tuple[str, ...]:
    return tuple(name for name in names if name not in unused)


def _omit_pairs[V](pairs: Iterable[tuple[str, V]], unused: Collection[str]) -> tuple[tuple[str, V], ...]:
    return tuple(pair for pair in pairs if pair[0] not in unused)
