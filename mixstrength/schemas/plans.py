"""What `plan` takes and returns. A design shares the step and the trial batch."""

from typing import Annotated, Required

from pydantic import Field
from typing_extensions import TypedDict

from mixstrength.errors import optional
from mixstrength.schemas.base import Number, Result, closed
from mixstrength.schemas.options import CarbonOptions
from mixstrength.schemas.results import AssessedMix, ModelTag


@closed
class StepOption(TypedDict, total=False):
    """How far a new mix may lie from the reference."""

    replacement_percent: Annotated[Number, Field(ge=0, le=100, description="Points of replacement; 15 by default.")]
    binder_percent: Annotated[Number, Field(ge=0, le=200, description="Of the reference's binder; 20 by default.")]


@closed
class AggregateState(TypedDict):
    """Both are percentages of the oven-dry mass."""

    moisture_percent: Annotated[Number, Field(ge=0, le=30, description="Total, with what is absorbed.")]
    absorption_percent: Annotated[Number, Field(ge=0, le=30)]


@closed
class TrialBatch(TypedDict, total=False):
    """A laboratory's batch. An aggregate that is left out is saturated and surface-dry."""

    volume_l: Required[Annotated[Number, Field(ge=1, le=20_000)]]
    fine_aggregate: AggregateState
    coarse_aggregate: AggregateState


class NewMixOptions(CarbonOptions, total=False):
    step: StepOption
    trial_batch: TrialBatch


class PlanOptions(NewMixOptions, total=False):
    count: Annotated[int, Field(strict=True, ge=1, le=50, description="Mixes to propose; 5 by default.")]


class BatchedMix(AssessedMix):
    batch_kg: dict[str, float] | None = optional(
        "With `trial_batch`: what to weigh out, with the aggregates as they are."
    )


class PlannedMix(BatchedMix):
    test_ages_days: list[float]
    test_temperatures_c: list[float] = Field(description="The curing for each of those ages.")
    is_reference: bool
    doubt_after_percent: float = Field(description="`doubt_percent` once this mix and those before it are tested.")


class Plan(Result):
    mixes: list[PlannedMix] = Field(description="Best first.")
    positions: list[int] | None = Field(description="In the request's `mixes`, from 0; null with a `reference_mix`.")
    doubt_percent: float = Field(description="The standard deviation of a mix's mean now, over all the candidates.")
    model: ModelTag
