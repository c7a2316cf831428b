"""A plant that is ready to predict: what it adds to the curve, and how sure that is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.mixes import Mixes
from mixstrength.strength.curve import Curve, Reading
from mixstrength.strength.plant.conditioning import Belief, believe
from mixstrength.strength.plant.kernel import (
    KNOTS_DAYS,
    LEARNER,
    STANDARD_KNOT,
    Points,
    Priors,
    distances,
    effects_at_knots,
    matern,
)
from mixstrength.strength.plant.observations import Results
from mixstrength.strength.plant.posterior import Block, own_amplitude
from mixstrength.strength.plant.shifts import Step, find_steps

_HALF_LIFE_DAYS = 180.0
_LEAST_WEIGHT = 0.05
_NEIGHBOURS_SHARE = 0.02
_KNOT_NUMBERS = np.arange(len(KNOTS_DAYS))
_ANCHOR_PREFERENCE = np.where(_KNOT_NUMBERS == STANDARD_KNOT, 3.0, 1.0)


class _Relation(NamedTuple):
    """Of some mixes to one block."""

    added: Floats  # by the surfaces, at each knot
    tested: Floats  # how many results of such mixes lie at each knot
    covariance: Floats  # with each observation
    amplitude: Floats  # of the mixes' own errors


class _Neighbourhood:
    """What prediction needs of one block."""

    def __init__(self, block: Block, inverse: Floats, belief: Belief, priors: Priors) -> None:
        posterior, tested = belief.posterior, belief.observed.weight * belief.trusted
        self._priors, self._site, self.inverse = priors, block.site, inverse
        self.smooth_places = block.coordinates * priors.per_smooth_length
        self._own_places = block.coordinates * priors.per_own_length
        oddness = posterior.scales.oddness[block.sites]
        self._oddness = oddness if oddness.any() else None
        self.weighted_basis = posterior.weighted_basis[block.rows]
        knots = posterior.scales.parts[0] * block.points.knot_weights.T
        self._by_age = priors.smooth_by_age @ knots, priors.own_by_age @ knots * block.amplitude(posterior.scales)
        of_site = np.eye(len(block.sites))[block.site].T * posterior.weights[block.rows]
        self._at_knots = [of_site @ by_age.T for by_age in self._by_age]
        self._tested_at_knots = np.eye(len(block.sites))[block.site].T * tested[block.rows] @ block.points.knot_weights

    def relate(self, points: Points) -> _Relation:
        smooth = matern(distances(points.coordinates * self._priors.per_smooth_length, self.smooth_places))
        own = matern(distances(points.coordinates * self._priors.per_own_length, self._own_places))
        tested, amplitude = (own + _NEIGHBOURS_SHARE * smooth) @ self._tested_at_knots, np.ones(len(points))
        if self._oddness is not None:
            amplitude = own_amplitude(own, self._oddness)
            own *= amplitude[:, None]
        covariance = smooth.take(self._site, axis=1)
        covariance *= points.knot_weights @ self._by_age[0]
        covariance += own.take(self._site, axis=1) * (points.knot_weights @ self._by_age[1])
        return _Relation(smooth @ self._at_knots[0] + own @ self._at_knots[1], tested, covariance, amplitude)


@dataclass(frozen=True)
class Process:
    """The plant's departure from the curve, before its tests (`untested`) or after them (`of`)."""

    priors: Priors
    centre: Floats
    effects_at_knots: Floats
    effect_covariance: Floats
    scales: Floats  # as `Scales.parts`
    neighbourhoods: tuple[_Neighbourhood, ...]

    @classmethod
    def untested(cls, priors: Priors, points: Points) -> "Process":
        centre = points.features().mean(axis=0)
        effects = effects_at_knots(priors.expected_effects(centre))
        return cls(priors, centre, effects, np.diag(priors.effect_variances), np.ones(3), ())

    @classmethod
    def of(cls, belief: Belief, priors: Priors) -> "Process":
        posterior = belief.posterior
        effects = belief.expected_effects + posterior.effects
        effects[LEARNER] = max(effects[LEARNER], -1)  # a plant may cancel the learner, but not reverse it
        near = zip(posterior.blocks, posterior.inverses, strict=True)
        neighbourhoods = tuple(_Neighbourhood(block, inverse, belief, priors) for block, inverse in near)
        return cls(
            priors,
            belief.centre,
            effects_at_knots(effects),
            posterior.covariance,
            posterior.scales.parts,
            neighbourhoods,
        )

    def at(self, points: Points) -> tuple[Floats, Floats, Ints]:
        """What the plant adds to each mix at each knot, the variance at its own age, and its best tested knot."""
        features = points.features(self.centre)
        added, unexplained = features @ self.effects_at_knots, points.basis(features)
        smooth, own = (np.vecdot(points.knot_weights @ by_age, points.knot_weights) for by_age in self._by_age)
        variance, anchor = np.empty(len(points)), np.empty(len(points), np.intp)
        for near, rows, some in self._routed(points):
            surfaces, tested, covariance, amplitude = near.relate(some)
            anchor[rows] = ((tested + 1e-9) * _ANCHOR_PREFERENCE).argmax(axis=1)
            added[rows] += surfaces
            unexplained[rows] -= covariance @ near.weighted_basis
            variance[rows] = smooth[rows] + own[rows] * amplitude**2 - np.vecdot(covariance @ near.inverse, covariance)
        variance += np.vecdot(unexplained @ self.effect_covariance, unexplained)
        return added, np.maximum(variance, 1e-8), anchor

    def covariance(self, points: Points) -> Floats:
        """Between the means of these mixes."""
        unexplained = points.basis(points.features(self.centre))
        amplitude, explained = np.ones(len(points)), np.zeros((len(points), len(points)))
        label = np.zeros(len(points))
        for number, (near, rows, some) in enumerate(self._routed(points)):
            _, _, covariance, amplitude[rows] = near.relate(some)
            unexplained[rows] -= covariance @ near.weighted_basis
            label[rows], numbers = number, np.arange(len(points))[rows]
            explained[np.ix_(numbers, numbers)] = covariance @ near.inverse @ covariance.T
        smooth, own = (
            matern(distances(places, places)) * (points.knot_weights @ by_age @ points.knot_weights.T)
            for places, by_age in zip(
                (points.coordinates * self.priors.per_smooth_length, points.coordinates * self.priors.per_own_length),
                self._by_age,
                strict=True,
            )
        )
        surfaces = (smooth + own * np.outer(amplitude, amplitude)) * (label[:, None] == label) - explained
        found: Floats = surfaces + unexplained @ self.effect_covariance @ unexplained.T
        return found

    def result_variance(self, points: Points) -> Floats:
        """Of one result about its mix's mean: a new batch, and a new test."""
        variance: Floats = self.scales[1] * self.priors.batch_sd**2 + self.scales[2] * self.priors.test_variance(points)
        return variance

    @property
    def standard_result_sd(self) -> float:
        """The root of `result_variance` at 28 days."""
        return float(np.sqrt(self.scales[1:] @ np.square([self.priors.batch_sd, self.priors.test_sd])))

    @property
    def _by_age(self) -> tuple[Floats, Floats]:
        return self.scales[0] * self.priors.smooth_by_age, self.scales[0] * self.priors.own_by_age

    def _routed(self, points: Points) -> Iterator[tuple[_Neighbourhood, Ints | slice, Points]]:
        """Each mix goes to the block that holds the tested mix nearest to it."""
        if len(self.neighbourhoods) <= 1:
            yield from ((near, slice(None), points) for near in self.neighbourhoods)
            return
        places = points.coordinates * self.priors.per_smooth_length
        nearest = np.argmin([distances(places, near.smooth_places).min(axis=1) for near in self.neighbourhoods], axis=0)
        for number in np.unique(nearest).tolist():
            rows = np.flatnonzero(nearest == number)
            yield self.neighbourhoods[number], rows, points.take(rows)


