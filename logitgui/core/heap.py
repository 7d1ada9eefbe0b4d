"""Return freed memory to the operating system."""

import ctypes
import sys


def trim_heap() -> None:
    """Release the free pages that glibc keeps in each thread's arena. With another C library, do nothing."""
    if sys.platform == "linux" and (malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        malloc_trim(0)
