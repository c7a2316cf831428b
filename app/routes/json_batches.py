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

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.families import Family
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.calibrate import context_of
from mixstrength.operations.predict import Answer, answers, predict_batch
from mixstrength.schemas.limits import MAX_BATCH_ROWS, MAX_PLANT_TESTS
from mixstrength.schemas.requests import parse
from mixstrength.strength.predictor import Context, Predictor
from mixstrength.strength.scatter import LEVEL

from ..runtime.metrics import ModelMetrics
from .bodies import parse_json

_CHUNK_ROWS = 4096  # the event loop gets the interpreter between chunks
_OPTIONS = ("specimen", "plant_tests")


def result_chunks(predictor: Predictor, metrics: ModelMetrics, content: bytes) -> Iterator[bytes]:
    """The results in order, a few thousand to a chunk, with commas between them and none at a chunk's ends."""
    if read := _as_columns(predictor.family, content):
        given, options = read
        checked = predictor.check(given)
        if not checked.errors:
            context = context_of(predictor, parse(predictor.family, "batch", options | {"mixes": []}))
            for at in range(0, len(checked.mixes), _CHUNK_ROWS):
                yield _as_text(predictor, metrics, checked.mixes.take(slice(at, at + _CHUNK_ROWS)), context)
            return
    for results in predict_batch(predictor, parse_json(content)):
        answered = [result for result in results if "errors" not in result]
        metrics.count_rows(len(results), len(results) - len(answered), _warning_counts(answered))
        yield orjson.dumps(results)[1:-1]


@cache
def _decoder(family: Family) -> msgspec.json.Decoder[Any]:
    numbers = [(field, float, np.nan) for field in family.fields]
    mixes = cast(Any, list)[msgspec.defstruct("Mix", numbers, forbid_unknown_fields=True, gc=False)]
    options = [(name, msgspec.Raw, None) for name in _OPTIONS]
    return msgspec.json.Decoder(msgspec.defstruct("Batch", [("mixes", mixes), *options], forbid_unknown_fields=True))


def _as_columns(family: Family, content: bytes) -> tuple[Floats, dict[str, object]] | None:
    """The table that `Predictor.check` takes, and the options. None unless every row is known fields with numbers."""
    if _count(content, "{") > MAX_BATCH_ROWS + MAX_PLANT_TESTS + 1:
        return None
    try:
        batch = _decoder(family).decode(content.removeprefix(BOM_UTF8))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    rows = starmap(struct.Struct(f"{len(family.fields)}d").pack, map(msgspec.structs.astuple, batch.mixes))
    given = np.frombuffer(b"".join(rows)).reshape(-1, len(family.fields)).T.copy()
    options = {name: bytes(text) for name in _OPTIONS if (text := getattr(batch, name)) is not None}

    # msgspec lets a repeated key overwrite the first. No known key has a colon in it, so each colon is one value.
    values = np.count_nonzero(given == given) + 1 + sum(1 + text.count(b":") for text in options.values())
    if values != _count(content, ":") or len(batch.mixes) > MAX_BATCH_ROWS:
        return None
    return given, {name: parse_json(text, name) for name, text in options.items()}


def _count(content: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord(character)))


def _as_text(predictor: Predictor, metrics: ModelMetrics, mixes: Mixes, context: Context) -> bytes:
    """Answers without warnings differ only in three numbers, which are filled into one template."""
    estimates = predictor.estimate(mixes, context)
    warned = np.logical_or(estimates.broken.any(axis=0), bool(context.suspect_warning))
    lines, unusual = [_template(predictor, context)] * len(mixes), []
    if warned.any():
        with_warnings = mixes.take(warned)
        unusual = answers(predictor, with_warnings, predictor.estimate(with_warnings, context), context)
        for row, answer in zip(np.flatnonzero(warned).tolist(), unusual, strict=True):
            lines[row] = orjson.dumps(answer).replace(b"%", b"%%")
    metrics.count_rows(len(mixes), 0, _warning_counts(unusual))
    numbers = orjson.dumps(estimates.strengths_mpa.T[~warned].ravel(), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
    return b",".join(lines) % tuple(numbers.split(b",") if numbers else ())


def _template(predictor: Predictor, context: Context) -> bytes:
    gap = orjson.Fragment(b"\0")
    answer: Answer = {
        "strength_mpa": gap,
        "specimen": context.specimen,
        "interval": {"level": LEVEL, "lower_mpa": gap, "upper_mpa": gap},
        "in_range": True,
        "warnings": [],
        "model": predictor.tag,
    }
    return orjson.dumps(answer).replace(b"%", b"%%").replace(b"\0", b"%b")


def _warning_counts(answered: list[Answer]) -> Counter[str]:
    return Counter(warning["code"] for answer in answered for warning in answer["warnings"])
