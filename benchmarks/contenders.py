"""Start the service and its peers, each on one core, and say what to ask them."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from uv import find_uv_bin

import mixstrength
from mixstrength.strength.families import FAMILIES
from mixstrength.strength.learners import input_matrix
from tests.generated import generated_mixes, table_bytes
from tests.servers import COMMAND, Server, free_port, running

HERE = Path(__file__).parent
BATCH_ROWS = 10_000
SERVER_CORE, LOAD_CORE = sorted(os.sched_getaffinity(0))[:2]

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# MLServer's XGBoost runtime asks for the build with NVIDIA's libraries, which would only slow its start.
_MLSERVER = (["mlserver==1.7.*", "httptools", "xgboost-cpu", "scikit-learn"], ["--no-deps", "mlserver-xgboost==1.7.*"])
_TEXTBOOK = (["fastapi", "uvicorn[standard]", "pandas", "xgboost-cpu", "scikit-learn"],)

Call = tuple[str, bytes]  # a path and a body


@dataclass(frozen=True)
class Contender:
    """`singles` and `batches` are named as their rows and columns in the tables."""

    name: str
    start: Callable[[], AbstractContextManager[Server]]
    singles: Mapping[str, Call]
    batches: Mapping[tuple[str, str], Call] = field(default_factory=dict)
    grpc_batch: list[str | Path] | None = None  # a command that takes a count of calls and prints their seconds


def contenders(folder: Path) -> list[Contender]:
    """The peers' files are written to `folder`. They get our RHA booster alone, with its inputs ready made."""
    predictor = mixstrength.load("rha").predictor
    curve, mixes = predictor.parameters.curve, predictor.mixes(generated_mixes("rha", BATCH_ROWS), "")
    inputs = curve.learner.inputs
    rows = input_matrix(inputs, mixes, curve.drivers(mixes)).round(4)
    (folder / "booster.json").write_text(json.dumps(curve.learner.xgboost_json))
    (folder / "inputs.json").write_text(json.dumps(inputs))
    np.save(folder / "rows.npy", rows)

    records = [dict(zip(inputs, row, strict=True)) for row in rows.tolist()]
    single, batch = ("/predict", json.dumps(records[0]).encode()), ("/predict/batch", json.dumps(records).encode())
    return [
        _ours(),
        _mlserver("MLServer", folder, rows, {}),
        _mlserver("MLServer, batching", folder, rows, {"max_batch_size": 16, "max_batch_time": 0.002}),
        Contender("Textbook", _uvicorn("textbook", folder), {"Textbook": single}, {("Textbook", "JSON"): batch}),
        Contender("Ceiling", _uvicorn("ceiling", folder), {"Ceiling": single}),
    ]


def _ours() -> Contender:
    singles = {name: (f"/predict/{name}", json.dumps(family.example).encode()) for name, family in FAMILIES.items()}
    batches = {
        (name, form): (f"/predict/{name}/batch", table_bytes(generated_mixes(name, BATCH_ROWS), form))
        for name in FAMILIES
        for form in ("JSON", "CSV", "Arrow")
    }
    port = free_port()
    return Contender(
        "mixstrength", lambda: running(_pinned(COMMAND, "serve", "--port", str(port)), port), singles, batches
    )


def _mlserver(name: str, folder: Path, rows: np.ndarray, batching: dict[str, float]) -> Contender:
    programs, home = environment("mlserver", _MLSERVER), folder / name
    ports = {kind: free_port() for kind in ("http_port", "grpc_port", "metrics_port")}
    settings = {"host": "127.0.0.1", "parallel_workers": 0, "debug": False, "gzip_enabled": False} | ports
    model = {"name": "rha", "implementation": "mlserver_xgboost.XGBoostModel"} | batching
    home.mkdir()
    (home / "settings.json").write_text(json.dumps(settings))
    (home / "model-settings.json").write_text(json.dumps(model | {"parameters": {"uri": str(folder / "booster.json")}}))

    def call(table: np.ndarray) -> Call:
        tensor = {"name": "mixes", "shape": table.shape, "datatype": "FP32", "data": table.ravel().tolist()}
        return "/v2/models/rha/infer", json.dumps({"inputs": [tensor]}).encode()

    def start() -> AbstractContextManager[Server]:
        command = _pinned(programs / "mlserver", "start", home)
        return running(command, ports["http_port"], ready_path="/v2/models/rha/ready", env=_ONE_THREAD, cwd=home)

    if batching:  # which is of no use to a request that is a batch already
        return Contender(name, start, {name: call(rows[:1])})
    grpc = [
        programs / "python",
        HERE / "peers" / "grpc_batch.py",
        f"127.0.0.1:{ports['grpc_port']}",
        folder / "rows.npy",
    ]
    return Contender(name, start, {name: call(rows[:1])}, {(name, "JSON"): call(rows)}, grpc)


def _uvicorn(module: str, folder: Path) -> Callable[[], AbstractContextManager[Server]]:
    port = free_port()
    options = f"{module}:app", "--app-dir", HERE / "peers", "--port", str(port), "--no-access-log"
    command = _pinned(environment("textbook", _TEXTBOOK) / "uvicorn", *options)
    return lambda: running(command, port, ready_path="/ready", env=_ONE_THREAD, cwd=folder)


def environment(name: str, installs: tuple[list[str], ...]) -> Path:
    """The programs of a peer's own environment."""
    folder = HERE / ".peers" / name
    subprocess.run([find_uv_bin(), "venv", "--quiet", "--allow-existing", folder], check=True)
    for packages in installs:
        install = [find_uv_bin(), "pip", "install", "--quiet", "--compile-bytecode", "--python", folder, *packages]
        subprocess.run(install, check=True)
    return folder / "bin"


def _pinned(*command: str | Path) -> list[str | Path]:
    return ["taskset", "--cpu-list", str(SERVER_CORE), *command]


@contextmanager
def on_the_load_core() -> Iterator[None]:
    """Keep this process, and the load that it starts, off the servers' core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {LOAD_CORE})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
