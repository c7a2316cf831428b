"""The service. `mixstrength serve` runs it; any ASGI server can run `mixstrength.app.main:app`."""

import gc
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Literal

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from mixstrength.model import Model
from mixstrength.schemas.results import ModelInfo

from .routes.bodies import BodyReader
from .routes.family import FamilyRoutes
from .routes.openapi import add_documentation
from .routes.page import add_page
from .runtime import metrics
from .runtime.lanes import Threads
from .runtime.routing import JSON, LeanApp
from .settings import Settings


class Models(BaseModel):
    models: list[ModelInfo]


class Health(BaseModel):
    status: Literal["ok"]


def create_app(settings: Settings) -> FastAPI:
    """Models are loaded here, so a server that answers at all is ready."""
    models = settings.load_models()
    app = LeanApp(
        title="mixstrength",
        summary="Compressive strength of slag and rice husk ash concrete",
        version=version("mixstrength"),
        openapi_url=None,
        lifespan=_tuned_interpreter,
    )
    bodies, threads = BodyReader(), Threads(settings.max_batches)
    families = [FamilyRoutes(model, bodies, threads) for model in models.values()]
    for routes in families:  # routes are tried in order, so the busiest come first
        routes.add_predict(app)
    for routes in families:
        routes.add_others(app)
    _add_service_routes(app, models)
    add_documentation(app)
    add_page(app)

    async def not_found(scope: Scope, receive: Receive, send: Send) -> None:
        served = " and ".join(models) + (" only" if len(models) == 1 else "")
        raise HTTPException(404, f"there is no {scope['path'][:200]} here: this server has {served}; see /docs")

    app.router.default = not_found
    return app


def _add_service_routes(app: FastAPI, models: Mapping[str, Model]) -> None:
    listing = Models(models=[model.info for model in models.values()]).model_dump_json()
    healthy = Health(status="ok").model_dump_json()

    @app.get("/models", response_model=Models, tags=["models"], operation_id="models")
    async def every_model_served(request: Request) -> Response:
        return Response(listing, media_type=JSON)

    @app.get("/health/ready", response_model=Health, tags=["operations"], operation_id="ready", summary="Readiness")
    @app.get("/health/live", response_model=Health, tags=["operations"], operation_id="live", summary="Liveness")
    async def health(request: Request) -> Response:
        return Response(healthy, media_type=JSON)

    @app.get("/metrics", response_class=PlainTextResponse, tags=["operations"], operation_id="metrics")
    async def prometheus_metrics(request: Request) -> Response:
        return Response(await run_in_threadpool(metrics.exposition), media_type=CONTENT_TYPE_LATEST)


@asynccontextmanager
async def _tuned_interpreter(app: FastAPI) -> AsyncIterator[None]:
    # A full collection over the imported modules would stall every request in flight.
    gc.freeze()
    # While a batch runs, the event loop waits this long for the interpreter after each system call. The wait
    # starts again whenever the batch lets go for a moment, so it must be shorter than the gap between a workbook's
    # writes to disk, or the loop can starve for most of a second.
    sys.setswitchinterval(0.0001)
    yield


app = create_app(Settings.from_environment())
