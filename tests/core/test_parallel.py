import gc
import threading
import weakref
from contextlib import suppress

import pytest

from logitgui.core.parallel import THREAD_COUNT, parallel_map
from logitgui.core.progress import Progress, TaskCancelledError


def test_results_keep_their_order_when_nested():
    assert parallel_map(lambda n: sum(parallel_map(abs, range(n))), range(30)) == [
        n * (n - 1) // 2 for n in range(30)
    ]


def test_a_failure_on_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda n: 1 / (n - 17), range(40))


def test_cancelling_stops_between_items():
    progress, processed = Progress(), []

    def process_item(item):
        processed.append(item)
        progress.cancelled = True

    with pytest.raises(TaskCancelledError):
        progress.run_task(lambda: parallel_map(process_item, range(1000)))
    assert len(processed) < 20


@pytest.mark.skipif(THREAD_COUNT < 2, reason="needs a second thread")
def test_a_failure_on_another_thread_frees_the_data_immediately(qtbot):
    failed, data = threading.Event(), set()
    data_ref = weakref.ref(data)

    def process_item(item):
        if threading.current_thread() is threading.main_thread():
            return failed.wait(30)
        failed.set()
        raise TaskCancelledError

    gc.disable()
    with suppress(TaskCancelledError):
        parallel_map(process_item, [data, data])
    del data
    assert failed.is_set()
    qtbot.waitUntil(lambda: data_ref() is None)  # The worker may still hold a reference.
