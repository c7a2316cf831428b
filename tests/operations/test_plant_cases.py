"""A plant's own results, through the commands. The numbers in plant-cases/ are made up."""

import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from mixstrength.app.commands.cli import main

CASES = Path(__file__).with_name("plant-cases")
PRODUCTION = CASES.with_name("production-cases")
CUBES = (CASES / "twelve_cubes.tsv").read_text(encoding="utf-8")


def run(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def answer(*words):
    return json.loads(run(*words, "--json"))


@pytest.fixture
def saved(tmp_path):
    def save(text, name="tests.tsv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize("family", ["ggbfs", "rha"])
@pytest.mark.parametrize(("table", "within_mpa"), [("own_failures.csv", 2), ("own_failures_30.csv", 0.5)])
def test_a_mix_that_failed_its_own_tests_is_unlikely(family, table, within_mpa):
    check = answer("check", family, CASES / "mix.json", "--plant-tests", CASES / table, "--strength-class", "C25/30")
    assert (check["verdict"], check["prediction"]["strength_mpa"]) == ("unlikely", pytest.approx(25, abs=within_mpa))


@pytest.mark.parametrize("family", ["ggbfs", "rha"])
def test_steam_cured_results_mostly_teach_the_response_to_heat(family):
    tests = ("--plant-tests", CASES / "steam_tests.csv", "--specimen", "cylinder")
    check = answer("check", family, CASES / "mix70.json", *tests, "--target-mean-mpa", 50)
    assert check["prediction"]["strength_mpa"] < 50
    assert check["verdict"] != "likely"


@pytest.mark.parametrize("typed", ["97.1", "87.1", "37.1"])
def test_a_typo_is_named_and_changes_little(saved, typed):
    mistyped = saved(CUBES.replace("57.1", typed))
    without = saved("".join(line for line in CUBES.splitlines(keepends=True) if "57.1" not in line), "without.tsv")
    (suspect,) = answer("calibrate", "ggbfs", mistyped)["suspects"]
    assert (suspect["id"], suspect["line"], suspect["strength_mpa"]) == ("C35", 5, float(typed))
    assert f"SUSPECT: {typed} MPa (C35)" in run("calibrate", "ggbfs", mistyped)
    one, other = (
        answer("check", "ggbfs", CASES / "mix.json", "--plant-tests", table, "--target-mean-mpa", 50)["prediction"]
        for table in (mistyped, without)
    )
    assert one["strength_mpa"] == pytest.approx(other["strength_mpa"], rel=0.01)


def test_the_table_as_it_was_meant_has_no_suspect():
    assert answer("calibrate", "ggbfs", CASES / "twelve_cubes.tsv")["suspects"] == []


def test_plan_names_rows_of_a_table_or_makes_mixes_about_one():
    chosen = answer("plan", "ggbfs", CASES / "twelve_cubes.tsv", "--count", 3)["positions"]
    shown = run("plan", "ggbfs", CASES / "twelve_cubes.tsv", "--count", 3)
    assert [f"line {position + 2}" in shown for position in chosen] == [True] * 3
    about = answer("plan", "ggbfs", CASES / "mix.json", "--plant-tests", CASES / "twelve_cubes.tsv")
    assert (about["positions"], len(about["mixes"])) == (None, 5)


def test_a_failing_batch_is_forecast_to_fail_and_only_its_row_is_warned():
    register = PRODUCTION / "results_by_code.csv"
    options = "--plant-tests", register, "--mix-designs", PRODUCTION / "designs.csv", "--specimen", "cube"
    rows = csv.DictReader(run("predict", "ggbfs", register, *options).splitlines())
    (warned,) = (row for row in rows if "suspect_plant_test" in row["warnings"])
    assert (warned["Ticket"], float(warned["predicted_strength_mpa"])) == ("27345", pytest.approx(35.4, abs=1.5))
    assert float(warned["lower_mpa"]) < 35.4 < float(warned["upper_mpa"])


def test_a_register_is_summed_up_by_design_with_its_suspect_first():
    shown = run("calibrate", "ggbfs", PRODUCTION / "results_by_code.csv", "--mix-designs", PRODUCTION / "designs.csv")
    assert shown.startswith("SUSPECT: 23 MPa (batch 27345, C35-STD, 2026-12-21) at 7 days")
    assert "Mixes: 15." in shown
    assert "% on 2026-07-01." in shown
    assert [len(line.split()) for line in shown.splitlines() if line.startswith("C")] == [9] * 30


def test_two_mixes_3_kg_apart_that_disagree_are_a_shift_or_else_scatter_and_never_a_slope(saved):
    dated = CASES / "trimmed_3_kg.csv"
    undated = saved("\n".join(line.split(",", 1)[1] for line in dated.read_text().splitlines()), "undated.csv")
    weights = {"ggbfs_kg_m3": 114, "water_kg_m3": 171, "fine_aggregate_kg_m3": 782, "coarse_aggregate_kg_m3": 1040}
    leaner = saved(json.dumps(weights | {"cement_kg_m3": 253}), "mix.json")
    (shift,) = answer("calibrate", "ggbfs", dated)["shifts"]
    assert shift["change_percent"] == pytest.approx(20, abs=1.5)
    with_dates, without = (
        answer("check", "ggbfs", leaner, "--plant-tests", table, "--target-mean-mpa", 50) for table in (dated, undated)
    )
    assert (with_dates["verdict"], without["verdict"]) == ("unlikely", "unlikely")
    assert with_dates["prediction"]["strength_mpa"] == pytest.approx(40, abs=1)
    assert without["prediction"]["interval"]["lower_mpa"] < 34 < 41 < without["prediction"]["interval"]["upper_mpa"]
