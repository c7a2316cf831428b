"""Stop work whose caller has left. Long loops call `checkpoint`, which does nothing outside `cancelled_by`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

_signal: ContextVar[Event | None] = ContextVar("cancellation", default=None)


class Cancelled(BaseException):
    """Not an `Exception`, so that no reader takes it for a damaged file."""


def checkpoint() -> None:
    if (signal := _signal.get()) and signal.is_set():
        raise Cancelled


@contextmanager
def cancelled_by(signal: Event | None) -> Iterator[None]:
    """In this thread, `checkpoint` raises once `signal` is set. None shields work that others wait for too."""
    token = _signal.set(signal)
    try:
        yield
    finally:
        _signal.reset(token)
