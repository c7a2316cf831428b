"""Where the computing is done: single mixes together on the event loop, everything else on a few threads."""

import asyncio
import gc
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from prometheus_client import Counter

from mixstrength.model import Model
from mixstrength.operations.predict import Answer

from .problems import busy

_Result = TypeVar("_Result")
_Waiting = list[tuple[object, "asyncio.Future[Answer | Exception]"]]

_LARGE_BODY_BYTES = 512 * 1024
_MOST_SMALL_JOBS = 128


class Merger:
    """Answers the `/predict` requests that arrive in one pass of the event loop with one vectorised call.

    There is no timer, so a lone request waits for nothing.
    """

    def __init__(self, model: Model, calls: Counter) -> None:
        self._model, self._calls = model, calls
        self._waiting: _Waiting = []

    def submit(self, body: object) -> "asyncio.Future[Answer | Exception]":
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._answer_waiting)
        future = loop.create_future()
        self._waiting.append((body, future))
        return future

    def _answer_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        self._calls.inc()
        for (_, future), result in zip(waiting, self._results([body for body, _ in waiting]), strict=True):
            if not future.cancelled():
                future.set_result(result)

    def _results(self, bodies: list[object]) -> list[Answer | Exception]:
        try:
            return [*self._model.answer_each(bodies)]
        except Exception as error:  # a fault of ours must fail only the request that sets it off
            return [error] if len(bodies) == 1 else [self._results([body])[0] for body in bodies]


class _Lane:
    def __init__(self, name: str, threads: int, most_jobs: int) -> None:
        self._name, self._most_jobs, self._jobs = name, most_jobs, 0
        self._threads = ThreadPoolExecutor(threads, name)

    async def run(self, job: Callable[[], _Result]) -> _Result:
        if self._jobs >= self._most_jobs:
            raise busy(f"this worker already holds as many {self._name} as it may, {self._most_jobs}")
        self._jobs += 1
        try:
            return await asyncio.wrap_future(self._threads.submit(job))
        finally:
            self._jobs -= 1


class Threads:
    """Large batches run one at a time, which bounds memory, and apart, so that a sweep never queues behind them."""

    def __init__(self, max_batches: int) -> None:
        self._large = _Lane("large batches", 1, max_batches)
        self._small = _Lane("jobs", 2, _MOST_SMALL_JOBS)

    async def run(self, body_bytes: int, job: Callable[[], _Result]) -> _Result:
        if body_bytes <= _LARGE_BODY_BYTES:
            return await self._small.run(job)
        return await self._large.run(_without_full_collections()(job))


@contextmanager
def _without_full_collections() -> Iterator[None]:
    """Each would walk every cell of a large workbook, and stop the event loop for as long."""
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, 2**30)
    try:
        yield
    finally:
        gc.set_threshold(young, middle, old)
