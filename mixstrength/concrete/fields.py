"""The fields of a mix: their names, units and defaults, and what is possible at all."""

from dataclasses import dataclass
from typing import Literal

from mixstrength.concrete.cements import CEMENTS, HELD_ADDITIONS, STRENGTH_CLASSES
from mixstrength.concrete.materials import (
    ADDITIONS,
    CEMENT,
    COARSE_AGGREGATE,
    FINE_AGGREGATE,
    SUPERPLASTICIZER,
    WATER,
    Material,
)

Form = Literal["ratios", "weights"]

AGE = "age_days"
TEMPERATURE = "curing_temperature_c"
AIR = "air_percent"
CEMENT_CLASS = "cement_strength_class"
CEMENT_TYPE = "cement_type"
WATER_BINDER = "water_binder_ratio"
# Worked out, never given.
BINDER = "binder_kg_m3"
REPLACEMENT = "replacement_percent"
SAND_SHARE = "sand_share"
VOLUME = "volume_m3"
HELD = "held_in_cement_percent"
# Shares of the binder that count what the cement holds, each under the name of the share that is added at the mixer.
TOTALS = {name: f"total_{name}" for name in (*(each.percent_field for each in HELD_ADDITIONS), REPLACEMENT)}
TOTAL_REPLACEMENT = TOTALS[REPLACEMENT]

STANDARD_AGE_DAYS = 28.0
STANDARD_TEMPERATURE_C = 20.0
STANDARD_CURING_C = (18.0, 25.0)
ENTRAPPED_AIR_PERCENT = 2.0
MOST_ENTRAPPED_AIR_PERCENT = 3.5
YIELD_TOLERANCE_M3 = 0.10
_MOST_KG_M3 = 4000.0


@dataclass(frozen=True)
class Input:
    """One field of a mix. `lowest` and `highest` bound what is possible, not what a model has seen."""

    name: str
    label: str
    unit: str
    lowest: float
    highest: float
    default: float | None = None
    form: Form | None = None  # None: part of either form

    @property
    def required(self) -> bool:
        return self.default is None and self.name != CEMENT_CLASS


def _mass(material: Material, lowest: float = 0, default: float | None = None, form: Form | None = None) -> Input:
    return Input(material.mass_field, material.label, "kg/m³", lowest, _MOST_KG_M3, default, form)


# A mix uses the fields of one form, plus those of neither. The order is that of the rows of a table of mixes.
INPUTS = (
    _mass(CEMENT, form="weights"),
    *(_mass(addition, default=0.0, form="weights") for addition in ADDITIONS),
    _mass(WATER, lowest=10),
    _mass(FINE_AGGREGATE),
    _mass(COARSE_AGGREGATE),
    Input(SUPERPLASTICIZER.mass_field, SUPERPLASTICIZER.label, "kg/m³", 0, 300, 0.0, "weights"),
    Input(AGE, "Age", "days", 0.1, 36_500, STANDARD_AGE_DAYS),
    Input(TEMPERATURE, "Curing temperature", "°C", 0, 100, STANDARD_TEMPERATURE_C),
    Input(AIR, "Air content", "%", 0, 20, ENTRAPPED_AIR_PERCENT),
    Input(CEMENT_TYPE, "Cement type", "", 0, len(CEMENTS) - 1, 0.0),
    Input(CEMENT_CLASS, "Cement strength class", "", STRENGTH_CLASSES[0], STRENGTH_CLASSES[-1]),
    Input(WATER_BINDER, "Water/binder ratio", "", 0.1, 3, form="ratios"),
    *(Input(each.percent_field, f"{each.label} share of binder", "%", 0, 100, 0.0, "ratios") for each in ADDITIONS),
    Input(SUPERPLASTICIZER.percent_field, "Superplasticizer by mass of binder", "%", 0, 35, 0.0, "ratios"),
)
INPUT_NAMED = {spec.name: spec for spec in INPUTS}
FIELDS = tuple(INPUT_NAMED)


def form_fields(form: Form) -> tuple[str, ...]:
    return tuple(spec.name for spec in INPUTS if spec.form in (form, None))
