"""How results scatter about the curve, in ln strength, at a plant of which nothing is known."""

from functools import cached_property
from statistics import NormalDist

import numpy as np
from pydantic import BaseModel

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import CEMENT_CLASS, REPLACEMENT, STANDARD_AGE_DAYS, TEMPERATURE
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.concrete.mixes import Mixes

LEVEL = 0.9
Z_AT_LEVEL = NormalDist().inv_cdf((1 + LEVEL) / 2)
# What makes one laboratory's level harder or easier to guess than another's.
LEVEL_TERMS = (*(addition.name for addition in ADDITIONS), "known_class")

_YOUNGEST_DAYS = 0.25
_HALF_PRESENT_PERCENT = 3.0


def _gain(age_days: Floats) -> Floats:
    """The age term of EN 1992-1-1:2004, eq. 3.2: 0 at 28 days, −1 at 7, and toward 1 in the end."""
    return 1 - np.sqrt(STANDARD_AGE_DAYS / np.maximum(age_days, _YOUNGEST_DAYS))


def earliness(age_days: Floats) -> Floats:
    return np.maximum(-_gain(age_days), 0)


def lateness(age_days: Floats) -> Floats:
    return np.maximum(_gain(age_days), 0)


def level_terms(mixes: Mixes) -> Floats:
    """A row for each of `LEVEL_TERMS`, from 0 to 1."""
    terms, percents = np.empty((len(LEVEL_TERMS), len(mixes))), mixes.addition_percents
    np.divide(percents, percents + _HALF_PRESENT_PERCENT, out=terms[:-1])
    np.greater(mixes.column(CEMENT_CLASS), 0, out=terms[-1])
    return terms


class Tails(BaseModel, frozen=True):
    """Held-out errors are skewed, so each side of the median is a normal with its own scale."""

    lower: float = 1.0
    upper: float = 1.0


class Scatter(BaseModel, frozen=True):
    """Standard deviations, which add as variances."""

    level_sd: float
    ln_level_factors: dict[str, float] = {}  # on that variance, for each of `LEVEL_TERMS`
    replacement_sd: float  # at a replacement of 100 %
    early_sd: float  # per unit of `earliness`, and the next of `lateness`
    late_sd: float
    covered_temperature_c: tuple[float, float]
    # Assumed, per °C beyond the data: the loss from heat may be anywhere from 0 to 1 %, and the maturity law errs too.
    heat_sd: float = 0.005
    cold_sd: float = 0.008
    test_sd: float
    early_test_sd: float
    tails: Tails = Tails()

    @cached_property
    def _ln_factors(self) -> Floats:
        return np.array([self.ln_level_factors.get(term, 0.0) for term in LEVEL_TERMS])

    def variances(self, mixes: Mixes, equivalent_age_days: Floats) -> tuple[Floats, Floats]:
        """That of each mix's mean, and that of one result about the mean."""
        gain = _gain(equivalent_age_days)
        early, late = np.minimum(gain, 0) ** 2, np.maximum(gain, 0) ** 2
        of_mean = self.level_sd**2 * np.exp(self._ln_factors @ level_terms(mixes))
        of_mean += (self.replacement_sd / 100 * mixes.column(REPLACEMENT)) ** 2
        of_mean += self.early_sd**2 * early + self.late_sd**2 * late
        coldest_c, hottest_c = self.covered_temperature_c
        temperature_c = mixes.column(TEMPERATURE)
        beyond = np.maximum(self.heat_sd * (temperature_c - hottest_c), self.cold_sd * (coldest_c - temperature_c))
        of_mean += np.maximum(beyond, 0) ** 2
        return of_mean, self.test_sd**2 + self.early_test_sd**2 * early
