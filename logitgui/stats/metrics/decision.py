"""Net benefit, the Kolmogorov-Smirnov statistic and the paired comparison of two AUCs."""

import math
from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.stats.metrics.ranking import Ranking, rank_cases


class AucDifference(NamedTuple):
    value: float
    standard_error: float

    @property
    def p_value(self) -> float:
        if not self.standard_error:
            return math.nan if self.value else 1.0
        return math.erfc(abs(self.value) / self.standard_error / math.sqrt(2))


def compute_net_benefit(ranking: Ranking, thresholds: Floats, *, treat_all: bool = False) -> Floats:
    """Return (TP - FP t / (1 - t)) / n at each threshold t, or NaN where t is 1."""
    cuts = np.zeros(len(thresholds), np.intp) if treat_all else ranking.scores.searchsorted(thresholds)
    odds = thresholds / np.where(thresholds < 1, 1 - thresholds, np.nan)
    benefit: Floats = (ranking.true_positives[cuts] - ranking.false_positives[cuts] * odds) / ranking.total
    return benefit


def compute_ks_statistic(ranking: Ranking) -> float:
    """Return the largest absolute value of sensitivity + specificity - 1."""
    rates = ranking.compute_rates()
    return float(np.abs(rates.sensitivity - rates.false_positive_rate).max())


def compute_case_placements(probabilities: Floats, is_event: Bools, weights: Floats | None) -> Floats:
    """Return, for each case, the fraction of the other class against which it is ranked correctly."""
    ranking = rank_cases(probabilities, is_event, weights)
    others_below, events_above = ranking.compute_placements()
    indices = ranking.scores.searchsorted(probabilities, side="right") - 1
    return np.where(is_event, others_below[indices], events_above[indices])


def compare_placements(
    differences: Floats, is_event: Bools, weights: Floats | None, groups: Ints | None
) -> AucDifference:
    """Run DeLong's paired test on the `differences` of two models' placements, clustered by any `groups`."""
    weights = np.ones(len(differences)) if weights is None else weights
    totals = np.where(is_event, float(weights @ is_event), float(weights @ ~is_event))
    value = float(np.average(differences[is_event], weights=weights[is_event]))
    if totals.min() <= 1:
        return AucDifference(value, math.nan)
    contributions = weights * (differences - value) / totals
    if groups is None:
        return AucDifference(value, math.sqrt(contributions @ ((differences - value) / (totals - 1))))
    sums, group_count = np.bincount(groups, contributions), np.count_nonzero(np.bincount(groups))
    variance = sums @ sums * group_count / (group_count - 1) if group_count > 1 else math.nan
    return AucDifference(value, math.sqrt(variance))
