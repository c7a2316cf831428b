import gzip
import json
from codecs import BOM_UTF8

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixstrength.schemas.limits import MAX_BATCH_BYTES, MAX_BATCH_ROWS, MAX_BODY_BYTES, MAX_PLANT_TESTS
from tests.generated import RHA
from tests.service.support import connect, refused_fields, send_all_but_last_byte

JSON_ROUTES = ["/predict/rha", "/predict/rha/batch", "/calibrate/rha", "/sweep/rha", "/check/rha", "/design/rha"]
BAD_NUMBERS = [
    *("NaN", "Infinity", "-Infinity", '"NaN"', '"Infinity"', '"165"', "1e308", "1e999", "9" * 400),
    *("true", "null", "-165", "[165]", "{}"),
]


def with_water(literal: str, mix: dict = RHA) -> str:
    return json.dumps(mix | {"water_kg_m3": "here"}).replace('"here"', literal)


@pytest.mark.parametrize("literal", BAD_NUMBERS, ids=lambda literal: literal[:12])
def test_a_bad_number_is_refused_by_name(http, literal):
    assert refused_fields(http.post("/predict/rha", content=with_water(literal))) == ["water_kg_m3"]
    inside = f'{{"mix": {with_water(literal)}, "target_mean_mpa": 30}}'
    assert refused_fields(http.post("/check/rha", content=inside)) == ["mix.water_kg_m3"]
    (row,) = http.post("/predict/rha/batch", content=f'{{"mixes": [{with_water(literal)}]}}').json()["results"]
    assert [error["field"] for error in row["errors"]] == ["water_kg_m3"]


@pytest.mark.parametrize(
    "body",
    [
        '{"mixes": [{MIX, "age_days": 7}]}',
        '{"mixes": [{MIX, "age_d\\u0061ys": 7}]}',
        '{"mixes": [{MIX, "id": "\\u003a", "age_days": 7}]}',
        '{"mixes": [{MIX, "id": 1, "id": 2}]}',
        '{"mixes": [], "mixes": [{MIX}]}',
        '{"mixes": [{MIX}], "specimen": "cube", "specimen": "cylinder"}',
        '{"mixes": [{MIX}], "specimen": "cube", "plant_tests": [{MIX, "strength_mpa": 40, "strength_mpa": 50}]}',
    ],
)
def test_a_duplicate_key_in_an_otherwise_faultless_batch_is_refused(http, body):
    response = http.post("/predict/rha/batch", content=body.replace("MIX", json.dumps(RHA)[1:-1]))
    assert refused_fields(response)
    assert "duplicate key" in response.json()["detail"]


@pytest.mark.parametrize("option", ["specimen", "plant_tests"])
def test_null_for_an_option_is_refused(http, option):
    assert refused_fields(http.post("/predict/rha/batch", json={"mixes": [RHA], option: None})) == [option]


def test_a_misspelt_optional_field_is_refused(http):
    assert refused_fields(http.post("/predict/rha", json=RHA | {"age_day": 7})) == ["age_day"]


@pytest.mark.parametrize("route", JSON_ROUTES)
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b'{"specimen": "cube", "specimen": "cylinder"}', "duplicate key"),
        (b'{"mixes": [{"age_days": 7, "age_days": 28}]}', "duplicate key"),
        (b"[" * 5000 + b"]" * 5000, "recursion"),
        (b'{"mixes": [], "specimen": ' + b"[" * 9000 + b"]" * 9000 + b"}", "recursion"),
        (b'{"mixes": [', "line 1 column 12"),
        (b'{"\xff": 1}', "UTF-8"),
        (b'{"\\ud800": 1}', "JSON"),
    ],
    ids=["duplicate", "duplicate inside", "nested", "nested option", "cut short", "not UTF-8", "half a character"],
)
def test_json_that_is_broken_or_ambiguous_is_refused(http, route, body, reason):
    response = http.post(route, content=body, headers={"Content-Type": "application/json"})
    assert refused_fields(response) == [""]
    assert reason in response.json()["detail"]


