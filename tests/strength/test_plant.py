import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixstrength import InvalidInputError
from tests.strength.generated_plants import GeneratedPlant, coverage, generated_mixes, mix_of_test
from tests.support import generated_tests, mix_of, plant, quick, six_mixes, width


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
@pytest.mark.parametrize("position", [0, 2, 5])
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
    own = model.predict(mix_of_test(typed[position]), **plant(typed))
    assert [(w.code, w.field) for w in own.warnings] == [("suspect_plant_test", f"plant_tests.{position}.strength_mpa")]
    report = model.calibrate(typed, specimen="cylinder")
    assert (report.suspect_tests, len(report.tests)) == ([position], 6)


@pytest.mark.parametrize("good", [0, 1])
def test_a_mistyped_result_is_caught_with_few_others(model, good):
    tests = generated_tests(model, [mix_of(model)], 10) + generated_tests(model, [mix_of(model, 0.5)] * good)
    answer = model.predict(mix_of(model), **plant(tests))
    assert answer.strength_mpa == pytest.approx(model.predict(mix_of(model)).strength_mpa, rel=0.12)
    assert [warning.code for warning in answer.warnings] == ["suspect_plant_test"]


def test_results_that_are_all_in_the_wrong_unit_are_refused(model):
    with pytest.raises(InvalidInputError, match="in MPa"):
        model.predict(mix_of(model), **plant(generated_tests(model, six_mixes(model), 10.2)))


def test_a_plant_that_scatters_gets_a_wider_interval_than_a_tidy_one(model):
    rng = np.random.default_rng(0)
    mixes = [mix_of(model, ratio, percent) for ratio in np.linspace(0.38, 0.6, 12) for percent in (5, 12, 20, 25)]
    tidy, loose = (generated_tests(model, mixes, lambda _, sd=sd: rng.lognormal(0, sd)) for sd in (0.04, 0.25))
    narrow, wide = (np.log(width(model.predict(mix_of(model), **plant(tests)))) for tests in (tidy, loose))
    assert 2 * 1.645 * 0.03 < narrow < 2 * 1.645 * 0.06
    assert wide == pytest.approx(2 * 1.645 * 0.25, rel=0.3)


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
    assert 0.7 < np.log(answer.strength_mpa / model.predict(mix).strength_mpa) / np.log(factor) < 1
    assert answer.interval.lower_mpa < factor * model.predict(mix).strength_mpa < answer.interval.upper_mpa


def test_many_repeats_give_their_own_mean_and_scatter(ggbfs):
    mix, results = ggbfs.info.example, np.random.default_rng(0).normal(0, 1, 300)
    tests = [mix | {"strength_mpa": 46 + 3 * z} for z in (results - results.mean()) / results.std()]
    answer = ggbfs.predict(mix, **plant(tests))
    assert answer.strength_mpa == pytest.approx(46, abs=0.2)
    assert (answer.interval.lower_mpa, answer.interval.upper_mpa) == pytest.approx((41.1, 50.9), abs=0.7)
    assert ggbfs.check(mix, target_mean_mpa=43, **plant(tests)).verdict == "likely"


@pytest.mark.parametrize(("count", "least", "most"), [(3, 0.055, 0.1), (200, 0.01, 0.025)])
def test_only_many_repeats_can_show_that_batches_agree_closely(model, count, least, most):
    rng = np.random.default_rng(0)
    tests = generated_tests(model, [mix_of(model)] * count, lambda _: rng.lognormal(0, 0.015))
    assert least < np.log(width(model.predict(mix_of(model), **plant(tests)))) / (2 * 1.645) < most


@quick
@given(seed=st.integers(0, 10_000), factor=st.sampled_from([0.45, 0.6, 1.5]), repeats=st.integers(2, 6))
def test_results_that_agree_are_believed_whatever_the_other_mixes_say(model, seed, factor, repeats):
    rng = np.random.default_rng(seed)
    works = GeneratedPlant(rng, 0.03, model.info.family)
    odd, *others = generated_mixes(9, rng, model.info.family, 25)
    own = works.history([odd], repeats, factor=lambda _: factor)
    tests, mean_mpa = works.history(others, 8, (7, 28)) + own, np.mean([test["strength_mpa"] for test in own])
    # A batch sheet's rounding does not make it another mix.
    for mix in (
        odd,
        odd | {"water_kg_m3": odd["water_kg_m3"] + 1, "fine_aggregate_kg_m3": odd["fine_aggregate_kg_m3"] - 4},
    ):
        answer = model.predict(mix, **plant(tests))
        assert (answer.strength_mpa, answer.warnings) == (
            pytest.approx(mean_mpa, rel=0.07),
            model.predict(mix).warnings,
        )


@pytest.mark.parametrize("factor", [0.6, 0.25])
@pytest.mark.parametrize("varied", [{"age_days": 7}, {"air_percent": 3}, {"water_binder_ratio": 0.44}])
def test_a_mix_that_is_low_at_two_ages_or_in_two_like_forms_is_no_typo(model, varied, factor):
    odd = [mix_of(model, 0.43, 15) | varied, mix_of(model, 0.43, 15)]
    tests = generated_tests(model, six_mixes(model) + six_mixes(model, age_days=7)) + generated_tests(
        model, odd, factor
    )
    answer = model.predict(odd[1], **plant(tests))
    assert (answer.strength_mpa, answer.warnings) == (pytest.approx(tests[-1]["strength_mpa"], rel=0.08), [])


