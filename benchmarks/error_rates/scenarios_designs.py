"""Coefficients under each study design, on data that violate the ordinary model's assumptions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import expit, softmax
from scipy.stats import norm

from benchmarks.error_rates.scenarios_models import SLOPE, SPEC, record_coefficients
from benchmarks.error_rates.simulation import Scenario, Trial, fit_arrays

_REPETITION_COUNT = 600


def _draw_clustered_rows(generator: np.random.Generator, cluster_count: int) -> dict[str, np.ndarray]:
    """Return clusters of 6 rows with correlated outcomes, whose marginal model has the slope `SLOPE`."""
    group = np.repeat(np.arange(cluster_count), 6)
    x = generator.normal(size=len(group))
    noise, shared_error = generator.normal(size=(2, cluster_count))[:, group]
    latent = (shared_error + generator.normal(size=len(group))) / np.sqrt(2)  # A Gaussian copula.
    return {"x": x, "noise": noise, "group": group, "y": norm.cdf(latent) < expit(SLOPE * x - 0.5)}


def _simulate_robust(generator: np.random.Generator) -> Iterator[Trial]:
    x, noise = generator.normal(size=(2, 200))
    mean, trials = expit(SLOPE * x - 0.5), np.full(200, 10)
    y = generator.binomial(trials, generator.beta(4 * mean, 4 * (1 - mean)))
    spec = replace(SPEC, trials="trials", robust=True)
    yield from record_coefficients(fit_arrays(spec, x=x, noise=noise, trials=trials, y=y))


def _simulate_clusters(generator: np.random.Generator) -> Iterator[Trial]:
    spec = replace(SPEC, cluster="group")
    yield from record_coefficients(fit_arrays(spec, **_draw_clustered_rows(generator, 80)))


def _simulate_survey(generator: np.random.Generator) -> Iterator[Trial]:
    population = _draw_clustered_rows(generator, 80)
    # Selection depends on the outcome and on `x`, so that an unweighted slope is biased.
    weight = np.where(population["y"] & (population["x"] > 0), 1, 2)
    population |= {"weight": weight, "stratum": population["group"] % 4}
    is_sampled = generator.random(len(weight)) < 1 / weight
    spec = replace(
        SPEC, predictors=("x", "noise"), sampling_weights="weight", survey_strata="stratum", cluster="group"
    )
    sample = {name: values[is_sampled] for name, values in population.items()}
    yield from record_coefficients(fit_arrays(spec, **sample))


def _simulate_matched_sets(generator: np.random.Generator) -> Iterator[Trial]:
    x, noise = generator.normal(size=(2, 100, 3)) + generator.normal(size=(2, 100, 1))
    y = generator.multinomial(1, softmax(SLOPE * x, axis=1))
    spec, group = replace(SPEC, matched_by="group"), np.repeat(np.arange(100), 3)
    yield from record_coefficients(
        fit_arrays(spec, x=x.ravel(), noise=noise.ravel(), group=group, y=y.ravel())
    )


def _simulate_random_intercept(generator: np.random.Generator) -> Iterator[Trial]:
    group = np.repeat(np.arange(60), 6)
    x = generator.normal(size=len(group))
    noise, intercept = generator.normal(size=(2, 60))[:, group]
    y = generator.binomial(1, expit(SLOPE * x - 0.5 + intercept))
    spec = replace(SPEC, random_intercept="group")
    yield from record_coefficients(fit_arrays(spec, x=x, noise=noise, group=group, y=y))


SCENARIOS = (
    Scenario("Robust errors, 200 overdispersed rows of 10 trials", _simulate_robust, _REPETITION_COUNT),
    Scenario("Clustered errors, 80 clusters of 6 rows", _simulate_clusters, _REPETITION_COUNT),
    Scenario("A weighted survey, 80 units in 4 strata", _simulate_survey, _REPETITION_COUNT),
    Scenario("100 matched sets of 3 rows", _simulate_matched_sets, _REPETITION_COUNT),
    Scenario("A random intercept, 60 groups of 6 rows", _simulate_random_intercept, _REPETITION_COUNT),
)
