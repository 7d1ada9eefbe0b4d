"""The kinds of step. Each is a frozen value that is saved in a project and replayed on other files."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from itertools import pairwise
from typing import ClassVar

import numpy as np

from logitgui.core.arrays import Ints
from logitgui.core.formatting import format_count, format_list, format_lossless, quote_name
from logitgui.core.messages import InputError
from logitgui.core.number_parsing import parse_number
from logitgui.data.table import CategoricalColumn, Column, NumericColumn, Table
lazy from logitgui.data.transforms.betting_steps import EloDifference, MarketLogOdds
lazy from logitgui.data.transforms.formula_evaluation import (
    check_compared_levels,
    evaluate_formula,
    format_unknown_level,
    parse_iso_date,
)
lazy from logitgui.data.transforms.formula_parser import NodeKind, parse_formula

MAX_BINS = 100
MISSING_LEVEL = "Missing"


class Stage(IntEnum):
    """The order of one column's steps. Other columns read it as it is before BIN."""

    CREATE = auto()
    CLEAN = auto()
    BIN = auto()
    RECODE = auto()
    LABEL = auto()


@dataclass(frozen=True, eq=False)
class StepOutput:
    column: Column
    step: Step  # With the parameters that it learned.
    warning: str = ""


@dataclass(frozen=True)
class BaseStep(ABC):
    stage: ClassVar[Stage]
    is_repeatable: ClassVar[bool] = False  # Otherwise it replaces the column's step of the same type.

    column: str

    def list_inputs(self) -> tuple[str, ...]:
        """Return the columns that it reads to create `column`."""
        return ()

    @property
    def depends_on_training_rows(self) -> bool:
        """Whether it learns parameters, so that an honest resample must learn them again."""
        return False

    def validate_input(self, table: Table) -> None:  # noqa: B027
        """Raise InputError for a likely typo. Only a new step is checked, as other data may lack a level."""

    @abstractmethod
    def transform_column(self, table: Table, training_rows: Ints | slice | None) -> StepOutput:
        """Return `column` after this step. Raise InputError if the step does not apply to `table`.

        Parameters are learned from `training_rows`. If that is None, the stored ones are used.
        """

    @abstractmethod
    def format_summary(self) -> str:
        """Return a short phrase for the list of a column's steps."""

    @abstractmethod
    def describe_method(self, table: Table) -> str:
        """Return a sentence for a report's methods, with the labels in `table`."""

    @abstractmethod
    def format_flags(self) -> list[tuple[str, ...]]: ...


@dataclass(frozen=True)
class ComputedColumn(BaseStep):
    stage = Stage.CREATE

    formula: str
    moments: tuple[tuple[float, float], ...] = field(default=(), compare=False)  # Learned by `standardise`.

    def list_inputs(self) -> tuple[str, ...]:
        with suppress(InputError):  # `transform_column` reports it.
            nodes = parse_formula(self.formula).iterate_nodes()
            return tuple(dict.fromkeys(node.text for node in nodes if node.kind is NodeKind.COLUMN))
        return ()

    @property
    def depends_on_training_rows(self) -> bool:
        return bool(self.moments)

    def validate_input(self, table: Table) -> None:
        check_compared_levels(parse_formula(self.formula), table)

    def transform_column(self, table: Table, training_rows: Ints | slice | None) -> StepOutput:
        moments, rows = (self.moments, slice(None)) if training_rows is None else ((), training_rows)
        result = evaluate_formula(parse_formula(self.formula), table, moments, rows)
        warning = (
            f"{quote_name(self.column)} is missing in {format_count(result.invalid_count, 'row')} where its "
            "arithmetic is invalid, such as a division by zero or the logarithm of zero."
        )
        column = replace(result.column, name=self.column, level_labels=())
        return StepOutput(column, replace(self, moments=result.moments), warning * bool(result.invalid_count))

    def format_summary(self) -> str:
        return f"= {self.formula}"

    def describe_method(self, table: Table) -> str:
        return f"{table.get_display_name(self.column)} was computed as {self.formula}."

    def format_flags(self) -> list[tuple[str, ...]]:
        # After a space, argparse does not take a leading minus sign for a flag.
        return [("--compute", self.column, " " * self.formula.startswith("-") + self.formula)]


def parse_column_value(column: NumericColumn, text: str) -> float:
    """Parse `text` as a date or a number, according to `column`. Raise InputError if it is neither."""
    if column.is_date:
        return parse_iso_date(text)
    try:
        return parse_number(text)
    except InputError:
        raise InputError(
            f"{quote_name(column.name)} holds numbers, and {quote_name(text)} is not one."
        ) from None


def _rename_levels(column: CategoricalColumn, names: Sequence[str | None]) -> CategoricalColumn:
    """Give each level its entry in `names`. None is missing, and equal names merge at the last of them."""
    levels = tuple(name for name in dict.fromkeys(reversed(names)) if name is not None)[::-1]
    code_by_level: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
    code_map = np.array([*(code_by_level.get(name, -1) for name in names), -1], column.codes.dtype)
    return replace(column, codes=code_map[column.codes], levels=levels)


