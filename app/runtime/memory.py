"""Bound the bytes that a worker holds for its callers: bodies arriving or waiting, and answers not yet read."""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from .middleware import CALLER_LEFT, EXCHANGE
from .problems import busy

_MOST_BYTES = 64 * 2**20  # with the largest job beside it, a worker stays under 600 MB
# Room that only small requests may take, so that large ones cannot shut them out.
_RESERVE_BYTES, _SMALL_BYTES = 32 * 2**20, 2**21
_PIECE_BYTES = 2**20


@dataclass
class Budget:
    """One a worker, used only on its event loop."""

    stall_timeout_s: float
    held_bytes: int = 0


class Claim:
    """What one request holds of the budget, until its `with` block ends."""

    def __init__(self, budget: Budget) -> None:
        self._budget, self._bytes = budget, 0

    def __enter__(self) -> "Claim":
        return self

    def __exit__(self, *exception: object) -> None:
        self._budget.held_bytes -= self._bytes

    def hold(self, size: int, *, made: bool = False) -> None:
        """Hold `size` bytes in all. What is `made` already may overrun the budget, so that its work is not wasted."""
        others = self._budget.held_bytes - self._bytes
        if others + (0 if made else size) > _MOST_BYTES + (_RESERVE_BYTES if size <= _SMALL_BYTES else 0):
            raise busy("this worker holds as many uploads and unread answers as it may")
        self._budget.held_bytes, self._bytes = others + size, size


class Unwritten(Response):
    """An answer whose pieces are made as the caller reads them, from `held_bytes` of numbers."""

    def __init__(self, pieces: Iterable[bytes], held_bytes: int, media_type: str) -> None:
        super().__init__(media_type=media_type)
        del self.headers["content-length"]
        self.pieces, self.held_bytes = pieces, held_bytes


class Delivery(Response):
    """Sends an answer no faster than its caller reads, and gives up on one who has stopped reading, or has left."""

    def __init__(self, answer: Response, budget: Budget) -> None:
        self.status_code, self.raw_headers, self.background = answer.status_code, answer.raw_headers, None
        self._budget = budget
        self._pieces = answer.pieces if isinstance(answer, Unwritten) else [bytes(answer.body)]
        self._bytes = answer.held_bytes if isinstance(answer, Unwritten) else len(answer.body)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with Claim(self._budget) as claim:
            claim.hold(self._bytes, made=True)
            left = asyncio.ensure_future(receive())  # the body has been read, so only a disconnection can come
            try:
                if not await self._sent(send, left):
                    scope[EXCHANGE].status = CALLER_LEFT
            finally:
                left.cancel()
                self._pieces = ()

    async def _sent(self, send: Send, left: asyncio.Future[Message]) -> bool:
        loop, timeout_s = asyncio.get_running_loop(), self._budget.stall_timeout_s
        try:
            async with asyncio.timeout(timeout_s) as patience:
                await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
                for number, piece in enumerate(_cut(self._pieces)):
                    if number:
                        await asyncio.sleep(0)  # a quick reader must not have the event loop to itself
                        patience.reschedule(loop.time() + timeout_s)
                    if left.done():
                        return False
                    await send({"type": "http.response.body", "body": piece, "more_body": True})
                await send({"type": "http.response.body"})
        except TimeoutError:
            return False
        return True


def _cut(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Copies: the server keeps what it has not yet sent, and a view would keep the whole answer with it."""
    for piece in pieces:
        yield from (piece[at : at + _PIECE_BYTES] for at in range(0, len(piece), _PIECE_BYTES))
