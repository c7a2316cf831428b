"""Time calls and requests, and print tables."""

import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from http.client import HTTPConnection
from pathlib import Path

from mixstrength.training.markdown import table

from tests.servers import Server


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def median_seconds(action: Callable[[], object], budget_s: float, most_runs: int = 50) -> float:
    """After one run to warm up, as many runs as fit the budget, and at least one."""
    action()
    runs_s = [seconds(action)]
    while len(runs_s) < most_runs and sum(runs_s) + runs_s[-1] < budget_s:
        runs_s.append(seconds(action))
    return statistics.median(runs_s)


@lru_cache(maxsize=1)
def _connection(url: str) -> HTTPConnection:
    """It stays open from one call to the next, as a real client's does."""
    return HTTPConnection(url.removeprefix("http://"), timeout=120)


def post(url: str, path: str, body: bytes, *, headers: dict[str, str] | None = None, bad_rows: bool = False) -> bytes:
    """With the standard library's client, which adds the least."""
    headers = headers or ({"Content-Type": "application/json"} if body[:1] in b"{[" else {})
    connection = _connection(url)
    connection.request("POST", path, body, headers)
    response = connection.getresponse()
    content = response.read()
    if response.status != 200:
        raise RuntimeError(f"{path} answered {response.status}: {content[:500]!r}")
    refused = response.getheader("X-Refused-Count", "0") != "0" or content.startswith(b'{"results":[{"errors"')
    if refused != bad_rows:
        raise RuntimeError(f"{path} {'refused' if refused else 'took'} the rows, so its time is of something else")
    return content


def probe(connection: HTTPConnection) -> None:
    connection.request("GET", "/health/live")
    response = connection.getresponse()
    response.read()
    if response.status != 200:
        raise RuntimeError(f"/health/live answered {response.status}")


def run(*command: str | Path) -> None:
    ended = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, timeout=300)
    if ended.returncode:
        raise RuntimeError(f"{command} failed: {ended.stderr}")


def memory_mb(server: Server) -> float:
    return sum(process.memory_info().rss for process in server.processes()) / 1e6


def peak_memory_mb(server: Server) -> float:
    (kib,) = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())
    return int(kib) * 1024 / 1e6


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def times(ratios: Sequence[float]) -> str:
    """The median, and the range."""
    return f"{figure(statistics.median(ratios))}× ({figure(min(ratios))}–{figure(max(ratios))})"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    cells = [[cell if isinstance(cell, str) else figure(cell) for cell in row] for row in rows]
    print(table(header, cells), end="\n\n", flush=True)
