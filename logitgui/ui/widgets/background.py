"""Run a widget's work off the UI thread, and report a failure."""

from collections.abc import Callable
from functools import partial
from typing import cast

from PySide6.QtWidgets import QWidget

from logitgui.ui.tasks import TaskChannel, TaskScheduler
from logitgui.ui.widgets.dialogs import show_failure


def run_in_background[T](
    widget: QWidget, label: str, task: Callable[[], T], on_success: Callable[[T], object]
) -> None:
    """Run `task` on a new task channel of the window of `widget`, so that no later request cancels it."""
    window = widget.window()
    scheduler = cast(TaskScheduler, window.findChild(TaskScheduler))
    TaskChannel(scheduler).submit_task(label, task, on_success, partial(show_failure, window))
