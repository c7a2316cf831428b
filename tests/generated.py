"""Generated mixes and plant tests, for the service's tests and the benchmarks. None of them was ever cast."""

import json
import random
from datetime import date, timedelta
from io import BytesIO
from typing import Any

import numpy as np
import polars as pl

from mixstrength.concrete.fields import AGE
from mixstrength.strength.families import FAMILIES

RHA = dict(FAMILIES["rha"].example)
# Ways to spoil a mix, given its number in the batch.
BAD_ROWS = {
    "an impossible number": lambda mix, _: mix | {"water_kg_m3": -mix["water_kg_m3"]},
    "every number impossible": lambda mix, _: {field: -1 - value for field, value in mix.items()},
    "a NaN": lambda mix, _: mix | {"water_kg_m3": float("nan")},
    "text for every number": lambda mix, _: {field: str(value) for field, value in mix.items()},
    "every field misspelt": lambda mix, _: {field[1:]: value for field, value in mix.items()},
    "no fields": lambda *_: {},
    "an unknown field, new in each": lambda mix, number: mix | {f"field_{number}": 1},
    "an unknown cement, new in each": lambda mix, number: mix | {"cement_type": f"cement {number}"},
    "an id of the wrong type": lambda mix, number: mix | {"id": number + 0.5},
}


def generated_mixes(family: str, count: int, seed: int = 0, spread: float = 0.1) -> list[dict[str, float]]:
    """The family's example with each number moved by up to `spread` of itself, at common ages."""
    chance, example = random.Random(seed), FAMILIES[family].example
    return [
        {field: round(value * chance.uniform(1 - spread, 1 + spread), 2) for field, value in example.items()}
        | {AGE: chance.choice((7, 28, 56))}
        for _ in range(count)
    ]


def generated_plant(family: str, count: int = 4) -> dict[str, Any]:
    chance = random.Random(1)
    tests = [mix | {"strength_mpa": round(chance.uniform(42, 50), 1)} for mix in generated_mixes(family, count, 1)]
    return {"plant_tests": tests, "specimen": "cube"}


def generated_history(family: str, count: int, mixes: int) -> list[dict[str, Any]]:
    """Three years of results with ids and dates. They follow Abrams' law, with 6 % scatter."""
    chance, made, tests = random.Random(2), generated_mixes(family, mixes, 2), []
    for number in range(count):
        mix = made[number % mixes]
        ratio = mix.get("water_binder_ratio") or mix["water_kg_m3"] / (mix["cement_kg_m3"] + mix[f"{family}_kg_m3"])
        strength_mpa = 130 / 10**ratio * (mix[AGE] / 28) ** 0.2 * chance.lognormvariate(0, 0.06)
        cast_on = date(2023, 1, 1) + timedelta(1095 * number // count)
        tests.append(mix | {"strength_mpa": round(strength_mpa, 1), "id": f"B{number}", "cast_on": str(cast_on)})
    return tests


def tensors_of(mixes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The inputs of the Open Inference Protocol."""
    kinds = {name: "BYTES" if isinstance(first, str) else "FP64" for name, first in mixes[0].items()}
    return [
        {"name": name, "shape": [len(mixes)], "datatype": kind, "data": [mix[name] for mix in mixes]}
        for name, kind in kinds.items()
    ]


def binary_tensors(mixes: list[dict[str, float]]) -> tuple[bytes, dict[str, str]]:
    """A request's body and headers, with binary tensors both ways."""
    columns = {name: np.array([mix[name] for mix in mixes], "<f4") for name in mixes[0]}
    inputs = [
        {"name": name, "shape": column.shape, "datatype": "FP32", "parameters": {"binary_data_size": column.nbytes}}
        for name, column in columns.items()
    ]
    text = json.dumps({"inputs": inputs, "parameters": {"binary_data_output": True}}).encode()
    return b"".join([text, *columns.values()]), {"Inference-Header-Content-Length": str(len(text))}


def table_bytes(mixes: list[dict[str, float]], form: str) -> bytes:
    """A batch as `JSON`, `CSV`, `Excel` or `Arrow`."""
    if form == "JSON":
        return json.dumps({"mixes": mixes}).encode()
    frame, file = pl.DataFrame(mixes), BytesIO()
    {"CSV": frame.write_csv, "Excel": frame.write_excel, "Arrow": frame.write_ipc}[form](file)
    return file.getvalue()
