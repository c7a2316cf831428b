"""Two steps ahead of FastAPI's router: the prefix of a proxy, and a shortcut for predictions."""

from collections.abc import Mapping

from fastapi import APIRouter
from fastapi.routing import APIRoute
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

JSON = "application/json"


def own_path(scope: Scope) -> str:
    """The path without the prefix that the service is served or mounted under."""
    path: str = scope["path"]
    return path.removeprefix(scope.get("root_path", ""))


class Prefixed:
    """Serves under `prefix`, whether or not the proxy has taken it off the path."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app, self._prefix = app, prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            if scope["path"] == self._prefix:  # the page's addresses are relative
                query = scope["query_string"].decode("latin-1")
                await RedirectResponse(f"{self._prefix}/{query and '?'}{query}")(scope, receive, send)
                return
            if not scope["path"].startswith(f"{self._prefix}/"):
                scope["path"] = self._prefix + scope["path"]
            scope["root_path"] = self._prefix
        await self._app(scope, receive, send)


class Shortcut:
    """Hands a POST straight to the ASGI app in `direct` that answers as its route would.

    FastAPI's work for a request costs more than a prediction. A route that has a dependency is left to FastAPI.
    """

    def __init__(self, app: ASGIApp, router: APIRouter, direct: Mapping[str, ASGIApp]) -> None:
        routes = [route for route in router.routes if isinstance(route, APIRoute)]
        for route in routes:
            if len(route.dependant.dependencies) < len({*map(id, (*router.dependencies, *route.dependencies))}):
                raise RuntimeError(
                    f"FastAPI would not run a dependency that was added after the route {route.path}: "
                    "give it to create_app(settings, dependencies=[...])"
                )
        plain = (route for route in routes if route.path in direct and not route.dependant.dependencies)
        self._app, self._direct = app, {route.path: (route, direct[route.path]) for route in plain}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope.get("method") == "POST" and (shortcut := self._direct.get(own_path(scope))):
            scope["route"], app = shortcut
        await app(scope, receive, send)
