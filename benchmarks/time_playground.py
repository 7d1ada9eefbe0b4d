"""Playground: from a mouse event to the finished paint.

A frame ends when the fit of the moved point has been painted in both plots. The peer is a scikit-learn
fit, `predict_proba` on a 500 x 500 grid, and a matplotlib scatter and contour of the same size.
"""

import resource
import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from benchmarks.harness import FRAME_MS, Measurement, TimingRatio, measure_seconds
from logitgui.analysis.playground.point_set import PointSet
from logitgui.analysis.playground.presets import Preset, PresetConfig, generate_points
from logitgui.analysis.playground.settings import BaselineSettings, PlaygroundModel
from logitgui.analysis.playground.viewport import compute_display_positions
from logitgui.analysis.playground.views import ViewState
from logitgui.project.playground import PlaygroundState
from logitgui.ui.app import create_window

_TARGETS = {1000: 6, 10_000: 15, 100_000: 40}
_MIN_FRAME_RATES = {10_000: 60, 100_000: 30}
_MAX_CLICK_CPU_MS = 16
_LEFT = Qt.MouseButton.LeftButton


class DragSession:
    """The real window, with a point held under the mouse."""

    def __init__(self) -> None:
        self.window = create_window()
        self.window.show()
        QTest.qWaitForWindowExposed(self.window)
        self.tab = self.window.tabs.get_page("Playground")
        self._viewport = self.tab.canvas.viewport()
        self._move_counter = count()
        self._drag_origin = QPoint()

    def load_state(self, state: PlaygroundState) -> None:
        QTest.mouseRelease(self._viewport, _LEFT, pos=self._drag_origin)
        self.window.workspace.playground.set_state("Load", state)
        self.wait_until_idle()
        canvas, xy = self.tab.canvas, compute_display_positions(state.point_set)
        x, y = canvas.view.to_pixels(xy[:, np.abs(xy[0] + 2).argmin()])
        self._drag_origin = canvas.view_box.scenePos().toPoint() + QPoint(round(x), round(y))
        QTest.mousePress(self._viewport, _LEFT, pos=self._drag_origin)

    def measure_click_cpu_ms(self, x: float, y: float) -> float:
        """Return the CPU time, over all threads, of a click at (`x`, `y`) on the first screen."""
        QTest.mouseRelease(self._viewport, _LEFT, pos=self._drag_origin)
        self.window.workspace.playground.set_state("Load", PlaygroundState())
        self.wait_until_idle()
        canvas = self.tab.canvas
        pixel = canvas.mapFromScene(canvas.view_box.mapViewToScene(QPointF(x, y)))
        QTest.mouseMove(self._viewport, pixel)
        self.wait_until_idle()
        start = time.process_time()
        for send_event in (QTest.mousePress, QTest.mouseRelease):
            send_event(self._viewport, _LEFT, pos=pixel)
            self.wait_until_idle()
        return 1000 * (time.process_time() - start)

    def move_mouse(self) -> None:
        """Move the mouse one step around a circle, and process the resulting paint events."""
        angle = next(self._move_counter) / 8
        QTest.mouseMove(
            self._viewport, self._drag_origin + QPoint(round(40 * np.cos(angle)), round(40 * np.sin(angle)))
        )
        self._process_paint_events()

    def render_frame(self) -> None:
        self.move_mouse()
        self.wait_until_idle()

    def wait_until_idle(self) -> None:
        while self.window.workspace.scheduler.running:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        self._process_paint_events()

    def _process_paint_events(self) -> None:
        for _ in range(2):  # The scene marks what changed, and then the window repaints it.
            QApplication.processEvents()


def draw_reference_plot(axes: Axes, point_set: PointSet, degree: int) -> None:
    model = make_pipeline(
        PolynomialFeatures(degree, include_bias=False), StandardScaler(), LogisticRegression()
    )
    model = model[-1] if degree == 1 else model
    model.fit(point_set.xy.T, point_set.y)
    xs, ys = np.meshgrid(np.linspace(-5, 5, 500), np.linspace(-3.5, 3.5, 500))
    probabilities = model.predict_proba(np.c_[xs.ravel(), ys.ravel()])[:, 1].reshape(xs.shape)
    axes.clear()
    axes.scatter(*point_set.xy, c=point_set.y)
    axes.contour(xs, ys, probabilities, [0.5])
    axes.figure.canvas.draw()


def _build_state(preset: Preset, point_count: int, degree: int = 1, **changes: object) -> PlaygroundState:
    preset_settings = PresetConfig(preset, point_count)
    return replace(
        PlaygroundState(generate_points(preset_settings), preset_settings, PlaygroundModel(degree)), **changes
    )


