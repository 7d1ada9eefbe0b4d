"""Report a failed command: one line on standard error, and a conventional exit status."""

import errno
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from logitgui.core.messages import InputError, SuggestedFix

FAILURE = 1
BAD_INPUT = 2
INTERRUPTED = 130  # 128 + SIGINT

_STORAGE_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


def run_command(command: Callable[[], int]) -> int:
    """Return the exit status of `command`. Unexpected exceptions propagate with their traceback."""
    try:
        try:
            return command()
        finally:
            _flush_stdout()
    except BrokenPipeError:  # The consumer, such as head, closed the pipe.
        return 0
    except (Exception, KeyboardInterrupt) as error:
        if (failure := _classify_error(error)) is None:
            raise
    return report_failure(*failure)  # Outside the handler, so that the traceback's frames are freed.


def report_failure(message: str, status: int) -> int:
    """Print `message` on standard error, and return `status`."""
    with suppress(OSError):
        print(f"logitgui: {message}", file=sys.stderr, flush=True)
    return status


def append_fix_flags(text: str, fixes: Sequence[SuggestedFix]) -> str:
    return " ".join([text, *(f"{fix.label} with {fix.flag}." for fix in fixes if fix.flag)])


def _classify_error(error: BaseException) -> tuple[str, int] | None:
    """Return the message and exit status, or None for a bug."""
    causes = [error]  # A library may wrap the cause, as an interrupted import does in ImportError.
    while cause := causes[-1].__context__:
        causes.append(cause)
    if any(isinstance(cause, KeyboardInterrupt) for cause in causes):
        return "Interrupted.", INTERRUPTED
    if isinstance(error, InputError):
        is_resource_error = any(
            isinstance(cause, MemoryError) or (isinstance(cause, OSError) and cause.errno in _STORAGE_ERRNOS)
            for cause in causes
        )
        return append_fix_flags(str(error), error.fixes), FAILURE if is_resource_error else BAD_INPUT
    if isinstance(error, MemoryError):
        return "There is not enough memory. Use fewer rows, predictors or levels.", FAILURE
    if isinstance(error, OSError) and error.errno in _STORAGE_ERRNOS:
        return f"Could not write the output: {error.strerror}.", FAILURE
    return None


def _flush_stdout() -> None:
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        with Path(os.devnull).open("wb") as null:  # Otherwise the flush at exit would fail again.
            os.dup2(null.fileno(), sys.stdout.fileno())
        raise
