"""Vary one input of a mix. The aggregates take up any change in volume."""

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.carbon import Carbon
from mixstrength.concrete.fields import AGE, AIR, BINDER, TEMPERATURE, VOLUME, WATER_BINDER
from mixstrength.concrete.materials import WATER
from mixstrength.concrete.mixes import PERCENT_ROWS, ROW, Mixes
from mixstrength.concrete.validation import UncheckedMixes
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.operations.assessment import assessed
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.schemas.options import SWEEP_FIELDS
from mixstrength.schemas.requests import Request
from mixstrength.schemas.results import AgeToStrength, Range, Sweep
from mixstrength.strength.modelfile import Parameters

_DEFAULT_POINTS = 41
_AGE_SEARCH_POINTS = 1200  # steps of half a percent over a year
_MATURITY_LAW_C = Range(min=5, max=60)  # what its sources cover


def sweep_fields(parameters: Parameters) -> list[str]:
    """The inputs that this model can vary, with its family's own addition first."""
    free = [name for name in SWEEP_FIELDS if name not in parameters.answerable]
    return sorted(free, key=lambda name: not name.startswith(parameters.family))


def sweep(model: ConditionedModel, request: Request) -> Sweep:
    sent, vary = request["mix"], request["vary"]
    mix = model.mixes([sent], "mix")
    if vary not in sweep_fields(model.predictor.parameters):
        message = f"this model's data do not vary {vary}: use a shipped anchored model"
        raise InvalidInputError.at("vary", message, "not_in_model")

    values = np.array(request["values"]) if "values" in request else _across_range(model, vary, _DEFAULT_POINTS)
    faults = _faults(model, mix, vary, values)
    if faults and "values" in request:
        raise InvalidInputError(
            error.model_copy(update={"field": f"values.{row}", "message": str(error)})
            for row, error in sorted(faults.items())
        )
    values = np.delete(values, list(faults))

    carbon = Carbon(request.get("carbon_factors", {}), model.predictor.family.addition)
    points = assessed(model, _varied(mix, vary, values), {**sent, **({vary: 0} if "percent" in vary else {})}, carbon)
    return Sweep(
        vary=vary,
        reference=assessed(model, mix, sent, carbon)[0],
        points=[point | {"value": value} for point, value in zip(points, values.tolist(), strict=True)],
        age_to_strength=_age_to(model, mix, request["target_mpa"]) if "target_mpa" in request else None,
        carbon_factors=carbon.factors(mix),
    )


def _across_range(model: ConditionedModel, field: str, count: int) -> Floats:
    ranges = {TEMPERATURE: _MATURITY_LAW_C} | model.predictor.parameters.ranges.effective
    # Past the paper's ages, and down to any that the plant has tested, the data still speak.
    limits = model.predictor.rules.data.get(AGE, ranges[AGE]) if field == AGE else ranges[field]
    spaced = np.geomspace if field == AGE else np.linspace
    return np.unique(spaced(limits.min, limits.max, count).round(3))


def _varied(mix: Mixes, vary: str, values: Floats) -> Mixes:
    """A change of w/b keeps the water, and a change of one addition keeps the binder and the other additions."""
    mixes, volume_m3 = mix.repeat(len(values)), float(mix.column(VOLUME)[0])
    if vary in (AGE, TEMPERATURE):
        return mixes.replace(**{vary: values})
    if vary == AIR:
        return mixes.replace(air_percent=values).filled_to(volume_m3)
    if vary == WATER_BINDER:
        return mixes.reproportion(mixes.column(WATER.mass_field) / values, mixes.addition_percents, volume_m3)
    percents = mixes.addition_percents.copy()
    percents[ROW[vary] - PERCENT_ROWS.start] = values
    return mixes.reproportion(mixes.column(BINDER), percents, volume_m3)


def _faults(model: ConditionedModel, mix: Mixes, vary: str, values: Floats) -> dict[int, FieldError]:
    """Why each impossible value is so: in itself, or else by the mix that it leads to."""
    with np.errstate(all="ignore"):
        led_to = model.predictor.check(UncheckedMixes.of(_varied(mix, vary, values), "weights"))
    alone = UncheckedMixes.of(mix.repeat(len(values)), "ratios")
    alone.values[ROW[vary]] = values
    in_itself = model.predictor.check(alone)
    faults = {row: led_to.errors(row)[0] for row in np.flatnonzero(~led_to.valid).tolist()}
    bad_rows = np.flatnonzero(~in_itself.valid).tolist()
    return faults | {row: error for row in bad_rows for error in in_itself.errors(row) if error.field == vary}


def _age_to(model: ConditionedModel, mix: Mixes, target_mpa: float) -> AgeToStrength:
    ages_days = _across_range(model, AGE, _AGE_SEARCH_POINTS)
    median, lower, _ = model.estimate(_varied(mix, AGE, ages_days)).strengths_mpa

    def first_age_days(strength_mpa: Floats) -> float | None:
        reached = ages_days[strength_mpa >= target_mpa]
        return float(np.ceil(reached[0] * 10) / 10) if len(reached) else None

    return AgeToStrength(
        target_mpa=target_mpa, median_age_days=first_age_days(median), lower_bound_age_days=first_age_days(lower)
    )
