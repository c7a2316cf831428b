"""Where a design looks: a box of one practical step about the reference, and about each tested mix.

A search seeks out a model's overestimates, and they lie far from what is known.
"""

from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.fields import WATER_BINDER
from mixstrength.concrete.materials import ADDITIONS, WATER
from mixstrength.operations.design.brief import Brief
from mixstrength.operations.neighbourhood import QUANTITIES, places, steps

_BINDER, _TOTAL, _SHARES = 0, 1, slice(2, None)  # rows of `QUANTITIES`
_LEAST_DOSE_PERCENT = 3.0  # less is not worth a silo
_WIDEST_RATIOS, _MOST_PERCENT = (0.2, 1.0), 95.0
_PAIRS_AT_ONCE = 2**18


@dataclass(frozen=True)
class Boxes:
    """The least and most of each of `QUANTITIES`, with a box in each column."""

    least: Floats
    most: Floats

    def __len__(self) -> int:
        return int(self.least.shape[1])

    def take(self, columns: Ints) -> "Boxes":
        return Boxes(self.least[:, columns], self.most[:, columns])

    def within(self, other: "Boxes") -> "Boxes":
        """What is left of each inside one other box."""
        least, most = np.maximum(self.least, other.least), np.minimum(self.most, other.most)
        return Boxes(least, most).take(np.flatnonzero((least <= most).all(axis=0)))

    def hull(self) -> "Boxes":
        return Boxes(self.least.min(axis=1, keepdims=True), self.most.max(axis=1, keepdims=True))

    def nearest(self, at: Floats) -> "Boxes":
        """For each place, a box that holds it, or else the one that it is fewest steps from."""
        chosen = np.zeros(at.shape[1], np.intp)
        outside = np.flatnonzero(((at < self.least[:, :1]) | (at > self.most[:, :1])).any(axis=0))
        rows = np.flatnonzero(at.any(axis=1))
        points, least, most, scale = (each[rows].astype(np.float32) for each in (at, self.least, self.most, steps(at)))
        for part in np.array_split(outside, 1 + len(outside) * len(self) // _PAIRS_AT_ONCE):
            apart = np.zeros((len(part), len(self)), np.float32)
            for point, low, high, step in zip(points[:, part, None], least, most, scale[:, part, None], strict=True):
                apart += np.abs(point - point.clip(low, high)) / step
            chosen[part] = apart.argmin(axis=1)
        return self.take(chosen)

    def draw(self, chance: np.random.Generator, count: int) -> Floats:
        """Places in these boxes. Some fall on the faces and corners, where the best mixes usually lie."""
        if not len(self):
            return self.least
        boxes = self.take(chance.integers(len(self), size=count) * (chance.random(count) > 0.2))
        return boxes.tidied(boxes.least + (boxes.most - boxes.least) * chance.uniform(-0.15, 1.15, boxes.least.shape))

    def tidied(self, at: Floats) -> Floats:
        """These places brought into their box, with whole percentages wherever the box allows them."""
        at = at.clip(self.least, self.most)
        shares, least, most = at[_SHARES], self.least[_SHARES], self.most[_SHARES]
        excess = self._excess(shares)
        room = np.where(excess > 0, shares - least, most - shares)
        shares -= room * (excess / np.maximum(room.sum(axis=0), 1e-9)).clip(-1, 1)
        small = shares < _LEAST_DOSE_PERCENT
        shares[:] = np.where(small, _LEAST_DOSE_PERCENT * (shares / _LEAST_DOSE_PERCENT).round(), shares.round())
        shares[:] = shares.clip(least, most)
        shares[shares.argmax(axis=0), np.arange(shares.shape[1])] -= self._excess(shares)
        shares[:] = shares.clip(least, most)
        at[_TOTAL] = shares.sum(axis=0)
        return at

    def _excess(self, shares: Floats) -> Floats:
        total = shares.sum(axis=0)
        excess: Floats = total - total.clip(self.least[_TOTAL], self.most[_TOTAL])
        return excess


class Region:
    """`practical` holds the boxes, the reference's first. `anywhere` and `bounded` are one box each."""

    def __init__(self, brief: Brief) -> None:
        water = brief.reference.column(WATER.mass_field)[0]
        searched = np.array([[each in brief.additions] for each in ADDITIONS])
        most = np.vstack([water / _WIDEST_RATIOS[0], _MOST_PERCENT * searched.any(), _MOST_PERCENT * searched])
        least = np.zeros_like(most)
        least[_BINDER] = water / _WIDEST_RATIOS[1]

        self.start = places(brief.reference)
        self.start[_SHARES] *= searched
        self.start[_TOTAL] = self.start[_SHARES].sum()
        least, most = np.minimum(least, self.start), np.maximum(most, self.start)
        tested = brief.model.tested
        known = np.hstack([self.start, np.unique(places(tested), axis=1)]) if tested else self.start
        stated = _stated(brief, water)
        principal = int((self.start[_SHARES, 0] + searched[:, 0]).argmax())
        boxes = _widened(known, stated, principal)
        # A tested mix vouches for nothing if it is rich in an addition that is not searched.
        self.practical = boxes.take(np.flatnonzero((searched | (boxes.least[_SHARES] <= 0)).all(axis=0)))
        self.anywhere = Boxes(least, most)
        self.bounded = self.anywhere.within(stated)

        ranges = [brief.model.predictor.rules.data.get(name) for name in QUANTITIES]
        data = Boxes(*np.array([(span.min, span.max) if span else (0, np.inf) for span in ranges]).T[:, :, None])
        allowed = self.bounded.within(data)
        self.allowed = self.practical.within(allowed) if len(allowed) else allowed


def _stated(brief: Brief, water_kg_m3: float) -> Boxes:
    """The user's bounds as one box. The water is kept, so a bound on w/b is one on the binder."""
    least, most = np.array([brief.bounds.get(name, (-np.inf, np.inf)) for name in QUANTITIES]).T[:, :, None]
    least_ratio, most_ratio = brief.bounds.get(WATER_BINDER, (-np.inf, np.inf))
    if most_ratio < np.inf:
        least[_BINDER] = np.maximum(least[_BINDER], water_kg_m3 / max(most_ratio, 0.01))
    if least_ratio > -np.inf:
        most[_BINDER] = np.minimum(most[_BINDER], water_kg_m3 / max(least_ratio, 0.01))
    return Boxes(least, most)


def _widened(known: Floats, stated: Boxes, principal: int) -> Boxes:
    """A step about each known place, stretched to reach each stated bound, with a little room on its inner side."""
    step = steps(known)
    low, high = (np.where(np.isfinite(end), end, np.nan) for end in (stated.least, stated.most))
    down = np.fmax(known - step - np.fmin(low, high - step / 3), 0)
    up = np.fmax(np.fmax(high, low + step / 3) - known - step, 0)
    least, most = known - step - down, known + step + up
    # The total follows a bound on one addition. One on the total lets any addition fall, but only the main one rise.
    least[_TOTAL] -= down[_SHARES].sum(axis=0)
    most[_TOTAL] += up[_SHARES].sum(axis=0)
    least[_SHARES] -= down[_TOTAL]
    main = most[_SHARES][principal]
    main += np.fmax(np.fmax(high[_TOTAL], low[_TOTAL]) - known[_TOTAL] - step[_SHARES][principal], 0)
    return Boxes(least, most)
