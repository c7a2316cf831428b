"""The routes that each family has."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from starlette.types import Message, Receive, Scope, Send

from mixstrength.cancellation import WouldWaitError
from mixstrength.model import Model
from mixstrength.operations.catalogue import OPERATIONS
from mixstrength.operations.predict import Predictions
from mixstrength.schemas.limits import MAX_BATCH_BYTES, MAX_BODY_BYTES
from mixstrength.schemas.logs import LoggerTable
from mixstrength.schemas.plants import PlantTable
from mixstrength.schemas.requests import PREDICT
from mixstrength.schemas.results import Batch, Prediction

from ..runtime.memory import Unwritten
from ..runtime.merging import Merger
from ..runtime.metrics import ModelMetrics
from ..runtime.routing import JSON
from . import openapi, tables
from .bodies import each_once
from .jobs import Jobs
from .json_text import PIECE_ROWS, batch_pieces, json_of, looks_like_json, parse_json

Endpoint = Callable[[Request], Awaitable[Response]]

_ONE_MIX_BYTES, _PIECE_BYTES = 2048, 2**21  # the second is about the most that a piece of a batch comes to
_IS_JSON = (b"content-type", JSON.encode())


class FamilyRoutes:
    def __init__(self, model: Model, jobs: Jobs) -> None:
        self._model, self._jobs, self._metrics = model, jobs, ModelMetrics(model.info)
        self._merger = Merger(model, self._metrics.merged_calls)
        self._loading = asyncio.Lock()  # those who wait for a plant or a recipe take one thread between them

    def add_to(self, app: FastAPI) -> None:
        model = self._model
        declared = openapi.json_operation(model, PREDICT, openapi.predict_examples)
        self._post(app, "/predict/{}", self._predict, "Predict one mix's strength", Prediction, declared)
        summary = "Predict many mixes, from JSON or a table"
        self._post(app, "/predict/{}/batch", self._batch, summary, Batch, openapi.batch_operation(model))
        for name, operation in OPERATIONS.items():
            declared = openapi.json_operation(model, operation.request, operation.examples)
            self._post(app, f"/{name}/{{}}", self._endpoint(name), operation.summary, operation.result, declared)
        summary, declared = "Read plant tests from a table", openapi.plant_tests_operation(model)
        self._post(app, "/plant-tests/{}", self._reading(tables.plant_tests), summary, PlantTable, declared)
        summary, declared = "Read a temperature logger's file", openapi.temperature_log_operation()
        self._post(app, "/temperature-log/{}", self._reading(tables.temperature_log), summary, LoggerTable, declared)

    def _post(
        self, app: FastAPI, path: str, endpoint: Endpoint, summary: str, result: type, declared: dict[str, Any]
    ) -> None:
        family = self._model.info.family
        path = path.format(family)
        app.post(
            path,
            summary=summary,
            tags=[family],
            operation_id=path[1:].replace("/", "_").replace("-", "_"),
            response_model=result,
            responses=openapi.PROBLEMS,
            openapi_extra=declared,
        )(endpoint)

    async def predict_merged(self, scope: Scope, receive: Receive, send: Send) -> None:
        """`/predict` as an ASGI app. A lone mix joins the merged call, and any other request goes the route's way."""
        read, answer = [await receive()] if _is_one_mix(scope) else [], None
        if read and (body := read[0].get("body")) and not read[0].get("more_body") and b"plant_tests" not in body:
            answer = await self._merger.submit(parse_json(body))
            if not isinstance(answer, WouldWaitError):
                content = self._encoded(answer)
                headers = [(b"content-length", b"%d" % len(content)), _IS_JSON]
                await send({"type": "http.response.start", "status": 200, "headers": headers})
                await send({"type": "http.response.body", "body": content})
                return

        async def from_the_start() -> Message:
            return read.pop() if read else await receive()

        async with self._loading if answer else nullcontext():
            response = await self._predict(Request(scope, from_the_start))
        await response(scope, from_the_start, send)

    def _encoded(self, answer: dict[str, Any] | Exception) -> bytes:
        if isinstance(answer, Exception):
            raise answer
        self._metrics.count_answer(answer)
        return orjson.dumps(answer)

    async def _predict(self, request: Request) -> Response:
        return await self._json_job(
            request, lambda body: self._encoded(self._model.answer_each([_request_of(body)])[0])
        )

    def _endpoint(self, operation: str) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            return await self._json_job(request, lambda body: json_of(self._model.answer(operation, _request_of(body))))

        return endpoint

    async def _json_job(self, request: Request, answer: Callable[[bytes], bytes]) -> Response:
        each_once(request.query_params.multi_items(), known=())
        return await self._jobs.answer(request, lambda body: Response(answer(body), media_type=JSON), MAX_BODY_BYTES)

    async def _batch(self, request: Request) -> Response:
        media_type = tables.bare(request.headers.get("content-type", ""))

        def answer(body: bytes) -> Response:
            if media_type != JSON and (media_type in tables.FORMATS or not looks_like_json(body)):
                return tables.answer_table(self._model, self._metrics, request, body)
            each_once(request.query_params.multi_items(), known=())
            return self._batch_answer(self._model.answer_batch(_request_of(body)))

        limit_bytes = MAX_BODY_BYTES if media_type == JSON else MAX_BATCH_BYTES
        return await self._jobs.answer(request, answer, limit_bytes)

    def _batch_answer(self, predictions: Predictions) -> Response:
        self._metrics.count_rows(len(predictions), predictions.refused_count, predictions.warning_counts)
        if len(predictions) <= PIECE_ROWS:
            return Response(b"".join(batch_pieces(predictions)), media_type=JSON)
        return Unwritten(batch_pieces(predictions), predictions.held_bytes + _PIECE_BYTES, JSON)

    def _reading(self, read: Callable[[Model, Request, bytes], Response]) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            return await self._jobs.answer(request, partial(read, self._model, request), MAX_BATCH_BYTES)

        return endpoint


def _request_of(content: bytes) -> object:
    """Plant tests are handed over as an iterator, so that they are freed as soon as they are columns."""
    body = parse_json(content)
    if isinstance(body, dict) and isinstance(tests := body.get("plant_tests"), list) and tests:
        body["plant_tests"] = iter(tests)
    return body


def _is_one_mix(scope: Scope) -> bool:
    """Whether the request declares a body the size of one mix, and nothing that needs a closer look."""
    is_small = False
    for name, value in scope["headers"]:
        if name == b"content-length":
            is_small = int(value) <= _ONE_MIX_BYTES
        elif name == b"content-encoding":
            return False
    return is_small and not scope["query_string"]
