"""One limit on a mix that the product makes up, whoever sets it; and those that let it be placed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from mixstrength.concrete import placing
from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import BINDER, WATER_BINDER
from mixstrength.concrete.mixes import Mixes
from mixstrength.schemas.designs import Finding
from mixstrength.schemas.wording import name_of, unit_of

BOUND, STEP, DATA, SUSPECT = "bound", "practical_step", "outside_data", "suspect_low_result"
SIZE, NEEDS_SUPERPLASTICIZER = "aggregate_size_needed", "needs_superplasticizer"
PLACING = ("placing_binder", "placing_paste", NEEDS_SUPERPLASTICIZER)
STRENGTHS = ("mean_strength", "other_age_strength")
_TOLERANCE = 1e-6  # answers have six decimals


@dataclass(frozen=True)
class Constraint:
    """It is on `field`, unless it has a `measure`, which gives NaN for a mix that it is not about."""

    code: str
    label: str
    unit: str | None
    min: float = -inf
    max: float = inf
    measure: Callable[[Mixes], Floats] | None = None
    field: str | None = None
    exposure_class: str | None = None
    age_days: float | None = None
    is_firm: bool = False  # no advice moves it
    room: float = 0.0  # how far a rounded mix may miss it

    @classmethod
    def on(cls, field: str, code: str, label: str, least: float, most: float, **more: Any) -> "Constraint":
        """`label` has {} for the field's name."""
        return cls(code, label.format(name_of(field)), unit_of(field), least, most, field=field, **more)

    def values(self, mixes: Mixes) -> Floats:
        return self.measure(mixes) if self.measure else mixes.column(self.field or "")

    def excess(self, values: Floats) -> Floats:
        """How far each value is past it: negative below `min`, and 0 where it is kept."""
        past = values - values.clip(self.min, self.max)
        return np.where(np.abs(past) > self.room + _TOLERANCE, past, 0)

    def end(self, excess: float) -> tuple[str, float]:
        """The name and value of the end that such an excess is past."""
        return ("min", float(f"{self.min:.5g}")) if excess < 0 else ("max", float(f"{self.max:.5g}"))

    def finding(self, message: str, **members: Any) -> Finding:
        own = {name: getattr(self, name) for name in ("code", "unit", "field", "exposure_class", "age_days")}
        return Finding(**own | members, message=message)


def placing_rules(known: Mixes) -> list[Constraint]:
    """Each yields to any of the `known` mixes that lies beyond it, since the plant has placed that."""

    def unplasticized(what: str, measure: Callable[[Mixes], Floats], **end: Any) -> Constraint:
        label = f"the {what} that can be placed without a superplasticizer"
        rule = Constraint(NEEDS_SUPERPLASTICIZER, label, None, **end)
        return replace(rule, measure=lambda mixes: np.where(placing.is_plasticized(mixes), np.nan, measure(mixes)))

    def yielding(rule: Constraint) -> Constraint:
        values = rule.values(known)
        return replace(rule, min=np.fmin.reduce(values, initial=rule.min), max=np.fmax.reduce(values, initial=rule.max))

    paste = Constraint("placing_paste", "the paste that can be placed", "%", max=placing.MOST_PASTE_PERCENT)
    rules = (
        Constraint.on(
            BINDER, "placing_binder", "the {} that can be placed", 0, placing.MOST_BINDER_KG_M3, is_firm=True
        ),
        replace(paste, measure=placing.paste_percent, is_firm=True),
        unplasticized("w/b", lambda mixes: mixes.column(WATER_BINDER), min=placing.LEAST_WATER_BINDER),
        unplasticized("load of silica fume, metakaolin and RHA", placing.fines_load, max=1.0),
    )
    return list(map(yielding, rules))
