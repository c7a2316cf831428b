"""The mixes about a reference that a plant could batch and place.

A search seeks out a model's overestimates, and they lie far from what is known. So new mixes keep within a step.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from mixstrength.concrete import placing
from mixstrength.concrete.arrays import Floats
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
    WATER,
    Material,
)
from mixstrength.concrete.mixes import ROW, Mixes
from mixstrength.concrete.validation import UncheckedMixes
from mixstrength.errors import InvalidInputError
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.constraints import STEP, Constraint, placing_rules
from mixstrength.schemas.designs import PracticalStep

USUAL_STEP = PracticalStep(replacement_points=15, binder_percent=20)
# What a step is measured in. Arrays of places have a row for each.
QUANTITIES = (BINDER, REPLACEMENT, *(addition.percent_field for addition in ADDITIONS))
# The finest additions are used in small doses, and more of them soon changes the water that a mix needs.
SHARES_OF_STEP = np.array([1, *({SILICA_FUME: 1 / 3, METAKAOLIN: 2 / 3}.get(each, 1) for each in ADDITIONS)])
_BINDER, _TOTAL, _SHARES = 0, 1, slice(2, None)  # rows of `QUANTITIES`
_LEAST_REACH = np.array([[1.0], *[[0.25]] * len(SHARES_OF_STEP)])  # what rounding needs
_LEAST_DOSE_PERCENT = 3.0  # less is not worth a silo
_WIDEST_RATIOS, _MOST_PERCENT = np.array([1.0, 0.2]), 95.0

_DECIMALS = {WATER_BINDER: 3, SUPERPLASTICIZER.mass_field: 2}
_DECIMALS |= {material.mass_field: 0 for material in (*BINDERS, FINE_AGGREGATE, COARSE_AGGREGATE)}
_DECIMALS |= {addition.percent_field: 1 for addition in ADDITIONS}


@dataclass(frozen=True)
class Box:
    """The least and most of each of `QUANTITIES`, each as a column."""

    least: Floats
    most: Floats

    def __and__(self, other: "Box") -> "Box":
        return Box(np.maximum(self.least, other.least), np.minimum(self.most, other.most))

    def __bool__(self) -> bool:
        return bool((self.least <= self.most).all())

    def draw(self, chance: np.random.Generator, count: int) -> Floats:
        """Places in the box. Some fall on its faces and corners, where the best mixes usually lie."""
        return self.tidied(self.least + (self.most - self.least) * chance.uniform(-0.15, 1.15, (len(self.most), count)))

    def tidied(self, at: Floats) -> Floats:
        """These places brought into the box, in whole kilograms and percentages wherever it allows them."""
        if not self:
            return at[:, :0]
        at = at.clip(self.least, self.most)
        whole = np.ceil(self.least[_BINDER] - 1e-9), np.floor(self.most[_BINDER] + 1e-9)
        at[_BINDER] = at[_BINDER].round().clip(*whole).clip(self.least[_BINDER], self.most[_BINDER])
        shares, least, most = at[_SHARES], self.least[_SHARES], self.most[_SHARES]
        excess = self._excess(shares)
        room = np.where(excess > 0, shares - least, most - shares)
        shares -= room * (excess / np.maximum(room.sum(axis=0), 1e-9)).clip(-1, 1)
        small = shares < _LEAST_DOSE_PERCENT
        shares[:] = np.where(small, _LEAST_DOSE_PERCENT * (shares / _LEAST_DOSE_PERCENT).round(), shares.round())
        shares[:] = shares.clip(least, most)
        shares[shares.argmax(axis=0), np.arange(shares.shape[1])] -= self._excess(shares)
        shares[:] = shares.clip(least, most)
        at[_TOTAL] = shares.sum(axis=0)
        return at

    def _excess(self, shares: Floats) -> Floats:
        total = shares.sum(axis=0)
        excess: Floats = total - total.clip(self.least[_TOTAL], self.most[_TOTAL])
        return excess


class Neighbourhood:
    """Of one `reference`, with other amounts of binder and of these `additions`. New mixes are rounded in `form`.

    The step is measured from `start`: the reference's place, less any other addition.
    """

    def __init__(
        self,
        model: ConditionedModel,
        reference: Mixes,
        additions: Collection[Material],
        form: Form,
        step: PracticalStep,
    ) -> None:
        self._model, self._form, self.step = model, form, step
        # It stands for its design as the plant makes it now, and not for one batch of it.
        self.reference = reference.labelled(Labels(mix_code=reference.labels.mix_code))
        varied = np.array([[each in additions] for each in ADDITIONS])
        self.start = start = places(reference)
        start[_SHARES] *= varied
        start[_TOTAL] = start[_SHARES].sum()

        leanest, richest = reference.column(WATER.mass_field)[0] / _WIDEST_RATIOS
        least = np.vstack([leanest, 0, 0 * varied])
        most = np.vstack([richest, _MOST_PERCENT * varied.any(), _MOST_PERCENT * varied])
        self.anywhere = Box(np.minimum(least, start), np.maximum(most, start))
        reach = np.maximum(steps(start, step), _LEAST_REACH)
        self.within_step = Box(start - reach, start + reach) & self.anywhere

        known = Mixes.joined([reference, model.tested]) if model.tested else reference
        self._dose_curve, self.constraints = placing.dose_curve(known), placing_rules(known)
        for name, low, high in zip(QUANTITIES, (start - reach)[:, 0], (start + reach)[:, 0], strict=True):
            self.constraints.append(Constraint.on(name, STEP, "the step in {}", low, high))

    def mixes(self, at: Floats, volume_m3: float, extra_decimals: int = 0) -> Mixes:
        """The reference, moved to these places. They are rounded first, so what is judged is what is reported.

        Those that are impossible, or that the model refuses, are left out.
        """
        with np.errstate(all="ignore"):
            exact = self.reference.repeat(at.shape[1]).reproportion(at[_BINDER], at[_SHARES], volume_m3)
            exact = self._dosed(exact).filled_to(volume_m3)
        return self._model.predictor.check(batch_sheet(exact, self._form, extra_decimals)).mixes

    def _dosed(self, mixes: Mixes) -> Mixes:
        """The reference's dose of superplasticizer, moved by as much as the plant's own mixes move theirs."""
        new, old = (np.interp(placing.admixture_demand(each), *self._dose_curve) for each in (mixes, self.reference))
        percent = np.maximum(self.reference.column(SUPERPLASTICIZER.percent_field) + (new - old).round(2), 0)
        return mixes.replace(**{SUPERPLASTICIZER.mass_field: mixes.column(BINDER) * percent / 100})


def step_of(stated: Mapping[str, float]) -> PracticalStep:
    """A request's `step`."""
    for name, percent in stated.items():
        refuse_fraction(f"step.{name}", percent)
    return PracticalStep(
        replacement_points=stated.get("replacement_percent", USUAL_STEP.replacement_points),
        binder_percent=stated.get("binder_percent", USUAL_STEP.binder_percent),
    )


def refuse_fraction(field: str, percent: float, least: float = 1.0) -> None:
    if 0 < percent < least:
        message = f"{percent:g} looks like a fraction: send {100 * percent:g}, as it is a percentage"
        raise InvalidInputError.at(field, message, "looks_like_fraction", value=percent)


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
