import json
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mixstrength
from mixstrength.strength.families import FAMILIES
from tests.generated import RHA, generated_history, generated_mixes, generated_plant
from tests.service.support import all_at_once, metric, refused_fields


@pytest.mark.parametrize("with_tests", [False, True])
def test_served_client_and_in_process_predictions_agree(http, client, model, family, with_tests):
    options = generated_plant(family) if with_tests else {}
    mixes = generated_mixes(family, 15, spread=0.3)
    expected = [model.predict(mix, **options) for mix in mixes]
    assert any(prediction.warnings for prediction in expected)

    as_json = [prediction.model_dump() for prediction in expected]
    assert [http.post(f"/predict/{family}", json=mix | options).json() for mix in mixes] == as_json
    assert http.post(f"/predict/{family}/batch", json={"mixes": mixes} | options).json() == {"results": as_json}
    assert [client.predict(family, mix, **options) for mix in mixes] == expected


def test_merged_requests_get_the_answers_of_lone_ones(server, http):
    requests = []
    for family in FAMILIES:
        for number, mix in enumerate(generated_mixes(family, 24, spread=0.3)):
            twists = [{}, {"specimen": "cube"}, {"water_kg_m3": -1}, {}, {"agee_days": 7}, generated_plant(family)]
            requests.append((f"/predict/{family}", json.dumps(mix | twists[number % len(twists)])))
    requests += [("/predict/rha", "{"), ("/predict/rha", "[]"), ("/predict/ggbfs", json.dumps(RHA))]
    headers = {"X-Request-ID": "the same, so that problem documents compare equal"}
    lone = [http.post(path, content=body, headers=headers) for path, body in requests]
    assert {response.status_code for response in lone} == {200, 422}

    calls_before = metric(server.url, "mixstrength_merged_calls_total")
    assert all_at_once(server, requests, headers) == [(got.status_code, got.json()) for got in lone]
    assert 0 < metric(server.url, "mixstrength_merged_calls_total") - calls_before < len(requests) / 4


def test_a_bad_row_gets_errors_in_its_place_across_chunks(http):
    mixes = generated_mixes("rha", 5000)
    bad_rows = {0: None, 2047: RHA | {"rha_kg_m3": -1}, 2048: RHA | {"age_days": float("nan")}, 4999: [1]}
    rows = [bad_rows.get(number, mix) for number, mix in enumerate(mixes)]
    results = http.post("/predict/rha/batch", content=json.dumps({"mixes": rows})).json()["results"]
    assert [number for number, result in enumerate(results) if "errors" in result] == list(bad_rows)
    assert results[4998] == mixstrength.load("rha").predict(mixes[4998]).model_dump()


