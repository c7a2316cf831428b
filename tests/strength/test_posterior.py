"""The plant's algebra, against the textbook's with every matrix written out."""

import numpy as np
import pytest

from mixstrength.strength.plant.posterior import Observations, Posterior


@pytest.mark.parametrize("seed", range(3))
def test_the_posterior_is_that_of_the_whole_covariance(seed):
    rng, results, batches, size = np.random.default_rng(seed), 20, 8, 6
    batch, entries = rng.permutation(results) % batches, rng.integers(size, size=(batches, 3))
    observed = Observations(rng.normal(size=results), batch, entries, *rng.normal(size=(2, results, 3)))
    root, of_batches, of_tests = (
        rng.normal(size=(size, size)),
        rng.lognormal(size=(batches, 3)),
        rng.lognormal(size=results),
    )
    posterior = Posterior(observed, root @ root.T, of_batches, of_tests)

    # All the unknowns are z, then each batch's u, then each ε.
    on_z = np.einsum("nj,njm->nm", observed.z_loadings, np.eye(size)[entries[batch]])
    on_u = (np.eye(batches)[batch][:, :, None] * observed.u_loadings[:, None]).reshape(results, -1)
    loadings, prior = np.hstack([on_z, on_u, np.eye(results)]), np.diag([*np.zeros(size), *of_batches.flat, *of_tests])
    prior[:size, :size] = root @ root.T
    gain = prior @ loadings.T @ np.linalg.inv(loadings @ prior @ loadings.T)
    mean, covariance = gain @ observed.y, prior - gain @ loadings @ prior
    moments = np.array([mean, covariance.diagonal()])

    assert posterior.z == pytest.approx(mean[:size])
    assert posterior.fitted_variances() == pytest.approx((on_z @ covariance[:size, :size] @ on_z.T).diagonal())
    assert np.array(posterior.batch_errors(1)) == pytest.approx(moments[:, size + 1 : -results : 3])
    assert np.array(posterior.test_errors()) == pytest.approx(moments[:, -results:])
    k = on_z @ posterior.prior
    k, variance = posterior.with_batches(batch, observed.u_loadings, k, np.vecdot(k, on_z))
    assert variance - np.vecdot(k @ posterior.reduction, k) == pytest.approx(moments[1, -results:])
