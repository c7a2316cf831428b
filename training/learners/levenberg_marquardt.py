"""Levenberg–Marquardt least squares with the defaults of MATLAB's `trainlm` and `trainbr`, plus box bounds.

It minimises  β·Σ residual² + Σ α·parameter².  `trainlm` fixes β at 1/n and α at 0; Bayesian regularisation
re-estimates both after every step (MacKay, 1992; Foresee and Hagan, 1997).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.linalg import lapack

from mixstrength.concrete.arrays import Floats

from .perceptron import Residuals

_DAMPING_START, _DAMPING_START_BAYESIAN = 1e-3, 5e-3
_DAMPING_FACTOR, _DAMPING_MIN, _DAMPING_MAX = 10.0, 1e-20, 1e10
_GRADIENT_MIN = 1e-7
_VALIDATION_FAILURES = 6
# Not in MATLAB. A penalised fit has a true minimum, and would spend most epochs on its last digits.
_SETTLED_GAIN, _SETTLED_EPOCHS = 1e-5, 5


@dataclass(frozen=True)
class _Loss:
    beta: float
    alpha: Floats

    def __call__(self, errors: Floats, vector: Floats) -> float:
        return float(self.beta * (errors @ errors) + self.alpha @ vector**2)


def levenberg_marquardt(
    residuals: Residuals,
    start: Floats,
    *,
    bounds: tuple[Floats, Floats],
    epochs: int,
    decay: Floats,
    bayesian: bool = False,
    validation: Residuals | None = None,
) -> Floats:
    """The fitted vector: the last one, or with `validation` the one that did best there.

    `decay` is each parameter's ridge penalty, on the scale of the sum of squared residuals.
    """
    best = np.clip(start, *bounds)
    steps = islice(_descend(residuals, best, bounds, decay, bayesian), epochs)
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


def _descend(
    residuals: Residuals, vector: Floats, bounds: tuple[Floats, Floats], decay: Floats, bayesian: bool
) -> Iterator[Floats]:
    """The vector after each accepted step, until no step helps."""
    lower, upper = bounds
    errors = residuals(vector)
    loss = _Loss(1 / residuals.total_weight, decay / residuals.total_weight)
    damping = _DAMPING_START_BAYESIAN if bayesian else _DAMPING_START
    penalised, first, settled = bayesian or decay.any(), True, 0
    while settled < _SETTLED_EPOCHS:
        jacobian = residuals.jacobian(vector)
        curvature = jacobian.T @ jacobian
        if bayesian:
            inside = (vector > lower) & (vector < upper)
            effective = inside.sum() if first else _effective_parameters(curvature[inside][:, inside], loss)
            loss, first = _most_probable_loss(float(effective), errors, vector), False
        gradient = loss.beta * (errors @ jacobian) + loss.alpha * vector
        # A parameter that presses against its bound sits this step out, so the others' step stays a descent.
        free = ~(((vector <= lower) & (gradient > 0)) | ((vector >= upper) & (gradient < 0)))
        if 2 * np.linalg.norm(gradient[free]) <= _GRADIENT_MIN:
            return
        hessian = loss.beta * (curvature if free.all() else curvature[free][:, free])
        diagonal = hessian.diagonal() + loss.alpha[free]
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
        settled = settled + 1 if penalised and before - after < _SETTLED_GAIN * before else 0
        yield vector


def _effective_parameters(curvature: Floats, loss: _Loss) -> float:
    """γ: how many parameters the data determine, rather than the penalty."""
    alpha = loss.alpha[0]
    factor, singular = lapack.dpotrf(loss.beta * curvature + alpha * np.eye(len(curvature)), lower=True)
    if singular:
        return float(np.linalg.matrix_rank(curvature, hermitian=True))
    inverse_factor, _ = lapack.dtrtri(factor, lower=True)
    return max(float(len(curvature) - alpha * np.sum(inverse_factor**2)), 0.0)


def _most_probable_loss(effective: float, errors: Floats, vector: Floats) -> _Loss:
    # Rows of zero weight have no error and carry no evidence.
    spare_rows, misfit, size = np.count_nonzero(errors) - effective, float(errors @ errors), float(vector @ vector)
    tiny = np.finfo(np.float32).tiny  # Below this a sum is zero in effect, and dividing by it would overflow later.
    beta = spare_rows / (2 * misfit) if spare_rows > 0 and misfit > tiny else 1.0
    alpha = effective / (2 * size) if effective > 0 and size > tiny else 1.0
    return _Loss(float(beta), np.full(vector.size, alpha))
