"""Learn a plant's variances from its own results, all together.

Each kind of error is normal up to `_CORE_SDS`, and beyond that its density falls only as a power, as Student's t does.
Such an error is a normal one whose variance is widened to (error / `_CORE_SDS`)². So each round solves the normal
problem, takes a step of MacKay's toward the likeliest scale of each kind, and widens the errors that lie far out.
"""

import numpy as np

from mixstrength.cancellation import about_to_hold
from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.strength.plant import shifts
from mixstrength.strength.plant.grouping import Tests, first_of_each, groups
from mixstrength.strength.plant.kernel import BATCH_SHAPES, GAIN_SHAPE, Priors
from mixstrength.strength.plant.posterior import Observed, Posterior, Variances
from mixstrength.strength.plant.surface import Surface
from mixstrength.strength.plant.timeline import Timeline

CREDIBLE_RATIO = 5.0  # no study lies this far from the curve
BATCH_PARTS = ("batch", "early_batch", "late_batch")  # in the order of `BATCH_SHAPES`
_CORE_SDS = 2.2
_PRIOR_COUNT = 4.0  # how many errors the prior of each scale counts for
_FIRST_ROUNDS, _LATER_ROUNDS = 5, 2  # before steps are sought; and after they are found, and confirmed

# For errors of one kind, each with the prior variance v: mean² / v, and how far the data pin it down, 1 − variance / v.
Evidence = tuple[Floats, Floats]


