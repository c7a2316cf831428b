import json
import shutil
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
import xgboost
from hypothesis import given
from hypothesis import strategies as st

import mixstrength
from mixstrength import ModelFileError
from mixstrength.concrete.maturity import Maturity
from mixstrength.strength import law, modelfile
from mixstrength.strength.trees import Trees
from tests.support import quick

SHIPPED = Path(__file__).parents[2] / "models"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "anchored" / "rha", tmp_path / "rha")


def edit(path, change):
    content = json.loads(path.read_text(encoding="utf-8"))
    change(content)
    path.write_text(json.dumps(content), encoding="utf-8")


def trees_file(folder):
    return min(folder.glob("xgboost-*.json"))


DAMAGE = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:500]),
    "other JSON": lambda path: path.write_text("[1]"),
    "one digit": lambda path: path.write_bytes(path.read_bytes().replace(b"7", b"8", 9)),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("file", [lambda folder: folder / "model.json", trees_file])
def test_a_damaged_file_is_named(folder, file, damage):
    path = file(folder)
    DAMAGE[damage](path)
    with pytest.raises(ModelFileError) as refusal:
        mixstrength.load("rha", models=folder.parent)
    assert str(path) in str(refusal.value)


def test_a_newer_format_says_to_upgrade(folder):
    edit(folder / "model.json", lambda content: content.update(format_version=99))
    with pytest.raises(ModelFileError, match=r"model\.json has format version 99.*upgrade"):
        mixstrength.load("rha", models=folder.parent)


def test_a_model_survives_a_checkout_that_changes_line_endings(folder, rha):
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert mixstrength.load("rha", models=folder.parent).info.version == rha.info.version


def test_check_predictions_are_verified(folder):
    stored = modelfile.read(folder)[1]
    wrong = stored.checks[0].model_copy(update={"strength_mpa": stored.checks[0].strength_mpa + 0.1})
    modelfile.write(folder, stored.model_copy(update={"checks": [wrong]}), "")
    with pytest.raises(ModelFileError, match="check predictions"):
        mixstrength.load("rha", models=folder.parent)


def test_the_other_familys_model_is_refused(folder):
    folder.rename(folder.with_name("ggbfs"))
    with pytest.raises(ModelFileError, match="holds a rha model"):
        mixstrength.load("ggbfs", models=folder.parent)


@pytest.mark.parametrize("renames", range(4))
def test_an_interrupted_write_leaves_the_old_model_or_the_new(folder, rha, monkeypatch, renames):
    new = modelfile.read(SHIPPED / "published" / "rha")[1]
    new_version = new.files()[0]
    rename, done = Path.replace, []

    def interrupted(source, target):
        if len(done) == renames:
            raise KeyboardInterrupt
        done.append(rename(source, target))

    monkeypatch.setattr(Path, "replace", interrupted)
    try:
        modelfile.write(folder, new, "card")
    except KeyboardInterrupt:
        assert renames < 3
    replaced = folder / "model.json" in done
    assert mixstrength.load("rha", models=folder.parent).info.version == (new_version if replaced else rha.info.version)


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*/*/xgboost-*.json")), ids=lambda path: path.parts[-3])
def test_xgboost_itself_opens_the_shipped_trees_and_agrees(path):
    booster = xgboost.Booster(model_file=path)
    x = np.random.default_rng(0).random((3000, booster.num_features())) ** 4 * 1300
    ours = Trees(json.loads(path.read_bytes())).predict(x)
    assert ours == pytest.approx(booster.inplace_predict(x, validate_features=False), rel=1e-5, abs=1e-5)


@quick
@given(seed=st.integers(0, 1000), depth=st.integers(1, 10), rounds=st.integers(1, 20), constant=st.booleans())
def test_any_booster_is_evaluated_as_xgboost_does_even_on_its_thresholds(seed, depth, rounds, constant):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 30, (300, 4)) / 7
    y = np.ones(300) if constant else np.sin(x[:, 0] * x[:, 1]) + rng.normal(size=300)
    booster = xgboost.train({"max_depth": depth, "nthread": 1}, xgboost.DMatrix(x, y, nthread=1), rounds)
    x = np.vstack([x, rng.normal(2, 5, (50, 4))])
    trees = Trees(json.loads(booster.save_raw("json")))
    for inputs in (x[-9:], x, np.where(rng.random(4) < 0.5, x[0], x)):  # the last has constant columns
        assert trees.predict(inputs) == pytest.approx(booster.inplace_predict(inputs), abs=1e-5)


def test_a_model_keeps_its_answers_when_the_codes_constants_change(folder, rha, monkeypatch):
    mix = rha.info.example | {"age_days": 2, "curing_temperature_c": 8, "cement_type": "CEM III/A"}
    before = rha.predict(mix).strength_mpa
    monkeypatch.setattr(law, "TYPICAL_PERCENTS", law.TYPICAL_PERCENTS / 2)
    assert mixstrength.load("rha", models=folder.parent).predict(mix).strength_mpa == before
    stored = json.loads((folder / "model.json").read_bytes())["parameters"]["curve"]["law"]
    assert set(stored["maturity"]) == {field.name for field in fields(Maturity)}
