"""Forecast the batches that await their specified age, and raise the alarms."""

from math import exp, log, sqrt
from statistics import NormalDist

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.monitor.register import Register
from mixstrength.schemas.monitor import Alarm, Forecast
from mixstrength.schemas.results import Interval
from mixstrength.strength.plant.process import Plant
from mixstrength.strength.scatter import INTERVAL_LEVEL, Z_AT_LEVEL

FAIR_CHANCE = 0.2
_FAR_UNDER_Z = NormalDist().inv_cdf(0.01)
_FAR_UNDER_RATIO = 0.75  # a short record leaves so much doubt that no result would be far in deviations
_FIELDS = set(Forecast.model_fields)


def forecasts_of(
    model: ConditionedModel, early: Register, mix_code: str, age_days: float, curing_c: float, limit_mpa: float | None
) -> list[Forecast]:
    """`early` holds the latest test of each such batch of one code."""
    assert model.plant
    if not len(early):
        return []
    ln_medians, variances = model.forecast(early.row, age_days, curing_c)
    ln_usual = _ln_recent_fall(model.plant, model.plant.day[early.row], age_days) - model.plant.miss[early.row]
    expected_mpa = early.history.strength_mpa[early.row] * np.exp(ln_usual)
    least_ratio = np.maximum(np.exp(_FAR_UNDER_Z * model.plant.miss_sd[early.row]), _FAR_UNDER_RATIO)
    far_under = early.strength_mpa < least_ratio * expected_mpa
    forecasts = []
    for at, (ln_median, variance) in enumerate(zip(ln_medians.tolist(), variances.tolist(), strict=True)):
        chance = None if limit_mpa is None else NormalDist(ln_median, sqrt(variance)).cdf(log(max(limit_mpa, 1e-9)))
        signs: dict[Alarm, bool] = {"may_fail": (chance or 0) >= FAIR_CHANCE, "low_early_result": far_under[at]}
        lower, median, upper = (round(exp(ln_median + z * sqrt(variance)), 2) for z in (-Z_AT_LEVEL, 0, Z_AT_LEVEL))
        # Validation would give each its own set of fields, which doubles the memory of a long list.
        forecast = Forecast.model_construct(
            _FIELDS,
            batch=early.names[at],
            mix_code=mix_code,
            cast_on=early.cast_on[at],
            early_age_days=early.age_days.item(at),
            early_strength_mpa=round(early.strength_mpa.item(at), 2),
            early_expected_mpa=round(expected_mpa.item(at), 2),
            age_days=float(age_days),
            strength_mpa=median,
            interval=Interval(level=INTERVAL_LEVEL, lower_mpa=lower, upper_mpa=upper),
            limit_mpa=limit_mpa and float(limit_mpa),
            probability_of_failing=chance and round(chance, 4),
            alarm=any(signs.values()),
            reasons=[reason for reason, shown in signs.items() if shown],
        )
        forecasts.append(forecast)
    return forecasts


def _ln_recent_fall(plant: Plant, days: Floats, age_days: float) -> Floats:
    """How far the level fell in the `age_days` before each day. A run of low batches must not become what is usual."""
    fall, dated = np.zeros(len(days)), ~np.isnan(days)
    if dated.any():
        fall[dated] = np.maximum(plant.level(days[dated] - age_days) - plant.level(days[dated]), 0)
    return fall


def riskiest_first(forecasts: list[Forecast]) -> list[Forecast]:
    def risk(each: Forecast) -> tuple[bool, float, float]:
        return each.alarm, each.probability_of_failing or 0, each.early_expected_mpa / each.early_strength_mpa

    return sorted(forecasts, key=risk, reverse=True)
