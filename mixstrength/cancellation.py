"""How a server keeps control of long work. Outside one, `checkpoint` and `about_to_wait` do nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

_Argument = TypeVar("_Argument")
_Result = TypeVar("_Result")

_signal: ContextVar[Event | None] = ContextVar("cancellation", default=None)
_may_wait = ContextVar("may_wait", default=True)


class Cancelled(BaseException):
    """Not an `Exception`, so that no reader takes it for a damaged file."""


class WouldWaitError(Exception):
    """The call must be made again, on a thread."""


def checkpoint() -> None:
    """Long loops call this, so that they stop once their caller has left."""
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


def about_to_wait() -> None:
    """Comes before slow work whose result is then kept, such as reading a plant's table."""
    if not _may_wait.get():
        raise WouldWaitError


def without_waiting(call: Callable[[_Argument], _Result], argument: _Argument) -> _Result:
    """For an event loop: `about_to_wait` raises inside this call."""
    token = _may_wait.set(False)
    try:
        return call(argument)
    finally:
        _may_wait.reset(token)
