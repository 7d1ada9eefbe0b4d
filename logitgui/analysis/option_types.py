"""The kinds of model setting. Each converts its value to and from command-line arguments."""

import math
from argparse import ArgumentTypeError
from collections.abc import Callable, Collection, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum, EnumType, auto
from typing import Any

import numpy as np

from logitgui.analysis.outcome import compute_level_order, find_level
from logitgui.analysis.spec import ModelSpec
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError
from logitgui.data.coding import CodingKind
from logitgui.data.conditions import OPERATOR_SYMBOLS, OPERATORS_BY_SYMBOL, Condition
from logitgui.data.parsing.dates import is_date, parse_date
from logitgui.data.table import CategoricalColumn, NumericColumn, Table
from logitgui.data.terms import get_encoder_class
from logitgui.data.terms.spline import KNOT_PROBABILITIES

type Flag = tuple[str, ...]  # The flag's name, then its arguments.

EVENT_FIELDS = ("event", "event_rule", "trials")  # Each defines the event, so they are mutually exclusive.


class FormSection(Enum):
    TERMS = auto()
    METHOD = auto()
    DESIGN = auto()
    SPLIT = auto()


@dataclass(frozen=True)
class FormRow:
    section: FormSection
    label: str
    tooltip: str


@dataclass(frozen=True)
class Bounds:
    """The valid range of a number. `subject` names the setting in the error message."""

    subject: str
    minimum: float
    maximum: float = math.inf
    is_exclusive: bool = False

    def check_value(self, value: float) -> None:
        """Raise InputError if `value` is out of range or NaN."""
        low, high = self.minimum, self.maximum
        if low < value < high or (value in (low, high) and not self.is_exclusive):
            return
        limits = f"between {low:,} and {high:,}" if self.is_exclusive else f"from {low:,} to {high:,}"
        if high == math.inf:
            limits = f"finite and {'greater than' if self.is_exclusive else 'at least'} {low:,}"
        raise InputError(f"{self.subject} must be {limits}, but is {value:,}.")


@dataclass(frozen=True)
class Requirement:
    """The condition under which a setting affects the fit."""

    is_met: Callable[[ModelSpec], bool]
    text: str  # Follows the flag in the error message.
    is_tolerated: Callable[[ModelSpec], bool] = lambda _: False  # Whether to accept the flag regardless.


@dataclass(frozen=True)
class Option:
    """A `ModelSpec` field with one scalar value. Subclasses handle the other kinds of value."""

    field: str
    flag: str
    help: str
    _: KW_ONLY
    metavar: str | tuple[str, ...] | None = None
    value_type: type = str  # An enum supplies the choices.
    none_argument: str | None = None  # The argument that means None.
    bounds: Bounds | None = None
    requirement: Requirement | None = None
    row: FormRow | None = None

    def is_applicable(self, spec: ModelSpec) -> bool:
        return self.requirement is None or self.requirement.is_met(spec)

    def get_value(self, spec: ModelSpec) -> Any:
        return getattr(spec, self.field)

    def with_value(self, spec: ModelSpec, value: Any) -> ModelSpec:
        """Return `spec` with this setting replaced, and the settings that `value` excludes cleared."""
        cleared = EVENT_FIELDS if self.field in EVENT_FIELDS and value is not None else ()
        changes: dict[str, Any] = dict.fromkeys(cleared) | {self.field: value}
        return replace(spec, **changes)

    def get_parser_keywords(self) -> dict[str, Any]:
        """Return the keywords for `ArgumentParser.add_argument` that depend on the kind of value."""
        return {
            "metavar": self.metavar,
            "type": self._parse_optional if self.none_argument else self.value_type,
            "choices": list(self.value_type) if isinstance(self.value_type, EnumType) else None,
        }

    def apply_arguments(self, spec: ModelSpec, arguments: Any, table: Table) -> ModelSpec:
        """Return `spec` with this setting replaced by `arguments`, as argparse stored them."""
        return self.with_value(spec, arguments)

    def format_flags(self, spec: ModelSpec) -> list[Flag]:
        """Return the flags that reproduce this setting of `spec`: the inverse of `apply_arguments`."""
        value = self.get_value(spec)
        argument = self.none_argument if value is None else str(value)
        return [] if argument is None else [(self.flag, argument)]

    def list_columns(self, spec: ModelSpec) -> Sequence[str]:
        """Return the columns that this setting makes the model read."""
        return ()

    def find_stale_columns(self, spec: ModelSpec, table: Table) -> list[str]:
        """Return the columns of this setting that `table` lacks, or has with an incompatible type."""
        return [name for name in self.list_columns(spec) if name not in table]

    def without_columns(self, spec: ModelSpec, names: Collection[str]) -> ModelSpec:
        """Return `spec` without the part of this setting that uses `names`, a subset of `list_columns`."""
        return self.with_value(spec, None)

    def _parse_optional(self, text: str) -> Any:
        try:
            return None if text == self.none_argument else self.value_type(text)
        except ValueError:
            raise ArgumentTypeError(f"expected a number or {self.none_argument}, got {text!r}") from None


