"""Choose the tests that would remove the most doubt."""

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Floats, Ints


class Doubt:
    """What is unknown of some mean strengths, as tests of them are planned. No result is needed, only its variance.

    `covariance` (n, n) is between the means, `noise` (n,) is the variance of one test of each, and `care` (n,) is
    how much each matters.
    """

    def __init__(self, covariance: Floats, noise: Floats, care: Floats) -> None:
        self._covariance, self._noise, self._care = covariance.copy(), noise, care / care.sum()

    @property
    def deviation(self) -> float:
        """The root of the means' variance, weighted by care."""
        return float(np.sqrt(self._care @ self._covariance.diagonal()))

    @property
    def gains(self) -> Floats:
        """How much of that variance one test of each mean would remove."""
        explained: Floats = np.einsum("ij,ij,j->i", self._covariance, self._covariance, self._care)
        return explained / (self._covariance.diagonal() + self._noise)

    def count_tests(self, tested: Ints) -> None:
        for mean in tested:
            with_others = self._covariance[mean].copy()
            self._covariance -= np.outer(with_others, with_others / (with_others[mean] + self._noise[mean]))


def most_telling(covariance: Floats, noise: Floats, care: Floats, count: int) -> tuple[list[int], list[float]]:
    """Distinct means to test, each the one that then gains most; and the deviation before any test and after each."""
    doubt = Doubt(covariance, noise, care)
    chosen, deviations = list[int](), [doubt.deviation]
    for _ in range(min(count, len(noise))):
        checkpoint()
        gains = doubt.gains
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        doubt.count_tests(np.array(chosen[-1:]))
        deviations.append(doubt.deviation)
    return chosen, deviations
