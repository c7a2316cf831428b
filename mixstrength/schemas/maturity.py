"""The request and the answer of `maturity`."""

from typing import Annotated, Any

from pydantic import Field, GetPydanticSchema, SkipValidation
from typing_extensions import TypedDict

from mixstrength.schemas.base import Megapascals, Number, Result, closed
from mixstrength.schemas.limits import MAX_LOG_READINGS
from mixstrength.schemas.options import PlantOptions
from mixstrength.schemas.results import Prediction


@closed
class LoggedTemperature(TypedDict):
    hours: Annotated[Number, Field(description="From casting. They must not run backward.")]
    temperature_c: Annotated[Number, Field(description="In the concrete. Of several sensors, give the coldest.")]


# A list of readings, or what was read from a logger's file. It is documented here, and read as columns.
Log = Annotated[
    Any,
    GetPydanticSchema(lambda _, handler: handler(list[LoggedTemperature])),
    SkipValidation,
    Field(json_schema_extra={"minItems": 1, "maxItems": MAX_LOG_READINGS}),
]


class MaturityOptions(PlantOptions, total=False):
    target_mpa: Annotated[Megapascals, Field(description="Also find when the concrete reaches this.")]
    later_temperature_c: Annotated[
        Number,
        Field(
            ge=-50, le=100, description="After the log. By default the lower of its last reading and last day's mean."
        ),
    ]


class MaturityPoint(Result):
    hours: float
    temperature_c: float
    equivalent_age_days: float
    strength_mpa: float
    lower_mpa: float
    upper_mpa: float


class HoursToTarget(Result):
    """From casting. Null where the strength is not reached within the model's oldest age after the log."""

    target_mpa: float
    median: float | None = Field(description="When the median reaches the target.")
    cautious: float | None = Field(description="When the interval's lower end reaches it.")
    later_temperature_c: float = Field(description="What was taken for the time after the log.")


class MaturityEstimate(Prediction):
    """The prediction at the log's end."""

    hours: float = Field(description="The log's end, from casting.")
    equivalent_age_days: float = Field(description="At 20 °C.")
    points: list[MaturityPoint] = Field(
        description="Along the log: each reading, or 200 evenly spaced in a longer one."
    )
    hours_to_target: HoursToTarget | None