@quick
@given(seed=st.integers(0, 10_000), slip=st.sampled_from([0.1, 0.55, 1.8, 10]), position=st.integers(0, 15))
def test_a_lone_typo_is_flagged_and_hardly_counts(model, seed, slip, position):
    rng = np.random.default_rng(seed)
    mixes = generated_mixes(8, rng, model.info.family, 25)
    tests = GeneratedPlant(rng, 0.03, model.info.family).history(mixes, 8, (7, 28))
    typo = tests.pop(position)
    mix = mix_of_test(typo)
    answer = model.predict(mix, **plant([typo | {"strength_mpa": typo["strength_mpa"] * slip}, *tests]))
    assert answer.warnings[-1].field == "plant_tests.0.strength_mpa"
    assert answer.strength_mpa == pytest.approx(model.predict(mix, **plant(tests)).strength_mpa, rel=0.025)


def test_results_in_another_unit_are_not_believed_for_agreeing(model):
    tests = generated_tests(model, six_mixes(model)) + generated_tests(model, [mix_of(model)] * 2, 10.2)
    assert model.calibrate(tests, specimen="cylinder").suspect_tests == [6, 7]


def test_a_mixs_own_7_day_results_sharpen_its_28_day_forecast(model):
    tests, mix = generated_tests(model, six_mixes(model) + six_mixes(model, age_days=7)), mix_of(model, 0.36, 25)
    early = generated_tests(model, [mix | {"age_days": 7}] * 4, 0.88)
    before, after = (model.predict(mix, **plant(each)) for each in (tests, tests + early))
    assert 0.86 < after.strength_mpa / before.strength_mpa < 0.96
    assert width(after) < width(before)


@pytest.mark.parametrize(
    ("temperature_c", "age_days", "factor"), [(60, 1, 2.2), (70, 0.7, 2), (5, 2, 0.5), (20, 1, 2), (20, 0.5, 4.5)]
)
def test_tests_speak_for_their_own_conditions(model, temperature_c, age_days, factor):
    conditions = {"curing_temperature_c": temperature_c, "age_days": age_days}
    tests = plant(generated_tests(model, six_mixes(model, **conditions), factor))
    there, standard = (
        model.predict(mix, **tests).strength_mpa / model.predict(mix).strength_mpa
        for mix in (mix_of(model, **conditions), mix_of(model))
    )
    assert there == pytest.approx(factor, rel=0.08)
    assert abs(np.log(standard)) < 0.35 * abs(np.log(factor))


def test_the_range_that_tests_span_counts_as_data(ggbfs):
    wet = mix_of(ggbfs, 0.8, water_kg_m3=420, fine_aggregate_kg_m3=500, coarse_aggregate_kg_m3=600)
    wet["curing_temperature_c"] = 27

    def doubts(**tests):
        return {warning.field for warning in ggbfs.predict(wet, **tests).warnings if warning.source != "paper"}

    assert doubts() >= {"water_kg_m3", "curing_temperature_c"}
    assert doubts(**plant(generated_tests(ggbfs, [wet] * 2))) == set()


@pytest.mark.parametrize("tested_mixes", [3, 5, 20])
def test_the_interval_holds_at_plants_whose_batches_scatter(ggbfs, tested_mixes):
    assert 0.85 <= coverage(ggbfs, tested_mixes, plants=100) <= 0.95


def test_a_history_with_more_mixes_than_there_is_room_for_still_believes_an_odd_one(ggbfs, monkeypatch):
    monkeypatch.setattr("mixstrength.strength.plant.sites.MOST_CELLS", 100)
    rng = np.random.default_rng(0)
    works, (odd, *mixes) = GeneratedPlant(rng), generated_mixes(301, rng)
    tests = works.history(mixes[:250], 1500, (7, 28)) + works.history([odd], 4, (7, 28), factor=lambda _: 0.7)
    own, *answers = ggbfs.predict_batch([odd, *mixes], **plant(tests))
    misses = np.log([answer.strength_mpa / works.mean_mpa(mix) for answer, mix in zip(answers, mixes, strict=True)])
    assert np.sqrt(np.mean(misses**2)) < 0.04  # a mix's own error is 0.025
    assert own.strength_mpa == pytest.approx(0.7 * works.mean_mpa(odd), rel=0.08)


def test_a_mix_is_predicted_at_the_level_of_its_day_or_else_the_latest(model):
    mix = mix_of(model)
    tests = [
        mix | {"strength_mpa": 48, "cast_on": "2024-03-01"},
        mix | {"strength_mpa": 42, "cast_on": "2026-03-01"},
    ] * 4
    undated = [mix | {"strength_mpa": test["strength_mpa"]} for test in tests]
    assert model.predict(mix, **plant(undated)).strength_mpa == pytest.approx(44.9, abs=0.3)
    assert 42 < model.predict(mix, **plant(tests)).strength_mpa < 43
    assert 47 < model.predict(mix | {"cast_on": "2024-03-01"}, **plant(tests)).strength_mpa < 48


@pytest.mark.parametrize("stray_mpa", [30, 70])
@pytest.mark.parametrize("count", [20, 300, 5000])
def test_a_stray_among_many_repeats_is_flagged(ggbfs, count, stray_mpa):
    strengths = [*np.random.default_rng(count).normal(46, 3, count).round(1).tolist(), stray_mpa]
    tests = [mix_of(ggbfs) | {"strength_mpa": each} for each in strengths]
    flagged = ggbfs.calibrate(**plant(tests)).suspect_tests
    assert flagged == [count]


def test_a_mistyped_year_does_not_make_all_the_other_results_old(model):
    tests = [mix_of(model) | {"strength_mpa": 35 + day % 3, "cast_on": f"2024-03-{day:02}"} for day in range(1, 31)]
    typed, slipped = (
        model.predict(mix_of(model), **plant([*tests, tests[-1] | {"strength_mpa": 43, "cast_on": f"{year}-03-30"}]))
        for year in (2024, 2204)
    )
    assert slipped.strength_mpa == pytest.approx(typed.strength_mpa, abs=0.05)
