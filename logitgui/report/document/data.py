"""The data in a report: where it came from, what it holds, and its rows if they are asked for."""

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.samples import SAMPLES
from logitgui.core.formatting import (
    format_count,
    format_percent,
    quote_name,
)
from logitgui.data.dataset import SEPARATOR_NAMES, FileFormat
from logitgui.data.table import Column, NumericColumn
from logitgui.report.content import Cell, ColumnHeading, NumberCell, TextTable, build_number_cell
from logitgui.report.exports.script_plan import select_used_columns

_MAX_ROWS = 500
_MAX_COLUMNS = 40


def describe_source(analysis: Analysis) -> str:
    """Describe the data source. Only the file name is given, because its directory may be private."""
    dataset, detected = analysis.dataset, analysis.dataset.detected
    size = (
        f"{format_count(dataset.table.row_count, 'row')} and "
        f"{format_count(len(dataset.table.columns), 'column')}"
    )
    texts = [f"The data is {quote_name(dataset.name)}, with {size}."]
    if detected and detected.sheet:
        texts.append(f"It was read from the sheet {quote_name(detected.sheet)}.")
    elif detected and detected.format is FileFormat.TEXT and detected.separator:
        comma = " and with a decimal comma" if detected.decimal == "," else ""
        texts.append(
            f"It was read as {SEPARATOR_NAMES.get(detected.separator, detected.separator)}-separated "
            f"text{comma}."
        )
    texts += [f"Source: {sample.credit}" for sample in SAMPLES if sample.title == dataset.name]
    return " ".join(texts)


def build_predictors_table(analysis: Analysis) -> TextTable:
    headings = [ColumnHeading(text, numeric=False) for text in ("Predictor", "Coding", "In the rows used")]
    return TextTable(
        "Predictors",
        headings,
        [
            (variable.display_name, variable.describe_coding(), variable.describe_distribution())
            for variable in analysis.design.variables
        ],
    )


def build_outcome_table(analysis: Analysis) -> TextTable:
    phrases, cases = analysis.outcome.phrases, analysis.cases
    rows = [
        (
            phrase,
            build_number_cell(size, format_count),
            build_number_cell(size / cases.case_count, format_percent),
        )
        for phrase, size in zip(phrases, cases.compute_class_sizes(len(phrases)), strict=True)
    ]
    return TextTable(
        "Outcome",
        [ColumnHeading("Class", numeric=False), ColumnHeading("Cases"), ColumnHeading("Share")],
        rows,
        "Weighted by the sampling weights, rescaled to a mean of 1."
        if analysis.spec.sampling_weights
        else "",
    )


def _build_cell(column: Column, row: int) -> Cell:
    text = column.get_text(row)
    is_number = isinstance(column, NumericColumn) and text and not column.is_date
    return NumberCell(float(text), text) if is_number else text


def build_raw_rows_table(analysis: Analysis) -> TextTable:
    """Tabulate only the columns that the model uses, so that names and identifiers are not disclosed."""
    table = select_used_columns(analysis)
    columns = sorted(table.columns, key=lambda data_column: data_column.name not in analysis.spec.roles)[
        :_MAX_COLUMNS
    ]
    rows = range(min(table.row_count, _MAX_ROWS))
    headings = [
        ColumnHeading("Row"),
        *(
            ColumnHeading(data_column.display_name, numeric=isinstance(data_column, NumericColumn))
            for data_column in columns
        ),
    ]
    cells = [
        [build_number_cell(row + 1, format_count), *(_build_cell(column, row) for column in columns)]
        for row in rows
    ]
    note = (
        f"Rows 1 to {len(rows):,} of {table.row_count:,}, "
        f"in {len(columns):,} of the {len(table.columns):,} columns that the model uses."
    )
    return TextTable("Data rows", headings, cells, note)
