"""One mix code's part of the report."""

from functools import cached_property
from typing import cast

import numpy as np

from mixstrength.concrete.codes.conformity import Criterion, running_means
from mixstrength.concrete.fields import AGE, AIR, BINDER, STANDARD_AGE_DAYS, STANDARD_TEMPERATURE_C, TEMPERATURE
from mixstrength.concrete.labels import Labels
from mixstrength.concrete.materials import MATERIALS
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.design.spare import least_binder
from mixstrength.operations.monitor.forecasts import forecasts_of
from mixstrength.operations.monitor.register import Register
from mixstrength.operations.monitor.rules import criteria_of, judged
from mixstrength.operations.requirement import needs_from
from mixstrength.operations.requirement.needs import Needs
from mixstrength.operations.requirement.record import Record
from mixstrength.schemas.monitor import Forecast, MixConformity, ResultSeries
from mixstrength.schemas.specifications import Specification

_LATEST_TESTS = 10  # whose weights stand for a design that was not given


class MixCode:
    """`tests` are all of the code's. Those cast before `first_day` still count toward its σ and its required mean."""

    def __init__(
        self,
        model: ConditionedModel,
        name: str,
        tests: Register,
        specification: Specification | None,
        usual_age_days: float,
        first_day: float,
    ) -> None:
        self._model, self.name, self.specification = model, name, specification
        design = model.mix_designs.design(name)
        self.mix = design or _as_batched(tests)
        own_age_days = float(design.column(AGE)[0]) if design else STANDARD_AGE_DAYS
        age_days = usual_age_days if own_age_days == STANDARD_AGE_DAYS else own_age_days
        self._age_days = specification.get("age_days", age_days) if specification else age_days
        # Results are judged by the strength that was ordered, even where the exposure calls for more.
        ordered = specification and cast(Specification, {**specification, "exposure_classes": []})
        self._ordered = ordered and needs_from(ordered, self._age_days, model.specimen, Record())
        least_mpa = self._ordered.targets[0].least_result_mpa if self._ordered else 0
        self._record, recent = tests.at_age(self._age_days, least_mpa), tests.since(first_day)
        self._results, self._early = self._record.since(first_day), recent.awaiting(self._age_days)
        # A laboratory in the tropics cures at 27 °C.
        self._curing_c = float(np.median(self._record.curing_c)) if len(self._record) else STANDARD_TEMPERATURE_C
        self.has_batches_past_age = len(np.unique(recent.batch)) > len(self._results) + len(self._early)

    def forecasts(self) -> list[Forecast]:
        limit_mpa = round(self._criteria[0].least, 2) if self._criteria else None
        return forecasts_of(self._model, self._early, self.name, self._age_days, self._curing_c, limit_mpa)

    def conformity(self, *, is_complete: bool) -> MixConformity:
        """A code of which some result could not be read may fail, but cannot pass."""
        needs, results_mpa = self._needs, self._results.strength_mpa
        ordered = self._ordered and self._ordered.requirement
        rules = [judged(each, self._record, ordered) for each in self._criteria] if ordered else []
        outcomes = {rule.passed for rule in rules} or {None}
        spare_kg_m3, suffices, note = self._spare_binder()
        return MixConformity(
            mix_code=self.name,
            specified=ordered and (ordered.strength_class or f"f'c {ordered.specified_strength:g} {ordered.unit}"),
            age_days=self._age_days,
            count=len(results_mpa),
            mean_mpa=round(results_mpa.mean(), 2) if len(results_mpa) else None,
            standard_deviation_mpa=round(results_mpa.std(ddof=1), 2) if len(results_mpa) > 1 else None,
            conforms=False if False in outcomes else None if None in outcomes or not is_complete else True,
            rules=rules,
            requirement=needs and needs.requirement,
            required_mean_mpa=needs and round(needs.targets[0].mean_mpa, 2),
            binder_kg_m3=round(self.mix.column(BINDER)[0], 1) if self.mix else None,
            spare_binder_kg_m3=spare_kg_m3,
            spare_binder_suffices=suffices,
            spare_binder_note=note,
            results=self._series(),
        )

    @property
    def is_raised_by_exposure(self) -> bool:
        strengths = {each.requirement.specified_strength for each in (self._ordered, self._needs) if each}
        return len(strengths) > 1

    @cached_property
    def _needs(self) -> Needs | None:
        assert self._model.plant
        if not self.specification:
            return None
        record = Record.at(self._model.plant, self._record.strength_mpa, self._record.day)
        return needs_from(self.specification, self._age_days, self._model.specimen, record)

    @cached_property
    def _criteria(self) -> list[Criterion]:
        if not self.specification or not self._ordered:
            return []
        criteria = criteria_of(
            self._ordered.requirement, self._record, self.specification.get("standard_deviation_mpa")
        )
        return [each.from_test(len(self._record) - len(self._results)) for each in criteria]

    def _spare_binder(self) -> tuple[float | None, bool, str]:
        if not self.mix or not self._needs:
            return None, True, f"It has no {'specification' if self.mix else 'weights'}."
        mix = self.mix.replace(**{AGE: self._age_days, TEMPERATURE: self._curing_c})
        now_kg_m3, least = mix.column(BINDER)[0], least_binder(self._model, mix, self._needs)
        if least.binder_kg_m3 is None:
            return None, False, f"No change of binder alone will do, because of {least.held_by}."
        note = f"It is set by {least.held_by}." if least.suffices else f"Even this does not assure {least.held_by}."
        if least.binder_kg_m3 > now_kg_m3:  # doubt grows with the distance from a tested mix, and may be most of this
            even_kg_m3 = least_binder(self._model, mix, self._needs, confidence=0.5).binder_kg_m3 or np.inf
            if (doubt_kg_m3 := least.binder_kg_m3 - max(even_kg_m3, now_kg_m3)) >= 1:
                note += f" {doubt_kg_m3:.0f} kg/m³ of it is for doubt: make a trial."
        return round(now_kg_m3 - least.binder_kg_m3, 1), least.suffices, note

    def _series(self) -> ResultSeries:
        results, span = self._results, self._criteria[1].span if self._criteria else 3
        means_mpa = [None] * (span - 1) + running_means(self._record.strength_mpa, span).round(2).tolist()
        return ResultSeries(
            batch=results.names,
            cast_on=results.cast_on,
            strength_mpa=results.strength_mpa.round(2).tolist(),
            running_mean_mpa=means_mpa[len(self._record) - len(results) : len(self._record)],
        )


def _as_batched(tests: Register) -> Mixes | None:
    """The mean weights of the latest batches that have any."""
    if not len(rows := tests.row[tests.history.weighed[tests.row]][-_LATEST_TESTS:]):
        return None
    batched = tests.history.mixes.take(rows)
    means = {name: batched.column(name).mean() for name in (*(each.mass_field for each in MATERIALS), AIR)}
    latest = batched.take(slice(-1, None))
    return latest.replace(**means).labelled(Labels(mix_code=latest.labels.mix_code))
