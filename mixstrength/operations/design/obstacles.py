"""When nothing qualifies: which limits conflict, and the smallest change that would admit a mix."""

from dataclasses import asdict
from math import ceil, floor

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, AIR, BINDER, CEMENT_CLASS, HELD, TEMPERATURE
from mixstrength.concrete.materials import SUPERPLASTICIZER, WATER
from mixstrength.operations.design.candidates import BOUND, DATA, SIZE, STEP, STRENGTHS, SUSPECT, Candidates, Constraint
from mixstrength.operations.neighbourhood import NEEDS_SUPERPLASTICIZER, QUANTITIES, SHARES_OF_STEP, USUAL_STEP
from mixstrength.schemas.designs import Finding, PracticalStep
from mixstrength.schemas.wording import amount, name_of

# How unwelcome it is to move a limit at all, and then for each usual step that it moves.
_RELUCTANCE = {STEP: (0.5, 1), BOUND: (2, 2), **dict.fromkeys(STRENGTHS, (4, 1)), DATA: (20, 5), SUSPECT: (20, 0)}
_OF_THE_REFERENCE, _FIRM = (10, 5), (1000, 1000)
# The limits that tell a user least are the first to be left out of a conflict.
_TELLING = (DATA, SUSPECT, "placing_binder", "placing_paste", NEEDS_SUPERPLASTICIZER, STEP, *STRENGTHS)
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


def explain(tried: Candidates, start: Floats, step: PracticalStep) -> tuple[list[Finding], list[Finding]]:
    """The limits that conflict, and the remedy. `start` is the place that the step is measured from."""
    if not len(tried.mixes):
        message = "the reference's water and air, which leave no room for aggregate in 1 m³"
        return [Finding(code="implausible_yield", message=message, field=WATER.mass_field)], []
    if tried.keeping_all_but().any():
        return [Finding(code="rounding", message="rounding, after which the few mixes that qualify do not")], []
    return _conflict(tried), _remedy(tried, start, step)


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
        constraint, (side, end) = tried.constraints[row], _end(tried, row, int(closest.argmin()))
        if constraint.code in (SUSPECT, SIZE):
            named.append(_finding(constraint, constraint.label))
        else:
            limit = f"at {'least' if side == 'min' else 'most'} {amount(end, constraint.unit)}"
            named.append(_finding(constraint, f"{constraint.label} ({limit})", **{side: end}))
    return named


def _remedy(tried: Candidates, start: Floats, step: PracticalStep) -> list[Finding]:
    """Each limit that the nearest mix breaks, with the value that would admit it. A firm limit is never moved."""
    nearest = int(upheaval(tried).argmin())
    broken = [(row, tried.constraints[row]) for row in np.flatnonzero(tried.broken[:, nearest]).tolist()]
    # What is wrong with the reference itself comes alone, since mending it changes everything else.
    broken = [
        (row, each) for row, each in broken if each.code == SIZE or each.field in _KEPT_FROM_THE_REQUEST
    ] or broken
    if any(constraint.is_firm for _, constraint in broken):
        return [ANOTHER_REFERENCE]
    changes: dict[tuple[str, str], Finding] = {}
    for row, constraint in broken:
        needed = float(tried.values[row, nearest])
        if constraint.code == STEP:
            change = _wider_step(QUANTITIES.index(constraint.field), needed, start, step)
        else:
            change = _change(constraint, *_end(tried, row, nearest), needed)
        key = change.code, (change.field or "") if change.code == STEP else change.message
        changes[key] = max(changes.get(key, change), change, key=lambda each: each.value or 0)
    is_too_far = any(each.code == STEP and (each.value or 0) > _WIDEST_STEP_PERCENT for each in changes.values())
    return [ANOTHER_REFERENCE] if is_too_far else list(changes.values())


def _wider_step(quantity: int, needed: float, start: Floats, step: PracticalStep) -> Finding:
    distance = abs(needed - start[quantity, 0])
    if QUANTITIES[quantity] == BINDER:
        name, now, value = "binder", step.binder_percent, ceil(100 * (distance / start[quantity, 0] + _CUSHION))
    else:
        name, now, value = "replacement", step.replacement_points, ceil(distance / SHARES_OF_STEP[quantity - 1] + 0.25)
    message = f"widen the step in {name} from {now:g} to {value} {'%' if name == 'binder' else 'points'}"
    return Finding(code=STEP, message=message, field=f"step.{name}_percent", value=value, max=now, unit="%")


def _change(constraint: Constraint, side: str, end: float, needed: float) -> Finding:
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
        return _finding(constraint, without_a_value[code])
    decimals = _DECIMALS.get(unit, 0)
    cushioned = needed * 10**decimals * (1 - _CUSHION if side == "min" else 1 + _CUSHION)
    value = round((floor if side == "min" else ceil)(cushioned) / 10**decimals, 2)
    if code == DATA:
        message = f"test a mix with {name_of(field)} of {amount(value, unit)}, which widens the model's range"
    else:
        message = f"{'lower' if side == 'min' else 'raise'} {constraint.label} "
        message += f"from {amount(end, unit)} to {amount(value, unit)}"
    return _finding(constraint, message, value=value, **{side: end})


def _end(tried: Candidates, row: int, column: int) -> tuple[str, float]:
    """The end of a limit that a mix is past."""
    excess = tried.excess[row, column]
    return "min" if excess < 0 else "max", float(f"{tried.values[row, column] - excess:.5g}")


def _finding(constraint: Constraint, message: str, **numbers: float) -> Finding:
    return Finding.model_validate(asdict(constraint) | numbers | {"message": message})
