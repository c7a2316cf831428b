"""What a check and a design return."""

from typing import Literal

from pydantic import Field

from mixstrength.schemas.base import Result
from mixstrength.schemas.results import AssessedMix, Prediction

Verdict = Literal["likely", "uncertain", "unlikely"]


class RuleResult(Result):
    rule: str
    edition: str
    passed: bool | None = Field(description="Null where the model cannot tell.")
    message: str


class Check(Result):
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


class Design(Result):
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
