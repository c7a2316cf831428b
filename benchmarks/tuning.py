"""Training speed and accuracy against what a researcher would write, on Yeh's rows without fly ash.

`python -m benchmarks.tuning --paper-run` also times the RHA paper's full APO search.
"""

import json
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache, partial
from importlib.resources import files
from operator import itemgetter
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import pandas as pd
import xgboost
from mixstrength.training.folds import Fold, random_folds
from mixstrength.training.learners.boosting import Settings, fit_booster, tune
from mixstrength.training.learners.network import fit_pso_bp
from mixstrength.training.metrics import rmse
from mixstrength.training.optimisers import ParticleSwarm

from benchmarks.contenders import environment
from benchmarks.measuring import print_table
from mixstrength.concrete.arrays import Floats

FOLDS = 5
SEEDS = 3
TUNING = {"population": 10, "iterations": 10}
PSO_BP = {"hidden": 15, "population": 30, "iterations": 500, "epochs": 100}
# Light penalties leave many local minima, and the seed then matters more than the implementation.
WEIGHT_DECAYS = (0.01, 0.03, 0.1)
PAPER_RUN = {"population": 80, "iterations": 500}
_FRESH_SEEDS = range(1000, 1004)
_BASELINE = Path(__file__).parent / "peers" / "tuning_baseline.py"
_PACKAGES = ("mealpy==3.0.3", "pyswarms==1.3.0", "scikit-learn", "scipy>=1.16")


@dataclass(frozen=True)
class Run:
    answer: dict[str, Any]
    wall_s: float
    cpu_s: float


def _yeh() -> tuple[Floats, Floats]:
    with files("mixstrength.training.data").joinpath("yeh.csv").open() as file:
        rows = pd.read_csv(file)
    table = rows[rows["fly_ash"] == 0].drop(columns="fly_ash").drop_duplicates().to_numpy(float)
    return table[:, :-1], table[:, -1]


def _tune(x: Floats, y: Floats, folds: list[Fold], optimiser: str = "ngo", **options: Any) -> dict[str, Any]:
    return asdict(tune(x, y, folds, optimiser=optimiser, **options))


def _pso_bp(x: Floats, y: Floats, folds: list[Fold], seed: int, **options: Any) -> dict[str, Any]:
    # The baseline's swarm runs every iteration, so ours does too.
    swarm, rng, predicted = ParticleSwarm(stall_tolerance=0), np.random.default_rng(seed), np.empty(len(y))
    for train, held in folds:
        predicted[held] = fit_pso_bp(x[train], y[train], optimiser=swarm, rng=rng, **options).predict(x[held])
    return {"predicted": predicted}


def _ours(name: str, **task: Any) -> Run:
    wall, cpu = time.perf_counter(), time.process_time()
    answer = _tune(**task) if name == "tune" else _pso_bp(**task)
    return Run(answer, time.perf_counter() - wall, time.process_time() - cpu)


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


def _speed(label: str, pairs: list[tuple[Run, Run]]) -> list[str | float]:
    ratios = [theirs.wall_s / ours.wall_s for theirs, ours in pairs]
    return [
        label,
        *(median(run.wall_s for run in side) for side in zip(*pairs, strict=True)),
        f"{median(ratios):.1f}× ({min(ratios):.1f}–{max(ratios):.1f})",
        f"{median(theirs.cpu_s / ours.cpu_s for theirs, ours in pairs):.1f}×",
    ]


def _accuracy(label: str, pairs: list[tuple[Run, Run]], rmse_mpa: Callable[[dict[str, Any]], float]) -> list[str]:
    theirs, ours = np.array([[rmse_mpa(run.answer) for run in pair] for pair in pairs]).T
    changes = 100 * (ours - theirs) / theirs.mean()
    error = f" ± {changes.std(ddof=1) / len(pairs) ** 0.5:.1f}" if len(pairs) > 1 else ""
    return [label, f"{theirs.mean():.3f}", f"{ours.mean():.3f}", f"{changes.mean():+.1f}{error}"]


def main(trial: bool = False, paper_run: bool = False, seeds: int = SEEDS) -> None:
    x, y = _yeh()
    seeds, brief = (1, {"iterations": 2}) if trial else (seeds, {})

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
    print(
        f"Yeh's {len(y)} rows without fly ash, {FOLDS} random folds, {seeds} seeds, one thread a side. "
        "Imports are not timed.\n\n"
        f"- XGBoost: NGO, {_describe(TUNING | brief)}. The baseline is mealpy over `XGBRegressor` and "
        "`cross_val_score`. Ours stops early, rounds candidates and abandons hopeless ones, which changes the search. "
        "With no shortcuts it does none of the three, and grows 100 trees on every fold for every distinct candidate.\n"
        f"- PSO-BP: a network per fold, {_describe(PSO_BP | brief)}. The baseline is pyswarms, with a fixed inertia, "
        "then scipy's Levenberg–Marquardt with finite differences, on the same loss.\n"
    )
    print_table(
        ["Task", "Baseline, s", "Ours, s", "Speed-up, median (range)", "By CPU time"],
        [_speed(label, pairs) for label, pairs in (tuning | networks).items()],
    )
    print_table(
        ["Cross-validated RMSE, MPa, mean over seeds", "Baseline", "Ours", "Change, % ± standard error"],
        [
            *(_accuracy(f"{label}: its own folds", pairs, itemgetter("cv_rmse")) for label, pairs in tuning.items()),
            *(_accuracy(f"{label}: fresh folds", pairs, on_fresh_folds) for label, pairs in tuning.items()),
            *(_accuracy(label, pairs, network_rmse_mpa) for label, pairs in networks.items()),
        ],
    )
    if paper_run:
        run = _ours("tune", x=x, y=y, folds=random_folds(len(y), FOLDS, 0), optimiser="apo", seed=0, **PAPER_RUN)
        counts = [run.answer["evaluations"], run.answer["fits"]]
        print_table(
            ["The paper's full search", "Ours, s", "Evaluations", "Boosters fitted", "Cross-validated RMSE, MPa"],
            [[f"APO, {_describe(PAPER_RUN)}", run.wall_s, *counts, run.answer["cv_rmse"]]],
        )


def _describe(options: dict[str, Any]) -> str:
    return ", ".join(f"{name} {value}" for name, value in options.items())


@click.command(help=__doc__)
@click.option("--trial", is_flag=True, help="One short round, to see that it works. Its figures mean little.")
@click.option("--paper-run", is_flag=True, help="Also time APO with a population of 80 for 500 iterations.")
@click.option("--seeds", type=click.IntRange(1), default=SEEDS, show_default=True, help="About a minute each.")
def command(trial: bool, paper_run: bool, seeds: int) -> None:
    main(trial, paper_run, seeds)


if __name__ == "__main__":
    command()
