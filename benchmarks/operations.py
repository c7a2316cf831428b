"""Each operation over HTTP, without a plant and with one."""

import json
from functools import partial
from typing import Any

import numpy as np

import mixstrength
from benchmarks.measuring import figure, median_seconds, post, print_table
from mixstrength.strength.families import FAMILIES
from tests.generated import generated_history, generated_mixes
from tests.servers import serving

RESULTS, MIXES = 5000, 100
_NEED_A_PLANT = ("calibrate", "monitor")


def requests_of(family: str) -> dict[str, dict[str, Any]]:
    """A request for each operation, to which a plant may be added."""
    mix, target = dict(FAMILIES[family].example), {"target_mean_mpa": 25}
    log = [{"hours": quarter / 4, "temperature_c": 15 + quarter % 96 / 8} for quarter in range(4 * 72)]
    return {
        "predict": mix,
        "sweep": {"mix": mix, "vary": "age_days"},
        "maturity": {"mix": mix, "log": log, "target_mpa": 15},
        "check": {"mix": mix} | target,
        "plan": {"mixes": generated_mixes(family, 200, seed=3)},
        "design": {"reference_mix": mix} | target,
        "calibrate": {},
        "monitor": {"specification": {"code": "en206", "strength_class": "C25/30"}},
    }


def main(trial: bool, rounds: int) -> None:
    def ms(name: str, plants: dict[str, Any]) -> str:
        bodies = {family: json.dumps(requests_of(family)[name] | plants[family]).encode() for family in FAMILIES}
        calls = (partial(post, server.url, f"/{name}/{family}", body) for family, body in bodies.items())
        return " / ".join(figure(1000 * median_seconds(call, 0 if trial else 0.2 * rounds)) for call in calls)

    untested: dict[str, Any] = {family: {} for family in FAMILIES}
    tested = {name: {"plant_tests": generated_history(name, RESULTS, MIXES), "specimen": "cube"} for name in FAMILIES}
    with serving() as server:
        rows = [
            [f"`{name}`", "–" if name in _NEED_A_PLANT else ms(name, untested), ms(name, tested)]
            for name in requests_of("rha")
        ]
    print_table(["Slag / RHA, ms", "No plant", f"{RESULTS:,} results"], rows)
    print(
        f"A logger's file of a year by the minute, to its strength in the library: {figure(_year_logged_s(trial))} s."
    )


def _year_logged_s(trial: bool) -> float:
    minutes = np.arange("2026-01-01", "2026-01-02" if trial else "2027-01-01", dtype="datetime64[m]").astype(str)
    rows = (f"{minute},{15 + number % 1440 / 120:.1f}" for number, minute in enumerate(minutes.tolist()))
    content, model = "\n".join(["Time,Temperature (°C)", *rows]).encode(), mixstrength.load("ggbfs")
    return median_seconds(lambda: model.maturity(model.info.example, model.read_log(content).log, target_mpa=15), 0)
