"""The service and its peers: how each is started, on one core, and what it is asked."""

import json
import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import numpy as np
from uv import find_uv_bin

import mixstrength
from mixstrength.strength.learners import Inputs
from tests.generated import generated_mixes
from tests.servers import COMMAND, Server, free_port, running, wait_until_ready

HERE = Path(__file__).parent
SERVER_CORE, LOAD_CORE = sorted(os.sched_getaffinity(0))[:2]

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# MLServer's XGBoost runtime asks for the build with NVIDIA's libraries, which would only slow its start.
_MLSERVER = (["mlserver==1.7.*", "httptools", "xgboost-cpu", "scikit-learn"], ["--no-deps", "mlserver-xgboost==1.7.*"])
_TEXTBOOK = (["fastapi", "uvicorn[standard]", "pandas", "xgboost-cpu", "scikit-learn"],)


class Peers:
    """They get our RHA booster alone, and `rows` of its inputs ready made. Their files are written to `folder`."""

    def __init__(self, folder: Path, count: int) -> None:
        model = mixstrength.load("rha")
        curve, mixes = (
            model.predictor.parameters.curve,
            model.predict_batch(generated_mixes("rha", count)).checked.mixes,
        )
        (booster,) = curve.learners
        self.inputs = booster.inputs
        self.rows = Inputs(booster.inputs)(mixes, curve.read(mixes).equivalent_age_days).round(4)
        self._folder, self._grpc_port = folder, 0
        self._mlserver, self._textbook = environment("mlserver", _MLSERVER), environment("textbook", _TEXTBOOK)
        (folder / "booster.json").write_text(json.dumps(booster.xgboost_json))
        (folder / "inputs.json").write_text(json.dumps(booster.inputs))
        np.save(folder / "rows.npy", np.ascontiguousarray(self.rows))

    @contextmanager
    def mlserver(self, models: Mapping[str, Mapping[str, float]]) -> Iterator[Server]:
        """The booster under each of these names, with these settings. One that is not asked does no work."""
        ports = {kind: free_port() for kind in ("http_port", "grpc_port", "metrics_port")}
        home, uri = self._folder / f"mlserver-{ports['http_port']}", str(self._folder / "booster.json")
        booster = {"implementation": "mlserver_xgboost.XGBoostModel", "parameters": {"uri": uri}}
        for name, batching in models.items():
            (home / name).mkdir(parents=True, exist_ok=True)
            (home / name / "model-settings.json").write_text(json.dumps({"name": name, **booster, **batching}))
        settings = {"host": "127.0.0.1", "parallel_workers": 0, "debug": False, "gzip_enabled": False}
        (home / "settings.json").write_text(json.dumps(settings | ports))
        first, *others = (f"/v2/models/{name}/ready" for name in models)
        command = _pinned(self._mlserver / "mlserver", "start", home)
        with running(command, ports["http_port"], ready_path=first, env=_ONE_THREAD, cwd=home) as server:
            for path in others:
                wait_until_ready(server, path)
            self._grpc_port = ports["grpc_port"]
            yield server

    def grpc_seconds(self, calls: int) -> list[float]:
        """Of each call with all the rows, to the MLServer that was started last."""
        script, address = HERE / "peers" / "grpc_batch.py", f"127.0.0.1:{self._grpc_port}"
        command = [self._mlserver / "python", script, address, self._folder / "rows.npy", str(calls)]
        return json.loads(subprocess.check_output(command))

    def textbook(self) -> AbstractContextManager[Server]:
        port = free_port()
        options = "textbook:app", "--app-dir", HERE / "peers", "--port", str(port), "--no-access-log"
        command = _pinned(self._textbook / "uvicorn", *options)
        return running(command, port, ready_path="/ready", env=_ONE_THREAD, cwd=self._folder)


def ours(*options: str | Path) -> AbstractContextManager[Server]:
    port = free_port()
    return running(_pinned(COMMAND, "serve", "--port", str(port), *options), port)


def environment(name: str, installs: tuple[list[str], ...]) -> Path:
    """The programs of a peer's own environment, which is made when it is first needed."""
    folder = Path(os.environ.get("BENCHMARK_PEERS", HERE / ".peers")) / name
    stamp, uv = folder / "installed", find_uv_bin()
    if not stamp.is_file() or stamp.read_text() != repr(installs):
        subprocess.run([uv, "venv", "--quiet", "--allow-existing", folder], check=True)
        for packages in installs:
            subprocess.run(
                [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", folder, *packages], check=True
            )
        stamp.write_text(repr(installs))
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
