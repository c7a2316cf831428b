"""Good, bad, huge, abandoned and unread requests, all at once: `python -m benchmarks.soak [--seconds 600] [--runs 2]`.

It fails on a 500, a wrong answer, a slow probe, memory past the cap, or memory that grows.
"""

import gc
import json
import random
import socket
import sys
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from hashlib import sha256
from http.client import HTTPConnection
from io import BytesIO
from pathlib import Path
from threading import Event

import click
import numpy as np
import orjson

import mixstrength
from benchmarks.measuring import figure, memory_mb, peak_memory_mb, post, print_table, probe, seconds
from benchmarks.operations import requests_of
from mixstrength.schemas.limits import MAX_BATCH_ROWS, MAX_BODY_BYTES, MAX_PLAN_MIXES, MAX_PLANT_TESTS
from tests.generated import BAD_ROWS, RHA, binary_tensors, generated_history, generated_mixes, table_bytes, tensors_of
from tests.servers import Server, serving

CAP_MB, SLOWEST_PROBE_MS, MOST_GROWTH = 600, 250, 1.1
BATCH, INFER = "/predict/rha/batch", "/v2/models/rha/infer"
NORTH = {"plant": "north", "specimen": "cube"}
_FIFTHS, _MOST_UNREAD = 5, 12


@dataclass(frozen=True)
class Ask:
    """`digest` is that of the right answer. A refusal has none, since it holds its request's id."""

    path: str
    body: bytes
    status: int = 200
    digest: bytes | None = None
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    small_s: list[float] = field(default_factory=list)
    probes_ms: list[float] = field(default_factory=list)
    memory_mb: list[float] = field(default_factory=list)


@click.command(help=__doc__)
@click.option("--seconds", "duration_s", type=click.IntRange(10, 3600), default=600, show_default=True)
@click.option("--runs", type=click.IntRange(1), default=1, show_default=True, help="Each on a fresh server.")
def main(duration_s: int, runs: int) -> None:
    gc.disable()  # a collection over the requests would stop this process, and pass for a slow probe
    with tempfile.TemporaryDirectory() as plants:
        Path(plants, "north.csv").write_bytes(table_bytes(generated_history("rha", 300, 100), "CSV"))
        with serving("--plants", plants) as server:
            model = mixstrength.load("rha", plants=plants)
            small, large, heavy = (list(asks(model, server.url)) for asks in (_small, _large, _heavy))
        for _ in range(runs):
            with serving("--plants", plants) as server:
                started = time.monotonic()
                tally = _load(server, small, large, heavy, duration_s)
                _judge(server, tally, time.monotonic() - started)


def _judge(server: Server, tally: Tally, lasted_s: float) -> None:
    """`lasted_s` is less than was asked for if memory passed the cap."""
    peak_mb, errors = peak_memory_mb(server), sum(entry["level"] == "error" for entry in server.log())
    count = len(tally.memory_mb) // _FIFTHS
    fifths = [tally.memory_mb[at * count : (at + 1) * count] for at in range(_FIFTHS)]
    counts = tally.statuses
    print_table(
        [f"{lasted_s:.0f} s of mixed load", ""],
        [
            [
                "Requests: small; large; told to retry",
                "; ".join(f"{counts[kind]:,}" for kind in ("small", "large", "503")),
            ],
            ["Abandoned; never read", f"{counts['abandoned']:,}; {counts['never read']:,}"],
            ["Wrong answers and errors", tally.faults.total() + errors],
            [
                "Slowest probe; slowest small request, ms",
                f"{figure(max(tally.probes_ms))}; {figure(1000 * max(tally.small_s))}",
            ],
            ["Peak memory, MB", peak_mb],
            ["Least memory in each fifth, MB", ", ".join(figure(min(each)) for each in fifths)],
        ],
    )
    failures = {
        "errors in the log": errors,
        "a slow probe": max(tally.probes_ms) > SLOWEST_PROBE_MS,
        "memory past the cap": peak_mb > CAP_MB,
        "memory that grows": min(fifths[-1]) > MOST_GROWTH * max(map(min, fifths[:-2])),
    }
    if failed := [*tally.faults, *(name for name, failed in failures.items() if failed)]:
        sys.exit(f"Failed: {'; '.join(failed)}")


