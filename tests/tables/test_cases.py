"""Small files of the kinds that plants keep, through the library, the command and HTTP. Their numbers are made up."""

import io
import json
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from mixstrength.app.commands.cli import main

from mixstrength import InvalidInputError
from tests.tables.support import STRENGTH, records

CASES = Path(__file__).with_name("cases")


def mix(cement, slag, water, sand, stone, **others):
    names = ("cement", "ggbfs", "water", "fine_aggregate", "coarse_aggregate")
    return {
        f"{name}_kg_m3": mass for name, mass in zip(names, (cement, slag, water, sand, stone), strict=True)
    } | others


A, B, C = mix(266, 114, 171, 782, 1040), mix(190, 190, 171, 777, 1040), mix(380, 0, 171, 790, 1040)
P = mix(280, 120, 170, 780, 1040)
RUSSIAN = dict(
    zip(
        [*(f"{name} (кг/м³)" for name in ("Цемент", "Шлак", "Вода", "Песок", "Щебень")), "Возраст (дней)"],
        [*P, "age_days"],
        strict=True,
    )
)
# What each file is asked about, with the answer.
ANSWERS = {
    "merged_ambient_temp.xlsx": {"Ambient temp (°C)": "curing_temperature_c"},
    "german.csv": {"Fließmittel": "superplasticizer_kg_m3", "Lagerung": "curing_temperature_c"},
    "fibre_ppf_and_strength_output.csv": {"PPF": "other_material"},
    "russian_headers.csv": RUSSIAN,
    "time_column.csv": {"Time": "age_days"},
    "admixture.xlsx": {"Admixture (kg/m³)": "superplasticizer_kg_m3"},
}
# Each row's mix, or words from its error.
MIXES = {
    "two_row_header_age.xlsx": [A | {"age_days": 3}, A | {"age_days": 1}],
    "merged_ambient_temp.xlsx": [A | {"age_days": 3, "curing_temperature_c": 5}],
    "hours_above.csv": [A | {"age_days": 1}],
    "unit_in_number_format.xlsx": [P | {"age_days": 1}, P | {"age_days": 3}],
    "german.csv": [A | {"superplasticizer_kg_m3": 1.9, "age_days": age, "curing_temperature_c": 5} for age in (2, 3)],
    "air_range.csv": ["'5-7' is not a number", "'6±1.5' is not a number", *[A | {"air_percent": 6}] * 2],
    "air_entrainer_ae.csv": [P, "needs an air content"],
    "fibre_ppf_and_strength_output.csv": [P, "'PPF': the model does not cover this material"],
    "formula_placeholder_zero.xlsx": ["open the file in a spreadsheet and save it", P],
    "two_blocks.csv": [A, B, mix(252, 168, 160, 760, 1050, superplasticizer_kg_m3=3)],
    "workability_average.csv": [A, B, C],
    "short_date.xlsx": [P],
    "cellunits.csv": [A | {"age_days": 7}, B],
    "superplastic_header.csv": [P | {"superplasticizer_kg_m3": 3.5}],
    "transposed.csv": [A, C],
    "mixes.ods": [A | {"age_days": 7}],
    "plain_concrete_no_slag_column.csv": [mix(380, 0, 175, 770, 1040, superplasticizer_kg_m3=4)],
    "russian_headers.csv": [P],
}
CUBES = [31.5, 47.2, 39, 57.1, 33.8, 56.4, 43.1, 68.9, 46.6, 63.5, 29.4, 48]
# The ages, the strengths and the specimen.
TESTS = {
    "time_column.csv": ([1, 3, 5, 28] * 2, [9, 21, 27, 46, 6, 16, 22, 43], None),
    "cast_tested_dates.csv": ([7, 7], [31, 27], "cube"),
    "avg_partial.csv": ([28] * 3, [45.5, 25.5, 27], None),
    "typo_behind_an_average.xlsx": ([7, 28, 7, 28, 28, *[7, 28] * 4], [*CUBES[:4], 5.71, *CUBES[4:]], "cube"),
    "specimens_under_a_merged_age.xlsx": ([7, 28] * 6, CUBES, "cube"),
    "a_sheet_a_month.xlsx": ([7, 28] * 6, CUBES, "cube"),
    "min_max_rows.csv": ([28] * 3, [45, 40, 50], "cylinder"),
    "group_cube.xlsx": ([7, 28] * 2, [39, 56, 34, 57], "cube"),
    "specimens_a_b_c.xlsx": ([7, 28] * 6, CUBES, "cube"),
    "ages_under_a_group.xlsx": ([7, 28] * 6, CUBES, "cube"),
    "merged_mix_over_ages.xlsx": ([7, 28] * 2, [29, 44, 25, 41], None),
    "footnote_tests.csv": ([28], [45], "cylinder"),
    "pending.xlsx": (([7, 28] * 6)[:-1], CUBES[:-1], "cube"),
    "admixture.xlsx": ([7, 28] * 6, CUBES, "cube"),
    "strength_header_mentions_curing.csv": ([28], [55], "cube"),
    "fibre_ppf_and_strength_output.csv": ([28], [45], None),
}


def answers(name):
    return [f"{header}={field}" for header, field in ANSWERS.get(name, {}).items()]


def command(word, name, *options):
    columns = [part for answer in answers(name) for part in ("--column", answer)]
    return CliRunner().invoke(main, [word, "ggbfs", str(CASES / name), *columns, *options], catch_exceptions=False)


