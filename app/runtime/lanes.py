"""Where the computing is done: single mixes together on the event loop, everything else on a few threads."""

import asyncio
import gc
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from threading import Event
from time import thread_time

from prometheus_client import Counter
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message

from mixstrength.cancellation import Cancelled, cancelled_by, without_waiting
from mixstrength.errors import InvalidInputError
from mixstrength.model import Model
from mixstrength.operations.predict import Answer

from .memory import give_back
from .problems import busy, problem_response

_Waiting = list[tuple[object, "asyncio.Future[Answer | Exception]"]]

_SMALL_THREADS, _MOST_SMALL_JOBS = 3, 128
_LONG_JOB_S = 0.1  # beside which it costs little to give its memory back, and to ask for it again


class Merger:
    """Answers the `/predict` requests that arrive together with one vectorised call.

    There is no timer, so a lone request waits for nothing. One that needs a file read first gets `WouldWaitError`.
    """

    def __init__(self, model: Model, calls: Counter) -> None:
        self._model, self._calls = model, calls
        self._waiting: _Waiting = []
        self._is_crowded = False

    def submit(self, body: object) -> "asyncio.Future[Answer | Exception]":
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._answer_waiting, self._is_crowded)
        future = loop.create_future()
        self._waiting.append((body, future))
        return future

    def _answer_waiting(self, next_pass: bool) -> None:
        if next_pass:  # callers who have just been answered are asking again, and can share this call too
            asyncio.get_running_loop().call_soon(self._answer_waiting, False)
            return
        waiting, self._waiting = self._waiting, []
        self._is_crowded = len(waiting) > 1
        self._calls.inc()
        for (_, future), result in zip(waiting, self._results([body for body, _ in waiting]), strict=True):
            if not future.cancelled():
                future.set_result(result)

    def _results(self, bodies: list[object]) -> list[Answer | Exception]:
        try:
            return [*without_waiting(self._model.answer_each, bodies)]
        except Exception as error:  # it must touch only the request that sets it off
            return [error] if len(bodies) == 1 else [self._results([body])[0] for body in bodies]


class Lane:
    """Threads, and the jobs that wait for them. A job whose caller leaves is dropped, or stopped at a checkpoint."""

    def __init__(
        self, name: str, threads: int, most_jobs: int, around: Callable[[], AbstractContextManager[None]] = nullcontext
    ) -> None:
        self._name, self._most_jobs, self._around, self._jobs = name, most_jobs, around, 0
        # The queue is the semaphore's. The executor's own would keep a dropped job's body until its turn came.
        self._threads, self._free = ThreadPoolExecutor(threads, name), asyncio.Semaphore(threads)

    async def run(self, request: Request, job: Callable[[], Response]) -> Response:
        """The request's body must have been read."""
        if self._jobs >= self._most_jobs:
            raise busy(f"this worker already holds as many {self._name} as it may, {self._most_jobs}")
        self._jobs += 1
        abandoned, left = Event(), asyncio.ensure_future(request.receive())
        left.add_done_callback(lambda _: abandoned.set())
        try:
            if self._free.locked():
                await self._wait_for_turn(left)
            else:
                await self._free.acquire()
            try:
                loop = asyncio.get_running_loop()
                answer = await loop.run_in_executor(self._threads, self._answer, request, job, abandoned)
            finally:
                self._free.release()
        finally:
            self._jobs -= 1
            left.cancel()
        if answer is None or abandoned.is_set():
            raise ClientDisconnect
        return answer

    async def _wait_for_turn(self, left: asyncio.Future[Message]) -> None:
        turn = asyncio.ensure_future(self._free.acquire())
        await asyncio.wait((turn, left), return_when=asyncio.FIRST_COMPLETED)
        if turn.cancel():
            raise ClientDisconnect

    def _answer(self, request: Request, job: Callable[[], Response], abandoned: Event) -> Response | None:
        # An exception that left the thread would keep the job's frames, and all that they hold, until a collection.
        started = thread_time()
        try:
            with cancelled_by(abandoned), self._around():
                return job()
        except (InvalidInputError, HTTPException) as refusal:
            return problem_response(refusal, request.scope)
        except Cancelled:
            return None
        finally:
            if thread_time() - started > _LONG_JOB_S:
                give_back()


def lanes(max_batches: int) -> tuple[Lane, Lane]:
    """For small jobs, and for large ones. Those run one at a time, which bounds memory, and hold up no sweep."""
    small = Lane("jobs", _SMALL_THREADS, _MOST_SMALL_JOBS)
    return small, Lane("large batches", 1, max_batches, _without_full_collections)


@contextmanager
def _without_full_collections() -> Iterator[None]:
    """Each would walk every cell of a large workbook, and stop the event loop for as long."""
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, 2**30)
    try:
        yield
    finally:
        gc.set_threshold(young, middle, old)
