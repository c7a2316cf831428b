"""The routes that each family has."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from pydantic import BaseModel
from starlette.types import Message, Receive, Scope, Send

from mixstrength.cancellation import WouldWaitError
from mixstrength.model import Model
from mixstrength.schemas.calibration import Calibration
from mixstrength.schemas.designs import Check, Design
from mixstrength.schemas.limits import MAX_BATCH_BYTES, MAX_BODY_BYTES
from mixstrength.schemas.plans import Plan
from mixstrength.schemas.plants import PlantTable
from mixstrength.schemas.requests import Analysis
from mixstrength.schemas.results import Batch, Prediction, Sweep

from ..runtime.lanes import Merger
from ..runtime.metrics import ModelMetrics
from ..runtime.routing import JSON
from . import openapi, tables
from .batch_answers import batch_answer
from .batch_requests import parse_batch
from .bodies import each_once
from .jobs import Jobs, has_few_tests, is_small_batch, is_small_calibration
from .json_text import json_of, looks_like_json, parse_json

Endpoint = Callable[[Request], Awaitable[Response]]

_ONE_MIX_BYTES = 2048
_IS_JSON = (b"content-type", JSON.encode())
_ANALYSES: dict[Analysis, tuple[type[BaseModel], str]] = {
    "calibrate": (Calibration, "See what a plant's own tests say"),
    "plan": (Plan, "Say which mixes to test next"),
    "sweep": (Sweep, "Vary one input of a mix"),
    "check": (Check, "Check a mix against a specification"),
    "design": (Design, "Propose trial mixes with the least carbon or cost"),
}


class FamilyRoutes:
    def __init__(self, model: Model, jobs: Jobs) -> None:
        self._model, self._jobs, self._metrics = model, jobs, ModelMetrics(model.info)
        self._merger = Merger(model, self._metrics.merged_calls)
        self._loading = asyncio.Lock()  # those who wait for a plant or a recipe take one thread between them

    def add_to(self, app: FastAPI) -> None:
        model = self._model
        declared = openapi.json_operation(model, "predict")
        self._post(app, "/predict/{}", self._predict, "Predict one mix's strength", Prediction, declared)
        summary = "Predict many mixes, from JSON or a table"
        self._post(app, "/predict/{}/batch", self._batch, summary, Batch, openapi.batch_operation(model))
        for name, (result, summary) in _ANALYSES.items():
            self._post(app, f"/{name}/{{}}", self._endpoint(name), summary, result, openapi.json_operation(model, name))
        summary, declared = "Read plant tests from a table", openapi.plant_tests_operation(model)
        self._post(app, "/plant-tests/{}", self._plant_tests, summary, PlantTable, declared)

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
        return msgspec.json.encode(answer)

    async def _predict(self, request: Request) -> Response:
        return await self._json_job(
            request, lambda body: self._encoded(self._model.answer_each([parse_json(body)])[0]), has_few_tests
        )

    def _endpoint(self, analysis: Analysis) -> Endpoint:
        is_small = is_small_calibration if analysis == "calibrate" else has_few_tests

        async def endpoint(request: Request) -> Response:
            return await self._json_job(
                request, lambda body: json_of(self._model.answer(analysis, parse_json(body))), is_small
            )

        return endpoint

    async def _json_job(
        self, request: Request, answer: Callable[[bytes], bytes], is_small: Callable[[bytes], bool]
    ) -> Response:
        each_once(request.query_params.multi_items(), known=())
        return await self._jobs.answer(
            request, lambda body: Response(answer(body), media_type=JSON), MAX_BODY_BYTES, is_small
        )

    async def _batch(self, request: Request) -> Response:
        media_type = tables.bare(request.headers.get("content-type", ""))

        def answer(body: bytes) -> Response:
            if media_type != JSON and (media_type in tables.FORMATS or not looks_like_json(body)):
                return tables.answer_table(self._model, self._metrics, request, body)
            each_once(request.query_params.multi_items(), known=())
            return batch_answer(self._model.answer_batch(parse_batch(body)), self._metrics)

        limit_bytes = MAX_BODY_BYTES if media_type == JSON else MAX_BATCH_BYTES
        return await self._jobs.answer(request, answer, limit_bytes, is_small_batch)

    async def _plant_tests(self, request: Request) -> Response:
        job = partial(tables.plant_tests, self._model, request)
        return await self._jobs.answer(request, job, MAX_BATCH_BYTES, is_small_batch)


def _is_one_mix(scope: Scope) -> bool:
    """Whether the request declares a body the size of one mix, and nothing that needs a closer look."""
    is_small = False
    for name, value in scope["headers"]:
        if name == b"content-length":
            is_small = int(value) <= _ONE_MIX_BYTES
        elif name == b"content-encoding":
            return False
    return is_small and not scope["query_string"]
