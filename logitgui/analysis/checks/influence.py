"""Influence diagnostic based on leverage and Cook's distance."""

from dataclasses import dataclass

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis, compute_fitted_probabilities
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.checks.status import CheckNotApplicableError, CheckStatus
from logitgui.analysis.dispersion import get_dispersion_factor
from logitgui.analysis.trial_groups import find_trial_groups
from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.stats.inference.influence import compute_group_influence, compute_influence

_MAX_CASES_PER_MEASURE = 400
_OUTLIER_PROBABILITY = 0.005


@dataclass(frozen=True, eq=False)
class InfluenceResult:
    """The cases with the largest Cook's distance or leverage, plus a systematic sample of the rest.

    Cases are in descending order of Cook's distance.
    """

    rows: Ints  # Table row indices.
    y: Ints
    probability: Floats  # Fitted probability of the observed class.
    leverage: Floats
    cooks_distance: Floats
    shift: Floats  # Largest change in any linear combination of estimates on deletion, in standard errors.
    is_flagged: Bools
    flagged_row_count: int  # In the whole table.
    parameter_count: float
    status: CheckStatus
    # Shape (cases, 2): events and trials. If set, each case is a whole row, and its class is the event.
    counts: Floats | None


def _find_largest_indices(values: Floats) -> Ints:
    skipped_count = max(0, len(values) - _MAX_CASES_PER_MEASURE)
    return np.argpartition(values, skipped_count)[skipped_count:]


@cache_per_analysis
def check_influence(analysis: Analysis) -> InfluenceResult:
    if reason := analysis.get_unsupported_reason(Capability.INFLUENCE):
        raise CheckNotApplicableError(reason)
    cases = analysis.cases
    matrix, probabilities = analysis.build_matrix(), compute_fitted_probabilities(analysis)
    dispersion = get_dispersion_factor(analysis.fit)
    if groups := find_trial_groups(analysis.table, analysis.spec, cases):
        weights = np.ones(len(cases.y)) if cases.weights is None else cases.weights
        leverage, distance, parameter_count = compute_group_influence(
            matrix, cases.y, weights, analysis.fit, groups.starts, groups.replicates
        )
        rows = cases.rows[groups.starts]
        y: Ints = np.ones(len(distance), dtype=np.intp)
        outcome_probability = probabilities[groups.starts, 1]
        is_outlier = groups.compute_pearson_terms(outcome_probability) > dispersion / _OUTLIER_PROBABILITY
    else:
        leverage, distance, parameter_count = compute_influence(matrix, cases.y, cases.weights, analysis.fit)
        rows, y = cases.rows, cases.y
        outcome_probability = probabilities[np.arange(len(y)), y]
        is_outlier = outcome_probability < _OUTLIER_PROBABILITY
    scaled_distance = distance / dispersion
    # Cook's distance is an average over the coefficients, so among many it hides a large shift in one.
    shift = np.sqrt(scaled_distance * parameter_count)  # In standard errors.
    is_flagged = (scaled_distance > 0.5) | (shift > 2.5) | ((shift > 1) & is_outlier)
    status = CheckStatus.CAUTION if is_flagged.any() else CheckStatus.GOOD
    if scaled_distance.max() > 1 or shift.max() > 4:
        status = CheckStatus.PROBLEM
    sampled = np.arange(0, len(distance), 1 + len(distance) // (3 * _MAX_CASES_PER_MEASURE))
    selected = np.unique(
        np.concatenate([_find_largest_indices(distance), _find_largest_indices(leverage), sampled])
    )
    selected = selected[np.argsort(-distance[selected], kind="stable")]
    flagged_row_count = len(np.unique(rows[is_flagged]))
    return InfluenceResult(
        rows[selected],
        y[selected],
        outcome_probability[selected],
        leverage[selected],
        distance[selected],
        shift[selected],
        is_flagged[selected],
        flagged_row_count,
        parameter_count,
        status,
        (np.array([groups.events, groups.trials]) / groups.replicates).T[selected] if groups else None,
    )
