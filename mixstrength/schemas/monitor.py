"""What `monitor` takes and returns. Strengths are in MPa on the request's specimen, and a series is columns."""

from typing import Annotated, Literal

from pydantic import Field

from mixstrength.concrete.specimens import Specimen
from mixstrength.errors import optional
from mixstrength.schemas.base import Number, Result
from mixstrength.schemas.calibration import Shift, Suspect
from mixstrength.schemas.designs import Finding, Requirement
from mixstrength.schemas.limits import MAX_ID_CHARACTERS, MAX_MIX_DESIGNS
from mixstrength.schemas.options import ModelOptions
from mixstrength.schemas.requests import Day
from mixstrength.schemas.results import Interval, ModelTag
from mixstrength.schemas.specifications import Specification

Label = str | int | None
Alarm = Literal["may_fail", "low_early_result"]
_MixCode = Annotated[str, Field(max_length=MAX_ID_CHARACTERS, coerce_numbers_to_str=True)]


class MonitorOptions(ModelOptions, total=False):
    specifications: Annotated[
        dict[_MixCode, Specification],
        Field(max_length=MAX_MIX_DESIGNS, description="By mix code. They outrank those of a table."),
    ]
    specification: Annotated[Specification, Field(description="For all the other codes.")]
    age_days: Annotated[
        Number, Field(ge=1, le=365, description="The specified age, where a design gives no other; 28 by default.")
    ]
    since: Annotated[Day, Field(description="Judge and forecast only the batches cast from this day on.")]


class Forecast(Result):
    """A batch that has an early result, and awaits its specified age."""

    batch: Label = Field(description="Its ticket, or else its test's id, or else its line in the table.")
    mix_code: str
    cast_on: str | None
    early_age_days: float = Field(description="Of its latest result.")
    early_strength_mpa: float
    early_expected_mpa: float = Field(description="What its code gives at that age, before any recent fall.")
    age_days: float = Field(description="The specified age, which the forecast is for.")
    strength_mpa: float
    interval: Interval
    limit_mpa: float | None = Field(description="The least that one result may be; null with no specification.")
    probability_of_failing: float | None = Field(description="That its result will be under `limit_mpa`.")
    alarm: bool
    reasons: list[Alarm] = Field(description="For the alarm.")


class Breach(Result):
    """A result that breaks a rule, or consecutive results whose mean does."""

    batches: list[Label]
    cast_on: str | None = Field(description="Of the last of them.")
    value_mpa: float


class ConformityRule(Result):
    code: Literal["each_result", "mean_of_three", "mean_of_period"]
    rule: str
    edition: str
    passed: bool | None = Field(description="Null with too few results.")
    message: str = Field(description="In the unit of the specification.")
    limit_mpa: float
    value_mpa: float | None = Field(description="The lowest result, or the lowest mean, in the period.")
    standard_deviation_mpa: float | None = optional("The σ in EN 206's limit for continuous production.")
    count: int = Field(description="The results in the period.")
    first_cast_on: str | None
    last_cast_on: str | None
    breach_count: int
    breaches: list[Breach] = Field(description="Newest first, and at most 100. `results` holds every result.")


class ResultSeries(Result):
    """A code's results at its specified age, oldest first. Each is the mean of a batch's specimens."""

    batch: list[Label]
    cast_on: list[str | None]
    strength_mpa: list[float]
    running_mean_mpa: list[float | None] = Field(description="Of the 3, or the 15, results that end here.")


class MixConformity(Result):
    """One mix code. Suspect results count."""

    mix_code: str
    specified: str | None = Field(description="The strength class, or the f'c, that its results are judged by.")
    age_days: float = Field(description="The specified age.")
    count: int
    mean_mpa: float | None
    standard_deviation_mpa: float | None
    conforms: bool | None = Field(description="Null with too few results, an unreadable one, or no specification.")
    rules: list[ConformityRule] = Field(description="For each result, then for the mean.")
    requirement: Requirement | None = Field(description="Behind the required mean. Exposure may raise its strength.")
    required_mean_mpa: float | None
    binder_kg_m3: float | None = Field(description="Of its design, or else of its latest batches.")
    spare_binder_kg_m3: float | None = Field(description="What can come out; negative where more is needed.")
    spare_binder_suffices: bool = Field(description="False where even this much more binder is not enough.")
    spare_binder_note: str = Field(description="What sets that figure, or why there is none.")
    results: ResultSeries


class LevelSeries(Result):
    """The plant's level on each day of casting, over all its codes. It is empty without dates."""

    cast_on: list[str]
    level_percent: list[float] = Field(description="Above or below the plant's average over the record.")


class CusumSeries(Result):
    """The CUSUM of each day's mean over all codes, in standard deviations. It is empty without dates."""

    cast_on: list[str]
    falling: list[float] = Field(description="L = max(0, L + target − result − slope). It grows as strength falls.")
    rising: list[float] = Field(description="The same, upward.")
    decision_interval: float = Field(description="A sum that passes it signals a change, and starts again.")


class Monitoring(Result):
    specimen: Specimen
    batch_count: int
    first_cast_on: str | None
    last_cast_on: str | None
    forecasts: list[Forecast] = Field(description="Alarms first, and the riskiest first.")
    mixes: list[MixConformity] = Field(description="Those that do not conform come first.")
    shifts: list[Shift] = Field(description="Oldest first.")
    suspects: list[Suspect]
    level: LevelSeries
    cusum: CusumSeries
    findings: list[Finding] = Field(description="What is missing or was left out. `names` holds the mix codes.")
    note: str
    model: ModelTag
