"""Cross-validation of many XGBoost settings, sparing the work that cannot change the winner."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import xgboost

from mixstrength.concrete.arrays import Floats

from .examples import Examples
from .trees import Settings, Trees

# Early stopping looks at the error every few rounds, and gives up after this many looks without a new low.
_ROUNDS_PER_LOOK = 10
_PATIENCE_LOOKS = 1
# A candidate is dropped when it trails by this share of the RMSE, divided by the number of folds seen.
_HOPELESS_LAG = 0.01


class Fold:
    def __init__(self, trees: Trees, validation: Examples) -> None:
        self.trees = trees
        self.matrix = xgboost.DMatrix(validation.x, nthread=1)
        self._y = validation.y
        self._share = validation.weight / validation.weight.sum()

    def rmse(self, booster: xgboost.Booster) -> float:
        errors = booster.predict(self.matrix, validate_features=False) - self._y
        return float(np.sqrt(self._share @ errors**2))


class _Curve:
    """One fold's validation RMSE at each look. Its booster grows only as far as someone asks."""

    def __init__(self, fold: Fold, settings: Settings, early_stopping: bool) -> None:
        self._fold = fold
        self._booster = fold.trees.start(settings, fold.matrix)
        self._rmse: list[float] = []
        self._step = _ROUNDS_PER_LOOK if early_stopping else settings.rounds
        self.rounds = [*range(self._step, settings.rounds, self._step), settings.rounds]

    def at(self, look: int) -> float:
        for new in range(len(self._rmse), look + 1):
            self._fold.trees.grow(self._booster, range(new * self._step, self.rounds[new]))
            self._rmse.append(self._fold.rmse(self._booster))
        return self._rmse[look]


def _stop_early(curves: Sequence[_Curve]) -> tuple[int, Floats]:
    """The number of rounds at which the mean of the curves is lowest, and each curve's RMSE there."""
    best, lowest = 0, np.inf
    for look in range(len(curves[0].rounds)):
        total = sum(curve.at(look) for curve in curves)
        if total < lowest:
            best, lowest = look, total
        elif look - best >= _PATIENCE_LOOKS:
            break
    return curves[0].rounds[best], np.array([curve.at(best) for curve in curves])


class Race:
    """Scores candidates by mean validation RMSE, and keeps the best. Only one that finishes every fold can win."""

    def __init__(self, folds: Sequence[Fold], *, abandon: bool, early_stopping: bool) -> None:
        self._folds, self._abandon, self._early_stopping = folds, abandon, early_stopping
        self._scores: dict[Settings, float] = {}
        self._finishers: dict[Settings, float] = {}
        self._pace = np.zeros(len(folds))
        self.fits = 0

    def winner(self) -> Settings:
        return min(self._finishers, key=self._finishers.__getitem__)

    def score(self, settings: Settings) -> float:
        if settings not in self._scores:
            self._scores[settings] = self._run(settings)
        return self._scores[settings]

    def _run(self, settings: Settings) -> float:
        curves: list[_Curve] = []
        for fold in self._folds:
            if curves and self._abandon and self._finishers:
                # The pace is the finishers' mean on the same folds. The best one alone was partly lucky, and its luck
                # on the first fold would shut out better candidates.
                lag = _stop_early(curves)[1].mean() - self._pace[: len(curves)].mean()
                if lag > _HOPELESS_LAG * self._pace.mean() / len(curves):
                    return float(self._pace.mean() + lag)
            curves.append(_Curve(fold, settings, self._early_stopping))
            self.fits += 1
        rounds, fold_rmse = _stop_early(curves)
        self._finishers[replace(settings, rounds=rounds)] = float(fold_rmse.mean())
        self._pace += (fold_rmse - self._pace) / len(self._finishers)
        return float(fold_rmse.mean())
