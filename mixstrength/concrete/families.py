"""The concrete families: each one's inputs, its paper's ranges and its learner."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from mixstrength.errors import InvalidInputError

Form = Literal["ratios", "weights"]
Recipe = Literal["anchored", "published"]
Specimen = Literal["cylinder", "cube"]

AGE = "age_days"
TEMPERATURE = "curing_temperature_c"
WATER_BINDER = "water_binder_ratio"

STANDARD_AGE_DAYS = 28.0
STANDARD_TEMPERATURE_C = 20.0
_MAX_MASS_KG_M3 = 4000.0


@dataclass(frozen=True)
class Input:
    """One number of a mix. `lowest` and `highest` bound what is possible, not what a model has seen."""

    name: str
    label: str
    unit: str
    lowest: float
    highest: float
    default: float | None = None
    form: Form | None = None  # None: part of either form


@dataclass(frozen=True, eq=False)
class Family:
    """Portland cement concrete with one addition, as one paper describes it."""

    name: str
    material: str
    specific_gravity: float
    carbon_kg_co2e_per_kg: float
    algorithm: Literal["pso-bp-ann", "apo-xgboost"]
    paper_inputs: tuple[str, ...]
    paper_form: Form
    published_ranges: Mapping[str, tuple[float, float]]
    example: Mapping[str, float]

    @cached_property
    def addition_field(self) -> str:
        return f"{self.name}_kg_m3"

    @cached_property
    def replacement_field(self) -> str:
        return f"{self.name}_percent"

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        """Every field that a mix may have. A mix uses those of one form, plus those of neither."""
        inputs = (
            Input("cement_kg_m3", "Cement", "kg/m³", 0, _MAX_MASS_KG_M3, form="weights"),
            Input(self.addition_field, self.material, "kg/m³", 0, _MAX_MASS_KG_M3, form="weights"),
            Input(WATER_BINDER, "Water/binder ratio", "", 0.1, 3, form="ratios"),
            Input(self.replacement_field, f"{self.material} share of binder", "%", 0, 100, form="ratios"),
            Input("water_kg_m3", "Water", "kg/m³", 10, _MAX_MASS_KG_M3),
            Input("fine_aggregate_kg_m3", "Fine aggregate", "kg/m³", 0, _MAX_MASS_KG_M3),
            Input("coarse_aggregate_kg_m3", "Coarse aggregate", "kg/m³", 0, _MAX_MASS_KG_M3),
            Input("superplasticizer_kg_m3", "Superplasticizer", "kg/m³", 0, 300, 0.0, "weights"),
            Input("superplasticizer_percent", "Superplasticizer by mass of binder", "%", 0, 35, 0.0, "ratios"),
            Input(AGE, "Age", "days", 0.1, 36_500, STANDARD_AGE_DAYS),
        )
        if TEMPERATURE in self.paper_inputs:
            return (*inputs, Input(TEMPERATURE, "Curing temperature", "°C", 0, 100, STANDARD_TEMPERATURE_C))
        return inputs

    @cached_property
    def fields(self) -> tuple[str, ...]:
        return tuple(spec.name for spec in self.inputs)

    @cached_property
    def ranged_fields(self) -> tuple[str, ...]:
        """The fields that a model keeps a range for: the paper's, and what the strength law needs."""
        return tuple(dict.fromkeys((*self.paper_inputs, WATER_BINDER, self.replacement_field, AGE)))

    def form_fields(self, form: Form) -> tuple[str, ...]:
        return tuple(spec.name for spec in self.inputs if spec.form in (form, None))


GGBFS = Family(
    name="ggbfs",
    material="Slag (GGBFS)",
    specific_gravity=2.90,
    carbon_kg_co2e_per_kg=0.155,  # MPA Fact Sheet 18, 2025
    algorithm="pso-bp-ann",
    paper_inputs=(
        TEMPERATURE,
        WATER_BINDER,
        "water_kg_m3",
        "ggbfs_percent",
        "fine_aggregate_kg_m3",
        "coarse_aggregate_kg_m3",
        "superplasticizer_percent",
    ),
    paper_form="ratios",
    published_ranges={  # the paper's Table 1
        TEMPERATURE: (5, 75),
        WATER_BINDER: (0.25, 0.889),
        "water_kg_m3": (128, 295),
        "ggbfs_percent": (0, 85),
        "fine_aggregate_kg_m3": (395, 947),
        "coarse_aggregate_kg_m3": (723, 1135),
        "superplasticizer_percent": (0, 2.9),
    },
    example={
        TEMPERATURE: 20,
        WATER_BINDER: 0.45,
        "ggbfs_percent": 40,
        "water_kg_m3": 170,
        "fine_aggregate_kg_m3": 780,
        "coarse_aggregate_kg_m3": 1040,
        "superplasticizer_percent": 0.5,
    },
)

RHA = Family(
    name="rha",
    material="Rice husk ash",
    specific_gravity=2.15,
    carbon_kg_co2e_per_kg=0.103,  # Alnahhal et al. 2018, by way of doi:10.3390/su17219382
    algorithm="apo-xgboost",
    paper_inputs=(
        "water_kg_m3",
        "cement_kg_m3",
        "fine_aggregate_kg_m3",
        "coarse_aggregate_kg_m3",
        "rha_kg_m3",
        AGE,
        "superplasticizer_kg_m3",
    ),
    paper_form="weights",
    published_ranges={  # the paper's Table 2
        "water_kg_m3": (132.4, 221),
        "cement_kg_m3": (240, 783),
        "fine_aggregate_kg_m3": (344, 956.9),
        "coarse_aggregate_kg_m3": (906, 1324),
        "rha_kg_m3": (0, 153),
        AGE: (1, 91),
        "superplasticizer_kg_m3": (0, 72.6),
    },
    example={
        "cement_kg_m3": 405,
        "rha_kg_m3": 45,
        "water_kg_m3": 165,
        "fine_aggregate_kg_m3": 700,
        "coarse_aggregate_kg_m3": 1060,
        "superplasticizer_kg_m3": 3,
        AGE: 28,
    },
)

FAMILIES: Mapping[str, Family] = {family.name: family for family in (GGBFS, RHA)}


def family_named(name: str) -> Family:
    if name not in FAMILIES:
        raise InvalidInputError.at("family", f"unknown family {name!r}: use {' or '.join(FAMILIES)}")
    return FAMILIES[name]
