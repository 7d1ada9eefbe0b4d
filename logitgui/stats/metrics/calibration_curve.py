"""A smooth calibration curve, and Wald intervals of the calibration metrics. Cases must be independent."""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy.special import expit

from logitgui.core.arrays import Floats
from logitgui.core.messages import InputError
from logitgui.stats.links import compute_critical_z
from logitgui.stats.metrics.calibration import compute_log_odds, regress_outcome
from logitgui.stats.metrics.ranking import Ranking

_KNOT_QUANTILES = (0.1, 0.5, 0.9), (0.05, 0.35, 0.65, 0.95)  # Harrell's.
_MIN_CLASS_SIZE_FOR_FOUR_KNOTS = 100
_POINT_COUNT = 100

type Limits = tuple[float, float]


class CalibrationCurve(NamedTuple):
    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats


class CalibrationLimits(NamedTuple):
    slope: Limits
    in_the_large: Limits
    observed_expected_ratio: Limits


def _build_spline_columns(values: Floats, knots: Floats) -> Floats:
    """Return a restricted cubic spline basis with shape (values, knots - 1); a line under three knots."""
    if len(knots) < 3:
        return values[:, None]
    cubes = (values[:, None] - knots).clip(0) ** 3
    quotients = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([values, quotients[:, :-1] - quotients[:, -1:]])


def fit_calibration_curve(ranking: Ranking, level: float) -> CalibrationCurve | None:
    """Regress the outcome on a spline of the predicted log-odds. Return None if there is no estimate."""
    if len(ranking.scores) < 2:
        return None
    log_odds, sizes = compute_log_odds(ranking), ranking.events + ranking.others
    is_large = min(ranking.event_total, ranking.other_total) >= _MIN_CLASS_SIZE_FOR_FOUR_KNOTS
    quantiles = np.quantile(
        log_odds, (0.005, *_KNOT_QUANTILES[is_large], 0.995), weights=sizes, method="inverted_cdf"
    )
    knots, grid = np.unique(quantiles[1:-1]), np.linspace(quantiles[0], quantiles[-1], _POINT_COUNT)
    try:
        model = regress_outcome(ranking, _build_spline_columns(log_odds, knots))
    except InputError:
        return None
    observed, low, high = model.predict_interval(_build_spline_columns(grid, knots), level)
    return CalibrationCurve(expit(grid), observed[:, 1], low[:, 1], high[:, 1])


def compute_calibration_limits(
    ranking: Ranking, level: float, in_the_large: float, ratio: float
) -> CalibrationLimits:
    """Return the limits at `level`, given the estimates of calibration-in-the-large and of O/E."""
    z, log_odds = compute_critical_z(level), compute_log_odds(ranking)
    try:
        model = regress_outcome(ranking, log_odds[:, None])
        slope, slope_margin = float(model.coef[1]), z * float(model.std_error[1])
    except InputError:
        slope = slope_margin = math.nan
    p = expit(log_odds + in_the_large)
    information = float((ranking.events + ranking.others) @ (p * (1 - p)))
    margin = z / math.sqrt(information) if information > 0 else math.nan
    events = ranking.event_total
    factor = math.exp(min(700, z * math.sqrt((1 - ranking.prevalence) / events))) if events else math.nan
    return CalibrationLimits(
        (slope - slope_margin, slope + slope_margin),
        (in_the_large - margin, in_the_large + margin),
        (ratio / factor, ratio * factor),
    )
