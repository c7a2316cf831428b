"""Use a running service, with the methods and results of `Model`."""

import math
import ssl
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from email.utils import mktime_tz, parsedate_tz
from os import PathLike
from pathlib import Path
from time import time
from typing import Any, Self, TypeVar, Unpack

import httpx
import orjson
from pydantic import BaseModel, ValidationError
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from mixstrength.errors import (
    FieldError,
    InvalidInputError,
    ServiceError,
    ServiceTimeoutError,
    ServiceUnavailableError,
)
from mixstrength.operations.catalogue import OPERATIONS, Operations
from mixstrength.schemas.base import Result
from mixstrength.schemas.limits import MAX_BATCH_ROWS
from mixstrength.schemas.logs import LoggerTable
from mixstrength.schemas.mix import AnyMix as Mix
from mixstrength.schemas.options import PredictOptions, Recipe, family_name
from mixstrength.schemas.plants import NamedPlant, NamedPlants, PlantTable
from mixstrength.schemas.results import Batch, ModelInfo, Prediction, RefusedRow

_Frame = TypeVar("_Frame")
_Result = TypeVar("_Result", bound=BaseModel)
_File = str | PathLike[str]
_Columns = Mapping[str, str] | None

_LOCAL_URL = "http://127.0.0.1:8000"
_TIMEOUT_S, _CONNECT_S = 60.0, 5.0
_NOT_OURS = "the answer is not a mixstrength service's: check the URL"
_PROBLEM_MEMBERS = ("type", "title", "status", "request_id")
_LONGEST_WAIT_S = 30
_BACKOFF = wait_random_exponential(multiplier=0.25, max=_LONGEST_WAIT_S)


class _Models(BaseModel):
    models: list[ModelInfo]


class _Problem(BaseModel, extra="allow"):
    detail: str
    errors: list[FieldError]


@dataclass(frozen=True)
class ServedFile:
    """A table's file with its results, as the service sent it back."""

    content: bytes
    media_type: str
    row_count: int
    refused_count: int
    notes: list[str]
    model_version: str


