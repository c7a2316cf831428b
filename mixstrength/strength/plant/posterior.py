"""The algebra of conditioning, for given scales.

The straight-line effects are shared by the whole plant (Rasmussen and Williams, section 2.7). The surfaces are solved
in blocks of neighbouring mixes, so that a long history costs in proportion to its length. Most plants are one block,
and then nothing is approximated.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.strength.plant.kernel import Priors, distances, matern
from mixstrength.strength.plant.observations import Observations, first_of_each

_SET_ASIDE_VARIANCE = 1e6
_INVERTED_WHOLE = 48


@dataclass(frozen=True)
class Scales:
    """This plant's variances, over the priors': of its surfaces, its batches and its tests; and of each effect."""

    parts: Floats
    effects: Floats
    oddness: Floats  # for each site, how much further than others it strays: 0 for most


def own_amplitude(own_correlation: Floats, oddness: Floats) -> Floats:
    """The factor on a mix's own error, which is large at and about a mix that strays."""
    amplitude: Floats = 1 + (own_correlation * oddness).max(axis=-1)
    return amplitude


class Block:
    """Neighbouring sites and their observations, with the parts of their covariance."""

    def __init__(self, observed: Observations, rows: Ints, priors: Priors) -> None:
        self.rows, self.points = rows, observed.points.take(rows)
        self.sites, self.site = np.unique(observed.site[rows], return_inverse=True)
        self.coordinates = self.points.coordinates[first_of_each(self.site)]
        smooth, own = (self.coordinates * scale for scale in (priors.per_smooth_length, priors.per_own_length))
        self.smooth_correlation, self.own_correlation = matern(distances(smooth, smooth)), matern(distances(own, own))
        knots, weight = self.points.knot_weights, observed.weight[rows]
        self.own = self._spread(self.own_correlation) * (knots @ priors.own_by_age @ knots.T)
        self._surfaces = self._spread(self.smooth_correlation) * (knots @ priors.smooth_by_age @ knots.T)
        self._surfaces += self.own
        # A mix's results at several ages are taken to come from the same batches, as far as their counts allow.
        self.same_site = self.site[:, None] == self.site
        self._pairs = one, other = self.same_site.nonzero()
        self._batch = priors.batch_sd**2 / np.maximum(weight[one], weight[other])
        self._test = priors.test_variance(self.points) / weight

    def _spread(self, between_sites: Floats) -> Floats:
        return between_sites.take(self.site, axis=0).take(self.site, axis=1)

    def amplitude(self, scales: Scales) -> Floats:
        return own_amplitude(self.own_correlation, scales.oddness[self.sites])[self.site]

    def covariance(self, scales: Scales, trusted: Bools) -> Floats:
        surfaces, batches, tests = scales.parts
        found: Floats = surfaces * self._surfaces
        if scales.oddness[self.sites].any():
            amplitude = self.amplitude(scales)
            found += surfaces * self.own * (np.outer(amplitude, amplitude) - 1)
        found[self._pairs] += batches * self._batch
        found.flat[:: len(found) + 1] += tests * self._test + _SET_ASIDE_VARIANCE * ~trusted[self.rows]
        return found

    def traces(self, matrix: Floats) -> Floats:
        """The sum of `matrix` times each part of the covariance, in the order of `Scales.parts`."""
        by_batch = matrix[self._pairs] @ self._batch
        return np.array([np.vdot(matrix, self._surfaces), by_batch, matrix.diagonal() @ self._test])

    def squares(self, vector: Floats) -> Floats:
        """The same for `vector` times itself."""
        by_batch = (vector[self._pairs[0]] * vector[self._pairs[1]]) @ self._batch
        return np.array([vector @ self._surfaces @ vector, by_batch, vector**2 @ self._test])


def blocks_of(observed: Observations, priors: Priors, most: int) -> list[Block]:
    """Halve the observations along their widest coordinate until no block has over `most`, or more than one site."""
    places = observed.points.coordinates * priors.per_smooth_length
    places = places[first_of_each(observed.site)][observed.site]  # so that no site is cut in two

    def halved(rows: Ints) -> Iterator[Ints]:
        if len(rows) > most:
            widest = places[rows, places[rows].std(axis=0).argmax()]
            middle = np.median(widest)
            low = widest <= middle if middle < widest.max() else widest < middle
            if low.any():
                yield from (*halved(rows[low]), *halved(rows[~low]))
                return
        yield rows

    return [Block(observed, rows, priors) for rows in halved(np.arange(len(observed)))]


def _inverse(matrix: Floats) -> Floats:
    """Of a covariance. Halving it by Schur's complement takes a third of the time of numpy's general routine."""
    if len(matrix) <= _INVERTED_WHOLE:
        return np.linalg.inv(matrix).astype(float, copy=False)
    first, rest, found = slice(len(matrix) // 2), slice(len(matrix) // 2, None), np.empty_like(matrix)
    of_first = _inverse(matrix[first, first])
    carried = of_first @ matrix[first, rest]
    found[rest, rest] = _inverse(matrix[rest, rest] - matrix[rest, first] @ carried)
    found[first, rest] = -carried @ found[rest, rest]
    found[rest, first] = found[first, rest].T
    found[first, first] = of_first - found[first, rest] @ carried.T
    return found


class Posterior:
    """`basis` has a column for each effect, and `residual` is already less the effects' prior means."""

    def __init__(
        self, blocks: list[Block], basis: Floats, residual: Floats, trusted: Bools, priors: Priors, scales: Scales
    ) -> None:
        checkpoint()
        self.blocks, self.scales = blocks, scales
        self.inverses = [_inverse(block.covariance(scales, trusted)) for block in blocks]
        self.weighted_basis = self._within_blocks(basis)
        self.effect_variances = scales.effects * priors.effect_variances
        self.covariance = _inverse(np.diag(1 / self.effect_variances) + basis.T @ self.weighted_basis)
        self.effects: Floats = self.covariance @ (residual @ self.weighted_basis)
        self.weights = self.solve(residual)

    def solve(self, columns: Floats) -> Floats:
        """The inverse of the observations' whole covariance, times `columns`."""
        explained = self.weighted_basis @ (self.covariance @ (self.weighted_basis.T @ columns))
        return self._within_blocks(columns) - explained

    @cached_property
    def precisions(self) -> list[tuple[Block, Floats, Floats]]:
        """Each block, with its part of that inverse and of `weights`."""
        weighted = (self.weighted_basis[block.rows] for block in self.blocks)
        return [
            (block, inverse - each @ self.covariance @ each.T, self.weights[block.rows])
            for block, inverse, each in zip(self.blocks, self.inverses, weighted, strict=True)
        ]

    def _within_blocks(self, columns: Floats) -> Floats:
        found = np.empty_like(columns)
        for block, inverse in zip(self.blocks, self.inverses, strict=True):
            found[block.rows] = inverse @ columns[block.rows]
        return found
