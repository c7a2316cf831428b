"""When nothing qualifies: which limits conflict, and the smallest change that would admit a mix."""

from dataclasses import asdict
from math import ceil, floor

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, AIR, CEMENT_CLASS, HELD, REPLACEMENT, TEMPERATURE
from mixstrength.concrete.materials import SUPERPLASTICIZER, WATER
from mixstrength.operations.design.candidates import BOUND, DATA, STEP, STRENGTHS, SUSPECT, Candidates, Constraint
from mixstrength.operations.neighbourhood import BINDER_STEP, REPLACEMENT_STEP_POINTS
from mixstrength.schemas.designs import Finding
from mixstrength.schemas.wording import amount

# How unwelcome it is to move a limit at all, and then for each practical step that it moves.
_RELUCTANCE = {BOUND: (1, 1), STEP: (1, 2), **dict.fromkeys(STRENGTHS, (4, 1)), DATA: (20, 5), SUSPECT: (20, 0)}
_OF_A_CODE, _NEVER = (10, 5), (100, 1)
# The limits that tell a user least are the first to be left out of a conflict.
_TELLING = (DATA, SUSPECT, STEP, *STRENGTHS)
_KEPT_FROM_THE_REQUEST = (AIR, WATER.mass_field, SUPERPLASTICIZER.percent_field, AGE, TEMPERATURE, CEMENT_CLASS, HELD)
_DECIMALS = {None: 2, "MPa": 1, "psi": -1}
_CUSHION = 0.005  # so that a changed limit admits more than a single mix, which a search might miss


def doubt_binds(found: Candidates) -> bool:
    """Whether a mix within the limits is strong enough at its median, if none is with confidence."""
    return bool((found.hopeful & found.keeping_all_but(*STRENGTHS)).any())


def upheaval(found: Candidates) -> Floats:
    """How much the limits must change to admit each mix. Where doubt binds, a richer mix is not the answer."""
    reluctance = _RELUCTANCE | ({STEP: _NEVER} if doubt_binds(found) else {})
    to_move, per_step = np.array([reluctance.get(each.code, _OF_A_CODE) for each in found.constraints]).T
    in_points = np.array([[each.unit == "%"] for each in found.constraints])
    step = np.where(in_points, REPLACEMENT_STEP_POINTS, BINDER_STEP * np.abs(found.values - found.excess))
    total: Floats = to_move @ found.broken + per_step @ (np.abs(found.excess) / np.fmax(step, 0.01))
    return total


def explain(found: Candidates) -> tuple[list[Finding], list[Finding]]:
    """The limits that conflict, and the remedy."""
    if not len(found.mixes):
        message = "the reference's water and air, which leave no room for aggregate in 1 m³"
        return [Finding(code="implausible_yield", message=message, field=WATER.mass_field)], []
    if found.keeping_all_but().any():
        return [Finding(code="rounding", message="rounding, after which the few mixes that qualify do not")], []
    return _conflict(found), _remedy(found)


def _conflict(found: Candidates) -> list[Finding]:
    """Limits that no mix keeps all at once, though some mix keeps all but any one of them."""
    codes = [each.code for each in found.constraints]
    rows = sorted(range(len(codes)), key=lambda row: _TELLING.index(codes[row]) if codes[row] in _TELLING else 99)
    for row in rows.copy():
        others = [other for other in rows if other != row]
        rows = others if found.broken[others].any(axis=0).all() else rows
    named = []
    for row in sorted(rows):
        closest = np.where(found.broken[rows].sum(axis=0) == found.broken[row], np.abs(found.excess[row]), np.inf)
        constraint, (side, end) = found.constraints[row], _end(found, row, int(closest.argmin()))
        if constraint.code == SUSPECT:
            named.append(_finding(constraint, constraint.label))
        else:
            limit = f"at {'least' if side == 'min' else 'most'} {amount(end, constraint.unit)}"
            named.append(_finding(constraint, f"{constraint.label} ({limit})", **{side: end}))
    return named


def _remedy(found: Candidates) -> list[Finding]:
    """Each limit that the nearest mix breaks, with the value that would admit it."""
    nearest, changes = int(upheaval(found).argmin()), dict[object, Finding]()
    for row in np.flatnonzero(found.broken[:, nearest]).tolist():
        constraint, (side, end) = found.constraints[row], _end(found, row, nearest)
        change = _change(constraint, side, end, float(found.values[row, nearest]))
        # A bound that moves takes the step with it.
        changes.setdefault((constraint.field, side) if constraint.code in (BOUND, STEP) else row, change)
    # The step in replacement follows a bound on one addition, so it need not be named as well.
    moved = [each.value for each in changes.values() if each.field != REPLACEMENT and each.code in (BOUND, STEP)]
    implied = [(STEP, REPLACEMENT, value) for value in moved]
    return [each for each in changes.values() if (each.code, each.field, each.value) not in implied]


def _change(constraint: Constraint, side: str, end: float, needed: float) -> Finding:
    code, field, unit = constraint.code, constraint.field, constraint.unit
    if field in _KEPT_FROM_THE_REQUEST:
        message = f"change {field} from {amount(needed, unit)} to {amount(end, unit)}"
        return Finding(code="change_input", message=message, field=field, value=end, unit=unit)
    if code == SUSPECT:
        return _finding(constraint, f"explain the result of {amount(needed, unit)}, and remove it if it is wrong")
    decimals = _DECIMALS.get(unit, 0)
    cushioned = needed * 10**decimals * (1 - _CUSHION if side == "min" else 1 + _CUSHION)
    value = round((floor if side == "min" else ceil)(cushioned) / 10**decimals, 2)
    move = f"from {amount(end, unit)} to {amount(value, unit)}"
    message = {
        BOUND: f"move bounds.{field}.{side} {move}",
        STEP: f"widen the step {move}, by setting bounds.{field}.{side}",
        DATA: f"test a mix with {field} of {amount(value, unit)}, which widens the model's range",
    }.get(code, f"{'lower' if side == 'min' else 'raise'} {constraint.label} {move}")
    return _finding(constraint, message, value=value, **{side: end})


def _end(found: Candidates, row: int, column: int) -> tuple[str, float]:
    """The end of a limit that a mix is past."""
    excess = found.excess[row, column]
    return "min" if excess < 0 else "max", float(f"{found.values[row, column] - excess:.5g}")


def _finding(constraint: Constraint, message: str, **numbers: float) -> Finding:
    return Finding.model_validate(asdict(constraint) | numbers | {"message": message})
