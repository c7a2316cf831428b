"""Nothing that is scored takes part in fitting, tuning or calibrating what scores it.

The strengths of one fold are poisoned, and whatever is said to be blind to that fold must come out the same.
"""

from dataclasses import replace

import numpy as np
import pytest
from mixstrength.training.data import load
from mixstrength.training.held_out import CrossValidation
from mixstrength.training.learners import boosting
from mixstrength.training.recipes import FitOptions, fit_parameters, learning, parameters

import mixstrength
from tests.training.generated_results import generated_results

QUICK = ("--folds", 2, "--population", 3, "--iterations", 1)


@pytest.fixture(autouse=True)
def one_process(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


def watch(monkeypatch, owner, name):
    """The arguments and the outcome of each call."""
    calls, function = [], getattr(owner, name)

    def watched(*arguments, **options):
        calls.append((arguments, function(*arguments, **options)))
        return calls[-1][1]

    monkeypatch.setattr(owner, name, watched)
    return calls


def poisoned(strength_mpa, rows):
    factors = np.ones(len(strength_mpa))
    factors[rows] = np.random.default_rng(1).uniform(1.3, 2.2, len(rows))
    return strength_mpa * factors


def assert_blind_to_its_first_fold(clean, dirty):
    (model, held), (other, _) = clean.models
    assert dirty.dataset.strength_mpa[held].min() > clean.dataset.strength_mpa[held].min()
    assert dirty.models[0][0].parameters.model_dump() == model.parameters.model_dump()
    assert dirty.models[1][0].parameters.model_dump() != other.parameters.model_dump()
    assert (dirty.strengths_mpa()[:, held] == clean.strengths_mpa()[:, held]).all()
    assert (dirty.law_mpa()[held] == clean.law_mpa()[held]).all()


def holds_groups_whole(validation, groups):
    (_, first), (_, second) = validation.models
    return not set(groups[first]) & set(groups[second])


@pytest.fixture
def run_twice(train, tmp_path, monkeypatch):
    """Run a command on a table, and again with the rows of its first fold poisoned. Each run's validations."""

    def run(table, *arguments):
        calls, runs = watch(monkeypatch, CrossValidation, "of"), []
        for _ in range(2):
            table.to_csv(tmp_path / "results.csv", index=False)
            train(*arguments, "--data", tmp_path / "results.csv", *QUICK)
            runs.append([validation for _, validation in calls])
            calls.clear()
            table = table.assign(strength_mpa=poisoned(table["strength_mpa"], runs[0][0].models[0][1]).round(1))
        return runs

    return run


@pytest.mark.parametrize(
    ("family", "recipe", "studies"),
    [("ggbfs", "anchored", 12), ("rha", "anchored", 12), ("rha", "published", 12), ("ggbfs", "anchored", 1)],
)
def test_fit_scores_each_fold_with_a_model_that_never_saw_it(run_twice, tmp_path, family, recipe, studies):
    table = generated_results(45, studies=studies, addition=family)
    table = table.loc[table.index.repeat(2)].assign(age_days=[7, 28] * len(table))
    (clean,), (dirty,) = run_twice(table, "fit", family, "--recipe", recipe, "--out", tmp_path)
    assert_blind_to_its_first_fold(clean, dirty)
    assert holds_groups_whole(clean, (table["study"] if studies > 1 else table.index).to_numpy())

    median, lower, upper = dirty.strengths_mpa()
    measured, stored = dirty.dataset.strength_mpa, mixstrength.load(family, models=tmp_path).info.metrics
    assert stored.rmse_mpa == pytest.approx(np.sqrt(np.mean((median - measured) ** 2)), abs=0.006)
    assert stored.r_squared == pytest.approx(1 - np.mean((median - measured) ** 2) / measured.var(), abs=0.001)
    assert stored.coverage == pytest.approx(np.mean((lower <= measured) & (measured <= upper)), abs=0.001)


def test_so_does_evaluate_for_every_recipe(run_twice):
    table = generated_results(70, studies=12, addition="rha")
    clean, dirty = run_twice(table, "evaluate", "rha")
    whole = [holds_groups_whole(validation, table["study"].to_numpy()) for validation in clean]
    assert whole == [True] * 4 + [False] * 2  # the last two are the papers' random splits
    for pair in zip(clean[:4], dirty, strict=False):
        assert_blind_to_its_first_fold(*pair)


@pytest.mark.parametrize("calibration", ["fit_scatter", "fit_priors"])
def test_the_interval_and_the_priors_rest_on_residuals_of_unseen_studies(monkeypatch, tmp_path, calibration):
    generated_results(90, studies=12).to_csv(tmp_path / "results.csv", index=False)
    dataset, options = load("ggbfs", tmp_path / "results.csv"), FitOptions(folds=2, population=3, iterations=1)
    monkeypatch.setattr(learning, "_WEIGHT_DECAYS", (1.0,))  # tuning sees every inner fold, so it is given no choice
    calls, (kept, held) = watch(monkeypatch, parameters, calibration), options.inner_folds(dataset)[0]
    assert not set(dataset.study[kept]) & set(dataset.study[held])
    for rows in (dataset, replace(dataset, strength_mpa=poisoned(dataset.strength_mpa, held))):
        fit_parameters(rows, "anchored", options)
    clean, dirty = (on_curve.ln_strength for (_, on_curve), _ in calls)
    assert (clean[held] == dirty[held]).all()
    assert (clean[kept] != dirty[kept]).all()


@pytest.mark.parametrize(
    ("learner", "owner", "name", "place"),
    [("network", learning._Swarm, "ensemble", 1), ("booster", boosting, "Trees", 0)],
)
def test_tuning_fits_on_whole_studies_and_scores_on_the_others(monkeypatch, tmp_path, learner, owner, name, place):
    """Each study has a w/b of its own, which shows whose rows a learner is given."""
    table = generated_results(80, studies=8)
    table["water_binder_ratio"] = 0.4 + 0.02 * table["study"].str[4:].astype(int)
    table.to_csv(tmp_path / "results.csv", index=False)
    calls = watch(monkeypatch, owner, name)
    options = FitOptions(learner=learner, folds=2, population=3, iterations=1)
    fit_parameters(load("ggbfs", tmp_path / "results.csv"), "anchored", options)
    first, second = (set(arguments[place].x[:, 0].round(6)) for arguments, _ in calls[:2])
    assert (len(first), len(second), len(first | second)) == (4, 4, 8)
