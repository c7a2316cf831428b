"""EN 206 and EN 1992-1-1:2004, from secondary sources that cite them."""

from collections.abc import Collection
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.cements import Cement
from mixstrength.concrete.codes.held import of_each_cement
from mixstrength.concrete.materials import ADDITIONS, CEMENT, FLY_ASH, GGBFS, SILICA_FUME, WATER, Material
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.specimens import SPECIMEN_FACTOR, Specimen

PRODUCTION_EDITION = "EN 206:2013"
DESIGN_EDITION = "EN 1992-1-1:2004"
EXPOSURE_EDITION = "EN 206-1:2000, Table F.1"
LEAST_DEVIATION_MPA = 3.0
LEAST_RECORD_TESTS = 35

# C28/35 and C32/40 are national classes, of BS 8500 among others.
StrengthClass = Literal[
    "C8/10", "C12/15", "C16/20", "C20/25", "C25/30", "C28/35", "C30/37", "C32/40", "C35/45", "C40/50",
    "C45/55", "C50/60", "C55/67", "C60/75", "C70/85", "C80/95", "C90/105", "C100/115",
]  # fmt: skip
ExposureClass = Literal[
    "X0", "XC1", "XC2", "XC3", "XC4", "XS1", "XS2", "XS3", "XD1", "XD2", "XD3",
    "XF1", "XF2", "XF3", "XF4", "XA1", "XA2", "XA3",
]  # fmt: skip


class Exposure(NamedTuple):
    """A column of Table F.1. It is a recommendation: each country sets its own."""

    min_class: StrengthClass
    max_water_cement_ratio: float | None = None
    min_cement_kg_m3: float | None = None
    min_air_percent: float | None = None


EXPOSURES: dict[ExposureClass, Exposure] = {
    "X0": Exposure("C12/15"),
    "XC1": Exposure("C20/25", 0.65, 260),
    "XC2": Exposure("C25/30", 0.60, 280),
    "XC3": Exposure("C30/37", 0.55, 280),
    "XC4": Exposure("C30/37", 0.50, 300),
    "XS1": Exposure("C30/37", 0.50, 300),
    "XS2": Exposure("C35/45", 0.45, 320),
    "XS3": Exposure("C35/45", 0.45, 340),
    "XD1": Exposure("C30/37", 0.55, 300),
    "XD2": Exposure("C30/37", 0.55, 300),
    "XD3": Exposure("C35/45", 0.45, 320),
    "XF1": Exposure("C30/37", 0.55, 300),
    "XF2": Exposure("C25/30", 0.55, 300, 4),
    "XF3": Exposure("C30/37", 0.50, 320, 4),
    "XF4": Exposure("C30/37", 0.45, 340, 4),
    "XA1": Exposure("C30/37", 0.55, 300),
    "XA2": Exposure("C30/37", 0.50, 320),
    "XA3": Exposure("C35/45", 0.45, 360),
}
# Each k-value, and the most that counts against the mass of a CEM I and of a CEM II/A. Other cements have none.
_K_VALUES = {FLY_ASH: (0.4, 1 / 3, 1 / 4), GGBFS: (0.6, 1.0, 1.0), SILICA_FUME: (2.0, 0.11, 0.11)}
_MOST_HELD_IN_II_A_PERCENT = 20
_MOST_SAVED_BY_SILICA_FUME_KG_M3 = 30


def characteristic_strength_mpa(strength_class: StrengthClass, specimen: Specimen) -> float:
    """EN 206:2013: a class names fck, the 5 % fractile, on cylinders and then on cubes."""
    cylinder, cube = strength_class.removeprefix("C").split("/")
    return float(cylinder if specimen == "cylinder" else cube)


def least_single_result_mpa(characteristic_mpa: float) -> float:
    """EN 206:2013: no result may be more than 4 MPa under fck."""
    return characteristic_mpa - 4


def pass_mark_mpa(characteristic_mpa: float, deviation_mpa: float) -> float:
    """EN 206:2013: the mean of 15 or more results must reach fck + 1.48 σ. A plant at it fails half the time."""
    return characteristic_mpa + 1.48 * deviation_mpa


def target_mean_with_record_mpa(characteristic_mpa: float, deviation_mpa: float) -> float:
    """What producers aim at: fck + 2 σ, with σ at least 3 MPa."""
    return characteristic_mpa + 2 * max(deviation_mpa, LEAST_DEVIATION_MPA)


def target_mean_without_record_mpa(characteristic_mpa: float, specimen: Specimen) -> float:
    """EN 1992-1-1:2004: fcm = fck + 8 MPa on cylinders. On cubes that margin is 10 MPa, over the class's cube value."""
    return characteristic_mpa + 8 * SPECIMEN_FACTOR[specimen]


def restricts_cement_type(exposure: ExposureClass) -> bool:
    """Table F.1: where sulfate is the cause of XA2 or XA3, the cement must resist it."""
    return exposure in ("XA2", "XA3")


def k_value(addition: Material, exposure: ExposureClass) -> float:
    """EN 206:2013: silica fume counts only once against carbonation and frost, where the w/c may be over 0.45."""
    is_open = exposure.startswith(("XC", "XF")) and (EXPOSURES[exposure].max_water_cement_ratio or 0) > 0.45
    return 1.0 if addition == SILICA_FUME and is_open else _K_VALUES[addition][0]


def water_cement_ratio(exposure: ExposureClass, in_full: Collection[str], mixes: Mixes) -> Floats:
    """EN 206:2013: water ÷ (cement + k × each addition). The additions that are named `in_full` count wholly."""
    counted = _counted_kg_m3(exposure, in_full, mixes)
    return mixes.column(WATER.mass_field) / (mixes.column(CEMENT.mass_field) + sum(counted.values()))


def cement_content_kg_m3(exposure: ExposureClass, in_full: Collection[str], mixes: Mixes) -> Floats:
    """EN 206:2013: cement + k × each addition. Silica fume helps only a cement within 30 kg/m³ of the class's least."""
    cement, counted = mixes.column(CEMENT.mass_field), _counted_kg_m3(exposure, in_full, mixes)
    if SILICA_FUME.name not in in_full:
        least = (EXPOSURES[exposure].min_cement_kg_m3 or 0) - _MOST_SAVED_BY_SILICA_FUME_KG_M3
        counted[SILICA_FUME] *= cement + 0.5 >= least  # as a batch sheet shows it
    return cement + sum(counted.values())


def _counted_kg_m3(exposure: ExposureClass, in_full: Collection[str], mixes: Mixes) -> dict[Material, Floats]:
    counted = {each: mixes.column(each.mass_field) for each in ADDITIONS if each.name in in_full}
    for each in _K_VALUES:
        most_kg_m3 = mixes.column(CEMENT.mass_field) * of_each_cement(mixes, partial(_most_counted, each))
        counted.setdefault(each, k_value(each, exposure) * np.minimum(mixes.column(each.mass_field), most_kg_m3))
    return counted


def _most_counted(addition: Material, cement: Cement) -> float:
    _, with_portland, with_blend = _K_VALUES[addition]
    held_percent = cement.most_percent(ADDITIONS)
    if held_percent > _MOST_HELD_IN_II_A_PERCENT or (addition == SILICA_FUME and addition in cement.held_percent):
        return 0.0
    return with_blend if held_percent else with_portland
