"""Pause worker threads while the UI thread is lagging.

The UI thread releases the GIL on each return to Qt, hundreds of times per frame, and must reacquire it behind
any worker that is running Python.
"""

import math
import time
from concurrent.futures import Future, wait
from typing import Any

from PySide6.QtCore import QObject, QTimer

_TICK_MS = 4
_MIN_LAG_SECONDS = 0.012
_MAX_LAG_SECONDS = 0.25  # Beyond this, the UI thread may itself be waiting for a task.


class WorkerThrottle(QObject):
    """Detects UI lag from the age of the last tick of a timer on the UI thread."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._last_tick = -math.inf
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._record_tick)

    def set_enabled(self, enabled: bool) -> None:
        """Start or stop the timer. Enable it only while tasks run, so that an idle window uses no CPU."""
        if not enabled:
            self._timer.stop()
            self._last_tick = -math.inf
        elif not self._timer.isActive():
            self._timer.start()
            self._record_tick()

    def yield_to_ui_thread(self) -> None:
        """Block the calling worker thread while the last UI timer tick is between 12 ms and 250 ms old."""
        while _MIN_LAG_SECONDS < time.perf_counter() - self._last_tick < _MAX_LAG_SECONDS:
            time.sleep(_TICK_MS / 1000)

    def wait_for_future(self, future: Future[Any], timeout: float) -> bool:
        """Wait up to `timeout` seconds with throttling off, and return whether `future` finished."""
        last_tick, self._last_tick = self._last_tick, -math.inf
        is_done = bool(wait([future], timeout).done)
        self._last_tick = last_tick
        return is_done

    def _record_tick(self) -> None:
        self._last_tick = time.perf_counter()
