"""A linear mixed model of ln strength: effects for each study, an error for each mix, and noise for each test.

This is the model that the library conditions on a plant's tests, here fitted to many studies at once.
Time and memory grow in proportion to the rows.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.physics import STANDARD_CURING_C
from mixstrength.strength.law import Drivers
from mixstrength.strength.scatter import SLOPE, effect_basis

from ..data import Dataset

# Typical spreads, which stand wherever the data say little: the level, the w/b and replacement slopes and the rate
# of gain between studies; then between mixes, between tests, and at early ages.
TYPICAL_SDS = np.array([0.25, 0.3, 0.4, 0.1, 0.08, 0.04, 0.05])
STUDY_EFFECTS = 4
_LN_SD_DOUBT = 0.5
_HALF_WEIGHT_Z = 2.5
_UNKNOWN_LEVEL_VARIANCE = 25.0


def _summing(ids: Ints) -> tuple[csr_array, Ints]:
    members = np.unique(ids, return_inverse=True)[1]
    return csr_array((np.ones(len(ids)), (members, np.arange(len(ids))))), members


class MixedModel:
    """The covariance of a data set's results. `drivers` are those of its mixes."""

    def __init__(self, dataset: Dataset, drivers: Drivers, sds: Floats = TYPICAL_SDS) -> None:
        self._basis = effect_basis(drivers, STANDARD_CURING_C)[:STUDY_EFFECTS].T
        self._earliness = np.minimum(drivers.gain, 0)
        self._by_study, self._study = _summing(dataset.study)
        self._basis[:, SLOPE] -= self.study_means(self._basis[:, SLOPE])
        self._by_mix, self._mix = _summing(dataset.mix_id)
        self._unknown_level = self._by_mix @ dataset.ratio_only.astype(float) > 0
        self._doubt: Floats = np.zeros(len(self._mix))
        self.use(sds)

    def use(self, sds: Floats) -> None:
        """Adopt these spreads, in the order of `TYPICAL_SDS`."""
        self.sds = sds
        mix_sd, test_sd, early_sd = sds[STUDY_EFFECTS:]
        noise = test_sd**2 + (early_sd * self._earliness) ** 2
        self._own_variance: Floats = noise + mix_sd**2
        self._precision = 1 / (noise + self._doubt)
        mix_variance = np.where(self._unknown_level, _UNKNOWN_LEVEL_VARIANCE, mix_sd**2)
        self._pooling = 1 / (self._by_mix @ self._precision + 1 / mix_variance)
        self._whitened = self._within_studies(self._basis)
        information = np.diag(sds[:STUDY_EFFECTS] ** -2.0) + self._projected(self._basis)
        self._covariance = np.linalg.inv(information)
        self._ln_determinant = (
            np.log(mix_variance / self._pooling).sum()
            - np.log(self._precision).sum()
            + (np.linalg.slogdet(information)[1] + 2 * np.log(sds[:STUDY_EFFECTS]).sum()).sum()
        )

    def solve(self, columns: Floats) -> Floats:
        """The inverse covariance of the results, times `columns` (Woodbury, first for mixes, then for studies)."""
        return self._within_studies(columns - self.study_effects(columns))

    def study_means(self, values: Floats) -> Floats:
        means: Floats = (self._by_study @ values / np.bincount(self._study))[self._study]
        return means

    def study_effects(self, columns: Floats) -> Floats:
        """The part of each column that is best put down to its study."""
        effects = (self._covariance @ self._projected(columns))[self._study]
        explained: Floats = np.einsum("nk,nkc->nc", self._basis, effects)
        return explained

    def discount_outliers(self, residuals: Floats) -> None:
        """Give results that lie far from the rest of their own study a larger variance."""
        squares = (residuals - self.study_effects(residuals[:, None])[:, 0]) ** 2 * ~self._unknown_level[self._mix]
        self._doubt = self._own_variance * (squares / self._own_variance / _HALF_WEIGHT_Z**2) ** 2
        self.use(self.sds)

    def fit_spreads(self, residuals: Floats) -> None:
        """Adopt the likeliest spreads for these residuals."""

        def cost(ln_sds: Floats) -> float:
            self.use(np.exp(ln_sds))
            surprise = (((ln_sds - np.log(TYPICAL_SDS)) / _LN_SD_DOUBT) ** 2).sum()
            return float(residuals @ self.solve(residuals[:, None])[:, 0] + self._ln_determinant + surprise)

        bounds = [(np.log(0.005), np.log(3))] * len(TYPICAL_SDS)
        self.use(np.exp(minimize(cost, np.log(self.sds), method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}).x))

    def _within_studies(self, columns: Floats) -> Floats:
        weighted = self._precision[:, None] * columns
        shared = (self._pooling[:, None] * (self._by_mix @ weighted))[self._mix]
        result: Floats = weighted - self._precision[:, None] * shared
        return result

    def _projected(self, columns: Floats) -> Floats:
        products = self._whitened[:, :, None] * columns[:, None, :]
        sums: Floats = self._by_study @ products.reshape(len(columns), -1)
        return sums.reshape(-1, *products.shape[1:])
