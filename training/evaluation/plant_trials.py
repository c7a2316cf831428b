"""Let each held-out study play a plant: some of its mixes are tested, and the others are predicted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.fields import AGE, STANDARD_AGE_DAYS
from mixstrength.strength.predictor import Predictor

from ..data import Dataset
from .plant_baselines import BASELINES

COUNTS = (0, 3, 5, 10, 20)
PLANNED = 5
FEWEST_LEFT = 3  # mixes that a study must have beyond those tested
OURS = "mixstrength"
_DRAWS = 6


@dataclass(frozen=True)
class Trial:
    """Predictions for the data set's `rows`: for each method, a median or the median and its interval.

    A row's `rank` is its mix's place in the order of testing, so rows of one rank and up are the same at every count.
    """

    kind: str
    count: int
    mixes_in_study: int
    rows: Ints
    rank: Ints
    predicted_mpa: Mapping[str, Floats]


def play(dataset: Dataset, predictor: Predictor, held: Ints, seed: int, *, baselines: bool = True) -> list[Trial]:
    """Every trial of the studies among `held`, which `predictor` never saw. A pooled table is no plant."""
    held = held[~(dataset.pooled | dataset.ratio_only)[held]]
    trials = []
    for number in np.unique(dataset.study[held]).tolist():
        study = _Study(dataset, predictor, held[dataset.study[held] == number])
        rng = np.random.default_rng([seed, number])  # so that every model meets the same draws
        for _ in range(_DRAWS):
            rank = rng.permutation(study.mix_count)[study.mix]
            trials += [*study.at_random(rank, baselines), *study.planned(rank), *study.from_seven_days(rank)]
    return trials


class _Study:
    def __init__(self, dataset: Dataset, predictor: Predictor, rows: Ints) -> None:
        self._data, self._predictor, self._rows = dataset.take(rows), predictor, rows
        _, first, self.mix = np.unique(dataset.mix_id[rows], return_index=True, return_inverse=True)
        self.mix_count = len(first)
        self._plan = None
        if self.mix_count >= 2 * PLANNED + FEWEST_LEFT:
            candidates = self._data.mixes.take(first).replace(age_days=STANDARD_AGE_DAYS)
            self._plan = np.isin(self.mix, predictor.most_telling(candidates, PLANNED)[0])

    def at_random(self, rank: Ints, baselines: bool) -> Iterator[Trial]:
        """A tested mix gives all of its results, at every age."""
        for count in COUNTS:
            if self.mix_count >= max(count, PLANNED) + FEWEST_LEFT:
                tested, scored = np.flatnonzero(rank < count), np.flatnonzero(rank >= count)
                predicted = {OURS: self._predict(tested, scored)}
                tests, mixes = self._data.take(tested), self._data.mixes.take(scored)
                for name, baseline in BASELINES.items() if count and baselines else ():
                    predicted[name] = baseline(self._predictor, tests, mixes)[None]
                yield self._trial("random", count, scored, rank, predicted)

    def planned(self, rank: Ints) -> Iterator[Trial]:
        """Both choices are scored on the mixes that neither tested."""
        if self._plan is not None:
            choices = {"planned": self._plan, "random": rank < PLANNED}
            scored = np.flatnonzero(~(choices["planned"] | choices["random"]))
            predicted = {name: self._predict(np.flatnonzero(tested), scored) for name, tested in choices.items()}
            yield self._trial("plan", PLANNED, scored, rank, predicted)

    def from_seven_days(self, rank: Ints) -> Iterator[Trial]:
        """One mix is predicted at 28 days from five others, without and with its own 7-day result."""
        age_days = self._data.mixes.column(AGE)
        early, scored = (np.flatnonzero((rank == PLANNED) & (age_days == days)) for days in (7, STANDARD_AGE_DAYS))
        if len(early) and len(scored):
            others = np.flatnonzero(rank < PLANNED)
            choices = {"without": others, "with": np.append(others, early)}
            predicted = {name: self._predict(tested, scored) for name, tested in choices.items()}
            yield self._trial("seven days", PLANNED, scored, rank, predicted)

    def _predict(self, tested: Ints, scored: Ints) -> Floats:
        mixes, predictor = self._data.mixes, self._predictor
        if len(tested):
            predictor = predictor.at_plant(mixes.take(tested), self._data.strength_mpa[tested])
        return predictor.estimate(mixes.take(scored)).strengths_mpa

    def _trial(self, kind: str, count: int, scored: Ints, rank: Ints, predicted: Mapping[str, Floats]) -> Trial:
        return Trial(kind, count, self.mix_count, self._rows[scored], rank[scored], predicted)
