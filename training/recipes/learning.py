"""Tune and fit the papers' learners on named inputs, and hand them over as a model stores them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import msgspec
import numpy as np
from scipy.optimize import minimize

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.fields import BINDER
from mixstrength.strength.families import Family
from mixstrength.strength.learners import LN_WATER, LN_WATER_BINDER, Booster, Learner, Network, Ramp

from ..folds import Fold
from ..learners.boosting import Settings, fit_booster, tune
from ..learners.network import Weights, fit_pso_bp
from ..learners.trees import Parameters
from .fit_options import FitOptions

_PAPER_HIDDEN_UNITS = 15
_MEMBER_HIDDEN_UNITS, _MEMBERS, _MEMBER_EPOCHS = 6, 4, 20
_WEIGHT_DECAYS = (12.0, 1.5, 0.25, 0.05, 0.01)
_LN_STRENGTH_UNIT = 0.3  # brings residuals of ln strength to about [−1, 1]
_FREED = {LN_WATER_BINDER, LN_WATER}
_SEARCH, _LARGE_SEARCH, _LARGE_ROWS = (10, 6), (6, 3), 5000  # population and iterations, for a booster
_RAMP_SHARE = 0.7  # of the slack; with more, too much of the slope would be left to steps
_RAMP_QUANTILES = (0.02, 0.5, 0.98)


@dataclass(frozen=True)
class Task:
    """A regression. `directions` names the columns of `x`, each with −1, 0 or +1 for the way it must act.

    With a law beneath it, the learner may lean the wrong way by `slacks`, since the law is steeper than that.
    """

    directions: Mapping[str, int]
    x: Floats
    y: Floats
    weight: Floats
    slacks: Mapping[str, float] = field(default_factory=dict)
    between_studies: bool = False
    tree_parameters: Parameters = field(default_factory=dict)  # in place of the paper's

    def take(self, rows: Ints) -> "Task":
        return replace(self, x=self.x[rows], y=self.y[rows], weight=self.weight[rows])

    def only(self, names: Sequence[str]) -> "Task":
        columns = [list(self.directions).index(name) for name in names]
        return replace(self, directions={name: self.directions[name] for name in names}, x=self.x[:, columns])

    @property
    def monotone(self) -> list[int]:
        return list(self.directions.values())


Tuned = Callable[[Task], Learner]


def tuned_learner(
    family: Family, task: Task, folds: Sequence[Fold], options: FitOptions, *, as_published: bool
) -> Tuned:
    """Choose the learner's settings on `folds`, and return what fits it with them."""
    optimiser = options.optimiser_for(family)
    if options.learner_for(family) == "booster":
        population, iterations = _LARGE_SEARCH if len(task.y) > _LARGE_ROWS else _SEARCH
        tuned = tune(
            task.x,
            _above_ramps(task)[1],
            folds,
            optimiser=optimiser,
            population=options.population or population,
            iterations=options.iterations or iterations,
            seed=options.seed,
            sample_weight=task.weight,
            monotone=task.monotone,
            fixed={**task.tree_parameters, "num_parallel_tree": 1},  # averaging moves the best settings little
        )
        return partial(_booster, settings=tuned.settings, seed=options.seed)

    swarm = _Swarm(
        optimiser, options.population or 30, options.iterations or (2000 if as_published else 15), options.seed
    )
    if as_published:
        return swarm.paper_network
    return partial(swarm.ensemble, weight_decay=_best_weight_decay(swarm, task, folds), members=_MEMBERS)


def _above_ramps(task: Task) -> tuple[list[Ramp], Floats]:
    ramps = []
    for name, slack in task.slacks.items():
        place, slope = list(task.directions).index(name), -task.directions[name] * _RAMP_SHARE * slack
        low, middle, high = np.quantile(task.x[:, place], _RAMP_QUANTILES)
        # Few studies test lean mixes, so no leaf there weighs enough to take the ramp back: it would be a bias.
        high = middle if task.between_studies else high
        ramps.append(Ramp(input=place, slope=slope, low=low, high=high, at_zero=-slope * middle))
    return ramps, task.y - sum(ramp(task.x) for ramp in ramps)


def _booster(task: Task, *, settings: Settings, seed: int) -> Booster:
    ramps, y = _above_ramps(task)
    booster = fit_booster(
        task.x, y, settings, seed=seed, sample_weight=task.weight, monotone=task.monotone, fixed=task.tree_parameters
    )
    booster.feature_names = list(task.directions)
    trees = msgspec.json.decode(booster.save_raw("json"))
    return Booster(inputs=list(task.directions), settings=vars(settings), ramps=ramps, xgboost_json=trees)


