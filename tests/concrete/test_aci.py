"""The codes' equations. Their tables are tested as users meet them, in operations/test_check.py."""

import pytest

from mixstrength.concrete.codes import aci


@pytest.mark.parametrize(("tests", "k"), [(15, 1.16), (20, 1.08), (25, 1.03), (30, 1.0), (200, 1.0), (18, 1.112)])
def test_k_factor(tests, k):
    assert aci.k_factor(tests) == pytest.approx(k)


@pytest.mark.parametrize(
    ("specified", "deviation", "tests", "unit", "required"),
    [
        (30, 4, 30, "MPa", 35.82),
        (30, 2, 30, "MPa", 32.68),
        (30, 4, 15, "MPa", 37.3112),
        (35, 5, 30, "MPa", 43.15),
        (50, 6, 30, "MPa", 58.98),
        (4000, 600, 30, "psi", 4898),
        (6000, 800, 30, "psi", 7264),
    ],
)
def test_required_average_with_a_record(specified, deviation, tests, unit, required):
    assert aci.required_average_with_record(specified, deviation, tests, unit) == pytest.approx(required)


@pytest.mark.parametrize(
    ("unit", "specified", "required"),
    [("MPa", *pair) for pair in ((20, 27), (21, 29.3), (30, 38.3), (35, 43.3), (40, 49))]
    + [("psi", *pair) for pair in ((2500, 3500), (3000, 4200), (5000, 6200), (6000, 7300))],
)
def test_required_average_without_a_record(unit, specified, required):
    assert aci.required_average_without_record(specified, unit) == pytest.approx(required)
