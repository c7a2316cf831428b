"""How a plant's mixes depart from the curve. Between mixes x and x′, at ages t and t′, the covariance is

    φ(x, t)ᵀ Λ φ(x′, t′)  +  matern(x − x′) · A(t, t′)  +  [one design] · (its own variance + B(t, t′))

for straight-line effects, a smooth surface, and each design's own error. That error has no slope: a new mix takes a
share of the nearest design's, and never more than the whole.
"""

from dataclasses import replace

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.strength.plant.grouping import Tests
from mixstrength.strength.plant.kernel import GAIN_SHAPE, LEARNER, Points, Priors, distances, effects_at_knots, matern
from mixstrength.strength.plant.posterior import Relation, Variances
from mixstrength.strength.plant.sites import Placed, Sites, likeness_at

# Between the knots of a code that has no weights: any level at all, and an early gain of its own.
_UNWEIGHED = 2.0**2 + 0.2**2 * np.outer(GAIN_SHAPE, GAIN_SHAPE)


class Surface:
    """Its entries in z are the cells of `sites`."""

    def __init__(self, tests: Tests, priors: Priors) -> None:
        self.priors, self.sites = priors, Sites(tests, priors)
        sites, site, points = self.sites, self.sites.of_cell, tests.points
        at_sites = replace(points, coordinates=sites.coordinates[sites.of_test])
        self.centre = at_sites.features()[tests.weighed | ~tests.weighed.any()].mean(axis=0)
        self._expected_effects = priors.expected_effects(self.centre)
        at_knots = at_sites.features(self.centre) @ effects_at_knots(self._expected_effects)
        self.expected: Floats = np.vecdot(at_knots, points.knot_weights)  # the prior mean of each test's y

        self.basis = sites.cells.basis(sites.cells.features(self.centre))  # φ: (cells, effects)
        self.membership = np.eye(len(sites.coordinates))[site]  # (cells, sites)
        self._places = sites.cells.coordinates * priors.per_smooth_length
        self._same, ages = site[:, None] == site, np.ix_(sites.knot_of_cell, sites.knot_of_cell)
        self.smooth = self._smooth_correlation(sites.cells) * priors.smooth_by_age[ages]
        self.smooth += self._same * priors.own_by_age[ages]
        self._some_unweighed = not sites.weighed.all()
        self._unweighed = self._same * ~sites.weighed[site] * _UNWEIGHED[ages] if self._some_unweighed else 0.0
        self.lodging_variance = np.zeros(len(points))  # of each test's mix about the site that stands for it
        if (lodging := sites.lodging).any():
            self.lodging_variance[lodging] = self._apart(points.take(lodging), at_sites.take(lodging))

    def prior(self, variances: Variances) -> Floats:
        own = self._same * variances["design"][self.sites.of_cell] + self._unweighed
        prior: Floats = (self.basis * variances["effect"]) @ self.basis.T + variances["surface"] * self.smooth + own
        return prior

    def effects(self, variances: Variances, weights: Floats) -> Floats:
        """The matrix that takes a mix's features to what the effects add at each knot. `weights` are the cells' α."""
        effects = self._expected_effects + variances["effect"] * (weights @ self.basis)
        effects[LEARNER] = max(effects[LEARNER], -1)  # a plant may cancel the learner, but not reverse it
        return effects_at_knots(effects)

    def relate(self, placed: Placed, variances: Variances, weights: Floats, effects: Floats) -> Relation:
        (points, site, likeness), priors, scale = placed, self.priors, variances["surface"]
        knots, knot = points.knot_weights, self.sites.knot_of_cell
        features = points.features(self.centre)
        basis = points.basis(features)
        weighted = basis * variances["effect"]
        own, tied = variances["design"][site], likeness[:, None] * (site[:, None] == self.sites.of_cell)
        smooth = self._smooth_correlation(points)
        parts = [(smooth, priors.smooth_by_age * scale), (tied, priors.own_by_age * scale)]
        by_age = scale * (priors.smooth_by_age + priors.own_by_age)
        variance = np.vecdot(weighted, basis) + np.vecdot(knots @ by_age, knots)
        variance += likeness**2 * own + self._fresh_variance(placed, smooth, variances)
        if self._some_unweighed:
            unweighed = likeness * ~self.sites.weighed[site]
            parts.append((tied * unweighed[:, None], _UNWEIGHED))
            variance += unweighed * np.vecdot(knots @ _UNWEIGHED, knots)

        added = features @ effects + (own * (tied @ weights))[:, None]
        covariance = weighted @ self.basis.T + own[:, None] * tied
        for correlation, by_age in parts:
            with_cells = by_age[knot]  # (cells, knots)
            added += (correlation * weights) @ with_cells
            covariance += correlation * (knots @ with_cells.T)
        return Relation(added, covariance, variance)

    def between(self, placed: Placed, variances: Variances) -> Floats:
        """The prior covariance of mixes with weights: (m, m)."""
        points, site, likeness = placed
        fresh = self._fresh_variance(placed, self._smooth_correlation(points), variances)
        covariance = between(points, self.priors, self.centre, variances["effect"], variances["surface"], fresh)
        covariance += np.outer(likeness * variances["design"][site], likeness) * (site[:, None] == site)
        return covariance

    def _fresh_variance(self, placed: Placed, smooth: Floats, variances: Variances) -> Floats:
        """Of what a mix's own error does not share with its site's. `smooth` is its correlation with each cell.

        Whatever makes one design stray may hold for the untested mixes about it, so there this is wide.
        """
        straying = (variances["design"] - variances.usual["design"])[self.sites.of_cell]
        fresh: Floats = (1 - placed.likeness**2) * (variances.usual["design"] + (smooth**2 * straying).max(axis=1))
        return fresh

    def _smooth_correlation(self, points: Points) -> Floats:
        return matern(distances(points.coordinates * self.priors.per_smooth_length, self._places))

    def _apart(self, one: Points, other: Points) -> Floats:
        """The prior variance of the difference between each pair of mixes."""
        priors = self.priors
        by_effects = np.square(one.basis(one.features(self.centre)) - other.basis(other.features(self.centre)))
        smooth = matern(np.linalg.norm((one.coordinates - other.coordinates) * priors.per_smooth_length, axis=1))
        by_surface = (1 - smooth) * np.vecdot(one.knot_weights @ priors.smooth_by_age, one.knot_weights)
        variance: Floats = by_effects @ priors.effect_variances + 2 * (by_surface + priors.design_sd**2)
        return variance


def between(
    points: Points, priors: Priors, centre: Floats, effect_variances: Floats, scale: Floats | float, own: Floats
) -> Floats:
    """The prior covariance of untested mixes, whose own errors have the variances `own`: (m, m)."""
    basis, knots = points.basis(points.features(centre)), points.knot_weights
    smooth, near = (points.coordinates * per_length for per_length in (priors.per_smooth_length, priors.per_tolerance))
    # In this order and in place, since each term may be tens of megabytes.
    covariance = likeness_at(distances(near, near))
    covariance *= np.outer(np.sqrt(own), np.sqrt(own)) + knots @ (scale * priors.own_by_age) @ knots.T
    covariance += matern(distances(smooth, smooth)) * (knots @ (scale * priors.smooth_by_age) @ knots.T)
    covariance += (basis * effect_variances) @ basis.T
    return covariance
