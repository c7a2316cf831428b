import numpy as np
import pytest
from mixstrength.training.reproduce.measures import (
    cosine_amplitude,
    rank_scores,
    success_rate_percent,
    taylor_statistics,
)
from sklearn.metrics.pairwise import cosine_similarity


def test_success_rate_counts_errors_up_to_and_on_the_bound():
    measured, predicted = np.array([40.0, 40, 20, 10]), np.array([41.0, 30, 23, 20])  # 2.5, 25, 15 and 100 % off
    assert success_rate_percent(measured, predicted, np.array([0.0, 5, 20, 25, 100])).tolist() == [0, 25, 50, 75, 100]


def test_rank_scores_follow_each_measures_direction_and_share_ties():
    scores = {
        "a": {"Test RMSE": 3.5, "Test MAE": 2.6, "Test R²": 0.90, "Training VAF": 91},
        "b": {"Test RMSE": 3.9, "Test MAE": 2.6, "Test R²": 0.80, "Training VAF": 99},
        "c": {"Test RMSE": 3.7, "Test MAE": 2.4, "Test R²": 0.85, "Training VAF": 95},
    }
    ranks = {model: list(row.values()) for model, row in rank_scores(scores).items()}
    assert ranks == {"a": [3, 2, 3, 1], "b": [1, 2, 1, 3], "c": [2, 3, 2, 2]}


def test_taylor_statistics_obey_the_law_of_cosines():
    measured, noise = np.random.default_rng(0).normal(40, 10, (2, 50))
    deviation, correlation, distance = taylor_statistics(measured, 0.6 * measured + 0.3 * noise).values()
    assert distance**2 == pytest.approx(deviation**2 + measured.var() - 2 * deviation * measured.std() * correlation)
    assert list(taylor_statistics(measured, 2 * measured).values()) == pytest.approx(
        [2 * measured.std(), 1, measured.std()]
    )


def test_cosine_amplitude_agrees_with_scikit_learn():
    table = np.random.default_rng(0).uniform(1, 9, (30, 4))
    x, y = table[:, :3], table[:, 3]
    assert cosine_amplitude(x, y) == pytest.approx(cosine_similarity(x.T, [y]).ravel())
