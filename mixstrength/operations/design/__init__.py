"""Propose trial mixes that meet a requirement with the least carbon or cost, or the most replacement."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.carbon import per_m3
from mixstrength.concrete.fields import AGE
from mixstrength.concrete.materials import SUPERPLASTICIZER
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.assessment import assessed
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.constraints import STRENGTHS
from mixstrength.operations.design import obstacles, testing
from mixstrength.operations.design.brief import Brief
from mixstrength.operations.design.candidates import Candidates
from mixstrength.operations.design.search import Search
from mixstrength.operations.judgement import NOTE, Judgement
from mixstrength.operations.requirement import needs_of
from mixstrength.operations.trial_batch import batch_weights
from mixstrength.schemas.designs import Design, Finding
from mixstrength.schemas.requests import Request
from mixstrength.schemas.wording import amount, listing

_EARLY_AGES_DAYS = (3.0, 7.0)
_OTHER_DOSE_POINTS = 0.02


def design(model: ConditionedModel, request: Request) -> Design:
    reference_mix = model.mixes([request["reference_mix"]], "reference_mix")
    needs = needs_of(model, request, reference_mix)
    brief = Brief(model, reference_mix, needs, request)
    search = Search(brief)
    tried, chosen = search.tried, search.trials()
    shown = Mixes.joined([brief.reference, tried.mixes.take(np.hstack([chosen, search.frontier()]))])
    judgement = Judgement(model, needs, shown)
    reference, *others = _trials(brief, judgement, len(chosen))

    outcome, (doubt, plan) = _outcome(brief, tried, len(chosen)), testing.advice(brief, search, chosen)
    conflict, changes = ([], []) if len(chosen) else obstacles.explain(tried, brief.near)
    tests = (
        [Finding(code="test_plan", message=f"test {testing.tests_in_words(plan)}")] if plan and not len(chosen) else []
    )
    changes = [] if tests and obstacles.ANOTHER_REFERENCE in changes else changes
    remarks = [*brief.findings, *judgement.remarks, *_remarks_on(brief, tried.mixes.take(chosen))]

    messages = [each.message for each in (outcome, *doubt)]
    remedy_title = f"{'Without those tests, the' if tests else 'The'} smallest change that admits a mix"
    for title, parts in (("What binds", conflict), (remedy_title, changes)):
        messages += [f"{title}: {listing([each.message for each in parts])}."] if parts else []
    messages += [each.message for each in (*remarks, *needs.unchecked)]
    return Design(
        mixes=others[: len(chosen)],
        reference=reference,
        frontier=others[len(chosen) :],
        required_mean_mpa=round(needs.targets[0].mean_mpa, 2),
        requirement=needs.requirement,
        confidence=brief.confidence,
        objective=brief.objective,
        additions=[each.name for each in brief.additions],
        step=brief.near.step,
        findings=[outcome, *doubt, *remarks],
        obstacles=conflict,
        remedy=[*tests, *changes],
        binding_limits=[each.message for each in conflict],
        plan=plan,
        message=" ".join(messages),
        carbon_factors=brief.carbon.factors(brief.reference),
        prices=request.get("prices"),
        unpriced=brief.unpriced,
        note=NOTE,
    )


def _trials(brief: Brief, judgement: Judgement, trial_count: int) -> list[dict[str, Any]]:
    """Each mix in the shape of `TrialMix`: the reference, the trials, then the frontier."""
    mixes, prices = judgement.mixes, brief.prices
    carbon, cost = brief.carbon.per_m3(mixes), per_m3(mixes, prices or {})
    assured_mpa = judgement.credits[0].assured_mean_mpa(brief.confidence).round(2)
    meets, early = judgement.meets(brief.confidence), _early_strengths(brief.model, mixes)
    past_bounds = [list(brief.broken_bounds(mixes.take(slice(1)))), *[[]] * len(mixes)]  # the others keep them
    weighed = batch_weights(mixes.take(slice(1 + trial_count)), brief.request.get("trial_batch"))

    def saving_percent(amounts: Floats, row: int) -> float:
        return round(100 * float(1 - amounts[row] / amounts[0]), 1) if amounts[0] > 1e-9 else 0.0

    # Apart, so that the reference does not name an addition that only the trials hold.
    parts = (assessed(brief.model, mixes.take(rows), brief.sent, brief.carbon) for rows in (slice(1), slice(1, None)))
    return [
        trial
        | judgement.judged(row)
        | {
            "meets": meets[row] and not past_bounds[row],
            "unmet": [*judgement.unmet(row, brief.confidence), *past_bounds[row]],
            "assured_mean_mpa": assured_mpa[row],
            "early_strengths": early[row],
            "batch_kg": weighed[row] if row < len(weighed) else None,
            "carbon_saving_percent": saving_percent(carbon, row),
            "cost_per_m3": round(float(cost[row]), 2) if prices else None,
            "cost_saving_percent": saving_percent(cost, row) if prices else None,
        }
        for row, trial in enumerate(trial for part in parts for trial in part)
    ]


def _early_strengths(model: ConditionedModel, mixes: Mixes) -> list[list[dict[str, float]]]:
    """Each mix's list of `EarlyStrength`. The first mix is the reference."""
    early: list[list[dict[str, float]]] = [[] for _ in range(len(mixes))]
    for age_days in _EARLY_AGES_DAYS:
        young = mixes.replace(**{AGE: age_days})
        if age_days < mixes.column(AGE)[0] and model.predictor.check.answerable(young).valid.all():
            strengths_mpa = model.estimate(young).strengths_mpa[0].tolist()
            for own, mpa in zip(early, strengths_mpa, strict=True):
                percent = round(100 * mpa / strengths_mpa[0], 1)
                own.append({"age_days": age_days, "strength_mpa": mpa, "percent_of_reference": percent})
    return early


