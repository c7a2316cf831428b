"""Bring a model of format 2 to format 3. With Portland cement it gives the strengths that it always gave."""

from typing import Any

from mixstrength.concrete.fields import (
    AIR,
    CEMENT_CLASS,
    CEMENT_TYPE,
    HELD,
    REPLACEMENT,
    TEMPERATURE,
    TOTAL_REPLACEMENT,
)

# Format 2 kept these in the code, not in the model.
_LAW = {"wet_lag": 0.0, "age_exponent": 0.5, "setting_exponent": 1.5}
# It did not record what its cements held. This is the most that one in common use, CEM III/B, may hold.
_MOST_HELD_PERCENT = 80.0


def migrated(content: dict[str, Any]) -> dict[str, Any]:
    parameters, checks = content["parameters"], content["checks"]
    law, ranges = parameters["curve"]["law"], parameters["ranges"]
    if law and law["kind"] == "blend":
        law |= _LAW
    if law and HELD not in parameters["answerable"]:
        total = {"min": 0.0, "max": max(ranges["trained"][REPLACEMENT]["max"], _MOST_HELD_PERCENT)}
        ranges["trained"][TOTAL_REPLACEMENT] = ranges["effective"][TOTAL_REPLACEMENT] = total

    unused = [CEMENT_TYPE] if HELD in parameters["answerable"] else []
    if not law:
        unused += [CEMENT_CLASS, AIR, *([TEMPERATURE] if parameters["family"] == "rha" else [])]
    parameters["unused_inputs"] = list(dict.fromkeys([*parameters["unused_inputs"], *unused]))
    # An addition to a blended cement no longer does what was recorded.
    return content | {"checks": [check for check in checks if CEMENT_TYPE not in check["mix"]]}
