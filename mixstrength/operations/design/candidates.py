"""Mixes that a design has tried, each measured against every constraint."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import methodcaller

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import AIR
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.design.brief import Brief
from mixstrength.operations.design.region import Region
from mixstrength.operations.judgement import Credit
from mixstrength.operations.neighbourhood import QUANTITIES, places
from mixstrength.operations.requirement.needs import Target
from mixstrength.schemas.wording import amount, unit_of

BOUND, STEP, DATA, SUSPECT = "bound", "practical_step", "outside_data", "suspect_low_result"
STRENGTHS = ("mean_strength", "other_age_strength")
# A trial is still strong enough once someone has rounded its weights or changed their unit.
_ROUNDING_MARGIN = 1.005
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Constraint:
    """What a `Finding` says of a limit, less its numbers."""

    code: str
    label: str
    unit: str | None
    field: str | None = None
    exposure_class: str | None = None
    age_days: float | None = None


@dataclass(frozen=True)
class Candidates:
    """`values` and `excess` have a row for each of `constraints`. An excess is negative below a least value."""

    constraints: Sequence[Constraint]
    mixes: Mixes
    values: Floats
    excess: Floats
    hopeful: Bools  # the median reaches every target

    def __add__(self, other: "Candidates") -> "Candidates":
        values, excess = np.hstack([self.values, other.values]), np.hstack([self.excess, other.excess])
        hopeful = np.hstack([self.hopeful, other.hopeful])
        return Candidates(self.constraints, Mixes.joined([self.mixes, other.mixes]), values, excess, hopeful)

    def rows_of(self, *codes: str) -> Bools:
        return np.array([constraint.code in codes for constraint in self.constraints])

    def keeping_all_but(self, *codes: str) -> Bools:
        keeping: Bools = ~np.logical_or.reduce(self.broken[~self.rows_of(*codes)])
        return keeping

    @cached_property
    def broken(self) -> Bools:
        return np.abs(self.excess) > _TOLERANCE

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
        self._constraints = (
            *plain,
            *(Constraint(STEP, f"the practical step in {name}", unit_of(name), name) for name in QUANTITIES),
            Constraint(SUSPECT, "a low result of such a mix, which was set aside as a stray", "MPa"),
            *map(_strength, brief.needs.targets),
        )

    def __call__(self, mixes: Mixes, *, at_most: int | None = None) -> Candidates:
        """Predicting is the costly part. With `at_most`, it is done for only so many, which keep the other limits."""
        values, at = np.array([measure(mixes) for measure in self._measures]), places(mixes)
        box = self._region.practical.nearest(at)
        excess = values - values.clip(self._least, self._most)
        excess = np.vstack([excess * (np.abs(excess) > self._room), at - at.clip(box.least, box.most)])
        values, excess = np.vstack([values, at]), np.nan_to_num(excess)
        if at_most:
            kept = np.flatnonzero((np.abs(excess) <= _TOLERANCE).all(axis=0))[:at_most]
            mixes, values, excess = mixes.take(kept), values[:, kept], excess[:, kept]

        model, targets = self._brief.model, self._brief.needs.targets
        suspect_mpa = np.nan_to_num(model.lowest_suspect_mpa(mixes))
        credits = [Credit(model, target, mixes) for target in targets]
        assured = np.array(
            [each.assured_mean_mpa(self._brief.confidence) / each.target.mpa_per_unit for each in credits]
        )
        assured /= _ROUNDING_MARGIN
        short = np.minimum(assured - [[target.mean] for target in targets], 0)
        hopeful = np.all([each.median_mpa >= _ROUNDING_MARGIN * each.target.mean_mpa for each in credits], axis=0)
        values, excess = np.vstack([values, suspect_mpa, assured]), np.vstack([excess, suspect_mpa, short])
        return Candidates(self._constraints, mixes, values, excess, hopeful)

    def _plain(self) -> Iterator[_Plain]:
        """The constraints whose ends are the same for every mix."""
        brief = self._brief
        for name, (least, most) in brief.bounds.items():
            yield Constraint(BOUND, f"bounds.{name}", unit_of(name), name), methodcaller("column", name), least, most
        for limit in brief.needs.limits:
            label = f"{limit.exposure_class}'s {limit.quantity}"
            label += " for any usual aggregate, without nominal_max_aggregate_mm" if limit.widest else ""
            # The air is the reference's own, so it passes here if it passes a check.
            field, measure = (AIR, limit.on_sheet) if limit.code == "air_content" else (None, limit.measure)
            yield Constraint(limit.code, label, limit.unit, field, limit.exposure_class), measure, limit.min, limit.max
        for rule in brief.model.predictor.rules.rules:
            if rule.casts_doubt:
                data = Constraint(DATA, f"the model's range of {rule.field}", unit_of(rule.field), rule.field)
                yield data, methodcaller("column", rule.field), rule.min, rule.max
                for value in {each.curing[rule.field] for each in brief.needs.targets if rule.field in each.curing}:
                    yield data, _always(value), rule.min, rule.max


def _strength(target: Target) -> Constraint:
    label = f"the required strength at {amount(target.age_days, 'days')}"
    return Constraint(target.code, label, target.unit, age_days=target.age_days)


def _always(value: float) -> Callable[[Mixes], Floats]:
    return lambda mixes: np.full(len(mixes), value)
