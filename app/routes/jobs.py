"""The way of every request that is not merged: read its body, do its work on a thread, and deliver the answer."""

from collections.abc import Callable

from fastapi import Request, Response

from ..runtime.lanes import Lanes
from ..runtime.memory import Budget, Claim, Delivery
from .bodies import read_body
from .json_text import count, looks_like_json

_SMALL_JSON_BYTES, _SMALL_TABLE_BYTES, _SMALL_WORKBOOK_BYTES = 3 * 2**20, 2**19, 2**16
_SMALL_ROWS = 12_000


def looks_small(body: bytes) -> bool:
    """A first guess, from what it will cost to parse. A workbook is compressed, and a row may be as short as `{}`."""
    if body.startswith(b"PK"):
        return len(body) <= _SMALL_WORKBOOK_BYTES
    most_bytes, each_row = (_SMALL_JSON_BYTES, b"{") if looks_like_json(body) else (_SMALL_TABLE_BYTES, b"\n")
    return len(body) <= most_bytes and count(body, each_row) <= _SMALL_ROWS


class Jobs:
    """One a worker."""

    def __init__(self, max_batches: int, stall_timeout_s: float) -> None:
        self._budget, self._lanes = Budget(stall_timeout_s), Lanes(max_batches)

    async def answer(
        self,
        request: Request,
        job: Callable[[bytes], Response],
        limit_bytes: int,
        is_small: Callable[[bytes], bool] = looks_small,
    ) -> Response:
        with Claim(self._budget) as claim:
            body = await read_body(request, limit_bytes, claim, self._budget.stall_timeout_s)
            answer = await self._lanes.run(request, lambda: job(body), is_small(body))
        return Delivery(answer, self._budget)
