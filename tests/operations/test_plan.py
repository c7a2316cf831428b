import numpy as np
import pytest

from mixstrength import InvalidInputError
from tests.strength.generated_plants import GeneratedPlant, generated_mixes
from tests.support import generated_tests, mix_of, plant


def test_it_chooses_what_is_least_known_and_each_test_lowers_the_doubt(model):
    known = [mix_of(model, ratio, 10) for ratio in (0.5, 0.52, 0.54)]
    mixes = [mix | {"id": f"M{number}"} for number, mix in enumerate([*known, mix_of(model, 0.35, 25)])]
    plan = model.plan(mixes, count=2, **plant(generated_tests(model, known * 3)))
    assert (plan.positions[0], plan.mixes[0].prediction.id, len(set(plan.positions))) == (3, "M3", 2)
    assert plan.doubt_percent > plan.mixes[0].doubt_after_percent >= plan.mixes[1].doubt_after_percent > 0


def test_about_a_reference_it_proposes_distinct_mixes_that_predict_takes(model):
    reference = model.info.example
    plan, binder_kg_m3 = model.plan(reference_mix=reference), model.sweep(reference, "age_days").reference.binder_kg_m3
    assert (plan.positions, len({str(each.mix) for each in plan.mixes})) == (None, 5)
    for each in plan.mixes:
        assert model.predict(each.mix).strength_mpa == pytest.approx(each.prediction.strength_mpa, abs=0.011)
        assert each.binder_kg_m3 == pytest.approx(binder_kg_m3, rel=0.21)


def test_planned_mixes_teach_more_than_random_ones(ggbfs):
    rng, squares = np.random.default_rng(0), np.zeros(2)
    for _ in range(150):
        works, mixes = GeneratedPlant(rng, 0.03), generated_mixes(30, rng)
        planned = ggbfs.plan(mixes, count=5).positions
        others = [mix for at, mix in enumerate(mixes) if at >= 5 and at not in planned]
        for side, positions in enumerate((planned, range(5))):
            answers = ggbfs.predict_batch(others, **plant(works.history([mixes[at] for at in positions], 5)))
            squares[side] += np.mean(
                [(a.strength_mpa - works.mean_mpa(m)) ** 2 for a, m in zip(answers, others, strict=True)]
            )
    assert np.sqrt(squares[0] / squares[1]) < 0.95


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (lambda mix: {}, "either mixes"),
        (lambda mix: {"mixes": [mix], "reference_mix": mix}, "either mixes"),
        (lambda mix: {"mixes": []}, "at least one"),
        (lambda mix: {"mixes": [mix] * 2001}, "at most 2,000"),
        (lambda mix: {"mixes": [mix, mix | {"water_binder_ratio": 45}]}, "mixes.1.water_binder_ratio"),
        (lambda mix: {"mixes": [mix], "count": 0}, "count"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(ggbfs, options, says):
    with pytest.raises(InvalidInputError, match=says):
        ggbfs.plan(**options(mix_of(ggbfs)))
