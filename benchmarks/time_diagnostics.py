"""Average marginal effects, influence and the model checks.

Each starts from a fitted model, and logitgui's time includes building the design from the table.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import statsmodels.api as sm

from benchmarks.harness import Measurement, TimingRatio, find_fastest_peer, measure_seconds
from benchmarks.peers import generate_arrays
from logitgui.analysis.analysis import Analysis, run_analysis
from logitgui.analysis.margins import compute_average_effects
from logitgui.analysis.spec import ModelSpec
from logitgui.data.dataset import Dataset
from logitgui.data.table import NumericColumn, Table
from logitgui.report.checks import run_all_checks
from logitgui.stats.inference.influence import compute_influence

COLUMN_COUNT = 10
TARGET_SPEED_UP = 2


def bind_uncached(function: Callable[[Analysis], object], analysis: Analysis) -> Callable[[], object]:
    """Return a call of `function` on a copy of `analysis`, which has an empty cache."""
    return lambda: function(replace(analysis))


def measure_marginal_effects(analysis: Analysis, logit_fit: Any) -> TimingRatio:
    def run_peer() -> object:
        return logit_fit.get_margeff()

    actual = np.array(
        [(effect.estimate, effect.std_error) for effect in compute_average_effects(analysis).effects]
    )
    np.testing.assert_allclose(actual.T, (run_peer().margeff, run_peer().margeff_se), rtol=1e-5)
    label = f"Marginal effects, {len(analysis.cases.y):,} x {COLUMN_COUNT}"
    return TimingRatio(
        label,
        measure_seconds(bind_uncached(compute_average_effects, analysis)),
        *find_fastest_peer({"statsmodels": run_peer}),
        TARGET_SPEED_UP,
    )


def measure_cooks_distances(analysis: Analysis, fits: dict[str, Any]) -> TimingRatio:
    def run_logitgui() -> np.ndarray:
        return compute_influence(analysis.build_matrix(), analysis.cases.y, None, analysis.fit).cooks_distance

    peers = {name: lambda fit=fit: fit.get_influence().cooks_distance[0] for name, fit in fits.items()}
    np.testing.assert_allclose(run_logitgui(), peers["statsmodels (GLM)"](), rtol=1e-5)
    label = f"Leverage and Cook's distance, {len(analysis.cases.y):,} x {COLUMN_COUNT}"
    return TimingRatio(label, measure_seconds(run_logitgui), *find_fastest_peer(peers), TARGET_SPEED_UP)


def run_benchmarks() -> Iterator[TimingRatio | Measurement]:
    for row_count in (1_000, 200_000):
        x, y = generate_arrays(row_count, COLUMN_COUNT)
        columns = [NumericColumn(f"x{index}", values.copy()) for index, values in enumerate(x.T)]
        analysis = run_analysis(
            Dataset(Table((*columns, NumericColumn("y", y.astype(float)))), "synthetic"), ModelSpec("y")
        )
        logit = sm.Logit(y, sm.add_constant(x)).fit(disp=0)
        glm = sm.GLM(y, sm.add_constant(x), sm.families.Binomial()).fit(tol=1e-12)
        yield measure_marginal_effects(analysis, logit)
        yield measure_cooks_distances(analysis, {"statsmodels (Logit)": logit, "statsmodels (GLM)": glm})
        yield Measurement(
            f"All five checks, {row_count:,} x {COLUMN_COUNT}",
            1000 * measure_seconds(bind_uncached(run_all_checks, analysis)),
            "ms",
        )
