"""Decide what to believe: set lone stray results aside, learn the plant's scales, and let odd mixes be odd."""

from dataclasses import dataclass, replace

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, sums_by
from mixstrength.strength.plant.kernel import EFFECTS, Priors
from mixstrength.strength.plant.observations import WHOLE_BLOCK, Observations, Results
from mixstrength.strength.plant.posterior import Block, Posterior, Scales, blocks_of

SUSPECT_Z = 3.5
_GROSS_Z = 5.0  # against the spread between plants: a slipped decimal point, or another unit
_ODD_Z, _ODD_ROOM = 3.0, 2.0
_ROUNDS = 2
_LEARNING_BLOCK = 100  # scales and strays show among close neighbours, and small blocks are quick to solve again
# How many observations each prior counts for: that of the surfaces, the batches and the tests; and each effect's.
_PRIOR_COUNTS, _EFFECT_PRIOR_COUNT = np.array([3.0, 4.0, 4.0]), 4.0
# Published series are smoother than production, so only true repeats can show that batches agree closely.
_LEAST_BATCH_SCALE, _REPEATS_TO_HALVE_IT = 0.5, 8.0


@dataclass(frozen=True)
class Belief:
    observed: Observations
    trusted: Bools
    centre: Floats
    expected_effects: Floats
    posterior: Posterior


def believe(results: Results, priors: Priors) -> Belief:
    observed = Observations.of(results, priors)
    points, blocks = observed.points, blocks_of(observed, priors, _LEARNING_BLOCK)
    centre = points.features().mean(axis=0)
    basis, expected = points.basis(points.features(centre)), priors.expected_effects(centre)
    residual = observed.residual - basis @ expected
    scales = Scales(np.array([1, observed.batch_scale, 1]), np.ones(len(EFFECTS)), np.zeros(observed.site[-1] + 1))

    trusted = ~_gross(observed, residual, basis**2 @ priors.effect_variances + priors.smooth_sds[0] ** 2)

    def solved(scales: Scales) -> Posterior:
        return Posterior(blocks, basis, residual, trusted, priors, scales)

    posterior = solved(scales)
    for block, precision, weights in posterior.precisions:
        trusted[block.rows] &= ~_strays(block, precision, weights, observed.count[block.rows] == 1, trusted[block.rows])
    within = (*observed.scatter_within(results, trusted), priors.test_variance(points))
    posterior = posterior if trusted.all() else solved(scales)
    # An odd mix widens the doubt about all mixes once. Left longer, it would pass for scatter between batches.
    scales = replace(_likelier_scales(posterior, priors, *within), oddness=_oddness(posterior, observed, trusted))
    for _ in range(_ROUNDS):
        scales = _likelier_scales(solved(scales), priors, *within)
    if len(blocks) > 1:
        blocks = blocks_of(observed, priors, WHOLE_BLOCK if len(observed) <= WHOLE_BLOCK else WHOLE_BLOCK // 2)
    return Belief(observed, trusted, centre, expected, solved(scales))


def _gross(observed: Observations, residual: Floats, variance: Floats) -> Bools:
    """Results that no plant gives, unless they are all that their mix gave at that age, more than once.

    The curve counts as one more result, which settles a tie between a good one and a bad one.
    """
    ordered = np.sort(np.append(residual, 0))
    middle = ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1]
    far: Bools = np.abs(residual - middle[np.abs(middle).argmin()]) > _GROSS_Z * np.sqrt(variance)
    outnumbered = 2 * observed.count < sums_by(observed.cell, observed.count)[observed.cell]
    far &= (observed.count == 1) | outnumbered
    return far


