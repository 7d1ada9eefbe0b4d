"""Score the rows of a table in order. A row that cannot be scored gets NaN and a reason."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.capabilities import Capability
from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError
from logitgui.core.progress import iterate_with_progress
from logitgui.data.dataset import Dataset, check_unambiguous
from logitgui.data.design import DesignMatrix
from logitgui.data.level_matching import match_levels
from logitgui.data.table import CategoricalColumn, Column
from logitgui.data.terms.encoder import TermEncoder, Values
from logitgui.data.transforms.steps import expand_dependencies
from logitgui.stats.solver.basis import split_row_spans
from logitgui.stats.solver.step_rules import compute_inverse_factor
lazy from logitgui.analysis.group_effects import find_group_indices, get_group_label, get_mixed_fit

OVERFLOW_MESSAGE = "a value is too large to compute with"
_ALIASING_TOLERANCE = 1e-4  # Well above the rounding in a column that was dropped as redundant.


@dataclass(frozen=True, eq=False)
class Predictions:
    """Arrays of shape (rows, classes). The limits are NaN under a penalty."""

    probability: Floats
    low: Floats
    high: Floats
    reasons: CategoricalColumn  # Why a row has no probability; missing where it has one.
    matrix: DesignMatrix
    group_indices: Ints | None = None  # Into the model's group effects, or -1 for a new group.


class _RowMessages:
    """An optional message for each table row. The first message added to a row wins."""

    def __init__(self, row_count: int) -> None:
        self._codes = np.full(row_count, -1, dtype=np.int32)
        self._texts: list[str] = []

    def add_message(self, rows: Bools, text: str) -> None:
        if rows.any():
            self._codes[rows & (self._codes < 0)] = len(self._texts)
            self._texts.append(text)

    def add_message_with_value(self, rows: Bools, values: CategoricalColumn, text: str) -> None:
        """Add `text` to `rows`, followed by each row's quoted entry in `values`."""
        if rows.any():
            rows = rows & (self._codes < 0)
            used, indices = np.unique(values.codes[rows], return_inverse=True)
            self._codes[rows] = len(self._texts) + indices
            self._texts += [f"{text}: {quote_name(values.levels[code])}" for code in used.tolist()]

    def to_column(self) -> CategoricalColumn:
        return CategoricalColumn("prediction note", self._codes, tuple(self._texts))


def predict_rows(analysis: Analysis, cases: Dataset) -> Predictions:
    """Predict each row of `cases`, matching columns by name. Raise InputError if one is missing."""
    variables, table = analysis.design.inputs, cases.table
    check_unambiguous(cases, [variable.name for variable in variables])
    if absent := [quote_name(variable.name) for variable in variables if variable.name not in table]:
        columns = "column" if len(absent) == 1 else "columns"
        raise InputError(
            f"{cases.name} lacks the {columns} {format_list(absent, 12)}, which the model needs. "
            f"It has {format_list(table.names)}."
        )
    errors = _RowMessages(table.row_count)
    input_names = expand_dependencies(cases.steps, [variable.name for variable in variables])
    for unparsed in cases.unreadable:
        if unparsed.name in input_names:
            text = f"{analysis.table.get_display_name(unparsed.name)} could not be read"
            errors.add_message_with_value(~unparsed.missing, unparsed, text)
    values = [
        _read_values(variable, table[variable.name], analysis.table[variable.name], errors)
        for variable in variables
    ]
    matrix = DesignMatrix(analysis.design, values)
    level, group_indices = analysis.spec.level, None
    if analysis.has_capability(Capability.GROUP_EFFECTS):
        group_indices = find_group_indices(analysis, table)
        probability, low, high = get_mixed_fit(analysis).predict_group_interval(matrix, group_indices, level)
    else:
        probability, low, high = analysis.fit.predict_interval(matrix, level)
    errors.add_message(np.isnan(probability).any(axis=1), OVERFLOW_MESSAGE)
    reasons = errors.to_column()
    unscored_rows = np.flatnonzero(~reasons.missing)
    probability[unscored_rows] = low[unscored_rows] = high[unscored_rows] = np.nan
    return Predictions(probability, low, high, reasons, matrix, group_indices)


