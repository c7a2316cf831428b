"""Generated registers, as a producer keeps them. None of their results is a measurement."""

from datetime import date, timedelta
from typing import get_args

import numpy as np

from mixstrength.concrete.codes import en206
from tests.strength.generated_plants import generated_mixes

FIRST_DAY = date(2025, 1, 1)
_CLASSES = {en206.characteristic_strength_mpa(name, "cylinder"): name for name in get_args(en206.StrengthClass)}
_TEST_SD, _GAIN_SD, _WEEK_SD, _MIX_SD = 0.025, 0.02, 0.015, 0.03  # in ln strength


class GeneratedRegister:
    """Cylinders by code at 7 and 28 days, from a plant that follows Abrams' law with constants of its own."""

    def __init__(self, rng, code_count=5, batch_sd=0.05):
        self._rng, self._batch_sd = rng, batch_sd
        self._level_mpa, self._slope = 42 * rng.lognormal(0, 0.15), rng.uniform(1.7, 2.9)
        self._k, self._gain = rng.uniform(0.7, 1.05), rng.uniform(0.2, 0.36)
        self.designs = {f"M{number}": mix for number, mix in enumerate(generated_mixes(code_count, rng), 1)}
        self._own = dict(zip(self.designs, rng.normal(0, _MIX_SD, code_count), strict=True))
        self.specifications = {code: self._sold_as(self.mean_mpa(code)) for code in self.designs}

    def mean_mpa(self, code, age_days=28, less_binder_kg_m3=0):
        """The truth about a design, at the same water and blend."""
        mix = self.designs[code]
        share, water = mix["ggbfs_percent"] / 100, mix["water_kg_m3"]
        cement = (water / mix["water_binder_ratio"] - less_binder_kg_m3) * (1 - share + self._k * share)
        gain = (self._gain + 0.3 * share) * (1 - np.sqrt(28 / age_days))
        return float(self._level_mpa * np.exp(self._own[code] - self._slope * (water / cement - 0.5) + gain))

    def tests(self, batch_count, days=180, factor=lambda ticket, day: 1):
        """Tickets count from 1, and the codes take turns. The batches of the last 21 days await their 28."""
        codes, tests = list(self.designs), []
        means_mpa = {(code, age): self.mean_mpa(code, age) for code in codes for age in (7, 28)}
        of_week = self._rng.normal(0, _WEEK_SD, days // 7 + 1)
        errors = self._rng.normal(0, [self._batch_sd, _GAIN_SD, _TEST_SD, _TEST_SD], (batch_count, 4)).tolist()
        for number, (of_batch, of_gain, at_7, at_28) in enumerate(errors):
            code, day = codes[number % len(codes)], number * days // batch_count
            labels = {"batch": number + 1, "mix_code": code, "cast_on": (FIRST_DAY + timedelta(day)).isoformat()}
            shared = factor(number + 1, day) * np.exp(of_week[day // 7] + of_batch)
            for age, error in ((7, of_gain + at_7), (28, at_28))[: 1 if day >= days - 21 else 2]:
                strength_mpa = round(float(means_mpa[code, age] * shared * np.exp(error)), 1)
                tests.append(labels | {"age_days": age, "strength_mpa": strength_mpa})
        return tests

    def options(self, *, weights=True):
        designs = {"mix_designs": [mix | {"mix_code": code} for code, mix in self.designs.items()]} if weights else {}
        return {"specimen": "cylinder", "specifications": self.specifications, **designs}

    def _sold_as(self, mean_mpa):
        """The highest class that the mean exceeds by two to three and a half deviations, each of at least 3 MPa."""
        deviation_mpa = max(mean_mpa * np.linalg.norm([self._batch_sd, _TEST_SD, _WEEK_SD]), 3)
        most_mpa = max(mean_mpa - self._rng.uniform(2, 3.5) * deviation_mpa, min(_CLASSES))
        return {"code": "en206", "strength_class": _CLASSES[max(fck for fck in _CLASSES if fck <= most_mpa)]}
