"""Whose concrete a request is about: its model, its plant and its specimen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.fields import STANDARD_TEMPERATURE_C
from mixstrength.concrete.labels import NO_LABELS
from mixstrength.concrete.mix_designs import NO_DESIGNS, MixDesigns
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.specimens import SPECIMEN_FACTOR, Specimen
from mixstrength.concrete.validation import Checked, UncheckedMixes
from mixstrength.errors import InvalidInputError
from mixstrength.schemas.history import History
from mixstrength.schemas.records import Records
from mixstrength.schemas.requests import Request
from mixstrength.strength.curve import Curve
from mixstrength.strength.plant.grouping import first_of_each, with_stand_ins
from mixstrength.strength.plant.learning import CREDIBLE_RATIO
from mixstrength.strength.plant.process import Plant
from mixstrength.strength.predictor import Estimates, Predictor

SUSPECT_TEST = "suspect_plant_test"
_CHUNK_ROWS = 1024


@dataclass(frozen=True)
class ConditionedModel:
    """What every operation works with. `predictor` is conditioned on `history`, if there is one."""

    predictor: Predictor
    untested: Predictor
    tag: Mapping[str, Any]  # the `model` part of each answer
    specimen: Specimen = "cylinder"
    history: History | None = None
    explain: bool = False
    mix_designs: MixDesigns = NO_DESIGNS

    @property
    def plant(self) -> Plant | None:
        return self.predictor.plant

    def estimate(self, mixes: Mixes) -> Estimates:
        return self.predictor.estimate(mixes, self.specimen)

    def check(self, unchecked: UncheckedMixes) -> Checked:
        """Sort mixes into those that this model can answer, with any design's weights, and faults."""
        return self.mix_designs.check(unchecked, self.predictor.check)

    def mixes(self, sent: Sequence[Request], path: str) -> Mixes:
        """Mixes of a request, which must all be possible. `path` leads each error's field, with `{}` for the row."""
        return self.check(Records(sent).unchecked()).all_or_raise(path)

    def with_tests(self, history: History, specimen: Specimen | None) -> "ConditionedModel":
        specimen = history.specimen_given(specimen)
        if not len(history):
            return replace(self, specimen=specimen)
        self._vet(history, specimen)
        predictor = self.untested.at_plant(history.mixes, history.strength_mpa, specimen, history.ids, history.lines)
        return replace(self, predictor=predictor, specimen=specimen, history=history)

    def _vet(self, history: History, specimen: Specimen) -> None:
        """Refuse results that this model cannot use."""
        mixes, weighed = with_stand_ins(history.mixes)
        self.untested.check.answerable(mixes).all_or_raise("plant_tests.{}")
        sample = slice(None, None, 1 + len(history) // 1000)
        ratios = history.strength_mpa[sample] / self.untested.estimate(mixes.take(sample), specimen).strengths_mpa[0]
        # Results that are all wrong agree with each other, so none would be suspect. An unknown mix may be very lean.
        too_high, too_low = ratios > CREDIBLE_RATIO, (ratios < 1 / CREDIBLE_RATIO) & weighed[sample]
        if max(too_high.sum(), too_low.sum()) > max(1, len(ratios) / 2):
            message = f"most results are about {np.median(ratios):.2g} times what such mixes give: "
            message += "check that strength_mpa is in MPa, and the ages"
            raise InvalidInputError.at("plant_tests", message, "implausible_results", value=float(np.median(ratios)))

    @cached_property
    def warnings(self) -> list[dict[str, Any]]:
        """Those about the plant's results that go on every answer, in the shape of `MixWarning`."""
        if not self.history or not (lost := self.history.left_out):
            return []
        message = f"{len(lost):,} of this plant's results could not be read, and had no say; the first: {lost[0]}"
        numbers = {"value": float(len(lost)), "min": 0.0, "max": 0.0}
        return [{"code": "plant_results_left_out", "field": "plant", **numbers, "message": message}]

    @cached_property
    def suspects(self) -> Ints:
        """The positions of the results that lie far from what the others give."""
        return np.flatnonzero(self.plant.suspect if self.plant else [])

    @cached_property
    def low_suspects(self) -> Ints:
        """Those that may be real failures."""
        return self.suspects[self.plant.miss[self.suspects] < 0] if self.plant else self.suspects

    @cached_property
    def tested(self) -> Mixes | None:
        """A mix of each design that has weights and a result that is not suspect."""
        if not self.history or not self.plant or not (sound := self.history.weighed & ~self.plant.suspect).any():
            return None
        first = np.flatnonzero(sound)[first_of_each(self.plant.design[sound])]
        return self.history.mixes.labelled(NO_LABELS).take(first)

    def tests_of(self, mix: Mixes) -> Ints:
        """The positions of the tests of one mix's design, at every age, suspects included."""
        return self.plant.tests_of(self._curve, mix) if self.plant else np.empty(0, np.intp)

    def forecast(
        self, tests: Ints, age_days: Floats | float, curing_c: Floats | float = STANDARD_TEMPERATURE_C
    ) -> tuple[Floats, Floats]:
        """The ln median and the variance of one more result from the batch of each of these tests."""
        assert self.plant
        (ln_median, variance), (_, ages, curings) = (
            np.empty((2, len(tests))),
            np.broadcast_arrays(tests, age_days, curing_c),
        )
        for some in _chunks(len(tests)):
            ln_median[some], variance[some] = self.plant.forecast(self._curve, tests[some], ages[some], curings[some])
        return ln_median + np.log(SPECIMEN_FACTOR[self.specimen]), variance

    def suspect_of(self, mixes: Mixes) -> Ints:
        """For each mix, the position of the suspect test that bears on its answer, or −1."""
        bearing = np.full(len(mixes), -1)
        if self.plant and self.plant.may_warn(mixes.labels):
            for some in _chunks(len(mixes)):
                bearing[some] = self.plant.suspect_of(self._curve, mixes.take(some))
        return bearing

    def suspect_warning(self, test: int) -> dict[str, Any]:
        """In the shape of `MixWarning`. Outside `min` and `max`, a result is suspect."""
        assert self.history
        assert self.plant
        result_mpa, margin = float(self.history.strength_mpa[test]), self.plant.suspect_sds * self.plant.miss_sd[test]
        least, expected, most = (result_mpa * np.exp(np.array([-margin, 0, margin]) - self.plant.miss[test])).tolist()
        names = self.history.names_of(test) | self.history.mixes.labels.of_row(test)
        named = f" ({', '.join(f'{name} {value}' for name, value in names.items())})" if names else ""
        return {
            "code": SUSPECT_TEST,
            "field": f"plant_tests.{test}.strength_mpa",
            "value": result_mpa,
            "min": round(least, 2),
            "max": round(most, 2),
            "message": f"the plant test of {result_mpa:g} MPa{named} is far from the {expected:.1f} MPa that the other "
            "tests give, so check it: it says little about other batches",
        }

    @property
    def _curve(self) -> Curve:
        return self.predictor.parameters.curve


def _chunks(count: int) -> Iterator[slice]:
    """So that a long table's intermediate arrays stay small."""
    for start in range(0, count, _CHUNK_ROWS):
        checkpoint()
        yield slice(start, start + _CHUNK_ROWS)
