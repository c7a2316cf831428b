"""The plant's level in time. Between results that were cast d days apart, the covariance is

    (drift + early drift · e e′) · exp(−d / 180)  +  week · exp(−d / 5)  +  a step's variance, if both came before it

where e is `GAIN_SHAPE` at a result's age. No result has a weight: an old one counts for less as the level has drifted.
"""

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.strength.plant.grouping import groups, means
from mixstrength.strength.plant.kernel import GAIN_SHAPE, Priors
from mixstrength.strength.plant.posterior import Relation, Variances

# Periods lengthen toward the past: 1.5 days at the latest date, and 20 a year before. Five years have 83.
_PERIODS_PER_E_FOLD, _MONTH_DAYS = 20, 30.0


class Timeline:
    """Its entries in z are the level in each period, and then the early gain in each. A step begins a period."""

    def __init__(self, day: Floats, step_days: Floats, priors: Priors) -> None:
        """`day` is each test's. One that has no date, here as in a prediction, is taken to be at the latest."""
        self._priors, self.step_days = priors, step_days
        self.latest = float(np.nan_to_num(np.fmax.reduce(day)))
        day = np.where(day == day, day, self.latest)
        ago = np.floor(_PERIODS_PER_E_FOLD * np.log1p((self.latest - day) / _MONTH_DAYS))
        self.period_of_test = groups(ago, step_days.searchsorted(day, "right"))
        self.days = means(self.period_of_test, day)
        drift, week, before = self._correlations(self.days)
        level, gain = np.diag([1.0, 0]), np.diag([0, 1.0])
        parts = {"drift": (level, drift), "early_drift": (gain, drift), "week": (level, week)}
        self.parts = {kind: np.kron(*factors).astype(float) for kind, factors in parts.items()}
        self.before_steps = np.vstack([before, 0 * before])  # (entries, steps)

    def prior(self, variances: Variances) -> Floats:
        prior: Floats = (self.before_steps * variances["step"]) @ self.before_steps.T
        return sum((variances[name] * part for name, part in self.parts.items()), prior)

    def relate(self, day: Floats, variances: Variances, weights: Floats, *, with_week: bool) -> Relation:
        """For mixes cast on these days, as if e were 1, and with the early drift left out of their variance."""
        drift, week, before = self._correlations(np.where(day == day, day, self.latest))
        of_week, stepped = variances["week"] * (day == day) * with_week, before * variances["step"]
        level = variances["drift"] * drift + of_week[:, None] * week + stepped @ self.before_steps[: len(self.days)].T
        early, (of_level, of_gain) = variances["early_drift"] * drift, weights.reshape(2, -1)
        added = (level @ of_level)[:, None] + (early @ of_gain)[:, None] * GAIN_SHAPE
        return Relation(added, np.hstack([level, early]), variances["drift"] + of_week + stepped.sum(axis=1))

    def _correlations(self, day: Floats) -> tuple[Floats, Floats, Bools]:
        """Of the drift and of the week with each period, and whether each day is before each step."""
        apart = -np.abs(day[:, None] - self.days)
        drift, week = np.exp(apart / self._priors.drift_days), np.exp(apart / self._priors.week_days)
        return drift, week, day[:, None] < self.step_days
