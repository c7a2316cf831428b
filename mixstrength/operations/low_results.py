"""A low result that says little about other batches may still be a real failure, and hold a verdict back."""

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import AGE, CEMENT_TYPE, TEMPERATURE, WATER_BINDER
from mixstrength.concrete.labels import Labels
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.neighbourhood import places, steps

_NO_STRONGER = 1.05  # batching tolerances alone move a mix's strength by this much


def failing_result_mpa(model: ConditionedModel, mixes: Mixes, median_mpa: Floats, least_mpa: float) -> Floats:
    """For each mix, the lowest suspect result that holds it back, or NaN. The mixes share their age and curing.

    A result does so if it is itself under `least_mpa`, and is of a mix like this one that is at least as strong. One of
    another age is brought to this age in proportion, unless its batch has a sound result there.
    """
    history, plant, lowest_mpa = model.history, model.plant, np.full(len(mixes), np.nan)
    if not history or not plant or not len(model.low_suspects) or not len(mixes):
        return lowest_mpa
    curing = {name: mixes.column(name)[0] for name in (AGE, TEMPERATURE)}
    alike = _alike(mixes, history.mixes.take(model.low_suspects))
    if not len(near := np.flatnonzero(alike.any(axis=0))):
        return lowest_mpa
    tests, alike = model.low_suspects[near], alike[:, near]
    tested = history.mixes.take(tests).replace(**curing)
    # As the mix is made now, and not as that batch was.
    its_median_mpa = model.estimate(tested.labelled(Labels(mix_code=tested.labels.mix_code))).strengths_mpa[0]
    at_this_age = history.mixes.column(AGE) == curing[AGE]
    is_cleared = ~at_this_age[tests] & np.isin(plant.batch[tests], plant.batch[at_this_age & ~plant.suspect])
    fails = ~is_cleared & (np.exp(plant.miss[tests]) * its_median_mpa < least_mpa)
    holds_back = alike & fails & (median_mpa[:, None] <= _NO_STRONGER * its_median_mpa)
    lowest_mpa[:] = np.fmin.reduce(np.where(holds_back, history.strength_mpa[tests], np.nan), axis=1)
    return lowest_mpa


def _alike(mixes: Mixes, tested: Mixes) -> Bools:
    """Shape (mixes, tested): of the same cement, and within a usual step in blend and in binder for their water."""
    new, old = places(mixes), places(tested)
    new[0], old[0] = 1 / mixes.column(WATER_BINDER), 1 / tested.column(WATER_BINDER)
    alike: Bools = mixes.column(CEMENT_TYPE)[:, None] == tested.column(CEMENT_TYPE)
    for one, other, step in zip(new, old, steps(old), strict=True):
        alike &= np.abs(one[:, None] - other) <= 1.01 * step  # a mix at the step's end is rounded either way
    return alike
