"""Answer a batch, which may be JSON, a table, or a form with a table and plant tests. All of this runs on a thread."""

import json
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from mixstrength.concrete.specimens import Specimen
from mixstrength.errors import InvalidInputError
from mixstrength.model import Model
from mixstrength.schemas.limits import MAX_BATCH_BYTES, MAX_BATCH_ROWS
from mixstrength.schemas.requests import parse
from mixstrength.strength.families import Family

from ..runtime.metrics import ModelMetrics
from ..runtime.routing import JSON
from .bodies import each_once, looks_like_json, parse_json, parse_multipart
from .json_batches import result_chunks

# `mixstrength.tables` brings polars, so it is imported when the first table arrives.
if TYPE_CHECKING:
    from mixstrength import tables

MULTIPART = "multipart/form-data"
FORMATS: Mapping[str, "tables.Format"] = {
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
    "application/vnd.apache.arrow.file": "arrow",
    "application/vnd.apache.arrow.stream": "arrow",
}
_TABLE_LIMITS = {"max_rows": MAX_BATCH_ROWS, "max_unpacked_bytes": 4 * MAX_BATCH_BYTES}
_MOST_NOTE_BYTES = 3000  # proxies commonly allow 4 kB for all headers


class PlantTests(BaseModel):
    plant_tests: list[dict[str, Any]] = Field(description="As any request takes them.")
    specimen: Specimen | None = Field(description="Null where the table does not say.")
    labels: list[str] = Field(description="For each test, its mix id or else its line.")
    lines: list[int]
    notes: list[str] = Field(description="Which columns were read as what.")


def plant_tests(family: Family, content: bytes) -> PlantTests:
    read = _read_plant_tests(family, content)
    return PlantTests(
        plant_tests=read.tests, specimen=read.specimen, labels=read.labels, lines=read.lines, notes=read.notes
    )


def answer(model: Model, metrics: ModelMetrics, request: Request, body: bytes) -> Response:
    content_type = request.headers.get("content-type", "")
    media_type, query = _bare(content_type), request.query_params.multi_items()
    if media_type == JSON or (media_type not in FORMATS and looks_like_json(body)):
        each_once(query, known=())
        return _json_answer(result_chunks(model, metrics, body))

    parts = {"file": body}
    if media_type == MULTIPART:
        parts = parse_multipart(body, content_type, known=("file", "plant_tests", "specimen", "format"))
        query += [(name, parts[name].decode(errors="replace")) for name in ("specimen", "format") if name in parts]
        if "file" not in parts:
            raise InvalidInputError.at("file", "is required: the table of mixes")
    elif media_type == "application/x-www-form-urlencoded" and b"\n" not in body and b"\r" not in body:
        raise InvalidInputError.at("table", "has no line breaks: curl's -d removes them, so use --data-binary")
    options = each_once(query, known=("specimen", "format"))
    output = _output_format(options.pop("format", None), request.headers.get("accept", ""))
    return _table_answer(model, metrics, parts, options, output)


def _json_answer(chunks: Iterable[bytes]) -> Response:
    """Never joined, so that no second copy of a large answer is held."""
    pieces = [b'{"results":[', *[piece for chunk in chunks for piece in (b",", chunk)][1:], b"]}"]

    async def handed_over() -> AsyncIterator[bytes]:
        while pieces:
            yield pieces.pop(0)

    return StreamingResponse(handed_over(), headers={"Content-Length": str(sum(map(len, pieces)))}, media_type=JSON)


def _table_answer(
    model: Model,
    metrics: ModelMetrics,
    parts: Mapping[str, bytes],
    options: dict[str, Any],
    output: "tables.Format | None",
) -> Response:
    from mixstrength.tables import predict_file

    family, plant_notes = model.predictor.family, []
    options = parse("options", options)
    if "plant_tests" in parts and looks_like_json(parts["plant_tests"]):
        options["plant_tests"] = parse_json(parts["plant_tests"], "plant_tests")
    elif "plant_tests" in parts:
        try:
            plant = _read_plant_tests(family, parts["plant_tests"])
        except InvalidInputError as refusal:
            raise InvalidInputError(error.within("plant_tests") for error in refusal.errors) from None
        options |= {"plant_tests": plant.tests, "specimen": plant.specimen_given(options.get("specimen"))}
        plant_notes = [f"Plant tests: {note}" for note in plant.notes]
    context = model.context(options)
    with _too_large_as_413():
        table = predict_file(parts["file"], context, output=output, **_TABLE_LIMITS)
    metrics.count_rows(table.row_count, table.refused_count, table.warning_counts)
    headers = {
        "Content-Disposition": f'attachment; filename="predicted{table.suffix}"',
        "X-Content-Type-Options": "nosniff",
        "X-Row-Count": str(table.row_count),
        "X-Refused-Count": str(table.refused_count),
        "X-Model-Version": context.tag["version"],
        "X-Table-Notes": _notes_header([*table.notes, *plant_notes]),
    }
    return Response(table.content, headers=headers, media_type=table.media_type)


def _read_plant_tests(family: Family, content: bytes) -> "tables.PlantTests":
    from mixstrength.tables import read_plant_tests

    with _too_large_as_413():
        return read_plant_tests(family, content, **_TABLE_LIMITS)


@contextmanager
def _too_large_as_413() -> Iterator[None]:
    from mixstrength.tables import TableTooLargeError

    try:
        yield
    except TableTooLargeError as error:
        raise HTTPException(413, str(error)) from None


def _bare(media_type: str) -> str:
    return media_type.partition(";")[0].strip().lower()


def _output_format(asked: str | None, accept: str) -> "tables.Format | None":
    """None leaves the table in the format that it came in."""
    if asked is None:
        return next((FORMATS[kind] for kind in map(_bare, accept.split(",")) if kind in FORMATS), None)
    for known in FORMATS.values():
        if asked == known:
            return known
    raise InvalidInputError.at("format", "must be csv, tsv, xlsx or arrow")


def _notes_header(notes: list[str]) -> str:
    """A JSON list in ASCII, so that a column's name cannot break out of the header."""
    kept: list[str] = []
    for note in notes:
        if len(json.dumps([*kept, note])) <= _MOST_NOTE_BYTES:
            kept.append(note)
    if left_out := len(notes) - len(kept):
        kept.append(f"{left_out} more of these notes did not fit here; `mixstrength predict` prints them all.")
    return json.dumps(kept)
