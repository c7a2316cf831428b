"""A plant's own results, through the commands. The numbers in plant-cases/ are made up."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from mixstrength.app.commands.cli import main

CASES = Path(__file__).with_name("plant-cases")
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
def test_a_typo_is_named_and_changes_nothing(saved, typed):
    mistyped = saved(CUBES.replace("57.1", typed))
    without = saved("".join(line for line in CUBES.splitlines(keepends=True) if "57.1" not in line), "without.tsv")
    (suspect,) = answer("calibrate", "ggbfs", mistyped)["suspects"]
    assert (suspect["id"], suspect["line"], suspect["strength_mpa"]) == ("C35", 5, float(typed))
    assert f"SUSPECT: {typed} MPa (C35)" in run("calibrate", "ggbfs", mistyped)
    one, other = (
        answer("check", "ggbfs", CASES / "mix.json", "--plant-tests", table, "--target-mean-mpa", 50)["prediction"]
        for table in (mistyped, without)
    )
    assert one["strength_mpa"] == pytest.approx(other["strength_mpa"], abs=0.2)


def test_the_table_as_it_was_meant_has_no_suspect():
    assert answer("calibrate", "ggbfs", CASES / "twelve_cubes.tsv")["suspects"] == []


def test_plan_names_rows_of_a_table_or_makes_mixes_about_one():
    chosen = answer("plan", "ggbfs", CASES / "twelve_cubes.tsv", "--count", 3)["positions"]
    shown = run("plan", "ggbfs", CASES / "twelve_cubes.tsv", "--count", 3)
    assert [f"line {position + 2}" in shown for position in chosen] == [True] * 3
    about = answer("plan", "ggbfs", CASES / "mix.json", "--plant-tests", CASES / "twelve_cubes.tsv")
    assert (about["positions"], len(about["mixes"])) == (None, 5)
