"""The options of each operation. They are keyword arguments in Python and top-level fields over HTTP."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Required

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from mixstrength.concrete.families import Specimen
from mixstrength.schemas.limits import MAX_SWEEP_POINTS

Mix = Mapping[str, Any]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
_Megapascals = Annotated[Number, Field(ge=1, le=200)]
_Scatter = Annotated[Number, Field(gt=0, le=20, description="The plant's scatter on the request's specimen, MPa.")]
_PerKg = Annotated[Number, Field(ge=0, le=1e9)]

ExposureClass = Literal[
    "F0", "F1", "F2", "F3", "S0", "S1", "S2", "S3-1", "S3-2", "W0", "W1", "W2", "C0", "C1", "C2"
]  # fmt: skip
StrengthClass = Literal[
    "C12/15", "C16/20", "C20/25", "C25/30", "C30/37", "C35/45", "C40/50",
    "C45/55", "C50/60", "C55/67", "C60/75", "C70/85", "C80/95", "C90/105",
]  # fmt: skip

# A misspelt option must not fall back to its default.
closed = with_config(ConfigDict(extra="forbid"))


@closed
class AciSpecification(TypedDict, total=False):
    """ACI 301 strength with ACI 318-19 exposure classes. Give f'c on cylinders, in MPa or in psi."""

    code: Required[Literal["aci"]]
    specified_strength_mpa: _Megapascals
    specified_strength_psi: Annotated[Number, Field(ge=500, le=29_000)]
    exposure_classes: Annotated[list[ExposureClass], Field(max_length=15)]
    standard_deviation_mpa: _Scatter
    test_count: Annotated[int, Field(strict=True, ge=15, le=1_000_000, description="Tests behind that deviation.")]


@closed
class EnSpecification(TypedDict, total=False):
    """An EN 206 strength class, judged at 28 days."""

    code: Required[Literal["en206"]]
    strength_class: Required[StrengthClass]
    standard_deviation_mpa: _Scatter


Specification = Annotated[AciSpecification | EnSpecification, Field(discriminator="code")]


@closed
class PerKg(TypedDict, total=False):
    """A figure for one kilogram of each material. `addition` is the family's slag or ash."""

    cement: _PerKg
    addition: _PerKg
    water: _PerKg
    fine_aggregate: _PerKg
    coarse_aggregate: _PerKg
    superplasticizer: _PerKg


@closed
class Bound(TypedDict, total=False):
    min: Annotated[Number, Field(ge=0, le=4000)]
    max: Annotated[Number, Field(ge=0, le=4000)]


@closed
class Bounds(TypedDict, total=False):
    """The user's own limits on a designed mix."""

    binder_kg_m3: Bound
    cement_kg_m3: Bound
    water_binder_ratio: Bound
    replacement_percent: Bound


class PlantOptions(TypedDict, total=False):
    specimen: Annotated[
        Specimen, Field(description="Governs the answer and the plant tests. Cylinder by default; required with tests.")
    ]
    plant_tests: Sequence[Mix]


class CarbonOptions(PlantOptions, total=False):
    carbon_factors: Annotated[PerKg, Field(description="kg CO₂e per kg, each in place of its default.")]


class SweepOptions(CarbonOptions, total=False):
    values: Annotated[
        list[Number],
        Field(min_length=1, max_length=MAX_SWEEP_POINTS, description="By default, 41 across the model's range."),
    ]
    target_mpa: Annotated[_Megapascals, Field(description="Also find the age at which the mix reaches this.")]


class CheckOptions(PlantOptions, total=False):
    target_mean_mpa: Annotated[_Megapascals, Field(description="A required mean, in place of a specification.")]
    specification: Specification


class DesignOptions(CheckOptions, CarbonOptions, total=False):
    objective: Annotated[
        Literal["carbon", "cost", "replacement"],
        Field(description="Least carbon (the default), least cost, or most replacement."),
    ]
    confidence: Annotated[
        Number, Field(ge=0.5, le=0.99, description="Probability that the mean reaches the target; 0.9 by default.")
    ]
    bounds: Bounds
    prices: Annotated[PerKg, Field(description="Any currency, per kg. Cement and addition are required.")]
    count: Annotated[int, Field(strict=True, ge=1, le=10, description="Trial mixes to return; 3 by default.")]
