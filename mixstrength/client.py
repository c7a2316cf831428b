"""Use a running service, with the methods and results of `Model`."""

from collections.abc import Iterable, Mapping
from typing import Any, Self, TypeVar, Unpack

import httpx
import orjson
from pydantic import BaseModel, ValidationError
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from mixstrength.concrete.specimens import Specimen
from mixstrength.errors import (
    FieldError,
    InvalidInputError,
    ServiceError,
    ServiceTimeoutError,
    ServiceUnavailableError,
)
from mixstrength.schemas.calibration import Calibration
from mixstrength.schemas.designs import Check, Design
from mixstrength.schemas.limits import MAX_BATCH_ROWS
from mixstrength.schemas.mix import AnyMix as Mix
from mixstrength.schemas.options import PlantOptions, SweepOptions, family_name
from mixstrength.schemas.results import Batch, ModelInfo, Prediction, RefusedRow, Sweep
from mixstrength.schemas.specifications import CheckOptions, DesignOptions

_Frame = TypeVar("_Frame")
_Result = TypeVar("_Result", bound=BaseModel)

_CONNECT_S = 5.0
_LONGEST_WAIT_S = 30
_BACKOFF = wait_random_exponential(multiplier=0.25, max=_LONGEST_WAIT_S)


class _Models(BaseModel):
    models: list[ModelInfo]


class _Problem(BaseModel):
    detail: str
    errors: list[FieldError]


class Client:
    """A connection to `mixstrength serve`. Threads may share it; close it, or use it in a `with` block.

    The service stores nothing, so a request may be sent twice. It is retried when the connection fails or the answer
    is 429, 502 or 503, but never after a time-out, when the server may still be working on it.
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        timeout_s: float = 60.0,
        retries: int = 3,
        batch_rows: int = 10_000,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise InvalidInputError.at("url", "must begin with http:// or https://")
        if not 1 <= batch_rows <= MAX_BATCH_ROWS:
            raise InvalidInputError.at("batch_rows", f"must be between 1 and {MAX_BATCH_ROWS:,}")
        timeout = httpx.Timeout(timeout_s, connect=min(timeout_s, _CONNECT_S))
        self._http = httpx.Client(base_url=url, timeout=timeout, headers=headers)
        self._batch_rows = batch_rows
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
        self._http.close()

    def models(self) -> list[ModelInfo]:
        """Every model that the server has."""
        return _parsed(self._send("GET", "/models"), _Models).models

    def info(self, family: str) -> ModelInfo:
        """A model's ranges, metrics, sources and version."""
        return _parsed(self._send("GET", _path("/models/{}", family)), ModelInfo)

    def card(self, family: str) -> str:
        """A model's card, in Markdown."""
        return self._send("GET", _path("/models/{}/card", family)).text

    def predict(self, family: str, mix: Mix, **options: Unpack[PlantOptions]) -> Prediction:
        """One mix's strength, interval and warnings."""
        return self._post("/predict/{}", family, {**mix, **options}, Prediction)

    def predict_batch(
        self, family: str, mixes: Iterable[Mix], **options: Unpack[PlantOptions]
    ) -> list[Prediction | RefusedRow]:
        """A result for each mix, in order, however many: they are sent `batch_rows` at a time."""
        rows = list(mixes)
        parts = (rows[at : at + self._batch_rows] for at in range(0, len(rows) or 1, self._batch_rows))
        batches = (self._post("/predict/{}/batch", family, {"mixes": part, **options}, Batch) for part in parts)
        return [result for batch in batches for result in batch.results]

    def predict_table(self, family: str, frame: _Frame, **options: Any) -> _Frame:
        """A copy of a pandas or polars DataFrame with result columns added. `plant_tests` may be a frame too.

        It is sent whole, up to the service's limit, since what a column means is settled by all of its cells.
        """
        from mixstrength.tables.frames import is_frame, to_bytes, with_answer

        columns = options.pop("columns", None) or {}
        form = [("file", to_bytes(frame)), *(("column", f"{key}={field}".encode()) for key, field in columns.items())]
        for name, value in options.items():
            part = value.encode() if isinstance(value, str) else to_bytes(value) if is_frame(value) else _json(value)
            form.append((name, part))
        response = self._send("POST", _path("/predict/{}/batch", family), files=form)
        return with_answer(frame, response.content, orjson.loads(response.headers["X-Table-Notes"]))

    def calibrate(self, family: str, plant_tests: Iterable[Mix], *, specimen: Specimen) -> Calibration:
        """What the plant's tests say: its bias, the error with and without them, and suspect results."""
        return self._post("/calibrate/{}", family, {"plant_tests": plant_tests, "specimen": specimen}, Calibration)

    def sweep(self, family: str, mix: Mix, vary: str, **options: Unpack[SweepOptions]) -> Sweep:
        """Strength and carbon as one input varies."""
        return self._post("/sweep/{}", family, {"mix": mix, "vary": vary, **options}, Sweep)

    def check(self, family: str, mix: Mix, **options: Unpack[CheckOptions]) -> Check:
        """Whether a mix is likely to meet a specification."""
        return self._post("/check/{}", family, {"mix": mix, **options}, Check)

    def design(self, family: str, reference_mix: Mix, **options: Unpack[DesignOptions]) -> Design:
        """Trial mixes that meet a target with the least carbon or cost."""
        return self._post("/design/{}", family, {"reference_mix": reference_mix, **options}, Design)

    def _post(self, route: str, family: str, body: Mapping[str, object], result: type[_Result]) -> _Result:
        headers = {"Content-Type": "application/json"}
        return _parsed(self._send("POST", _path(route, family), content=_json(body), headers=headers), result)

    def _send(self, method: str, path: str, **request: Any) -> httpx.Response:
        return self._retrying(self._send_once, method, path, **request)

    def _send_once(self, method: str, path: str, **request: Any) -> httpx.Response:
        server = self._http.base_url.netloc.decode()  # without any password in the URL
        try:
            response = self._http.request(method, path, **request)
        except (httpx.ReadTimeout, httpx.WriteTimeout) as error:
            raise ServiceTimeoutError(f"{server} did not answer in time: raise timeout_s, or send less") from error
        except httpx.RequestError as error:
            raise ServiceUnavailableError(f"{server} cannot be reached ({error}): is the service running?") from error
        if not response.is_success:
            raise _refusal(response)
        return response


