"""Runs independent jobs on all cores or on a Dask cluster, and keeps each result so that a rerun resumes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar, get_type_hints

import joblib
import xgboost
from pydantic import TypeAdapter, ValidationError

from mixstrength.errors import MixstrengthError

from ..processes import as_finished

Key = TypeVar("Key")
Outcome = TypeVar("Outcome")


class ClusterError(MixstrengthError):
    """The Dask cluster cannot be used."""


class Jobs:
    """Results are kept here rather than by the workers, which need not share a disk with us."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        # A result that other code computed must not pass for ours.
        sources = sorted(Path(__file__).parents[1].rglob("*.py"))
        packages = [version(name) for name in ("numpy", "scipy", "scikit-learn")] + [xgboost.__version__]
        self._code = joblib.hash([packages, [source.read_bytes() for source in sources]])

    def run(self, label: str, jobs: Mapping[Key, partial[Outcome]]) -> dict[Key, Outcome]:
        """Each job's result under its key. A job's return annotation says how to store it as JSON."""
        done: dict[Path, Outcome] = {}
        files = {key: self._file(job) for key, job in jobs.items()}
        distinct = {files[key]: job for key, job in jobs.items()}
        formats = {func: TypeAdapter(get_type_hints(func)["return"]) for func in {job.func for job in jobs.values()}}
        for file, job in distinct.items():
            # A file that an interruption cut short is not valid JSON, so its job runs again.
            with suppress(FileNotFoundError, ValidationError):
                done[file] = formats[job.func].validate_json(file.read_bytes())
        waiting = [file for file in distinct if file not in done]
        for position, outcome in as_finished([distinct[file] for file in waiting], label, len(done)):
            file = waiting[position]
            file.write_bytes(formats[distinct[file].func].dump_json(outcome))
            done[file] = outcome
        return {key: done[file] for key, file in files.items()}

    def _file(self, job: partial[Outcome]) -> Path:
        return self._folder / f"{joblib.hash((self._code, job.func.__name__, job.args, job.keywords))}.json"


@contextmanager
def workers(scheduler: str | None) -> Iterator[None]:
    """Within this block jobs use every local core, or the Dask cluster whose scheduler has that address."""
    if scheduler is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise ClusterError(
            '--scheduler needs Dask. In a clone of mixstrength, run: pip install ".[cluster]"'
        ) from error
    try:
        client = Client(scheduler)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ClusterError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client, joblib.parallel_config(backend="dask"):
        yield
