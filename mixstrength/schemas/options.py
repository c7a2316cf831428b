"""The options of each operation. They are keyword arguments in Python and top-level fields over HTTP."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field, GetPydanticSchema
from typing_extensions import TypedDict

from mixstrength.concrete.fields import AGE, AIR, TEMPERATURE, WATER_BINDER
from mixstrength.concrete.materials import ADDITIONS, MATERIALS
from mixstrength.concrete.specimens import Specimen
from mixstrength.errors import InvalidInputError
from mixstrength.schemas.base import Megapascals, Number
from mixstrength.schemas.limits import MAX_SWEEP_POINTS

FamilyName = Literal["ggbfs", "rha"]
Recipe = Literal["anchored", "published"]

# A figure for one kilogram of each material. `addition` is another name for the family's own slag or ash.
_MaterialName: Any = Literal[(*(material.name for material in MATERIALS), "addition")]
PerKg = dict[_MaterialName, Annotated[Number, Field(ge=0, le=1e9)]]

SWEEP_FIELDS = (*(addition.percent_field for addition in ADDITIONS), WATER_BINDER, AGE, TEMPERATURE, AIR)
_SweepField: Any = Literal[SWEEP_FIELDS]
SweepField = Annotated[str, GetPydanticSchema(lambda _, handler: handler(_SweepField))]


def family_name(name: str) -> str:
    if name not in get_args(FamilyName):
        known = " or ".join(get_args(FamilyName))
        raise InvalidInputError.at("family", f"unknown family {name!r}: use {known}", "unknown_choice")
    return name


class ModelOptions(TypedDict, total=False):
    specimen: Annotated[
        Specimen, Field(description="Governs the answer and the plant tests. Cylinder by default; required with tests.")
    ]
    plant: Annotated[
        str, Field(strict=True, max_length=200, description="A table that the server holds, in place of plant_tests.")
    ]
    mix_designs: Any  # mixes with their `mix_code`, or what was read from a table of them
    model_version: Annotated[
        str, Field(strict=True, max_length=200, description="A pin: any other model refuses the request, with 409.")
    ]
    recipe: Annotated[Recipe, Field(description="The model's own by default.")]


class PlantOptions(ModelOptions, total=False):
    plant_tests: Any  # mixes with their `strength_mpa`, or what was read from a table of them


class PredictOptions(PlantOptions, total=False):
    explain: Annotated[bool, Field(strict=True, description="Add the law's, the learner's and the plant's parts.")]


class CarbonOptions(PredictOptions, total=False):
    carbon_factors: Annotated[PerKg, Field(description="kg CO₂e per kg, each in place of its default.")]


class SweepOptions(CarbonOptions, total=False):
    values: Annotated[
        list[Number],
        Field(min_length=1, max_length=MAX_SWEEP_POINTS, description="By default, 41 across the model's range."),
    ]
    target_mpa: Annotated[Megapascals, Field(description="Also find the age at which the mix reaches this.")]