def _path(route: str, family: str) -> str:
    return route.format(family_name(family))


def _json(value: object) -> bytes:
    try:
        return orjson.dumps(value, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError as error:
        raise InvalidInputError.at("", f"cannot be sent as JSON: {error}") from error


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError


def _parsed(response: httpx.Response, result: type[_Result]) -> _Result:
    try:
        return result.model_validate_json(response.content)
    except ValidationError as error:
        raise ServiceError("the answer is not a mixstrength service's: check the URL") from error


def _refusal(response: httpx.Response) -> Exception:
    status = response.status_code
    try:
        problem = _Problem.model_validate_json(response.content)
    except ValidationError:  # a proxy's own page
        problem = _Problem(detail=response.reason_phrase, errors=[])
    if status in (413, 422) and problem.errors:
        return InvalidInputError(problem.errors)
    retry_after = response.headers.get("Retry-After", "")
    return (ServiceUnavailableError if status in (429, 502, 503) else ServiceError)(
        f"the service answered {status}: {problem.detail}",
        status_code=status,
        request_id=response.headers.get("X-Request-ID"),
        retry_after_s=int(retry_after) if retry_after.isdecimal() else 0,
    )


def _wait_s(attempt: RetryCallState) -> float:
    """As long as the server asks, plus a random back-off, so that refused clients do not return together."""
    error = attempt.outcome and attempt.outcome.exception()
    asked_s = error.retry_after_s if isinstance(error, ServiceUnavailableError) else 0
    return min(asked_s, _LONGEST_WAIT_S) + _BACKOFF(attempt)
