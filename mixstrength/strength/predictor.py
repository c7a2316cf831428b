"""The one vectorised prediction, which serves a mix, a batch, a sweep, the design search and evaluation alike."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, fields
from functools import cached_property
from math import log
from statistics import NormalDist

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import AIR, CEMENT_CLASS, CEMENT_TYPE, HELD, INPUT_NAMED, TEMPERATURE
from mixstrength.concrete.labels import Label
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.specimens import SPECIMEN_FACTOR, Specimen
from mixstrength.concrete.validation import Checker, ColumnBounds
from mixstrength.strength.families import FAMILIES
from mixstrength.strength.modelfile import Parameters
from mixstrength.strength.plant.grouping import Tests
from mixstrength.strength.plant.kernel import Points
from mixstrength.strength.plant.planning import most_telling
from mixstrength.strength.plant.process import Plant, untested_covariance
from mixstrength.strength.ranges import Rules
from mixstrength.strength.scatter import Z_AT_LEVEL, Tails

_LEAST_MPA = 0.01  # the smallest strength that two decimals can show
_ROUNDING = 1e-9
_CHUNK_ROWS, _PLANT_CHUNK_ROWS = 16_384, 512  # keep a large table's intermediate arrays small
# Cold may slow a mix less than the maturity law says, so the upper limit falls by only this share of the median's fall.
_SURE_SHARE_OF_COLD = 0.6
_EVEN_TAILS = Tails()


@dataclass(frozen=True)
class Estimates:
    """Predictions for a table of mixes, on one specimen."""

    ln_median: Floats
    ln_upper: Floats
    ln_law: Floats
    ln_learned: Floats
    mean_variance: Floats  # of the mix's mean strength: the model's uncertainty, without test scatter
    test_variance: Floats
    broken: Bools  # a row for each of the predictor's `rules.rules`
    tails: Tails

    @cached_property
    def strengths_mpa(self) -> Floats:
        """Three rows, rounded as users see them: the median, and the interval's lower and upper ends."""
        ln_lower = self.ln_median - Z_AT_LEVEL * self.tails.lower * np.sqrt(self.mean_variance + self.test_variance)
        shown: Floats = np.maximum(np.exp([self.ln_median, ln_lower, self.ln_upper]).round(2), _LEAST_MPA)
        return shown

    @property
    def parts(self) -> Floats:
        """Three rows, whose product is the median: the law in MPa, the learner's factor and the plant's."""
        ln_plant = self.ln_median - self.ln_law - self.ln_learned
        parts: Floats = np.exp([self.ln_law, self.ln_learned, ln_plant]).round(5)
        return parts

    def take(self, rows: Ints) -> "Estimates":
        columns = {name: value[..., rows] for name, value in vars(self).items() if name in _COLUMNS}
        return Estimates(**columns, tails=self.tails)

    def assured_mean_mpa(self, confidence: float) -> Floats:
        """The mean strength reached with this probability, one half or more. The median stands in for the mean."""
        return np.exp(
            self.ln_median - NormalDist().inv_cdf(confidence) * self.tails.lower * np.sqrt(self.mean_variance)
        )

    def probability_of_mean(self, required_mpa: float, row: int) -> float:
        margin = (self.ln_median[row] - np.log(required_mpa)) / np.sqrt(self.mean_variance[row])
        return NormalDist().cdf(margin / (self.tails.lower if margin > 0 else self.tails.upper))


_COLUMNS = {field.name for field in fields(Estimates)} - {"tails"}


