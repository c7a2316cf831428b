"""What a plant could do with its tests alone. Each takes the tests, and gives a strength for other mixes."""

import warnings
from collections.abc import Callable, Mapping

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, WATER_BINDER
from mixstrength.concrete.mixes import Mixes

from ..data import Dataset

# Under this spread in the tests, a slope is noise: no engineer would fit one.
_LEAST_SPREADS = np.array([0.015, 0.1])


def abrams(tests: Dataset, mixes: Mixes) -> Floats:
    """ln strength straight in w/b and, if the tests vary it, in ln age."""
    seen, asked = (np.array([each.column(WATER_BINDER), np.log(each.column(AGE))]).T for each in (tests.mixes, mixes))
    varied, centre = seen.std(axis=0) > _LEAST_SPREADS, seen.mean(axis=0)
    ln_strength = np.log(tests.strength_mpa)
    slopes = np.linalg.lstsq((seen - centre)[:, varied], ln_strength - ln_strength.mean())[0]
    strength_mpa: Floats = np.exp(ln_strength.mean() + (asked - centre)[:, varied] @ slopes)
    return strength_mpa


def scikit_learn(tests: Dataset, mixes: Mixes) -> Floats:
    """scikit-learn's Gaussian process on ln strength, with a length for each input that the tests vary."""
    seen, asked = (
        np.vstack([each.column(WATER_BINDER), each.addition_percents, np.log(each.column(AGE))]).T
        for each in (tests.mixes, mixes)
    )
    varied = seen.std(axis=0) > 1e-3
    if not varied.any():
        return np.full(len(mixes), np.exp(np.log(tests.strength_mpa).mean()))
    centre, scale = seen[:, varied].mean(axis=0), seen[:, varied].std(axis=0)
    kernel = ConstantKernel() * Matern(np.full(len(scale), 2.0), (0.3, 100)) + WhiteKernel(0.1, (1e-3, 1))
    process = GaussianProcessRegressor(kernel, normalize_y=True)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # few tests leave lengths at a bound
        process.fit((seen[:, varied] - centre) / scale, np.log(tests.strength_mpa))
    strength_mpa: Floats = np.exp(process.predict((asked[:, varied] - centre) / scale))
    return strength_mpa


BASELINES: Mapping[str, Callable[[Dataset, Mixes], Floats]] = {"Abrams": abrams, "scikit-learn": scikit_learn}
