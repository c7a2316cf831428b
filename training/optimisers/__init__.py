"""Seeded population searches over a box, behind one interface."""

from .apo import ArcticPuffin
from .cfoa import CatchFish
from .ngo import NorthernGoshawk
from .pso import ParticleSwarm
from .random_search import RandomSearch
from .search import Objective, Optimiser, Result

__all__ = ["OPTIMISERS", "Objective", "Optimiser", "ParticleSwarm", "Result", "find_optimiser"]

OPTIMISERS: dict[str, Optimiser] = {
    "pso": ParticleSwarm(),
    "apo": ArcticPuffin(),
    "ngo": NorthernGoshawk(),
    "cfoa": CatchFish(),
    "random": RandomSearch(),
}


def find_optimiser(optimiser: str | Optimiser) -> Optimiser:
    """The optimiser of that name; one that is already configured passes through."""
    if isinstance(optimiser, Optimiser):
        return optimiser
    if optimiser not in OPTIMISERS:
        raise ValueError(f"unknown optimiser {optimiser!r}: choose from {', '.join(OPTIMISERS)}")
    return OPTIMISERS[optimiser]
