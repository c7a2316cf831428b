"""The service with its defaults, against MLServer, a textbook FastAPI service and an empty route.

Each round starts every server afresh and measures one after the other. A ratio is taken within a round, against
MLServer's better setting in that round, and the tables give medians over rounds.
"""

import json
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

from benchmarks.contenders import BATCH_ROWS, HERE, Call, Contender, contenders, on_the_load_core
from benchmarks.measuring import figure, median_seconds, memory_mb, post, print_table
from mixstrength.strength.families import FAMILIES

CONNECTIONS = {1: "Requests/s, 1 connection", 16: "Requests/s, 16 connections", 64: "Requests/s, 64 connections"}
P99, MEMORY, FIRST_ANSWER = "p99 at 16 connections, ms", "Memory after that load, MB", "Time to first answer, s"
FASTEST, MEMORY_AFTER = "Rows/s, fastest format", "Memory after the batches, MB"
FORMS = {form: f"Rows/s, {form}" for form in ("JSON", "CSV", "Arrow", "gRPC")}
LOWER_IS_BETTER = (P99, MEMORY, MEMORY_AFTER, FIRST_ANSWER)
MLSERVERS = ("MLServer", "MLServer, batching")

# Our measure, MLServer's measure, the ratio to reach and the goal.
TARGETS = (
    (CONNECTIONS[16], CONNECTIONS[16], 2, 3),
    (CONNECTIONS[64], CONNECTIONS[64], 2, 3),
    (CONNECTIONS[1], CONNECTIONS[1], 1, 2),
    (P99, P99, 0.5, 0.25),
    (FASTEST, FASTEST, 1, 2),
    (FASTEST, FORMS["JSON"], 1, 2),
    (FORMS["JSON"], FASTEST, 0.4, 0.6),
    (FORMS["JSON"], FORMS["JSON"], 0.4, 0.6),
    (MEMORY, MEMORY, 0.9, 0.5),
    (FIRST_ANSWER, FIRST_ANSWER, 0.9, 0.5),
)

Round = dict[str, dict[str, float]]  # by measure, then by column


def main(trial: bool) -> None:
    rounds, load_s = (1, 1) if trial else (5, 2)
    with tempfile.TemporaryDirectory() as scratch, on_the_load_core():
        folder, results = Path(scratch), []
        entered = contenders(folder)
        for number in range(rounds):
            results.append(defaultdict(dict))
            for contender in reversed(entered) if number % 2 else entered:
                _measure(contender, results[-1], folder, load_s)

    print(f"Medians of {rounds} rounds. Each server has one worker on one core; a batch has {BATCH_ROWS:,} rows.\n")
    columns = [column for contender in entered for column in contender.singles]
    measures = [*CONNECTIONS.values(), P99, *FORMS.values(), MEMORY, MEMORY_AFTER, FIRST_ANSWER]
    print_table(
        ["", *columns], ([measure, *(_median(results, measure, column) for column in columns)] for measure in measures)
    )
    print("JSON is row objects for mixstrength and the textbook service, and one flat tensor for MLServer.\n")
    print_table(["Against MLServer", "Must reach", "Goal", *FAMILIES], (_ratios(results, *row) for row in TARGETS))


def _measure(contender: Contender, found: Round, folder: Path, load_s: int) -> None:
    started = time.perf_counter()
    with contender.start() as server:
        for column, call in contender.singles.items():
            post(server.url, *call)
            found[FIRST_ANSWER][column] = time.perf_counter() - started
        for column, call in contender.singles.items():
            for _ in range(200):
                post(server.url, *call)
            for connections, measure in CONNECTIONS.items():
                found[measure][column], p99_ms = _wrk(server.url, call, connections, load_s, folder)
                if connections == 16:
                    found[P99][column] = p99_ms
        found[MEMORY] |= dict.fromkeys(contender.singles, memory_mb(server))

        for (column, form), call in contender.batches.items():
            found[FORMS[form]][column] = BATCH_ROWS / median_seconds(partial(post, server.url, *call), load_s / 2)
        if contender.grpc_batch:
            seconds = json.loads(subprocess.check_output([*contender.grpc_batch, str(15 * load_s)]))
            found[FORMS["gRPC"]][contender.name] = BATCH_ROWS / statistics.median(seconds)
        for column in {column for column, _ in contender.batches}:
            found[FASTEST][column] = max(found[measure].get(column, 0) for measure in FORMS.values())
            found[MEMORY_AFTER][column] = memory_mb(server)


def _wrk(url: str, call: Call, connections: int, load_s: int, folder: Path) -> tuple[float, float]:
    """Requests a second, and the 99th percentile in ms."""
    path, body = call
    (folder / "body").write_bytes(body)
    options = "-t1", f"-c{connections}", f"-d{load_s}s", "--timeout", "10s", "-s", HERE / "post.lua"
    output = subprocess.check_output(["wrk", *options, url + path, "--", folder / "body"], timeout=load_s + 30)
    result = json.loads(output.splitlines()[-1])
    if result["failed"]:
        raise RuntimeError(f"{result['failed']} requests to {path} were not answered with 200")
    post(url, *call)  # waits for the requests that wrk left behind
    return 1e6 * result["requests"] / result["duration_us"], result["p99_us"] / 1000


def _median(results: list[Round], measure: str, column: str) -> float | str:
    return statistics.median(found[measure][column] for found in results) if column in results[0][measure] else "–"


def _ratios(results: list[Round], ours: str, theirs: str, must: float, goal: float) -> list[str]:
    best = min if ours in LOWER_IS_BETTER else max
    cells = [ours if ours == theirs else f"{ours}, over its {theirs.partition(', ')[2]}", f"{must}×", f"{goal}×"]
    for family in FAMILIES:
        ratios = [
            found[ours][family] / best(value for name, value in found[theirs].items() if name in MLSERVERS)
            for found in results
        ]
        ratio = statistics.median(ratios)
        verdict = "goal met" if best(ratio, goal) == ratio else "met" if best(ratio, must) == ratio else "**missed**"
        cells.append(f"{figure(ratio)}× ({figure(min(ratios))}–{figure(max(ratios))}), {verdict}")
    return cells
