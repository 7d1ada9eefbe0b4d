"""Select the rows that a model uses and count the excluded ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logitgui.analysis.spec import DEFAULT_IMPUTATION_COUNT, IntervalMethod, ModelSpec
from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.formatting import format_count, format_list, quote_name
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.data.conditions import compute_filter_mask
from logitgui.data.table import NumericColumn, Table

_MAX_FREQUENCY = 1e100


@dataclass(frozen=True, eq=False)
class Cases:
    """Table rows in order, each with its class. A row of events out of trials appears once for each class."""

    rows: Ints
    y: Ints
    weights: Floats | None = None  # All above zero: frequencies, or sampling weights with a mean of 1.
    groups: Ints | None = None  # A non-negative code for each case. Resampling keeps a group whole.

    @property
    def case_count(self) -> float:
        """The number of cases: the sum of the frequency weights."""
        return len(self.rows) if self.weights is None else float(self.weights.sum())

    @property
    def row_count(self) -> int:
        return int(np.count_nonzero(np.diff(self.rows, prepend=-1)))

    def compute_class_sizes(self, class_count: int) -> Floats:
        return np.bincount(self.y, self.weights, class_count).astype(float)

    def select_rows(self, mask: Bools) -> Cases:
        weights = None if self.weights is None else self.weights[mask]
        groups = None if self.groups is None else self.groups[mask]
        return Cases(self.rows[mask], self.y[mask], weights, groups)

    def with_weights(self, weights: Floats) -> Cases:
        """Return a copy with frequencies `weights`, without the rows whose weight is zero."""
        cases = replace(self, weights=weights).select_rows(weights > 0)
        return replace(cases, weights=None) if np.all(cases.weights == 1) else cases


@dataclass(frozen=True)
class Exclusions:
    """Excluded rows, counted under the first reason that applies. `missing_by_column` counts may overlap."""

    total_count: int
    filtered_count: int
    incomplete_count: int
    missing_by_column: tuple[tuple[str, int], ...]
    zero_weight_count: int


def read_frequencies(
    table: Table, name: str, role: str, rows: Ints, *, require_integers: bool = False
) -> Floats:
    """Return column `name` at `rows` as weights, events or trials. Raise InputError for invalid counts."""
    column = table[name]
    if not isinstance(column, NumericColumn):
        raise InputError(
            f"{quote_name(name)} holds text, so it cannot be the {role}. Choose a column of numbers."
        )
    values = column.values[rows]
    invalid_masks = {
        "negative": values < 0,
        "too large to compute with": values > _MAX_FREQUENCY,
        "not whole": require_integers & (values != np.round(values)),
    }
    for reason, is_invalid in invalid_masks.items():
        if is_invalid.any():
            row = int(rows[is_invalid.argmax()])
            invalid_rows = format_count(int(is_invalid.sum()), "row")
            raise InputError(
                f"The {role} in {quote_name(name)} are {reason} in {invalid_rows} "
                f"(data row {row + 1:,} has {column.get_text(row)}). Correct them, or filter those rows out."
            )
    return values


def select_usable_rows(table: Table, spec: ModelSpec, columns: Sequence[str] = ()) -> tuple[Ints, Exclusions]:
    """Return the rows that pass the filters, are complete in `columns` and have a positive frequency.

    `columns` defaults to the roles of `spec`, and its predictors unless they are imputed.
    """
    columns = columns or (*spec.roles, *(() if spec.imputation_count else spec.predictors or ()))
    mask = compute_filter_mask(table, spec.filters)
    passed_count = int(mask.sum())
    missing_masks = {name: table[name].missing & mask for name in columns if table[name].missing.any()}
    for missing_mask in missing_masks.values():
        mask &= ~missing_mask
    missing_counts = [(name, int(missing.sum())) for name, missing in missing_masks.items() if missing.any()]
    missing_by_column = sorted(missing_counts, key=lambda pair: -pair[1])
    rows = np.flatnonzero(mask)
    complete_count = len(rows)
    if spec.weights is not None:
        rows = rows[read_frequencies(table, spec.weights, "weights", rows) > 0]
    if spec.sampling_weights is not None:
        rows = rows[read_frequencies(table, spec.sampling_weights, "sampling weights", rows) > 0]
    if spec.trials is not None:
        trials = read_frequencies(table, spec.trials, "trials", rows, require_integers=True)
        events = read_frequencies(table, spec.outcome, "events", rows, require_integers=True)
        rows = rows[(trials > 0) | (events > 0)]
    exclusions = Exclusions(
        table.row_count,
        table.row_count - passed_count,
        passed_count - complete_count,
        tuple(missing_by_column),
        complete_count - len(rows),
    )
    if not len(rows):
        raise _build_no_rows_error(table, spec, exclusions)
    return rows, exclusions


def _format_missing_counts(table: Table, exclusions: Exclusions) -> str:
    counts = exclusions.missing_by_column
    return format_list([f"{table.get_display_name(name)} ({row_count:,})" for name, row_count in counts])


def _suggest_dropping_predictor(spec: ModelSpec, exclusions: Exclusions) -> tuple[SuggestedFix, ...]:
    """Suggest dropping the predictor with the most missing values if it excludes over 10% of the rows."""
    name, row_count = exclusions.missing_by_column[0]
    predictors = spec.predictors or ()
    should_suggest = (
        name in predictors
        and len(predictors) > 1
        and row_count > (exclusions.total_count - exclusions.filtered_count) / 10
    )
    return (SuggestedFix(f"Leave out {name}", spec.without_predictor(name)),) if should_suggest else ()


def _suggest_imputation(spec: ModelSpec, exclusions: Exclusions) -> tuple[SuggestedFix, ...]:
    """Suggest multiple imputation if `spec` allows it and a predictor has missing values."""
    if spec.imputation_conflict or all(name in spec.roles for name, _ in exclusions.missing_by_column):
        return ()
    intervals = IntervalMethod.AUTO if spec.intervals is IntervalMethod.PROFILE else spec.intervals
    imputed_spec = replace(spec, imputation_count=DEFAULT_IMPUTATION_COUNT, intervals=intervals)
    return (SuggestedFix("Impute them", imputed_spec),)


def _build_no_rows_error(table: Table, spec: ModelSpec, exclusions: Exclusions) -> InputError:
    if not exclusions.total_count:
        return InputError("The data has no rows.")
    if exclusions.filtered_count == exclusions.total_count:
        return InputError(
            "No rows pass the filters.", SuggestedFix("Remove the filters", replace(spec, filters=()))
        )
    if exclusions.zero_weight_count:
        name = spec.weights or spec.sampling_weights or spec.trials or ""
        return InputError(f"No rows are left: {quote_name(name)} is zero in all.")
    return InputError(
        f"No rows are left: every row has a missing value. They are in "
        f"{_format_missing_counts(table, exclusions)}.",
        *_suggest_dropping_predictor(spec, exclusions),
        *_suggest_imputation(spec, exclusions),
    )


def build_exclusion_notices(table: Table, spec: ModelSpec, exclusions: Exclusions) -> list[Notice]:
    notices = []
    if exclusions.incomplete_count:
        text = (
            f"Left out {exclusions.incomplete_count:,} of "
            f"{format_count(exclusions.total_count - exclusions.filtered_count, 'row')} "
            f"for missing values in {_format_missing_counts(table, exclusions)}."
        )
        fixes = *_suggest_dropping_predictor(spec, exclusions), *_suggest_imputation(spec, exclusions)
        notices.append(Notice("rows-dropped", text, fixes))
    if exclusions.filtered_count:
        conditions = " and ".join(condition.format_description(table) for condition in spec.filters)
        excluded_rows = format_count(exclusions.filtered_count, "row")
        text = f"Only rows where {conditions} are used, which leaves out {excluded_rows}."
        fix = SuggestedFix("Use all rows", replace(spec, filters=()))
        notices.append(Notice("rows-filtered", text, (fix,)))
    return notices
