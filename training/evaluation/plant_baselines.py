"""What else a plant could do with its tests. Each takes an untested model and the tests, and predicts other mixes."""

import warnings
from collections.abc import Callable, Mapping

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, SAND_SHARE, WATER_BINDER
from mixstrength.concrete.materials import WATER
from mixstrength.concrete.mixes import Mixes
from mixstrength.strength.predictor import Predictor

from ..data import Dataset

# Under this spread in the tests, a slope is noise: no engineer would fit one.
_LEAST_SPREADS = np.array([0.015, 0.1])


def one_offset(untested: Predictor, tests: Dataset, mixes: Mixes) -> Floats:
    """The model's curve, which knows the literature, moved by the tests' mean departure from it in ln strength."""
    curve = untested.parameters.curve
    offset = np.mean(np.log(tests.strength_mpa) - curve.read(tests.mixes).ln_strength)
    strength_mpa: Floats = np.exp(curve.read(mixes).ln_strength + offset)
    return strength_mpa


def abrams(_: Predictor, tests: Dataset, mixes: Mixes) -> Floats:
    """ln strength straight in w/b and, if the tests vary it, in ln age."""
    seen, asked = (np.array([each.column(WATER_BINDER), np.log(each.column(AGE))]).T for each in (tests.mixes, mixes))
    varied, centre = seen.std(axis=0) > _LEAST_SPREADS, seen.mean(axis=0)
    ln_strength = np.log(tests.strength_mpa)
    slopes = np.linalg.lstsq((seen - centre)[:, varied], ln_strength - ln_strength.mean())[0]
    strength_mpa: Floats = np.exp(ln_strength.mean() + (asked - centre)[:, varied] @ slopes)
    return strength_mpa


def fitted_process(tested: Mixes, strength_mpa: Floats) -> Callable[[Mixes], Floats]:
    """scikit-learn's Gaussian process on ln strength, with a length for each input that the tests vary."""

    def inputs(mixes: Mixes) -> Floats:
        columns = [mixes.column(WATER_BINDER), mixes.addition_percents, mixes.column(WATER.mass_field)]
        return np.vstack([*columns, mixes.column(SAND_SHARE), np.log(mixes.column(AGE))]).T

    seen = inputs(tested)
    varied = seen.std(axis=0) > 1e-3
    if not varied.any():
        return lambda mixes: np.full(len(mixes), np.exp(np.log(strength_mpa).mean()))
    centre, scale = seen[:, varied].mean(axis=0), seen[:, varied].std(axis=0)
    kernel = ConstantKernel() * Matern(np.full(len(scale), 2.0), (0.3, 100)) + WhiteKernel(0.1, (1e-3, 1))
    process = GaussianProcessRegressor(kernel, normalize_y=True)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # few tests leave lengths at a bound
        process.fit((seen[:, varied] - centre) / scale, np.log(strength_mpa))
    return lambda mixes: np.exp(process.predict((inputs(mixes)[:, varied] - centre) / scale))


def scikit_learn(_: Predictor, tests: Dataset, mixes: Mixes) -> Floats:
    return fitted_process(tests.mixes, tests.strength_mpa)(mixes)


BASELINES: Mapping[str, Callable[[Predictor, Dataset, Mixes], Floats]] = {
    "Curve and offset": one_offset,
    "Abrams": abrams,
    "scikit-learn": scikit_learn,
}
