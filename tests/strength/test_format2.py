"""Models that the second release trained on generated results. Never refit them, nor record their answers again."""

import json
from pathlib import Path

import pytest

import mixstrength
from tests.support import generated_tests, mix_of, plant, six_mixes

FOLDER = Path(__file__).parent / "format-2"


@pytest.fixture(scope="module", params=["anchored/ggbfs", "anchored/rha", "published/ggbfs"], name="folder")
def _folder(request):
    return FOLDER / request.param


@pytest.fixture(scope="module")
def old(folder):
    return mixstrength.load(folder.name, models=folder.parent)


def test_with_portland_cement_it_answers_as_its_own_release_did(old, folder):
    mixes = [json.loads(line) for line in (folder / "answers.jsonl").read_text().splitlines()]
    recorded = [[mix.pop(name) for name in ("strength_mpa", "lower_mpa", "upper_mpa")] for mix in mixes]
    for answer, expected in zip(old.predict_batch(mixes), recorded, strict=True):
        assert [answer.strength_mpa, answer.interval.lower_mpa, answer.interval.upper_mpa] == expected
    assert old.info.format_version == 2
    assert old.info.version == json.loads((folder / "model.json").read_bytes())["version"]


def test_it_says_that_a_rapid_cement_changes_nothing(old):
    mix = mix_of(old, age_days=2 if old.info.recipe == "anchored" else 28)
    rapid = old.predict(mix | {"cement_type": "Type III"})
    assert rapid.strength_mpa == old.predict(mix).strength_mpa
    assert "cement_type" in rapid.model.unused_inputs


def test_it_counts_what_a_blended_cement_holds():
    old = mixstrength.load("ggbfs", models=FOLDER / "anchored")
    portland, blended = (old.predict(mix_of(old, 0.45, 40, cement_type=name)) for name in ("CEM I", "CEM III/B"))
    assert blended.strength_mpa < 0.95 * portland.strength_mpa
    assert "total_replacement_percent" in {warning.field for warning in blended.warnings}


def test_it_still_takes_plant_tests(old):
    mix, tests = mix_of(old), plant(generated_tests(old, six_mixes(old), 0.8))
    assert old.predict(mix, **tests).strength_mpa / old.predict(mix).strength_mpa == pytest.approx(0.8, abs=0.05)
