"""The RHA paper's experiments (its sections 4 to 6), and the same models on held-out studies."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import xgboost
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from mixstrength.concrete.arrays import Floats

from ..folds import Fold
from ..learners.boosting import Settings, fit_booster, tune
from . import papers
from .budgets import Budget
from .jobs import Jobs
from .sample import Sample, random_split

HYBRIDS = {"ngo": "NGO-XGBoost", "apo": "APO-XGBoost", "cfoa": "CFOA-XGBoost"}
RANDOM = "Random-XGBoost"
_TUNING_FOLDS = 5
SHUFFLES = 30


@dataclass(frozen=True)
class Hybrid:
    """A search, and the booster that it chose."""

    predicted_mpa: list[float]
    """For every row of the sample."""
    settings: Settings
    curve: list[tuple[int, float]]
    """Evaluations and cross-validated RMSE, at each improvement and at the end."""

    @property
    def evaluations(self) -> int:
        return self.curve[-1][0]

    @property
    def cv_rmse_mpa(self) -> float:
        return self.curve[-1][1]

    def cv_rmse_after(self, evaluations: int) -> float:
        return min(rmse for spent, rmse in self.curve if spent <= evaluations)


@dataclass(frozen=True)
class Trial:
    """Every model on one split."""

    split: Fold
    hybrids: dict[tuple[str, int], Hybrid]
    """By optimiser and population."""
    random: Hybrid
    """With as many evaluations as the costliest of the hybrids."""
    baselines: dict[str, list[float]]

    def populations(self, optimiser: str) -> dict[int, Hybrid]:
        return {population: hybrid for (name, population), hybrid in self.hybrids.items() if name == optimiser}

    def population_by_cv(self, optimiser: str) -> int:
        hybrids = self.populations(optimiser)
        return min(hybrids, key=lambda population: hybrids[population].cv_rmse_mpa)

    def predictions_mpa(self, populations: dict[str, int] | None = None) -> dict[str, Floats]:
        """The paper's six models. Unless populations are given, cross-validation on the training rows picks them."""
        populations = populations or {optimiser: self.population_by_cv(optimiser) for optimiser in HYBRIDS}
        hybrids = {HYBRIDS[key[0]]: self.hybrids[key].predicted_mpa for key in populations.items()}
        return {model: np.array(predicted) for model, predicted in (hybrids | self.baselines).items()}


@dataclass(frozen=True)
class Study:
    main: Trial
    on_folds: list[Trial]
    permutation_mpa: Floats
    """Per input, how much APO-XGBoost's test RMSE rises when that input is shuffled."""
    shap_mpa: Floats
    """Per input, the mean size of its SHAP values on the test rows."""


def run(sample: Sample, budget: Budget, seed: int, jobs: Jobs) -> Study:
    x, y = sample.x, sample.y
    splits = [random_split(np.arange(len(y)), (seed, 0)), *sample.folds]
    # Within folds the population is fixed beforehand: the main split chose its own with the held-out rows in view.
    fixed = [(name, budget.fold_population or population) for name, population in papers.RHA_POPULATIONS.items()]
    every = [(name, population) for population in reversed(budget.populations) for name in HYBRIDS]
    searches = [every] + [fixed] * len(sample.folds)

    def search(number: int, optimiser: str, population: int, iterations: int) -> partial[Hybrid]:
        return partial(fit_hybrid, x, y, splits[number], optimiser, population, iterations, budget.shortcuts, seed)

    swarms = jobs.run(
        "Swarm searches",
        {(n, key): search(n, *key, budget.tuning_iterations) for n, keys in enumerate(searches) for key in keys},
    )
    hybrids = [{key: swarms[n, key] for key in sorted(keys)} for n, keys in enumerate(searches)]
    costliest = [max(hybrid.evaluations for hybrid in found.values()) for found in hybrids]
    random = jobs.run("Random search", {n: search(n, "random", 1, count) for n, count in enumerate(costliest)})
    baselines = jobs.run("Untuned", {n: partial(fit_baselines, x, y, split, seed) for n, split in enumerate(splits)})
    main, *on_folds = (Trial(split, hybrids[n], random[n], baselines[n]) for n, split in enumerate(splits))
    settings = main.hybrids["apo", main.population_by_cv("apo")].settings
    return Study(main, on_folds, *_importances(x, y, main.split, settings, seed))


def _z_scores(x: Floats, split: Fold) -> Floats:
    scores: Floats = StandardScaler().fit(x[split[0]]).transform(x)
    return scores


def fit_hybrid(
    x: Floats, y: Floats, split: Fold, optimiser: str, population: int, iterations: int, shortcuts: bool, seed: int
) -> Hybrid:
    z, train = _z_scores(x, split), split[0]
    tuned = tune(
        z[train],
        y[train],
        list(KFold(_TUNING_FOLDS, shuffle=True, random_state=seed).split(train)),
        optimiser=optimiser,
        population=population,
        iterations=iterations,
        seed=seed,
        shortcuts=shortcuts,
    )
    kept = np.diff(tuned.history, prepend=np.inf) < 0
    kept[-1] = True
    curve = list(zip(tuned.history_evaluations[kept].tolist(), tuned.history[kept].tolist(), strict=True))
    booster = fit_booster(z[train], y[train], tuned.settings, seed=seed)
    return Hybrid(booster.inplace_predict(z).tolist(), tuned.settings, curve)


def fit_baselines(x: Floats, y: Floats, split: Fold, seed: int) -> dict[str, list[float]]:
    """Predictions for every row from the three untuned models of Table 3."""
    z, train = _z_scores(x, split), split[0]
    given = papers.RHA_TABLE_3["XGBoost"]
    settings = Settings(given["subsample"], int(given["max_depth"]), given["learning_rate"], int(given["n_estimators"]))
    forest = RandomForestRegressor(**papers.RHA_TABLE_3["Random forest"], random_state=seed, n_jobs=1)
    return {
        "XGBoost": fit_booster(z[train], y[train], settings, seed=seed).inplace_predict(z).tolist(),
        "Random forest": forest.fit(z[train], y[train]).predict(z).tolist(),
        "SVR": SVR(kernel="rbf", **papers.RHA_TABLE_3["SVR"]).fit(z[train], y[train]).predict(z).tolist(),
    }


def _importances(x: Floats, y: Floats, split: Fold, settings: Settings, seed: int) -> tuple[Floats, Floats]:
    z, (train, test) = _z_scores(x, split), split
    booster = fit_booster(z[train], y[train], settings, seed=seed)
    model = xgboost.XGBRegressor(n_jobs=1)
    model.load_model(booster.save_raw())
    shuffled = permutation_importance(
        model, z[test], y[test], scoring="neg_root_mean_squared_error", n_repeats=SHUFFLES, random_state=seed, n_jobs=1
    )
    # The last column is the expected value, not an input.
    shap = booster.predict(xgboost.DMatrix(z[test], nthread=1), pred_contribs=True)[:, :-1]
    return shuffled.importances_mean, np.abs(shap).mean(axis=0, dtype=np.float64)
