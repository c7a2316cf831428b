"""What happens to every request: an id, a problem document if it fails, a count and a line in the log."""

import logging
import re
from datetime import UTC, datetime
from random import getrandbits
from time import perf_counter

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mixstrength.errors import InvalidInputError

from . import metrics
from .logs import RequestLog
from .problems import problem_response

_CALLERS_ID = re.compile(rb"[ -~]{1,200}")
_CLIENT_LEFT = 499  # nginx's code; it appears only in logs and metrics

_logger = logging.getLogger(__name__)


class Observed:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._log = RequestLog()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, request_id, status = perf_counter(), _request_id(scope), _CLIENT_LEFT

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id.encode())]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except ClientDisconnect:
            pass
        except (InvalidInputError, HTTPException) as error:
            await problem_response(error, request_id)(scope, receive, send_with_id)
        except Exception:
            _logger.exception("The request failed", extra={"request_id": request_id})
            if status == _CLIENT_LEFT:
                fault = HTTPException(500, "the service failed: its log has the cause, under this request's id")
                await problem_response(fault, request_id)(scope, receive, send_with_id)
        finally:
            duration_s = perf_counter() - started
            metrics.count_request(scope["route"].path if "route" in scope else "other", status, duration_s)
            self._log.write(
                {
                    "time": datetime.now(UTC),
                    "level": "info",
                    "message": "request",
                    "request_id": request_id,
                    "method": scope["method"],
                    "path": scope["path"][:200],
                    "status": status,
                    "duration_ms": int(duration_s * 1e6) / 1000,
                }
            )


def _request_id(scope: Scope) -> str:
    for name, value in scope["headers"]:
        if name == b"x-request-id" and _CALLERS_ID.fullmatch(value):
            return str(value, "ascii")
    return f"{getrandbits(96):024x}"
