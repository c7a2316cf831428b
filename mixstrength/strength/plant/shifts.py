"""Find lasting steps in a plant's level, as after a change of cement, by CUSUM."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.strength.plant.grouping import first_of_each, means

_MOST_SHIFTS = 12
_FEWEST_DAYS, _FEWEST_BATCHES = 2, 3  # on each side of a step
_FOUND_SDS, _CONFIRMED_SDS = 4.0, 3.3
_FEWEST_ALONE = 8  # batches since a step of one design alone: there are many designs, and so many chances
_LEAST_STEP = 0.03
_MOST_SDS = 3.0  # what one result counts for in the sum


@dataclass(frozen=True)
class LevelShift:
    day: float  # the first at the new level
    ln_change: float

    @property
    def change(self) -> float:
        return float(np.expm1(self.ln_change))


def daily_means(day: Floats, departure: Floats, sd: Floats) -> tuple[Floats, Floats]:
    """The days of casting, and the mean departure of each. A day's results share their materials, so it counts once."""
    dated = day == day
    if not dated.any():
        return day[dated], departure[dated]
    days, of_day = np.unique(day[dated], return_inverse=True)
    middle = np.median(departure[dated])
    return days, means(of_day, (departure - middle).clip(-_MOST_SDS * sd, _MOST_SDS * sd)[dated])


def turning_days(day: Floats, batch: Ints, departure: Floats, sd: Floats) -> Floats:
    """Where the CUSUM of these results' daily means turns beyond chance. Each stretch between is searched again."""
    days, daily = daily_means(day, departure, sd)
    batches_before = np.sort(day[first_of_each(batch)]).searchsorted([*days, np.inf])
    cuts: list[int] = []
    while len(cuts) < _MOST_SHIFTS:
        sds, at = max(_peak(daily, batches_before, start, end) for start, end in pairwise([0, *cuts, len(daily)]))
        if sds < _FOUND_SDS:
            break
        cuts = sorted([*cuts, at])
    return days[cuts]


def own_steps(site: Ints, day: Floats, batch: Ints, miss: Floats, sd: Floats) -> Floats:
    """A design can step alone, as when its slag changes.

    For each site, (s, 3): the day of its last such step, its miss since then, and the variance of that; or zeros.
    """
    steps, count = np.zeros((site.max() + 1, 3)), np.bincount(site)
    for rows in np.split(site.argsort(kind="stable"), count.cumsum()[:-1]):
        if len(rows) > _FEWEST_ALONE and len(days := turning_days(day[rows], batch[rows], miss[rows], sd[rows])):
            since = rows[day[rows] >= days[-1]]
            if (batches := len(np.unique(batch[since]))) >= _FEWEST_ALONE:
                variance = np.pi / 2 * np.mean(sd[since] ** 2) / batches  # of a median
                steps[site[rows[0]]] = days[-1], np.median(miss[since]), variance
    return steps


def confirmed(sizes: Floats, covariance: Floats) -> Bools:
    """Which steps drift cannot explain, from their posterior. The weakest is set to nothing, until all stand."""
    kept = np.ones(len(sizes), bool)
    while kept.any():
        strength = np.abs(sizes) / np.maximum(_CONFIRMED_SDS * np.sqrt(covariance.diagonal().clip(0)), _LEAST_STEP)
        weakest = np.where(kept, strength, np.inf).argmin()
        if strength[weakest] >= 1:
            break
        kept[weakest], slope = False, covariance[weakest] / covariance[weakest, weakest]
        sizes, covariance = sizes - slope * sizes[weakest], covariance - np.outer(slope, covariance[weakest])
    return kept


def _peak(daily: Floats, batches_before: Ints, start: int, end: int) -> tuple[float, int]:
    """The greatest |S_k| / (s √(k (n − k) / n)), and its place. S_k sums k of n days about their mean."""
    n = end - start
    if n < 2 * _FEWEST_DAYS:
        return 0.0, start
    centred, k = daily[start:end] - daily[start:end].mean(), np.arange(_FEWEST_DAYS, n - _FEWEST_DAYS + 1)
    between = np.cumsum(centred)[k - 1] ** 2 * n / (k * (n - k))
    before, after = batches_before[start + k] - batches_before[start], batches_before[end] - batches_before[start + k]
    between *= np.minimum(before, after) >= _FEWEST_BATCHES
    best = int(between.argmax())
    within = max(float(centred @ centred - between[best]), 1e-9) / (n - 2)
    return float(np.sqrt(between[best] / within)), start + int(k[best])
