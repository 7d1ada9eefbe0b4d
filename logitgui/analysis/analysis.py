"""A dataset and model settings become the `Analysis` that the window, command line and reports show."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Concatenate, cast

import numpy as np

from logitgui.analysis.capabilities import PENALIZED_REASONS, POOLED_REASONS, Capability
from logitgui.analysis.cases import Cases, Exclusions, build_exclusion_notices, select_usable_rows
from logitgui.analysis.default_predictors import build_code_notices
from logitgui.analysis.design_notices import build_study_design_notices, require_whole_frequencies
from logitgui.analysis.dispersion import build_dispersion_notices, scale_for_dispersion
from logitgui.analysis.families import FAMILIES, encode_outcome
from logitgui.analysis.families.family import Family
from logitgui.analysis.fit_notices import (
    build_design_notices,
    build_lost_level_notices,
    build_outcome_notices,
    build_separation_error,
    build_separation_notice,
)
from logitgui.analysis.imputation import (
    Imputation,
    build_imputation_notices,
    find_missing_cells,
    impute_predictors,
    validate_imputation,
)
from logitgui.analysis.leakage import build_leakage_notices, check_no_leakage
from logitgui.analysis.lost_classes import explain_lost_class
from logitgui.analysis.options import list_named_columns, validate_options
from logitgui.analysis.outcome import MissingClassError, Outcome, require_every_class
from logitgui.analysis.pooled_fit import fit_pooled_model
from logitgui.analysis.predictors import build_design, build_design_matrix, select_predictors
from logitgui.analysis.resampling import split_cases
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.study_design import apply_sandwich, build_sampling_units, validate_study_design
from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.formatting import format_count
from logitgui.core.messages import InputError, Notice
from logitgui.core.progress import explain_slow_task, iterate_with_progress
from logitgui.data.dataset import Dataset, check_unambiguous, collect_read_notices
from logitgui.data.design import Design, DesignMatrix
from logitgui.data.table import Table
from logitgui.stats.fitting import SeparationError
from logitgui.stats.model import FittedModel
from logitgui.stats.options import Penalty
from logitgui.stats.solver.path import PenaltySelection, select_c
from logitgui.stats.solver.training_data import TrainingData

_MIN_SLOW_OPERATION_COUNT = 2e10  # Per Newton step: about a second.


@dataclass(frozen=True, eq=False)
class Analysis:
    """A fitted model with its data and settings. It references the table's columns without copying them."""

    dataset: Dataset
    spec: ModelSpec  # `predictors` is never None.
    outcome: Outcome
    design: Design
    cases: Cases  # The training cases.
    held_out: Cases | None
    exclusions: Exclusions
    fit: FittedModel
    penalty_selection: PenaltySelection | None  # When C was chosen by cross-validation.
    notices: tuple[Notice, ...] = ()  # Empty for a refit.
    imputation: Imputation | None = None
    cache: dict[Hashable, Any] = field(default_factory=dict, repr=False, init=False)

    @cached_property
    def table(self) -> Table:
        """The table that was fitted: with imputation, the first completed one. `dataset` has the original."""
        return self.imputation.complete_table(self.dataset.table) if self.imputation else self.dataset.table

    @property
    def is_pooled(self) -> bool:
        """Whether `fit` pools the fits of several imputations."""
        return bool(self.imputation and self.imputation.variance)

    @property
    def family(self) -> Family:
        return self.outcome.family

    def get_unsupported_reason(self, capability: Capability) -> str:
        """Return why the family or the method lacks `capability`, or "" if both have it."""
        method_reason = PENALIZED_REASONS.get(capability, "") if self.fit.penalty else ""
        if self.is_pooled:
            method_reason = POOLED_REASONS.get(capability, "")
        if capability is Capability.LIKELIHOOD_RATIO and (adjustment := self.fit.adjustment):
            method_reason = f"With {adjustment.name}, likelihood-ratio tests and AIC do not apply."
        return self.family.get_unsupported_reason(capability) or method_reason

    def has_capability(self, capability: Capability) -> bool:
        return not self.get_unsupported_reason(capability)

    def build_matrix(self, cases: Cases | None = None) -> DesignMatrix:
        """Return the design matrix of `cases`, which default to the training cases."""
        return build_design_matrix(self.design, self.table, (cases or self.cases).rows)

    @cached_property
    def _outcome_free_imputation(self) -> Imputation | None:
        return self.imputation and (
            self.imputation.outcome_free
            or impute_predictors(
                self.dataset.table, self.spec, self.cases, is_resample=True, use_outcome=False
            )
        )

    def predict_table_rows(self, rows: Ints) -> Floats:
        """Return the probabilities of `rows` of the table, averaged over any outcome-free imputations."""
        if (imputation := self._outcome_free_imputation) is None:
            return self.fit.predict_probabilities(build_design_matrix(self.design, self.table, rows))
        probabilities = np.zeros((len(rows), self.fit.class_count))
        for index in iterate_with_progress(range(imputation.count)):
            table = imputation.complete_table(self.dataset.table, index)
            probabilities += self.fit.predict_probabilities(build_design_matrix(self.design, table, rows))
        return probabilities / imputation.count

    def build_training_data(self) -> TrainingData:
        """Return a new working copy of the training cases, for refits."""
        cases = self.cases
        return TrainingData(
            self.build_matrix(), cases.y, cases.weights, len(self.outcome.classes), cases.groups
        )


