"""Write read options into a version-1 dataset, so that Reload and files to score read as they did."""

import re
from dataclasses import replace

import numpy as np

from logitgui.data.dataset import Dataset
from logitgui.data.table import CategoricalColumn, NumericColumn
from logitgui.project.project import SavedProject
lazy from logitgui.data.parsing.cells import Cells
lazy from logitgui.data.parsing.labels import WORD_BY_INITIAL
lazy from logitgui.data.parsing.missing_codes import list_suspected_codes
lazy from logitgui.data.parsing.notations import convert_labelled_numbers, find_duration, find_fraction
lazy from logitgui.data.parsing.ticks import find_tick

_VERSION_1_FIRST_YEAR = 1940
_GENERATED_NAME = re.compile(r"Column \d+|.* \(\d+\)")


def preserve_reading(saved: SavedProject) -> SavedProject:
    """Return `saved` with the options under which its file still reads as its stored table."""
    fit = saved.project.fit
    if fit.dataset is None or fit.dataset.detected is None:
        return saved
    dataset = _pin_options(fit.dataset, fit.dataset.detected.header_row)
    return replace(saved, project=replace(saved.project, fit=replace(fit, dataset=dataset)))


def _pin_options(dataset: Dataset, header_row: int | None) -> Dataset:
    options, table = dataset.options, dataset.table
    text_columns = [
        column.name
        for column in table.columns
        if isinstance(column, CategoricalColumn) and _is_rewritten(column)
    ]
    # A constant column was no predictor. As numbers, its blanks stay missing.
    constant_columns = [
        column.name
        for column in table.columns
        if isinstance(column, NumericColumn) and find_tick(column.name, Cells.from_numbers(column.values))
    ]
    short_year_columns = [item.column for item in dataset.diagnostics if item.kind == "short-years"]
    # Blank or repeated titles would now be completed from a neighbouring row.
    has_generated_names = header_row and any(map(_GENERATED_NAME.fullmatch, table.names))
    pinned = replace(
        options,
        header_row=header_row if has_generated_names else options.header_row,
        as_text=tuple(dict.fromkeys((*options.as_text, *text_columns))),
        as_numbers=tuple(dict.fromkeys((*options.as_numbers, *constant_columns))),
        not_missing=(*options.not_missing, *list_suspected_codes(table)),
        first_years=tuple((name, _VERSION_1_FIRST_YEAR) for name in short_year_columns if name),
    )
    return dataset if pinned == options else replace(dataset, options=pinned)


def _is_rewritten(column: CategoricalColumn) -> bool:
    """Return whether the default rules now give the cells of `column` other levels or numbers."""
    cells = Cells(column.codes.astype(np.int32), column.levels)
    keys = {level.casefold() for level in column.levels}
    return bool(
        find_tick(column.name, cells)
        or find_duration(cells)
        or find_fraction(cells)
        or convert_labelled_numbers(cells, is_numeric=False) is not cells
        or any({initial, word} <= keys for initial, word in WORD_BY_INITIAL.items())
    )
