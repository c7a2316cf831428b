"""Estimate how results scatter about a curve, from results that the curve never saw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.families import TEMPERATURE
from mixstrength.concrete.physics import STANDARD_CURING_C
from mixstrength.strength import plant
from mixstrength.strength.curve import Curve
from mixstrength.strength.law import LEAST_LAG, MONOTONE_TERMS
from mixstrength.strength.scatter import LEVEL, Z_AT_LEVEL, Scatter, Tails

from ..data import Dataset
from .mixed_model import STUDY_EFFECTS, TYPICAL_SDS, MixedModel

# Assumed, per °C beyond the data: the loss from heat may be anywhere from 0 to 1 %, and the maturity law errs too.
_HEAT_SD, _COLD_SD = 0.005, 0.008
_OWN_PLANT_SHARE = 0.25  # how far one plant drifts from its own records, against the spread between plants
_STEEPEST_CUT = 0.9
_NORMAL_TAIL_GROUPS = 10  # few groups cannot place a 5 % quantile, so the tails lean on a normal's
_TRIAL_TESTS, _TRIALS = 5, 3


@dataclass(frozen=True)
class HeldOut:
    """A curve and the rows that it did not see."""

    curve: Curve
    rows: Ints


def fit_scatter(dataset: Dataset, folds: Sequence[HeldOut], final: Curve, seed: int) -> Scatter:
    residuals, guessed = np.zeros((2, len(dataset)))
    for fold in folds:
        mixes = dataset.mixes.take(fold.rows)
        drivers = fold.curve.drivers(mixes)
        residuals[fold.rows] = np.log(dataset.strength_mpa[fold.rows]) - fold.curve.ln_strength(mixes, drivers)
        guessed[fold.rows] = fold.curve.guessed_level(mixes, drivers)
    drivers = final.drivers(dataset.mixes)
    model = MixedModel(dataset, drivers)
    # The spreads describe most results. The tails, below, answer for the rest.
    for step in (model.discount_outliers, model.fit_spreads):
        step(residuals - model.study_means(guessed))

    effect_sds = model.sds[:STUDY_EFFECTS]
    if not dataset.has_studies:
        # One source cannot show how plants differ. A public model will meet other plants; a user's, their own.
        effect_sds = TYPICAL_SDS[:STUDY_EFFECTS] * (1 if dataset.public else _OWN_PLANT_SHARE)
    temperatures = dataset.mixes.column(TEMPERATURE)
    normal = Tails(lower=1, upper=1)
    scatter = Scatter(
        effect_sds=[*effect_sds, _HEAT_SD, _COLD_SD],
        effect_floors=_floors(final),
        covered_temperature_c=_covered_c(float(temperatures.min()), float(temperatures.max())),
        mix_sd=model.sds[STUDY_EFFECTS],
        test_sd=model.sds[STUDY_EFFECTS + 1],
        early_age_sd=model.sds[STUDY_EFFECTS + 2],
        tails_without_tests=normal,
        tails_with_tests=normal,
    )

    variance = scatter.test_variance(drivers) + scatter.mix_sd**2
    if dataset.has_studies or not dataset.public:
        variance = scatter.test_variance(drivers) + scatter.mean_variance(scatter.unknown_plant, scatter.basis(drivers))
    groups = len(np.unique(dataset.groups))
    without = _tails((residuals - guessed) / np.sqrt(variance), dataset.study_weights(0.5), groups)
    with_tests = _tails_with_tests(dataset, folds, scatter, seed) if dataset.has_studies else without
    return Scatter(**scatter.model_dump() | {"tails_without_tests": without, "tails_with_tests": with_tests})


def _covered_c(coldest_c: float, hottest_c: float) -> tuple[float, float]:
    """Standard curing is covered whole once the data reach into it."""
    low_c, high_c = STANDARD_CURING_C
    if hottest_c < low_c or coldest_c > high_c:
        return coldest_c, hottest_c
    return min(coldest_c, low_c), max(hottest_c, high_c)


def _floors(curve: Curve) -> dict[str, float]:
    if not curve.law or not any(curve.law.coefficients[term] for term in MONOTONE_TERMS):
        return {}  # the curve has no direction to keep
    slope = curve.law.coefficients
    slowest_gain = min(slope["gain_of_cement"], slope["gain_of_addition"]) + slope["lag_of_lean_mixes"] * LEAST_LAG
    return {"water_binder_slope": -_STEEPEST_CUT * slope["richness"], "rate_of_gain": -_STEEPEST_CUT * slowest_gain}


def _tails(z: Floats, weights: Floats, groups: int) -> Tails:
    quantiles = np.quantile(z, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], weights=weights, method="inverted_cdf")
    scales = np.maximum(quantiles * [-1, 1] / Z_AT_LEVEL, 0.1)
    lower, upper = (groups * scales + _NORMAL_TAIL_GROUPS) / (groups + _NORMAL_TAIL_GROUPS)
    return Tails(lower=lower, upper=upper)


def _tails_with_tests(dataset: Dataset, folds: Sequence[HeldOut], scatter: Scatter, seed: int) -> Tails:
    """Let each held-out study play a plant: a few of its mixes are its tests, and the rest are predicted."""
    rng = np.random.default_rng(seed)
    z, weights = [], []
    for fold in folds:
        held = dataset.take(fold.rows).with_levels()
        for study in np.unique(held.study):
            rows = held.take(held.study == study)
            mixes = len(np.unique(rows.mix_id))
            for _ in range(_TRIALS if mixes > 1 else 0):
                tests, others = rows.draw_tests(min(_TRIAL_TESTS, mixes - 1), rng)
                known = plant.update(fold.curve, scatter, tests.mixes, tests.strength_mpa).plant
                drivers = fold.curve.drivers(others.mixes)
                basis = scatter.basis(drivers)
                miss = (
                    np.log(others.strength_mpa) - fold.curve.ln_strength(others.mixes, drivers) - known.effects @ basis
                )
                variance = scatter.mean_variance(known, basis) + scatter.test_variance(drivers) * known.own_scale**2
                z.append(miss / np.sqrt(variance))
                weights.append(np.full(len(others), len(others) ** -0.5))
    if not z:
        return scatter.tails_with_tests
    return _tails(np.concatenate(z), np.concatenate(weights), len(z) // _TRIALS)
