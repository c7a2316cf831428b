"""The design search along one line: the reference's own blend, with more or less binder."""

from typing import NamedTuple

import numpy as np

from mixstrength.concrete.fields import BINDER, VOLUME
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.constraints import STRENGTHS, SUSPECT
from mixstrength.operations.design.brief import Brief
from mixstrength.operations.design.candidates import Gauge
from mixstrength.operations.judgement import LIKELY
from mixstrength.operations.requirement.needs import Needs


class LeastBinder(NamedTuple):
    """`held_by` names what a leaner mix breaks. `binder_kg_m3` is None where no binder mends that."""

    binder_kg_m3: float | None
    held_by: str
    suffices: bool = True  # if not, it is the most that the limits allow, and still too weak


def least_binder(model: ConditionedModel, mix: Mixes, needs: Needs, confidence: float = LIKELY) -> LeastBinder:
    """At the blend, water and yield of one `mix`. From the present binder, every kilogram on the way must qualify."""
    brief = Brief(model, mix, needs, {"confidence": confidence})
    now, box = mix.column(BINDER)[0], brief.near.within_step
    binders = np.arange(np.floor(box.least[0, 0]) - 1, box.most[0, 0])
    at = np.vstack([binders, brief.near.start[1:].repeat(len(binders), axis=1)])
    # Unrounded, or a blend that lies on a limit would step over it at every other kilogram.
    others = brief.near.mixes(at, mix.column(VOLUME)[0], extra_decimals=6)
    mixes = Mixes.joined([brief.reference, others.take(np.abs(others.column(BINDER) - now) >= 1)])
    order = mixes.column(BINDER).argsort(kind="stable")
    line, present = Gauge(brief)(mixes.take(order)), int(order.argmin())

    # A low suspect result stops a cut, but it is no reason for more binder.
    qualifies = line.keeping_all_but(SUSPECT)
    qualifies[:present] = line.keeping_all_but()[:present]
    if not qualifies[present:].any():
        allowed = line.mixes.column(BINDER)[present + 1 :][line.keeping_all_but(SUSPECT, *STRENGTHS)[present + 1 :]]
        held_by = line.label_of_broken(present + int(line.broken[:, present:].sum(axis=0).argmin()))
        return LeastBinder(round(float(allowed[-1]), 3) if len(allowed) else None, held_by, suffices=False)
    failing = np.flatnonzero(~qualifies[: present + int(qualifies[present:].argmax())])
    least = failing[-1] + 1 if len(failing) else 0
    held_by = line.label_of_broken(least - 1) if least else "what the model can answer"
    return LeastBinder(round(float(line.mixes.column(BINDER)[least]), 3), held_by)
