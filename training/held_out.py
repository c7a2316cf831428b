"""Nested cross-validation: a whole fit, tuning and interval included, is repeated without each fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.strength.modelfile import Parameters
from mixstrength.strength.predictor import Predictor

from .data import Dataset
from .folds import Fold
from .recipes import Plan, fit_parameters


def fit_all(datasets: Sequence[Dataset], recipe: str, plan: Plan, label: str) -> list[Parameters]:
    """A model of each data set, on every core, with a progress bar."""
    fits = Parallel(n_jobs=-1, return_as="generator")(delayed(fit_parameters)(rows, recipe, plan) for rows in datasets)
    return list(tqdm(fits, desc=label, total=len(datasets), unit="fit"))


@dataclass(frozen=True)
class CrossValidation:
    """For each fold, its rows and a model that saw none of them."""

    dataset: Dataset
    models: list[tuple[Predictor, Ints]]

    @classmethod
    def of(cls, dataset: Dataset, folds: Sequence[Fold], fitted: Sequence[Parameters]) -> "CrossValidation":
        return cls(dataset, [(Predictor(fit), held) for fit, (_, held) in zip(fitted, folds, strict=True)])

    def strengths_mpa(self) -> Floats:
        """Each row's median and interval, as `Estimates.strengths_mpa` gives them."""
        strengths = np.zeros((3, len(self.dataset)))
        for predictor, held in self.models:
            strengths[:, held] = predictor.estimate(self.dataset.mixes.take(held)).strengths_mpa
        return strengths


def headline_rows(dataset: Dataset) -> tuple[Bools, str]:
    """The rows that a model's error is quoted on. Plain concrete is in the public data only to steady the law."""
    if dataset.public and dataset.has_studies:
        return dataset.blends_at_28_days, "28-day results of mixes with the addition"
    return ~dataset.ratio_only, "all results"
