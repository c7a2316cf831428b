"""Generated plants, whose law is not ours. None of their results is a measurement."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

FIRST_DAY = date(2024, 1, 1)
TEST_SD = 0.02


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
            each | dated | {"strength_mpa": round(self.mean_mpa(each) * shared * self.rng.lognormal(0, TEST_SD), 1)}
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

    def production(self, designs, batches, days, *, varying=0.02, coded=True, factor=lambda day: 1.0):
        """Ticketed batches in the `days` before `FIRST_DAY`, at 7 and 28 days. Weights are off by up to `varying`."""
        tests = []
        for ticket in range(batches):
            code, day = self.rng.integers(len(designs)), ticket * days // batches
            design = designs[code]
            share, binder = (
                design[f"{self.addition}_percent"] / 100,
                design["water_kg_m3"] / design["water_binder_ratio"],
            )
            weights = {"cement_kg_m3": binder * (1 - share), f"{self.addition}_kg_m3": binder * share}
            weights |= {name: mass for name, mass in design.items() if name.endswith("_kg_m3")}
            errors = self.rng.uniform(1 - varying, 1 + varying, len(weights))
            mix = dict(zip(weights, (errors * list(weights.values())).round(1).tolist(), strict=True))
            ratio = mix["water_kg_m3"] / (mix["cement_kg_m3"] + mix[f"{self.addition}_kg_m3"])
            by_weights = (1 / ratio - self._offset) / (1 / design["water_binder_ratio"] - self._offset)
            mix |= {"batch": ticket} | ({"mix_code": f"M{code}"} if coded else {})
            for test in self.batch(design, (7, 28), factor(day) * by_weights, day - days):
                tests.append(mix | {name: test[name] for name in ("age_days", "cast_on", "strength_mpa")})
        return tests


def mix_of_test(test):
    return {name: value for name, value in test.items() if name != "strength_mpa"}


def inside(answers, tests):
    pairs = zip(answers, tests, strict=True)
    return [answer.interval.lower_mpa <= test["strength_mpa"] <= answer.interval.upper_mpa for answer, test in pairs]


def production_coverage(model, scatter, varying, days, plants, batches=150, seed=0):
    """The shares of the next 30 batches inside the interval at 28 days: before their own results, and at 7 days."""
    rng, held = np.random.default_rng(seed), []
    for number in range(plants):
        plant = GeneratedPlant(rng, np.sqrt(scatter**2 - TEST_SD**2), model.info.family)
        designs = generated_mixes(6, rng, model.info.family, 25)
        tests = plant.production(designs, batches + 30, days, varying=varying, coded=number % 2)
        past, early, later = tests[:-60], tests[-60::2], tests[-59::2]
        mixes = list(map(mix_of_test, later))
        answers = (model.predict_batch(mixes, plant_tests=each, specimen="cylinder") for each in (past, past + early))
        held.append([inside(each, later) for each in answers])
    return np.mean(held, axis=(0, 2))


def coverage(model, tested_mixes, plants, seed=0):
    """The share of new batches of other mixes inside the interval, at plants with 6–9 % scatter between batches."""
    rng, held = np.random.default_rng(seed), []
    for _ in range(plants):
        plant = GeneratedPlant(rng, rng.uniform(0.06, 0.09), model.info.family)
        mixes = generated_mixes(tested_mixes + 10, rng, model.info.family, 55 if model.info.family == "ggbfs" else 25)
        tests, others = (plant.history(some, len(some), (7, 28, 56)) for some in (mixes[10:], mixes[:10]))
        answers = model.predict_batch(map(mix_of_test, others), plant_tests=tests, specimen="cylinder")
        held += inside(answers, others)
    return float(np.mean(held))


def errors_after_a_step(model, scatter, days, plants, seed=0):
    """Each plant's mean error over its designs, 30 batches after its level rose or fell by 10 %. It made 300 before."""
    rng, errors = np.random.default_rng([seed, days]), []
    for number in range(plants):
        plant, level = GeneratedPlant(rng, np.sqrt(scatter**2 - TEST_SD**2)), (0.9, 1.1)[number % 2]
        designs = generated_mixes(6, rng)
        tests = plant.production(designs, 330, days, factor=lambda day, new=level: new if day >= days * 10 // 11 else 1)
        answers = model.predict_batch(designs, plant_tests=tests, specimen="cylinder")
        errors.append(
            np.mean([each.strength_mpa / plant.mean_mpa(mix) for each, mix in zip(answers, designs, strict=True)])
            / level
            - 1
        )
    return np.array(errors)
