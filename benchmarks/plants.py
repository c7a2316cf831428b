"""Generated plants: `python -m benchmarks.plants costs` times their tests, and `accuracy` scores the forecasts."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import product
from statistics import median

import click
import numpy as np
from threadpoolctl import threadpool_limits

import mixstrength
from benchmarks.measuring import median_seconds, print_table, seconds
from tests.strength.generated_plants import (
    GeneratedPlant,
    coverage,
    errors_after_a_step,
    generated_mixes,
    production_coverage,
)


def megabytes(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


@click.group()
def main() -> None:
    threadpool_limits(1)


@main.command()
@click.option("--results", type=click.IntRange(1000), default=100_000, show_default=True)
def costs(results: int) -> None:
    """Each request is checked and conditioned afresh. Every batch has its own weights, over five years with a step."""
    rng, model = np.random.default_rng(0), mixstrength.load("ggbfs")
    plant, designs = GeneratedPlant(rng), generated_mixes(200, rng)

    def predict(tests: list[dict[str, object]]) -> object:
        tests[0]["strength_mpa"] += 1e-6  # so that no conditioning is remembered
        return model.predict(model.info.example, plant_tests=tests, specimen="cylinder")

    def made(count: int, *, coded: bool = True) -> list[dict[str, object]]:
        return plant.production(designs, count // 2, 1825, coded=coded, factor=lambda day: 1 if day < 1200 else 0.92)

    jobs = {
        f"{results // 10:,} results of 200 codes": partial(predict, made(results // 10)),
        f"{results:,} results of 200 codes": partial(predict, long := made(results)),
        "The same, without codes": partial(predict, made(results, coded=False)),
        "`calibrate`, with codes": partial(model.calibrate, long, specimen="cylinder"),
    }
    rows = [[name, median(seconds(job) for _ in range(3)), megabytes(job)] for name, job in jobs.items()]
    print_table(["Plant tests", "s", "Peak MB allocated"], rows)
    fifty = partial(predict, plant.history(designs[:25], 25, (7, 28), days=200))
    print(f"Ten times the results cost {rows[1][1] / rows[0][1]:.1f} times as much.")
    print(f"A prediction with 50 dated tests of 25 mixes takes {1000 * median_seconds(fifty, 1):.1f} ms.")


@main.command()
def accuracy() -> None:
    model, rng = mixstrength.load("ggbfs"), np.random.default_rng(0)
    scatters, spans, rows = (0.03, 0.07, 0.14), (30, 365, 1825), []
    for scatter in scatters:
        kinds = enumerate(product((0, 0.02), spans))
        shares = np.array([production_coverage(model, scatter, *kind, plants=40, seed=seed) for seed, kind in kinds])
        inside = (f"{100 * each.min():.0f}–{100 * each.max():.0f}" for each in shares.T)
        steady = (GeneratedPlant(rng, scatter).production(generated_mixes(1, rng), 730, 730) for _ in range(40))
        false_steps = np.mean([len(model.calibrate(tests, specimen="cylinder").shifts) for tests in steady])
        errors = np.concatenate([errors_after_a_step(model, scatter, days, plants=20) for days in spans])
        followed = f"{100 * np.mean(np.abs(errors) < 0.03):.0f}"
        rows.append([f"{100 * scatter:.0f}", *inside, f"{false_steps:.2f}", followed])
    header = ["Scatter, %", "Inside, %", "Given 7 days, %", "False steps in two years", "Step followed, %"]
    print_table(header, rows)
    counts = (3, 5, 10, 20)
    print_table(
        ["Mixes tested", *map(str, counts)], [["Inside, %", *(f"{100 * coverage(model, n, 200):.0f}" for n in counts)]]
    )


if __name__ == "__main__":
    main()
