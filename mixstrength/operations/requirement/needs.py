"""What a mix must do, whichever code asks it: strengths to reach, and limits to keep."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf, isfinite
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.codes import aci
from mixstrength.concrete.fields import STANDARD_AGE_DAYS
from mixstrength.concrete.mixes import Mixes
from mixstrength.schemas.designs import Finding, Requirement, RuleResult
from mixstrength.schemas.wording import amount

USERS_TARGET = "the user's target"
AGGREGATE_SIZE = "nominal_max_aggregate_mm"


@dataclass(frozen=True)
class Target:
    """A mean on the request's specimen. It comes from the plant's scatter, never from the model's error."""

    code: str
    mean: float
    unit: aci.Unit
    age_days: float
    least_result_mpa: float  # a single result fails below this: by the code's rule, or else the mean itself
    curing: Mapping[str, float] = field(default_factory=dict)  # where it is not the mix's own

    @property
    def mpa_per_unit(self) -> float:
        return aci.MPA_PER_UNIT[self.unit]

    @property
    def mean_mpa(self) -> float:
        return self.mean * self.mpa_per_unit

    def cured(self, mixes: Mixes) -> Mixes:
        return mixes.replace(**self.curing) if self.curing else mixes

    def in_unit(self, strength_mpa: float) -> float:
        return round(strength_mpa / self.mpa_per_unit, 2 if self.unit == "MPa" else 0)


@dataclass(frozen=True)
class ExposureLimit:
    """An exposure class's limit on a quantity, judged to the `decimals` that a batch sheet shows."""

    code: str
    exposure_class: str
    quantity: str
    measure: Callable[[Mixes], Floats]
    unit: str | None
    decimals: int
    min: float = -inf
    max: float = inf

    @property
    def rule(self) -> str:
        end = "largest " if self.min == -inf else "least " if self.max == inf else ""
        return f"{self.exposure_class}: {end}{self.quantity}"

    def met(self, mixes: Mixes) -> Bools:
        values = self.on_sheet(mixes)
        return (values >= self.min) & (values <= self.max)

    def results(self, mixes: Mixes, edition: str) -> list[RuleResult]:
        rule = {"code": self.code, "rule": self.rule, "edition": edition, "exposure_class": self.exposure_class}
        return [
            RuleResult(**rule, value=value, unit=self.unit, **self._outcome(value))
            for value in self.on_sheet(mixes).tolist()
        ]

    def _outcome(self, value: float) -> dict[str, Any]:
        least, most, own = (amount(figure, self.unit, self.decimals) for figure in (self.min, self.max, value))
        span = (
            f"at most {most}" if self.min == -inf else f"at least {least}" if self.max == inf else f"{least} to {most}"
        )
        message = f"{self.exposure_class} needs {self.quantity} of {span}, and this mix has {own}."
        ends = {side: end for side, end in (("min", self.min), ("max", self.max)) if isfinite(end)}
        return {"passed": self.min <= value <= self.max, "message": message, **ends}

    def on_sheet(self, mixes: Mixes) -> Floats:
        """Halves round up, as a person would round them."""
        scale = 10.0**self.decimals
        return np.floor(self.measure(mixes) * scale + (0.5 + 1e-9)) / scale


@dataclass(frozen=True)
class AirOfUnknownAggregate(ExposureLimit):
    """Air from `min` to `max` suits all the usual sizes. That range is in no table, so it is never shown."""

    by_size_mm: Mapping[float, tuple[float, float]] = field(default_factory=dict)

    def _outcome(self, value: float) -> dict[str, Any]:
        suited = [size_mm for size_mm, (least, most) in self.by_size_mm.items() if least <= value <= most]
        sizes = " to ".join(f"{size_mm:g}" for size_mm in dict.fromkeys(suited[:1] + suited[-1:]))
        passed = True if self.min <= value <= self.max else None if suited else False
        message = f"The air that {self.exposure_class} needs depends on the largest aggregate. This mix's "
        message += f"{amount(value, '%', 1)} suits {f'a size of {sizes} mm' if suited else 'no size'}."
        message += "" if passed else " Give the nominal maximum size of yours."
        return {"passed": passed, "message": message, "field": AGGREGATE_SIZE}


@dataclass
class Needs:
    requirement: Requirement
    targets: list[Target]  # the required mean first
    limits: list[ExposureLimit] = field(default_factory=list)
    unchecked: list[RuleResult] = field(default_factory=list)  # they hold nothing back
    findings: list[Finding] = field(default_factory=list)

    @classmethod
    def of(cls, requirement: Requirement, least_result_mpa: float) -> "Needs":
        age_days = requirement.age_days
        target = Target("mean_strength", requirement.required_mean, requirement.unit, age_days, least_result_mpa)
        needs = cls(requirement, [target])
        if requirement.code != "target" and age_days != STANDARD_AGE_DAYS:
            message = f"This takes the strength to be specified at the mix's age of {age_days:g} days, not at 28."
            needs.findings.append(Finding(code="specified_at_other_age", message=message, age_days=age_days))
        return needs

    @property
    def limits_edition(self) -> str:
        return self.requirement.exposure_edition or self.requirement.edition

    def restrict_cement(self, exposure: str, when: str = "") -> None:
        rule = RuleResult(
            code="cement_type",
            rule=f"{exposure}: cement type",
            edition=self.limits_edition,
            exposure_class=exposure,
            passed=None,
            message=f"{exposure} also restricts the type of cement{when}, which is not checked here.",
        )
        self.unchecked.append(rule)
