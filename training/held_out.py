"""Nested cross-validation: a whole fit, tuning and interval included, is repeated without each fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import AGE, SAND_SHARE, STANDARD_AGE_DAYS
from mixstrength.concrete.mixes import Mixes
from mixstrength.strength.modelfile import Parameters
from mixstrength.strength.predictor import Predictor

from .data import Dataset, catalogue
from .folds import Fold
from .processes import run_all
from .recipes import FitOptions, fit_parameters


def fit_all(datasets: Sequence[Dataset], recipe: str, options: FitOptions, label: str) -> list[Parameters]:
    """A model of each data set, on every core, with a progress bar."""
    return run_all([partial(fit_parameters, rows, recipe, options) for rows in datasets], label)


@dataclass(frozen=True)
class CrossValidation:
    """For each fold, its rows and a model that saw none of them."""

    dataset: Dataset
    models: list[tuple[Predictor, Ints]]

    @classmethod
    def of(cls, dataset: Dataset, folds: Sequence[Fold], fitted: Sequence[Parameters]) -> "CrossValidation":
        return cls(dataset, [(Predictor(fit), held) for fit, (_, held) in zip(fitted, folds, strict=True)])

    def strengths_mpa(self, mixes: Mixes | None = None) -> Floats:
        """Each row's median and interval, as `Estimates.strengths_mpa` gives them. `mixes` stand in for the rows'."""
        mixes = self.dataset.mixes if mixes is None else mixes
        strengths = np.zeros((3, len(self.dataset)))
        for predictor, held in self.models:
            strengths[:, held] = predictor.estimate(mixes.take(held)).strengths_mpa
        return strengths

    def law_mpa(self) -> Floats:
        """Each row's median without the learner."""
        strengths = np.zeros(len(self.dataset))
        for predictor, held in self.models:
            strengths[held] = np.exp(predictor.parameters.curve.read(self.dataset.mixes.take(held)).ln_law)
        return strengths


def headline_rows(dataset: Dataset, recipe: str = "anchored") -> tuple[Bools, str]:
    """The rows that a model's error is quoted on, and what they are."""
    if not (dataset.public and dataset.has_studies):
        return ~dataset.ratio_only, "all results"
    if recipe == "published":
        return dataset.blends_at_28_days, "28-day results of mixes with the addition"
    literature = dataset.records(SAND_SHARE) & ~dataset.is_from(catalogue.STATE_RECORDS) & ~dataset.ratio_only
    return literature & (dataset.mixes.column(AGE) == STANDARD_AGE_DAYS), "28-day literature with full batch weights"
