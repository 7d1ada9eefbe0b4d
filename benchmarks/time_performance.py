"""Validation, the threshold and prediction."""

import statistics
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import statsmodels.api as sm
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks.harness import FRAME_MS, Measurement, TimingRatio, find_fastest_peer, measure_seconds
from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.prediction import predict_rows
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.validation import run_cross_validation
from logitgui.data.dataset import Dataset
from logitgui.data.table import NumericColumn, Table
from logitgui.project.fit import FitState
from logitgui.stats.metrics.ranking import rank_cases
from logitgui.ui.app import create_window
from logitgui.ui.fit.performance.plot import ThresholdPlot
from tests.driver import Driver

_COLUMN_COUNT = 20
_FOLD_COUNT = 10
_SPEC = ModelSpec("y")
_SOLVERS = ("lbfgs", "newton-cholesky", "newton-cg")
_MAX_PROBABILITY_ERROR = 1e-4


def _generate_dataset(row_count: int) -> tuple[np.ndarray, np.ndarray, Dataset]:
    """Generate standard normal columns, on which scikit-learn converges fastest and needs no scaler."""
    generator = np.random.default_rng(5)
    x = generator.normal(size=(row_count, _COLUMN_COUNT))
    y = (generator.logistic(size=row_count) < x @ generator.normal(size=_COLUMN_COUNT) / 3 - 0.5).astype(int)
    columns = [NumericColumn(f"x{index}", column.copy()) for index, column in enumerate(x.T)]
    return x, y, Dataset(Table((*columns, NumericColumn("y", y.astype(float)))), "synthetic")


def _calibrate_solver(solver: str, x: np.ndarray, y: np.ndarray, expected: np.ndarray) -> LogisticRegression:
    """Return `solver` at the loosest tolerance that reproduces the `expected` probabilities."""
    models = (LogisticRegression(alpha=0, solver=solver, tol=10.0**-digits) for digits in range(4, 10))
    return next(
        model
        for model in models
        if abs(model.fit(x, y).predict_proba(x)[:, 1] - expected).max() < _MAX_PROBABILITY_ERROR
    )


def _measure_cross_validation(row_count: int) -> TimingRatio:
    x, y, dataset = _generate_dataset(row_count)
    analysis = run_analysis(dataset, _SPEC)
    models = {
        name: _calibrate_solver(name, x, y, analysis.fit.predict_probabilities(x)[:, 1]) for name in _SOLVERS
    }
    folds = StratifiedKFold(_FOLD_COUNT, shuffle=True, random_state=0)
    peers = {
        f"cross_val_predict ({name})": partial(
            cross_val_predict, model, x, y, cv=folds, method="predict_proba"
        )
        for name, model in models.items()
    }

    def run_logitgui() -> None:
        analysis.cache.clear()
        run_cross_validation(analysis, _FOLD_COUNT)

    return TimingRatio(
        f"10-fold cross-validation, {row_count:,} x {_COLUMN_COUNT}",
        measure_seconds(run_logitgui),
        *find_fastest_peer(peers),
        4,
    )


def _measure_auc(p: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> TimingRatio:
    label = f"AUC with its interval, {len(y):,} {'' if weights is None else 'weighted '}rows"
    peer_seconds = measure_seconds(lambda: roc_auc_score(y, p, sample_weight=weights))
    return TimingRatio(
        label,
        measure_seconds(lambda: rank_cases(p, y == 1, weights).compute_auc()),
        "roc_auc_score, no interval",
        peer_seconds,
        1,
    )


def _measure_scoring(x: np.ndarray, y: np.ndarray, dataset: Dataset) -> TimingRatio:
    analysis, design = run_analysis(dataset, _SPEC), sm.add_constant(x)
    subset = y[:5000], design[:5000]  # The peers' prediction time does not depend on their training rows.
    models = {"Logit": sm.Logit(*subset).fit(disp=0), "GLM": sm.GLM(*subset, sm.families.Binomial()).fit()}
    peers = {
        f"{name}.get_prediction": lambda model=model: model.get_prediction(design).conf_int()
        for name, model in models.items()
    }
    seconds = measure_seconds(lambda: predict_rows(analysis, dataset))
    return TimingRatio(f"Score {len(y):,} loaded rows with intervals", seconds, *find_fastest_peer(peers), 2)


def _measure_drag_ms(plot: ThresholdPlot) -> float:
    """Return the median milliseconds from a mouse move until the window is repainted."""
    viewport, times = plot.viewport(), []
    path = [
        QPoint(round(plot.width() * fraction), plot.height() // 3) for fraction in np.linspace(0.3, 0.9, 60)
    ]
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=path[0])
    for point in path[1:]:
        start = time.perf_counter()
        QTest.mouseMove(viewport, point)
        QApplication.processEvents()
        QApplication.processEvents()
        times.append(time.perf_counter() - start)
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=path[-1])
    return 1000 * statistics.median(times)


def _measure_frames(dataset: Dataset) -> Iterator[Measurement]:
    application = QApplication([])
    driver = Driver(create_window())
    driver.workspace.fit.set_state("Open", FitState(dataset, _SPEC))
    driver.open_page("Fit")
    driver.open_page("Performance")
    for view in ("ROC and calibration", "Precision and lift", "Probabilities", "Pay-offs"):
        driver.click_button(f"View: {view}")
        if view == "Pay-offs":
            driver.type_text("True positive", "1")
            driver.type_text("False positive", "-1")
        label = f"Drag the threshold, {dataset.table.row_count:,} rows: {view}"
        yield Measurement(label, _measure_drag_ms(driver.find_widgets(ThresholdPlot)[0]), "ms", FRAME_MS)
    driver.close_window()
    application.processEvents()


def run_benchmarks() -> Iterator[TimingRatio | Measurement]:
    yield _measure_cross_validation(1000)
    yield _measure_cross_validation(200_000)
    x, y, dataset = _generate_dataset(1_000_000)
    p = run_analysis(dataset, _SPEC).fit.predict_probabilities(x)[:, 1]
    yield _measure_auc(p[:1000], y[:1000])
    yield _measure_auc(p, y)
    yield _measure_auc(p, y, 1.0 + np.arange(len(y)) % 5)
    yield _measure_scoring(x, y, dataset)
    yield from _measure_frames(dataset)
