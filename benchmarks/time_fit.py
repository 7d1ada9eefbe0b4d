"""The default fit, with its checks and standard errors."""

import tracemalloc
from collections.abc import Iterator

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression

from benchmarks.glum_process import time_glum
from benchmarks.harness import Measurement, TimingRatio, find_fastest_peer, measure_seconds
from benchmarks.peers import Peer, calibrate_peers, generate_arrays
from logitgui.stats import fit_logistic

TARGETS = {(300, 4): 2, (100_000, 20): 3, (1_000_000, 20): 5, (200_000, 100): 4}


def _build_peers(x: np.ndarray, y: np.ndarray) -> dict[str, Peer]:
    design = sm.add_constant(x)

    def fit_scikit_learn(tolerance: float) -> np.ndarray:
        model = LogisticRegression(alpha=0, solver="newton-cholesky", tol=tolerance).fit(x, y)
        return np.append(model.intercept_, model.coef_)

    def fit_statsmodels(tolerance: float) -> np.ndarray:
        return sm.Logit(y, design).fit(disp=False, tol=tolerance).params

    return {"scikit-learn": fit_scikit_learn, "statsmodels": fit_statsmodels}


def measure_fits(row_count: int, column_count: int) -> Iterator[TimingRatio]:
    x, y = generate_arrays(row_count, column_count)
    expected = fit_logistic(x, y).coef
    timings = [
        find_fastest_peer(calibrate_peers(_build_peers(x, y), expected)),
        *time_glum("fit", x=x, y=y, expected=expected),
    ]
    peer = min(timings, key=lambda timing: timing[1])
    label, target = f"{row_count:,} x {column_count}", TARGETS[row_count, column_count]
    yield TimingRatio(label, measure_seconds(lambda: fit_logistic(x, y)), *peer, target)
    # Row order does not affect the peers' time, so their measurement is reused.
    x, y = x[np.argsort(y, kind="stable")], np.sort(y)
    yield TimingRatio(
        f"{label}, sorted by outcome", measure_seconds(lambda: fit_logistic(x, y)), *peer, target
    )


def measure_memory(row_count: int, column_count: int) -> Measurement:
    x, y = generate_arrays(row_count, column_count)
    tracemalloc.start()
    fit_logistic(x, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    label = f"Peak extra memory (one copy, its intercept column and scratch), {row_count:,} x {column_count}"
    return Measurement(label, peak / x.nbytes, "x the size of X")


def run_benchmarks() -> Iterator[TimingRatio | Measurement]:
    for shape in TARGETS:
        yield from measure_fits(*shape)
    yield measure_memory(1_000_000, 20)
    yield measure_memory(200_000, 100)
