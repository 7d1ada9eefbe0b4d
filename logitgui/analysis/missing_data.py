"""The missing information, complete-case estimates and missing-value patterns of an imputed fit."""

from dataclasses import dataclass, replace

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis, fit_training_data
from logitgui.analysis.imputation import find_missing_cells, select_complete_cases
from logitgui.analysis.spec import IntervalMethod
from logitgui.analysis.summary import Coefficient, compute_estimates
from logitgui.core.arrays import Bools, Ints
from logitgui.core.messages import InputError
from logitgui.stats.fitting import SeparationError


@dataclass(frozen=True)
class ImputedCoefficient:
    pooled: Coefficient
    missing_information: float
    df: float
    complete_case: Coefficient | None  # None if the complete rows cannot estimate it.


@dataclass(frozen=True, eq=False)
class MissingPatterns:
    names: tuple[str, ...]  # The incomplete predictors.
    is_missing: Bools  # Shape (patterns, names), the most frequent pattern first.
    row_counts: Ints


@dataclass(frozen=True, eq=False)
class ImputationSummary:
    coefficients: tuple[ImputedCoefficient, ...]
    complete_row_count: int
    patterns: MissingPatterns


@cache_per_analysis
def summarize_imputation(analysis: Analysis) -> ImputationSummary:
    """Summarize the training rows of an `analysis` that `is_pooled`."""
    variance = analysis.imputation.variance if analysis.imputation else None
    assert variance is not None
    model, table, spec = analysis.fit, analysis.dataset.table, analysis.spec
    complete_cases = select_complete_cases(table, spec, analysis.cases)
    complete = _estimate_complete_cases(replace(analysis, cases=complete_cases))
    gradients = model.coefficient_matrix[np.isfinite(model.coef).ravel()]
    coefficients = tuple(
        ImputedCoefficient(
            pooled,
            variance.compute_missing_information(gradient),
            variance.compute_df(gradient[None]),
            complete.get((pooled.outcome_class, pooled.column)),
        )
        for pooled, gradient in zip(compute_estimates(analysis).coefficients, gradients, strict=True)
    )
    masks = find_missing_cells(table, spec, analysis.cases.rows)
    patterns, counts = np.unique(np.column_stack(list(masks.values())), axis=0, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return ImputationSummary(
        coefficients, complete_cases.row_count, MissingPatterns(tuple(masks), patterns[order], counts[order])
    )


def _estimate_complete_cases(subset: Analysis) -> dict[tuple[int, int | None], Coefficient]:
    """Fit the pooled model's design to the cases of `subset`. The keys are (outcome class, design column)."""
    cases, design = subset.cases, subset.design
    if len(cases.rows) <= design.column_count or not cases.compute_class_sizes(subset.fit.class_count).all():
        return {}
    spec = replace(subset.spec, imputation_count=None, intervals=IntervalMethod.WALD)
    try:
        model, _ = fit_training_data(subset.build_training_data(), spec, subset.family)
    except InputError, SeparationError:
        return {}
    # A column that only these rows lack changes the meaning of its variables' other columns.
    lost_columns = set(model.aliased).difference(subset.fit.aliased)
    affected = {part.variable for column in lost_columns for part in design.columns[column].components}
    return {
        (item.outcome_class, item.column): item
        for item in compute_estimates(replace(subset, spec=spec, fit=model, imputation=None)).coefficients
        if not affected
        or (
            item.column is not None
            and affected.isdisjoint(part.variable for part in design.columns[item.column].components)
        )
    }
