"""How results scatter about the curve, in ln strength, at a plant of which nothing is known."""

from functools import cached_property
from statistics import NormalDist

import numpy as np
from pydantic import BaseModel

from mixstrength.concrete.arrays import Floats, operand
from mixstrength.concrete.fields import CEMENT_CLASS, TEMPERATURE, TOTAL_REPLACEMENT, WATER_BINDER
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.concrete.maturity import strength_gain
from mixstrength.concrete.mixes import Mixes
from mixstrength.strength.law import REFERENCE_WATER_BINDER

INTERVAL_LEVEL = 0.9
Z_AT_LEVEL = NormalDist().inv_cdf((1 + INTERVAL_LEVEL) / 2)
# What makes one laboratory's level harder or easier to guess than another's.
KNOWN_CLASS = "known_class"
LEVEL_TERMS = (*(addition.name for addition in ADDITIONS), KNOWN_CLASS)

_YOUNGEST_DAYS, _SETTING_DAYS = 0.25, 0.5
_HALF_PRESENT_PERCENT = 3.0  # the share of the binder at which an addition has half of its effect on the spread


def earliness(age_days: Floats) -> Floats:
    """0 from 28 days on, 1 at 7 days and 4.3 at one."""
    return np.maximum(-strength_gain(np.maximum(age_days, _YOUNGEST_DAYS)), 0)


def lateness(age_days: Floats) -> Floats:
    """0 up to 28 days, and toward 1 in the end."""
    return np.maximum(strength_gain(age_days), 0)


def setting(age_days: Floats) -> Floats:
    """How much a mix depends on when its cement sets: 1 at half a day, a third at one day, and soon nothing."""
    return (_SETTING_DAYS / np.maximum(age_days, _YOUNGEST_DAYS)) ** 1.5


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
    # The doubt about a young mix is this share of the ln strength that it has yet to gain. So slag and cold widen it.
    unreached_sd: float = 0.0
    early_sd: float = 0.0  # in place of that where there is no law, per unit of `earliness`
    late_sd: float  # per unit of `lateness`
    # Only models of format 2 have these three. Their law keeps to the slow side, so two widen the upper side alone.
    setting_sd: float = 0.0
    rapid_early_sd: float = 0.0
    rapid_setting_sd: float = 0.0
    covered_temperature_c: tuple[float, float]
    # Assumed, per °C beyond the data: the loss from heat may be anywhere from 0 to 1 %, and the maturity law errs too.
    heat_sd: float = 0.005
    cold_sd: float = 0.008
    test_sd: float
    early_test_sd: float
    tails: Tails = Tails()

    def variances(
        self, mixes: Mixes, equivalent_age_days: Floats, ln_unreached: Floats | float
    ) -> tuple[Floats, Floats, Floats]:
        """That of each mix's mean, that of one result about the mean, and what the upper side has besides."""
        days = operand(equivalent_age_days)
        early, late = earliness(days), lateness(days)
        unset = setting(days) * mixes.operand(WATER_BINDER) / REFERENCE_WATER_BINDER
        coldest_c, hottest_c = self.covered_temperature_c
        cold_c = np.maximum(coldest_c - mixes.operand(TEMPERATURE), 0)
        heat_c = np.maximum(mixes.operand(TEMPERATURE) - hottest_c, 0)

        present = mixes.addition_percents / (mixes.addition_percents + _HALF_PRESENT_PERCENT)
        ln_factor = operand(self._ln_addition_factors @ present) + self.ln_late_factor * late
        ln_factor += self.ln_level_factors.get(KNOWN_CLASS, 0.0) * (mixes.operand(CEMENT_CLASS) > 0)

        of_mean = (
            self.level_sd**2 * np.exp(ln_factor)
            + (self.replacement_sd / 100 * mixes.operand(TOTAL_REPLACEMENT)) ** 2
            + (self.unreached_sd * ln_unreached + self.early_sd * early) ** 2
            + (self.late_sd * late) ** 2
            + (self.setting_sd * unset) ** 2
            + (self.cold_sd * cold_c + self.heat_sd * heat_c) ** 2
        )
        of_test = self.test_sd**2 + (self.early_test_sd * early) ** 2
        above = (self.rapid_early_sd * early) ** 2 + (self.rapid_setting_sd * unset) ** 2
        return np.atleast_1d(of_mean), np.atleast_1d(of_test), above

    @cached_property
    def _ln_addition_factors(self) -> Floats:
        return np.array([self.ln_level_factors.get(addition.name, 0.0) for addition in ADDITIONS])
