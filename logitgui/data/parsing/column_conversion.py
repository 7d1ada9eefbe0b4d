"""Convert cells to typed columns, for every file format and for prediction input."""

from collections import Counter
from dataclasses import replace
from shlex import join

import numpy as np

from logitgui.core.formatting import MAX_SAFE_INTEGER, format_exact, quote_name
from logitgui.core.progress import check_cancelled
from logitgui.data.dataset import Dataset, FileFormat, ReadAlternative, ReadDiagnostic, ReadOptions
from logitgui.data.parsing.cells import CellGrid
from logitgui.data.parsing.dates import ParsedDates
from logitgui.data.parsing.labels import parse_categories
from logitgui.data.parsing.missing_codes import diagnose_missing_codes
from logitgui.data.parsing.numerals import ParsedNumbers, classify_number, infer_decimal_mark
from logitgui.data.parsing.quantities import FileConventions, QuantityConverter
from logitgui.data.parsing.rewriting import CellRewriter
from logitgui.data.parsing.type_inference import InferredColumnType, infer_column_type
from logitgui.data.table import CategoricalColumn, Column, Table


def convert_columns(grid: CellGrid, name: str, options: ReadOptions, training: Dataset | None) -> Dataset:
    """Return `grid` as a typed dataset. Columns that `training` has take their type from it."""
    training_columns = {column.name: column for column in training.table.columns} if training else {}
    column_types = []
    rewriter = CellRewriter(options, training, has_blank_cells=grid.detected.header_row is not None)
    for title, cells in zip(grid.names, grid.columns, strict=True):
        check_cancelled()
        cells = rewriter.rewrite_column(title, cells)
        column_types.append(infer_column_type(title, cells, options, training_columns.get(title)))
    conventions = _infer_conventions(grid, column_types, options, training)
    columns: list[Column] = []
    diagnostics, unreadable = [*grid.diagnostics, *rewriter.diagnostics], []
    percent_columns = []
    for inferred in column_types:
        check_cancelled()
        training_column = training_columns.get(inferred.name)
        if inferred.parsed is None:
            training_labels = training_column if isinstance(training_column, CategoricalColumn) else None
            labels, new_diagnostics = parse_categories(
                inferred.name, inferred.cells, options, training_labels
            )
            columns.append(labels)
            diagnostics += new_diagnostics
            if inferred.code_example:
                diagnostics.append(_build_codes_diagnostic(inferred.name, inferred.code_example, options))
            continue
        converter = QuantityConverter(inferred.name, inferred.cells, conventions, training_column)
        if isinstance(inferred.parsed, ParsedDates):
            columns.append(converter.convert_dates(inferred.parsed))
        else:
            columns.append(converter.convert_numbers(inferred.parsed))
        diagnostics += converter.diagnostics
        if grid.detected.format is FileFormat.WORKBOOK:
            diagnostics += _diagnose_rounded_codes(inferred)
        if converter.is_percent:
            percent_columns.append(inferred.name)
        if converter.unreadable:
            unreadable.append(converter.unreadable)
    for index, (inferred, source) in enumerate(zip(column_types, grid.columns, strict=True)):
        check_cancelled()
        column, new_diagnostics = diagnose_missing_codes(columns[index], inferred.cells, options)
        level_labels = tuple(
            (format_exact(value), text) for value, text in inferred.cells.value_labels.items()
        )
        if source.label or level_labels:
            column = replace(column, label=source.label, level_labels=level_labels)
        columns[index] = column
        diagnostics += new_diagnostics
    # The question about fractions replaces the one that would call them stray words.
    fraction_columns = {item.column for item in rewriter.diagnostics if item.is_blocking}
    diagnostics = [
        item for item in diagnostics if item.column not in fraction_columns or item in rewriter.diagnostics
    ]
    detected = replace(
        grid.detected,
        decimal=conventions.decimal,
        day_first=conventions.day_first,
        percent_columns=tuple(percent_columns),
        tick_columns=tuple(rewriter.tick_columns),
        duration_columns=tuple(rewriter.duration_columns),
        minutes_first_columns=tuple(rewriter.minutes_first_columns),
    )
    table = Table(tuple(columns))
    return Dataset(table, name, None, options, detected, tuple(diagnostics), tuple(unreadable))


def _infer_conventions(
    grid: CellGrid, column_types: list[InferredColumnType], options: ReadOptions, training: Dataset | None
) -> FileConventions:
    votes = [inferred.parsed.marks for inferred in column_types if isinstance(inferred.parsed, ParsedNumbers)]
    if grid.detected.decimal:  # The reader has already used this mark on plain numbers.
        votes.append(Counter({grid.detected.decimal: len(grid.row_numbers)}))
    decimal = options.decimal or infer_decimal_mark(votes)
    dates = [inferred.parsed for inferred in column_types if isinstance(inferred.parsed, ParsedDates)]
    orders = {parsed.day_first for parsed in dates} - {None}
    day_first = orders.pop() if options.day_first is None and len(orders) == 1 else options.day_first
    training_detected = training.detected if training else None
    if training_detected:
        day_first = training_detected.day_first if day_first is None else day_first
        # Another separator means another program, whose decimal mark may differ too.
        if grid.detected.separator in (training_detected.separator, None):
            decimal = decimal or training_detected.decimal
    percent_columns = training_detected.percent_columns if training_detected else ()
    return FileConventions(
        options, grid.detected.separator, decimal, day_first, grid.row_numbers, percent_columns
    )


def _diagnose_rounded_codes(column: InferredColumnType) -> list[ReadDiagnostic]:
    """A workbook stores a numeric cell as a float, so a long code has lost digits before it is read."""
    numbers = column.cells.numbers
    if numbers is None or not (np.abs(numbers) > MAX_SAFE_INTEGER).any() or (numbers % 1 > 0).any():
        return []
    text = (
        f"{quote_name(column.name)} has numbers with more digits than a workbook stores. If they are codes, "
        "their last digits are lost: export the column again as text."
    )
    return [ReadDiagnostic("digits-lost", text, column=column.name)]


def _build_codes_diagnostic(name: str, code: str, options: ReadOptions) -> ReadDiagnostic:
    numeric_options = options.with_type(name, text=False)
    alternative = ReadAlternative("Read as numbers", numeric_options, join(["--as-numbers", name]))
    is_zero_padded = classify_number(code).is_code
    reason = "start with a zero" if is_zero_padded else "have more digits than a number can hold"
    text = f"{quote_name(name)} was read as categories, because codes such as {quote_name(code)} {reason}."
    return ReadDiagnostic("kept-as-codes", text, (alternative,), name)
