"""Measure how long an action blocks the UI thread."""

import gc
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from multiprocessing import get_context

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.harness import Measurement
from logitgui.ui.app import create_window
from logitgui.ui.widgets.controls import SegmentedControl
from logitgui.ui.widgets.pages import Pages
from logitgui.ui.window import MainWindow

MAX_BLOCK_MS = 100


def measure_ui_blocking(window: MainWindow, action: Callable[[], object]) -> tuple[float, float]:
    """Run `action`. Return, in ms, the longest gap between ticks of a 1 ms timer and the time until all tasks
    finish.
    """
    loop, ticks, idle_tick_count = QEventLoop(), [time.perf_counter()], 0

    def on_tick() -> None:
        nonlocal idle_tick_count
        ticks.append(time.perf_counter())
        idle_tick_count = 0 if window.workspace.scheduler.running else idle_tick_count + 1
        if idle_tick_count > 5:
            loop.quit()

    timer = QTimer(loop, interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(on_tick)
    timer.start()
    QTimer.singleShot(0, action)
    loop.exec()
    timer.stop()
    return 1000 * max(b - a for a, b in pairwise(ticks)), 1000 * (ticks[-1] - ticks[0])


def iterate_views(window: MainWindow, tab: str) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yield the name of each page and view of `tab`, with the action that opens it."""
    for pages in window.tabs.get_page(tab).findChildren(Pages)[:1]:
        for name in map(pages.bar.tabText, range(pages.bar.count())):
            yield name, partial(pages.show_page, name)
            for picker in pages.get_page(name).findChildren(SegmentedControl)[:1]:
                buttons = [
                    button for button in picker.buttons[1:] if button.isEnabled() and button.isVisible()
                ]
                for button in buttons:
                    click = partial(QTest.mouseClick, button, Qt.MouseButton.LeftButton)
                    yield f"{name}: {button.text()}", click


def run_in_new_process(
    scenario: Callable[..., Iterator[Measurement]], *arguments: object
) -> list[Measurement]:
    """Call `scenario(window, *arguments)` in a fresh process, with nothing imported or built beforehand."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_run_in_new_window, scenario, *arguments).result()


def _run_in_new_window(
    scenario: Callable[..., Iterator[Measurement]], *arguments: object
) -> list[Measurement]:
    gc.freeze()  # As the command does.
    application = QApplication([])
    window = create_window()
    window.show()
    application.processEvents()
    measurements = list(scenario(window, *arguments))
    window.workspace.document.history.setClean()
    window.close()
    return measurements
