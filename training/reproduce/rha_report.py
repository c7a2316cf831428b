"""The RHA study's results, table for table beside the paper's."""

from functools import partial

import numpy as np
from scipy.stats import rankdata

from mixstrength.concrete.arrays import Floats

from ..metrics import rmse
from . import charts, diagrams, papers
from .budgets import Budget
from .common_sections import SIDES, held_out, opening, predicted_figure, scores
from .measures import RHA_MEASURES, cosine_amplitude, rank_scores, taylor_statistics
from .report import Figure, Row, Section, Table
from .rha_search_report import population_by_test, search_sections
from .rha_study import HYBRIDS, RANDOM, SHUFFLES, Study, Trial
from .sample import STRENGTH, Sample

_STATISTICS = ("Median", "Maximum", "Minimum", "Mean", "Standard deviation")


def sections(sample: Sample, study: Study, budget: Budget) -> list[Section]:
    def with_random(trial: Trial) -> dict[str, Floats]:
        return trial.predictions_mpa() | {RANDOM: np.array(trial.random.predicted_mpa)}

    test = study.main.split[1]
    on_split = {model: rmse(sample.y[test], predicted[test]) for model, predicted in with_random(study.main).items()}
    folds = [with_random(trial) for trial in study.on_folds]
    populations = ", ".join(f"{name.upper()} {population}" for name, population in study.on_folds[0].hybrids)
    return [
        opening(sample, budget, papers.RHA_TITLE, papers.RHA_ROWS, _statistics(sample), _correlations(sample)),
        *search_sections(sample, study, budget),
        _accuracy(sample, study.main),
        _ranking(sample, study.main),
        _sensitivity(sample, study),
        held_out(
            sample,
            RHA_MEASURES,
            {model: [fold[model] for fold in folds] for model in on_split},
            on_split,
            f"Each search runs anew within each fold, with these populations: {populations}.",
        ),
    ]


def _statistics(sample: Sample) -> Table:
    rows: list[Row] = []
    for name, values in sample.columns.items():
        ours = np.median(values), values.max(), values.min(), values.mean(), values.std(ddof=1)
        for source, found in {"Here": ours, "Paper": papers.RHA_TABLE_2[name]}.items():
            rows.append(
                {"Variable": sample.label(name), "Source": source, **dict(zip(_STATISTICS, found, strict=True))}
            )
    return Table("statistics", "The variables (the paper's Table 2).", rows)


def _correlations(sample: Sample) -> Figure:
    columns = {sample.label(name): sample.columns[name] for name in (*sample.inputs, STRENGTH)}
    spearman = np.corrcoef(rankdata(list(columns.values()), axis=1))
    return Figure(
        "matrix",
        "Each pair of variables, with Spearman's correlation (the paper's Figure 1). In the paper's data no two inputs "
        "reach 0.5 in size.",
        partial(diagrams.matrix_plot, columns=columns, correlations=spearman.tolist()),
    )


def _scores(sample: Sample, trial: Trial, populations: dict[str, int] | None = None) -> dict[str, dict[str, float]]:
    predictions = trial.predictions_mpa(populations)
    return {model: scores(RHA_MEASURES, sample.y, predicted, trial.split) for model, predicted in predictions.items()}


def _accuracy(sample: Sample, trial: Trial) -> Section:
    scored, predictions = _scores(sample, trial), trial.predictions_mpa()
    theirs = dict(zip(scored["APO-XGBoost"], papers.RHA_APO_SCORES, strict=True))
    rows: list[Row] = [{"Model": model, "Source": "Here", **row} for model, row in scored.items()]
    settings: list[Row] = [
        {"Model": model, "Settings": ", ".join(f"{name} {value:g}" for name, value in given.items())}
        for model, given in papers.RHA_TABLE_3.items()
    ]
    errors = {
        model: {
            side: (predicted[part], predicted[part] - sample.y[part])
            for side, part in zip(SIDES, trial.split, strict=True)
        }
        for model, predicted in predictions.items()
    }
    return Section(
        "Accuracy",
        [
            Table("untuned", "The untuned models (the paper's Table 3). SVR has an RBF kernel.", settings),
            Table(
                "accuracy",
                "RMSE and MAE in MPa, VAF in percent. Populations are those picked by cross-validation. The paper's "
                "text gives figures for its best model only.",
                [*rows, {"Model": "APO-XGBoost", "Source": "Paper", **theirs}],
            ),
            predicted_figure(
                sample,
                {model: (predicted, trial.split) for model, predicted in predictions.items()},
                "(the paper's Figure 9).",
            ),
            Figure(
                "residuals",
                "Error against predicted strength (the paper's Figure 10).",
                partial(
                    charts.scatters,
                    panels=errors,
                    x_label="Predicted, MPa",
                    y_label="Predicted − measured, MPa",
                    slope=0,
                ),
            ),
        ],
    )


