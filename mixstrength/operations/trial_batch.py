"""What to weigh out for a laboratory's mixer."""

from collections.abc import Mapping
from typing import Any

from mixstrength.concrete.materials import COARSE_AGGREGATE, FINE_AGGREGATE, MATERIALS, WATER
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.placing import wet_mass_kg
from mixstrength.errors import InvalidInputError
from mixstrength.operations.neighbourhood import refuse_fraction

_LEAST_PERCENT = 0.1  # no aggregate absorbs less


def batch_weights(mixes: Mixes, trial_batch: Mapping[str, Any] | None) -> list[dict[str, float] | None]:
    """Each mix's `batch_kg`, to the gram. The water that the aggregates bring or soak up is taken from that added."""
    if trial_batch is None:
        return [None] * len(mixes)
    kg = {each.name: mixes.column(each.mass_field) * trial_batch["volume_l"] / 1000 for each in MATERIALS}
    for name in (FINE_AGGREGATE.name, COARSE_AGGREGATE.name):
        if state := trial_batch.get(name):
            refuse_fraction(f"trial_batch.{name}.absorption_percent", state["absorption_percent"], _LEAST_PERCENT)
            wet_kg = wet_mass_kg(kg[name], **state)
            kg[WATER.name], kg[name] = kg[WATER.name] - (wet_kg - kg[name]), wet_kg
    if (kg[WATER.name] < 0).any():
        message = "the aggregates would bring more water than the mix holds: check their moisture, or dry them"
        raise InvalidInputError.at("trial_batch", message, "conflict")
    return [{name: round(float(mass[row]), 3) for name, mass in kg.items() if mass[row]} for row in range(len(mixes))]
