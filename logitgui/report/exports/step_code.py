"""Translate the steps that prepare columns into Python or R. User text enters only as string literals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from logitgui.data.table import Column, NumericColumn, Table
from logitgui.data.transforms.formula_evaluation import parse_iso_date
from logitgui.data.transforms.formula_parser import COMPARISONS, Node, NodeKind, parse_formula
from logitgui.data.transforms.steps import (
    MISSING_LEVEL,
    Bins,
    ComputedColumn,
    MergedLevels,
    MissingCodes,
    MissingLevel,
    Step,
    parse_column_value,
)
from logitgui.report.exports.script import Script, format_comment


@dataclass(frozen=True)
class StepSyntax:
    """Format strings by operation, and the definitions of the functions that they call."""

    templates: dict[str, str]
    definitions: dict[str, str]  # Each calls only those before it.


_SHARED_TEMPLATES = {
    **{name: f"({{0}} {name} {{1}})" for name in "+-*"},
    "days": "({1} - {0})",
    "abs": "abs({0})",
    "round": "round_half_away({all})",
    "standardise": "(({0} - {1}) / {2})",
}
PYTHON_DIALECT = StepSyntax(
    {
        **_SHARED_TEMPLATES,
        **{name: f"drop_invalid(np.{name}({{0}}))" for name in ("log", "log10", "exp", "sqrt")},
        **dict(
            zip(
                COMPARISONS,
                (f'compare_values({{0}}, "{name}", {{1}})' for name in ("lt", "le", "gt", "ge", "eq", "ne")),
                strict=True,
            )
        ),
        "/": "drop_invalid(np.divide({0}, {1}))",
        "^": "raise_power({0}, {1})",
        "logit": "compute_logit({0})",
        "and": "(to_logical({0}) & to_logical({1})).astype(float)",
        "or": "(to_logical({0}) | to_logical({1})).astype(float)",
        "not": "(~to_logical({0})).astype(float)",
        "if": "select_values({0}, {1}, {2})",
        "min": "pd.concat(map(to_column, [{all}]), axis=1).min(axis=1, skipna=False)",
        "max": "pd.concat(map(to_column, [{all}]), axis=1).max(axis=1, skipna=False)",
        "missing": "to_column({0}).isna().astype(float)",
        "year": 'pd.to_datetime(to_column({0}), unit="D").dt.year.astype(float)',
        "month": 'pd.to_datetime(to_column({0}), unit="D").dt.month.astype(float)',
        "missing value": "np.nan",
        "assign": "{0} = {1}",
        "missing codes": "{0}.mask({0}.isin([{1}]))",
        "bins": "pd.cut({0}, [-np.inf, {1}, np.inf], right=False, labels=[{2}]).astype(object)",
        "recode": "{0}.map(dict(zip([{1}], [{2}])))",
        "merge": "{0}.mask({0}.isin([{1}]), {2})",
        "missing level": "{0}.fillna({1})",
        "complete rows": "data = data.dropna(subset=[{0}])",
    },
    {
        "to_column": "def to_column(x):\n    return pd.Series(x, index=data.index)",
        "drop_invalid": 'np.seterr(all="ignore")\ndef drop_invalid(x):\n'
        "    return to_column(x).where(lambda x: np.isfinite(x))",
        "raise_power": "def raise_power(x, y):\n    return drop_invalid(to_column(x) ** y + 0 * x * y)",
        "compute_logit": "def compute_logit(p):\n    return drop_invalid(np.log(np.divide(p, 1 - p)))",
        "round_half_away": "def round_half_away(x, decimals=0):\n"
        "    return np.sign(x) * np.floor(abs(x) * 10.0**decimals + 0.5) / 10.0**decimals",
        "compare_values": "def compare_values(x, method, y):\n    x, y = to_column(x), to_column(y)\n"
        "    return getattr(x, method)(y).astype(float).mask(x.isna() | y.isna())",
        "to_logical": "def to_logical(x):\n"
        '    return (to_column(x) != 0).astype("boolean").mask(to_column(x).isna())',
        "select_values": "def select_values(test, yes, no):\n"
        "    test, values = to_column(test), to_column(yes).astype(object)\n"
        "    return values.where(test != 0, no).mask(test.isna()).infer_objects()",
    },
)
R_DIALECT = StepSyntax(
    {
        **_SHARED_TEMPLATES,
        **{name: f"drop_invalid({name}({{0}}))" for name in ("log", "log10", "exp", "sqrt")},
        **{name: f"({{0}} {name} {{1}})" for name in COMPARISONS},
        "/": "drop_invalid({0} / {1})",
        "^": "raise_power({0}, {1})",
        "logit": "drop_invalid(qlogis({0}))",
        "and": "({0} & {1})",
        "or": "({0} | {1})",
        "not": "(!{0})",
        "if": "ifelse(rep_len({0} != 0, nrow(data)), {1}, {2})",
        "min": "pmin({all})",
        "max": "pmax({all})",
        "missing": "is.na({0})",
        "year": '(as.POSIXlt(as.Date(floor({0}), origin = "1970-01-01"))$year + 1900)',
        "month": '(as.POSIXlt(as.Date(floor({0}), origin = "1970-01-01"))$mon + 1)',
        "missing value": "NA",
        "assign": "{0} <- {1}",
        "missing codes": "replace({0}, {0} %in% c({1}), NA)",
        "bins": "c({2})[findInterval({0}, c({1})) + 1]",
        "recode": "c({2})[match({0}, c({1}))]",
        "merge": "replace({0}, {0} %in% c({1}), {2})",
        "missing level": "replace({0}, is.na({0}), {1})",
        "complete rows": "data <- data[complete.cases(data[c({0})]), ]",
    },
    {
        "drop_invalid": "drop_invalid <- function(x) ifelse(is.finite(suppressWarnings(x)), x, NA)",
        "raise_power": "raise_power <- function(x, y) drop_invalid(x^y + 0 * x * y)",
        "round_half_away": "round_half_away <- function(x, decimals = 0) "
        "sign(x) * floor(abs(x) * 10^decimals + 0.5) / 10^decimals",
    },
)


def generate_step_code(script: Script, dialect: StepSyntax) -> list[str]:
    """Return the lines that apply the steps of `script.plan` to `data`, and drop its incomplete rows."""
    plan, templates = script.plan, dialect.templates
    if not plan.reads_incomplete_rows:
        return []
    columns: dict[str, Column] = {column.name: column for column in plan.inputs.columns}
    lines = []
    for step in plan.steps:
        lines.append(format_comment(step.describe_method(Table(()))))
        target = script.format_column(step.column)
        for expression in _iterate_expressions(script, templates, step, columns.get(step.column)):
            lines.append(templates["assign"].format(target, expression))
        columns[step.column] = step.transform_column(Table(tuple(columns.values())), None).column
    lines += script.generate_sample_code()
    required_names = (name for name in plan.table.names if name not in plan.imputed_names)
    lines.append(templates["complete rows"].format(script.format_strings(required_names)))
    for name, definition in reversed(dialect.definitions.items()):
        if any(re.search(rf"\b{name}\b", line) for line in lines):
            lines.insert(0, definition)
    return ["", *lines]


def _iterate_expressions(
    script: Script, templates: dict[str, str], step: Step, column: Column | None
) -> Iterator[str]:
    """Yield the successive values of the column of `step`, which is `column` before it."""
    target = script.format_column(step.column)

    def format_values(texts: tuple[str, ...]) -> str:
        if isinstance(column, NumericColumn):
            return ", ".join(script.format_number(parse_column_value(column, text)) for text in texts)
        return script.format_strings(texts)

    if isinstance(step, MergedLevels | MissingLevel) and isinstance(column, NumericColumn):
        values = ", ".join(map(script.format_number, column.values[column.find_level_rows()].tolist()))
        yield templates["recode"].format(target, values, script.format_strings(column.categorical.levels))
    match step:
        case ComputedColumn():
            yield _translate_formula(script, templates, step)
        case MissingCodes():
            yield templates["missing codes"].format(target, format_values(step.codes))
        case Bins():
            yield templates["bins"].format(
                target, format_values(step.cuts), script.format_strings(step.levels)
            )
        case MergedLevels():
            levels, new_level = script.format_strings(step.levels), script.format_string(step.new_level)
            yield templates["merge"].format(target, levels, new_level)
        case MissingLevel():
            yield templates["missing level"].format(target, script.format_string(MISSING_LEVEL))


def _translate_formula(script: Script, templates: dict[str, str], step: ComputedColumn) -> str:
    root, moments = parse_formula(step.formula), iter(step.moments)
    code: dict[Node, str] = {}
    for node in root.iterate_nodes():
        arguments = [code[argument] for argument in node.arguments]
        if node.kind is NodeKind.NUMBER:
            code[node] = script.format_number(float(node.text))
        elif node.kind is NodeKind.TEXT:
            code[node] = script.format_string(node.text) if node.text else templates["missing value"]
        elif node.kind is NodeKind.COLUMN:
            code[node] = script.format_column(node.text)
        elif node.text == "date":
            code[node] = script.format_number(parse_iso_date(node.arguments[0].text))
        else:
            if node.text == "standardise":
                arguments += map(script.format_number, next(moments))
            first = node.arguments[0]
            if node.text in ("+", "-") and first.kind is NodeKind.CALL and first.text in ("+", "-"):
                arguments[0] = arguments[0][1:-1]  # R's parser allows only 50 open parentheses.
            code[node] = templates[node.text].format(*arguments, all=", ".join(arguments))
    return code[root]
