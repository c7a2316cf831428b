"""Files that are easy to misread or to damage, through the command, HTTP and the library. Their numbers are made up."""

import io
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from mixstrength.app.commands.cli import main

import mixstrength
from mixstrength import InvalidInputError
from tests.tables.support import STRENGTH, records
from tests.tables.test_cases import mix

CASES = Path(__file__).with_name("cases")
A, B = mix(260, 90, 170, 800, 1040), mix(300, 100, 165, 770, 1040)
PAIR = [mix(266, 114, 171, 782, 1040), mix(300, 100, 170, 770, 1040)]
BOTH, AT_7_DAYS = dict(enumerate(PAIR)), dict(enumerate([A | {"age_days": 7}] * 2))
BY_PLACE = {"#12": "cement_kg_m3", "#13": "water_kg_m3", "#14": "coarse_aggregate_kg_m3", "#15": "fine_aggregate_kg_m3"}
ANSWERS = {
    "sources_as_header.xlsx": {"#title-grade": "specification:cube"},
    "rows_of_text.csv": {"#title-material": "ignore"},
    "first_row_as_header.csv": BY_PLACE | {"*": "ignore"},
}
# By row, its mix or words from its error.
MIXES = {
    **dict.fromkeys(("superscript_age.csv", "superscript_run.xlsx", "struck_run.xlsx"), AT_7_DAYS),
    **dict.fromkeys(("hidden_sheet.xlsm", "prefixed_markup.xlsx", "unused_columns_hidden.xlsx", "filtered.xlsx"), BOTH),
    "blended_cement_words.csv": {
        row: A | {"age_days": 3, "cement_type": name} for row, name in enumerate(("OPC 53", "PSC", "PPC", "PSC"))
    },
    "rows_of_text.csv": {59: "line 61: ", 60: "line 62: ", 61: mix(223, 222, 159, 754, 1040, age_days=56)},
    "windows_1252.csv": {0: "'?' is not a number", 1: mix(208, 138, 165, 827, 1040, age_days=56)},
    "microsilica.csv": {0: B, 1: mix(300, 100, 165, 745, 1040, silica_fume_kg_m3=25)},
    "first_row_as_header.csv": {
        0: mix(480, 0, 180, 780, 930, age_days=16 / 24),
        1: mix(370, 0, 190, 790, 1000),
        2: mix(320, 0, 190, 820, 1010),
        3: mix(280, 0, 190, 845, 1020),
    },
    "padded_csv.xlsx": {0: mix(360, 0, 172, 800, 1030), 3: mix(200, 160, 172, 788, 1030)},
}
# The first tests' ages and strengths, and the specimen.
TESTS = {
    "superscript_header.csv": ([(7, 29.4), (28, 43.1), (7, 36.2), (28, 52.5)], None),
    "specimen_other_language.csv": ([(28, 45), (28, 54.1)], "cube"),
    "strength_unit_sq.csv": ([(7, 26), (28, 47.5), (7, 32.1), (28, 57)], None),
    "age_per_specimen.csv": ([(7, 29), (14, 36.4), (28, 43.8), (3, 24.5), (28, 52.55)], None),
    "day_3_not_offered.csv": ([(3, 19), (7, 27), (3, 24), (7, 33)], None),
    "sources_as_header.xlsx": ([(7, 25.333333), (28, 37.5)], "cube"),
}
# The command that meets the refusal, and words from it.
REFUSALS = {
    "specified_as_measured.csv": ("calibrate", "only round grades"),
    "title_in_spanish.csv": ("predict", "#title-age=age_days"),
    "title_in_months.csv": ("predict", "#title-age=age_days"),
    "title_with_rubber.csv": ("predict", "#title-material=other_material"),
    "note_of_accelerated_curing.csv": ("predict", "#title-temperature=curing_temperature_c"),
    "html_named_xls.xls": ("predict", "is a web page"),
}


@pytest.fixture(scope="module")
def client(server_url):
    with mixstrength.Client(server_url) as client:
        yield client


def command(word, path, *options):
    columns = [f"--column={key}={field}" for key, field in ANSWERS.get(path.name, {}).items()]
    return CliRunner().invoke(main, [word, "ggbfs", *map(str, (path, *columns, *options))], catch_exceptions=False)


def cells(content):
    book = openpyxl.load_workbook(io.BytesIO(content))
    return {
        (sheet.title, sheet.sheet_state, cell.coordinate, cell.value)
        for sheet in book
        for row in sheet
        for cell in row
        if cell.value is not None
    }


@pytest.mark.parametrize("name", MIXES)
def test_mixes(slag, client, name):
    content, how = (CASES / name).read_bytes(), {"columns": ANSWERS.get(name), "output": "csv"}
    answered = slag.predict_file(content, **how).content
    rows = records(answered)
    for row, expected in MIXES[name].items():
        if isinstance(expected, str):
            assert (expected in rows[row]["error"], rows[row][STRENGTH]) == (True, "")
        else:
            assert float(rows[row][STRENGTH]) == slag.predict(expected).strength_mpa
    assert client.predict_file("ggbfs", content, **how).content == answered
    assert command("predict", CASES / name).stdout_bytes == answered


