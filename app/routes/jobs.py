"""The way of every request that is not merged: read its body, do its work on a thread, and deliver the answer."""

from collections.abc import Callable

from fastapi import Request, Response

from ..runtime.lanes import lanes
from ..runtime.memory import Budget, Claim, Delivery
from .bodies import read_body
from .json_text import count, looks_like_json

_SMALL_BATCH_BYTES, _SMALL_HISTORY_BYTES = 2**19, 3 * 2**20
_SMALL_ROWS, _SMALL_WORKBOOK_BYTES = 10_000, 2**16


class Jobs:
    """One a worker."""

    def __init__(self, max_batches: int, stall_timeout_s: float) -> None:
        self._budget, (self._small, self._large) = Budget(stall_timeout_s), lanes(max_batches)

    async def answer(
        self, request: Request, job: Callable[[bytes], Response], limit_bytes: int, is_small: Callable[[bytes], bool]
    ) -> Response:
        with Claim(self._budget) as claim:
            body = await read_body(request, limit_bytes, claim, self._budget.stall_timeout_s)
            answer = await (self._small if is_small(body) else self._large).run(request, lambda: job(body))
        return Delivery(answer, self._budget)


def is_small_batch(body: bytes) -> bool:
    """Few bytes can be much work: a workbook is compressed, and a row may be as short as `{}`."""
    if body.startswith(b"PK"):
        return len(body) <= _SMALL_WORKBOOK_BYTES
    return len(body) <= _SMALL_BATCH_BYTES and count(body, b"{" if looks_like_json(body) else b"\n") <= _SMALL_ROWS


def has_few_tests(body: bytes) -> bool:
    """As many as someone edits in the web page, who must not wait behind a batch."""
    return len(body) <= _SMALL_HISTORY_BYTES


def is_small_calibration(body: bytes) -> bool:
    """Its answer has an entry for each test, and a plant's name may stand for any number."""
    return has_few_tests(body) and b'"plant_tests"' in body
