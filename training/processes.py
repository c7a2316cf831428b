"""The one way to run work in parallel: on every core, in processes that end when this one does."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from multiprocessing.connection import Connection, Pipe, wait
from threading import Thread
from typing import TypeVar

from joblib import Parallel, delayed
from tqdm import tqdm

Outcome = TypeVar("Outcome")


def run_all(jobs: Sequence[Callable[[], Outcome]], label: str) -> list[Outcome]:
    """Each job's outcome, in the order of the jobs."""
    outcomes = dict(as_finished(jobs, label))
    return [outcomes[position] for position in range(len(jobs))]


def as_finished(jobs: Sequence[Callable[[], Outcome]], label: str, done: int = 0) -> Iterator[tuple[int, Outcome]]:
    """Each job's position and outcome, as it finishes. The progress bar starts at `done` earlier jobs."""
    parallel = Parallel(n_jobs=-1, return_as="generator_unordered", initializer=_follow, initargs=_lifeline()[:1])
    finished = parallel(delayed(_numbered)(position, job) for position, job in enumerate(jobs))
    yield from tqdm(finished, desc=label, total=done + len(jobs), initial=done, unit="fit", mininterval=1)


def _numbered(position: int, job: Callable[[], Outcome]) -> tuple[int, Outcome]:
    return position, job()


@cache
def _lifeline() -> tuple[Connection, Connection]:
    """A pipe whose writing end only this process holds. The system closes it at any death, even one by SIGKILL."""
    return Pipe(duplex=False)


def _follow(lifeline: Connection) -> None:
    """In a worker: exit as soon as the pipe closes, in the middle of a job if need be."""

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    Thread(target=watch, daemon=True).start()
