"""Read a request's body within its limit, and parse it without guessing."""

import asyncio
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable
from typing import TypeVar

import jiter
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from mixstrength.errors import InvalidInputError
from mixstrength.schemas.limits import MAX_BATCH_BYTES, MAX_BATCH_ROWS, MAX_BODY_BYTES, MAX_PLANT_TESTS

from ..runtime.problems import busy

_Value = TypeVar("_Value")

_UPLOAD_S = 120
_MOST_UPLOADING_BYTES = 8 * MAX_BATCH_BYTES
_MOST_JSON_VALUES = 14 * (MAX_BATCH_ROWS + MAX_PLANT_TESTS)


class BodyReader:
    """One a worker. It counts the bytes that have arrived, so stalled uploads hold up nobody else."""

    def __init__(self) -> None:
        self._uploading_bytes = 0

    async def read(self, request: Request, limit_bytes: int) -> bytes:
        for name, value in request.scope["headers"]:
            if name == b"content-length" and int(value) > limit_bytes:
                raise _too_large(limit_bytes)
            if name == b"content-encoding" and value != b"identity":
                raise HTTPException(415, "compressed bodies are not read: send it without Content-Encoding")
        first = await request.receive()
        if first["type"] == "http.disconnect":
            raise ClientDisconnect
        body: bytes = first.get("body", b"")
        if len(body) > limit_bytes:
            raise _too_large(limit_bytes)
        if not first.get("more_body"):
            return body
        try:
            async with asyncio.timeout(_UPLOAD_S):
                return await self._read_rest(request, body, limit_bytes)
        except TimeoutError:
            raise HTTPException(408, f"the body did not arrive within {_UPLOAD_S} s") from None

    async def _read_rest(self, request: Request, start: bytes, limit_bytes: int) -> bytes:
        chunks, size = [start], 0
        try:
            async for chunk in request.stream():
                chunks.append(chunk)
                size += len(chunk)
                self._uploading_bytes += len(chunk)
                if len(start) + size > limit_bytes:
                    raise _too_large(limit_bytes)
                if size > MAX_BODY_BYTES and self._uploading_bytes > _MOST_UPLOADING_BYTES:
                    raise busy("too many large uploads are under way")
        finally:
            self._uploading_bytes -= size
        return b"".join(chunks)


def _too_large(limit_bytes: int) -> HTTPException:
    return HTTPException(413, f"the body is over {limit_bytes >> 20} MB, this route's limit: send it in parts")


def looks_like_json(content: bytes) -> bool:
    return content[:4096].removeprefix(BOM_UTF8).lstrip().startswith((b"{", b"["))


def parse_json(content: bytes, field: str = "") -> object:
    """NaN and Infinity are let through, so that validation can name the field and spare a batch's other rows."""
    # Parsing holds the interpreter, and 32 MB of `{},` would become ten million objects.
    if len(content) > _MOST_JSON_VALUES and sum(map(content.count, b",[{")) > _MOST_JSON_VALUES:
        raise HTTPException(413, f"the body holds more values than {MAX_BATCH_ROWS:,} mixes have: send it in parts")
    try:
        return jiter.from_json(content.removeprefix(BOM_UTF8), allow_inf_nan=True, catch_duplicate_keys=True)
    except ValueError as error:
        raise InvalidInputError.at(field, f"cannot be read as JSON in UTF-8: {str(error)[:200]}") from None


def each_once(given: Iterable[tuple[str, _Value]], known: Collection[str]) -> dict[str, _Value]:
    """A query or a form. To ignore a misspelt or repeated `specimen` would give a wrong strength."""
    found: dict[str, _Value] = {}
    for name, value in given:
        if name not in known:
            hint = f"use {', '.join(known)}" if known else "options belong in the JSON body, not the query"
            raise InvalidInputError.at(name, f"is not known here: {hint}")
        if name in found:
            raise InvalidInputError.at(name, "is given twice")
        found[name] = value
    return found
