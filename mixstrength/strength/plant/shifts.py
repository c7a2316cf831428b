"""Find lasting steps in a plant's level, as after a change of cement."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.strength.plant.conditioning import Belief
from mixstrength.strength.plant.observations import Results

_MOST_SHIFTS = 3
_FEWEST_DAYS = 3  # on each side of a step
_FOUND_T, _CONFIRMED_Z = 4.0, 3.0
_LEAST_STEP = 0.03
_MOST_STEP = 0.6  # a result that misses by more is a slip of the pen, and says nothing of the level


@dataclass(frozen=True)
class Step:
    day: float  # the first at the new level
    ln_change: float

    @property
    def change(self) -> float:
        return float(np.expm1(self.ln_change))


def find_steps(results: Results, belief: Belief, day: Floats, miss: Floats, variance: Floats) -> list[Step]:
    """`miss` is each result less its prediction, and `variance` one result's. `day` is NaN where there is no date.

    Results that were set aside take part: the first few after a step look like strays, but agree with each other.
    """
    usable = (day == day) & (np.abs(miss) < _MOST_STEP)
    days, of_day = np.unique(day[usable], return_inverse=True)
    # A day's results share their materials, so a day counts once.
    starts = days[_breaks(np.bincount(of_day, (miss / np.sqrt(variance))[usable]) / np.bincount(of_day))]
    while len(starts):
        changes, sds = _sizes(results, belief, (day[:, None] < starts).astype(float), miss, usable / variance)
        weakest = int((np.abs(changes) / np.maximum(_CONFIRMED_Z * sds, _LEAST_STEP)).argmin())
        if abs(changes[weakest]) >= max(_CONFIRMED_Z * sds[weakest], _LEAST_STEP):
            return [Step(start, change) for start, change in zip(starts.tolist(), changes.tolist(), strict=True)]
        starts = np.delete(starts, weakest)
    return []


def _breaks(daily: Floats) -> list[int]:
    """Binary segmentation: cut where the means before and after differ most, while they differ beyond chance."""
    found: list[int] = []
    while len(found) < _MOST_SHIFTS:
        edges = [0, *found, len(daily)]
        t, at = max(_best_cut(daily, start, end) for start, end in pairwise(edges))
        if t < _FOUND_T:
            break
        found = sorted([*found, at])
    return found


def _best_cut(daily: Floats, start: int, end: int) -> tuple[float, int]:
    days = end - start
    if days < 2 * _FEWEST_DAYS:
        return 0.0, start
    centred, before = daily[start:end] - daily[start:end].mean(), np.arange(_FEWEST_DAYS, days - _FEWEST_DAYS + 1)
    between = np.cumsum(centred)[before - 1] ** 2 * days / (before * (days - before))
    best = int(between.argmax())
    within = max(float(centred @ centred - between[best]), 1e-9) / (days - 2)
    return float(np.sqrt(between[best] / within)), start + int(before[best])


def _sizes(results: Results, belief: Belief, earlier: Floats, miss: Floats, precision: Floats) -> tuple[Floats, Floats]:
    """Generalised least squares, from the observations' means and from the results about them."""
    observed, of_result = belief.observed, belief.observed.of_result
    shares = np.array([np.bincount(of_result, results.weight * column) / observed.weight for column in earlier.T]).T
    aside = ~belief.trusted[of_result]
    about = earlier - np.where(aside[:, None], np.average(earlier, axis=0, weights=results.weight), shares[of_result])
    weighted = about.T * (precision * results.weight)
    information = shares.T @ belief.posterior.solve(shares) + weighted @ about + np.eye(len(weighted)) / _MOST_STEP**2
    covariance = np.linalg.inv(information)
    return -covariance @ (belief.posterior.weights @ shares + weighted @ miss), np.sqrt(covariance.diagonal())
