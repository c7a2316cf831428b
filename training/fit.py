"""Train a model, score it, and write it with its card."""

from pathlib import Path
from typing import Any

import numpy as np

from mixstrength.concrete.cements import STRENGTH_CLASSES
from mixstrength.concrete.fields import AGE, AIR, CEMENT_CLASS, CEMENT_TYPE, HELD, TEMPERATURE
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.errors import InvalidInputError
from mixstrength.schemas.options import Recipe
from mixstrength.schemas.records import Records
from mixstrength.schemas.results import HeldOutMetrics
from mixstrength.strength import modelfile
from mixstrength.strength.modelfile import CheckPrediction, ModelFile, Parameters
from mixstrength.strength.predictor import Predictor

from . import metrics
from .card import model_card, summary
from .data import Dataset
from .folds import grouped_folds
from .held_out import CrossValidation, fit_all, headline_rows
from .recipes import FitOptions
from .recipes.parameters import has_enough, rows_for

_CHECK_FIELDS = (
    "water_binder_ratio",
    "water_kg_m3",
    "fine_aggregate_kg_m3",
    "coarse_aggregate_kg_m3",
    AGE,
    TEMPERATURE,
)
_CHECK_MIXES = ((0.35, 150, 850, 1000, 3, 45), (0.45, 170, 750, 1050, 28, 20), (0.6, 205, 700, 1020, 90, 8))


def fit(dataset: Dataset, recipe: Recipe, options: FitOptions, out: Path) -> ModelFile:
    """Write the model to `out/FAMILY`."""
    if not has_enough(dataset, recipe):
        raise InvalidInputError.at(
            "--recipe",
            f"{recipe} takes only the paper's inputs, and they describe too few of these mixes "
            "(other additions, entrained air, or an age or curing that the paper lacks): use anchored",
        )
    folder = out / dataset.family.name
    folder.mkdir(parents=True, exist_ok=True)  # fail now, not after the training
    used = rows_for(dataset, recipe)
    folds = grouped_folds(used.groups, options.folds, options.seed)
    datasets = [used, *(used.take(train) for train, _ in folds)]
    parameters, *without_folds = fit_all(datasets, recipe, options, f"{dataset.family.name}, {recipe}")

    validation = CrossValidation.of(used, folds, without_folds)
    held_out = _metrics(validation, recipe)
    model = ModelFile(
        algorithm=options.algorithm(dataset.family),
        seed=options.seed,
        summary=summary(used, held_out),
        sources=used.sources,
        metrics=held_out,
        checks=_checks(parameters),
        parameters=parameters,
    )
    modelfile.write(folder, model, model_card(model, validation, left_out=len(dataset) - len(used)))
    return model


def _metrics(validation: CrossValidation, recipe: Recipe) -> HeldOutMetrics:
    dataset = validation.dataset
    rows, scope = headline_rows(dataset, recipe)
    measured = dataset.strength_mpa[rows]
    median, lower, upper = validation.strengths_mpa()[:, rows]
    return HeldOutMetrics(
        held_out="studies" if dataset.has_studies else "mixes",
        scope=scope,
        rows=len(measured),
        groups=len(np.unique(dataset.groups[rows])),
        rmse_mpa=round(metrics.rmse(measured, median), 2),
        mae_mpa=round(metrics.mae(measured, median), 2),
        r_squared=round(metrics.r2(measured, median), 3) if np.ptp(measured) else None,
        coverage=round(float(np.mean((lower <= measured) & (measured <= upper))), 3),
    )


def _checks(parameters: Parameters) -> list[CheckPrediction]:
    """Made-up mixes that use all that the model takes, so that no row of the training data is stored."""
    answerable, mixes = parameters.answerable, []
    for step, values in enumerate(_CHECK_MIXES):
        mix: dict[str, Any] = dict(zip(_CHECK_FIELDS, values, strict=True))
        mix |= {addition.percent_field: 2 + 3 * step for addition in ADDITIONS}
        mix |= {AIR: 2 + 2 * step, "superplasticizer_percent": 1 - step / 2}
        mix |= {name: float(np.clip(mix[name], *span)) for name, span in answerable.items() if name in mix}
        if step != 1:
            mix |= {CEMENT_CLASS: STRENGTH_CLASSES[step]} | ({} if HELD in answerable else {CEMENT_TYPE: "CEM III/A"})
        mixes.append(mix)
    predictor = Predictor(parameters)
    strengths = predictor.estimate(predictor.check(Records(mixes, "mix").unchecked()).all_or_raise("")).strengths_mpa
    return [
        CheckPrediction(mix=mix, strength_mpa=median, lower_mpa=lower, upper_mpa=upper)
        for mix, (median, lower, upper) in zip(mixes, strengths.T.tolist(), strict=True)
    ]
