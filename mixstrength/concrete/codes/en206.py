"""EN 206 and EN 1992-1-1:2004, from secondary sources that cite them. Strengths are at 28 days."""

from typing import Literal

from mixstrength.concrete.specimens import Specimen

StrengthClass = Literal[
    "C12/15", "C16/20", "C20/25", "C25/30", "C30/37", "C35/45", "C40/50",
    "C45/55", "C50/60", "C55/67", "C60/75", "C70/85", "C80/95", "C90/105",
]  # fmt: skip


PRODUCTION_EDITION = "EN 206:2013"
DESIGN_EDITION = "EN 1992-1-1:2004"


def characteristic_strength_mpa(strength_class: StrengthClass, specimen: Specimen) -> float:
    """EN 206:2013: a class names fck, the 5 % fractile, on cylinders and then on cubes."""
    cylinder, cube = strength_class.removeprefix("C").split("/")
    return float(cylinder if specimen == "cylinder" else cube)


def required_mean_with_record_mpa(characteristic_mpa: float, deviation_mpa: float) -> float:
    """EN 206:2013: in continuous production the mean must reach fck + 1.48 σ."""
    return characteristic_mpa + 1.48 * deviation_mpa


def mean_cylinder_strength_mpa(characteristic_cylinder_mpa: float) -> float:
    """EN 1992-1-1:2004: fcm = fck + 8 MPa, on cylinders."""
    return characteristic_cylinder_mpa + 8
