"""Fit everything that a prediction depends on: the curve, the scatter about it, and the ranges."""

import numpy as np
from threadpoolctl import threadpool_limits

from mixstrength.concrete.fields import (
    AGE,
    AIR,
    BINDER,
    CEMENT_CLASS,
    CEMENT_TYPE,
    HELD,
    MOST_ENTRAPPED_AIR_PERCENT,
    REPLACEMENT,
    STANDARD_CURING_C,
    TEMPERATURE,
    TOTALS,
    WATER_BINDER,
)
from mixstrength.concrete.materials import ADDITIONS, COARSE_AGGREGATE, FINE_AGGREGATE, SUPERPLASTICIZER, WATER
from mixstrength.schemas.results import Range, Ranges
from mixstrength.strength.curve import Curve
from mixstrength.strength.law import Law
from mixstrength.strength.modelfile import Parameters

from ..data import Dataset
from ..data.dataset import FEWEST_MIXES
from .curves import CURVES
from .fit_options import FitOptions
from .priors import fit_priors
from .uncertainty import HeldOut, fit_scatter, held_out_values

_STRAY_SHARE = 0.001  # of the public rows, at each end of a range: a compiler's slip must not pass for experience


def rows_for(dataset: Dataset, recipe: str) -> Dataset:
    """The rows that a recipe can learn from."""
    if recipe == "published":
        return dataset.as_in_paper()
    return dataset.with_levels() if recipe == "constant" else dataset


def has_enough(dataset: Dataset, recipe: str) -> bool:
    return len(np.unique(rows_for(dataset, recipe).mix_id)) >= FEWEST_MIXES


def fit_parameters(dataset: Dataset, recipe: str, options: FitOptions) -> Parameters:
    """`recipe` is `anchored` or `published`, or one of the baselines `constant` and `law`."""
    dataset = rows_for(dataset, recipe)
    # The number of threads would change the last digits, and with them the model's version.
    with threadpool_limits(1):
        fit = CURVES[recipe](dataset, options)
        curve = fit(dataset)
        folds = [HeldOut(fit(dataset.take(train)), held) for train, held in options.inner_folds(dataset)]
        on_curve = held_out_values(dataset, folds)
        scatter, priors = fit_scatter(dataset, on_curve, curve=curve), fit_priors(dataset, on_curve)

    return Parameters(
        family=dataset.family.name,
        recipe="published" if recipe == "published" else "anchored",
        curve=curve,
        scatter=scatter,
        plant_priors=priors,
        ranges=_ranges(dataset.with_levels(), curve),
        answerable=_answerable(dataset, recipe),
        unused_inputs=_unused(dataset, curve),
    )


def _answerable(dataset: Dataset, recipe: str) -> dict[str, tuple[float, float]]:
    column = dataset.mixes.column
    unseen = [addition.percent_field for addition in ADDITIONS if not dataset.holds(addition)]
    answerable = dict.fromkeys(unseen if column(HELD).any() else [*unseen, HELD], (0.0, 0.0))
    if recipe == "published":
        answerable[AIR] = (0, MOST_ENTRAPPED_AIR_PERCENT)
        answerable |= {name: (column(name)[0],) * 2 for name in (AGE, TEMPERATURE) if not dataset.varies(name)}
        if TEMPERATURE not in dataset.family.paper_inputs:
            answerable[TEMPERATURE] = STANDARD_CURING_C
    return answerable


def _unused(dataset: Dataset, curve: Curve) -> list[str]:
    """The inputs that change nothing."""
    if not isinstance(curve.law, Law):
        inputs = dataset.family.paper_inputs
        unused = [name for name in dict.fromkeys((*inputs, AGE)) if not dataset.varies(name)]
        return [*unused, CEMENT_TYPE, CEMENT_CLASS, AIR, *([] if TEMPERATURE in inputs else [TEMPERATURE])]
    dosed = any(SUPERPLASTICIZER.mass_field in learner.inputs for learner in curve.learners)
    used = {
        SUPERPLASTICIZER.mass_field: dosed,
        SUPERPLASTICIZER.percent_field: dosed,
        CEMENT_TYPE: bool(curve.law.pace_factors) or dataset.mixes.column(HELD).any(),
        CEMENT_CLASS: dataset.states_class,
    }
    return [name for name, is_used in used.items() if not is_used]


def _ranges(dataset: Dataset, curve: Curve) -> Ranges:
    family = dataset.family
    ranged = [*family.paper_inputs, WATER_BINDER, AGE, SUPERPLASTICIZER.percent_field]
    ranged += [addition.percent_field for addition in ADDITIONS if dataset.holds(addition)]
    if curve.law:
        ranged += [each.mass_field for each in (WATER, FINE_AGGREGATE, COARSE_AGGREGATE)]
        ranged += [BINDER, REPLACEMENT, AIR, CEMENT_CLASS]
        if dataset.mixes.column(HELD).any():
            ranged += TOTALS.values()
    trained = {}
    for name in dict.fromkeys(ranged):
        column = dataset.mixes.column(name)[dataset.records(name)]
        column = np.sort(column[~np.isnan(column)])
        # Curing that never varies has a warning of its own.
        if len(column) and (name != TEMPERATURE or dataset.varies(name)):
            strays = int(_STRAY_SHARE * len(column)) if dataset.public else 0
            trained[name] = _rounded_outward(column[strays], column[-1 - strays])
    if AIR in trained and trained[AIR].min <= MOST_ENTRAPPED_AIR_PERCENT:
        # A table gives 2 % for air that was not entrained, and such concrete has anything up to this.
        trained[AIR] = Range(min=0, max=max(trained[AIR].max, MOST_ENTRAPPED_AIR_PERCENT))

    published = {
        name: Range(min=low, max=high) for name, (low, high) in family.published_ranges.items() if dataset.public
    }
    effective = {}
    for name in trained | published:
        both = [ranges[name] for ranges in (published, trained) if name in ranges]
        effective[name] = Range(min=max(r.min for r in both), max=min(r.max for r in both))
    return Ranges(published=published, trained=trained, effective=effective)


def _rounded_outward(low: float, high: float) -> Range:
    return Range(min=np.floor(low * 1e3 + 1e-6) / 1e3, max=np.ceil(high * 1e3 - 1e-6) / 1e3)
