"""Say which mixes to test next."""

from collections.abc import Sequence

import numpy as np

from mixstrength.cancellation import about_to_hold
from mixstrength.concrete.carbon import Carbon
from mixstrength.concrete.fields import AGE, BINDER, TEMPERATURE, VOLUME
from mixstrength.concrete.labels import Labels
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.concrete.mixes import Mixes
from mixstrength.errors import InvalidInputError
from mixstrength.operations.assessment import assessed, form_of
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.neighbourhood import Neighbourhood, places, step_of
from mixstrength.operations.trial_batch import batch_weights
from mixstrength.schemas.limits import MAX_PLAN_MIXES
from mixstrength.schemas.plans import Plan, PlannedMix
from mixstrength.schemas.records import Records, listed
from mixstrength.schemas.requests import Request

USUAL_COUNT = 5
_CANDIDATES = 400
_MOST_BINDER_CHANGE = 0.5  # past this, few mixes could be made at all
_LEAST_PERCENT = 2.0


def plan(model: ConditionedModel, request: Request) -> Plan:
    if ("mixes" in request) == ("reference_mix" in request):
        raise InvalidInputError.at("mixes", "give either mixes to choose among, or a reference_mix", "conflict")
    ids, is_about_reference = None, "reference_mix" in request
    if is_about_reference:
        sent, step = request["reference_mix"], step_of(request.get("step", {}))
        candidates = _around(Neighbourhood(model, model.mixes([sent], "reference_mix"), form_of(sent), step), model)
    else:
        if not (rows := listed(request["mixes"], "mixes", MAX_PLAN_MIXES)):
            raise InvalidInputError.at("mixes", "must hold at least one mix", "too_few", min=1)
        if "step" in request:
            raise InvalidInputError.at("step", "is measured from a reference_mix, and there is none", "conflict")
        given = Records(rows, "mix").unchecked()
        sent, ids, candidates = rows[0], given.ids, model.check(given).all_or_raise("mixes.{}")
        candidates = candidates.labelled(Labels(mix_code=candidates.labels.mix_code))  # each is yet to be cast

    about_to_hold(len(candidates) ** 2)
    chosen, (now, *after) = model.predictor.most_telling(candidates, request.get("count", USUAL_COUNT))
    mixes = candidates.take(np.array(chosen))
    curings = [[tuple(own)] for own in mixes.matrix([AGE, TEMPERATURE])]
    is_reference = [is_about_reference and position == 0 for position in chosen]
    planned = planned_mixes(model, mixes, request | {"reference_mix": sent}, curings, after, is_reference)
    for mix, position in zip(planned, chosen, strict=True):
        mix.prediction.id = ids[position] if ids else None
    positions = None if is_about_reference else chosen
    return Plan(mixes=planned, positions=positions, doubt_percent=round(100 * now, 1), model=model.tag)


def planned_mixes(
    model: ConditionedModel,
    mixes: Mixes,
    request: Request,
    curings: Sequence[Sequence[tuple[float, ...]]],
    deviations_after: Sequence[float],
    is_reference: Sequence[bool],
) -> list[PlannedMix]:
    """`curings` holds, for each mix, the age and temperature of each of its tests."""
    carbon = Carbon(request.get("carbon_factors", {}), model.predictor.family.addition)
    weighed = batch_weights(mixes, request.get("trial_batch"))
    planned = []
    for row, mix in enumerate(assessed(model, mixes, request["reference_mix"], carbon)):
        ages, temperatures = zip(*sorted(set(curings[row])), strict=True)
        tests = {"test_ages_days": ages, "test_temperatures_c": temperatures, "is_reference": is_reference[row]}
        doubt_percent = round(100 * deviations_after[row], 1)
        planned.append(PlannedMix(**mix, **tests, batch_kg=weighed[row], doubt_after_percent=doubt_percent))
    return planned


def _around(near: Neighbourhood, model: ConditionedModel) -> Mixes:
    """The reference first, then mixes within its step that can be placed: other binders, of its own additions."""
    reference, (binder_reach, total_reach, *reaches) = near.reference, near.reach[:, 0]
    percents = reference.addition_percents[:, 0]
    varied = (
        percents > 0 if percents.any() else np.array([each == model.predictor.family.addition for each in ADDITIONS])
    )
    # Five levels of each, a little inside the step so that rounding keeps them there. A small dose is at most doubled.
    levels = np.random.default_rng(0).integers(-2, 3, (1 + len(ADDITIONS), _CANDIDATES)) / 2
    changes = levels[1:] * (np.minimum(reaches, np.where(percents > 0, percents, np.inf)) * varied)[:, None]
    changes *= (total_reach - 0.2) / np.maximum(np.abs(changes.sum(axis=0)), total_reach)
    shares = percents[:, None] + np.trunc(changes)
    binder_kg_m3 = reference.column(BINDER)[0]
    binders = binder_kg_m3 + levels[0] * np.clip(binder_reach - 2, 0, _MOST_BINDER_CHANGE * binder_kg_m3)
    others = near.mixes(binders, shares * (shares >= _LEAST_PERCENT), reference.column(VOLUME)[0])
    apart = np.abs(places(others) - places(reference))
    within, moved = (apart <= near.reach + 1e-9).all(axis=0), (apart >= 1.5).any(axis=0)
    mixes = Mixes.joined([reference, others.take(within & moved & near.placeable(others))])
    return mixes.take(np.sort(np.unique(mixes.mix_ids(), return_index=True)[1]))