@dataclass(frozen=True)
class _Swarm:
    optimiser: str
    population: int
    iterations: int
    seed: int

    def paper_network(self, task: Task) -> Network:
        """Fifteen units, everything scaled to [−1, 1], and a tenth of the rows kept back to stop the training."""
        centre, unit = (task.y.max() + task.y.min()) / 2, np.ptp(task.y) / 2 or 1.0
        middle, half_range = (task.x.max(axis=0) + task.x.min(axis=0)) / 2, np.ptp(task.x, axis=0) / 2
        scaled = replace(task, y=(task.y - centre) / unit)
        (fit,) = self._members(scaled, middle, half_range, 1, _PAPER_HIDDEN_UNITS, weight_decay=0.0, epochs=1000)
        fit = replace(fit, output_weights=fit.output_weights * unit, output_bias=centre + unit * fit.output_bias)
        return _network(task, fit, {"members": 1, "hidden_units": _PAPER_HIDDEN_UNITS, "weight_decay": 0.0})

    def ensemble(self, task: Task, *, weight_decay: float, members: int) -> Network:
        """Small networks, joined so that they lean the wrong way by no more than the slack.

        Between studies it pays to leave them free in water and binder. One source has too few mixes for that.
        """
        ramps: list[Ramp]
        if task.between_studies:
            task = task.only([name for name in task.directions if name != BINDER])  # the two logarithms give it
            task = replace(task, directions={**task.directions, **dict.fromkeys(_FREED & set(task.directions), 0)})
            ramps, y, slack = [], task.y, task.slacks[LN_WATER_BINDER]
        else:
            (ramps, y), slack = _above_ramps(task), 0.0
        scaled, middle, reach = replace(task, y=y / _LN_STRENGTH_UNIT), task.x.mean(axis=0), 2 * task.x.std(axis=0)
        fits = self._members(scaled, middle, reach, members, _MEMBER_HIDDEN_UNITS, weight_decay, _MEMBER_EPOCHS)
        joined = _joined(replace(task, y=y), fits, slack, ridge=weight_decay * members)
        settings = {"members": members, "hidden_units": _MEMBER_HIDDEN_UNITS, "weight_decay": weight_decay}
        return _network(task, joined, settings, ramps)

    def _members(
        self, task: Task, middle: Floats, reach: Floats, count: int, hidden: int, weight_decay: float, epochs: int
    ) -> list[Weights]:
        """Networks fitted on scaled inputs, with that scaling then folded into their weights."""
        scale = np.divide(1, reach, out=np.zeros_like(middle), where=reach > 1e-9)
        rng, fits = np.random.default_rng(self.seed), []
        for _ in range(count):
            fit = fit_pso_bp(
                (task.x - middle) * scale,
                task.y,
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
            weights = fit.hidden_weights * scale[:, None]
            fits.append(replace(fit, hidden_weights=weights, hidden_bias=fit.hidden_bias - middle @ weights))
        return fits


def _joined(task: Task, fits: Sequence[Weights], slack: float, ridge: float) -> Weights:
    """One output layer over all the members' units, refitted within the slack.

    tanh is never steeper than 1. So with output weights of 0 or more, the network's slope is at most the sum of each
    unit's output weight times its own slope, where that is positive. This bounds it at every input.
    """
    signs = np.where(np.concatenate([fit.output_weights for fit in fits]) < 0, -1, 1)
    weights = np.hstack([fit.hidden_weights for fit in fits]) * signs
    bias = np.concatenate([fit.hidden_bias for fit in fits]) * signs
    of_input = dict(zip(task.directions, weights, strict=True))
    # Less binder raises w/b alone, and more water raises both.
    rises = np.maximum([of_input[LN_WATER_BINDER], of_input[LN_WATER_BINDER] + of_input.get(LN_WATER, 0)], 0)

    units = np.tanh(task.x @ weights + bias)
    mean_unit, mean_y = (np.average(each, axis=0, weights=task.weight) for each in (units, task.y))
    weighted = (units - mean_unit).T * task.weight
    curvature, pull = weighted @ (units - mean_unit) + ridge * np.eye(len(bias)), weighted @ task.y
    size = np.trace(curvature) / len(bias) * 1e-3
    output = minimize(
        lambda at: (at @ (curvature @ at / 2 - pull) / size, (curvature @ at - pull) / size),
        np.zeros(len(bias)),
        jac=True,
        method="SLSQP",
        bounds=[(0, None)] * len(bias),
        constraints={"type": "ineq", "fun": lambda at: slack - rises @ at, "jac": lambda at: -rises},
    ).x.clip(0)
    if (steepest := (rises @ output).max()) > slack:  # the solver keeps its bounds only to a tolerance
        output *= slack / steepest
    return Weights(weights, bias, output, float(mean_y - mean_unit @ output))


def _network(task: Task, weights: Weights, settings: dict[str, float], ramps: Sequence[Ramp] = ()) -> Network:
    layers = {name: np.asarray(value).tolist() for name, value in vars(weights).items()}
    return Network(inputs=list(task.directions), ramps=ramps, settings=settings, **layers)


def _best_weight_decay(swarm: _Swarm, task: Task, folds: Sequence[Fold]) -> float:
    """Lighten the penalty for as long as the held-out error falls."""
    best, least_error = _WEIGHT_DECAYS[0], np.inf
    for weight_decay in _WEIGHT_DECAYS:
        error = 0.0
        for train, held in folds:
            network = swarm.ensemble(task.take(train), weight_decay=weight_decay, members=1)
            left = task.take(held).only(network.inputs)
            error += float(left.weight @ (network.predict(left.x) - left.y) ** 2)
        if error >= least_error:
            break
        best, least_error = weight_decay, error
    return best
