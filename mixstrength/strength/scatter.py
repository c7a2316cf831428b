"""How results scatter about the curve, in ln strength, at a plant of which nothing is known."""

from functools import cached_property
from statistics import NormalDist

import numpy as np
from pydantic import BaseModel

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, CEMENT_CLASS, REPLACEMENT, STANDARD_AGE_DAYS, TEMPERATURE, WATER_BINDER
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.concrete.mixes import ROW, Mixes
from mixstrength.strength.law import REFERENCE_WATER_BINDER

LEVEL = 0.9
Z_AT_LEVEL = NormalDist().inv_cdf((1 + LEVEL) / 2)
# What makes one laboratory's level harder or easier to guess than another's.
LEVEL_TERMS = (*(addition.name for addition in ADDITIONS), "known_class")

_YOUNGEST_DAYS, _SETTING_DAYS = 0.25, 0.5
_LEVEL_ROWS = np.array([ROW[name] for name in (*(each.percent_field for each in ADDITIONS), CEMENT_CLASS)])
_HALF_PRESENT = np.array([*[3.0] * len(ADDITIONS), 1e-9])[:, None]
_DEPARTURE_ROWS = np.array([ROW[name] for name in (AGE, AGE, WATER_BINDER, REPLACEMENT, TEMPERATURE, TEMPERATURE)])


def _gain(age_days: Floats) -> Floats:
    """The age term of EN 1992-1-1:2004, eq. 3.2: 0 at 28 days, −1 at 7, and toward 1 in the end."""
    return 1 - np.sqrt(STANDARD_AGE_DAYS / np.maximum(age_days, _YOUNGEST_DAYS))


def earliness(age_days: Floats) -> Floats:
    return np.maximum(-_gain(age_days), 0)


def lateness(age_days: Floats) -> Floats:
    return np.maximum(_gain(age_days), 0)


def setting(age_days: Floats) -> Floats:
    """How much a mix depends on when its cement sets: 1 at half a day, a third at one day, and soon nothing."""
    return (_SETTING_DAYS / np.maximum(age_days, _YOUNGEST_DAYS)) ** 1.5


def _level_terms(mixes: Mixes) -> Floats:
    """A row for each of `LEVEL_TERMS`, from 0 to 1."""
    amounts = np.fmax(mixes.values.take(_LEVEL_ROWS, axis=0), 0)
    terms: Floats = amounts / (amounts + _HALF_PRESENT)
    return terms


class Tails(BaseModel, frozen=True):
    """Held-out errors are skewed, so each side of the median is a normal with its own scale."""

    lower: float = 1.0
    upper: float = 1.0


class Scatter(BaseModel, frozen=True):
    """Standard deviations, which add as variances."""

    level_sd: float
    ln_level_factors: dict[str, float] = {}  # on that variance, for each of `LEVEL_TERMS`
    ln_late_factor: float = 0.0  # on it too, per unit of `lateness`: cements differ less once they have reacted
    replacement_sd: float  # at a replacement of 100 %
    early_sd: float  # per unit of `earliness`, and the next of `lateness`
    late_sd: float
    # The law keeps to the safe side of setting, so a rapid cement lies far above it. These widen that side alone.
    rapid_early_sd: float = 0.0
    rapid_setting_sd: float = 0.0
    setting_sd: float = 0.0
    covered_temperature_c: tuple[float, float]
    # Assumed, per °C beyond the data: the loss from heat may be anywhere from 0 to 1 %, and the maturity law errs too.
    heat_sd: float = 0.005
    cold_sd: float = 0.008
    test_sd: float
    early_test_sd: float
    tails: Tails = Tails()

    def variances(self, mixes: Mixes, equivalent_age_days: Floats) -> tuple[Floats, Floats, Floats]:
        """That of each mix's mean, that of one result about the mean, and what the upper side has besides."""
        ends, sides, squares, ln_factors = self._arrays
        beyond = mixes.values.take(_DEPARTURE_ROWS, axis=0)
        beyond[:2] = _gain(equivalent_age_days)
        beyond[2] *= setting(equivalent_age_days)  # in step with w/b, as the law's own setting is
        beyond = np.maximum((beyond - ends) * sides, 0)
        of_mean, of_test, above = squares @ (beyond * beyond)
        of_mean += self.level_sd**2 * np.exp(ln_factors @ _level_terms(mixes) + self.ln_late_factor * beyond[1])
        return of_mean, of_test + self.test_sd**2, above

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats, Floats, Floats]:
        """A departure (early, late, unset, replaced, cold or hot) is how far a column lies to one side of an end."""
        of_mean = [self.early_sd, self.late_sd, self.setting_sd, self.replacement_sd / 100, self.cold_sd, self.heat_sd]
        above = [self.rapid_early_sd, 0, self.rapid_setting_sd, 0, 0, 0]
        return (
            np.array([0, 0, 0, 0, *self.covered_temperature_c])[:, None],
            np.array([-1.0, 1, 1 / REFERENCE_WATER_BINDER, 1, -1, 1])[:, None],
            np.square([of_mean, [self.early_test_sd, 0, 0, 0, 0, 0], above]),
            np.array([self.ln_level_factors.get(term, 0.0) for term in LEVEL_TERMS]),
        )
