"""Read a JSON batch straight into columns: making a dict of each row costs more than predicting it.

That takes known fields with values of the right types. Any other batch goes the library's way, which words each fault.
"""

import struct
from codecs import BOM_UTF8
from functools import lru_cache
from itertools import islice, starmap
from operator import attrgetter
from typing import Annotated, Any, cast

import msgspec
import numpy as np
from msgspec import UNSET, Meta

from mixstrength.concrete.cements import cement_number
from mixstrength.concrete.fields import CEMENT_TYPE, FIELDS
from mixstrength.concrete.mixes import ROW
from mixstrength.concrete.validation import UncheckedMixes
from mixstrength.schemas.limits import MAX_BATCH_ROWS, MAX_ID_CHARACTERS, MAX_PLANT_TESTS
from mixstrength.schemas.options import PredictOptions

from .json_text import count, parse_json

_ID = "id"
_FIELDS = (*FIELDS, _ID)
_TEXTS = {
    CEMENT_TYPE: str,
    _ID: Annotated[str, Meta(max_length=MAX_ID_CHARACTERS)] | Annotated[int, Meta(gt=-(2**63), le=2**63 - 1)],
}
_OPTIONS = tuple(PredictOptions.__annotations__)
_SAMPLE_BYTES = 4096
_PART_ROWS = 2000  # the event loop gets a turn between parts


def parse_batch(content: bytes) -> object:
    """As `parse_json`, but with `mixes` as columns where that is possible."""
    if count(content, b"{") <= MAX_BATCH_ROWS + MAX_PLANT_TESTS + 1:
        # Each field that is looked for costs time in every row, and the rows at the ends have usually shown them all.
        ends = content[:_SAMPLE_BYTES] + content[-_SAMPLE_BYTES:]
        likely = tuple(field for field in _FIELDS if b'"%b"' % field.encode() in ends)
        for fields in (likely, _FIELDS):
            try:
                if batch := _as_columns(content.removeprefix(BOM_UTF8), fields):
                    return batch
            except (ValueError, RecursionError) as error:
                if "unknown field" in str(error):
                    continue
            break
    return parse_json(content)


@lru_cache(maxsize=32)
def _decoder(fields: tuple[str, ...]) -> msgspec.json.Decoder[Any]:
    members: list[Any] = [(name, _TEXTS[name], UNSET) if name in _TEXTS else (name, float, np.nan) for name in fields]
    mixes = cast(Any, list)[msgspec.defstruct("Mix", members, forbid_unknown_fields=True, gc=False)]
    options = [(name, msgspec.Raw, None) for name in _OPTIONS]
    return msgspec.json.Decoder(msgspec.defstruct("Batch", [("mixes", mixes), *options], forbid_unknown_fields=True))


def _as_columns(content: bytes, fields: tuple[str, ...]) -> dict[str, object] | None:
    batch = _decoder(fields).decode(content)
    mixes, numeric = batch.mixes, [field for field in fields if field not in _TEXTS]
    if len(mixes) > MAX_BATCH_ROWS or len(numeric) < 2:
        return None
    rows = map(msgspec.structs.astuple if len(numeric) == len(fields) else attrgetter(*numeric), mixes)
    packed = starmap(struct.Struct(f"{len(numeric)}d").pack, rows)
    numbers = np.frombuffer(b"".join([b"".join(islice(packed, _PART_ROWS)) for _ in range(0, len(mixes), _PART_ROWS)]))
    texts = {field: list(map(attrgetter(field), mixes)) for field in fields if field in _TEXTS}
    options = {name: bytes(text) for name in _OPTIONS if (text := getattr(batch, name)) is not None}

    # msgspec lets a repeated key overwrite the first. Each key has a colon, so a colon too many gives it away.
    colons = np.count_nonzero(numbers == numbers) + 1 + sum(1 + text.count(b":") for text in options.values())
    for cells in texts.values():
        given = [cell for cell in cells if cell is not UNSET]
        within = msgspec.json.encode(given).count(b":")
        if within and b"\\u003" in content:  # a colon may be spelt so
            return None
        colons += len(given) + within
    if colons != count(content, b":"):
        return None

    values = np.full((len(FIELDS), len(mixes)), np.nan)
    values[[ROW[field] for field in numeric]] = numbers.reshape(-1, len(numeric)).T
    if names := texts.get(CEMENT_TYPE):
        try:
            cements = {name: np.nan if name is UNSET else cement_number(name) for name in set(names)}
        except ValueError:
            return None
        values[ROW[CEMENT_TYPE]] = [cements[name] for name in names]
    ids = [None if label is UNSET else label for label in texts.get(_ID, ())]
    return {name: parse_json(text, name) for name, text in options.items()} | {
        "mixes": UncheckedMixes(values, ids or None)
    }
