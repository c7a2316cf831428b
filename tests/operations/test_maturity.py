"""Following a logged temperature. Every log here is generated."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mixstrength
from mixstrength import InvalidInputError
from mixstrength.concrete.maturity import TemperatureLog
from tests.support import generated_tests, mix_of, plant, quick, six_mixes

temperatures = st.lists(st.floats(-10, 80), min_size=2, max_size=12)


def log_of(temperatures_c, step_hours=6):
    return [{"hours": step_hours * step, "temperature_c": each} for step, each in enumerate(temperatures_c)]


def codes(answer):
    return {warning.code for warning in answer.warnings}


@pytest.mark.parametrize("temperature_c", [0, 5, 18, 20, 45, 70])
@pytest.mark.parametrize("age_days", [0.5, 3, 400])
def test_a_constant_log_gives_what_predict_gives(model, temperature_c, age_days):
    mix = mix_of(model, cement_type="CEM II/B-S 42.5 R")
    followed = model.maturity(mix, log_of([temperature_c] * 25, age_days))
    predicted = model.predict(mix | {"age_days": age_days, "curing_temperature_c": temperature_c})
    assert (followed.strength_mpa, followed.interval) == (predicted.strength_mpa, predicted.interval)
    assert followed.warnings == predicted.warnings


def test_and_so_it_does_at_a_tested_plant(ggbfs):
    mix, tests = mix_of(ggbfs), plant(generated_tests(ggbfs, six_mixes(ggbfs), 0.8))
    predicted = ggbfs.predict(mix | {"age_days": 2, "curing_temperature_c": 12}, **tests)
    assert ggbfs.maturity(mix, log_of([12] * 9), **tests).interval == predicted.interval


def test_the_equivalent_age_is_the_sum_of_astm_c1074(ggbfs):
    """Half a day at a mean of 25 °C and half at 35 °C, with 34 kJ/mol: 0.5 × 1.2636 + 0.5 × 1.9720."""
    answer = ggbfs.maturity(mix_of(ggbfs, percent=0), log_of([20, 30, 40], 12))
    assert answer.equivalent_age_days == pytest.approx(1.6178, abs=2e-4)


@quick
@given(temperatures_c=temperatures, step_hours=st.sampled_from([0.5, 6, 2000]), warmer=st.data())
def test_a_warmer_log_is_never_younger_and_strength_never_falls(ggbfs, temperatures_c, step_hours, warmer):
    mix, raised = mix_of(ggbfs, percent=50), [each + warmer.draw(st.floats(0, 20)) for each in temperatures_c]
    cool, warm = (ggbfs.maturity(mix, log_of(each, step_hours)) for each in (temperatures_c, raised))
    assert warm.equivalent_age_days >= cool.equivalent_age_days
    strengths = [point.strength_mpa for point in cool.points]
    assert strengths == sorted(strengths)
    assert cool.interval.lower_mpa <= strengths[-1] == cool.strength_mpa <= cool.interval.upper_mpa


def test_early_heat_costs_final_strength_and_late_heat_does_not(ggbfs):
    mix, hot, standard = mix_of(ggbfs), [65] * 3, [20] * 190
    early, late = (ggbfs.maturity(mix, log_of(each, 12)).strength_mpa for each in (hot + standard, standard + hot))
    assert early < 0.95 * ggbfs.predict(mix | {"age_days": 96}).strength_mpa < 0.96 * late


@pytest.mark.parametrize("target_mpa", [3, 25])
def test_the_target_is_reached_when_it_says_within_the_log_or_after(ggbfs, target_mpa):
    mix = mix_of(ggbfs)
    hours = ggbfs.maturity(mix, log_of([15] * 9), target_mpa=target_mpa).hours_to_target

    def at(age_hours):
        return ggbfs.predict(mix | {"age_days": age_hours / 24, "curing_temperature_c": 15})

    assert at(0.99 * hours.median).strength_mpa < target_mpa <= at(hours.median).strength_mpa
    assert at(0.99 * hours.cautious).interval.lower_mpa < target_mpa <= at(hours.cautious).interval.lower_mpa


def test_the_time_after_the_log_is_at_the_later_temperature(ggbfs):
    mix, log = mix_of(ggbfs), log_of([30, 30, 24, 18, 12])
    usual, warm, frozen = (
        ggbfs.maturity(mix, log, target_mpa=30, **later).hours_to_target
        for later in ({}, {"later_temperature_c": 25}, {"later_temperature_c": -5})
    )
    assert (usual.later_temperature_c, frozen.median) == (12, None)
    assert 24 < warm.median < usual.median < usual.cautious


def test_frost_earns_nothing_and_is_warned_of_only_when_early(ggbfs):
    mix = mix_of(ggbfs)
    early, late = (ggbfs.maturity(mix, log_of([20] * steps + [-3] * 8)) for steps in (2, 20))
    assert late.points[20].strength_mpa == late.strength_mpa
    assert ("early_frost" in codes(early), "early_frost" in codes(late)) == (True, False)
    assert ggbfs.maturity(mix, log_of([-3] * 30)).interval.upper_mpa == 0.01


def test_a_gap_is_bridged_and_warned_of(ggbfs):
    mix, log = mix_of(ggbfs), log_of([20] * 49, 1)
    whole, gapped, late = (ggbfs.maturity(mix, each) for each in (log, log[:10] + log[30:], log[12:]))
    assert whole.strength_mpa == gapped.strength_mpa == late.strength_mpa
    assert ["gap_in_log" in codes(each) for each in (whole, gapped, late)] == [False, True, True]


def test_a_year_by_the_minute_is_followed(ggbfs):
    hours = np.arange(525_601) / 60
    answer = ggbfs.maturity(mix_of(ggbfs), TemperatureLog(hours, 15 + 8 * np.sin(hours / 24 * 2 * np.pi)))
    assert (answer.hours, len(answer.points)) == (8760, 200)
    assert 250 < answer.equivalent_age_days < 330


def test_the_mixs_own_age_and_curing_are_said_to_be_unused(ggbfs):
    answer = ggbfs.maturity(mix_of(ggbfs, age_days=90, id="slab 3"), log_of([20] * 5))
    assert answer.strength_mpa == ggbfs.predict(mix_of(ggbfs, age_days=1)).strength_mpa
    assert ("age_days" in answer.model.unused_inputs, answer.id) == (True, "slab 3")


@pytest.mark.parametrize(
    ("reading", "field", "code"),
    [
        ({"hours": 1, "temperature_c": 20}, "log.2500.hours", "log_runs_backward"),
        ({"hours": 2500, "temperature_c": -127}, "log.2500.temperature_c", "out_of_bounds"),
        ({"hours": 2500, "temperature_c": float("nan")}, "log.2500.temperature_c", "invalid_reading"),
        ({"hours": 2500, "temperature_c": "20"}, "log.2500.temperature_c", "invalid_reading"),
        ({"hours": 2500, "temperature_f": 68}, "log.2500.temperature_c", "invalid_reading"),
        (20, "log.2500", "invalid_reading"),
    ],
)
def test_a_bad_reading_is_refused_by_its_place(ggbfs, reading, field, code):
    with pytest.raises(InvalidInputError) as refusal:
        ggbfs.maturity(mix_of(ggbfs), [*log_of([20] * 2500, 1), reading])
    assert [(error.field, error.code) for error in refusal.value.errors] == [(field, code)]


def test_an_empty_log_and_the_papers_model_are_refused(ggbfs):
    with pytest.raises(InvalidInputError, match="at least one reading"):
        ggbfs.maturity(mix_of(ggbfs), [])
    with pytest.raises(InvalidInputError, match="anchored"):
        mixstrength.load("rha", recipe="published").maturity(mix_of(ggbfs, percent=0), log_of([20, 20]))
