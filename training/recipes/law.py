"""Fit the strength law, with each study as a plant that strays from it in its own way."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import approx_fprime, least_squares

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.cements import PACES
from mixstrength.concrete.fields import AGE, CEMENT_CLASS, CEMENT_TYPE, STANDARD_AGE_DAYS, TEMPERATURE
from mixstrength.concrete.materials import ADDITIONS, GGBFS
from mixstrength.concrete.maturity import Maturity
from mixstrength.strength.curve import CurveValues
from mixstrength.strength.law import REFERENCE_CLASS, Law, Reaction, catalogue_held_percents
from mixstrength.strength.plant.kernel import Priors

from ..data import Dataset
from .studies import Studies, Whitener


class _Prior(NamedTuple):
    mean: float
    doubt: float
    lowest: float = 0.0


# Textbook values and how far to doubt them. They decide only what a table leaves open, such as the rate of gain
# where every result is at 28 days.
_PRIORS = {
    "level": _Prior(4.2, 10.0, -np.inf),
    "power": _Prior(0.7, 0.15),
    "abrams": _Prior(0.25, 0.3),
    "lag": _Prior(0.1, 0.1),
    "wet_lag": _Prior(0.07, 0.15),
    "gain": _Prior(0.19, 0.15),
    "age_exponent": _Prior(0.4, 0.1, 0.1),
    "setting_days": _Prior(0.34, 0.03),  # with the slope of cold in `Maturity`, set from series cured at 5–10 °C
    "water": _Prior(0.05, 0.1),
    "air": _Prior(0.045, 0.007),  # the public data give design values, which dilute the effect
}
# Efficiency, half-time in days and demand for cement. Each is doubted by a share of itself.
_REACTIONS = {
    "ggbfs": (1.2, 10.0, 0.3),
    "rha": (2.0, 5.0, 3.0),
    "fly_ash": (1.0, 25.0, 1.0),
    "silica_fume": (3.0, 7.0, 3.0),
    "metakaolin": (3.0, 2.0, 3.0),
    "limestone": (0.3, 1.0, 1.0),
}
_REACTION_DOUBT = 0.7
_LEAST_REACTION = (0.0, 0.1, 0.05)
# Five studies test slag before 7 days, and they fit half-times of 4 to 8 days about equally. The Japan Cement
# Association's slag cement is slower still, so a public model doubts the textbook's value less.
_PUBLIC_SLAG_HALF_DAYS = _Prior(10.0, 0.9, 0.1)
# No public result is younger than a day, so the data cannot show how sharply a mix sets.
_SETTING_EXPONENT = 3.0
# EN 1992-1-1:2004 gives s = 0.38, 0.25 and 0.20 for slow, normal and rapid cement. The outer two are assumed.
_PACE_FACTORS = (0.45 / 0.25, 0.38 / 0.25, 1.0, 0.20 / 0.25, 0.17 / 0.25)
_REWEIGHINGS = 2


def fit_law(dataset: Dataset) -> Law:
    """Generalised least squares, in which a study that scatters more than most counts for less.

    A large study counts for little more than a small one, since its results share their study's effects.
    """
    priors = _priors(dataset)
    mean, doubt, lowest = np.array(list(priors.values())).T
    maturity = Maturity(oldest_days=max(STANDARD_AGE_DAYS, float(dataset.mixes.column(AGE).max())))
    # A table that names no rapid or slow cement may have been made with one, so naming it must change nothing.
    knows_pace = dataset.public or PACES[dataset.mixes.column(CEMENT_TYPE).astype(int)].any()
    fixed = {
        "maturity": maturity,
        "setting_exponent": _SETTING_EXPONENT,
        "pace_factors": _PACE_FACTORS if knows_pace else None,
    }
    measured = np.log(dataset.strength_mpa)

    def law_at(point: Floats) -> Law:
        return _law(dict(zip(priors, point.tolist(), strict=True)), fixed)

    def residuals(point: Floats) -> Floats:
        return measured - law_at(point).read(dataset.mixes)[0]

    def refined(start: Floats, whiten: Whitener) -> Floats:
        refitted: Floats = least_squares(
            lambda point: np.append(whiten(residuals(point)), (point - mean) / doubt),
            start,
            lambda point: np.vstack([whiten(approx_fprime(point, residuals, 1e-6 * doubt)), np.diag(1 / doubt)]),
            bounds=(lowest, np.inf),
            x_scale="jac",
            ftol=1e-3,
        ).x
        return refitted

    point = np.maximum(mean, lowest + doubt / 100)
    ln_law, days = law_at(point).read(dataset.mixes)
    studies = Studies(dataset, CurveValues(ln_law, np.zeros(len(days)), days), sample=dataset.has_studies)
    point[0] += np.median(measured - ln_law)
    for _ in range(_REWEIGHINGS):
        point = refined(point, studies.whitener(Priors(), residuals(point)))
    return law_at(point).model_copy(update={"held_percents": catalogue_held_percents()})


def _priors(dataset: Dataset) -> dict[str, _Prior]:
    """What there is to fit, the level first."""
    priors = dict(_PRIORS)
    for addition in ADDITIONS:
        if dataset.holds(addition):
            for part, mean, lowest in zip(
                Reaction.model_fields, _REACTIONS[addition.name], _LEAST_REACTION, strict=True
            ):
                priors[f"{addition.name}.{part}"] = _Prior(mean, _REACTION_DOUBT * mean, lowest)
    if dataset.public and dataset.holds(GGBFS):
        priors["ggbfs.half_days"] = _PUBLIC_SLAG_HALF_DAYS
    if dataset.states_class:
        usual_class = float(np.nanmean(dataset.mixes.column(CEMENT_CLASS)))
        priors |= {"class_exponent": _Prior(0.6, 0.3), "unknown_class": _Prior(usual_class, 5.0, 1.0)}
    if dataset.varies(TEMPERATURE):
        priors |= dict.fromkeys(("warmth", "warmth_squared", "warmth_of_additions"), _Prior(0.0, 0.5, -np.inf))
    return priors


def _law(values: dict[str, float], fixed: Mapping[str, object]) -> Law:
    reactions: dict[str, dict[str, float]] = {}
    for name, value in values.items():
        addition, dot, part = name.partition(".")
        if dot:
            reactions.setdefault(addition, {})[part] = value
    # A table that names no class was made with some class all the same, so stating one must change nothing.
    without_class = {"class_exponent": 0.0, "unknown_class": REFERENCE_CLASS}
    return Law.model_validate({**without_class, **values, **fixed, "reactions": reactions})