def _outcome(brief: Brief, tried: Candidates, trial_count: int) -> Finding:
    (target, *others), step = brief.needs.targets, brief.near.step
    aim = f"a mean of {amount(target.mean, target.unit)}{', and the other ages,' if others else ''} "
    aim += f"with {100 * brief.confidence:g} % confidence"
    if trial_count:
        message = f"These mixes reach {aim}. They keep the reference's water, air and sand share, and lie within "
        message += f"{step.replacement_points:g} points of replacement and {step.binder_percent:g} % of binder of it. "
        message += "Check workability by trial."
        return Finding(code="mixes_found", message=message, min=target.mean, unit=target.unit)
    message, best = f"No mix within the limits reaches {aim}.", None
    if not tried.keeping_all_but(*STRENGTHS).any():
        message = "No mix keeps all of the limits, whatever its strength."
    if (admissible := tried.keeping_all_but(STRENGTHS[0])).any():
        best = target.in_unit(float(tried.assured_mean[admissible].max()) * target.mpa_per_unit)
        message += f" The most that can be assured is {amount(best, target.unit)}."
    return Finding(code="no_mix", message=message, value=best, min=target.mean, unit=target.unit)


def _remarks_on(brief: Brief, trials: Mixes) -> Iterator[Finding]:
    requirement, dose = brief.needs.requirement, SUPERPLASTICIZER.percent_field
    if 0 < len(trials) < brief.count:
        message = "No other mix that qualifies is a real alternative."
        yield Finding(code="few_alternatives", message=message, value=len(trials))
    if (np.abs(trials.column(dose) - brief.reference.column(dose)) > _OTHER_DOSE_POINTS).any():
        yield Finding(code="dose_follows_plant", message="The superplasticizer follows your tested mixes.", field=dose)
    if len(trials) and requirement.deviation_source == "mix_record":
        message = "The trials are held to the reference's record. To check one alone, state that deviation."
        yield Finding(
            code="record_of_reference", message=message, value=requirement.standard_deviation, unit=requirement.unit
        )
