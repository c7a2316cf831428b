"""Gather a plant's results into few observations, so that the work follows its mixes and not its results."""

from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints, sums_by
from mixstrength.concrete.fields import TEMPERATURE
from mixstrength.concrete.mixes import Mixes, distinct
from mixstrength.errors import InvalidInputError
from mixstrength.schemas.limits import MAX_PLANT_CONDITIONS, MAX_PLANT_MIXES
from mixstrength.strength.curve import Reading
from mixstrength.strength.plant.kernel import KNOTS_DAYS, Points, Priors

WHOLE_BLOCK = 400  # observations that are solved as one
_SAME_CURING_C, _SAME_LN_AGE = 3.0, 0.1
_AGREEING_SDS = 3.5  # a wider gap parts the results of one mix at one age


@dataclass(frozen=True)
class Results:
    """A plant's results against the curve. A site is a mix at one curing temperature, and a cell a site at one age."""

    points: Points  # of the cells
    site_of_cell: Ints
    cell: Ints
    residual: Floats
    weight: Floats  # 1 for the latest

    @classmethod
    def of(cls, mixes: Mixes, reading: Reading, strength_mpa: Floats, weight: Floats) -> "Results":
        site = distinct(np.array([mixes.mix_ids(), (mixes.column(TEMPERATURE) / _SAME_CURING_C).round()]))
        _within_limit(int(site.max()) + 1, MAX_PLANT_MIXES, "distinct mixes")
        ln_age = np.log(reading.equivalent_age_days.clip(KNOTS_DAYS[0], KNOTS_DAYS[-1]))
        cell = distinct(np.array([site, (ln_age / _SAME_LN_AGE).round()]))
        first = first_of_each(cell)
        points = Points.of(mixes.take(first), reading.take(first))
        return cls(points, site[first], cell, np.log(strength_mpa) - reading.ln_strength, weight)


@dataclass(frozen=True)
class Observations:
    """Each is the mean of those results of a cell that agree with each other. They are in the order of their sites."""

    of_result: Ints
    cell: Ints
    site: Ints
    points: Points
    count: Ints
    weight: Floats
    residual: Floats
    batch_scale: float  # of the variance between batches, as the repeats suggest it before anything is set aside

    @classmethod
    def of(cls, results: Results, priors: Priors) -> "Observations":
        order = np.lexsort((results.residual, results.cell))
        cell, residual = results.cell[order], results.residual[order]
        sd = np.sqrt(priors.batch_sd**2 + priors.test_variance(results.points))[cell]
        repeats = np.bincount(cell)
        middle = np.cumsum(repeats) - (repeats + 1) / 2
        medians = (residual[np.floor(middle).astype(int)] + residual[np.ceil(middle).astype(int)]) / 2
        off, has_middle = (residual - medians[cell]) / sd, repeats[cell] >= 3
        deviations = np.abs(off[has_middle])
        spread = max(1.0, 1.5 * float(np.median(deviations))) if len(deviations) >= 8 else 1.0

        starts = np.ones(len(order), bool)
        # Many repeats leave no wide gap, since their own tail reaches toward a stray. It lies beyond what chance gives.
        beyond_chance = has_middle & (np.abs(off) > spread * max(_AGREEING_SDS, 0.5 + np.sqrt(2 * np.log(len(off)))))
        starts[1:] = (cell[1:] != cell[:-1]) | (np.diff(residual) > _AGREEING_SDS * spread * sd[1:])
        starts[1:] |= beyond_chance[1:] != beyond_chance[:-1]
        of_result = np.empty(len(order), np.intp)
        of_result[order] = np.cumsum(starts) - 1
        cell = cell[starts]
        site = results.site_of_cell[cell]
        _within_limit(len(cell), MAX_PLANT_CONDITIONS, "combinations of mix, age and curing")
        _within_limit(int(np.bincount(site).max()), WHOLE_BLOCK, "ages and clusters of results for one mix")
        weight = sums_by(of_result, results.weight)
        mean = sums_by(of_result, results.weight * results.residual) / weight
        return cls(of_result, cell, site, results.points.take(cell), np.bincount(of_result), weight, mean, spread**2)

    def __len__(self) -> int:
        return len(self.cell)

    def scatter_within(self, results: Results, trusted: Bools) -> tuple[Floats, Floats]:
        """Each observation's weighted sum of squares about its mean, and their degrees of freedom."""
        squares = results.weight * (results.residual - self.residual[self.of_result]) ** 2
        freedom = self.weight - sums_by(self.of_result, results.weight**2) / self.weight
        return sums_by(self.of_result, squares) * trusted, freedom * trusted


def first_of_each(ids: Ints) -> Ints:
    """Where each of the numbers 0, 1, 2… first stands."""
    first = np.empty(ids.max(initial=-1) + 1, np.intp)
    first[ids[::-1]] = np.arange(len(ids))[::-1]
    return first


def _within_limit(count: int, most: int, what: str) -> None:
    if count > most:
        message = f"hold {count:,} {what}, and the limit is {most:,}: send the latest, with each mix's design weights"
        raise InvalidInputError.at("plant_tests", message, "too_many", value=count, max=most)