def cache_per_analysis[**P, T](
    compute: Callable[Concatenate[Analysis, P], T],
) -> Callable[Concatenate[Analysis, P], T]:
    """Cache the result of `compute` per analysis and set of arguments."""

    @wraps(compute)
    def get_cached_result(analysis: Analysis, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (compute, args, tuple(kwargs.items()))
        if key not in analysis.cache:
            analysis.cache[key] = compute(analysis, *args, **kwargs)
        return cast(T, analysis.cache[key])

    return get_cached_result


@cache_per_analysis
def compute_fitted_probabilities(analysis: Analysis) -> Floats:
    """Return the probabilities of the training cases, with shape (cases, classes)."""
    return analysis.predict_table_rows(analysis.cases.rows)


def run_analysis(dataset: Dataset, spec: ModelSpec) -> Analysis:
    """Fit `spec` to `dataset` and build the notices. Raise InputError if the model cannot be fitted."""
    table = dataset.table
    has_default_predictors = spec.predictors is None
    spec, skipped_notices = resolve_spec(dataset, spec)
    rows, exclusions = select_usable_rows(table, spec)
    outcome, all_cases = select_cases(table, spec, rows)
    if has_default_predictors:
        check_no_leakage(table, spec, all_cases)
    require_whole_frequencies(table, spec, all_cases)
    cases, held_out = split_cases(all_cases, spec)
    analysis = fit_cases(dataset, spec, outcome, cases, held_out, exclusions)
    design, model = analysis.design, analysis.fit
    notices = (
        *build_study_design_notices(table, spec, cases),
        *([build_separation_notice(model.separation, design, outcome)] if model.separation else []),
        *(build_leakage_notices(table, spec, all_cases) if model.separation else []),
        *build_dispersion_notices(table, spec, cases, analysis.build_matrix(), model),
        *build_exclusion_notices(table, spec, exclusions),
        *build_imputation_notices(table, spec, cases),
        *build_design_notices(analysis.build_matrix(), spec, outcome, model),
        *outcome.family.build_fit_notices(outcome, model),
        *build_lost_level_notices(table, spec, design, outcome, exclusions),
        *build_outcome_notices(outcome, all_cases, spec),
        *(notice for family in FAMILIES for notice in family.build_notices(table, spec, outcome)),
        *collect_read_notices(dataset, list_named_columns(spec)),
        *_build_unscorable_notices(analysis, held_out),
        *skipped_notices,
        *build_code_notices(table, spec),
    )
    return replace(analysis, notices=notices)


def resolve_spec(dataset: Dataset, spec: ModelSpec) -> tuple[ModelSpec, list[Notice]]:
    """Return `spec` with explicit predictors, and a notice of any columns that the default skipped.

    Raise InputError if `spec` names an unknown or ambiguous column, or has a number out of range.
    """
    table = dataset.table
    validate_options(spec, table)
    validate_study_design(spec)
    validate_imputation(spec)
    predictors, skipped_notices = select_predictors(table, spec)
    spec = replace(spec, predictors=predictors)
    check_unambiguous(dataset, list_named_columns(spec))
    return spec, skipped_notices


def select_cases(table: Table, spec: ModelSpec, rows: Ints) -> tuple[Outcome, Cases]:
    """Encode the outcome at `rows`. Raise InputError if `spec` is invalid for that outcome."""
    try:
        outcome, cases = encode_outcome(table, spec, rows)
    except MissingClassError as error:
        raise explain_lost_class(error, table, spec, rows) from None
    outcome.family.validate_spec(spec)
    return outcome, cases


def fit_cases(
    dataset: Dataset,
    spec: ModelSpec,
    outcome: Outcome,
    cases: Cases,
    held_out: Cases | None,
    exclusions: Exclusions,
    warm_start: Analysis | None = None,
    imputation: Imputation | None = None,
) -> Analysis:
    """Learn the encoders from `cases` and fit the model. The result has no notices.

    A resample, which has a `warm_start`, only predicts, so it keeps the model-based covariance.
    `imputation` replaces the one that would be learned from `cases`.
    """
    table, class_count = dataset.table, len(outcome.classes)
    require_every_class(outcome, cases, "training rows")
    if imputation := imputation or impute_predictors(table, spec, cases, is_resample=warm_start is not None):
        table, imputation = imputation.complete_table(table), replace(imputation, variance=None)
    design = build_design(table, spec, cases, class_count)
    held_out = held_out and _drop_unscorable_cases(held_out, design, table)
    matrix = build_design_matrix(design, table, cases.rows)
    coefficient_count = (design.column_count + 1) * (class_count - 1)
    if warm_start is None and len(cases.rows) * coefficient_count**2 > _MIN_SLOW_OPERATION_COUNT:
        explain_slow_task(
            f"{coefficient_count:,} coefficients on {len(cases.rows):,} rows take a while to fit."
        )
    start = warm_start.fit if warm_start and warm_start.design.columns == design.columns else None
    has_sandwich = spec.sandwich_name and not spec.method.is_penalized and warm_start is None
    units = build_sampling_units(table, spec, cases) if has_sandwich else None
    try:
        if imputation and find_missing_cells(dataset.table, spec, cases.rows):
            model, variance = fit_pooled_model(dataset.table, imputation, design, cases, spec, outcome)
            imputation, selection = replace(imputation, variance=variance), None
        else:
            data = TrainingData(matrix, cases.y, cases.weights, class_count, cases.groups)
            model, selection = fit_training_data(data, spec, outcome.family, start)
    except SeparationError as error:
        raise build_separation_error(error.separation, design, outcome, spec) from error
    if units:
        model = apply_sandwich(data, model, spec, units)
    elif warm_start is None:
        model = scale_for_dispersion(table, spec, cases, matrix, model)
    return Analysis(
        dataset, spec, outcome, design, cases, held_out, exclusions, model, selection, (), imputation
    )


def fit_training_data(
    data: TrainingData, spec: ModelSpec, family: Family, start: FittedModel | None = None
) -> tuple[FittedModel, PenaltySelection | None]:
    """Return the fit and, if `spec.c` is None, the cross-validation that selected C.

    `start` is a warm start and does not affect the result.
    """
    penalty = selection = None
    if spec.method.is_penalized:
        if (c := spec.c) is None:
            selection = select_c(data, spec.link, spec.effective_l1_ratio, spec.seed)
            c = selection.c
        penalty = Penalty(c, spec.effective_l1_ratio)
    return family.fit_model(data, spec, penalty, start), selection


def _find_unscorable_cases(cases: Cases, design: Design, table: Table) -> dict[str, Bools]:
    """Map each reason why `design` cannot encode some of `cases` to the mask of those cases."""
    matrix = build_design_matrix(design, table, cases.rows)
    masks = {
        variable.describe_invalid_rows(): variable.find_invalid_rows(matrix.select_values(index))
        for index, variable in enumerate(design.variables)
    }
    return {reason: mask for reason, mask in masks.items() if mask.any()}


def _drop_unscorable_cases(held_out: Cases, design: Design, table: Table) -> Cases:
    if not (masks := _find_unscorable_cases(held_out, design, table)):
        return held_out
    scorable = held_out.select_rows(~np.logical_or.reduce(list(masks.values())))
    if not len(scorable.rows):
        reasons = ", or ".join(masks)
        raise InputError(f"No test row can be scored: in each, {reasons}. Hold out other rows.")
    return scorable


def _build_unscorable_notices(analysis: Analysis, held_out: Cases | None) -> list[Notice]:
    """Return a notice of the cases in `held_out` that are missing from `analysis.held_out`."""
    if held_out is None or analysis.held_out is None or analysis.held_out is held_out:
        return []
    dropped_rows = format_count(held_out.case_count - analysis.held_out.case_count, "row")
    reasons = ", or ".join(_find_unscorable_cases(held_out, analysis.design, analysis.table))
    return [Notice("test-rows-dropped", f"The test figures leave out {dropped_rows} where {reasons}.")]
