"""Ways of talking to a server that httpx is too polite for."""

import json
import subprocess
import time
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.servers import COMMAND, Server, own_environment


def refused_fields(response: httpx.Response, status: int = 422) -> list[str]:
    """The fields that a problem document names."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert problem["status"] == status
    assert problem["request_id"] == response.headers["x-request-id"]
    return [error["field"] for error in problem["errors"]]


def refusal_code(response: httpx.Response, status: int = 422) -> str:
    assert len(refused_fields(response, status)) == 1
    return response.json()["errors"][0]["code"]


def failed_start(*options: str | Path, env: dict[str, str] | None = None) -> str:
    command = [COMMAND, "serve", "--port", "0", *options]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60, env=own_environment() | (env or {}))
    assert ended.returncode != 0
    assert "Traceback" not in ended.stderr
    return ended.stdout + ended.stderr


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def statuses_of(server: Server, request_id: str) -> list[int]:
    return [entry["status"] for entry in server.log() if entry.get("request_id") == request_id]


def metric(url: str, name: str, **labels: str) -> float:
    """The sum of the samples that have these labels."""
    return sum(
        sample.value for sample in samples(url) if sample.name == name and labels.items() <= sample.labels.items()
    )


def samples(url: str) -> list:
    connection = connect(url)
    connection.request("GET", "/metrics")
    text = connection.getresponse().read().decode()
    connection.close()
    return [sample for group in text_string_to_metric_families(text) for sample in group.samples]


def connect(url: str) -> HTTPConnection:
    """A connection that the server has certainly accepted."""
    connection = HTTPConnection(url.removeprefix("http://"), timeout=60)
    connection.request("GET", "/health/live")
    connection.getresponse().read()
    return connection


def send_all_but_last_byte(url: str, path: str, body: bytes, headers: dict | None = None) -> HTTPConnection:
    connection = connect(url)
    connection.request("POST", path, body[:-1], {"Content-Length": str(len(body))} | (headers or {}))
    return connection


def all_at_once(server: Server, requests: list[tuple[str, str]], headers: dict | None = None) -> list[tuple[int, dict]]:
    """The server sleeps while they are sent, so when it wakes they are all there."""
    connections = [connect(server.url) for _ in requests]
    server.process.suspend()
    try:
        for connection, (path, body) in zip(connections, requests, strict=True):
            connection.request("POST", path, body, headers or {})
    finally:
        server.process.resume()
    answers = [(got.status, json.load(got)) for got in (connection.getresponse() for connection in connections)]
    for connection in connections:
        connection.close()
    return answers
