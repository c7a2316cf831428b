"""JSON logs on standard output, an object to a line."""

import asyncio
import logging
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import orjson

_ATOMIC_BYTES = 4096  # a pipe keeps writes of this size whole, so that workers' lines never mix

_line = partial(orjson.dumps, option=orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE)


class RequestLog:
    """A line for each request, written once a pass of the event loop: `logging` would cost more than the answer."""

    def __init__(self) -> None:
        self._lines = bytearray()
        self._stream = open(1, "wb", buffering=0, closefd=False)  # noqa: SIM115

    def write(self, request_id: str, method: str, path: str, status: int, duration_s: float) -> None:
        line = _line(
            {
                "time": datetime.now(UTC),
                "level": "info",
                "message": "request",
                "request_id": request_id,
                "method": method,
                "path": path,
                "status": status,
                "duration_ms": int(duration_s * 1e6) / 1000,
            }
        )
        if not self._lines:
            asyncio.get_running_loop().call_soon(self._flush)
        elif len(self._lines) + len(line) > _ATOMIC_BYTES:
            self._flush()
        self._lines += line

    def _flush(self) -> None:
        with suppress(OSError):  # as in `logging`, a full disk or a closed pipe must not stop the answers
            self._stream.write(self._lines)
        self._lines.clear()


class JsonFormatter(logging.Formatter):
    """For all other lines: start-up, shutdown and faults."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
        }
        if hasattr(record, "request_id"):
            entry["request_id"] = record.request_id
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return _line(entry).decode().rstrip()


def _is_news(record: logging.LogRecord) -> bool:
    """uvicorn takes it for a fault when we give up on a caller who does not read. The request's own line says 499."""
    return record.msg != "ASGI callable returned without completing response."


LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": f"{__name__}.JsonFormatter"}},
    "handlers": {"out": {"class": "logging.StreamHandler", "formatter": "json", "stream": "ext://sys.stdout"}},
    "loggers": {"uvicorn.error": {"filters": [_is_news]}},
    "root": {"handlers": ["out"], "level": "INFO"},
}
