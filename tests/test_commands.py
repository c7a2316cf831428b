"""The `mixstrength` command, against the library's own answers."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pytest
from click.testing import CliRunner
from mixstrength.app.commands.cli import main

import mixstrength
from mixstrength.strength.families import FAMILIES, RHA
from mixstrength.tables import read_plant_tests
from tests.servers import COMMAND

ROOT = Path(__file__).parents[1]
MIXES = ROOT / "examples/rha_mixes.csv"
TESTS = ROOT / "examples/rha_generated_plant_tests.csv"
MIX = dict(RHA.example)
FIELDS = [f"{name}={value}" for name, value in MIX.items()]
PLANT = {"plant_tests": read_plant_tests(TESTS.read_bytes(), "rha").tests, "specimen": "cylinder"}


@pytest.fixture(scope="module")
def model():
    return mixstrength.load("rha")


def run(*words, status=0, **settings):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False, **settings)
    assert result.exit_code == status, result.output
    return result


def answer(*words):
    return json.loads(run(*words, "--json").stdout)


def strengths(text, **style):
    return [row["predicted_strength_mpa"] for row in csv.DictReader(io.StringIO(text), **style)]


def one_row(**changes):
    mix = MIX | changes
    return f"{','.join(mix)}\n{','.join(map(str, mix.values()))}\n"


@pytest.mark.parametrize("family", FAMILIES)
def test_the_sample_tables_are_answered(family):
    tests = ROOT / f"examples/{family}_generated_plant_tests.csv"
    result = run("predict", family, ROOT / f"examples/{family}_mixes.csv", "--plant-tests", tests)
    assert result.stdout.splitlines()[1].startswith("001,")
    assert all(strengths(result.stdout))
    assert "'Sand (kg/m³)' was read as fine aggregate" in result.stderr
    assert "Predicted 5 of 5 rows." in result.stderr


@pytest.mark.parametrize(
    ("words", "options"), [([], {}), (["--specimen", "cube"], {"specimen": "cube"}), (["--plant-tests", TESTS], PLANT)]
)
def test_predict_agrees_with_the_library(model, words, options):
    (found,) = strengths(run("predict", "rha", "-", *words, input=one_row()).stdout)
    assert float(found) == model.predict(MIX, **options).strength_mpa


def test_a_typed_model_outranks_the_environment():
    published = {"MIXSTRENGTH_MODELS": str(ROOT / "models/published")}
    check = ("check", "rha", *FIELDS, "--target-mean-mpa", 40)
    assert "rha, published" in run(*check, env=published).stdout
    assert "rha, anchored" in run(*check, "--recipe", "anchored", env=published).stdout


def test_a_bad_row_fails_the_command_after_the_rest_are_written(tmp_path):
    table = one_row(water_kg_m3="wet") + one_row().splitlines()[1]
    result = run("predict", "rha", "-", "-o", tmp_path / "out.csv", input=table, status=1)
    assert "line 2: 'water_kg_m3': 'wet' is not a number" in result.stderr
    assert [bool(found) for found in strengths((tmp_path / "out.csv").read_text())] == [False, True]


def test_the_outputs_name_chooses_its_format(tmp_path):
    expected = strengths(run("predict", "rha", MIXES).stdout)
    for name in ("out.XLSX", "out.tsv"):
        assert run("predict", "rha", MIXES, "-o", tmp_path / name).stdout == ""
    assert strengths((tmp_path / "out.tsv").read_text(encoding="utf-8"), delimiter="\t") == expected
    assert [str(cell.value) for cell in openpyxl.load_workbook(tmp_path / "out.XLSX").active["J"][1:]] == [
        text.removesuffix(".0") for text in expected
    ]
    assert strengths(run("predict", "rha", tmp_path / "out.tsv").stdout) == expected


def test_no_input_is_overwritten_and_no_output_is_half_written(tmp_path):
    mixes, tests = (Path(shutil.copy(path, tmp_path)) for path in (MIXES, TESTS))
    (link := tmp_path / "link.csv").symlink_to(mixes)
    for output in (mixes, link, tests):
        assert "is also an input" in run("predict", "rha", mixes, "--plant-tests", tests, "-o", output, status=2).stderr
    run("predict", "rha", mixes, "--column", "Water (kg/m³)=ignore", "-o", tests, status=1)
    assert (mixes.read_bytes(), tests.read_bytes()) == (MIXES.read_bytes(), TESTS.read_bytes())
    assert set(tmp_path.iterdir()) == {mixes, tests, link}


def test_no_plants_table_is_overwritten_or_given_a_double(tmp_path):
    (plants := tmp_path / "plants").mkdir()
    kept = [Path(shutil.copy(TESTS, path)) for path in (plants / "north.csv", plants / "south.csv", tmp_path / "w.csv")]
    (plants / "west.csv").symlink_to(tmp_path / "w.csv")
    for plant, output in (*(("north", path) for path in (*kept, plants / "north.xlsx")), ("west", tmp_path / "w.csv")):
        refused = run("predict", "rha", MIXES, "--plants", plants, "--plant", plant, "-o", output, status=2)
        assert "choose another" in refused.stderr
    assert {path.read_bytes() for path in plants.iterdir()} == {TESTS.read_bytes()}


def test_redirected_input_is_not_overwritten_nor_appended_to(tmp_path):
    mixes = Path(shutil.copy(MIXES, tmp_path))
    with mixes.open("rb") as source, mixes.open("ab") as its_end:
        for words, streams in ((["-", "-o", mixes], {"stdin": source}), ([mixes], {"stdout": its_end})):
            done = subprocess.run([COMMAND, "predict", "rha", *words], stderr=subprocess.PIPE, **streams)
            assert (done.returncode, b"is also an input" in done.stderr) == (2, True)
    assert mixes.read_bytes() == MIXES.read_bytes()


def test_a_short_write_to_an_unbuffered_output_fails_the_command(tmp_path):
    (tmp_path / "mixes.csv").write_text(one_row() + one_row().partition("\n")[2] * 100)
    limited = 'ulimit -f 1 && PYTHONUNBUFFERED=1 "$0" predict rha mixes.csv > out.csv'
    done = subprocess.run(["bash", "-c", limited, COMMAND], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode != 0
    assert "File too large" in done.stderr
    assert "Predicted" not in done.stderr


def test_a_star_stays_a_star_on_windows(monkeypatch, capsys):
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["mixstrength", "*"])
    with pytest.raises(SystemExit):
        main(prog_name="mixstrength")
    assert "No such command '*'" in capsys.readouterr().err


def test_a_model_may_be_pinned(model):
    assert strengths(run("predict", "rha", MIXES, "--model-version", model.info.version).stdout)
    assert model.info.version in run("calibrate", "rha", TESTS, "--model-version", "0", status=1).stderr


def test_calibrate(model):
    expected = model.calibrate(model.read_plant_tests(TESTS.read_bytes()).history)
    assert answer("calibrate", "rha", TESTS) == expected.model_dump()
    assert f"{abs(expected.bias_percent):.1f}%" in run("calibrate", "rha", "--plant-tests", TESTS).stdout


def test_calibrate_points_to_a_suspect_line():
    header, first, *others = TESTS.read_text(encoding="utf-8").splitlines()
    cells = first.split(",")
    cells[8] = cells[8].replace(".", "")
    result = run("calibrate", "rha", "-", input="\n".join([header, *others, ",".join(cells)]))
    assert "Check line 6." in result.stdout
    assert ["(P1)" in line for line in result.stdout.splitlines() if "SUSPECT" in line] == [True]


def test_sweep(model):
    words = ("sweep", "rha", *FIELDS, "--vary", "age_days", "--values", "7,56", "--target-mpa", 35)
    expected = model.sweep(MIX, "age_days", values=[7, 56], target_mpa=35, carbon_factors={"cement": 0.7})
    assert answer(*words, "--carbon-factor", "cement=0.7") == expected.model_dump()
    assert f"{expected.points[1].prediction.strength_mpa:.1f}" in run(*words).stdout


@pytest.mark.parametrize(("name", "content"), [("mix.csv", one_row()), ("mix.json", json.dumps(MIX))])
def test_a_mix_may_be_a_file_with_changes(model, tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8-sig")
    found = answer("check", "rha", tmp_path / name, "age_days=56", "--target-mean-mpa", 40)
    assert found == model.check(MIX | {"age_days": 56}, target_mean_mpa=40).model_dump()


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["predict", "rha", MIXES, "--column", "Water (kg/m³)=ignore"], 1, "rha_mixes.csv: needs these columns"),
        (["predict", "rha", MIXES, "--plant-tests", TESTS, "--specimen", "cube"], 1, "says cylinder"),
        (["predict", "rha", MIXES, "--models", ROOT / "docs"], 1, "model.json cannot be read"),
        (["predict", "rha", MIXES, "-o", "out.pdf"], 2, "must end in"),
        (["calibrate", "rha", "-"], 1, "specimen: is required"),
        (["calibrate", "rha"], 2, "give one table"),
        (["check", "rha", *FIELDS], 2, "give one of"),
        (["check", "rha", *FIELDS, "--target-mean-mpa", 40, "--test-count", 20], 2, "go with a specification"),
        (["check", "rha", *FIELDS, "--target-mean-mpa", "nan"], 1, "finite"),
        (["check", "rha", *FIELDS, "age=7", "--target-mean-mpa", 40], 1, "did you mean age_days"),
        (["check", "rha", *FIELDS, "age_days=7", "--target-mean-mpa", 40], 2, "given twice"),
        (["check", "rha", MIXES, "--target-mean-mpa", 40], 1, "must hold one mix, not 5"),
        (["check", "rha", "missing.csv", "--target-mean-mpa", 40], 1, "missing.csv"),
    ],
)
def test_an_error_is_one_line(words, status, message):
    result = run(*words, status=status, input=one_row(strength_mpa=50))
    assert result.stdout == ""
    assert message in result.stderr.splitlines()[-1]


def test_help_loads_no_heavy_library():
    script = """
import sys
from mixstrength.app.commands.cli import main
for words in ([], *([name] for name in main.commands)):
    main([*words, "--help"], standalone_mode=False)
print(sys.modules.keys() & {"numpy", "pydantic", "polars", "fastapi"})
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", cwd=ROOT, check=True)
    assert done.stdout.splitlines()[-1] == "set()"


def test_a_named_plant_is_its_table(tmp_path):
    shutil.copy(TESTS, tmp_path / "north.csv")
    named = run("predict", "rha", MIXES, "--plants", tmp_path, "--plant", "north")
    assert named.stdout == run("predict", "rha", MIXES, "--plant-tests", TESTS).stdout
    assert "needs --plants" in run("calibrate", "rha", "--plant", "north", status=2).stderr
    assert "needs --plant," in run("predict", "rha", MIXES, "--plants", tmp_path, status=2).stderr


def test_a_cement_type_and_an_id_may_be_given_as_fields(model):
    found = answer("check", "rha", *FIELDS, "cement_type=CEM II/A-LL 42.5", "id=007", "--target-mean-mpa", 40)
    assert found == model.check(MIX | {"cement_type": "CEM II/A-LL 42.5", "id": "007"}, target_mean_mpa=40).model_dump()
