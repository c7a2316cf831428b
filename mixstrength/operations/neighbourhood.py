"""The mixes about a reference that a plant could batch and place."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf
from operator import methodcaller

import numpy as np

from mixstrength.concrete import placing
from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import BINDER, REPLACEMENT, WATER_BINDER, Form
from mixstrength.concrete.labels import Labels
from mixstrength.concrete.materials import (
    ADDITIONS,
    BINDERS,
    COARSE_AGGREGATE,
    FINE_AGGREGATE,
    METAKAOLIN,
    SILICA_FUME,
    SUPERPLASTICIZER,
)
from mixstrength.concrete.mixes import ROW, Mixes
from mixstrength.concrete.validation import UncheckedMixes
from mixstrength.errors import InvalidInputError
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.schemas.designs import PracticalStep

USUAL_STEP = PracticalStep(replacement_points=15, binder_percent=20)
# What a step is measured in. Arrays of places have a row for each.
QUANTITIES = (BINDER, REPLACEMENT, *(addition.percent_field for addition in ADDITIONS))
# The finest additions are used in small doses, and more of them soon changes the water that a mix needs.
SHARES_OF_STEP = np.array([1, *({SILICA_FUME: 1 / 3, METAKAOLIN: 2 / 3}.get(each, 1) for each in ADDITIONS)])
_ROUNDING_KG_M3, _ROUNDING_POINTS = 1.0, 0.25  # what is left of a step of nothing

_DECIMALS = {WATER_BINDER: 3, SUPERPLASTICIZER.mass_field: 2}
_DECIMALS |= {material.mass_field: 0 for material in (*BINDERS, FINE_AGGREGATE, COARSE_AGGREGATE)}
_DECIMALS |= {addition.percent_field: 1 for addition in ADDITIONS}
NEEDS_SUPERPLASTICIZER = "needs_superplasticizer"


@dataclass(frozen=True)
class PlacingRule:
    """`measure` is NaN for a mix that the rule is not about."""

    code: str
    label: str
    unit: str | None
    measure: Callable[[Mixes], Floats]
    min: float = -inf
    max: float = inf

    def yielding_to(self, known: Mixes) -> "PlacingRule":
        """A mix that the plant has made shows that it can be placed."""
        values = self.measure(known)
        least, most = np.fmin.reduce(values, initial=self.min), np.fmax.reduce(values, initial=self.max)
        return PlacingRule(self.code, self.label, self.unit, self.measure, float(least), float(most))


def _unplasticized(measure: Callable[[Mixes], Floats]) -> Callable[[Mixes], Floats]:
    return lambda mixes: np.where(placing.is_plasticized(mixes), np.nan, measure(mixes))


_PLACING = (
    PlacingRule(
        "placing_binder",
        "the binder that can be placed",
        "kg/m³",
        methodcaller("column", BINDER),
        max=placing.MOST_BINDER_KG_M3,
    ),
    PlacingRule(
        "placing_paste", "the paste that can be placed", "%", placing.paste_percent, max=placing.MOST_PASTE_PERCENT
    ),
    PlacingRule(
        NEEDS_SUPERPLASTICIZER,
        "the w/b that can be placed without a superplasticizer",
        None,
        _unplasticized(methodcaller("column", WATER_BINDER)),
        min=placing.LEAST_WATER_BINDER,
    ),
    PlacingRule(
        NEEDS_SUPERPLASTICIZER,
        "the load of silica fume, metakaolin and RHA that can be placed without a superplasticizer",
        None,
        _unplasticized(placing.fines_load),
        max=1.0,
    ),
)


class Neighbourhood:
    """`reference` is one mix, and `form` the one that new mixes are rounded in."""

    def __init__(self, model: ConditionedModel, reference: Mixes, form: Form, step: PracticalStep = USUAL_STEP) -> None:
        self._model, self.form, self.step = model, form, step
        # It stands for its design as the plant makes it now, and not for one batch of it.
        self.reference = reference.labelled(Labels(mix_code=reference.labels.mix_code))
        known = Mixes.joined([reference, model.tested]) if model.tested else reference
        self.placing_rules = [rule.yielding_to(known) for rule in _PLACING]
        self._dose_curve = placing.dose_curve(known)

    @property
    def reach(self) -> Floats:
        """How far each of `QUANTITIES` may move, as a column."""
        return np.maximum(
            steps(places(self.reference), self.step), [[_ROUNDING_KG_M3], *[[_ROUNDING_POINTS]] * len(SHARES_OF_STEP)]
        )

    def mixes(
        self, binder_kg_m3: Floats, addition_percents: Floats, volume_m3: float, extra_decimals: int = 0
    ) -> Mixes:
        """The reference with other binders. They are rounded first, so what is judged is what is reported.

        Those that are impossible, or that the model refuses, are left out.
        """
        with np.errstate(all="ignore"):
            exact = self.reference.repeat(len(binder_kg_m3)).reproportion(binder_kg_m3, addition_percents, volume_m3)
            exact = self._dosed(exact).filled_to(volume_m3)
        return self._model.predictor.check(batch_sheet(exact, self.form, extra_decimals)).mixes

    def placeable(self, mixes: Mixes) -> Bools:
        values = [(rule, rule.measure(mixes)) for rule in self.placing_rules]
        placeable: Bools = ~np.any([(value < rule.min) | (value > rule.max) for rule, value in values], axis=0)
        return placeable

    def _dosed(self, mixes: Mixes) -> Mixes:
        """The reference's dose of superplasticizer, moved by as much as the plant's own mixes move theirs."""
        new, old = (np.interp(placing.admixture_demand(each), *self._dose_curve) for each in (mixes, self.reference))
        percent = np.maximum(self.reference.column(SUPERPLASTICIZER.percent_field) + (new - old).round(2), 0)
        return mixes.replace(**{SUPERPLASTICIZER.mass_field: mixes.column(BINDER) * percent / 100})


def step_of(stated: Mapping[str, float]) -> PracticalStep:
    """A request's `step`."""
    for name, value in stated.items():
        if 0 < value < 1:
            message = f"{value:g} looks like a fraction: send {100 * value:g}, as it is a percentage"
            raise InvalidInputError.at(f"step.{name}", message, "looks_like_fraction", value=value)
    return PracticalStep(
        replacement_points=stated.get("replacement_percent", USUAL_STEP.replacement_points),
        binder_percent=stated.get("binder_percent", USUAL_STEP.binder_percent),
    )


def places(mixes: Mixes) -> Floats:
    """Shape (QUANTITIES, mixes)."""
    return mixes.matrix(QUANTITIES).T


def steps(at: Floats, step: PracticalStep = USUAL_STEP) -> Floats:
    """How far each quantity may move from these places."""
    points = np.tile(step.replacement_points * SHARES_OF_STEP[:, None], at.shape[1])
    return np.vstack([step.binder_percent / 100 * at[0], points])


def batch_sheet(mixes: Mixes, form: Form, extra_decimals: int = 0) -> UncheckedMixes:
    """These mixes as they would be written down: whole kilograms, or a w/b to three decimals."""
    sheet = UncheckedMixes(UncheckedMixes.of(mixes, form).values)
    for field, decimals in _DECIMALS.items():
        sheet.values[ROW[field]] = sheet.values[ROW[field]].round(decimals + extra_decimals)
    np.round(sheet.values, 6, out=sheet.values)  # as answers show them
    return sheet
