"""The GGBFS paper's three ways to train a network: back-propagation, a swarm, or a swarm and then back-propagation.

As in the paper, back-propagation means Levenberg–Marquardt. Scale x and y to about [−1, 1] first.
"""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import ThreadpoolController

from mixstrength.concrete.arrays import Floats

from ..optimisers import Optimiser, find_optimiser
from .examples import Examples
from .levenberg_marquardt import levenberg_marquardt
from .perceptron import Residuals, Weights, monotone_bounds, nguyen_widrow

__all__ = ["Weights", "fit_pso_bp"]

# The paper gives no box for the swarm. Levenberg–Marquardt is free to leave it.
_SWARM_REACH = 1.0
# On matrices this small threads only cost time, and their number would change the last digits.
_THREADS = ThreadpoolController()


def fit_pso_bp(
    x: Floats,
    y: Floats,
    *,
    hidden: int,
    rng: np.random.Generator,
    optimiser: str | Optimiser | None = "pso",
    population: int = 30,
    iterations: int = 2000,
    epochs: int = 1000,
    validation_share: float = 0.1,
    weight_decay: float = 0.0,
    sample_weight: Floats | None = None,
    monotone: Sequence[int] | None = None,
) -> Weights:
    """Fit a network with `hidden` tanh units: the optimiser finds a start, and Levenberg–Marquardt refines it.

    `optimiser=None` is back-propagation alone, from Nguyen–Widrow weights. `epochs=0` is the swarm alone.

    One of two things holds back overfitting. By default a random `validation_share` of the rows, which the swarm does
    not see either, stops the refinement. Or `weight_decay` times every squared parameter but the output bias is added
    to the weighted sum of squared residuals.

    `monotone` gives -1, 0 or +1 per input. The signs of the weights guarantee that direction at every x.
    """
    examples = Examples.checked(x, y, sample_weight)
    if hidden < 1 or epochs < 0:
        raise ValueError(f"need at least 1 hidden unit and 0 epochs, not {hidden} and {epochs}")
    if not 0 <= validation_share < 1:
        raise ValueError(f"validation_share must be at least 0 and below 1, not {validation_share}")
    if not 0 <= weight_decay < np.inf:
        raise ValueError(f"weight_decay must be finite and not negative, not {weight_decay}")
    inputs = examples.x.shape[1]
    lower, upper = monotone_bounds(examples.directions(monotone), hidden)
    decay = np.append(np.full(lower.size - 1, float(weight_decay)), 0.0)
    stops_early = epochs > 0 and not weight_decay
    residuals, validation = _hold_out(examples, validation_share if stops_early else 0.0, rng)

    with _THREADS.limit(limits=1, user_api="blas"):
        if optimiser is None:
            start = nguyen_widrow(inputs, hidden, rng).to_vector()
            # Mirrored rather than clipped, which would switch half the units off.
            start = np.where((start < lower) | (start > upper), -start, start)
        else:
            box = np.maximum(lower, -_SWARM_REACH), np.minimum(upper, _SWARM_REACH)
            best = find_optimiser(optimiser).minimise(
                residuals.swarm_cost(decay), *box, population=population, iterations=iterations, rng=rng
            )
            start = best.point
        vector = levenberg_marquardt(
            residuals, start, bounds=(lower, upper), epochs=epochs, decay=decay, validation=validation
        )
    return Weights.from_vector(vector, inputs)


def _hold_out(examples: Examples, share: float, rng: np.random.Generator) -> tuple[Residuals, Residuals | None]:
    rows = np.flatnonzero(examples.weight)
    count = min(round(share * rows.size), rows.size - 1)
    if count == 0:
        return Residuals(examples.take(rows)), None
    rows = rng.permutation(rows)
    return Residuals(examples.take(rows[count:])), Residuals(examples.take(rows[:count]))
