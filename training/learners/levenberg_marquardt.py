"""Levenberg–Marquardt least squares with the defaults of MATLAB's `trainlm`, plus a ridge penalty and box bounds."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.linalg import lapack

from mixstrength.concrete.arrays import Floats

from .perceptron import Residuals

_DAMPING_START, _DAMPING_FACTOR, _DAMPING_MIN, _DAMPING_MAX = 1e-3, 10.0, 1e-20, 1e10
_GRADIENT_MIN = 1e-7
_VALIDATION_FAILURES = 6
# Not in MATLAB. A penalised fit has a true minimum, and would spend most epochs on its last digits.
_SETTLED_GAIN, _SETTLED_EPOCHS = 1e-5, 5


def levenberg_marquardt(
    residuals: Residuals,
    start: Floats,
    *,
    bounds: tuple[Floats, Floats],
    epochs: int,
    decay: Floats,
    validation: Residuals | None = None,
) -> Floats:
    """The fitted vector: the last one, or with `validation` the one that did best there.

    `decay` is each parameter's ridge penalty, on the scale of the sum of squared residuals.
    """
    best = np.clip(start, *bounds)
    steps = islice(_descend(residuals, best, bounds, decay), epochs)
    if validation is None:
        return [best, *steps][-1]
    lowest, failures = np.linalg.norm(validation(best)), 0
    for vector in steps:
        error = np.linalg.norm(validation(vector))
        if error < lowest:
            best, lowest, failures = vector, error, 0
        elif (failures := failures + int(error > lowest)) >= _VALIDATION_FAILURES:
            break
    return best


def _descend(residuals: Residuals, vector: Floats, bounds: tuple[Floats, Floats], decay: Floats) -> Iterator[Floats]:
    """The vector after each accepted step, until no step helps."""
    lower, upper = bounds
    # The damping is on the scale of the mean squared error, as in MATLAB.
    share, ridge = 1 / residuals.total_weight, decay / residuals.total_weight

    def loss(errors: Floats, vector: Floats) -> float:
        return float(share * (errors @ errors) + ridge @ vector**2)

    errors, damping, settled = residuals(vector), _DAMPING_START, 0
    while settled < _SETTLED_EPOCHS:
        jacobian = residuals.jacobian(vector)
        curvature = jacobian.T @ jacobian
        gradient = share * (errors @ jacobian) + ridge * vector
        # A parameter that presses against its bound sits this step out, so the others' step stays a descent.
        free = ~(((vector <= lower) & (gradient > 0)) | ((vector >= upper) & (gradient < 0)))
        if 2 * np.linalg.norm(gradient[free]) <= _GRADIENT_MIN:
            return
        hessian = share * (curvature if free.all() else curvature[free][:, free])
        diagonal = hessian.diagonal() + ridge[free]
        before = loss(errors, vector)
        while True:
            np.fill_diagonal(hessian, diagonal + damping)
            _, step, singular = lapack.dposv(hessian.T, gradient[free], lower=True)
            if not singular:
                trial = vector.copy()
                trial[free] -= step
                trial = np.minimum(np.maximum(trial, lower), upper)
                trial_errors = residuals(trial)
                if (after := loss(trial_errors, trial)) < before:
                    break
            damping *= _DAMPING_FACTOR
            if damping > _DAMPING_MAX:
                return
        vector, errors, damping = trial, trial_errors, max(damping / _DAMPING_FACTOR, _DAMPING_MIN)
        settled = settled + 1 if decay.any() and before - after < _SETTLED_GAIN * before else 0
        yield vector
