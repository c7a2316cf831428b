"""What each operation returns, the same in process and over HTTP."""

from typing import Annotated, Any, Literal

from pydantic import Field

from mixstrength.concrete.fields import Form
from mixstrength.concrete.specimens import Specimen
from mixstrength.errors import FieldError, optional
from mixstrength.schemas.base import Result
from mixstrength.schemas.options import Recipe


class Interval(Result):
    """Equal-tailed, for one test result. Its lower end is not a characteristic strength."""

    level: float
    lower_mpa: float
    upper_mpa: float


class MixWarning(Result):
    """Something unusual about a mix. More codes may be added."""

    code: str = Field(examples=["out_of_range", "implausible_yield", "temperature_from_maturity_law"])
    field: str
    value: float
    min: float
    max: float
    message: str
    source: Literal["paper", "data"] | None = optional("With out_of_range: whose range it is.")


class ModelTag(Result):
    family: str
    algorithm: str
    recipe: Recipe
    version: str
    unused_inputs: list[str]


class Explanation(Result):
    """The product of the three is `strength_mpa`."""

    law_mpa: float
    learner_factor: float
    plant_factor: float


class Prediction(Result):
    strength_mpa: float = Field(description="The median of one test result, MPa.")
    specimen: Specimen
    interval: Interval
    in_range: bool = Field(description="True when there is no out_of_range warning.")
    warnings: list[MixWarning]
    model: ModelTag
    explanation: Explanation | None = optional("With `explain`.")
    id: str | int | None = optional("The mix's own, unchanged.")


class RefusedRow(Result):
    """Stands in a batch's results in place of a bad row."""

    errors: list[FieldError]
    id: str | int | None = optional()


class Batch(Result):
    results: list[Annotated[Prediction | RefusedRow, Field(union_mode="left_to_right")]]


class AssessedMix(Result):
    mix: dict[str, Any] = Field(description="As /predict takes it, in the form of the mix that was sent.")
    prediction: Prediction
    carbon_kg_co2e_m3: float
    volume_m3: float = Field(description="What the weights yield, with the air.")
    binder_kg_m3: float
    water_binder_ratio: float
    replacement_percent: float
    weights: dict[str, Any] = Field(description="The same mix as batch weights.")
    ratios: dict[str, Any] = Field(description="The same mix as ratios.")


class SweepPoint(AssessedMix):
    value: float


class AgeToStrength(Result):
    """Null where the strength is not reached within the model's range of ages."""

    target_mpa: float
    median_age_days: float | None = Field(description="When the median reaches the target.")
    lower_bound_age_days: float | None = Field(description="When the interval's lower end reaches it.")


class Sweep(Result):
    vary: str
    reference: AssessedMix = Field(description="The mix as it was sent.")
    points: list[SweepPoint]
    age_to_strength: AgeToStrength | None
    carbon_factors: dict[str, float] = Field(description="kg CO₂e per kg.")


class Range(Result):
    min: float
    max: float


class Ranges(Result):
    published: dict[str, Range] = Field(description="The paper's database. Empty for a user's own model.")
    trained: dict[str, Range] = Field(description="The training data.")
    effective: dict[str, Range] = Field(description="Outside these, a prediction carries a warning.")


class InputInfo(Result):
    name: str
    label: str
    unit: str
    default: float | str | None
    form: Form | None = Field(description="The form that the field belongs to; null for both.")
    material: str | None = Field(description="For an addition's mass or share, the addition.")
    choices: list[str] | list[float] | None = Field(description="The usual values, where the field takes few.")


class Source(Result):
    name: str
    credit: str
    licence: str
    rows: int


class HeldOutMetrics(Result):
    """From nested folds: what was held out took no part in fitting, tuning or calibrating what scored it."""

    held_out: Literal["studies", "mixes"]
    scope: str = Field(description="The rows that were scored.")
    rows: int
    groups: int
    rmse_mpa: float
    mae_mpa: float
    r_squared: float | None = optional("Absent from models of formats 1 and 2.")
    coverage: float = Field(description="The share of those results inside their 90 % interval.")


class ModelInfo(ModelTag):
    material: str
    summary: str = Field(description="One line on what the model was trained on and how far to trust it.")
    inputs: list[InputInfo] = Field(description="Without the additions that this model refuses.")
    recipes: list[Recipe] = Field(description="Those that a request may ask for.")
    sweep_fields: list[str]
    example: dict[str, float]
    ranges: Ranges
    metrics: HeldOutMetrics
    sources: list[Source]
    seed: int
    format_version: int
