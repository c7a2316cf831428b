"""The strength law for any blend. docs/models.md gives its equation.

Every coefficient that touches age, water, binder or air is kept from going negative, and each term moves one way
only. So strength never falls with age, and never rises with air, with more water, or with less of any binder.
"""

from functools import cached_property
from math import log
from typing import Literal

import numpy as np
from pydantic import BaseModel, NonNegativeFloat, PositiveFloat

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.cements import CEMENTS
from mixstrength.concrete.fields import (
    AGE,
    AIR,
    CEMENT_CLASS,
    CEMENT_TYPE,
    ENTRAPPED_AIR_PERCENT,
    HELD,
    REPLACEMENT,
    STANDARD_AGE_DAYS,
    STANDARD_TEMPERATURE_C,
    TEMPERATURE,
    WATER_BINDER,
)
from mixstrength.concrete.materials import ADDITIONS, GGBFS, WATER
from mixstrength.concrete.maturity import Maturity
from mixstrength.concrete.mixes import Mixes

REFERENCE_WATER_BINDER, REFERENCE_WATER_KG_M3, REFERENCE_CLASS = 0.45, 175.0, 42.5
_SLAG = ADDITIONS.index(GGBFS)
_WHOLE_PERCENT = 100 + 1e-9  # a trace of cement keeps a binder without any from dividing by zero


class Reaction(BaseModel, frozen=True):
    """How far one addition stands in for cement."""

    efficiency: NonNegativeFloat  # of a small share, in the end; cement's is 1
    half_days: PositiveFloat  # the age at which it has half of that
    cement_demand: PositiveFloat  # the cement, per unit of its own mass, at which it does half as well


