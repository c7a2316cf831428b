"""Answer a JSON batch, as text.

Making a dict of each row and of each answer costs several times more than predicting. So a faultless batch goes from
text to columns and from columns to text. Any other goes the library's way, which words every fault.
"""

import struct
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import starmap
from typing import Any, cast

import msgspec
import numpy as np
import orjson

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.fields import FIELDS
from mixstrength.concrete.validation import Given
from mixstrength.model import Model
from mixstrength.operations.context import Context
from mixstrength.operations.predict import Answer, Predictions
from mixstrength.schemas.limits import MAX_BATCH_ROWS, MAX_PLANT_TESTS
from mixstrength.strength.scatter import LEVEL

from ..runtime.metrics import ModelMetrics
from .bodies import parse_json

_CHUNK_ROWS = 4096  # the event loop gets the interpreter between chunks
_OPTIONS = ("specimen", "plant_tests")


def result_chunks(model: Model, metrics: ModelMetrics, content: bytes) -> Iterator[bytes]:
    """The results in order, a few thousand to a chunk, with commas between them and none at a chunk's ends."""
    read = _as_columns(content)
    predictions = model.answer_batch(read[1] | {"mixes": Given(read[0])} if read else parse_json(content))
    for at in range(0, len(predictions), _CHUNK_ROWS):
        yield _as_text(predictions, metrics, np.arange(at, min(at + _CHUNK_ROWS, len(predictions))))


@cache
def _decoder() -> msgspec.json.Decoder[Any]:
    numbers = [(field, float, np.nan) for field in FIELDS]
    mixes = cast(Any, list)[msgspec.defstruct("Mix", numbers, forbid_unknown_fields=True, gc=False)]
    options = [(name, msgspec.Raw, None) for name in _OPTIONS]
    return msgspec.json.Decoder(msgspec.defstruct("Batch", [("mixes", mixes), *options], forbid_unknown_fields=True))


def _as_columns(content: bytes) -> tuple[Floats, dict[str, object]] | None:
    """The table that `Predictor.check` takes, and the options. None unless every row is known fields with numbers."""
    if b"cement_type" in content or _count(content, "{") > MAX_BATCH_ROWS + MAX_PLANT_TESTS + 1:
        return None
    try:
        batch = _decoder().decode(content.removeprefix(BOM_UTF8))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    rows = starmap(struct.Struct(f"{len(FIELDS)}d").pack, map(msgspec.structs.astuple, batch.mixes))
    given = np.frombuffer(b"".join(rows)).reshape(-1, len(FIELDS)).T.copy()
    options = {name: bytes(text) for name in _OPTIONS if (text := getattr(batch, name)) is not None}

    # msgspec lets a repeated key overwrite the first. No known key has a colon in it, so each colon is one value.
    values = np.count_nonzero(given == given) + 1 + sum(1 + text.count(b":") for text in options.values())
    if values != _count(content, ":") or len(batch.mixes) > MAX_BATCH_ROWS:
        return None
    return given, {name: parse_json(text, name) for name, text in options.items()}


def _count(content: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord(character)))


def _as_text(predictions: Predictions, metrics: ModelMetrics, rows: Ints) -> bytes:
    """Answers without warnings differ only in three numbers, which are filled into one template."""
    context, valid = predictions.context, predictions.checked.valid
    estimates = predictions.estimates.take((np.cumsum(valid) - 1)[rows[valid[rows]]])
    plain = valid[rows] & (not (context.suspect_warning or context.explain or predictions.ids))
    usual = plain[valid[rows]] & ~estimates.broken.any(axis=0)
    plain[valid[rows]] = usual
    lines, unusual = [_template(context)] * len(rows), predictions.answers(rows[~plain].tolist())
    for at, answer in zip(np.flatnonzero(~plain).tolist(), unusual, strict=True):
        line = answer if isinstance(answer, dict) else predictions[int(rows[at])].model_dump()
        lines[at] = orjson.dumps(line).replace(b"%", b"%%")
    answered = [answer for answer in unusual if isinstance(answer, dict)]
    metrics.count_rows(len(rows), len(unusual) - len(answered), _warning_counts(answered))
    numbers = orjson.dumps(estimates.strengths_mpa.T[usual].ravel(), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
    return b",".join(lines) % tuple(numbers.split(b",") if numbers else ())


def _template(context: Context) -> bytes:
    gap = orjson.Fragment(b"\0")
    answer: Answer = {
        "strength_mpa": gap,
        "specimen": context.specimen,
        "interval": {"level": LEVEL, "lower_mpa": gap, "upper_mpa": gap},
        "in_range": True,
        "warnings": [],
        "model": context.tag,
    }
    return orjson.dumps(answer).replace(b"%", b"%%").replace(b"\0", b"%b")


def _warning_counts(answered: list[Answer]) -> Counter[str]:
    return Counter(warning["code"] for answer in answered for warning in answer["warnings"])
