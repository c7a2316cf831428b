"""Follow a logged temperature: how strong the concrete is at the log's end, and when it reaches a target."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import FailFast, TypeAdapter, ValidationError

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, TEMPERATURE
from mixstrength.concrete.maturity import (
    FREEZING_C,
    FROST_PROOF_MPA,
    MOST_LOGGED_HOURS,
    POSSIBLE_LOGGED_C,
    Curing,
    TemperatureLog,
)
from mixstrength.concrete.mixes import Mixes
from mixstrength.errors import InvalidInputError
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.predict import answers, tag_of
from mixstrength.schemas.limits import MAX_LOG_READINGS
from mixstrength.schemas.maturity import HoursToTarget, LoggedTemperature, MaturityEstimate
from mixstrength.schemas.records import listed
from mixstrength.schemas.requests import Request
from mixstrength.strength.ranges import BY_MATURITY_LAW

_MOST_POINTS = 200
_SEARCH_POINTS = 300  # twice over, which finds a time to well within the tenth of an hour that is given
_MEDIAN, _LOWER = 0, 1  # rows of `Estimates.strengths_mpa`
_LONGEST_GAP_HOURS = 6.0  # a longer one can hide a night's cold

_READINGS, _PART_READINGS = TypeAdapter(Annotated[list[LoggedTemperature], FailFast()]), 2048


@dataclass(frozen=True)
class _Pour:
    """One mix, cured as logged."""

    model: ConditionedModel
    mix: Mixes
    curing: Curing

    def at(self, hours: Floats) -> Mixes:
        age_days, temperature_c = self.curing.as_constant(hours)
        return self.mix.repeat(len(hours)).replace(age_days=age_days, curing_temperature_c=temperature_c)

    def strengths_mpa(self, hours: Floats) -> Floats:
        """Shape (3, hours): the median, and the interval's ends."""
        return self.model.estimate(self.at(hours)).strengths_mpa

    def hours_to(self, target_mpa: float, row: int, most_hours: float) -> float | None:
        """When that row of `strengths_mpa` first reaches the target."""
        hours = np.geomspace(0.1, most_hours, _SEARCH_POINTS)
        for _ in range(2):
            reached = np.flatnonzero(self.strengths_mpa(hours)[row] >= target_mpa)
            if not len(reached):
                return None
            hours = np.linspace(hours[max(reached[0] - 1, 0)], hours[reached[0]], _SEARCH_POINTS)
        return float(np.ceil(hours[-1] * 10) / 10)


def maturity(model: ConditionedModel, request: Request) -> MaturityEstimate:
    law = model.predictor.parameters.curve.law
    if not law:
        message = "the published recipe has no law of age and temperature: use the anchored recipe"
        raise InvalidInputError.at("recipe", message, "not_in_model")
    mix, log = model.mixes([request["mix"]], "mix"), _log(request["log"])
    end_hours, target_mpa = float(log.hours[-1]), request.get("target_mpa")
    later_c = request.get("later_temperature_c", _usual_later_c(log))
    most_hours = min(end_hours + 24 * law.maturity.oldest_days, MOST_LOGGED_HOURS)
    continued = TemperatureLog(
        np.append(log.hours, [end_hours, most_hours]), np.append(log.temperature_c, [later_c] * 2)
    )
    pour = _Pour(model, mix, Curing(continued, law.maturity, law.slag_percent(mix)))

    hours = log.hours if len(log.hours) <= _MOST_POINTS else np.linspace(log.hours[0], end_hours, _MOST_POINTS)
    median, lower, upper = pour.strengths_mpa(hours)
    median = np.maximum.accumulate(median)  # late heat slows the gain, and takes back nothing
    points = {
        "hours": hours.round(4),
        "temperature_c": np.interp(hours, log.hours, log.temperature_c).round(2),
        "equivalent_age_days": pour.curing.equivalent_age_days(hours).round(4),
        "strength_mpa": median,
        "lower_mpa": lower,
        "upper_mpa": np.maximum(upper, median),
    }
    rows = [dict(zip(points, row, strict=True)) for row in np.transpose(list(points.values())).tolist()]

    at_end = pour.at(hours[-1:])
    (answer,) = answers(model, at_end, model.estimate(at_end))
    answer["interval"]["upper_mpa"] = rows[-1]["upper_mpa"]
    codes = {warning["code"] for warning in answer["warnings"]}
    own = (*_early_frost(pour, continued if target_mpa else log), *_gap(log), *_beyond_the_data(model, log))
    answer["warnings"] += [warning for warning in own if warning["code"] not in codes]
    unused = [name for name in (AGE, TEMPERATURE) if name in request["mix"]]
    unused += ["later_temperature_c"] if "later_temperature_c" in request and not target_mpa else []
    to_target = target_mpa and HoursToTarget(
        target_mpa=target_mpa,
        median=pour.hours_to(target_mpa, _MEDIAN, most_hours),
        cautious=pour.hours_to(target_mpa, _LOWER, most_hours),
        later_temperature_c=later_c,
    )
    return MaturityEstimate.model_validate(
        answer
        | {name: rows[-1][name] for name in ("hours", "equivalent_age_days", "strength_mpa")}
        | {"model": tag_of(model, *answer["model"]["unused_inputs"], *unused), "id": request["mix"].get("id")}
        | {"points": rows, "hours_to_target": to_target}
    )


