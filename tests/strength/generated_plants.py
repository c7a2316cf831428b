"""Generated plants, whose law is not ours. None of their results is a measurement."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

FIRST_DAY = date(2024, 1, 1)


def generated_mixes(count, rng, addition="ggbfs", most_percent=55):
    ratio, water = rng.uniform(0.36, 0.62, count).round(3), rng.uniform(160, 190, count).round()
    aggregate = (0.98 - water / 1000 - water / ratio / 3000) * 2660
    sand = (aggregate * rng.uniform(0.39, 0.46, count)).round()
    columns = {
        "water_binder_ratio": ratio,
        f"{addition}_percent": rng.integers(0, most_percent + 1, count),
        "water_kg_m3": water,
        "fine_aggregate_kg_m3": sand,
        "coarse_aggregate_kg_m3": (aggregate - sand).round(),
    }
    return [dict(zip(columns, map(float, row), strict=True)) for row in zip(*columns.values(), strict=True)]


@dataclass
class GeneratedPlant:
    """Bolomey's law with a k-value, EN 1992's gain, an error for each mix, and scatter between batches."""

    rng: np.random.Generator
    batch_sd: float = 0.07
    addition: str = "ggbfs"

    def __post_init__(self):
        self._constant_mpa, self._offset = 24 * self.rng.lognormal(0, 0.17), self.rng.uniform(0.2, 0.6)
        self._k, self._gain = self.rng.uniform(0.6, 1.05), self.rng.uniform(0.2, 0.36)
        self._own = {}

    def mean_mpa(self, mix):
        share, key = mix[f"{self.addition}_percent"] / 100, (mix["water_binder_ratio"], mix["fine_aggregate_kg_m3"])
        own = self._own.setdefault(key, self.rng.normal(0, 0.025))
        at_28_days = self._constant_mpa * ((1 - share + self._k * share) / mix["water_binder_ratio"] - self._offset)
        return at_28_days * np.exp(own + (self._gain + 0.3 * share) * (1 - np.sqrt(28 / mix.get("age_days", 28))))

    def batch(self, mix, ages_days=(28,), factor=1.0, day=None):
        """One batch, tested at each age."""
        shared = factor * self.rng.lognormal(0, self.batch_sd)
        dated = {} if day is None else {"cast_on": (FIRST_DAY + timedelta(int(day))).isoformat()}
        aged = (mix | {"age_days": days} for days in ages_days)
        return [
            each | dated | {"strength_mpa": round(self.mean_mpa(each) * shared * self.rng.lognormal(0, 0.02), 1)}
            for each in aged
        ]

    def history(self, mixes, batches, ages_days=(28,), days=None, factor=lambda day: 1.0):
        """Batches of the mixes in turn, spread over `days` if that is given."""
        cast = [None if days is None else number * days // batches for number in range(batches)]
        return [
            test
            for number, day in enumerate(cast)
            for test in self.batch(mixes[number % len(mixes)], ages_days, factor(day), day)
        ]


def mix_of_test(test):
    return {name: value for name, value in test.items() if name not in ("strength_mpa", "cast_on")}


def coverage(model, tested_mixes, plants, seed=0):
    """The share of new batches of other mixes inside the interval, at plants with 6–9 % scatter between batches."""
    rng, inside = np.random.default_rng(seed), []
    for _ in range(plants):
        plant = GeneratedPlant(rng, rng.uniform(0.06, 0.09), model.info.family)
        mixes = generated_mixes(tested_mixes + 10, rng, model.info.family, 55 if model.info.family == "ggbfs" else 25)
        tests, others = (plant.history(some, len(some), (7, 28, 56)) for some in (mixes[10:], mixes[:10]))
        answers = model.predict_batch(map(mix_of_test, others), plant_tests=tests, specimen="cylinder")
        inside += [
            answer.interval.lower_mpa <= test["strength_mpa"] <= answer.interval.upper_mpa
            for test, answer in zip(others, answers, strict=True)
        ]
    return float(np.mean(inside))