def _check_levels(column: CategoricalColumn, levels: Sequence[str]) -> None:
    for level in sorted(set(levels).difference(column.levels)):
        raise InputError(format_unknown_level(column, level))


@dataclass(frozen=True)
class MissingCodes(BaseStep):
    stage = Stage.CLEAN

    codes: tuple[str, ...]

    def validate_input(self, table: Table) -> None:
        if isinstance(column := table[self.column], CategoricalColumn):
            _check_levels(column, self.codes)

    def transform_column(self, table: Table, training_rows: Ints | slice | None) -> StepOutput:
        column = table[self.column]
        if isinstance(column, CategoricalColumn):
            names = [None if level in self.codes else level for level in column.levels]
            return StepOutput(_rename_levels(column, names), self)
        is_code = np.isin(column.values, [parse_column_value(column, code) for code in self.codes])
        if is_code.any():
            column = replace(column, values=np.where(is_code, np.nan, column.values))
        return StepOutput(column, self)

    def format_summary(self) -> str:
        return f"Missing: {', '.join(self.codes)}"

    def describe_method(self, table: Table) -> str:
        codes = format_list(self.codes, len(self.codes))
        verb = "was" if len(self.codes) == 1 else "were"
        return f"In {table.get_display_name(self.column)}, {codes} {verb} treated as missing."

    def format_flags(self) -> list[tuple[str, ...]]:
        return [("--missing", self.column, *self.codes)]


@dataclass(frozen=True)
class Bins(BaseStep):
    """Classes that are closed on the left. With `quantile_count`, `cuts` are learned."""

    stage = Stage.BIN

    cuts: tuple[str, ...] = ()  # Numbers or ISO dates.
    quantile_count: int | None = None

    @property
    def depends_on_training_rows(self) -> bool:
        return self.quantile_count is not None

    @property
    def levels(self) -> tuple[str, ...]:
        inner = (f"{low} to <{high}" for low, high in pairwise(self.cuts))
        return f"<{self.cuts[0]}", *inner, f"≥{self.cuts[-1]}"

    def transform_column(self, table: Table, training_rows: Ints | slice | None) -> StepOutput:
        column = table[self.column]
        if not isinstance(column, NumericColumn):
            raise InputError(f"{quote_name(self.column)} holds text, and bins need numbers or dates.")
        bin_count = len(self.cuts) + 1 if self.quantile_count is None else self.quantile_count
        if not 2 <= bin_count <= MAX_BINS:
            raise InputError(f"The number of bins must be from 2 to {MAX_BINS}; got {bin_count}.")
        if self.quantile_count and (training_rows is not None or not self.cuts):
            cuts = _learn_cuts(
                column, self.quantile_count, slice(None) if training_rows is None else training_rows
            )
        else:
            cuts = sorted({parse_column_value(column, cut) for cut in self.cuts})
        step = replace(
            self, cuts=tuple(map(column.format_value if column.is_date else format_lossless, cuts))
        )
        codes = np.zeros(len(column), np.int8)
        for cut in step.cuts:  # For few cuts, several times faster than a binary search.
            codes += column.values >= parse_column_value(column, cut)
        codes -= column.missing
        return StepOutput(CategoricalColumn(self.column, codes, step.levels, label=column.label), step)

    def format_summary(self) -> str:
        return f"{'Quantile bins' if self.quantile_count else 'Bins'} at {', '.join(self.cuts)}"

    def describe_method(self, table: Table) -> str:
        quantiles = f" at its {self.quantile_count}-quantiles" if self.quantile_count else ""
        levels = format_list(self.levels, MAX_BINS)
        return f"{table.get_display_name(self.column)} was grouped{quantiles} into {levels}."

    def format_flags(self) -> list[tuple[str, ...]]:
        if self.quantile_count:
            return [("--quantile-bins", self.column, str(self.quantile_count))]
        return [("--bin", self.column, *self.cuts)]


def _learn_cuts(column: NumericColumn, bin_count: int, rows: Ints | slice) -> list[float]:
    """Return R's default quantiles, each rounded as far as possible without moving a row to another bin."""
    values = np.sort(column.values[rows])
    values = values[: np.searchsorted(values, np.nan)]
    if not len(values) or values[0] == values[-1]:
        raise InputError(f"{quote_name(column.name)} needs at least two different values for quantile bins.")
    cuts: dict[int, float] = {}
    positions = np.arange(1, bin_count) * (len(values) - 1) / bin_count
    for index in np.searchsorted(values, values[np.ceil(positions).astype(np.intp)]).tolist():
        if index:  # A quantile at the minimum would make an empty bin.
            below, above = float(values[index - 1]), float(values[index])
            rounded = (
                round(value, digits) for digits in range(15) for value in (above, below / 2 + above / 2)
            )
            cuts[index] = next((cut for cut in rounded if below < cut <= above), above)
    return list(cuts.values()) or [float(values[np.searchsorted(values, values[0], "right")])]