class SwitchOption(Option):
    """A Boolean field. Its flag takes no argument and inverts the default."""

    def get_parser_keywords(self) -> dict[str, Any]:
        return {"action": "store_const", "const": not self.get_value(ModelSpec())}

    def format_flags(self, spec: ModelSpec) -> list[Flag]:
        return [] if self.get_value(spec) == self.get_value(ModelSpec()) else [(self.flag,)]


class FamilyOption(SwitchOption):
    """A switch for a family that has no event, so it clears the settings that define one."""

    def with_value(self, spec: ModelSpec, value: Any) -> ModelSpec:
        changes: dict[str, Any] = dict.fromkeys(EVENT_FIELDS if value else ()) | {self.field: value}
        return replace(spec, **changes)


class ColumnOption(Option):
    """A field that names one column."""

    def get_parser_keywords(self) -> dict[str, Any]:
        return {"metavar": "COL"}

    def list_columns(self, spec: ModelSpec) -> Sequence[str]:
        return [name] if (name := self.get_value(spec)) else []


class GroupColumnOption(ColumnOption):
    """A field that names a column of labels, which may be text or numbers."""


class WeightsOption(ColumnOption):
    """The frequency weights. Another column has to be confirmed as counts again."""

    def with_value(self, spec: ModelSpec, value: Any) -> ModelSpec:
        is_confirmed = spec.weights_are_counts and value == spec.weights
        return replace(spec, weights=value, weights_are_counts=is_confirmed)


class OutcomeOption(ColumnOption):
    def with_value(self, spec: ModelSpec, value: Any) -> ModelSpec:
        return spec if value == spec.outcome else spec.with_outcome(value or "")


class PredictorsOption(Option):
    def get_parser_keywords(self) -> dict[str, Any]:
        return {"metavar": "COL", "nargs": "+", "action": "extend"}

    def apply_arguments(self, spec: ModelSpec, arguments: Any, table: Table) -> ModelSpec:
        # An interaction would add its columns back to the predictors.
        interactions = tuple(pair for pair in spec.interactions if set(pair) <= set(arguments))
        return replace(spec, predictors=tuple(arguments), interactions=interactions)

    def format_flags(self, spec: ModelSpec) -> list[Flag]:
        return [(self.flag, *spec.predictors)] if spec.predictors else []

    def list_columns(self, spec: ModelSpec) -> Sequence[str]:
        return spec.predictors or ()

    def without_columns(self, spec: ModelSpec, names: Collection[str]) -> ModelSpec:
        remaining = tuple(name for name in self.list_columns(spec) if name not in names)
        return self.with_value(spec, remaining or None)


class InteractionsOption(Option):
    def get_parser_keywords(self) -> dict[str, Any]:
        return {"metavar": "COL", "nargs": 2, "action": "append"}

    def apply_arguments(self, spec: ModelSpec, arguments: Any, table: Table) -> ModelSpec:
        return self.with_value(spec, tuple(map(tuple, arguments)))

    def format_flags(self, spec: ModelSpec) -> list[Flag]:
        return [(self.flag, *pair) for pair in spec.interactions]

    def list_columns(self, spec: ModelSpec) -> Sequence[str]:
        return [name for pair in spec.interactions for name in pair]

    def without_columns(self, spec: ModelSpec, names: Collection[str]) -> ModelSpec:
        return self.with_value(spec, tuple(pair for pair in spec.interactions if set(pair).isdisjoint(names)))


