"""Answer the single predictions that arrive together with one vectorised call, on the event loop."""

import asyncio

from prometheus_client import Counter

from mixstrength.cancellation import without_waiting
from mixstrength.model import Model
from mixstrength.operations.predict import Answer

_MOST_PASSES = 4  # of the event loop


class Merger:
    """There is no timer, so a lone request waits for nothing. One that must read a file gets `WouldWaitError`."""

    def __init__(self, model: Model, calls: Counter) -> None:
        self._model, self._calls = model, calls
        self._waiting: dict[asyncio.Future[Answer | Exception], object] = {}
        self._last_count = 0

    async def submit(self, body: object) -> Answer | Exception:
        """The first to come lets the event loop bring in the others, and then answers them all."""
        future: asyncio.Future[Answer | Exception] = asyncio.get_running_loop().create_future()
        self._waiting[future] = body
        if len(self._waiting) == 1:
            try:
                for _ in range(_MOST_PASSES):  # callers who have just been answered may be asking again
                    count = len(self._waiting)
                    await asyncio.sleep(0)
                    if len(self._waiting) == count and count >= self._last_count:
                        break
            finally:
                self._answer_waiting()
        return await future

    def _answer_waiting(self) -> None:
        waiting, self._waiting = self._waiting, {}
        self._last_count = len(waiting)
        self._calls.inc()
        for future, result in zip(waiting, self._results([*waiting.values()]), strict=True):
            if not future.cancelled():
                future.set_result(result)

    def _results(self, bodies: list[object]) -> list[Answer | Exception]:
        try:
            return [*without_waiting(self._model.answer_each, bodies)]
        except Exception as error:  # it must touch only the request that sets it off
            return [error] if len(bodies) == 1 else [self._results([body])[0] for body in bodies]
