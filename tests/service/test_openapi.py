import importlib
import os
import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

import mixstrength
from mixstrength.concrete.fields import INPUTS
from mixstrength.operations.catalogue import OPERATIONS
from mixstrength.strength.families import FAMILIES
from tests.generated import RHA
from tests.service.support import refused_fields

EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "5")  # set it for a longer search
# A mix can fit the schema and still be impossible, so not all that the schema allows is accepted.
CHECKS = ["--checks", "all", "--exclude-checks", "positive_data_acceptance"]


def test_every_example_works(http):
    paths = http.get("/openapi.json").json()["paths"]
    posts = {path: methods["post"] for path, methods in paths.items() if "post" in methods}
    assert posts.keys() >= {f"/{name}/{family}" for name in ("predict", *OPERATIONS) for family in FAMILIES}
    for path, operation in posts.items():
        examples = [
            {"json" if media_type == "application/json" else "content": example["value"]}
            for media_type, content in operation["requestBody"]["content"].items()
            for example in content.get("examples", {}).values()
        ]
        assert examples, path
        for example in examples:
            response = http.post(path, **example)
            assert response.status_code == 200, (path, response.text)
            assert response.headers.get("X-Refused-Count", "0") == "0"
            assert '"errors"' not in response.text


def test_every_input_states_its_unit(http, family):
    schemas = http.get("/openapi.json").json()["components"]["schemas"]
    properties = schemas["PredictRequest"]["properties"]
    for spec in INPUTS:
        assert spec.unit in properties[spec.name]["description"]


def test_a_generated_client_has_every_operation_and_predicts(http, server_url, tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text('{"post_hooks": []}')
    command = [sys.executable, "-m", "openapi_python_client", "generate", "--url", f"{server_url}/openapi.json"]
    command += ["--meta", "none", "--output-path", "generated", "--config", "config.json", "--fail-on-warning"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout + run.stderr
    paths = http.get("/openapi.json").json()["paths"]
    declared = {operation["operationId"] for methods in paths.values() for operation in methods.values()}
    assert {path.stem for path in tmp_path.glob("generated/api/*/[!_]*.py")} == declared

    monkeypatch.syspath_prepend(tmp_path)
    generated, models = map(importlib.import_module, ("generated", "generated.models"))
    route, mix = importlib.import_module("generated.api.rha.predict_rha"), RHA | {"cement_strength_class": 42.5}
    with generated.Client(server_url) as client:
        answer = route.sync(client=client, body=models.PredictRequest(**mix))
    assert answer.to_dict() == mixstrength.load("rha").predict(mix).model_dump()


def test_schemathesis_finds_no_fault_and_no_mismatch(server_url, tmp_path):
    options = [*CHECKS, "--seed", "1", "--max-examples", EXAMPLES, "--phases", "examples,fuzzing"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server_url}/openapi.json", *options]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout + run.stderr


def possible_mixes(family: str) -> st.SearchStrategy[dict[str, float]]:
    """Out to the edges of what is possible. Schemathesis seldom finds a mix that makes a cubic metre."""
    numbers = {
        "water_binder_ratio": st.floats(0.2, 3),
        f"{family}_percent": st.just(0) | st.floats(1, 100),
        "water_kg_m3": st.floats(10, 250),
        "fine_aggregate_kg_m3": st.floats(0, 1000),
        "coarse_aggregate_kg_m3": st.floats(1200, 1500),
        "superplasticizer_percent": st.floats(0, 10),
        "age_days": st.floats(0.1, 36_500),
        "curing_temperature_c": st.floats(0, 100),
    }
    return st.fixed_dictionaries(numbers)


@settings(max_examples=int(EXAMPLES) * 6, derandomize=True, deadline=None)
@given(data=st.data())
def test_extreme_mixes_get_a_documented_answer_on_every_route(http, model, family, data):
    mix = data.draw(possible_mixes(family))
    tested = st.builds(dict, possible_mixes(family), strength_mpa=st.floats(0.1, 200))
    plant = {"specimen": "cube", "plant_tests": data.draw(st.lists(tested, max_size=3))}
    target = {"target_mean_mpa": data.draw(st.floats(1, 200))}
    sweep = {"vary": data.draw(st.sampled_from(model.info.sweep_fields)), "target_mpa": target["target_mean_mpa"]}
    for route, body, result in (
        ("predict", mix, mixstrength.Prediction),
        ("calibrate", {}, mixstrength.Calibration),
        ("sweep", {"mix": mix} | sweep, mixstrength.Sweep),
        ("check", {"mix": mix} | target, mixstrength.Check),
        ("design", {"reference_mix": mix} | target, mixstrength.Design),
    ):
        response = http.post(f"/{route}/{family}", json=body | plant)
        if response.is_success:
            result.model_validate_json(response.content)  # a NaN would have become null, and fail here
        else:
            assert refused_fields(response)
