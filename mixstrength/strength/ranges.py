"""Warn about unusual mixes, and say how far outside the data they lie."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import BaseModel

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.families import TEMPERATURE, Family
from mixstrength.concrete.mixes import Mixes, column_numbers
from mixstrength.concrete.physics import YIELD_TOLERANCE_M3
from mixstrength.schemas.results import Range

OUT_OF_RANGE = "out_of_range"
_MESSAGES = {
    OUT_OF_RANGE: "{field} is outside {min:g}–{max:g}, the range of this model's data, so this is an extrapolation",
    "implausible_yield": "the weights miss 1 m³ by over 10 %: check that they are kg for 1 m³ of concrete",
    "temperature_from_maturity_law": (
        "the training data cover only {min:g}–{max:g} °C, so the effect of curing temperature comes from a maturity law"
    ),
}
_ROUNDING = 1e-6  # a ratio worked out from weights must not miss the end of its own range


class DenseRegion(BaseModel, frozen=True):
    """The ellipse in (w/b, replacement) that holds most of the training mixes, stretched down to plain concrete."""

    centre: tuple[float, float]
    precision: tuple[tuple[float, float], tuple[float, float]]

    def distances(self, points: Floats) -> Floats:
        """Squared, and 1 on the edge."""
        offsets = np.maximum(points - self.centre, [-np.inf, 0])
        squares: Floats = ((offsets @ np.array(self.precision)) * offsets).sum(axis=1)
        return squares

    def contains(self, points: Floats) -> Bools:
        return self.distances(points) <= 1


@dataclass(frozen=True)
class Rule:
    code: str
    field: str
    min: float
    max: float


class Rules:
    """Every warning that one model can give about a mix. The `out_of_range` rules come first."""

    def __init__(self, family: Family, ranges: Mapping[str, Range], covered_c: tuple[float, float]) -> None:
        self.rules = [Rule(OUT_OF_RANGE, field, limits.min, limits.max) for field, limits in ranges.items()]
        self._ranged = len(self.rules)
        self.rules.append(Rule("implausible_yield", "volume_m3", 1 - YIELD_TOLERANCE_M3, 1 + YIELD_TOLERANCE_M3))
        if TEMPERATURE in family.fields:
            self.rules.append(Rule("temperature_from_maturity_law", TEMPERATURE, *covered_c))

        self._columns = np.array([column_numbers(family)[rule.field] for rule in self.rules])
        self._lowest = np.array([[rule.min - _ROUNDING] for rule in self.rules])
        self._highest = np.array([[rule.max + _ROUNDING] for rule in self.rules])
        # A range may be a single value, as in a table of 28-day results.
        self._width = np.maximum(self._highest - self._lowest, np.maximum(self._highest / 4, 0.1))
        self._warnings = [
            {"code": rule.code, "field": rule.field, "value": None, "min": rule.min, "max": rule.max}
            | {"message": _MESSAGES[rule.code].format(**vars(rule))}
            for rule in self.rules
        ]

    def excess(self, mixes: Mixes) -> Floats:
        """How far each mix is past each rule, in widths of its range: a row for each rule, zero inside."""
        values = mixes.values.take(self._columns, axis=0)
        past: Floats = np.maximum(np.maximum(self._lowest - values, values - self._highest), 0) / self._width
        return past

    def in_range(self, broken: Bools) -> Bools:
        inside: Bools = np.logical_not(broken[: self._ranged].any(axis=0))
        return inside

    def warnings(self, mixes: Mixes, broken: Bools) -> list[list[dict[str, Any]]]:
        """Each mix's warnings, in the shape of `MixWarning`."""
        found: list[list[dict[str, Any]]] = [[] for _ in range(len(mixes))]
        rules, rows = broken.nonzero()
        if len(rows):
            values = mixes.values[self._columns[rules], rows].round(6)
            for rule, row, value in zip(rules.tolist(), rows.tolist(), values.tolist(), strict=True):
                found[row].append({**self._warnings[rule], "value": value})
        return found
