"""What a plant's tests cost, and how honest the interval is at generated plants: `python -m benchmarks.plants`."""

import tracemalloc
from collections.abc import Callable
from statistics import median
from time import perf_counter

import numpy as np
from mixstrength.training.evaluation.plant_baselines import fitted_process
from threadpoolctl import threadpool_limits

import mixstrength
from benchmarks.measuring import print_table
from mixstrength.schemas.history import History
from tests.strength.generated_plants import GeneratedPlant, coverage, generated_mixes

_ROUNDS = 7


def seconds(job: Callable[[], object]) -> float:
    start = perf_counter()
    job()
    return perf_counter() - start


def megabytes(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def costs(model: mixstrength.Model) -> dict[str, str]:
    family, rng = model.info.family, np.random.default_rng(0)
    plant, example = GeneratedPlant(rng, addition=family), model.info.example
    mixes = generated_mixes(5500, rng, family, 25)

    def predict(tests: list[dict[str, object]]) -> Callable[[], object]:
        return lambda: model.predict(example, plant_tests=tests, specimen="cylinder")

    def refuse(tests: list[dict[str, object]]) -> None:
        try:
            predict(tests)()
        except mixstrength.InvalidInputError:
            return
        raise AssertionError("past the limit, and not refused")

    found = {}
    history = History.of(plant.history(mixes[:100], 100, (7, 28, 56)), model.predictor.check)
    results = history.mixes, history.strength_mpa
    pairs = [
        (seconds(lambda: model.predictor.at_plant(*results)), seconds(lambda: fitted_process(*results)))
        for _ in range(_ROUNDS)
    ]
    found["Conditioning on 300 results of 100 mixes, ms"] = f"{1000 * median(ours for ours, _ in pairs):.1f}"
    found["Fitting scikit-learn's process to them, ms"] = f"{1000 * median(theirs for _, theirs in pairs):.0f}"
    found["The ratio"] = f"{median(theirs / ours for ours, theirs in pairs):.0f}×"
    fifty = predict(plant.history(mixes[:25], 25, (7, 28)))
    found["A prediction with 50 tests, ms"] = f"{1000 * median(seconds(fifty) for _ in range(5 * _ROUNDS)):.1f}"

    long = plant.history(mixes[:2000], 50_000, (7, 28), days=1000, factor=lambda day: 1 if day < 700 else 0.92)
    jobs = {"A prediction": predict(long), "`calibrate`": lambda: model.calibrate(long, specimen="cylinder")}
    for name, job in jobs.items():
        label = f"{name} with 100,000 dated results of 2,000 mixes"
        found[f"{label}, s"] = f"{median(seconds(job) for _ in range(3)):.2f}"
        found[f"{label}, peak MB allocated"] = f"{megabytes(job):.0f}"
    too_many = plant.history(mixes, len(mixes))
    found[f"Refusing {len(mixes):,} distinct mixes, ms"] = f"{1000 * seconds(lambda: refuse(too_many)):.0f}"
    return found


def main() -> None:
    models = [mixstrength.load(family) for family in ("ggbfs", "rha")]
    with threadpool_limits(1):
        measured = [costs(model) for model in models]
        print_table(["", "ggbfs", "rha"], [[name, *(each[name] for each in measured)] for name in measured[0]])
        print_table(
            ["Mixes tested", "Inside, ggbfs, %", "Inside, rha, %"],
            [
                [count, *(f"{100 * coverage(model, count, 300):.1f}" for model in models)]
                for count in (3, 5, 10, 20, 40)
            ],
        )


if __name__ == "__main__":
    main()
