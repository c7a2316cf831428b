"""Decide what to believe: set strays aside, let odd mixes be odd, and learn the plant's scales."""

from dataclasses import dataclass, replace

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.strength.plant import strays
from mixstrength.strength.plant.kernel import EFFECTS, Priors
from mixstrength.strength.plant.observations import WHOLE_BLOCK, Observations, Results
from mixstrength.strength.plant.posterior import Posterior, Scales, blocks_of

_ROUNDS = 2
_LEARNING_BLOCK = 100  # scales and strays show among close neighbours, and small blocks are quick to solve again
# How many observations each prior counts for: that of the surfaces, the batches and the tests; and each effect's.
_PRIOR_COUNTS, _EFFECT_PRIOR_COUNT = np.array([3.0, 4.0, 4.0]), 4.0
# Published series are smoother than production, so only true repeats can show that batches agree closely.
_LEAST_BATCH_SCALE, _REPEATS_TO_HALVE_IT = 0.5, 8.0


@dataclass(frozen=True)
class Belief:
    observed: Observations
    trusted: Bools
    centre: Floats
    expected_effects: Floats
    posterior: Posterior


def believe(results: Results, priors: Priors) -> Belief:
    observed = Observations.of(results, priors)
    points, blocks = observed.points, blocks_of(observed, priors, _LEARNING_BLOCK)
    centre = points.features().mean(axis=0)
    basis, expected = points.basis(points.features(centre)), priors.expected_effects(centre)
    residual = observed.residual - basis @ expected
    scales = Scales(np.array([1, observed.batch_scale, 1]), np.ones(len(EFFECTS)), np.zeros(observed.site[-1] + 1))

    trusted = ~strays.gross(observed, residual, basis**2 @ priors.effect_variances + priors.smooth_sds[0] ** 2)

    def solved(scales: Scales) -> Posterior:
        return Posterior(blocks, basis, residual, trusted, priors, scales)

    posterior = solved(scales)
    if (lone := strays.lone_strays(posterior, observed, trusted)).any():
        trusted &= ~lone
        posterior = solved(scales)
    vouched_misses = strays.vouched_for(posterior, observed, trusted)
    oddness = strays.oddness(posterior, observed, trusted, vouched_misses)
    if vouched_misses.any():
        trusted |= vouched_misses != 0
        posterior = solved(scales)
    within = (*observed.scatter_within(results, trusted), priors.test_variance(points))
    # An odd mix widens the doubt about all mixes once. Left longer, it would pass for scatter between batches.
    scales = replace(_likelier_scales(posterior, priors, *within), oddness=oddness)
    for _ in range(_ROUNDS):
        scales = _likelier_scales(solved(scales), priors, *within)
    if len(blocks) > 1:
        blocks = blocks_of(observed, priors, WHOLE_BLOCK if len(observed) <= WHOLE_BLOCK else WHOLE_BLOCK // 2)
    return Belief(observed, trusted, centre, expected, solved(scales))


def _likelier_scales(
    posterior: Posterior, priors: Priors, squares: Floats, freedom: Floats, test_variance: Floats
) -> Scales:
    """One step of MacKay's update: each variance becomes what it explains, over how much the data pin down."""
    parts = posterior.scales.parts
    explained, pinned = np.zeros((2, len(parts)))
    for block, precision, weights in posterior.precisions:
        explained += block.squares(weights)
        pinned += block.traces(precision)
    shares = np.array([np.full(len(squares), priors.batch_sd**2), test_variance])
    variance = parts[1:] @ shares
    explained[1:] += shares @ (squares / variance**2)
    pinned[1:] += shares @ (freedom / variance)
    pinned *= parts
    parts = (_PRIOR_COUNTS + parts**2 * explained) / (_PRIOR_COUNTS + pinned)
    parts[1] = max(parts[1], _LEAST_BATCH_SCALE / (1 + freedom.sum() / _REPEATS_TO_HALVE_IT))

    learnt = 1 - posterior.covariance.diagonal() / posterior.effect_variances
    effects = (_EFFECT_PRIOR_COUNT + posterior.effects**2 / priors.effect_variances) / (_EFFECT_PRIOR_COUNT + learnt)
    return Scales(parts, effects, posterior.scales.oddness)
