"""A plant that makes batches of a few designs over time. All results are generated."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mixstrength
from mixstrength.schemas.history import History
from tests.strength.generated_plants import (
    GeneratedPlant,
    errors_after_a_step,
    generated_mixes,
    mix_of_test,
    production_coverage,
)
from tests.support import generated_tests, mix_of, plant, quick, width


def production(seed, batches=120, days=240, scatter=0.05, **options):
    rng = np.random.default_rng(seed)
    return GeneratedPlant(rng, scatter).production(generated_mixes(4, rng), batches, days, **options)


def changed(tests, position, factor):
    tests = list(tests)
    tests[position] = tests[position] | {"strength_mpa": tests[position]["strength_mpa"] * factor}
    return tests


def without(tests, *names):
    return [{name: value for name, value in test.items() if name not in names} for test in tests]


@pytest.mark.parametrize(("scatter", "varying", "days"), [(0.03, 0.02, 1825), (0.08, 0.02, 365), (0.14, 0, 30)])
def test_the_interval_holds_for_coming_batches_before_and_after_their_7_day_results(ggbfs, scatter, varying, days):
    assert production_coverage(ggbfs, scatter, varying, days, plants=30) == pytest.approx([0.9, 0.9], abs=0.05)


@settings(quick, max_examples=12)
@given(seed=st.integers(0, 10_000), factor=st.sampled_from([0.4, 0.66, 1.5]), coded=st.booleans())
def test_a_far_off_early_result_is_believed_for_its_own_batch_and_only_that_is_warned(ggbfs, seed, factor, coded):
    *sound, awaited = production(seed, batches=240, coded=coded)
    mixes = [mix_of_test(test) for test in (awaited, *sound[1::2])]
    (before, *others_before), (after, *others) = (
        ggbfs.predict_batch(mixes, **plant(tests)) for tests in (sound, changed(sound, -1, factor))
    )
    assert after.strength_mpa == pytest.approx(factor * before.strength_mpa, rel=0.08)
    assert after.interval.lower_mpa < factor * awaited["strength_mpa"] < after.interval.upper_mpa
    assert after.warnings[-1].field == f"plant_tests.{len(sound) - 1}.strength_mpa"
    assert [each.warnings for each in others] == [each.warnings for each in others_before]
    assert [each.strength_mpa for each in others] == pytest.approx(
        [each.strength_mpa for each in others_before], rel=0.01
    )


@pytest.mark.parametrize(("factor", "believed"), [(0.6, 0.6), (10, 1)])
def test_a_28_day_result_at_odds_with_its_7_day_one_is_believed_unless_it_is_past_belief(ggbfs, factor, believed):
    tests = production(0)
    answer = ggbfs.predict(mix_of_test(tests[-1]), **plant(changed(tests, -1, factor)))
    assert answer.strength_mpa == pytest.approx(believed * tests[-1]["strength_mpa"], rel=0.05)
    assert answer.warnings[-1].code == "suspect_plant_test"


def test_an_early_result_counts_for_little_where_it_says_little_of_its_batch(ggbfs):
    rng, mix = np.random.default_rng(0), mix_of(ggbfs)
    tests = [
        mix | {"batch": batch, "age_days": age, "strength_mpa": mpa * rng.lognormal(0, 0.06)}
        for batch in range(200)
        for age, mpa in ((7, 30), (28, 42))
    ]
    answer = ggbfs.predict(mix | {"batch": "new"}, **plant([*tests, tests[0] | {"batch": "new", "strength_mpa": 27}]))
    assert answer.strength_mpa == pytest.approx(42, rel=0.03)


def test_a_ticket_that_is_used_again_is_told_apart_by_its_day(ggbfs):
    tests = changed(production(1)[:-1], -1, 0.8)
    first, last = (mix_of_test(test) | {"age_days": 28} for test in (tests[0], tests[-1]))
    reused = [test | {"batch": 0} if test is tests[-1] else test for test in tests]
    mixes = [first, last | {"batch": "0"}, *without([last | {"batch": 0}], "cast_on")]
    assert [each.strength_mpa for each in ggbfs.predict_batch(mixes, **plant(reused))] == pytest.approx(
        [each.strength_mpa for each in ggbfs.predict_batch([first, last, last], **plant(tests))], abs=0.011
    )


def test_batches_and_designs_are_found_without_their_labels(ggbfs):
    labelled, bare = production(2), without(production(2), "batch", "mix_code")
    partly = labelled[:100] + bare[100:]
    reports = [ggbfs.calibrate(**plant(tests)) for tests in (labelled, bare, partly)]
    assert {(each.mix_count, each.batch_count, each.scatter_percent) for each in reports} == {
        (4, 120, reports[0].scatter_percent)
    }


def test_a_batch_is_forecast_for_the_curing_that_is_asked(ggbfs):
    mix = mix_of(ggbfs)
    steamed, standard = (
        mix | {"age_days": 1, "curing_temperature_c": 60, "strength_mpa": 30},
        mix | {"strength_mpa": 42},
    )
    tests = [test | {"batch": batch} for batch in range(8) for test in (steamed, standard)][:-1]
    assert ggbfs.predict(mix | {"batch": 7}, **plant(tests)).strength_mpa == pytest.approx(42, rel=0.02)


def test_a_falling_result_makes_no_cliff(model):
    mix = mix_of(model)
    predicted = [
        model.predict(mix, **plant([mix | {"strength_mpa": mpa} for mpa in (44, 46, 45, 47, 43, sixth)])).strength_mpa
        for sixth in range(44, 18, -2)
    ]
    assert np.diff(predicted).max() < 0.3


def test_the_mixes_about_a_design_that_strays_are_in_doubt(ggbfs):
    rng = np.random.default_rng(0)
    works, designs = GeneratedPlant(rng, 0.04), [mix_of(ggbfs, ratio, 30) for ratio in (0.38, 0.43, 0.49, 0.6, 0.68)]
    tests = works.history(designs, 150)
    weak = [
        test | {"strength_mpa": 0.7 * test["strength_mpa"]} if test["water_binder_ratio"] == 0.49 else test
        for test in tests
    ]
    assert (
        ggbfs.check(mix_of(ggbfs, 0.545, 30), target_mean_mpa=0.7 * works.mean_mpa(designs[2]), **plant(weak)).verdict
        != "likely"
    )
    assert width(ggbfs.predict(designs[3], **plant(weak))) == pytest.approx(
        width(ggbfs.predict(designs[3], **plant(tests))), rel=0.02
    )


def test_the_doubt_about_a_day_grows_with_its_distance_from_the_tests(ggbfs):
    tests = production(3)
    (mix,) = without([mix_of_test(tests[-1])], "batch")
    widths = [width(each) for each in ggbfs.predict_batch([mix, mix | {"cast_on": "2026-01-01"}], **plant(tests))]
    assert widths[0] < widths[1]


@pytest.mark.parametrize("days", [22, 330, 1825])
def test_forecasts_follow_a_step_within_30_batches(ggbfs, days):
    assert np.abs(errors_after_a_step(ggbfs, 0.05, days, plants=6)).max() < 0.03


def test_the_covariance_between_mixes_agrees_with_each_ones_own_doubt(ggbfs):
    history = History.of(production(4), ggbfs.predictor.check)
    predictor = ggbfs.predictor.at_plant(history.mixes, history.strength_mpa)
    asked = [mix_of(ggbfs, ratio, 20, age_days=age, strength_mpa=1) for ratio in (0.4, 0.41, 0.6) for age in (2, 28)]
    mixes = History.of(asked + without(production(4)[:4], "batch", "cast_on"), ggbfs.predictor.check).mixes
    (covariance, result_variance), estimates = predictor.covariance(mixes), predictor.estimate(mixes)
    assert covariance.diagonal() == pytest.approx(estimates.mean_variance)
    assert result_variance == pytest.approx(estimates.test_variance)
    assert np.linalg.eigvalsh(covariance).min() > -1e-9


@pytest.mark.parametrize(
    "folder", ["format-1/anchored", "format-1/published", "format-2/anchored", "format-2/published"]
)
def test_a_stored_model_of_an_earlier_format_forecasts_a_batch(folder):
    model = mixstrength.load("ggbfs", models=Path(__file__).parent / folder)
    tests = changed(production(5)[1::2], -1, 0.6)
    own, new = model.predict_batch([mix_of_test(tests[-1]), mix_of_test(tests[-1]) | {"batch": "new"}], **plant(tests))
    assert own.strength_mpa == pytest.approx(tests[-1]["strength_mpa"], rel=0.05)
    assert new.strength_mpa == pytest.approx(tests[-1]["strength_mpa"] / 0.6, rel=0.15)


def test_a_design_that_scatters_more_than_the_others_has_an_interval_of_its_own(ggbfs):
    rng, designs = np.random.default_rng(0), {0.4: 0.04, 0.5: 0.13, 0.6: 0.04}
    tests = [
        test
        for ratio, sd in designs.items()
        for test in generated_tests(ggbfs, [mix_of(ggbfs, ratio)] * 80, lambda _, sd=sd: rng.lognormal(0, sd))
    ]
    answers = ggbfs.predict_batch([mix_of(ggbfs, ratio) for ratio in designs], **plant(tests))
    assert np.log(list(map(width, answers))) / (2 * 1.645) == pytest.approx(list(designs.values()), rel=0.3)


@pytest.mark.parametrize(("later_ratio", "level"), [(0.45, 0.8), (0.435, 0.8), (0.55, 1)])
def test_a_fall_as_one_code_replaces_another_is_a_step_only_if_they_are_all_but_equal(ggbfs, later_ratio, level):
    rng = np.random.default_rng(0)
    old, new = mix_of(ggbfs, 0.45, mix_code="A"), mix_of(ggbfs, later_ratio, mix_code="B")
    tests = generated_tests(ggbfs, [old] * 40 + [new] * 40, lambda mix: rng.lognormal(0, 0.04) * (1, 0.8)[mix is new])
    tests = [test | {"cast_on": str(np.datetime64("2025-01-01") + 2 * at)} for at, test in enumerate(tests)]
    today = ggbfs.predict(old, **plant(tests)).strength_mpa / ggbfs.predict(old).strength_mpa
    assert today == pytest.approx(level, abs=0.05)


def test_a_design_that_falls_alone_is_predicted_at_its_new_level(ggbfs):
    steady = production(6, batches=360)
    fallen = [
        test | {"strength_mpa": 0.85 * test["strength_mpa"]}
        if test["mix_code"] == "M0" and test["batch"] > 200
        else test
        for test in steady
    ]
    mixes = without(
        sorted({test["mix_code"]: mix_of_test(test) for test in steady}.values(), key=lambda mix: mix["mix_code"]),
        "batch",
        "cast_on",
    )
    before, after = (
        [each.strength_mpa for each in ggbfs.predict_batch(mixes, **plant(tests))] for tests in (steady, fallen)
    )
    assert np.divide(after, before) == pytest.approx([0.85, 1, 1, 1], abs=0.035)


def test_a_ticket_on_quite_another_mix_names_no_batch(ggbfs):
    tests = production(7)
    (other,) = without([mix_of_test(tests[-1]) | {"cement_kg_m3": tests[-1]["cement_kg_m3"] + 150}], "batch")
    named, unnamed = ggbfs.predict_batch([other | {"batch": tests[-1]["batch"]}, other], **plant(tests))
    assert named == unnamed
