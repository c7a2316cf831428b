"""Models that the first release trained on generated results. Never refit them, nor record their answers again."""

import json
from pathlib import Path

import pytest

import mixstrength
from mixstrength import InvalidInputError
from tests.support import generated_tests, mix_of, plant, six_mixes

FOLDER = Path(__file__).parent / "format-1"


@pytest.fixture(
    scope="module", params=["anchored/ggbfs", "anchored/rha", "published/ggbfs", "published/rha"], name="folder"
)
def _folder(request):
    return FOLDER / request.param


@pytest.fixture(scope="module")
def old(folder):
    return mixstrength.load(folder.name, models=folder.parent)


@pytest.mark.parametrize(("family", "strength_mpa"), [("ggbfs", 38.3), ("rha", 52.0)])
def test_the_earliest_models_still_open(family, strength_mpa):
    """The true strength of the example, in the results that they were trained on, is given here."""
    model = mixstrength.load(family, models=FOLDER / "first")
    assert model.predict(model.info.example).strength_mpa == pytest.approx(strength_mpa, rel=0.08)


def test_it_gives_the_strengths_that_its_own_release_gave(old, folder):
    mixes = [json.loads(line) for line in (folder / "answers.jsonl").read_text().splitlines()]
    recorded = [mix.pop("strength_mpa") for mix in mixes]
    assert [answer.strength_mpa for answer in old.predict_batch(mixes)] == pytest.approx(recorded, abs=0.011)
    assert (old.info.format_version, old.info.recipe) == (1, folder.parent.name)
    assert old.info.version == json.loads((folder / "model.json").read_bytes())["version"]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"fly_ash_percent": 20}, "material_not_in_model"),
        ({"limestone_percent": 5}, "material_not_in_model"),
        ({"ggbfs_percent": 10, "rha_percent": 10}, "material_not_in_model"),
        ({"cement_type": "CEM III/A"}, "material_not_in_model"),
        ({"air_percent": 6}, "not_in_model"),
    ],
)
def test_it_refuses_what_it_never_saw(old, change, code):
    with pytest.raises(InvalidInputError) as refusal:
        old.predict(mix_of(old) | change)
    assert [error.code for error in refusal.value.errors] == [code]


def test_it_says_that_the_cements_class_changes_nothing(old):
    assert "cement_strength_class" in old.info.unused_inputs
    assert old.predict(mix_of(old, cement_strength_class=52.5)).strength_mpa == old.predict(mix_of(old)).strength_mpa


def test_it_still_takes_plant_tests(old):
    tests = plant(generated_tests(old, six_mixes(old), 0.8))
    for age_days in (28, 7) if "age_days" in old.info.sweep_fields else (28,):
        mix = mix_of(old, age_days=age_days)
        assert old.predict(mix, **tests).strength_mpa / old.predict(mix).strength_mpa == pytest.approx(0.8, abs=0.05)
