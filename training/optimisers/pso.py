"""Particle swarm optimisation as in the GGBFS paper (equations 4 and 5, section 4.2)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .search import Optimiser, Search


@dataclass(frozen=True)
class ParticleSwarm(Optimiser):
    """The search's members are the particles' personal bests. The defaults are the paper's choice."""

    cognitive: float = 1.5
    social: float = 2.5
    stall_tolerance: float = 1e-8
    stall_iterations: int = 100
    speed_limit: float = 0.1
    """As a share of the box. The paper gives none, but with c1 + c2 = 4 a swarm is on the edge of diverging."""

    def iterate(self, search: Search, iterations: int) -> Iterator[None]:
        rng = search.rng
        positions = search.members.copy()
        limit = self.speed_limit * (search.upper - search.lower)
        velocities = limit * rng.uniform(-1, 1, positions.shape)
        stalled = 0
        for _ in range(iterations):
            velocities *= rng.random((len(positions), 1))
            velocities += self.cognitive * rng.random(positions.shape) * (search.members - positions)
            velocities += self.social * rng.random(positions.shape) * (search.best_point - positions)
            velocities = np.minimum(np.maximum(velocities, -limit), limit)
            positions = search.clip(positions + velocities)

            before = search.best_value
            values = search.evaluate(positions)
            better = values < search.values
            search.members[better], search.values[better] = positions[better], values[better]
            yield
            stalled = stalled + 1 if before - search.best_value < self.stall_tolerance else 0
            if stalled >= self.stall_iterations:
                return
