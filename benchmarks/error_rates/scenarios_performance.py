"""The AUC and calibration of a model on rows that it was not fitted to."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit

from benchmarks.error_rates.simulation import Scenario, Trial, fit_arrays, record_interval, record_test
from logitgui.analysis.analysis import Analysis
from logitgui.analysis.performance import assess_performance
from logitgui.analysis.spec import ModelSpec
from logitgui.stats.splits import DEFAULT_FOLD_COUNT

_POPULATION = np.random.default_rng(0).normal(size=(10_000, 5))


def _fit_model(
    generator: np.random.Generator, row_count: int, slopes: np.ndarray, spec: ModelSpec
) -> Analysis:
    x = generator.normal(size=(row_count, len(slopes)))
    columns = {f"x{index}": values for index, values in enumerate(x.T)}
    return fit_arrays(spec, **columns, y=generator.binomial(1, expit(x @ slopes - 0.5)))


def _compute_true_auc(analysis: Analysis, slopes: np.ndarray) -> float:
    """Return the AUC of the fitted model in the population."""
    x = _POPULATION[:, : len(slopes)]
    p = expit(x @ slopes - 0.5)[np.argsort(x @ analysis.fit.coef[1:])]
    return float(p @ (np.cumsum(1 - p) - (1 - p) / 2) / (p.sum() * (1 - p).sum()))


def _simulate_folds(row_count: int, slopes: np.ndarray, generator: np.random.Generator) -> Iterator[Trial]:
    analysis = _fit_model(generator, row_count, slopes, ModelSpec("y"))
    auc = assess_performance(analysis, DEFAULT_FOLD_COUNT).main.auc
    yield record_interval("Cross-validated AUC", auc.low, auc.high, _compute_true_auc(analysis, slopes))


def _simulate_split(generator: np.random.Generator) -> Iterator[Trial]:
    slopes = np.array([0.8, 0.5, 0])
    analysis = _fit_model(generator, 1000, slopes, replace(ModelSpec("y"), test_size=0.2))
    performance = assess_performance(analysis, None).main
    yield record_interval("AUC on test rows", *performance.auc[1:], _compute_true_auc(analysis, slopes))
    yield record_test("Hosmer-Lemeshow on test rows", performance.hosmer_lemeshow.p_value)


SCENARIOS = (
    Scenario("One noise predictor, 60 rows", partial(_simulate_folds, 60, np.zeros(1)), 400),
    Scenario("Five noise predictors, 200 rows", partial(_simulate_folds, 200, np.zeros(5)), 400),
    Scenario("AUC 0.63, 200 rows", partial(_simulate_folds, 200, np.array([0.5, 0, 0])), 400),
    Scenario("AUC 0.86, 200 rows", partial(_simulate_folds, 200, np.array([1.5, 1, 0])), 400),
    Scenario("1,000 rows, a fifth held out", _simulate_split),
)
