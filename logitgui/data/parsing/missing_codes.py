"""Detect numbers that probably stand for a missing value, such as 999 among ages."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from shlex import join

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.core.formatting import format_count, format_exact, format_list, quote_name
from logitgui.data.dataset import ReadAlternative, ReadDiagnostic, ReadOptions
from logitgui.data.parsing.cells import Cells
from logitgui.data.parsing.numerals import parse_plain_number
from logitgui.data.table import Column, NumericColumn, Table

_CODE = re.compile(r"-[1789]|9|-?(9+[6-9]|77+|88+)|-?99+\.9+|-9\.9+")


def is_conventional_code(value: float) -> bool:
    """Return whether `value` is of the 99, 998, 77 or -9 kind."""
    return bool(_CODE.fullmatch(format_exact(value)))


def find_missing_codes(numbers: Floats, labelled_values: Collection[float] = ()) -> list[float]:
    """Return the sorted values that lie far from the rest, and are labelled or a repeated 99, -9 or similar.

    The text of a label is never examined, so its language does not matter.
    """

    def is_candidate(value: float) -> bool:
        return value in labelled_values or is_conventional_code(value)

    extremes = (float(function.reduce(numbers, initial=np.nan)) for function in (np.fmin, np.fmax))
    if not any(not np.isnan(value) and is_candidate(value) for value in extremes):
        return []
    values = np.unique(numbers[~np.isnan(numbers)])
    start, stop = 0, len(values)
    # The core is what remains without the candidates at each end. It keeps at least two values.
    while stop - start > 2 and values[start] < 0 and is_candidate(values[start]):
        start += 1
    while stop - start > 2 and is_candidate(values[stop - 1]):
        stop -= 1
    while stop - start > 2 and is_candidate(values[start]):
        start += 1
    while True:
        core = values[start:stop]
        if stop < len(values) and not _is_outlying(values[stop], core, values[stop] in labelled_values):
            stop += 1
        elif start and not _is_outlying(values[start - 1], core, values[start - 1] in labelled_values):
            start -= 1
        else:
            break
    codes: list[float] = []
    for group in values[:start].tolist(), values[stop:].tolist():
        if any(value in labelled_values or np.count_nonzero(numbers == value) > 1 for value in group):
            codes += group
    return codes


@np.errstate(over="ignore")
def _is_outlying(value: float, core: Floats, is_labelled: bool) -> bool:
    """Return whether `value` is far from the sorted, distinct values in `core`."""
    gap, spread, steps = max(core[0] - value, value - core[-1]), core[-1] - core[0], np.diff(core)
    if is_labelled:
        if is_conventional_code(value) and gap > np.median(steps):
            return True
        return bool(gap > 2 * steps.max() or value < 0 < core[0])
    if value in (9, -1):  # Common as real values too, so only beyond a short scale or a positive quantity.
        is_scale = (steps == 1).all()
        return bool(gap >= max(spread, 2) if is_scale else value < 0 < core[0] and len(core) > 10)
    if value < 0 <= core[0]:
        return True
    if (core % 10 == 9).all():  # Prices such as 19, 49 and 99.
        return False
    return bool(gap > 2 * spread or (gap > spread / 4 and gap > 2 * steps.max()))


def list_suspected_codes(table: Table) -> list[tuple[str, str]]:
    """Return (column, code) for each suspected missing code in the numeric columns of `table`."""
    columns = (column for column in table.columns if isinstance(column, NumericColumn) and not column.is_date)
    return [
        (column.name, format_exact(code)) for column in columns for code in find_missing_codes(column.values)
    ]


def diagnose_missing_codes(
    column: Column, cells: Cells, options: ReadOptions
) -> tuple[Column, list[ReadDiagnostic]]:
    """Return `column` and a question about its probable missing codes, other than those in `not_missing`.

    In a column of `options.as_numbers` a label counts as a word, so labelled codes become missing.
    """
    name = column.name
    kept_texts = [text for column_name, text in options.not_missing if column_name == name]
    if not isinstance(column, NumericColumn):
        levels = [
            level for level in cells.outlying_levels if level in column.levels and level not in kept_texts
        ]
        if not levels:
            return column, []
        cell_count = np.count_nonzero(np.isin(column.codes, [column.levels.index(level) for level in levels]))
        return column, [
            _build_question(name, {level: quote_name(level) for level in levels}, int(cell_count), options)
        ]
    if column.is_date:
        return column, []
    labels, kept_values = cells.value_labels, set(map(parse_plain_number, kept_texts))
    values = [value for value in find_missing_codes(column.values, labels) if value not in kept_values]
    diagnostics = []
    if name in options.as_numbers and (labelled := [value for value in values if value in labels]):
        column = replace(column, values=np.where(np.isin(column.values, labelled), np.nan, column.values))
        values = [value for value in values if value not in labels]
        codes = _describe_codes(labelled, labels)
        text = f"In {quote_name(name)}, {format_list(list(codes.values()))} counted as missing."
        alternative = _build_keep_alternative(name, codes, options)
        diagnostics.append(ReadDiagnostic("read-as-missing", text, (alternative,), name))
    if values:
        cell_count = np.count_nonzero(np.isin(column.values, values))
        diagnostics.append(_build_question(name, _describe_codes(values, labels), int(cell_count), options))
    return column, diagnostics


def _describe_codes(values: list[float], labels: Mapping[float, str]) -> dict[str, str]:
    return {
        format_exact(value): format_exact(value)
        + (f" ({quote_name(labels[value])})" if value in labels else "")
        for value in values
    }


def _build_keep_alternative(name: str, codes: Collection[str], options: ReadOptions) -> ReadAlternative:
    pairs = [(name, code) for code in codes]
    flag = join(token for pair in pairs for token in ("--not-missing", *pair))
    return ReadAlternative(
        "Keep as real values", replace(options, not_missing=(*options.not_missing, *pairs)), flag
    )


def _build_question(
    name: str, descriptions: dict[str, str], cell_count: int, options: ReadOptions
) -> ReadDiagnostic:
    codes = format_list(list(descriptions.values()))
    text = (
        f"{quote_name(name)} has {format_count(cell_count, 'cell')} of {codes}, "
        "coded far from its other values, which often means a missing answer."
    )
    alternatives = (_build_keep_alternative(name, descriptions, options),)
    return ReadDiagnostic(
        "missing-code", text, alternatives, name, is_blocking=True, missing_codes=tuple(descriptions)
    )
