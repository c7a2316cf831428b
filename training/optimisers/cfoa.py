"""Catch Fish Optimization Algorithm (Jia, Wen, Wang and Mirjalili, Cluster Computing, 2024).

This follows the authors' corrected program. Its group noise is in raw units, so search a box of width about 1.
"""

import math
from collections.abc import Iterator

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints

from .search import Optimiser, Search


class CatchFish(Optimiser):
    """One evaluation per member and iteration; the starting population is the first iteration."""

    def iterate(self, search: Search, iterations: int) -> Iterator[None]:
        yield
        for t in range(1, iterations):
            spent = t / iterations
            trials = search.clip(_explore(search, spent) if spent < 0.5 else _encircle(search, spent))
            values = search.evaluate(trials)
            # Ties move too, which carries the population across plateaus.
            accepted = values <= search.values
            search.members[accepted], search.values[accepted] = trials[accepted], values[accepted]
            leaders = np.flatnonzero(values == search.best_value)
            if leaders.size:
                search.best_point = trials[leaders[-1]]
            yield


def _explore(search: Search, spent: float) -> Floats:
    rng, population = search.rng, len(search.members)
    alone = rng.random() < (1 - 1.5 * spent) ** (1.5 * spent)
    order = rng.permutation(population)
    trials = np.empty_like(search.members)
    cursor = 0
    while cursor < population:
        size = int(rng.integers(3, 5))
        if alone or cursor + size > population:
            trials[order[cursor]] = _fish_alone(search, order, cursor, spent)
            cursor += 1
        else:
            group = order[cursor : cursor + size]
            trials[group] = _fish_in_group(search, group, spent)
            cursor += size
    return trials


def _fish_alone(search: Search, order: Ints, cursor: int, spent: float) -> Floats:
    rng, x, f = search.rng, search.members, search.values
    other = (cursor + rng.integers(1, len(x))) % len(x)
    i, partner = order[cursor], order[other]
    spread = f.max() - search.best_value
    pull = (f[i] - f[partner]) / spread if spread > 0 else 0.0
    direction = rng.uniform(-1, 1, x.shape[1])
    # The authors' program measures this distance before shuffling, so between an unrelated pair.
    radius = math.sqrt(abs(pull)) * (1 - spent) * np.linalg.norm(x[cursor] - x[other])
    trial: Floats = x[i] + pull * (x[partner] - x[i]) + radius * rng.random() * direction / np.linalg.norm(direction)
    return trial


def _fish_in_group(search: Search, group: Ints, spent: float) -> Floats:
    rng, x, f = search.rng, search.members[group], search.values[group]
    one_sign = f.sum() != 0 and (f.min() >= 0 or f.max() <= 0)
    centre = np.average(x, axis=0, weights=f / f.sum() if one_sign else None)
    trials: Floats = x + rng.random((len(x), 1)) * (centre - x) + (1 - 2 * spent) * rng.uniform(-1, 1, x.shape)
    return trials


def _encircle(search: Search, spent: float) -> Floats:
    rng, x = search.rng, search.members
    width = math.sqrt(2 * (1 - spent) / ((1 - spent) ** 2 + 1)) * np.abs(search.best_point - x.mean(axis=0))
    trials: Floats = search.best_point + rng.integers(1, 4, (len(x), 1)) / 3 * width * rng.standard_normal(x.shape)
    return trials
