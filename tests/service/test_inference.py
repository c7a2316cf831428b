"""The Open Inference Protocol, through Triton's own client and as plain JSON, against the library's answers."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from mixstrength.concrete.fields import FIELDS
from mixstrength.schemas.limits import MAX_BATCH_BYTES, MAX_BATCH_ROWS
from tests.generated import RHA, generated_history, generated_mixes, tensors_of
from tests.service.support import metric

INFER = "/v2/models/rha/infer"
OUTPUTS = ("strength_mpa", "lower_mpa", "upper_mpa", "in_range")


@pytest.fixture(scope="module")
def client(server_url):
    with triton.InferenceServerClient(server_url.removeprefix("http://")) as connected:
        yield connected


def inputs_of(mixes, binary=True, dtype=float):
    for name, first in mixes[0].items():
        column = np.array([mix[name] for mix in mixes], object if isinstance(first, str) else dtype)
        tensor = triton.InferInput(name, [len(mixes)], np_to_triton_dtype(column.dtype))
        yield tensor.set_data_from_numpy(column, binary)


def expected(model, mixes, **options):
    rows = model.predict_batch(mixes, **options)
    return [[row.strength_mpa, row.interval.lower_mpa, row.interval.upper_mpa, row.in_range] for row in rows]


def rows_of(result):
    return np.column_stack([result.as_numpy(name) for name in OUTPUTS]).tolist()


def answered(response):
    assert response.status_code == 200, response.text
    return [list(row) for row in zip(*(output["data"] for output in response.json()["outputs"]), strict=True)]


def error_of(response, status=400):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/json"), response.text
    (error,) = response.json().values()
    assert response.json() == {"error": error}
    return error


def test_tritons_client_finds_the_models(client, model, family):
    version = model.info.version
    assert client.is_server_live() and client.is_server_ready()
    assert "binary_tensor_data" in client.get_server_metadata()["extensions"]
    assert client.is_model_ready(family) and client.is_model_ready(family, version)
    assert not client.is_model_ready(family, "0") and not client.is_model_ready("steel")
    metadata = client.get_model_metadata(family)
    assert (metadata["name"], metadata["versions"]) == (family, [version])
    assert {tensor["name"] for tensor in metadata["inputs"]} >= {*FIELDS, "batch", "mix_code", "cast_on"}
    assert tuple(tensor["name"] for tensor in metadata["outputs"]) == OUTPUTS


@pytest.mark.parametrize("binary", [True, False])
def test_tritons_client_gets_the_librarys_answers(client, model, family, binary):
    chance = random.Random(0)
    mixes = [
        mix | {"cement_type": chance.choice(["Portland", "CEM II/A-LL 42.5 R"]), "cement_strength_class": 42.5}
        for mix in generated_mixes(family, 300, spread=0.25)
    ]
    outputs = [triton.InferRequestedOutput(name, binary) for name in OUTPUTS]
    inputs = list(inputs_of(mixes, binary))
    result = client.infer(family, inputs, outputs=outputs, request_id="x", parameters={"specimen": "cube"})
    assert rows_of(result) == expected(model, mixes, specimen="cube")
    assert set(result.as_numpy("in_range")) == {True, False}
    assert (result.get_response()["id"], result.get_response()["model_version"]) == ("x", model.info.version)
    assert ("data" in result.get_output("strength_mpa")) is not binary


@pytest.mark.parametrize("dtype", ["float32", "float16", "int32", "uint16", "int64"])
def test_any_type_of_number_will_do(client, rha, dtype):
    mixes = [{name: round(value) for name, value in mix.items()} for mix in generated_mixes("rha", 20)]
    assert rows_of(client.infer("rha", list(inputs_of(mixes, dtype=dtype)))) == expected(rha, mixes)


def test_codes_batches_and_dates_are_texts(client, rha):
    tests = [test | {"batch": f"é{number}"} for number, test in enumerate(generated_history("rha", 12, 2))]
    options = {"specimen": "cube", "plant_tests": tests, "mix_designs": [RHA | {"mix_code": "C30"}]}
    mixes = [{"mix_code": "C30", "batch": "é3", "cast_on": tests[3]["cast_on"]}, {"mix_code": "C30"}]
    inputs = list(inputs_of([mixes[0], mixes[1] | {"batch": "", "cast_on": ""}]))
    for parameters in (options, options | {"mix_designs": json.dumps(options["mix_designs"])}):
        assert rows_of(client.infer("rha", inputs, parameters=parameters)) == expected(rha, mixes, **options)


@pytest.mark.parametrize("binary", [True, False])
def test_codes_and_batches_may_be_whole_numbers(client, rha, binary):
    mixes, designs = [{"mix_code": 30, "batch": 27345}], [RHA | {"mix_code": "30"}]
    result = client.infer("rha", list(inputs_of(mixes, binary, "int64")), parameters={"mix_designs": designs})
    assert rows_of(result) == expected(rha, [RHA])


def test_the_manuals_example_runs(server_url, capsys):
    page = (Path(__file__).parents[2] / "docs" / "inference.md").read_text(encoding="utf-8")
    exec(page.split("```")[1].removeprefix("python").replace("127.0.0.1:8000", server_url.removeprefix("http://")), {})
    assert len([float(word) for word in capsys.readouterr().out.strip("[]\n").split()]) == 2


def test_a_version_is_a_pin(client, rha):
    inputs, version = list(inputs_of([RHA])), rha.info.version
    assert rows_of(client.infer("rha", inputs, version, parameters={"model_version": version})) == expected(rha, [RHA])
    for in_path, parameters in (("0", {}), ("", {"model_version": "0"}), (version, {"model_version": "0"})):
        with pytest.raises(InferenceServerException, match=r"\[409\].*other_version"):
            client.infer("rha", inputs, in_path, parameters=parameters)


def test_columns_as_mlservers_client_sends_them_and_none_at_all(http, rha):
    mixes = generated_mixes("rha", 3)
    inputs = [tensor | {"shape": [3, 1], "parameters": {"content_type": "np"}} for tensor in tensors_of(mixes)]
    inputs[0]["data"] = [[value] for value in inputs[0]["data"]]
    body = {"inputs": inputs, "parameters": {"content_type": "pd", "recipe": "published"}, "outputs": None}
    assert answered(http.post(INFER, json=body)) == expected(rha, mixes, recipe="published")
    assert answered(http.post(INFER, json={"inputs": [inputs[0] | {"shape": [0], "data": []}]})) == []


def test_warnings_are_counted_in_the_answer_and_the_metrics(http, server_url):
    before = metric(server_url, "mixstrength_predictions_total", family="rha")
    response = http.post(INFER, json={"inputs": tensors_of([RHA, RHA | {"coarse_aggregate_kg_m3": 1700}])})
    assert "implausible_yield 1" in response.json()["parameters"]["warnings"]
    assert metric(server_url, "mixstrength_predictions_total", family="rha") == before + 2
    assert metric(server_url, "mixstrength_requests_total", route=INFER, status="200")


@pytest.mark.parametrize(
    ("name", "value", "code"),
    [
        ("water_kg_m3", -1, "out_of_bounds"),
        *(("age_days", cell, "not_a_number") for cell in (float("nan"), float("inf"), None, True, "7", {}, 10**400)),
        ("cement_type", "chalk", "invalid"),
        ("cement_type", 1, "wrong_type"),
        ("cast_on", "3/4/26", "invalid"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_row_is_named_with_its_cause(http, name, value, code):
    mixes = [RHA | {"age_days": 7, "cement_type": "", "cast_on": ""} for _ in range(4)]
    mixes[2][name] = value
    error = error_of(http.post(INFER, content=json.dumps({"inputs": tensors_of(mixes)})))
    assert error.startswith("1 of 4 rows") and f"row 2, {name}: " in error and error.endswith(f"({code})")


def test_a_nan_in_binary_is_not_taken_for_the_default(client):
    with pytest.raises(InferenceServerException, match="row 1, age_days"):
        client.infer("rha", list(inputs_of([RHA | {"age_days": 7}, RHA | {"age_days": np.nan}])))


AGE = {"name": "age_days", "shape": [1], "datatype": "FP64"}
OTHERS = tensors_of([{name: value for name, value in RHA.items() if name != "age_days"}])


@pytest.mark.parametrize(
    ("tensors", "more", "binary", "cause"),
    [
        ([AGE | {"name": "age", "data": [7]}], {}, b"", "did you mean age_days"),
        ([AGE | {"data": [7]}] * 2, {}, b"", "given twice"),
        ([AGE | {"data": [7, 28]}], {}, b"", "does not hold the 1 values"),
        ([AGE | {"shape": [2], "data": [7, 28]}], {}, b"", "has the shape [2]"),
        ([AGE | {"shape": [MAX_BATCH_ROWS + 1]}], {}, b"", str(MAX_BATCH_ROWS)),
        ([AGE], {}, b"", "needs either"),
        ([AGE | {"parameters": {"binary_data_size": 8}}], {}, b"1234", "needs either"),
        ([AGE | {"parameters": {"binary_data_size": 4}}], {}, b"1234", "not whole FP64"),
        (
            [AGE | {"name": "batch", "datatype": "BYTES", "parameters": {"binary_data_size": 5}}],
            {},
            b"\2\0\0\0a",
            "texts",
        ),
        ([], {}, b"12", "2 bytes more"),
        ([], {"specimen": "cube"}, b"", "specimen"),
        ([], {"parameters": {"specimens": "cube"}}, b"", "did you mean specimen"),
        ([], {"parameters": {"mixes": []}}, b"", "not an option"),
        ([], {"parameters": dict.fromkeys(map(str, range(5000)), 1)}, b"", "too_many"),
        ([], {"outputs": [{"name": "strength"}]}, b"", "strength_mpa"),
    ],
)
def test_a_bad_request_gets_the_protocols_error(http, tensors, more, binary, cause):
    text = json.dumps({"inputs": OTHERS + tensors} | more).encode()
    headers = {"Inference-Header-Content-Length": str(len(text))}
    assert cause in error_of(http.post(INFER, content=text + binary, headers=headers))


def test_other_refusals_are_in_the_protocols_shape_too(http):
    assert "duplicate" in error_of(http.post(INFER, content='{"parameters": {"specimen": "cube", "specimen": 1}}'))
    assert "length" in error_of(http.post(INFER, content="{}", headers={"Inference-Header-Content-Length": "3"}))
    assert "ggbfs and rha" in error_of(http.post("/v2/models/steel/infer", json={}), 404)
    assert "too_large" in error_of(http.post(INFER, content=b" " * (MAX_BATCH_BYTES + 1)), 413)
