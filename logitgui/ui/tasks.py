"""Background tasks. The newest request on a channel supersedes older ones, whose results are dropped."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from logitgui.core.messages import InputError
from logitgui.core.progress import Progress, TaskCancelledError
from logitgui.ui.worker_throttle import WorkerThrottle

_MAX_WORKERS = 8


class UserCancelledError(InputError):
    """Passed to a request's `on_failure` when the user presses Cancel."""


@dataclass(eq=False)
class TaskRequest:
    label: str  # Status bar text. If empty, the task is hidden and Cancel ignores it.
    task: Callable[[], Any]
    on_success: Callable[[Any], object]
    on_failure: Callable[[InputError], object]
    progress: Progress
    future: Future[Any] | None = None


class TaskScheduler(QObject):
    """The thread pool shared by all task channels, and the requests that are running."""

    changed = Signal()
    _finished = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: dict[TaskChannel, TaskRequest] = {}
        self._closed = False
        # Automatic collection could free a Qt object on a worker thread, or run during a click.
        self._collector = GarbageCollector()
        self._collector.timer.setParent(self)
        self._throttle = WorkerThrottle(self)
        self.changed.connect(self._on_running_changed)
        self._executor = ThreadPoolExecutor(_MAX_WORKERS, thread_name_prefix="logitgui-task")
        self._finished.connect(self._defer_delivery, Qt.ConnectionType.QueuedConnection)

    def cancel_visible_tasks(self) -> None:
        """Cancel every request that has a label. This is the slot of the Cancel button."""
        for channel, request in list(self.running.items()):
            if request.label and (dropped := channel.cancel_tasks()):
                label = dropped.label[0].lower() + dropped.label[1:]
                dropped.on_failure(UserCancelledError(f"Cancelled: {label}."))

    def shut_down(self) -> None:
        """Cancel everything and wait for the threads."""
        self._closed = True
        self._throttle.set_enabled(False)
        for channel in self.running:
            channel.cancel_tasks()
        self._executor.shutdown()
        self.running.clear()

    def _on_running_changed(self) -> None:
        self._throttle.set_enabled(bool(self.running))
        # A collection would traverse everything that running tasks allocated, possibly millions of strings.
        self._collector.timer.blockSignals(bool(self.running))

    def _start_request(self, channel: TaskChannel, request: TaskRequest) -> None:
        if self._closed:
            return
        self.running[channel] = request
        future = self._executor.submit(request.progress.run_task, partial(_run_task, request.task))
        request.future = future
        future.add_done_callback(lambda finished: self._finished.emit(channel, finished))
        self.changed.emit()

    def _defer_delivery(self, channel: TaskChannel, future: Future[Any]) -> None:
        """Deliver in a later event-loop iteration, so that it does not add to a page's first paint."""
        QTimer.singleShot(0, self, partial(self._deliver_result, channel, future))

    def _deliver_result(self, channel: TaskChannel, future: Future[Any]) -> None:
        if self._closed or channel not in self.running or self.running[channel].future is not future:
            return  # `TaskChannel.await_result` may have delivered it already.
        request = self.running.pop(channel)
        channel._start_pending()
        try:
            if not request.progress.cancelled:
                _invoke_callback(request, future)
        finally:
            self.changed.emit()


def _run_task(task: Callable[[], Any]) -> Any:
    """Run `task`, stripping the traceback of an InputError: the UI thread would have to free its frames."""
    try:
        return task()
    except TaskCancelledError:
        return None
    except InputError as error:
        error.__context__ = None
        raise error.with_traceback(None) from None


def _invoke_callback(request: TaskRequest, future: Future[Any]) -> None:
    error = future.exception()
    if error is None:
        request.on_success(future.result())
    elif isinstance(error, InputError):
        request.on_failure(error)
    elif isinstance(error, MemoryError):
        request.on_failure(InputError("There is not enough memory for that. Use fewer rows or columns."))
    else:
        request.on_failure(InputError("That failed with an unexpected error."))
        raise error


class TaskChannel:
    """Runs one request at a time and queues only the newest.

    A new request cancels the running one. With `interrupt=False` the running one finishes and is delivered
    first, so that results keep arriving during a drag.
    """

    def __init__(self, scheduler: TaskScheduler, *, interrupt: bool = True) -> None:
        self._scheduler = scheduler
        self._interrupt = interrupt
        self._pending: TaskRequest | None = None

    @property
    def is_busy(self) -> bool:
        return self in self._scheduler.running

    def submit_task[T](
        self,
        label: str,
        task: Callable[[], T],
        on_success: Callable[[T], object],
        on_failure: Callable[[InputError], object],
    ) -> None:
        """Run `task`, which must not use Qt, then call `on_success` or `on_failure` on the UI thread."""
        if self._interrupt:
            self.cancel_tasks()
        progress = Progress(throttle=self._scheduler._throttle.yield_to_ui_thread)
        self._pending = TaskRequest(label, task, on_success, on_failure, progress)
        if not self.is_busy:
            self._start_pending()

    def await_result(self, timeout: float) -> None:
        """Wait up to `timeout` seconds for the running request and, if it ends, deliver it synchronously."""
        running = self._scheduler.running.get(self)
        if running and running.future and self._scheduler._throttle.wait_for_future(running.future, timeout):
            self._scheduler._deliver_result(self, running.future)

    def cancel_tasks(self) -> TaskRequest | None:
        """Cancel the running and pending requests, and return the newest one not already cancelled."""
        pending, self._pending = self._pending, None
        running = self._scheduler.running.get(self)
        if running and not running.progress.cancelled:
            running.progress.cancelled = True
            return pending or running
        return pending

    def _start_pending(self) -> None:
        request, self._pending = self._pending, None
        if request:
            self._scheduler._start_request(self, request)
