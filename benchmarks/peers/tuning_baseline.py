"""Training as a researcher would write it with mealpy, pyswarms, scikit-learn and scipy.

Runs in an environment of its own. Reads one task as JSON on standard input, and prints the answer and its time.
"""

import json
import sys
import time
from typing import Any

import numpy as np
from mealpy import FloatVar
from mealpy.swarm_based.NGO import OriginalNGO
from pyswarms.single import GlobalBestPSO
from scipy.optimize import least_squares
from sklearn.model_selection import cross_val_score
from xgboost import XGBRegressor


def tune(x: Any, y: Any, folds: Any, seed: int, population: int, iterations: int) -> dict[str, Any]:
    def decode(point: Any) -> dict[str, Any]:
        return {"subsample": float(point[0]), "max_depth": round(point[1]), "learning_rate": float(point[2])}

    def cv_rmse(point: Any) -> float:
        model = XGBRegressor(
            n_estimators=100, colsample_bytree=0.8, min_child_weight=2, n_jobs=1, random_state=seed, **decode(point)
        )
        return -float(cross_val_score(model, x, y, cv=folds, scoring="neg_root_mean_squared_error").mean())

    problem = {"obj_func": cv_rmse, "bounds": FloatVar([0.5, 3, 0.01], [1, 10, 0.3]), "minmax": "min", "log_to": None}
    best = OriginalNGO(epoch=iterations, pop_size=population).solve(problem, seed=seed)
    return {"settings": decode(best.solution) | {"rounds": 100}, "cv_rmse": float(best.target.fitness)}


def pso_bp(
    x: Any,
    y: Any,
    folds: Any,
    seed: int,
    hidden: int,
    population: int,
    iterations: int,
    epochs: int,
    weight_decay: float,
) -> dict[str, Any]:
    np.random.seed(seed)  # noqa: NPY002 (pyswarms draws from the global generator)
    first = x.shape[1] * hidden
    size = first + 2 * hidden + 1

    def forward(vector: Any, rows: Any) -> Any:
        activations = np.tanh(rows @ vector[:first].reshape(-1, hidden) + vector[first : first + hidden])
        return activations @ vector[first + hidden : -1] + vector[-1]

    def fit(rows: Any, targets: Any) -> Any:
        def residuals(vector: Any) -> Any:
            return np.concatenate([forward(vector, rows) - targets, weight_decay**0.5 * vector[:-1]])

        def cost(swarm: Any) -> Any:
            return np.array([np.sqrt(np.sum(residuals(vector) ** 2) / len(targets)) for vector in swarm])

        options, box = {"c1": 1.5, "c2": 2.5, "w": 0.5}, (-np.ones(size), np.ones(size))
        swarm = GlobalBestPSO(population, size, options, box, bh_strategy="nearest", velocity_clamp=(-0.2, 0.2))
        _, start = swarm.optimize(cost, iters=iterations, verbose=False)
        # Since scipy 1.16, max_nfev leaves out the finite differences, so it counts steps.
        return least_squares(residuals, start, method="lm", max_nfev=epochs, ftol=1e-5, x_scale=1.0).x

    predicted = np.empty(len(y))
    for train, held in folds:
        predicted[held] = forward(fit(x[train], y[train]), x[held])
    return {"predicted": predicted.tolist()}


if __name__ == "__main__":
    task = json.load(sys.stdin)
    run = {"tune": tune, "pso_bp": pso_bp}[task.pop("name")]
    task |= {"x": np.array(task["x"]), "y": np.array(task["y"])}
    task["folds"] = [(np.array(train), np.array(held)) for train, held in task["folds"]]
    started = time.perf_counter()
    answer = run(**task)
    json.dump({"answer": answer, "wall_s": time.perf_counter() - started}, sys.stdout)