class _ConditionOption(Option):
    def get_conditions(self, spec: ModelSpec) -> tuple[Condition, ...]:
        value = self.get_value(spec)
        return (value,) if isinstance(value, Condition) else value or ()

    def list_columns(self, spec: ModelSpec) -> Sequence[str]:
        return [condition.column for condition in self.get_conditions(spec)]

    def find_stale_columns(self, spec: ModelSpec, table: Table) -> list[str]:
        return [
            condition.column
            for condition in self.get_conditions(spec)
            if condition.column not in table
            or isinstance(table[condition.column], NumericColumn) == (condition.number is None)
        ]


class EventRuleOption(_ConditionOption):
    def get_parser_keywords(self) -> dict[str, Any]:
        return {"metavar": ("OP", "VALUE"), "nargs": "+"}

    def apply_arguments(self, spec: ModelSpec, arguments: Any, table: Table) -> ModelSpec:
        return self.with_value(spec, parse_condition(table, [spec.outcome, *arguments]))

    def format_flags(self, spec: ModelSpec) -> list[Flag]:
        return [(self.flag, *format_comparison(rule)) for rule in self.get_conditions(spec)]


class FiltersOption(_ConditionOption):
    def get_parser_keywords(self) -> dict[str, Any]:
        return {"metavar": ("COL OP", "VALUE"), "nargs": "+", "action": "append"}

    def apply_arguments(self, spec: ModelSpec, arguments: Any, table: Table) -> ModelSpec:
        return self.with_value(spec, tuple(parse_condition(table, tokens) for tokens in arguments))

    def format_flags(self, spec: ModelSpec) -> list[Flag]:
        return [(self.flag, rule.column, *format_comparison(rule)) for rule in spec.filters]

    def without_columns(self, spec: ModelSpec, names: Collection[str]) -> ModelSpec:
        return self.with_value(spec, tuple(rule for rule in spec.filters if rule.column not in names))


class CodingKindOption(Option):
    """The columns whose `ColumnCoding.kind` is the `CodingKind` named by `field`."""

    def get_value(self, spec: ModelSpec) -> list[str]:
        return [coding.column for coding in spec.codings if coding.kind == self.field]

    def get_parser_keywords(self) -> dict[str, Any]:
        return {"metavar": "COL", "nargs": "+", "action": "extend"}

    def apply_arguments(self, spec: ModelSpec, arguments: Any, table: Table) -> ModelSpec:
        kind = CodingKind(self.field)
        for name in self.get_value(spec):
            spec = spec.with_coding(name, kind=CodingKind.AUTOMATIC)
        for name in arguments:
            is_categorical = isinstance(table[name], CategoricalColumn) or name in spec.categorical
            if is_categorical and kind is not CodingKind.CATEGORICAL:
                raise InputError(f"{quote_name(name)} is categorical, so it has no {kind}.")
            if spec.get_coding(name).kind is CodingKind.SPLINE:
                raise InputError(f"{quote_name(name)} is a spline, so it cannot also have {self.flag}.")
            spec = spec.with_coding(name, kind=kind)
        return spec

    def format_flags(self, spec: ModelSpec) -> list[Flag]:
        return [(self.flag, *names)] if (names := self.get_value(spec)) else []


class SplineOption(Option):
    """The `ColumnCoding.knot_count` of each spline."""

    def get_value(self, spec: ModelSpec) -> dict[str, int]:
        return {coding.column: coding.knot_count for coding in spec.codings if coding.knot_count is not None}

    def get_parser_keywords(self) -> dict[str, Any]:
        return {"metavar": ("COL", "KNOTS"), "nargs": 2, "action": "append"}

    def apply_arguments(self, spec: ModelSpec, arguments: Any, table: Table) -> ModelSpec:
        for name in self.get_value(spec).keys() - dict(arguments).keys():
            spec = spec.with_coding_kind(name, CodingKind.AUTOMATIC)
        for name, knot_count in arguments:
            if isinstance(table[name], CategoricalColumn) or name in spec.categorical:
                raise InputError(f"{quote_name(name)} is categorical, so it has no spline.")
            if knot_count not in map(str, KNOT_PROBABILITIES):
                raise InputError(f"KNOTS of {self.flag} must be 3, 4 or 5, but is {quote_name(knot_count)}.")
            spec = spec.with_coding(name, kind=CodingKind.SPLINE, knot_count=int(knot_count))
        return spec

    def format_flags(self, spec: ModelSpec) -> list[Flag]:
        return [(self.flag, name, str(knot_count)) for name, knot_count in self.get_value(spec).items()]


