"""The strength law: ln strength as a sum of a few terms, each of which can only move the right way."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import BaseModel, model_validator

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, STANDARD_TEMPERATURE_C, TEMPERATURE, WATER_BINDER
from mixstrength.concrete.maturity import equivalent_age_days, heat_retention, strength_gain
from mixstrength.concrete.mixes import Mixes

_REFERENCE_WATER_BINDER = 0.45
LEAST_LAG = 0.3 / _REFERENCE_WATER_BINDER  # below a w/b of 0.3, concrete gains no faster
_LEAN = 1 - 0.6 / _REFERENCE_WATER_BINDER  # above a w/b of 0.6, strength may fall more slowly
_FIRST_SHARE = 0.07  # a little of a fine addition does most of its good as a filler


@dataclass(frozen=True)
class Drivers:
    """What the law and the plant effects see of a mix."""

    richness: Floats  # 1 − w/b ÷ 0.45, since Abrams' law makes ln strength linear in w/b
    share: Floats  # replacement level, 0–1
    equivalent_age_days: Floats
    temperature_c: Floats

    @cached_property
    def gain(self) -> Floats:
        return strength_gain(self.equivalent_age_days)

    @classmethod
    def of(cls, mixes: Mixes, oldest_days: float) -> "Drivers":
        share = mixes.column("replacement_percent") / 100
        age_days, temperature_c = mixes.column(AGE), mixes.column(TEMPERATURE)
        if (temperature_c != STANDARD_TEMPERATURE_C).any():
            age_days = equivalent_age_days(age_days, temperature_c, mixes.column("ggbfs_percent") / 100, oldest_days)
        richness = 1 - mixes.column(WATER_BINDER) / _REFERENCE_WATER_BINDER
        return cls(richness, share, age_days, temperature_c)


TERMS = (
    "level",
    "richness",
    "richness_short_of_lean",
    "first_share",
    "share",
    "share_squared",
    "gain_of_cement",
    "gain_of_addition",
    "lag_of_lean_mixes",
    "late_gain_of_addition",
    "warmth",
    "warmth_squared",
    "warmth_of_addition",
)
# Each of these never falls with age and never rises with w/b. With no negative coefficient, nor does their sum.
MONOTONE_TERMS = tuple(term for term in TERMS if "richness" in term or "gain" in term or "lag" in term)


def terms(drivers: Drivers) -> Floats:
    """A row for each of `TERMS`."""
    richness, share, gain = drivers.richness, drivers.share, drivers.gain
    cement_share = 1 - share
    warmth = (drivers.temperature_c - STANDARD_TEMPERATURE_C) / 25
    return np.array(
        [
            cement_share + share,
            richness,
            np.maximum(richness, _LEAN),
            1 - np.exp(share / -_FIRST_SHARE),
            share,
            share * share,
            gain * cement_share,
            gain * share,
            np.maximum(1 - richness, LEAST_LAG) * (gain - 1),
            np.maximum(gain, 0) * share,
            warmth,
            warmth * warmth,
            warmth * share,
        ]
    )


def heat_offset(drivers: Drivers) -> Floats:
    """The part of ln strength that is assumed, not fitted."""
    return np.log(heat_retention(drivers.temperature_c))


class Law(BaseModel, frozen=True):
    coefficients: dict[str, float]

    @model_validator(mode="after")
    def _has_every_term(self) -> "Law":
        if set(self.coefficients) != set(TERMS):
            raise ValueError(f"the law needs exactly these terms: {', '.join(TERMS)}")
        return self

    @cached_property
    def _vector(self) -> Floats:
        return np.array([self.coefficients[term] for term in TERMS])

    def ln_strength(self, drivers: Drivers) -> Floats:
        return self._vector @ terms(drivers) + heat_offset(drivers)
