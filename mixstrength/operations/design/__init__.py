"""Propose trial mixes that meet a requirement with the least carbon or cost, or the most replacement."""

from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.carbon import per_m3
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.assessment import assessed
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.design import obstacles
from mixstrength.operations.design.brief import Brief
from mixstrength.operations.design.candidates import STRENGTHS, Candidates
from mixstrength.operations.design.search import Search
from mixstrength.operations.judgement import NOTE, Judgement
from mixstrength.operations.neighbourhood import BINDER_STEP, REPLACEMENT_STEP_POINTS
from mixstrength.operations.plan import around, plan_among
from mixstrength.schemas.designs import Design, Finding, Step
from mixstrength.schemas.plans import PlannedMix
from mixstrength.schemas.requests import Request
from mixstrength.schemas.wording import amount, listing

_COSTLY_DOUBT = 1.02  # of the reference's carbon or cost


def design(model: ConditionedModel, request: Request) -> Design:
    brief = Brief(model, request)
    search = Search(brief)
    found, chosen, needs = search.found, search.trials(), brief.needs
    shown = Mixes.joined([brief.reference, found.mixes.take(np.hstack([chosen, search.frontier()]))])
    judgement = Judgement(model, needs, shown)
    reference, *others = _trials(brief, judgement)

    conflict, remedy = ([], []) if len(chosen) else obstacles.explain(found)
    outcome, doubt = _outcome(brief, found, len(chosen)), _doubt(brief, found, judgement, len(chosen))
    remarks = [*brief.findings, *judgement.remarks]
    messages = [each.message for each in (outcome, *doubt)]
    for title, parts in (("What binds", conflict), ("The smallest change that admits a mix", remedy)):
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
        step=Step(replacement_points=REPLACEMENT_STEP_POINTS, binder_percent=100 * BINDER_STEP),
        findings=[outcome, *doubt, *remarks],
        obstacles=conflict,
        remedy=remedy,
        binding_limits=[each.message for each in conflict],
        plan=_plan(brief) if doubt else [],
        message=" ".join(messages),
        carbon_factors=brief.carbon.factors(brief.reference),
        prices=request.get("prices"),
        unpriced=brief.unpriced,
        note=NOTE,
    )


def _trials(brief: Brief, judgement: Judgement) -> list[dict[str, Any]]:
    """Each mix in the shape of `TrialMix`. The first is the reference."""
    mixes, prices = judgement.mixes, brief.prices
    carbon, cost = brief.carbon.per_m3(mixes), per_m3(mixes, prices or {})
    assured_mpa = judgement.credits[0].assured_mean_mpa(brief.confidence).round(2)
    meets = judgement.meets(brief.confidence)

    def saving_percent(amounts: Floats, row: int) -> float:
        return round(100 * float(1 - amounts[row] / amounts[0]), 1) if amounts[0] > 1e-9 else 0.0

    # Apart, so that the reference does not name an addition that only the trials hold.
    parts = (assessed(brief.model, mixes.take(rows), brief.sent, brief.carbon) for rows in (slice(1), slice(1, None)))
    return [
        trial
        | judgement.judged(row)
        | {
            "meets": meets[row],
            "unmet": judgement.unmet(row, brief.confidence),
            "assured_mean_mpa": assured_mpa[row],
            "carbon_saving_percent": saving_percent(carbon, row),
            "cost_per_m3": round(float(cost[row]), 2) if prices else None,
            "cost_saving_percent": saving_percent(cost, row) if prices else None,
        }
        for row, trial in enumerate(trial for part in parts for trial in part)
    ]


def _outcome(brief: Brief, found: Candidates, trial_count: int) -> Finding:
    target, *others = brief.needs.targets
    aim = f"a mean of {amount(target.mean, target.unit)}{', and the other ages,' if others else ''} "
    aim += f"with {100 * brief.confidence:g} % confidence"
    if trial_count:
        message = f"These mixes reach {aim}. They keep the reference's water, air and sand share, and lie within "
        message += f"{REPLACEMENT_STEP_POINTS:g} points of replacement and {100 * BINDER_STEP:g} % of binder of it or "
        message += "of a tested mix, unless your bounds go further. Check workability by trial."
        return Finding(code="mixes_found", message=message, min=target.mean, unit=target.unit)
    message, best = f"No mix within the limits reaches {aim}.", None
    if not found.keeping_all_but(*STRENGTHS).any():
        message = "No mix keeps all of the limits, whatever its strength."
    if (admissible := found.keeping_all_but(STRENGTHS[0])).any():
        best = target.in_unit(float(found.assured_mean[admissible].max()) * target.mpa_per_unit)
        message += f" The most that can be assured is {amount(best, target.unit)}."
    return Finding(code="no_mix", message=message, value=best, min=target.mean, unit=target.unit)


def _doubt(brief: Brief, found: Candidates, shown: Judgement, trial_count: int) -> list[Finding]:
    """That tests are the next step, if they are."""
    advice = f"{'More plant' if brief.model.history else 'Plant'} tests would help: test the mixes of the plan."
    if not trial_count:
        message = f"Doubt is what binds: a mix within the limits is strong enough at its median. {advice}"
        return [Finding(code="doubt_binds", message=message)] if obstacles.doubt_binds(found) else []
    reference, best = brief.score(shown.mixes)[:2]
    only_in_doubt = shown.meets(0.5)[0] and not shown.meets(brief.confidence)[0]
    if brief.objective == "replacement" or not only_in_doubt or best <= _COSTLY_DOUBT * reference:
        return []
    message = "The reference is strong enough at its median, so these mixes are richer only to allow for doubt."
    return [Finding(code="doubt_is_costly", message=f"{message} {advice}")]


def _plan(brief: Brief) -> list[PlannedMix]:
    """What `plan` would test, kept to the user's bounds and the code's limits if any such mix keeps them."""
    stated = "additions" in brief.request or any(each.percent_field in brief.bounds for each in brief.additions)
    mixes = around(brief.model, brief.reference, brief.form, brief.additions if stated else None)
    kept = [limit.met(mixes) for limit in brief.needs.limits]
    kept += [mixes.column(name) == mixes.column(name).clip(*ends) for name, ends in brief.bounds.items()]
    if kept and (within := np.logical_and.reduce(kept)).any():
        mixes = mixes.take(within)
    return plan_among(brief.model, mixes, brief.sent, brief.carbon).mixes
