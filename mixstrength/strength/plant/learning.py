"""Learn a plant's variances from its own results, all together.

An error is normal up to c standard deviations, and beyond that its density falls only as a power, as Student's t does.
That is a normal error whose variance is widened by λ = max(1, z² / c²). So each round solves the normal problem, moves
each kind's variance toward the likeliest under a log-normal prior (MacKay's update), and widens the errors far out.
"""

from typing import NamedTuple

import numpy as np

from mixstrength.cancellation import about_to_hold
from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.strength.plant import shifts
from mixstrength.strength.plant.grouping import Tests, first_of_each, groups, sums
from mixstrength.strength.plant.kernel import BATCH_SHAPES, GAIN_SHAPE, Priors
from mixstrength.strength.plant.posterior import Observations, Posterior, Variances
from mixstrength.strength.plant.surface import Surface
from mixstrength.strength.plant.timeline import Timeline

CREDIBLE_RATIO = 5.0  # no study lies this far from the curve
BATCH_PARTS = ("batch", "early_batch", "late_batch")  # in the order of `BATCH_SHAPES`
# c², for the kinds with heavy tails.
_CORE_SQUARES = {"effect": 4.0, "design": 4.0, "batch": 3.0, "early_batch": 4.0, "late_batch": 4.0, "test": 4.0}
_ODD_GAIN_SHARE = 0.06  # of what widens a batch's level: an odd batch may be odd in its gain too
_MOST_WIDENING = 2.0  # that counts in full toward a kind's variance
_LEAST_SHARE = 0.04  # of a typical variance: results that agree more closely than this are rounded, or copied
# Each is 2 / the prior variance of a variance's logarithm. A plant's standard deviation may be about twice or half the
# typical one, and a design's about 1.3 times its plant's.
_PLANT_PRIOR_WEIGHT, _DESIGN_PRIOR_WEIGHT = 1.2, 10.0
# Real plants' scatter changes with time, so their past understates their future. Set from Khartoum's and Subang's.
_MARGIN = 1.15
_FIRST_ROUNDS, _LATER_ROUNDS = 5, 2  # before steps are sought; and after they are found, and confirmed


class Evidence(NamedTuple):
    """Of errors of one kind, each with the prior variance v. A process counts as one error, with sums for both."""

    square: Floats  # posterior mean² / v
    pinned: Floats  # 1 − posterior variance / v


