"""Designs against hidden truth, and how long one takes. The plants are generated: none of their mixes was ever cast.

A plant follows Bolomey's or Féret's law with efficiency factors of its own, which is not the form of the models' law.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import mixstrength
from benchmarks.measuring import median_seconds, print_table
from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.carbon import Carbon
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.neighbourhood import places, steps

# The span of a plant's efficiency factor at a small dose, and of the share that its reference holds, %.
_EFFICIENCY = {"ggbfs": (0.6, 1.2), "rha": (0.8, 1.8), "fly_ash": (0.25, 0.7), "silica_fume": (1.5, 3.0)}
_USUAL_PERCENT = {"ggbfs": (15, 45), "rha": (5, 15), "fly_ash": (5, 20), "silica_fume": (3, 6)}
_BLENDS = (("ggbfs",), ("rha",), ("ggbfs", "fly_ash"), ("ggbfs", "fly_ash", "silica_fume"))
_PLANTS, _TESTS = 150, 10


@dataclass
class Plant:
    """Its arrays have a row for each of `ADDITIONS`."""

    reference: Mixes
    used: Floats
    efficiency: Floats
    fading: Floats
    is_bolomey: bool
    bolomey_offset: float
    level_mpa: float
    ripple: Floats
    scatter: float

    @classmethod
    def drawn(cls, blend: Sequence[str], chance: np.random.Generator) -> "Plant":
        def each(spans: dict[str, tuple[float, float]]) -> Floats:
            return np.array([[chance.uniform(*spans[one.name]) if one.name in blend else 0] for one in ADDITIONS])

        water, ratio = chance.integers(155, 191), chance.uniform(0.4, 0.55)
        plain = Mixes.of(cement_kg_m3=350, water_kg_m3=water, fine_aggregate_kg_m3=780, coarse_aggregate_kg_m3=1040)
        shares = each(_USUAL_PERCENT).round()
        return cls(
            reference=plain.reproportion(np.round([water / ratio]), shares, 1.0),
            used=np.sign(shares),
            efficiency=each(_EFFICIENCY),
            fading=chance.uniform(0.1, 0.5) * each(_EFFICIENCY).clip(1),
            is_bolomey=chance.random() < 0.5,
            bolomey_offset=chance.uniform(0.3, 0.7),
            level_mpa=42 * chance.lognormal(0, 0.18),
            ripple=chance.normal(0, 1, 2 + len(ADDITIONS)),
            scatter=chance.uniform(0.04, 0.08),
        )

    def true_mean_mpa(self, binder_kg_m3: Floats, percents: Floats) -> Floats:
        """`level_mpa` for plain concrete at a w/c of 0.45, with a ripple of up to 3 % that no law foresees."""
        shares, water = percents / 100, self.reference.column("water_kg_m3")[0]
        worth = 1 - shares.sum(axis=0) + (shares * self.efficiency * np.exp(-self.fading * shares)).sum(axis=0)

        def law(cement_to_water: Any) -> Any:
            return cement_to_water - self.bolomey_offset if self.is_bolomey else (1 + 3.5 / cement_to_water) ** -2

        phase = 3 * self.ripple[0] + 4 * self.ripple[1] * np.log(binder_kg_m3 / 380) + 8 * self.ripple[2:] @ shares
        return self.level_mpa * law(binder_kg_m3 * worth / water) / law(1 / 0.45) * (1 + 0.03 * np.sin(phase))

    def truth_of(self, mixes: Mixes) -> Floats:
        return self.true_mean_mpa(mixes.column("binder_kg_m3"), mixes.addition_percents)

    def usual_mixes(self, count: int, chance: np.random.Generator) -> Mixes:
        """What a plant happens to have tested: its reference, and others at random within a step of it."""
        at = places(self.reference)
        moved = at + steps(at) * chance.uniform(-1, 1, (len(at), count)) * (np.arange(count) > 0)
        return self.reference.repeat(count).reproportion(moved[0].round(), moved[2:].clip(0).round() * self.used, 1.0)

    def tests_of(self, mixes: Mixes, chance: np.random.Generator) -> dict[str, Any]:
        results = self.truth_of(mixes) * chance.lognormal(-(self.scatter**2) / 2, self.scatter, len(mixes))
        tests = [
            mix | {"strength_mpa": mpa}
            for mix, mpa in zip(mixes.records("weights"), results.round(1).tolist(), strict=True)
        ]
        return {"plant_tests": tests, "specimen": "cylinder"}

    def least_carbon(self, known: Mixes, target_mpa: float) -> float:
        """Of the mixes within a step of a `known` one that truly meet the target: every blend in whole percentages."""
        at = places(known)
        least, most = at - steps(at), at + steps(at)
        axes = [np.arange(int(top.max() * used) + 1) for top, used in zip(most[2:], self.used[:, 0], strict=True)]
        percents = np.array([axis.ravel() for axis in np.meshgrid(*axes)], dtype=float)
        weak, strong = np.full((2, percents.shape[1]), [[150.0], [900.0]])
        for _ in range(12):
            middle = (weak + strong) / 2
            meets = self.true_mean_mpa(middle, percents) >= target_mpa
            weak, strong = np.where(meets, weak, middle), np.where(meets, middle, strong)
        blends, binder = np.vstack([percents.sum(axis=0), percents]), np.full(len(strong), np.inf)
        for low, high in zip(least.T[:, :, None], most.T[:, :, None], strict=True):
            near = ((blends >= low[1:] - 1e-6) & (blends <= high[1:] + 1e-6)).all(axis=0) & (strong <= high[0])
            binder = np.where(near, np.minimum(binder, np.maximum(strong, low[0])), binder)
        possible = np.isfinite(binder)
        mixes = self.reference.repeat(possible.sum()).reproportion(binder[possible], percents[:, possible], 1.0)
        return float(Carbon({}, ADDITIONS[0]).per_m3(mixes).min())


def _as_table(model: mixstrength.Model, answered: Sequence[Any]) -> Mixes:
    return model.predict_batch([each.mix for each in answered]).checked.mixes


def _outcomes(blend: Sequence[str], planned: bool, count: int) -> Iterator[tuple[float, ...]]:
    """For each design: whether its first trial is good, the share that are, and the first's carbon against others."""
    model = mixstrength.load(blend[0])
    for seed in range(count):
        chance = np.random.default_rng([seed, _BLENDS.index(blend)])
        plant = Plant.drawn(blend, chance)
        (reference,) = plant.reference.records("weights")
        target_mpa = round(float(plant.truth_of(plant.reference)[0]) * chance.uniform(0.8, 1.1), 1)
        tested = plant.usual_mixes(_TESTS, chance)
        if planned:
            tested = _as_table(model, model.plan(reference_mix=reference, count=_TESTS).mixes)
        if trials := model.design(reference, target_mean_mpa=target_mpa, **plant.tests_of(tested, chance)).mixes:
            meets = plant.truth_of(_as_table(model, trials)) >= target_mpa
            optimum = plant.least_carbon(Mixes.joined([plant.reference, tested]), target_mpa)
            yield meets[0], meets.mean(), trials[0].carbon_kg_co2e_m3 / optimum, trials[0].carbon_saving_percent


