"""Split long work on the UI thread across event-loop iterations."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


def create_deferred_timer(owner: QObject, action: Callable[[], object]) -> QTimer:
    """Create a timer whose `start` runs `action` once, after pending input and paint events."""
    timer = QTimer(owner, singleShot=True, interval=0)
    timer.timeout.connect(action)
    return timer
