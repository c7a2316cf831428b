"""Estimate how results scatter about a curve at an unknown plant, from results that the curve never saw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.fields import STANDARD_CURING_C, TEMPERATURE
from mixstrength.strength.curve import Curve, CurveValues
from mixstrength.strength.scatter import INTERVAL_LEVEL, LEVEL_TERMS, Z_AT_LEVEL, Scatter, Tails

from ..data import Dataset

# Typical spreads between laboratories, which stand wherever the data say little.
_TYPICAL = {"level_sd": 0.22, "replacement_sd": 0.15, "late_sd": 0.12, "unreached_sd": 0.35, "early_sd": 0.07}
_TYPICAL_SDS = np.array(list(_TYPICAL.values()))
_MOST_REACH = 0.9  # of the strength yet to be gained, lest a younger mix's upper limit pass an older one's
_OWN_PLANT_SHARE = 0.25  # how far one plant drifts from its own records, against the spread between plants
_TEST_SD, _EARLY_TEST_SD = 0.05, 0.02
# How far the search may stray without evidence: in the level, the other spreads, each level term, age and the skew.
_DOUBTS = np.array([1.5, *[0.7] * (len(_TYPICAL) - 1), *[0.5] * len(LEVEL_TERMS), 1.0, 0.15])
_SOFTNESS = 0.01  # rounds the corner of the quantile loss, for the optimiser


@dataclass(frozen=True)
class HeldOut:
    """A curve and the rows that it did not see."""

    curve: Curve
    rows: Ints


def held_out_values(dataset: Dataset, folds: Sequence[HeldOut]) -> CurveValues:
    """Each result as read by the curve that did not see it."""
    columns = np.zeros((3, len(dataset)))
    for fold in folds:
        on_curve = fold.curve.read(dataset.mixes.take(fold.rows))
        columns[:, fold.rows] = on_curve.ln_law, on_curve.ln_learned, on_curve.equivalent_age_days
    return CurveValues(*columns)


def fit_scatter(dataset: Dataset, on_curve: CurveValues, *, curve: Curve) -> Scatter:
    """The spreads whose interval ends are the best 5 % and 95 % quantiles of the held-out results."""
    levels = ~dataset.ratio_only
    mixes, ages_days = dataset.mixes.take(levels), on_curve.equivalent_age_days[levels]
    unreached = curve.ln_unreached(mixes, curve.read(mixes))
    residuals, weights = (
        (np.log(dataset.strength_mpa) - on_curve.ln_strength)[levels],
        dataset.study_weights(1.0)[levels],
    )
    spread = max(float(np.sqrt(np.average(residuals**2, weights=weights))), 0.01)
    temperatures_c = mixes.column(TEMPERATURE)
    fixed = {
        "covered_temperature_c": _covered_c(float(temperatures_c.min()), float(temperatures_c.max())),
        "test_sd": min(_TEST_SD, spread / 1.5),
        "early_test_sd": _EARLY_TEST_SD,
    }
    # On one source, the spreads that its table can show are a fraction of those between laboratories.
    start_sds = np.array([spread, *_TYPICAL_SDS[1:] * min(1, 2 * spread / _TYPICAL_SDS[0])])

    def scatter(point: Floats, between_plants: Floats | float = 0.0) -> Scatter:
        steps = point * _DOUBTS
        sds = dict(zip(_TYPICAL, np.hypot(start_sds * np.exp(steps[: len(_TYPICAL)]), between_plants), strict=True))
        tails = Tails(lower=np.exp(steps[-1]), upper=np.exp(-steps[-1]))
        sds["unreached_sd"] = min(sds["unreached_sd"], _MOST_REACH / (Z_AT_LEVEL * tails.upper))
        del sds["early_sd" if curve.law else "unreached_sd"]
        return Scatter(
            **sds,
            ln_level_factors=dict(
                zip(LEVEL_TERMS, (steps[len(_TYPICAL) : -2] * dataset.has_studies).tolist(), strict=True)
            ),
            ln_late_factor=steps[-2] * dataset.has_studies,
            tails=tails,
            **fixed,
        )

    def loss(point: Floats) -> float:
        trial = scatter(point)
        of_mean, of_test, _ = trial.variances(mixes, ages_days, unreached)
        reach = Z_AT_LEVEL * np.sqrt(of_mean + of_test)
        beyond = np.array([-residuals - trial.tails.lower * reach, residuals - trial.tails.upper * reach])
        softness = _SOFTNESS * spread / _TYPICAL_SDS[0]
        pinball = softness * np.logaddexp(0, beyond / softness) - (1 - INTERVAL_LEVEL) / 2 * beyond
        return float(np.average(pinball.sum(axis=0), weights=weights))

    start = np.zeros(len(_DOUBTS))
    evidence = 2 * len(np.unique(dataset.groups)) / loss(start)
    best = minimize(lambda point: evidence * loss(point) + point @ point / 2, start, options={"gtol": 0.02}).x
    if dataset.has_studies:
        return scatter(best)
    # One source cannot show how plants differ. A public model will meet other plants; a user's, their own.
    return scatter(best, _TYPICAL_SDS * (1 if dataset.public else _OWN_PLANT_SHARE))


def _covered_c(coldest_c: float, hottest_c: float) -> tuple[float, float]:
    """Standard curing is covered whole once the data reach into it."""
    low_c, high_c = STANDARD_CURING_C
    if hottest_c < low_c or coldest_c > high_c:
        return coldest_c, hottest_c
    return min(coldest_c, low_c), max(hottest_c, high_c)