class Law(BaseModel, frozen=True):
    kind: Literal["blend"] = "blend"
    level: float
    power: NonNegativeFloat  # strength falls at least as this power of w/b
    abrams: NonNegativeFloat
    lag: NonNegativeFloat  # of lean mixes, at early ages
    gain: NonNegativeFloat
    setting_days: NonNegativeFloat
    water: NonNegativeFloat
    air: NonNegativeFloat
    class_exponent: NonNegativeFloat
    unknown_class: PositiveFloat  # the class that a cement of unknown class behaves as
    # What a table that varies its curing shows beyond `maturity`.
    warmth: float = 0.0
    warmth_squared: float = 0.0
    warmth_of_additions: float = 0.0
    reactions: dict[str, Reaction]  # an addition that is not here does nothing
    maturity: Maturity
    held_percents: dict[str, dict[str, float]] = {}  # for each addition, how much of it each cement holds

    def read(self, mixes: Mixes) -> tuple[Floats, Floats]:
        """Each mix's ln strength, and its equivalent age."""
        days, held = mixes.column(AGE), self._held(mixes)
        if cured := _any(mixes.column(TEMPERATURE) != STANDARD_TEMPERATURE_C):
            slag = mixes.addition_percents[_SLAG]
            if held is not None:
                slag = slag + held[_SLAG] * (1 - mixes.column(REPLACEMENT) / 100)
            days = self.maturity.equivalent_age_days(days, mixes.column(TEMPERATURE), slag)
        return self._ln_strength(mixes, days, held, cured), days

    def at(self, mixes: Mixes, equivalent_ages_days: Floats) -> Floats:
        """A row for each of these ages: ln strength, were each mix that mature."""
        cured = _any(mixes.column(TEMPERATURE) != STANDARD_TEMPERATURE_C)
        return self._ln_strength(mixes, equivalent_ages_days[:, None], self._held(mixes), cured)

    def _ln_strength(self, mixes: Mixes, days: Floats, held: Floats | None, cured: bool) -> Floats:
        cement = _WHOLE_PERCENT - mixes.column(REPLACEMENT)
        added = self._reacted(mixes.addition_percents, cement, days)
        if held is not None:
            # A class is that of the cement as sold, so what it holds changes its pace and not its 28-day strength.
            clinker = _WHOLE_PERCENT - np.add.reduce(held)
            now, standard = (clinker + self._reacted(held, clinker, age) for age in (days, _STANDARD_DAYS))
            cement = cement * now / standard
        ratio = mixes.column(WATER_BINDER) * (100 / REFERENCE_WATER_BINDER)
        dilution = ratio / (cement + added)
        youth_squared = STANDARD_AGE_DAYS / days
        unset = ratio * self._setting * youth_squared

        found: Floats = self._of_any_age(mixes, cured) - self.power * np.log(dilution)
        found -= self.abrams * dilution
        found -= np.sqrt(youth_squared) * (self.gain + self.lag * dilution + unset)
        return found

    def _reacted(self, percents: Floats, cement: Floats, days: Floats) -> Floats:
        """The cement that these additions stand in for. They need its lime, so without it they do nothing."""
        efficiency, half_days, demand = self._reactions
        fed = percents / (cement + demand * percents)
        reacted: Floats = efficiency @ (fed / (days[..., None, :] + half_days)) * (cement * days)
        return reacted

    def _of_any_age(self, mixes: Mixes, cured: bool) -> Floats:
        stated = mixes.column(CEMENT_CLASS)
        found: Floats = self.class_exponent * np.log(np.where(stated > 0, stated, self.unknown_class))
        found -= self.water * np.log(mixes.column(WATER.mass_field))
        found += self._constant - self.air * mixes.column(AIR)
        if cured:
            warmth = (mixes.column(TEMPERATURE) - STANDARD_TEMPERATURE_C) / 25
            slope = self.warmth_squared * warmth + self.warmth_of_additions / 100 * mixes.column(REPLACEMENT)
            found += np.log(self.maturity.heat_retention(mixes.column(TEMPERATURE))) + warmth * (self.warmth + slope)
        return found

    def _held(self, mixes: Mixes) -> Floats | None:
        """A row for each addition, as a share of the cement. None if every cement is Portland."""
        if not _any(mixes.column(HELD)):
            return None
        held: Floats = self._held_by_cement.take(mixes.column(CEMENT_TYPE).astype(np.intp), axis=1)
        return held

    @cached_property
    def _held_by_cement(self) -> Floats:
        """A cement that is newer than the model holds what the catalogue says."""
        held = _CATALOGUE_PERCENTS.copy()
        for row, addition in zip(held, ADDITIONS, strict=True):
            stored = self.held_percents.get(addition.name, {})
            row[:] = [stored.get(cement.name, percent) for cement, percent in zip(CEMENTS, row, strict=True)]
        return held

    @cached_property
    def _reactions(self) -> tuple[Floats, Floats, Floats]:
        reactions = [self.reactions.get(addition.name, _INERT) for addition in ADDITIONS]
        efficiency, half_days, demand = np.array([(r.efficiency, r.half_days, r.cement_demand) for r in reactions]).T
        return efficiency.copy(), half_days[:, None].copy(), demand[:, None].copy()

    @cached_property
    def _setting(self) -> float:
        return float((self.setting_days / STANDARD_AGE_DAYS) ** 1.5 / 100)

    @cached_property
    def _constant(self) -> float:
        by_reference = self.water * log(REFERENCE_WATER_KG_M3) - self.class_exponent * log(REFERENCE_CLASS)
        return self.level + by_reference + self.air * ENTRAPPED_AIR_PERCENT


def catalogue_held_percents() -> dict[str, dict[str, float]]:
    """What each cement holds today, for a new model to keep."""
    return {
        addition.name: {cement.name: percent for cement, percent in zip(CEMENTS, row, strict=True) if percent}
        for addition, row in zip(ADDITIONS, _CATALOGUE_PERCENTS.tolist(), strict=True)
    }


def _any(values: Floats | Bools) -> bool:
    return bool(np.count_nonzero(values))  # a third of the cost of `any`, which counts in a lone request


_INERT = Reaction(efficiency=0, half_days=1, cement_demand=1)
_STANDARD_DAYS = np.array([STANDARD_AGE_DAYS])
_CATALOGUE_PERCENTS = np.array([[cement.typical_percent(addition) for cement in CEMENTS] for addition in ADDITIONS])