class Fit:
    """z holds the entries of `surface`, and then those of `timeline`. A batch cured in two ways counts as two."""

    def __init__(self, tests: Tests, priors: Priors) -> None:
        self.tests, self.priors, self.surface = tests, priors, Surface(tests, priors)
        self.batch = groups(tests.batch, self.surface.sites.of_test)
        self.first = first_of_each(self.batch)
        self.cells = len(self.surface.basis)
        self._y = tests.y - self.surface.expected
        self._typical = self._typical_variances()
        self.variances = Variances(self._typical, self._first_widening())
        self._lay_out(np.empty(0))
        self._learn(_FIRST_ROUNDS)

        days, daily = shifts.daily_means(tests.day, self.departure, np.sqrt(self.scatter(tests.points.knot_weights)))
        if len(step_days := days[shifts.turns(daily)]):
            self._lay_out(step_days)
            self._learn(_LATER_ROUNDS)
            self._lay_out(step_days[shifts.confirmed(*self.steps)])
        self._learn(_LATER_ROUNDS)

    @property
    def departure(self) -> Floats:
        """Of each result from what its design would give, had the level never moved."""
        departure: Floats = self.posterior.miss + self.posterior.z[self.cells + self.timeline.period_of_test]
        return departure

    @property
    def steps(self) -> tuple[Floats, Floats]:
        """The posterior mean and covariance of each step's size."""
        prior, later = self.variances["step"], slice(self.cells, None)
        with_z = prior * self.timeline.before_steps
        reduced = with_z.T @ self.posterior.reduction[later, later] @ with_z
        return -self.posterior.weights[later] @ with_z, prior * np.eye(len(reduced)) - reduced

    def scatter(self, knot_weights: Floats) -> Floats:
        """The variance of a sound result at these ages about its design's level: a new batch, and a new test."""
        of_batch = np.square(knot_weights @ BATCH_SHAPES) @ [self.variances.usual[name] for name in BATCH_PARTS]
        scatter: Floats = of_batch + self.test_variance(knot_weights)
        return scatter

    def test_variance(self, knot_weights: Floats) -> Floats:
        return self.variances.usual["test"] * self.priors.test_variance_at(knot_weights)

    def _lay_out(self, step_days: Floats) -> None:
        self.timeline = Timeline(self.tests.day, step_days, self.priors)
        sites, knots = self.surface.sites, self.tests.points.knot_weights
        used, level = knots.any(axis=0), self.cells + self.timeline.period_of_test[self.first]
        cells = sites.cell_at_knots[:, used][sites.of_test[self.first]]
        entries = np.column_stack([cells, level, level + len(self.timeline.days)])
        loadings = np.column_stack([knots[:, used], np.ones(len(knots)), knots @ GAIN_SHAPE])
        self._observed = Observed(self._y, self.batch, entries, loadings, knots @ BATCH_SHAPES)
        about_to_hold(6 * (self.cells + 2 * len(self.timeline.days)) ** 2)
        self._solve()

    def _typical_variances(self) -> dict[str, Floats]:
        """Those of the surface and the tests are factors on the priors' own."""
        priors = self.priors
        sds = {"surface": 1.0, "test": 1.0, "design": priors.design_sd, "step": priors.step_sd}
        sds |= dict(zip(BATCH_PARTS, (priors.batch_sd, priors.early_batch_sd, priors.late_batch_sd), strict=True))
        in_time = {"drift": priors.drift_sd, "early_drift": priors.early_drift_sd, "week": priors.week_sd}
        sds |= {name: sd * (not np.isnan(self.tests.day).all()) for name, sd in in_time.items()}
        return {name: np.array(sd**2) for name, sd in sds.items()} | {"effect": priors.effect_variances}

    def _first_widening(self) -> dict[str, Floats]:
        """Heavy tails leave several ways to explain a far-off result. A median polish starts from the plainest.

        What a design's results share is the design's, what a batch's share is the batch's, and the rest is a test's.
        """
        site, everyone = self.surface.sites.of_test, np.zeros(len(self._y), np.intp)
        left = self._y - _medians(everyone, self._y, with_zero=True)[0]
        of_design = _medians(site, left * (left < np.log(CREDIBLE_RATIO)), with_zero=True)
        of_batch = _medians(self.batch, left := left - of_design[site], with_zero=False)
        of_test = (left - of_batch[self.batch]) / np.sqrt(self.priors.test_variance(self.tests.points))
        errors = {"design": of_design, "batch": of_batch, "test": of_test, "effect": 0 * self._typical["effect"]}
        return {name: _widening(error**2, self._typical[name]) for name, error in errors.items()}

    def _learn(self, rounds: int) -> None:
        for _ in range(rounds):
            now, usual, widening = self.variances, dict(self.variances.usual), {}
            for name, (square, pinned) in self._evidence().items():
                if name != "effect":  # whose spreads were fitted to many studies
                    explained = _PRIOR_COUNT * self._typical[name] + usual[name] * square.sum()
                    usual[name] = explained / (_PRIOR_COUNT + pinned.sum())
                if name in now.widening:
                    widening[name] = _widening(now[name] * (square + 1 - pinned), usual[name])
            self.variances = Variances(usual, widening)
            self._solve()

    def _solve(self) -> None:
        variances, cells = self.variances, self.cells
        prior = np.zeros((cells + 2 * len(self.timeline.days),) * 2)
        prior[:cells, :cells], prior[cells:, cells:] = self.surface.prior(variances), self.timeline.prior(variances)
        self._of_batches = np.column_stack(np.broadcast_arrays(*(variances[name] for name in BATCH_PARTS)))
        self._of_batches[:, 0] += self.surface.lodging_variance[self.first]
        self._of_tests = variances["test"] * self.priors.test_variance(self.tests.points)
        self.posterior = Posterior(self._observed, prior, self._of_batches, self._of_tests)

    def _evidence(self) -> dict[str, Evidence]:
        posterior, variances, surface = self.posterior, self.variances, self.surface
        of_cells, of_time = slice(self.cells), slice(self.cells, None)

        def of_process(name: str, covariance: Floats, entries: slice) -> Evidence:
            weights, reduction = posterior.weights[entries], posterior.reduction[entries, entries]
            return variances[name] * (weights @ covariance @ weights), variances[name] * (reduction * covariance).sum()

        def of_columns(name: str, columns: Floats) -> Evidence:
            pinned = (columns * (posterior.reduction[of_cells, of_cells] @ columns)).sum(axis=0)
            return variances[name] * (posterior.weights[of_cells] @ columns) ** 2, variances[name] * pinned

        def of_errors(errors: tuple[Floats, Floats], prior: Floats, share: Floats | float = 1.0) -> Evidence:
            return share * errors[0] ** 2 / prior, share * (1 - errors[1] / prior)

        evidence = {name: of_process(name, part, of_time) for name, part in self.timeline.parts.items()}
        for part, (name, prior) in enumerate(zip(BATCH_PARTS, self._of_batches.T, strict=True)):
            evidence[name] = of_errors(posterior.batch_errors(part), prior, variances[name] / prior)
        return evidence | {
            "surface": of_process("surface", surface.smooth, of_cells),
            "effect": of_columns("effect", surface.basis),
            "design": of_columns("design", surface.membership),
            "test": of_errors(posterior.test_errors(), self._of_tests),
        }


def _widening(square: Floats, variance: Floats) -> Floats:
    return np.maximum(square / (_CORE_SDS**2 * variance), 1)


def _medians(group: Ints, values: Floats, *, with_zero: bool) -> Floats:
    """Of two in the middle, the one nearer to 0. `with_zero` gives "no error" a vote, so that one value cannot win."""
    if with_zero:
        each = np.arange(group.max() + 1)
        group, values = np.append(group, each), np.append(values, np.zeros(len(each)))
    ordered, count = values[np.lexsort((values, group))], np.bincount(group)
    start = count.cumsum() - count
    low, high = ordered[start + (count - 1) // 2], ordered[start + count // 2]
    return np.where(np.abs(low) < np.abs(high), low, high)
