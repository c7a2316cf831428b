"""The GGBFS study's results, table for table beside the paper's."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import numpy as np

from mixstrength.concrete.arrays import Floats

from .. import metrics
from . import charts, papers
from .budgets import Budget
from .common_sections import SIDES, held_out, opening, predicted_figure, scores
from .ggbfs_study import COEFFICIENTS, PAPER_MODELS, Network, Study
from .measures import GGBFS_MEASURES, success_rate_percent
from .report import Figure, Row, Section, Table
from .sample import STRENGTH, Sample

_SEARCH_SIDES = (*SIDES, "Validation")
_HIDDEN_RULES: dict[str, Callable[[int], float]] = {
    "0.75 n": lambda n: 0.75 * n,
    "n + 1": lambda n: n + 1,
    "2 n": lambda n: 2 * n,
    "2 n + 1": lambda n: 2 * n + 1,
    "3 n": lambda n: 3 * n,
    "(4 n² + 3) / (n² − 8)": lambda n: (4 * n**2 + 3) / (n**2 - 8),
}


def sections(sample: Sample, study: Study, budget: Budget) -> list[Section]:
    runs = {model: [np.array(fit.predicted_mpa) for fit in fits] for model, fits in study.on_splits.items()}
    scored = {
        model: [scores(GGBFS_MEASURES, sample.y, *run) for run in zip(predictions, study.splits, strict=True)]
        for model, predictions in runs.items()
    }
    best = {model: int(np.argmin([run["Test RMSE"] for run in scored[model]])) for model in PAPER_MODELS}
    on_folds = {model: [np.array(fit.predicted_mpa) for fit in fits] for model, fits in study.on_folds.items()}
    return [
        opening(sample, budget, papers.GGBFS_TITLE, papers.GGBFS_ROWS, _ranges(sample)),
        _search(sample, study, budget),
        _accuracy(sample, study, runs, scored, best),
        _success(sample, study, runs, best),
        _stability(study, scored),
        held_out(sample, GGBFS_MEASURES, on_folds, {model: _mean(scored[model])["Test RMSE"] for model in runs}),
    ]


def _mean(runs: list[dict[str, float]]) -> dict[str, float]:
    return {column: float(np.mean([run[column] for run in runs])) for column in runs[0]}


def _cited(model: str, columns: Iterable[str], table: Mapping[str, tuple[float, ...]]) -> Row:
    return {"Model": model, "Source": "Paper", **dict(zip(columns, table[model], strict=True))}


def _ranges(sample: Sample) -> Table:
    theirs = {**sample.family.published_ranges, STRENGTH: papers.GGBFS_STRENGTH_RANGE_MPA}
    rows: list[Row] = [
        {"Variable": sample.label(name), "Minimum": values.min(), "Maximum": values.max()}
        | {"Paper's minimum": float(theirs[name][0]), "Paper's maximum": float(theirs[name][1])}
        for name, values in sample.columns.items()
    ]
    return Table("ranges", "Ranges of the variables (the paper's Table 1).", rows)


def _search(sample: Sample, study: Study, budget: Budget) -> Section:
    def describe(network: Network) -> Row:
        swarm: Row = {"Swarm": network.swarm, "c1, c2": "{:g}, {:g}".format(*network.coefficients)}
        found = zip(_SEARCH_SIDES, study.searched.get(network, [None] * 3), strict=True)
        r2 = {f"{side} R²": value for side, value in found}
        return {"Neurons": network.hidden, **(swarm if network.model == "PSO" else dict.fromkeys(swarm)), **r2}

    chosen: list[Row] = []
    by_hidden = {}
    for model in ("BP", "PSO"):
        tried = {network: r2 for network, r2 in study.searched.items() if network.model == model}
        choices = {
            "The paper, on its data": Network(model, budget.pso_iterations),
            "Training and test R² (the paper's rule)": max(tried, key=lambda network: tried[network][:2].mean()),
            "Validation R² (unbiased)": max(tried, key=lambda network: tried[network][2]),
        }
        chosen += [{"Model": model, "Chosen by": rule, **describe(network)} for rule, network in choices.items()]
        r2 = np.array([tried[Network(model, budget.pso_iterations, hidden)] for hidden in budget.hidden_sizes])
        by_hidden[model] = {side: (budget.hidden_sizes, r2[:, n]) for n, side in enumerate(_SEARCH_SIDES)}

    def paper_rule(swarm: int, pair: tuple[float, float]) -> float:
        return float(study.searched[Network("PSO", budget.pso_iterations, swarm=swarm, coefficients=pair)][:2].mean())

    swarms = partial(
        charts.heatmap,
        values=[[paper_rule(swarm, pair) for swarm in budget.swarm_sizes] for pair in COEFFICIENTS],
        rows=["{:g}, {:g}".format(*pair) for pair in COEFFICIENTS],
        columns=[str(swarm) for swarm in budget.swarm_sizes],
        x_label="Swarm size",
        y_label="c1, c2",
    )
    rules: list[Row] = [
        {"Rule": rule, "Here": float(neurons(len(sample.inputs))), "Paper": float(neurons(7))}
        for rule, neurons in _HIDDEN_RULES.items()
    ]
    return Section(
        "Choosing the network and the swarm",
        [
            "Each network has one tanh layer, and its inputs and strength are scaled to [−1, 1]. BP is "
            "Levenberg–Marquardt, stopped early on a tenth of the training rows. PSO draws a random inertia, and stops "
            "after 100 iterations that each gain less than 10⁻⁸. The paper gives no limits for the particles: here "
            "they keep within ±1 and move by at most 0.2 a step. R² is the squared correlation, as in the paper.",
            Table("hidden-rules", "Rules of thumb for hidden neurons, with n inputs (the paper's Table 2).", rules),
            Figure(
                "hidden-neurons",
                "Mean R² by hidden neurons on one 80/20 split; PSO with the paper's swarm. Validation is a fifth of "
                "the training rows, kept from a second network.",
                partial(charts.lines, panels=by_hidden, x_label="Hidden neurons", y_label="R²"),
            ),
            Figure(
                "swarms",
                f"The paper's Table 3 and its chosen coefficients, at {papers.GGBFS_HIDDEN} neurons: the mean of "
                "training and test R². That table prints 1.333, 2.667 twice; the second is taken as 2.667, 1.333.",
                swarms,
            ),
            "The paper picks its settings with the test rows' R², which flatters the test score of what it picks. "
            "Picking on validation rows does not. The sections below use the paper's own settings, which owe nothing "
            "to these rows.",
            Table("choices", "The settings that each rule picks, and their scores here.", chosen),
        ],
    )


def _accuracy(
    sample: Sample,
    study: Study,
    runs: dict[str, list[Floats]],
    scored: dict[str, list[dict[str, float]]],
    best: dict[str, int],
) -> Section:
    rows: list[Row] = []
    for model, run in best.items():
        rows += [
            _cited(model, scored[model][run], papers.GGBFS_TABLE_4),
            {"Model": model, "Source": "Here, best run", **scored[model][run]},
            {"Model": model, "Source": "Here, mean", **_mean(scored[model])},
        ]
    ranking = sorted(PAPER_MODELS, key=lambda model: _mean(scored[model])["Test RMSE"])
    shown = {model: (runs[model][run], study.splits[run]) for model, run in best.items()}
    return Section(
        "Accuracy",
        [
            f"Each model ran on {len(study.splits)} random 80/20 splits. The paper reports each model's best run, "
            "taken here as the one with the lowest test RMSE. That selects on the test rows; the mean is unbiased.",
            Table("accuracy", "MAE and RMSE in MPa, MAPE as a fraction (the paper's Table 4).", rows),
            f"By mean test RMSE the order here is {', '.join(ranking)}. The paper's is PSO-BP, BP, PSO.",
            predicted_figure(sample, shown, "in each best run (the paper's Figures 4 to 6)."),
        ],
    )


def _success(sample: Sample, study: Study, runs: dict[str, list[Floats]], best: dict[str, int]) -> Section:
    tests = [test for _, test in study.splits]
    bounds, every_bound = np.array(papers.GGBFS_ERROR_BOUNDS_PERCENT, dtype=float), np.arange(101.0)
    columns = [*(f"Within {bound:g} %" for bound in bounds), "Largest error, %"]
    rows: list[Row] = []
    curves: dict[str, dict[str, charts.Points]] = {}
    for model, run in best.items():
        rows.append(_cited(model, columns, papers.GGBFS_TABLE_5))
        unseen = np.concatenate([predicted[test] for predicted, test in zip(runs[model], tests, strict=True)])
        pairs = {
            "best run, all rows": (sample.y, runs[model][run]),
            "all runs, test rows": (sample.y[np.concatenate(tests)], unseen),
        }
        for source, pair in pairs.items():
            values = [*success_rate_percent(*pair, bounds), 100 * metrics.relative_errors(*pair).max()]
            rows.append({"Model": model, "Source": f"Here, {source}", **dict(zip(columns, values, strict=True))})
            curves.setdefault(source.capitalize(), {})[model] = every_bound, success_rate_percent(*pair, every_bound)
    return Section(
        "Success rate",
        [
            "The share of results predicted within a relative error. The paper counts all rows, of which the network "
            "was trained on four fifths.",
            Table("success-rate", "Success rates in percent (the paper's Table 5).", rows),
            Figure(
                "success-rate",
                "Success rate against the error allowed (the paper's Figure 7).",
                partial(charts.lines, panels=curves, x_label="Relative error allowed, %", y_label="Success rate, %"),
            ),
        ],
    )


def _stability(study: Study, scored: dict[str, list[dict[str, float]]]) -> Section:
    rmse = {
        side: {model: np.array([run[f"{side} RMSE"] for run in runs]) for model, runs in scored.items()}
        for side in SIDES
    }
    rows: list[Row] = []
    for model, fits in study.on_splits.items():
        ours: dict[str, float] = {}
        for side in SIDES:
            ours |= {f"{side} mean": rmse[side][model].mean(), f"{side} deviation": rmse[side][model].std()}
        if model in PAPER_MODELS:
            rows.append(_cited(model, ours, papers.GGBFS_TABLE_6))
        spent = round(float(np.mean([fit.evaluations for fit in fits])))
        rows.append({"Model": model, "Source": "Here", **ours, "Swarm evaluations": spent})
    test = rmse["Test"]
    wins = "; ".join(
        f"{ours} than {rival} in {np.sum(test[ours] < test[rival])}"
        for ours, rival in (("PSO", "Random"), ("PSO-BP", "Random-BP"), ("PSO-BP", "BP"))
    )
    figure = partial(
        charts.bars,
        categories=list(scored),
        panels={"": {side: [values.mean() for values in rmse[side].values()] for side in SIDES}},
        spreads={side: [values.std() for values in rmse[side].values()] for side in SIDES},
        x_label="RMSE, MPa",
    )
    return Section(
        "Stability, and whether the swarm earns its cost",
        [
            "Random and Random-BP are not in the paper. They replace the swarm with random search, at the number of "
            "evaluations that the swarm spent on the same split.",
            Table("stability", f"RMSE in MPa over {len(study.splits)} splits (the paper's Table 6).", rows),
            f"Splits in which the first has a lower test RMSE than the second, out of {len(study.splits)}: {wins}.",
            Figure("stability", "Mean RMSE and its standard deviation (the paper's Figure 8).", figure),
        ],
    )