def _strays(block: Block, precision: Floats, weights: Floats, lone: Bools, trusted: Bools) -> Bools:
    """Lone results far from what all the others predict, worst first.

    Each is judged by the spread of the others once it is gone, so that it cannot inflate the scale that exposes it.
    """
    found, open_to_doubt = np.zeros(len(lone), bool), lone & trusted
    while open_to_doubt.any():
        z = np.abs(weights) / np.sqrt(precision.diagonal().clip(1e-12))
        worst = int((z * open_to_doubt).argmax())
        if z[worst] < SUSPECT_Z:
            break
        open_to_doubt[worst] = False
        kept = trusted & ~found
        if _borne_out(precision, weights, worst, block.same_site[worst] & kept):
            continue
        column = precision[worst] / precision[worst, worst]
        without = precision - np.outer(column, precision[worst]), weights - column * weights[worst]
        kept[worst] = False
        if z[worst] < SUSPECT_Z * _spread(without[1][kept] / np.sqrt(without[0].diagonal()[kept])):
            break
        found[worst], (precision, weights) = True, without
    return found


def _borne_out(precision: Floats, weights: Floats, row: int, of_its_mix: Bools) -> bool:
    """Whether another result of the same mix misses the rest of the plant in much the same way."""
    rows = np.flatnonzero(of_its_mix)
    misses = np.linalg.solve(precision[np.ix_(rows, rows)], weights[rows])
    own = misses[rows == row]
    return bool(np.count_nonzero(np.abs(misses - own) < np.abs(own) / 2) > 1)


def _likelier_scales(
    posterior: Posterior, priors: Priors, squares: Floats, freedom: Floats, test_variance: Floats
) -> Scales:
    """One step of MacKay's update: each variance becomes what it explains, over how much the data pin down."""
    parts = posterior.scales.parts
    explained, pinned = np.zeros((2, len(parts)))
    for block, precision, weights in posterior.precisions:
        explained += block.squares(weights)
        pinned += block.traces(precision)
    shares = np.array([np.full(len(squares), priors.batch_sd**2), test_variance])
    variance = parts[1:] @ shares
    explained[1:] += shares @ (squares / variance**2)
    pinned[1:] += shares @ (freedom / variance)
    pinned *= parts
    parts = (_PRIOR_COUNTS + parts**2 * explained) / (_PRIOR_COUNTS + pinned)
    parts[1] = max(parts[1], _LEAST_BATCH_SCALE / (1 + freedom.sum() / _REPEATS_TO_HALVE_IT))

    learnt = 1 - posterior.covariance.diagonal() / posterior.effect_variances
    effects = (_EFFECT_PRIOR_COUNT + posterior.effects**2 / priors.effect_variances) / (_EFFECT_PRIOR_COUNT + learnt)
    return Scales(parts, effects, posterior.scales.oddness)


def _oddness(posterior: Posterior, observed: Observations, trusted: Bools) -> Floats:
    """A mix whose results agree with each other, and not with the plant's other mixes, gets the room to be believed."""
    oddness = np.zeros_like(posterior.scales.oddness)
    for block, precision, weights in posterior.precisions:
        count, site = (observed.count * trusted)[block.rows], block.site
        alone = _beyond_chance(weights, precision.diagonal(), count > 0) * (count > 1)
        of_site = sums_by(site, count)
        together = _beyond_chance(
            sums_by(site, weights), sums_by(site, (precision * block.same_site).sum(1)), of_site > 0
        )
        excess = _ODD_ROOM * np.maximum(alone, (together * (of_site > 1))[site])
        own_variance = block.own.diagonal()
        np.maximum.at(oddness, block.sites[site], np.sqrt(1 + excess / own_variance) - 1)
    return oddness


def _beyond_chance(weights: Floats, precision: Floats, trusted: Bools) -> Floats:
    """The square of each miss from the other observations, less what chance allows it at this plant."""
    z = weights / np.sqrt(precision)
    excess: Floats = np.maximum(z**2 - (_ODD_Z * _spread(z[trusted])) ** 2, 0) / precision
    return excess


def _spread(z: Floats) -> float:
    """The standard deviation of most of `z`, taken as no less than the priors' own, which is 1."""
    return max(1.0, 1.5 * float(np.median(np.abs(np.append(z, 0)))))
