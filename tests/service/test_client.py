import socket
import ssl
import subprocess
import threading
import time
from datetime import date
from email.utils import formatdate
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import MappingProxyType

import httpx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import mixstrength
from tests.generated import RHA, generated_history, generated_mixes, generated_plant, table_bytes
from tests.servers import free_port
from tests.service.support import metric, until


def test_the_client_has_the_models_methods_and_results(client, model, family):
    mix, plant = model.info.example, generated_plant(family)
    assert client.info(family) == model.info
    assert client.card(family) == model.card
    assert client.calibrate(family, **plant) == model.calibrate(**plant)
    assert client.sweep(family, mix, "age_days", **plant) == model.sweep(mix, "age_days", **plant)
    assert client.check(family, mix, target_mean_mpa=35, **plant) == model.check(mix, target_mean_mpa=35, **plant)
    assert client.design(family, mix, target_mean_mpa=35, **plant) == model.design(mix, target_mean_mpa=35, **plant)
    mixes = generated_mixes(family, 9)
    assert client.plan(family, mixes, count=2, **plant) == model.plan(mixes, count=2, **plant)
    assert client.predict(family, mix, explain=True) == model.predict(mix, explain=True)
    assert client.info(family, recipe="published") == model.with_recipe("published").info


def test_a_long_answer_arrives_whole(client):
    tests = generated_history("rha", 4500, mixes=10)
    assert client.calibrate("rha", tests, specimen="cube") == mixstrength.load("rha").calibrate(tests, specimen="cube")


@pytest.mark.parametrize("day", [date(2026, 3, 31), pd.Timestamp("2026-03-31 08:00"), np.datetime64("2026-03-31")])
def test_dates_are_sent_as_dates(client, day):
    tests = generated_plant("rha")["plant_tests"]
    sent, written = ([test | {"cast_on": each} for test in tests] for each in (day, "2026-03-31"))
    assert client.calibrate("rha", sent, specimen="cube") == client.calibrate("rha", written, specimen="cube")


def test_a_question_about_a_table_is_raised_and_can_be_answered(client):
    model, columns = mixstrength.load("rha"), {"Ambient temp (°C)": "curing_temperature_c"}
    table = table_bytes([RHA | {"Ambient temp (°C)": 8, "strength_mpa": 40}], "CSV")
    with pytest.raises(mixstrength.InvalidInputError) as served:
        client.predict_file("rha", table)
    with pytest.raises(mixstrength.InvalidInputError) as in_process:
        model.predict_file(table)
    assert served.value.details == in_process.value.details != {}
    answers = (
        each(table, columns=columns, output="tsv") for each in (partial(client.predict_file, "rha"), model.predict_file)
    )
    assert len({answer.content for answer in answers}) == 1
    read = client.read_plant_tests("rha", table, columns=columns)
    assert read.plant_tests == model.read_plant_tests(table, columns=columns).tests


def test_a_users_own_httpx_client_or_transport_is_used(server_url, client):
    seen = []
    with httpx.Client(base_url=server_url, event_hooks={"request": [seen.append]}) as own:
        with mixstrength.Client(http=own, api_key="generated") as borrowing:
            assert borrowing.predict("rha", RHA) == client.predict("rha", RHA)
        assert "Authorization" not in own.get("/models").request.headers
        with pytest.raises(mixstrength.InvalidInputError, match="would be ignored"):
            mixstrength.Client(http=own, verify=False)
    assert seen[0].headers["Authorization"] == "Bearer generated"
    with mixstrength.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200, text="a card"))) as mocked:
        assert mocked.card("rha") == "a card"


