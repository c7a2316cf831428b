"""Bring a model of format 1, which knew one addition and no air, to format 2."""

from math import hypot
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import (
    AGE,
    AIR,
    CEMENT_CLASS,
    HELD,
    MOST_ENTRAPPED_AIR_PERCENT,
    REPLACEMENT,
    STANDARD_CURING_C,
    STANDARD_TEMPERATURE_C,
    TEMPERATURE,
    WATER_BINDER,
)
from mixstrength.concrete.materials import ADDITIONS, GGBFS
from mixstrength.concrete.maturity import Maturity, strength_gain
from mixstrength.concrete.mixes import Mixes

_TERMS = (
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
# Format 1 kept these in the code, not in the model.
_MATURITY = {
    "activation_j_mol": 34_000.0,
    "activation_j_mol_per_slag_percent": 26_000.0 / 70,
    "activation_j_mol_per_c_of_cold": 0.0,
    "heat_damping": 1.0,
    "heat_loss_per_c": 0.005,
    "full_heat_loss_c": 60.0,
}


class OneAdditionLaw(BaseModel, frozen=True):
    """The law of format 1: a sum of terms in w/b, the replacement level and age. Its numbers must never change."""

    kind: Literal["one addition"] = "one addition"
    coefficients: list[float]  # in the order of `_TERMS`
    maturity: Maturity

    def read(self, mixes: Mixes) -> tuple[Floats, Floats]:
        days = self.maturity.equivalent_age_days(mixes.column(AGE), mixes.column(TEMPERATURE), self.slag_percent(mixes))
        return self._ln_strength(mixes, days), days

    def at(self, mixes: Mixes, equivalent_ages_days: Floats) -> Floats:
        return self._ln_strength(mixes, equivalent_ages_days[:, None])

    def slag_percent(self, mixes: Mixes) -> Floats:
        return mixes.column(GGBFS.percent_field)

    def _ln_strength(self, mixes: Mixes, days: Floats) -> Floats:
        ratio, share, gain = mixes.column(WATER_BINDER) / 0.45, mixes.column(REPLACEMENT) / 100, strength_gain(days)
        warmth = (mixes.column(TEMPERATURE) - STANDARD_TEMPERATURE_C) / 25
        terms: tuple[Floats | float, ...] = (
            1,
            1 - ratio,
            1 - np.minimum(ratio, 0.6 / 0.45),
            1 - np.exp(share / -0.07),
            share,
            share * share,
            gain * (1 - share),
            gain * share,
            np.maximum(ratio, 0.3 / 0.45) * (gain - 1),
            np.maximum(gain, 0) * share,
            warmth,
            warmth * warmth,
            warmth * share,
        )
        ln_strength: Floats = np.log(self.maturity.heat_retention(mixes.column(TEMPERATURE)))
        for coefficient, term in zip(self.coefficients, terms, strict=True):
            ln_strength = ln_strength + coefficient * term
        return ln_strength


def migrated(content: dict[str, Any]) -> dict[str, Any]:
    old = content["parameters"]
    answerable: dict[str, tuple[float, float]] = {
        addition.percent_field: (0, 0) for addition in ADDITIONS if addition.name != old["family"]
    }
    answerable |= {HELD: (0, 0), AIR: (0, MOST_ENTRAPPED_AIR_PERCENT)}
    answerable |= {name: (value, value) for name, value in old["fixed_inputs"].items()}
    if old["recipe"] == "published" and old["family"] == "rha":
        answerable[TEMPERATURE] = STANDARD_CURING_C
    # The interval away from standard curing, and outside the paper's ranges, is no longer the one that was recorded.
    checks = [{"mix": check["mix"], "strength_mpa": check["strength_mpa"]} for check in content["checks"]]
    new: dict[str, Any] = {
        "curve": _curve(old["curve"]),
        "scatter": _scatter(old["scatter"]),
        "plant_priors": {},
        "answerable": answerable,
    }
    new["unused_inputs"] = [*old["unused_inputs"], CEMENT_CLASS]
    return content | {"checks": checks, "parameters": old | new}


def _curve(old: dict[str, Any]) -> dict[str, Any]:
    law = old["law"] and {
        "kind": "one addition",
        "coefficients": [old["law"]["coefficients"][term] for term in _TERMS],
        "maturity": _MATURITY | {"oldest_days": old["oldest_days"]},
    }
    learners = [old[role] for role in ("learner", "level_learner") if old[role]]
    return {"law": law, "learners": learners, "strength_range_mpa": old["strength_range_mpa"]}


def _scatter(old: dict[str, Any]) -> dict[str, Any]:
    level, _, replacement, gain, heat, cold = old["effect_sds"]
    return {
        "level_sd": hypot(level, old["mix_sd"]),
        "replacement_sd": replacement,
        "early_sd": gain,
        "late_sd": gain,
        "covered_temperature_c": old["covered_temperature_c"],
        "heat_sd": heat,
        "cold_sd": cold,
        "test_sd": old["test_sd"],
        "early_test_sd": old["early_age_sd"],
        "tails": old["tails_without_tests"],
    }
