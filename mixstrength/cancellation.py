"""How a server keeps control of long work. Outside one, nothing here has any effect.

The library says where it can stop (`checkpoint`) and what it is about to do (`about_to_hold`, `about_to_wait`).
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from threading import Event
from time import thread_time
from typing import TypeVar

_Argument = TypeVar("_Argument")
_Result = TypeVar("_Result")

# What a small job may use: seconds of a processor, and numbers in one array.
_SMALL_CPU_S, _SMALL_NUMBERS = 0.3, 500_000


class Cancelled(BaseException):
    """The caller has left. It is not an `Exception`, so that no reader takes it for a damaged file."""


class Outgrown(BaseException):
    """A job that looked small is not, and must be started again as a large one."""


class WouldWaitError(Exception):
    """The call must be made again, on a thread."""


@dataclass
class _Job:
    signal: Event | None = None
    small_until_s: float = inf  # by `thread_time`


_job: ContextVar[_Job | None] = ContextVar("job", default=None)
_may_wait = ContextVar("may_wait", default=True)


def checkpoint() -> None:
    """Long loops call this, so that they stop once their caller has left, or their job is no longer small."""
    if job := _job.get():
        if job.signal and job.signal.is_set():
            raise Cancelled
        if thread_time() > job.small_until_s:
            raise Outgrown


def about_to_hold(numbers: int) -> None:
    """Comes before work on arrays of this size, where that can be far more than the request's own."""
    if numbers > _SMALL_NUMBERS and (job := _job.get()) and job.small_until_s < inf:
        raise Outgrown


def about_to_wait() -> None:
    """Comes before slow work whose result is then kept, such as reading a plant's table."""
    if not _may_wait.get():
        raise WouldWaitError


@contextmanager
def cancelled_by(signal: Event | None, *, is_small: bool = False) -> Iterator[None]:
    """In this thread, `checkpoint` raises once `signal` is set.

    None shields work that others wait for too. Its time does not count against the job that happens to do it.
    """
    outer, started_s = _job.get(), thread_time()
    token = _job.set(_Job(signal, started_s + _SMALL_CPU_S if is_small else inf))
    try:
        yield
    finally:
        _job.reset(token)
        if outer:
            outer.small_until_s += thread_time() - started_s


def without_waiting(call: Callable[[_Argument], _Result], argument: _Argument) -> _Result:
    """For an event loop: `about_to_wait` raises inside this call."""
    token = _may_wait.set(False)
    try:
        return call(argument)
    finally:
        _may_wait.reset(token)
