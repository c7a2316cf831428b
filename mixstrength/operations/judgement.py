"""Judge mixes against what they must do. A check and a design both come this way."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import STANDARD_CURING_C, STANDARD_TEMPERATURE_C, TEMPERATURE
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.low_results import failing_result_mpa
from mixstrength.operations.requirement.needs import USERS_TARGET, Needs, Target
from mixstrength.schemas.designs import Finding, RuleResult, Verdict
from mixstrength.schemas.wording import amount, probability_text, unit_of

LIKELY, UNLIKELY = 0.9, 0.1
NOTE = "A prediction chooses trial mixes. It never replaces testing."


class Credit:
    """The strength that counts toward a target: as cured or, where that is lower, without heat beyond the evidence."""

    def __init__(self, model: ConditionedModel, target: Target, mixes: Mixes) -> None:
        self._model, self.target, self.mixes = model, target, target.cured(mixes)
        self.as_cured = model.estimate(self.mixes)
        self._estimates, self.withheld = [self.as_cured], None
        cured_c = float(self.mixes.column(TEMPERATURE).max(initial=0))
        if cured_c > STANDARD_TEMPERATURE_C and cured_c > (hottest_c := _hottest_credited_c(model)):
            self._estimates.append(model.estimate(self.mixes.replace(**{TEMPERATURE: hottest_c})))
            message = f"Heat above {hottest_c:g} °C earns no credit, since neither the data nor your tests cover it."
            self.withheld = Finding(
                code="heat_not_credited", message=message, field=TEMPERATURE, value=cured_c, max=hottest_c, unit="°C"
            )

    @cached_property
    def median_mpa(self) -> Floats:
        median: Floats = np.min([each.strengths_mpa[0] for each in self._estimates], axis=0)
        return median

    @property
    def failing_result_mpa(self) -> Floats:
        return failing_result_mpa(self._model, self.mixes, self.as_cured.strengths_mpa[0], self.target.least_result_mpa)

    def assured_mean_mpa(self, confidence: float) -> Floats:
        assured: Floats = np.min([each.assured_mean_mpa(confidence) for each in self._estimates], axis=0)
        return assured

    def probability(self, row: int) -> float:
        return round(min(each.probability_of_mean(self.target.mean_mpa, row) for each in self._estimates), 4)


class Judgement:
    """Of mixes that share their age and curing. It is a row of the table that each method's `row` names."""

    def __init__(self, model: ConditionedModel, needs: Needs, mixes: Mixes) -> None:
        self._model, self._needs, self.mixes = model, needs, mixes
        self.credits = [Credit(model, target, mixes) for target in needs.targets]
        self._suspect_mpa = np.fmin.reduce([credit.failing_result_mpa for credit in self.credits])

    def meets(self, confidence: float) -> Bools:
        """Which mixes reach every target with this probability, keep every limit, and are not in doubt."""
        doubting = [rule.casts_doubt for rule in self._model.predictor.rules.rules]
        kept = [np.isnan(self._suspect_mpa), *(limit.met(self.mixes) for limit in self._needs.limits)]
        for credit in self.credits:
            kept.append(np.array([credit.probability(row) >= confidence for row in range(len(self.mixes))], bool))
            kept.append(~np.logical_or.reduce(credit.as_cured.broken[doubting]))
        meets: Bools = np.logical_and.reduce(kept)
        return meets

    def judged(self, row: int) -> dict[str, Any]:
        """In the shape of `Judged`. Its findings are those that hold the verdict back."""
        strengths, limits = self._strengths(row), [results[row] for results in self._limits]
        doubts = list(self._doubts(row))
        weakest_first = sorted(strengths, key=lambda rule: rule.probability or 0)
        broken = [rule for rule in (*weakest_first, *limits) if rule.passed is False]
        unsettled = [*(rule for rule in (*weakest_first, *limits) if rule.passed is None), *doubts]
        verdict: Verdict = "unlikely" if broken else "uncertain" if unsettled else "likely"
        deciding = (*broken, *unsettled, *weakest_first)[0]
        return {
            "verdict": verdict,
            "verdict_reason": deciding.message,
            "deciding_code": deciding.code,
            "probability": strengths[0].probability,
            "probability_rule": strengths[0].rule,
            "probability_text": strengths[0].probability_text,
            "rules": [*strengths, *limits, *self._needs.unchecked],
            "findings": doubts,
        }

    def unmet(self, row: int, confidence: float) -> list[Finding]:
        """Why a mix is not among those that `meets` marks."""
        rules = [rule for rule in self._strengths(row) if (rule.probability or 0) < confidence]
        rules += [results[row] for results in self._limits if not results[row].passed]
        return [*(Finding.model_validate(rule.model_dump()) for rule in rules), *self._doubts(row)]

    @property
    def remarks(self) -> list[Finding]:
        """What holds for all of these mixes, and holds none back."""
        withheld = {credit.withheld.message: credit.withheld for credit in self.credits if credit.withheld}
        return [*self._needs.findings, *withheld.values()]

    @cached_property
    def _limits(self) -> list[list[RuleResult]]:
        return [limit.results(self.mixes, self._needs.limits_edition) for limit in self._needs.limits]

    def _strengths(self, row: int) -> list[RuleResult]:
        requirement, results = self._needs.requirement, []
        for credit in self.credits:
            target, probability = credit.target, credit.probability(row)
            must = f"must reach {amount(target.mean, target.unit)} on {requirement.specimen}s"
            if target.curing:
                at = f"at {amount(target.age_days, 'days')}"
                at += f" and {target.curing[TEMPERATURE]:g} °C" if TEMPERATURE in target.curing else ""
                rule, edition, message = f"mean strength {at}", USERS_TARGET, f"The mean {at} {must}."
            else:
                rule, edition = "required mean strength", requirement.edition
                message = f"The mean {must} ({requirement.derivation})."
            result = RuleResult(
                code=target.code,
                rule=rule,
                edition=edition,
                passed=True if probability >= LIKELY else False if probability <= UNLIKELY else None,
                message=f"{message} The probability that it does is {probability_text(probability)}.",
                value=target.in_unit(float(credit.median_mpa[row])),
                min=target.mean,
                unit=target.unit,
                age_days=target.age_days,
                probability=probability,
                probability_text=probability_text(probability),
            )
            results.append(result)
        return results

    def _doubts(self, row: int) -> Iterator[Finding]:
        outside = {
            (rule, round(float(credit.mixes.column(rule.field)[row]), 4)): None
            for credit in self.credits
            for rule, broken in zip(self._model.predictor.rules.rules, credit.as_cured.broken[:, row], strict=True)
            if broken and rule.casts_doubt
        }
        for rule, value in outside:
            yield Finding(
                code="outside_data" if rule.source else rule.code,
                message=f"The mix cannot be called likely: {rule.message}.",
                field=rule.field,
                value=value,
                min=rule.min,
                max=rule.max,
                unit=unit_of(rule.field),
            )
        if (result_mpa := float(self._suspect_mpa[row])) > 0:
            message = f"This mix, or a stronger one like it, gave {result_mpa:g} MPa. That is far under your other "
            message += "results and would fail, so the mix cannot be called likely until it is explained."
            yield Finding(code="suspect_low_result", message=message, value=result_mpa, unit="MPa")


def _hottest_credited_c(model: ConditionedModel) -> float:
    """Results that are only known to be of standard curing stand for 20 °C, so they say nothing of heat."""
    data_c = model.untested.rules.covered_c[1]
    known_c = STANDARD_TEMPERATURE_C if data_c == STANDARD_CURING_C[1] else data_c
    if not model.history:
        return known_c
    return float(np.delete(model.history.mixes.column(TEMPERATURE), model.suspects).max(initial=known_c))