def _small(model: mixstrength.Model, url: str) -> Iterator[Ask]:
    for number, mix in enumerate(generated_mixes("rha", 40, spread=0.3)):
        options = NORTH if number % 2 else {}
        yield _checked(url, "/predict/rha", mix | options, model.predict(mix, **options))
    for operation, body in requests_of("rha").items():
        if operation != "predict":
            yield _checked(url, f"/{operation}/rha", body | NORTH, model.answer(operation, body | NORTH))
    yield from _inferred(model, url, generated_mixes("rha", 1000))
    yield Ask("/predict/rha", json.dumps(RHA | {"model_version": "0"}).encode(), 409)
    for broken in (b"{", b"[]", b'{"age_days": 1, "age_days": 2}', json.dumps(RHA | {"plant": "../north"}).encode()):
        yield Ask("/predict/rha", broken, 422)


def _large(model: mixstrength.Model, url: str) -> Iterator[Ask]:
    mixes = generated_mixes("rha", MAX_BATCH_ROWS, spread=0.3)
    for spoil in (lambda mix, _: mix, *BAD_ROWS.values()):
        rows = [spoil(mix, number) for number, mix in enumerate(mixes)]
        content = post(url, BATCH, body := table_bytes(rows, "JSON"), bad_rows=rows[0] is not mixes[0])
        if orjson.loads(content)["results"][::997] != [row.model_dump() for row in model.predict_batch(rows)[::997]]:
            sys.exit("A batch's answer is not the library's")
        yield Ask(BATCH, body, digest=_digest(content))
    for form in ("CSV", "Excel", "Arrow"):
        table = table_bytes(mixes, form)
        yield Ask(BATCH, table, digest=_digest(model.predict_file(table).content))
    yield from _inferred(model, url, mixes)
    yield Ask(INFER, json.dumps({"inputs": tensors_of([*mixes[1:], mixes[0] | {"age_days": None}])}).encode(), 400)
    history = {"plant_tests": generated_history("rha", MAX_PLANT_TESTS, 2000), "specimen": "cube"}
    yield _checked(url, "/predict/rha", RHA | history, model.predict(RHA, **history))
    yield _checked(url, "/calibrate/rha", history, model.calibrate(**history))
    register = (
        history
        | requests_of("rha")["monitor"]
        | {"plant_tests": _batched(generated_history("rha", MAX_PLANT_TESTS, 200), 200)}
    )
    yield _checked(url, "/monitor/rha", register, model.answer("monitor", register))
    yield Ask(BATCH, b" " * (MAX_BODY_BYTES + 1), 413)
    yield Ask(BATCH, b'{"mixes": [[%b{}]]}' % (b"{}," * 5_000_000), 413)
    yield Ask(BATCH, random.Random(0).randbytes(2**24), 422)


def _heavy(model: mixstrength.Model, url: str) -> Iterator[Ask]:
    """Bodies that look small, and are much work."""
    plan = {"mixes": generated_mixes("rha", MAX_PLAN_MIXES), "specimen": "cube"}
    plan["plant_tests"] = generated_history("rha", 9500, 4000)
    yield _checked(url, "/plan/rha", plan, model.answer("plan", plan))
    block = table_bytes([RHA | {f"Remark {number}": 1 for number in range(997 - len(RHA))}], "CSV")
    yield Ask(BATCH, 40 * block, digest=_digest(model.predict_file(40 * block).content))


def _batched(tests: list[dict], codes: int) -> list[dict]:
    """As a register has them: each with its ticket, its design's code, and weights that are a little its own."""
    chance = random.Random(3)
    return [
        test
        | {"batch": number, "mix_code": f"M{number % codes}"}
        | {"cement_kg_m3": round(test["cement_kg_m3"] * chance.uniform(0.99, 1.01))}
        for number, test in enumerate(tests)
    ]