@dataclass(frozen=True)
class MergedLevels(BaseStep):
    stage = Stage.RECODE
    is_repeatable = True

    new_level: str
    levels: tuple[str, ...]

    def validate_input(self, table: Table) -> None:
        if not self.new_level.strip():
            raise InputError("The merged level needs a name.")
        _check_levels(table[self.column].categorical, self.levels)

    def transform_column(self, table: Table, training_rows: Ints | slice | None) -> StepOutput:
        column, merged = table[self.column].categorical, set(self.levels)
        names = [self.new_level if level in merged else level for level in column.levels]
        return StepOutput(_rename_levels(column, names), self)

    def format_summary(self) -> str:
        return f"{self.new_level} = {format_list(self.levels, 3)}"

    def describe_method(self, table: Table) -> str:
        levels = format_list([table.get_level_label(self.column, level) for level in self.levels], 12)
        verb = "was renamed" if len(self.levels) == 1 else "were merged into"
        new_level = table.get_level_label(self.column, self.new_level)
        return f"In {table.get_display_name(self.column)}, {levels} {verb} {new_level}."

    def format_flags(self) -> list[tuple[str, ...]]:
        return [("--merge", self.column, self.new_level, *self.levels)]


@dataclass(frozen=True)
class MissingLevel(BaseStep):
    """Missing values become the level `MISSING_LEVEL`."""

    stage = Stage.RECODE

    def transform_column(self, table: Table, training_rows: Ints | slice | None) -> StepOutput:
        column = table[self.column].categorical
        levels = tuple(dict.fromkeys((*column.levels, MISSING_LEVEL)))
        codes = np.where(column.missing, np.int32(levels.index(MISSING_LEVEL)), column.codes)
        return StepOutput(replace(column, codes=codes, levels=levels), self)

    def format_summary(self) -> str:
        return "Missing is a level"

    def describe_method(self, table: Table) -> str:
        return f"Missing values of {table.get_display_name(self.column)} were kept as a level of their own."

    def format_flags(self) -> list[tuple[str, ...]]:
        return [("--missing-level", self.column)]


@dataclass(frozen=True)
class ColumnLabels(BaseStep):
    """Overrides the labels that the file gave. An empty label hides the file's."""

    stage = Stage.LABEL

    label: str | None = None  # None keeps the file's.
    level_labels: tuple[tuple[str, str], ...] = ()

    def with_level_label(self, level: str, label: str) -> ColumnLabels:
        return replace(self, level_labels=tuple((dict(self.level_labels) | {level: label}).items()))

    def validate_input(self, table: Table) -> None:
        if self.level_labels:
            column = table[self.column].categorical
            labels = dict(column.level_labels) | dict(self.level_labels)
            names = [labels.get(level) or level for level in column.levels]
            for _, label in self.level_labels:
                if names.count(label) > 1:
                    raise InputError(
                        f"Two levels of {quote_name(self.column)} would both show as {quote_name(label)}. "
                        "Merge them instead."
                    )

    def transform_column(self, table: Table, training_rows: Ints | slice | None) -> StepOutput:
        column = table[self.column]
        level_labels = tuple((dict(column.level_labels) | dict(self.level_labels)).items())
        label = column.label if self.label is None else self.label
        return StepOutput(replace(column, label=label, level_labels=level_labels), self)

    def format_summary(self) -> str:
        return "Labels"

    def describe_method(self, table: Table) -> str:
        return ""

    def format_flags(self) -> list[tuple[str, ...]]:
        flags: list[tuple[str, ...]] = [] if self.label is None else [("--label", self.column, self.label)]
        return flags + [("--level-label", self.column, *pair) for pair in self.level_labels]


type BettingStep = MarketLogOdds | EloDifference
type Step = ComputedColumn | BettingStep | MissingCodes | Bins | MergedLevels | MissingLevel | ColumnLabels


@dataclass(frozen=True)
class StepReplacement:
    """The settings of a `SuggestedFix` that replaces the steps of the dataset."""

    steps: tuple[Step, ...]


def add_steps(steps: Sequence[Step], *added: Step) -> tuple[Step, ...]:
    """Return `steps` with each of `added` appended, or in place of the step that it supersedes."""
    result = list(steps)
    for step in added:
        existing = None if step.is_repeatable else find_step(result, type(step), step.column)
        if existing:
            result[result.index(existing)] = step
        else:
            result.append(step)
    return tuple(result)


def find_step[S: BaseStep](steps: Sequence[Step], step_type: type[S], column: str) -> S | None:
    return next((step for step in steps if isinstance(step, step_type) and step.column == column), None)


def expand_dependencies(steps: Sequence[Step], columns: Sequence[str]) -> list[str]:
    """Return `columns`, followed by every column that they are computed from."""
    names = list(columns)
    for name in names:  # Grows while it is iterated.
        inputs = (item for step in steps if step.column == name for item in step.list_inputs())
        names += [item for item in inputs if item not in names]
    return names
