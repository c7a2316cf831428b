"""The papers' two learners, as a model file stores them. Fitting them is `training`'s job."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.mixes import Mixes
from mixstrength.strength.law import Drivers
from mixstrength.strength.trees import Trees

AGE_TERM = "age_term"  # the law's measure of maturity, which a learner may take beside a mix's own columns


def input_matrix(names: Sequence[str], mixes: Mixes, drivers: Drivers) -> Floats:
    return np.array([drivers.gain if name == AGE_TERM else mixes.column(name) for name in names]).T


class _Learner(BaseModel, frozen=True):
    inputs: list[str]
    settings: dict[str, float]  # what tuning chose; for the reader only


class Network(_Learner, frozen=True):
    """One tanh layer, with the scaling folded into its weights. An ensemble's mean is one such network."""

    kind: Literal["network"] = "network"
    hidden_weights: list[list[float]]
    hidden_bias: list[float]
    output_weights: list[float]
    output_bias: float

    @cached_property
    def _layers(self) -> tuple[Floats, Floats, Floats]:
        return np.array(self.hidden_weights), np.array(self.hidden_bias), np.array(self.output_weights)

    def predict(self, inputs: Floats) -> Floats:
        weights, bias, output = self._layers
        hidden = inputs @ weights
        hidden += bias
        result: Floats = np.tanh(hidden, out=hidden) @ output + self.output_bias
        return result


class Booster(_Learner, frozen=True):
    """XGBoost trees. `xgboost_json` is kept in a file of its own, which XGBoost itself can open."""

    kind: Literal["booster"] = "booster"
    xgboost_json: dict[str, Any]

    @cached_property
    def _trees(self) -> Trees:
        return Trees(self.xgboost_json)

    def predict(self, inputs: Floats) -> Floats:
        return self._trees.predict(inputs)


Learner = Annotated[Network | Booster, Field(discriminator="kind")]
