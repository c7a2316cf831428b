"""Read a request's body within its limit, and parse it without guessing."""

import asyncio
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable
from io import BytesIO
from typing import TypeVar

import jiter
import numpy as np
from starlette.exceptions import HTTPException
from starlette.requests import Request

from mixstrength.errors import InvalidInputError
from mixstrength.schemas.cancellation import checkpoint
from mixstrength.schemas.limits import MAX_BATCH_ROWS

from ..runtime.memory import Claim

_Value = TypeVar("_Value")

_UPLOAD_S = 120
_LISTS = ("mixes", "plant_tests")
# Parsing holds the interpreter, and 32 MB of `{},` would become ten million objects.
_MOST_VALUES, _MOST_CONTAINERS = 23 * MAX_BATCH_ROWS, 4 * MAX_BATCH_ROWS
_MOST_OTHER_VALUES = 2000  # outside those lists, where each may cost an error of its own
_COUNTED_BYTES = 2**20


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


def looks_like_json(content: bytes) -> bool:
    return content[:4096].removeprefix(BOM_UTF8).lstrip().startswith((b"{", b"["))


def count(content: bytes, characters: bytes) -> int:
    """Several times quicker than `bytes.count`, and other threads run meanwhile."""
    codes, starts = np.frombuffer(content, np.uint8), range(0, len(content), _COUNTED_BYTES)
    return sum(int(np.count_nonzero(codes[at : at + _COUNTED_BYTES] == code)) for at in starts for code in characters)


def parse_json(content: bytes, field: str = "") -> object:
    """NaN and Infinity are let through, so that validation can name the field and spare a batch's other rows."""
    if len(content) > _MOST_CONTAINERS:
        containers = count(content, b"[{")
        if containers > _MOST_CONTAINERS or containers + count(content, b",") > _MOST_VALUES:
            raise HTTPException(413, f"the body holds more values than {MAX_BATCH_ROWS:,} mixes have: send it in parts")
    try:
        found = jiter.from_json(
            content.removeprefix(BOM_UTF8), allow_inf_nan=True, cache_mode="keys", catch_duplicate_keys=True
        )
    except ValueError as error:
        raise InvalidInputError.at(field, f"cannot be read as JSON in UTF-8: {str(error)[:200]}", "not_json") from None
    if len(content) > _MOST_OTHER_VALUES and field not in _LISTS:
        checkpoint()
        _refuse_clutter(found, field)
    return found


def _refuse_clutter(body: object, field: str) -> None:
    values = [body]
    for value in values:  # it grows as it is walked
        if isinstance(value, dict | list):
            if len(values) + len(value) > _MOST_OTHER_VALUES:
                message = f"holds over {_MOST_OTHER_VALUES:,} values that are not under `mixes` or `plant_tests`"
                raise InvalidInputError.at(field, message, "too_many", max=_MOST_OTHER_VALUES)
            values += value if isinstance(value, list) else [value[name] for name in value if name not in _LISTS]


def each_once(given: Iterable[tuple[str, _Value]], known: Collection[str]) -> dict[str, _Value]:
    """A query or a form. To ignore a misspelt or repeated `specimen` would give a wrong strength."""
    found: dict[str, _Value] = {}
    for name, value in given:
        if name not in known:
            hint = f"use {', '.join(known)}" if known else "options belong in the JSON body, not the query"
            raise InvalidInputError.at(name[:100], f"is not known here: {hint}", "unknown_field")
        if name in found:
            raise InvalidInputError.at(name, "is given twice", "given_twice")
        found[name] = value
    return found