@pytest.mark.parametrize("route", JSON_ROUTES)
def test_an_option_in_the_query_is_not_silently_ignored(http, route):
    assert refused_fields(http.post(f"{route}?specimen=cube", json={"mixes": [RHA]})) == ["specimen"]


@pytest.mark.parametrize("content_type", [None, "application/x-www-form-urlencoded", "text/plain"])
@pytest.mark.parametrize("start", [b"", BOM_UTF8])
def test_json_is_read_with_a_bom_and_as_curl_sends_it(http, content_type, start):
    headers = {"Content-Type": content_type} if content_type else {}
    for route, body in (("/predict/rha", RHA), ("/predict/rha/batch", {"mixes": [RHA]})):
        response = http.post(route, content=start + json.dumps(body).encode(), headers=headers)
        assert response.json() == http.post(route, json=body).raise_for_status().json()


def test_a_compressed_body_is_told_so(http):
    body = gzip.compress(json.dumps(RHA).encode())
    assert refused_fields(http.post("/predict/rha", content=body, headers={"Content-Encoding": "gzip"}), 415) == [""]


@pytest.mark.parametrize(
    ("route", "limit"), [("/predict/rha", MAX_BODY_BYTES), ("/predict/rha/batch", MAX_BATCH_BYTES)]
)
def test_an_oversized_body_is_refused_before_it_is_sent(server_url, route, limit):
    declared = connect(server_url)
    declared.request("POST", route, headers={"Content-Length": str(limit + 1)})
    assert declared.getresponse().status == 413

    chunked = connect(server_url)
    chunked.request("POST", route, headers={"Transfer-Encoding": "chunked"})
    chunked.send(b"%x\r\n%b\r\n" % (limit + 1, b" " * (limit + 1)))  # and the body never ends
    assert chunked.getresponse().status == 413
    declared.close()
    chunked.close()


def test_a_body_at_the_limit_is_read(http):
    assert http.post("/predict/rha", content=json.dumps(RHA).ljust(MAX_BODY_BYTES)).status_code == 200


def test_too_many_rows_values_or_tests_are_refused(http):
    assert refused_fields(http.post("/predict/rha/batch", json={"mixes": [{}] * (MAX_BATCH_ROWS + 1)})) == ["mixes"]
    swarm = b'{"mixes": [[' + b"{}," * 5_000_000 + b"{}]]}"
    assert refused_fields(http.post("/predict/rha/batch", content=swarm), 413) == [""]
    plant = {"specimen": "cube", "plant_tests": [{}] * (MAX_PLANT_TESTS + 1)}
    assert refused_fields(http.post("/predict/rha", json=RHA | plant)) == ["plant_tests"]


def test_stalled_and_abandoned_uploads_hold_up_nobody(server, http):
    body = json.dumps({"mixes": [RHA] * 5000}).encode()
    stalled = [send_all_but_last_byte(server.url, "/predict/rha/batch", body) for _ in range(12)]
    assert http.post("/predict/rha/batch", content=body).status_code == 200
    for connection in stalled:
        connection.close()
    assert http.post("/predict/rha/batch", content=body).status_code == 200
    assert not [entry for entry in server.log() if entry["level"] == "error"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(at=st.integers(0, len(json.dumps(RHA))), length=st.integers(0, 6), patch=st.binary(max_size=4))
def test_a_damaged_body_is_refused_or_answered_for_what_it_says(http, client, at, length, patch):
    whole = json.dumps(RHA).encode()
    body = whole[:at] + patch + whole[at + length :]
    response = http.post("/predict/rha", content=body)
    if response.is_success:
        assert response.json() == client.predict("rha", json.loads(body)).model_dump()
    else:
        assert refused_fields(response)
    as_batch = http.post("/predict/rha/batch", content=b'{"mixes": [%b]}' % body)
    if as_batch.is_success:
        assert [row for row in as_batch.json()["results"] if "errors" not in row] == [
            response.json()
        ] * response.is_success
    else:
        assert refused_fields(as_batch)
        assert not response.is_success
