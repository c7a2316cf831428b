"""Arctic Puffin Optimization (Wang, Tian, Xu and Zang, Advances in Engineering Software 195, 2024).

Each member competes with its own candidates, as in the authors' program. Unlike there, candidates are brought into
the box before they are evaluated, since XGBoost cannot be fitted with a subsample above 1.
"""

import math
from collections.abc import Iterator

import numpy as np

from mixstrength.concrete.arrays import Floats

from .search import Optimiser, Search

_COOPERATION = 0.5
_FLIGHT_THRESHOLD = 0.5
_JOLT_CHANCE = 0.05
_LEVY_INDEX = 1.5
_LEVY_SCALE: float = (
    math.gamma(1 + _LEVY_INDEX)
    * math.sin(math.pi * _LEVY_INDEX / 2)
    / (math.gamma((1 + _LEVY_INDEX) / 2) * _LEVY_INDEX * 2 ** ((_LEVY_INDEX - 1) / 2))
) ** (1 / _LEVY_INDEX)
# Once the population has collapsed onto one point, no two members differ.
_PARTNER_TRIES = 20


class ArcticPuffin(Optimiser):
    """Two evaluations per flight and three per dive: about 2.5 per member and iteration."""

    smallest_population = 3

    def iterate(self, search: Search, iterations: int) -> Iterator[None]:
        rng, x = search.rng, search.members
        for t in range(1, iterations + 1):
            remaining = 1 - t / iterations
            for i in range(len(x)):
                flies = 2 * remaining * rng.standard_exponential() > _FLIGHT_THRESHOLD
                candidates = _fly(x, i, rng) if flies else _dive(x, i, remaining, rng)
                inside = (candidates >= search.lower) & (candidates <= search.upper)
                search.challenge(i, np.where(inside, candidates, search.scatter(len(candidates))))
            yield


def _fly(x: Floats, i: int, rng: np.random.Generator) -> Floats:
    dimensions = x.shape[1]
    jolt = rng.standard_normal() if rng.random() < _JOLT_CHANCE else 0.0
    glide = x[i] + _levy(dimensions, rng) * _difference(x, rng, start=i, without=i) + jolt
    swoop = glide * rng.standard_cauchy(dimensions)
    return np.array([glide, swoop])


def _dive(x: Floats, i: int, remaining: float, rng: np.random.Generator) -> Floats:
    dimensions = x.shape[1]
    reach = 1.0 if rng.random() < 0.5 else _levy(dimensions, rng)
    gather = x[_draw(len(x), rng, without=i)] + _COOPERATION * reach * _difference(x, rng, without=i)
    intensify = (1 - 0.1 * remaining * rng.random()) * gather
    dodge = rng.random() if rng.random() < 0.5 else _COOPERATION * _levy(dimensions, rng)
    return np.array([gather, intensify, x[i] + dodge * _difference(x, rng)])


def _levy(dimensions: int, rng: np.random.Generator) -> Floats:
    """Heavy-tailed steps, by Mantegna's method."""
    steps: Floats = rng.standard_normal(dimensions) / np.abs(rng.standard_normal(dimensions)) ** (1 / _LEVY_INDEX)
    return _LEVY_SCALE * steps


def _draw(population: int, rng: np.random.Generator, without: int | None) -> int:
    if without is None:
        return int(rng.random() * population)
    return (without + 1 + int(rng.random() * (population - 1))) % population


def _difference(x: Floats, rng: np.random.Generator, *, start: int | None = None, without: int | None = None) -> Floats:
    """One member (`start`, or a random one) less a random member that stands elsewhere."""
    for _ in range(_PARTNER_TRIES):
        first = _draw(len(x), rng, without) if start is None else start
        difference: Floats = x[first] - x[_draw(len(x), rng, without)]
        if difference.any():
            break
    return difference
