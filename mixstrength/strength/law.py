"""The strength law for any blend. docs/models.md gives its equation.

Every coefficient that touches age, water, binder or air is kept from going negative, and each term moves one way
only. So strength never falls with age, and never rises with air, with more water, or with less of any binder.
"""

from functools import cached_property
from math import log
from typing import Literal

import numpy as np
from pydantic import BaseModel, NonNegativeFloat, PositiveFloat

from mixstrength.concrete.arrays import Bools, Floats, Ints, operand
from mixstrength.concrete.cements import CEMENTS, PACES, TYPICAL_PERCENTS
from mixstrength.concrete.fields import (
    AGE,
    AIR,
    CEMENT_CLASS,
    CEMENT_TYPE,
    ENTRAPPED_AIR_PERCENT,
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
    wet_lag: NonNegativeFloat  # of a high w/b, whatever the binder
    gain: NonNegativeFloat
    age_exponent: PositiveFloat  # one half in EN 1992's age function
    setting_days: NonNegativeFloat
    setting_exponent: PositiveFloat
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
    # On the rate of gain up to 28 days, for clinker from two steps slower than normal to two steps more rapid.
    pace_factors: tuple[PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat] | None = None

    def read(self, mixes: Mixes) -> tuple[Floats, Floats]:
        """Each mix's ln strength, and its equivalent age."""
        days = mixes.operand(AGE)
        if cured := _any(mixes.operand(TEMPERATURE) != STANDARD_TEMPERATURE_C):
            days = self.maturity.equivalent_age_days(days, mixes.operand(TEMPERATURE), self.slag_percent(mixes))
        return np.atleast_1d(self._ln_strength(mixes, days, cured)), np.atleast_1d(days)

    def at(self, mixes: Mixes, equivalent_ages_days: Floats) -> Floats:
        """ln strength, were each mix that mature. Shape (ages, mixes)."""
        cured = _any(mixes.operand(TEMPERATURE) != STANDARD_TEMPERATURE_C)
        return self._ln_strength(mixes, equivalent_ages_days[:, None], cured)

    def slag_percent(self, mixes: Mixes) -> Floats:
        """Of the binder, with that in the cement."""
        held = self._held_shares[_SLAG].take(mixes.column(CEMENT_TYPE).astype(np.intp))
        slag: Floats = mixes.addition_percents[_SLAG] + held * (100 - mixes.operand(REPLACEMENT))
        return slag

    def _ln_strength(self, mixes: Mixes, days: Floats, cured: bool) -> Floats:
        efficiency, half_days, demand = self._reactions
        by_addition = days[:, None] if days.ndim == 2 else days
        reacted = by_addition / (by_addition + half_days)
        youth = (STANDARD_AGE_DAYS / days) ** self.age_exponent
        cement, added = _WHOLE_PERCENT - mixes.operand(REPLACEMENT), mixes.addition_percents
        ln_strength: Floats = self._of_any_age(mixes, cured)

        clinker: Floats | float = 1.0
        if _any(mixes.column(CEMENT_TYPE)):
            held = self._held_shares.take(mixes.column(CEMENT_TYPE).astype(np.intp), axis=1)
            clinker = 1 - np.add.reduce(held)
            ln_strength = ln_strength + self._ln_pace_of_held(held, clinker, reacted, youth)
            # What the added share contributes to the whole of that addition, all of which shares the clinker's lime.
            claimed = clinker + demand * held
            fed = added * cement * clinker**2 / (claimed * (claimed * cement + demand * added))
        else:
            fed = added * cement / (cement + demand * added)

        ratio = mixes.operand(WATER_BINDER) / REFERENCE_WATER_BINDER
        dilution = 100 * ratio / (cement + operand(efficiency @ (reacted * fed)))
        ln_strength = ln_strength - self.power * np.log(dilution) - self.abrams * dilution
        ln_strength -= (self.gain + self.lag * dilution + self.wet_lag * ratio) * youth
        ln_strength -= ratio * (self.setting_days / days) ** self.setting_exponent
        if self.pace_factors and _any(steps := self._pace_steps(mixes)):
            ln_strength -= self._gain_changes.take(steps + 2) * clinker * np.maximum(youth - 1, 0)
        return ln_strength

    def _ln_pace_of_held(self, held: Floats, clinker: Floats | float, reacted: Floats, youth: Floats) -> Floats:
        """A class is that of the cement as sold, so what it holds changes its pace and not its 28-day strength.

        This is the law for that cement alone at the reference w/b, so it is the same whatever is added to it.
        """
        efficiency, half_days, demand = self._reactions
        fed = held * clinker / (clinker + demand * held)
        at_28_days = clinker + efficiency @ (fed * STANDARD_AGE_DAYS / (STANDARD_AGE_DAYS + half_days))
        dilution = at_28_days / (clinker + efficiency @ (fed * reacted))
        slope = self.abrams + self.lag * np.maximum(youth, 1)
        ln_pace: Floats = -self.power * np.log(dilution) - slope * (dilution - 1)
        return ln_pace

    def _pace_steps(self, mixes: Mixes) -> Ints:
        """As in EN 1992-1-1, a class more is a step more rapid, and so is an R: 32.5 R gains as 42.5 N does."""
        steps: Ints = PACES.take(mixes.column(CEMENT_TYPE).astype(np.intp))
        if self.class_exponent and _any((stated := mixes.operand(CEMENT_CLASS)) > 0):
            steps = steps + (stated > REFERENCE_CLASS) - (stated < REFERENCE_CLASS)
        return steps

    def _of_any_age(self, mixes: Mixes, cured: bool) -> Floats:
        stated = mixes.operand(CEMENT_CLASS)
        ln_strength: Floats = self.class_exponent * np.log(np.where(stated > 0, stated, self.unknown_class))
        ln_strength -= self.water * np.log(mixes.operand(WATER.mass_field))
        ln_strength += self._constant - self.air * mixes.operand(AIR)
        if cured:
            warmth = (mixes.operand(TEMPERATURE) - STANDARD_TEMPERATURE_C) / 25
            slope = self.warmth_squared * warmth + self.warmth_of_additions / 100 * mixes.operand(REPLACEMENT)
            ln_strength += np.log(self.maturity.heat_retention(mixes.operand(TEMPERATURE)))
            ln_strength += warmth * (self.warmth + slope)
        return ln_strength

    @cached_property
    def _held_shares(self) -> Floats:
        """Shape (additions, cements). A cement that the model does not list holds what the catalogue says."""
        percents = TYPICAL_PERCENTS.copy()
        for row, addition in zip(percents, ADDITIONS, strict=True):
            if stored := self.held_percents.get(addition.name):
                row[:] = [stored.get(each.name, percent) for each, percent in zip(CEMENTS, row, strict=True)]
        return percents / 100

    @cached_property
    def _reactions(self) -> tuple[Floats, Floats, Floats]:
        reactions = [self.reactions.get(addition.name, _INERT) for addition in ADDITIONS]
        efficiency, half_days, demand = np.array([(r.efficiency, r.half_days, r.cement_demand) for r in reactions]).T
        return efficiency.copy(), half_days[:, None].copy(), demand[:, None].copy()

    @cached_property
    def _gain_changes(self) -> Floats:
        """What each pace adds to `gain`. It never takes away more than there is, so strength still rises with age."""
        changes: Floats = (np.array(self.pace_factors) - 1) * (self.gain + self.lag + self.wet_lag)
        return np.maximum(changes, -self.gain)

    @cached_property
    def _constant(self) -> float:
        by_reference = self.water * log(REFERENCE_WATER_KG_M3) - self.class_exponent * log(REFERENCE_CLASS)
        return self.level + by_reference + self.air * ENTRAPPED_AIR_PERCENT


def catalogue_held_percents() -> dict[str, dict[str, float]]:
    """What each cement is taken to hold today, for a new model to keep. A name such as Type IS(40) says so itself."""
    percents: dict[str, dict[str, float]] = {}
    for cement in CEMENTS:
        for addition, percent in cement.typical_percents() if len(set(cement.total_percent)) > 1 else ():
            percents.setdefault(addition.name, {})[cement.name] = round(percent, 2)
    return percents


def _any(values: Floats | Ints | Bools) -> bool:
    return bool(np.count_nonzero(values))  # a third of the cost of `any`, which counts in a lone request


_INERT = Reaction(efficiency=0, half_days=1, cement_demand=1)
