"""The service with its defaults, against MLServer and a textbook FastAPI service.

Each round starts every server afresh. Each measure is then taken of one server after the other, so that the two sides
of a ratio lie seconds apart. The tables give medians over rounds.
"""

import json
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.contenders import HERE, Peers, on_the_load_core, ours
from benchmarks.measuring import figure, median_seconds, memory_mb, post, print_table, times
from mixstrength.strength.families import FAMILIES
from tests.generated import binary_tensors, generated_history, generated_mixes, table_bytes, tensors_of
from tests.servers import Server

ROWS, PLANT_RESULTS, PLANT_MIXES = 10_000, 300, 100
PEER = "Peer"
_BATCHING = {
    f"{size}-within-{wait_ms}-ms": {"max_batch_size": size, "max_batch_time": wait_ms / 1000}
    for size in (8, 16)  # a batch cannot outgrow the connections
    for wait_ms in (2, 20)
}

ONE, SIXTEEN = "Requests/s, 1 connection", "Requests/s, 16 connections"
WITH_PLANT = "The same, with a named plant"
TENSORS, FASTEST = "Rows/s, the protocol's JSON", "Rows/s, each side's fastest format"
JSON_ROWS = "Rows/s, rows of JSON, over the textbook service"
P99, MEMORY, START = "p99 at 16 connections, ms", "Memory after all that, MB", "Time to start, s"
MEASURES = (ONE, SIXTEEN, WITH_PLANT, P99, TENSORS, FASTEST, JSON_ROWS, MEMORY, START)
FORMS = ("CSV", "Excel", "Arrow")

Round = dict[str, dict[str, float]]  # by measure, then by family or `PEER`


