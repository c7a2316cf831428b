"""Choose the mixes whose tests would remove the most doubt."""

import numpy as np

from mixstrength.concrete.arrays import Floats


def most_telling(covariance: Floats, noise: Floats, care: Floats, count: int) -> tuple[list[int], list[float]]:
    """Candidates one at a time, each the one that most reduces the variance of all, weighted by `care`.

    `covariance` is between the candidates' means, and `noise` is the variance of a test of each. Also gives the root
    of the weighted mean variance: before any test, and after each.
    """
    covariance, care = covariance.copy(), care / care.sum()
    chosen: list[int] = []
    doubts = [care @ covariance.diagonal()]
    for _ in range(min(count, len(noise))):
        of_result = covariance.diagonal() + noise
        gain = covariance**2 @ care / of_result
        gain[chosen] = -1
        best = int(gain.argmax())
        covariance -= np.outer(covariance[best], covariance[best] / of_result[best])
        chosen.append(best)
        doubts.append(care @ covariance.diagonal())
    return chosen, np.sqrt(doubts).tolist()
