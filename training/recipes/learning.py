"""Tune and fit the papers' learners on named inputs, and hand them over as a model stores them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import orjson

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.strength.families import Family
from mixstrength.strength.learners import Booster, Learner, Network

from ..folds import Fold
from ..learners.boosting import Settings, fit_booster, tune
from ..learners.network import fit_pso_bp
from ..learners.trees import Parameters
from .plan import Plan

_PAPER_HIDDEN_UNITS = 15
_MEMBER_HIDDEN_UNITS = 6
_MEMBERS = 5
_WEIGHT_DECAYS = (100.0, 10.0, 1.0, 0.1, 0.01)
_LN_STRENGTH_UNIT = 0.3  # brings residuals of ln strength to about [−1, 1]


@dataclass(frozen=True)
class Task:
    """A regression. `directions` names the columns of `x`, each with −1, 0 or +1 for the way it must act."""

    directions: Mapping[str, int]
    x: Floats
    y: Floats
    weight: Floats
    tree_parameters: Parameters = field(default_factory=dict)  # in place of the paper's

    def take(self, rows: Ints) -> "Task":
        return replace(self, x=self.x[rows], y=self.y[rows], weight=self.weight[rows])

    @property
    def monotone(self) -> list[int]:
        return list(self.directions.values())


Tuned = Callable[[Task], Learner]


def tuned_learner(family: Family, task: Task, folds: Sequence[Fold], plan: Plan, *, as_published: bool) -> Tuned:
    """Choose the learner's settings on `folds`, and return what fits it with them."""
    optimiser = plan.optimiser_for(family)
    if plan.learner_for(family) == "booster":
        found = tune(
            task.x,
            task.y,
            folds,
            optimiser=optimiser,
            population=plan.population or 10,
            iterations=plan.iterations or 6,
            seed=plan.seed,
            sample_weight=task.weight,
            monotone=task.monotone,
            fixed={**task.tree_parameters, "num_parallel_tree": 1},  # averaging moves the best settings little
        )
        return partial(_booster, settings=found.settings, seed=plan.seed)

    swarm = _Swarm(optimiser, plan.population or 30, plan.iterations or (2000 if as_published else 30), plan.seed)
    if as_published:
        return swarm.paper_network
    return partial(swarm.ensemble, weight_decay=_best_weight_decay(swarm, task, folds), members=_MEMBERS)


def _booster(task: Task, *, settings: Settings, seed: int) -> Booster:
    booster = fit_booster(
        task.x,
        task.y,
        settings,
        seed=seed,
        sample_weight=task.weight,
        monotone=task.monotone,
        fixed=task.tree_parameters,
    )
    booster.feature_names = list(task.directions)
    return Booster(
        inputs=list(task.directions), settings=vars(settings), xgboost_json=orjson.loads(booster.save_raw("json"))
    )


@dataclass(frozen=True)
class _Swarm:
    optimiser: str
    population: int
    iterations: int
    seed: int

    def paper_network(self, task: Task) -> Network:
        """Fifteen units, everything scaled to [−1, 1], and a tenth of the rows kept back to stop the training."""
        centre, half_range = (task.y.max() + task.y.min()) / 2, np.ptp(task.y) / 2 or 1.0
        return self._mean_of(task, 1, _PAPER_HIDDEN_UNITS, centre, half_range, weight_decay=0.0, epochs=1000)

    def ensemble(self, task: Task, *, weight_decay: float, members: int) -> Network:
        return self._mean_of(task, members, _MEMBER_HIDDEN_UNITS, 0.0, _LN_STRENGTH_UNIT, weight_decay, epochs=60)

    def _mean_of(
        self, task: Task, members: int, hidden: int, centre: float, unit: float, weight_decay: float, epochs: int
    ) -> Network:
        middle, half_range = (task.x.max(axis=0) + task.x.min(axis=0)) / 2, np.ptp(task.x, axis=0) / 2
        scale = np.divide(1, half_range, out=np.zeros_like(middle), where=half_range > 1e-9)
        rng = np.random.default_rng(self.seed)
        fits = [
            fit_pso_bp(
                (task.x - middle) * scale,
                (task.y - centre) / unit,
                hidden=hidden,
                rng=rng,
                optimiser=self.optimiser,
                population=self.population,
                iterations=self.iterations,
                epochs=epochs,
                weight_decay=weight_decay,
                sample_weight=task.weight,
                monotone=task.monotone,
            )
            for _ in range(members)
        ]
        weights = np.hstack([fit.hidden_weights for fit in fits]) * scale[:, None]
        return Network(
            inputs=list(task.directions),
            settings={"members": members, "hidden_units": hidden, "weight_decay": weight_decay},
            hidden_weights=weights.tolist(),
            hidden_bias=(np.concatenate([fit.hidden_bias for fit in fits]) - middle @ weights).tolist(),
            output_weights=(np.concatenate([fit.output_weights for fit in fits]) * unit / members).tolist(),
            output_bias=centre + unit * float(np.mean([fit.output_bias for fit in fits])),
        )


def _best_weight_decay(swarm: _Swarm, task: Task, folds: Sequence[Fold]) -> float:
    errors = []
    for weight_decay in _WEIGHT_DECAYS:
        error = 0.0
        for train, held in folds:
            network = swarm.ensemble(task.take(train), weight_decay=weight_decay, members=2)
            error += float(task.weight[held] @ (network.predict(task.x[held]) - task.y[held]) ** 2)
        errors.append(error)
    # The folds are noisy, so a lighter penalty must earn its place by a clear margin.
    return _WEIGHT_DECAYS[int(np.argmax(np.array(errors) <= 1.03 * min(errors)))]
