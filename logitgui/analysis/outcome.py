"""The encoded outcome, and the helpers with which the families read its levels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal, InvalidOperation

import numpy as np

from logitgui.analysis.capabilities import Capability
from logitgui.analysis.cases import Cases
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError, SuggestedFix
from logitgui.data.coding import CodingKind
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.data.parsing.spellings import compute_spelling_key
from logitgui.data.table import NO_LABELS, CategoricalColumn, Column, LabelledColumn, NumericColumn, Table
lazy from logitgui.analysis.families.family import Family

MAX_CLASSES = 50

_TRIALS_NAME_PATTERN = re.compile(r"total|trials|tested|attempts|^n$", re.IGNORECASE)


class MissingClassError(InputError):
    """The rows lack a class that the model needs."""


# A dataclass evaluates its annotations, which would import every family. An alias stays unevaluated.
type _DeferredFamily = Family


@dataclass(frozen=True)
class Outcome:
    """The classes in code order, and the family that models them."""

    family: _DeferredFamily
    name: str
    classes: tuple[str, ...]
    phrases: tuple[str, ...]  # Each class as a sentence names it: "low = 1".
    levels: tuple[str, ...] = ()  # The column's levels, for selecting another event.
    labels: LabelledColumn = field(default=NO_LABELS, kw_only=True, compare=False)

    @property
    def display_name(self) -> str:
        return self.labels.label or self.name

    @property
    def class_labels(self) -> tuple[str, ...]:
        """The display names of `classes`."""
        labels = tuple(map(self.labels.get_level_label, self.classes))
        if (
            self.classes[0] == f"not {self.classes[-1]}" and self.classes[0] not in self.levels
        ):  # Pooled classes.
            return f"not {labels[-1]}", labels[-1]
        return labels

    def with_labels(self, column: Column) -> Outcome:
        """Return a copy with the labels of the outcome's `column`, also in its phrases."""
        name, label = self.name, column.display_name
        labelled = {name: label, f"not {name}": f"not {label}"} | {
            f"{name} {sign} {level}": f"{label} {sign} {column.get_level_label(level)}"
            for level in self.classes
            for sign in "=≠"
        }
        phrases = tuple(labelled.get(phrase, phrase) for phrase in self.phrases)
        return replace(self, phrases=phrases, labels=column.extract_labels())

    @property
    def has_event(self) -> bool:
        return self.family.has_capability(Capability.EVENT)

    @property
    def event(self) -> str | None:
        return self.classes[1] if self.has_event else None

    @property
    def event_phrase(self) -> str:
        return self.phrases[1] if self.has_event else self.display_name


