"""The service with its defaults, against MLServer, a textbook FastAPI service and an empty route.

Each round starts every server afresh and measures one after the other. A ratio is taken within a round, against
MLServer's better figure in that round, with batching or without, and the tables give medians over rounds.
"""

import json
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from benchmarks.contenders import BATCH_ROWS, HERE, PLANT_RESULTS, Call, Contender, contenders, on_the_load_core
from benchmarks.measuring import median_seconds, memory_mb, post, print_table, times
from mixstrength.strength.families import FAMILIES
from tests.servers import Server

CONNECTIONS = {1: "Requests/s, 1 connection", 16: "Requests/s, 16 connections", 64: "Requests/s, 64 connections"}
WITH_PLANT = f"Requests/s, 16 connections, a named plant of {PLANT_RESULTS} results"
P99, MEMORY, FIRST_ANSWER = "p99 at 16 connections, ms", "Memory after that load, MB", "Time to first answer, s"
FASTEST, MEMORY_AFTER = "Rows/s, each side's fastest format", "Memory after the batches, MB"
FORMS = {form: f"Rows/s, {form}" for form in ("JSON", "CSV", "Excel", "Arrow", "gRPC")}
LOWER_IS_BETTER = (P99, MEMORY, MEMORY_AFTER, FIRST_ANSWER)
MLSERVERS = ("MLServer", "MLServer, batching")
COMPARED = (*CONNECTIONS.values(), WITH_PLANT, P99, FASTEST, FORMS["JSON"], MEMORY, MEMORY_AFTER, FIRST_ANSWER)

Round = dict[str, dict[str, float]]  # by measure, then by column


def main(trial: bool, rounds: int = 5) -> None:
    rounds, load_s = (1, 1) if trial else (rounds, 2)
    with tempfile.TemporaryDirectory() as scratch, on_the_load_core():
        load, results = partial(_wrk, Path(scratch), load_s), []
        entered = contenders(Path(scratch))
        best = _best_batching(entered.batching, partial(_wrk, Path(scratch), 1))
        turns = [partial(_measure, contender, load, load_s) for contender in entered.plain]
        turns[1:1] = partial(_with_plants, entered.with_plants, load), partial(_batching, entered.batching, best, load)
        for number in range(rounds):
            results.append(defaultdict(dict))
            for turn in reversed(turns) if number % 2 else turns:
                turn(results[-1])

    print(f"Medians of {rounds} rounds. Each server has one worker on one core; a batch has {BATCH_ROWS:,} rows.")
    chosen = ", ".join(f"{name.replace('-', ' ')} at {connections} connections" for connections, name in best.items())
    print(f"MLServer's best batches were {chosen}.\n")
    print_table(["Over MLServer", *FAMILIES], (_ratios(results, measure) for measure in COMPARED))
    columns = [*FAMILIES, *MLSERVERS, "Textbook", "Ceiling"]
    measures = [*CONNECTIONS.values(), WITH_PLANT, P99, *FORMS.values(), MEMORY, MEMORY_AFTER, FIRST_ANSWER]
    print_table(
        ["", *columns], ([measure, *(_median(results, measure, column) for column in columns)] for measure in measures)
    )


def _best_batching(contender: Contender, load: partial) -> dict[int, str]:
    """For each concurrency. A lone connection can only lose by waiting for a batch, and a batch cannot outgrow it."""
    with contender.start() as server:
        for call in contender.singles.values():
            _warm(server, call, 10)
        return {
            connections: max(
                (name for name in contender.singles if int(name.partition("-")[0]) <= connections),
                key=lambda name: load(server, contender.singles[name], connections)[0],
            )
            for connections in (16, 64)
        }


def _measure(contender: Contender, load: partial, load_s: int, found: Round) -> None:
    started = time.perf_counter()
    with contender.start() as server:
        for column, call in contender.singles.items():
            post(server.url, *call)
            found[FIRST_ANSWER][column] = time.perf_counter() - started
        for column, call in contender.singles.items():
            _warm(server, call)
            for connections in CONNECTIONS:
                _note(found, column, connections, *load(server, call, connections))
        found[MEMORY] |= dict.fromkeys(contender.singles, memory_mb(server))

        for (column, form), call in contender.batches.items():
            found[FORMS[form]][column] = BATCH_ROWS / median_seconds(partial(post, server.url, *call), load_s / 4)
        if contender.grpc_batch:
            seconds = json.loads(subprocess.check_output([*contender.grpc_batch, str(15 * load_s)]))
            found[FORMS["gRPC"]][contender.name] = BATCH_ROWS / statistics.median(seconds)
        for column in {column for column, _ in contender.batches}:
            found[FASTEST][column] = max(found[measure].get(column, 0) for measure in FORMS.values())
            found[MEMORY_AFTER][column] = memory_mb(server)


def _with_plants(contender: Contender, load: partial, found: Round) -> None:
    with contender.start() as server:
        for column, call in contender.singles.items():
            _warm(server, call)
            found[WITH_PLANT][column], _ = load(server, call, 16)


def _batching(contender: Contender, best: Mapping[int, str], load: partial, found: Round) -> None:
    with contender.start() as server:
        for connections, name in best.items():
            _warm(server, contender.singles[name], 20)
            _note(found, contender.name, connections, *load(server, contender.singles[name], connections))


def _note(found: Round, column: str, connections: int, rate: float, p99_ms: float) -> None:
    found[CONNECTIONS[connections]][column] = rate
    if connections == 16:
        found[P99][column] = p99_ms


def _warm(server: Server, call: Call, count: int = 200) -> None:
    for _ in range(count):
        post(server.url, *call)


def _wrk(folder: Path, load_s: int, server: Server, call: Call, connections: int) -> tuple[float, float]:
    """Requests a second, and the 99th percentile in ms."""
    path, body = call
    (folder / "body").write_bytes(body)
    options = "-t1", f"-c{connections}", f"-d{load_s}s", "--timeout", "10s", "-s", HERE / "post.lua"
    output = subprocess.check_output(["wrk", *options, server.url + path, "--", folder / "body"], timeout=load_s + 30)
    result = json.loads(output.splitlines()[-1])
    if result["failed"]:
        raise RuntimeError(f"{result['failed']} requests to {path} were not answered with 200")
    post(server.url, *call)  # waits for the requests that wrk left behind
    return 1e6 * result["requests"] / result["duration_us"], result["p99_us"] / 1000


def _median(results: list[Round], measure: str, column: str) -> float | str:
    return statistics.median(found[measure][column] for found in results) if column in results[0][measure] else "–"


def _ratios(results: list[Round], measure: str) -> list[str]:
    best, theirs = min if measure in LOWER_IS_BETTER else max, CONNECTIONS[16] if measure == WITH_PLANT else measure
    peers = [best(value for name, value in found[theirs].items() if name in MLSERVERS) for found in results]
    ratios = (
        [found[measure][family] / peer for found, peer in zip(results, peers, strict=True)] for family in FAMILIES
    )
    return [measure, *map(times, ratios)]
