"""The RHA report's sections on the searches: population sizes, and the swarms against random search."""

from functools import partial

import numpy as np

from ..learners.boosting import LEARNING_RATE, MAX_DEPTH, SUBSAMPLE
from . import charts, papers
from .budgets import Budget
from .common_sections import scores
from .measures import RHA_MEASURES, rank_scores
from .report import Figure, Row, Section, Table
from .rha_study import HYBRIDS, Hybrid, Study, Trial
from .sample import Sample

_SHORTCUTS = (
    f"Two shortcuts are not the paper's. Subsample is rounded to {SUBSAMPLE.step} and the learning rate to "
    f"{LEARNING_RATE.step}, so that repeated candidates cost nothing, and a candidate that clearly trails on the first "
    "folds is abandoned. Long searches can therefore end on the very same settings. --no-shortcuts turns both off."
)
_CANDIDATES = SUBSAMPLE.count * MAX_DEPTH.count * LEARNING_RATE.count
_EXHAUSTED = (
    f"Rounding leaves {_CANDIDATES:,} candidates, fewer than the longer searches' evaluations. Random search "
    "then tries most or all of them, so a swarm can hardly beat it. The convergence plot shows which arrives first."
)


def search_sections(sample: Sample, study: Study, budget: Budget) -> list[Section]:
    return [_populations(sample, study.main, budget), _against_random(study, budget)]


def _test_scores(sample: Sample, trial: Trial, hybrid: Hybrid) -> dict[str, float]:
    scored = scores(RHA_MEASURES, sample.y, np.array(hybrid.predicted_mpa), trial.split)
    return {column: scored[column] for column in ("Test RMSE", "Test R²")}


def _population_totals(sample: Sample, trial: Trial, optimiser: str) -> dict[int, int]:
    scored = {size: _test_scores(sample, trial, hybrid) for size, hybrid in trial.populations(optimiser).items()}
    return {size: sum(ranks.values()) for size, ranks in rank_scores(scored).items()}


def population_by_test(sample: Sample, trial: Trial, optimiser: str) -> int:
    """The paper's rule: the highest rank score for test RMSE and R². Of equals, the smallest."""
    totals = _population_totals(sample, trial, optimiser)
    return max(totals, key=totals.__getitem__)


def _curve(hybrid: Hybrid, start: int = 0) -> charts.Points:
    spent = sorted({max(evaluations, start) for evaluations, _ in hybrid.curve})
    return spent, [hybrid.cv_rmse_after(evaluations) for evaluations in spent]


def _populations(sample: Sample, trial: Trial, budget: Budget) -> Section:
    def describe(hybrid: Hybrid) -> Row:
        found = hybrid.settings
        return {
            "Evaluations": hybrid.evaluations,
            "Subsample": found.subsample,
            "Depth": found.max_depth,
            "Learning rate": found.learning_rate,
            "Trees": found.rounds,
            "CV RMSE": hybrid.cv_rmse_mpa,
            **_test_scores(sample, trial, hybrid),
        }

    searches: list[Row] = []
    choices: list[Row] = []
    curves, totals = {}, {}
    # Random search's first few draws would set the scale of the plot.
    random_curve = _curve(trial.random, start=min(budget.populations))
    for optimiser in HYBRIDS:
        name, hybrids = optimiser.upper(), trial.populations(optimiser)
        total = _population_totals(sample, trial, optimiser)
        searches += [
            {"Optimiser": name, "Population": size, **describe(hybrid), "Rank score": total[size]}
            for size, hybrid in hybrids.items()
        ]
        by_test, by_cv = population_by_test(sample, trial, optimiser), trial.population_by_cv(optimiser)
        choices.append(
            {
                "Optimiser": name,
                "Paper's population": papers.RHA_POPULATIONS[optimiser],
                "Picked on test rows": by_test,
                "Its test RMSE (flattered)": _test_scores(sample, trial, hybrids[by_test])["Test RMSE"],
                "Picked by cross-validation": by_cv,
                "Its test RMSE (unbiased)": _test_scores(sample, trial, hybrids[by_cv])["Test RMSE"],
            }
        )
        curves[name] = {f"Population {size}": _curve(hybrid) for size, hybrid in hybrids.items()}
        curves[name]["Random search"] = random_curve
        totals[name] = {"Score": list(total.values())}
    searches.append({"Optimiser": "Random", **describe(trial.random)})
    sizes = [f"Population {size}" for size in sorted(budget.populations)]
    return Section(
        "Population size",
        [
            "The rows are split 80/20 at random, and the inputs become z-scores. Each swarm seeks the subsample "
            "(0.5–1), depth (3–10) and learning rate (0.01–0.3) with the lowest five-fold cross-validated (CV) RMSE on "
            "the training rows, moving in a unit cube. As in the paper there are at most 100 trees, with column "
            "sampling 0.8, minimum child weight 2, L1 0 and L2 1. The paper does not describe its early stopping: "
            "here it ends when ten more trees do not lower the CV RMSE.",
            *([_SHORTCUTS] if budget.shortcuts else []),
            Figure(
                "convergence",
                "Convergence, against evaluations rather than iterations: an iteration costs NGO 2 evaluations a "
                "member, APO about 2.5 and CFOA 1.",
                partial(
                    charts.lines, panels=curves, x_label="Evaluations", y_label="Best CV RMSE, MPa", convergence=True
                ),
            ),
            Table("populations", "What each search found. RMSE in MPa.", searches),
            Figure(
                "populations",
                "Rank scores of the populations for test RMSE and R² (the paper's Figure 8).",
                partial(charts.bars, categories=sizes, panels=totals, x_label="Score", stacked=True),
            ),
            "The paper picks each population on the test rows, and then reports those same rows. Cross-validation "
            "picks without them, and its choice is used below.",
            Table("choices", "The population that each rule picks. RMSE in MPa.", choices),
        ],
    )


def _against_random(study: Study, budget: Budget) -> Section:
    rows: list[Row] = []
    for optimiser in HYBRIDS:
        ratios = np.array(
            [
                hybrid.cv_rmse_mpa / trial.random.cv_rmse_after(hybrid.evaluations)
                for trial in (study.main, *study.on_folds)
                for hybrid in trial.populations(optimiser).values()
            ]
        )
        rows.append(
            {
                "Optimiser": optimiser.upper(),
                "Better": int(np.sum(ratios < 1)),
                "Equal": int(np.sum(ratios == 1)),
                "Worse": int(np.sum(ratios > 1)),
                "Mean change in CV RMSE, %": 100 * (ratios.mean() - 1),
            }
        )
    return Section(
        "Whether the swarms earn their cost",
        [
            "The paper compares its swarms with untuned models only. Here each search, those above and those within "
            "the folds of the last section, meets random search on the same rows, from the same first candidates, "
            "after the same number of evaluations.",
            *([_EXHAUSTED] if budget.shortcuts and study.main.random.evaluations > _CANDIDATES else []),
            Table("against-random", "Searches by their CV RMSE against that of random search.", rows),
        ],
    )
