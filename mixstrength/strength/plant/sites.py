"""Where the surface is solved: a site is a design at one curing temperature, and a cell is a site at one knot in age.

Within a site, the curve alone accounts for a batch's actual weights, so they can make no false slope.
Distances are in batching tolerances.
"""

from typing import NamedTuple

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.strength.plant.grouping import Tests, designs_of, first_of_each, groups, means, nearest, sums
from mixstrength.strength.plant.kernel import KNOTS_DAYS, WARMTH, Points, Priors, distances

MOST_CELLS = 800  # the work grows as their cube
SAME_RECIPE = 3.0  # a mix that lies farther from its code's mean is another recipe
_TWINS = 1.5
_FAR = 1e3  # between mixes with weights and codes without
_KNOTS = np.arange(len(KNOTS_DAYS))


class Placed(NamedTuple):
    """Mixes among the sites."""

    points: Points  # each drawn toward its site, as far as that site's own batches lie from it
    site: Ints
    likeness: Floats  # the correlation with that site's own error


class Sites:
    """Where there is no room for all, the tests of the others are `lodging` at the nearest."""

    def __init__(self, tests: Tests, priors: Priors) -> None:
        self._per_tolerance, points = priors.per_tolerance, tests.points
        places, design = points.coordinates * priors.per_tolerance, tests.design
        astray = np.linalg.norm((places - means(design, places)[design])[:, :WARMTH], axis=1) > SAME_RECIPE
        if astray.any():
            design = groups(design, designs_of(places[:, :WARMTH], np.where(astray, -1, design), tests.weighed))
        site = groups(design, places[:, WARMTH].round())
        centres, first = means(site, places), first_of_each(site)

        # Room goes first to those that have the most to say: many results, or results off the plane of the rest.
        plane, mean_y = np.column_stack([np.ones(len(centres)), centres]), means(site, tests.y)
        off_plane = (mean_y - plane @ np.linalg.lstsq(plane, mean_y)[0]) / priors.batch_sd
        order = np.argsort(-np.bincount(site) * (1 + off_plane**2), kind="stable")
        at_knots = sums(site, points.knot_weights)
        kept = order[np.count_nonzero(at_knots, axis=1)[order].cumsum() <= MOST_CELLS]
        self._places, self.coordinates = centres[kept], centres[kept] / priors.per_tolerance
        self._radius = 2 * np.sqrt(means(site, np.square(places - centres[site]).sum(axis=1)))[kept]
        self.weighed, self.tested = tests.weighed[first[kept]], at_knots[kept]  # (s,), and results by knot: (s, knots)
        self.design = tests.design[first[kept]]
        self._stranger_distance = np.where(self.weighed, SAME_RECIPE, _FAR)

        host, homeless = np.empty(len(order), np.intp), order[len(kept) :]
        host[kept] = np.arange(len(kept))
        if len(homeless):  # a host must be alike in its results too, and in having weights
            traits = np.column_stack([centres, 2 * off_plane, _FAR * tests.weighed[first]])
            host[homeless] = nearest(traits[homeless], traits[kept])[0]
        self.of_test, self.lodging = host[site], np.isin(site, homeless)

        self.of_cell, self.knot_of_cell = cells = self.tested.nonzero()
        learned = sums(site, points.knot_weights * points.ln_learned[:, None])[kept][cells] / self.tested[cells]
        self.cells = Points(self.coordinates[self.of_cell], np.eye(len(_KNOTS))[self.knot_of_cell], learned)

    @property
    def twins(self) -> Bools:
        """(s, s): the pairs of sites that are all but one mix."""
        near = (distances(self._places, self._places) < _TWINS) & np.outer(self.weighed, self.weighed)
        twins: Bools = near | np.eye(len(near), dtype=bool)
        return twins

    @property
    def cell_at_knots(self) -> Ints:
        """(s, knots): each site's cell at each knot, or at the nearest that it has."""
        has = self.tested > 0
        knot = np.where(has[:, None], np.abs(_KNOTS[:, None] - _KNOTS), len(_KNOTS)).argmin(axis=2)
        return np.take_along_axis(has.cumsum().reshape(has.shape) - 1, knot, axis=1)

    def place(self, points: Points, design: Ints) -> Placed:
        """Each mix goes to the nearest site, and for choice to one of its `design`, which is −1 if unknown."""
        apart = distances(points.coordinates * self._per_tolerance, self._places)
        apart += (design[:, None] != self.design) * self._stranger_distance
        site = apart.argmin(axis=1)
        offset = self.coordinates[site] - points.coordinates
        apart, radius = np.sqrt(np.square(offset * self._per_tolerance).sum(axis=1)), self._radius[site]
        likeness = likeness_at(np.maximum(apart - radius, 0))
        drawn = likeness * radius / np.maximum(apart, radius + 1e-9)
        return Placed(
            Points(points.coordinates + drawn[:, None] * offset, points.knot_weights, points.ln_learned), site, likeness
        )


def likeness_at(tolerances: Floats) -> Floats:
    """How much of a design's own error a mix keeps at this distance from it."""
    return np.exp(-np.square(tolerances) / 2)
