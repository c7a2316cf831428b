"""The rows that a learner is given, checked once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints


@dataclass(frozen=True)
class Examples:
    x: Floats
    y: Floats
    weight: Floats

    @classmethod
    def checked(cls, x: Floats, y: Floats, sample_weight: Floats | None = None) -> "Examples":
        x, y = np.asarray(x, dtype=np.float64), np.asarray(y, dtype=np.float64)
        if x.ndim != 2 or x.size == 0 or y.shape != (len(x),):
            raise ValueError(f"x must be rows × inputs and y one value per row: got shapes {x.shape} and {y.shape}")
        if not (np.isfinite(x).all() and np.isfinite(y).all()):
            raise ValueError("x and y must be finite")
        weight = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, dtype=np.float64)
        if weight.shape != y.shape or not np.all(np.isfinite(weight) & (weight >= 0)) or not weight.any():
            raise ValueError("sample_weight must be one finite, non-negative number per row, not all zero")
        return cls(x, y, weight)

    def take(self, rows: Ints) -> "Examples":
        return Examples(self.x[rows], self.y[rows], self.weight[rows])

    def directions(self, monotone: Sequence[int] | None) -> tuple[int, ...]:
        """-1, 0 or +1 for each input: the prediction never rises with it, is free, or never falls."""
        inputs: int = self.x.shape[1]
        if monotone is None:
            return (0,) * inputs
        if len(monotone) != inputs or any(direction not in (-1, 0, 1) for direction in monotone):
            raise ValueError(f"monotone must be -1, 0 or 1 for each of the {inputs} inputs, not {list(monotone)}")
        return tuple(int(direction) for direction in monotone)
