"""Find predictors that determine the outcome, such as the final score of a match. It needs no fit."""

import numpy as np

from logitgui.analysis.cases import Cases
from logitgui.analysis.default_predictors import build_leave_out_fix
from logitgui.analysis.imputation import select_complete_cases
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.core.progress import check_cancelled
from logitgui.data.table import CategoricalColumn, NumericColumn, Table

_MIN_CLASS_SIZE = 10  # With fewer rows in the second largest class, a perfect split may be chance.
_MIN_ROWS_PER_LEVEL = 5
_SCREENED_ROWS_PER_CLASS = 32
_MAX_PAIRED_COLUMNS = 300
_MIN_BLOCKING_PREDICTORS = 15  # A smaller model is quick to fit, so it gets its result and a notice.


def find_leaking_predictors(table: Table, spec: ModelSpec, cases: Cases) -> list[str]:
    """Return the predictors that determine the class of every case.

    A predictor can do so alone, or by its sum or difference with one other column of whole numbers.
    """
    cases = select_complete_cases(table, spec, cases)
    sizes = np.bincount(cases.y, minlength=2)
    if spec.trials or np.sort(sizes)[-2] < _MIN_CLASS_SIZE:
        return []
    class_rows = [cases.rows[cases.y == code] for code in np.flatnonzero(sizes)]
    sample_rows = [rows[:: max(1, len(rows) // _SCREENED_ROWS_PER_CLASS)] for rows in class_rows]
    leaking: set[str] = set()
    paired: list[NumericColumn] = []
    for name in spec.predictors or ():
        column = table[name]
        if isinstance(column, CategoricalColumn) or name in spec.categorical:
            labels = column.categorical
            is_coarse = len(labels.levels) * _MIN_ROWS_PER_LEVEL <= len(cases.rows)
            if is_coarse and all(
                _has_disjoint_codes(labels.codes, rows) for rows in (sample_rows, class_rows)
            ):
                leaking.add(name)
        elif all(
            _has_disjoint_ranges([column.values[rows] for rows in groups])
            for groups in (sample_rows, class_rows)
        ):
            leaking.add(name)
        elif not (column.values[np.concatenate(sample_rows)] % 1).any():
            paired.append(column)
    leaking |= _find_leaking_pairs(paired[:_MAX_PAIRED_COLUMNS], sample_rows, class_rows)
    return [name for name in spec.predictors or () if name in leaking]


def _has_disjoint_codes(codes: Ints, class_rows: list[Ints]) -> bool:
    class_codes = np.concatenate([np.unique(codes[rows]) for rows in class_rows])
    return len(np.unique(class_codes)) == len(class_codes)


def _has_disjoint_ranges(class_values: list[Floats]) -> Bools:
    """Return, per column, whether no two classes' ranges overlap. Each array has a row per case."""
    lows = np.sort([values.min(axis=0) for values in class_values], axis=0)
    highs = np.sort([values.max(axis=0) for values in class_values], axis=0)
    is_disjoint: Bools = np.asarray((highs[:-1] < lows[1:]).all(axis=0))
    return is_disjoint


def _find_leaking_pairs(
    columns: list[NumericColumn], sample_rows: list[Ints], class_rows: list[Ints]
) -> set[str]:
    samples = [np.array([column.values[rows] for column in columns]).T for rows in sample_rows]
    names: set[str] = set()
    for index, first in enumerate(columns[:-1]):
        check_cancelled()
        for sign in (-1, 1):
            combined = [sample[:, [index]] + sign * sample[:, index + 1 :] for sample in samples]
            for offset in np.flatnonzero(_has_disjoint_ranges(combined)):
                second = columns[index + 1 + offset]
                if _has_disjoint_ranges(
                    [first.values[rows] + sign * second.values[rows] for rows in class_rows]
                ):
                    names |= {first.name, second.name}
    return names


def _build_leakage_notice(spec: ModelSpec, names: list[str]) -> Notice:
    verb, pronoun = ("gives", "it") if len(names) == 1 else ("give", "them")
    text = (
        f"{format_list([*map(quote_name, names)])} {verb} away the outcome in every row. Leave {pronoun} "
        "out, with anything else that is known only after the outcome."
    )
    return Notice("outcome-leaked", text, (build_leave_out_fix(spec, names),))


def check_no_leakage(table: Table, spec: ModelSpec, cases: Cases) -> None:
    """Raise InputError, before a slow fit, if some of the many predictors of `spec` determine the outcome."""
    if len(spec.predictors or ()) < _MIN_BLOCKING_PREDICTORS:
        return
    if names := find_leaking_predictors(table, spec, cases):
        notice = _build_leakage_notice(spec, names)
        keep_fix = SuggestedFix("Fit with every column", spec)
        raise InputError(notice.text, *notice.fixes, keep_fix)


def build_leakage_notices(table: Table, spec: ModelSpec, cases: Cases) -> list[Notice]:
    """Offer to leave out the predictors that determine the outcome, if any others remain."""
    names = find_leaking_predictors(table, spec, cases)
    return [_build_leakage_notice(spec, names)] if 0 < len(names) < len(spec.predictors or ()) else []
