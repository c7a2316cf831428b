"""What a mix must do, whichever code asks it: strengths to reach, and limits to keep."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf, isfinite

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.codes import aci
from mixstrength.concrete.fields import STANDARD_AGE_DAYS
from mixstrength.concrete.mixes import Mixes
from mixstrength.schemas.designs import Finding, Requirement, RuleResult
from mixstrength.schemas.wording import amount

USERS_TARGET = "the user's target"


@dataclass(frozen=True)
class Target:
    """A mean on the request's specimen. It comes from the plant's scatter, never from the model's error."""

    code: str
    mean: float
    unit: aci.Unit
    age_days: float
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
class Limit:
    """An exposure class's limit on a quantity, judged to the `decimals` that a batch sheet shows."""

    code: str
    exposure_class: str
    quantity: str
    measure: Callable[[Mixes], Floats]
    unit: str | None
    decimals: int
    min: float = -inf
    max: float = inf
    # Where the limit depends on something that was not given: the widest that it may be, and what to give.
    widest: tuple[float, float] | None = None
    hint: str = ""

    @property
    def rule(self) -> str:
        end = "largest " if self.min == -inf else "least " if self.max == inf else ""
        return f"{self.exposure_class}: {end}{self.quantity}"

    def met(self, mixes: Mixes) -> Bools:
        values = self.on_sheet(mixes)
        return (values >= self.min) & (values <= self.max)

    def results(self, mixes: Mixes, edition: str) -> list[RuleResult]:
        least, most = (amount(end, self.unit, self.decimals) for end in (self.min, self.max))
        span = (
            f"at most {most}" if self.min == -inf else f"at least {least}" if self.max == inf else f"{least} to {most}"
        )
        outer_min, outer_max = self.widest or (self.min, self.max)
        found = []
        for value, met in zip(self.on_sheet(mixes).tolist(), self.met(mixes), strict=True):
            passed = True if met else None if outer_min <= value <= outer_max else False
            message = f"{self.exposure_class} needs {self.quantity} of {span}, and this mix has "
            message += f"{amount(value, self.unit, self.decimals)}.{self.hint if passed is None else ''}"
            result = RuleResult(
                code=self.code,
                rule=self.rule,
                edition=edition,
                exposure_class=self.exposure_class,
                passed=passed,
                message=message,
                value=value,
                min=self.min if isfinite(self.min) else None,
                max=self.max if isfinite(self.max) else None,
                unit=self.unit,
            )
            found.append(result)
        return found

    def on_sheet(self, mixes: Mixes) -> Floats:
        """Halves round up, as a person would round them."""
        scale = 10.0**self.decimals
        return np.floor(self.measure(mixes) * scale + (0.5 + 1e-9)) / scale


@dataclass
class Needs:
    requirement: Requirement
    targets: list[Target]  # the required mean first
    limits: list[Limit] = field(default_factory=list)
    unchecked: list[RuleResult] = field(default_factory=list)  # they hold nothing back
    findings: list[Finding] = field(default_factory=list)

    @classmethod
    def of(cls, requirement: Requirement) -> "Needs":
        age_days = requirement.age_days
        needs = cls(requirement, [Target("mean_strength", requirement.required_mean, requirement.unit, age_days)])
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
