"""The one vectorised prediction, which serves a mix, a batch, a sweep, the design search and evaluation alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.families import FAMILIES, Specimen
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.physics import SPECIMEN_FACTOR
from mixstrength.concrete.validation import Checked, check_mixes, given_table
from mixstrength.errors import InvalidInputError
from mixstrength.strength import plant
from mixstrength.strength.modelfile import Parameters
from mixstrength.strength.ranges import Rules
from mixstrength.strength.scatter import Z_AT_LEVEL, Plant, Tails

# Assumed: no held-out result says how wrong a model is outside all of its data.
_SD_PER_RANGE_WIDTH = 0.3
_LEAST_MPA = 0.01  # the smallest strength that two decimals can show
_CHUNK_ROWS = 4096  # keeps a large table's intermediate arrays small


@dataclass(frozen=True)
class Context:
    """Whose concrete is being predicted, and on what specimen."""

    plant: Plant
    specimen: Specimen
    suspect_warning: dict[str, Any] | None = None
    tested: Mixes | None = None  # the mixes of the plant's trusted tests


@dataclass(frozen=True)
class Estimates:
    """Predictions for a table of mixes. Strengths are on the context's specimen."""

    ln_median: Floats
    mean_variance: Floats  # of the mix's mean strength: the model's uncertainty, without test scatter
    test_variance: Floats
    broken: Bools  # a row for each of the predictor's `rules.rules`
    tails: Tails

    @cached_property
    def strengths_mpa(self) -> Floats:
        """Three rows, rounded as users see them: the median, and the interval's lower and upper ends."""
        steps = np.array([[0], [-Z_AT_LEVEL * self.tails.lower], [Z_AT_LEVEL * self.tails.upper]])
        strengths = np.exp(self.ln_median + steps * np.sqrt(self.mean_variance + self.test_variance))
        shown: Floats = np.maximum(strengths.round(2), _LEAST_MPA)
        return shown

    def assured_mean_mpa(self, confidence: float) -> Floats:
        """The mean strength reached with this probability, one half or more. The median stands in for the mean."""
        return np.exp(
            self.ln_median - NormalDist().inv_cdf(confidence) * self.tails.lower * np.sqrt(self.mean_variance)
        )

    def probability_of_mean(self, required_mpa: float, row: int) -> float:
        margin = (self.ln_median[row] - np.log(required_mpa)) / np.sqrt(self.mean_variance[row])
        return NormalDist().cdf(margin / (self.tails.lower if margin > 0 else self.tails.upper))


class Predictor:
    """`tag` is the `model` part of each answer."""

    def __init__(self, parameters: Parameters, tag: Mapping[str, Any]) -> None:
        self.parameters = parameters
        self.tag = dict(tag)
        self.family = FAMILIES[parameters.family]
        self.rules = Rules(self.family, parameters.ranges.effective, parameters.scatter.covered_temperature_c)
        self._curve, self._scatter = parameters.curve, parameters.scatter

    def check(self, given: Floats) -> Checked:
        """Sort a table's rows into possible and refused: see `check_mixes`."""
        return check_mixes(self.family, given, self.parameters.fixed_inputs)

    def mixes(self, records: Sequence[Mapping[str, Any]], path: str) -> Mixes:
        """Parsed mixes that must all be possible. `path` leads each error's field, with `{}` for the row."""
        checked = self.check(given_table(self.family, records))
        if checked.errors:
            raise InvalidInputError(
                error.within(path.format(row)) for row, errors in sorted(checked.errors.items()) for error in errors
            )
        return checked.mixes

    def update(self, tested: Mixes, strength_mpa: Floats, specimen: Specimen) -> plant.Update:
        """What a plant's tests say about it."""
        return plant.update(self._curve, self._scatter, tested, strength_mpa / SPECIMEN_FACTOR[specimen])

    def unknown_plant(self, specimen: Specimen = "cylinder") -> Context:
        return Context(self._scatter.unknown_plant, specimen)

    def estimate(self, mixes: Mixes, context: Context) -> Estimates:
        if len(mixes) <= _CHUNK_ROWS:
            return Estimates(*self._estimate(mixes, context), context.plant.tails)
        chunks = [mixes.take(slice(start, start + _CHUNK_ROWS)) for start in range(0, len(mixes), _CHUNK_ROWS)]
        parts = zip(*(self._estimate(chunk, context) for chunk in chunks), strict=True)
        ln_median, mean_variance, test_variance, broken = (np.concatenate(part, axis=-1) for part in parts)
        return Estimates(ln_median, mean_variance, test_variance, broken, context.plant.tails)

    def _estimate(self, mixes: Mixes, context: Context) -> tuple[Floats, Floats, Floats, Bools]:
        known, drivers = context.plant, self._curve.drivers(mixes)
        basis = self._scatter.basis(drivers)
        ln_median = self._curve.ln_strength(mixes, drivers)
        ln_median += known.effects @ basis if known.tested else self._curve.guessed_level(mixes, drivers)
        ln_median += np.log(SPECIMEN_FACTOR[context.specimen])

        excess = self.rules.excess(mixes)
        extrapolation_sd = _SD_PER_RANGE_WIDTH * np.minimum(excess.sum(axis=0), 2)
        mean_variance = self._scatter.mean_variance(known, basis) + extrapolation_sd**2
        return ln_median, mean_variance, self._scatter.test_variance(drivers) * known.own_scale**2, excess > 0