def _read_values(
    variable: TermEncoder, column: Column, training_column: Column, errors: _RowMessages
) -> Values:
    errors.add_message(column.missing, f"{variable.display_name} is missing")
    values = variable.read_values(match_levels(column, training_column) if variable.levels else column)
    is_invalid, reason = variable.find_invalid_rows(values), variable.describe_invalid_rows()
    if variable.levels:
        errors.add_message_with_value(is_invalid, column.categorical, reason)
    else:
        errors.add_message(is_invalid, reason)
    return values


def iterate_extrapolations(analysis: Analysis, matrix: DesignMatrix) -> Iterator[tuple[Bools, str]]:
    """Yield a row mask and a message for each kind of extrapolation."""
    for variable, values in zip(analysis.design.inputs, matrix.values, strict=True):
        if numeric := variable.numeric:
            low, high = numeric.summary.low, numeric.summary.high
            limits = " to ".join(map(numeric.column.format_value, (low, high)))
            text = f"{variable.display_name} is outside the training range, {limits}"
            yield (values < low) | (values > high), text
    if analysis.fit.aliased:
        yield _find_inestimable_rows(analysis, matrix), "these values never go together in the training rows"


def build_row_notes(analysis: Analysis, predictions: Predictions) -> CategoricalColumn:
    """Return, for each row, why it is unscored or else its extrapolation warning."""
    reasons = predictions.reasons
    warnings = _RowMessages(len(reasons))
    for rows, text in iterate_extrapolations(analysis, predictions.matrix):
        warnings.add_message(rows, text)
    if predictions.group_indices is not None:
        name = get_group_label(analysis)
        text = f"{name} is new or not given, so its intercept is taken as 0"
        warnings.add_message(predictions.group_indices < 0, text)
    warning_column = warnings.to_column()
    codes = np.where(reasons.missing, warning_column.codes, reasons.codes + len(warning_column.levels))
    return CategoricalColumn(warning_column.name, codes, (*warning_column.levels, *reasons.levels))


def _split_aliased_columns(analysis: Analysis, matrix: DesignMatrix, span: slice) -> tuple[Floats, Floats]:
    basis = analysis.fit.basis
    block = basis.write_centered(matrix, span, np.empty((matrix.shape[1] + 1, span.stop - span.start)))
    return basis.reduce_block(block), block[1:][list(analysis.fit.aliased)]


@cache_per_analysis
def _compute_aliasing(analysis: Analysis) -> tuple[Floats, Floats]:
    """Return the linear map from retained to aliased training columns, and the latter's max
    absolute values.
    """
    matrix, gram, cross, column_max_abs = analysis.build_matrix(), np.zeros(()), np.zeros(()), np.zeros(())
    for span in iterate_with_progress(split_row_spans(*matrix.shape)):
        retained, dropped = _split_aliased_columns(analysis, matrix, span)
        gram, cross = gram + retained @ retained.T, cross + dropped @ retained.T
        column_max_abs = np.maximum(column_max_abs, np.abs(dropped).max(axis=1, keepdims=True))
    inverse_factor = compute_inverse_factor(gram)
    return cross @ inverse_factor @ inverse_factor.T, column_max_abs


@np.errstate(all="ignore")
def _find_inestimable_rows(analysis: Analysis, matrix: DesignMatrix) -> Bools:
    """Return the mask of rows whose prediction depends on which aliased column was dropped."""
    relation, column_max_abs = _compute_aliasing(analysis)
    is_inestimable = np.empty(matrix.shape[0], dtype=bool)
    for span in iterate_with_progress(split_row_spans(*matrix.shape)):
        retained, dropped = _split_aliased_columns(analysis, matrix, span)
        is_inestimable[span] = (
            np.abs(dropped - relation @ retained) > _ALIASING_TOLERANCE * (column_max_abs + np.abs(dropped))
        ).any(axis=0)
    return is_inestimable
