import json
import os
import time
from pathlib import Path

import httpx
import pytest

import mixstrength
from mixstrength.schemas.limits import MAX_PLANT_TESTS
from tests.generated import RHA, generated_history, generated_plant, table_bytes
from tests.servers import serving
from tests.service.support import all_at_once, metric, refusal_code

TESTS = generated_plant("rha", 6)["plant_tests"]
NORTH = {"plant": "north", "specimen": "cube"}
LONE = mixstrength.load("rha")


def weaker(factor: float) -> list[dict]:
    return [test | {"strength_mpa": round(factor * test["strength_mpa"], 1)} for test in TESTS]


def expected_mpa(tests: list[dict]) -> float:
    return LONE.predict(RHA, plant_tests=tests, specimen="cube").strength_mpa


@pytest.fixture(scope="module")
def folder(tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("company") / "plants"
    folder.mkdir()
    (folder / "north.csv").write_bytes(table_bytes(TESTS, "CSV"))
    (folder.parent / "private.csv").write_bytes(table_bytes(TESTS, "CSV"))
    return folder


@pytest.fixture(scope="module")
def served(folder):
    with serving("--plants", folder) as own:
        yield own


@pytest.fixture(scope="module")
def http(served):
    with httpx.Client(base_url=served.url, timeout=60) as own:
        yield own


@pytest.fixture(scope="module")
def client(served):
    with mixstrength.Client(served.url) as own:
        yield own


def state(client, name: str) -> mixstrength.NamedPlant | None:
    return next((plant for plant in client.plants("rha") if plant.name == name), None)


def test_a_name_does_what_its_tests_would_on_every_route(client, folder):
    sent, here = {"plant_tests": TESTS, "specimen": "cube"}, mixstrength.load("rha", plants=folder)
    for more in ({}, {"explain": True}, {"recipe": "published"}):
        expected = LONE.predict(RHA, **sent, **more)
        assert client.predict("rha", RHA, **NORTH, **more) == expected == here.predict(RHA, **NORTH, **more)
        assert client.predict_batch("rha", [RHA], **NORTH, **more) == [expected]
    assert client.calibrate("rha", **NORTH).bias_percent == LONE.calibrate(**sent).bias_percent
    assert client.plan("rha", reference_mix=RHA, **NORTH) == LONE.plan(reference_mix=RHA, **sent)
    assert client.sweep("rha", RHA, "age_days", **NORTH) == LONE.sweep(RHA, "age_days", **sent)
    assert client.check("rha", RHA, target_mean_mpa=40, **NORTH) == LONE.check(RHA, target_mean_mpa=40, **sent)
    assert client.design("rha", RHA, target_mean_mpa=40, **NORTH) == LONE.design(RHA, target_mean_mpa=40, **sent)
    table = table_bytes([RHA], "CSV")
    assert client.predict_file("rha", table, **NORTH).content == LONE.predict_file(table, **sent).content
    assert client.plants("rha") == here.plants()


def test_requests_for_a_plant_share_calls_and_keep_their_own_answers(served, http, folder):
    (folder / "south.csv").write_bytes(table_bytes(weaker(0.7), "CSV"))
    bodies = [RHA | options for options in (NORTH, NORTH | {"plant": "south"}, {}, {"recipe": "published"})] * 10
    cold = all_at_once(served, [("/predict/rha", json.dumps(body)) for body in bodies])
    time.sleep(0.1)  # so that the file's stamp can be trusted
    lone = [(200, http.post("/predict/rha", json=body).json()) for body in bodies]
    assert len({answer["strength_mpa"] for _, answer in lone}) == 4

    calls = metric(served.url, "mixstrength_merged_calls_total")
    assert all_at_once(served, [("/predict/rha", json.dumps(body)) for body in bodies]) == lone == cold
    assert 0 < metric(served.url, "mixstrength_merged_calls_total") - calls < len(bodies) / 4


def test_a_file_is_noticed_as_it_comes_changes_turns_bad_and_goes(served, http, client, folder):
    path, request = folder / "Öst 2.csv", RHA | NORTH | {"plant": "Öst 2"}
    assert refusal_code(http.post("/predict/rha", json=request)) == "unknown_plant"
    for factor in (1, 0.8, 0.7, 0.9):  # the same size, and the same time of change
        path.write_bytes(table_bytes(weaker(factor), "CSV"))
        os.utime(path, (1e9, 1e9))
        assert http.post("/predict/rha", json=request).json()["strength_mpa"] == expected_mpa(weaker(factor))
    assert (state(client, "Öst 2").state, state(client, "Öst 2").tests) == ("ready", 6)

    in_another_unit = table_bytes(weaker(0.1), "CSV")
    for bad in (b"", b"\x00\x01\x02", b"cement,water\n400,170\n", table_bytes(TESTS, "Excel")[:900], in_another_unit):
        path.write_bytes(bad)
        for route, body in (("/predict/rha", request), ("/calibrate/rha", NORTH | {"plant": "Öst 2"})):
            assert refusal_code(refused := http.post(route, json=body)) == "bad_plant_table"
        assert str(folder) not in refused.text
        assert state(client, "Öst 2").errors[0].code == "bad_plant_table"
        assert http.post("/predict/rha", json=RHA | NORTH).is_success
    assert any(entry["level"] == "warning" and "Öst 2" in entry["message"] for entry in served.log())

    path.write_bytes(table_bytes([test | {"Rig": 5.5} for test in TESTS], "CSV"))
    assert "answered in its file" in http.post("/predict/rha", json=request).json()["detail"]

    path.write_bytes(table_bytes(TESTS, "CSV"))
    path.with_suffix(".xlsx").write_bytes(table_bytes(weaker(0.8), "Excel"))
    assert "keep one" in http.post("/predict/rha", json=request).json()["detail"]
    path.unlink()
    assert http.post("/predict/rha", json=request).json()["strength_mpa"] == expected_mpa(weaker(0.8))
    path.with_suffix(".xlsx").unlink()
    assert refusal_code(http.post("/predict/rha", json=request)) == "unknown_plant"
    assert state(client, "Öst 2") is None


def test_a_crowd_waits_for_a_table_without_filling_the_threads(served, folder):
    (folder / "busy.csv").write_bytes(table_bytes(weaker(0.9), "CSV"))
    answers = all_at_once(served, [("/predict/rha", json.dumps(RHA | NORTH | {"plant": "busy"}))] * 200)
    assert {(status, answer.get("strength_mpa")) for status, answer in answers} == {(200, expected_mpa(weaker(0.9)))}


def test_a_result_that_could_not_be_read_shows_on_every_answer(client, folder):
    lines = table_bytes(TESTS, "CSV").splitlines()
    lines[3] = lines[3].rpartition(b",")[0] + b",2o.5"
    (folder / "typo.csv").write_bytes(b"\n".join(lines))
    options = NORTH | {"plant": "typo"}
    lone = client.predict("rha", RHA, **options)
    (warning,) = [warning for warning in lone.warnings if warning.field == "plant"]
    assert (warning.code, warning.value) == ("plant_results_left_out", 1)
    assert "line 4" in warning.message
    assert client.predict_batch("rha", [RHA], **options) == [lone]
    assert b"plant_results_left_out" in client.predict_file("rha", table_bytes([RHA], "CSV"), **options).content
    assert [(each.line, each.value) for each in state(client, "typo").left_out] == [(4, "2o.5")]


def test_a_name_is_never_a_path(http, client, folder):
    for stray in (".hidden.csv", "~$north.xlsx", "notes.md"):
        (folder / stray).write_bytes(table_bytes(TESTS, "CSV"))
    paths = ["../private", "..\\private", str(folder.parent / "private"), "./north", "north.csv", "north\0", "", ".."]
    for name in (*paths, ".hidden", "~$north", "notes"):
        assert refusal_code(http.post("/predict/rha", json=RHA | NORTH | {"plant": name})) == "unknown_plant"
    assert state(client, "notes") is None


def test_the_specimen_must_be_known_and_tests_given_once(http):
    assert refusal_code(http.post("/predict/rha", json=RHA | {"plant": "north"})) == "required"
    assert refusal_code(http.post("/predict/rha", json=RHA | NORTH | {"plant_tests": TESTS})) == "conflict"


@pytest.mark.parametrize("host", ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example:80", "a@localhost"])
def test_without_keys_a_foreign_host_is_refused(http, host):
    for response in (
        http.get("/plants/rha", headers={"Host": host}),
        http.post("/predict/rha", json=RHA | NORTH, headers={"Host": host}),
    ):
        assert refusal_code(response, 403) == "foreign_host"


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST", "127.0.0.1", "[::1]:8000"])
def test_this_machines_own_names_are_let_in(http, host):
    assert http.get("/plants/rha", headers={"Host": host}).is_success


def test_a_server_without_plants_has_none_and_takes_any_host(server_url):
    assert httpx.get(f"{server_url}/plants/rha", headers={"Host": "lab.example"}).json() == {"plants": []}
    assert refusal_code(httpx.post(f"{server_url}/predict/rha", json=RHA | NORTH)) == "unknown_plant"


def test_a_whole_history_is_taken_as_json(http):
    every_field = {"fly_ash_kg_m3": 0, "silica_fume_kg_m3": 0, "ggbfs_kg_m3": 0, "air_percent": 2.0}
    every_field |= {"cement_type": "CEM I", "cement_strength_class": 42.5, "curing_temperature_c": 20.0}
    tests = [test | every_field for test in generated_history("rha", MAX_PLANT_TESTS, mixes=20)]
    body = json.dumps({"reference_mix": RHA, "count": 2, "plant_tests": tests, "specimen": "cube"})
    assert len(body) > 2**25
    assert len(http.post("/plan/rha", content=body).raise_for_status().json()["mixes"]) == 2
