"""How long the UI thread is blocked, with a million rows open."""

import gc
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest

from benchmarks.harness import Measurement
from benchmarks.synthetic_data import generate_csv
from benchmarks.ui_blocking import MAX_BLOCK_MS, iterate_views, measure_ui_blocking, run_in_new_process
from logitgui.analysis.playground.presets import PresetConfig, generate_points
from logitgui.analysis.spec import ModelSpec
from logitgui.data.dataset import ReadOptions
from logitgui.project.fit import FitState
from logitgui.project.playground import PlaygroundState
from logitgui.stats.options import FitMethod
from logitgui.ui import theme
from logitgui.ui.playground.canvas import Canvas
from logitgui.ui.widgets.pages import Pages
from logitgui.ui.window import MainWindow
from tests.driver import Driver
from tests.random_user import RandomUser

_ROUND_COUNT, _ACTIONS_PER_ROUND = 100, 10


def _measure_cancel_ms(window: MainWindow, after_ms: int, **settings: object) -> float:
    window.workspace.fit.bind_child("spec").edit_fields("Change", **settings)
    loop = QEventLoop()
    QTimer.singleShot(after_ms, loop.quit)
    loop.exec()
    return measure_ui_blocking(window, window.workspace.scheduler.cancel_visible_tasks)[1]


def _measure_action(window: MainWindow, name: str, action: Callable[[], object]) -> Measurement:
    block_ms, total_ms = measure_ui_blocking(window, action)
    return Measurement(f"{name} (done in {total_ms:,.0f} ms)", block_ms, "ms", MAX_BLOCK_MS)


def _measure_common_actions(window: MainWindow, path: Path) -> Iterator[Measurement]:
    measure_action = partial(_measure_action, window)
    plot = window.findChildren(Canvas)[0]
    yield measure_action("Copy the Playground's picture", plot.copy_to_clipboard)
    yield measure_action("Save it as PNG", partial(plot.save_image, path.with_suffix(".png")))
    for tab in ("Odds", "Winnings", "Fit"):
        yield measure_action(f"First opening of {tab}", partial(window.tabs.show_page, tab))
    yield measure_action("Open the file", partial(window.open_file, path))
    yield measure_action(
        "Choose the outcome",
        partial(window.workspace.fit.bind_child("spec").edit_fields, "Change", outcome="y"),
    )
    for name, action in iterate_views(window, "Fit"):
        yield measure_action(name, action)
    yield measure_action("A full garbage collection, with every page built", gc.collect)
    yield measure_action("Change the theme, with every page built", partial(theme.apply_theme, theme.DARK))
    yield measure_action(
        "Switch to a tab that was hidden during the change", partial(window.tabs.show_page, "Playground")
    )
    window.tabs.show_page("Fit")
    slow_settings = [
        {"degree": 2},
        {"degree": 1, "method": FitMethod.LASSO, "c": None},
        {"method": FitMethod.FIRTH},
    ]
    cancel_ms = max(_measure_cancel_ms(window, 400, **settings) for settings in slow_settings)
    yield Measurement("Cancel in a fit: the slowest of degree 2, lasso and Firth", cancel_ms, "ms", 500)


def _measure_worst_case_actions(window: MainWindow, path: Path) -> Iterator[Measurement]:
    driver, preset_settings = Driver(window), PresetConfig(point_count=20_000)
    plot = window.findChildren(Canvas)[0]
    window.workspace.playground.set_state(
        "Open", PlaygroundState(generate_points(preset_settings), preset_settings)
    )
    driver.click_button("Fit it yourself")
    yield _measure_action(window, "Copy a picture of 20,000 points", plot.copy_to_clipboard)
    yield _measure_action(window, "Save it as SVG", partial(plot.save_image, path.with_suffix(".svg")))
    measure_ui_blocking(window, partial(window.open_file, path))
    window.workspace.fit.bind_child("spec").edit_fields("Change", outcome="y")
    driver.wait_until_idle()
    for tab in ("Odds", "Winnings"):
        driver.open_page("Fit")
        driver.open_page("Predict")
        yield _measure_action(
            window, f"Send to {tab}, not yet opened", driver.find_widget(f"Send to {tab}").click
        )
    for name, options in {
        "Read again in another encoding": ReadOptions(encoding="cp1252"),
        "Read again in an encoding that fails": ReadOptions(encoding="utf-16-le"),
        "Read again as one column of a million different texts": ReadOptions(separator=";"),
    }.items():
        yield _measure_action(window, name, partial(window.loader.reread_data, options))
    driver.open_page("Data")
    yield _measure_action(
        window, "Sort by it", partial(QTest.keyClick, driver.find_widget("Sort"), Qt.Key.Key_Down)
    )


def _measure_random_actions(window: MainWindow, path: Path) -> Iterator[Measurement]:
    """Each round starts on a page of the Fit tab. Work that takes seconds is cancelled."""
    user, fit = RandomUser(Driver(window), 0, path.parent, path), window.workspace.fit
    measure_ui_blocking(window, partial(window.open_file, path))
    initial_state = FitState(fit.state.dataset, ModelSpec("y"))
    block_times = []
    for _ in range(_ROUND_COUNT):
        measure_ui_blocking(window, partial(fit.set_state, "Start again", initial_state))
        measure_ui_blocking(window, partial(window.tabs.show_page, "Fit"))
        tab_bar = window.tabs.get_page("Fit").findChild(Pages).bar
        measure_ui_blocking(window, partial(tab_bar.setCurrentIndex, user.random.randrange(tab_bar.count())))
        for _ in range(_ACTIONS_PER_ROUND):
            block_times.append((measure_ui_blocking(window, user.plan_next_action())[0], user.log[-1]))
    block_ms, action = max(block_times)
    yield Measurement(
        f"The worst of {len(block_times):,} random actions ({action})", block_ms, "ms", MAX_BLOCK_MS
    )


def run_benchmarks() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as directory:
        path = generate_csv(Path(directory), 1_000_000)
        yield from run_in_new_process(_measure_common_actions, path)
        yield from run_in_new_process(_measure_worst_case_actions, path)
        yield from run_in_new_process(_measure_random_actions, path)
