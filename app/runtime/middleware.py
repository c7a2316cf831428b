"""What happens to every request: an id, a count and a line in the log."""

import re
from collections.abc import Awaitable
from random import getrandbits
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from . import metrics
from .logs import RequestLog

EXCHANGE = "mixstrength.exchange"  # its key in the scope
CALLER_LEFT = 499  # nginx's code; it appears only in logs and metrics
_CALLERS_ID = re.compile(rb"[ -~]{1,200}")


class Exchange:
    """One request, and how it was answered."""

    __slots__ = ("_send", "answering", "request_id", "status")

    def __init__(self, scope: Scope, send: Send) -> None:
        self._send, self.status, self.answering = send, CALLER_LEFT, False
        for name, value in scope["headers"]:
            if name == b"x-request-id" and _CALLERS_ID.fullmatch(value):
                self.request_id = str(value, "ascii")
                return
        self.request_id = f"{getrandbits(96):024x}"

    def send(self, message: Message) -> Awaitable[None]:
        if message["type"] == "http.response.start":
            self.status, self.answering = message["status"], True
            message["headers"] = [*message["headers"], (b"x-request-id", self.request_id.encode())]
        return self._send(message)


class Observed:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._log = RequestLog()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = perf_counter()
        exchange = scope[EXCHANGE] = Exchange(scope, send)
        try:
            await self._app(scope, receive, exchange.send)
        finally:
            duration_s = perf_counter() - started
            metrics.count_request(scope["route"].path if "route" in scope else "other", exchange.status, duration_s)
            self._log.write(exchange.request_id, scope["method"], scope["path"][:200], exchange.status, duration_s)
            del scope[EXCHANGE]  # it holds the server's `send`, which holds the scope
