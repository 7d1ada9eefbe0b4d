"""Clusters and surveys: validate the design, group the cases, and replace the fit's covariance."""

import math
from dataclasses import replace

import numpy as np

from logitgui.analysis.cases import Cases, read_frequencies
from logitgui.analysis.spec import IntervalMethod, ModelSpec
from logitgui.core.arrays import Ints
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError, SuggestedFix
from logitgui.data.table import CategoricalColumn, Column, Table
from logitgui.stats.inference.sandwich import SamplingUnits, compute_sandwich_factor
from logitgui.stats.model import FittedModel
from logitgui.stats.solver.training_data import TrainingData


def validate_study_design(spec: ModelSpec) -> None:
    """Raise InputError, naming both settings, if `spec` combines settings that exclude each other."""
    if spec.sampling_weights and spec.weights:
        raise InputError(
            "Frequency weights cannot be combined with sampling weights.",
            SuggestedFix("Use sampling weights only", replace(spec, weights=None)),
        )
    if spec.survey_strata and not spec.sampling_weights:
        raise InputError(
            "Survey strata need sampling weights (--sampling-weights). For an equal-probability sample, "
            "use a constant column.",
            SuggestedFix("Ignore the strata", replace(spec, survey_strata=None)),
        )
    if spec.robust and spec.method.is_penalized:
        raise InputError(
            f"Robust standard errors cannot be combined with the {spec.method} method, which has none.",
            SuggestedFix("Turn off robust errors", replace(spec, robust=False)),
        )
    if spec.sandwich_name and spec.intervals is IntervalMethod.PROFILE and not spec.method.is_penalized:
        raise InputError(
            f"Profile intervals cannot be combined with {spec.sandwich_name}, because they come from the "
            "likelihood of independent rows.",
            SuggestedFix("Use Wald intervals", replace(spec, intervals=IntervalMethod.AUTO)),
        )
    names = [name for name, _ in spec.list_roles()]
    for name in names:
        if len(roles := [f"the {role}" for other, role in spec.list_roles() if other == name]) > 1:
            raise InputError(f"{quote_name(name)} cannot be both {format_list(roles)}.")


def get_sandwich_settings(spec: ModelSpec) -> tuple[str | None, ...]:
    """Return the settings that decide the sandwich errors, for comparison with those of another spec."""
    return spec.sandwich_name, spec.cluster, spec.sampling_weights, spec.survey_strata


def read_group_codes(column: Column) -> Ints:
    """Return a code below the row count for each distinct value of `column`, and -1 where it is missing."""
    if isinstance(column, CategoricalColumn):
        return column.codes.astype(np.intp)
    codes, is_present = np.full(len(column.values), -1), ~column.missing
    values = column.values[is_present]
    if len(values) and np.ptp(values) < len(values) and (values == np.rint(values)).all():
        codes[is_present] = values - values.min()  # Avoids a sort.
    else:
        codes[is_present] = np.unique(values, return_inverse=True)[1]
    return codes


def _read_unit_codes(table: Table, spec: ModelSpec) -> Ints | None:
    """Return the group of each table row, or None if resampling may divide a row's cases."""
    if spec.group_column is None:
        is_row_whole = spec.sampling_weights or (spec.robust and spec.trials)
        return np.arange(table.row_count) if is_row_whole else None
    codes = read_group_codes(table[spec.group_column])
    if spec.survey_strata is None:
        return codes
    strata = read_group_codes(table[spec.survey_strata])  # Unit labels are nested within strata.
    nested = np.unique(strata * (codes.max() + 1) + codes, return_inverse=True)[1]
    return np.where((codes < 0) | (strata < 0), -1, nested)


def apply_study_design(table: Table, spec: ModelSpec, cases: Cases) -> Cases:
    """Return `cases` with their groups, and with sampling weights rescaled to a mean of 1 per row."""
    if (codes := _read_unit_codes(table, spec)) is not None:
        cases = replace(cases, groups=codes[cases.rows])
    if spec.sampling_weights is None:
        return cases
    weights = read_frequencies(table, spec.sampling_weights, "sampling weights", cases.rows)
    counts = np.ones(len(weights)) if cases.weights is None else cases.weights
    return replace(cases, weights=counts * weights / np.average(weights, weights=counts))


