"""Conformity of strength: EN 206:2013 §8.2.1.3 and ACI 318-19 §26.12.3, from secondary sources that cite them.

A series is one concrete's test results at its specified age, oldest first, with shape (tests,).
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.codes import aci, en206

PERIOD_TESTS = 15
DECISION_INTERVAL, _MASK_SLOPE = 8.1, 1 / 6  # the usual mask of a CUSUM, in standard deviations
_STEADY_RATIOS = (0.63, 1.37)
_ROUNDING = 1e-5  # a result that is on its limit stays on it through a change of unit


@dataclass(frozen=True)
class Criterion:
    """The mean of every `span` consecutive tests, from position `first` on, must be `least` or more."""

    code: Literal["each_result", "mean_of_three", "mean_of_period"]
    formula: str
    least: float
    span: int = 1
    first: int = 0
    deviation: float | None = None  # the σ in `least`

    def from_test(self, position: int) -> "Criterion":
        """Only for the groups that end at this position or later."""
        return replace(self, first=max(self.first, position + 1 - self.span))

    def means(self, series: Floats) -> Floats:
        return running_means(series[self.first :], self.span)

    def breaches(self, series: Floats) -> Ints:
        """The position in the series at which each group that falls short begins."""
        return self.first + np.flatnonzero(self.means(series) < self.least * (1 - _ROUNDING))


def running_means(series: Floats, span: int) -> Floats:
    """The mean of every `span` consecutive tests. The groups overlap, so none depends on where a record begins."""
    means: Floats = sliding_window_view(series, span).mean(axis=1) if len(series) >= span else series[:0]
    return means


def aci_criteria(specified: float, unit: aci.Unit) -> tuple[Criterion, Criterion]:
    """ACI 318-19: each test, and each mean of three, against f'c. All are in `unit`."""
    least = aci.least_single_test(specified, unit)
    each = Criterion("each_result", f"f'c − {specified - least:.4g} {unit}", least)
    return each, Criterion("mean_of_three", "f'c", specified, span=3)


def en206_criteria(
    characteristic_mpa: float, series_mpa: Floats, established_mpa: float | None = None
) -> tuple[Criterion, Criterion]:
    """EN 206:2013: each result, and the mean of each three or, in continuous production, of the last fifteen."""
    each = Criterion("each_result", "fck − 4 MPa", en206.least_single_result_mpa(characteristic_mpa))
    if len(series_mpa) < en206.LEAST_RECORD_TESTS:
        return each, Criterion("mean_of_three", "fck + 4 MPa", characteristic_mpa + 4, span=3)
    deviation_mpa = en206_deviation_mpa(series_mpa, established_mpa)
    least_mpa = en206.pass_mark_mpa(characteristic_mpa, deviation_mpa)
    first = len(series_mpa) - PERIOD_TESTS
    return each, Criterion("mean_of_period", "fck + 1.48 σ", least_mpa, PERIOD_TESTS, first, deviation_mpa)


def en206_deviation_mpa(series_mpa: Floats, established_mpa: float | None = None) -> float:
    """EN 206:2013: σ stands while the last 15 results scatter by 0.63 σ to 1.37 σ. Otherwise it is that of the last 35.

    Unless it is given, σ is established on the 35 results before those 15, or on the first 35 of a shorter series.
    """
    if established_mpa is None:
        end = max(len(series_mpa) - PERIOD_TESTS, en206.LEAST_RECORD_TESTS)
        established_mpa = float(series_mpa[end - en206.LEAST_RECORD_TESTS : end].std(ddof=1))
    low, high = _STEADY_RATIOS
    latest_mpa = series_mpa[-PERIOD_TESTS:].std(ddof=1)
    if low * (1 - _ROUNDING) * established_mpa <= latest_mpa <= high * (1 + _ROUNDING) * established_mpa:
        return established_mpa
    return float(series_mpa[-en206.LEAST_RECORD_TESTS :].std(ddof=1))


def cusum(series: Floats, targets: Floats) -> Floats:
    """EN 206:2013, method C, on a series in standard deviations. Shape (2, tests): the falling and the rising sum.

    L = max(0, L + target − x − 1/6), and likewise upward. The first of `targets` holds until a sum passes
    `DECISION_INTERVAL`. Then both sums start again, with the target of that moment.
    """
    path, falling, rising, target = [], 0.0, 0.0, targets[0]
    for value, next_target in zip(series, targets, strict=True):
        falling = max(0.0, falling + target - value - _MASK_SLOPE)
        rising = max(0.0, rising + value - target - _MASK_SLOPE)
        path.append((falling, rising))
        if max(falling, rising) > DECISION_INTERVAL:
            falling, rising, target = 0.0, 0.0, next_target
    return np.array(path).T
