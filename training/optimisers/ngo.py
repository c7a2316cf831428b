"""Northern Goshawk Optimization (Dehghani, Hubálovský and Trojovský, IEEE Access 9, 2021)."""

from collections.abc import Iterator

import numpy as np

from .search import Optimiser, Search

_CHASE_RADIUS = 0.02


class NorthernGoshawk(Optimiser):
    """Two evaluations per member and iteration. Both moves scale a position, so the search leans towards zero."""

    def iterate(self, search: Search, iterations: int) -> Iterator[None]:
        rng, x, f = search.rng, search.members, search.values
        population, dimensions = x.shape
        for t in range(1, iterations + 1):
            radius = _CHASE_RADIUS * (1 - t / iterations)
            for i in range(population):
                prey = rng.integers(population)
                heading = x[prey] - rng.integers(1, 3) * x[i] if f[prey] < f[i] else x[i] - x[prey]
                attack = x[i] + rng.random(dimensions) * heading
                search.challenge(i, search.clip(attack[np.newaxis]))
                chase = x[i] + radius * rng.uniform(-1, 1, dimensions) * x[i]
                search.challenge(i, search.clip(chase[np.newaxis]))
            yield
