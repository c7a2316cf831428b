"""Train a model, score it, and write it with its card."""

from pathlib import Path

import numpy as np

from mixstrength.concrete.fields import AGE, TEMPERATURE
from mixstrength.errors import InvalidInputError
from mixstrength.schemas.options import Recipe
from mixstrength.schemas.records import given_of
from mixstrength.schemas.results import HeldOutMetrics
from mixstrength.strength import modelfile
from mixstrength.strength.modelfile import CheckPrediction, ModelFile, Parameters
from mixstrength.strength.predictor import Predictor

from . import metrics
from .card import model_card, summary
from .data import Dataset
from .folds import grouped_folds
from .held_out import CrossValidation, fit_all, headline_rows
from .recipes import Plan
from .recipes.parameters import has_enough, rows_for


def fit(dataset: Dataset, recipe: Recipe, plan: Plan, out: Path) -> ModelFile:
    """Write the model to `out/FAMILY`."""
    if not has_enough(dataset, recipe):
        raise InvalidInputError.at(
            "--recipe", f"{recipe} has no age input, and too few mixes have a 28-day result: use anchored"
        )
    folder = out / dataset.family.name
    folder.mkdir(parents=True, exist_ok=True)  # fail now, not after the training
    folds = grouped_folds(dataset.groups, plan.folds, plan.seed)
    datasets = [dataset, *(dataset.take(train) for train, _ in folds)]
    parameters, *without_folds = fit_all(datasets, recipe, plan, f"{dataset.family.name}, {recipe}")

    held_out = _metrics(CrossValidation.of(dataset, folds, without_folds), parameters)
    used = rows_for(dataset, recipe)
    model = ModelFile(
        algorithm=plan.algorithm(dataset.family),
        seed=plan.seed,
        summary=summary(used, held_out),
        sources=used.sources,
        metrics=held_out,
        checks=_checks(parameters),
        parameters=parameters,
    )
    modelfile.write(folder, model, model_card(model, used))
    return model


def _metrics(validation: CrossValidation, parameters: Parameters) -> HeldOutMetrics:
    dataset = validation.dataset
    rows, scope = headline_rows(dataset)
    if AGE in parameters.answerable and np.ptp(dataset.mixes.column(AGE)[rows]):
        rows, scope = rows & (dataset.mixes.column(AGE) == parameters.answerable[AGE][0]), "28-day results"
    measured = dataset.strength_mpa[rows]
    median, lower, upper = validation.strengths_mpa()[:, rows]
    return HeldOutMetrics(
        held_out="studies" if dataset.has_studies else "mixes",
        scope=scope,
        rows=len(measured),
        groups=len(np.unique(dataset.groups[rows])),
        rmse_mpa=round(metrics.rmse(measured, median), 2),
        mae_mpa=round(metrics.mae(measured, median), 2),
        coverage=round(float(np.mean((lower <= measured) & (measured <= upper))), 3),
    )


def _checks(parameters: Parameters) -> list[CheckPrediction]:
    """Variations on the family's example, so that no row of the training data is stored."""
    predictor = Predictor(parameters)
    family, varied = predictor.family, ("water_kg_m3", "fine_aggregate_kg_m3", AGE, TEMPERATURE)
    changes = (
        dict(zip(varied, values, strict=True))
        | {name: low for name, (low, _) in parameters.answerable.items() if name in varied}
        for values in ((150, 850, 3, 45), (170, 750, 28, 20), (205, 600, 90, 8))
    )
    mixes = [{**family.example, **change} for change in changes]
    strengths = predictor.estimate(predictor.check(given_of(mixes)).all_or_raise("")).strengths_mpa
    return [
        CheckPrediction(mix=mix, strength_mpa=median, lower_mpa=lower, upper_mpa=upper)
        for mix, (median, lower, upper) in zip(mixes, strengths.T.tolist(), strict=True)
    ]
