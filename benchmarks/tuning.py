"""Training speed and accuracy against what a researcher would write, on Yeh's rows without fly ash."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from mixstrength.training.folds import Fold, random_folds
from mixstrength.training.learners.boosting import Settings, fit_booster, tune
from mixstrength.training.learners.network import fit_pso_bp
from mixstrength.training.metrics import rmse
from mixstrength.training.optimisers import ParticleSwarm

from benchmarks.contenders import environment
from benchmarks.measuring import print_table, times
from mixstrength.concrete.arrays import Floats

FOLDS = 5
TUNING = {"population": 10, "iterations": 10}
PSO_BP = {"hidden": 15, "population": 30, "iterations": 500, "epochs": 100}
# Light penalties leave many local minima, and the seed then matters more than the implementation.
WEIGHT_DECAYS = (0.01, 0.03, 0.1)
_FRESH_SEEDS = range(1000, 1004)
_BASELINE = Path(__file__).parent / "peers" / "tuning_baseline.py"
_PACKAGES = ("mealpy==3.0.3", "pyswarms==1.3.0", "scikit-learn", "scipy>=1.16")


@dataclass(frozen=True)
class Run:
    answer: dict[str, Any]
    wall_s: float


def _yeh() -> tuple[Floats, Floats]:
    with files("mixstrength.training.data").joinpath("yeh.csv").open() as file:
        rows = pd.read_csv(file)
    table = rows[rows["fly_ash"] == 0].drop(columns="fly_ash").drop_duplicates().to_numpy(float)
    return table[:, :-1], table[:, -1]


def _tune(x: Floats, y: Floats, folds: list[Fold], **options: Any) -> dict[str, Any]:
    return asdict(tune(x, y, folds, optimiser="ngo", **options))


def _pso_bp(x: Floats, y: Floats, folds: list[Fold], seed: int, **options: Any) -> dict[str, Any]:
    # The baseline's swarm runs every iteration, so ours does too.
    swarm, rng, predicted = ParticleSwarm(stall_tolerance=0), np.random.default_rng(seed), np.empty(len(y))
    for train, held in folds:
        predicted[held] = fit_pso_bp(x[train], y[train], optimiser=swarm, rng=rng, **options).predict(x[held])
    return {"predicted": predicted}


def _ours(name: str, **task: Any) -> Run:
    started = time.perf_counter()
    answer = _tune(**task) if name == "tune" else _pso_bp(**task)
    return Run(answer, time.perf_counter() - started)


@cache
def _baseline_python() -> Path:
    return environment("tuning", ([*_PACKAGES, f"xgboost-cpu=={xgboost.__version__}"],)) / "python"


def _baseline(**task: Any) -> Run:
    # pyswarms leaves a log file wherever it runs.
    with TemporaryDirectory() as folder:
        done = subprocess.run(
            [_baseline_python(), _BASELINE],
            input=json.dumps(task, default=np.ndarray.tolist).encode(),
            stdout=subprocess.PIPE,
            cwd=folder,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            check=True,
        )
    return Run(**json.loads(done.stdout))


def _interleave(seeds: int, ours: dict[str, Callable[..., Run]], **task: Any) -> dict[str, list[tuple[Run, Run]]]:
    """For each of our variants, the baseline's run and its own for each seed. The order of running alternates."""
    pairs: dict[str, list[tuple[Run, Run]]] = {label: [] for label in ours}
    sides = [_baseline, *ours.values()]
    for seed in range(seeds):
        seeded: dict[str, Any] = task | {"seed": seed, "folds": random_folds(len(task["y"]), FOLDS, seed)}
        runs = {side: side(**seeded) for side in (reversed(sides) if seed % 2 else sides)}
        for label, side in ours.items():
            pairs[label].append((runs[_baseline], runs[side]))
    return pairs


def _row(label: str, pairs: list[tuple[Run, Run]], rmse_mpa: Callable[[dict[str, Any]], float]) -> list[str]:
    theirs, ours = np.array([[rmse_mpa(run.answer) for run in pair] for pair in pairs]).T
    changes = 100 * (ours - theirs) / theirs.mean()
    error = f" ± {changes.std(ddof=1) / len(pairs) ** 0.5:.1f}" if len(pairs) > 1 else ""
    return [label, times([baseline.wall_s / own.wall_s for baseline, own in pairs]), f"{changes.mean():+.1f}{error}"]


def main(trial: bool, seeds: int) -> None:
    x, y = _yeh()
    brief = {"iterations": 2} if trial else {}

    def on_fresh_folds(answer: dict[str, Any]) -> float:
        """A search flatters the score that it minimised, so its choice is scored again on other folds."""
        settings = Settings(**answer["settings"])
        return mean(
            rmse(y[held], fit_booster(x[train], y[train], settings, seed=seed).inplace_predict(x[held]))
            for seed in _FRESH_SEEDS
            for train, held in random_folds(len(y), FOLDS, seed)
        )

    def scaled(values: Floats) -> Floats:
        unit: Floats = (values - values.min(axis=0)) / np.ptp(values, axis=0)
        return 2 * unit - 1

    def network_rmse_mpa(answer: dict[str, Any]) -> float:
        return rmse(scaled(y), np.array(answer["predicted"])) * float(np.ptp(y)) / 2

    searches = {
        "XGBoost tuning": _ours,
        "XGBoost tuning, no shortcuts": partial(_ours, shortcuts=False, early_stopping=False),
    }
    tuning = _interleave(seeds, searches, name="tune", x=x, y=y, **TUNING | brief)
    networks = {}
    for decay in WEIGHT_DECAYS[-1 if trial else 0 :]:
        task = {"name": "pso_bp", "x": scaled(x), "y": scaled(y), "weight_decay": decay, **PSO_BP, **brief}
        networks |= _interleave(seeds, {f"PSO-BP, weight decay {decay}": _ours}, **task)
    print_table(
        ["Task", "Speed-up", "Change in RMSE, %"],
        [
            *(_row(label, pairs, on_fresh_folds) for label, pairs in tuning.items()),
            *(_row(label, pairs, network_rmse_mpa) for label, pairs in networks.items()),
        ],
    )
