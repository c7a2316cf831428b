import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixstrength import InvalidInputError
from tests.strength.generated_plants import FIRST_DAY, GeneratedPlant, generated_mixes, mix_of_test
from tests.support import generated_tests, mix_of, plant, quick, six_mixes


def test_calibrate_reports_the_bias_and_what_the_tests_are_worth(model):
    tests = generated_tests(model, six_mixes(model), 1.25)
    report = model.calibrate(tests, specimen="cylinder")
    assert (report.test_count, report.mix_count, report.suspect_tests) == (6, 6, [])
    assert report.bias_percent == pytest.approx(25, abs=2.5)
    misses = [test["strength_mpa"] * 0.2 for test in tests]
    assert report.rmse_without_tests_mpa == pytest.approx(np.sqrt(np.mean(np.square(misses))), abs=0.02)
    assert report.rmse_with_tests_mpa < report.rmse_without_tests_mpa / 3


def test_one_mix_cannot_be_left_out(model):
    assert model.calibrate(generated_tests(model, [mix_of(model)] * 3), specimen="cube").rmse_with_tests_mpa is None


@pytest.mark.parametrize("seed", range(3))
def test_the_error_with_tests_is_that_of_leaving_each_mix_out_by_hand(model, seed):
    rng = np.random.default_rng(seed)
    mixes = generated_mixes(7, rng, model.info.family, 25)
    tests = GeneratedPlant(rng, 0.1, model.info.family).history(mixes, 7, (7, 28))
    report = model.calibrate(tests, specimen="cylinder")
    misses = [
        model.predict(mix_of_test(test), **plant(tests[: at - at % 2] + tests[at - at % 2 + 2 :])).strength_mpa
        - test["strength_mpa"]
        for at, test in enumerate(tests)
        if at not in report.suspect_tests
    ]
    assert report.rmse_with_tests_mpa == pytest.approx(np.sqrt(np.mean(np.square(misses))), abs=0.006)
    measured = np.delete([test["strength_mpa"] for test in tests], report.suspect_tests)
    assert report.r_squared_with_tests == pytest.approx(1 - np.mean(np.square(misses)) / measured.var(), abs=0.001)
    assert report.r_squared_without_tests == pytest.approx(
        1 - report.rmse_without_tests_mpa**2 / measured.var(), abs=0.01
    )


def test_each_mix_has_its_count_mean_and_deviation_and_a_suspect_its_name(model):
    one, other = mix_of(model), mix_of(model, 0.5)
    results = [(one, "A1", 44), (other, "B1", 40), (one, "A2", 46), (one, 7, 450), (one, "A4", 48)]
    tests = [mix | {"id": name, "strength_mpa": mpa} for mix, name, mpa in results]
    report = model.calibrate(tests, specimen="cylinder")
    assert [(mix.id, mix.count, mix.mean_mpa, mix.standard_deviation_mpa) for mix in report.mixes] == [
        ("A1", 3, 46, 2),
        ("B1", 1, 40, None),
    ]
    assert [(each.index, each.id, each.strength_mpa) for each in report.suspects] == [(3, 7, 450)]
    assert [test.id for test in report.tests] == ["A1", "B1", "A2", 7, "A4"]


@settings(quick, max_examples=8)
@given(
    seed=st.integers(0, 10_000),
    change=st.sampled_from([-0.25, -0.12, 0.15]),
    day=st.integers(60, 260),
    mix_count=st.sampled_from([1, 6, 100]),
)
def test_a_shift_in_level_is_dated_and_predictions_follow_it(ggbfs, seed, change, day, mix_count):
    rng = np.random.default_rng(seed)
    works, mixes = GeneratedPlant(rng, 0.05), generated_mixes(mix_count, rng)
    tests = works.history(mixes, 300, days=300, factor=lambda cast: 1 + change * (cast >= day))
    shifts = ggbfs.calibrate(tests, specimen="cylinder").shifts
    shift = max(shifts, key=lambda each: abs(each.change_percent))
    assert abs((np.datetime64(shift.began_on) - np.datetime64(FIRST_DAY)).astype(int) - day) <= 12
    assert np.prod([1 + each.change_percent / 100 for each in shifts]) == pytest.approx(1 + change, abs=0.04)
    answers = ggbfs.predict_batch(mixes, **plant(tests))
    levels = [answer.strength_mpa / works.mean_mpa(mix) for answer, mix in zip(answers, mixes, strict=True)]
    assert np.mean(levels) == pytest.approx(1 + change, abs=0.03)


def test_the_first_few_results_after_a_sharp_drop_are_a_shift_and_not_typos(ggbfs):
    rng = np.random.default_rng(0)
    works, mixes = GeneratedPlant(rng, 0.04), generated_mixes(6, rng)
    tests = works.history(mixes, 100, days=100, factor=lambda day: 0.65 if day >= 95 else 1)
    report = ggbfs.calibrate(tests, specimen="cylinder")
    assert ([shift.began_on for shift in report.shifts], report.suspects) == (["2024-04-05"], [])
    assert ggbfs.predict(mixes[0], **plant(tests)).strength_mpa == pytest.approx(
        0.65 * works.mean_mpa(mixes[0]), rel=0.07
    )


def test_steady_plants_are_seldom_told_of_a_shift(ggbfs):
    rng = np.random.default_rng(0)
    histories = (GeneratedPlant(rng).history(generated_mixes(1, rng), 200, (7, 28), days=730) for _ in range(40))
    assert sum(bool(ggbfs.calibrate(tests, specimen="cylinder").shifts) for tests in histories) <= 2


@pytest.mark.parametrize(
    ("change", "field", "code"),
    [
        ({"cast_on": "03/04/2026"}, "cast_on", "invalid"),
        ({"cast_on": 20260304}, "cast_on", "invalid"),
        ({"id": ["a"]}, "id", "invalid"),
        ({"strength_mpa": "41"}, "strength_mpa", "not_a_number"),
        ({"strength_mpa": 0}, "strength_mpa", "out_of_bounds"),
        ({"strenght_mpa": 41}, "strenght_mpa", "unknown_field"),
    ],
)
def test_a_bad_test_is_refused_with_its_place_and_code(ggbfs, change, field, code):
    tests = generated_tests(ggbfs, six_mixes(ggbfs))
    tests[2] |= change
    with pytest.raises(InvalidInputError) as refusal:
        ggbfs.calibrate(tests, specimen="cube")
    assert [(error.field, error.code) for error in refusal.value.errors] == [(f"plant_tests.2.{field}", code)]
