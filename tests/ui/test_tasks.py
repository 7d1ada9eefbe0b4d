"""Background tasks. Events control the order of operations across threads."""

import threading
import time
import weakref

from logitgui.core.messages import InputError
from logitgui.core.progress import TaskCancelledError, check_cancelled, throttle_task
from logitgui.ui import worker_throttle
from logitgui.ui.tasks import TaskChannel, UserCancelledError
from logitgui.ui.worker_throttle import WorkerThrottle


class ReferenceCycle:
    """Only the garbage collector can free it."""

    def __init__(self):
        self.itself = self


def create_gated_task(gate, result):
    def wait_and_return():
        assert gate.wait(30)
        return result

    return wait_and_return


def test_only_the_newest_request_is_delivered(app):
    channel, gate, delivered = TaskChannel(app.workspace.scheduler), threading.Event(), []
    for name in ("first", "second", "third"):
        channel.submit_task("Working", create_gated_task(gate, name), delivered.append, delivered.append)
    gate.set()
    app.wait_until_idle()
    assert delivered == ["third"]


def test_without_interruption_the_running_request_finishes_first(app):
    channel, gate, delivered = TaskChannel(app.workspace.scheduler, interrupt=False), threading.Event(), []
    for name in ("first", "second", "third"):
        channel.submit_task("", create_gated_task(gate, name), delivered.append, delivered.append)
    gate.set()
    app.wait_until_idle()
    assert delivered == ["first", "third"]


def test_results_and_errors_arrive_on_the_ui_thread(app):
    def raise_input_error():
        raise InputError("No.")

    delivered = []
    for task in (threading.current_thread, raise_input_error):
        TaskChannel(app.workspace.scheduler).submit_task(
            "", task, *[lambda _: delivered.append(threading.current_thread())] * 2
        )
    app.wait_until_idle()
    assert delivered == [threading.main_thread()] * 2


def run_forever():
    while True:
        check_cancelled(0.5)


def test_the_status_bar_shows_slow_work_and_cancels_it(app):
    delivered = []
    TaskChannel(app.workspace.scheduler).submit_task(
        "Looping", run_forever, delivered.append, delivered.append
    )
    app.wait_until(lambda: "Looping…" in app.get_text())
    app.click_button("Cancel")
    assert [type(item) for item in delivered] == [UserCancelledError]
    assert "Looping…" not in app.get_text()


def test_closing_waits_for_running_work(app):
    TaskChannel(app.workspace.scheduler).submit_task("Looping", run_forever, print, print)
    app.close_window()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("logitgui-task")]


def test_garbage_is_collected_on_the_ui_thread(app):
    freed_on = []

    def allocate_cycles():
        weakref.finalize(ReferenceCycle(), lambda: freed_on.append(threading.current_thread()))
        for _ in range(10_000):  # Enough to trigger Python's own collector.
            ReferenceCycle()

    TaskChannel(app.workspace.scheduler).submit_task("", allocate_cycles, print, print)
    app.wait_until(lambda: freed_on)
    assert freed_on == [threading.main_thread()]


def test_a_result_is_freed_once_it_is_shown(app):
    references = []
    TaskChannel(app.workspace.scheduler).submit_task(
        "", set, lambda result: references.append(weakref.ref(result)), print
    )
    app.wait_until_idle()
    assert [item() for item in references] == [None]


def test_objects_of_a_failed_task_are_freed_on_its_own_thread(app):
    freed_on, errors = [], []

    def raise_input_error():
        allocated = set()
        weakref.finalize(allocated, lambda: freed_on.append(threading.current_thread()))
        try:
            allocated.pop()
        except KeyError:
            raise InputError("Empty.") from None

    TaskChannel(app.workspace.scheduler).submit_task("", raise_input_error, print, errors.append)
    app.wait_until_idle()
    assert list(map(str, errors)) == ["Empty."]
    assert [thread is threading.main_thread() for thread in freed_on] == [False]


def wait_for_ui_lag(app):
    """Block without processing events until the last UI tick is old enough to throttle a worker."""
    throttle = app.workspace.scheduler._throttle
    while time.perf_counter() - throttle._last_tick <= worker_throttle._MIN_LAG_SECONDS:
        time.sleep(0.001)


def start_task_during_ui_lag(app):
    """Return an event that a task sets after a checkpoint that it reaches while the UI thread is blocked."""
    gate, passed = threading.Event(), threading.Event()
    TaskChannel(app.workspace.scheduler).submit_task(
        "", lambda: (gate.wait(30), check_cancelled(), passed.set()), id, print
    )
    wait_for_ui_lag(app)
    gate.set()
    return passed


def test_a_task_is_throttled_while_the_ui_thread_lags(app, monkeypatch):
    monkeypatch.setattr("logitgui.ui.worker_throttle._MAX_LAG_SECONDS", 30)
    passed = start_task_during_ui_lag(app)
    assert not passed.wait(0.1)
    app.wait_until_idle(10)
    assert passed.is_set()


def test_a_task_awaited_by_a_late_frame_is_not_throttled(app, monkeypatch):
    monkeypatch.setattr("logitgui.ui.worker_throttle._MAX_LAG_SECONDS", 60)
    channel, delivered = TaskChannel(app.workspace.scheduler), []
    gate, wait = threading.Event(), worker_throttle.wait
    # The task reaches its checkpoint only once the lagging UI thread has begun to wait for it.
    monkeypatch.setattr(worker_throttle, "wait", lambda *args: (gate.set(), wait(*args))[1])
    channel.submit_task("", lambda: (gate.wait(30), check_cancelled()), delivered.append, print)
    wait_for_ui_lag(app)
    channel.await_result(10)
    assert len(delivered) == 1


def test_throttling_ends_if_the_ui_thread_blocks_on_the_task(app):
    assert start_task_during_ui_lag(app).wait(30)


def test_objects_of_a_cancelled_task_can_yield_to_the_ui_thread_when_freed(app, monkeypatch):
    def raise_cancelled():
        allocated = set()
        weakref.finalize(allocated, throttle_task)
        raise TaskCancelledError

    threads = []
    monkeypatch.setattr(
        WorkerThrottle, "yield_to_ui_thread", lambda _: threads.append(threading.current_thread())
    )
    TaskChannel(app.workspace.scheduler).submit_task("", raise_cancelled, id, print)
    app.wait_until_idle()
    assert [thread is threading.main_thread() for thread in threads] == [False]