def _log(sent: object) -> TemperatureLog:
    if isinstance(sent, TemperatureLog):
        return sent
    readings = listed(sent, "log", MAX_LOG_READINGS)
    columns = np.empty((2, len(readings)))
    for start in range(0, len(readings), _PART_READINGS):  # pydantic copies what it checks
        checkpoint()
        try:
            part = _READINGS.validate_python(readings[start : start + _PART_READINGS])
        except ValidationError as error:
            fault = error.errors(include_url=False)[0]
            row, *name = fault["loc"]
            field = ".".join(map(str, ("log", start + int(row), *name)))[:200]
            message = "a reading is {hours, temperature_c}, two finite numbers, and nothing else"
            raise InvalidInputError.at(field, message, "invalid_reading") from None
        columns[:, start : start + len(part)] = [[each[name] for each in part] for name in ("hours", "temperature_c")]
    return TemperatureLog(*columns)


def _usual_later_c(log: TemperatureLog) -> float:
    """The lower of the two, so that neither a warm afternoon nor heat that has passed is carried on."""
    last_day = np.linspace(max(log.hours[-1] - 24, 0), log.hours[-1], 24 * 60)
    return round(float(min(np.interp(last_day, log.hours, log.temperature_c).mean(), log.temperature_c[-1])), 2)


def _early_frost(pour: _Pour, log: TemperatureLog) -> Iterator[dict[str, Any]]:
    first = np.flatnonzero(log.temperature_c < FREEZING_C)[:1]
    if len(first) and (lower_mpa := pour.strengths_mpa(log.hours[first])[_LOWER, 0]) < FROST_PROOF_MPA:
        message = (
            f"the concrete is below {FREEZING_C:g} °C at {log.hours[first[0]]:.1f} hours, when it may have only "
            f"{lower_mpa:.1f} MPa: frost before {FROST_PROOF_MPA:g} MPa does lasting damage, which these strengths "
            "leave out, so test the concrete in place"
        )
        yield _warning("early_frost", log.temperature_c[first[0]], FREEZING_C, POSSIBLE_LOGGED_C[1], message)


def _gap(log: TemperatureLog) -> Iterator[dict[str, Any]]:
    """A log of a few stages, such as a planned curing cycle, has no gaps: its intervals are all long."""
    intervals = np.diff(log.hours, prepend=0)
    longest = int(intervals.argmax())
    if intervals[longest] > max(_LONGEST_GAP_HOURS, 4 * np.median(intervals[1:]) if longest else 0):
        taken = "as changing evenly" if longest else "to be that of the first reading"
        message = f"there is no reading for {intervals[longest]:.1f} hours before hour {log.hours[longest]:.1f}, "
        yield _warning(
            "gap_in_log", intervals[longest], 0, _LONGEST_GAP_HOURS, f"{message}so the temperature was taken {taken}"
        )


def _beyond_the_data(model: ConditionedModel, log: TemperatureLog) -> Iterator[dict[str, Any]]:
    """Hours of heat and of cold may average to standard curing, and their effect still comes from the law."""
    rule = next(rule for rule in model.predictor.rules.rules if rule.code == BY_MATURITY_LAW)
    beyond_c = np.maximum(rule.min - log.temperature_c, log.temperature_c - rule.max)
    if beyond_c.max() > 0:
        yield _warning(rule.code, log.temperature_c[beyond_c.argmax()], rule.min, rule.max, rule.message)


def _warning(code: str, value: float, least: float, most: float, message: str) -> dict[str, Any]:
    return {
        "code": code,
        "field": "log",
        "value": round(float(value), 2),
        "min": least,
        "max": most,
        "message": message,
    }