class ReferenceOption(Option):
    """The `ColumnCoding.reference` of each column."""

    def get_value(self, spec: ModelSpec) -> dict[str, str]:
        return {coding.column: coding.reference for coding in spec.codings if coding.reference is not None}

    def get_parser_keywords(self) -> dict[str, Any]:
        return {"metavar": ("COL", "LEVEL"), "nargs": 2, "action": "append"}

    def apply_arguments(self, spec: ModelSpec, arguments: Any, table: Table) -> ModelSpec:
        for name in self.get_value(spec):
            spec = spec.with_coding(name, reference=None)
        for name, level in arguments:
            if not get_encoder_class(table[name], spec.get_coding(name)).has_reference:
                spec = _make_categorical(spec, name, table)
            spec = spec.with_coding(name, reference=level)
        return spec

    def format_flags(self, spec: ModelSpec) -> list[Flag]:
        return [(self.flag, *pair) for pair in self.get_value(spec).items()]


class LevelOrderOption(Option):
    """The `ColumnCoding.level_order` of each column."""

    def get_value(self, spec: ModelSpec) -> dict[str, tuple[str, ...]]:
        return {coding.column: coding.level_order for coding in spec.codings if coding.level_order}

    def get_parser_keywords(self) -> dict[str, Any]:
        return {"metavar": ("COL LEVEL", "LEVEL"), "nargs": "+", "action": "append"}

    def apply_arguments(self, spec: ModelSpec, arguments: Any, table: Table) -> ModelSpec:
        for name in self.get_value(spec):
            spec = spec.with_coding(name, level_order=())
        for name, *levels in arguments:
            if not levels:
                raise InputError(f"{self.flag} needs at least one level after the column {quote_name(name)}.")
            if name in self.get_value(spec):
                raise InputError(f"{self.flag} is given for {quote_name(name)} more than once.")
            spec = _make_categorical(spec, name, table).with_coding(name, level_order=tuple(levels))
            compute_level_order(name, table[name].categorical.levels, spec)  # Validates unused columns too.
        return spec

    def format_flags(self, spec: ModelSpec) -> list[Flag]:
        return [(self.flag, name, *levels) for name, levels in self.get_value(spec).items()]


def format_positional(number: float) -> str:
    """Format `number` without an exponent, because argparse takes -1e-05 for a flag."""
    return np.format_float_positional(number, trim="-")


def _make_categorical(spec: ModelSpec, name: str, table: Table) -> ModelSpec:
    is_numeric = isinstance(table[name], NumericColumn)
    return spec.with_coding(name, kind=CodingKind.CATEGORICAL) if is_numeric else spec


def parse_condition(table: Table, tokens: list[str]) -> Condition:
    if len(tokens) < 3 or tokens[1] not in OPERATORS_BY_SYMBOL:
        raise InputError(
            f"The condition {quote_name(' '.join(tokens))} needs a comparison and a value. "
            f"The comparison operators are {format_list(list(OPERATORS_BY_SYMBOL))}."
        )
    name, operator, *values = tokens
    column = table[name]
    if isinstance(column, CategoricalColumn):
        levels = tuple(column.levels[find_level(name, column.levels, value)] for value in values)
        return Condition(name, OPERATORS_BY_SYMBOL[operator], levels=levels)
    try:
        (text,) = values
        number = parse_date(text) if column.is_date and is_date(text) else float(text)
    except ValueError, InputError:
        kind, example = ("dates", "date such as 2024-01-31") if column.is_date else ("numbers", "number")
        raise InputError(f"{quote_name(name)} holds {kind}, so compare it with one {example}.") from None
    return Condition(name, OPERATORS_BY_SYMBOL[operator], number)


def format_comparison(condition: Condition) -> tuple[str, ...]:
    values = condition.levels if condition.number is None else (format_positional(condition.number),)
    return OPERATOR_SYMBOLS[condition.comparison], *values
