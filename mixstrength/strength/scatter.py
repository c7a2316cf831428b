"""How results scatter about the curve, in ln strength: between plants, between mixes and between tests."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
from pydantic import BaseModel

from mixstrength.concrete.arrays import Floats
from mixstrength.strength.law import Drivers

LEVEL = 0.9
Z_AT_LEVEL = NormalDist().inv_cdf((1 + LEVEL) / 2)

EFFECTS = ("level", "water_binder_slope", "replacement_slope", "rate_of_gain", "heat", "cold")
SLOPE = EFFECTS.index("water_binder_slope")


class Tails(BaseModel, frozen=True):
    """Held-out errors are skewed, so each side of the median is a normal with its own scale."""

    lower: float
    upper: float


@dataclass(frozen=True)
class Plant:
    """What is believed of one plant's `EFFECTS`, before or after its tests."""

    effects: Floats
    covariance: Floats
    own_scale: float  # how the plant's mixes and tests scatter, against the studies'
    tails: Tails
    tested: bool


class Scatter(BaseModel, frozen=True):
    effect_sds: list[float]  # between plants, for each of `EFFECTS`
    # No plant's w/b slope or rate of gain may fall so far as to reverse the curve's.
    effect_floors: dict[str, float]
    covered_temperature_c: tuple[float, float]
    mix_sd: float
    test_sd: float
    early_age_sd: float  # per unit of the age term below 28 days
    tails_without_tests: Tails
    tails_with_tests: Tails

    @cached_property
    def unknown_plant(self) -> Plant:
        # A plant's w/b slope turns about its own mixes. Without tests, the mix in hand is taken to be one of them.
        sds = np.where(np.arange(len(EFFECTS)) == SLOPE, 0.0, self.effect_sds)
        return Plant(np.zeros(len(EFFECTS)), np.diag(sds**2), 1.0, self.tails_without_tests, tested=False)

    def basis(self, drivers: Drivers) -> Floats:
        """What each of `EFFECTS` multiplies, a row for each."""
        return effect_basis(drivers, self.covered_temperature_c)

    def mean_variance(self, plant: Plant, basis: Floats) -> Floats:
        """The doubt about each mix's mean at this plant. Its own error stays, however many other mixes are tested."""
        variance: Floats = (basis * (plant.covariance @ basis)).sum(axis=0)
        return variance + (self.mix_sd * plant.own_scale) ** 2

    def test_variance(self, drivers: Drivers) -> Floats:
        variance: Floats = self.test_sd**2 + (self.early_age_sd * np.minimum(drivers.gain, 0)) ** 2
        return variance


def effect_basis(drivers: Drivers, covered_temperature_c: tuple[float, float]) -> Floats:
    coldest_c, hottest_c = covered_temperature_c
    basis = np.empty((len(EFFECTS), len(drivers.share)))
    basis[0], basis[1], basis[2], basis[3] = 1, drivers.richness, drivers.share, drivers.gain
    basis[4] = np.maximum(drivers.temperature_c - hottest_c, 0)
    basis[5] = np.maximum(coldest_c - drivers.temperature_c, 0)
    return basis
