"""What all optimisers share: the interface, and the record of a running search."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints

Objective = Callable[[Floats], Floats]
"""Maps points, one a row, to their values."""

# Stands in for a value that is not finite, and leaves room to add and subtract such values.
_PENALTY = 1e300


@dataclass(frozen=True)
class Result:
    point: Floats
    value: float
    evaluations: int
    history: Floats
    """The best value after each iteration."""
    history_evaluations: Ints
    """The evaluations spent by then. Optimisers differ in what an iteration costs."""


class Search:
    """A population in a box. Every evaluation goes through here, so the count and the best point cannot be missed."""

    def __init__(
        self, objective: Objective, lower: Floats, upper: Floats, population: int, rng: np.random.Generator
    ) -> None:
        self._objective = objective
        self.lower, self.upper, self.rng = lower, upper, rng
        self.evaluations = 0
        self.best_point, self.best_value = lower, np.inf
        self.members = self.scatter(population)
        self.values = self.evaluate(self.members)

    def scatter(self, count: int) -> Floats:
        """Points drawn uniformly from the box."""
        return self.lower + self.rng.random((count, self.lower.size)) * (self.upper - self.lower)

    def clip(self, points: Floats) -> Floats:
        return np.minimum(np.maximum(points, self.lower), self.upper)

    def evaluate(self, points: Floats) -> Floats:
        values = np.asarray(self._objective(points), dtype=np.float64)
        if values.shape != (len(points),):
            raise ValueError(f"the objective must give one value per point: {len(points)} points gave {values.shape}")
        values = np.where(np.isfinite(values), values, _PENALTY)
        self.evaluations += len(points)
        best = values.argmin()
        if values[best] < self.best_value:
            self.best_point, self.best_value = points[best].copy(), float(values[best])
        return values

    def challenge(self, member: int, trials: Floats) -> None:
        """The best of the trials replaces the member, if it is strictly better."""
        values = self.evaluate(trials)
        best = values.argmin()
        if values[best] < self.values[member]:
            self.members[member], self.values[member] = trials[best], values[best]


class Optimiser(ABC):
    smallest_population: ClassVar[int] = 2

    @abstractmethod
    def iterate(self, search: Search, iterations: int) -> Iterator[None]:
        """Move the population, yielding after each iteration."""

    def minimise(
        self,
        objective: Objective,
        lower: Floats,
        upper: Floats,
        *,
        population: int,
        iterations: int,
        rng: np.random.Generator,
    ) -> Result:
        """Search the box from `lower` to `upper`; the objective never sees a point outside it."""
        if population < self.smallest_population:
            raise ValueError(f"the population must be at least {self.smallest_population}, not {population}")
        if iterations < 1:
            raise ValueError(f"iterations must be at least 1, not {iterations}")
        if lower.ndim != 1 or lower.shape != upper.shape or not np.all(np.isfinite([lower, upper]) & (lower <= upper)):
            raise ValueError("the bounds must be two finite vectors of one length, with lower <= upper")
        search = Search(objective, lower, upper, population, rng)
        history, spent = [], []
        for _ in self.iterate(search, iterations):
            history.append(search.best_value)
            spent.append(search.evaluations)
        return Result(search.best_point, search.best_value, search.evaluations, np.array(history), np.array(spent))
