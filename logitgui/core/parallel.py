"""One thread pool for array work. NumPy releases the GIL, so threads scale without copying data."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ContextDecorator
from contextvars import copy_context
from functools import cache
from typing import Any

lazy from threadpoolctl import ThreadpoolController

from logitgui.core.progress import check_cancelled

# Passes over a table are bound by memory, so more threads than this only contend.
_MAX_THREADS = 8
_core_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
THREAD_COUNT = min(_core_count or 1, _MAX_THREADS)

_pool = ThreadPoolExecutor(THREAD_COUNT, thread_name_prefix="logitgui-array")
_thread_state = threading.local()


@cache
def _get_blas_controllers() -> Any:
    return ThreadpoolController().select(user_api="blas").lib_controllers


class _SingleBlasThread(ContextDecorator):
    """Limits BLAS to one thread while any caller is inside the context.

    BLAS threads compete with the pool for cores, and busy-wait long after a matrix product.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._caller_count = 0
        self._saved_thread_counts: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            if not self._caller_count:
                self._saved_thread_counts = [library.get_num_threads() for library in _get_blas_controllers()]
                for library in _get_blas_controllers():
                    library.set_num_threads(1)
            self._caller_count += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._caller_count -= 1
            if not self._caller_count:
                libraries = _get_blas_controllers()
                for library, thread_count in zip(libraries, self._saved_thread_counts, strict=True):
                    library.set_num_threads(thread_count)


single_blas_thread = _SingleBlasThread()


def parallel_map[T, R](
    function: Callable[[T], R], items: Sequence[T], thread_count: int = THREAD_COUNT
) -> list[R]:
    """Apply `function` to `items` on up to `thread_count` threads, preserving order.

    Cancellation is polled between items. The calling thread also processes items, and nested calls run
    serially, so nested and concurrent callers cannot starve each other.
    """
    results: list[Any] = [None] * len(items)
    pending_indices = iter(range(len(items)))

    def process_items() -> None:
        for index in pending_indices:
            check_cancelled()
            results[index] = function(items[index])

    def run_worker() -> None:
        _thread_state.is_in_map = True
        try:
            process_items()
        finally:
            _thread_state.is_in_map = False
            for _ in pending_indices:  # After a failure, leave nothing for the other threads.
                pass

    if len(items) < 2 or getattr(_thread_state, "is_in_map", False):
        process_items()
        return results
    with single_blas_thread:
        worker_count = min(thread_count, len(items))
        futures = [_pool.submit(copy_context().run, run_worker) for _ in range(worker_count - 1)]
        try:
            run_worker()
        finally:
            futures = [future for future in futures if not future.cancel()]
            wait(futures)
    while futures:
        futures.pop().result()  # A failure that stayed in this frame would keep the data alive in a cycle.
    return results
