"""Fit the strength law, with a random effect for each study."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import lsq_linear

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, STANDARD_AGE_DAYS, TEMPERATURE
from mixstrength.strength.curve import Reading
from mixstrength.strength.law import MONOTONE_TERMS, TERMS, Drivers, Law, heat_offset, terms
from mixstrength.strength.plant.kernel import Priors

from ..data import Dataset
from .studies import Studies, Whitener

# Textbook values and how far to doubt them. They decide only what a table leaves open, such as the rate of gain
# where every result is at 28 days.
_PRIORS = {
    "level": (3.8, 10.0),
    "richness": (0.8, 0.5),
    "richness_short_of_lean": (0.0, 0.3),
    "first_share": (0.0, 0.2),
    "share": (0.0, 1.0),
    "share_squared": (0.0, 1.0),
    "gain_of_cement": (0.15, 0.15),
    "gain_of_addition": (0.5, 0.3),
    "lag_of_lean_mixes": (0.15, 0.15),
    "late_gain_of_addition": (0.1, 0.3),
    "warmth": (0.0, 0.5),
    "warmth_squared": (0.0, 0.5),
    "warmth_of_addition": (0.0, 0.5),
}


@dataclass(frozen=True)
class LawFit:
    law: Law
    drivers: Drivers
    residuals: Floats  # of ln strength


def oldest_days(dataset: Dataset) -> float:
    return max(STANDARD_AGE_DAYS, float(dataset.mixes.column(AGE).max()))


def fit_law(dataset: Dataset) -> LawFit:
    """Generalised least squares, in which results far from the rest of their own study count for less.

    A large study counts for little more than a small one, since its results share their study's effects.
    """
    drivers = Drivers.of(dataset.mixes, oldest_days(dataset))
    design, target = terms(drivers).T, np.log(dataset.strength_mpa) - heat_offset(drivers)
    if not dataset.varies(TEMPERATURE):
        design[:, ["warmth" in term for term in TERMS]] = 0
    studies = Studies(dataset, Reading(target, np.zeros(len(target)), drivers.equivalent_age_days))
    residuals = target - design @ _coefficients(studies.whitener(Priors()), design, target)
    coefficients = _coefficients(studies.whitener(Priors(), residuals), design, target)
    residuals = target - design @ coefficients
    law = Law(coefficients=dict(zip(TERMS, coefficients.tolist(), strict=True)))
    return LawFit(law, drivers, residuals)


def _coefficients(whiten: Whitener, design: Floats, target: Floats) -> Floats:
    mean, sd = np.array([_PRIORS[term] for term in TERMS]).T
    design, target = whiten(design), whiten(target)
    root = np.linalg.cholesky(design.T @ design + np.diag(sd**-2))
    lowest = [0.0 if term in MONOTONE_TERMS else -np.inf for term in TERMS]
    reduced = np.linalg.solve(root, design.T @ target + mean / sd**2)
    coefficients: Floats = lsq_linear(root.T, reduced, (lowest, np.inf), method="bvls").x
    return coefficients
