"""What `mixstrength-train evaluate` prints."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import AGE, CEMENT_CLASS, REPLACEMENT, STANDARD_AGE_DAYS
from mixstrength.concrete.materials import ADDITIONS, GGBFS, RHA

from ..data import Dataset, catalogue
from ..folds import Fold, grouped_folds, random_folds
from ..held_out import CrossValidation, fit_all, headline_rows
from ..markdown import table
from ..recipes import FitOptions
from ..recipes.curves import CURVES
from ..recipes.parameters import has_enough
from .plant_report import plant_sections
from .scores import Scores
from .whole_models import whole_model_sections

_AGE_BANDS_DAYS = {
    "1 day": (0, 1.5),
    "2–3 days": (1.5, 3),
    "4–7 days": (3, 7),
    "8–28 days": (7, 28),
    "Over 28 days": (28, np.inf),
}
# The public tables that are most like each paper's database.
_LIKE_THE_PAPERS = {GGBFS: (catalogue.YEH, catalogue.SCM, catalogue.DS3), RHA: (catalogue.RHA_COMPILATION,)}

Validations = Mapping[str, CrossValidation]


def evaluate(dataset: Dataset, options: FitOptions, data_dir: Path) -> Iterator[str]:
    """Markdown, a section at a time."""
    folds = grouped_folds(dataset.groups, options.folds, options.seed)
    grouped = _validate(dataset, folds, options, list(CURVES), f"each {_unit(dataset)} whole")
    yield from _errors(grouped)
    if dataset.states_class:
        yield from _cement_class(grouped["anchored"])
    yield from _coverage(grouped["anchored"])
    if "published" in grouped:
        folds = random_folds(len(dataset), options.folds, options.seed)
        yield from _splits(grouped, _validate(dataset, folds, options, ["published", "anchored"], "random rows"))
    if dataset.public and dataset.has_studies:
        yield from whole_model_sections(dataset, options, data_dir)
    if dataset.has_studies:
        yield from plant_sections(grouped["anchored"], options.seed)


def _validate(
    dataset: Dataset, folds: Sequence[Fold], options: FitOptions, recipes: Sequence[str], label: str
) -> Validations:
    training = [dataset.take(train) for train, _ in folds]
    return {
        recipe: CrossValidation.of(dataset, folds, fit_all(training, recipe, options, f"{recipe}, {label}"))
        for recipe in recipes
        if recipe != "published" or has_enough(dataset, recipe)
    }


def _unit(dataset: Dataset) -> str:
    return "study" if dataset.has_studies else "mix"


def _scores(dataset: Dataset, strengths_mpa: Floats, rows: Bools) -> Scores:
    return Scores(dataset.groups[rows], dataset.strength_mpa[rows], strengths_mpa[:, rows])


def _rmse(scores: Scores, *, by_group: bool = False) -> str:
    return f"{scores.rmse_mpa(by_group=by_group)[0]:.2f}"


def _subsets(dataset: Dataset) -> dict[str, Bools]:
    headline, scope = headline_rows(dataset)
    subsets = {scope.capitalize(): headline}
    column, standard = dataset.mixes.column, (dataset.mixes.column(AGE) == STANDARD_AGE_DAYS) & ~dataset.ratio_only
    if dataset.public and dataset.has_studies:
        for addition, tables in _LIKE_THE_PAPERS.items():
            alone = dataset.blends_at_28_days & (column(addition.percent_field) == column(REPLACEMENT))
            subsets[f"Cement + {addition.name}, 28 days"] = alone & dataset.is_from(*tables)
        for each in (catalogue.STATE_RECORDS, catalogue.DS5):  # those that the first line leaves out
            subsets[f"{each.name}, 28 days"] = standard & dataset.is_from(each)
        subsets["All results"] = ~dataset.ratio_only
    elif (standard != headline).any():
        subsets["28-day results"] = standard
    return {name: rows for name, rows in subsets.items() if rows.any()}


def _age_bands(dataset: Dataset) -> dict[str, Bools]:
    days = dataset.mixes.column(AGE)
    return {name: ~dataset.ratio_only & (days > low) & (days <= high) for name, (low, high) in _AGE_BANDS_DAYS.items()}


def _errors(validations: Validations) -> Iterator[str]:
    dataset = validations["anchored"].dataset
    unit, strengths = _unit(dataset), {name: each.strengths_mpa() for name, each in validations.items()}
    lines = []
    for label, rows in _subsets(dataset).items():
        scores = {name: _scores(dataset, each, rows) for name, each in strengths.items()}
        cells = {name: _rmse(each) for name, each in scores.items()}
        if "published" in cells and not dataset.within_paper[rows].all():
            cells["published"] = ""
        anchored = scores["anchored"]
        doubt = f"{anchored.rmse_mpa(by_group=False, resampled=True).std():.2f}" if anchored.group_count > 1 else ""
        lines.append([label, rows.sum(), anchored.group_count, *cells.values(), doubt, _rmse(anchored, by_group=True)])
    yield "### Error without plant tests"
    yield (
        f"RMSE in MPa over results, with each {unit} held out whole. The last two columns are of `anchored`: the "
        f"bootstrap standard error, and the mean of each {unit}'s own RMSE."
    )
    yield table(["Results", "Rows", "Groups", *validations, "Standard error", f"By {unit}"], lines)


def _cement_class(anchored: CrossValidation) -> Iterator[str]:
    dataset = anchored.dataset
    known = dataset.mixes.column(CEMENT_CLASS) > 0
    both = anchored.strengths_mpa(dataset.mixes.replace(**{CEMENT_CLASS: np.nan})), anchored.strengths_mpa()
    withheld, given = (_scores(dataset, strengths, known) for strengths in both)
    gain = 1 - given.rmse_mpa(by_group=False)[0] / withheld.rmse_mpa(by_group=False)[0]
    lines = [["All that state it", known.sum(), given.group_count, _rmse(withheld), _rmse(given), f"{100 * gain:.1f}"]]
    yield "### What the cement's class is worth"
    yield "RMSE of `anchored` in MPa, on the same results."
    yield table(["Results", "Rows", "Groups", "Class withheld", "Class given", "Lower by, %"], lines)


def _coverage(anchored: CrossValidation) -> Iterator[str]:
    dataset, strengths = anchored.dataset, anchored.strengths_mpa()
    unit, column, levels = _unit(dataset), dataset.mixes.column, ~dataset.ratio_only
    subsets = {"All results": levels, "No addition": levels & (column(REPLACEMENT) == 0)}
    subsets |= {addition.label: levels & (column(addition.mass_field) > 0) for addition in ADDITIONS}
    lines = []
    for label, rows in (subsets | _age_bands(dataset)).items():
        if rows.any():
            scores = _scores(dataset, strengths, rows)
            tails = (f"{100 * tail:.1f}" for tail in scores.tails(by_group=True))
            inside = (scores.coverage_text(by_group=by_group) for by_group in (True, False))
            ratios = pd.Series(scores.measured_mpa / scores.strengths_mpa[0])
            medians = (f"{median:.2f}" for median in (ratios.groupby(scores.group).median().median(), ratios.median()))
            lines.append([label, rows.sum(), scores.group_count, *medians, *tails, *inside])
    yield "### The median and the 90 % interval"
    yield (
        f"The median ratio of measured strength to that of `anchored`, and the shares of results in %. Each {unit} is "
        "held out whole, and weighs the same but in the columns by row."
    )
    yield table(["Results", "Rows", "Groups", "Ratio", "By row", "Below", "Above", "Inside", "By row"], lines)


def _splits(grouped: Validations, random: Validations) -> Iterator[str]:
    dataset = grouped["anchored"].dataset
    rows, scope = headline_rows(dataset, "published")
    rows = rows & dataset.within_paper
    splits = {"Random rows, as in the papers": random, f"Each {_unit(dataset)} whole": grouped}
    yield "### Random splits"
    yield f"RMSE in MPa, on the {rows.sum()} results that both recipes take, among {scope}."
    yield table(
        ["Held out", *random],
        [
            [label, *(_rmse(_scores(dataset, split[name].strengths_mpa(), rows)) for name in random)]
            for label, split in splits.items()
        ],
    )
