"""How hard a fit tries, and with what."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from mixstrength.strength.curve import Curve
from mixstrength.strength.families import Family

from ..data import Dataset
from ..folds import Fold, grouped_folds

LearnerKind = Literal["network", "booster"]
# Fits a curve with settings that tuning has already chosen.
Fitter = Callable[[Dataset], Curve]


@dataclass(frozen=True)
class FitOptions:
    """Whatever is None takes the default of the family or the learner."""

    seed: int = 0
    learner: LearnerKind | None = None
    optimiser: str | None = None
    population: int | None = None
    iterations: int | None = None
    folds: int = 10  # those that score a model; the ones inside a fit are five at most

    def learner_for(self, family: Family) -> LearnerKind:
        return self.learner or ("network" if family.algorithm == "pso-bp-ann" else "booster")

    def optimiser_for(self, family: Family) -> str:
        return self.optimiser or ("pso" if self.learner_for(family) == "network" else "apo")

    def algorithm(self, family: Family) -> str:
        return f"{self.optimiser_for(family)}-{'bp-ann' if self.learner_for(family) == 'network' else 'xgboost'}"

    @property
    def inner_fold_count(self) -> int:
        return min(5, self.folds)

    def inner_folds(self, dataset: Dataset) -> list[Fold]:
        return grouped_folds(dataset.groups, self.inner_fold_count, self.seed)
