"""The papers' two learners, as a model file stores them. Fitting them is `training`'s job."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, CEMENT_CLASS, WATER_BINDER
from mixstrength.concrete.materials import WATER
from mixstrength.concrete.maturity import strength_gain
from mixstrength.concrete.mixes import ROW, Mixes
from mixstrength.strength.trees import Trees

# What a learner may take beside a mix's own columns.
AGE_TERM, LN_WATER_BINDER, LN_WATER = "age_term", "ln_water_binder", "ln_water"
CLASS_STEP, CLASS_UNKNOWN = "class_step", "class_unknown"
_DERIVED: dict[str, tuple[str, Callable[[Floats], Any]]] = {
    AGE_TERM: (AGE, strength_gain),  # of the equivalent age
    LN_WATER_BINDER: (WATER_BINDER, np.log),
    LN_WATER: (WATER.mass_field, np.log),
    CLASS_STEP: (CEMENT_CLASS, lambda stated: np.where(stated > 0, stated, 42.5)),
    CLASS_UNKNOWN: (CEMENT_CLASS, np.isnan),
}


def column_behind(name: str) -> str:
    """The column of `Mixes` that an input is worked out from."""
    return _DERIVED[name][0] if name in _DERIVED else name


class Inputs:
    """Takes the named inputs from a table of mixes."""

    def __init__(self, names: Sequence[str]) -> None:
        self._rows = np.array([ROW[column_behind(name)] for name in names])
        self._derived = [(place, name, _DERIVED[name][1]) for place, name in enumerate(names) if name in _DERIVED]

    def __call__(self, mixes: Mixes, equivalent_age_days: Floats) -> Floats:
        """A mix to a row."""
        columns = mixes.values.take(self._rows, axis=0)
        for place, name, derive in self._derived:
            columns[place] = derive(equivalent_age_days if name == AGE_TERM else columns[place])
        return columns.T


class Ramp(BaseModel, frozen=True):
    """A straight line in one input, level beyond its ends."""

    input: int
    slope: float
    low: float
    high: float
    at_zero: float

    def __call__(self, inputs: Floats) -> Floats:
        return self.slope * np.minimum(np.maximum(inputs[:, self.input], self.low), self.high) + self.at_zero


class _Learner(BaseModel, frozen=True):
    """A learner that may move one way only can steepen the law but never flatten it. So it may start from `ramps`,
    which lean against the law by less than the law's own slope.
    """

    inputs: list[str]
    ramps: list[Ramp] = []
    settings: dict[str, float]  # what tuning chose; for the reader only

    @cached_property
    def _inputs(self) -> Inputs:
        return Inputs(self.inputs)

    def read(self, mixes: Mixes, equivalent_age_days: Floats) -> Floats:
        return self.predict(self._inputs(mixes, equivalent_age_days))

    def predict(self, inputs: Floats) -> Floats:
        predicted = self._predict(inputs)
        for ramp in self.ramps:
            predicted += ramp(inputs)
        return predicted

    @abstractmethod
    def _predict(self, inputs: Floats) -> Floats: ...


class Network(_Learner, frozen=True):
    """One tanh layer, with the scaling folded into its weights. An ensemble is one such network."""

    kind: Literal["network"] = "network"
    hidden_weights: list[list[float]]
    hidden_bias: list[float]
    output_weights: list[float]
    output_bias: float

    @cached_property
    def _layers(self) -> tuple[Floats, Floats, Floats]:
        return np.array(self.hidden_weights).T, np.array(self.hidden_bias)[:, None], np.array(self.output_weights)

    def _predict(self, inputs: Floats) -> Floats:
        weights, bias, output = self._layers
        hidden = weights @ inputs.T  # shape (units, mixes)
        hidden += bias
        result: Floats = output @ np.tanh(hidden, out=hidden) + self.output_bias
        return result


class Booster(_Learner, frozen=True):
    """XGBoost trees. `xgboost_json` is kept in a file of its own, which XGBoost itself can open."""

    kind: Literal["booster"] = "booster"
    xgboost_json: dict[str, Any]

    @cached_property
    def _trees(self) -> Trees:
        return Trees(self.xgboost_json)

    def _predict(self, inputs: Floats) -> Floats:
        return self._trees.predict(inputs)


Learner = Annotated[Network | Booster, Field(discriminator="kind")]
