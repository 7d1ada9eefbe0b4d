"""Evaluate a formula's tree on columns. A constant is a column of one row, which NumPy broadcasts."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.formatting import format_count, format_list, quote_name
from logitgui.core.messages import InputError
from logitgui.data.table import CategoricalColumn, Column, NumericColumn, Table
from logitgui.data.transforms.formula_parser import COMPARISONS, FormulaError, Node, NodeKind

type Moments = tuple[tuple[float, float], ...]  # The mean and SD of each `standardise`, arguments first.

# The functions that the editor completes, with their usage.
FUNCTION_USAGES = {
    "if": "if(condition, then, otherwise)",
    "log": "log(x)",
    "log10": "log10(x)",
    "exp": "exp(x)",
    "sqrt": "sqrt(x)",
    "abs": "abs(x)",
    "round": "round(x) or round(x, decimals)",
    "min": "min(x, y, …)",
    "max": "max(x, y, …)",
    "logit": "logit(p)",
    "standardise": "standardise(x)",
    "missing": "missing(x)",
    "year": "year(date)",
    "month": "month(date)",
    "days": "days(start, end)",
    "date": 'date("2024-12-31")',
}
_ARGUMENT_COUNTS = {
    "if": range(3, 4),
    "round": range(1, 3),
    "days": range(2, 3),
    **dict.fromkeys(("min", "max"), range(2, 1000)),
}
_MAX_EPOCH_DAYS = 2_932_896  # 9999-12-31


def _mask_missing(result: Bools | Floats, missing: Bools) -> Floats:
    return np.where(missing, np.nan, result)


def _round_half_away(values: Floats, decimals: Floats | float = 0) -> Floats:
    scale = 10.0**decimals
    result: Floats = np.sign(values) * np.floor(np.abs(values) * scale + 0.5) / scale + 0.0
    return result


def _compute_and(first: Floats, second: Floats) -> Floats:
    """Three-valued logic: false and missing is false."""
    is_true = (first != 0) & (second != 0)
    return _mask_missing(is_true, is_true & np.isnan(first + second))


def _compute_not(values: Floats) -> Floats:
    return _mask_missing(values == 0, np.isnan(values))


def _count_epoch_months(days: Floats) -> Floats:
    missing = np.isnan(days)
    dates = np.floor(np.where(missing, 0, days)).astype(np.int64).view("datetime64[D]")
    return _mask_missing(dates.astype("datetime64[M]").astype(float), missing)


_OPERATIONS: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "and": _compute_and,
    "or": lambda first, second: 1 - _compute_and(_compute_not(first), _compute_not(second)),
    "not": _compute_not,
    "log": np.log,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "round": _round_half_away,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "logit": lambda p: np.log(p / (1 - p)),
    "year": lambda days: np.floor(_count_epoch_months(days) / 12) + 1970,
    "month": lambda days: (months := _count_epoch_months(days)) - 12 * np.floor(months / 12) + 1,
    "days": lambda start, end: end - start,
}
_COMPARATORS: dict[str, np.ufunc] = dict(
    zip(
        COMPARISONS,
        (np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal),
        strict=True,
    )
)


@dataclass(frozen=True, eq=False)
class FormulaResult:
    column: Column  # Unnamed.
    invalid_count: int  # Rows that invalid arithmetic, such as log(0), made missing.
    moments: Moments


def parse_iso_date(text: str) -> float:
    """Return `text`, such as 2024-12-31, as days since 1970-01-01. Raise InputError if it is no date."""
    try:
        if text[4:5] == "-" and not text.endswith("Z") and "+" not in text:
            return float(np.datetime64(text, "s").astype(np.int64) / 86400)
    except ValueError:
        pass
    raise InputError(f"{quote_name(text)} is not a date such as 2024-12-31.")


@np.errstate(all="ignore")
def evaluate_formula(
    root: Node, table: Table, moments: Moments, training_rows: Ints | slice
) -> FormulaResult:
    """Evaluate `root` on each row of `table`. Raise FormulaError for an unknown name or a wrong type.

    `standardise` uses `moments`, or learns them from `training_rows` if there are none.
    """
    evaluator = _Evaluator(table, moments, training_rows)
    nodes = list(root.iterate_nodes())
    use_counts = Counter(argument for node in nodes for argument in node.arguments)
    results: dict[Node, Column] = {}
    for node in nodes:
        try:
            results[node] = evaluator.evaluate_node(node, [results[item] for item in node.arguments])
        except FormulaError:
            raise
        except InputError as error:
            raise FormulaError(str(error), node.span) from None
        for argument in node.arguments:  # Frees each intermediate array after its last use.
            use_counts[argument] -= 1
            if not use_counts[argument]:
                del results[argument]
    column = replace(results[root], name="", label="")
    if len(column) != table.row_count:
        column = column.take_rows(np.zeros(table.row_count, np.intp))
    invalid_count = int(np.count_nonzero(evaluator.invalid & column.missing))
    return FormulaResult(column, invalid_count, tuple(evaluator.moments))


def check_compared_levels(root: Node, table: Table) -> None:
    """Raise FormulaError if `root` compares a text column with a level that it lacks, which is a typo."""
    for node in root.iterate_nodes():
        operands = {argument.kind: argument for argument in node.arguments}
        if node.text in COMPARISONS and operands.keys() == {NodeKind.COLUMN, NodeKind.TEXT}:
            column, literal = table[operands[NodeKind.COLUMN].text], operands[NodeKind.TEXT]
            if isinstance(column, CategoricalColumn) and literal.text not in column.levels:
                raise FormulaError(format_unknown_level(column, literal.text), literal.span)


def format_unknown_level(column: CategoricalColumn, level: str) -> str:
    levels = format_list([quote_name(known) for known in column.levels])
    return f"{quote_name(column.name)} has no level {quote_name(level)}. It has {levels or 'none'}."


def _unify_levels(first: CategoricalColumn, second: CategoricalColumn) -> tuple[Ints, tuple[str, ...]]:
    """Return the codes of `second` among the levels of both columns, and those levels."""
    levels = tuple(dict.fromkeys((*first.levels, *second.levels)))
    code_by_level = {level: code for code, level in enumerate(levels)}
    return np.array([*map(code_by_level.get, second.levels), -1], np.int32)[second.codes], levels


def _get_numbers(node: Node, arguments: list[Column]) -> list[Floats]:
    for operand, column in zip(node.arguments, arguments, strict=False):
        if isinstance(column, CategoricalColumn):
            message = f"{quote_name(node.text)} needs a number, but {quote_name(operand.text)} is text."
            hint = " Enclose a column name in backticks, not quotes." * (operand.kind is NodeKind.TEXT)
            raise FormulaError(message + hint, operand.span)
    return [column.values for column in arguments if isinstance(column, NumericColumn)]


def _is_date(column: Column) -> bool:
    return isinstance(column, NumericColumn) and column.is_date


class _Evaluator:
    def __init__(self, table: Table, moments: Moments, training_rows: Ints | slice) -> None:
        self._table, self._training_rows = table, training_rows
        self._known_moments = iter(moments)
        self.moments: list[tuple[float, float]] = []
        self.invalid = np.zeros(table.row_count, bool)

    def evaluate_node(self, node: Node, arguments: list[Column]) -> Column:
        match node.kind:
            case NodeKind.NUMBER:
                return NumericColumn("", np.array([float(node.text)]))
            case NodeKind.TEXT:  # "" is a missing value.
                return CategoricalColumn(
                    "", np.array([0 if node.text else -1]), (node.text,) * bool(node.text)
                )
            case NodeKind.COLUMN:
                return self._table[node.text]
        name = node.text
        if name in FUNCTION_USAGES and len(arguments) not in _ARGUMENT_COUNTS.get(name, (1,)):
            raise InputError(
                f"Write {FUNCTION_USAGES[name]}; got {format_count(len(arguments), 'argument')}."
            )
        if name in COMPARISONS:
            return self._compare_columns(node, arguments)
        match name:
            case "if":
                return self._select_branch(_get_numbers(node, arguments[:1])[0], *arguments[1:])
            case "missing":
                return NumericColumn("", arguments[0].missing.astype(float))
            case "date" if node.arguments[0].kind is NodeKind.TEXT:
                return NumericColumn("", np.array([parse_iso_date(node.arguments[0].text)]), is_date=True)
            case "date":
                raise InputError(f"Write {FUNCTION_USAGES[name]}.")
            case "standardise":
                (values,) = _get_numbers(node, arguments)
                mean, sd = next(self._known_moments, None) or self._learn_moments(values)
                self.moments.append((mean, sd))
                return self._drop_invalid((values - mean) / sd, arguments, is_date=False)
        return self._apply_operation(node, arguments)

    def _learn_moments(self, values: Floats) -> tuple[float, float]:
        values = np.broadcast_to(values, self._table.row_count)[self._training_rows]
        values = values[~np.isnan(values)]
        if len(values) < 2 or values.min() == values.max():
            raise InputError("standardise needs values that vary.")
        return float(values.mean()), float(values.std(ddof=1))

    def _apply_operation(self, node: Node, arguments: list[Column]) -> NumericColumn:
        name = node.text
        if name not in _OPERATIONS:
            names = format_list(list(FUNCTION_USAGES), len(FUNCTION_USAGES))
            raise InputError(f"There is no function named {quote_name(name)}. The functions are {names}.")
        dates = [_is_date(column) for column in arguments]
        if name in ("year", "month", "days") and not all(dates):
            operand = node.arguments[dates.index(False)]
            raise FormulaError(
                f"{name} needs a date, but {quote_name(operand.text)} is not one.", operand.span
            )
        is_date = {"+": sum(dates) == 1, "-": dates == [True, False], "min": all(dates), "max": all(dates)}
        values = _OPERATIONS[name](*_get_numbers(node, arguments))
        if name == "^":  # IEEE 754 defines NaN^0 and 1^NaN as 1.
            values = _mask_missing(values, arguments[0].missing | arguments[1].missing)
        return self._drop_invalid(values, arguments, is_date=is_date.get(name, False))

    def _drop_invalid(self, values: Floats, arguments: list[Column], *, is_date: bool) -> NumericColumn:
        is_valid = np.abs(values) <= _MAX_EPOCH_DAYS if is_date else np.isfinite(values)
        if not is_valid.all():
            self.invalid |= ~reduce(np.logical_or, (column.missing for column in arguments), is_valid)
            values = _mask_missing(values, ~is_valid)
        return NumericColumn("", values, is_date)

    def _compare_columns(self, node: Node, arguments: list[Column]) -> NumericColumn:
        first, second = arguments
        if isinstance(first, NumericColumn) and isinstance(second, NumericColumn):
            result = _COMPARATORS[node.text](first.values, second.values)
        elif isinstance(first, NumericColumn) or isinstance(second, NumericColumn):
            is_date = _is_date(first) or _is_date(second)
            hint = (
                f"Write a date as {FUNCTION_USAGES['date']}." if is_date else "Put quotes round levels only."
            )
            raise InputError(f"Text cannot be compared with a {'date' if is_date else 'number'}. {hint}")
        elif node.text in ("==", "!="):
            result = _COMPARATORS[node.text](first.codes, _unify_levels(first, second)[0])
        else:
            raise InputError("Text can be compared only with = and !=.")
        return NumericColumn("", _mask_missing(result, first.missing | second.missing))

    def _select_branch(self, condition: Floats, first: Column, second: Column) -> Column:
        is_true, missing = condition != 0, np.isnan(condition)
        if isinstance(first, CategoricalColumn) and isinstance(second, CategoricalColumn):
            codes, levels = _unify_levels(first, second)
            return CategoricalColumn("", np.where(missing, -1, np.where(is_true, first.codes, codes)), levels)
        branches = [
            branch for branch in (first, second) if isinstance(branch, NumericColumn) or branch.levels
        ]
        if not all(isinstance(branch, NumericColumn) for branch in branches):
            raise InputError("The two results of if must both be numbers, or both be text.")
        then, otherwise = (
            item.values if isinstance(item, NumericColumn) else np.nan for item in (first, second)
        )
        values = _mask_missing(np.where(is_true, then, otherwise), missing)
        return NumericColumn("", values, all(map(_is_date, branches)))