class Fit:
    """z holds the entries of `surface`, and then those of `timeline`. A batch cured in two ways counts as two."""

    def __init__(self, tests: Tests, priors: Priors) -> None:
        self.tests, self.priors, self.surface = tests, priors, Surface(tests, priors)
        self.batch = groups(tests.batch, self.surface.sites.of_test)
        self.first = first_of_each(self.batch)
        self._site_of_batch = self.surface.sites.of_test[self.first]
        self.unevenness = np.ones(len(self.surface.sites.design))  # a factor on the variance of each site's batches
        self.cells = len(self.surface.basis)
        self._y = tests.y - self.surface.expected
        self._typical = self._typical_variances()
        self.variances = Variances(self._typical, self._first_widening())
        self._lay_out(np.empty(0))
        self._learn(_FIRST_ROUNDS)

        if len(step_days := shifts.turning_days(tests.day, self.batch, self.departure, np.sqrt(self.scatter_of_tests))):
            self._lay_out(step_days)
            self._learn(_LATER_ROUNDS)
            self._lay_out(step_days[shifts.confirmed(*self.steps)])
        self._learn(_LATER_ROUNDS)

    @property
    def departure(self) -> Floats:
        """Of each result from what its design would give, had the level never moved.

        What parts two all but equal designs is counted in, since a step may have come as one replaced the other.
        """
        own = self.variances["design"] * (self.posterior.weights[: self.cells] @ self.surface.membership)
        twins = self.surface.sites.twins
        of_sites = own - twins @ own / twins.sum(axis=1)
        level = self.posterior.z[self.cells + self.timeline.period_of_test]
        departure: Floats = self.posterior.miss + level + of_sites[self.surface.sites.of_test]
        return departure

    def held_out(self) -> tuple[Floats, Floats]:
        """Each result less what the others give for its design, and the variance of that.

        A result has the share h = (variance of its fit) / (variance of its errors) in its own fit, and 1 − h undoes it.
        """
        own_errors = np.vecdot(self._observed.u_loadings**2, self._of_batches[self.batch]) + self._of_tests
        doubt = self.posterior.fitted_variances().clip(0)
        of_others = np.maximum(1 - doubt / own_errors, 1e-6)
        return self.posterior.miss / of_others, doubt / of_others

    @property
    def steps(self) -> tuple[Floats, Floats]:
        """The posterior mean and covariance of each step's size."""
        prior, later = self.variances["step"], slice(self.cells, None)
        with_z = prior * self.timeline.before_steps
        reduced = with_z.T @ self.posterior.reduction[later, later] @ with_z
        return -self.posterior.weights[later] @ with_z, prior * np.eye(len(reduced)) - reduced

    def scatter(self, knot_weights: Floats, unevenness: Floats | float) -> Floats:
        """The variance of a sound result at these ages about its design's level: a new batch, and a new test."""
        level, early, late = (self.variances.usual[kind] for kind in BATCH_PARTS)
        of_batch = unevenness * level + np.square(knot_weights @ BATCH_SHAPES[:, 1:]) @ [early, late]
        scatter: Floats = of_batch + self.test_variance(knot_weights)
        return scatter

    @property
    def scatter_of_tests(self) -> Floats:
        return self.scatter(self.tests.points.knot_weights, self.unevenness[self.surface.sites.of_test])

    def test_variance(self, knot_weights: Floats) -> Floats:
        return self.variances.usual["test"] * self.priors.test_variance_at(knot_weights)

    def _lay_out(self, step_days: Floats) -> None:
        self.timeline = Timeline(self.tests.day, step_days, self.priors)
        sites, knots = self.surface.sites, self.tests.points.knot_weights
        used, level = knots.any(axis=0), self.cells + self.timeline.period_of_test[self.first]
        cells = sites.cell_at_knots[:, used][self._site_of_batch]
        entries = np.column_stack([cells, level, level + len(self.timeline.days)])
        loadings = np.column_stack([knots[:, used], np.ones(len(knots)), knots @ GAIN_SHAPE])
        self._observed = Observations(self._y, self.batch, entries, loadings, knots @ BATCH_SHAPES)
        about_to_hold(6 * (self.cells + 2 * len(self.timeline.days)) ** 2)
        self._solve()

    def _typical_variances(self) -> dict[str, Floats]:
        """Those of the surface and the tests are factors on the priors' own."""
        priors = self.priors
        sds = {"surface": 1.0, "test": 1.0, "design": priors.design_sd, "step": priors.step_sd}
        sds |= dict(zip(BATCH_PARTS, (priors.batch_sd, priors.early_batch_sd, priors.late_batch_sd), strict=True))
        in_time = {"drift": priors.drift_sd, "early_drift": priors.early_drift_sd, "week": priors.week_sd}
        sds |= {kind: sd * (not np.isnan(self.tests.day).all()) for kind, sd in in_time.items()}
        return {kind: np.array(sd**2) for kind, sd in sds.items()} | {"effect": priors.effect_variances}

    def _first_widening(self) -> dict[str, Floats]:
        """Heavy tails leave several ways to explain a far-off result. A median polish starts from the plainest.

        What a design's results share is the design's, what a batch's share is the batch's, and the rest is a test's.
        """
        site, everyone = self.surface.sites.of_test, np.zeros(len(self._y), np.intp)
        left = self._y - _medians(everyone, self._y, with_zero=True)[0]
        slips = left * (left > np.log(CREDIBLE_RATIO))  # as of a decimal point: these are the tests' own
        of_design = _medians(site, left := left - slips, with_zero=True)
        of_batch = _medians(self.batch, left := left - of_design[site], with_zero=False)
        errors = {"effect": 0 * self._typical["effect"], "design": of_design, "batch": of_batch}
        left -= of_batch[self.batch]
        for kind, loading in zip(BATCH_PARTS[1:], (self.tests.points.knot_weights @ BATCH_SHAPES).T[1:], strict=True):
            shows = loading > 0.5
            errors[kind] = np.zeros(len(of_batch))
            showing, group = np.unique(self.batch[shows], return_inverse=True)
            errors[kind][showing] = _medians(group, left[shows] / loading[shows], with_zero=False)
            left -= shows * loading * errors[kind][self.batch]
        errors["test"] = (left + slips) / np.sqrt(self.priors.test_variance(self.tests.points))
        return {kind: _widening(kind, error**2 / self._typical[kind]) for kind, error in errors.items()}

    def _learn(self, rounds: int) -> None:
        for _ in range(rounds):
            now, usual, widening = self.variances, dict(self.variances.usual), {}
            for kind, (square, pinned) in self._evidence().items():
                explained, typical = _MARGIN * _counted(kind, now.widening.get(kind, 1.0)) * square, self._typical[kind]
                if kind != "effect" and typical:  # the effects' spreads were fitted to many studies
                    factor = _likelier(usual[kind] / typical, explained.sum(), pinned.sum(), _PLANT_PRIOR_WEIGHT)
                    usual[kind] = typical * np.maximum(factor, _LEAST_SHARE)
                growth = usual[kind] / now.usual[kind] if kind in _CORE_SQUARES else 1.0
                if kind == "batch":
                    by_site = sums(self._site_of_batch, explained / growth), sums(self._site_of_batch, pinned)
                    before, likelier = self.unevenness, _likelier(self.unevenness, *by_site, _DESIGN_PRIOR_WEIGHT)
                    self.unevenness = np.maximum(likelier, 1)  # a tidy run is too often luck to narrow an interval
                    growth = growth * (self.unevenness / before)[self._site_of_batch]
                if kind in _CORE_SQUARES:
                    widening[kind] = _widening(kind, now.widening[kind] * (square + 1 - pinned) / growth)
            self.variances = Variances(usual, widening)
            self._solve()

    def _solve(self) -> None:
        variances, cells = self.variances, self.cells
        vars(self).pop("posterior", None)  # the last one's matrices must not stand beside the next one's
        prior = np.zeros((cells + 2 * len(self.timeline.days),) * 2)
        prior[:cells, :cells], prior[cells:, cells:] = self.surface.prior(variances), self.timeline.prior(variances)
        self._of_batches = np.column_stack([variances[kind] for kind in BATCH_PARTS])
        self._of_batches[:, 0] *= self.unevenness[self._site_of_batch]
        self._of_batches[:, 0] += self.surface.lodging_variance[self.first]
        self._of_batches[:, 1] += _ODD_GAIN_SHARE * (variances["batch"] - variances.usual["batch"])
        self._of_tests = variances["test"] * self.priors.test_variance(self.tests.points)
        self.posterior = Posterior(self._observed, prior, self._of_batches, self._of_tests)

    def _evidence(self) -> dict[str, Evidence]:
        posterior, variances, surface = self.posterior, self.variances, self.surface
        of_cells, of_time = slice(self.cells), slice(self.cells, None)

        def of_process(kind: str, covariance: Floats, entries: slice) -> Evidence:
            weights, reduction = posterior.weights[entries], posterior.reduction[entries, entries]
            return Evidence(
                variances[kind] * (weights @ covariance @ weights), variances[kind] * np.sum(reduction * covariance)
            )

        def of_columns(kind: str, columns: Floats) -> Evidence:
            pinned = (columns * (posterior.reduction[of_cells, of_cells] @ columns)).sum(axis=0)
            return Evidence(variances[kind] * (posterior.weights[of_cells] @ columns) ** 2, variances[kind] * pinned)

        def of_errors(errors: tuple[Floats, Floats], prior: Floats, share: Floats | float = 1.0) -> Evidence:
            return Evidence(share * errors[0] ** 2 / prior, share * (1 - errors[1] / prior))

        evidence = {kind: of_process(kind, part, of_time) for kind, part in self.timeline.parts.items()}
        for part, (kind, prior) in enumerate(zip(BATCH_PARTS, self._of_batches.T, strict=True)):
            own = variances[kind] * (1 if part else self.unevenness[self._site_of_batch])
            evidence[kind] = of_errors(posterior.batch_errors(part), prior, own / prior)
        return evidence | {
            "surface": of_process("surface", surface.smooth, of_cells),
            "effect": of_columns("effect", surface.basis),
            "design": of_columns("design", surface.membership),
            "test": of_errors(posterior.test_errors(), self._of_tests),
        }


