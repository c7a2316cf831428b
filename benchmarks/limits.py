"""The service at its limits."""

import json
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.measuring import median_seconds, peak_memory_mb, post, print_table, probe, run, seconds
from mixstrength.schemas.limits import MAX_BATCH_ROWS
from mixstrength.strength.families import FAMILIES
from tests.generated import BAD_ROWS, generated_history, generated_mixes, table_bytes
from tests.servers import COMMAND, serving

_MOST_PROBES = 10_000


def main(trial: bool) -> None:
    rows, budget_s = (MAX_BATCH_ROWS // 10, 0.1) if trial else (MAX_BATCH_ROWS, 2)
    header = [f"{rows:,} rows, to a fresh server", "Time, s", "Slowest `/health/live`, ms", "Peak memory, MB"]
    print_table(header, (line for family in FAMILIES for line in _largest_requests(family, rows)))
    print_table(["", "s"], [*_refusals(budget_s), *_command_scaling(rows, 3 * budget_s)])


def _largest_requests(family: str, rows: int) -> Iterator[list[str | float]]:
    mixes, batch = generated_mixes(family, rows), f"/predict/{family}/batch"
    for form in ("JSON", "CSV", "Excel", "Arrow"):
        yield [f"{family}, {form}", *_watched(batch, table_bytes(mixes, form))]
    bad = [BAD_ROWS["text for every number"](mix, 0) for mix in mixes]
    yield [f"{family}, JSON with text for every number", *_watched(batch, table_bytes(bad, "JSON"), bad_rows=True)]
    history = {"plant_tests": generated_history(family, rows, rows // 50), "specimen": "cube"}
    body = json.dumps({**FAMILIES[family].example, **history}).encode()
    yield [f"{family}, plant tests of {rows // 50:,} mixes, in JSON", *_watched(f"/predict/{family}", body)]


def _watched(path: str, body: bytes, **expected: bool) -> tuple[float, float, float]:
    """On a fresh server, so that the peak is this request's, and the probes also meet the first import of a reader."""
    with serving() as server, ThreadPoolExecutor(1) as sender:
        probes_s = []
        with closing(HTTPConnection(server.url.removeprefix("http://"), timeout=60)) as prober:
            answered = sender.submit(seconds, partial(post, server.url, path, body, **expected))
            while not probes_s or (not answered.done() and len(probes_s) < _MOST_PROBES):
                probes_s.append(seconds(partial(probe, prober)))
                time.sleep(0.005)
        return answered.result(), 1000 * max(probes_s), peak_memory_mb(server)


def _refusals(budget_s: float) -> Iterator[list[str | float]]:
    megabytes = [b" " * 10**6] * 100
    with serving() as server:
        for how, body in (("of declared length", b"".join(megabytes)), ("in chunks", megabytes)):
            refused = partial(post, server.url, "/predict/rha/batch", body, 413)
            yield [f"Sending 100 MB {how}, and getting 413", median_seconds(refused, budget_s)]


def _command_scaling(rows: int, budget_s: float) -> Iterator[list[str | float]]:
    header, _, lines = table_bytes(generated_mixes("rha", rows), "CSV").partition(b"\n")
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            table = Path(folder, f"generated-{copies}.csv")
            table.write_bytes(header + b"\n" + lines * copies)
            taken_s = median_seconds(partial(run, COMMAND, "predict", "rha", table), budget_s, most_runs=5)
            yield [f"`mixstrength predict` on {copies * rows:,} rows of CSV", taken_s]
