"""Answer a table, or a form with a table, plant tests and mix designs. All of this runs on a thread."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import TYPE_CHECKING, Any, cast

import orjson
from fastapi import Request, Response
from pydantic_core import to_json
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import File, FormParser, parse_options_header
from starlette.exceptions import HTTPException

from mixstrength.cancellation import checkpoint
from mixstrength.errors import InvalidInputError
from mixstrength.model import Model
from mixstrength.schemas.limits import MAX_BATCH_BYTES, MAX_BATCH_ROWS, MAX_LOG_READINGS

from ..runtime.metrics import ModelMetrics
from ..runtime.routing import JSON
from .bodies import each_once
from .json_text import looks_like_json, parse_json

# `mixstrength.tables` is imported when the first table arrives.
if TYPE_CHECKING:
    from mixstrength.tables import Format, Limits

MULTIPART = "multipart/form-data"
FORMATS: Mapping[str, "Format"] = {
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
    "application/vnd.apache.arrow.file": "arrow",
    "application/vnd.apache.arrow.stream": "arrow",
}
COMPANIONS = ("plant_tests", "mix_designs")  # the tables that may come with the mixes
_OPTIONS = ("specimen", "format", "plant", "recipe", "model_version", "encoding")
_SHEETS = ("sheet", *(f"{name}_sheet" for name in COMPANIONS))
_COLUMNS = ("column", *(f"{name}_column" for name in COMPANIONS))  # these may be repeated
_MOST_CELLS, _PIECE_READINGS = 5_000_000, 10_000
_MOST_NOTE_BYTES = 3000  # proxies commonly allow 4 kB for all headers
_MOST_PARTS = 500
_CHOICES = {"ask_all": ("false", "true"), "holds": ("plant_tests", "mix_designs")}  # of /plant-tests


def plant_tests(model: Model, request: Request, body: bytes) -> Response:
    from mixstrength.tables.reading import plant_table

    query = request.query_params.multi_items()
    options = each_once((each for each in query if each[0] != "column"), ("sheet", "encoding", "column", *_CHOICES))
    for name, choices in _CHOICES.items():
        if options.get(name, choices[0]) not in choices:
            raise InvalidInputError.at(name, f"must be {' or '.join(choices)}", "unknown_choice")
    ask_all, of_designs = options.pop("ask_all", None) == "true", options.pop("holds", None) == "mix_designs"
    how: dict[str, Any] = {"columns": _columns(query, "column"), **options}
    with _limited() as limits:
        answer = plant_table(body, model.info.family, ask_all=ask_all, of_designs=of_designs, limits=limits, **how)
    return Response(to_json(answer), media_type=JSON)


def temperature_log(model: Model, request: Request, body: bytes) -> Response:
    query = request.query_params.multi_items()
    options = each_once((each for each in query if each[0] != "column"), ("sheet", "encoding", "column", "cast_at"))
    with _limited(MAX_LOG_READINGS) as limits:
        read = model.read_log(body, columns=_columns(query, "column"), limits=limits, **options)
    pieces = []
    for rows in (slice(at, at + _PIECE_READINGS) for at in range(0, len(read.log.hours), _PIECE_READINGS)):
        checkpoint()
        readings = zip(read.log.hours[rows].tolist(), read.log.temperature_c[rows].tolist(), strict=True)
        pieces.append(orjson.dumps([{"hours": hours, "temperature_c": each} for hours, each in readings])[1:-1])
    answer = vars(read) | {"log": orjson.Fragment(b"[%s]" % b",".join(pieces))}
    return Response(orjson.dumps(answer), media_type=JSON)


def answer_table(model: Model, metrics: ModelMetrics, request: Request, body: bytes) -> Response:
    from mixstrength.operations.table import read_companion
    from mixstrength.tables.files import formats
    from mixstrength.tables.words.given_columns import for_two_tables

    files, given = _form(request, body)
    options: dict[str, Any] = each_once(
        (each for each in given if each[0] not in _COLUMNS), (*_OPTIONS, *_SHEETS, *_COLUMNS)
    )
    output = options.pop("format", None) or _accepted(request.headers.get("accept", ""))
    how: dict[str, Any] = {"columns": _columns(given, "column"), "sheet": options.pop("sheet", None)}
    notes = []
    with _limited() as limits:
        shared = {"encoding": options.pop("encoding", None), "limits": limits}
        for_all, is_workbook = dict(how), formats.is_workbook(files["file"])
        for name in COMPANIONS:
            own = _columns(given, f"{name}_column"), options.pop(f"{name}_sheet", None)
            if name in files and not looks_like_json(files[name]):
                how, for_own = for_two_tables(for_all["columns"], for_all["sheet"], *own, is_workbook=is_workbook)
                options[name], own_notes = read_companion(name, files[name], model.info.family, **for_own, **shared)
                notes += own_notes
            elif any(own):
                message = "is required as a table, since its columns or its sheet are given"
                raise InvalidInputError.at(name, message, "required")
            elif name in files:
                options[name] = parse_json(files[name], name)
        table = model.predict_file(files["file"], output=output, **how, **shared, **options)
    metrics.count_rows(table.row_count, table.refused_count, table.warning_counts)
    headers = {
        "Content-Disposition": f'attachment; filename="predicted{table.suffix}"',
        "X-Content-Type-Options": "nosniff",
        "X-Row-Count": str(table.row_count),
        "X-Refused-Count": str(table.refused_count),
        "X-Model-Version": table.model_version,
        "X-Table-Notes": _notes_header([*table.notes, *notes]),
    }
    return Response(table.content, headers=headers, media_type=table.media_type)


def bare(media_type: str) -> str:
    return media_type.partition(";")[0].strip().lower()


def _form(request: Request, body: bytes) -> tuple[dict[str, bytes], list[tuple[str, str]]]:
    """The tables, and the options of the query and of any form."""
    content_type, query = request.headers.get("content-type", ""), request.query_params.multi_items()
    if bare(content_type) != MULTIPART:
        if bare(content_type) == "application/x-www-form-urlencoded" and body and not (b"\n" in body or b"\r" in body):
            raise InvalidInputError.at(
                "table", "has no line breaks: curl's -d removes them, so use --data-binary", "no_line_breaks"
            )
        return {"file": body}, query
    parts, tables = _parts(body, content_type), ("file", *COMPANIONS)
    files = each_once((part for part in parts if part[0] in tables), tables)
    if "file" not in files:
        raise InvalidInputError.at("file", "is required: the table of mixes", "required")
    return files, query + [(name, value[:1000].decode(errors="replace")) for name, value in parts if name not in tables]


def _parts(content: bytes, content_type: str) -> list[tuple[str, bytes]]:
    parts: list[tuple[bytes | None, bytes]] = []
    ended = []

    def on_file(file: File) -> None:
        parts.append((file.field_name, cast(BytesIO, file.file_object).getvalue()))
        if len(parts) > _MOST_PARTS:
            raise FormParserError("Too many files")

    try:
        parser = FormParser(
            "multipart/form-data",
            on_field=lambda field: parts.append((field.field_name, field.value or b"")),
            on_file=on_file,
            on_end=lambda: ended.append(True),
            boundary=parse_options_header(content_type)[1].get(b"boundary"),
            config={"MAX_MEMORY_FILE_SIZE": MAX_BATCH_BYTES, "MAX_FIELDS": _MOST_PARTS},
        )
        parser.write(content)
    except FormParserError as error:
        raise InvalidInputError.at("", f"cannot be read as a multipart form: {str(error)[:200]}", "bad_form") from None
    if not ended:  # its last part, perhaps the plant tests, would be lost without a word
        raise InvalidInputError.at("", "the multipart form is cut short", "bad_form")
    return [((name or b"").decode(errors="replace"), value) for name, value in parts]


def _columns(given: Sequence[tuple[str, str]], name: str) -> dict[str, str]:
    from mixstrength.tables import parse_columns

    return parse_columns(value for each, value in given if each == name)


@contextmanager
def _limited(rows: int = MAX_BATCH_ROWS) -> Iterator["Limits"]:
    from mixstrength.tables import Limits, TableTooLargeError

    try:
        yield Limits(rows, 4 * MAX_BATCH_BYTES, _MOST_CELLS)
    except TableTooLargeError as error:
        raise HTTPException(413, f"the table {error.errors[0].message}") from None


def _accepted(accept: str) -> "Format | None":
    """None leaves the table in the format that it came in."""
    return next((FORMATS[kind] for kind in map(bare, accept.split(",")) if kind in FORMATS), None)


def _notes_header(notes: list[str]) -> str:
    """A JSON list in ASCII, so that a column's name cannot break out of the header. Warnings are the last to go."""
    kept: list[str] = []
    for note in sorted(notes, key=lambda note: "Warning:" not in note[:24]):
        if len(to_json([*kept, note], ensure_ascii=True)) <= _MOST_NOTE_BYTES:
            kept.append(note)
    if left_out := len(notes) - len(kept):
        kept.append(f"{left_out} more of these notes did not fit here; `mixstrength predict` prints them all.")
    return to_json(kept, ensure_ascii=True).decode().replace("\x7f", "\\u007f")
