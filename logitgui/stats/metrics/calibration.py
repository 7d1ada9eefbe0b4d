"""Calibration of predicted probabilities."""

import math
from dataclasses import dataclass

import numpy as np
lazy from scipy.optimize import brentq
lazy from scipy.special import chdtrc, expit

from logitgui.core.arrays import EPSILON, Floats, Ints
from logitgui.core.messages import InputError
from logitgui.stats.fitting import fit_model
from logitgui.stats.links import compute_critical_z
from logitgui.stats.metrics.confusion import divide_quietly
from logitgui.stats.metrics.ranking import Ranking
from logitgui.stats.model import FittedModel
from logitgui.stats.options import FitMethod
from logitgui.stats.solver.training_data import TrainingData

RISK_GROUP_COUNT = 10
_MAX_NEWTON_STEPS = 6
_STEP_TOLERANCE = 1e-5  # Convergence is quadratic, so the error after such a step is about its square.


@dataclass(frozen=True, eq=False)
class RiskGroups:
    """Cases grouped by their probability, lowest first."""

    size: Floats
    events: Floats
    expected: Floats

    @property
    def predicted(self) -> Floats:
        return self.expected / self.size

    @property
    def observed(self) -> Floats:
        return self.events / self.size

    def compute_limits(self, level: float) -> tuple[Floats, Floats]:
        """Return the Wilson interval at `level` for each observed proportion."""
        z_squared = compute_critical_z(level) ** 2
        center = self.events + z_squared / 2
        margin = np.sqrt(z_squared * (self.events * (1 - self.observed) + z_squared / 4))
        return (center - margin) / (self.size + z_squared), (center + margin) / (self.size + z_squared)


@dataclass(frozen=True)
class HosmerLemeshow:
    chi_square: float
    df: int
    p_value: float  # NaN with too few groups.


def compute_risk_groups(ranking: Ranking) -> RiskGroups:
    """Group the weighted cases by probability decile. Tied cases share a group."""
    sizes = ranking.events + ranking.others
    # R's quantiles run from the first case to the last; the last case has a weight of at most 1.
    last_rank = ranking.total - min(1.0, sizes[-1])
    deciles = np.arange(1, RISK_GROUP_COUNT) * last_rank / RISK_GROUP_COUNT
    starts = np.unique(np.r_[0, (sizes.cumsum() - sizes).searchsorted(deciles, side="right")])
    starts = starts[starts < len(sizes)]
    return RiskGroups(
        *(np.add.reduceat(values, starts) for values in (sizes, ranking.events, sizes * ranking.scores))
    )


def compute_hosmer_lemeshow(groups: RiskGroups, *, in_sample: bool = True) -> HosmerLemeshow:
    """Run the Hosmer-Lemeshow test. `in_sample` subtracts two degrees of freedom."""
    squared_errors = (groups.events - groups.expected) ** 2
    terms = divide_quietly(squared_errors, groups.expected * (1 - groups.predicted))
    chi_square = float(terms.sum(where=squared_errors > 0))
    df = max(0, len(groups.size) - 2 * in_sample)
    return HosmerLemeshow(chi_square, df, float(chdtrc(df, chi_square)) if df else math.nan)


def compute_log_odds(ranking: Ranking) -> Floats:
    """Return the log-odds of each distinct probability, clipped to be finite."""
    p = ranking.scores.clip(np.finfo(float).tiny, 1 - EPSILON)
    log_odds: Floats = np.log(p / (1 - p))
    return log_odds


def regress_outcome(ranking: Ranking, x: Floats) -> FittedModel:
    """Fit the outcome on `x`, which has a row per distinct probability. Raise InputError if separated."""
    weights = np.r_[ranking.others, ranking.events]
    y, indices = np.divmod(np.flatnonzero(weights), len(ranking.scores))
    return fit_model(TrainingData(x[indices], y, weights[weights > 0]), method=FitMethod.ML)


@np.errstate(all="ignore")
def _solve_near_ideal(ranking: Ranking, log_odds: Floats, *, fit_slope: bool) -> tuple[float, float] | None:
    """Return the calibration intercept and slope, or None unless Newton's method converges fast from 0 and 1.

    The bootstrap needs thousands of these fits, whose cost the general solver's checks would dominate.
    """
    sizes, p, intercept, slope = ranking.events + ranking.others, ranking.scores, 0.0, 1.0
    for _ in range(_MAX_NEWTON_STEPS):
        expected = sizes * p
        residuals, variances = ranking.events - expected, expected * (1 - p)
        information = variances.sum()
        intercept_step, slope_step = residuals.sum() / information, 0.0
        if fit_slope:
            center = variances @ log_odds / information
            centered = log_odds - center
            slope_information = (variances * centered) @ centered
            if not slope_information > _STEP_TOLERANCE * information:
                return None
            slope_step = residuals @ centered / slope_information
            intercept_step -= center * slope_step
        intercept, slope = intercept + intercept_step, slope + slope_step
        if abs(intercept_step) + abs(slope_step) < _STEP_TOLERANCE:
            return float(intercept), float(slope)
        p = 1 / (1 + np.exp(-slope * log_odds - intercept))
    return None


def fit_calibration_slope(ranking: Ranking) -> float:
    """Return the slope of the outcome regressed on the predicted log-odds, or NaN if it is undefined."""
    log_odds = compute_log_odds(ranking)
    if solution := _solve_near_ideal(ranking, log_odds, fit_slope=True):
        return solution[1]
    try:
        return float(regress_outcome(ranking, log_odds[:, None]).coef[1])
    except InputError:  # One class, or the probabilities separate the two.
        return math.nan


def fit_calibration_in_the_large(ranking: Ranking) -> float:
    """Return the intercept of a fit with the predicted log-odds as its offset, or NaN with one class."""
    if not ranking.event_total or not ranking.other_total:
        return math.nan
    log_odds, sizes = compute_log_odds(ranking), ranking.events + ranking.others
    if solution := _solve_near_ideal(ranking, log_odds, fit_slope=False):
        return round(solution[0], 9) + 0.0
    center = math.log(ranking.event_total / ranking.other_total)

    def compute_excess(intercept: float) -> float:
        return float(sizes @ expit(log_odds + intercept)) - ranking.event_total

    intercept = brentq(compute_excess, center - log_odds[-1] - 1, center - log_odds[0] + 1, xtol=1e-10)
    return round(float(intercept), 9) + 0.0  # Rounding error would print as -0.


def compute_observed_expected_ratio(ranking: Ranking) -> float:
    """Return the events divided by the sum of the probabilities."""
    return float(divide_quietly(ranking.event_total, (ranking.events + ranking.others) @ ranking.scores))


def compute_log_loss(probabilities: Floats, y: Ints, weights: Floats | None = None) -> float:
    """Return the mean log-loss, clipped as in scikit-learn. `probabilities` has shape (rows, classes)."""
    observed_probabilities = probabilities[np.arange(len(y)), y]
    return -float(np.average(np.log(np.maximum(observed_probabilities, EPSILON)), weights=weights))
