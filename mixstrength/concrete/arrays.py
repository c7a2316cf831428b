"""Names for the array types that the project passes around, and two helpers that keep to them."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


def operand(column: Floats) -> Floats:
    """A column for a formula. That of a lone mix becomes a plain number, on which arithmetic is ten times as quick."""
    number: Floats = column[0] if column.shape == (1,) else column
    return number


def sums_by(ids: Ints, values: Floats | Ints | Bools) -> Floats:
    """The sum of `values` for each of the numbers 0, 1, 2… in `ids`."""
    return np.bincount(ids, values).astype(float, copy=False)
