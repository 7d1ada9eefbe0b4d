"""Compare two models on their common rows, with a likelihood-ratio test if they are nested."""

from dataclasses import dataclass, replace

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.predictors import build_design_matrix
from logitgui.analysis.refit import get_side_fit
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.study_design import apply_sandwich, build_sampling_units, get_sandwich_settings
from logitgui.core.arrays import Bools
from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.data.design import Design
from logitgui.stats.inference.intervals import (
    ChiSquareTest,
    compute_chi_square_test,
    compute_drop_tests,
    compute_wald_test,
)
from logitgui.stats.options import FitMethod
from logitgui.stats.solver.training_data import TrainingData


@dataclass(frozen=True, eq=False)
class NestedModelTest:
    smaller: Analysis
    larger: Analysis
    test: ChiSquareTest  # With no degrees of freedom if they are one model in two codings.
    is_firth: bool  # The test is of Firth's penalised likelihood.


@dataclass(frozen=True, eq=False)
class ModelComparison:
    name: str  # Of the pinned model.
    pinned: Analysis  # Both on the shared rows.
    current: Analysis
    separate_row_counts: tuple[int, int]  # Rows that the pinned and the current model each use alone.
    incomparable_reason: str  # Why the likelihoods are not comparable; empty if they are.
    nested_test: NestedModelTest | str  # A string is the reason why there is no test.


def compare_models(current: Analysis, name: str, pinned: ModelSpec) -> ModelComparison:
    """Compare `current` with `pinned`, which is refitted with the train/test split of `current`."""
    spec = current.spec
    try:
        other = get_side_fit(current, pinned.with_split_from(spec))
    except InputError as error:  # Its suggested fixes would edit the current model.
        raise InputError(f"{quote_name(name)} cannot be fitted to this data. {error}") from error
    separate_row_counts = other.cases.row_count, current.cases.row_count
    if not np.array_equal(_build_used_row_mask(other), _build_used_row_mask(current)):
        try:
            other = get_side_fit(current, other.spec, restricted_to=spec)
            current = get_side_fit(current, spec, restricted_to=other.spec)
        except InputError as error:
            raise InputError(
                f"The two models cannot be fitted to the rows that they share. {error}"
            ) from error
    incomparable_reason = _get_incomparable_reason(other, current)
    return ModelComparison(
        name,
        other,
        current,
        separate_row_counts,
        incomparable_reason,
        incomparable_reason or _test_nested_models(other, current),
    )


def _build_used_row_mask(analysis: Analysis) -> Bools:
    """Return a mask of the table rows that are in the training or test set."""
    used = np.zeros(analysis.table.row_count, dtype=bool)
    for cases in filter(None, (analysis.cases, analysis.held_out)):
        used[cases.rows] = True
    return used


def _get_incomparable_reason(first: Analysis, second: Analysis) -> str:
    if len({model.family.get_conditioning_column(model.spec) for model in (first, second)}) > 1:
        return "The two likelihoods are not conditional on the same matched sets."
    first_cases, second_cases = first.cases, second.cases
    class_count = first.fit.class_count
    if np.array_equal(first_cases.rows, second_cases.rows):
        # The same classes under other names or in another order are the same outcome.
        pair_count = np.count_nonzero(
            np.bincount(first_cases.y.astype(np.intp) * second.fit.class_count + second_cases.y)
        )
        if pair_count == class_count == second.fit.class_count:
            ones = np.ones(len(first_cases.y))
            first_weights, second_weights = (
                ones if cases.weights is None else cases.weights for cases in (first_cases, second_cases)
            )
            return (
                ""
                if np.array_equal(first_weights, second_weights)
                else "The two models weight the rows differently."
            )
    if set(first.outcome.phrases) == set(second.outcome.phrases):
        return "The two models count or hold out different cases."
    return "The two models predict different outcomes."


def _test_nested_models(first: Analysis, second: Analysis) -> NestedModelTest | str:
    """Return the likelihood-ratio test (Wald's with sandwich errors), or the reason why there is none.

    Nesting is decided by column span, not by names: numeric x is nested in categorical x.
    """
    if first.fit.penalty or second.fit.penalty:
        return "A penalised fit has no likelihood-ratio test."
    if get_sandwich_settings(first.spec) != get_sandwich_settings(second.spec):
        return "The two models have different study designs, so neither is tested against the other."
    if first.spec.offset != second.spec.offset:
        return "Models with different offsets are not nested."
    is_wald = bool(first.spec.sandwich_name)
    reasons = (model.get_unsupported_reason(Capability.LIKELIHOOD_RATIO) for model in (first, second))
    if not is_wald and (reason := next(filter(None, reasons), "")):
        return reason
    link = first.fit.link
    if link is not second.fit.link:
        return "Models with different links are not nested."
    if first.family is not second.family:
        if first.has_capability(Capability.GROUP_EFFECTS) or second.has_capability(Capability.GROUP_EFFECTS):
            return "The test of a random intercept is with its SD, in the model's own results."
        return f"The {first.family.name} and {second.family.name} models are not nested."
    if first.spec.group_column != second.spec.group_column:
        return "Models with different grouping columns are not nested."
    if not np.array_equal(first.cases.y, second.cases.y) and (
        reason := first.family.get_recoding_reason(link)
    ):
        return reason
    smaller, larger = sorted((first, second), key=lambda model: model.fit.degrees_of_freedom)
    merged_design, cases, class_count = (
        _merge_designs(smaller.design, larger.design),
        larger.cases,
        larger.fit.class_count,
    )
    training_data = TrainingData(
        build_design_matrix(merged_design, larger.table, cases.rows),
        cases.y,
        cases.weights,
        class_count,
        cases.groups,
    )
    if larger.fit.count_independent_columns(training_data) > larger.fit.basis.size:
        return "Neither model contains the other."
    df = larger.fit.degrees_of_freedom - smaller.fit.degrees_of_freedom
    is_firth = FitMethod.FIRTH in (first.fit.method, second.fit.method)
    added = range(smaller.design.column_count, merged_design.column_count)
    if is_wald and df:
        merged_fit = larger.family.fit_model(training_data, larger.spec, None, None)
        units = build_sampling_units(larger.table, larger.spec, cases)
        test = compute_wald_test(apply_sandwich(training_data, merged_fit, larger.spec, units), added)
        return NestedModelTest(smaller, larger, test, is_firth=False)
    if is_firth and df:
        # Both likelihoods must carry the larger model's penalty, as in logistf's anova.
        (test,) = compute_drop_tests(
            training_data,
            larger.family.fit_model(training_data, replace(larger.spec, method=FitMethod.FIRTH), None, None),
            [(added, ())],
        )
    else:
        test = compute_chi_square_test(2 * (larger.fit.log_likelihood - smaller.fit.log_likelihood), df)
    return NestedModelTest(smaller, larger, test, is_firth)


def _merge_designs(first: Design, second: Design) -> Design:
    """Return the terms of `first`, followed by the terms that only `second` has."""

    def get_term_key(design: Design, members: tuple[int, ...]) -> tuple[tuple[str, str, int], ...]:
        encoders = [design.variables[member] for member in members]
        return tuple(sorted((encoder.name, encoder.kind, len(encoder.column_names)) for encoder in encoders))

    known, offset = {get_term_key(first, members) for members in first.products}, len(first.variables)
    extra = [members for members in second.products if get_term_key(second, members) not in known]
    shifted = tuple(tuple(offset + member for member in members) for members in extra)
    return Design(first.variables + second.variables, first.products + shifted, first.offset)
