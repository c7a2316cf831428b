"""Uniform random search: the yardstick that a swarm has to beat at an equal number of evaluations."""

from collections.abc import Iterator

from .search import Optimiser, Search


class RandomSearch(Optimiser):
    """Spends exactly population × iterations evaluations."""

    smallest_population = 1

    def iterate(self, search: Search, iterations: int) -> Iterator[None]:
        yield
        for _ in range(1, iterations):
            search.evaluate(search.scatter(len(search.members)))
            yield