class Client(Operations):
    """A connection to `mixstrength serve`. Threads may share it; close it, or use it in a `with` block.

    The service stores nothing, so a request may be sent twice. It is retried when the connection fails or the answer
    is 429, 502 or 503, but never after a time-out, when the server may still be working on it.

    `verify` is a file or folder of trusted certificates, or an `ssl.SSLContext`. `cert` is the caller's own: a file, or
    a file and its key. `http` is an `httpx.Client` of your own, which is left open; its settings then apply.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        api_key: str | None = None,
        timeout_s: float | None = None,
        retries: int = 3,
        batch_rows: int = 10_000,
        headers: Mapping[str, str] | None = None,
        verify: bool | _File | ssl.SSLContext = True,
        cert: _File | tuple[_File, _File] | None = None,
        transport: httpx.BaseTransport | None = None,
        http: httpx.Client | None = None,
    ) -> None:
        url = url if url is not None else str(http.base_url if http else "") or _LOCAL_URL
        if not url.lower().startswith(("http://", "https://")):
            raise InvalidInputError.at("url", "must begin with http:// or https://", "not_a_url")
        if not 1 <= batch_rows <= MAX_BATCH_ROWS:
            raise InvalidInputError.at("batch_rows", f"must be between 1 and {MAX_BATCH_ROWS:,}", "out_of_bounds")
        if sum(map(bool, (http, transport, cert or verify is not True))) > 1:
            message = "give only one of http, transport, or verify and cert: the others would be ignored"
            raise InvalidInputError.at("http" if http else "transport", message, "conflict")
        self._url, self._headers, self._batch_rows = url.rstrip("/"), httpx.Headers(headers), batch_rows
        if api_key is not None:
            if not (api_key.isascii() and api_key.strip().isprintable() and api_key.strip()):
                raise InvalidInputError.at("api_key", "must be printable ASCII, and not empty")  # httpx would quote it
            self._headers["Authorization"] = f"Bearer {api_key.strip()}"
        wait_s = _TIMEOUT_S if timeout_s is None else timeout_s
        timeout = httpx.Timeout(wait_s, connect=min(wait_s, _CONNECT_S))
        self._timeout = http.timeout if http and timeout_s is None else timeout
        self._http, self._is_own = http or httpx.Client(verify=_tls(verify, cert), transport=transport), not http
        self._retrying = Retrying(
            retry=retry_if_exception_type(ServiceUnavailableError),
            stop=stop_after_attempt(retries + 1),
            wait=_wait_s,
            reraise=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._is_own:
            self._http.close()

    def models(self, *, recipe: Recipe | None = None) -> list[ModelInfo]:
        """Every model that the server has."""
        return _parsed(self._send("GET", "/models", params=_given(recipe=recipe)), _Models).models

    def info(self, family: str, *, recipe: Recipe | None = None) -> ModelInfo:
        """A model's ranges, metrics, sources and version."""
        return _parsed(self._send("GET", _path("/models/{}", family), params=_given(recipe=recipe)), ModelInfo)

    def card(self, family: str, *, recipe: Recipe | None = None) -> str:
        """A model's card, in Markdown."""
        return self._send("GET", _path("/models/{}/card", family), params=_given(recipe=recipe)).text

    def plants(self, family: str) -> list[NamedPlant]:
        """The plants that a call may name, and what became of each one's table."""
        return _parsed(self._send("GET", _path("/plants/{}", family)), NamedPlants).plants

    def predict(self, family: str, mix: Mix, **options: Unpack[PredictOptions]) -> Prediction:
        """One mix's strength, interval and warnings."""
        return self._post("/predict/{}", family, {**mix, **options}, Prediction)

    def predict_batch(
        self, family: str, mixes: Iterable[Mix], **options: Unpack[PredictOptions]
    ) -> list[Prediction | RefusedRow]:
        """A result for each mix, in order, however many: they are sent `batch_rows` at a time."""
        rows, shared = list(mixes), {name: orjson.Fragment(_json(value)) for name, value in options.items()}
        parts = (rows[at : at + self._batch_rows] for at in range(0, len(rows) or 1, self._batch_rows))
        batches = (self._post("/predict/{}/batch", family, {"mixes": part, **shared}, Batch) for part in parts)
        return [result for batch in batches for result in batch.results]

    def predict_table(self, family: str, frame: _Frame, *, columns: _Columns = None, **options: Any) -> _Frame:
        """A copy of a pandas or polars DataFrame with result columns added. `plant_tests` may be a frame too.

        It is sent whole, up to the service's limit, since what a column means is settled by all of its cells.
        """
        from mixstrength.tables.answered.frames import with_answer
        from mixstrength.tables.files.frames import to_bytes

        answer = self.predict_file(family, to_bytes(frame), columns=columns, **options)
        return with_answer(frame, answer.content, answer.notes)

    def predict_file(
        self, family: str, content: bytes, *, output: str | None = None, columns: _Columns = None, **options: Any
    ) -> ServedFile:
        """A table's file with result columns added. `plant_tests` and `mix_designs` may be tables too."""
        parts = [*_given(file=content, format=output, **options).items(), *_column_answers(columns)]
        form = [(name, _as_bytes(value)) for name, value in parts]
        response = self._send("POST", _path("/predict/{}/batch", family), files=form)
        headers = response.headers
        if "X-Table-Notes" not in headers:
            raise ServiceError(_NOT_OURS)
        counts = int(headers["X-Row-Count"]), int(headers["X-Refused-Count"])
        notes = orjson.loads(headers["X-Table-Notes"])
        return ServedFile(response.content, headers["Content-Type"], *counts, notes, headers["X-Model-Version"])

    def read_plant_tests(
        self, family: str, table: object, *, columns: _Columns = None, **how: str | None
    ) -> PlantTable:
        """The tests in a file's bytes or a DataFrame. It takes `sheet` and `encoding` too."""
        query = [*_given(**how).items(), *_column_answers(columns)]
        response = self._send("POST", _path("/plant-tests/{}", family), content=_as_bytes(table), params=query)
        return _parsed(response, PlantTable)

    def read_log(self, family: str, table: object, *, columns: _Columns = None, **how: object) -> LoggerTable:
        """A logger's file or a DataFrame, whose `log` is for `maturity`. It takes `cast_at`, `sheet` and `encoding`."""
        query = [*_given(**how).items(), *_column_answers(columns)]
        response = self._send("POST", _path("/temperature-log/{}", family), content=_as_bytes(table), params=query)
        return _parsed(response, LoggerTable)

    def ask(self, operation: str, family: str, body: Mapping[str, object]) -> Result:
        """Any of `OPERATIONS`, for callers that hold a request's body."""
        result: type[Result] = OPERATIONS[operation].result
        return self._post(f"/{operation}/{{}}", family, body, result)

    def _post(self, route: str, family: str, body: Mapping[str, object], result: type[_Result]) -> _Result:
        headers = {"Content-Type": "application/json"}
        return _parsed(self._send("POST", _path(route, family), content=_json(body), headers=headers), result)

    def _send(self, method: str, path: str, **request: Any) -> httpx.Response:
        return self._retrying(self._send_once, method, path, **request)

    def _send_once(self, method: str, path: str, **request: Any) -> httpx.Response:
        url = httpx.URL(self._url + path)
        server = url.netloc.decode()  # without any password in the URL
        request["headers"] = [*self._headers.multi_items(), *request.get("headers", {}).items()]
        try:
            response = self._http.request(method, url, timeout=self._timeout, **request)
        except (httpx.ReadTimeout, httpx.WriteTimeout) as error:
            raise ServiceTimeoutError(f"{server} did not answer in time: raise timeout_s, or send less") from error
        except httpx.RequestError as error:
            raise ServiceUnavailableError(f"{server} cannot be reached ({error}): is the service running?") from error
        if not response.is_success:
            raise _refusal(response)
        return response


