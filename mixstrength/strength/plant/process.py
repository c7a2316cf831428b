"""A plant that is ready to predict: what it adds to the curve, and how sure that is."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import AGE, TEMPERATURE
from mixstrength.concrete.labels import Labels, keys_of
from mixstrength.concrete.mixes import Mixes
from mixstrength.strength.curve import Curve, CurveValues
from mixstrength.strength.plant import surface
from mixstrength.strength.plant.grouping import Tests, days_of
from mixstrength.strength.plant.kernel import (
    BATCH_SHAPES,
    GAIN_SHAPE,
    KNOTS_DAYS,
    STANDARD_KNOT,
    WARMTH,
    Points,
    Priors,
)
from mixstrength.strength.plant.learning import Fit
from mixstrength.strength.plant.posterior import Relation
from mixstrength.strength.plant.shifts import LevelShift, daily_means, own_steps
from mixstrength.strength.plant.sites import SAME_RECIPE, Placed, likeness_at

_SUSPECT_SDS = 3.5
_BEARING_SHARE = 0.1  # of an answer, that a suspect result would have had if it were believed
_KNOTS = np.arange(len(KNOTS_DAYS))
_LEVEL_AND_GAIN = np.column_stack([np.ones(len(_KNOTS)), GAIN_SHAPE])
_ANCHOR_PREFERENCE = np.where(_KNOTS == STANDARD_KNOT, 3.0, 1.0)


class Plant:
    """A plant after its n tests. `design`, `batch`, `day`, `miss`, `miss_sd` and `suspect` have an entry for each."""

    def __init__(self, tests: Tests, priors: Priors) -> None:
        self._fit = fit = Fit(tests, priors)
        self._sites = fit.surface.sites
        self._anchors = (self._sites.tested * _ANCHOR_PREFERENCE).argmax(axis=1)  # each site's best tested knot
        self._effects = fit.surface.effects(fit.variances, fit.posterior.weights[: fit.cells])
        self._at_latest = self._in_time(np.array([np.nan]))
        self.design, self.batch, self.day = tests.design, tests.batch, tests.day
        sizes = fit.steps[0].tolist()
        self.shifts = [LevelShift(*step) for step in zip(fit.timeline.step_days.tolist(), sizes, strict=True)]

        # ln(result / what the other results give for its design, at that age and on that day), and its usual size.
        self.miss, self._doubt = fit.held_out()
        self.miss_sd = np.sqrt(self._doubt + fit.surface.lodging_variance + fit.scatter_of_tests)
        self._own_steps = own_steps(self._sites.of_test, self.day, fit.batch, self.miss, self.miss_sd)
        # The largest of n sound results lies about √(2 ln n) deviations out.
        self.suspect_sds = max(_SUSPECT_SDS, 0.5 + float(np.sqrt(2 * np.log(len(self.miss)))))
        self.suspect: Bools = np.abs(self.miss) > self.suspect_sds * self.miss_sd

    @property
    def scatter(self) -> float:
        """The standard deviation, in ln strength, of one mix's results at 28 days."""
        return float(np.sqrt(self._fit.scatter(np.eye(len(_KNOTS))[STANDARD_KNOT], 1.0) + self._fit.variances["week"]))

    @property
    def cusum(self) -> tuple[Floats, Floats]:
        """The days of casting, and the running sum of each day's mean departure, about the mean of all days."""
        days, daily = daily_means(self.day, self._fit.departure, self.miss_sd)
        return days, np.cumsum(daily - daily.sum() / max(len(daily), 1))

    def level(self, days: Floats) -> Floats:
        """In ln strength at 28 days, over that of the latest day: drift and steps together."""
        relative: Floats = (self._in_time(days, with_week=False).added - self._at_latest.added)[:, STANDARD_KNOT]
        return relative

    def adjust(
        self, curve: Curve, mixes: Mixes, on_curve: CurveValues, batch: Ints | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """What the plant adds to ln strength, the variance of each mix's mean, and that of one result about it.

        For a mix that is of a tested batch, by its labels or by `batch`, the mean is that batch's own.
        """
        fit, points, day = self._fit, Points.of(mixes, on_curve), days_of(mixes.labels, len(mixes))
        design, knots = self._designs_named(mixes.labels, len(mixes)), points.knot_weights
        batch = self._batches_named(points, mixes.labels) if batch is None else batch
        if len(named := (batch >= 0).nonzero()[0]):  # these stand where their batches' errors were measured from
            first = fit.first[batch[named]]
            site = self._sites.of_test[first]
            points.coordinates[named, :WARMTH] = self._sites.coordinates[site, :WARMTH]
            design[named], day[named] = self._sites.design[site], fit.timeline.days[fit.timeline.period_of_test[first]]
        placed = self._sites.place(points, design)
        scatter = self._scatter(placed) + fit.variances["week"] * (day != day)
        if len(named):
            scatter[named] = fit.test_variance(knots[named])
        added, variance = (
            self._on_days(placed, day, batch) if np.count_nonzero(day == day) or len(named) else self._now(placed)
        )
        if self._own_steps.any():  # a tested batch's own error has taken such a step in already
            began, size, doubt = self._own_steps[placed.site].T
            share = placed.likeness * (batch < 0) * ~(day < began)
            added, variance = added + (share * size)[:, None], variance + share**2 * doubt

        anchor = self._anchors[placed.site]
        if curve.law and np.count_nonzero(on_curve.equivalent_age_days != KNOTS_DAYS[anchor]):
            shift = _never_falling(added, curve.ln_law_at(mixes, KNOTS_DAYS).T, anchor, on_curve)
        else:
            shift = np.vecdot(added, knots)
        return shift, np.maximum(variance, 1e-8), scatter

    def forecast(self, curve: Curve, rows: Ints, age_days: Floats, curing_c: Floats) -> tuple[Floats, Floats]:
        """The ln median, on cylinders, and the variance of one more result from the batch of each of these tests."""
        tests = self._fit.tests
        mixes = tests.mixes.take(rows).replace(**{AGE: age_days, TEMPERATURE: curing_c})
        on_curve = curve.read(mixes)
        shift, mean_variance, test_variance = self.adjust(curve, mixes, on_curve, self._fit.batch[rows])
        return on_curve.ln_strength + tests.offset[rows] + shift, mean_variance + test_variance

    def covariance(self, points: Points, labels: Labels) -> tuple[Floats, Floats]:
        """Between the means of these mixes at the latest level, (m, m); and the variance of a new result of each."""
        fit, variances = self._fit, self._fit.variances
        placed, gain = self._place(points, labels), points.knot_weights @ GAIN_SHAPE
        with_z = self._relate(placed, np.full(len(points), np.nan)).covariance
        prior = fit.surface.between(placed, variances) + variances["drift"]
        prior += variances["early_drift"] * np.outer(gain, gain)
        return prior - with_z @ fit.posterior.reduction @ with_z.T, self._scatter(placed) + variances["week"]

    def tests_of(self, curve: Curve, mix: Mixes) -> Ints:
        """The tests of one mix's design: that of its code, or else the nearest within batching tolerance."""
        placed = self._place(Points.of(mix, curve.read(mix)), mix.labels)
        within = placed.likeness >= likeness_at(np.ones(1))
        return np.flatnonzero((self.design == self._sites.design[placed.site]) & within)

    def may_warn(self, labels: Labels) -> bool:
        """Whether any suspect could bear on mixes with these labels."""
        return bool(len(self._suspects_shares[0]) or (labels.batch is not None and self.suspect.any()))

    def suspect_of(self, curve: Curve, mixes: Mixes) -> Ints:
        """For each mix, the suspect test that bears on it, or −1. On a tested batch, only its own does."""
        points, labels = Points.of(mixes, curve.read(mixes)), mixes.labels
        batch, (suspects, shares) = self._batches_named(points, labels), self._suspects_shares
        bearing = np.full(len(points), -1)
        if len(suspects):
            share = np.abs(self._relate(self._place(points, labels), days_of(labels, len(points))).covariance @ shares)
            bearing = np.where(share.max(axis=1) > _BEARING_SHARE, suspects[share.argmax(axis=1)], -1)
        return np.where(batch < 0, bearing, self._suspect_of_batch[batch])

    def _on_days(self, placed: Placed, day: Floats, batch: Ints) -> tuple[Floats, Floats]:
        """The posterior mean at each knot, and the variance at each mix's own age."""
        posterior, named = self._fit.posterior, batch >= 0
        added, with_z, variance = self._relate(placed, day)
        loadings = placed.points.knot_weights[named] @ BATCH_SHAPES
        added[named] += posterior.u[batch[named]] @ BATCH_SHAPES.T
        with_z[named], variance[named] = posterior.with_batches(batch[named], loadings, with_z[named], variance[named])
        return added, variance - np.vecdot(with_z @ posterior.reduction, with_z)

    def _now(self, placed: Placed) -> tuple[Floats, Floats]:
        """The same for new batches with no date. That is most requests, and they need only two entries for time."""
        added, with_cells, variance = self._by_mix(placed)
        gain = placed.points.knot_weights @ _LEVEL_AND_GAIN
        with_z = np.concatenate([with_cells, gain], axis=1)
        variance += self._at_latest.variance + self._fit.variances["early_drift"] * gain[:, 1] ** 2
        return added + self._at_latest.added, variance - np.vecdot(with_z @ self._reduction_now, with_z)

    @cached_property
    def _reduction_now(self) -> Floats:
        cells, in_time = self._fit.cells, self._at_latest.covariance.reshape(2, -1)
        to_z = np.zeros((cells + 2, cells + in_time.size))
        to_z[:cells, :cells], to_z[cells:, cells:] = np.eye(cells), (np.eye(2)[:, :, None] * in_time).reshape(2, -1)
        reduction: Floats = to_z @ self._fit.posterior.reduction @ to_z.T
        return reduction

    def _relate(self, placed: Placed, day: Floats) -> Relation:
        """A mix with no `day` is at the latest level, and leaves the week's part to its scatter."""
        by_mix, in_time = self._by_mix(placed), self._in_time(day)
        gain = placed.points.knot_weights @ GAIN_SHAPE
        with_z = np.hstack([by_mix.covariance, in_time.covariance])
        with_z[:, -len(self._fit.timeline.days) :] *= gain[:, None]
        variance = by_mix.variance + in_time.variance + self._fit.variances["early_drift"] * gain**2
        return Relation(by_mix.added + in_time.added, with_z, variance)

    def _scatter(self, placed: Placed) -> Floats:
        return self._fit.scatter(placed.points.knot_weights, self._fit.unevenness[placed.site] ** placed.likeness)

    def _by_mix(self, placed: Placed) -> Relation:
        fit = self._fit
        return fit.surface.relate(placed, fit.variances, fit.posterior.weights[: fit.cells], self._effects)

    def _in_time(self, day: Floats, *, with_week: bool = True) -> Relation:
        fit = self._fit
        return fit.timeline.relate(day, fit.variances, fit.posterior.weights[fit.cells :], with_week=with_week)

    def _place(self, points: Points, labels: Labels) -> Placed:
        return self._sites.place(points, self._designs_named(labels, len(points)))

    def _designs_named(self, labels: Labels, count: int) -> Ints:
        if labels.mix_code is None:
            return np.full(count, -1)
        return np.array([self._fit.tests.design_of_code.get(key, -1) for key in keys_of(labels.mix_code)], np.intp)

    def _batches_named(self, points: Points, labels: Labels) -> Ints:
        """The tested batch of its recipe that each mix names, or −1. Of several, the latest at its site comes first."""
        if labels.batch is None:
            return np.full(len(points), -1)
        keys, named = _batch_keys(labels, self._place(points, labels).site), self._named_batches
        batch = np.array([named.get(key, named.get(key[:2], -1)) for key in keys], np.intp)
        apart = (
            points.coordinates - self._fit.tests.points.coordinates[self._fit.first[batch]]
        ) * self._fit.priors.per_tolerance
        return np.where(np.linalg.norm(apart[:, :WARMTH], axis=1) <= SAME_RECIPE, batch, -1)

    @cached_property
    def _named_batches(self) -> dict[tuple[object, ...], int]:
        """By ticket, day and site; and as those may be left unsaid, without the day or the site."""
        first = self._fit.first  # in the order of their days
        keys = _batch_keys(self._fit.tests.mixes.labels.take(first), self._sites.of_test[first])
        return {
            key: batch
            for batch, (ticket, day, site) in enumerate(keys)
            for key in ((ticket, day, site), (ticket, day), (ticket, None, site), (ticket, None))
            if ticket
        }

    @cached_property
    def _suspect_of_batch(self) -> Ints:
        of_batch = np.full(len(self._fit.first), -1)
        of_batch[self._fit.batch[self.suspect]] = np.flatnonzero(self.suspect)
        return of_batch

    @cached_property
    def _suspects_shares(self) -> tuple[Ints, Floats]:
        """The suspects that could sway an answer, and what takes its covariance with z to their shares in it."""
        fit, posterior = self._fit, self._fit.posterior
        rows = np.flatnonzero(self.suspect & (self._doubt > _BEARING_SHARE * self.miss_sd**2))
        loadings = posterior.spread(fit.batch[rows], posterior.observed.z_loadings[rows]).T
        return rows, (loadings - posterior.reduction @ (posterior.prior @ loadings)) / self.miss_sd[rows] ** 2


def untested_covariance(points: Points, priors: Priors) -> tuple[Floats, Floats]:
    """As `Plant.covariance`, before any test."""
    centre, own = points.features().mean(axis=0), np.full(len(points), priors.design_sd**2)
    covariance = surface.between(points, priors, centre, priors.effect_variances, 1.0, own)
    return covariance, priors.batch_sd**2 + priors.test_variance(points)


def _batch_keys(labels: Labels, site: Ints) -> Iterator[tuple[str, object, int]]:
    days = [None] * len(site) if labels.cast_on is None else labels.cast_on.tolist()
    return zip(keys_of(() if labels.batch is None else labels.batch), days, site.tolist(), strict=False)


def _never_falling(added: Floats, law: Floats, anchor: Ints, on_curve: CurveValues) -> Floats:
    """What the plant adds at each mix's own age, once strength is kept from falling on either side of `anchor`.

    Between knots it moves in step with the law, so that the sum cannot turn there either.
    """
    total = law + added
    is_later = _KNOTS - anchor[:, None]
    later = np.maximum.accumulate(np.where(is_later >= 0, total, -np.inf), axis=1)
    earlier = np.minimum.accumulate(np.where(is_later <= 0, total, np.inf)[:, ::-1], axis=1)[:, ::-1]
    total = np.where(is_later >= 0, later, earlier) - law
    rows = np.arange(len(total))
    knot = KNOTS_DAYS[1:-1].searchsorted(on_curve.equivalent_age_days, "right")
    rise = np.maximum(law[rows, knot + 1] - law[rows, knot], 1e-12)
    share = ((on_curve.ln_law - law[rows, knot]) / rise).clip(0, 1)
    shift: Floats = total[rows, knot] * (1 - share) + total[rows, knot + 1] * share
    return shift
