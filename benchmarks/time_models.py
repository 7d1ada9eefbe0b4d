"""Softmax, the cross-validated lasso path, term tests and Firth's fit."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import statsmodels.api as sm
from firthmodels import FirthLogisticRegression, detect_separation
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV

from benchmarks.glum_process import time_glum
from benchmarks.harness import TimingRatio, find_fastest_peer, measure_seconds
from benchmarks.peers import Peer, calibrate_peers, generate_arrays
from logitgui.stats.fitting import fit_model
from logitgui.stats.inference.intervals import compute_drop_tests, compute_profile_inference
from logitgui.stats.options import FitMethod, Link, Penalty
from logitgui.stats.solver.path import select_c
from logitgui.stats.solver.training_data import TrainingData
from logitgui.stats.splits import iterate_folds

COLUMN_COUNT = 10
TARGET_SPEED_UP = 2
_MAX_CHECKED_ROWS = 1_000  # The peer's check for separation is a linear programme on every row.


def measure_softmax(row_count: int) -> TimingRatio:
    x, y = generate_arrays(row_count, COLUMN_COUNT, class_count=4)

    def run_logitgui() -> np.ndarray:
        return fit_model(TrainingData(x, y, class_count=4)).coef

    def build_scikit_learn_peer(solver: str) -> Peer:
        def fit_peer(tolerance: float) -> np.ndarray:
            model = LogisticRegression(alpha=0, solver=solver, tol=tolerance, max_iter=1000).fit(x, y)
            coef = np.column_stack((model.intercept_, model.coef_))
            return coef[1:] - coef[0]

        return fit_peer

    peers = {
        f"scikit-learn ({solver})": build_scikit_learn_peer(solver) for solver in ("newton-cholesky", "lbfgs")
    }
    peer = find_fastest_peer(calibrate_peers(peers, run_logitgui(), max_error=1e-5))
    return TimingRatio(
        f"Softmax, 4 classes, {row_count:,} x {COLUMN_COUNT}",
        measure_seconds(run_logitgui),
        *peer,
        TARGET_SPEED_UP,
    )


def measure_lasso_path(row_count: int) -> TimingRatio:
    """Time the path with the same C values and folds for all. The peers keep their default tolerances."""
    x, y = generate_arrays(row_count, COLUMN_COUNT)
    selection = select_c(TrainingData(x, y), Link.LOGIT, 1)
    fold_masks = np.array(list(iterate_folds(y, None, selection.fold_count)))
    splits = [tuple(map(np.flatnonzero, masks)) for masks in fold_masks]

    def run_logitgui() -> object:
        data = TrainingData(x, y)
        return fit_model(data, penalty=Penalty(select_c(data, Link.LOGIT, 1).c, 1))

    scikit_learn = LogisticRegressionCV(
        alphas=1 / selection.candidates,
        l1_ratios=(1,),
        solver="newton-cd-gram",
        cv=splits,
        scoring="neg_log_loss",
        use_legacy_attributes=False,
    )
    alphas = 1 / (selection.candidates * len(splits[0][0]))
    timings = time_glum("lasso_path", x=x, y=y, alphas=alphas, fold_masks=fold_masks)
    timings.append(find_fastest_peer({"scikit-learn": lambda: scikit_learn.fit(x, y)}))
    peer = min(timings, key=lambda timing: timing[1])
    return TimingRatio(
        f"Cross-validated lasso path, {row_count:,} x {COLUMN_COUNT}",
        measure_seconds(run_logitgui),
        *peer,
        TARGET_SPEED_UP,
    )


def measure_term_tests(row_count: int) -> TimingRatio:
    x, y = generate_arrays(row_count, COLUMN_COUNT)
    design = sm.add_constant(x)

    def run_logitgui() -> np.ndarray:
        data = TrainingData(x, y)
        tests = compute_drop_tests(data, fit_model(data), [([column], ()) for column in range(COLUMN_COUNT)])
        return np.array([test.chi_square for test in tests])

    def run_statsmodels(tolerance: float) -> np.ndarray:
        def fit_columns(columns: np.ndarray, start: np.ndarray | None) -> Any:
            return sm.Logit(y, columns).fit(start, disp=False, tol=tolerance)

        full_fit = fit_columns(design, None)
        reduced_fits = (
            fit_columns(np.delete(design, column, axis=1), np.delete(full_fit.params, column))
            for column in range(1, COLUMN_COUNT + 1)
        )
        return np.array([2 * (full_fit.llf - reduced_fit.llf) for reduced_fit in reduced_fits])

    peer = find_fastest_peer(calibrate_peers({"statsmodels": run_statsmodels}, run_logitgui()))
    return TimingRatio(
        f"Fit and term tests, {row_count:,} x {COLUMN_COUNT}",
        measure_seconds(run_logitgui),
        *peer,
        TARGET_SPEED_UP,
    )


def measure_firth(row_count: int, is_separated: bool) -> Iterator[TimingRatio]:
    """Time Firth's fit.

    logitgui's time includes the separation check, which is a separate call for the peer.
    """
    x, y = generate_arrays(row_count, COLUMN_COUNT)
    if is_separated:
        x[:, 0] = (np.arange(row_count) % 50 == 0) & (y == 0)

    def run_logitgui() -> np.ndarray:
        return fit_model(TrainingData(x, y), method=FitMethod.FIRTH).coef

    def run_firthmodels(tolerance: float) -> np.ndarray:
        model = FirthLogisticRegression(gtol=tolerance, xtol=tolerance, max_iter=100).fit(x, y)
        return np.append(model.intercept_, model.coef_)

    name, peer_seconds = find_fastest_peer(calibrate_peers({"firthmodels": run_firthmodels}, run_logitgui()))
    label = f"Firth, {row_count:,} x {COLUMN_COUNT}" + ", a level with no events" * is_separated
    seconds = measure_seconds(run_logitgui)
    is_incomparable = is_separated and row_count <= _MAX_CHECKED_ROWS
    yield TimingRatio(
        label, seconds, f"{name}, fit alone", peer_seconds, None if is_incomparable else TARGET_SPEED_UP
    )
    if is_incomparable:
        check_seconds = measure_seconds(lambda: detect_separation(x, y))
        yield TimingRatio(
            "The same", seconds, f"{name}, fit and check", peer_seconds + check_seconds, TARGET_SPEED_UP
        )


def measure_firth_intervals(row_count: int) -> TimingRatio:
    """Time Firth's fit with profile intervals and p-values, as the Fit tab shows it."""
    x, y = generate_arrays(row_count, COLUMN_COUNT)

    def run_logitgui() -> np.ndarray:
        data = TrainingData(x, y)
        return np.column_stack(compute_profile_inference(data, fit_model(data, method=FitMethod.FIRTH)))

    def run_firthmodels(tolerance: float) -> np.ndarray:
        model = FirthLogisticRegression(gtol=tolerance, xtol=tolerance).fit(x, y).lrt()
        results = np.column_stack((model.conf_int(method="pl", tol=tolerance), model.lrt_pvalues_))
        return np.roll(results, 1, axis=0)  # Its intercept comes last.

    peer = find_fastest_peer(
        calibrate_peers({"firthmodels": run_firthmodels}, run_logitgui(), max_error=1e-4)
    )
    return TimingRatio(
        f"Firth with profile intervals and p-values, {row_count:,} x {COLUMN_COUNT}",
        measure_seconds(run_logitgui),
        *peer,
        TARGET_SPEED_UP,
    )


def run_benchmarks() -> Iterator[TimingRatio]:
    for row_count in (1_000, 200_000):
        yield measure_softmax(row_count)
        yield measure_lasso_path(row_count)
        yield measure_term_tests(row_count)
        yield from measure_firth(row_count, is_separated=False)
        yield from measure_firth(row_count, is_separated=True)
        yield measure_firth_intervals(row_count)
