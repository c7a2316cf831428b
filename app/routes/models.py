"""What is served: the models, their cards and the named plants."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from mixstrength.model import Model
from mixstrength.schemas.plants import NamedPlants
from mixstrength.schemas.requests import OPTIONS
from mixstrength.schemas.results import ModelInfo

from ..runtime.routing import JSON
from .bodies import each_once
from .jobs import Jobs
from .openapi import PROBLEMS, RECIPE, in_query

_BY_RECIPE: dict[str, Any] = {
    "tags": ["models"],
    "responses": {422: PROBLEMS[422]},
    "openapi_extra": {"parameters": in_query({"recipe": RECIPE})},
}


class Models(BaseModel):
    models: list[ModelInfo]


def add_models(app: FastAPI, models: Mapping[str, Model], jobs: Jobs) -> None:
    # These are plain functions, which FastAPI runs on threads: the other recipe is loaded when it is first asked for.
    @app.get("/models", operation_id="models", **_BY_RECIPE)
    def every_model_served(request: Request) -> Models:
        return Models(models=[_asked(model, request).info for model in models.values()])

    for family, model in models.items():
        _add_family(app, family, model, jobs)


def _add_family(app: FastAPI, family: str, model: Model, jobs: Jobs) -> None:
    @app.get(f"/models/{family}", operation_id=f"model_{family}", **_BY_RECIPE)
    def ranges_metrics_and_sources(request: Request) -> ModelInfo:
        return _asked(model, request).info

    @app.get(f"/models/{family}/card", response_class=PlainTextResponse, operation_id=f"card_{family}", **_BY_RECIPE)
    def model_card(request: Request) -> Response:
        return PlainTextResponse(_asked(model, request).card, headers={"X-Content-Type-Options": "nosniff"})

    def listing(body: bytes) -> Response:
        content = NamedPlants(plants=model.plants()).model_dump_json()
        return Response(content, headers={"Cache-Control": "no-store"}, media_type=JSON)

    declared: dict[str, Any] = {"response_model": NamedPlants, "responses": PROBLEMS, "tags": [family]}

    @app.get(f"/plants/{family}", operation_id=f"plants_{family}", **declared)
    async def named_plants_and_their_state(request: Request) -> Response:
        return await jobs.answer(request, listing, limit_bytes=0)


def _asked(model: Model, request: Request) -> Model:
    query = each_once((each for each in request.query_params.multi_items() if each[0] == "recipe"), ["recipe"])
    return model.with_recipe(OPTIONS.parse(query).get("recipe"))