def _iterate_worst_cases() -> Iterator[tuple[str, PlaygroundState]]:
    def with_five_classes(state: PlaygroundState) -> PlaygroundState:
        point_set = state.point_set.with_extra_class().with_extra_class()
        y = np.where(
            (point_set.y != 1) & (np.arange(len(point_set)) % 2 == 0), 3 + point_set.y // 2, point_set.y
        )
        return replace(state, point_set=replace(point_set, y=y.astype(np.int8)))

    overlays = BaselineSettings(least_squares=True, neighbors=True, cutoffs=True)
    yield "1,000 points, degree 8", _build_state(Preset.MOONS, 1000, 8)
    yield "10,000 points, degree 8", _build_state(Preset.MOONS, 10_000, 8)
    yield "10,000 separable points", _build_state(Preset.SEPARABLE, 10_000)
    yield "10,000 points, five classes", with_five_classes(_build_state(Preset.THREE_CLASSES, 10_000))
    yield (
        "1,000 points, five classes, degree 8",
        with_five_classes(_build_state(Preset.THREE_CLASSES, 1000, 8)),
    )
    yield (
        "10,000 points, all overlays",
        _build_state(Preset.MOONS, 10_000, 3, baseline_classifiers=overlays, contours=True),
    )
    yield (
        "10,000 points, with the maths",
        _build_state(Preset.OVERLAPPING, 10_000, views=ViewState(show_formulas=True)),
    )
    yield "100,000 points, degree 8", _build_state(Preset.MOONS, 100_000, 8)


def _measure_frame_ms(session: DragSession) -> float:
    """Return the 95th percentile of the milliseconds from a mouse move to its painted fit."""
    times = []
    for _ in range(200):
        start = time.perf_counter()
        session.render_frame()
        times.append(1000 * (time.perf_counter() - start))
    return float(np.percentile(times, 95))


def measure_interaction(session: DragSession) -> Iterator[Measurement]:
    """Measure a click and a drag with the boundary and the sigmoid both showing."""
    positions = np.random.default_rng(0).uniform((-4, -3), (4, 3), (40, 2)).tolist()
    click_ms = statistics.median(session.measure_click_cpu_ms(x, y) for x, y in positions)
    yield Measurement("A click on the first screen", click_ms, "ms of CPU", _MAX_CLICK_CPU_MS)
    for point_count, frame_rate in _MIN_FRAME_RATES.items():
        session.load_state(_build_state(Preset.OVERLAPPING, point_count))
        label = f"Drag among {point_count:,} points, 95th percentile"
        yield Measurement(label, _measure_frame_ms(session), "ms", 1000 / frame_rate)


def _measure_tracking_ms(session: DragSession) -> float:
    """Return the 95th percentile of the milliseconds per move, at 60 moves per second, ignoring the fit."""
    times = []
    for _ in range(60):
        start = time.perf_counter()
        session.move_mouse()
        times.append(1000 * (time.perf_counter() - start))
        time.sleep(max(0, FRAME_MS - times[-1]) / 1000)
    session.wait_until_idle()
    return float(np.percentile(times, 95))


def _measure_idle_cpu_percent(seconds: float = 2) -> float:
    loop, start = QEventLoop(), time.process_time()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()
    return 100 * (time.process_time() - start) / seconds


def _measure_memory_growth_mb(session: DragSession, edit_count: int) -> float:
    """Return the growth of peak memory over `edit_count` edits, in drags of ten moves, excluding the undo
    history.
    """

    def measure_peak_after(move_count: int) -> float:
        for _ in range(move_count // 10):
            session.load_state(PlaygroundState())
            session.window.workspace.document.history.clear()
            for _ in range(10):
                session.render_frame()
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    before = measure_peak_after(500)
    return measure_peak_after(edit_count) - before


def run_benchmarks() -> Iterator[TimingRatio | Measurement]:
    application = QApplication.instance() or QApplication([])
    session = DragSession()
    yield Measurement("Memory growth over 10,000 edits", _measure_memory_growth_mb(session, 10_000), "MB", 10)
    yield Measurement("Idle window", _measure_idle_cpu_percent(), "% of a core", 1)
    yield from measure_interaction(session)
    axes = FigureCanvasAgg(Figure(figsize=(9.5, 4.8))).figure.add_subplot()
    for point_count, target in _TARGETS.items():
        for degree in (1, 3):
            state = _build_state(Preset.MOONS, point_count, degree)
            session.load_state(state)
            seconds = measure_seconds(session.render_frame)
            peer_seconds = measure_seconds(partial(draw_reference_plot, axes, state.point_set, degree))
            yield TimingRatio(
                f"{point_count:,} points, degree {degree}",
                seconds,
                "scikit-learn and matplotlib",
                peer_seconds,
                target,
            )
    for name, state in _iterate_worst_cases():
        session.load_state(state)
        yield Measurement(f"{name}: repaint of the point", _measure_tracking_ms(session), "ms", FRAME_MS)
        yield Measurement(
            f"{name}: repaint of the fit", 1000 * measure_seconds(session.render_frame, 0.5), "ms"
        )
    session.window.workspace.document.history.setClean()
    session.window.close()
    application.processEvents()
