"""The papers' ways to compare models, beyond the error measures of `training.metrics`."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np

from mixstrength.concrete.arrays import Floats

from .. import metrics

Model = TypeVar("Model")
Measures = Mapping[str, Callable[[Floats, Floats], float]]

GGBFS_MEASURES: Measures = {
    "MAE": metrics.mae,
    "RMSE": metrics.rmse,
    "MAPE": metrics.mape,
    "R²": metrics.squared_correlation,
}
RHA_MEASURES: Measures = {"RMSE": metrics.rmse, "MAE": metrics.mae, "R²": metrics.r2, "VAF": metrics.vaf}
_HIGHER_IS_BETTER = ("R²", "VAF")


def success_rate_percent(measured: Floats, predicted: Floats, bounds_percent: Floats) -> Floats:
    """The share of results whose relative error is at most each bound (GGBFS paper, equation 11)."""
    errors_percent = 100 * metrics.relative_errors(measured, predicted)
    shares: Floats = np.mean(errors_percent <= bounds_percent[:, np.newaxis], axis=1)
    return 100 * shares


def rank_scores(scores: Mapping[Model, Mapping[str, float]]) -> dict[Model, dict[str, int]]:
    """Zorlu's scores: of K models the best in a column gets K, and each model that is strictly better costs a point.

    A column's name ends in that of its measure, as in "Test RMSE".
    """

    def score(column: str, value: float) -> int:
        sign = 1 if column.endswith(_HIGHER_IS_BETTER) else -1
        return len(scores) - sum(bool(sign * other[column] > sign * value) for other in scores.values())

    return {model: {column: score(column, value) for column, value in row.items()} for model, row in scores.items()}


def taylor_statistics(measured: Floats, predicted: Floats) -> dict[str, float]:
    """The three quantities of a Taylor diagram, which the law of cosines ties together."""
    return {
        "Standard deviation": float(predicted.std()),
        "Correlation": float(np.corrcoef(measured, predicted)[0, 1]) if np.ptp(predicted) * np.ptp(measured) else 0.0,
        "Centred RMSE": float(np.std(predicted - measured)),
    }


def cosine_amplitude(x: Floats, y: Floats) -> Floats:
    """The cosine of the angle between each column of x and y, neither of them centred (RHA paper, section 6)."""
    cosines: Floats = y @ x / (np.linalg.norm(x, axis=0) * np.linalg.norm(y))
    return cosines
