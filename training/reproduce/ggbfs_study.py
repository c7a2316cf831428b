"""The GGBFS paper's experiments (its sections 4 and 5), and the same networks on held-out studies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
from sklearn.preprocessing import MinMaxScaler

from mixstrength.concrete.arrays import Floats

from ..folds import Fold
from ..learners.network import fit_pso_bp
from ..metrics import squared_correlation
from ..optimisers import OPTIMISERS, Optimiser, ParticleSwarm
from ..optimisers.search import Search
from . import papers
from .budgets import Budget
from .jobs import Jobs
from .sample import Sample, random_split

COEFFICIENTS = (papers.GGBFS_COEFFICIENTS, *papers.GGBFS_TABLE_3)
PAPER_MODELS = ("BP", "PSO", "PSO-BP")
_RANDOM_TWINS = {"Random": "PSO", "Random-BP": "PSO-BP"}


@dataclass(frozen=True)
class Network:
    """One way to train. The defaults are what the paper settled on."""

    model: str
    iterations: int
    hidden: int = papers.GGBFS_HIDDEN
    swarm: int = papers.GGBFS_SWARM
    coefficients: tuple[float, float] = papers.GGBFS_COEFFICIENTS


@dataclass(frozen=True)
class Fit:
    predicted_mpa: list[float]
    """For every row of the sample."""
    evaluations: int


@dataclass(frozen=True)
class Study:
    searched: dict[Network, Floats]
    """Each candidate's mean R² on training, test and validation rows."""
    splits: list[Fold]
    on_splits: dict[str, list[Fit]]
    on_folds: dict[str, list[Fit]]


def run(sample: Sample, budget: Budget, seed: int, jobs: Jobs) -> Study:
    splits = [random_split(np.arange(len(sample.y)), (seed, number)) for number in range(budget.splits)]
    searched = _search(sample, splits[0], budget, seed, jobs)
    # The paper's choice, not the search's: the rows that the search saw are test rows in the other splits.
    fits = _compare(sample, [*splits, *sample.folds], budget, seed, jobs)
    on_splits = {model: runs[: len(splits)] for model, runs in fits.items()}
    return Study(searched, splits, on_splits, {model: runs[len(splits) :] for model, runs in fits.items()})


def _search(sample: Sample, split: Fold, budget: Budget, seed: int, jobs: Jobs) -> dict[Network, Floats]:
    bp, pso = Network("BP", budget.pso_iterations), Network("PSO", budget.pso_iterations)
    repeats = {replace(bp, hidden=hidden): budget.bp_repeats for hidden in budget.hidden_sizes}
    repeats |= {replace(pso, hidden=hidden): budget.pso_repeats for hidden in budget.hidden_sizes}
    for hidden, swarm, coefficients in product(
        budget.hidden_sizes if budget.full_grid else [pso.hidden], budget.swarm_sizes, COEFFICIENTS
    ):
        repeats[replace(pso, hidden=hidden, swarm=swarm, coefficients=coefficients)] = budget.pso_repeats
    runs = [(network, repeat) for network, count in repeats.items() for repeat in range(count)]
    # With the small networks first, the progress bar would promise far too early an end.
    np.random.default_rng(seed).shuffle(runs)
    scores = jobs.run(
        "Neurons and swarms",
        {(network, n): partial(score_network, sample.x, sample.y, split, network, (seed, n)) for network, n in runs},
    )
    return {
        network: np.mean([scores[network, repeat] for repeat in range(count)], axis=0)
        for network, count in repeats.items()
    }


def _compare(sample: Sample, splits: list[Fold], budget: Budget, seed: int, jobs: Jobs) -> dict[str, list[Fit]]:
    def fit_all(label: str, iterations: dict[tuple[str, int], int]) -> dict[tuple[str, int], Fit]:
        return jobs.run(
            label,
            {
                (model, n): partial(fit_network, sample.x, sample.y, splits[n], Network(model, count), (seed, n))
                for (model, n), count in iterations.items()
            },
        )

    numbers = range(len(splits))
    fits = fit_all("Splits and folds", dict.fromkeys(product(PAPER_MODELS, numbers), budget.pso_iterations))
    # The stopping rule decides what a swarm spends, so each random search follows its twin.
    equal_iterations = {
        (model, n): fits[twin, n].evaluations // papers.GGBFS_SWARM
        for (model, twin), n in product(_RANDOM_TWINS.items(), numbers)
    }
    fits |= fit_all("Random search", equal_iterations)
    return {model: [fits[model, n] for n in numbers] for model in (*PAPER_MODELS, *_RANDOM_TWINS)}


@dataclass
class _Metered(Optimiser):
    """An optimiser that remembers what it spent."""

    inner: Optimiser
    evaluations: int = 0

    def iterate(self, search: Search, iterations: int) -> Iterator[None]:
        yield from self.inner.iterate(search, iterations)
        self.evaluations = search.evaluations


def fit_network(x: Floats, y: Floats, split: Fold, network: Network, seed: tuple[int, int]) -> Fit:
    """Train on the split's first rows, which alone set the scaling to [−1, 1] (equation 6)."""
    train = split[0]
    inputs = MinMaxScaler((-1, 1)).fit(x[train]).transform(x)
    scale = MinMaxScaler((-1, 1)).fit(y[train, np.newaxis])
    start = _Metered(OPTIMISERS["random"] if network.model in _RANDOM_TWINS else ParticleSwarm(*network.coefficients))
    weights = fit_pso_bp(
        inputs[train],
        scale.transform(y[train, np.newaxis]).ravel(),
        hidden=network.hidden,
        rng=np.random.default_rng(seed),
        optimiser=None if network.model == "BP" else start,
        population=network.swarm,
        iterations=network.iterations,
        epochs=1000 if network.model.endswith("BP") else 0,
    )
    return Fit(scale.inverse_transform(weights.predict(inputs)[:, np.newaxis]).ravel().tolist(), start.evaluations)


def score_network(x: Floats, y: Floats, split: Fold, network: Network, seed: tuple[int, int]) -> list[float]:
    """R² on the training and test rows, and that of a second network on a fifth of the training rows kept from it."""
    inner = random_split(split[0], seed)
    predicted, inner_predicted = (np.array(fit_network(x, y, s, network, seed).predicted_mpa) for s in (split, inner))
    validation = squared_correlation(y[inner[1]], inner_predicted[inner[1]])
    return [*(squared_correlation(y[rows], predicted[rows]) for rows in split), validation]
