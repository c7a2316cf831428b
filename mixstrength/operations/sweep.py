"""Vary one input of a mix. The aggregates take up any change in volume."""

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.carbon import carbon_factors
from mixstrength.concrete.families import AGE, WATER_BINDER
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.validation import table_of
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.operations.assessment import assessed, form_of
from mixstrength.operations.calibrate import context_of
from mixstrength.schemas.requests import parse
from mixstrength.schemas.results import AgeToStrength, Sweep
from mixstrength.strength.predictor import Context, Predictor

_DEFAULT_POINTS = 41
_AGE_SEARCH_POINTS = 1200  # steps of half a percent over a year


def sweep(predictor: Predictor, body: object) -> Sweep:
    family = predictor.family
    request = parse(family, "sweep", body)
    mix, context = predictor.mixes([request["mix"]], "mix"), context_of(predictor, request)
    vary, form = request["vary"], form_of(request["mix"])
    if vary in predictor.parameters.fixed_inputs:
        raise InvalidInputError.at("vary", f"this model's data have one {vary} only: use the anchored recipe")

    values = np.array(request["values"]) if "values" in request else _across_range(predictor, vary, _DEFAULT_POINTS)
    faults = _faults(predictor, mix, vary, values)
    if faults and "values" in request:
        raise InvalidInputError(FieldError(field=f"values.{row}", message=str(faults[row])) for row in sorted(faults))
    values = np.delete(values, list(faults))

    factors = carbon_factors(family, request.get("carbon_factors", {}))
    points = assessed(predictor, _varied(mix, vary, values), context, form, factors)
    return Sweep(
        vary=vary,
        reference=assessed(predictor, mix, context, form, factors)[0],
        points=[point | {"value": value} for point, value in zip(points, values.tolist(), strict=True)],
        age_to_strength=_age_to(predictor, mix, context, request["target_mpa"]) if "target_mpa" in request else None,
        carbon_factors=factors,
    )


def _across_range(predictor: Predictor, field: str, count: int) -> Floats:
    limits = predictor.parameters.ranges.effective[field]
    spaced = np.geomspace if field == AGE else np.linspace
    return np.unique(spaced(limits.min, limits.max, count).round(3))


def _varied(mix: Mixes, vary: str, values: Floats) -> Mixes:
    """A change of w/b keeps the water, and a change of replacement keeps the binder."""
    mixes, volume_m3 = mix.repeat(len(values)), float(mix.column("volume_m3")[0])
    if vary == WATER_BINDER:
        return mixes.reproportion(mixes.column("water_kg_m3") / values, mixes.column("replacement_percent"), volume_m3)
    if vary == mix.family.replacement_field:
        return mixes.reproportion(mixes.column("binder_kg_m3"), values, volume_m3)
    return mixes.replace(**{vary: values})


def _faults(predictor: Predictor, mix: Mixes, vary: str, values: Floats) -> dict[int, FieldError]:
    """Why each impossible value is so: in itself, or else by the mix that it leads to."""
    with np.errstate(all="ignore"):
        faults = {
            row: errors[0]
            for row, errors in predictor.check(table_of(_varied(mix, vary, values), "weights")).errors.items()
        }
    alone = table_of(mix.repeat(len(values)), "ratios")
    alone[mix.family.fields.index(vary)] = values
    by_row = predictor.check(alone).errors
    return faults | {row: error for row, errors in by_row.items() for error in errors if error.field == vary}


def _age_to(predictor: Predictor, mix: Mixes, context: Context, target_mpa: float) -> AgeToStrength:
    ages_days = _across_range(predictor, AGE, _AGE_SEARCH_POINTS)
    median, lower, _ = predictor.estimate(_varied(mix, AGE, ages_days), context).strengths_mpa

    def first_age_days(strength_mpa: Floats) -> float | None:
        reached = ages_days[strength_mpa >= target_mpa]
        return float(np.ceil(reached[0] * 10) / 10) if len(reached) else None

    return AgeToStrength(
        target_mpa=target_mpa, median_age_days=first_age_days(median), lower_bound_age_days=first_age_days(lower)
    )
