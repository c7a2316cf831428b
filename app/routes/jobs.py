"""The way of every request that is not merged: read its body, do its work on a thread, and deliver the answer."""

from collections.abc import Callable

from fastapi import Request, Response

from ..runtime.lanes import lanes
from ..runtime.memory import Budget, Claim, Delivery
from .bodies import read_body
from .json_text import count

# A body is a small job up to this weight, which is about its size as JSON.
SMALL_BATCH, SMALL_HISTORY = 2**19, 3 * 2**20
_LEAST_ROW_BYTES, _UNPACKED = 50, 8


class Jobs:
    """One a worker."""

    def __init__(self, max_batches: int, stall_timeout_s: float) -> None:
        self._budget, (self._small, self._large) = Budget(stall_timeout_s), lanes(max_batches)

    async def answer(
        self, request: Request, job: Callable[[bytes], Response], limit_bytes: int, small_weight: int
    ) -> Response:
        with Claim(self._budget) as claim:
            body = await read_body(request, limit_bytes, claim, self._budget.stall_timeout_s)
            is_small = len(body) <= small_weight and _weight(body) <= small_weight
            answer = await (self._small if is_small else self._large).run(request, lambda: job(body))
        return Delivery(answer, self._budget)


def _weight(body: bytes) -> int:
    """Few bytes can be much work: a workbook is compressed, and a row may be as short as `{}`."""
    if body.startswith(b"PK"):
        return _UNPACKED * len(body)
    return _LEAST_ROW_BYTES * (count(body, b"{") if body.lstrip()[:1] == b"{" else count(body, b"\n"))
