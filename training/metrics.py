"""Error measures of both papers. Each takes the measured values first, then the predicted ones."""

import numpy as np

from mixstrength.concrete.arrays import Floats


def _errors(measured: Floats, predicted: Floats) -> Floats:
    # Broadcasting a column against a row would give a plausible, wrong number.
    if np.shape(measured) != np.shape(predicted) or np.size(measured) == 0:
        raise ValueError(
            f"need one prediction per measured value, and at least one: "
            f"got shapes {np.shape(measured)} and {np.shape(predicted)}"
        )
    return np.asarray(predicted, dtype=np.float64) - np.asarray(measured, dtype=np.float64)


def _share_of_variance(amount: float, measured: Floats) -> float:
    return amount / float(np.var(measured)) if np.ptp(measured) > 0 else float("nan")


def rmse(measured: Floats, predicted: Floats) -> float:
    """Root mean squared error, in the unit of the values."""
    return float(np.sqrt(np.mean(_errors(measured, predicted) ** 2)))


def mae(measured: Floats, predicted: Floats) -> float:
    """Mean absolute error, in the unit of the values."""
    return float(np.mean(np.abs(_errors(measured, predicted))))


def relative_errors(measured: Floats, predicted: Floats) -> Floats:
    """Each absolute error as a fraction of its measured value."""
    return np.abs(_errors(measured, predicted) / measured)


def mape(measured: Floats, predicted: Floats) -> float:
    """Mean relative error as a fraction, 0.06 for 6 % (GGBFS paper, equation 9)."""
    return float(np.mean(relative_errors(measured, predicted)))


def r2(measured: Floats, predicted: Floats) -> float:
    """Coefficient of determination (RHA paper, equation 4); NaN when the measured values are all equal."""
    return 1 - _share_of_variance(rmse(measured, predicted) ** 2, measured)


def squared_correlation(measured: Floats, predicted: Floats) -> float:
    """The GGBFS paper's R² (equation 10). It is blind to bias and scale; a constant prediction scores 0."""
    _errors(measured, predicted)
    covariance = float(np.mean((measured - np.mean(measured)) * (predicted - np.mean(predicted))))
    explained = covariance**2 / float(np.var(predicted)) if np.ptp(predicted) > 0 else 0.0
    return _share_of_variance(explained, measured)


def vaf(measured: Floats, predicted: Floats) -> float:
    """Variance accounted for, in percent (RHA paper, equation 2). It is blind to a constant bias."""
    return 100 * (1 - _share_of_variance(float(np.var(_errors(measured, predicted))), measured))
