"""The recipes' curves, and the two baselines that they are scored against."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, TEMPERATURE, WATER_BINDER
from mixstrength.strength.curve import Curve
from mixstrength.strength.law import TERMS, Drivers, Law
from mixstrength.strength.learners import AGE_TERM, Learner, input_matrix

from ..data import Dataset
from ..folds import random_folds
from ..learners.trees import Parameters
from .law import LawFit, fit_law, oldest_days
from .learning import Task, tuned_learner
from .plan import Fitter, Plan

# However w/b is raised (more water, less binder, with or without rebalancing the aggregates or the dosage), none of
# these moves the way that adds strength. The aggregates' masses could, so the learners see only the sand's share.
_MIX_DIRECTIONS = {
    WATER_BINDER: -1,
    "water_kg_m3": -1,
    "binder_kg_m3": 1,
    "replacement_percent": 0,
    "sand_share": 0,
    "superplasticizer_kg_m3": 1,
}
# A monotone booster can never take back a step that noise made too large. So each step is the mean of several
# trees, under a loss that heeds outliers less.
_STEADY_TREES: Parameters = {"num_parallel_tree": 4, "objective": "reg:pseudohubererror", "huber_slope": 0.15}
_STUDIES_IN_A_LEAF = 5  # so that no leaf can memorise one laboratory


def constant(dataset: Dataset, plan: Plan) -> Fitter:
    def fit(rows: Dataset) -> Curve:
        level = float(np.log(rows.with_levels().strength_mpa.mean()))
        return _curve(rows, Law(coefficients=dict.fromkeys(TERMS, 0.0) | {"level": level}))

    return fit


def law_alone(dataset: Dataset, plan: Plan) -> Fitter:
    return lambda rows: _curve(rows, fit_law(rows).law)


def published(dataset: Dataset, plan: Plan) -> Fitter:
    """The paper's learner on the paper's inputs, in MPa, tuned on random folds as the paper tunes it."""
    directions = {name: 0 for name in dataset.family.paper_inputs if dataset.varies(name)}

    def task(rows: Dataset) -> Task:
        return Task(directions, rows.mixes.matrix(list(directions)), rows.strength_mpa, np.ones(len(rows)))

    folds = random_folds(len(dataset), plan.inner_fold_count, plan.seed)
    learn = tuned_learner(dataset.family, task(dataset), folds, plan, as_published=True)
    return lambda rows: _curve(rows, None, learn(task(rows)))


def anchored(dataset: Dataset, plan: Plan) -> Fitter:
    """The law, a learner on what it leaves within studies, and another on the studies' levels."""
    whole = fit_law(dataset)
    of_mix = {name: direction for name, direction in _MIX_DIRECTIONS.items() if dataset.varies(name)}
    of_curing = {AGE_TERM: 1} if dataset.varies(AGE) else {}
    of_curing |= {TEMPERATURE: 0} if dataset.varies(TEMPERATURE) else {}
    yielded = _yielded_terms(dataset)

    def within_studies(rows: Dataset, fit: LawFit) -> tuple[Law, Task]:
        law = Law(coefficients={term: c * (1 - yielded.get(term, 0)) for term, c in fit.law.coefficients.items()})
        target = np.log(rows.strength_mpa) - law.ln_strength(fit.drivers)
        # Errors are judged in MPa, where strong mixes weigh more.
        weight = np.exp(fit.law.ln_strength(fit.drivers)) * rows.study_weights(0.5)
        task = _task(of_mix | of_curing, rows, fit.drivers, target, weight)
        return law, replace(task, tree_parameters=_STEADY_TREES)

    def between_studies(rows: Dataset, curve: Curve) -> Task:
        drivers = curve.drivers(rows.mixes)
        target = np.log(rows.strength_mpa) - curve.ln_strength(rows.mixes, drivers)
        # Plain and blended mixes come from different sources, so replacement would stand in for the source.
        inputs = {name: direction for name, direction in of_mix.items() if name != "replacement_percent"}
        task = _task(inputs, rows, drivers, target, rows.study_weights(1.0))
        one_study = len(rows) / len(np.unique(rows.study))
        return replace(task, tree_parameters={"min_child_weight": _STUDIES_IN_A_LEAF * one_study})

    folds = plan.inner_folds(dataset)
    law, task = within_studies(dataset, whole)
    learn = tuned_learner(dataset.family, task, folds, plan, as_published=False)
    learn_level = None
    if dataset.has_studies:
        task = between_studies(dataset, _curve(dataset, law, learn(task)))
        learn_level = tuned_learner(dataset.family, task, folds, plan, as_published=False)

    def fit(rows: Dataset) -> Curve:
        law, task = within_studies(rows, fit_law(rows))
        curve = _curve(rows, law, learn(task))
        return _curve(rows, law, curve.learner, learn_level(between_studies(rows, curve))) if learn_level else curve

    return fit


CURVES: Mapping[str, Callable[[Dataset, Plan], Fitter]] = {
    "constant": constant,
    "law": law_alone,
    "published": published,
    "anchored": anchored,
}


def _yielded_terms(dataset: Dataset) -> dict[str, float]:
    """The share of each slope that the law leaves to the learner.

    A monotone learner can steepen a slope but never flatten it, so it needs room. That pays on one source's table.
    Across studies the learner is held back so hard that it could not put the slope back.
    """
    if dataset.has_studies:
        return {}
    by_ratio, by_age = dataset.varies(WATER_BINDER), dataset.varies(AGE)
    terms = {
        "richness": by_ratio,
        "richness_short_of_lean": by_ratio,
        "gain_of_cement": by_age,
        "gain_of_addition": by_age,
        "lag_of_lean_mixes": by_ratio and by_age,
    }
    return {term: 0.5 for term, varied in terms.items() if varied}


def _task(directions: Mapping[str, int], rows: Dataset, drivers: Drivers, target: Floats, weight: Floats) -> Task:
    return Task(directions, input_matrix(list(directions), rows.mixes, drivers), target, weight / weight.mean())


def _curve(rows: Dataset, law: Law | None, learner: Learner | None = None, level: Learner | None = None) -> Curve:
    return Curve(
        law=law,
        learner=learner,
        level_learner=level,
        oldest_days=oldest_days(rows),
        strength_range_mpa=(rows.strength_mpa.min(), rows.strength_mpa.max()),
    )
