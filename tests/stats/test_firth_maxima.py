"""Firth's estimate and profile limits against an independent multi-start search."""

import numpy as np
import pytest
from scipy import optimize, special

from logitgui.stats import fit_logistic
from logitgui.stats.inference.intervals import compute_profile_inference
from logitgui.stats.inference.profile import Profiler
from logitgui.stats.solver.batch_search import BatchSearch
from logitgui.stats.solver.training_data import TrainingData
from tests.stats.arrays import add_intercept

HALF_CRITICAL_DEVIANCE = 3.841459 / 2


def compute_objective(points, design, y):
    z = np.atleast_2d(points) @ design.T
    variance = np.exp(special.log_expit(z) + special.log_expit(-z))
    sign, log_determinant = np.linalg.slogdet(np.einsum("sn,ni,nj->sij", variance, design, design))
    return np.where(sign > 0, special.log_expit(z * (2 * y - 1)).sum(axis=1) + log_determinant / 2, -1e9)


def search_maximum(design, y, center, fixed_index=None):
    """Return the highest objective from 3,000 random points, of which Nelder-Mead refines the best three."""
    rng = np.random.default_rng(0)
    is_free = np.arange(len(center)) != fixed_index
    points = center * rng.normal(1, 0.15, (3000, len(center))) * rng.lognormal(0, 1.5, (3000, 1))

    def evaluate_points(points):
        return compute_objective(np.where(is_free, points, center), design, y)

    return max(
        -optimize.minimize(lambda point: -evaluate_points(point)[0], start, method="Nelder-Mead").fun
        for start in points[np.argsort(-evaluate_points(points))[:3]]
    )


def generate_separated_data(seed, column_count):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(0, 1.8, (30, column_count)).round(1)
    score = x @ rng.normal(size=column_count)
    return x, 1 * (score > np.median(score))


@pytest.mark.parametrize("column_count", [1, 2])
def test_no_start_gives_a_higher_maximum(column_count):
    for seed in range(10):
        x, y = generate_separated_data(seed, column_count)
        design, coef = add_intercept(x), fit_logistic(x, y).coef
        assert compute_objective(coef, design, y)[0] > search_maximum(design, y, coef) - 1e-4, seed


@pytest.mark.parametrize("seed", range(3))
def test_no_start_puts_a_profile_limit_inside_the_interval(seed):
    x, y = generate_separated_data(seed, 2)
    design, fit = add_intercept(x), fit_logistic(x, y)
    inference = compute_profile_inference(TrainingData(x, y), fit)
    cutoff = compute_objective(fit.coef, design, y)[0] - HALF_CRITICAL_DEVIANCE
    for limit in inference.low[1], inference.high[1]:
        center = fit.coef * max(1, abs(limit / fit.coef[1]))
        center[1] = limit
        assert search_maximum(design, y, center, 1) < cutoff + 0.01


def test_a_level_with_one_class_needs_no_search(monkeypatch):
    monkeypatch.delattr(BatchSearch, "find_maxima")
    rng = np.random.default_rng(0)
    x = np.column_stack([np.arange(80) < 10, rng.normal(size=(80, 2))])
    y = np.where(x[:, 0], 1, rng.integers(0, 2, 80))
    fit = fit_logistic(x, y)
    inference = compute_profile_inference(TrainingData(x, y), fit)
    assert fit.separation
    assert np.isfinite(inference).all()


def test_bisection_finds_the_limits_when_newton_iteration_fails(monkeypatch):
    monkeypatch.setattr(Profiler, "_find_crossing", lambda *_: None)
    x, y = generate_separated_data(0, 1)
    design, fit = add_intercept(x), fit_logistic(x, y)
    profiler = Profiler(TrainingData(x, y), fit)
    cutoff = compute_objective(fit.coef, design, y)[0] - HALF_CRITICAL_DEVIANCE
    for z in -1.959964, 1.959964:
        center = fit.coef * profiler.find_limit(1, z) / fit.coef[1]
        assert search_maximum(design, y, center, 1) == pytest.approx(cutoff, abs=0.01)
