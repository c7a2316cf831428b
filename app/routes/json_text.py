"""Parse JSON without guessing, and write it. Large texts go in parts, so that the event loop runs between them."""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from functools import partial
from secrets import randbits
from typing import Any

import jiter
import numpy as np
from pydantic import BaseModel
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from mixstrength.cancellation import checkpoint
from mixstrength.errors import InvalidInputError
from mixstrength.schemas.limits import MAX_BATCH_ROWS

_LISTS = ("mixes", "plant_tests", "mix_designs", "log", "specifications")
# 32 MB of `{},` would become ten million objects.
_MOST_VALUES, _MOST_CONTAINERS = 23 * MAX_BATCH_ROWS, 4 * MAX_BATCH_ROWS
_MOST_OTHER_VALUES = 2000  # outside those lists, where each may cost an error of its own
_PART_BYTES, _PART_ITEMS = 2**20, 2000
_BETWEEN_ROWS = re.compile(rb"\}\s{0,100},\s{0,100}\{")

_parsed = partial(jiter.from_json, allow_inf_nan=True, cache_mode="keys", catch_duplicate_keys=True)


def looks_like_json(content: bytes) -> bool:
    return content[:4096].removeprefix(BOM_UTF8).lstrip().startswith((b"{", b"["))


def count(content: bytes, characters: bytes) -> int:
    """Several times quicker than `bytes.count`, and other threads run meanwhile."""
    codes, starts = np.frombuffer(content, np.uint8), range(0, len(content), _PART_BYTES)
    return sum(int(np.count_nonzero(codes[at : at + _PART_BYTES] == code)) for at in starts for code in characters)


def parse_json(content: bytes, field: str = "") -> object:
    """NaN and Infinity are let through, so that validation can name the field and spare a batch's other rows."""
    if len(content) > _MOST_CONTAINERS:
        containers = count(content, b"[{")
        if containers > _MOST_CONTAINERS or containers + count(content, b",") > _MOST_VALUES:
            raise HTTPException(413, f"the body holds more values than {MAX_BATCH_ROWS:,} mixes have: send it in parts")
    try:
        content = content.removeprefix(BOM_UTF8)
        found = (len(content) > 3 * _PART_BYTES and _in_parts(content)) or _parsed(content)
    except ValueError as error:
        raise InvalidInputError.at(field, f"cannot be read as JSON in UTF-8: {str(error)[:200]}", "not_json") from None
    if len(content) > _MOST_OTHER_VALUES and field not in _LISTS:
        _refuse_clutter(found, field)
    return found


def _in_parts(content: bytes) -> Any:
    """Each run of rows is parsed alone, and a number stands for it while the rest is parsed.

    A cut is only a guess. It was right if that number turns up in a list; if not, the result is None.
    """
    runs: dict[int, list[object]] = {}
    rest, copied, stand_in = list[bytes](), 0, randbits(62) + 2**62
    before = _BETWEEN_ROWS.search(content)
    while before and (after := _BETWEEN_ROWS.search(content, before.end() + _PART_BYTES)):
        checkpoint()
        start, stop = before.end() - 1, after.start() + 1
        with suppress(ValueError):  # a list ends here, or the text is broken
            runs[stand_in] = _parsed(b"[%b]" % content[start:stop])
            rest += content[copied:start], b" %d " % stand_in
            copied, stand_in = stop, stand_in + 1
        before = after
    jiter.cache_clear()  # keys that it kept would pin the memory around them
    try:
        found = _parsed(b"".join([*rest, content[copied:]]))
    except ValueError:
        return None  # the error is to be placed in the text as it was sent
    for rows in found.values() if isinstance(found, dict) else [found]:
        if isinstance(rows, list):
            rows[:] = [row for each in rows for row in (runs.pop(each, [each]) if type(each) is int else [each])]
    return None if runs else found


def _refuse_clutter(body: object, field: str) -> None:
    values = [body]
    for value in values:  # it grows as it is walked
        if isinstance(value, dict | list):
            if len(values) + len(value) > _MOST_OTHER_VALUES:
                message = f"holds over {_MOST_OTHER_VALUES:,} values that are not under `mixes` or `plant_tests`"
                raise InvalidInputError.at(field, message, "too_many", max=_MOST_OTHER_VALUES)
            values += value if isinstance(value, list) else [value[name] for name in value if name not in _LISTS]


def json_of(result: BaseModel) -> bytes:
    """It uses `result` up: long lists are emptied as they are written, so that they never stand beside their text."""
    long = {name: items for name, items in result if isinstance(items, list) and len(items) > _PART_ITEMS}
    parts = [to_json(result, exclude=set(long))[:-1]]
    for name, items in long.items():
        for at in range(0, len(items), _PART_ITEMS):
            parts += b"," if at else b',"%b":[' % name.encode(), to_json(items[:_PART_ITEMS])[1:-1]
            del items[:_PART_ITEMS]
        parts.append(b"]")
    return b"".join([*parts, b"}"])
