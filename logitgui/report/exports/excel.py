"""The fitted model as spreadsheet formulas: a row of inputs, and the probabilities beside them."""

import re
from collections.abc import Mapping

import numpy as np
from xlsxwriter.utility import xl_rowcol_to_cell

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.what_if import compute_typical_case
from logitgui.core.formatting import MAX_SAFE_INTEGER, MIN_LONG_INTEGER, format_exact, format_list
from logitgui.core.messages import InputError
from logitgui.data.conditions import build_level_condition
from logitgui.data.escaping import escape_formula
from logitgui.data.table import CategoricalColumn, NumericColumn
from logitgui.data.terms.encoder import TermEncoder
from logitgui.data.writing import Formula, SheetCell
from logitgui.report.exports.codes import get_export_column
from logitgui.report.exports.export import Export, to_single_line
from logitgui.report.exports.script_plan import build_products

_MAX_FORMULA_LENGTH = 8192
_UNIX_EPOCH_SERIAL = 25569
_NOTE = (
    "Paste at cell A1, type cases under the names and fill the formula down. A blank or an unknown level "
    "gives #N/A. If your Excel is not in English, save the workbook instead."
)


def _format_string_literal(text: str) -> str:
    """Format `text` as concatenated literals, which hold no control character and at most 255 others."""
    chunks = re.findall(r"[\x00-\x1f]|[^\x00-\x1f]{1,120}", text)
    return "&".join(
        f"CHAR({ord(chunk)})" if chunk < " " else '"' + chunk.replace('"', '""') + '"' for chunk in chunks
    )


def _format_number(value: float, sign: str = "") -> str:
    return f"{value:{sign}.15G}"


class _InputCells:
    """The second row of the sheet, which has a cell for each predictor. It is an `ExpressionSyntax`."""

    power_sign, log_function = "^", "LN"

    def __init__(self, analysis: Analysis) -> None:
        names = [variable.name for variable in analysis.design.inputs]
        self.columns = {name: get_export_column(analysis, name) for name in names}
        self._cells = {name: xl_rowcol_to_cell(1, index) for index, name in enumerate(names)}
        # A sheet turns a typed 1.10 into 1.1, which is another level, so these columns accept only text.
        self.text_only = [name for name in names if self.columns[name] is not analysis.table[name]]
        # A sheet turns True into TRUE, so case counts only where it alone tells two levels apart.
        self._case_sensitive = {
            column.name
            for column in self.columns.values()
            if isinstance(column, CategoricalColumn)
            and len(set(map(str.lower, column.levels))) < len(column.levels)
        }

    def format_column(self, name: str) -> str:
        column = self.columns[name]
        is_date = isinstance(column, NumericColumn) and column.is_date
        return f"({self._cells[name]}-{_UNIX_EPOCH_SERIAL})" if is_date else self._cells[name]

    def format_number(self, value: float) -> str:
        return _format_number(value)

    def format_level_test(self, name: str, level: str) -> str:
        value, number = self.format_column(name), build_level_condition(self.columns[name], level).number
        if number is None:
            literal = _format_string_literal(level)
            return f"EXACT({value},{literal})" if name in self._case_sensitive else f'({value}&""={literal})'
        if MIN_LONG_INTEGER <= abs(number) <= MAX_SAFE_INTEGER:  # A 15-digit number would merge long codes.
            return f'({value}&""={_format_string_literal(format_exact(number))})'
        return f"({value}={_format_number(number)})"

    def format_validity_test(self, variable: TermEncoder) -> str:
        name, column, tests = variable.name, self.columns[variable.name], []
        if name in self.text_only:
            tests.append(f"ISTEXT({self._cells[name]})")
        elif isinstance(column, NumericColumn):
            has_long_codes = variable.levels and (np.abs(column.values) >= MIN_LONG_INTEGER).any()
            tests += [] if has_long_codes else [f"ISNUMBER({self._cells[name]})"]
        if variable.levels:
            tests.append(f"({'+'.join(self.format_level_test(name, level) for level in variable.levels)})")
        return "*".join(tests)


def _build_formulas(analysis: Analysis, inputs: _InputCells) -> Mapping[str, str]:
    """Return the formulas by heading."""
    variables, outcome, terms = analysis.design.inputs, analysis.outcome, build_products(analysis)
    validity_test = "*".join(map(inputs.format_validity_test, variables))
    model = analysis.fit
    equations = [
        _format_number(intercept)
        + "".join(
            "*".join(
                [
                    _format_number(slopes[index], "+"),
                    *(factor.build_expression(inputs) for factor in term.factors),
                ]
            )
            for index, term in terms.items()
            if slopes[index]
        )
        for intercept, slopes in zip(model.equation_intercepts, model.equation_slopes, strict=True)
    ]
    if offset := analysis.design.offset:
        equations = [f"{equation}+{offset.build_expression(0, inputs)}" for equation in equations]
    cells = [xl_rowcol_to_cell(1, len(variables) + index) for index in range(len(outcome.classes))]
    return analysis.family.build_excel_formulas(outcome, model.link, equations, validity_test, cells)


def _build_example_row(analysis: Analysis) -> list[str | float]:
    cells: list[str | float] = []
    for name, entry in compute_typical_case(analysis).items():
        column = get_export_column(analysis, name)
        if isinstance(column, NumericColumn):
            number = build_level_condition(column, entry).number if isinstance(entry, str) else entry
            is_long_code = isinstance(entry, str) and MIN_LONG_INTEGER <= abs(number or 0) <= MAX_SAFE_INTEGER
            cells.append(entry if is_long_code else (number or 0) + _UNIX_EPOCH_SERIAL * column.is_date)
        else:
            cells.append(entry)
    return cells


def export_excel_formula(analysis: Analysis) -> Export:
    inputs = _InputCells(analysis)
    formulas = _build_formulas(analysis, inputs)
    if (length := max(map(len, formulas.values()))) > _MAX_FORMULA_LENGTH:
        raise InputError(
            f"This model needs a formula of {length:,} characters, and Excel allows {_MAX_FORMULA_LENGTH:,}. "
            "Export it as JSON, or score a file on the Predict page."
        )
    headings = [*(item.name for item in analysis.design.inputs), *formulas]
    example = _build_example_row(analysis)
    example_texts = [
        escape_formula(to_single_line(item)) if isinstance(item, str) else _format_number(item)
        for item in example
    ]
    lines = [escape_formula(to_single_line(item)) for item in headings], [*example_texts, *formulas.values()]
    sheet: list[list[SheetCell]] = [[*headings], [*example, *map(Formula, formulas.values())]]
    note = _NOTE
    if inputs.text_only:
        note += (
            f" Type {format_list(inputs.text_only)} as text, after an apostrophe: some codes share a value."
        )
    return Export("".join("\t".join(line) + "\n" for line in lines), ".xlsx", note, sheet=sheet)
