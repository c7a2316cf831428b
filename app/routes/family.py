"""The routes that each family has."""

from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from mixstrength.model import Model
from mixstrength.schemas.calibration import Calibration, Plan
from mixstrength.schemas.designs import Check, Design
from mixstrength.schemas.limits import MAX_BATCH_BYTES, MAX_BODY_BYTES
from mixstrength.schemas.requests import Analysis
from mixstrength.schemas.results import Batch, ModelInfo, Prediction, Sweep

from ..runtime.lanes import Merger, Threads
from ..runtime.metrics import ModelMetrics
from ..runtime.routing import JSON, Endpoint
from . import batches, openapi, tables
from .bodies import BodyReader, each_once, parse_json

_ONE_MIX_BYTES = 1024
_ANALYSES: dict[Analysis, tuple[type[BaseModel], str]] = {
    "calibrate": (Calibration, "See what a plant's own tests say"),
    "plan": (Plan, "Say which mixes to test next"),
    "sweep": (Sweep, "Vary one input of a mix"),
    "check": (Check, "Check a mix against a specification"),
    "design": (Design, "Propose trial mixes with the least carbon or cost"),
}


class FamilyRoutes:
    def __init__(self, model: Model, bodies: BodyReader, threads: Threads) -> None:
        self._model, self._predictor, self._bodies, self._threads = model, model.predictor, bodies, threads
        self._metrics = ModelMetrics(model.info)
        self._merger = Merger(model, self._metrics.merged_calls)

    def add_predict(self, app: FastAPI) -> None:
        declared = openapi.json_operation(self._model, "predict")
        self._post(app, "/predict/{}", self._predict, "Predict one mix's strength", Prediction, declared)

    def add_others(self, app: FastAPI) -> None:
        model, family = self._model, self._model.info.family
        summary = "Predict many mixes, from JSON or a table"
        self._post(app, "/predict/{}/batch", self._batch, summary, Batch, openapi.batch_operation(model))
        for name, (result, summary) in _ANALYSES.items():
            declared = openapi.json_operation(model, name)
            self._post(app, f"/{name}/{{}}", self._endpoint(name), summary, result, declared)
        summary, declared = "Read plant tests from a table", openapi.plant_tests_operation(model)
        self._post(app, "/plant-tests/{}", self._plant_tests, summary, tables.PlantTests, declared)

        @app.get(f"/models/{family}", response_model=ModelInfo, tags=["models"], operation_id=f"model_{family}")
        async def ranges_metrics_and_sources(request: Request) -> Response:
            return Response(model.info.model_dump_json(), media_type=JSON)

        @app.get(
            f"/models/{family}/card", response_class=PlainTextResponse, tags=["models"], operation_id=f"card_{family}"
        )
        async def model_card(request: Request) -> Response:
            return PlainTextResponse(model.card, headers={"X-Content-Type-Options": "nosniff"})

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

    async def _small_body(self, request: Request) -> bytes:
        if request.scope["query_string"]:
            each_once(request.query_params.multi_items(), known=())
        return await self._bodies.read(request, MAX_BODY_BYTES)

    async def _predict(self, request: Request) -> Response:
        body = await self._small_body(request)
        if len(body) <= _ONE_MIX_BYTES and b"plant_tests" not in body:
            answer = await self._merger.submit(parse_json(body))
        else:
            (answer,) = await self._threads.run(len(body), lambda: self._model.answer_each([parse_json(body)]))
        if isinstance(answer, Exception):
            raise answer
        self._metrics.count_answer(answer)
        return Response(orjson.dumps(answer), media_type=JSON)

    def _endpoint(self, analysis: Analysis) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            body, model = await self._small_body(request), self._model
            answer = await self._threads.run(
                len(body), lambda: model.answer(analysis, parse_json(body)).model_dump_json()
            )
            return Response(answer, media_type=JSON)

        return endpoint

    async def _batch(self, request: Request) -> Response:
        body = await self._bodies.read(request, MAX_BATCH_BYTES)
        return await self._threads.run(len(body), lambda: batches.answer(self._model, self._metrics, request, body))

    async def _plant_tests(self, request: Request) -> Response:
        body = await self._bodies.read(request, MAX_BATCH_BYTES)
        return await self._threads.run(len(body), lambda: tables.plant_tests(self._model, request, body))
