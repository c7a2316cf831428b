"""What `mixstrength-train evaluate` prints."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mixstrength.concrete.arrays import Bools
from mixstrength.concrete.fields import AGE, STANDARD_AGE_DAYS

from ..data import Dataset
from ..folds import Fold, grouped_folds, random_folds
from ..held_out import CrossValidation, fit_all, headline_rows
from ..markdown import table
from ..recipes import Plan
from ..recipes.curves import CURVES
from ..recipes.parameters import has_enough
from .plant_report import plant_sections
from .scores import Scores

_AGE_BANDS_DAYS = {"up to 3 days": (0, 3), "4–14 days": (3, 14), "15–28 days": (14, 28), "over 28 days": (28, np.inf)}

Validations = Mapping[str, CrossValidation]


def evaluate(dataset: Dataset, plan: Plan) -> Iterator[str]:
    """Markdown, a section at a time."""
    unit = "study" if dataset.has_studies else "mix"
    grouped = _validate(dataset, grouped_folds(dataset.groups, plan.folds, plan.seed), plan, f"each {unit} whole")
    random = _validate(dataset, random_folds(len(dataset), plan.folds, plan.seed), plan, "random rows")

    rows, scope = headline_rows(dataset)
    # The others are compared on rows that every model can answer.
    at_28_days = dataset.mixes.column(AGE) == STANDARD_AGE_DAYS
    if dataset.varies(AGE) and not at_28_days[rows].all() and at_28_days[rows].any():
        yield from _errors({"anchored": random["anchored"], "law": random["law"]}, grouped, rows, scope, unit)
        rows, scope = rows & at_28_days, "28-day results"
    yield from _errors(random, grouped, rows, scope, unit)
    yield from _coverage(grouped["anchored"], rows, scope, unit)
    if dataset.has_studies:
        yield from plant_sections(grouped["anchored"], plan.seed)


def _validate(dataset: Dataset, folds: Sequence[Fold], plan: Plan, label: str) -> Validations:
    training = [dataset.take(train) for train, _ in folds]
    return {
        recipe: CrossValidation.of(dataset, folds, fit_all(training, recipe, plan, f"{recipe}, {label}"))
        for recipe in CURVES
        if has_enough(dataset, recipe)
    }


def _scores(validation: CrossValidation, rows: Bools) -> Scores:
    dataset = validation.dataset
    return Scores(dataset.groups[rows], dataset.strength_mpa[rows], validation.strengths_mpa()[:, rows])


def _errors(random: Validations, grouped: Validations, rows: Bools, scope: str, unit: str) -> Iterator[str]:
    names = [name for name in CURVES if name in random]
    scores = {
        "Random rows": {name: _scores(random[name], rows) for name in names},
        f"Each {unit} whole": {name: _scores(grouped[name], rows) for name in names},
    }
    whole = scores[f"Each {unit} whole"]
    yield "### Error without plant tests"
    yield (
        f"RMSE in MPa on {scope}: {rows.sum()} rows, {whole['anchored'].group_count} groups. By {unit} is the mean of "
        f"each {unit}'s own RMSE. In brackets, 90 % bootstrap intervals over those groups."
    )
    yield table(
        ["Held out", "Averaged", *names],
        [
            [
                split,
                f"by {unit}" if by_group else "by row",
                *(models[name].rmse_text(by_group=by_group) for name in names),
            ]
            for split, models in scores.items()
            for by_group in (False, True)
        ],
    )
    if "published" in whole:
        gains = []
        for by_group in (False, True):
            ratio, ratios = (
                whole["anchored"].rmse_mpa(by_group=by_group, resampled=resampled)
                / whole["published"].rmse_mpa(by_group=by_group, resampled=resampled)
                for resampled in (False, True)
            )
            low, high = 100 * np.quantile(1 - ratios, [0.05, 0.95])
            gains.append(f"{100 * (1 - ratio[0]):.1f} % ({low:.0f} to {high:.0f})")
        yield f"Held out whole, `anchored` is below `published` by {gains[0]} by row and {gains[1]} by {unit}."


def _coverage(anchored: CrossValidation, headline: Bools, scope: str, unit: str) -> Iterator[str]:
    dataset = anchored.dataset
    age_days, known = dataset.mixes.column(AGE), ~dataset.ratio_only
    subsets = {"all results": known, scope: headline}
    subsets |= {name: known & (age_days > low) & (age_days <= high) for name, (low, high) in _AGE_BANDS_DAYS.items()}
    lines = []
    for name, rows in subsets.items():
        if rows.any():
            scores = _scores(anchored, rows)
            tails = (f"{100 * tail:.1f}" for tail in scores.tails())
            lines.append([name, rows.sum(), scores.coverage_text(), *tails, scores.coverage_text(by_group=True)])
    yield f"### The 90 % interval of `anchored`, each {unit} held out whole"
    yield table(["Results", "Rows", "Inside, %", "Below, %", "Above, %", f"Inside, by {unit}, %"], lines)
