"""Fit how plants differ from the curve, by the summed marginal likelihood of the studies."""

import numpy as np
from scipy.optimize import minimize

from mixstrength.concrete.arrays import Floats
from mixstrength.strength.curve import CurveValues
from mixstrength.strength.plant.kernel import COORDINATES, EFFECTS, LEVEL, Priors, matern, mean_features

from ..data import Dataset
from .studies import DEGREES_OF_FREEDOM, Stack, Studies

_TYPICAL = Priors()
_LN_DOUBT = 0.5  # about each typical spread and length
_MEAN_DOUBT = 0.5  # about an effect's mean, in its own typical spreads
_ITERATIONS = 25
_HAS_MEAN = np.array(["*" not in effect and number != LEVEL for number, effect in enumerate(EFFECTS)])
_TYPICAL_SIZES = [
    np.sqrt(_TYPICAL.effect_variances),
    1 / _TYPICAL.per_smooth_length,
    np.array([*_TYPICAL.smooth_sds, *_TYPICAL.own_sds, _TYPICAL.test_sd, _TYPICAL.early_test_sd]),
]
_CUTS = np.cumsum([len(sizes) for sizes in _TYPICAL_SIZES])


def fit_priors(dataset: Dataset, on_curve: CurveValues) -> Priors:
    """`on_curve` is each result's, from a curve that did not see its study. Without studies, typical priors stand."""
    plants = ~dataset.pooled
    if not dataset.has_studies or not plants.any():
        return _TYPICAL
    rows, on_curve = dataset.take(plants), on_curve.take(np.flatnonzero(plants))
    stacks = Studies(rows, on_curve, sample=True).stacks
    residuals = [stack.take((np.log(rows.strength_mpa) - on_curve.ln_strength)[:, None]) for stack in stacks]

    def cost(point: Floats) -> tuple[float, Floats]:
        priors = _priors(point)
        values, gradients = zip(*map(_negative_log_likelihood, stacks, residuals, [priors] * len(stacks)), strict=True)
        return float(sum(values) + point @ point / 2), sum(gradients) + point

    start = np.zeros(_CUTS[-1] + len(EFFECTS))
    optimum = minimize(
        cost, start, jac=True, method="L-BFGS-B", bounds=[(-5, 5)] * len(start), options={"maxiter": _ITERATIONS}
    )
    return _priors(optimum.x)


def _priors(point: Floats) -> Priors:
    """The search moves in units of each parameter's doubt, from its typical value."""
    *steps, means = np.split(point, _CUTS)
    sds, lengths, parts = (
        (sizes * np.exp(_LN_DOUBT * step)).tolist() for sizes, step in zip(_TYPICAL_SIZES, steps, strict=True)
    )
    means = (means * _MEAN_DOUBT * _TYPICAL_SIZES[0]).tolist()
    return Priors(
        effect_sds=dict(zip(EFFECTS, sds, strict=True)),
        effect_means={name: mean for name, mean, has in zip(EFFECTS, means, _HAS_MEAN, strict=True) if has},
        smooth_lengths=dict(zip(COORDINATES, lengths, strict=True)),
        smooth_sds=parts[:3],
        own_sds=parts[3:6],
        test_sd=parts[6],
        early_test_sd=parts[7],
    )


def _negative_log_likelihood(stack: Stack, residuals: Floats, priors: Priors) -> tuple[float, Floats]:
    """The negative log likelihood of a stack's blocks under Student's t, and its gradient in the search's units."""
    distance = stack.distances(priors)
    smooth = matern(distance)
    covariance = stack.covariance(priors, smooth)
    about_own_mixes = (stack.basis - mean_features(stack.centre) * stack.real[..., None]) * _HAS_MEAN
    residuals = residuals - about_own_mixes @ priors.mean_effects[:, None]
    inverse = np.linalg.inv(covariance)
    weights = inverse @ residuals
    squares = (weights * residuals).sum(axis=(1, 2))
    value = np.linalg.slogdet(covariance)[1] + (DEGREES_OF_FREEDOM + stack.counts) * np.log1p(
        squares / DEGREES_OF_FREEDOM
    )

    # Each variance's gradient is this matrix summed against its part of the covariance.
    pulled = weights * stack.trust(squares)[:, None, None]
    slope = inverse * stack.weights[:, None, None] - pulled @ weights.mT
    of_effects = (stack.basis * (slope @ stack.basis)).sum(axis=(0, 1)) * priors.effect_variances
    parts = stack.age_parts.reshape(len(stack.age_parts), -1)
    of_smooth = parts @ (slope * smooth).ravel() * np.square(priors.smooth_sds)
    of_own = parts @ (slope * stack.own_correlation).ravel() * np.square(priors.own_sds)
    diagonal = np.einsum("bii->bi", slope) * stack.real
    of_tests = [
        diagonal.sum() * priors.test_sd**2,
        (diagonal * stack.points.earliness**2).sum() * priors.early_test_sd**2,
    ]
    by_pair = slope * np.exp(-distance) * np.tensordot(np.square(priors.smooth_sds), stack.age_parts, 1)
    places = stack.points.coordinates * priors.per_smooth_length
    of_lengths = (places * (places * by_pair.sum(axis=2, keepdims=True) - by_pair @ places)).sum(axis=(0, 1))
    of_means = -(pulled * about_own_mixes).sum(axis=(0, 1)) * _MEAN_DOUBT * _TYPICAL_SIZES[0]
    of_sizes = _LN_DOUBT * np.concatenate([of_effects, of_lengths, of_smooth, of_own, of_tests])
    return float(stack.weights @ value) / 2, np.append(of_sizes, of_means)
