"""How much clusters and sampling weights change the variance of the AUC."""

import math

import numpy as np

from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.stats.metrics.ranking import Ranking


def compute_auc_design_effect(
    ranking: Ranking, probabilities: Floats, is_event: Bools, weights: Floats | None, groups: Ints
) -> float:
    """Return the AUC's variance when only `groups` are independent, divided by DeLong's variance.

    `ranking` ranks the other arguments. The numerator sums the linearised AUC within groups, as Obuchowski
    does. The result is NaN with a single group.
    """
    events, others, group_count = (
        ranking.event_total,
        ranking.other_total,
        np.count_nonzero(np.bincount(groups)),
    )
    if min(events, others) <= 1 or group_count < 2:
        return math.nan
    others_below, events_above = ranking.compute_placements()
    indices = ranking.scores.searchsorted(probabilities, side="right") - 1
    deviations = (
        np.where(is_event, others_below[indices], events_above[indices]) - ranking.compute_auc().value
    )
    class_totals = np.where(is_event, events, others)
    contributions = deviations / class_totals * (1 if weights is None else weights)
    independent = float(contributions @ (deviations / (class_totals - 1)))
    group_sums = np.bincount(groups, contributions)
    return (
        float(group_sums @ group_sums * group_count / (group_count - 1) / independent) if independent else 1.0
    )
