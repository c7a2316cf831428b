"""The recipes' curves, and the two baselines that they are scored against."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import BINDER, SAND_SHARE, TEMPERATURE
from mixstrength.concrete.materials import ADDITIONS, SUPERPLASTICIZER
from mixstrength.strength.curve import Curve
from mixstrength.strength.law import Law
from mixstrength.strength.learners import (
    AGE_TERM,
    CLASS_STEP,
    CLASS_UNKNOWN,
    LN_WATER,
    LN_WATER_BINDER,
    Inputs,
    Learner,
    column_behind,
)

from ..data import Dataset
from ..folds import random_folds
from ..learners.trees import Parameters
from .fit_options import FitOptions, Fitter
from .law import fit_law
from .learning import Task, tuned_learner

# However w/b is raised (more water, less binder, with or without rebalancing the aggregates or the dosage), none of
# these moves the way that adds strength. The aggregates' masses could, so the learners see only the sand's share.
_MIX_DIRECTIONS = {
    LN_WATER_BINDER: -1,
    LN_WATER: -1,
    BINDER: 1,
    **{addition.percent_field: 0 for addition in ADDITIONS},
    SAND_SHARE: 0,
    SUPERPLASTICIZER.mass_field: 1,
    CLASS_STEP: 1,
    CLASS_UNKNOWN: 0,
}
# Between laboratories, the ages that one tests at would stand in for its level. So these are for one source only.
_CURING_DIRECTIONS = {AGE_TERM: 1, TEMPERATURE: 0}
_LEAST_RECORDED_SHARE = 0.75
# A monotone booster can never take back a step that noise made too large. So on one source each step is the mean of
# several trees, under a loss that heeds outliers less.
_STEADY_TREES: Parameters = {
    "num_parallel_tree": 4,
    "objective": "reg:pseudohubererror",
    "huber_slope": 0.15,
    "base_score": 0.0,
}
_SMALL_TREES: Parameters = {
    "n_estimators": 60,
    "max_leaves": 16,
    "grow_policy": "lossguide",
    "max_bin": 32,
    "colsample_bytree": 1,
    "colsample_bynode": 0.4,
}
_STUDIES_TO_HALF_BELIEVE = 12  # a leaf that holds this many studies takes half of their mean


def constant(dataset: Dataset, options: FitOptions) -> Fitter:
    def fit(rows: Dataset) -> Curve:
        mean_mpa = float(rows.with_levels().strength_mpa.mean())
        return Curve(law=None, strength_range_mpa=(mean_mpa, mean_mpa))

    return fit


def law_alone(dataset: Dataset, options: FitOptions) -> Fitter:
    return lambda rows: _curve(rows, fit_law(rows))


def published(dataset: Dataset, options: FitOptions) -> Fitter:
    """The paper's learner on the paper's inputs, in MPa, tuned on random folds as the paper tunes it."""
    directions = {name: 0 for name in dataset.family.paper_inputs if dataset.varies(name)}

    def task(rows: Dataset) -> Task:
        return Task(directions, rows.mixes.matrix(list(directions)), rows.strength_mpa, np.ones(len(rows)))

    folds = random_folds(len(dataset), options.inner_fold_count, options.seed)
    learn = tuned_learner(dataset.family, task(dataset), folds, options, as_published=True)
    return lambda rows: _curve(rows, None, learn(task(rows)))


def anchored(dataset: Dataset, options: FitOptions) -> Fitter:
    """The law, and the paper's learner on all that it leaves."""
    directions = _directions(dataset)

    def task(rows: Dataset, law: Law) -> Task:
        ln_law, days = law.read(rows.mixes)
        x = _filled_in(Inputs(list(directions))(rows.mixes, days), list(directions), rows)
        slacks = {LN_WATER_BINDER: law.power} | ({AGE_TERM: law.gain} if AGE_TERM in directions else {})
        residuals = Task(directions, x, np.log(rows.strength_mpa) - ln_law, _weights(rows, np.exp(ln_law)), slacks)
        if not dataset.has_studies:
            return replace(residuals, tree_parameters=_STEADY_TREES)
        one_study = len(rows) / len(np.unique(rows.study))
        return replace(
            residuals,
            between_studies=True,
            tree_parameters={**_SMALL_TREES, "reg_lambda": _STUDIES_TO_HALF_BELIEVE * one_study},
        )

    whole = fit_law(dataset)
    learn = tuned_learner(
        dataset.family, task(dataset, whole), options.inner_folds(dataset), options, as_published=False
    )

    def fit(rows: Dataset) -> Curve:
        law = whole if rows is dataset else fit_law(rows)
        return _curve(rows, law, learn(task(rows, law)))

    return fit


CURVES: Mapping[str, Callable[[Dataset, FitOptions], Fitter]] = {
    "constant": constant,
    "law": law_alone,
    "published": published,
    "anchored": anchored,
}


def _directions(dataset: Dataset) -> dict[str, int]:
    """The inputs that vary, and that most of the rows record. The rest would only tell the tables apart."""
    offered = _MIX_DIRECTIONS if dataset.has_studies else _MIX_DIRECTIONS | _CURING_DIRECTIONS
    columns = Inputs(list(offered))(dataset.mixes, dataset.mixes.column(column_behind(AGE_TERM))).T
    return {
        name: direction
        for (name, direction), column in zip(offered.items(), columns, strict=True)
        if name == LN_WATER_BINDER or (np.ptp(column) > 1e-6 and dataset.records(name).mean() >= _LEAST_RECORDED_SHARE)
    }


def _filled_in(x: Floats, names: list[str], rows: Dataset) -> Floats:
    """Rows that lack an input borrow it from others. One value for them all would let a learner single them out."""
    rng = np.random.default_rng(0)
    for column, name in zip(x.T, names, strict=True):
        recorded = rows.records(name)
        if (lenders := recorded & ~rows.pooled).any():
            column[~recorded] = rng.choice(column[lenders], np.count_nonzero(~recorded))
    return x


def _weights(rows: Dataset, law_mpa: Floats) -> Floats:
    """Errors are judged in MPa, where strong mixes weigh more; and by study, where one far from the law weighs less."""
    weights = law_mpa * rows.study_weights(0.5)
    if rows.has_studies:
        squares = np.bincount(rows.study, (rows.strength_mpa - law_mpa) ** 2)[rows.study]
        weights *= law_mpa / (1 + np.sqrt(squares / np.bincount(rows.study)[rows.study]))
    scaled: Floats = weights / weights.mean()
    return scaled


def _curve(rows: Dataset, law: Law | None, *learners: Learner) -> Curve:
    return Curve(law=law, learners=learners, strength_range_mpa=(rows.strength_mpa.min(), rows.strength_mpa.max()))
