"""The median strength at an average laboratory: a law, a learner, or both."""

import numpy as np
from pydantic import BaseModel

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.mixes import Mixes
from mixstrength.strength.law import Drivers, Law
from mixstrength.strength.learners import Learner, input_matrix


class Curve(BaseModel, frozen=True):
    """With a law, the learner adds to ln strength. Alone, it gives MPa, as in the papers.

    Laboratories that batch certain mixes tend to be stronger ones. `level_learner` guesses a laboratory's level from
    that. It says nothing about changing a mix within one plant, so it stays apart from the rest.
    """

    law: Law | None
    learner: Learner | None = None
    level_learner: Learner | None = None
    oldest_days: float
    strength_range_mpa: tuple[float, float]

    def drivers(self, mixes: Mixes) -> Drivers:
        return Drivers.of(mixes, self.oldest_days)

    def ln_strength(self, mixes: Mixes, drivers: Drivers) -> Floats:
        learned = _learned(self.learner, mixes, drivers)
        if self.law:
            return self.law.ln_strength(drivers) + learned
        # Left to itself a learner can answer below zero, so it is kept to the strengths that it has seen.
        ln_strength: Floats = np.log(learned.clip(*self.strength_range_mpa))
        return ln_strength

    def guessed_level(self, mixes: Mixes, drivers: Drivers) -> Floats:
        return _learned(self.level_learner, mixes, drivers)


def _learned(learner: Learner | None, mixes: Mixes, drivers: Drivers) -> Floats:
    return learner.predict(input_matrix(learner.inputs, mixes, drivers)) if learner else np.zeros(len(mixes))
