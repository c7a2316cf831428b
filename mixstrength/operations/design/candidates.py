"""Mixes that a design has tried, each measured against every constraint."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import methodcaller

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import AIR
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.design.brief import TOLERANCE, Brief
from mixstrength.operations.design.region import Region
from mixstrength.operations.judgement import UNLIKELY, Credit
from mixstrength.operations.neighbourhood import NEEDS_SUPERPLASTICIZER, QUANTITIES
from mixstrength.operations.requirement.needs import AGGREGATE_SIZE, AirOfUnknownAggregate, ExposureLimit, Target
from mixstrength.schemas.wording import amount, name_of, unit_of

BOUND, STEP, DATA, SUSPECT = "bound", "practical_step", "outside_data", "suspect_low_result"
SIZE = "aggregate_size_needed"
STRENGTHS = ("mean_strength", "other_age_strength")
# A trial is still strong enough once someone has rounded its weights or changed their unit.
_ROUNDING_MARGIN = 1.005


@dataclass(frozen=True)
class Constraint:
    """What a `Finding` says of a limit, less its numbers. No advice moves a firm one, such as a code's."""

    code: str
    label: str
    unit: str | None
    field: str | None = None
    exposure_class: str | None = None
    age_days: float | None = None
    is_firm: bool = False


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
        return np.abs(self.excess) > TOLERANCE

    @property
    def assured_mean(self) -> Floats:
        assured: Floats = self.values[self.rows_of(STRENGTHS[0])][0]
        return assured


_Plain = tuple[Constraint, Callable[[Mixes], Floats], float, float]


class Gauge:
    """Measures mixes. A code's limit is kept exactly, without the allowance that a check makes for rounding."""

    def __init__(self, brief: Brief, region: Region) -> None:
        self._brief, self._region = brief, region
        plain, self._measures, *ends = zip(*self._plain(), strict=True)
        self._least, self._most = np.array(ends)[:, :, None]
        self._room = np.array([[brief.room(each.field) if each.code == BOUND else 0.0] for each in plain])
        by_code = brief.needs.requirement.code != "target"
        self._constraints = (
            *plain,
            *(_strength(target, by_code and target.code == STRENGTHS[0]) for target in brief.needs.targets),
            Constraint(SUSPECT, "a suspect result of such a mix, which would fail", "MPa"),
        )

    def __call__(self, mixes: Mixes, *, at_most: int | None = None) -> Candidates:
        """Predicting is the costly part. With `at_most`, it is done for only so many, which keep the other limits."""
        values = np.array([measure(mixes) for measure in self._measures])
        excess = values - values.clip(self._least, self._most)
        excess = np.nan_to_num(excess * (np.abs(excess) > self._room))
        if at_most:
            kept = np.flatnonzero((np.abs(excess) <= TOLERANCE).all(axis=0))[:at_most]
            mixes, values, excess = mixes.take(kept), values[:, kept], excess[:, kept]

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
        excess = np.vstack([excess, np.minimum(assured - required, 0), suspect_mpa])
        return Candidates(self._constraints, mixes, values, excess, hopeful, possible)

    def _plain(self) -> Iterator[_Plain]:
        """The constraints that need no prediction."""
        brief, step = self._brief, self._region.step
        for name, (least, most) in brief.bounds.items():
            bound = Constraint(BOUND, f"your limit on {name_of(name)}", unit_of(name), name)
            yield bound, methodcaller("column", name), least, most
        yield from map(_of_exposure, brief.needs.limits)
        for placing in brief.near.placing_rules:
            is_firm = placing.code != NEEDS_SUPERPLASTICIZER
            rule_of_thumb = Constraint(placing.code, placing.label, placing.unit, is_firm=is_firm)
            yield rule_of_thumb, placing.measure, placing.min, placing.max
        for name, least, most in zip(QUANTITIES, step.least[:, 0], step.most[:, 0], strict=True):
            within = Constraint(STEP, f"the step in {name_of(name)}", unit_of(name), name)
            yield within, methodcaller("column", name), least, most
        for rule in brief.model.predictor.rules.rules:
            if rule.casts_doubt:
                data = Constraint(DATA, f"the model's range of {name_of(rule.field)}", unit_of(rule.field), rule.field)
                yield data, methodcaller("column", rule.field), rule.min, rule.max
                for value in {each.curing[rule.field] for each in brief.needs.targets if rule.field in each.curing}:
                    yield data, _always(value), rule.min, rule.max


def _of_exposure(limit: ExposureLimit) -> _Plain:
    exposure, label = limit.exposure_class, f"{limit.exposure_class}'s {limit.quantity}"
    if limit.code != "air_content":
        constraint = Constraint(limit.code, label, limit.unit, None, exposure, is_firm=True)
        return constraint, limit.measure, limit.min, limit.max
    constraint = Constraint(limit.code, label, limit.unit, AIR, exposure)
    if isinstance(limit, AirOfUnknownAggregate):
        constraint = Constraint(SIZE, f"{label}, which depends on the aggregate's size", None, AGGREGATE_SIZE, exposure)
    # The air is the reference's own, so it passes here if it passes a check.
    return constraint, limit.on_sheet, limit.min, limit.max


def _strength(target: Target, is_firm: bool) -> Constraint:
    label = f"the required strength at {amount(target.age_days, 'days')}"
    return Constraint(target.code, label, target.unit, age_days=target.age_days, is_firm=is_firm)


def _always(value: float) -> Callable[[Mixes], Floats]:
    return lambda mixes: np.full(len(mixes), value)
