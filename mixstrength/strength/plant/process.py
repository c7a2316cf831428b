"""A plant that is ready to predict: what it adds to the curve, and how sure that is."""

from functools import cached_property

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import AGE, TEMPERATURE
from mixstrength.concrete.labels import MIX_CODE, Labels, key_of, keys_of
from mixstrength.concrete.mixes import Mixes
from mixstrength.strength.curve import Curve, CurveValues
from mixstrength.strength.plant import surface
from mixstrength.strength.plant.grouping import Tests, days_of, first_of_each, means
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
from mixstrength.strength.plant.shifts import Shift, daily_means
from mixstrength.strength.plant.sites import Placed

_SUSPECT_SDS = 3.5
_BEARING_SHARE = 0.1  # of an answer, that a suspect result would have had if it were believed
_KNOTS = np.arange(len(KNOTS_DAYS))
_ANCHOR_PREFERENCE = np.where(_KNOTS == STANDARD_KNOT, 3.0, 1.0)


class Plant:
    """A plant after its n tests. `design`, `batch`, `day`, `miss`, `miss_sd` and `suspect` have an entry for each."""

    def __init__(self, tests: Tests, priors: Priors) -> None:
        self._fit = fit = Fit(tests, priors)
        self._effects = fit.surface.effects(fit.variances, fit.posterior.weights[: fit.cells])
        self.design, self.batch, self.day, self.departure = tests.design, tests.batch, tests.day, fit.departure
        sizes = fit.steps[0].tolist()
        self.shifts = [Shift(*step) for step in zip(fit.timeline.step_days.tolist(), sizes, strict=True)]

        # ln(result / what the other results give for its design, at that age and on that day), and its usual size.
        self.miss, self._doubt = fit.held_out()
        self.miss_sd = np.sqrt(self._doubt + fit.surface.lodging_variance + fit.scatter(tests.points.knot_weights))
        # The largest of n sound results lies about √(2 ln n) deviations out.
        self.suspect_sds = max(_SUSPECT_SDS, 0.5 + float(np.sqrt(2 * np.log(len(self.miss)))))
        self.suspect: Bools = np.abs(self.miss) > self.suspect_sds * self.miss_sd

    @property
    def scatter(self) -> float:
        """The standard deviation, in ln strength, of one mix's results at 28 days."""
        return float(np.sqrt(self._fit.scatter(np.eye(len(_KNOTS))[STANDARD_KNOT]) + self._fit.variances["week"]))

    @property
    def cusum(self) -> tuple[Floats, Floats]:
        """The days of casting, and the running sum of each day's mean `departure` about the mean of all days."""
        days, daily = daily_means(self.day, self.departure, self.miss_sd)
        return days, np.cumsum(daily - daily.sum() / max(len(daily), 1))

    def level(self, days: Floats) -> Floats:
        """In ln strength at 28 days, over that of the latest day: drift and steps together."""
        days = np.append(days, self._fit.timeline.latest)
        level = self._in_time(days, np.zeros(len(days), bool), np.zeros(len(days))).added[:, STANDARD_KNOT]
        relative: Floats = level[:-1] - level[-1]
        return relative

    def adjust(
        self, curve: Curve, mixes: Mixes, on_curve: CurveValues, batch: Ints | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """What the plant adds to ln strength, the variance of each mix's mean, and that of one result about it.

        For a mix that is of a tested batch, by its labels or by `batch`, the mean is that batch's own.
        """
        fit, points, day = self._fit, Points.of(mixes, on_curve), days_of(mixes.labels, len(mixes))
        sites, knots = fit.surface.sites, points.knot_weights
        placed = sites.place(points, mixes.labels.mix_code)
        batch = self._batches_named(mixes.labels, placed.site) if batch is None else batch
        scatter = fit.scatter(knots) + fit.variances["week"] * (day != day)
        if len(named := (batch >= 0).nonzero()[0]):
            first = fit.first[batch[named]]
            own = sites.at(points.take(named), sites.of_test[first])
            placed.points.coordinates[named], placed.site[named], placed.likeness[named] = (
                own.points.coordinates,
                *own[1:],
            )
            day[named] = fit.timeline.days[fit.timeline.period_of_test[first]]
            scatter[named] = fit.test_variance(knots[named])
        added, with_z, variance = self._relate(placed, day)
        if len(named):
            added[named] += fit.posterior.u[batch[named]] @ BATCH_SHAPES.T
            with_z[named], variance[named] = fit.posterior.with_batches(
                batch[named], knots[named] @ BATCH_SHAPES, with_z[named], variance[named]
            )
        variance -= np.vecdot(with_z @ fit.posterior.reduction, with_z)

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
        placed, gain = fit.surface.sites.place(points, labels.mix_code), points.knot_weights @ GAIN_SHAPE
        with_z = self._relate(placed, np.full(len(points), np.nan)).covariance
        prior = fit.surface.between(placed, variances) + variances["drift"]
        prior += variances["early_drift"] * np.outer(gain, gain)
        return prior - with_z @ fit.posterior.reduction @ with_z.T, fit.scatter(points.knot_weights) + variances["week"]

    def tests_of(self, curve: Curve, mix: Mixes) -> Ints:
        """The tests of one mix's design: that of its code, or else the nearest within batching tolerance."""
        tests, code = self._fit.tests, key_of(mix.labels.of_row(0).get(MIX_CODE))
        first, codes = first_of_each(self.design), tests.mixes.labels.mix_code
        per_tolerance = self._fit.priors.per_tolerance[:WARMTH]
        centres = means(self.design, tests.points.coordinates[:, :WARMTH])
        apart = np.linalg.norm(
            (centres - Points.of(mix, curve.read(mix)).coordinates[:, :WARMTH]) * per_tolerance, axis=1
        )
        apart[~tests.weighed[first]] = np.inf
        if code and codes is not None:
            apart[np.array(list(keys_of(codes[first]))) == code] = -1
        return np.flatnonzero((self.design == apart.argmin()) & (apart.min() <= 1))

    def may_warn(self, labels: Labels) -> bool:
        """Whether any suspect could bear on mixes with these labels."""
        return bool(len(self._suspects_shares[0]) or (labels.batch is not None and self.suspect.any()))

    def suspect_of(self, curve: Curve, mixes: Mixes) -> Ints:
        """For each mix, the suspect test that bears on it, or −1. On a tested batch, only its own does."""
        points, labels = Points.of(mixes, curve.read(mixes)), mixes.labels
        placed = self._fit.surface.sites.place(points, labels.mix_code)
        batch, (suspects, shares) = self._batches_named(labels, placed.site), self._suspects_shares
        bearing = np.full(len(points), -1)
        if len(suspects):
            share = np.abs(self._relate(placed, days_of(labels, len(points))).covariance @ shares)
            bearing = np.where(share.max(axis=1) > _BEARING_SHARE, suspects[share.argmax(axis=1)], -1)
        return np.where(batch < 0, bearing, self._suspect_of_batch[batch])

    def _relate(self, placed: Placed, day: Floats) -> Relation:
        fit = self._fit
        by_mix = fit.surface.relate(placed, fit.variances, fit.posterior.weights[: fit.cells], self._effects)
        dated = day == day
        in_time = self._in_time(
            np.where(dated, day, fit.timeline.latest), dated, placed.points.knot_weights @ GAIN_SHAPE
        )
        covariance = np.hstack([by_mix.covariance, in_time.covariance])
        return Relation(by_mix.added + in_time.added, covariance, by_mix.variance + in_time.variance)

    def _in_time(self, day: Floats, of_week: Bools, gain: Floats) -> Relation:
        fit = self._fit
        return fit.timeline.relate(day, of_week, gain, fit.variances, fit.posterior.weights[fit.cells :])

    def _batches_named(self, labels: Labels, site: Ints) -> Ints:
        """The tested batch that each mix names, or −1. Of several with one name, the latest at its site comes first."""
        if labels.batch is None:
            return np.full(len(site), -1)
        days, named = [None] * len(site) if labels.cast_on is None else labels.cast_on.tolist(), self._named_batches
        keys = zip(keys_of(labels.batch), days, site.tolist(), strict=True)
        return np.array([named.get(key, named.get(key[:2], -1)) for key in keys], np.intp)

    @cached_property
    def _named_batches(self) -> dict[tuple[object, ...], int]:
        """By ticket, day and site; and as those may be left unsaid, without the day or the site."""
        fit = self._fit
        labels, site = fit.tests.mixes.labels.take(fit.first), fit.surface.sites.of_test[fit.first].tolist()
        days = [None] * len(site) if labels.cast_on is None else labels.cast_on.tolist()
        tickets = enumerate(keys_of(() if labels.batch is None else labels.batch))  # in the order of their days
        return {
            key: batch
            for batch, ticket in tickets
            for day in (days[batch], None)
            for key in ((ticket, day, site[batch]), (ticket, day))
            if ticket
        }

    @cached_property
    def _anchors(self) -> Ints:
        """Each site's best tested knot."""
        anchors: Ints = (self._fit.surface.sites.tested * _ANCHOR_PREFERENCE).argmax(axis=1)
        return anchors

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
