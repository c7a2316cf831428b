"""Which standard deviation a required mean rests on."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.codes import en206
from mixstrength.concrete.codes.conformity import en206_deviation_mpa
from mixstrength.concrete.fields import AGE, TEMPERATURE
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.schemas.designs import DeviationSource
from mixstrength.strength.plant.process import Plant

_TELLING_COUNT = 15  # fewer results give no deviation in either code
_POOLED_COUNT = 30  # the plant's scatter comes from all of its mixes, so it earns no allowance for a short record
_MOST_SCATTER = 0.3
_SAME_AGE, _SAME_CURING_C = 0.08, 7.0  # two days in 28, and the span of standard curing


@dataclass(frozen=True)
class Margin:
    """A required mean and the deviation behind it, both on the request's specimen. `basis` says where that is from."""

    source: DeviationSource
    basis: str
    mean_mpa: float
    deviation_mpa: float | None = None
    count: int | None = None


@dataclass(frozen=True)
class Record:
    """A mix's results at its specified age, a batch each and oldest first; and the plant's relative deviation."""

    results_mpa: Floats = field(default_factory=lambda: np.empty(0))
    scatter: float = 0.0
    outdated: int = 0  # how many of them came before the plant's latest step in level

    @classmethod
    def at(cls, plant: Plant, results_mpa: Floats, days: Floats) -> "Record":
        outdated = np.count_nonzero(days < plant.shifts[-1].day) if plant.shifts else 0
        return cls(results_mpa, plant.scatter, int(outdated))

    @classmethod
    def of(cls, model: ConditionedModel, mix: Mixes) -> "Record":
        """A batch's result is its specimens' mean. Suspect ones count, as they do in conformity."""
        if not model.history or not model.plant:
            return cls()
        tests = model.tests_of(mix)
        age_days, curing_c = (model.history.mixes.column(name)[tests] for name in (AGE, TEMPERATURE))
        same_age = np.abs(age_days / mix.column(AGE) - 1) <= _SAME_AGE
        tests = tests[same_age & (np.abs(curing_c - mix.column(TEMPERATURE)) <= _SAME_CURING_C)]
        _, first, batch = np.unique(model.plant.batch[tests], return_index=True, return_inverse=True)
        results_mpa = np.bincount(batch, model.history.strength_mpa[tests]) / np.bincount(batch)
        return cls.at(model.plant, results_mpa, model.plant.day[tests[first]])

    def margin(self, least_count: int, with_record: Callable[[float, int], float], without_mpa: float) -> Margin:
        """By a code that takes a record of `least_count` results. `with_record` takes their deviation and count."""
        # A step in level is not scatter, so the results since then stand alone once there are enough of them.
        since_step = self.results_mpa[self.outdated :]
        own_mpa, count = _deviation_and_count(since_step if len(since_step) >= least_count else self.results_mpa)
        if count >= least_count:
            return Margin(
                "mix_record", f"from {count} results of this mix", with_record(own_mpa, count), own_mpa, count
            )
        # The deviation grows with the mean that it requires, so the two are found together.
        mean_mpa, deviation_mpa = without_mpa, 0.0
        for _ in range(30):
            deviation_mpa = round(max(min(self.scatter, _MOST_SCATTER) * mean_mpa, own_mpa), 2)
            mean_mpa = with_record(deviation_mpa, _POOLED_COUNT)
        too_few = f"this mix has {count} of the {least_count} results that a record needs"
        if mean_mpa > without_mpa:
            return Margin("plant_scatter", f"from the plant's scatter, as {too_few}", mean_mpa, deviation_mpa)
        return Margin("none", f"no deviation, as {too_few}" if count else "no test record", without_mpa)


def _deviation_and_count(results_mpa: Floats) -> tuple[float, int]:
    """Of all the results, unless EN 206's test shows that the latest scatter more."""
    if (count := len(results_mpa)) < _TELLING_COUNT:
        return 0.0, count
    whole_mpa = float(results_mpa.std(ddof=1))
    if (latest_mpa := en206_deviation_mpa(results_mpa, whole_mpa)) > whole_mpa:
        return round(latest_mpa, 2), min(count, en206.LEAST_RECORD_TESTS)
    return round(whole_mpa, 2), count