@pytest.mark.parametrize("sheet", [None, "Mixes"])
@pytest.mark.parametrize("name", ["hidden_sheet.xlsm", "prefixed_markup.xlsx"])
def test_workbooks_come_back_whole(slag, client, tmp_path, name, sheet):
    content = (CASES / name).read_bytes()
    answered = slag.predict_file(content, sheet=sheet).content
    assert {("Prices", "hidden", "B1", 0.12), ("Mixes", "visible", "G2", "=B2+C2")} < cells(content) < cells(answered)
    command("predict", CASES / name, "-o", tmp_path / "answered.xlsx", *(["--sheet", sheet] if sheet else []))
    assert (tmp_path / "answered.xlsx").read_bytes() == answered
    assert client.predict_file("ggbfs", content, sheet=sheet).content == answered


def test_a_workbook_as_csv_gains_no_empty_rows_or_columns(predicted):
    lines = predicted((CASES / "padded_csv.xlsx").read_bytes(), output="csv").content.decode().splitlines()
    assert (len(lines), all(lines[0].split(","))) == (5, True)


@pytest.mark.parametrize("name", TESTS)
def test_plant_tests(slag, client, name):
    content, (expected, specimen) = (CASES / name).read_bytes(), TESTS[name]
    read = slag.read_plant_tests(content, columns=ANSWERS.get(name))
    assert [(test["age_days"], test["strength_mpa"]) for test in read.tests][: len(expected)] == expected
    assert read.specimen == specimen
    assert client.read_plant_tests("ggbfs", content, columns=ANSWERS.get(name)).plant_tests == read.tests
    word = "calibrate" if read.history.weighed.all() else "monitor"
    printed = json.loads(command(word, CASES / name, "--specimen", "cube", "--json").stdout)
    assert printed == getattr(slag, word)(read.history, specimen="cube").model_dump(mode="json")


@pytest.mark.parametrize("name", REFUSALS)
def test_refusals(slag, client, name):
    content, (word, reason) = (CASES / name).read_bytes(), REFUSALS[name]
    method = "predict_file" if word == "predict" else "read_plant_tests"
    with pytest.raises(InvalidInputError, match=reason):
        getattr(slag, method)(content)
    with pytest.raises(InvalidInputError, match=reason):
        getattr(client, method)("ggbfs", content)
    printed = command(word, CASES / name)
    assert (printed.exit_code, reason in printed.stderr) == (1, True)


def test_the_encoding_is_for_every_table_of_a_request(slag, client, tmp_path):
    frame = pd.DataFrame(PAIR).assign(id=["Плита", "Стена"])
    (tmp_path / "mixes.csv").write_bytes(mixes := frame.to_csv(index=False).encode("cp1251"))
    (tmp_path / "tests.csv").write_bytes(tests := frame.assign(strength_mpa=50).to_csv(index=False).encode("cp1251"))
    how = {"encoding": "cp1251", "specimen": "cube"}
    read = slag.read_plant_tests(tests, encoding="cp1251")
    answered = slag.predict_file(mixes, plant_tests=read.history, **how).content
    assert [row["id"] for row in records(answered)] == [test["id"] for test in read.tests] == ["Плита", "Стена"]
    assert client.read_plant_tests("ggbfs", tests, encoding="cp1251").plant_tests == read.tests
    assert client.predict_file("ggbfs", mixes, plant_tests=tests, **how).content == answered
    options = ["--plant-tests", tmp_path / "tests.csv", "--specimen", "cube", "--encoding", "cp1251"]
    assert command("predict", tmp_path / "mixes.csv", *options).stdout_bytes == answered


@pytest.mark.parametrize("make", [pd.DataFrame, list])
def test_mix_designs_come_with_a_table_of_codes(slag, client, make):
    designs = make([each | {"mix_code": code} for each, code in zip(PAIR, ("C25", "C30"), strict=True)])
    frame = pd.DataFrame({"Mix code": ["C30", "C25", "C99"], "Age (days)": [7, 28, 28]})
    answered = slag.predict_table(frame, mix_designs=designs)
    expected = [slag.predict(each).strength_mpa for each in (PAIR[1] | {"age_days": 7}, PAIR[0])]
    assert (answered[STRENGTH].dropna().tolist(), "C99 has no design" in answered["error"][2]) == (expected, True)
    assert answered["warnings"].isna().all()
    served = client.predict_table("ggbfs", frame, mix_designs=designs, model_version=slag.info.version)
    assert served[STRENGTH].equals(answered[STRENGTH])
    with pytest.raises(mixstrength.MixstrengthError, match="version"):
        client.predict_table("ggbfs", frame, mix_designs=designs, model_version="another")