def build_sampling_units(table: Table, spec: ModelSpec, cases: Cases) -> SamplingUnits:
    """Return the independent units of `cases`. Raise InputError if a stratum has fewer than two."""
    if spec.sampling_weights:
        return _build_survey_units(table, spec, cases)
    codes, frequencies = cases.groups, None
    if codes is None:
        frequencies, strata, size = cases.weights, np.zeros(len(cases.y), np.intp), cases.case_count
    else:
        case_counts = np.bincount(codes)
        strata, size = np.zeros(len(case_counts), np.intp), float(np.count_nonzero(case_counts))
        if spec.weights and not spec.cluster:  # Each row of trials is repeated.
            frequencies = np.ones(len(strata))
            frequencies[codes] = read_frequencies(table, spec.weights, "weights", cases.rows)
            size = float(frequencies[case_counts > 0].sum())
    if size < 2:
        subject = f"value of {quote_name(spec.cluster)}" if spec.cluster else "row"
        raise InputError(f"The rows used have only one {subject}; {spec.sandwich_name} need at least two.")
    return SamplingUnits(codes, strata, np.array([size]), frequencies)


def _build_survey_units(table: Table, spec: ModelSpec, cases: Cases) -> SamplingUnits:
    """Count the units in the whole table, so that excluded rows leave a subpopulation of the same design."""
    row_units = _read_unit_codes(table, spec)
    assert row_units is not None and cases.groups is not None and spec.sampling_weights
    row_strata = (
        read_group_codes(table[spec.survey_strata]) if spec.survey_strata else np.zeros_like(row_units)
    )
    is_sampled = (row_units >= 0) & (row_strata >= 0) & ~table[spec.sampling_weights].missing
    unit_strata = np.full(row_units.max() + 1, -1)
    unit_strata[row_units[is_sampled]] = row_strata[is_sampled]
    sizes = np.bincount(unit_strata[unit_strata >= 0])
    case_strata = row_strata[cases.rows]
    if (is_singleton := sizes[case_strata] < 2).any():
        raise _build_singleton_error(table, spec, cases.rows[is_singleton])
    design_df = np.count_nonzero(np.bincount(cases.groups)) - np.count_nonzero(np.bincount(case_strata))
    if design_df < 1:
        raise InputError("The rows used have one sampling unit per stratum, so no variance can be estimated.")
    if not spec.cluster and not spec.trials:
        return SamplingUnits(None, case_strata, sizes.astype(float), design_df=float(design_df))
    return SamplingUnits(cases.groups, unit_strata.clip(0), sizes.astype(float), design_df=float(design_df))


def _build_singleton_error(table: Table, spec: ModelSpec, rows: Ints) -> InputError:
    if spec.survey_strata is None:
        return InputError("The survey has only one sampling unit, so no variance can be estimated.")
    column = table[spec.survey_strata]
    names = [f"{column.name} = {text}" for text in dict.fromkeys(map(column.get_text, rows.tolist()))]
    subject = f"The stratum {names[0]} has" if len(names) == 1 else f"The strata {format_list(names)} have"
    return InputError(
        f"{subject} only one sampling unit, from which no variance can be estimated. "
        "Merge such a stratum with a similar one.",
        SuggestedFix("Ignore the strata", replace(spec, survey_strata=None)),
    )


def apply_sandwich(
    data: TrainingData, model: FittedModel, spec: ModelSpec, units: SamplingUnits
) -> FittedModel:
    """Return `model`, which was fitted to `data`, with the sandwich covariance of `units`."""
    residual_df = units.design_df + 1 - model.degrees_of_freedom  # As in R's svyglm.
    if residual_df < 1 and math.isfinite(residual_df):
        residual_df = units.design_df
    return model.with_covariance(compute_sandwich_factor(data, model, units), spec.sandwich_name, residual_df)