def _path(route: str, family: str) -> str:
    return route.format(family_name(family))


def _tls(verify: bool | _File | ssl.SSLContext, cert: _File | tuple[_File, _File] | None) -> ssl.SSLContext | bool:
    try:
        if isinstance(verify, str | PathLike):
            is_folder = Path(verify).is_dir()
            verify = (
                ssl.create_default_context(capath=verify) if is_folder else ssl.create_default_context(cafile=verify)
            )
        if cert:
            verify = httpx.create_ssl_context(verify)
            verify.load_cert_chain(*(cert if isinstance(cert, tuple) else (cert,)))
    except OSError as error:
        field = "verify" if isinstance(verify, str | PathLike) else "cert"
        raise InvalidInputError.at(field, f"cannot be read as a certificate: {error}") from error
    return verify


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _column_answers(columns: _Columns) -> list[tuple[str, str]]:
    return [("column", f"{header}={field}") for header, field in (columns or {}).items()]


def _as_bytes(value: object) -> bytes:
    """Text as it is, a frame as a table, and anything else as JSON."""
    if isinstance(value, str | bytes):
        return value.encode() if isinstance(value, str) else value
    from mixstrength.tables.files.frames import is_frame, to_bytes

    return to_bytes(value) if is_frame(value) else _json(value)


def _json(value: object) -> bytes:
    try:
        return orjson.dumps(value, default=_plain, option=orjson.OPT_NON_STR_KEYS)
    except TypeError as error:
        raise InvalidInputError.at("", f"cannot be sent as JSON: {error.__cause__ or error}", "wrong_type") from error


def _plain(value: Any) -> object:
    if isinstance(value, date):  # such as pandas' Timestamp
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # numpy's
        return str(value) if type(value).__name__ == "datetime64" else value.tolist()
    if isinstance(value, Decimal):
        return float(value)
    for kind in (str, float, int):
        if isinstance(value, kind):
            return kind(value)
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def _parsed(response: httpx.Response, result: type[_Result]) -> _Result:
    try:
        return result.model_validate_json(response.content)
    except ValidationError as error:
        raise ServiceError(_NOT_OURS) from error


def _refusal(response: httpx.Response) -> Exception:
    status = response.status_code
    try:
        problem = _Problem.model_validate_json(response.content)
    except ValidationError:  # a proxy's own page
        problem = _Problem(detail=response.reason_phrase, errors=[])
    if status in (409, 413, 422) and problem.errors:
        details = {name: value for name, value in (problem.model_extra or {}).items() if name not in _PROBLEM_MEMBERS}
        return InvalidInputError(problem.errors, details)
    return (ServiceUnavailableError if status in (429, 502, 503) else ServiceError)(
        f"the service answered {status}: {problem.detail}",
        status_code=status,
        request_id=response.headers.get("X-Request-ID"),
        retry_after_s=_retry_after_s(response.headers),
    )


def _retry_after_s(headers: httpx.Headers) -> int:
    """Seconds, or a date. That is read against the server's own clock, since ours may differ."""
    asked = headers.get("Retry-After", "")
    if asked.isdecimal():
        return int(asked[:9])
    try:
        then, now = (parsedate_tz(text) for text in (asked, headers.get("Date", "")))
        return max(0, math.ceil(mktime_tz(then) - (mktime_tz(now) if now else time()))) if then else 0
    except (ValueError, OverflowError):
        return 0


def _wait_s(attempt: RetryCallState) -> float:
    """As long as the server asks, plus a random back-off, so that refused clients do not return together."""
    error = attempt.outcome and attempt.outcome.exception()
    asked_s = error.retry_after_s if isinstance(error, ServiceUnavailableError) else 0
    return min(asked_s, _LONGEST_WAIT_S) + _BACKOFF(attempt)
