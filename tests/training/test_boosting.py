from dataclasses import replace

import numpy as np
import pytest
from mixstrength.training.learners.boosting import LEARNING_RATE, MAX_DEPTH, SUBSAMPLE, Settings, fit_booster, tune
from mixstrength.training.optimisers import OPTIMISERS
from sklearn.model_selection import KFold
from xgboost import XGBRegressor

RNG = np.random.default_rng(0)
# Generated rows. Few distinct values keep the trees quick, as in real mix tables.
X = RNG.integers(-6, 7, (120, 3)) / 6
Y = np.sin(3 * X[:, 0]) + X[:, 1] * X[:, 2] + 0.1 * RNG.standard_normal(len(X))
FOLDS = list(KFold(4, shuffle=True, random_state=0).split(X))
SETTINGS = Settings(subsample=0.8, max_depth=4, learning_rate=0.2, rounds=30)
SMALL = {"population": 4, "iterations": 2, "seed": 3}


def cross_validate(settings, weight, **options):
    errors = []
    for fit, held in FOLDS:
        booster = fit_booster(X[fit], Y[fit], settings, seed=3, sample_weight=weight[fit], **options)
        errors.append(np.sqrt(np.average((booster.inplace_predict(X[held]) - Y[held]) ** 2, weights=weight[held])))
    return np.mean(errors)


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_the_reported_error_is_that_of_the_reported_settings(optimiser):
    weight = np.linspace(0.5, 1.5, len(Y))
    options = {"monotone": [0, 1, 0], "fixed": {"reg_lambda": 3, "n_estimators": 45}}
    tuned = tune(X, Y, FOLDS, optimiser=optimiser, **SMALL, sample_weight=weight, **options)
    assert tuned.cv_rmse == pytest.approx(cross_validate(tuned.settings, weight, **options))
    assert tuned.cv_rmse == tuned.history[-1] < 0.7 * Y.std()
    assert tuned.settings.rounds <= 45


def test_shortcuts_save_most_fits_and_lose_little():
    size = {"optimiser": "ngo", "population": 6, "iterations": 6, "seed": 0}
    quick, full = tune(X, Y, FOLDS, **size), tune(X, Y, FOLDS, **size, shortcuts=False)
    assert quick.evaluations == full.evaluations
    assert quick.fits < full.fits / 2
    assert quick.cv_rmse < 1.05 * full.cv_rmse


def test_early_stopping_grows_few_trees_on_noise():
    noise = np.random.default_rng(1).standard_normal(len(X))
    on_noise, on_signal = (tune(X, y, FOLDS, **SMALL, fixed={"learning_rate": 0.1}) for y in (noise, Y))
    assert on_noise.settings.rounds == 10 < on_signal.settings.rounds


def test_without_early_stopping_every_tree_is_grown_and_scored():
    fixed = {"n_estimators": 45, "learning_rate": 1}
    stopped, full = (tune(X, Y, FOLDS, **SMALL, fixed=fixed, early_stopping=early) for early in (True, False))
    assert stopped.settings.rounds < full.settings.rounds == 45
    assert full.cv_rmse == pytest.approx(cross_validate(full.settings, np.ones(len(Y)), fixed=fixed))


def test_the_seed_decides_the_search():
    first, again = tune(X, Y, FOLDS, **SMALL), tune(X, Y, FOLDS, **SMALL)
    assert (first.settings, first.cv_rmse) == (again.settings, again.cv_rmse)
    assert tune(X, Y, FOLDS, **SMALL | {"seed": 4}).cv_rmse != first.cv_rmse


@pytest.mark.parametrize(("span", "values"), [(SUBSAMPLE, 11), (MAX_DEPTH, 8), (LEARNING_RATE, 30)])
def test_every_rounded_value_gets_an_equal_share_of_the_box(span, values):
    found, counts = np.unique([span.at(p, rounded=True) for p in np.linspace(0, 1, 6001)], return_counts=True)
    assert found == pytest.approx(np.linspace(span.low, span.high, values))
    assert np.ptp(counts) <= 2


def test_the_booster_is_the_papers_xgboost():
    paper = XGBRegressor(n_estimators=30, subsample=0.8, max_depth=4, learning_rate=0.2, random_state=5, n_jobs=1)
    paper.set_params(colsample_bytree=0.8, min_child_weight=2, reg_alpha=0, reg_lambda=1, seed_per_iteration=True)
    assert fit_booster(X, Y, SETTINGS, seed=5).inplace_predict(X) == pytest.approx(paper.fit(X, Y).predict(X), abs=1e-5)


def test_fixed_parameters_override_tuned_ones():
    overridden = fit_booster(X, Y, SETTINGS, seed=0, fixed={"max_depth": 1})
    stumps = fit_booster(X, Y, replace(SETTINGS, max_depth=1), seed=0)
    assert np.array_equal(overridden.inplace_predict(X), stumps.inplace_predict(X))


def test_directions_hold_against_the_data():
    booster = fit_booster(X, Y, SETTINGS, seed=0, monotone=[-1, 0, 1])
    assert np.all(booster.inplace_predict(X + np.array([-0.4, 0, 0.4])) >= booster.inplace_predict(X))


@pytest.mark.parametrize("folds", [[], [(np.arange(120), np.arange(0))]])
def test_empty_folds_are_refused(folds):
    with pytest.raises(ValueError, match="at least one fold"):
        tune(X, Y, folds, **SMALL)
