"""The arithmetic of a network with one tanh layer and a linear output.

Training sees the parameters as one vector: each hidden unit's input weights and bias, unit after unit, then the
output weights, then the output bias.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Floats

from ..optimisers import Objective
from .examples import Examples


@dataclass(frozen=True)
class Weights:
    hidden_weights: Floats
    """Inputs × hidden units."""
    hidden_bias: Floats
    output_weights: Floats
    output_bias: float

    @classmethod
    def from_vector(cls, vector: Floats, inputs: int) -> "Weights":
        units, output_weights, output_bias = _split(vector, inputs)
        return cls(units[:, :-1].T.copy(), units[:, -1].copy(), output_weights.copy(), float(output_bias))

    def to_vector(self) -> Floats:
        units = np.column_stack([self.hidden_weights.T, self.hidden_bias])
        return np.concatenate([units.ravel(), self.output_weights, [self.output_bias]])

    def predict(self, x: Floats) -> Floats:
        return np.tanh(x @ self.hidden_weights + self.hidden_bias) @ self.output_weights + self.output_bias


def _split(vectors: Floats, inputs: int) -> tuple[Floats, Floats, Floats]:
    """Views of the hidden units, output weights and output bias of one vector, or of each row of a swarm."""
    hidden = (vectors.shape[-1] - 1) // (inputs + 2)
    end = hidden * (inputs + 1)
    return vectors[..., :end].reshape(*vectors.shape[:-1], hidden, inputs + 1), vectors[..., end:-1], vectors[..., -1]


def nguyen_widrow(inputs: int, hidden: int, rng: np.random.Generator) -> Weights:
    """Starting weights that spread the units' active regions over inputs in [−1, 1] (Nguyen and Widrow, 1990)."""
    # Their 0.7, doubled because tanh is active over [−2, 2].
    length = 1.4 * hidden ** (1 / inputs)
    weights = rng.uniform(-1, 1, (inputs, hidden))
    weights *= length / np.linalg.norm(weights, axis=0)
    bias = length * np.linspace(-1, 1, hidden) * np.sign(weights[0]) if hidden > 1 else np.zeros(1)
    return Weights(weights, bias, rng.uniform(-1, 1, hidden), rng.uniform(-1, 1))


def monotone_bounds(directions: Sequence[int], hidden: int) -> tuple[Floats, Floats]:
    """Bounds on the vector that fix the sign of every path from a constrained input to the output.

    tanh is odd, so holding the output weights at or above zero takes nothing from the free inputs.
    """

    def bound(side: int) -> Floats:
        by_input = np.where(np.array(directions) == -side, 0.0, side * np.inf)
        free = np.full(hidden, side * np.inf)
        output = np.zeros(hidden) if side < 0 and any(directions) else free
        return Weights(np.tile(by_input[:, np.newaxis], hidden), free, output, side * np.inf).to_vector()

    return bound(-1), bound(1)


class Residuals:
    """A network's errors on fixed rows, each times the root of its row's weight, as a function of the vector."""

    def __init__(self, examples: Examples) -> None:
        self._inputs = examples.x.shape[1]
        # Rows run along the last axis, which keeps every inner loop long and contiguous.
        self._x = np.ascontiguousarray(np.vstack([examples.x.T, np.ones(len(examples.y))]))
        self._y = examples.y
        self._root_weight = np.sqrt(examples.weight)
        self._weighted_x = self._x * self._root_weight
        self.total_weight = float(examples.weight.sum())

    def __call__(self, vector: Floats) -> Floats:
        units, output_weights, output_bias = _split(vector, self._inputs)
        errors: Floats = output_weights @ np.tanh(units @ self._x) + output_bias - self._y
        return errors * self._root_weight

    def jacobian(self, vector: Floats) -> Floats:
        """The derivative of each residual by each parameter: rows × parameters."""
        units, output_weights, _ = _split(vector, self._inputs)
        activations = np.tanh(units @ self._x)
        slopes = (1 - activations**2) * output_weights[:, np.newaxis]
        derivatives = np.empty((vector.size, self._y.size))
        by_unit = derivatives[: units.size].reshape(*units.shape, -1)
        np.multiply(slopes[:, np.newaxis], self._weighted_x, out=by_unit)
        np.multiply(activations, self._root_weight, out=derivatives[units.size : -1])
        derivatives[-1] = self._root_weight
        return derivatives.T

    def swarm_cost(self, decay: Floats) -> Objective:
        """The RMSE of many vectors at once, with each squared parameter times its `decay` added to the squared errors.

        Single precision is enough to rank particles. tanh z is taken as 1 − 2 / (1 + exp 2z), because without AVX-512
        numpy's tanh costs up to four times its exp.
        """
        x, y, root_weight = (array.astype(np.float32) for array in (2 * self._x, self._y, self._root_weight))

        def cost(vectors: Floats) -> Floats:
            units, output_weights, output_bias = _split(vectors.astype(np.float32), self._inputs)
            shortfalls = units.reshape(-1, len(x)) @ x
            with np.errstate(over="ignore"):  # infinity gives the right limit
                np.exp(shortfalls, out=shortfalls)
            shortfalls += 1
            np.divide(-2, shortfalls, out=shortfalls)
            errors = (output_weights[:, np.newaxis] @ shortfalls.reshape(*output_weights.shape, -1))[:, 0]
            errors += (output_bias + output_weights.sum(axis=1))[:, np.newaxis]
            errors -= y
            errors *= root_weight
            total: Floats = np.vecdot(errors, errors) + vectors**2 @ decay
            return np.sqrt(total / self.total_weight)

        return cost
