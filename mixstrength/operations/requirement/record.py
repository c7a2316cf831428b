"""Which standard deviation a required mean rests on."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.schemas.designs import DeviationSource

_TELLING_COUNT = 15  # fewer results give no deviation in either code
_POOLED_COUNT = 30  # the plant's scatter comes from all of its mixes, so it earns no allowance for a short record
_MOST_SCATTER = 0.3


@dataclass(frozen=True)
class Margin:
    """A required mean and the deviation behind it, both on the request's specimen."""

    source: DeviationSource
    mean_mpa: float
    deviation_mpa: float | None = None
    count: int | None = None

    @property
    def origin(self) -> str:
        """The words that follow the deviation in a derivation."""
        return {
            "stated": f", as stated{f' for {self.count} tests' if self.count else ''}",
            "mix_record": f", from {self.count} results of this mix",
            "plant_scatter": ", from the plant's scatter, since this mix has too few results for a record",
        }[self.source]


@dataclass(frozen=True)
class Record:
    """A mix's results at its specified age, one for each batch; and the plant's deviation, as a share of the mean."""

    results_mpa: Floats = field(default_factory=lambda: np.empty(0))
    scatter: float = 0.0

    def margin(self, least_count: int, with_record: Callable[[float, int], float], without_mpa: float) -> Margin:
        """By a code that takes a record of `least_count` results. `with_record` takes their deviation and count."""
        count = len(self.results_mpa)
        own_mpa = round(float(self.results_mpa.std(ddof=1)), 2) if count >= _TELLING_COUNT else 0.0
        if count >= least_count:
            return Margin("mix_record", with_record(own_mpa, count), own_mpa, count)
        # The deviation grows with the mean that it requires, so the two are found together.
        mean_mpa, deviation_mpa = without_mpa, 0.0
        for _ in range(30):
            deviation_mpa = round(max(min(self.scatter, _MOST_SCATTER) * mean_mpa, own_mpa), 2)
            mean_mpa = with_record(deviation_mpa, _POOLED_COUNT)
        return (
            Margin("plant_scatter", mean_mpa, deviation_mpa) if mean_mpa > without_mpa else Margin("none", without_mpa)
        )


NO_RECORD = Record()
