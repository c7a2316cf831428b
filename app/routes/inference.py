"""The Open Inference Protocol's REST routes, which the clients of KServe, Triton and MLServer speak."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from fastapi import FastAPI, Request, Response
from pydantic import BaseModel
from starlette.routing import request_response
from starlette.types import ASGIApp

from mixstrength.errors import OTHER_VERSION, FieldError, InvalidInputError
from mixstrength.model import Model
from mixstrength.operations.predict import Predictions
from mixstrength.schemas.limits import MAX_BATCH_BYTES

from ..runtime.metrics import ModelMetrics
from ..runtime.problems import InferenceError
from ..runtime.routing import JSON
from .bodies import each_once
from .inference_tensors import (
    INPUTS,
    JSON_LENGTH,
    OUTPUTS,
    Datatype,
    InferenceRequest,
    InferenceResponse,
    read_request,
    write_response,
)
from .jobs import Jobs
from .json_text import parse_json

_BINARY = "application/octet-stream"
_CLIENTS_OWN = ("binary_data_output", "content_type", "headers", "priority", "timeout")  # parameters, but no options
_LISTS = ("plant_tests", "mix_designs")
_SMALL_BYTES, _MOST_NAMED_ROWS = 2**20, 4


class Live(BaseModel):
    live: bool = True


class Ready(BaseModel):
    ready: bool = True


class ModelReady(Ready):
    name: str


class ServerMetadata(BaseModel):
    name: str
    version: str
    extensions: list[str]


class TensorMetadata(BaseModel):
    name: str
    datatype: Datatype
    shape: list[int] = [-1]


class ModelMetadata(BaseModel):
    name: str
    versions: list[str]
    platform: str
    inputs: list[TensorMetadata]
    outputs: list[TensorMetadata]


_DECLARED: dict[str, Any] = {
    "tags": ["inference protocol"],
    "responses": {kind: {"model": InferenceError, "description": "A refusal."} for kind in ("4XX", "5XX")},
}


def add_inference(app: FastAPI, models: Mapping[str, Model], jobs: Jobs) -> dict[str, ASGIApp]:
    """Returns each model's `infer` route as an ASGI app, for `Shortcut`."""

    @app.get("/v2/health/live", operation_id="v2_live", openapi_extra={"security": []}, **_DECLARED)
    async def server_liveness() -> Live:
        return Live()

    @app.get("/v2/health/ready", operation_id="v2_ready", openapi_extra={"security": []}, **_DECLARED)
    async def server_readiness() -> Ready:
        return Ready()

    @app.get("/v2", operation_id="v2_server", **_DECLARED)
    async def server_metadata() -> ServerMetadata:
        return ServerMetadata(name=app.title, version=app.version, extensions=["binary_tensor_data"])

    served = {name: _ModelRoutes(model, jobs) for name, model in models.items()}
    for routes in served.values():
        routes.add_to(app)
    return {f"/v2/models/{name}/infer": request_response(routes.infer) for name, routes in served.items()}


