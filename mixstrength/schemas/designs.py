"""What a check and a design return."""

from typing import Literal

from pydantic import Field

from mixstrength.concrete.specimens import Specimen
from mixstrength.errors import optional
from mixstrength.schemas.base import Result
from mixstrength.schemas.plans import BatchedMix, PlannedMix
from mixstrength.schemas.results import Prediction

Verdict = Literal["likely", "uncertain", "unlikely"]
DeviationSource = Literal["stated", "mix_record", "plant_scatter", "none"]


class Finding(Result):
    """Something that bears on an answer, as a code with its numbers and in English. More codes may be added."""

    code: str
    message: str
    field: str | None = optional("The quantity of the mix that it is about.")
    value: float | None = optional()
    min: float | None = optional()
    max: float | None = optional()
    unit: str | None = optional("Of value, min and max. A ratio has none.")
    age_days: float | None = optional()
    exposure_class: str | None = optional()
    names: list[str] | None = optional("The materials or classes that it is about.")


class RuleResult(Finding):
    """`value` is the mix's, at the precision that it was judged at; `min` and `max` are the rule's."""

    rule: str
    edition: str
    passed: bool | None = Field(description="Null where the model cannot tell.")
    probability: float | None = optional("For a strength, that the mix's mean reaches it.")
    probability_text: str | None = optional()


class Requirement(Result):
    """How the required mean came about. Strengths are in `unit`, the one that the specification was given in."""

    code: Literal["target", "aci", "en206"]
    edition: str
    unit: Literal["MPa", "psi"]
    specimen: Specimen
    age_days: float
    required_mean: float
    derivation: str
    specified_strength: float | None = optional("f'c on cylinders, or fck on the specimen, as exposure raises it.")
    strength_class: str | None = optional()
    standard_deviation: float | None = optional("As used.")
    test_count: int | None = optional()
    deviation_source: DeviationSource = Field("none", description="The plant's scatter is used only to raise the mean.")
    pass_mark: float | None = optional("EN 206's least mean for conformity, which is no target.")
    exposure_classes: list[str] = Field(default_factory=list)
    exposure_edition: str | None = optional("The table that their limits come from.")
    nominal_max_aggregate_mm: float | None = optional()


class Judged(Result):
    verdict: Verdict
    verdict_reason: str = Field(description="The message of the rule or finding that decides the verdict.")
    deciding_code: str = Field(description="Its code.")
    probability: float = Field(description="That the mix's mean reaches the required mean. Other rules have their own.")
    probability_rule: str = Field(description="The `rule` that this probability is for.")
    probability_text: str = Field(description="The same, as it should be shown.")
    rules: list[RuleResult] = Field(description="The required mean, any other ages, then the code's limits.")
    findings: list[Finding] = Field(description="What else bears on the verdict.")


class Check(Judged):
    required_mean_mpa: float = Field(description="From the specification and the plant's scatter.")
    predicted_mean_mpa: float = Field(description="As credited: heat earns nothing unless data or tests cover it.")
    requirement: Requirement
    reasons: list[str] = Field(description="The messages of the required mean, of rules not met, and of `findings`.")
    prediction: Prediction
    note: str


class EarlyStrength(Result):
    age_days: float
    strength_mpa: float
    percent_of_reference: float


class TrialMix(Judged, BatchedMix):
    meets: bool = Field(description="Whether it meets the requirement with the design's confidence, and your bounds.")
    unmet: list[Finding] = Field(description="The rules and findings that keep it from doing so.")
    assured_mean_mpa: float = Field(description="The mean that it reaches with the stated confidence.")
    early_strengths: list[EarlyStrength] = Field(description="At 3 and 7 days, if the mix is specified later.")
    carbon_saving_percent: float = Field(description="Against the reference; negative where it emits more.")
    cost_per_m3: float | None
    cost_saving_percent: float | None


class PracticalStep(Result):
    """How far a design goes from the reference."""

    replacement_points: float
    binder_percent: float


class Design(Result):
    mixes: list[TrialMix] = Field(description="Best first; only real alternatives, and none if nothing qualifies.")
    reference: TrialMix
    frontier: list[TrialMix] = Field(description="The least carbon for each assured mean, weakest first.")
    required_mean_mpa: float
    requirement: Requirement
    confidence: float
    objective: str
    additions: list[str] = Field(description="Those that were searched.")
    step: PracticalStep
    findings: list[Finding]
    obstacles: list[Finding] = Field(description="When nothing qualifies, the limits that conflict.")
    remedy: list[Finding] = Field(description="Any tests to make, then limits of yours to move to `value`.")
    binding_limits: list[str] = Field(description="The messages of `obstacles`.")
    plan: list[PlannedMix] = Field(description="The mixes to test, when doubt binds or is costly.")
    message: str = Field(description="The findings, obstacles and remedy in one text.")
    carbon_factors: dict[str, float] = Field(description="kg CO₂e per kg.")
    prices: dict[str, float] | None
    unpriced: list[str] = Field(description="With prices, the materials in the mixes that were counted as free.")
    note: str
