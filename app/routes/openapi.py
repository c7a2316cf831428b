"""The OpenAPI document. Request schemas come from the library's own types, and are made when first asked for."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, get_args

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import HTMLResponse
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import LiteralSchema

from mixstrength.concrete.specimens import Specimen
from mixstrength.model import Model
from mixstrength.operations.catalogue import OPERATIONS
from mixstrength.operations.declaration import Examples
from mixstrength.schemas.limits import MAX_BATCH_BYTES, MAX_BATCH_ROWS, MAX_BODY_BYTES, MAX_PLANT_TESTS
from mixstrength.schemas.options import Recipe
from mixstrength.schemas.requests import BATCH, PREDICT, Shape

from ..runtime import problems
from ..runtime.routing import JSON
from .inference_tensors import InferenceRequest
from .tables import COMPANIONS, FORMATS, MULTIPART

DESCRIPTION = f"""
Units are in the names: masses in kg for 1 m³ of concrete, strength in MPa, age in days, temperature in °C, and
percentages by mass of binder. Unusual input gets a warning; impossible or ambiguous input gets 422.

A batch may hold {MAX_BATCH_ROWS:,} rows, a table {MAX_BATCH_BYTES >> 20} MB, and JSON {MAX_BODY_BYTES >> 20} MB.
Any request may carry up to {MAX_PLANT_TESTS:,} `plant_tests`. The service stores nothing.
"""
_SCHEMAS = "#/components/schemas/"
_FILE = {"type": "string", "format": "binary"}
RECIPE = {"type": "string", "enum": list(get_args(Recipe)), "description": "The server's own by default."}
_READING: dict[str, dict[str, Any]] = {
    "column": {"type": "array", "items": {"type": "string"}, "description": "HEADER=FIELD, or HEADER=ignore."},
    "sheet": {"type": "string", "description": "The one sheet of a workbook to read."},
    "encoding": {"type": "string", "description": "The code page of text that is not Unicode, such as cp1251."},
}
_TABLE_OPTIONS = {
    **_READING,
    "plant": {"type": "string", "description": "A table that the server holds, in place of plant_tests."},
    "recipe": RECIPE,
    "model_version": {"type": "string", "description": "Any other model answers 409."},
    "specimen": {"type": "string", "enum": list(get_args(Specimen)), "description": "Cylinder by default."},
    "format": {"type": "string", "enum": sorted(set(FORMATS.values())), "description": "By default, as it was sent."},
}
TABLE_HEADERS = {
    "X-Row-Count": "With a table: its rows.",
    "X-Refused-Count": "With a table: the rows that have an `error` in place of a strength.",
    "X-Model-Version": "With a table: the model that answered.",
    "X-Table-Notes": "With a table: a JSON list of sentences that say which columns were read as what.",
}
_REFUSALS = {
    409: "The request pins another `model_version`.",
    401: "The server has keys, and the request has none of them.",
    408: "The body did not arrive in time.",
    413: "The body is too large.",
    415: "The body is compressed.",
    422: "The input is impossible or ambiguous; `errors` names each cause.",
    503: "The server is busy. Retry after the seconds in `Retry-After`.",
}
PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"description": meaning, "content": {problems.MEDIA_TYPE: {"schema": {"$ref": f"{_SCHEMAS}Problem"}}}}
    for status, meaning in _REFUSALS.items()
}


class _ForGenerators(GenerateJsonSchema):
    def literal_schema(self, schema: LiteralSchema) -> dict[str, Any]:
        """Generators of clients drop whatever uses an enum of fractions."""
        if any(isinstance(choice, float) for choice in schema["expected"]):
            return {"type": "number", "examples": schema["expected"]}
        return super().literal_schema(schema)


def json_operation(model: Model, shape: Shape, examples: Examples) -> dict[str, Any]:
    """What FastAPI cannot see of an operation that takes JSON."""
    return _request_body(_json_content(model, shape, examples))


def batch_operation(model: Model) -> dict[str, Any]:
    form = {
        "type": "object",
        "required": ["file"],
        "additionalProperties": False,
        "properties": {
            "file": _FILE | {"description": "The table of mixes."},
            "plant_tests": _FILE | {"description": "A table of the plant's tests, or a JSON list of them."},
            "mix_designs": _FILE | {"description": "A table with each mix code's weights, or a JSON list of them."},
            **_TABLE_OPTIONS,
            **{f"{table}_{name}": _READING[name] for table in COMPANIONS for name in ("column", "sheet")},
        },
    }
    content = (
        _json_content(model, BATCH, _batch_examples)
        | _table_content(model.info.example)
        | {MULTIPART: {"schema": form}}
    )
    headers = {name: {"description": text, "schema": {"type": "string"}} for name, text in TABLE_HEADERS.items()}
    return _request_body(content) | {
        "description": "JSON gives JSON. A table comes back with result columns added. The query is for tables only.",
        "parameters": in_query(_TABLE_OPTIONS),
        "responses": {"200": {"headers": headers, "content": {media_type: {} for media_type in FORMATS}}},
    }


def plant_tests_operation(model: Model) -> dict[str, Any]:
    return _request_body(_table_content(model.info.example | {"strength_mpa": 45.0})) | {
        "parameters": in_query(
            _READING
            | {"ask_all": {"type": "boolean", "description": "Ask about doubtful dates and grades, and not only warn."}}
            | {"holds": {"type": "string", "enum": ["plant_tests", "mix_designs"]}}
        )
    }


def temperature_log_operation() -> dict[str, Any]:
    column = "HEADER=time, HEADER=elapsed:hours, HEADER=temperature:C, HEADER=temperature:F or HEADER=ignore."
    cast_at = {"type": "string", "description": "Such as 2026-05-14T14:40. By default, the first reading's time."}
    return _request_body(_file_content("Hours,Temperature (°C)\n0,18\n12,27.5\n24,24\n")) | {
        "parameters": in_query(_READING | {"column": _READING["column"] | {"description": column}, "cast_at": cast_at})
    }


def in_query(schemas: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [{"name": name, "in": "query", "schema": schema} for name, schema in schemas.items()]


def _table_content(row: Mapping[str, float]) -> dict[str, Any]:
    return _file_content(f"mix_id,{','.join(row)}\nmade-up,{','.join(f'{value:g}' for value in row.values())}\n")


def _file_content(example: str) -> dict[str, Any]:
    # Generators of clients know this one type for a file, and the format is told from the content in any case.
    schema = _FILE | {"description": "CSV, TSV, a workbook or Arrow IPC, under this or its own content type."}
    return {"application/octet-stream": {"schema": schema, "examples": {"Made up": {"value": example}}}}


def _json_content(model: Model, shape: Shape, examples: Examples) -> dict[str, Any]:
    """An example is left out if it varies what this model cannot."""
    mix, varied = model.info.example, (None, *model.info.sweep_fields)
    plant = {"specimen": "cube", "plant_tests": [mix | {"strength_mpa": made_up} for made_up in (51.5, 54.0, 49.5)]}
    shown = {name: {"value": body} for name, body in examples(mix, plant).items() if body.get("vary") in varied}
    return {JSON: {"schema": {"$ref": _SCHEMAS + shape.name}, "examples": shown}}


def _request_body(content: Mapping[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": content}}


def predict_examples(mix: dict[str, Any], plant: dict[str, Any]) -> dict[str, Any]:
    return {"One mix": mix, "With made-up plant tests": mix | plant}


def _batch_examples(mix: dict[str, Any], plant: dict[str, Any]) -> dict[str, Any]:
    return {"Two mixes": {"mixes": [mix, mix | {"water_kg_m3": 180}]}}


def docs_page(status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return HTMLResponse(Path(__file__).with_name("docs.html").read_bytes(), status, headers)


def add_documentation(app: FastAPI, *, has_keys: bool) -> None:
    @cache
    def document() -> dict[str, Any]:
        described = get_openapi(
            title=app.title, version=app.version, summary=app.summary, description=DESCRIPTION, routes=app.routes
        )
        types = [shape.type for shape in (PREDICT, BATCH, *(each.request for each in OPERATIONS.values()))]
        _, schemas = TypeAdapter.json_schemas(
            [(kind, "validation", TypeAdapter(kind)) for kind in (*types, InferenceRequest, problems.Problem)],
            ref_template=_SCHEMAS + "{model}",
            schema_generator=_ForGenerators,
        )
        described["components"]["schemas"] |= schemas["$defs"]
        if has_keys:
            described["components"].setdefault("securitySchemes", {})["key"] = {"type": "http", "scheme": "bearer"}
            described["security"] = [{"key": []}]
        return described

    app.openapi = document  # type: ignore[method-assign]

    @app.get("/openapi.json", include_in_schema=False)
    def openapi(request: Request) -> Response:
        servers = {"servers": [{"url": prefix}]} if (prefix := request.scope.get("root_path")) else {}
        return Response(orjson.dumps(document() | servers), media_type=JSON)

    @app.get("/docs", include_in_schema=False)
    def docs() -> Response:
        return docs_page()
