"""Designs against hidden truth. The plants are generated: none of their mixes was ever cast.

A plant follows Bolomey's or Féret's law with efficiency factors of its own, which is not the form of the models' law.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
import numpy as np
from mixstrength.training.markdown import table

import mixstrength
from mixstrength.concrete import placing
from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.carbon import Carbon
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.neighbourhood import places, steps

# The span of a plant's efficiency factor at a small dose, and of the share that its reference holds, %.
_EFFICIENCY = {"ggbfs": (0.6, 1.2), "rha": (0.8, 1.8), "fly_ash": (0.25, 0.7), "silica_fume": (1.5, 3.0)}
_USUAL_PERCENT = {"ggbfs": (15, 45), "rha": (5, 15), "fly_ash": (5, 20), "silica_fume": (3, 6)}
_BLENDS = (("ggbfs",), ("rha",), ("ggbfs", "fly_ash"), ("ggbfs", "fly_ash", "silica_fume"))
_TESTS = 10
_PAGE = Path(__file__).parents[1] / "docs" / "mix-design.md"


@dataclass
class GeneratedPlant:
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
    own_error: float = 0.0  # the deviation of a part of each mix's mean that its neighbours do not share

    @classmethod
    def drawn(cls, blend: Sequence[str], chance: np.random.Generator) -> "GeneratedPlant":
        def each(spans: dict[str, tuple[float, float]]) -> Floats:
            return np.array([[chance.uniform(*spans[one.name]) if one.name in blend else 0] for one in ADDITIONS])

        water, ratio = chance.integers(155, 191), chance.uniform(0.4, 0.55)
        aggregates = {"fine_aggregate_kg_m3": 780, "coarse_aggregate_kg_m3": 1040}
        plain = Mixes.of(cement_kg_m3=350, water_kg_m3=water, superplasticizer_kg_m3=2, **aggregates)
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
        binder_kg_m3, percents = mixes.column("binder_kg_m3"), mixes.addition_percents
        # A wave so short that mixes 5 % of binder or 4 points of an addition apart are unrelated.
        phase = 7 * self.ripple[0] + np.sign(self.ripple[1:]) @ np.vstack([30 * np.log(binder_kg_m3), 0.4 * percents])
        return self.true_mean_mpa(binder_kg_m3, percents) * (1 + self.own_error * np.sqrt(2) * np.sin(phase))

    def usual_mixes(self, count: int, chance: np.random.Generator) -> Mixes:
        """What a plant happens to have tested: its reference, and others at random within a step of it."""
        at = places(self.reference)
        moved = at + steps(at) * chance.uniform(-1, 1, (len(at), count)) * (np.arange(count) > 0)
        return self.reference.repeat(count).reproportion(moved[0].round(), moved[2:].clip(0).round() * self.used, 1.0)

    def tests_of(self, mixes: Mixes, chance: np.random.Generator) -> list[dict[str, Any]]:
        results = self.truth_of(mixes) * chance.lognormal(-(self.scatter**2) / 2, self.scatter, len(mixes))
        records = mixes.records("weights")
        return [mix | {"strength_mpa": mpa} for mix, mpa in zip(records, results.round(1).tolist(), strict=True)]

    def least_carbon(self, target_mpa: float) -> float:
        """Of the placeable mixes within the step that truly meet the target: every whole blend, without `own_error`."""
        at = places(self.reference)
        least, most = at - steps(at), at + steps(at)
        axes = [np.arange(round(top * used) + 1) for top, used in zip(most[2:, 0], self.used[:, 0], strict=True)]
        percents = np.array([axis.ravel() for axis in np.meshgrid(*axes)], dtype=float)
        blends = np.vstack([percents.sum(axis=0), percents])
        percents = percents[:, ((blends >= least[1:] - 1e-6) & (blends <= most[1:] + 1e-6)).all(axis=0)]
        weak, strong = np.full((2, percents.shape[1]), [least[0], most[0]])
        for _ in range(12):
            middle = (weak + strong) / 2
            meets = self.true_mean_mpa(middle, percents) >= target_mpa
            weak, strong = np.where(meets, weak, middle), np.where(meets, middle, strong)
        mixes = self.reference.repeat(len(strong)).reproportion(strong, percents, 1.0)
        placeable = (strong <= placing.MOST_BINDER_KG_M3) & (placing.paste_percent(mixes) <= placing.MOST_PASTE_PERCENT)
        carbon = Carbon({}, ADDITIONS[0]).per_m3(mixes)
        return float(carbon[placeable & (self.true_mean_mpa(strong, percents) >= target_mpa)].min(initial=np.inf))


@dataclass
class Case:
    """A plant with a target, and the results that it has so far."""

    model: mixstrength.Model
    plant: GeneratedPlant
    target_mpa: float
    chance: np.random.Generator
    tests: list[dict[str, Any]]

    @property
    def reference(self) -> dict[str, Any]:
        return self.plant.reference.records("weights")[0]

    def design(self) -> mixstrength.Design:
        options: dict[str, Any] = {"plant_tests": self.tests, "specimen": "cylinder"}
        return self.model.design(self.reference, target_mean_mpa=self.target_mpa, **options)

    def mixes_of(self, answered: Sequence[Any]) -> Mixes:
        return self.model.predict_batch([each.mix for each in answered]).checked.mixes

    def cast(self, mixes: Mixes) -> None:
        self.tests += self.plant.tests_of(mixes, self.chance)


def _at_random(case: Case) -> None:
    case.cast(case.plant.usual_mixes(_TESTS, case.chance))


def _by_plan(case: Case) -> None:
    case.cast(case.mixes_of(case.model.plan(reference_mix=case.reference, count=_TESTS).mixes))


def _by_designs_plan(case: Case) -> None:
    while len(case.tests) < _TESTS and (planned := case.design().plan):
        case.cast(case.mixes_of(planned[: _TESTS - len(case.tests)]))


_WAYS = {
    "At random": (_at_random, 0.0),
    "From `plan`": (_by_plan, 0.0),
    "From the design's plan": (_by_designs_plan, 0.0),
    "The same, at rough plants": (_by_designs_plan, 0.035),
}


def _outcomes(
    blend: Sequence[str], test: Callable[[Case], None], own_error: float, count: int
) -> Iterator[tuple[float, ...]]:
    """For each design: its tests, whether its first trial truly meets, and that trial's carbon against others'."""
    model = mixstrength.load(blend[0])
    for seed in range(count):
        chance = np.random.default_rng([seed, _BLENDS.index(blend)])
        plant = replace(GeneratedPlant.drawn(blend, chance), own_error=own_error)
        target_mpa = round(float(plant.truth_of(plant.reference)[0]) * chance.uniform(0.8, 1.1), 1)
        test(case := Case(model, plant, target_mpa, chance, []))
        if trials := case.design().mixes[:1]:
            meets = plant.truth_of(case.mixes_of(trials))[0] >= target_mpa
            over_optimum = trials[0].carbon_kg_co2e_m3 / plant.least_carbon(target_mpa)
            yield len(case.tests), meets, over_optimum, trials[0].carbon_saving_percent


def _row(outcomes: Sequence[tuple[float, ...]], plants: int) -> list[str]:
    tests, meets, over_optimum, saving = np.array(outcomes).T
    above = 100 * (over_optimum[meets > 0] - 1)
    percents = (100 * meets.mean(), np.median(above), above.mean(), np.median(saving[meets > 0]))
    return [f"{tests.mean():.1f}", f"{len(outcomes)} of {plants}", *(f"{percent:.1f} %" for percent in percents)]


@click.command()
@click.option("--plants", type=click.IntRange(2), default=75, show_default=True, help="For each blend.")
@click.option("--by-blend", is_flag=True, help="Add a row for each blend.")
@click.option("--write", is_flag=True, help="Put the table into docs/mix-design.md.")
def main(plants: int, by_blend: bool, write: bool) -> None:
    """Score designs at 90 % confidence against the truth of generated plants."""
    rows = []
    for way, (test, own_error) in _WAYS.items():
        outcomes = {blend: list(_outcomes(blend, test, own_error, plants)) for blend in _BLENDS}
        rows.append([way, *_row([each for part in outcomes.values() for each in part], plants * len(_BLENDS))])
        rows += [[", ".join(blend), *_row(part, plants)] for blend, part in outcomes.items() if by_blend]
    header = ["Tests", "Mean count", "With a design", "Truly meet", "Carbon above the optimum, median", "Mean"]
    click.echo(text := table([*header, "Below the reference, median"], rows))
    if write:
        _PAGE.write_text(re.sub(r"(?m)(?<=<!-- table -->\n)(^\|.*\n)*", f"{text}\n", _PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