def main(trial: bool, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder, on_the_load_core():
        race = _Race(Path(folder), load_s=1 if trial else 3)
        results = [race.round(backwards=number % 2 == 1) for number in range(rounds)]

    def middle(measure: str, column: str) -> str:
        return figure(median(each[measure][column] for each in results))

    def ratio(measure: str, family: str) -> str:
        return times([each[measure][family] / each[measure][PEER] for each in results])

    print_table(
        ["Over MLServer", "Its figure", *FAMILIES],
        ([measure, middle(measure, PEER), *(ratio(measure, family) for family in FAMILIES)] for measure in MEASURES),
    )
    print_table(["Rows/s", *FORMS], ([family, *(middle(form, family) for form in FORMS)] for family in FAMILIES))


class _Race:
    def __init__(self, folder: Path, load_s: int) -> None:
        self._folder, self._load_s, self._peers = folder, load_s, Peers(folder, ROWS)
        (folder / "plants").mkdir()
        for family in FAMILIES:
            history = generated_history(family, PLANT_RESULTS, PLANT_MIXES)
            (folder / "plants" / f"{family}.csv").write_bytes(table_bytes(history, "CSV"))
        self._single, self._batch = (self._tensor(self._peers.rows[:count]) for count in (1, ROWS))
        with self._peers.mlserver(_BATCHING) as server:
            self._batching = max(_BATCHING, key=lambda name: self._load(server, _infer(name), self._single, 16, 1)[0])

    def round(self, backwards: bool) -> Round:
        taken: Round = defaultdict(dict)
        with ExitStack() as servers:

            def started(server: AbstractContextManager[Server]) -> tuple[Server, float]:
                began = time.perf_counter()
                return servers.enter_context(server), time.perf_counter() - began

            batching, _ = started(self._peers.mlserver({"rha": _BATCHING[self._batching]}))
            with_plants, _ = started(ours("--plants", self._folder / "plants"))
            textbook, _ = started(self._peers.textbook())
            (mlserver, its_start_s), (service, start_s) = started(self._peers.mlserver({"rha": {}})), started(ours())
            for measure, turns in self._turns(service, with_plants, mlserver, batching, textbook):
                for column in reversed(turns) if backwards else turns:
                    taken[measure][column] = turns[column]()
            taken[MEMORY] = dict.fromkeys(FAMILIES, memory_mb(service)) | {PEER: memory_mb(mlserver)}
        taken[START] = dict.fromkeys(FAMILIES, start_s) | {PEER: its_start_s}
        taken[WITH_PLANT][PEER] = taken[SIXTEEN][PEER]
        for column, rate in taken[FASTEST].items():
            taken[FASTEST][column] = max(rate, taken[TENSORS][column], taken["Arrow"].get(column, 0))
        return taken

    def _turns(
        self, service: Server, with_plants: Server, mlserver: Server, batching: Server, textbook: Server
    ) -> Iterator[tuple[str, dict[str, Callable[[], float]]]]:
        """Each measure, and how to take it for each column. MLServer has the better of batching and none."""
        load = cache(self._load)  # one load gives both a rate and a 99th percentile

        def singles(server: Server, connections: int, part: int = 0, *, named: bool = False) -> dict[str, Any]:
            def take(family: str) -> float:
                mix = dict(FAMILIES[family].example) | ({"plant": family, "specimen": "cube"} if named else {})
                return load(server, f"/predict/{family}", json.dumps(mix).encode(), connections)[part]

            return {family: partial(take, family) for family in FAMILIES}

        def theirs(connections: int, part: int) -> list[float]:
            servers = (mlserver, batching) if connections > 1 else (mlserver,)
            return [load(server, _infer("rha"), self._single, connections)[part] for server in servers]

        def batches(form: str) -> dict[str, Any]:
            return {family: partial(self._rate, service, *_our_batch(family, form)) for family in FAMILIES}

        records = [dict(zip(self._peers.inputs, row, strict=True)) for row in self._peers.rows.tolist()]
        yield ONE, singles(service, 1) | {PEER: lambda: max(theirs(1, 0))}
        yield SIXTEEN, singles(service, 16) | {PEER: lambda: max(theirs(16, 0))}
        yield WITH_PLANT, singles(with_plants, 16, named=True)
        yield P99, singles(service, 16, 1) | {PEER: lambda: min(theirs(16, 1))}
        yield TENSORS, batches("tensors") | {PEER: partial(self._rate, mlserver, _infer("rha"), self._batch)}
        yield FASTEST, batches("binary") | {PEER: lambda: ROWS / median(self._peers.grpc_seconds(30 * self._load_s))}
        rows = json.dumps(records).encode()
        yield JSON_ROWS, batches("JSON") | {PEER: partial(self._rate, textbook, "/predict/batch", rows)}
        yield from ((form, batches(form)) for form in FORMS)

    def _rate(self, server: Server, path: str, body: bytes, headers: dict[str, str] | None = None) -> float:
        call = partial(post, server.url, path, body, headers=headers)
        return ROWS / median_seconds(call, self._load_s / 3, most_runs=200)

    def _load(self, server: Server, path: str, body: bytes, connections: int, load_s: int = 0) -> tuple[float, float]:
        """Requests a second, and the 99th percentile in ms."""
        for _ in range(20):
            post(server.url, path, body)
        (file := self._folder / "body").write_bytes(body)
        options = "-t1", f"-c{connections}", f"-d{load_s or self._load_s}s", "--timeout", "10s", "-s", HERE / "post.lua"
        output = subprocess.check_output(["wrk", *options, server.url + path, "--", file], timeout=60)
        result = json.loads(output.splitlines()[-1])
        if result["failed"]:
            raise RuntimeError(f"{result['failed']} requests to {path} were not answered with 200")
        post(server.url, path, body)  # waits for the requests that wrk left behind
        return 1e6 * result["requests"] / result["duration_us"], result["p99_us"] / 1000

    @staticmethod
    def _tensor(rows: Any) -> bytes:
        tensor = {"name": "mixes", "shape": rows.shape, "datatype": "FP32", "data": rows.ravel().tolist()}
        return json.dumps({"inputs": [tensor]}).encode()


def _infer(model: str) -> str:
    return f"/v2/models/{model}/infer"


@cache
def _our_batch(family: str, form: str) -> tuple[Any, ...]:
    """Its path, its body and any headers."""
    mixes = generated_mixes(family, ROWS)
    if form == "tensors":
        return _infer(family), json.dumps({"inputs": tensors_of(mixes)}).encode()
    if form == "binary":
        return _infer(family), *binary_tensors(mixes)
    return f"/predict/{family}/batch", table_bytes(mixes, form)
