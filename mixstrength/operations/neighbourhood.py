"""The mixes within a practical step of a known one, in numbers that a plant can batch."""

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import BINDER, REPLACEMENT, WATER_BINDER, Form
from mixstrength.concrete.materials import (
    ADDITIONS,
    BINDERS,
    COARSE_AGGREGATE,
    FINE_AGGREGATE,
    METAKAOLIN,
    SILICA_FUME,
    SUPERPLASTICIZER,
)
from mixstrength.concrete.mixes import ROW, Mixes
from mixstrength.concrete.validation import UncheckedMixes
from mixstrength.strength.predictor import Predictor

BINDER_STEP, REPLACEMENT_STEP_POINTS = 0.2, 15.0
# The finest additions are used in small doses, and more of them soon changes the water that a mix needs.
_SHORTER_STEPS = {SILICA_FUME: 5.0, METAKAOLIN: 10.0}
ADDITION_STEP_POINTS = np.array([_SHORTER_STEPS.get(addition, REPLACEMENT_STEP_POINTS) for addition in ADDITIONS])
# What a step is measured in. Arrays of places have a row for each.
QUANTITIES = (BINDER, REPLACEMENT, *(addition.percent_field for addition in ADDITIONS))

_DECIMALS = {WATER_BINDER: 3, SUPERPLASTICIZER.mass_field: 2}
_DECIMALS |= {material.mass_field: 0 for material in (*BINDERS, FINE_AGGREGATE, COARSE_AGGREGATE)}
_DECIMALS |= {addition.percent_field: 1 for addition in ADDITIONS}


def places(mixes: Mixes) -> Floats:
    return mixes.matrix(QUANTITIES).T


def steps(at: Floats) -> Floats:
    """How far each quantity may move from these places."""
    points = np.array([REPLACEMENT_STEP_POINTS, *ADDITION_STEP_POINTS])
    return np.vstack([BINDER_STEP * at[0], np.tile(points[:, None], at.shape[1])])


def batch_sheet(mixes: Mixes, form: Form, extra_decimals: int = 0) -> UncheckedMixes:
    """These mixes as they would be written down: whole kilograms, or a w/b to three decimals."""
    given = UncheckedMixes.of(mixes, form)
    for field, decimals in _DECIMALS.items():
        given.values[ROW[field]] = given.values[ROW[field]].round(decimals + extra_decimals)
    np.round(given.values, 6, out=given.values)  # as answers show them
    return given


def made_from(
    predictor: Predictor,
    reference: Mixes,
    form: Form,
    binder_kg_m3: Floats,
    addition_percents: Floats,
    volume_m3: float,
    extra_decimals: int = 0,
) -> Mixes:
    """The reference with other binders. They are rounded first, so what is judged is what is reported.

    Those that are impossible, or that the model refuses, are left out.
    """
    with np.errstate(all="ignore"):
        exact = reference.repeat(len(binder_kg_m3)).reproportion(binder_kg_m3, addition_percents, volume_m3)
    return predictor.check(batch_sheet(exact, form, extra_decimals)).mixes
