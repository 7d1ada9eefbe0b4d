"""Apply steps to a dataset. Its unprepared table is kept, so that any step can be edited or removed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from operator import attrgetter

from logitgui.core.arrays import Ints
from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled
from logitgui.data.dataset import Dataset, ReadDiagnostic
from logitgui.data.table import Column, Table
from logitgui.data.transforms.betting_steps import EloDifference
from logitgui.data.transforms.steps import Stage, Step, expand_dependencies
lazy from logitgui.data.level_matching import match_levels

STEP_FAILED, INVALID_ARITHMETIC = "step-failed", "invalid-arithmetic"


def edit_steps(dataset: Dataset, steps: Sequence[Step]) -> Dataset:
    """Return `dataset` with `steps` in place of its own. Columns that are unaffected are shared.

    Raise InputError if the edit makes a step fail, or if a new step names a level that does not exist.
    """
    edited_columns = {
        step.column
        for step in (*steps, *dataset.steps)
        if _select_column_steps(steps, step.column) != _select_column_steps(dataset.steps, step.column)
    }
    changed_values = {step.column for step in set(steps) ^ set(dataset.steps) if step.stage < Stage.BIN}
    stale = edited_columns.union(
        step.column
        for step in steps
        if changed_values.intersection(expand_dependencies(steps, [step.column]))
    )
    stale.update(step.column for step in steps if step.column not in dataset.table)
    pipeline = _Pipeline(dataset, steps, slice(None))
    pipeline.run_steps(expand_dependencies(steps, sorted(stale)), is_edit=True)
    # A column that ran only as the input of another keeps its previous object.
    unchanged = {column.name: column for column in dataset.table.columns if column.name not in stale}
    return pipeline.build_dataset(unchanged)


def apply_steps(dataset: Dataset, steps: Sequence[Step], training_rows: Ints | None = None) -> Dataset:
    """Apply `steps` to the unprepared table of `dataset`, learning from `training_rows` or all rows.

    A step that no longer applies is kept, and reported as a diagnostic.
    """
    if not (steps or dataset.steps):
        return dataset
    pipeline = _Pipeline(dataset, steps, slice(None) if training_rows is None else training_rows)
    pipeline.run_steps([step.column for step in steps])
    return pipeline.build_dataset({})


def replay_steps(cases: Dataset, training: Dataset) -> Dataset:
    """Apply the steps of `training` to `cases`, with the parameters that were learned from `training`."""
    if cases.table is training.table or not (cases.steps or training.steps):
        return cases
    pipeline = _Pipeline(cases, training.steps, None, training)
    pipeline.run_steps([step.column for step in training.steps])
    return pipeline.build_dataset({})


def select_steps(steps: Sequence[Step], columns: Sequence[str]) -> list[Step]:
    """Return the steps that `columns` depend on, ordered so that each can overwrite its column."""
    names = _sort_columns(steps, expand_dependencies(steps, columns))
    ordered = [step for name in names for step in _select_column_steps(steps, name)]
    early = [step for step in ordered if step.stage < Stage.BIN]
    return early + [step for step in ordered if step.stage >= Stage.BIN and step.column in columns]


def select_input_columns(dataset: Dataset, columns: Sequence[str]) -> Table:
    """Return the unprepared columns from which the steps of `dataset` make `columns`."""
    names = set(expand_dependencies(dataset.steps, columns))
    return Table(tuple(column for column in dataset.unprepared_table.columns if column.name in names))


def select_columns(dataset: Dataset, columns: Collection[str]) -> Dataset:
    """Return `dataset` with only `columns` and their steps. One that loses an input keeps only its values."""
    kept = {name for name in columns if set(expand_dependencies(dataset.steps, [name])) <= set(columns)}
    steps = tuple(step for step in dataset.steps if step.column in kept)
    table = Table(tuple(column for column in dataset.table.columns if column.name in columns))
    source = dataset.unprepared_table
    source_columns = (
        source[column.name] if column.name in source else column
        for column in table.columns
        if column.name in source or column.name not in kept
    )
    return replace(
        dataset, table=table, steps=steps, source_table=Table(tuple(source_columns)) if steps else None
    )


def list_orphaned_steps(dataset: Dataset) -> list[Step]:
    """Return the steps of columns that `dataset` lacks, as it can after a reload."""
    return [step for step in dataset.steps if step.column not in dataset.table]


def _compute_inputs(dataset: Dataset, step: Step) -> Table:
    """Return a table with the inputs of `step` as it reads them, before their bins and merges."""
    steps = select_steps(dataset.steps, step.list_inputs())
    return apply_steps(dataset, [item for item in steps if item.stage < Stage.BIN]).table


def _select_column_steps(steps: Sequence[Step], column: str) -> list[Step]:
    return sorted((step for step in steps if step.column == column), key=attrgetter("stage"))


def _sort_columns(steps: Sequence[Step], columns: Collection[str]) -> Iterator[str]:
    """Iterate over `columns` so that each follows its inputs. Raise InputError for a cycle."""
    inputs = {step.column: step.list_inputs() for step in steps if step.stage is Stage.CREATE}
    try:
        return iter(tuple(TopologicalSorter({name: inputs.get(name, ()) for name in columns}).static_order()))
    except CycleError as error:
        cycle = " → ".join(map(quote_name, reversed(error.args[1])))
        raise InputError(f"A column cannot be computed from itself, and this is a cycle: {cycle}.") from None


class _Pipeline:
    """One run of steps. `training_rows` is None for a replay, whose levels are matched to `training`."""

    def __init__(
        self,
        dataset: Dataset,
        steps: Sequence[Step],
        training_rows: Ints | slice | None,
        training: Dataset | None = None,
    ) -> None:
        self._dataset, self._steps = dataset, list(steps)
        self._training_rows, self._training_dataset = training_rows, training
        self._training = training.unprepared_table if training else None
        self._source = dataset.unprepared_table
        self._inputs = {column.name: column for column in self._source.columns}  # As formulas read them.
        self._outputs = dict(self._inputs)
        self._diagnostics: dict[str, list[ReadDiagnostic]] = {}

    def run_steps(self, columns: Collection[str], *, is_edit: bool = False) -> None:
        """Run the steps of `columns`. With `is_edit`, a failure that is new raises InputError."""
        for step in self._steps if is_edit else ():
            if step.stage is Stage.CREATE and step not in self._dataset.steps:
                self._check_new_name(step.column)
        for name in _sort_columns(self._steps, columns):
            diagnostics = self._diagnostics[name] = []
            for step in _select_column_steps(self._steps, name):
                check_cancelled()
                is_new = is_edit and step not in self._dataset.steps
                try:
                    if warning := self._run_step(step, is_new=is_new):
                        diagnostics.append(ReadDiagnostic(INVALID_ARITHMETIC, warning, column=name))
                except InputError as error:
                    if is_new:
                        raise
                    diagnostic = self._diagnose_failure(step, error)
                    if is_edit and diagnostic not in self._dataset.diagnostics:
                        raise InputError(diagnostic.text if diagnostic else str(error)) from None
                    diagnostics += [diagnostic] if diagnostic else []
                    if name not in self._outputs:
                        break

    def _check_new_name(self, name: str) -> None:
        if not name.strip():
            raise InputError("A computed column needs a name.")
        if name in self._source:
            raise InputError(f"There is already a column named {quote_name(name)}. Choose another name.")

    def _run_step(self, step: Step, *, is_new: bool) -> str:
        name, columns = step.column, self._inputs if step.stage is Stage.CREATE else self._outputs
        if self._training is None and step.stage is Stage.CREATE:
            self._check_new_name(name)
        elif self._training and step.stage is Stage.RECODE and name in self._training and name in columns:
            columns[name] = match_levels(columns[name], self._training[name])
        table = Table(tuple(columns.values()))
        if self._training_dataset and isinstance(step, EloDifference):
            result = step.replay_column(table, _compute_inputs(self._training_dataset, step))
        else:
            result = step.transform_column(table, self._training_rows)
        if is_new:
            step.validate_input(table)
        self._steps[self._steps.index(step)] = result.step
        self._outputs[name] = result.column
        if step.stage < Stage.BIN:
            self._inputs[name] = result.column
        return result.warning

    def _diagnose_failure(self, step: Step, error: InputError) -> ReadDiagnostic | None:
        name, is_present = step.column, step.column in self._outputs
        is_replay = self._training is not None
        # A file to score can omit a column that the model does not use, or bring a computed one itself.
        if is_replay and is_present == (step.stage is Stage.CREATE):
            return None
        if is_replay and any(isinstance(item, EloDifference) and item.result == name for item in self._steps):
            return None  # Fixtures have no result yet.
        verb = "computed" if step.stage is Stage.CREATE else "prepared"
        text = (
            f"{quote_name(name)} cannot be {verb} in {self._dataset.name} ({step.format_summary()}). {error}"
        )
        if is_present or is_replay:
            return ReadDiagnostic(STEP_FAILED, text, column=name, is_blocking=True)
        return ReadDiagnostic(STEP_FAILED, text)

    def build_dataset(self, unchanged: dict[str, Column]) -> Dataset:
        """Return the result, with `unchanged` columns and their diagnostics taken from the previous one."""
        columns = self._outputs | unchanged
        created = (step.column for step in self._steps if step.stage is Stage.CREATE)
        names = dict.fromkeys((*self._source.names, *(name for name in created if name in columns)))
        diagnostics = [
            item
            for item in self._dataset.diagnostics
            if item.kind not in (STEP_FAILED, INVALID_ARITHMETIC)
            or (item.column in unchanged and item.column not in self._diagnostics)
        ]
        diagnostics += [item for items in self._diagnostics.values() for item in items]
        return replace(
            self._dataset,
            table=Table(tuple(columns[name] for name in names)),
            source_table=self._source if self._steps else None,
            steps=tuple(self._steps),
            diagnostics=tuple(diagnostics),
        )
