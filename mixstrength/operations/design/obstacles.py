"""When nothing qualifies: which limits conflict, and the smallest change that would admit a mix."""

from math import ceil, floor

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, AIR, BINDER, CEMENT_CLASS, HELD, TEMPERATURE
from mixstrength.concrete.materials import SUPERPLASTICIZER, WATER
from mixstrength.operations.constraints import (
    BOUND,
    DATA,
    NEEDS_SUPERPLASTICIZER,
    PLACING,
    SIZE,
    STEP,
    STRENGTHS,
    SUSPECT,
    Constraint,
)
from mixstrength.operations.design.candidates import Candidates
from mixstrength.operations.neighbourhood import SHARES_OF_STEP, USUAL_STEP, Neighbourhood, places
from mixstrength.schemas.designs import Finding
from mixstrength.schemas.wording import amount, name_of

# How unwelcome it is to move a limit at all, and then for each usual step that it moves.
_RELUCTANCE = {STEP: (0.5, 1), BOUND: (2, 2), **dict.fromkeys(STRENGTHS, (4, 1)), DATA: (20, 5), SUSPECT: (20, 0)}
_OF_THE_REFERENCE, _FIRM = (10, 5), (1000, 1000)
# The limits that tell a user least are the first to be left out of a conflict.
_TELLING = (DATA, SUSPECT, *PLACING, STEP, *STRENGTHS)
_KEPT_FROM_THE_REQUEST = (AIR, WATER.mass_field, SUPERPLASTICIZER.percent_field, AGE, TEMPERATURE, CEMENT_CLASS, HELD)
_DECIMALS = {None: 2, "MPa": 1, "psi": -1}
_CUSHION = 0.005  # so that a changed limit admits more than a single mix, which a search might miss
_WIDEST_STEP_PERCENT = 100
ANOTHER_REFERENCE = Finding(
    code="change_reference",
    message="start from another reference, such as one with less water and a superplasticizer, or a stronger cement",
)


def upheaval(tried: Candidates) -> Floats:
    """How much the limits must change to admit each mix."""
    to_move, per_step = np.array(
        [_FIRM if each.is_firm else _RELUCTANCE.get(each.code, _OF_THE_REFERENCE) for each in tried.constraints]
    ).T
    in_points = np.array([[each.unit == "%"] for each in tried.constraints])
    of_limit = USUAL_STEP.binder_percent / 100 * np.abs(tried.values - tried.excess)
    step = np.where(in_points, USUAL_STEP.replacement_points, of_limit)
    total: Floats = to_move @ tried.broken + per_step @ (np.abs(tried.excess) / np.fmax(step, 0.01))
    return total


def explain(tried: Candidates, near: Neighbourhood) -> tuple[list[Finding], list[Finding]]:
    """The limits that conflict, and the remedy."""
    if not len(tried.mixes):
        message = "the reference's water and air, which leave no room for aggregate in 1 m³"
        return [Finding(code="implausible_yield", message=message, field=WATER.mass_field)], []
    if tried.keeping_all_but().any():
        return [Finding(code="rounding", message="rounding, after which the few mixes that qualify do not")], []
    return _conflict(tried), _remedy(tried, near)


def _conflict(tried: Candidates) -> list[Finding]:
    """Limits that no mix keeps all at once, though some mix keeps all but any one of them."""
    codes = [each.code for each in tried.constraints]
    rows = sorted(range(len(codes)), key=lambda row: _TELLING.index(codes[row]) if codes[row] in _TELLING else 99)
    for row in rows.copy():
        others = [other for other in rows if other != row]
        rows = others if tried.broken[others].any(axis=0).all() else rows
    named = []
    for row in sorted(rows):
        closest = np.where(tried.broken[rows].sum(axis=0) == tried.broken[row], np.abs(tried.excess[row]), np.inf)
        constraint = tried.constraints[row]
        side, end = constraint.end(tried.excess[row, closest.argmin()])
        if constraint.code in (SUSPECT, SIZE):
            named.append(constraint.finding(constraint.label))
        else:
            limit = f"at {'least' if side == 'min' else 'most'} {amount(end, constraint.unit)}"
            named.append(constraint.finding(f"{constraint.label} ({limit})", **{side: end}))
    return named


def _remedy(tried: Candidates, near: Neighbourhood) -> list[Finding]:
    """Each limit that the nearest mix breaks, with the value that would admit it. A firm limit is never moved."""
    nearest = int(upheaval(tried).argmin())
    rows = np.flatnonzero(tried.broken[:, nearest]).tolist()
    broken = {tried.constraints[row]: tried.values[row, nearest] for row in rows}
    # What is wrong with the reference itself comes alone, since mending it changes everything else.
    to_move = [each for each in broken if each.code == SIZE or each.field in _KEPT_FROM_THE_REQUEST] or list(broken)
    past_step = {each.field for each in to_move if each.code == STEP}
    steps = _wider_steps(past_step, places(tried.mixes)[:, nearest], near)
    if any(each.is_firm for each in to_move) or any((each.value or 0) > _WIDEST_STEP_PERCENT for each in steps):
        return [ANOTHER_REFERENCE]
    changes = (_change(each, broken[each]) for each in to_move if each.code != STEP)
    return [*{change.message: change for change in changes}.values(), *steps]


def _wider_steps(fields: set[str | None], at: Floats, near: Neighbourhood) -> list[Finding]:
    """The steps that would reach one place, which is past the present ones in these fields."""
    binder, *shares = np.abs(at - near.start[:, 0])
    needed = []
    if BINDER in fields:
        needed.append(("binder", near.step.binder_percent, ceil(100 * (binder / near.start[0, 0] + _CUSHION))))
    if fields - {BINDER}:
        needed.append(("replacement", near.step.replacement_points, ceil(max(shares / SHARES_OF_STEP) + 0.25)))
    return [
        Finding(
            code=STEP,
            message=f"widen the step in {name} from {now:g} to {value} %",
            field=f"step.{name}_percent",
            value=value,
            max=now,
            unit="%",
        )
        for name, now, value in needed
    ]


def _change(constraint: Constraint, needed: float) -> Finding:
    side, end = constraint.end(needed - constraint.min)
    code, field, unit = constraint.code, constraint.field or "", constraint.unit
    if field in _KEPT_FROM_THE_REQUEST:
        message = f"change the reference's {name_of(field)} from {amount(needed, unit)} to {amount(end, unit)}"
        return Finding(code="change_input", message=message, field=field, value=end, unit=unit)
    without_a_value = {
        SUSPECT: f"explain the result of {amount(needed, unit)}, and remove it if it is wrong",
        SIZE: "give the nominal maximum size of the aggregate",
        NEEDS_SUPERPLASTICIZER: "start from a reference that has a superplasticizer",
    }
    if code in without_a_value:
        return constraint.finding(without_a_value[code])
    decimals = _DECIMALS.get(unit, 0)
    cushioned = needed * 10**decimals * (1 - _CUSHION if side == "min" else 1 + _CUSHION)
    value = round((floor if side == "min" else ceil)(cushioned) / 10**decimals, 2)
    if code == DATA:
        message = f"test a mix with {name_of(field)} of {amount(value, unit)}, which widens the model's range"
    else:
        message = f"{'lower' if side == 'min' else 'raise'} {constraint.label} "
        message += f"from {amount(end, unit)} to {amount(value, unit)}"
    return constraint.finding(message, value=value, **{side: end})
