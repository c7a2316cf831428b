"""The algebra of conditioning, for given variances. Its cost grows only linearly with the results.

    y = Z z + L u + ε

z ~ N(0, K) is what batches share: the values of the surface and of the level. u is each batch's own error, in three
parts, and ε each test's. With P the inverse covariance of L u + ε, which has a small block for each batch, and
H = Zᵀ P Z, anything whose covariance with z is k has the posterior mean kᵀ α, and loses kᵀ R k of its variance:

    α = (I + H K)⁻¹ Zᵀ P y        R = (I + H K)⁻¹ H
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.strength.plant.grouping import sums


@dataclass(frozen=True)
class Variances:
    """The usual variance of each kind of error; and for kinds with heavy tails, a factor on it for each error."""

    usual: dict[str, Floats]
    widening: dict[str, Floats]

    def __getitem__(self, kind: str) -> Floats:
        return self._widened[kind]

    @cached_property
    def _widened(self) -> dict[str, Floats]:
        return self.usual | {kind: self.usual[kind] * factor for kind, factor in self.widening.items()}


class Relation(NamedTuple):
    """Of r mixes to one or all of the terms in z."""

    added: Floats  # the posterior mean at each knot in age: (r, knots)
    covariance: Floats  # k, at each mix's own age: (r, entries)
    variance: Floats  # before any test: (r,)


@dataclass(frozen=True)
class Observations:
    """n results of b batches. A batch's results all draw on the same j entries of z, so Z is kept as those alone."""

    y: Floats  # (n,)
    batch: Ints  # (n,)
    entries: Ints  # (b, j)
    z_loadings: Floats  # (n, j)
    u_loadings: Floats  # (n, 3)


class Posterior:
    def __init__(self, observed: Observations, prior: Floats, batch_variances: Floats, test_variances: Floats) -> None:
        """`prior` is K, (m, m). The other variances are u's, (b, 3), and ε's, (n,)."""
        checkpoint()
        self.observed, self.prior, size = observed, prior, len(prior)
        batch, u_loadings = observed.batch, observed.u_loadings
        self._entries = entries = observed.entries[batch]

        # Were z known, a batch's u would have this covariance, and the mean gain · (y − Z z).
        weighted, z_and_y = u_loadings / test_variances[:, None], np.column_stack([observed.z_loadings, observed.y])
        precision = sums(batch, weighted[:, :, None] * u_loadings[:, None]) + np.eye(3) / batch_variances[:, None]
        self.u_covariance: Floats = np.linalg.inv(precision).astype(float, copy=False)
        gained = self.u_covariance @ np.stack([sums(batch, part[:, None] * z_and_y) for part in weighted.T], axis=1)
        self.gained_z = gained[..., :-1]  # (b, 3, j)
        left = z_and_y - np.einsum("np,npj->nj", u_loadings, gained[batch])
        self._left_z = left[:, :-1]
        del weighted, z_and_y, precision  # a long record's memory peaks in the lines below

        information, columns = np.zeros(size * (size + 1)), np.column_stack([entries, np.full(len(batch), size)])
        for row, loading in zip(entries.T, observed.z_loadings.T / test_variances, strict=True):  # Zᵀ P [Z y]
            places = row[:, None] * (size + 1) + columns
            information += np.bincount(places.ravel(), (loading[:, None] * left).ravel(), len(information))
        h_and_score = information.reshape(size, size + 1)
        system = h_and_score[:, :-1] @ prior
        system[np.diag_indices(size)] += 1  # I + H K
        del columns, places
        solved = np.linalg.solve(system, h_and_score).astype(float, copy=False)
        del system, information, h_and_score
        self.reduction, self.weights = np.ascontiguousarray(solved[:, :-1]), solved[:, -1].copy()  # R and α

        self.z = prior @ self.weights
        self.miss: Floats = observed.y - np.vecdot(observed.z_loadings, self.z[entries])  # y − Z z
        self.u: Floats = gained[..., -1] - np.vecdot(self.gained_z, self.z[observed.entries][:, None])

    def batch_errors(self, part: int) -> tuple[Floats, Floats]:
        """The posterior mean and variance of one part of each batch's u."""
        through_z = self._variances(self.observed.entries, self.gained_z[:, part])
        return self.u[:, part], self.u_covariance[:, part, part] + through_z

    def test_errors(self) -> tuple[Floats, Floats]:
        """The same of each ε."""
        batch, loadings = self.observed.batch, self.observed.u_loadings
        through_u = np.vecdot(np.einsum("np,npq->nq", loadings, self.u_covariance[batch]), loadings)
        return self.miss - np.vecdot(loadings, self.u[batch]), through_u + self._variances(self._entries, self._left_z)

    def fitted_variances(self) -> Floats:
        """Of each Z z."""
        return self._variances(self._entries, self.observed.z_loadings)

    def with_batches(self, batch: Ints, loadings: Floats, k: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """The k and the prior variance of r means, once each has these `loadings` (r, 3) on a tested batch's u."""
        gained = self.spread(batch, np.einsum("rp,rpj->rj", loadings, self.gained_z[batch]))
        carried = gained @ self.prior
        through_u = np.einsum("rp,rpq,rq->r", loadings, self.u_covariance[batch], loadings)
        return k - carried, variance + np.vecdot(gained, carried - 2 * k) + through_u

    def spread(self, batch: Ints, loadings: Floats) -> Floats:
        """Loadings (r, j) on these batches' entries, written out over the whole of z: (r, m)."""
        whole = np.zeros((len(batch), len(self.prior)))
        np.add.at(whole, (np.arange(len(batch))[:, None], self.observed.entries[batch]), loadings)
        return whole

    @cached_property
    def z_covariance(self) -> Floats:
        covariance: Floats = self.prior - self.prior @ self.reduction @ self.prior
        return covariance

    def _variances(self, entries: Ints, loadings: Floats) -> Floats:
        """Of the sums of `loadings` times these `entries` of z, both (r, j)."""
        variances = np.zeros(len(entries))
        for row, loading in zip(entries.T, loadings.T, strict=True):
            variances += loading * np.vecdot(self.z_covariance.take(row[:, None] * len(self.z) + entries), loadings)
        return variances
