"""Run a real server on loopback, for the tests, the deployment checks and the benchmarks."""

import json
import os
import socket
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import psutil

COMMAND = str(Path(sysconfig.get_path("scripts"), "mixstrength"))

_START_S = 120


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Popen
    log_path: Path

    def log(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.log_path.read_bytes().split(b"\n")[:-1]]

    def processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def stop(self) -> None:
        """Kill it at once. For a drain, use `process.terminate()`."""
        if self.process.poll() is None:
            for process in self.processes():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def own_environment() -> dict[str, str]:
    """The environment without the developer's own settings for the service."""
    return {name: value for name, value in os.environ.items() if not name.startswith("MIXSTRENGTH_")}


@contextmanager
def running(
    command: Sequence[str | Path],
    port: int,
    *,
    ready_path: str = "/health/ready",
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> Iterator[Server]:
    """Start `command`, which must listen on `port`, and wait until `ready_path` answers."""
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("wb") as log:
        environment = own_environment() | {"TMPDIR": folder} | dict(env or {})
        process = psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT, env=environment, cwd=cwd)
        server = Server(f"http://127.0.0.1:{port}", process, Path(log.name))
        try:
            wait_until_ready(server, ready_path)
            yield server
        finally:
            server.stop()


@contextmanager
def serving(
    *options: str | Path, command: str | Path = COMMAND, env: Mapping[str, str] | None = None, cwd: Path | None = None
) -> Iterator[Server]:
    """`mixstrength serve` with these options."""
    port = free_port()
    with running([command, "serve", "--port", str(port), *options], port, env=env, cwd=cwd) as server:
        yield server


def wait_until_ready(server: Server, path: str) -> None:
    deadline = time.monotonic() + _START_S
    with httpx.Client(base_url=server.url, trust_env=False, verify=False) as http:
        while server.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if http.get(path).is_success:
                    return
            time.sleep(0.01)
    raise RuntimeError(f"the server did not start:\n{server.log_path.read_text(errors='replace')}")
