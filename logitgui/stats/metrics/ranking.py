"""Cases sorted once by probability, from which all curves and threshold metrics are derived."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import EPSILON, Bools, Floats, Ints
from logitgui.stats.links import compute_critical_z
from logitgui.stats.metrics.confusion import ConfusionMatrix, divide_quietly

# A matrix product rounds equal rows differently by position, so log-odds this close are a tie.
_TIED_LOG_ODDS = 1e-12


class Auc(NamedTuple):
    value: float
    low: float
    high: float


class Rates(NamedTuple):
    """Classification rates at a set of cuts."""

    sensitivity: Floats
    false_positive_rate: Floats  # 1 - specificity.
    precision: Floats
    flagged: Floats  # The fraction of all cases predicted positive.


@dataclass(frozen=True, eq=False)
class Ranking:
    """The distinct probabilities in ascending order, with the weight of events and non-events at each.

    Cut k predicts an event from `scores[k]` up, so cut 0 includes all cases and cut len(scores) none.
    """

    scores: Floats
    events: Floats
    others: Floats

    @cached_property
    def true_positives(self) -> Floats:
        """The true-positive weight at each cut."""
        return _compute_reverse_cumsum(self.events)

    @cached_property
    def false_positives(self) -> Floats:
        return _compute_reverse_cumsum(self.others)

    @property
    def event_total(self) -> float:
        return float(self.true_positives[0])

    @property
    def other_total(self) -> float:
        return float(self.false_positives[0])

    @property
    def total(self) -> float:
        return self.event_total + self.other_total

    @property
    def prevalence(self) -> float:
        return self.event_total / self.total

    def find_cut(self, threshold: float) -> int:
        return int(self.scores.searchsorted(threshold))

    def compute_confusion(self, threshold: float) -> ConfusionMatrix:
        cut = self.find_cut(threshold)
        true_positives, false_positives = self.true_positives[cut], self.false_positives[cut]
        non_event_counts = self.other_total - false_positives, false_positives
        event_counts = self.event_total - true_positives, true_positives
        return ConfusionMatrix(np.array([non_event_counts, event_counts]))

    def compute_rates(self, cuts: Ints | slice = slice(None)) -> Rates:
        true_positives, false_positives = self.true_positives[cuts], self.false_positives[cuts]
        flagged = true_positives + false_positives
        return Rates(
            divide_quietly(true_positives, self.event_total),
            divide_quietly(false_positives, self.other_total),
            divide_quietly(true_positives, flagged),
            flagged / self.total,
        )

    def compute_placements(self) -> tuple[Floats, Floats]:
        """Return the fractions of non-events below, and of events above, each score. Ties count half."""
        others_below = 1 - (self.false_positives[1:] + self.false_positives[:-1]) / (2 * self.other_total)
        return others_below, (self.true_positives[1:] + self.true_positives[:-1]) / (2 * self.event_total)

    def compute_auc(self, level: float = 0.95, design_effect: float = 1.0) -> Auc:
        """Return the probability that an event outranks a non-event (ties: half), with DeLong's interval.

        `design_effect` multiplies the variance. If it is NaN, so are the limits.
        """
        events, others = self.event_total, self.other_total
        if not events or not others:
            return Auc(math.nan, math.nan, math.nan)
        others_below, events_above = self.compute_placements()
        value = min(1.0, float(self.events @ others_below) / events)
        if min(events, others) <= 1 or math.isnan(design_effect):
            return Auc(value, math.nan, math.nan)
        variance = self.events @ (others_below - value) ** 2 / (events * (events - 1))
        variance += self.others @ (events_above - value) ** 2 / (others * (others - 1))
        margin = compute_critical_z(level) * math.sqrt(variance * design_effect)
        return Auc(value, max(0.0, value - margin), min(1.0, value + margin))

    @property
    def average_precision(self) -> float:
        true_positives = self.true_positives[:-1]
        precision = true_positives / (true_positives + self.false_positives[:-1])
        return float(divide_quietly(self.events @ precision, self.event_total))

    @property
    def brier(self) -> float:
        return float(self.events @ (1 - self.scores) ** 2 + self.others @ self.scores**2) / self.total

    def compute_histograms(self, starts: Floats) -> tuple[Floats, Floats]:
        """Return the weight of non-events and of events in the bins whose left edges are `starts`."""
        cuts = np.append(self.scores.searchsorted(starts), len(self.scores))
        return -np.diff(self.false_positives[cuts]), -np.diff(self.true_positives[cuts])

    def select_plot_cuts(self, max_count: int) -> Ints:
        """Return about `max_count` ascending cuts that preserve the shape of every curve."""
        last = len(self.scores)
        if last < max_count:
            return np.arange(last + 1)
        rates = self.compute_rates()
        path_length = 2 - np.nan_to_num(rates.sensitivity) - np.nan_to_num(rates.false_positive_rate)
        steps = path_length.searchsorted(np.linspace(path_length[0], 2, max_count // 2)).clip(1, last)
        # Precision and lift change fastest among the first few cases.
        top_cuts = last - np.geomspace(1, last, max_count // 8).astype(int)
        # Include both ends of a long segment, which ties can cause.
        is_long = path_length[steps] - path_length[steps - 1] > 2 / max_count
        return np.unique(np.r_[0, steps, steps[is_long] - 1, top_cuts, last])


def _compute_reverse_cumsum(weights: Floats) -> Floats:
    sums = np.zeros(len(weights) + 1)
    np.cumsum(weights[::-1], out=sums[-2::-1])
    return sums


def rank_cases(probabilities: Floats, is_event: Bools, weights: Floats | None = None) -> Ranking:
    """Sort the cases by `probabilities`, merging ties. `weights` are positive frequencies."""
    if weights is None:
        # Non-negative floats sort as integers and leave a spare bit for the class: much faster than argsort.
        keys = (probabilities.view(np.int64) << 1) | is_event
        keys.sort()
        scores, events = (keys >> 1).view(np.float64), (keys & 1).astype(float)
        others = 1 - events
    else:
        order = probabilities.argsort()
        scores, events = probabilities[order], (weights * is_event)[order]
        others = weights[order] - events
    higher = scores[1:]
    is_new = np.diff(scores) > higher * (_TIED_LOG_ODDS * (1 - higher) + EPSILON)
    if is_new.all():
        return Ranking(scores, events, others)
    starts = np.flatnonzero(np.r_[True, is_new])
    return Ranking(scores[starts], np.add.reduceat(events, starts), np.add.reduceat(others, starts))
