"""XGBoost whose subsample, depth and learning rate a swarm chooses by cross-validation (RHA paper, section 4).

The swarm moves in [0, 1]³, because CFOA's noise and APO's jolt ignore the units of a coordinate. Two shortcuts change
the search, and `shortcuts=False` turns both off:

- Subsample is rounded to 0.05 and the learning rate to 0.01, so that a candidate seen before costs nothing. Finer
  differences mostly reshuffle the sampled rows.
- A candidate is abandoned when, on the first folds, it trails the mean of those that finished all folds. The swarm then
  gets an estimate of its score. The winner is always scored in full, but one that starts badly can be missed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xgboost

from mixstrength.concrete.arrays import Floats, Ints

from ..optimisers import Optimiser, find_optimiser
from .examples import Examples
from .race import Fold, Race
from .trees import Parameters, Settings, Trees

__all__ = ["LEARNING_RATE", "MAX_DEPTH", "SUBSAMPLE", "Settings", "Tuned", "fit_booster", "tune"]


@dataclass(frozen=True)
class Span:
    low: float
    high: float
    step: float

    @property
    def count(self) -> int:
        """How many values rounding leaves."""
        return round((self.high - self.low) / self.step) + 1

    def at(self, position: float, *, rounded: bool) -> float:
        """The value at a position from 0 to 1. Rounded values get equal shares: APO all but never lands on a bound."""
        if not rounded:
            return self.low + position * (self.high - self.low)
        return round(self.low + min(int(position * self.count), self.count - 1) * self.step, 10)


SUBSAMPLE = Span(0.5, 1.0, 0.05)
MAX_DEPTH = Span(3, 10, 1)
LEARNING_RATE = Span(0.01, 0.3, 0.01)


@dataclass(frozen=True)
class Tuned:
    settings: Settings
    cv_rmse: float
    """The winner's mean over the folds. It was chosen on them, so this flatters it."""
    history: Floats
    """The best `cv_rmse` after each iteration."""
    history_evaluations: Ints
    evaluations: int
    """Candidates that the optimiser asked about, repeats included."""
    fits: int
    """Boosters trained for them."""


def tune(
    x: Floats,
    y: Floats,
    folds: Sequence[tuple[Ints, Ints]],
    *,
    optimiser: str | Optimiser = "apo",
    population: int,
    iterations: int,
    seed: int,
    sample_weight: Floats | None = None,
    monotone: Sequence[int] | None = None,
    fixed: Parameters | None = None,
    shortcuts: bool = True,
    early_stopping: bool = True,
) -> Tuned:
    """The settings with the lowest RMSE over `folds`, each a pair of training and validation rows.

    Early stopping picks one number of rounds for all folds, up to `n_estimators`; without it all are grown. `fixed`
    adds to or overrides the paper's parameters. `sample_weight` weighs both the fit and the RMSE; XGBoost counts
    `min_child_weight` and `reg_lambda` in the same unit, so keep its mean near 1.
    """
    examples = Examples.checked(x, y, sample_weight)
    if not folds or not all(examples.weight[rows].any() for fold in folds for rows in fold):
        raise ValueError("need at least one fold, each with training and validation rows that carry weight")
    prepared = [Fold(Trees(examples.take(fit), seed, monotone, fixed), examples.take(held)) for fit, held in folds]
    race = Race(prepared, abandon=shortcuts, early_stopping=early_stopping)

    def decode(point: list[float]) -> Settings:
        return Settings(
            subsample=SUBSAMPLE.at(point[0], rounded=shortcuts),
            max_depth=int(MAX_DEPTH.at(point[1], rounded=True)),
            learning_rate=LEARNING_RATE.at(point[2], rounded=shortcuts),
            rounds=prepared[0].trees.max_rounds,
        )

    best = find_optimiser(optimiser).minimise(
        lambda points: np.array([race.score(decode(point)) for point in points.tolist()]),
        np.zeros(3),
        np.ones(3),
        population=population,
        iterations=iterations,
        rng=np.random.default_rng(seed),
    )
    return Tuned(race.winner(), best.value, best.history, best.history_evaluations, best.evaluations, race.fits)


def fit_booster(
    x: Floats,
    y: Floats,
    settings: Settings,
    *,
    seed: int,
    sample_weight: Floats | None = None,
    monotone: Sequence[int] | None = None,
    fixed: Parameters | None = None,
) -> xgboost.Booster:
    """A booster of `settings.rounds` trees on all the rows."""
    trees = Trees(Examples.checked(x, y, sample_weight), seed, monotone, fixed)
    booster = trees.start(settings)
    trees.grow(booster, range(settings.rounds))
    return booster
