"""A lone mix goes through the formulas as plain numbers, and a table as columns."""

import numpy as np

from tests.strength.blends import random_blends


def test_a_mix_gets_the_same_alone_as_in_a_table(model):
    mixes, estimate = random_blends(200), model.predictor.estimate
    together, alone = estimate(mixes), [estimate(mixes.take(slice(row, row + 1))) for row in range(len(mixes))]
    for name in ("ln_median", "ln_upper", "mean_variance", "test_variance"):
        np.testing.assert_allclose(np.concatenate([getattr(each, name) for each in alone]), getattr(together, name))
