"""Condition a plant's effects on its own tests, in closed form.

A test's residual is the plant's effects, plus an error that its mix shares with its repeats, plus its own noise.
Every step costs time in proportion to the number of tests.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.mixes import Mixes
from mixstrength.strength.curve import Curve
from mixstrength.strength.scatter import EFFECTS, SLOPE, Plant, Scatter, Tails

SUSPECT_Z = 3.5
_HALF_WEIGHT_Z = 4.0
_GROSS_Z = 5.0  # beyond this a result says nothing of the plant's scatter
_REWEIGHTINGS = 8
_PRIOR_SCATTER_MIXES = 3  # how many of a plant's mixes the studies' scatter counts for
_LEAST_OWN_SCALE = 0.5
_SLOPE_DEGREES_OF_FREEDOM = 3


@dataclass(frozen=True)
class Update:
    plant: Plant
    suspect: Bools
    miss: Floats  # each ln result, less what the other tests predict for it
    tolerance: Floats  # the standard deviation of that miss
    # The miss with every test of its mix left out. Only a calibration report needs it, so it is worked out on call.
    leave_mix_out: Callable[[], Floats]


def update(curve: Curve, scatter: Scatter, tested: Mixes, strength_mpa: Floats) -> Update:
    """What a plant's results on cylinders say about it."""
    drivers, mix_ids = curve.drivers(tested), tested.mix_ids()
    guessed_level = curve.guessed_level(tested, drivers).mean()
    residuals = np.log(strength_mpa) - curve.ln_strength(tested, drivers) - guessed_level
    basis, test_variance = scatter.basis(drivers), scatter.test_variance(drivers)
    pivot = basis[SLOPE].mean()  # the level is the plant's at its own w/b
    basis[SLOPE] -= pivot
    between_plants = np.square(scatter.effect_sds)
    prior = np.diag(between_plants)
    own_variance = test_variance + scatter.mix_sd**2
    share_of_mix = 1 / np.bincount(mix_ids)[mix_ids]

    # A result far from what the others predict gets a larger variance, so a mistyped one has almost no pull.
    # The start counts the curve as one more test, which settles a tie between one good result and one bad.
    variance = own_variance + (basis * (prior @ basis)).sum(axis=0)
    z = (residuals - np.median(np.append(residuals, 0))) / np.sqrt(variance)
    own_scale = 1.0
    for _ in range(_REWEIGHTINGS):
        doubt = variance * (z / _HALF_WEIGHT_Z) ** 6
        noise, mix_variance = test_variance * own_scale**2 + doubt, (scatter.mix_sd * own_scale) ** 2
        posterior = _Posterior(prior, basis, residuals, noise, mix_variance, mix_ids)
        miss, variance = posterior.leave_test_out()
        variance = np.maximum(variance - doubt, own_variance * own_scale**2)
        # Some plants follow the curve far more closely than others. Repeats of one mix count as one here,
        # so that their agreement does not pass for the model's accuracy. A miss that is mostly doubt about the
        # plant's effects, as a lone test's is, says little of its scatter.
        weights = share_of_mix * (miss**2 < _GROSS_Z**2 * variance) * own_variance * own_scale**2 / variance
        squares = _PRIOR_SCATTER_MIXES + own_scale**2 * weights @ (miss**2 / variance)
        own_scale = max(_LEAST_OWN_SCALE, float(np.sqrt(squares / (_PRIOR_SCATTER_MIXES + weights.sum()))))
        variance = np.maximum(variance, own_variance * max(1, own_scale) ** 2)
        z = miss / np.sqrt(variance)
        # A few plants have slopes far from the rest, so the slopes' priors are Student's t.
        learnt_squares = posterior.effects**2 + posterior.covariance.diagonal()
        widened = (_SLOPE_DEGREES_OF_FREEDOM * between_plants + learnt_squares) / (_SLOPE_DEGREES_OF_FREEDOM + 1)
        prior = np.diag([between_plants[0], *widened[1:]])

    learnt = 1 - posterior.covariance[0, 0] / prior[0, 0]
    before, after = scatter.tails_without_tests, scatter.tails_with_tests
    tails = Tails(
        lower=before.lower + learnt * (after.lower - before.lower),
        upper=before.upper + learnt * (after.upper - before.upper),
    )
    unpivot = np.eye(len(EFFECTS))
    unpivot[0, SLOPE] = -pivot
    covariance = unpivot @ posterior.covariance @ unpivot.T
    effects = unpivot @ _floored(posterior.effects, posterior.covariance, scatter)
    effects[0] += guessed_level
    return Update(
        plant=Plant(effects, covariance, own_scale, tails, tested=True),
        suspect=np.abs(z) >= SUSPECT_Z,
        miss=miss,
        tolerance=np.sqrt(variance),
        leave_mix_out=posterior.leave_mix_out,
    )


class _Posterior:
    """Bayesian linear regression with the mixes' own errors integrated out."""

    def __init__(
        self, prior: Floats, basis: Floats, residuals: Floats, noise: Floats, mix_variance: float, mix_ids: Ints
    ) -> None:
        self._basis, self._residuals, self._mix_ids = basis, residuals, mix_ids
        self._precision = 1 / noise
        self._pooling = 1 / (np.bincount(mix_ids, self._precision) + 1 / mix_variance)[mix_ids]
        self._whitened = np.array([self._whiten(row) for row in basis])
        self._information = np.linalg.inv(prior) + self._whitened @ basis.T
        self.covariance: Floats = np.linalg.inv(self._information)
        self.effects: Floats = self.covariance @ (self._whitened @ residuals)

    def _whiten(self, values: Floats) -> Floats:
        """Multiply by the inverse covariance of the mix and test errors (Sherman–Morrison within each mix)."""
        by_mix = np.bincount(self._mix_ids, self._precision * values)[self._mix_ids]
        return self._precision * (values - self._pooling * by_mix)

    def leave_test_out(self) -> tuple[Floats, Floats]:
        """Each test's miss and its variance, when predicted from the others (Rasmussen and Williams, eq. 5.12)."""
        diagonal = self._precision * (1 - self._pooling * self._precision)
        diagonal -= (self._whitened * (self.covariance @ self._whitened)).sum(axis=0)
        return self._whiten(self._residuals - self.effects @ self._basis) / diagonal, 1 / diagonal

    def leave_mix_out(self) -> Floats:
        mixes, size = self._mix_ids.max() + 1, len(EFFECTS)
        information, evidence = np.zeros((mixes, size, size)), np.zeros((mixes, size))
        np.add.at(information, self._mix_ids, np.einsum("in,jn->nij", self._whitened, self._basis))
        np.add.at(evidence, self._mix_ids, (self._whitened * self._residuals).T)
        effects = np.linalg.solve(self._information - information, (evidence.sum(axis=0) - evidence)[..., None])
        predicted: Floats = (effects[self._mix_ids, :, 0] * self._basis.T).sum(axis=1)
        return self._residuals - predicted


def _floored(effects: Floats, covariance: Floats, scatter: Scatter) -> Floats:
    """The likeliest effects once those that fall below their floors are held there."""
    floors = np.array([scatter.effect_floors.get(effect, -np.inf) for effect in EFFECTS])
    held = np.zeros(len(EFFECTS), dtype=bool)
    floored = effects.copy()
    while (below := (floored < floors) & ~held).any():
        held |= below
        shift = np.linalg.solve(covariance[np.ix_(held, held)], (floors - effects)[held])
        floored = effects + covariance[:, held] @ shift
    return floored
