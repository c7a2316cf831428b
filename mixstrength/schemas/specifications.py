"""What a mix is asked to meet: the options of a check and of a design."""

from typing import Annotated, Literal, Required

from pydantic import Field
from typing_extensions import TypedDict

from mixstrength.concrete.codes.aci import ExposureClass
from mixstrength.concrete.codes.en206 import StrengthClass
from mixstrength.schemas.base import Megapascals, Number, closed
from mixstrength.schemas.options import CarbonOptions, PerKg, PredictOptions

_Scatter = Annotated[Number, Field(gt=0, le=20, description="The plant's scatter on the request's specimen, MPa.")]


@closed
class AciSpecification(TypedDict, total=False):
    """ACI 301 strength with ACI 318-19 exposure classes. Give f'c on cylinders, in MPa or in psi."""

    code: Required[Literal["aci"]]
    specified_strength_mpa: Megapascals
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


class CheckOptions(PredictOptions, total=False):
    target_mean_mpa: Annotated[Megapascals, Field(description="A required mean, in place of a specification.")]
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
