import asyncio

import httpx
import pytest
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request
from mixstrength.app.main import create_app
from mixstrength.app.settings import Settings

import mixstrength
from tests.generated import RHA, generated_plant, table_bytes
from tests.servers import serving
from tests.service.support import failed_start, refusal_code

KEYS = ("first-generated-key", "second-generated-key")
WITH_KEY = {"Authorization": f"Bearer {KEYS[0]}"}
LAB, PREFIX = "https://lab.example", "/tools/strength"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    plants = tmp_path_factory.mktemp("plants")
    (plants / "north.csv").write_bytes(table_bytes(generated_plant("rha")["plant_tests"], "CSV"))
    options = "--plants", plants, "--allow-origin", f"{LAB}/", "--root-path", f"{PREFIX}/"
    with serving(*options, env={"MIXSTRENGTH_API_KEYS": ", ".join(KEYS)}) as own:
        yield own


@pytest.fixture(scope="module", params=["", PREFIX], ids=["the proxy strips the prefix", "it does not"])
def http(served, request):
    with httpx.Client(base_url=served.url + request.param, timeout=60) as own:
        yield own


def test_everything_but_the_probes_and_the_page_needs_a_key(http):
    paths = http.get("/openapi.json", headers=WITH_KEY).json()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods if "health" not in path]
    strays = ["/openapi.json", "/docs", "/nowhere", "/static", "/health/live/x", "/plants/rha/", "/%2fplants/rha"]
    for method, path in [*routes, *(("get", path) for path in strays)]:
        response = http.request(method, path, json=RHA)
        assert (response.status_code, "key_required" in response.text) == (401, True), path
        assert response.headers["WWW-Authenticate"] == "Bearer"
    for path in ("/", "/static/index.html", "/health/live", "/health/ready", "/v2/health/live", "/v2/health/ready"):
        assert http.get(path).status_code == 200
    assert list(http.get("/v2/models/rha").json()) == ["error"]
    assert http.get("/v2/models/rha", headers=WITH_KEY).is_success
    assert http.get("/static/%2e%2e/plants/rha").status_code == 404


@pytest.mark.parametrize("wrong", [KEYS[0][:-1], KEYS[0] + "x", KEYS[0].upper(), ",".join(KEYS), "", "é"])
def test_a_wrong_key_is_refused(http, wrong):
    response = http.post("/predict/rha", json=RHA, headers={b"Authorization": f"Bearer {wrong}".strip().encode()})
    assert refusal_code(response, 401) == "key_refused"


def test_each_key_opens_any_host_and_none_is_logged(served):
    for key in KEYS:
        with mixstrength.Client(served.url + PREFIX, api_key=key, headers={"Host": "lab.example"}) as client:
            assert client.predict("rha", RHA, plant="north", specimen="cube").specimen == "cube"
    with mixstrength.Client(served.url, api_key="not-a-generated-key") as client:
        with pytest.raises(mixstrength.ServiceError, match="401") as refusal:
            client.plants("rha")
        assert refusal.value.status_code == 401
    httpx.get(f"{served.url}/models?key={KEYS[0]}")
    assert "generated-key" not in served.log_path.read_text()


def test_the_docs_ask_for_the_key_and_point_under_the_prefix(http):
    page = http.get("/docs", headers={"Accept": "text/html"})
    assert (page.status_code, page.text) == (401, http.get("/docs", headers=WITH_KEY).text)
    assert 'fetch("openapi.json"' in page.text
    document = http.get("/openapi.json", headers=WITH_KEY).json()
    assert (document["servers"], document["security"]) == ([{"url": PREFIX}], [{"key": []}])


def test_redirects_stay_under_the_prefix(served, http):
    assert httpx.get(f"{served.url}{PREFIX}?a=1").headers["Location"] == f"{PREFIX}/?a=1"
    assert http.get("/models/", headers=WITH_KEY).headers["Location"] == f"{served.url}{PREFIX}/models"


def test_only_an_allowed_origin_may_read_answers_and_refusals(http, server_url):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,content-type"}
    allowed = "Access-Control-Allow-Origin"
    for origin, expected in ((LAB, LAB), ("https://evil.example", None)):
        responses = [
            http.options("/predict/rha", headers=asking | {"Origin": origin}),
            http.post("/predict/rha", json=RHA, headers={"Origin": origin}),
            http.post("/predict/rha", json=RHA, headers=WITH_KEY | {"Origin": origin}),
        ]
        assert [response.headers.get(allowed) for response in responses] == [expected] * 3
        assert [response.status_code for response in responses] == [200 if expected else 400, 401, 200]
    assert allowed not in httpx.post(f"{server_url}/predict/rha", json=RHA, headers={"Origin": LAB}).headers


@pytest.mark.parametrize(
    ("options", "keys", "said"),
    [
        (["--plants", ".", "--host", "0.0.0.0"], "", "set MIXSTRENGTH_API_KEYS"),
        (["--plants", ".", "--allow-origin", "*"], "", "set MIXSTRENGTH_API_KEYS"),
        ([], "one generated-key", "MIXSTRENGTH_API_KEYS: must be keys"),
    ],
)
def test_an_unsafe_start_is_refused(options, keys, said):
    output = failed_start(*options, env={"MIXSTRENGTH_API_KEYS": keys})
    assert said in output
    assert "generated-key" not in output


@pytest.mark.parametrize(
    "settings", [{"api_keys": " , "}, {"allow_origin": "lab.example"}, {"root_path": "x"}, {"root_path": "/predict"}]
)
def test_a_setting_that_would_not_do_what_it_seems_to_is_refused(settings):
    with pytest.raises(ValueError, match=r"must be|own paths"):
        create_app(Settings(**settings))


def ask(app: FastAPI, path: str, caller: str = "127.0.0.1", **request) -> httpx.Response:
    async def once() -> httpx.Response:
        transport = httpx.ASGITransport(app, client=(caller, 1))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as http:
            return await http.request("POST" if "json" in request else "GET", path, **request)

    return asyncio.run(once())


def test_under_another_server_plants_without_keys_are_for_this_machine_only(tmp_path):
    app = create_app(Settings(plants=tmp_path))
    assert ask(app, "/plants/rha").is_success
    assert refusal_code(ask(app, "/plants/rha", caller="192.0.2.1"), 403) == "foreign_host"


async def guard(request: Request) -> None:
    await request.body()
    if "X-Badge" not in request.headers:
        raise HTTPException(403, "no badge")


def test_fastapi_dependencies_are_run():
    guarded, plain, router = create_app(Settings(), dependencies=[Depends(guard)]), create_app(Settings()), APIRouter()
    router.get("/of-a-router")(lambda: 1)
    plain.include_router(router, dependencies=[Depends(guard)])
    plain.get("/of-a-route", dependencies=[Depends(guard)])(lambda: 1)
    for app, path, body in (
        (guarded, "/predict/rha", {"json": RHA}),
        (guarded, "/predict/rha/batch", {"json": {"mixes": [RHA]}}),
        (guarded, "/models", {}),
        (plain, "/of-a-router", {}),
        (plain, "/of-a-route", {}),
    ):
        assert refusal_code(ask(app, path, **body), 403) == "forbidden"
        assert ask(app, path, headers={"X-Badge": "1"}, **body).is_success
    assert ask(guarded, "/v2/models/rha/infer", json={}).status_code == 403


def test_a_dependency_that_fastapi_would_ignore_stops_the_app():
    app = create_app(Settings())
    app.router.dependencies.append(Depends(guard))
    with pytest.raises(RuntimeError, match="would not run a dependency"):
        ask(app, "/predict/rha", json=RHA)