class Predictor:
    """A model's arithmetic: at an unknown plant or, from `at_plant`, at a tested one."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters, self.family = parameters, FAMILIES[parameters.family]
        self.plant: Plant | None = None
        ranges = parameters.ranges
        self.rules = Rules(ranges.trained, ranges.published, parameters.scatter.covered_temperature_c)
        self.check = Checker(list(_limits(parameters)), self.family.addition)

    def at_plant(
        self,
        tested: Mixes,
        strength_mpa: Floats,
        specimen: Specimen = "cylinder",
        ids: Sequence[Label | None] | None = None,
        lines: Sequence[int] | None = None,
    ) -> "Predictor":
        """This predictor, conditioned on a plant's tests. Their `ids` and `lines` tell batches that have no label."""
        curve, priors = self.parameters.curve, self.parameters.plant_priors
        conditioned = copy(self)
        tests = Tests.of(curve, priors, tested, strength_mpa / SPECIMEN_FACTOR[specimen], ids, lines)
        conditioned.plant = Plant(tests, priors)
        sound = tests.weighed & ~conditioned.plant.suspect
        conditioned.rules = self.rules.spanning(tests.mixes if sound.all() else tests.mixes.take(sound))
        return conditioned

    def estimate(self, mixes: Mixes, specimen: Specimen = "cylinder") -> Estimates:
        tails, step = (_EVEN_TAILS, _PLANT_CHUNK_ROWS) if self.plant else (self.parameters.scatter.tails, _CHUNK_ROWS)
        ln_factor = log(SPECIMEN_FACTOR[specimen])
        if len(mixes) <= step:
            return Estimates(*self._estimate(mixes, ln_factor, tails), tails)
        starts = range(0, len(mixes), step)
        chunks = (self._estimate(mixes.take(slice(at, at + step)), ln_factor, tails) for at in starts)
        *numbers, broken = (np.concatenate(part, axis=-1) for part in zip(*chunks, strict=True))
        ln_median, ln_upper, ln_law, ln_learned, mean_variance, test_variance = numbers
        return Estimates(ln_median, ln_upper, ln_law, ln_learned, mean_variance, test_variance, broken, tails)

    @property
    def unused_inputs(self) -> list[str]:
        """Those that change no strength. A plant's tests can give an effect to any input that may vary."""
        unused = self.parameters.unused_inputs
        if not self.plant:
            return unused
        return [name for name, (low, high) in self.parameters.answerable.items() if name in unused and low == high]

    def cement_type_unused(self, mixes: Mixes) -> Bools:
        """The mixes that name a cement and get just what Portland cement would, as Type III does at 28 days."""
        unused: Bools = mixes.column(CEMENT_TYPE) > 0
        if not np.count_nonzero(unused):
            return unused
        if CEMENT_CLASS not in self.unused_inputs:
            unused &= np.isnan(mixes.column(CEMENT_CLASS))  # the class may be part of the name
        if self.plant:
            unused &= mixes.column(HELD) == 0
        if law := self.parameters.curve.law:
            unused &= np.abs(law.read(mixes)[0] - law.read(mixes.replace(cement_type=0))[0]) < _ROUNDING
        return unused

    def covariance(self, mixes: Mixes) -> tuple[Floats, Floats]:
        """Between the means of m mixes, (m, m); and the variance of one result of a new batch of each. In ln."""
        points = Points.of(mixes, self.parameters.curve.read(mixes))
        if self.plant:
            return self.plant.covariance(points, mixes.labels)
        return untested_covariance(points, self.parameters.plant_priors)

    def most_telling(self, candidates: Mixes, count: int) -> tuple[list[int], list[float]]:
        """Which candidates to test, best first; and the doubt about ln strength over all, now and after each."""
        # An error counts in MPa, so doubt about a strong mix weighs more.
        care = np.exp(2 * self.parameters.curve.read(candidates).ln_strength)
        return most_telling(*self.covariance(candidates), care, count)

    def _estimate(
        self, mixes: Mixes, ln_factor: float, tails: Tails
    ) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats, Bools]:
        checkpoint()
        on_curve = self.parameters.curve.read(mixes)
        ln_law = on_curve.ln_law + ln_factor
        ln_median = ln_law + on_curve.ln_learned
        if self.plant:
            shift, mean_variance, test_variance = self.plant.adjust(self.parameters.curve, mixes, on_curve)
            ln_median += shift
            above: Floats | float = 0.0
        else:
            days, unreached = on_curve.equivalent_age_days, self.parameters.curve.ln_unreached(mixes, on_curve)
            mean_variance, test_variance, above = self.parameters.scatter.variances(mixes, days, unreached)
        broken, beyond_data = self.rules.judge(mixes)
        mean_variance += beyond_data
        ln_upper = ln_median + Z_AT_LEVEL * tails.upper * np.sqrt(mean_variance + test_variance + above)

        if (
            np.count_nonzero(broken[-1])
            and (cold := broken[-1] & (mixes.column(TEMPERATURE) < self.rules.covered_c[0])).any()
        ):
            # More doubt must not pass for more strength: cooling a mix never raises its upper limit.
            warm = mixes.take(cold).replace(curing_temperature_c=self.rules.covered_c[0])
            warm_median, warm_upper, *_ = self._estimate(warm, ln_factor, tails)
            change = ln_median[cold] - warm_median
            ln_upper[cold] = warm_upper + np.maximum(change, _SURE_SHARE_OF_COLD * change)
        return ln_median, ln_upper, ln_law, on_curve.ln_learned, mean_variance, test_variance, broken


def _limits(parameters: Parameters) -> Iterator[ColumnBounds]:
    """What the model refuses, in words."""
    remedy = "use the anchored recipe" if parameters.recipe == "published" else "use a shipped anchored model"
    additions = {addition.percent_field: addition for addition in ADDITIONS}
    for column, (low, high) in parameters.answerable.items():
        if addition := additions.get(column):
            message = f"this model never saw {addition.name}, which is %.3g %% of this binder: {remedy}"
            yield ColumnBounds(column, low, high, "material_not_in_model", message, addition.mass_field, column)
        elif column == HELD:
            message = f"this model never saw a blended cement, and this one holds about %g %% of additions: {remedy}"
            yield ColumnBounds(column, low, high, "material_not_in_model", message, CEMENT_TYPE)
        elif column == AIR:
            message = f"this model never saw entrained air, and takes up to {high:g} %%, not %g: {remedy}"
            yield ColumnBounds(column, low, high, "not_in_model", message, column)
        else:
            span = f"{low:g}" if low == high else f"{low:g}–{high:g}"
            message = f"this model was trained at {span} {INPUT_NAMED[column].unit} only, not %g: {remedy}"
            yield ColumnBounds(column, low, high, "not_in_model", message, column)
