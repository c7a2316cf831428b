"""Say which mixes to test next."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from mixstrength.concrete.carbon import Carbon
from mixstrength.concrete.fields import BINDER, VOLUME, Form
from mixstrength.concrete.materials import ADDITIONS, Material
from mixstrength.concrete.mixes import Mixes
from mixstrength.errors import InvalidInputError
from mixstrength.operations.assessment import assessed, form_of
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.neighbourhood import ADDITION_STEP_POINTS, BINDER_STEP, REPLACEMENT_STEP_POINTS, made_from
from mixstrength.schemas.limits import MAX_PLAN_MIXES
from mixstrength.schemas.plans import Plan
from mixstrength.schemas.records import Records, listed
from mixstrength.schemas.requests import Request

_CANDIDATES = 400
_USUAL_COUNT = 5


def plan(model: ConditionedModel, request: Request) -> Plan:
    if ("mixes" in request) == ("reference_mix" in request):
        raise InvalidInputError.at("mixes", "give either mixes to choose among, or a reference_mix", "conflict")
    ids = None
    if "reference_mix" in request:
        sent = request["reference_mix"]
        candidates = around(model, model.mixes([sent], "reference_mix"), form_of(sent))
    else:
        rows = listed(request["mixes"], "mixes", MAX_PLAN_MIXES)
        if not rows:
            raise InvalidInputError.at("mixes", "must hold at least one mix", "too_few", min=1)
        given = Records(rows, "mix").unchecked()
        sent, ids, candidates = rows[0], given.ids, model.predictor.check(given).all_or_raise("mixes.{}")

    carbon = Carbon(request.get("carbon_factors", {}), model.predictor.family.addition)
    found = plan_among(model, candidates, sent, carbon, request.get("count", _USUAL_COUNT))
    for mix, position in zip(found.mixes, found.positions or (), strict=True):
        mix.prediction.id = ids[position] if ids else None
    return found if "mixes" in request else found.model_copy(update={"positions": None})


def plan_among(
    model: ConditionedModel, candidates: Mixes, sent: Mapping[str, Any], carbon: Carbon, count: int = _USUAL_COUNT
) -> Plan:
    chosen, (now, *after) = model.predictor.most_telling(candidates, count)
    planned = assessed(model, candidates.take(np.array(chosen)), sent, carbon)
    for mix, doubt in zip(planned, after, strict=True):
        mix["doubt_after_percent"] = round(100 * doubt, 1)
    return Plan(mixes=planned, positions=chosen, doubt_percent=round(100 * now, 1), model=model.tag)


def around(
    model: ConditionedModel, reference: Mixes, form: Form, additions: Collection[Material] | None = None
) -> Mixes:
    """The reference, and mixes within a practical step of it: other binders, of its own additions or of these."""
    percents, predictor = reference.addition_percents[:, 0], model.predictor
    if additions is None:
        additions = [each for each, held in zip(ADDITIONS, percents, strict=True) if held]
        additions = additions or [predictor.family.addition]
    varied = np.array([each in additions for each in ADDITIONS])
    # A small dose is at most doubled.
    steps = np.minimum(ADDITION_STEP_POINTS, np.where(percents > 0, percents, np.inf)) * varied
    levels = np.random.default_rng(0).integers(-2, 3, (1 + len(ADDITIONS), _CANDIDATES)) / 2
    changes = steps[:, None] * levels[1:]
    changes *= REPLACEMENT_STEP_POINTS / np.maximum(np.abs(changes.sum(axis=0)), REPLACEMENT_STEP_POINTS)
    binder = reference.column(BINDER) * (1 + BINDER_STEP * levels[0])
    shares = np.maximum((percents * varied)[:, None] + changes, 0).round()
    others = made_from(predictor, reference, form, binder, shares, reference.column(VOLUME)[0])
    mixes = Mixes.joined([reference, others])
    return mixes.take(np.sort(np.unique(mixes.mix_ids(), return_index=True)[1]))
