"""A low result that the plant's model set aside may still be a real failure."""

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import AGE, CEMENT_TYPE, TEMPERATURE, WATER_BINDER
from mixstrength.concrete.labels import Labels
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.neighbourhood import places, steps

_NO_STRONGER = 1.05  # batching tolerances alone move a mix's strength by this much


def failing_result_mpa(model: ConditionedModel, mixes: Mixes, median_mpa: Floats, required_mpa: float) -> Floats:
    """For each mix, the lowest such result that holds it back, or NaN. The mixes share their age and curing.

    A result does so if it would itself fall short, and is of a mix like this one that is at least as strong. One of
    another age is first brought to this age, in proportion.
    """
    lowest_mpa = np.full(len(mixes), np.nan)
    if not model.history or not len(model.suspects) or not len(mixes):
        return lowest_mpa
    tested, result_mpa = model.history.mixes.take(model.suspects), model.history.strength_mpa[model.suspects]
    alike = _alike(mixes, tested)
    if not len(near := np.flatnonzero(alike.any(axis=0))):
        return lowest_mpa
    tested, result_mpa, alike = tested.take(near), result_mpa[near], alike[:, near]
    tested = tested.labelled(Labels(mix_code=tested.labels.mix_code))  # the mix as it is made now, not that batch
    expected_mpa = model.estimate(tested).strengths_mpa[0]
    cured_alike = tested.replace(**{name: mixes.column(name)[0] for name in (AGE, TEMPERATURE)})
    its_median_mpa = model.estimate(cured_alike).strengths_mpa[0]
    fails = (result_mpa < expected_mpa) & (result_mpa / expected_mpa * its_median_mpa < required_mpa)
    holds_back = alike & fails & (median_mpa[:, None] <= _NO_STRONGER * its_median_mpa)
    lowest_mpa[:] = np.fmin.reduce(np.where(holds_back, result_mpa, np.nan), axis=1)
    return lowest_mpa


def _alike(mixes: Mixes, tested: Mixes) -> Bools:
    """Shape (mixes, tested): of the same cement, and within a usual step in blend and in binder for their water."""
    new, old = places(mixes), places(tested)
    new[0], old[0] = 1 / mixes.column(WATER_BINDER), 1 / tested.column(WATER_BINDER)
    alike: Bools = mixes.column(CEMENT_TYPE)[:, None] == tested.column(CEMENT_TYPE)
    for one, other, step in zip(new, old, steps(old), strict=True):
        alike &= np.abs(one[:, None] - other) <= 1.01 * step  # a mix at the step's end is rounded either way
    return alike