def _likelier(factor: Floats, explained: Floats, pinned: Floats, prior_weight: float) -> Floats:
    """A step toward the likeliest factor on a variance, at which explained − pinned = prior weight · ln factor."""
    below, above = np.maximum(-np.log(factor), 0), np.maximum(np.log(factor), 0)
    likelier: Floats = factor * (explained + prior_weight * (1 + below)) / (pinned + prior_weight * (1 + above))
    return likelier


def _counted(kind: str, widening: Floats | float) -> Floats:
    """The part of an error's widening that counts as scatter. A result far from its own batch's others is none."""
    counted = np.minimum(widening, _MOST_WIDENING)
    return counted * counted / widening if kind in (*BATCH_PARTS[1:], "test") else counted


def _widening(kind: str, z_squared: Floats) -> Floats:
    return np.maximum(z_squared / _CORE_SQUARES[kind], 1)


def _medians(group: Ints, values: Floats, *, with_zero: bool) -> Floats:
    """Of two in the middle, the one nearer to 0. `with_zero` gives "no error" a vote, so that one value cannot win."""
    if with_zero:
        each = np.arange(group.max() + 1)
        group, values = np.append(group, each), np.append(values, np.zeros(len(each)))
    ordered, count = values[np.lexsort((values, group))], np.bincount(group)
    start = count.cumsum() - count
    low, high = ordered[start + (count - 1) // 2], ordered[start + count // 2]
    medians: Floats = np.where(np.abs(low) < np.abs(high), low, high)
    return medians