def _inferred(model: mixstrength.Model, url: str, mixes: list[dict]) -> Iterator[Ask]:
    """The protocol's JSON, and then its binary tensors, whose inputs are in single precision."""
    expected = model.predict_batch(mixes).estimates.strengths_mpa[0]
    content = post(url, INFER, body := json.dumps({"inputs": tensors_of(mixes)}).encode())
    if json.loads(content)["outputs"][0]["data"] != expected.tolist():
        sys.exit("The protocol's answer is not the library's")
    yield Ask(INFER, body, digest=_digest(content))
    body, headers = binary_tensors(mixes)
    content = post(url, INFER, body, headers=headers)
    strengths = np.frombuffer(content[-25 * len(mixes) :], "<f8", len(mixes))  # a row has three numbers and a flag
    if np.mean(abs(strengths - expected) > 0.011) > 0.001:  # rounding may take a row across one of a tree's splits
        sys.exit("The protocol's binary answer is not the library's")
    yield Ask(INFER, body, digest=_digest(content), headers=headers)


def _checked(url: str, path: str, request: object, expected: object) -> Ask:
    content = post(url, path, body := json.dumps(request).encode())
    if type(expected).model_validate_json(content) != expected:
        sys.exit(f"The answer of {path} is not the library's")
    return Ask(path, body, digest=_digest(content))


def _digest(content: bytes) -> bytes:
    if content.startswith(b"PK"):  # a workbook holds the time at which it was written
        content = b"%r" % [part.CRC for part in zipfile.ZipFile(BytesIO(content)).infolist() if "xl/" in part.filename]
    return sha256(content).digest()


def _load(server: Server, small: list[Ask], large: list[Ask], heavy: list[Ask], duration_s: int) -> Tally:
    tally, over, address, held = Tally(), Event(), server.url.removeprefix("http://"), []
    answered = [ask for ask in large if ask.digest]

    def sent(ask: Ask) -> HTTPConnection:
        connection = HTTPConnection(address, timeout=120)
        connection.request("POST", ask.path, ask.body, ask.headers)
        return connection

    def heard(ask: Ask, connection: HTTPConnection, kind: str) -> float:
        """The seconds to wait before asking again."""
        with closing(connection):
            response = connection.getresponse()
            content = response.read()
        if response.status == 503 and kind == "large":
            tally.statuses["503"] += 1
            return float(response.headers["Retry-After"])
        tally.statuses[kind] += 1
        if response.status != ask.status or (ask.digest and _digest(content) != ask.digest):
            tally.faults[f"{ask.path} answered {response.status} with {content[:60]!r}"] += 1
        return 0.1

    def asking_little(chance: random.Random) -> float:
        ask = chance.choice(small)
        tally.small_s.append(seconds(lambda: heard(ask, sent(ask), "small")))
        return 0.01

    def asking_much(chance: random.Random) -> float:
        return heard(ask := chance.choice(large), sent(ask), "large")

    def asking_in_threes(chance: random.Random) -> float:
        ask = chance.choice(heavy)
        for connection in [sent(ask) for _ in range(3)]:
            heard(ask, connection, "large")
        return 10

    def leaving(chance: random.Random) -> float:
        with closing(sent(chance.choice(answered))):
            time.sleep(chance.uniform(0, 0.5))
        tally.statuses["abandoned"] += 1
        return 0.3

    def not_reading(chance: random.Random) -> float:
        held.append(sent(chance.choice(answered)))
        held[-1].sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
        if len(held) > _MOST_UNREAD:
            held.pop(0).close()
        tally.statuses["never read"] += 1
        return 3

    def watching(_: random.Random) -> float:
        tally.probes_ms.append(1000 * seconds(lambda: probe(prober)))
        tally.memory_mb.append(memory_mb(server))
        if tally.memory_mb[-1] > CAP_MB:
            over.set()
        return 0.02

    def repeat(seed: int, act: Callable[[random.Random], float]) -> None:
        chance, pause_s = random.Random(seed), 0.0
        while not over.wait(pause_s):
            try:
                pause_s = act(chance)
            except Exception as error:
                tally.faults[f"{act.__name__}: {error!r}"] += 1
                pause_s = 1

    callers = [*[asking_little, asking_much] * 3, asking_in_threes, leaving, not_reading, watching]
    with closing(HTTPConnection(address, timeout=60)) as prober, ThreadPoolExecutor(len(callers)) as pool:
        try:
            pool.map(repeat, range(len(callers)), callers)
            over.wait(duration_s)
        finally:
            over.set()
    for connection in held:
        connection.close()
    return tally


if __name__ == "__main__":
    main()
