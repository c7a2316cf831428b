"""The median strength at an average laboratory: a law, a learner, or both."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.fields import AGE, STANDARD_AGE_DAYS
from mixstrength.concrete.mixes import Mixes
from mixstrength.strength.format1 import OneAdditionLaw
from mixstrength.strength.law import Law
from mixstrength.strength.learners import Learner


@dataclass(frozen=True)
class CurveValues:
    """What the curve says of some mixes. Without a law, `ln_law` is all of it and `ln_learned` is 0."""

    ln_law: Floats
    ln_learned: Floats
    equivalent_age_days: Floats

    @property
    def ln_strength(self) -> Floats:
        return self.ln_law + self.ln_learned

    def take(self, rows: Ints) -> "CurveValues":
        return CurveValues(self.ln_law[rows], self.ln_learned[rows], self.equivalent_age_days[rows])


class Curve(BaseModel, frozen=True):
    """With a law, the learners add to ln strength. Alone, they give MPa, as in the papers.

    A model has one learner. Only some from format 1 have two.
    """

    law: Annotated[Law | OneAdditionLaw, Field(discriminator="kind")] | None
    learners: list[Learner] = []
    strength_range_mpa: tuple[float, float]

    def read(self, mixes: Mixes) -> CurveValues:
        ln_law, days = self.law.read(mixes) if self.law else (None, mixes.column(AGE))
        learned = np.zeros(len(days))
        for learner in self.learners:
            learned += learner.read(mixes, days)
        if ln_law is not None:
            return CurveValues(ln_law, learned, days)
        # Left to itself a learner can answer below zero, so it is kept to the strengths that it has seen.
        return CurveValues(np.log(learned.clip(*self.strength_range_mpa)), np.zeros(len(days)), days)

    def ln_unreached(self, mixes: Mixes, values: CurveValues) -> Floats | float:
        """How far the law has each mix below its own strength at 28 days, in ln strength. It is 0 from then on."""
        if not self.law or not np.count_nonzero(values.equivalent_age_days < STANDARD_AGE_DAYS):
            return 0.0
        unreached: Floats = np.maximum(self.law.at(mixes, np.array([STANDARD_AGE_DAYS]))[0] - values.ln_law, 0)
        return unreached

    def ln_law_at(self, mixes: Mixes, equivalent_ages_days: Floats) -> Floats:
        """A row for each of these ages: `CurveValues.ln_law`, were each mix that mature. It never falls with age."""
        assert self.law
        return self.law.at(mixes, equivalent_ages_days)