@pytest.mark.parametrize("name", MIXES)
def test_mixes(slag, http, name):
    content = (CASES / name).read_bytes()
    answered = slag.predict_file(content, columns=ANSWERS.get(name), output="csv").content
    for row, expected in zip(records(answered), MIXES[name], strict=True):
        if isinstance(expected, str):
            assert (expected in row["error"], row[STRENGTH]) == (True, "")
        else:
            assert float(row[STRENGTH].replace(",", ".")) == slag.predict(expected).strength_mpa
    query = {"column": answers(name), "format": "csv"}
    assert http.post("/predict/ggbfs/batch", params=query, content=content).content == answered
    assert records(command("predict", name).stdout_bytes) == records(answered)


@pytest.mark.parametrize("name", TESTS)
def test_plant_tests(slag, http, name):
    content = (CASES / name).read_bytes()
    plant = slag.read_plant_tests(content, columns=ANSWERS.get(name))
    assert ([test["age_days"] for test in plant.tests], plant.strength_mpa.tolist(), plant.specimen) == TESTS[name]
    read = http.post("/plant-tests/ggbfs", params={"column": answers(name)}, content=content).json()
    assert (read["plant_tests"], read["notes"]) == (plant.tests, plant.notes)
    specimen = plant.specimen or "cube"
    printed = json.loads(command("calibrate", name, "--specimen", specimen, "--json").stdout)
    assert printed == slag.calibrate(plant.history, specimen=specimen).model_dump(mode="json")


@pytest.mark.parametrize("name", ANSWERS)
def test_what_is_in_doubt_is_asked_everywhere_alike(slag, http, name):
    content = (CASES / name).read_bytes()
    with pytest.raises(InvalidInputError) as refusal:
        slag.predict_file(content)
    question = refusal.value.details["table"]
    asked = {column["key"]: column["choices"] for column in question["columns"] if column["question"]}
    assert asked.keys() == ANSWERS[name].keys()
    assert all(field in asked[header] for header, field in ANSWERS[name].items())
    assert http.post("/predict/ggbfs/batch", content=content).json()["table"] == question
    printed = CliRunner().invoke(main, ["predict", "ggbfs", str(CASES / name)])
    assert (printed.exit_code, printed.stdout) == (1, "")
    assert all(word in printed.stderr for word in (*asked, "--column"))


def test_a_form_answers_for_both_of_its_tables(slag, http):
    mixes, tests = (CASES / "german.csv").read_bytes(), (CASES / "a_sheet_a_month.xlsx").read_bytes()
    form = {"column": answers("german.csv"), "sheet": "Feb", "plant_tests_column": "7 day cube=ignore"}
    answered = http.post("/predict/ggbfs/batch", files={"file": mixes, "plant_tests": tests}, data=form).content
    plant = slag.read_plant_tests(tests, sheet="Feb", columns={"7 day cube": "ignore"})
    assert plant.strength_mpa.tolist() == CUBES[5::2]
    assert answered == slag.predict_file(mixes, columns=ANSWERS["german.csv"], plant_tests=plant.history).content
    options = ["--plant-tests", str(CASES / "a_sheet_a_month.xlsx"), "--sheet", "Feb"]
    printed = command("predict", "german.csv", *options, "--plant-tests-column", "7 day cube=ignore")
    assert records(printed.stdout_bytes) == records(answered)
    doubtful = {"file": tests, "plant_tests": (CASES / "time_column.csv").read_bytes()}
    problem = http.post("/predict/ggbfs/batch", files=doubtful).json()
    assert problem["errors"][0]["field"] == "plant_tests.table"
    assert [column["key"] for column in problem["table"]["columns"] if column["question"]] == ["Time"]


@pytest.mark.parametrize(("name", "count"), [("one_cell_with_a_unit.csv", 200), ("styled_XFD.xlsx", 1000)])
def test_one_odd_cell_costs_nothing(predicted, name, count):
    result = predicted((CASES / name).read_bytes())
    assert (result.row_count, result.refused_count) == (count, 0)


def test_the_built_in_short_date_comes_back(predicted):
    sheet = openpyxl.load_workbook(io.BytesIO(predicted((CASES / "short_date.xlsx").read_bytes()).content)).active
    assert sheet["A2"]._style.numFmtId == 14


def test_a_typo_behind_an_average_is_a_suspect_with_its_id_and_line(slag):
    plant = slag.read_plant_tests((CASES / "typo_behind_an_average.xlsx").read_bytes())
    assert plant.notes[0].startswith("Warning: 5.71 MPa in line 3")
    (suspect,) = (each for each in slag.predict(A, plant_tests=plant.history).warnings if each.value == 5.71)
    assert "id C35, line 3" in suspect.message


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods", "csv"])
def test_a_register_with_formulas_as_libreoffice_saves_it(slag, suffix):
    content = CASES.with_name("saved").joinpath(f"register.{suffix}").read_bytes()
    plant = slag.read_plant_tests(content, columns={"Cast": "cast_on:dmy"})
    names = ("id", "cast_on", "cement_kg_m3", "ggbfs_kg_m3", "coarse_aggregate_kg_m3", "age_days", "strength_mpa")
    assert [tuple(map(test.get, names)) for test in plant.tests] == [
        ("007", "2026-03-02", 266, 114, 1040, 1, 10),
        ("007", "2026-03-02", 266, 114, 1040, 28, 47),
        ("012", "2026-03-03", 200, 200, 1040, 1, 7),
    ]
    assert {each.line for each in plant.left_out} - {None} == {1, 8, 10, 12}
    sheet = openpyxl.load_workbook(io.BytesIO(slag.predict_file(content, output="xlsx").content))[
        "Cubes" if suffix != "csv" else "Predictions"
    ]
    assert (sheet["N4"].value, sheet["N6"].value) == (STRENGTH, slag.predict(A).strength_mpa)
    assert sheet["A12"].value.startswith("Checked by")
    assert sheet["E5"].value == (266 if suffix == "csv" else "=C5*(1-D5)")
