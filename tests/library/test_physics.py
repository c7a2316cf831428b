"""What `anchored` must do on any mix, with or without plant tests."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixstrength import RefusedRow
from tests.library.support import generated_tests, mix_of, mixes_in_range, plant, quick, six_mixes

AGES_DAYS = np.geomspace(0.5, 1000, 30).tolist()


def strengths(model, mixes, **options):
    results = [result for result in model.predict_batch(mixes, **options) if not isinstance(result, RefusedRow)]
    assert all(0 < r.interval.lower_mpa <= r.strength_mpa <= r.interval.upper_mpa < np.inf for r in results)
    return np.array([result.strength_mpa for result in results])


def assert_rises_with_age(model, mix, **options):
    ages = strengths(model, [mix | {"age_days": age} for age in AGES_DAYS], **options)
    assert len(ages) == len(AGES_DAYS)
    assert (np.diff(ages) >= 0).all()


def assert_physical(model, mix, **options):
    assert_rises_with_age(model, mix, **options)
    ratios = np.linspace(0.2, 1.0, 41).tolist()
    binder = mix["water_kg_m3"] / mix["water_binder_ratio"]
    less_binder = [mix | {"water_binder_ratio": ratio} for ratio in ratios]
    more_water = [mix | {"water_binder_ratio": ratio, "water_kg_m3": ratio * binder} for ratio in ratios]
    for path in (less_binder, more_water):
        assert (np.diff(strengths(model, path, **options)) <= 0).all()


@quick
@given(data=st.data())
def test_strength_never_falls_with_age_nor_rises_with_water_binder_ratio(model, data):
    assert_physical(model, data.draw(mixes_in_range(model)))


@quick
@given(data=st.data(), slope=st.floats(-4, 6), gain=st.floats(-0.8, 0.3))
def test_nor_with_age_after_plant_tests_that_say_otherwise(model, data, slope, gain):
    mixes = [mix for age in (3, 28, 90) for mix in six_mixes(model, age_days=age)]

    def perverse(mix):
        return np.exp(slope * (mix["water_binder_ratio"] - 0.47) + gain * (1 - np.sqrt(28 / mix["age_days"])))

    assert_rises_with_age(model, data.draw(mixes_in_range(model)), **plant(generated_tests(model, mixes, perverse)))


def ratio(model, mix, change):
    return model.predict(mix | change).strength_mpa / model.predict(mix).strength_mpa


@pytest.mark.parametrize(("percent", "expected"), [(0, (0.51, 0.72, 1.17)), (55, (0.29, 0.54, 1.32))])
def test_slag_gains_strength_as_the_medians_of_the_tables_do(ggbfs, percent, expected):
    ratios = [ratio(ggbfs, mix_of(ggbfs, 0.5, percent), {"age_days": age}) for age in (3, 7, 90)]
    assert ratios == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("percent", [0, 10, 20])
def test_rha_follows_plain_concrete_to_28_days(rha, percent):
    assert ratio(rha, mix_of(rha, 0.5, percent), {"age_days": 7}) == pytest.approx(0.72, abs=0.05)


def test_cold_lowers_early_strength_and_more_so_with_slag(ggbfs):
    plain, slag = (ratio(ggbfs, mix_of(ggbfs, 0.45, p, age_days=7), {"curing_temperature_c": 5}) for p in (0, 50))
    assert slag < plain - 0.1 < 0.8


@pytest.mark.parametrize(("percent", "measured"), [(0, 1.28), (30, 1.15), (50, 1.29), (70, 1.21)])
@pytest.mark.parametrize("water_binder", [0.4, 0.5])
def test_heat_gives_the_7_day_gains_that_were_measured_at_45_c(ggbfs, water_binder, percent, measured):
    mix = mix_of(ggbfs, water_binder, percent, age_days=7)
    assert ratio(ggbfs, mix, {"curing_temperature_c": 45}) == pytest.approx(measured, abs=0.15)


def test_heat_lowers_final_strength(ggbfs):
    assert ratio(ggbfs, mix_of(ggbfs, age_days=365), {"curing_temperature_c": 60}) == pytest.approx(0.8, abs=0.01)
