"""FastAPI without the per-request work that this service has no use for.

Bodies are checked by the library and errors are answered by `Observed`, so dependency solving and the standard
middleware would only add to each request more than its prediction costs. Routes are still declared, and documented,
the FastAPI way.
"""

from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from .middleware import Observed

Endpoint = Callable[[Request], Awaitable[Response]]

JSON = "application/json"


class LeanRoute(APIRoute):
    """Its endpoint takes the request and returns the response."""

    def __init__(self, path: str, endpoint: Endpoint, **declaration: Any) -> None:
        super().__init__(path, endpoint, **declaration)

        async def answer(scope: Scope, receive: Receive, send: Send) -> None:
            response = await endpoint(Request(scope, receive))
            await response(scope, receive, send)

        self.app = answer


class LeanApp(FastAPI):
    def __init__(self, **options: Any) -> None:
        super().__init__(telemetry={"tracing": False, "metrics": False, "logs": False}, **options)
        self.router.route_class = LeanRoute

    def build_middleware_stack(self) -> ASGIApp:
        stack: ASGIApp = Observed(self.router)
        for middleware, args, options in reversed(self.user_middleware):
            stack = middleware(stack, *args, **options)
        return stack