def _row(outcomes: Sequence[tuple[float, ...]], plants: int) -> list[str]:
    first, share, carbon, saving = np.array(outcomes).T
    above = 100 * (carbon[first > 0] - 1)
    percents = (100 * first.mean(), 100 * share.mean(), np.median(above), above.mean(), np.median(saving[first > 0]))
    return [f"{len(outcomes)} of {plants}", *(f"{percent:.1f} %" for percent in percents)]


def _design_ms(budget_s: float) -> float:
    model, chance = mixstrength.load("ggbfs"), np.random.default_rng(0)
    plant = Plant.drawn(_BLENDS[-1], chance)
    (reference,) = plant.reference.records("weights")
    options = plant.tests_of(plant.usual_mixes(300, chance), chance)
    options["target_mean_mpa"] = float(plant.truth_of(plant.reference)[0])
    if not model.design(reference, **options).mixes:
        raise RuntimeError("the design that is timed found no mix")
    return 1000 * median_seconds(lambda: model.design(reference, **options), budget_s)


def main(trial: bool = False) -> None:
    count, rows = 5 if trial else _PLANTS, []
    for planned in (False, True):
        tests, found = (
            "From `plan`" if planned else "At random",
            {b: list(_outcomes(b, planned, count)) for b in _BLENDS},
        )
        rows += [[tests, ", ".join(blend), *_row(outcomes, count)] for blend, outcomes in found.items()]
        rows.append([tests, "All", *_row([each for part in found.values() for each in part], count * len(found))])
    header = ["Ten tests", "Additions", "Plants with a design", "First trials that truly meet", "All trials"]
    print_table([*header, "Carbon above the optimum, median", "Mean", "Below the reference, median"], rows)
    print_table(["", "ms"], [["A design over three additions with 300 tests", _design_ms(0.5 if trial else 3)]])


if __name__ == "__main__":
    main()
