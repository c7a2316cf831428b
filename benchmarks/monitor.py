"""`monitor` at generated plants: how often it is right, and what it costs: `python -m benchmarks.monitor`."""

import json
from functools import partial

import click
import numpy as np

import mixstrength
from benchmarks.measuring import peak_memory_mb, post, print_table, seconds
from tests.operations.generated_registers import GeneratedRegister
from tests.servers import serving

_PLANTS, _BATCHES, _DAYS = 100, 400, 180
_BATCH_SDS = (0.03, 0.05, 0.07, 0.10)
_LOW_FACTOR, _LOW_COUNT = 0.75, 4


def at_generated_plants(model: mixstrength.Model, batch_sd: float, plants: int) -> list[str]:
    """One batch in a hundred is 25 % under what it would have been. One of those awaits its 28 days."""
    of_low, of_sound, met, spare_kg_m3 = [], [], [], []
    for seed in range(plants):
        register = GeneratedRegister(np.random.default_rng([seed, round(100 * batch_sd)]), batch_sd=batch_sd)
        low = {_BATCHES - seed % 40 - number * _BATCHES // _LOW_COUNT - number for number in range(_LOW_COUNT)}
        tests = register.tests(_BATCHES, _DAYS, lambda ticket, _, low=low: _LOW_FACTOR if ticket in low else 1)
        for forecast in model.monitor(tests, **register.options()).forecasts:
            (of_low if forecast.batch in low else of_sound).append(forecast.alarm)
        # A result that fails stops any cut of its mix, so binder is scored on a second register with no low batch.
        report = model.monitor(register.tests(_BATCHES, _DAYS), **register.options())
        trimmed = [mix for mix in report.mixes if (mix.spare_binder_kg_m3 or 0) > 0]
        met.append([register.mean_mpa(m.mix_code, 28, m.spare_binder_kg_m3) >= m.required_mean_mpa for m in trimmed])
        spare_kg_m3 += [mix.spare_binder_kg_m3 for mix in trimmed]
    shares = (of_low, of_sound, [each for plant in met for each in plant], [all(plant) for plant in met if plant])
    cells = (f"{100 * np.mean(share):.1f} % of {len(share):,}" for share in shares)
    return [f"{100 * batch_sd:.0f} %", *cells, f"{np.mean(spare_kg_m3):.0f}"]


def cost(result_count: int, code_count: int) -> list[str | float]:
    """Over HTTP, from a server that has answered nothing else."""
    register = GeneratedRegister(np.random.default_rng(0), code_count)
    tests = register.tests(round(0.52 * result_count), days=730)[-result_count:]
    body = json.dumps({"plant_tests": tests} | register.options()).encode()
    with serving() as server:
        took_s = seconds(partial(post, server.url, "/monitor/ggbfs", body))
        return [f"{len(tests):,} results of {code_count} codes", took_s, peak_memory_mb(server)]


@click.command()
@click.option("--trial", is_flag=True, help="A small run, to see that it works. Its figures mean little.")
def main(trial: bool) -> None:
    model = mixstrength.load("ggbfs")
    print_table(
        [
            *("Scatter of batches", "Low batches alarmed", "Sound batches alarmed"),
            *("Trimmed mixes that meet their mean", "Plants where all do", "Binder saved, kg/m³"),
        ],
        [at_generated_plants(model, batch_sd, 3 if trial else _PLANTS) for batch_sd in _BATCH_SDS],
    )
    sizes = [(2_000, 10)] if trial else [(20_000, 40), (100_000, 200)]
    print_table(["Register", "Seconds", "The server's peak, MB"], [cost(*size) for size in sizes])


if __name__ == "__main__":
    main()