class _ModelRoutes:
    """Each route stands twice, with and without a version in its path."""

    def __init__(self, model: Model, jobs: Jobs) -> None:
        self._model, self._jobs, self._metrics = model, jobs, ModelMetrics(model.info)

    def add_to(self, app: FastAPI) -> None:
        info = self._model.info
        inputs = [{"name": name, "shape": [1], "datatype": "FP64", "data": [x]} for name, x in info.example.items()]
        schema, examples = {"$ref": "#/components/schemas/InferenceRequest"}, {"One mix": {"value": {"inputs": inputs}}}
        body = {"requestBody": {"required": True, "content": {JSON: {"schema": schema, "examples": examples}}}}
        for path, is_listed in (
            (f"/v2/models/{info.family}", True),
            (f"/v2/models/{info.family}/versions/{{model_version}}", False),
        ):
            for method, end, endpoint, result, declared in (
                ("GET", "", self.model_metadata, ModelMetadata, None),
                ("GET", "/ready", self.model_readiness, ModelReady, None),
                ("POST", "/infer", self.infer, InferenceResponse, body),
            ):
                app.add_api_route(
                    path + end,
                    endpoint,
                    methods=[method],
                    operation_id=f"v2_{endpoint.__name__}_{info.family}",
                    description="With `/versions/VERSION` after the model's name, any other version answers 409.",
                    response_model=result,
                    include_in_schema=is_listed,
                    openapi_extra=declared,
                    **_DECLARED,
                )

    async def model_metadata(self, request: Request) -> ModelMetadata:
        info = self._model.info
        self._model.conditioned(_pin(request))
        inputs, outputs = (
            [TensorMetadata(name=name, datatype=datatype) for name, datatype in tensors.items()]
            for tensors in (INPUTS, OUTPUTS)
        )
        return ModelMetadata(
            name=info.family, versions=[info.version], platform="mixstrength", inputs=inputs, outputs=outputs
        )

    async def model_readiness(self, request: Request) -> ModelReady:
        self._model.conditioned(_pin(request))
        return ModelReady(name=self._model.info.family)

    async def infer(self, request: Request) -> Response:
        each_once(request.query_params.multi_items(), known=())
        return await self._jobs.answer(
            request, lambda body: self._answer(request, body), MAX_BATCH_BYTES, lambda body: len(body) <= _SMALL_BYTES
        )

    def _answer(self, request: Request, body: bytes) -> Response:
        message, mixes = read_request(body, request.headers.get(JSON_LENGTH))
        predictions = self._model.answer_batch(_options(message, _pin(request)) | {"mixes": mixes})
        if predictions.checked.faults:
            self._metrics.count_rows(len(mixes), len(mixes), {})
            raise _bad_rows(predictions)
        model, estimates, warnings = predictions.model, predictions.estimates, predictions.warning_counts
        self._metrics.count_rows(len(mixes), 0, warnings)

        columns = dict(
            zip(OUTPUTS, (*estimates.strengths_mpa, model.predictor.rules.in_range(estimates.broken)), strict=True)
        )
        parameters = {"specimen": model.specimen, "recipe": model.tag["recipe"]}
        if warnings:
            parameters["warnings"] = ", ".join(f"{code} {count}" for code, count in warnings.items())
        members = {"model_name": model.tag["family"], "model_version": model.tag["version"], "parameters": parameters}
        text, binaries = write_response(message, columns, members)
        if not binaries:
            return Response(text, media_type=JSON)
        return Response(b"".join([text, *binaries]), headers={JSON_LENGTH: str(len(text))}, media_type=_BINARY)


def _pin(request: Request) -> dict[str, str]:
    return {name: value for name, value in request.path_params.items() if name == "model_version"}


def _options(message: InferenceRequest, pin: dict[str, str]) -> dict[str, Any]:
    options = {name: value for name, value in (message.parameters or {}).items() if name not in _CLIENTS_OWN}
    for name, value in options.items():
        if name in _LISTS and isinstance(value, str):  # some clients allow only a text or a number here
            options[name] = parse_json(value.encode(), name)
        elif name == "mixes" or (name == "explain" and value):
            raise InvalidInputError.at(name, "is not an option of this protocol: use /predict", "unknown_field")
        elif pin.get(name, value) != value:
            raise InvalidInputError.at(name, "is not the version in the path", OTHER_VERSION)
    return options | pin


def _bad_rows(predictions: Predictions) -> InvalidInputError:
    """The protocol has no place for one row's error, so the whole request is refused."""
    refused = np.flatnonzero(~predictions.checked.valid)
    errors = [
        error.model_copy(update={"field": f"row {row}, {error.field}".rstrip(", ")})
        for row in refused[:_MOST_NAMED_ROWS].tolist()
        for error in predictions.checked.errors(row)
    ]
    count = f"{len(refused):,} of {len(predictions):,} rows are refused, counting from row 0"
    return InvalidInputError([FieldError(field="", message=count, code=errors[0].code), *errors])
