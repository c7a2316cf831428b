"""Where a design looks: a box of one practical step about the reference.

A search seeks out a model's overestimates, and they lie far from what is known.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isfinite

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import WATER_BINDER
from mixstrength.concrete.materials import ADDITIONS, CEMENT, WATER
from mixstrength.operations.design.brief import Brief
from mixstrength.operations.neighbourhood import QUANTITIES, places
from mixstrength.schemas.designs import Finding
from mixstrength.schemas.wording import amount, name_of, unit_of

_BINDER, _TOTAL, _SHARES = 0, 1, slice(2, None)  # rows of `QUANTITIES`
_LEAST_DOSE_PERCENT = 3.0  # less is not worth a silo
_WIDEST_RATIOS, _MOST_PERCENT = (0.2, 1.0), 95.0


@dataclass(frozen=True)
class Box:
    """The least and most of each of `QUANTITIES`, each as a column."""

    least: Floats
    most: Floats

    def __and__(self, other: "Box") -> "Box":
        return Box(np.maximum(self.least, other.least), np.minimum(self.most, other.most))

    def __bool__(self) -> bool:
        return bool((self.least <= self.most).all())

    def draw(self, chance: np.random.Generator, count: int) -> Floats:
        """Places in the box. Some fall on its faces and corners, where the best mixes usually lie."""
        return self.tidied(self.least + (self.most - self.least) * chance.uniform(-0.15, 1.15, (len(self.most), count)))

    def tidied(self, at: Floats) -> Floats:
        """These places brought into the box, in whole kilograms and percentages wherever it allows them."""
        if not self:
            return at[:, :0]
        at = at.clip(self.least, self.most)
        whole = np.ceil(self.least[_BINDER] - 1e-9), np.floor(self.most[_BINDER] + 1e-9)
        at[_BINDER] = at[_BINDER].round().clip(*whole).clip(self.least[_BINDER], self.most[_BINDER])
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
    """`start` is the reference's place, less any addition that is not searched. The step is measured from it."""

    def __init__(self, brief: Brief) -> None:
        self._bounds, self._water = brief.bounds, brief.reference.column(WATER.mass_field)[0]
        searched = np.array([[each in brief.additions] for each in ADDITIONS])
        self.start = places(brief.reference)
        self.start[_SHARES] *= searched
        self.start[_TOTAL] = self.start[_SHARES].sum()

        most = np.vstack([self._water / _WIDEST_RATIOS[0], _MOST_PERCENT * searched.any(), _MOST_PERCENT * searched])
        least = np.zeros_like(most)
        least[_BINDER] = self._water / _WIDEST_RATIOS[1]
        self.anywhere = Box(np.minimum(least, self.start), np.maximum(most, self.start))
        self.step = Box(self.start - brief.near.reach, self.start + brief.near.reach)
        self.bounded = self.anywhere & self._stated()

        ranges = [brief.model.predictor.rules.data.get(name) for name in QUANTITIES]
        data = Box(*np.array([(span.min, span.max) if span else (0, np.inf) for span in ranges]).T[:, :, None])
        self.allowed = self.step & self.bounded & data

    def limits_beyond_step(self) -> Iterator[Finding]:
        """Whoever typed such a limit may expect the search to reach it."""
        box = self.step & self.anywhere
        ends = np.hstack([box.least, box.most])
        spans = {name: span for name, span in zip(QUANTITIES, ends, strict=True) if span[1] > 0}
        spans[WATER_BINDER] = self._water / ends[_BINDER, ::-1]
        spans[CEMENT.mass_field] = ends[_BINDER] * (1 - ends[_TOTAL, ::-1] / 100)
        for name, bound in self._bounds.items():
            for side, limit in zip(("min", "max"), bound, strict=True):
                end = float(np.clip(limit, *spans[name])) if name in spans and isfinite(limit) else limit
                if not np.isclose(end, limit):
                    unit, end = unit_of(name), float(f"{end:.3g}")
                    message = f"Your limit on {name_of(name)} of {amount(limit, unit)} lies beyond the step, which "
                    message += f"ends at {amount(end, unit)}. A limit only restricts: widen the step to go further."
                    numbers = {"field": name, "value": end, side: limit, "unit": unit}
                    yield Finding.model_validate({"code": "limit_beyond_step", "message": message, **numbers})

    def _stated(self) -> Box:
        """The user's bounds. The water is kept, so a bound on w/b is one on the binder."""
        least, most = np.array([self._bounds.get(name, (-np.inf, np.inf)) for name in QUANTITIES]).T[:, :, None]
        least_ratio, most_ratio = self._bounds.get(WATER_BINDER, (-np.inf, np.inf))
        least[_BINDER] = np.maximum(least[_BINDER], self._water / max(most_ratio, 0.01))
        most[_BINDER] = np.minimum(most[_BINDER], self._water / max(least_ratio, 0.01))
        return Box(least, most)
