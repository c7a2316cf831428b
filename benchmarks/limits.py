"""The service at its limits, against the bounds that it promises."""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.measuring import figure, median_seconds, peak_memory_mb, post, print_table, seconds
from mixstrength.schemas.limits import MAX_BATCH_ROWS, MAX_PLANT_TESTS
from mixstrength.strength.families import FAMILIES
from tests.generated import generated_mixes, generated_plant, table_bytes
from tests.servers import COMMAND, serving

Line = tuple[str, float, float, str]  # what, the measurement, its bound and their unit

_MOST_PROBES = 10_000


def main(trial: bool) -> None:
    rows, budget_s = (MAX_BATCH_ROWS // 10, 0.1) if trial else (MAX_BATCH_ROWS, 2)
    lines = [*_under_a_batch(rows), *_quick_answers(budget_s), _command_scaling(rows, 5 * budget_s)]
    print_table(
        ["", "Measured", "Bound", ""],
        (
            [
                what,
                f"{figure(measured)} {unit}",
                f"{figure(bound)} {unit}",
                "met" if measured <= bound else "**missed**",
            ]
            for what, measured, bound, unit in lines
        ),
    )


def _under_a_batch(rows: int) -> Iterator[Line]:
    for family in FAMILIES:
        mixes = generated_mixes(family, rows)
        for form in ("JSON", "CSV", "Excel", "Arrow"):
            body = table_bytes(mixes, form)
            # A fresh server, so that the peak is this batch's and the probes also meet the first import of polars.
            with serving() as server, ThreadPoolExecutor(1) as sender:
                probes_s = []
                with closing(HTTPConnection(server.url.removeprefix("http://"), timeout=60)) as prober:
                    batch = sender.submit(post, server.url, f"/predict/{family}/batch", body)
                    while not probes_s or (not batch.done() and len(probes_s) < _MOST_PROBES):
                        probes_s.append(seconds(partial(_probe, prober)))
                        time.sleep(0.005)
                batch.result()
                yield f"Slowest `/health/live` during {rows:,} {family} rows of {form}", 1000 * max(probes_s), 250, "ms"
                yield "The server's peak memory", peak_memory_mb(server), 500, "MB"


def _probe(connection: HTTPConnection) -> None:
    connection.request("GET", "/health/live")
    response = connection.getresponse()
    response.read()
    if response.status != 200:
        raise RuntimeError(f"/health/live answered {response.status}")


def _quick_answers(budget_s: float) -> Iterator[Line]:
    with serving() as server:

        def median_ms(path: str, body: bytes | list[bytes], status: int = 200) -> float:
            return 1000 * median_seconds(partial(post, server.url, path, body, status), budget_s)

        megabytes = [b" " * 10**6] * 100
        for how, body in (("of declared length", b"".join(megabytes)), ("in chunks", megabytes)):
            yield f"Sending 100 MB {how}, and getting 413", median_ms("/predict/rha/batch", body, 413), 1000, "ms"
        for name, family in FAMILIES.items():
            design = {"reference_mix": family.example, "target_mean_mpa": 35} | generated_plant(name, 10)
            yield f"A {name} design", median_ms(f"/design/{name}", json.dumps(design).encode()), 100, "ms"
            body = json.dumps({**family.example, **generated_plant(name, MAX_PLANT_TESTS)}).encode()
            yield f"A {name} prediction with {MAX_PLANT_TESTS:,} tests", median_ms(f"/predict/{name}", body), 100, "ms"


def _command_scaling(rows: int, budget_s: float) -> Line:
    header, _, lines = table_bytes(generated_mixes("rha", rows), "CSV").partition(b"\n")
    times_s = []
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            table = Path(folder, f"generated-{copies}.csv")
            table.write_bytes(header + b"\n" + lines * copies)
            command = [COMMAND, "predict", "rha", table]
            run = partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            times_s.append(median_seconds(run, budget_s, most_runs=5))
    small_s, large_s = times_s
    what = f"`mixstrength predict`: {10 * rows:,} rows ({figure(large_s)} s) over {rows:,} ({figure(small_s)} s)"
    return what, large_s / small_s, 10, "×"
