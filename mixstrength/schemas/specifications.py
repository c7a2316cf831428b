"""What a mix is asked to meet: the options of a check and of a design."""

from typing import Annotated, Any, Literal, NotRequired, Required, cast

from pydantic import Field
from typing_extensions import TypedDict

from mixstrength.concrete.codes import aci, en206
from mixstrength.concrete.fields import AGE, BINDER, INPUT_NAMED, REPLACEMENT, TEMPERATURE, WATER_BINDER
from mixstrength.concrete.materials import ADDITIONS, CEMENT
from mixstrength.schemas.base import Megapascals, Number, closed
from mixstrength.schemas.options import PerKg, PredictOptions
from mixstrength.schemas.plans import NewMixOptions

_SCATTER = "The plant's batch-to-batch scatter, on the request's specimen. By default, from the plant tests."
_ScatterMpa = Annotated[Number, Field(gt=0, le=20, description=_SCATTER)]
_AdditionName: Any = Literal[tuple(addition.name for addition in ADDITIONS)]
_Additions = Annotated[list[_AdditionName], Field(max_length=len(ADDITIONS))]
_Age = Annotated[Number, Field(ge=INPUT_NAMED[AGE].lowest, le=INPUT_NAMED[AGE].highest)]
_SpecifiedAge = Annotated[_Age, Field(description="When the strength is due. A mix of another age is refused.")]
_AggregateSize: Any = Literal[aci.AGGREGATE_SIZES_MM]


@closed
class AciSpecification(TypedDict, total=False):
    """ACI 301 strength with ACI 318-19 exposure classes. Give f'c on cylinders, in MPa or in psi."""

    code: Required[Literal["aci"]]
    specified_strength_mpa: Megapascals
    specified_strength_psi: Annotated[Number, Field(ge=500, le=29_000)]
    age_days: _SpecifiedAge
    exposure_classes: Annotated[list[aci.ExposureClass], Field(max_length=15)]
    standard_deviation_mpa: _ScatterMpa
    standard_deviation_psi: Annotated[Number, Field(ge=30, le=2900, description=_SCATTER)]
    test_count: Annotated[int, Field(strict=True, ge=15, le=1_000_000, description="Tests behind that deviation.")]
    nominal_max_aggregate_mm: Annotated[_AggregateSize, Field(description="Sets the air that F1, F2 and F3 need.")]
    plain_concrete: Annotated[bool, Field(strict=True, description="Unreinforced, which eases F3's w/cm and f'c.")]


@closed
class EnSpecification(TypedDict, total=False):
    """An EN 206 strength class with exposure classes, judged at the mix's age of 28 to 91 days."""

    code: Required[Literal["en206"]]
    strength_class: Required[en206.StrengthClass]
    age_days: _SpecifiedAge
    exposure_classes: Annotated[list[en206.ExposureClass], Field(max_length=18)]
    standard_deviation_mpa: _ScatterMpa
    counted_in_full: Annotated[_Additions, Field(description="Additions that count wholly as cement, not by k-value.")]


Specification = Annotated[AciSpecification | EnSpecification, Field(discriminator="code")]


@closed
class OtherAge(TypedDict):
    """A mean that the same mix must also reach, at its own curing temperature unless another is given."""

    age_days: _Age
    target_mean_mpa: Megapascals
    curing_temperature_c: NotRequired[
        Annotated[Number, Field(ge=INPUT_NAMED[TEMPERATURE].lowest, le=INPUT_NAMED[TEMPERATURE].highest)]
    ]


def _closed(name: str, members: dict[str, Any]) -> Any:
    return closed(cast(Any, TypedDict)(name, members, total=False))


def _bound(name: str, most: float) -> Any:
    return _closed(name, dict.fromkeys(("min", "max"), Annotated[Number, Field(ge=0, le=most)]))


_SHARES = (REPLACEMENT, *(addition.percent_field for addition in ADDITIONS))
Bounds: Any = _closed(
    "Bounds",
    dict.fromkeys((BINDER, CEMENT.mass_field), _bound("MassBound", INPUT_NAMED[CEMENT.mass_field].highest))
    | {WATER_BINDER: _bound("RatioBound", INPUT_NAMED[WATER_BINDER].highest)}
    | dict.fromkeys(_SHARES, _bound("PercentBound", 100)),
)


class CheckOptions(PredictOptions, total=False):
    target_mean_mpa: Annotated[Megapascals, Field(description="A required mean, in place of a specification.")]
    specification: Specification
    other_ages: Annotated[list[OtherAge], Field(max_length=5, description="All must be met as well.")]


class DesignOptions(CheckOptions, NewMixOptions, total=False):
    objective: Annotated[
        Literal["carbon", "cost", "replacement"],
        Field(description="Least carbon (the default), least cost, or most replacement."),
    ]
    confidence: Annotated[
        Number, Field(ge=0.5, le=0.99, description="Probability that the mean reaches the target; 0.9 by default.")
    ]
    additions: Annotated[
        _Additions, Field(description="Those that the plant has. By default, the reference's and the family's own.")
    ]
    bounds: Annotated[Bounds, Field(description="Your own limits. They only restrict: `step` goes further.")]
    prices: Annotated[PerKg, Field(description="Any currency, per kg. Cement and each addition are required.")]
    count: Annotated[int, Field(strict=True, ge=1, le=10, description="The most trial mixes to return; 3 by default.")]
