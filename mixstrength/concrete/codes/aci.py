"""ACI 301 and ACI 318-19, from secondary sources that cite them. The MPa and psi figures are not conversions."""

from typing import Literal, NamedTuple

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.codes.held import of_each_cement
from mixstrength.concrete.fields import BINDER
from mixstrength.concrete.materials import (
    CEMENT,
    FLY_ASH,
    GGBFS,
    LIMESTONE,
    METAKAOLIN,
    RHA,
    SILICA_FUME,
    WATER,
    Material,
)
from mixstrength.concrete.mixes import Mixes

STRENGTH_EDITION = "ACI 301-20"
EXPOSURE_EDITION = "ACI 318-19"
MPA_PER_PSI = 0.006894757293168

Unit = Literal["MPa", "psi"]
MPA_PER_UNIT: dict[Unit, float] = {"MPa": 1.0, "psi": MPA_PER_PSI}
_HIGH_STRENGTH: dict[Unit, float] = {"MPa": 35, "psi": 5000}
LEAST_RECORD_TESTS = 15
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

AGGREGATE_SIZES_MM = (9.5, 12.5, 19.0, 25.0, 37.5, 50.0, 75.0)
_SEVERE_AIR_PERCENT = (7.5, 7, 6, 6, 5.5, 5, 4.5)
_TARGET_AIR_PERCENT = {"F1": (6, 5.5, 5, 4.5, 4.5, 4, 3.5), "F2": _SEVERE_AIR_PERCENT, "F3": _SEVERE_AIR_PERCENT}
_AIR_TOLERANCE_PERCENT = 1.5
_LEAST_ENTRAINED_PERCENT = 2.5  # the tolerance alone would pass F1 at 75 mm with the 2 % that any mix entraps


class Cap(NamedTuple):
    """The most that some additions may be, together, of the cementitious materials."""

    name: str
    label: str
    additions: tuple[Material, ...]
    most_percent: float


_POZZOLANS = (FLY_ASH, RHA, METAKAOLIN)  # the last two by inference from "fly ash or other pozzolans"
_F3_CAPS = (
    Cap("slag", "slag", (GGBFS,), 50),
    Cap("pozzolan", "fly ash and other pozzolans", _POZZOLANS, 25),
    Cap("silica_fume", "silica fume", (SILICA_FUME,), 10),
    Cap("pozzolan_and_silica_fume", "pozzolans and silica fume", (*_POZZOLANS, SILICA_FUME), 35),
    Cap("all_additions", "slag, pozzolans and silica fume", (GGBFS, *_POZZOLANS, SILICA_FUME), 50),
)


def k_factor(test_count: int) -> float:
    """ACI 301-20: the allowance on a standard deviation from 15 to 29 tests."""
    return float(np.interp(test_count, (15, 20, 25, 30), (1.16, 1.08, 1.03, 1.00)))


def least_single_test(specified: float, unit: Unit) -> float:
    """ACI 318-19: the least that one test may give, from f'c, both in `unit`."""
    allowance = 3.5 if unit == "MPa" else 500
    return specified - allowance if specified <= _HIGH_STRENGTH[unit] else 0.90 * specified


def required_average_with_record(specified: float, deviation: float, test_count: int, unit: Unit) -> float:
    """ACI 301-20: f'cr from f'c and the plant's standard deviation, all in `unit`."""
    ks = k_factor(test_count) * deviation
    return max(specified + 1.34 * ks, least_single_test(specified, unit) + 2.33 * ks)


def required_average_without_record(specified: float, unit: Unit) -> float:
    """ACI 301-20: f'cr from f'c alone, both in `unit`."""
    low, margins = (21, (7.0, 8.3, 5.0)) if unit == "MPa" else (3000, (1000, 1200, 700))
    if specified < low:
        return specified + margins[0]
    return specified + margins[1] if specified <= _HIGH_STRENGTH[unit] else 1.1 * specified + margins[2]


def for_plain_concrete(exposure: ExposureClass) -> ExposureClass:
    """ACI 318-19: the class whose w/cm and f'c apply without reinforcement. Those of F3 are then the same as F2's."""
    return "F2" if exposure == "F3" else exposure


def max_water_cementitious_ratio(exposure: ExposureClass) -> float | None:
    """ACI 318-19: the largest w/cm of an exposure class, if it sets one."""
    return next(ratio for classes, ratio, _, _ in _EXPOSURE if exposure in classes)


def min_specified_strength(exposure: ExposureClass, unit: Unit) -> float:
    """ACI 318-19: the least f'c of an exposure class, in `unit`."""
    return next(mpa if unit == "MPa" else psi for classes, _, mpa, psi in _EXPOSURE if exposure in classes)


def addition_caps(exposure: ExposureClass) -> tuple[Cap, ...]:
    """ACI 318-19: only F3 caps the additions."""
    return _F3_CAPS if exposure == "F3" else ()


def needs_entrained_air(exposure: ExposureClass) -> bool:
    """ACI 318-19: concrete that freezes while wet must be air-entrained."""
    return exposure in _TARGET_AIR_PERCENT


def air_range_percent(
    exposure: ExposureClass, aggregate_mm: float, specified: float, unit: Unit
) -> tuple[float, float]:
    """ACI 318-19: the least and most total air of F1, F2 or F3, for a nominal maximum size of aggregate.

    From an f'c of 35 MPa (5000 psi) up, the air may be 1 point lower (§19.3.3.6).
    """
    target = _TARGET_AIR_PERCENT[exposure][AGGREGATE_SIZES_MM.index(aggregate_mm)]
    least = target - _AIR_TOLERANCE_PERCENT - (1 if specified >= _HIGH_STRENGTH[unit] else 0)
    return max(least, _LEAST_ENTRAINED_PERCENT), target + _AIR_TOLERANCE_PERCENT


def restricts_cement_type(exposure: ExposureClass) -> bool:
    """ACI 318-19: sulfate exposure limits the types of cement."""
    return exposure in ("S1", "S2", "S3-1", "S3-2")


def water_cementitious_ratio(mixes: Mixes) -> Floats:
    """ACI 318-19: w/cm."""
    return mixes.column(WATER.mass_field) / _cementitious_kg_m3(mixes)


def share_percent(additions: tuple[Material, ...], mixes: Mixes) -> Floats:
    """ACI 318-19: these additions, with the most of them that the cement may hold, in the cementitious materials."""
    held_percent = of_each_cement(mixes, lambda cement: cement.most_percent(additions))
    added_kg_m3 = sum(mixes.column(each.mass_field) for each in additions)
    return (100 * added_kg_m3 + held_percent * mixes.column(CEMENT.mass_field)) / _cementitious_kg_m3(mixes)


def _cementitious_kg_m3(mixes: Mixes) -> Floats:
    """Limestone is a filler when it is added at the mixer, and cement when it is ground with the clinker."""
    return mixes.column(BINDER) - mixes.column(LIMESTONE.mass_field)
