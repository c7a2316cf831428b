"""What `plan` takes and returns."""

from typing import Annotated

from pydantic import Field

from mixstrength.schemas.base import Result
from mixstrength.schemas.options import CarbonOptions
from mixstrength.schemas.results import AssessedMix, ModelTag


class PlanOptions(CarbonOptions, total=False):
    count: Annotated[int, Field(strict=True, ge=1, le=50, description="Mixes to propose; 5 by default.")]


class PlannedMix(AssessedMix):
    doubt_after_percent: float = Field(description="`doubt_percent` once this mix and those before it are tested.")


class Plan(Result):
    mixes: list[PlannedMix] = Field(description="Best first.")
    positions: list[int] | None = Field(description="In the request's `mixes`, from 0; null with a `reference_mix`.")
    doubt_percent: float = Field(description="The standard deviation of a mix's mean now, over all the candidates.")
    model: ModelTag
