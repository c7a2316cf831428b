"""ACI 301 and ACI 318-19, from secondary sources that cite them. The MPa and psi figures are not conversions."""

from typing import Literal

import numpy as np

STRENGTH_EDITION = "ACI 301-20"
EXPOSURE_EDITION = "ACI 318-19"
MPA_PER_PSI = 0.006894757293168

Unit = Literal["MPa", "psi"]
ExposureClass = Literal[
    "F0", "F1", "F2", "F3", "S0", "S1", "S2", "S3-1", "S3-2", "W0", "W1", "W2", "C0", "C1", "C2"
]  # fmt: skip

# The classes that share a largest w/cm and a least f'c, in MPa and in psi.
_EXPOSURE: tuple[tuple[set[ExposureClass], float | None, float, float], ...] = (
    ({"F0", "S0", "W0", "W1", "C0", "C1"}, None, 17, 2500),
    ({"F1"}, 0.55, 24, 3500),
    ({"S1", "W2"}, 0.50, 28, 4000),
    ({"F2", "S2", "S3-1"}, 0.45, 31, 4500),
    ({"F3", "C2", "S3-2"}, 0.40, 35, 5000),
)


def k_factor(test_count: int) -> float:
    """ACI 301-20: the allowance on a standard deviation from 15 to 29 tests."""
    return float(np.interp(test_count, (15, 20, 25, 30), (1.16, 1.08, 1.03, 1.00)))


def required_average_with_record(specified: float, deviation: float, test_count: int, unit: Unit) -> float:
    """ACI 301-20: f'cr from f'c and the plant's standard deviation, all in `unit`."""
    ks = k_factor(test_count) * deviation
    high_strength, allowance = (35, 3.5) if unit == "MPa" else (5000, 500)
    for_single_tests = specified - allowance if specified <= high_strength else 0.90 * specified
    return max(specified + 1.34 * ks, for_single_tests + 2.33 * ks)


def required_average_without_record(specified: float, unit: Unit) -> float:
    """ACI 301-20: f'cr from f'c alone, both in `unit`."""
    low, high, margins = (21, 35, (7.0, 8.3, 5.0)) if unit == "MPa" else (3000, 5000, (1000, 1200, 700))
    if specified < low:
        return specified + margins[0]
    return specified + margins[1] if specified <= high else 1.1 * specified + margins[2]


def max_water_binder_ratio(exposure: ExposureClass) -> float | None:
    """ACI 318-19: the largest w/cm of an exposure class, if it sets one."""
    return next(ratio for classes, ratio, _, _ in _EXPOSURE if exposure in classes)


def min_specified_strength(exposure: ExposureClass, unit: Unit) -> float:
    """ACI 318-19: the least f'c of an exposure class, in `unit`."""
    return next(mpa if unit == "MPa" else psi for classes, _, mpa, psi in _EXPOSURE if exposure in classes)


def max_replacement_percent(exposure: ExposureClass, family: str) -> float | None:
    """ACI 318-19: F3 caps slag at 50 % of the binder, and pozzolans, which by inference include RHA, at 25 %."""
    if exposure != "F3":
        return None
    return 50 if family == "ggbfs" else 25


def needs_entrained_air(exposure: ExposureClass) -> bool:
    """ACI 318-19: concrete that freezes while wet must be air-entrained."""
    return exposure in ("F1", "F2", "F3")


def restricts_cement_type(exposure: ExposureClass) -> bool:
    """ACI 318-19: sulfate exposure limits the types of cement."""
    return exposure in ("S1", "S2", "S3-1", "S3-2")
