"""Fit everything that a prediction depends on: the curve, the scatter about it, and the ranges."""

import numpy as np
from threadpoolctl import threadpool_limits

from mixstrength.concrete.fields import (
    AGE,
    AIR,
    HELD,
    MOST_ENTRAPPED_AIR_PERCENT,
    STANDARD_AGE_DAYS,
    STANDARD_CURING_C,
    TEMPERATURE,
    WATER_BINDER,
)
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.schemas.results import Range, Ranges
from mixstrength.strength.modelfile import Parameters
from mixstrength.strength.ranges import DenseRegion

from ..data import Dataset
from ..data.dataset import FEWEST_MIXES
from .curves import CURVES
from .plan import Plan
from .priors import fit_priors
from .uncertainty import HeldOut, fit_scatter, held_out_reading

_DENSE_SHARE = 0.95


def rows_for(dataset: Dataset, recipe: str) -> Dataset:
    """The rows that a recipe can learn from."""
    if recipe in ("anchored", "law"):
        return dataset
    dataset = dataset.with_levels()
    if not dataset.varies(AGE) or (recipe == "published" and AGE in dataset.family.paper_inputs):
        return dataset
    # Without age among its inputs, a model is of 28-day strength.
    return dataset.take(dataset.mixes.column(AGE) == STANDARD_AGE_DAYS)


def has_enough(dataset: Dataset, recipe: str) -> bool:
    return len(np.unique(rows_for(dataset, recipe).mix_id)) >= FEWEST_MIXES


def fit_parameters(dataset: Dataset, recipe: str, plan: Plan) -> Parameters:
    """`recipe` is `anchored` or `published`, or one of the baselines `constant` and `law`."""
    dataset = rows_for(dataset, recipe)
    # The number of threads would change the last digits, and with them the model's version.
    with threadpool_limits(1):
        fit = CURVES[recipe](dataset, plan)
        curve = fit(dataset)
        folds = [HeldOut(fit(dataset.take(train)), held) for train, held in plan.inner_folds(dataset)]
        reading = held_out_reading(dataset, folds)
        scatter, priors = fit_scatter(dataset, reading), fit_priors(dataset, reading)

    family = dataset.family
    if recipe == "published":
        unused = [name for name in dict.fromkeys((*family.paper_inputs, AGE)) if not dataset.varies(name)]
    else:
        unused = [name for name in family.paper_inputs if "superplasticizer" in name and not dataset.varies(name)]
    answerable = {each.percent_field: (0.0, 0.0) for each in ADDITIONS if each != family.addition}
    answerable |= {HELD: (0, 0), AIR: (0, MOST_ENTRAPPED_AIR_PERCENT)}
    answerable |= {name: (dataset.mixes.column(name)[0],) * 2 for name in unused if name in (AGE, TEMPERATURE)}
    if recipe == "published" and TEMPERATURE not in family.paper_inputs:
        answerable[TEMPERATURE] = STANDARD_CURING_C
    return Parameters(
        family=family.name,
        recipe="published" if recipe == "published" else "anchored",
        curve=curve,
        scatter=scatter,
        ranges=_ranges(dataset.with_levels()),
        dense_region=_dense_region(dataset.with_levels()),
        plant_priors=priors,
        answerable=answerable,
        unused_inputs=unused,
    )


def _dense_region(dataset: Dataset) -> DenseRegion:
    points = dataset.mixes.matrix([WATER_BINDER, "replacement_percent"])
    points = points[np.unique(dataset.mix_id, return_index=True)[1]]
    blends = points[points[:, 1] > 0] if np.count_nonzero(points[:, 1]) > 2 else points
    # The small extra spread keeps the ellipse open where a table never varies one of the two.
    precision = np.linalg.inv(np.cov(blends.T) + np.diag([0.01, 1.0]) ** 2)
    region = DenseRegion(centre=blends.mean(axis=0).tolist(), precision=precision.tolist())
    edge = max(1.0, np.quantile(region.distances(blends), _DENSE_SHARE))
    return DenseRegion(centre=region.centre, precision=(precision / edge).tolist())


def _ranges(dataset: Dataset) -> Ranges:
    family = dataset.family
    trained, ranged = {}, dict.fromkeys((*family.paper_inputs, WATER_BINDER, family.replacement_field, AGE))
    for name in ranged:
        column = dataset.mixes.column(name)
        # Where the public data do not vary one of the paper's inputs, the paper's range stands alone.
        if dataset.varies(name) or not dataset.public or name not in family.published_ranges:
            trained[name] = Range(
                min=np.floor(column.min() * 1e3 + 1e-6) / 1e3, max=np.ceil(column.max() * 1e3 - 1e-6) / 1e3
            )
    published = {
        name: Range(min=low, max=high) for name, (low, high) in family.published_ranges.items() if dataset.public
    }
    effective = {}
    for name in ranged:
        both = [ranges[name] for ranges in (published, trained) if name in ranges]
        effective[name] = Range(min=max(r.min for r in both), max=min(r.max for r in both))
    return Ranges(published=published, trained=trained, effective=effective)
