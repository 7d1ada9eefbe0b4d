"""Impute the missing predictors of a table. Only training rows teach the imputation or lend it outcomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from logitgui.analysis.cases import Cases, select_usable_rows
from logitgui.analysis.predictors import check_level_count
from logitgui.analysis.spec import IntervalMethod, ModelSpec
from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.formatting import format_count, format_list, quote_name
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.core.parallel import single_blas_thread
from logitgui.core.progress import iterate_with_progress
from logitgui.data.coding import CodingKind
from logitgui.data.table import NumericColumn, Table
from logitgui.stats.imputation import ChainedImputer, DeterminedVariableError, ImputationVariable
from logitgui.stats.inference.pooling import PooledVariance

MAX_RESAMPLE_IMPUTATION_COUNT = 5  # A resample needs estimates but no variance.


@dataclass(frozen=True, eq=False)
class ImputedCells:
    rows: Ints
    donor_rows: Ints  # Shape (imputations, rows).


@dataclass(frozen=True, eq=False)
class Imputation:
    count: int
    cells: Mapping[str, ImputedCells]  # By column.
    variance: PooledVariance | None = None  # None if no training row is incomplete, so nothing is pooled.
    outcome_free: Imputation | None = None  # The same cells imputed for prediction, if that was needed.

    def complete_table(self, table: Table, index: int = 0) -> Table:
        """Return `table` with the values of imputation `index` in its missing cells."""
        columns = {column.name: column for column in table.columns}
        for name, cells in self.cells.items():
            source_rows = np.arange(table.row_count)
            source_rows[cells.rows] = cells.donor_rows[index]
            columns[name] = table[name].take_rows(source_rows)
        return Table(tuple(columns.values()))


def validate_imputation(spec: ModelSpec) -> None:
    """Raise InputError, naming both settings, if `spec` combines imputation with one that excludes it."""
    if spec.imputation_count is None:
        return
    if conflict := spec.imputation_conflict:
        raise InputError(f"Multiple imputation cannot be combined with {conflict}.", _suggest_exclusion(spec))
    if spec.intervals is IntervalMethod.PROFILE:
        raise InputError(
            "Multiple imputation cannot be combined with profile intervals: it pools Wald's standard errors.",
            SuggestedFix("Use Wald intervals", replace(spec, intervals=IntervalMethod.AUTO)),
        )


def _suggest_exclusion(spec: ModelSpec) -> SuggestedFix:
    return SuggestedFix("Use complete rows", replace(spec, imputation_count=None))


def find_missing_cells(table: Table, spec: ModelSpec, rows: Ints) -> dict[str, Bools]:
    """Map each predictor that is missing in some of `rows` to the mask of those rows."""
    masks = {name: table[name].missing[rows] for name in spec.predictors or ()}
    return {name: mask for name, mask in masks.items() if mask.any()}


def select_complete_cases(table: Table, spec: ModelSpec, cases: Cases) -> Cases:
    """Return the `cases` that need no imputation."""
    if spec.imputation_count is None or not (masks := find_missing_cells(table, spec, cases.rows)):
        return cases
    return cases.select_rows(~np.logical_or.reduce(list(masks.values())))


@single_blas_thread
def impute_predictors(
    table: Table, spec: ModelSpec, cases: Cases, *, is_resample: bool, use_outcome: bool = True
) -> Imputation | None:
    """Impute every usable row, or return None if `spec` does not impute or no value is missing.

    The training `cases` are imputed with their outcome if `use_outcome`. Any other row is imputed from its
    own predictors, by regressions and donors from `cases`, so it can be predicted without leakage. Raise
    InputError if a predictor cannot be imputed.
    """
    if (count := spec.imputation_count) is None:
        return None
    usable_rows, _ = select_usable_rows(table, spec)
    if not (missing_masks := find_missing_cells(table, spec, usable_rows)):
        return None
    count = min(count, MAX_RESAMPLE_IMPUTATION_COUNT) if is_resample else count
    cells = {
        name: ImputedCells(usable_rows[mask], np.empty((count, np.count_nonzero(mask)), np.int32))
        for name, mask in missing_masks.items()
    }
    repeats = 1 if cases.weights is None else np.ceil(cases.weights).astype(np.intp)  # A bootstrap's counts.
    training_rows, y = np.repeat(cases.rows, repeats), np.repeat(cases.y, repeats)
    other_rows = usable_rows[~np.isin(usable_rows, training_rows)]
    outcome_free = None
    if not use_outcome or find_missing_cells(table, spec, other_rows):
        _fill_donor_rows(cells, table, spec, cases, np.append(training_rows, other_rows), len(y), [])
        copies = {name: replace(item, donor_rows=item.donor_rows.copy()) for name, item in cells.items()}
        outcome_free = Imputation(count, copies)
    if use_outcome and find_missing_cells(
        table, spec, training_rows
    ):  # This replaces the training rows' donors.
        outcome = ImputationVariable(_build_indicators(y, np.unique(y)), np.zeros(len(y), bool))
        _fill_donor_rows(cells, table, spec, cases, training_rows, len(y), [outcome])
    return Imputation(count, cells, outcome_free=outcome_free)


def _fill_donor_rows(
    cells: Mapping[str, ImputedCells],
    table: Table,
    spec: ModelSpec,
    cases: Cases,
    rows: Ints,
    training_count: int,
    auxiliary_variables: Sequence[ImputationVariable],
) -> None:
    """Write the donors of `rows` into `cells`. The first `training_count` of `rows` are those of `cases`."""
    names = spec.predictors or ()
    variables = [_encode_variable(table, name, spec, cases, rows) for name in names]
    imputer = ChainedImputer([*variables, *auxiliary_variables], training_count)
    positions = {
        name: cells[name].rows.searchsorted(rows[variable.missing])
        for name, variable in zip(names, variables, strict=True)
        if name in cells
    }
    del variables  # The imputer has its own copy.
    for chain_index in iterate_with_progress(range(len(next(iter(cells.values())).donor_rows))):
        try:
            donors = imputer.draw_donors(
                np.random.default_rng([spec.seed, chain_index, len(auxiliary_variables)])
            )
        except DeterminedVariableError as error:
            cause = "it has too few values, or the other columns determine it exactly"
            raise _build_column_error(spec, names[error.index], cause) from None
        for index, donor_indices in donors.items():
            cells[names[index]].donor_rows[chain_index, positions[names[index]]] = rows[donor_indices]


def _encode_variable(
    table: Table, name: str, spec: ModelSpec, cases: Cases, rows: Ints
) -> ImputationVariable:
    column = table[name]
    missing, observed_rows = column.missing[rows], cases.rows[~column.missing[cases.rows]]
    if not len(observed_rows):
        raise _build_column_error(spec, name, "none of the training rows has a value")
    if isinstance(column, NumericColumn) and name not in spec.categorical:
        values = column.values[rows]
        if name in spec.log_transformed and (column.values[observed_rows] > 0).all():
            values = np.log(np.where(values > 0, values, column.values[observed_rows].min()))
        return ImputationVariable(values[None], missing)
    codes = column.categorical.codes
    levels = np.unique(codes[observed_rows])
    check_level_count(name, len(levels), spec, cases)
    return ImputationVariable(_build_indicators(codes[rows], levels), missing)


def _build_indicators(codes: Ints, levels: Ints) -> Floats:
    indicators: Floats = np.equal.outer(levels[1:], codes).astype(float)
    return indicators


def _build_column_error(spec: ModelSpec, name: str, cause: str) -> InputError:
    return InputError(
        f"{quote_name(name)} cannot be imputed: {cause}.",
        SuggestedFix(f"Leave out {name}", spec.without_predictor(name)),
        _suggest_exclusion(spec),
    )


def build_imputation_notices(table: Table, spec: ModelSpec, cases: Cases) -> list[Notice]:
    """Return a notice of what was imputed in `cases`, with a caution on terms that the imputation omits."""
    if spec.imputation_count is None:
        return []
    if not (masks := find_missing_cells(table, spec, cases.rows)):
        return [Notice("nothing-imputed", "No predictor is missing in these rows, so nothing was imputed.")]
    counts = format_list([f"{table.get_display_name(name)} ({mask.sum():,})" for name, mask in masks.items()])
    row_count = cases.row_count - select_complete_cases(table, spec, cases).row_count
    text = f"Imputed {counts} in {format_count(row_count, 'row')}, {spec.imputation_count:,} times."
    has_spline = any(spec.get_coding(name).kind is CodingKind.SPLINE for name in spec.predictors or ())
    if spec.interactions or spec.degree > 1 or has_spline:
        text += " The imputation has no curves or interactions, so those terms tend to be understated."
    return [Notice("imputed", text, (_suggest_exclusion(spec),))]
