"""Pooled intervals and tests, when whether a predictor is missing depends on the outcome."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit

from benchmarks.error_rates.scenarios_models import SLOPE, SPEC, record_coefficients
from benchmarks.error_rates.simulation import Scenario, Trial, fit_arrays


def _simulate_missing_values(generator: np.random.Generator, *, is_binary: bool) -> Iterator[Trial]:
    x, residual = generator.normal(size=(2, 300))
    noise = 0.5 * x + residual
    if is_binary:
        x, noise = (x > 0).astype(float), noise > 0
    y = generator.binomial(1, expit(SLOPE * x - 0.5))
    x[generator.random(300) < np.where((y == 1) & (noise > 0), 0.6, 0.2)] = np.nan
    yield from record_coefficients(fit_arrays(replace(SPEC, imputation_count=10), x=x, noise=noise, y=y))


SCENARIOS = (
    Scenario("A number 30% missing, 10 imputations", partial(_simulate_missing_values, is_binary=False), 500),
    Scenario(
        "A 0/1 value 30% missing, 10 imputations", partial(_simulate_missing_values, is_binary=True), 500
    ),
)
