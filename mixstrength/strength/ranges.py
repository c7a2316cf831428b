"""Warn about unusual mixes, and say how far outside the data they lie."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import HELD, TEMPERATURE, TOTALS, VOLUME, YIELD_TOLERANCE_M3
from mixstrength.concrete.mixes import ROW, Mixes
from mixstrength.schemas.results import Range

OUT_OF_RANGE, IMPLAUSIBLE_YIELD, BY_MATURITY_LAW = "out_of_range", "implausible_yield", "temperature_from_maturity_law"
_MESSAGES = {
    "data": "{field} is outside {min:g}–{max:g}, the range of this model's data, so this is an extrapolation",
    "paper": "{field} is outside {min:g}–{max:g}, the range of the paper's database",
    IMPLAUSIBLE_YIELD: "the weights miss 1 m³ by over 10 %: check that they are kg for 1 m³ of concrete",
    BY_MATURITY_LAW: (
        "the data cover only {min:g}–{max:g} °C, so the effect of curing temperature comes from a maturity law"
    ),
}
_ROUNDING = 2e-5  # a mix restated in its other form must not miss the end of its own range
# Assumed: no held-out result says how wrong a model is outside all of its data.
_SD_PER_RANGE_WIDTH, _MOST_WIDTHS = 0.3, 2.0


@dataclass(frozen=True)
class Rule:
    code: str
    field: str
    min: float
    max: float
    source: Literal["paper", "data"] | None = None

    @property
    def message(self) -> str:
        return _MESSAGES[self.source or self.code].format(**vars(self))

    @property
    def warning(self) -> dict[str, Any]:
        """In the shape of `MixWarning`, but without a `value`."""
        shape = {"code": self.code, "field": self.field, "value": None, "min": self.min, "max": self.max}
        return shape | {"message": self.message} | ({"source": self.source} if self.source else {})

    @property
    def casts_doubt(self) -> bool:
        """Whether a mix that breaks it is held back from a `likely` verdict and from designs."""
        return self.source == "data" or self.code == IMPLAUSIBLE_YIELD


class Rules:
    """Every warning that one model can give about a mix. The data's ranges come first, then the paper's."""

    def __init__(self, data: Mapping[str, Range], paper: Mapping[str, Range], covered_c: tuple[float, float]) -> None:
        self.data, self._paper, self.covered_c = data, paper, covered_c
        self.rules = [
            *(Rule(OUT_OF_RANGE, field, span.min, span.max, "data") for field, span in data.items()),
            *(Rule(OUT_OF_RANGE, field, span.min, span.max, "paper") for field, span in paper.items()),
            Rule(IMPLAUSIBLE_YIELD, VOLUME, 1 - YIELD_TOLERANCE_M3, 1 + YIELD_TOLERANCE_M3),
            Rule(BY_MATURITY_LAW, TEMPERATURE, *covered_c),
        ]
        self._columns = np.array([ROW[rule.field] for rule in self.rules])
        self._lowest = np.array([[rule.min * (1 - _ROUNDING) - _ROUNDING] for rule in self.rules])
        self._highest = np.array([[rule.max * (1 + _ROUNDING) + _ROUNDING] for rule in self.rules])
        # A range may be a single value, as in a table of 28-day results.
        self._width = np.maximum(self._highest - self._lowest, np.maximum(self._highest / 4, 0.1))[: len(data)]
        self._totals = np.flatnonzero([rule.field in TOTALS.values() for rule in self.rules])
        self._warnings = [rule.warning for rule in self.rules]

    def spanning(self, tested: Mixes) -> "Rules":
        """These rules at a plant whose own tests count as data."""
        if not len(tested):
            return self
        least = np.floor(np.fmin.reduce(tested.values, axis=1) * 1e3 + _ROUNDING) / 1e3
        most = np.ceil(np.fmax.reduce(tested.values, axis=1) * 1e3 - _ROUNDING) / 1e3

        def widened(field: str, low: float, high: float) -> tuple[float, float]:
            return min(low, float(least[ROW[field]])), max(high, float(most[ROW[field]]))

        spans = {field: widened(field, span.min, span.max) for field, span in self.data.items()}
        data = {field: Range(min=low, max=high) for field, (low, high) in spans.items()}
        return Rules(data, self._paper, widened(TEMPERATURE, *self.covered_c))

    def judge(self, mixes: Mixes) -> tuple[Bools, Floats | float]:
        """Which mixes break each rule, a row for each; and the variance that lying outside the data adds."""
        values = mixes.values.take(self._columns, axis=0)
        # With Portland cement a total is the share that is added, which has a range of its own.
        held = mixes.column(HELD)
        values[self._totals] = np.where(held > 0, values[self._totals], np.nan) if np.count_nonzero(held) else np.nan
        broken: Bools = (values < self._lowest) | (values > self._highest)
        data = slice(len(self.data))
        if not np.count_nonzero(broken[data]):
            return broken, 0.0
        past = np.maximum(self._lowest[data] - values[data], values[data] - self._highest[data])
        widths = (np.fmax(past, 0) / self._width).sum(axis=0)
        return broken, (_SD_PER_RANGE_WIDTH * np.minimum(widths, _MOST_WIDTHS)) ** 2

    def in_range(self, broken: Bools) -> Bools:
        inside: Bools = ~np.logical_or.reduce(broken[: len(self.data) + len(self._paper)])
        return inside

    def warnings(self, mixes: Mixes, broken: Bools) -> list[list[dict[str, Any]]]:
        """Each mix's warnings, in the shape of `MixWarning`."""
        warnings: list[list[dict[str, Any]]] = [[] for _ in range(len(mixes))]
        rules, rows = broken.nonzero()
        if len(rows):
            values = mixes.values[self._columns[rules], rows].round(6)
            for rule, row, value in zip(rules.tolist(), rows.tolist(), values.tolist(), strict=True):
                warnings[row].append({**self._warnings[rule], "value": value})
        return warnings