def test_certificates_are_checked_and_shown(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    made = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-subj",
        "/CN=test",
        "-addext",
    ]
    subprocess.run([*made, "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate], check=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    tls.load_cert_chain(certificate, key)
    tls.verify_mode = ssl.CERT_REQUIRED

    class Card(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 6\r\n\r\na card")

    with HTTPServer(("127.0.0.1", 0), Card) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        connect = partial(mixstrength.Client, f"https://127.0.0.1:{server.server_port}", retries=0)
        with connect(verify=certificate, cert=(certificate, key)) as client:
            assert client.card("rha") == "a card"
        for half in ({"verify": certificate}, {"cert": (certificate, key)}):
            with connect(**half) as client, pytest.raises(mixstrength.ServiceUnavailableError):
                client.card("rha")
        server.shutdown()


@pytest.mark.parametrize(
    ("asked", "seconds"),
    [("7", 7), (formatdate(1e9 + 7, usegmt=True), 7), ("Sun Sep  9 01:46:47 2001", 7), (formatdate(0), 0), ("soon", 0)],
)
def test_retry_after_may_be_a_date_on_the_servers_clock(asked, seconds):
    busy = httpx.Response(503, headers={"Retry-After": asked, "Date": formatdate(1e9, usegmt=True)})
    client = mixstrength.Client(transport=httpx.MockTransport(lambda _: busy), retries=0)
    with client, pytest.raises(mixstrength.ServiceUnavailableError) as refusal:
        client.models()
    assert refusal.value.retry_after_s == seconds


@pytest.mark.parametrize("frame_of", [pd.DataFrame, pl.DataFrame])
def test_a_frame_comes_back_as_it_does_in_process(client, model, family, frame_of):
    rows = [mix | {"Mix": "007", "error": "mine"} for mix in generated_mixes(family, 4)]
    rows[2]["water_kg_m3"] = -1.0
    frame, tests = frame_of(rows), generated_plant(family)["plant_tests"]
    for plant in ({}, {"plant_tests": tests}, {"plant_tests": frame_of(tests)}):
        served = client.predict_table(family, frame, specimen="cube", **plant)
        assert served.equals(model.predict_table(frame, specimen="cube", **plant))


def test_a_large_batch_is_split_and_keeps_its_order(server_url, model, family):
    mixes, plant = [*generated_mixes(family, 12), {}, *generated_mixes(family, 12, seed=1)], generated_plant(family)
    requests = partial(metric, server_url, "mixstrength_requests_total", route=f"/predict/{family}/batch")
    before = requests()
    with mixstrength.Client(server_url, batch_rows=10) as client:
        assert client.predict_batch(family, iter(mixes), **plant) == model.predict_batch(mixes, **plant)
        until(lambda: requests() - before == 3)
        assert client.predict_batch(family, []) == []


def test_any_mapping_of_any_numbers_is_sent(client):
    mix = MappingProxyType({field: np.float64(value) for field, value in RHA.items()})
    assert client.check("rha", mix, target_mean_mpa=30) == client.check("rha", RHA, target_mean_mpa=30)


@pytest.mark.parametrize("value", [-1, float("nan"), "7"])
def test_bad_input_raises_what_the_model_raises(client, value):
    with pytest.raises(mixstrength.InvalidInputError) as refusal:
        client.predict("rha", RHA | {"age_days": value})
    assert [error.field for error in refusal.value.errors] == ["age_days"]


def test_a_stopped_service_is_unavailable():
    with (
        mixstrength.Client(f"http://user:secret@127.0.0.1:{free_port()}", retries=1) as client,
        pytest.raises(mixstrength.ServiceUnavailableError, match="is the service running") as failure,
    ):
        client.predict("rha", RHA)
    assert "secret" not in str(failure.value)


def test_a_time_out_is_not_retried():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with mixstrength.Client(url, timeout_s=0.2) as client, pytest.raises(mixstrength.ServiceTimeoutError):
            client.predict("rha", RHA)
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


@pytest.fixture
def flaky_proxy(http):
    """A proxy to the real server that first fails in the given ways. None drops the connection."""
    failures, arrivals = [], []

    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            arrivals.append(time.monotonic())
            answer = http.post(self.path, content=self.rfile.read(int(self.headers["Content-Length"])))
            status, content = (failures.pop(0), b"<html>") if failures else (answer.status_code, answer.content)
            if status:
                self.send_response(status)
                self.send_header("Retry-After", formatdate(time.time() + 1, usegmt=True) if status == 503 else "0")
                self.end_headers()
                self.wfile.write(content)

    with HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,)).start()
        with mixstrength.Client(f"http://127.0.0.1:{proxy.server_port}", retries=2) as client:
            yield client, failures, arrivals
        proxy.shutdown()


def test_a_busy_answer_and_a_dropped_connection_are_retried(flaky_proxy, client):
    through_proxy, failures, arrivals = flaky_proxy
    failures += [503, None]
    assert through_proxy.predict("rha", RHA) == client.predict("rha", RHA)
    assert len(arrivals) == 3
    assert arrivals[1] - arrivals[0] >= 1  # as Retry-After asked


@pytest.mark.parametrize(
    ("status", "error", "attempts"),
    [
        (502, mixstrength.ServiceUnavailableError, 3),
        (500, mixstrength.ServiceError, 1),
        (200, mixstrength.ServiceError, 1),
    ],
)
def test_a_lasting_failure_raises_a_typed_error(flaky_proxy, status, error, attempts):
    through_proxy, failures, arrivals = flaky_proxy
    failures += [status] * 5
    with pytest.raises(mixstrength.ServiceError) as failure:
        through_proxy.predict("rha", RHA)
    assert (type(failure.value), len(arrivals)) == (error, attempts)
