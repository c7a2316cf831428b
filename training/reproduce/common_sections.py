"""What both reports have: the opening, the predicted-against-measured plot and the held-out studies."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from mixstrength.concrete.arrays import Floats

from ..folds import Fold
from ..metrics import rmse
from . import charts
from .budgets import Budget, against_the_paper
from .measures import Measures
from .report import Figure, Row, Section, Table
from .sample import Sample

SIDES = ("Training", "Test")
_CONSTANT = "Mean strength"


def scores(measures: Measures, measured: Floats, predicted: Floats, split: Fold) -> dict[str, float]:
    """Each measure on each side of the split, under names such as "Test RMSE"."""
    return {
        f"{side} {name}": measure(measured[rows], predicted[rows])
        for side, rows in zip(SIDES, split, strict=True)
        for name, measure in measures.items()
    }


def opening(sample: Sample, budget: Budget, title: str, paper_rows: int, *about_the_data: Table | Figure) -> Section:
    dataset = sample.dataset
    studies = f" ({len(np.unique(dataset.study))} studies)" if dataset.has_studies else ""
    tables = "; ".join(f"{source.name} ({source.credit})" for source in dataset.sources)
    differ = (
        "The data differ from the paper's, so the figures compare in kind and not in size"
        if dataset.public
        else "Unless your table is the paper's database, the data differ, and the figures compare in kind, not in size"
    )
    unused = "; ".join(sample.label(name) for name in sample.family.paper_inputs if name not in sample.inputs)
    return Section(
        "Data and budget",
        [
            f"This report repeats the study “{title}”. Figures marked as the paper's are its authors', from their "
            f"{paper_rows} results. {differ}.",
            f"This run used {len(dataset):,} {sample.selection}{studies}. They were picked from the rows of: {tables}.",
            *dataset.notes,
            *([f"Left out, because the data do not record them or never vary them: {unused}."] if unused else []),
            Table("budget", f"The “{budget.name}” budget.", against_the_paper(budget, sample.family.name)),
            *about_the_data,
        ],
    )


def predicted_figure(sample: Sample, runs: Mapping[str, tuple[Floats, Fold]], caption: str) -> Figure:
    panels = {
        model: {side: (sample.y[rows], predicted[rows]) for side, rows in zip(SIDES, split, strict=True)}
        for model, (predicted, split) in runs.items()
    }
    draw = partial(charts.scatters, panels=panels, x_label="Measured, MPa", y_label="Predicted, MPa", slope=1)
    return Figure("predicted", f"Predicted against measured strength {caption}", draw)


def held_out(
    sample: Sample,
    measures: Measures,
    on_folds: Mapping[str, Sequence[Floats]],
    random_split_rmse_mpa: Mapping[str, float],
    *notes: str,
) -> Section:
    """`on_folds` holds each model's predictions for all rows, once per fold. Only the held-out ones are scored."""
    y, groups = sample.y, sample.dataset.groups
    one, many = ("study", "studies") if sample.dataset.has_studies else ("mix", "mixes")
    constant = [np.full(len(y), y[train].mean()) for train, _ in sample.folds]
    rows: list[Row] = []
    pooled = {}
    for model, predictions in {**on_folds, _CONSTANT: constant}.items():
        unseen = np.empty(len(y))
        for (_, held), predicted in zip(sample.folds, predictions, strict=True):
            unseen[held] = predicted[held]
        pooled[model] = rmse(y, unseen)
        by_group = float(np.mean([rmse(y[groups == group], unseen[groups == group]) for group in np.unique(groups)]))
        rows.append(
            {"Model": model, "Test RMSE, random split": random_split_rmse_mpa.get(model)}
            | {name: measure(y, unseen) for name, measure in measures.items()}
            | {f"RMSE averaged by {one}": by_group}
        )
    series = {
        "Random split": [random_split_rmse_mpa[model] for model in on_folds],
        f"Whole {many} held out": [pooled[model] for model in on_folds],
    }
    why = (
        "A random split puts each laboratory on both sides, but a user is a laboratory that the model has not seen."
        if sample.dataset.has_studies
        else "These data name too few studies to hold any out, so this is not the error at another laboratory."
    )
    return Section(
        f"Whole {many} held out",
        [
            f"This is not in the paper. {why} Here each row is predicted by a model that saw nothing of its {one}, in "
            f"{len(sample.folds)} folds. “{_CONSTANT}” predicts the mean of the training rows. Each model is fitted "
            "once per fold, so small differences between models may be chance.",
            *notes,
            Table("held-out", f"Errors with whole {many} held out. RMSE and MAE in MPa.", rows),
            f"From the lowest held-out RMSE to the highest: {', '.join(sorted(pooled, key=pooled.__getitem__))}.",
            Figure(
                "held-out",
                f"RMSE on the test rows of a random split, and with whole {many} held out.",
                partial(charts.bars, categories=list(on_folds), panels={"": series}, x_label="RMSE, MPa"),
            ),
        ],
    )