def _parse_decimal_or_text(text: str) -> Decimal | str:
    """Parse exactly: as floats, neighbouring codes of more than 15 digits would be equal."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        return text
    return text if number.is_nan() else number


def find_level(name: str, levels: Sequence[str], requested: str, *fixes: SuggestedFix) -> int:
    """Return the index of `requested` in `levels`, matched exactly, else ignoring case, else numerically.

    Raise InputError with `fixes` if there is no unique match in column `name`.
    """
    for key in (str, compute_spelling_key, _parse_decimal_or_text):
        matches = [index for index, level in enumerate(levels) if key(level) == key(requested)]
        if len(matches) == 1:
            return matches[0]
    available_levels = format_list([quote_name(level) for level in levels])
    raise InputError(
        f"{quote_name(name)} has no level {quote_name(requested)} in the rows used. It has "
        f"{available_levels}.",
        *fixes,
    )


def find_reference(name: str, levels: Sequence[str], spec: ModelSpec) -> int | None:
    """Return the index of the reference level that `spec` sets for column `name`, or None.

    `levels` are in model order, so a level order with no explicit reference sets index 0.
    """
    coding = spec.get_coding(name)
    if coding.reference is None:
        return 0 if coding.level_order else None
    reset_fix = SuggestedFix("Use the first level", spec.with_coding(name, reference=None))
    return find_level(name, levels, coding.reference, reset_fix)


def compute_level_order(name: str, levels: Sequence[str], spec: ModelSpec) -> list[int]:
    """Return the indexes of `levels` in model order: those in the `level_order` of column `name` first.

    Raise InputError if `level_order` has an unknown or repeated level.
    """
    reset_fix = SuggestedFix("Use the default order", spec.with_coding(name, level_order=()))
    index_by_level = {level: index for index, level in enumerate(levels)}  # Avoids a scan for each level.
    order: dict[int, None] = {}
    for level in spec.get_coding(name).level_order:
        index = (
            index_by_level[level] if level in index_by_level else find_level(name, levels, level, reset_fix)
        )
        if index in order:
            raise InputError(
                f"The level order of {quote_name(name)} lists {quote_name(levels[index])} more than once.",
                reset_fix,
            )
        order[index] = None
    return [*order, *(index for index in range(len(levels)) if index not in order)]


def apply_level_order(column: Column, spec: ModelSpec) -> CategoricalColumn:
    """Return all rows of `column` as categories in model order, so that filtered-out levels stay valid."""
    labels = column.categorical
    if not spec.get_coding(column.name).level_order:
        return labels
    order = compute_level_order(column.name, labels.levels, spec)
    new_codes = np.append(np.argsort(order), -1).astype(labels.codes.dtype)  # Index -1 is a missing value.
    return replace(
        labels, codes=new_codes[labels.codes], levels=tuple(labels.levels[index] for index in order)
    )


def require_every_class(outcome: Outcome, cases: Cases, rows_label: str) -> None:
    sizes = cases.compute_class_sizes(len(outcome.classes))
    if not sizes.all():
        absent = outcome.phrases[int(sizes.argmin())]
        cause = "only one class" if outcome.has_event else "lost a class"
        raise MissingClassError(
            f"The outcome {quote_name(outcome.name)} has {cause}: none of the {rows_label} has {absent}."
        )


def read_observed_levels(table: Table, spec: ModelSpec, rows: Ints) -> CategoricalColumn:
    """Return the outcome at `rows`, with only the levels that occur there.

    Raise InputError if it has one level, or holds more than two numbers and is not coded as categorical.
    """
    column = _select_observed_levels(table, spec, rows)
    if len(column.levels) == 1:
        raise MissingClassError(
            f"The outcome {quote_name(column.name)} has only one class, {quote_name(column.levels[0])}, in "
            "the rows used. A model needs two."
        )
    return column


def _select_observed_levels(table: Table, spec: ModelSpec, rows: Ints) -> CategoricalColumn:
    column = table[spec.outcome]
    if isinstance(column, NumericColumn) and spec.outcome not in spec.categorical:
        values = column.values[rows]
        low, high = values.min(), values.max()
        if ((values != low) & (values != high)).any():
            raise _build_non_binary_error(
                spec, column, values, _find_trials_candidates(table, spec, rows, values)
            )
        levels = tuple(column.format_value(value) for value in sorted({low, high}))
        return CategoricalColumn(column.name, (values > low).astype(np.int8), levels)
    labels = apply_level_order(column, spec)
    codes = labels.codes[rows]
    present = np.bincount(codes) > 0
    levels = tuple(labels.levels[code] for code in np.flatnonzero(present))
    return CategoricalColumn(column.name, (np.cumsum(present, dtype=np.int32) - 1)[codes], levels)


def _find_trials_candidates(table: Table, spec: ModelSpec, rows: Ints, events: Floats) -> list[str]:
    """Return the count columns that `events` never exceeds, and that it reaches or are named like a total."""
    if (events < 0).any() or (events % 1).any():
        return []
    numeric_columns = (
        column
        for column in table.columns
        if isinstance(column, NumericColumn) and column.name not in spec.roles
    )
    return [
        name
        for name, trials in ((column.name, column.values[rows]) for column in numeric_columns)
        if (trials >= events).all()
        and not (trials % 1).any()
        and (_TRIALS_NAME_PATTERN.search(name) or (trials == events).any())
    ]


def _build_non_binary_error(
    spec: ModelSpec, column: NumericColumn, values: Floats, trials: Sequence[str]
) -> InputError:
    distinct = np.unique(values)
    cutoff = float(min(np.median(values), distinct[-2]))
    rule = Condition(spec.outcome, ComparisonOperator.GREATER, cutoff)
    fixes = [
        SuggestedFix(f"Out of {name}", replace(spec.without_predictor(name), trials=name))
        for name in trials[:1]
    ]
    fixes.append(
        SuggestedFix(
            f"Yes if above {column.format_value(cutoff)}", replace(spec, event_rule=rule, event=None)
        )
    )
    if len(distinct) <= MAX_CLASSES:
        categorical_spec = spec.with_coding_kind(spec.outcome, CodingKind.CATEGORICAL)
        fixes.append(SuggestedFix("Treat as classes", categorical_spec))
        fixes.append(SuggestedFix("Use ordered classes", replace(spec, ordinal=True, event=None)))
    return InputError(
        f"The outcome {quote_name(spec.outcome)} holds {len(distinct):,} different numbers, from "
        f"{column.format_value(distinct[0])} to {column.format_value(distinct[-1])}, so it is not yes or no. "
        "Say how to read it. If the numbers count events, name the column of trials.",
        *fixes,
    )


def encode_classes(family: Family, column: CategoricalColumn, classes: Sequence[str]) -> tuple[Outcome, Ints]:
    """Return the outcome and the class codes, given the levels of `column` in the order `classes`."""
    name = column.name
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"The outcome {quote_name(name)} has {len(classes):,} classes, and the maximum is {MAX_CLASSES}. "
            "Choose another column, or one level as the event."
        )
    phrases = tuple(f"{name} = {level}" for level in classes)
    codes = np.array([classes.index(level) for level in column.levels], np.int8)
    return Outcome(family, name, tuple(classes), phrases, column.levels), codes[column.codes]
