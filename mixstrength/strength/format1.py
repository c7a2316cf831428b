"""Bring a model of format 1, which knew one addition and no air, to the present format."""

from math import hypot
from typing import Any

from mixstrength.concrete.fields import (
    AIR,
    HELD,
    MOST_ENTRAPPED_AIR_PERCENT,
    STANDARD_CURING_C,
    STANDARD_TEMPERATURE_C,
    TEMPERATURE,
)
from mixstrength.concrete.materials import ADDITIONS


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
    checks = [
        {"mix": check["mix"], "strength_mpa": check["strength_mpa"]}
        for check in content["checks"]
        if check["mix"].get(TEMPERATURE, STANDARD_TEMPERATURE_C) == STANDARD_TEMPERATURE_C
    ]
    new = {"scatter": _scatter(old["scatter"]), "plant_priors": {}, "answerable": answerable}
    return content | {"checks": checks, "parameters": old | new}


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
