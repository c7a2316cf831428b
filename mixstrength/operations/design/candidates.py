"""Mixes that a design has tried, each measured against every constraint."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import AIR
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.constraints import DATA, SIZE, STRENGTHS, SUSPECT, Constraint
from mixstrength.operations.design.brief import Brief
from mixstrength.operations.judgement import UNLIKELY, Credit
from mixstrength.operations.requirement.needs import AGGREGATE_SIZE, AirOfUnknownAggregate, ExposureLimit
from mixstrength.schemas.wording import amount

# A trial is still strong enough once someone has rounded its weights or changed their unit.
_ROUNDING_MARGIN = 1.005


@dataclass(frozen=True)
class Candidates:
    """`values` and `excess` have a row for each of `constraints`. An excess is negative below a least value."""

    constraints: Sequence[Constraint]
    mixes: Mixes
    values: Floats
    excess: Floats
    hopeful: Bools  # the median reaches every target
    possible: Bools  # no target is unlikely to be reached

    def __add__(self, other: "Candidates") -> "Candidates":
        values, excess = np.hstack([self.values, other.values]), np.hstack([self.excess, other.excess])
        hopeful, possible = np.hstack([self.hopeful, other.hopeful]), np.hstack([self.possible, other.possible])
        return Candidates(self.constraints, Mixes.joined([self.mixes, other.mixes]), values, excess, hopeful, possible)

    def rows_of(self, *codes: str) -> Bools:
        return np.array([constraint.code in codes for constraint in self.constraints])

    def keeping_all_but(self, *codes: str) -> Bools:
        keeping: Bools = ~np.logical_or.reduce(self.broken[~self.rows_of(*codes)])
        return keeping

    def label_of_broken(self, column: int) -> str:
        return self.constraints[int(self.broken[:, column].argmax())].label

    @cached_property
    def broken(self) -> Bools:
        return self.excess.astype(bool)

    @property
    def assured_mean(self) -> Floats:
        assured: Floats = self.values[self.rows_of(STRENGTHS[0])][0]
        return assured


class Gauge:
    """Measures mixes. A code's limit is kept exactly, without the allowance that a check makes for rounding."""

    def __init__(self, brief: Brief) -> None:
        self._brief, exposure = brief, map(_of_exposure, brief.needs.limits)
        self._plain = [*brief.bounds.values(), *exposure, *brief.near.constraints, *_of_data(brief)]
        self._constraints = [*self._plain, *_of_strength(brief)]

    def __call__(self, mixes: Mixes, *, at_most: int | None = None) -> Candidates:
        """Predicting is the costly part. With `at_most`, it is done for only so many, which keep the other limits."""
        values = np.array([each.values(mixes) for each in self._plain])
        if at_most:
            kept = np.flatnonzero(~_excess(self._plain, values).any(axis=0))[:at_most]
            mixes, values = mixes.take(kept), values[:, kept]

        credits = [Credit(self._brief.model, target, mixes) for target in self._brief.needs.targets]
        required = np.array([[each.target.mean] for each in credits])
        to_mpa = _ROUNDING_MARGIN * np.array([[each.target.mpa_per_unit] for each in credits])
        assured = np.array([each.assured_mean_mpa(self._brief.confidence) for each in credits]) / to_mpa
        median = np.array([each.median_mpa for each in credits]) / to_mpa
        # As cured, since a test in the heat would earn it credit.
        hoped = np.array([each.as_cured.assured_mean_mpa(UNLIKELY) for each in credits]) / to_mpa
        hopeful, possible = (np.logical_and.reduce(each >= required) for each in (median, hoped))
        suspect_mpa = np.nan_to_num(np.fmin.reduce([each.failing_result_mpa for each in credits]))
        values = np.vstack([values, assured, suspect_mpa])
        return Candidates(self._constraints, mixes, values, _excess(self._constraints, values), hopeful, possible)


def _excess(constraints: Sequence[Constraint], values: Floats) -> Floats:
    return np.array([each.excess(row) for each, row in zip(constraints, values, strict=True)])


def _of_exposure(limit: ExposureLimit) -> Constraint:
    label = f"{limit.exposure_class}'s {limit.quantity}"
    rule = Constraint(limit.code, label, limit.unit, limit.min, limit.max, exposure_class=limit.exposure_class)
    if limit.code != "air_content":
        return replace(rule, measure=limit.measure, is_firm=True)
    # The air is the reference's own, so it passes here if it passes a check.
    rule = replace(rule, measure=limit.on_sheet, field=AIR)
    if isinstance(limit, AirOfUnknownAggregate):
        return replace(rule, code=SIZE, label=f"{label}, which depends on the aggregate's size", field=AGGREGATE_SIZE)
    return rule


def _of_data(brief: Brief) -> Iterator[Constraint]:
    for rule in brief.model.predictor.rules.rules:
        if rule.casts_doubt:
            yield (data := Constraint.on(rule.field, DATA, "the model's range of {}", rule.min, rule.max))
            for value in {each.curing[rule.field] for each in brief.needs.targets if rule.field in each.curing}:
                yield replace(data, measure=_always(value))


def _of_strength(brief: Brief) -> Iterator[Constraint]:
    """Those that need a prediction."""
    for target in brief.needs.targets:
        label = f"the required strength at {amount(target.age_days, 'days')}"
        is_firm = target.code == STRENGTHS[0] and brief.needs.requirement.code != "target"
        yield Constraint(target.code, label, target.unit, min=target.mean, age_days=target.age_days, is_firm=is_firm)
    yield Constraint(SUSPECT, "a suspect result of such a mix, which would fail", "MPa", max=0)


def _always(value: float) -> Callable[[Mixes], Floats]:
    return lambda mixes: np.full(len(mixes), value)
