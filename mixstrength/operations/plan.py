"""Say which mixes to test next."""

from collections.abc import Sequence

import numpy as np

from mixstrength.cancellation import about_to_hold
from mixstrength.concrete.carbon import Carbon
from mixstrength.concrete.fields import AGE, TEMPERATURE, VOLUME
from mixstrength.concrete.labels import Labels
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.concrete.mixes import Mixes
from mixstrength.errors import InvalidInputError
from mixstrength.operations.assessment import assessed, form_of
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.neighbourhood import Neighbourhood, step_of
from mixstrength.operations.trial_batch import batch_weights
from mixstrength.schemas.limits import MAX_PLAN_MIXES
from mixstrength.schemas.plans import Plan, PlannedMix
from mixstrength.schemas.records import Records, listed
from mixstrength.schemas.requests import Request

USUAL_COUNT = 5
_CANDIDATES = 200


def plan(model: ConditionedModel, request: Request) -> Plan:
    if ("mixes" in request) == ("reference_mix" in request):
        raise InvalidInputError.at("mixes", "give either mixes to choose among, or a reference_mix", "conflict")
    ids, is_about_reference = None, "reference_mix" in request
    if is_about_reference:
        sent, candidates = request["reference_mix"], _around(model, request)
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


def _around(model: ConditionedModel, request: Request) -> Mixes:
    """The reference first, then mixes within its step that can be placed: other binders, of its own additions."""
    sent = request["reference_mix"]
    reference = model.mixes([sent], "reference_mix")
    additions = [each for each in ADDITIONS if reference.column(each.mass_field)[0]] or [
        model.predictor.family.addition
    ]
    near = Neighbourhood(model, reference, additions, form_of(sent), step_of(request.get("step", {})))
    others = near.mixes(near.within_step.draw(np.random.default_rng(0), _CANDIDATES), reference.column(VOLUME)[0])
    breaks = np.any([each.excess(each.values(others)) for each in near.constraints], axis=0)
    mixes = Mixes.joined([near.reference, others.take(np.flatnonzero(~breaks))])
    return mixes.take(np.sort(np.unique(mixes.mix_ids(), return_index=True)[1]))
