"""Progress and cancellation for long work, without passing a handle through every function."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass

_CHUNK_SIZE = 20_000


class TaskCancelledError(Exception):
    """Raised at a checkpoint after the task is cancelled."""


@dataclass
class Progress:
    """State shared by a task, which writes `fraction`, and its owner, which sets `cancelled`."""

    fraction: float | None = None
    cancelled: bool = False
    explanation: str = ""  # Why the task is slow.
    on_explanation: Callable[[str], object] = lambda _: None
    throttle: Callable[[], None] = lambda: None  # Called at checkpoints; may block the task briefly.

    def run_task[T](self, task: Callable[[], T]) -> T:
        """Call `task` with this object as the current progress, and return its result."""
        token = _current_progress.set(self)
        try:
            return task()
        finally:
            _current_progress.reset(token)


_current_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)


def check_cancelled(fraction: float | None = None) -> None:
    """Raise TaskCancelledError if the current task is cancelled; otherwise record `fraction` as its progress.

    The task's `throttle` callback runs first and may block.
    """
    progress = _current_progress.get()
    if progress is None:
        return
    progress.throttle()
    if progress.cancelled:
        raise TaskCancelledError
    if fraction is not None:
        progress.fraction = fraction


def explain_slow_task(explanation: str) -> None:
    """Tell the owner of the current task why it will take long."""
    if (progress := _current_progress.get()) and explanation != progress.explanation:
        progress.explanation = explanation
        progress.on_explanation(explanation)


def throttle_task() -> None:
    """Run the current task's `throttle` callback without checking for cancellation."""
    if progress := _current_progress.get():
        progress.throttle()


def iterate_with_progress[T](items: Sequence[T]) -> Iterator[T]:
    """Yield `items`, reporting progress and checking for cancellation before each item."""
    for index, item in enumerate(items):
        check_cancelled(index / len(items))
        yield item


def iterate_chunks[T](items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Yield slices of `items`, checking for cancellation between them, so no call holds the GIL for long."""
    for start in range(0, len(items), _CHUNK_SIZE):
        check_cancelled()
        yield items[start : start + _CHUNK_SIZE]
