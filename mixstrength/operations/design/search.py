"""The design search: draw mixes across the region, then ever closer about the best. The same request draws the same."""

from collections.abc import Callable
from typing import get_args

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import Form
from mixstrength.concrete.materials import BINDERS, WATER
from mixstrength.concrete.mixes import ROW, Mixes
from mixstrength.operations.constraints import STRENGTHS
from mixstrength.operations.design.brief import Brief
from mixstrength.operations.design.candidates import Gauge
from mixstrength.operations.design.obstacles import upheaval
from mixstrength.operations.judgement import Judgement
from mixstrength.operations.neighbourhood import QUANTITIES, Box, batch_sheet, places, steps

_FIRST_DRAW, _LATER_DRAW = 1200, 500  # mixes that are predicted
_SPARE = 2  # so many times more are drawn, as some repeat or break a limit
_RADII = (0.5, 0.3, 0.2, 0.1, 0.05)  # in steps
_NEAR_BEST = 12
_FRONTIER_POINTS = 25
_DISTINCT_POINTS, _DISTINCT_SAVING = 5.0, 0.02  # of the binder
_SHORTLIST = 40


class Search:
    """`tried` holds every mix that was predicted."""

    def __init__(self, brief: Brief) -> None:
        self._brief, self.gauge, self._chance = brief, Gauge(brief), np.random.default_rng(0)
        self._key, self._seen = self._chance.random(len(BINDERS)), np.empty(0)
        ranges = [brief.model.predictor.rules.data.get(name) for name in QUANTITIES]
        data = Box(*np.array([(span.min, span.max) if span else (0, np.inf) for span in ranges]).T[:, :, None])
        allowed = brief.near.within_step & brief.bounded & data
        self.tried = self.gauge(self._new(brief.near.start))
        self._try(allowed.draw(self._chance, _SPARE * _FIRST_DRAW), _FIRST_DRAW)
        if not self.tried.keeping_all_but().any():
            self._look_past_the_limits()
        if self.tried.keeping_all_but(*STRENGTHS).any():
            for radius in _RADII:
                self._try(self._about(self._promising(), radius, allowed), _LATER_DRAW)

    def trials(self) -> Ints:
        """The best mixes that differ enough to be worth a trial each, and that pass however they are written down."""
        return self._distinct(self._survive_printing)

    def frontier(self) -> Ints:
        """Mixes that no other beats on both carbon and assured mean, evenly spread in strength."""
        rows = np.flatnonzero(self.tried.keeping_all_but(STRENGTHS[0]))
        rows = rows if len(rows) else np.flatnonzero(self.tried.keeping_all_but(*STRENGTHS))
        if not len(rows):
            return rows
        rows = rows[self._brief.carbon.per_m3(self.tried.mixes)[rows].argsort(kind="stable")]
        strongest_yet = np.maximum.accumulate(self.tried.assured_mean[rows])
        levels = np.linspace(strongest_yet[0], strongest_yet[-1], _FRONTIER_POINTS)
        return rows[np.unique(strongest_yet.searchsorted(levels))]

    def sample(self, count: int) -> Mixes:
        """Mixes that keep every limit but those on strength: the frontier, and others at random."""
        admissible = np.flatnonzero(self.tried.keeping_all_but(*STRENGTHS))
        return self.tried.mixes.take(np.union1d(self.frontier(), self._chance.permutation(admissible)[:count]))

    def _look_past_the_limits(self) -> None:
        """Find the mix that asks the least change of the limits. It may prove to ask none."""
        near, bounded, draw = self._brief.near, self._brief.bounded, _LATER_DRAW
        for box in (near.anywhere, bounded, near.within_step):
            self._try(box.draw(self._chance, draw))
        for radius in _RADII:
            nearest = upheaval(self.tried).argsort(kind="stable")[:_NEAR_BEST]
            # Half are held to the bounds, or one that is a single value would never be met.
            for box in (near.anywhere, bounded):
                self._try(self._about(nearest, 2 * radius, box)[:, : draw // 3])

    def _promising(self) -> Ints:
        """Mixes to draw about, each as often as it deserves."""
        qualifying = self._qualifying()
        if not len(qualifying):
            admissible = np.flatnonzero(self.tried.keeping_all_but(*STRENGTHS))
            qualifying = admissible[upheaval(self.tried)[admissible].argsort(kind="stable")]
        trials = self._distinct(lambda mixes: np.ones(len(mixes), bool))
        return np.hstack([np.repeat(qualifying[:_NEAR_BEST], 3), np.repeat(trials, 8), self.frontier()])

    def _qualifying(self) -> Ints:
        rows = np.flatnonzero(self.tried.keeping_all_but())
        return rows[self._brief.score(self.tried.mixes)[rows].argsort(kind="stable")]

    def _distinct(self, acceptable: Callable[[Mixes], Bools]) -> Ints:
        rows, at, chosen = self._qualifying(), places(self.tried.mixes), list[int]()
        masses = self.tried.mixes.masses_kg_m3[: len(BINDERS)]
        while len(rows) and len(chosen) < self._brief.count:
            passing = rows[:_SHORTLIST][acceptable(self.tried.mixes.take(rows[:_SHORTLIST]))]
            if not len(passing):
                rows = rows[_SHORTLIST:]
                continue
            chosen.append(passing[0])
            # An alternative has another blend, and saves some material. The same mix with more of one is none.
            other_blend = (np.abs(at[1:, rows] - at[1:, passing[:1]]) >= _DISTINCT_POINTS).any(axis=0)
            saving = (masses[:, passing[:1]] - masses[:, rows]).max(axis=0) / at[0, passing[0]]
            rows = rows[other_blend & (saving >= _DISTINCT_SAVING)]
        return np.array(chosen, dtype=np.intp)

    def _survive_printing(self, mixes: Mixes) -> Bools:
        """A learner of trees can jump at a kilogram, which no margin allows for."""
        brief, survive = self._brief, np.ones(len(mixes), bool)
        for form in get_args(Form):
            sheet = batch_sheet(mixes, form)
            sheet.values[ROW[WATER.mass_field]] = sheet.values[ROW[WATER.mass_field]].round()
            printed = brief.model.predictor.check(sheet)
            survive &= printed.valid
            survive[printed.valid] &= Judgement(brief.model, brief.needs, printed.mixes).meets(brief.confidence)
        return survive

    def _about(self, rows: Ints, radius: float, box: Box) -> Floats:
        if not len(rows):
            return box.least[:, :0]
        at = places(self.tried.mixes.take(self._chance.choice(rows, _SPARE * _LATER_DRAW)))
        return box.tidied(at + radius * steps(at) * self._chance.standard_normal(at.shape))

    def _try(self, at: Floats, at_most: int | None = None) -> None:
        checkpoint()
        if len(mixes := self._new(at)):
            self.tried += self.gauge(mixes, at_most=at_most)
            self._seen = self._keys(self.tried.mixes)

    def _new(self, at: Floats) -> Mixes:
        is_pinned = any(bound.room for bound in self._brief.bounds.values())
        mixes = self._brief.near.mixes(at, 1.0, extra_decimals=int(is_pinned))
        keys, first = np.unique(self._keys(mixes), return_index=True)
        return mixes.take(np.sort(first[~np.isin(keys, self._seen)]))

    def _keys(self, mixes: Mixes) -> Floats:
        keys: Floats = (self._key @ mixes.masses_kg_m3[: len(BINDERS)]).round(8)
        return keys
