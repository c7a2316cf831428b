import json
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import httpx
import psutil
import pytest

import mixstrength
from tests.generated import RHA, generated_mixes
from tests.service.support import connect, metric, samples, send_all_but_last_byte, until

WET = RHA | {"water_kg_m3": 240}


def workers_of(server) -> list:
    return [child for child in server.process.children() if "spawn_main" in command_line(child.pid)]


def command_line(pid: int) -> str:
    try:
        return " ".join(psutil.Process(pid).cmdline())
    except psutil.NoSuchProcess:
        return ""


def wait_for_starts(server, count: int) -> None:
    until(lambda: sum(entry["message"] == "Application startup complete." for entry in server.log()) == count)


def test_metrics_add_up_over_workers(start_server):
    server = start_server("--workers", "2")
    workers = workers_of(server)
    assert len(workers) == 2
    for asleep in workers:  # so that each worker answers half
        asleep.suspend()
        with httpx.Client(base_url=server.url, timeout=60) as http:
            answer = http.post("/predict/rha", json=WET).json()
            http.post("/predict/rha", json={})
            http.post("/predict/rha/batch", json={"mixes": [WET, WET, {}]})
            http.get("/health/live")  # the last request is counted only after it is answered
        asleep.resume()

    out_of_range = sum(warning["code"] == "out_of_range" for warning in answer["warnings"])
    assert out_of_range
    assert metric(server.url, "mixstrength_requests_total", route="/predict/rha", status="200") == 2
    assert metric(server.url, "mixstrength_requests_total", route="/predict/rha", status="422") == 2
    assert metric(server.url, "mixstrength_request_duration_seconds_count", route="/predict/rha") == 4
    assert metric(server.url, "mixstrength_predictions_total", family="rha") == 6
    assert metric(server.url, "mixstrength_refused_rows_total", family="rha") == 2
    assert metric(server.url, "mixstrength_warnings_total", code="out_of_range") == 6 * out_of_range
    assert metric(server.url, "mixstrength_model_info", version=answer["model"]["version"]) == 1


def test_callers_cannot_add_metric_labels(server_url, http):
    for path in ("/invented", "/predict/invented", "/static/invented.js", "/models/rha?invented=1"):
        http.get(path)
    assert metric(server_url, "mixstrength_requests_total", route="other", status="404") >= 2
    assert not [sample for sample in samples(server_url) if "invented" in str(sample.labels)]


def test_a_callers_id_and_path_stay_text_in_the_log(server, http):
    request_id = '", "level": "error", "x": "\\n<b>%s'
    response = http.get("/a%0A%7B%22b", headers={"X-Request-ID": request_id})
    http.get("/health/live")
    http.get("/health/live")
    assert response.headers["x-request-id"] == request_id
    (entry,) = [entry for entry in server.log() if entry.get("request_id") == request_id]
    assert (entry["level"], entry["path"], entry["status"]) == ("info", '/a\n{"b', 404)


@pytest.mark.parametrize("unusable", [b"", b"x" * 201, b"caf\xe9"])
def test_a_request_without_a_usable_id_gets_its_own(http, unusable):
    ids = {http.get("/health/live", headers={b"X-Request-ID": unusable}).headers["x-request-id"] for _ in range(3)}
    assert len(ids) == 3


def test_too_many_large_batches_get_503_while_small_work_goes_on(start_server):
    server = start_server("--max-batches", "1")
    body = json.dumps({"mixes": generated_mixes("rha", 20_000)}).encode()
    connections = [send_all_but_last_byte(server.url, "/predict/rha/batch", body) for _ in range(3)]
    for connection in connections:
        connection.send(body[-1:])
    with mixstrength.Client(server.url, retries=0) as client:
        assert client.sweep("rha", RHA, "age_days").points
        responses = [connection.getresponse() for connection in connections]
        assert {(got.status, got.getheader("Retry-After")) for got in responses} == {(200, None), (503, "1")}
        assert len(client.predict_batch("rha", [RHA] * 5000)) == 5000
    for connection in connections:
        connection.close()


def ask_until_told_to_leave(connection: HTTPConnection, under_way: threading.Barrier) -> list[int]:
    statuses = []
    for number in range(200_000):
        connection.request("POST", "/predict/rha", json.dumps(RHA), {"X-Request-ID": "load"})
        response = connection.getresponse()
        response.read()
        statuses.append(response.status)
        if number == 10:
            under_way.wait(60)
        if response.will_close:
            return statuses
    raise AssertionError("the server never closed the connection")


@pytest.mark.parametrize(("workers", "stop"), [("1", signal.SIGTERM), ("1", signal.SIGHUP), ("2", signal.SIGINT)])
def test_a_stop_under_load_loses_no_accepted_request(start_server, workers, stop):
    server = start_server("--workers", workers)
    body = json.dumps({"mixes": [RHA] * 10_000}).encode()
    unfinished = send_all_but_last_byte(server.url, "/predict/rha/batch", body)
    under_way = threading.Barrier(9)
    with ThreadPoolExecutor(8) as pool:
        callers = [pool.submit(ask_until_told_to_leave, connect(server.url), under_way) for _ in range(8)]
        under_way.wait(60)
        for process in server.processes():  # as a terminal does it
            process.send_signal(stop)
        statuses = [status for caller in callers for status in caller.result()]
    unfinished.send(body[-1:])

    assert len(json.load(unfinished.getresponse())["results"]) == 10_000
    assert set(statuses) == {200}
    assert server.process.wait(60) == 0
    assert sum(entry.get("request_id") == "load" for entry in server.log()) == len(statuses)


def test_sigterm_answers_callers_that_were_still_in_the_kernels_queue(start_server):
    server = start_server()
    connections = [HTTPConnection(server.url.removeprefix("http://"), timeout=60) for _ in range(100)]
    server.process.suspend()
    for connection in connections:
        connection.request("POST", "/predict/rha", json.dumps(RHA))
    server.process.terminate()
    time.sleep(0.15)  # the server looks for a signal every 0.1 s, so it does that as soon as it wakes
    server.process.resume()
    assert [connection.getresponse().status for connection in connections] == [200] * 100
    assert server.process.wait(60) == 0
    for connection in connections:
        connection.close()


def test_workers_that_replace_dead_ones_drain_too(start_server):
    server = start_server("--workers", "2")
    wait_for_starts(server, 2)
    for worker in workers_of(server):
        worker.kill()
    wait_for_starts(server, 4)
    workers, connections = workers_of(server), [HTTPConnection(server.url[7:], timeout=60) for _ in range(100)]
    for process in (*workers, server.process):
        process.suspend()
    for connection in connections:
        connection.request("POST", "/predict/rha", json.dumps(RHA))
    server.process.terminate()
    server.process.resume()
    time.sleep(0.3)
    for worker in workers:
        worker.resume()
    assert [connection.getresponse().status for connection in connections] == [200] * 100
    assert server.process.wait(60) == 0
    for connection in connections:
        connection.close()


def test_workers_ignore_ctrl_c_while_starting_and_do_not_outlive_a_killed_parent(start_server):
    server = start_server("--workers", "2")
    wait_for_starts(server, 2)
    first = workers_of(server)
    first[0].kill()

    def replacements():
        return [worker for worker in workers_of(server) if worker.pid not in {each.pid for each in first}]

    until(replacements)
    (starting,), workers = replacements(), workers_of(server)
    starting.send_signal(signal.SIGINT)
    until(lambda: f"Started server process [{starting.pid}]" in server.log_path.read_text())
    server.process.kill()
    until(lambda: not any(command_line(worker.pid) for worker in workers))
    assert "Traceback" not in server.log_path.read_text()
