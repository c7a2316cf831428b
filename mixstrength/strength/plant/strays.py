"""Tell a slip of the pen from a mix that really differs: the one stands alone, and the other's results agree."""

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, sums_by
from mixstrength.strength.plant.observations import Observations
from mixstrength.strength.plant.posterior import Block, Posterior

SUSPECT_Z = 3.5
CREDIBLE_RATIO = 5.0  # no study lies this far from the curve
_GROSS_Z = 5.0  # against the spread between plants: a slipped decimal point, or another unit
_ODD_Z, _ODD_ROOM = 3.0, 2.0
_ALIKE = 0.7  # the correlation of the smooth surface at which two mixes can vouch for each other


def gross(observed: Observations, residual: Floats, variance: Floats) -> Bools:
    """Observations too far from the rest to be fitted with them, unless they are repeats and most of their cell.

    The curve counts as one more observation, which settles a tie between a good one and a bad one.
    """
    ordered = np.sort(np.append(residual, 0))
    middle = ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1]
    miss = residual - middle[np.abs(middle).argmin()]
    far: Bools = np.abs(miss) > _GROSS_Z * np.sqrt(variance)
    far &= (observed.count == 1) | _outnumbered(observed) | (miss > np.log(CREDIBLE_RATIO))
    return far


def lone_strays(posterior: Posterior, observed: Observations, trusted: Bools) -> Bools:
    """Single results far from what all the others predict."""
    found = np.zeros(len(observed), bool)
    for block, precision, weights in posterior.precisions:
        found[block.rows] = _strays(block, precision, weights, observed.count[block.rows] == 1, trusted[block.rows])
    return found


def vouched_for(posterior: Posterior, observed: Observations, trusted: Bools) -> Floats:
    """The miss of each result set aside that another of a like mix bears out, and 0 for the rest."""
    misses = np.zeros(len(observed))
    doubted = ~trusted & ~_outnumbered(observed)
    for block, precision, weights in posterior.precisions:
        rows = np.flatnonzero(doubted[block.rows])
        miss, site = weights[rows] / precision.diagonal()[rows], block.site[rows]
        agreeing = _agree(miss) & (block.smooth_correlation[np.ix_(site, site)] > _ALIKE)
        misses[block.rows[rows]] = miss * ((agreeing.sum(axis=1) > 1) & (miss < np.log(CREDIBLE_RATIO)))
    return misses


def oddness(posterior: Posterior, observed: Observations, trusted: Bools, vouched_misses: Floats) -> Floats:
    """A mix whose results agree with each other, and not with the plant's other mixes, gets the room to be believed."""
    found = np.zeros_like(posterior.scales.oddness)
    for block, precision, weights in posterior.precisions:
        count, site = (observed.count * trusted)[block.rows], block.site
        alone = _beyond_chance(weights, precision.diagonal(), count > 0) * (count > 1)
        of_site, pooled = sums_by(site, count), (precision * block.same_site).sum(axis=1)
        together = _beyond_chance(sums_by(site, weights), sums_by(site, pooled), of_site > 0) * (of_site > 1)
        excess = _ODD_ROOM * np.maximum(alone, together[site]) + vouched_misses[block.rows] ** 2
        np.maximum.at(found, block.sites[site], np.sqrt(1 + excess / block.own.diagonal()) - 1)
    return found


def _outnumbered(observed: Observations) -> Bools:
    return 2 * observed.count <= sums_by(observed.cell, observed.count)[observed.cell]


def _strays(block: Block, precision: Floats, weights: Floats, lone: Bools, trusted: Bools) -> Bools:
    """Worst first. Each is judged by the spread of the others once it is gone, so it cannot inflate its own scale."""
    found, open_to_doubt = np.zeros(len(lone), bool), lone & trusted
    while open_to_doubt.any():
        z = np.abs(weights) / np.sqrt(precision.diagonal().clip(1e-12))
        worst = int((z * open_to_doubt).argmax())
        if z[worst] < SUSPECT_Z:
            break
        open_to_doubt[worst] = False
        kept = trusted & ~found
        own = np.flatnonzero(block.same_site[worst] & kept)
        # Its mix's results, each against the rest of the plant.
        misses = np.linalg.solve(precision[np.ix_(own, own)], weights[own]).astype(float)
        if _agree(misses)[own == worst].sum() > 1:
            continue
        column = precision[worst] / precision[worst, worst]
        without = precision - np.outer(column, precision[worst]), weights - column * weights[worst]
        kept[worst] = False
        if z[worst] < SUSPECT_Z * _spread(without[1][kept] / np.sqrt(without[0].diagonal()[kept])):
            break
        found[worst], (precision, weights) = True, without
    return found


def _agree(misses: Floats) -> Bools:
    """For each miss, which ones are within half of its size of it."""
    agreeing: Bools = np.abs(misses[:, None] - misses) < np.abs(misses[:, None]) / 2
    return agreeing


def _beyond_chance(weights: Floats, precision: Floats, trusted: Bools) -> Floats:
    """The square of each miss from the other observations, less what chance allows it at this plant."""
    z = weights / np.sqrt(precision)
    excess: Floats = np.maximum(z**2 - (_ODD_Z * _spread(z[trusted])) ** 2, 0) / precision
    return excess


def _spread(z: Floats) -> float:
    """The standard deviation of most of `z`, taken as no less than the priors' own, which is 1."""
    return max(1.0, 1.5 * float(np.median(np.abs(np.append(z, 0)))))
