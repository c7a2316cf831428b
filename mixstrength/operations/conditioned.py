"""Whose concrete a request is about: its model, its plant and its specimen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.fields import TEMPERATURE
from mixstrength.concrete.mix_designs import NO_DESIGNS, MixDesigns
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.specimens import Specimen
from mixstrength.concrete.validation import Checked, UncheckedMixes
from mixstrength.errors import InvalidInputError
from mixstrength.schemas.history import History
from mixstrength.schemas.records import Records
from mixstrength.schemas.requests import Request
from mixstrength.strength.plant.kernel import coordinates, distances
from mixstrength.strength.plant.strays import CREDIBLE_RATIO, SUSPECT_Z
from mixstrength.strength.predictor import Estimates, Predictor

_SAME_MIX_LENGTHS = 0.5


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
        predictor = self.untested.at_plant(history.mixes, history.strength_mpa, specimen, history.day_numbers)
        return replace(self, predictor=predictor, specimen=specimen, history=history)

    def _vet(self, history: History, specimen: Specimen) -> None:
        """Refuse results that this model cannot use."""
        self.untested.check.answerable(history.mixes).all_or_raise("plant_tests.{}")
        sample = slice(None, None, 1 + len(history) // 1000)
        expected = self.untested.estimate(history.mixes.take(sample), specimen)
        ratios = history.strength_mpa[sample] / expected.strengths_mpa[0]
        # Results that are all wrong agree with each other, so no rule for strays would catch them.
        if max((ratios > CREDIBLE_RATIO).sum(), (ratios < 1 / CREDIBLE_RATIO).sum()) > max(1, len(ratios) / 2):
            message = f"most results are about {np.median(ratios):.2g} times what such mixes give: "
            message += "check that strength_mpa is in MPa, and the ages"
            raise InvalidInputError.at("plant_tests", message, "implausible_results", value=float(np.median(ratios)))

    @cached_property
    def warnings(self) -> list[dict[str, Any]]:
        """Those about the plant's results. They go on every answer, in the shape of `MixWarning`."""
        found = [self.suspect_warning] if self.suspect_warning else []
        if self.history and (lost := self.history.left_out):
            message = f"{len(lost):,} of this plant's results could not be read, and had no say; the first: {lost[0]}"
            numbers = {"value": float(len(lost)), "min": 0.0, "max": 0.0}
            found.append({"code": "plant_results_left_out", "field": "plant", **numbers, "message": message})
        return found

    @cached_property
    def suspects(self) -> Ints:
        """The positions of the tests that were set aside."""
        return np.flatnonzero(self.predictor.plant.suspect if self.predictor.plant else [])

    @cached_property
    def tested(self) -> Mixes | None:
        """Each distinct mix among the trusted tests, once."""
        if not self.history or not self.predictor.plant or self.predictor.plant.suspect.all():
            return None
        trusted = self.history.mixes.take(~self.predictor.plant.suspect)
        return trusted.take(np.unique(trusted.mix_ids(), return_index=True)[1])

    def lowest_suspect_mpa(self, mixes: Mixes) -> Floats:
        """For each mix, its lowest result that was set aside for being low, or NaN. It may be a real failure."""
        if not self.history or not len(self.suspects):
            return np.full(len(mixes), np.nan)
        tested, results_mpa = self.history.mixes.take(self.suspects), self.history.strength_mpa[self.suspects]
        low = results_mpa < self._of_suspects.strengths_mpa[0]
        scale = self.predictor.parameters.plant_priors.per_own_length
        places = (coordinates(each.replace(**{TEMPERATURE: 0})) * scale for each in (mixes, tested.take(low)))
        same = distances(*places) < _SAME_MIX_LENGTHS
        lowest: Floats = np.fmin.reduce(np.where(same, results_mpa[low], np.nan), axis=1, initial=np.nan)
        return lowest

    @cached_property
    def suspect_warning(self) -> dict[str, Any] | None:
        if not self.history or not len(self.suspects):
            return None
        first, expected = int(self.suspects[0]), self._of_suspects
        margin = SUSPECT_Z * np.sqrt(expected.mean_variance[0] + expected.test_variance[0])
        names = ", ".join(f"{name} {value}" for name, value in self.history.names_of(first).items())
        others = f", as are {len(self.suspects) - 1} more" if len(self.suspects) > 1 else ""
        result_mpa = float(self.history.strength_mpa[first])
        return {
            "code": "suspect_plant_test",
            "field": f"plant_tests.{first}.strength_mpa",
            "value": result_mpa,
            "min": round(float(np.exp(expected.ln_median[0] - margin)), 2),
            "max": round(float(np.exp(expected.ln_median[0] + margin)), 2),
            "message": f"the plant test of {result_mpa:g} MPa{f' ({names})' if names else ''} is far from what the "
            f"model and the other tests give{others}; such results are set aside, so check them",
        }

    @cached_property
    def _of_suspects(self) -> Estimates:
        assert self.history
        return self.estimate(self.history.mixes.take(self.suspects))
