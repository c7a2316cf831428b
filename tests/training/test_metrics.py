import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mixstrength.training import metrics
from sklearn import metrics as reference

MEASURED, PREDICTED = np.array([10.0, 20.0, 30.0, 40.0]), np.array([12.0, 19.0, 33.0, 40.0])
# Errors 2, -1, 3, 0. Sums of squares about the means: 500 measured, 490 predicted, 10 errors; of products, 490.
WORKED = {
    metrics.rmse: math.sqrt(14 / 4),
    metrics.mae: 6 / 4,
    metrics.mape: (0.2 + 0.05 + 0.1) / 4,
    metrics.r2: 1 - 14 / 500,
    metrics.squared_correlation: 490**2 / (500 * 490),
    metrics.vaf: 100 * (1 - 10 / 500),
}


@pytest.mark.parametrize("metric", WORKED)
def test_worked_example(metric):
    assert metric(MEASURED, PREDICTED) == pytest.approx(WORKED[metric])


@settings(max_examples=20, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), rows=st.integers(3, 50))
def test_metrics_agree_with_scikit_learn(seed, rows):
    pair = tuple(np.random.default_rng(seed).uniform(5, 90, (2, rows)))
    assert metrics.rmse(*pair) == pytest.approx(reference.root_mean_squared_error(*pair))
    assert metrics.mae(*pair) == pytest.approx(reference.mean_absolute_error(*pair))
    assert metrics.mape(*pair) == pytest.approx(reference.mean_absolute_percentage_error(*pair))
    assert metrics.r2(*pair) == pytest.approx(reference.r2_score(*pair))
    assert metrics.vaf(*pair) == pytest.approx(100 * reference.explained_variance_score(*pair))
    assert metrics.squared_correlation(*pair) == pytest.approx(np.corrcoef(*pair)[0, 1] ** 2)


def test_only_r2_notices_a_bias():
    assert metrics.squared_correlation(MEASURED, MEASURED + 10) == pytest.approx(1)
    assert metrics.vaf(MEASURED, MEASURED + 10) == pytest.approx(100)
    assert metrics.r2(MEASURED, MEASURED + 10) == pytest.approx(0.2)


def test_constant_values():
    constant = np.full(4, 0.1)
    assert metrics.squared_correlation(MEASURED, constant) == 0
    assert all(math.isnan(share(constant, PREDICTED)) for share in (metrics.r2, metrics.vaf))


@pytest.mark.parametrize("metric", WORKED)
def test_a_column_is_not_broadcast_against_a_row(metric):
    with pytest.raises(ValueError, match="one prediction per measured value"):
        metric(MEASURED, PREDICTED[:, np.newaxis])
