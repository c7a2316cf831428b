import numpy as np
import pytest

from mixstrength import InvalidInputError
from tests.library.support import generated_tests, mix_of, plant, six_mixes, width


def test_tests_move_the_prediction_to_the_plant_and_narrow_it(model):
    mix, tests = mix_of(model), generated_tests(model, six_mixes(model), 0.75)
    before, after = model.predict(mix), model.predict(mix, **plant(tests))
    assert after.strength_mpa / before.strength_mpa == pytest.approx(0.75, abs=0.04)
    assert np.log(width(after)) < 0.6 * np.log(width(before))
    assert after.warnings == []


def test_7_day_tests_inform_28_days(model):
    tests = generated_tests(model, six_mixes(model, age_days=7), 1.3)
    assert (
        1.15
        < model.predict(mix_of(model), **plant(tests)).strength_mpa / model.predict(mix_of(model)).strength_mpa
        < 1.35
    )


def test_the_specimen_governs_tests_and_answer_alike(model):
    cylinders = generated_tests(model, six_mixes(model), 0.9)
    cubes = [test | {"strength_mpa": test["strength_mpa"] / 0.8} for test in cylinders]
    on_cylinders = model.predict(mix_of(model), **plant(cylinders)).strength_mpa
    assert model.predict(mix_of(model), **plant(cubes, "cube")).strength_mpa == pytest.approx(
        on_cylinders / 0.8, abs=0.02
    )


def test_thirty_repeats_of_one_mix_leave_a_distant_mix_wide(model):
    distant, one = mix_of(model, 0.33, 30), generated_tests(model, [mix_of(model, 0.6, 5)])
    three, thirty = (np.log(width(model.predict(distant, **plant(one * count)))) for count in (3, 30))
    assert thirty > 0.95 * three
    assert thirty > 0.6 * np.log(width(model.predict(distant)))


@pytest.mark.parametrize("slip", [10, 0.1])
@pytest.mark.parametrize("position", range(6))
def test_one_mistyped_result_among_six_is_flagged_and_hardly_counts(model, position, slip):
    clean = generated_tests(model, six_mixes(model), 0.85)
    clean = [
        test | {"strength_mpa": test["strength_mpa"] * e}
        for test, e in zip(clean, (1.03, 0.98, 1, 0.96, 1.02, 1), strict=True)
    ]
    typed = [
        test | {"strength_mpa": test["strength_mpa"] * slip} if at == position else test
        for at, test in enumerate(clean)
    ]
    mixes = [
        mix_of(model, ratio, percent, age_days=age) for ratio in (0.38, 0.54) for percent in (0, 25) for age in (7, 28)
    ]
    for good, bad in zip(*(model.predict_batch(mixes, **plant(tests)) for tests in (clean, typed)), strict=True):
        assert bad.strength_mpa == pytest.approx(good.strength_mpa, rel=0.05)
        assert [(w.code, w.field) for w in bad.warnings] == [
            ("suspect_plant_test", f"plant_tests.{position}.strength_mpa")
        ]
    report = model.calibrate(typed, specimen="cylinder")
    assert (report.suspect_tests, len(report.tests)) == ([position], 6)


@pytest.mark.parametrize("good", [0, 1])
def test_a_mistyped_result_is_caught_with_few_others(model, good):
    tests = generated_tests(model, [mix_of(model)], 10) + generated_tests(model, [mix_of(model, 0.5)] * good)
    answer = model.predict(mix_of(model), **plant(tests))
    assert answer.strength_mpa == pytest.approx(model.predict(mix_of(model)).strength_mpa, rel=0.08)
    assert [warning.code for warning in answer.warnings] == ["suspect_plant_test"]


def test_results_that_are_all_in_the_wrong_unit_are_refused(model):
    with pytest.raises(InvalidInputError, match="in MPa"):
        model.predict(mix_of(model), **plant(generated_tests(model, six_mixes(model), 10.2)))


def test_a_plant_that_scatters_gets_a_wider_interval_than_a_tidy_one(model):
    rng = np.random.default_rng(0)
    mixes = [mix_of(model, ratio, percent) for ratio in np.linspace(0.38, 0.6, 12) for percent in (5, 12, 20, 25)]
    tidy, loose = (generated_tests(model, mixes, lambda _, sd=sd: rng.lognormal(0, sd)) for sd in (0.04, 0.25))
    narrow, wide = (np.log(width(model.predict(mix_of(model), **plant(tests)))) for tests in (tidy, loose))
    assert 2 * 1.645 * 0.04 < narrow < 0.3
    assert wide == pytest.approx(2 * 1.645 * 0.25, rel=0.3)


def test_calibrate_reports_the_bias_and_what_the_tests_are_worth(model):
    tests = generated_tests(model, six_mixes(model), 1.25)
    report = model.calibrate(tests, specimen="cylinder")
    assert (report.test_count, report.mix_count, report.suspect_tests) == (6, 6, [])
    assert report.bias_percent == pytest.approx(25, abs=2.5)
    misses = [test["strength_mpa"] * 0.2 for test in tests]
    assert report.rmse_without_tests_mpa == pytest.approx(np.sqrt(np.mean(np.square(misses))), abs=0.02)

    # Leaving each mix out by hand gives the error that the closed form reports.
    left_out = [
        model.predict(
            {k: v for k, v in test.items() if k != "strength_mpa"}, **plant(tests[:at] + tests[at + 1 :])
        ).strength_mpa
        - test["strength_mpa"]
        for at, test in enumerate(tests)
    ]
    assert report.rmse_with_tests_mpa == pytest.approx(np.sqrt(np.mean(np.square(left_out))), abs=0.3)
    assert report.rmse_with_tests_mpa < report.rmse_without_tests_mpa / 3


def test_one_mix_cannot_be_left_out(model):
    assert model.calibrate(generated_tests(model, [mix_of(model)] * 3), specimen="cube").rmse_with_tests_mpa is None


def test_a_bad_test_is_named_by_its_position(model):
    tests = generated_tests(model, six_mixes(model))
    tests[4]["water_binder_ratio"] = 45
    with pytest.raises(InvalidInputError, match=r"plant_tests\.4\.water_binder_ratio"):
        model.predict(mix_of(model), **plant(tests))


@pytest.mark.parametrize("factor", [0.5, 0.7, 1.4, 2])
def test_a_lone_test_far_from_the_model_is_believed_unless_it_is_flagged(model, factor):
    mix = mix_of(model)
    answer = model.predict(mix, **plant(generated_tests(model, [mix], factor)))
    assert answer.warnings == []
    assert 0.8 < np.log(answer.strength_mpa / model.predict(mix).strength_mpa) / np.log(factor) < 1
