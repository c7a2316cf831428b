"""The threads on which every request but a single prediction is answered."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from threading import Event
from time import thread_time
from typing import cast

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message

from mixstrength.cancellation import Cancelled, Outgrown, cancelled_by
from mixstrength.errors import InvalidInputError

from .problems import busy, problem_response
from .tuning import give_back_memory, without_full_collections

_SMALL_THREADS, _MOST_SMALL_JOBS = 3, 128
_LONG_JOB_S = 0.1  # beside which it costs little to give its memory back, and to ask for it again


class Lanes:
    """Small jobs have a few threads. Large ones run one at a time, which bounds memory, and hold up no small one.

    A job that proves too much work for the small lane starts again in the large one.
    """

    def __init__(self, max_batches: int) -> None:
        self._small = _Lane("jobs", _SMALL_THREADS, _MOST_SMALL_JOBS, is_small=True)
        self._large = _Lane("large batches", 1, max_batches, is_small=False)

    async def run(self, request: Request, job: Callable[[], Response], looks_small: bool) -> Response:
        """The request's body must have been read, so that only a disconnection can follow it."""
        lane = self._small if looks_small else self._large
        if lane.jobs >= lane.most_jobs:
            raise busy(f"this worker already holds as many {lane.name} as it may, {lane.most_jobs}")
        lane.jobs += 1
        left = asyncio.ensure_future(request.receive())
        try:
            return await lane.run(request, job, left) or cast(Response, await self._large.run(request, job, left))
        finally:
            lane.jobs -= 1
            left.cancel()


class _Lane:
    def __init__(self, name: str, threads: int, most_jobs: int, *, is_small: bool) -> None:
        self.name, self.most_jobs, self.jobs, self._is_small = name, most_jobs, 0, is_small
        # The queue is the semaphore's. The executor's own would keep a dropped job's body until its turn came.
        self._threads, self._free = ThreadPoolExecutor(threads, name), asyncio.Semaphore(threads)

    async def run(
        self, request: Request, job: Callable[[], Response], left: asyncio.Future[Message]
    ) -> Response | None:
        """None if the job has outgrown this lane. Once its caller has `left`, it is dropped, or stopped."""
        if self._free.locked():
            turn = asyncio.ensure_future(self._free.acquire())
            await asyncio.wait((turn, left), return_when=asyncio.FIRST_COMPLETED)
            if turn.cancel():
                raise ClientDisconnect
        else:
            await self._free.acquire()
        abandoned = Event()
        left.add_done_callback(lambda _: abandoned.set())
        try:
            answer = await asyncio.wrap_future(self._threads.submit(self._answer, request, job, abandoned))
        finally:
            self._free.release()
        if left.done():
            raise ClientDisconnect
        return answer

    def _answer(self, request: Request, job: Callable[[], Response], abandoned: Event) -> Response | None:
        # An exception that left the thread would keep the job's frames, and all that they hold, until a collection.
        started_s, collecting = thread_time(), nullcontext() if self._is_small else without_full_collections()
        try:
            with cancelled_by(abandoned, is_small=self._is_small), collecting:
                return job()
        except (InvalidInputError, HTTPException) as refusal:
            return problem_response(refusal, request.scope)
        except (Cancelled, Outgrown):
            return None
        finally:
            if thread_time() - started_s > _LONG_JOB_S:
                give_back_memory()
