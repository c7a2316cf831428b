"""Each feature through HTTP, the command and the library, small and large."""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import mixstrength
from benchmarks.measuring import median_seconds, post, print_table, run
from mixstrength.concrete.fields import AGE
from mixstrength.schemas.limits import MAX_BATCH_ROWS
from mixstrength.strength.families import FAMILIES
from tests.generated import generated_history, generated_mixes, table_bytes
from tests.servers import COMMAND, serving


@dataclass(frozen=True)
class Feature:
    name: str
    route: str
    body: bytes
    arguments: list[str | Path] | None  # None where the command has no such input
    call: Callable[[], object]


def main(trial: bool) -> None:
    rows, budget_s = (MAX_BATCH_ROWS // 50, 0.0) if trial else (MAX_BATCH_ROWS, 0.3)

    def ms(action: Callable[[], object]) -> float:
        return 1000 * median_seconds(action, budget_s)

    with tempfile.TemporaryDirectory() as folder, serving() as server:
        lines = [
            [
                f"{family}: {feature.name}",
                ms(partial(post, server.url, feature.route.format(family), feature.body)),
                ms(partial(run, COMMAND, *feature.arguments)) if feature.arguments else "–",
                ms(feature.call),
            ]
            for family in FAMILIES
            for feature in _features(mixstrength.load(family), rows, Path(folder))
        ]
    print("Median milliseconds. The command's include its start-up; the server and the library are warm.\n")
    print_table(["", "HTTP", "Command", "Library"], lines)

    first_call = "import mixstrength; model = mixstrength.load('rha'); model.predict(model.info.example)"
    starts = {
        "Python alone": partial(run, sys.executable, "-c", "pass"),
        "`mixstrength --help`": partial(run, COMMAND, "--help"),
        "`mixstrength-train --help`": partial(run, f"{COMMAND}-train", "--help"),
        "Python, `load` and a first prediction": partial(run, sys.executable, "-c", first_call),
        "`mixstrength serve`, until ready": _start_and_stop,
    }
    print_table(
        ["Start-up", "ms"], ([name, 1000 * median_seconds(start, 6 * budget_s)] for name, start in starts.items())
    )


def _features(model: mixstrength.Model, rows: int, folder: Path) -> Iterator[Feature]:
    family, mix = model.info.family, model.info.example

    def saved(name: str, content: bytes) -> Path:
        (folder / name).write_bytes(content)
        return folder / name

    for form, suffix, counts in (
        ("CSV", "csv", (10, rows)),
        ("Excel", "xlsx", (10, rows // 10)),
        ("Arrow", "arrow", (rows,)),
    ):
        for count in counts:
            table = table_bytes(generated_mixes(family, count), form)
            arguments = ["predict", family, saved(f"mixes.{suffix}", table), "-o", folder / f"predicted.{suffix}"]
            call = partial(model.predict_file, table)
            yield Feature(f"{count:,} rows of {form}", "/predict/{}/batch", table, arguments, call)
    for count in (10, rows):
        mixes = generated_mixes(family, count)
        call = partial(model.predict_batch, mixes)
        yield Feature(f"{count:,} rows of JSON", "/predict/{}/batch", table_bytes(mixes, "JSON"), None, call)

    one_row, target = saved("mix.csv", table_bytes([mix], "CSV")), {"target_mean_mpa": 25}
    candidates = generated_mixes(family, 200, seed=3)
    candidates_table = saved("candidates.csv", table_bytes(candidates, "CSV"))
    for count in (0, 10, 5000):
        plant = {"plant_tests": generated_history(family, count, min(count, 100)), "specimen": "cube"} if count else {}
        tests = saved("tests.csv", table_bytes(plant["plant_tests"], "CSV")) if count else None
        plant_arguments = ["--plant-tests", tests, "--specimen", plant["specimen"]] if count else []
        given = [f"{field}={value}" for field, value in mix.items()]
        operations = {  # the body, the command's arguments and the method's
            "predict": (mix, [one_row], {"mix": mix}),
            "calibrate": ({}, [], None),
            "plan": ({"mixes": candidates}, [candidates_table], None),
            "sweep": ({"mix": mix, "vary": AGE}, [*given, "--vary", AGE], None),
            "check": ({"mix": mix} | target, [*given, "--target-mean-mpa", "25"], None),
            "design": ({"reference_mix": mix} | target, [*given, "--target-mean-mpa", "25"], None),
        }
        for name, (body, arguments, keywords) in operations.items():
            if count or name != "calibrate":
                yield Feature(
                    f"{name}, {count:,} plant tests",
                    f"/{name}/{{}}",
                    json.dumps(body | plant).encode(),
                    [name, family, *arguments, *plant_arguments],
                    partial(getattr(model, name), **(keywords or body), **plant),
                )


def _start_and_stop() -> None:
    with serving():
        pass
