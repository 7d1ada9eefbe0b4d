"""Refit an analysis with other settings, weights or data, for resampling, comparisons and checks."""

from dataclasses import replace
from weakref import WeakValueDictionary

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis, fit_cases, resolve_spec, select_cases
from logitgui.analysis.cases import Cases, select_usable_rows
from logitgui.analysis.resampling import split_cases
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Floats, Ints
from logitgui.core.messages import InputError
from logitgui.data.dataset import Dataset
from logitgui.data.design import Design
from logitgui.data.table import Table
from logitgui.data.transforms.pipeline import apply_steps, select_steps

# Weak values, so that this index finds a fit that is still in use and never keeps one alive.
_shared_analyses: WeakValueDictionary[tuple[Dataset, ModelSpec], Analysis] = WeakValueDictionary()


def refit_analysis(
    analysis: Analysis,
    *,
    spec: ModelSpec | None = None,
    row_weights: Floats | None = None,
    table: Table | None = None,
    allowed_rows: Ints | None = None,
    reuse_imputation: bool = False,
) -> Analysis:
    """Return a new fit whose imputation, encoders and C are learned from its own training rows.

    The result is not cached and has no notices. Raise InputError if the model cannot be fitted.

    - `spec` and `table` replace those of `analysis`.
    - `allowed_rows` restricts the table rows before the train/test split.
    - `reuse_imputation` keeps the imputed values, for fewer predictors on the same training rows.
    - `row_weights` replaces the frequencies of `analysis.cases`, with which it is aligned; 0 excludes a
      case. The outcome is then that of `analysis`, there is no test set, and the solver is warm-started.
    """
    dataset = analysis.dataset if table is None else replace(analysis.dataset, table=table)
    spec, _ = resolve_spec(dataset, spec or analysis.spec)
    rows, exclusions = select_usable_rows(dataset.table, spec)
    if allowed_rows is not None:
        rows = rows[np.isin(rows, allowed_rows)]
        if not len(rows):
            raise InputError("They have no row in common.")
    if row_weights is None:
        outcome, cases = select_cases(dataset.table, spec, rows)
        imputation = analysis.imputation if reuse_imputation else None
        return fit_cases(dataset, spec, outcome, *split_cases(cases, spec), exclusions, imputation=imputation)
    cases = analysis.cases.with_weights(row_weights * np.isin(analysis.cases.rows, rows))
    spec = replace(_reset_absent_references(spec, analysis.design, dataset.table, cases), test_size=None)
    return fit_cases(dataset, spec, analysis.outcome, cases, None, exclusions, warm_start=analysis)


def _reset_absent_references(spec: ModelSpec, design: Design, table: Table, cases: Cases) -> ModelSpec:
    """Clear each reference level that does not occur in `cases`, so that a resample can still be fitted."""
    for variable in design.variables:
        if variable.levels:
            codes = variable.read_values(table[variable.name])
            if not (codes[cases.rows] == 0).any():
                spec = spec.with_coding(variable.name, reference=None)
    return spec


def has_fixed_span(design: Design) -> bool:
    """Return whether encoders learned from any subset of the rows span the same columns on that subset.

    If so, reweighting the existing design matrix is equivalent to `refit_analysis`.
    """
    return not any(variable.depends_on_training_rows for variable in design.variables)


def has_learned_steps(analysis: Analysis) -> bool:
    """Return whether a step that prepares a predictor learns parameters, such as quantiles, from the rows."""
    steps = select_steps(analysis.dataset.steps, analysis.spec.predictors or ())
    return any(step.depends_on_training_rows for step in steps)


def relearn_steps(analysis: Analysis, training_rows: Ints) -> Analysis:
    """Return `analysis`, not yet refitted, with its steps learned from `training_rows`, which may repeat."""
    if not has_learned_steps(analysis):
        return analysis
    return replace(analysis, dataset=apply_steps(analysis.dataset, analysis.dataset.steps, training_rows))


def share_analysis(analysis: Analysis) -> Analysis:
    """Let `get_side_fit` reuse `analysis` while it is alive, and return it. It must use all usable rows."""
    _shared_analyses[analysis.dataset, analysis.spec] = analysis
    return analysis


def get_side_fit(analysis: Analysis, spec: ModelSpec, *, restricted_to: ModelSpec | None = None) -> Analysis:
    """Return the fit of `spec` to the dataset of `analysis`, cached on `analysis`.

    If `restricted_to` is given, use only the rows that it can also use; its `predictors` must not be None.
    """
    spec, _ = resolve_spec(analysis.dataset, spec)
    if restricted_to is not None:
        rows, _ = select_usable_rows(analysis.dataset.table, spec)
        allowed_rows, _ = select_usable_rows(analysis.dataset.table, restricted_to)
        if not np.isin(rows, allowed_rows).all():
            return _fit_restricted(analysis, spec, restricted_to)
    return analysis if spec == analysis.spec else _fit_unrestricted(analysis, spec)


@cache_per_analysis
def _fit_restricted(analysis: Analysis, spec: ModelSpec, restricted_to: ModelSpec) -> Analysis:
    allowed_rows, _ = select_usable_rows(analysis.dataset.table, restricted_to)
    return refit_analysis(analysis, spec=spec, allowed_rows=allowed_rows)


@cache_per_analysis
def _fit_unrestricted(analysis: Analysis, spec: ModelSpec) -> Analysis:
    existing = _shared_analyses.get((analysis.dataset, spec))
    return existing or share_analysis(refit_analysis(analysis, spec=spec))