WELL_TYPED = [
    *({"id": label} for label in (7, -(2**63) + 1, "", 'a:b,"]}%s\\', "\0é😀", "\\u003a")),
    *({"cement_type": name} for name in ("CEM II/A-LL 42.5 R", "Type: IL")),
    *({"age_days": 900, "curing_temperature_c": 3}, {"water_kg_m3": 60}, {"air_percent": 6}),
    *({"water_kg_m3": -0.5, "air_percent": 0.05, "age_days": 1e20}, {"fine_aggregate_kg_m3": 4000}),
    *({"cement_strength_class": 40}, {"rha_percent": 45}),
]  # fmt: skip
ILL_TYPED = [{"id": 1.5}, {"id": None}, {"id": "x" * 201}, {"cement_type": "mud"}, {"age_days": True}, {'5%",]': 1}]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    count=st.sampled_from([1, 2, 30, 30, 30, 2500]),
    twists=st.lists(st.sampled_from(WELL_TYPED), max_size=6),
    slips=st.lists(st.sampled_from(ILL_TYPED), max_size=1),
    options=st.sampled_from([{}, {"specimen": "cube", "explain": True}, {"recipe": "published"}, "tests", "a slip"]),
    indent=st.sampled_from([None, 1]),
)
def test_a_batch_is_answered_as_the_library_answers_it(http, model, family, count, twists, slips, options, indent):
    if isinstance(options, str):
        slip, options = options == "a slip", generated_plant(family)
        options["plant_tests"][0]["strength_mpa"] *= 4 if slip else 1
    mixes = generated_mixes(family, count, count, spread=0.3)
    for number, twist in enumerate([*twists, *slips], 1):
        for row in range(count // 2, count * 3 // 4 + 1, number):
            mixes[row] |= twist
    served = http.post(f"/predict/{family}/batch", content=json.dumps({"mixes": mixes} | options, indent=indent))
    assert served.json()["results"] == [result.model_dump() for result in model.predict_batch(mixes, **options)]


@pytest.mark.parametrize(
    ("route", "body"),
    [("predict/rha", RHA), ("predict/rha/batch", {"mixes": [RHA]}), ("sweep/rha", {"mix": RHA, "vary": "age_days"})],
)
def test_a_pinned_version_answers_only_from_that_model(http, route, body):
    version = mixstrength.load("rha").info.version
    assert http.post(route, json=body | {"model_version": version}).json() == http.post(route, json=body).json()
    for other in ({"model_version": "0" * 12}, {"model_version": version, "recipe": "published"}):
        refusal = http.post(route, json=body | other)
        assert (refusal.status_code, refusal.json()["errors"][0]["code"]) == (409, "other_version")


def test_the_client_and_the_library_refuse_another_version_alike(client):
    for predict in (partial(client.predict, "rha"), mixstrength.load("rha").predict):
        with pytest.raises(mixstrength.InvalidInputError, match="model_version: is old, but the model here is"):
            predict(RHA, model_version="old")


def test_a_long_record_that_is_sent_again_is_answered_for_what_it_now_holds(client):
    tests = generated_history("rha", 500, 5)
    weaker = [test | {"strength_mpa": 0.8 * test["strength_mpa"]} for test in tests]
    records = (tests, weaker, tests)
    first, second, third = (client.predict("rha", RHA, plant_tests=each, specimen="cube") for each in records)
    assert first == third
    assert second.strength_mpa == pytest.approx(0.8 * first.strength_mpa, rel=0.03)
    assert client.predict("rha", RHA, plant_tests=tests, specimen="cylinder").specimen == "cylinder"


def test_an_empty_batch_gets_an_empty_result(http):
    assert http.post("/predict/rha/batch", json={"mixes": []}).json() == {"results": []}


def test_models_are_described(http, model, family):
    assert http.get(f"/models/{family}").json() == model.info.model_dump()
    assert model.info.model_dump() in http.get("/models").json()["models"]
    assert http.get(f"/models/{family}/card").text == model.card
    published = mixstrength.load(family, recipe="published")
    assert http.get(f"/models/{family}?recipe=published").json() == published.info.model_dump()
    assert published.info.model_dump() in http.get("/models?recipe=published").json()["models"]
    assert http.get(f"/models/{family}/card?recipe=published").text == published.card
    assert refused_fields(http.get(f"/models/{family}?recipe=other")) == ["recipe"]


def test_wrong_routes_and_methods_get_problem_documents(http):
    unknown = http.post("/predict/flyash", json=RHA)
    assert refused_fields(unknown, 404) == [""]
    assert "ggbfs and rha" in unknown.json()["detail"]
    wrong_method = http.get("/predict/rha")
    assert refused_fields(wrong_method, 405) == [""]
    assert wrong_method.headers["allow"] == "POST"


@pytest.mark.parametrize("path", ["/", "/static/index.html"])
def test_the_page_may_load_nothing_from_another_host(http, path):
    page = http.get(path)
    assert page.status_code == 200
    assert page.headers["content-type"].startswith("text/html")
    assert page.headers["content-security-policy"].startswith("default-src 'self';")
    assert http.get("/static/%2e%2e/main.py").status_code == 404
