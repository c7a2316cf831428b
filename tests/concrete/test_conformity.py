"""The conformity rules, against series that are worked by hand in the comments."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixstrength.concrete.codes.conformity import aci_criteria, cusum, en206_criteria, en206_deviation_mpa
from tests.support import quick


def breaches(criterion, series):
    return criterion.breaches(np.array(series, float)).tolist()


def scattered(mean, deviation, count):
    """An odd count of results with exactly this mean and sample deviation: one on the mean, and pairs about it."""
    return [mean, *[mean + deviation, mean - deviation] * (count // 2)]


@pytest.mark.parametrize(
    ("specified", "unit", "least", "step"),
    [
        (28, "MPa", 24.5, 0.01),
        (34.9, "MPa", 31.4, 0.01),
        (35, "MPa", 31.5, 0.01),
        (35.1, "MPa", 31.59, 0.01),  # a tenth of f'c from here on
        (60, "MPa", 54, 0.01),
        (4000, "psi", 3500, 1),
        (4990, "psi", 4490, 1),
        (5000, "psi", 4500, 1),
        (5010, "psi", 4509, 1),
        (8000, "psi", 7200, 1),
    ],
)
def test_aci_judges_each_test(specified, unit, least, step):
    each, _ = aci_criteria(specified, unit)
    assert breaches(each, [least + step, least, least - step, specified]) == [2]


@pytest.mark.parametrize(
    ("specified", "unit", "series", "broken"),
    [
        (30, "MPa", [33, 28, 29.1], []),  # 30.03
        (30, "MPa", [33, 28, 29], []),  # 30
        (30, "MPa", [33, 28, 28.9], [0]),  # 29.97
        (30, "MPa", [36, 36, 28, 29, 32, 36], [2]),  # 33.3, 31, 29.7, 32.3: groups overlap
        (30, "MPa", [27, 27], []),
        (4000, "psi", [4300, 3800, 3901], []),
        (4000, "psi", [4300, 3800, 3900], []),
        (4000, "psi", [4300, 3800, 3899], [0]),
    ],
)
def test_aci_judges_each_mean_of_three(specified, unit, series, broken):
    assert breaches(aci_criteria(specified, unit)[1], series) == broken


@pytest.mark.parametrize("count", [3, 35])
def test_en206_judges_each_result_alike_in_both_kinds_of_production(count):
    series = [33.1, 33, 32.9, *[45] * (count - 3)]
    assert breaches(en206_criteria(37, np.array(series))[0], series) == [2]


@pytest.mark.parametrize(("third", "broken"), [(40.1, []), (40, []), (39.9, [0])])
def test_en206_initial_production_needs_a_margin_of_four(third, broken):
    series = [44, 39, third, 50]  # (44 + 39 + 40) / 3 = 41 = 37 + 4
    assert breaches(en206_criteria(37, np.array(series))[1], series) == broken


@pytest.mark.parametrize(("count", "code"), [(34, "mean_of_three"), (35, "mean_of_period"), (36, "mean_of_period")])
def test_en206_production_is_continuous_from_35_results(count, code):
    assert en206_criteria(30, np.linspace(35, 45, count))[1].code == code


@pytest.mark.parametrize(("mean", "broken"), [(35.93, []), (35.92, []), (35.91, [35])])
def test_en206_continuous_production_needs_1_48_deviations(mean, broken):
    series = [*scattered(40, 4, 35), *scattered(mean, 3, 15)]  # 30 + 1.48 × 4 = 35.92
    _, of_period = en206_criteria(30, np.array(series))
    assert (of_period.least, of_period.deviation) == pytest.approx((35.92, 4))
    assert breaches(of_period, series) == broken


@pytest.mark.parametrize(
    ("latest", "stands"), [(2.51, False), (2.52, True), (2.53, True), (5.47, True), (5.48, True), (5.49, False)]
)
def test_en206_deviation_stands_between_0_63_and_1_37(latest, stands):
    series = np.array([*scattered(40, 4, 35), *scattered(40, latest, 15)])
    of_last_35 = ((20 * 4**2 + 14 * latest**2) / 34) ** 0.5
    assert en206_deviation_mpa(series) == pytest.approx(4 if stands else of_last_35)


def test_en206_deviation_is_that_of_the_35_before_the_period_unless_it_is_given():
    series = np.array([*scattered(40, 9, 21), *scattered(40, 4, 35), *scattered(40, 4, 15)])
    assert en206_deviation_mpa(series) == pytest.approx(4)
    assert en206_deviation_mpa(series, 5) == 5
    assert en206_deviation_mpa(series, 2) == pytest.approx(4)  # the last 15 refute it


@quick
@given(st.lists(st.integers(250, 400), max_size=30))
def test_aci_agrees_with_whole_number_arithmetic(tenths):
    each, of_three = aci_criteria(30, "MPa")
    series = [value / 10 for value in tenths]
    assert breaches(each, series) == [at for at, value in enumerate(tenths) if value < 265]
    assert breaches(of_three, series) == [at for at in range(len(tenths) - 2) if sum(tenths[at : at + 3]) < 900]


def test_the_cusum_signals_a_fall_and_then_aims_at_the_new_level():
    falling, rising = cusum(np.array([0, 0.5, -2, -2, -2, -2, -2, -2, -1]), np.array([0, 0, *[-2] * 7]))
    assert 6 * falling == pytest.approx([0, 0, 11, 22, 33, 44, 55, 0, 0])  # 2 − 1/6 each, and 55/6 passes 8.1
    assert 6 * rising == pytest.approx([0, 2, 0, 0, 0, 0, 0, 0, 5])
