"""The median strength at an average laboratory: a law, a learner, or both."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import BaseModel

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.mixes import Mixes
from mixstrength.strength.law import Drivers, Law
from mixstrength.strength.learners import Learner, input_matrix


@dataclass(frozen=True)
class Reading:
    """What the curve says of some mixes. Without a law, `ln_law` is all of it and `ln_learned` is 0."""

    ln_law: Floats
    ln_learned: Floats
    equivalent_age_days: Floats

    @property
    def ln_strength(self) -> Floats:
        return self.ln_law + self.ln_learned

    def take(self, rows: Ints) -> "Reading":
        return Reading(self.ln_law[rows], self.ln_learned[rows], self.equivalent_age_days[rows])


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

    def read(self, mixes: Mixes) -> Reading:
        drivers = self.drivers(mixes)
        if not self.law:
            return Reading(self.ln_strength(mixes, drivers), np.zeros(len(mixes)), drivers.equivalent_age_days)
        learned = _learned(self.learner, mixes, drivers) + self.guessed_level(mixes, drivers)
        return Reading(self.law.ln_strength(drivers), learned, drivers.equivalent_age_days)

    def ln_law_at(self, mixes: Mixes, equivalent_ages_days: Floats) -> Floats:
        """A row for each of these ages: `Reading.ln_law`, were each mix that mature. It never falls with age."""
        assert self.law
        drivers, ones = self.drivers(mixes), np.ones(len(mixes))
        aged = (replace(drivers, equivalent_age_days=days * ones) for days in equivalent_ages_days)
        return np.array([self.law.ln_strength(each) for each in aged])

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
