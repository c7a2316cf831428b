"""Read a request's body within its limit, and its options once each."""

import asyncio
from collections.abc import Collection, Iterable
from io import BytesIO
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from mixstrength.errors import InvalidInputError

from ..runtime.memory import Claim

_Value = TypeVar("_Value")

_UPLOAD_S = 120


async def read_body(request: Request, limit_bytes: int, claim: Claim, stall_timeout_s: float) -> bytes:
    """Only bytes that have arrived are claimed, so a caller who promises much and sends little holds up nobody."""
    if int(request.headers.get("content-length", 0)) > limit_bytes:
        raise _too_large(limit_bytes)
    if request.headers.get("content-encoding", "identity") != "identity":
        raise HTTPException(415, "compressed bodies are not read: send it without Content-Encoding")
    loop, body = asyncio.get_running_loop(), BytesIO()
    deadline = loop.time() + _UPLOAD_S
    try:
        async with asyncio.timeout(stall_timeout_s) as patience:
            async for chunk in request.stream():
                if body.tell() + len(chunk) > limit_bytes:
                    raise _too_large(limit_bytes)
                claim.hold(body.tell() + len(chunk))
                body.write(chunk)
                patience.reschedule(min(deadline, loop.time() + stall_timeout_s))
        return body.getvalue()
    except TimeoutError:
        message = f"the body stood still for {stall_timeout_s:g} s, or did not arrive within {_UPLOAD_S} s"
        raise HTTPException(408, message, {"Connection": "close"}) from None
    finally:
        body.close()


def _too_large(limit_bytes: int) -> HTTPException:
    return HTTPException(413, f"the body is over {limit_bytes >> 20} MB, the limit for its kind: send it in parts")


def each_once(given: Iterable[tuple[str, _Value]], known: Collection[str]) -> dict[str, _Value]:
    """A query or a form. To ignore a misspelt or repeated `specimen` would give a wrong strength."""
    values: dict[str, _Value] = {}
    for name, value in given:
        if name not in known:
            hint = f"use {', '.join(known)}" if known else "options belong in the JSON body, not the query"
            raise InvalidInputError.at(name[:100], f"is not known here: {hint}", "unknown_field")
        if name in values:
            raise InvalidInputError.at(name, "is given twice", "given_twice")
        values[name] = value
    return values
