"""Every refusal and failure, as an RFC 9457 problem document."""

from http import HTTPStatus

from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import Response

from mixstrength.errors import FieldError, InvalidInputError

MEDIA_TYPE = "application/problem+json"
_MOST_ERRORS = 100


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[FieldError] = Field(description="One for each cause. An empty field means the request as a whole.")
    request_id: str = Field(description="Also in the X-Request-ID header and the server's log.")


def problem_response(error: InvalidInputError | HTTPException, request_id: str) -> Response:
    if isinstance(error, InvalidInputError):
        status, detail, errors, headers = 422, str(error), error.errors[:_MOST_ERRORS], None
    else:
        status, detail, headers = error.status_code, error.detail, error.headers
        errors = [FieldError(field="", message=detail)]
    problem = Problem(
        title=HTTPStatus(status).phrase, status=status, detail=detail, errors=errors, request_id=request_id
    )
    return Response(problem.model_dump_json(), status, headers, MEDIA_TYPE)


def busy(reason: str) -> HTTPException:
    return HTTPException(503, f"{reason}: try again shortly", {"Retry-After": "1"})
