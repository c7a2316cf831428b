"""Every setting of the garbage collector, the allocator and the interpreter. The library itself changes none."""

import atexit
import ctypes
import gc
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_GLIBC = ctypes.CDLL(None) if sys.platform == "linux" and platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def tune_for_a_command() -> None:
    """What is imported lasts as long as the command. Searching it for garbage would add a fifth to a short run."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def tune_for_a_server() -> None:
    # A full collection over the imported modules would stall every request in flight.
    gc.freeze()
    # While a job runs, the event loop waits this long for the interpreter after each system call. The wait starts
    # again whenever the job lets go for a moment, so it must be shorter than the gap between a workbook's writes.
    sys.setswitchinterval(0.0001)
    if _GLIBC:  # left alone, it keeps a heap for each thread, and gives back arrays only to ask for them again
        for parameter, value in ((_M_ARENA_MAX, 1), (_M_MMAP_THRESHOLD, 2**22), (_M_TRIM_THRESHOLD, 2**25)):
            _GLIBC.mallopt(parameter, value)


@contextmanager
def without_full_collections() -> Iterator[None]:
    """Each would walk every cell of a large workbook, and stop the event loop for as long."""
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, 2**30)
    try:
        yield
    finally:
        gc.set_threshold(young, middle, old)


def give_back_memory() -> None:
    """Return to the system what finished jobs have left behind."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
