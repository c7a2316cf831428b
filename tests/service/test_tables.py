import json
import zipfile
from functools import partial
from io import BytesIO

import httpx
import polars as pl
import pytest

from mixstrength.schemas.limits import MAX_BATCH_ROWS
from tests.generated import RHA, generated_mixes, generated_plant, table_bytes
from tests.service.support import refused_fields

ROUTE = "/predict/rha/batch"
CSV = table_bytes([RHA], "CSV")
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
READERS = {"CSV": pl.read_csv, "Excel": partial(pl.read_excel, engine="openpyxl"), "Arrow": pl.read_ipc}


def strengths(response: httpx.Response, form: str = "CSV") -> list[float]:
    assert response.status_code == 200, response.text
    return READERS[form](BytesIO(response.content))["predicted_strength_mpa"].to_list()


@pytest.mark.parametrize("form", READERS)
@pytest.mark.parametrize("headers", [{}, {"Content-Type": "application/x-www-form-urlencoded"}])
def test_a_table_comes_back_in_its_format_with_the_librarys_strengths(http, model, family, form, headers):
    mixes = generated_mixes(family, 5)
    response = http.post(f"/predict/{family}/batch?specimen=cube", content=table_bytes(mixes, form), headers=headers)
    assert strengths(response, form) == [model.predict(mix, specimen="cube").strength_mpa for mix in mixes]
    assert response.headers["X-Model-Version"] == model.info.version


def test_the_format_is_chosen_by_query_or_accept(http):
    expected = strengths(http.post(ROUTE, content=CSV))
    assert strengths(http.post(ROUTE, content=CSV, headers={"Accept": f"text/html, {XLSX};q=0.9"}), "Excel") == expected
    assert strengths(http.post(f"{ROUTE}?format=arrow", content=CSV, headers={"Accept": XLSX}), "Arrow") == expected


@pytest.mark.parametrize("tests_as", ["CSV", "Excel", "JSON"])
def test_a_form_carries_plant_tests(http, model, family, tests_as):
    mixes, plant = generated_mixes(family, 3), generated_plant(family)
    tests = plant["plant_tests"]
    part = (None, json.dumps(tests)) if tests_as == "JSON" else table_bytes(tests, tests_as)
    files = {"file": table_bytes(mixes, "CSV"), "plant_tests": part}
    response = http.post(f"/predict/{family}/batch", files=files, data={"specimen": "cube"})
    assert strengths(response) == [model.predict(mix, **plant).strength_mpa for mix in mixes]
    assert refused_fields(http.post(f"/predict/{family}/batch", files=files)) == ["specimen"]


def test_headers_count_refused_rows_and_keep_column_names_as_text(http):
    names = ["Set-Cookie: a=b\r\nX: <i>é\x7f", *(f"a long remark of no meaning {'x' * 40} {n}" for n in range(200))]
    rows = [mix | dict.fromkeys(names, "note") for mix in (RHA, RHA | {"water_kg_m3": -1}, RHA)]
    response = http.post(ROUTE, content=table_bytes(rows, "CSV"))
    assert (response.headers["X-Row-Count"], response.headers["X-Refused-Count"]) == ("3", "1")
    assert "set-cookie" not in response.headers
    assert any("water_kg_m3" in note for note in json.loads(response.headers["X-Table-Notes"]))
    assert sum(len(name) + len(value) for name, value in response.headers.raw) < 4000


@pytest.mark.parametrize(
    ("request_", "field"),
    [
        ({"content": CSV, "params": {"specimen": "prism"}}, "specimen"),
        ({"content": CSV, "params": {"speciman": "cube"}}, "speciman"),
        ({"content": CSV, "params": {"format": "pdf"}}, "format"),
        ({"files": {"file": CSV}, "params": {"specimen": "cube"}, "data": {"specimen": "cylinder"}}, "specimen"),
        ({"files": {"file": CSV, "plant-tests": CSV}}, "plant-tests"),
        ({"files": [("file", CSV), ("file", CSV)]}, "file"),
        ({"files": {"plant_tests": CSV}}, "file"),
        ({"files": {"file": CSV, "plant_tests": CSV}, "data": {"specimen": "cube"}}, "plant_tests.table"),
        ({"content": CSV, "headers": {"Content-Type": "multipart/form-data"}}, ""),
        ({"content": b""}, "table"),
    ],
)
def test_a_doubtful_request_is_refused(http, request_, field):
    assert refused_fields(http.post(ROUTE, **request_)) == [field]


def test_a_form_that_is_cut_short_does_not_lose_its_plant_tests_silently(http):
    tests = table_bytes(generated_plant("rha")["plant_tests"], "CSV")
    whole = http.build_request("POST", f"{ROUTE}?specimen=cube", files={"file": CSV, "plant_tests": tests})
    headers = {"Content-Type": whole.headers["Content-Type"]}
    assert refused_fields(http.post(whole.url, content=whole.read()[:-60], headers=headers)) == [""]


def test_curl_d_is_told_what_to_use(http):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert "--data-binary" in http.post(ROUTE, content=CSV.replace(b"\n", b""), headers=headers).json()["detail"]


def test_too_many_rows_and_a_workbook_that_unpacks_past_the_limit_get_413(http):
    assert refused_fields(http.post(ROUTE, content=table_bytes([RHA] * (MAX_BATCH_ROWS + 1), "CSV")), 413) == [""]
    workbook = BytesIO(table_bytes([RHA], "Excel"))
    with zipfile.ZipFile(workbook, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", bytes(140 << 20))
    for route in (ROUTE, "/plant-tests/rha"):
        response = http.post(route, content=workbook.getvalue())
        assert refused_fields(response, 413) == [""]
        assert "unpack" in response.json()["detail"]


def test_plant_tests_read_from_a_table_are_ready_for_a_request(http, model, family):
    plant = generated_plant(family)
    rows = [{"Mix ID": f"0{number}"} | test for number, test in enumerate(plant["plant_tests"])]
    read = http.post(f"/plant-tests/{family}", content=table_bytes(rows, "CSV")).json()
    assert (read["labels"], read["specimen"]) == (["00", "01", "02", "03"], None)
    assert read["notes"]
    mix = model.info.example
    from_table = model.predict(mix, plant_tests=read["plant_tests"], specimen="cube")
    assert from_table.interval == model.predict(mix, **plant).interval
