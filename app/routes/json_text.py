"""Read and write JSON. Both go an object at a time, so that the event loop runs beside a body of any size."""

import json
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator

import numpy as np
import orjson
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from mixstrength.cancellation import checkpoint
from mixstrength.errors import InvalidInputError
from mixstrength.operations.predict import Predictions
from mixstrength.schemas.limits import MAX_BATCH_ROWS

_LISTS = ("mixes", "plant_tests", "mix_designs", "specifications", "log", "data")
# 32 MB of `{},` would become ten million objects.
_MOST_VALUES, _MOST_CONTAINERS = 26 * MAX_BATCH_ROWS, 6 * MAX_BATCH_ROWS
_MOST_OTHER_VALUES = 2000  # outside those lists, where each may cost an error of its own
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_PART_BYTES, PIECE_ROWS = 2**20, 1000


def looks_like_json(content: bytes) -> bool:
    return content[:4096].removeprefix(BOM_UTF8).lstrip().startswith((b"{", b"["))


def count(content: bytes, characters: bytes) -> int:
    """Several times quicker than `bytes.count`, and other threads run meanwhile."""
    codes, starts = np.frombuffer(content, np.uint8), range(0, len(content), _PART_BYTES)
    return sum(int(np.count_nonzero(codes[at : at + _PART_BYTES] == code)) for at in starts for code in characters)


def refuse_swarm(content: bytes) -> None:
    """Refuse, before it is parsed, a body whose values would fill the memory."""
    if len(content) > _MOST_CONTAINERS:
        containers = count(content, b"[{")
        if containers > _MOST_CONTAINERS or containers + count(content, b",") > _MOST_VALUES:
            raise HTTPException(413, f"the body holds more values than {MAX_BATCH_ROWS:,} mixes have: send it in parts")


def parse_json(content: bytes, field: str = "") -> object:
    """NaN and Infinity are let through, so that validation can name the field and spare a batch's other rows."""
    refuse_swarm(content)
    try:
        body = _DECODER.decode(content.removeprefix(BOM_UTF8).decode())
        if b"\\" in content and _SURROGATE.search(content):  # half of a pair could never be written back
            json.dumps(body, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise InvalidInputError.at(field, f"cannot be read as JSON in UTF-8: {str(error)[:200]}", "not_json") from None
    checkpoint()
    if len(content) > _MOST_OTHER_VALUES and field not in _LISTS:
        refuse_clutter(body, field)
    return body


def _object(members: list[tuple[str, object]]) -> dict[str, object]:
    """To let the last of two `age_days` stand would be a guess."""
    made = dict(members)
    if len(made) < len(members):
        raise ValueError(f"duplicate key {Counter(name for name, _ in members).most_common(1)[0][0]!a}")
    return made


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def refuse_clutter(body: object, field: str = "") -> None:
    values = [body]
    for value in values:  # it grows as it is walked
        if isinstance(value, dict | list):
            if len(values) + len(value) > _MOST_OTHER_VALUES:
                message = f"holds over {_MOST_OTHER_VALUES:,} values that are not under `mixes` or `plant_tests`"
                raise InvalidInputError.at(field, message, "too_many", max=_MOST_OTHER_VALUES)
            values += value if isinstance(value, list) else [value[name] for name in value if name not in _LISTS]


def json_of(result: BaseModel) -> bytes:
    """The items of its lists become dicts one at a time, since there may be one for each plant test."""
    lists = {name: items for name, items in result if isinstance(items, list)}
    return orjson.dumps(result.model_dump(exclude=set(lists)) | lists, default=BaseModel.model_dump)


def batch_pieces(predictions: Predictions) -> Iterator[bytes]:
    """A batch's answer, made as the caller reads it: whole, it could be fifty times the size of its request."""
    yield b'{"results":['
    for start in range(0, len(predictions), PIECE_ROWS):
        yield b"," * bool(start) + orjson.dumps(predictions.answers(start, start + PIECE_ROWS))[1:-1]
    yield b"]}"