@dataclass(frozen=True)
class Plant:
    """A plant after its tests. `suspect` marks those that were set aside."""

    process: Process
    suspect: Bools
    steps: list[Step]

    @classmethod
    def of(cls, curve: Curve, priors: Priors, tested: Mixes, strength_mpa: Floats, day: Floats | None) -> "Plant":
        """From results on cylinders. `day` numbers their casting dates, with NaN for none."""
        results = Results.of(tested, curve.read(tested), strength_mpa, np.ones(len(tested)))
        belief, steps = believe(results, priors), []
        if day is not None and np.nanmax(day, initial=-np.inf) > np.nanmin(day, initial=np.inf):
            # Steps are sought with every result at its full weight. Older results are then brought to today's level.
            process, points = Process.of(belief, priors), results.points
            miss = results.residual - np.vecdot(process.at(points)[0], points.knot_weights)[results.cell]
            steps = find_steps(results, belief, day, miss, process.result_variance(points)[results.cell])
            residual = results.residual + sum(step.ln_change * (day < step.day) for step in steps)
            weight = np.maximum(0.5 ** (np.nan_to_num(np.nanmax(day) - day) / _HALF_LIFE_DAYS), _LEAST_WEIGHT)
            del belief, process
            belief = believe(replace(results, residual=residual, weight=weight), priors)
        return cls(Process.of(belief, priors), ~belief.trusted[belief.observed.of_result], steps)

    def adjust(self, curve: Curve, mixes: Mixes, reading: Reading) -> tuple[Floats, Floats, Floats]:
        """What the plant adds to ln strength, the variance of each mix's mean, and that of one result about it."""
        points = Points.of(mixes, reading)
        added, variance, anchor = self.process.at(points)
        if curve.law and np.count_nonzero(reading.equivalent_age_days != KNOTS_DAYS[anchor]):
            shift = _never_falling(added, curve.ln_law_at(mixes, KNOTS_DAYS).T, anchor, reading)
        else:
            shift = np.vecdot(added, points.knot_weights)
        return shift, variance, self.process.result_variance(points)


def _never_falling(added: Floats, law: Floats, anchor: Ints, reading: Reading) -> Floats:
    """What the plant adds at each mix's own age, once strength is kept from falling on either side of `anchor`.

    Between knots it moves in step with the law, so that the sum cannot turn there either.
    """
    total = law + added
    is_later = _KNOT_NUMBERS - anchor[:, None]
    later = np.maximum.accumulate(np.where(is_later >= 0, total, -np.inf), axis=1)
    earlier = np.minimum.accumulate(np.where(is_later <= 0, total, np.inf)[:, ::-1], axis=1)[:, ::-1]
    total = np.where(is_later >= 0, later, earlier) - law
    rows = np.arange(len(total))
    knot = KNOTS_DAYS[1:-1].searchsorted(reading.equivalent_age_days, "right")
    rise = np.maximum(law[rows, knot + 1] - law[rows, knot], 1e-12)
    share = ((reading.ln_law - law[rows, knot]) / rise).clip(0, 1)
    shift: Floats = total[rows, knot] * (1 - share) + total[rows, knot + 1] * share
    return shift
