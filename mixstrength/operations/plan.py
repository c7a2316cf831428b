"""Say which mixes to test next."""

import numpy as np

from mixstrength.concrete.carbon import Carbon
from mixstrength.concrete.fields import BINDER, VOLUME, Form
from mixstrength.concrete.materials import ADDITIONS, BINDERS, COARSE_AGGREGATE, FINE_AGGREGATE, SUPERPLASTICIZER
from mixstrength.concrete.mixes import ROW, Mixes
from mixstrength.concrete.validation import Given
from mixstrength.errors import InvalidInputError
from mixstrength.operations.assessment import assessed, form_of
from mixstrength.operations.context import Context
from mixstrength.schemas.calibration import Plan
from mixstrength.schemas.limits import MAX_PLAN_MIXES
from mixstrength.schemas.records import Records, listed
from mixstrength.schemas.requests import Request

_BINDER_STEP, _REPLACEMENT_STEP_POINTS = 0.2, 15.0
_CANDIDATES = 400
_DECIMALS = {"water_binder_ratio": 3, SUPERPLASTICIZER.mass_field: 2}
_DECIMALS |= {material.mass_field: 0 for material in (*BINDERS, FINE_AGGREGATE, COARSE_AGGREGATE)}


def plan(context: Context, request: Request) -> Plan:
    if ("mixes" in request) == ("reference_mix" in request):
        raise InvalidInputError.at("mixes", "give either mixes to choose among, or a reference_mix", "conflict")
    ids = None
    if "reference_mix" in request:
        sent = request["reference_mix"]
        candidates = _around(context, context.mixes([sent], "reference_mix"), form_of(sent))
    else:
        rows = listed(request["mixes"], "mixes", MAX_PLAN_MIXES)
        if not rows:
            raise InvalidInputError.at("mixes", "must hold at least one mix", "too_few", min=1)
        given = Records(rows, "mix").given()
        sent, ids, candidates = rows[0], given.ids, context.predictor.check(given).all_or_raise("mixes.{}")

    chosen, (now, *after) = context.predictor.most_telling(candidates, request.get("count", 5))
    carbon = Carbon(request.get("carbon_factors", {}), context.predictor.family.addition)
    planned = assessed(context, candidates.take(np.array(chosen)), sent, carbon)
    for mix, position, doubt in zip(planned, chosen, after, strict=True):
        mix["doubt_after_percent"] = round(100 * doubt, 1)
        mix["prediction"]["id"] = ids[position] if ids else None
    positions = chosen if "mixes" in request else None
    return Plan(mixes=planned, positions=positions, doubt_percent=round(100 * now, 1), model=context.tag)


def _around(context: Context, reference: Mixes, form: Form) -> Mixes:
    """The reference, and batchable mixes within a practical step of it: other binders, of its own additions."""
    percents, predictor = reference.addition_percents[:, 0], context.predictor
    varied = percents > 0 if percents.any() else np.array([each is predictor.family.addition for each in ADDITIONS])
    # A step suits its addition: 15 points of slag, but only a few of silica fume.
    steps = np.minimum(_REPLACEMENT_STEP_POINTS, np.where(percents > 0, percents, np.inf)) * varied
    levels = np.random.default_rng(0).integers(-2, 3, (1 + len(ADDITIONS), _CANDIDATES)) / 2
    changes = steps[:, None] * levels[1:]
    changes *= _REPLACEMENT_STEP_POINTS / np.maximum(np.abs(changes.sum(axis=0)), _REPLACEMENT_STEP_POINTS)
    binder = reference.column(BINDER) * (1 + _BINDER_STEP * levels[0])
    shares = np.maximum(percents[:, None] + changes, 0).round()
    with np.errstate(all="ignore"):
        given = Given.of(reference.repeat(len(binder)).reproportion(binder, shares, reference.column(VOLUME)[0]), form)
    for field, decimals in _DECIMALS.items():
        given.values[ROW[field]] = given.values[ROW[field]].round(decimals)
    mixes = Mixes.joined([reference, predictor.check(given).mixes])
    return mixes.take(np.sort(np.unique(mixes.mix_ids(), return_index=True)[1]))
