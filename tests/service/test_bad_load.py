"""Callers who leave, stall or never read."""

import json
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection, IncompleteRead

import httpx
import pytest

from mixstrength.schemas.limits import MAX_BATCH_BYTES, MAX_BATCH_ROWS
from tests.generated import BAD_ROWS, RHA, generated_mixes, table_bytes
from tests.servers import COMMAND, free_port, running, serving
from tests.service.support import connect, metric, refusal_code, send_all_but_last_byte, statuses_of, until

BATCH = "/predict/rha/batch"
EMPTY_ROWS = json.dumps({"mixes": [{}] * MAX_BATCH_ROWS}).encode()


@pytest.fixture(scope="module")
def impatient():
    with serving("--stall-timeout-s", "1") as server:
        yield server


def unread(url: str, body: bytes, request_id: str) -> HTTPConnection:
    """A connection whose answer has begun to arrive."""
    connection = connect(url)
    connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
    connection.request("POST", BATCH, body, {"X-Request-ID": request_id})
    connection.sock.recv(1, socket.MSG_PEEK)
    return connection


def test_unread_answers_to_bad_rows_cost_little_memory(start_server):
    server = start_server()
    assert len(httpx.post(server.url + BATCH, content=EMPTY_ROWS, timeout=60).content) > 50e6
    before = server.process.memory_info().rss
    with ExitStack() as open_ones:
        for _ in range(8):
            open_ones.enter_context(closing(unread(server.url, EMPTY_ROWS, "unread")))
        assert server.process.memory_info().rss - before < 120e6  # their text would be over 400 MB
        assert httpx.post(f"{server.url}/predict/rha", json=RHA).is_success
    until(lambda: statuses_of(server, "unread") == [499] * 8)


def test_unread_answers_and_uploads_share_one_budget(server, http):
    wide = table_bytes([RHA | {"Remark": "x" * 30_000}] * 1000, "CSV")
    assert len(wide) < MAX_BATCH_BYTES
    with ExitStack() as open_ones:
        for _ in range(2):
            open_ones.enter_context(closing(unread(server.url, wide, "wide")))
        refused = http.post(BATCH, content=wide)
        assert (refusal_code(refused, 503), refused.headers["Retry-After"]) == ("busy", "1")
        assert http.post("/sweep/rha", json={"mix": RHA, "vary": "age_days"}).is_success
    until(lambda: statuses_of(server, "wide") == [499] * 2)
    assert http.post(BATCH, content=wide).is_success


def test_an_answer_that_is_not_read_is_given_up(impatient):
    with closing(unread(impatient.url, EMPTY_ROWS, "stalled")) as connection:
        until(lambda: statuses_of(impatient, "stalled") == [499])
        with pytest.raises((IncompleteRead, ConnectionError)):
            connection.getresponse().read()
    assert not [entry for entry in impatient.log() if entry["level"] == "error"]


def test_an_upload_that_stands_still_is_given_up(impatient):
    with closing(send_all_but_last_byte(impatient.url, "/predict/rha", json.dumps(RHA).encode())) as connection:
        assert connection.getresponse().status == 408


@pytest.mark.parametrize("form", ["JSON", "CSV"])
def test_waiting_jobs_are_dropped_when_their_callers_leave(server, http, form):
    body = table_bytes(generated_mixes("rha", 100) * 300, form)
    connections = [send_all_but_last_byte(server.url, BATCH, body, {"X-Request-ID": form}) for _ in range(6)]
    before = metric(server.url, "mixstrength_predictions_total")
    for connection in connections:
        connection.send(body[-1:])
    http.get("/health/live")  # by its answer, one is running and the rest are waiting
    for connection in connections:
        connection.close()
    until(lambda: len(statuses_of(server, form)) == 6)
    assert statuses_of(server, form).count(499) >= 4
    assert metric(server.url, "mixstrength_predictions_total") - before <= 2 * 30_000
    assert http.post(BATCH, content=body).is_success


def test_a_running_job_stops_too(server):
    before, body = metric(server.url, "mixstrength_predictions_total"), table_bytes([RHA] * MAX_BATCH_ROWS, "CSV")
    with closing(send_all_but_last_byte(server.url, f"{BATCH}?format=xlsx", body, {"X-Request-ID": "left"})) as caller:
        caller.send(body[-1:])
        idle_s = server.process.cpu_times().user
        until(lambda: server.process.cpu_times().user > idle_s + 0.05)
    until(lambda: statuses_of(server, "left") == [499])
    assert metric(server.url, "mixstrength_predictions_total") == before  # rows are counted once their file is written


@pytest.mark.parametrize("route", ["/predict/rha", BATCH, "/check/rha"])
def test_a_body_of_countless_unknown_fields_gets_one_error(http, route):
    clutter = {f"k{number}": 1 for number in range(50_000)}
    for body in (clutter, {"mix": clutter}):
        assert refusal_code(http.post(route, json=body)) == "too_many"


@pytest.mark.parametrize("kind", BAD_ROWS)
def test_each_bad_row_is_refused_in_few_words_and_spares_the_next(http, kind):
    rows = [BAD_ROWS[kind](mix, number) for number, mix in enumerate(generated_mixes("rha", 300))]
    *refused, good = http.post(BATCH, content=table_bytes([*rows, RHA | {"id": "good"}], "JSON")).json()["results"]
    assert (len(refused), good["id"], good["specimen"]) == (300, "good", "cylinder")
    assert all(row["errors"] for row in refused)
    assert len({(error["field"], error["code"]) for row in refused for error in row["errors"]}) <= 101


def test_tables_need_no_temporary_folder():
    """With a limit of no bytes on files, every folder is as good as full."""
    port, limited = free_port(), '(ulimit -f 0 && exec "$0" serve --port "$1") 2>&1 | cat'
    with running(["bash", "-c", limited, COMMAND, str(port)], port) as server:
        tests = table_bytes([RHA | {"strength_mpa": 45}] * 3, "Excel")
        for form in ("CSV", "Excel", "Arrow"):
            files = {"file": table_bytes([RHA | {"Remark": "x" * 600}] * 2000, form), "plant_tests": tests}
            answer = httpx.post(f"{server.url}{BATCH}?specimen=cube&format=xlsx", files=files, timeout=60)
            assert (answer.status_code, answer.headers["X-Row-Count"]) == (200, "2000")
