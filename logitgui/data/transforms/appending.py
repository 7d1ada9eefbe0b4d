"""Append the rows of further files to a dataset, matching columns by name."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from itertools import count
from typing import Any

import numpy as np

from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError
from logitgui.data.dataset import AppendedFile, Dataset, ReadDiagnostic, ReadOptions
from logitgui.data.level_matching import match_levels
from logitgui.data.parsing.labels import MAX_ORDERED_LEVELS
from logitgui.data.parsing.spellings import sort_levels
from logitgui.data.table import CategoricalColumn, Column, NumericColumn, Table

_SOURCE_COLUMN = "source file"


def append_dataset(dataset: Dataset, added: Dataset) -> Dataset:
    """Return unprepared `dataset` followed by the rows of `added`, with a column that names each source.

    Raise InputError if they share no column, or if `added` is already among the sources.
    """
    if added.path in dataset.source_paths:
        raise InputError(f"The rows of {added.name} are already in the table.")
    table = dataset.table
    if not any(name in table for name in added.table.names):
        raise InputError(
            f"{added.name} has none of the table's columns, so its rows cannot be added. "
            f"It has {format_list(added.table.names)}."
        )
    # A file to score keeps its empty rows, which are no cases here.
    is_empty = np.logical_and.reduce([column.missing for column in (*added.table.columns, *added.unreadable)])
    rows = np.flatnonzero(~is_empty)
    source_name = dataset.source_column or _make_unique(_SOURCE_COLUMN, (*table.names, *added.table.names))
    if source_name in added.table:
        raise InputError(f"{added.name} has its own column named {quote_name(source_name)}. Rename it there.")
    first = {column.name: column for column in table.columns}
    first.setdefault(source_name, _build_constant_column(source_name, dataset.name, table.row_count))
    file_name = _make_unique(added.name, first[source_name].categorical.levels)
    second = {
        column.name: column.take_rows(rows) if is_empty.any() else column for column in added.table.columns
    }
    second[source_name] = _build_constant_column(source_name, file_name, len(rows))
    sizes = table.row_count, len(rows)
    columns = [_concatenate_columns(first.get(name), second.get(name), sizes) for name in first | second]
    first_unparsed = {column.name: column for column in dataset.unreadable}
    second_unparsed = {column.name: column.take_rows(rows) for column in added.unreadable}
    unreadable = (
        _concatenate_texts(first_unparsed.get(name), second_unparsed.get(name), sizes)
        for name in first_unparsed | second_unparsed
    )
    diagnostics = (
        *(_rebase_diagnostic(item, added, dataset.options) for item in added.diagnostics),
        *_diagnose_unmatched_columns(added.name, list(first), list(second)),
    )
    return replace(
        dataset,
        table=Table(tuple(columns)),
        unreadable=tuple(unreadable),
        diagnostics=(*dataset.diagnostics, *diagnostics),
        appended=(*dataset.appended, AppendedFile(file_name, added.path, len(rows))),
        source_column=source_name,
    )


def _make_unique(name: str, used_names: Sequence[str]) -> str:
    candidates = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if candidate not in used_names)


def _build_constant_column(name: str, level: str, row_count: int) -> CategoricalColumn:
    return CategoricalColumn(name, np.zeros(row_count, np.int8), (level,))


def _concatenate_columns(first: Column | None, second: Column | None, sizes: tuple[int, int]) -> Column:
    # An empty column has no type of its own.
    if first is not None and second is not None and type(first) is not type(second) and first.missing.all():
        first = None
    present = [column for column in (first, second) if column is not None]
    numeric = [column for column in present if isinstance(column, NumericColumn)]
    if len(numeric) < len(present):
        second = match_levels(second, first) if first and second else second
        first_texts, second_texts = (column.categorical if column else None for column in (first, second))
        return _concatenate_texts(first_texts, second_texts, sizes)
    parts = [column if isinstance(column, NumericColumn) else None for column in (first, second)]
    values = [part.values if part else np.full(size, np.nan) for part, size in zip(parts, sizes, strict=True)]
    first_verbatim, second_verbatim = (part.verbatim if part else None for part in parts)
    return replace(
        numeric[0],
        values=np.concatenate(values),
        decimals=min(column.decimals for column in numeric),
        verbatim=(first_verbatim or second_verbatim)
        and _concatenate_texts(first_verbatim, second_verbatim, sizes),
    )


def _concatenate_texts(
    first: CategoricalColumn | None, second: CategoricalColumn | None, sizes: tuple[int, int]
) -> CategoricalColumn:
    present = [column for column in (first, second) if column is not None]
    levels = list(dict.fromkeys(level for column in present for level in column.levels))
    known = list(present[0].levels)
    # Sorted levels stay sorted, as in one file with all the rows. A declared order is kept.
    if len(known) < len(levels) <= MAX_ORDERED_LEVELS and known == list(sort_levels(known)):
        levels = list(sort_levels(levels))
    code_by_level = {level: code for code, level in enumerate(levels)}
    dtype = np.min_scalar_type(-len(levels) - 1)
    codes = [
        np.array([*map(code_by_level.get, column.levels), -1], dtype)[column.codes]
        if column
        else np.full(size, -1, dtype)
        for column, size in zip((first, second), sizes, strict=True)
    ]
    return replace(present[0], codes=np.concatenate(codes), levels=tuple(levels))


def _rebase_diagnostic(diagnostic: ReadDiagnostic, added: Dataset, options: ReadOptions) -> ReadDiagnostic:
    """Make the alternatives change `options`, which further files inherit. A file's layout is its own."""
    alternatives = tuple(
        replace(item, options=_copy_changes(added.options, item.options, options))
        for item in (diagnostic.alternatives if diagnostic.column else ())
    )
    return replace(diagnostic, text=f"{added.name}: {diagnostic.text}", alternatives=alternatives)


def _copy_changes(before: ReadOptions, after: ReadOptions, target: ReadOptions) -> ReadOptions:
    changes: dict[str, Any] = {}
    for field in fields(ReadOptions):
        old, new, current = (getattr(options, field.name) for options in (before, after, target))
        if old != new:
            is_list = isinstance(new, tuple)
            changes[field.name] = (*current, *(item for item in new if item not in old)) if is_list else new
    return replace(target, **changes)


def _diagnose_unmatched_columns(
    file_name: str, known: list[str], added: list[str]
) -> Iterator[ReadDiagnostic]:
    for names, others, clause in (
        (known, added, f"{file_name} lacks"),
        (added, known, f"only {file_name} has"),
    ):
        if unmatched := [quote_name(name) for name in names if name not in others]:
            text = f"Some rows are missing in {format_list(unmatched)}, which {clause}."
            yield ReadDiagnostic("columns-unmatched", text)
