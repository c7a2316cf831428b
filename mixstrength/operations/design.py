"""Propose trial mixes that meet a requirement with the least carbon or cost, or the most replacement."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.carbon import Carbon, by_material, per_m3
from mixstrength.concrete.fields import WATER_BINDER
from mixstrength.concrete.mixes import Mixes
from mixstrength.errors import InvalidInputError
from mixstrength.operations.assessment import assessed, form_of
from mixstrength.operations.context import Context
from mixstrength.operations.requirement import NOTE, Credit, requirement_of
from mixstrength.operations.search import Box, Candidates, Search
from mixstrength.schemas.designs import Design
from mixstrength.schemas.requests import Request

_GRID = (110, 55)  # values of w/b and of replacement
_CLOSE_GRID = (31, 31)
_CLOSE_CELLS = 3
_BEYOND_LIMITS: Box = (0.2, 1.0, 0.0, 92.0)
_FRONTIER_POINTS = 25
_DISTINCT_POINTS, _DISTINCT_BINDER = 5.0, 0.15

Score = Callable[[Mixes], Floats]


def design(context: Context, request: Request) -> Design:
    reference = context.mixes([request["reference_mix"]], "reference_mix")
    needs = requirement_of(request, reference, context.specimen)
    confidence, bounds = request.get("confidence", 0.9), request.get("bounds", {})
    for name, bound in bounds.items():
        if bound.get("min", 0) > bound.get("max", np.inf):
            raise InvalidInputError.at(f"bounds.{name}", "min is above max")
    search = Search(context, reference, form_of(request["reference_mix"]), needs, confidence, bounds)
    own = context.predictor.family.addition
    factors = Carbon(request.get("carbon_factors", {}), own)
    prices = by_material(request["prices"], own, "prices") if "prices" in request else None
    objective = request.get("objective", "carbon")
    score = _score(objective, factors, prices, own.name)

    candidates = _explore(search, score)
    admissible = np.flatnonzero(candidates.admissible)
    qualifying = admissible[candidates.assured_mean_mpa[admissible] >= needs.mean_mpa]
    chosen = _distinct(candidates.mixes, qualifying, score, request.get("count", 3))
    frontier = _frontier(candidates, admissible, factors.per_m3(candidates.mixes))
    shown = _joined(reference, candidates.mixes.take(np.concatenate([chosen, frontier])))
    trials = _trials(search, shown, factors, prices)

    binding: list[str] = []
    aim = f"a mean of {needs.mean_mpa:.1f} MPa with {100 * confidence:g} % confidence"
    message = f"These mixes reach {aim}. They keep the reference's water and sand share; check workability by trial."
    if not len(chosen):
        binding = _binding_limits(search)
        best = f" The most within the limits is {trials[-1]['assured_mean_mpa']:.1f} MPa." if len(frontier) else ""
        tests = "More plant tests near such mixes" if context.history else "Plant tests"
        message = (
            f"No mix reaches {aim}.{best} What binds: {'; '.join(binding)}. "
            f"{tests} would help, by narrowing the doubt that must be allowed for."
        )
    return Design(
        mixes=trials[1 : 1 + len(chosen)],
        reference=trials[0],
        frontier=trials[1 + len(chosen) :],
        required_mean_mpa=round(needs.mean_mpa, 2),
        confidence=confidence,
        objective=objective,
        binding_limits=binding,
        message=" ".join([message, *(rule.message for rule in needs.unseen), *needs.remarks]),
        carbon_factors=factors.factors(reference),
        prices=request.get("prices"),
        note=NOTE,
    )


def _score(objective: str, factors: Carbon, prices: Mapping[str, float] | None, own: str) -> Score:
    """What to minimise."""
    if (objective == "cost" or prices is not None) and not {"cement", own} <= set(prices or ()):
        raise InvalidInputError.at("prices", "prices have no default: give at least cement and addition, per kg")
    if objective == "replacement":  # carbon only settles ties
        return lambda mixes: 1e-4 * factors.per_m3(mixes) - mixes.column("replacement_percent").round(1)
    return lambda mixes: per_m3(mixes, prices) if objective == "cost" and prices else factors.per_m3(mixes)


def _joined(*parts: Mixes) -> Mixes:
    return Mixes.joined(parts)


def _explore(search: Search, score: Score) -> Candidates:
    """A grid over the whole box, and a finer one around its best mix."""
    box = search.box()
    if box[0] > box[1] or box[2] > box[3]:
        return search.judge(search.reference.repeat(0))
    coarse = search.judge(search.grid(box, *_GRID))
    qualifying = np.flatnonzero(coarse.admissible & (coarse.assured_mean_mpa >= search.needs.mean_mpa))
    if not len(qualifying):
        return coarse
    best = qualifying[score(coarse.mixes)[qualifying].argmin()]
    ratio, percent = coarse.mixes.matrix([WATER_BINDER, "replacement_percent"])[best]
    factor, points = (box[1] / box[0]) ** (_CLOSE_CELLS / _GRID[0]), (box[3] - box[2]) * _CLOSE_CELLS / _GRID[1]
    close = (ratio / factor, ratio * factor, max(percent - points, box[2]), min(percent + points, box[3]))
    fine = search.judge(search.grid(close, *_CLOSE_GRID))
    return Candidates(
        _joined(coarse.mixes, fine.mixes),
        np.concatenate([coarse.assured_mean_mpa, fine.assured_mean_mpa]),
        {limit: np.concatenate([kept, fine.within[limit]]) for limit, kept in coarse.within.items()},
    )


def _distinct(mixes: Mixes, rows: Ints, score: Score, count: int) -> Ints:
    """The best of `rows`, then the best that differs enough from those before it to be worth a trial of its own."""
    rows = rows[score(mixes)[rows].argsort(kind="stable")]
    percent, ln_binder = mixes.column("replacement_percent"), np.log(mixes.column("binder_kg_m3"))
    chosen: list[int] = []
    while len(rows) and len(chosen) < count:
        chosen.append(rows[0])
        other_level = np.abs(percent[rows] - percent[rows[0]]) >= _DISTINCT_POINTS
        rows = rows[other_level | (np.abs(ln_binder[rows] - ln_binder[rows[0]]) >= _DISTINCT_BINDER)]
    return np.array(chosen, dtype=np.intp)


def _frontier(candidates: Candidates, rows: Ints, carbon: Floats) -> Ints:
    """Mixes that no other beats on both carbon and assured mean, evenly spread in strength."""
    if not len(rows):
        return rows
    rows = rows[carbon[rows].argsort(kind="stable")]
    strongest_yet = np.maximum.accumulate(candidates.assured_mean_mpa[rows])
    steps_mpa = np.linspace(strongest_yet[0], strongest_yet[-1], _FRONTIER_POINTS)
    return rows[np.unique(strongest_yet.searchsorted(steps_mpa))]


def _trials(search: Search, mixes: Mixes, factors: Carbon, prices: Mapping[str, float] | None) -> list[dict[str, Any]]:
    """Each mix in the shape of `TrialMix`. The first is the reference."""
    credit = Credit(search.context, mixes)
    carbon, cost = factors.per_m3(mixes), per_m3(mixes, prices or {})

    def saving_percent(amounts: Floats, row: int) -> float:
        return round(100 * float(1 - amounts[row] / amounts[0]), 1) if amounts[0] > 1e-9 else 0.0

    assured_mpa = credit.assured_mean_mpa(search.confidence).round(2)
    return [
        trial
        | {
            "probability": round(credit.probability_of_mean(search.needs.mean_mpa, row), 4),
            "assured_mean_mpa": assured_mpa[row],
            "carbon_saving_percent": saving_percent(carbon, row),
            "cost_per_m3": round(float(cost[row]), 2) if prices else None,
            "cost_saving_percent": saving_percent(cost, row) if prices else None,
        }
        for row, trial in enumerate(assessed(search.context, mixes, mixes.records(search.form)[0], factors))
    ]


def _binding_limits(search: Search) -> list[str]:
    """Look beyond the limits for mixes that are strong enough, and name the fewest limits that those break."""
    beyond = search.judge(search.grid(_BEYOND_LIMITS, 60, 47))
    if not len(beyond.mixes):
        return ["the reference mix's water, which leaves no room for aggregate"]
    broken = ~np.array(list(beyond.within.values()))
    strong = beyond.assured_mean_mpa >= search.needs.mean_mpa
    if not strong.any():
        always = [limit for limit, kept in beyond.within.items() if not kept.any()]
        return [*always, "the required strength, which no w/b down to 0.2 assures"]
    counts = broken[:, strong].sum(axis=0)
    nearest = broken[:, strong][:, counts == max(counts.min(), 1)]
    # Each of several single limits would do if lifted. Where it takes more than one, one such set is enough to name.
    binding = (nearest if counts.min() <= 1 else nearest[:, :1]).sum(axis=1) > 0
    return [limit for limit, binds in zip(beyond.within, binding, strict=True) if binds] or ["the required strength"]
