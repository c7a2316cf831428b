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
from mixstrength.strength.learners import Inputs
from tests.generated import generated_history, generated_mixes, table_bytes
from tests.servers import COMMAND, Server, free_port, running, wait_until_ready

HERE = Path(__file__).parent
BATCH_ROWS = 10_000
PLANT_RESULTS, PLANT_MIXES = 300, 100
SERVER_CORE, LOAD_CORE = sorted(os.sched_getaffinity(0))[:2]

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# MLServer's XGBoost runtime asks for the build with NVIDIA's libraries, which would only slow its start.
_MLSERVER = (["mlserver==1.7.*", "httptools", "xgboost-cpu", "scikit-learn"], ["--no-deps", "mlserver-xgboost==1.7.*"])
_TEXTBOOK = (["fastapi", "uvicorn[standard]", "pandas", "xgboost-cpu", "scikit-learn"],)

_BATCHING = [(size, wait_s) for size in (8, 16, 32, 64) for wait_s in (0.002, 0.02)]

Call = tuple[str, bytes]  # a path and a body


@dataclass(frozen=True)
class Contender:
    """`singles` and `batches` are named as their rows and columns in the tables."""

    name: str
    start: Callable[[], AbstractContextManager[Server]]
    singles: Mapping[str, Call]
    batches: Mapping[tuple[str, str], Call] = field(default_factory=dict)
    grpc_batch: list[str | Path] | None = None  # a command that takes a count of calls and prints their seconds


@dataclass(frozen=True)
class Contenders:
    """`batching` has a single for each of MLServer's settings, and `with_plants` one for each family."""

    plain: list[Contender]
    with_plants: Contender
    batching: Contender


def contenders(folder: Path) -> Contenders:
    """The peers' files are written to `folder`. They get our RHA booster alone, with its inputs ready made."""
    model = mixstrength.load("rha")
    curve, mixes = (
        model.predictor.parameters.curve,
        model.predict_batch(generated_mixes("rha", BATCH_ROWS)).checked.mixes,
    )
    (booster,) = curve.learners
    rows = Inputs(booster.inputs)(mixes, curve.read(mixes).equivalent_age_days).round(4)
    (folder / "booster.json").write_text(json.dumps(booster.xgboost_json))
    (folder / "inputs.json").write_text(json.dumps(booster.inputs))
    np.save(folder / "rows.npy", np.ascontiguousarray(rows))

    records = [dict(zip(booster.inputs, row, strict=True)) for row in rows.tolist()]
    single, batch = ("/predict", json.dumps(records[0]).encode()), ("/predict/batch", json.dumps(records).encode())
    plain = [
        _ours(),
        _mlserver(folder, rows),
        Contender("Textbook", _uvicorn("textbook", folder), {"Textbook": single}, {("Textbook", "JSON"): batch}),
        Contender("Ceiling", _uvicorn("ceiling", folder), {"Ceiling": single}),
    ]
    return Contenders(plain, _ours_with_plants(folder / "plants"), _mlserver_batching(folder, rows))


def _ours() -> Contender:
    singles = {name: (f"/predict/{name}", json.dumps(family.example).encode()) for name, family in FAMILIES.items()}
    batches = {
        (name, form): (f"/predict/{name}/batch", table_bytes(generated_mixes(name, BATCH_ROWS), form))
        for name in FAMILIES
        for form in ("JSON", "CSV", "Excel", "Arrow")
    }
    return Contender("mixstrength", _serve(), singles, batches)


def _ours_with_plants(folder: Path) -> Contender:
    folder.mkdir()
    singles = {}
    for name, family in FAMILIES.items():
        (folder / f"{name}.csv").write_bytes(table_bytes(generated_history(name, PLANT_RESULTS, PLANT_MIXES), "CSV"))
        singles[name] = f"/predict/{name}", json.dumps({**family.example, "plant": name, "specimen": "cube"}).encode()
    return Contender("mixstrength", _serve("--plants", folder), singles)


def _serve(*options: str | Path) -> Callable[[], AbstractContextManager[Server]]:
    port = free_port()
    return lambda: running(_pinned(COMMAND, "serve", "--port", str(port), *options), port)


def _mlserver(folder: Path, rows: np.ndarray) -> Contender:
    start, grpc_port = _mlserver_with(folder / "mlserver", {"rha": {}})
    python = environment("mlserver", _MLSERVER) / "python"
    grpc = [python, HERE / "peers" / "grpc_batch.py", f"127.0.0.1:{grpc_port}", folder / "rows.npy"]
    batches = {("MLServer", "JSON"): _inference("rha", rows)}
    return Contender("MLServer", start, {"MLServer": _inference("rha", rows[:1])}, batches, grpc)


def _mlserver_batching(folder: Path, rows: np.ndarray) -> Contender:
    """The same booster once for each setting. One that is not asked does no work."""
    models = {
        f"{size}-within-{1000 * wait_s:g}-ms": {"max_batch_size": size, "max_batch_time": wait_s}
        for size, wait_s in _BATCHING
    }
    start, _ = _mlserver_with(folder / "mlserver-batching", models)
    return Contender("MLServer, batching", start, {name: _inference(name, rows[:1]) for name in models})


def _mlserver_with(home: Path, models: Mapping[str, dict]) -> tuple[Callable[[], AbstractContextManager[Server]], int]:
    ports = {kind: free_port() for kind in ("http_port", "grpc_port", "metrics_port")}
    settings = {"host": "127.0.0.1", "parallel_workers": 0, "debug": False, "gzip_enabled": False} | ports
    booster = {
        "implementation": "mlserver_xgboost.XGBoostModel",
        "parameters": {"uri": str(home.parent / "booster.json")},
    }
    for name, batching in models.items():
        (home / name).mkdir(parents=True)
        (home / name / "model-settings.json").write_text(json.dumps({"name": name} | booster | batching))
    (home / "settings.json").write_text(json.dumps(settings))
    command = _pinned(environment("mlserver", _MLSERVER) / "mlserver", "start", home)

    @contextmanager
    def start() -> Iterator[Server]:
        first, *others = (f"/v2/models/{name}/ready" for name in models)
        with running(command, ports["http_port"], ready_path=first, env=_ONE_THREAD, cwd=home) as server:
            for path in others:
                wait_until_ready(server, path)
            yield server

    return start, ports["grpc_port"]


def _inference(model: str, table: np.ndarray) -> Call:
    tensor = {"name": "mixes", "shape": table.shape, "datatype": "FP32", "data": table.ravel().tolist()}
    return f"/v2/models/{model}/infer", json.dumps({"inputs": [tensor]}).encode()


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
