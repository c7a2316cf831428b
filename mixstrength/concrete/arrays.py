"""Names for the array types that the project passes around, and a sum by groups that keeps to them."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


def sums_by(ids: Ints, values: Floats | Ints | Bools) -> Floats:
    """The sum of `values` for each of the numbers 0, 1, 2… in `ids`."""
    return np.bincount(ids, values).astype(float, copy=False)
