"""Threshold selection rules. Ties are resolved to the highest threshold."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import partial

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_percent
from logitgui.core.invariants import check_invariant
from logitgui.core.messages import InputError
from logitgui.stats.metrics.ranking import Ranking

DEFAULT_THRESHOLD = 0.5
MAX_PAYOFF = 1e15

_ROUNDING_TOLERANCE = 1e-12
_CUTS_PER_BLOCK = 1 << 14  # Evaluated on every keystroke; large arrays are slow to allocate.


@dataclass(frozen=True)
class Payoffs:
    """The gain from each outcome of a decision. A loss is negative."""

    true_positive: float = 1.0
    false_positive: float = -1.0
    false_negative: float = 0.0
    true_negative: float = 0.0

    def __post_init__(self) -> None:
        is_in_range = all(abs(gain) <= MAX_PAYOFF for gain in astuple(self))
        check_invariant(is_in_range, f"pay-offs must be within ±{MAX_PAYOFF:g}")


def to_threshold(ranking: Ranking, cut: int) -> float:
    """Return a short decimal threshold that produces `cut`, away from the probabilities on either side."""
    below = float(ranking.scores[cut - 1]) if cut else 0.0
    above = float(ranking.scores[cut]) if cut < len(ranking.scores) else 1.0
    middle = (below + above) / 2
    candidates = (round(middle, decimals) for decimals in range(2, 17))
    return next((value for value in candidates if abs(value - middle) < 0.4 * (above - below)), above)


def compute_mean_payoff(ranking: Ranking, payoffs: Payoffs, cuts: Ints | slice = slice(None)) -> Floats:
    """Return the mean pay-off per case at each of `cuts`."""
    all_negative_payoff = (
        payoffs.false_negative * ranking.event_total + payoffs.true_negative * ranking.other_total
    )
    true_positive_gain = (payoffs.true_positive - payoffs.false_negative) * ranking.true_positives[cuts]
    false_positive_gain = (payoffs.false_positive - payoffs.true_negative) * ranking.false_positives[cuts]
    return (all_negative_payoff + true_positive_gain + false_positive_gain) / ranking.total


def find_payoff_threshold(ranking: Ranking, payoffs: Payoffs) -> float:
    return _find_best_threshold(ranking, partial(compute_mean_payoff, ranking, payoffs))


def find_youden_threshold(ranking: Ranking) -> float:
    """Return the threshold that maximizes sensitivity + specificity - 1."""
    _require_both_classes(ranking)
    return _find_best_threshold(
        ranking, lambda cuts: (rates := ranking.compute_rates(cuts)).sensitivity - rates.false_positive_rate
    )


def find_f1_threshold(ranking: Ranking) -> float:
    _require_both_classes(ranking)
    true_positives, false_positives = ranking.true_positives, ranking.false_positives
    return _find_best_threshold(
        ranking,
        lambda cuts: (
            true_positives[cuts] / (true_positives[cuts] + false_positives[cuts] + ranking.event_total)
        ),
    )


def find_sensitivity_threshold(ranking: Ranking, min_sensitivity: float) -> float:
    """Return the threshold with the fewest false positives that reaches `min_sensitivity`."""
    _require_both_classes(ranking)
    limit = min_sensitivity - _ROUNDING_TOLERANCE
    return _find_best_threshold(
        ranking, lambda cuts: (ranking.compute_rates(cuts).sensitivity >= limit).astype(float)
    )


def find_precision_threshold(ranking: Ranking, min_precision: float) -> float:
    """Return the most sensitive threshold that reaches `min_precision`. Raise InputError if none does."""
    _require_both_classes(ranking)
    rates = ranking.compute_rates()
    is_feasible = rates.precision >= min_precision - _ROUNDING_TOLERANCE
    if not is_feasible.any():
        raise InputError(
            f"No threshold reaches a precision of {format_percent(min_precision)} on these rows. "
            f"The highest is {format_percent(np.nanmax(rates.precision))}."
        )
    return _find_best_threshold(
        ranking, lambda cuts: np.where(is_feasible[cuts], rates.sensitivity[cuts], -1)
    )


def _find_best_threshold(ranking: Ranking, compute_scores: Callable[[slice], Floats]) -> float:
    end = len(ranking.scores) + int(ranking.scores[-1] != 1)  # No threshold rejects p = 1.
    blocks = [slice(start, min(start + _CUTS_PER_BLOCK, end)) for start in range(0, end, _CUTS_PER_BLOCK)]
    extremes = np.array([(scores.min(), scores.max()) for scores in map(compute_scores, blocks)])
    min_score = extremes.max() - _ROUNDING_TOLERANCE * np.abs(extremes).max()
    block = blocks[np.flatnonzero(extremes[:, 1] >= min_score)[-1]]
    return to_threshold(ranking, block.start + int(np.flatnonzero(compute_scores(block) >= min_score)[-1]))


def _require_both_classes(ranking: Ranking) -> None:
    if not ranking.event_total or not ranking.other_total:
        raise InputError("A threshold cannot be selected, because the evaluated rows have only one class.")
