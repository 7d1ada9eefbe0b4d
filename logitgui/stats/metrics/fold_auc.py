"""The cross-validated AUC.

Each fold's model has its own scale, and errs against the fold that it lacks. Pairs from different folds
therefore bias the AUC downward, so only pairs within a fold are counted.
"""

import math
from collections.abc import Sequence

import numpy as np

from logitgui.stats.links import compute_critical_z
from logitgui.stats.metrics.ranking import Auc, Ranking


def compute_fold_auc(
    folds: Sequence[Ranking], pooled: Ranking, level: float = 0.95, design_effect: float = 1.0
) -> Auc:
    """Return the mean AUC of `folds`, with an interval at `level`. `pooled` ranks the cases of all folds.

    The variance is that of the cases' placement values, and the interval is symmetric in log-odds.
    `design_effect` multiplies it. The limits are NaN if the variance is 0.
    """
    folds = [fold for fold in folds if fold.event_total and fold.other_total]
    if not folds:
        return Auc(math.nan, math.nan, math.nan)
    value = float(np.mean([fold.compute_auc().value for fold in folds]))
    variance = 0.0
    for fold in folds:
        others_below, events_above = fold.compute_placements()
        variance += fold.events @ (others_below - value) ** 2 / fold.event_total**2
        variance += fold.others @ (events_above - value) ** 2 / fold.other_total**2
    # Each fold trains the other folds' models, which doubles the variance that comes from fitted noise.
    variance *= design_effect * (1 + _estimate_noise_fraction(pooled)) / len(folds) ** 2
    if not variance or not 0 < value < 1:
        return Auc(value, math.nan, math.nan)
    factor = math.exp(compute_critical_z(level) * math.sqrt(variance) / (value * (1 - value)))
    return Auc(value, value / (value + (1 - value) * factor), value / (value + (1 - value) / factor))


def _estimate_noise_fraction(ranking: Ranking) -> float:
    """Return the fraction of the probabilities' variance that the outcome does not follow, from 0 to 1."""
    sizes = ranking.events + ranking.others
    centered = ranking.scores - np.average(ranking.scores, weights=sizes)
    sum_of_squares = sizes @ centered**2
    return float(np.clip(1 - ranking.events @ centered / sum_of_squares, 0, 1)) if sum_of_squares else 1.0
