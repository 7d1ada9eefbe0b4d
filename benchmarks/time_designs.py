"""Clustered errors, matched sets, the random intercept and imputation against peers, and coverage."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks.grouped_models import time_grouped_models
from benchmarks.harness import Measurement, TimingRatio, measure_seconds
from benchmarks.imputation import time_imputation
from benchmarks.peers import generate_arrays
from logitgui.analysis.analysis import Analysis, run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.summary import compute_estimates
from logitgui.data.dataset import Dataset
from logitgui.data.table import NumericColumn, Table

_ROW_COUNT, _COLUMN_COUNT, _CLUSTER_COUNT = 1_000_000, 20, 50_000
_MAX_TIME_RATIO = 1.5
_REPLICATE_COUNT, _SLOPE = 500, 0.7


def _build_dataset(**columns: np.ndarray) -> Dataset:
    return Dataset(Table(tuple(NumericColumn(name, x.astype(float)) for name, x in columns.items())), "made")


def _time_clustered_errors() -> Iterator[TimingRatio]:
    x, y = generate_arrays(_ROW_COUNT, _COLUMN_COUNT)
    predictors = {f"x{index}": column for index, column in enumerate(x.T)}
    shuffled = np.random.default_rng(1).integers(0, _CLUSTER_COUNT, _ROW_COUNT)
    dataset = _build_dataset(y=y, adjacent=np.sort(shuffled), shuffled=shuffled, **predictors)

    def measure_fit(cluster: str | None) -> float:
        spec = ModelSpec("y", predictors=tuple(predictors), cluster=cluster)
        return measure_seconds(lambda: run_analysis(dataset, spec), 3)

    plain_seconds = measure_fit(None)
    for name in ("adjacent", "shuffled"):
        label = (
            f"Clustered errors, {_ROW_COUNT:,} x {_COLUMN_COUNT}, {_CLUSTER_COUNT:,} clusters, rows {name}"
        )
        yield TimingRatio(label, measure_fit(name), "the plain fit", plain_seconds, 1 / _MAX_TIME_RATIO)


def _simulate_clusters(generator: np.random.Generator) -> Analysis:
    """Fit 60 clusters of 8 rows. Rows mostly share their logistic error, so the marginal slope is exact."""
    cluster = np.repeat(np.arange(60), 8)
    x = generator.normal(size=60)[cluster]
    errors = np.where(
        generator.random(480) < 0.7, generator.logistic(size=60)[cluster], generator.logistic(size=480)
    )
    dataset = _build_dataset(y=_SLOPE * x + errors > 0, x=x, cluster=cluster)
    return run_analysis(dataset, ModelSpec("y", cluster="cluster"))


def _simulate_survey(generator: np.random.Generator) -> Analysis:
    """Fit a sample whose inclusion probabilities depend on the outcome and on the predictor."""
    x = generator.normal(size=4000)
    y = _SLOPE * x + generator.logistic(size=4000) > 0
    probability = np.where(y & (x > 0), 0.3, 0.06)
    is_sampled = generator.random(4000) < probability
    dataset = _build_dataset(y=y[is_sampled], x=x[is_sampled], weight=1 / probability[is_sampled])
    return run_analysis(dataset, ModelSpec("y", sampling_weights="weight"))


def _simulate_intercepts(field: str, generator: np.random.Generator) -> Analysis:
    """Fit groups with their own intercepts. `field` is the `ModelSpec` field that names them."""
    group, x = np.arange(400) // 4, generator.normal(size=400)
    y = _SLOPE * x + generator.normal(size=100)[group] + generator.logistic(size=400) > 0
    return run_analysis(_build_dataset(y=y, x=x, group=group), ModelSpec("y").with_role(field, "group"))


def _measure_coverage(simulate_fit: Callable[[np.random.Generator], Analysis]) -> float:
    generator = np.random.default_rng(2)
    slopes = (compute_estimates(simulate_fit(generator)).coefficients[-1] for _ in range(_REPLICATE_COUNT))
    return 100 * sum(slope.low < _SLOPE < slope.high for slope in slopes) / _REPLICATE_COUNT


def run_benchmarks() -> Iterator[TimingRatio | Measurement]:
    yield from _time_clustered_errors()
    yield from time_grouped_models()
    yield from time_imputation()
    for name, simulate_fit in (
        ("60 clusters of 8", _simulate_clusters),
        ("a weighted survey", _simulate_survey),
        ("100 matched sets of 4", partial(_simulate_intercepts, "matched_by")),
        ("a random intercept for 100 groups of 4", partial(_simulate_intercepts, "random_intercept")),
    ):
        yield Measurement(f"Coverage of 95% intervals, {name}", _measure_coverage(simulate_fit), "%")
