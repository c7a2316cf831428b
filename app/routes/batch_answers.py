"""Write a batch's results as JSON, straight from their columns: a dict for each would cost more than its prediction.

A result is a run of phrases, each of which some rows have: its start, a warning, an error, its end. Only the phrases'
numbers are kept, and the text is made a few thousand rows at a time, as the caller reads it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import msgspec
import numpy as np
from fastapi import Response
from numpy.typing import NDArray

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.faults import Fault
from mixstrength.operations.predict import Predictions
from mixstrength.strength.scatter import LEVEL

from ..runtime.memory import Unwritten
from ..runtime.metrics import ModelMetrics
from ..runtime.routing import JSON

_Column = NDArray[Any]
_Texts = Sequence[bytes] | NDArray[np.object_]
_Gap = tuple[Callable[[_Column], _Texts], _Column]  # a function, and the column that it writes

_GAP = b"\0"  # JSON never holds it
_HERE = msgspec.Raw(_GAP)
_FORM = re.compile(rb"%[.\d]*[a-z%]")
_CELLS_AT_ONCE, _PIECE_BYTES = 16_000, 2**21  # the second is about the most that they come to
_USUAL_HUNDREDTHS = 15_000
_encode = msgspec.json.encode


@dataclass(frozen=True)
class _Phrase:
    """What `rows`, which ascend, have in common. `listed` ones are items of a row's warnings or errors."""

    rows: Ints
    text: bytes
    gaps: Sequence[_Gap] = ()
    listed: bool = False


