"""The service. `mixstrength serve` runs it; any ASGI server can run `mixstrength.app.main:app`."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any, Literal

from fastapi import FastAPI, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.types import Receive, Scope, Send

from mixstrength.errors import InvalidInputError

from .routes import openapi
from .routes.family import FamilyRoutes
from .routes.inference import add_inference
from .routes.jobs import Jobs
from .routes.models import add_models
from .routes.page import add_page
from .runtime import metrics
from .runtime.access import CHALLENGE, KeysOnly, ThisMachineOnly
from .runtime.middleware import Observed
from .runtime.problems import Problems, raised_again
from .runtime.routing import Prefixed, Shortcut
from .runtime.tuning import tune_for_a_server
from .settings import Settings


class Health(BaseModel):
    status: Literal["ok"]


def create_app(settings: Settings, *, dependencies: Sequence[Any] = ()) -> FastAPI:
    """Models are loaded here, so a server that answers at all is ready. `dependencies` guard every route."""
    models = settings.load_models()
    app = FastAPI(
        title="mixstrength",
        summary="Compressive strength of slag and rice husk ash concrete",
        version=version("mixstrength"),
        openapi_url=None,
        lifespan=_tuned_interpreter,
        dependencies=dependencies,
        exception_handlers={HTTPException: raised_again},
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    jobs = Jobs(settings.max_batches, settings.stall_timeout_s)
    families = {name: FamilyRoutes(model, jobs) for name, model in models.items()}
    for routes in families.values():
        routes.add_to(app)
    add_models(app, models, jobs)
    direct = add_inference(app, models, jobs)
    _add_operations(app)
    openapi.add_documentation(app, has_keys=bool(settings.api_keys))
    add_page(app)

    async def not_found(scope: Scope, receive: Receive, send: Send) -> None:
        served = " and ".join(models) + (" only" if len(models) == 1 else "")
        raise HTTPException(404, f"there is no {scope['path'][:200]} here: this server has {served}; see /docs")

    app.router.default = not_found
    prefix = settings.root_path
    if prefix and any(f"{getattr(route, 'path', '')}/".startswith(f"{prefix}/") for route in app.routes):
        raise InvalidInputError.at(
            "--root-path", f"{prefix} is the start of one of the service's own paths", "conflict"
        )
    direct |= {f"/predict/{name}": routes.predict_merged for name, routes in families.items()}
    app.user_middleware += [*_middleware(settings), Middleware(Shortcut, app.router, direct)]
    return app


def _middleware(settings: Settings) -> Iterator[Middleware]:
    """From the outside in."""
    yield Middleware(Observed)
    if settings.allow_origin:
        exposed = ["X-Request-ID", "Retry-After", "Content-Disposition", *openapi.TABLE_HEADERS]
        yield Middleware(
            CORSMiddleware,
            settings.allow_origin,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "X-Request-ID"],
            allow_private_network=True,
            expose_headers=exposed,
        )
    yield Middleware(Problems)
    if settings.root_path:
        yield Middleware(Prefixed, settings.root_path)
    if keys := [key.get_secret_value() for key in settings.api_keys]:
        yield Middleware(KeysOnly, keys, openapi.docs_page(401, CHALLENGE))
    if settings.has_open_plants:
        yield Middleware(ThisMachineOnly, settings.host)


def _add_operations(app: FastAPI) -> None:
    no_key: dict[str, Any] = {"tags": ["operations"], "openapi_extra": {"security": []}}

    @app.get("/health/ready", operation_id="ready", summary="Readiness", **no_key)
    @app.get("/health/live", operation_id="live", summary="Liveness", **no_key)
    async def health() -> Health:
        return Health(status="ok")

    @app.get("/metrics", response_class=PlainTextResponse, tags=["operations"], operation_id="metrics")
    def prometheus_metrics() -> Response:
        return Response(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)


@asynccontextmanager
async def _tuned_interpreter(app: FastAPI) -> AsyncIterator[None]:
    tune_for_a_server()
    yield


app = create_app(Settings.from_environment())
