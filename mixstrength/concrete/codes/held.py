"""Both codes count what a blended cement holds."""

from collections.abc import Callable

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.cements import CEMENTS, Cement
from mixstrength.concrete.fields import CEMENT_TYPE
from mixstrength.concrete.mixes import Mixes


def of_each_cement(mixes: Mixes, figure: Callable[[Cement], float]) -> Floats:
    """`figure` for each mix's cement, worked out once for each distinct one."""
    numbers, which = np.unique(mixes.column(CEMENT_TYPE), return_inverse=True)
    figures: Floats = np.array([figure(CEMENTS[int(number)]) for number in numbers], dtype=float)[which]
    return figures