def batch_answer(predictions: Predictions, metrics: ModelMetrics) -> Response:
    model, rows, valid = predictions.model, len(predictions), predictions.checked.valid
    counts = Counter({warning["code"]: int(valid.sum()) for warning in model.warnings})
    for rule, broken in zip(model.predictor.rules.rules, predictions.estimates.broken, strict=True):
        counts[rule.code] += int(np.count_nonzero(broken))
    metrics.count_rows(rows, rows - int(valid.sum()), +counts)

    phrases = [phrase for phrase in _phrases(predictions) if len(phrase.rows)]
    cells = sum(len(phrase.rows) * (1 + 2 * len(phrase.gaps)) for phrase in phrases)
    pieces = _pieces(phrases, rows, step=max(1, _CELLS_AT_ONCE * rows // max(cells, 1)))
    if cells <= _CELLS_AT_ONCE:
        return Response(b"".join(pieces), media_type=JSON)
    id_bytes = len(_encode(predictions.ids)) + 50 * rows if predictions.ids else 0
    return Unwritten(pieces, 8 * cells + id_bytes + _PIECE_BYTES, JSON)


def _phrases(predictions: Predictions) -> Iterator[_Phrase]:
    """In the order in which they stand in a result. Every result ends with a comma."""
    model, checked, estimates = predictions.model, predictions.checked, predictions.estimates
    rules, answered, refused = model.predictor.rules, np.flatnonzero(checked.valid), np.flatnonzero(~checked.valid)
    in_range = rules.in_range(estimates.broken)
    for inside, these in ((True, in_range), (False, ~in_range)):
        interval = {"level": LEVEL, "lower_mpa": _HERE, "upper_mpa": _HERE}
        start = {"strength_mpa": _HERE, "specimen": model.specimen, "interval": interval, "in_range": inside}
        gaps: list[_Gap] = [(_strengths, column[these]) for column in estimates.strengths_mpa]
        yield _Phrase(answered[these], _encode(start | {"warnings": []}).removesuffix(b"]}"), gaps)
    for rule, broken in zip(rules.rules, estimates.broken, strict=True):
        if broken.any():
            values = checked.mixes.column(rule.field)[broken].round(6)
            yield _Phrase(answered[broken], _encode(rule.warning | {"value": _HERE}), [(_numbers, values)], True)
    for warning in model.warnings:
        yield _Phrase(answered, _encode(warning), listed=True)

    yield _Phrase(refused, b'{"errors":[')
    yield from map(_error, checked.faults)

    end: dict[str, object] = {"model": model.tag}
    if model.explain:
        end["explanation"] = dict.fromkeys(("law_mpa", "learner_factor", "plant_factor"), _HERE)
    parts: list[_Gap] = [(_numbers, column) for column in estimates.parts] if model.explain else []
    close = b"" if predictions.ids else b"},"
    yield _Phrase(answered, b"]," + _encode(end)[1:-1] + close, parts)
    yield _Phrase(refused, b"]" + close)
    if predictions.ids:
        ids = np.array(predictions.ids, dtype=object)
        has_id = np.array([label is not None for label in predictions.ids])
        yield _Phrase(np.flatnonzero(has_id), b',"id":%b},' % _GAP, [(_labels, ids[has_id])])
        yield _Phrase(np.flatnonzero(~has_id), b"},")


def _error(fault: Fault) -> _Phrase:
    error = fault.error(0).model_dump()
    if not fault.numbers:
        return _Phrase(fault.rows, _encode(error), listed=True)
    message = _encode(fault.message)
    forms = [form for form in _FORM.findall(message) if form != b"%%"]
    gaps = [(partial(_worded, form), column) for form, column in zip(forms, fault.numbers, strict=True)]
    message = _FORM.sub(lambda form: b"%" if form[0] == b"%%" else _GAP, message)
    text = _encode(error | {"message": msgspec.Raw(message), "value": _HERE})
    return _Phrase(fault.rows, text, [*gaps, (_numbers, fault.numbers[0])], True)


def _pieces(phrases: Sequence[_Phrase], rows: int, step: int) -> Iterator[bytes]:
    if not rows:
        yield b'{"results":[]}'
    for start in range(0, rows, step):
        cells = _cells(phrases, start, min(start + step, rows))
        if not start:
            cells[0] = b'{"results":[' + cells[0]
        if start + step >= rows:
            cells[-1] = cells[-1][:-1] + b"]}"
        yield b"".join(cells)


def _cells(phrases: Sequence[_Phrase], start: int, stop: int) -> list[bytes]:
    """The scraps of text that make up these rows' results, in order."""
    present, widths = [], np.zeros(stop - start, np.intp)
    for phrase in phrases:
        part = slice(*phrase.rows.searchsorted((start, stop)))
        if len(rows := phrase.rows[part] - start):
            present.append((phrase, part, rows, widths[rows]))
            widths[rows] += 1 + 2 * len(phrase.gaps)
    ends = widths.cumsum()
    cells, starts, has_item = np.empty(ends[-1], object), ends - widths, np.zeros(stop - start, np.intp)
    for phrase, part, rows, before in present:
        places, (first, *others) = starts[rows] + before, phrase.text.split(_GAP)
        cells[places] = np.array([first, b"," + first], object)[has_item[rows] if phrase.listed else slice(1)]
        has_item[rows] = phrase.listed
        for (write, column), after in zip(phrase.gaps, others, strict=True):
            texts = write(column[part])
            cells[places + 1] = np.fromiter(texts, object, len(rows)) if isinstance(texts, list) else texts
            places += 2
            cells[places] = np.array([after], object)
    found: list[bytes] = cells.tolist()
    return found


def _numbers(values: Floats) -> _Texts:
    return _encode(values.tolist())[1:-1].split(b",")


def _strengths(mpa: Floats) -> _Texts:
    """They have two decimals, so their texts can be looked up."""
    hundredths = np.rint(100 * mpa)
    return _usual_strengths()[hundredths.astype(np.intp)] if hundredths.max() < _USUAL_HUNDREDTHS else _numbers(mpa)


@cache
def _usual_strengths() -> NDArray[np.object_]:
    return np.array(_numbers(np.arange(_USUAL_HUNDREDTHS) / 100), object)


def _labels(ids: _Column) -> _Texts:
    return list(map(_encode, ids.tolist()))


def _worded(form: bytes, values: Floats) -> _Texts:
    """As `form % value` for each. For numbers such as people type, `%g` is their JSON, which is far quicker."""
    if form == b"%g" and (np.abs(values) < 1e4).all() and (values.round(2) == values).all():
        return (_encode(values.tolist())[1:-1] + b",").replace(b".0,", b",").split(b",")[:-1]
    return (b",".join([form] * len(values)) % tuple(values.tolist())).split(b",")
