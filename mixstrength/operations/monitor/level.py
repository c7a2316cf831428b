"""The plant's level over time, and its CUSUM. All codes count, each against its own usual strength."""

import numpy as np

from mixstrength.concrete.arrays import Floats, sums_by
from mixstrength.concrete.codes import conformity
from mixstrength.schemas.monitor import CusumSeries, LevelSeries
from mixstrength.strength.plant.process import Plant

_WEEK_DAYS = 5
_LEAST_DEVIATION = 0.005  # in ln strength: results that all agree must not signal on their rounding


def level_and_cusum(plant: Plant) -> tuple[LevelSeries, CusumSeries]:
    """With a point for each day of casting. They are empty for fewer than two days."""
    days, running_sum = plant.cusum
    cast_on, level_percent, falling, rising = [], [], [], []
    if len(days) > 1:
        cast_on, level = days.astype("datetime64[D]").astype(str).tolist(), np.exp(plant.level(days))
        level_percent = (100 * (level / level.mean() - 1)).round(2).tolist()
        falling, rising = _sums(days, np.diff(running_sum, prepend=0), plant).round(2).tolist()
    return (
        LevelSeries(cast_on=cast_on, level_percent=level_percent),
        CusumSeries(cast_on=cast_on, falling=falling, rising=rising, decision_interval=conformity.DECISION_INTERVAL),
    )


def _sums(days: Floats, daily: Floats, plant: Plant) -> Floats:
    """The target is the mean between two steps."""
    stretch = np.searchsorted([shift.day for shift in plant.shifts], days, side="right")
    targets = sums_by(stretch, daily)[stretch] / np.bincount(stretch)[stretch]
    # The days of a week share their materials, so their sum scatters more than that of unrelated days.
    weekly = conformity.running_means(daily - targets, span := min(_WEEK_DAYS, len(days)))
    deviation = max((daily - targets).std(ddof=1), np.sqrt(span * np.mean(weekly**2)), _LEAST_DEVIATION)
    return conformity.cusum(daily / deviation, targets / deviation)
