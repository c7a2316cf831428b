"""Every refusal and failure, as an RFC 9457 problem document or, under `/v2`, as that protocol's error."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from mixstrength.errors import OTHER_VERSION, FieldError, InvalidInputError

from .middleware import EXCHANGE
from .routing import JSON, own_path

MEDIA_TYPE = "application/problem+json"
_MOST_ERRORS = 100
_CODES = {404: "not_found", 405: "wrong_method", 408: "too_slow", 413: "too_large", 415: "compressed", 503: "busy"}

_logger = logging.getLogger(__name__)


class Problem(BaseModel, extra="allow"):
    """Some problems have more members, such as `table`, which holds a question about a table's columns."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[FieldError] = Field(description="One for each cause. An empty field means the request as a whole.")
    request_id: str = Field(description="Also in the X-Request-ID header and the server's log.")


class InferenceError(BaseModel):
    error: str = Field(description="The cause, and then its code in brackets.")


class Refusal(HTTPException):
    """For a status that does not say enough to be the error's code."""

    def __init__(self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status, message, headers)
        self.code = code


def busy(reason: str) -> HTTPException:
    return HTTPException(503, f"{reason}: try again shortly", {"Retry-After": "1"})


def problem_response(error: InvalidInputError | HTTPException, scope: Scope) -> Response:
    more: dict[str, Any] = {}
    if isinstance(error, InvalidInputError):
        detail, errors, headers, more = str(error), error.errors[:_MOST_ERRORS], None, error.details
        status = 409 if any(each.code == OTHER_VERSION for each in errors) else 422
    else:
        status, detail, headers = error.status_code, str(error.detail), error.headers
        code = error.code if isinstance(error, Refusal) else _CODES.get(status, HTTPStatus(status).name.lower())
        errors = [FieldError(field="", message=detail, code=code)]
    if f"{own_path(scope)}/".startswith("/v2/"):
        codes = ", ".join(dict.fromkeys(each.code for each in errors))
        content = InferenceError(error=f"{detail} ({codes})").model_dump_json()
        return Response(content, 400 if status == 422 else status, headers, JSON)
    title, request_id = HTTPStatus(status).phrase, scope[EXCHANGE].request_id
    problem = Problem(title=title, status=status, detail=detail, errors=errors, request_id=request_id, **more)
    return Response(problem.model_dump_json(), status, headers, MEDIA_TYPE)


async def raised_again(request: Request, error: Exception) -> Response:
    """In place of FastAPI's handler, which would answer in a shape of its own."""
    raise error


class Problems:
    """Answers whatever is raised below it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except ClientDisconnect:
            pass
        except (InvalidInputError, HTTPException) as error:
            await problem_response(error, scope)(scope, receive, send)
        except Exception:
            if EXCHANGE not in scope:
                raise
            _logger.exception("The request failed", extra={"request_id": scope[EXCHANGE].request_id})
            if not scope[EXCHANGE].answering:
                message = "the service failed: its log has the cause, under this request's id"
                await problem_response(Refusal(500, "server_fault", message), scope)(scope, receive, send)
