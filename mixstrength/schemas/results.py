"""What each operation returns, the same in process and over HTTP."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from mixstrength.concrete.families import Form, Recipe, Specimen
from mixstrength.errors import FieldError

Verdict = Literal["likely", "uncertain", "unlikely"]


class Interval(BaseModel):
    """Equal-tailed, for one test result. Its lower end is not a characteristic strength."""

    level: float
    lower_mpa: float
    upper_mpa: float


class MixWarning(BaseModel):
    """Something unusual about a mix. More codes may be added."""

    code: str = Field(examples=["out_of_range", "implausible_yield", "temperature_from_maturity_law"])
    field: str
    value: float
    min: float
    max: float
    message: str


class ModelTag(BaseModel):
    family: str
    algorithm: str
    recipe: Recipe
    version: str
    unused_inputs: list[str]


class Prediction(BaseModel):
    strength_mpa: float = Field(description="The median of one test result, MPa.")
    specimen: Specimen
    interval: Interval
    in_range: bool = Field(description="True when there is no out_of_range warning.")
    warnings: list[MixWarning]
    model: ModelTag


class RefusedRow(BaseModel):
    """Stands in a batch's results in place of a bad row."""

    errors: list[FieldError]


class Batch(BaseModel):
    results: list[Annotated[Prediction | RefusedRow, Field(union_mode="left_to_right")]]


class TestReview(BaseModel):
    """One plant test, beside what the model expects of it."""

    __test__ = False  # not a pytest class

    index: int = Field(description="Position in plant_tests, from 0.")
    strength_mpa: float
    uncalibrated_mpa: float = Field(description="The prediction without plant tests.")
    calibrated_mpa: float = Field(description="The prediction with all of them.")
    suspect: bool
    age_days: float
    water_binder_ratio: float
    replacement_percent: float
    warnings: list[MixWarning]


class Calibration(BaseModel):
    specimen: Specimen
    test_count: int
    mix_count: int
    bias_percent: float = Field(description="How far the plant lies above (+) or below the uncalibrated model.")
    rmse_without_tests_mpa: float
    rmse_with_tests_mpa: float | None = Field(description="Each mix predicted from the others; null for one mix.")
    suspect_tests: list[int] = Field(description="Positions in plant_tests. They are down-weighted, never dropped.")
    tests: list[TestReview]
    model: ModelTag


class AssessedMix(BaseModel):
    mix: dict[str, float] = Field(description="As /predict takes it, in the form of the mix that was sent.")
    prediction: Prediction
    carbon_kg_co2e_m3: float
    volume_m3: float = Field(description="What the weights yield, with 2 % air.")
    binder_kg_m3: float
    water_binder_ratio: float
    replacement_percent: float
    weights: dict[str, float] = Field(description="The same mix as batch weights.")
    ratios: dict[str, float] = Field(description="The same mix as ratios.")


class SweepPoint(AssessedMix):
    value: float


class AgeToStrength(BaseModel):
    """Null where the strength is not reached within the model's range of ages."""

    target_mpa: float
    median_age_days: float | None = Field(description="When the median reaches the target.")
    lower_bound_age_days: float | None = Field(description="When the interval's lower end reaches it.")


class Sweep(BaseModel):
    vary: str
    reference: AssessedMix = Field(description="The mix as it was sent.")
    points: list[SweepPoint]
    age_to_strength: AgeToStrength | None
    carbon_factors: dict[str, float] = Field(description="kg CO₂e per kg.")


class RuleResult(BaseModel):
    rule: str
    edition: str
    passed: bool | None = Field(description="Null where the model cannot tell.")
    message: str


class Check(BaseModel):
    verdict: Verdict
    probability: float = Field(description="That the mix's mean reaches the required mean.")
    required_mean_mpa: float = Field(description="From the specification and the plant's scatter.")
    predicted_mean_mpa: float = Field(description="As credited: heat earns nothing unless the data cover it.")
    rules: list[RuleResult]
    reasons: list[str]
    prediction: Prediction
    note: str


class TrialMix(AssessedMix):
    probability: float = Field(description="That its mean reaches the required mean.")
    assured_mean_mpa: float = Field(description="The mean that it reaches with the stated confidence.")
    carbon_saving_percent: float = Field(description="Against the reference; negative where it emits more.")
    cost_per_m3: float | None
    cost_saving_percent: float | None


class Design(BaseModel):
    mixes: list[TrialMix] = Field(description="Best first; empty when nothing qualifies.")
    reference: TrialMix
    frontier: list[TrialMix] = Field(description="The least carbon for each assured mean, weakest first.")
    required_mean_mpa: float
    confidence: float
    objective: str
    binding_limits: list[str] = Field(description="When nothing qualifies, the limits that stand in the way.")
    message: str
    carbon_factors: dict[str, float] = Field(description="kg CO₂e per kg.")
    prices: dict[str, float] | None
    note: str


class Range(BaseModel):
    min: float
    max: float


class Ranges(BaseModel):
    published: dict[str, Range] = Field(description="The paper's database. Empty for a user's own model.")
    trained: dict[str, Range] = Field(description="The training data.")
    effective: dict[str, Range] = Field(description="Outside these, a prediction carries a warning.")


class InputInfo(BaseModel):
    name: str
    label: str
    unit: str
    default: float | None
    form: Form | None = Field(description="The form that the field belongs to; null for both.")


class Source(BaseModel):
    name: str
    credit: str
    licence: str
    rows: int


class HeldOutMetrics(BaseModel):
    """From nested folds: what was held out took no part in fitting, tuning or calibrating what scored it."""

    held_out: Literal["studies", "mixes"]
    scope: str = Field(description="The rows that were scored.")
    rows: int
    groups: int
    rmse_mpa: float
    mae_mpa: float
    coverage: float = Field(description="The share of those results inside their 90 % interval.")


class ModelInfo(ModelTag):
    material: str
    summary: str = Field(description="One line on what the model was trained on and how far to trust it.")
    inputs: list[InputInfo]
    sweep_fields: list[str]
    example: dict[str, float]
    ranges: Ranges
    metrics: HeldOutMetrics
    sources: list[Source]
    seed: int
    format_version: int