def _ranking(sample: Sample, trial: Trial) -> Section:
    ranks = rank_scores(_scores(sample, trial))
    by_test = rank_scores(_scores(sample, trial, {name: population_by_test(sample, trial, name) for name in HYBRIDS}))
    order = sorted(ranks, key=lambda model: -sum(ranks[model].values()))
    rows: list[Row] = [
        {
            "Model": model,
            **ranks[model],
            "Total": sum(ranks[model].values()),
            "Total, populations picked on test rows": sum(by_test[model].values()),
            "Place in the paper": papers.RHA_RANKING.index(model) + 1,
        }
        for model in order
    ]
    stacks = {column: [ranks[model][column] for model in order] for column in ranks[order[0]]}
    test = trial.split[1]
    points = {
        model: taylor_statistics(sample.y[test], values[test]) for model, values in trial.predictions_mpa().items()
    }
    nearest = sorted(points, key=lambda model: points[model]["Centred RMSE"])
    return Section(
        "Ranking",
        [
            "In each column the best of the six models scores 6, and each model that is strictly better costs a point "
            "(Zorlu's method). Half the points reward fitting the training rows, and RMSE and R² always agree, so the "
            f"total is a poor guide to new mixes. It also rests on one split, with {len(test)} test rows.",
            Table("rank-scores", "Rank scores.", rows),
            Figure(
                "rank-scores",
                "Rank scores (the paper's Figure 11).",
                partial(charts.bars, categories=order, panels={"": stacks}, x_label="Score", stacked=True),
            ),
            Figure(
                "taylor",
                "Taylor diagram of the test rows (the paper's Figure 12).",
                partial(diagrams.taylor, measured_deviation_mpa=float(sample.y[test].std()), models=points),
            ),
            f"From nearest to farthest: {', '.join(nearest)}. In the paper: {', '.join(papers.RHA_RANKING)}.",
        ],
    )


def _sensitivity(sample: Sample, study: Study) -> Section:
    measures = {
        "Cosine amplitude": cosine_amplitude(sample.x, sample.y),
        "Permutation importance, MPa": study.permutation_mpa,
        "Mean |SHAP|, MPa": study.shap_mpa,
    }
    # The mean over all shuffles of the strengths: each row then meets the mean strength.
    unrelated = sample.x.mean(axis=0) * sample.y.mean() / np.sqrt(np.mean(sample.x**2, axis=0) * np.mean(sample.y**2))
    labels = [sample.label(name) for name in sample.inputs]
    rows: list[Row] = [
        {"Input": labels[n], "Paper's cosine amplitude": papers.RHA_COSINE_AMPLITUDE.get(name)}
        | {"Cosine amplitude, strengths shuffled": unrelated[n]}
        | {measure: values[n] for measure, values in measures.items()}
        for n, name in enumerate(sample.inputs)
    ]
    panels = {measure: {measure: values.tolist()} for measure, values in measures.items()}
    return Section(
        "Sensitivity",
        [
            "Cosine amplitude does not centre the variables, so an input that varies little scores high whether or not "
            "it matters. The value to expect with the strengths shuffled shows how much of the score that explains. "
            "The other two measures ask APO-XGBoost on the test rows: how much its RMSE rises when an input is "
            f"shuffled (the mean of {SHUFFLES} shuffles), and how far that input moves a prediction.",
            Table("sensitivity", "The paper ranks ash, age and superplasticizer last, in that order.", rows),
            Figure(
                "sensitivity",
                "Three measures of each input's importance (the first is the paper's Figure 13).",
                partial(charts.bars, categories=labels, panels=panels, x_label=""),
            ),
        ],
    )
