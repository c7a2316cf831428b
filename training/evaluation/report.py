"""What `mixstrength-train evaluate` prints."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import AGE, CEMENT_CLASS, REPLACEMENT, STANDARD_AGE_DAYS
from mixstrength.concrete.materials import ADDITIONS, GGBFS, RHA

from ..data import Dataset, catalogue
from ..folds import Fold, grouped_folds, random_folds
from ..held_out import CrossValidation, fit_all, headline_rows
from ..markdown import table
from ..recipes import Plan
from ..recipes.curves import CURVES
from ..recipes.parameters import has_enough
from .plant_report import plant_sections
from .scores import Scores

_AGE_BANDS_DAYS = {"Up to 3 days": (0, 3), "4–14 days": (3, 14), "15–28 days": (14, 28), "Over 28 days": (28, np.inf)}
# The tables that the first release's models were scored on.
_FIRST_TABLES = {GGBFS: (catalogue.YEH, catalogue.SCM, catalogue.DS3), RHA: (catalogue.RHA_COMPILATION,)}

Validations = Mapping[str, CrossValidation]


def evaluate(dataset: Dataset, plan: Plan) -> Iterator[str]:
    """Markdown, a section at a time."""
    folds = grouped_folds(dataset.groups, plan.folds, plan.seed)
    grouped = _validate(dataset, folds, plan, list(CURVES), f"each {_unit(dataset)} whole")
    yield from _errors(grouped)
    if dataset.states_class:
        yield from _cement_class(grouped["anchored"])
    yield from _coverage(grouped["anchored"])
    if "published" in grouped:
        folds = random_folds(len(dataset), plan.folds, plan.seed)
        yield from _splits(grouped, _validate(dataset, folds, plan, ["published", "anchored"], "random rows"))
    if dataset.has_studies:
        yield from plant_sections(grouped["anchored"], plan.seed)


def _validate(dataset: Dataset, folds: Sequence[Fold], plan: Plan, recipes: Sequence[str], label: str) -> Validations:
    training = [dataset.take(train) for train, _ in folds]
    return {
        recipe: CrossValidation.of(dataset, folds, fit_all(training, recipe, plan, f"{recipe}, {label}"))
        for recipe in recipes
        if recipe != "published" or has_enough(dataset, recipe)
    }


def _unit(dataset: Dataset) -> str:
    return "study" if dataset.has_studies else "mix"


def _scores(dataset: Dataset, strengths_mpa: Floats, rows: Bools) -> Scores:
    return Scores(dataset.groups[rows], dataset.strength_mpa[rows], strengths_mpa[:, rows])


def _rmse(scores: Scores, *, by_group: bool = True) -> str:
    return f"{scores.rmse_mpa(by_group=by_group)[0]:.2f}"


def _subsets(dataset: Dataset) -> dict[str, Bools]:
    headline, scope = headline_rows(dataset)
    subsets = {scope.capitalize(): headline}
    column, standard = dataset.mixes.column, (dataset.mixes.column(AGE) == STANDARD_AGE_DAYS) & ~dataset.ratio_only
    if dataset.public and dataset.has_studies:
        for addition, tables in _FIRST_TABLES.items():
            alone = dataset.blends_at_28_days & (column(addition.percent_field) == column(REPLACEMENT))
            names = ", ".join(each.name for each in tables)
            subsets[f"Cement + {addition.name} at 28 days ({names})"] = alone & dataset.is_from(*tables)
        subsets |= {f"{each.name} at 28 days": standard & dataset.is_from(each) for each in dataset.tables}
        subsets |= {f"All tables, {name.lower()}": rows for name, rows in _age_bands(dataset).items()}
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
        doubt = f"{anchored.rmse_mpa(by_group=True, resampled=True).std():.2f}" if anchored.group_count > 1 else ""
        lines.append([label, rows.sum(), anchored.group_count, *cells.values(), doubt, _rmse(anchored, by_group=False)])
    yield "### Error without plant tests"
    yield (
        f"RMSE in MPa by {unit}: the mean of each {unit}'s own, with each {unit} held out whole. The last two columns "
        "are of `anchored`: the bootstrap standard error of that mean, and the RMSE over all rows."
    )
    yield table(["Results", "Rows", "Groups", *validations, "Standard error", "By row"], lines)


def _cement_class(anchored: CrossValidation) -> Iterator[str]:
    dataset = anchored.dataset
    known = dataset.mixes.column(CEMENT_CLASS) > 0
    both = anchored.strengths_mpa(dataset.mixes.replace(**{CEMENT_CLASS: np.nan})), anchored.strengths_mpa()
    subsets = {"All that state it": known}
    if dataset.public:
        subsets |= {each.name: rows for each in dataset.tables if (rows := known & dataset.is_from(each)).any()}
    lines = []
    for label, rows in subsets.items():
        withheld, given = (_scores(dataset, strengths, rows) for strengths in both)
        gain = 1 - given.rmse_mpa(by_group=True)[0] / withheld.rmse_mpa(by_group=True)[0]
        lines.append([label, rows.sum(), given.group_count, _rmse(withheld), _rmse(given), f"{100 * gain:.1f}"])
    yield "### What the cement's class is worth"
    yield f"RMSE of `anchored` in MPa by {_unit(dataset)}, on the same rows."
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
            lines.append([label, rows.sum(), scores.group_count, *tails, *inside])
    yield "### The 90 % interval of `anchored`"
    yield f"Shares of results in %, by {unit} but for the last column, with each {unit} held out whole."
    yield table(["Results", "Rows", "Groups", "Below", "Above", "Inside", "Inside, by row"], lines)


def _splits(grouped: Validations, random: Validations) -> Iterator[str]:
    dataset = grouped["anchored"].dataset
    rows, scope = headline_rows(dataset, "published")
    rows = rows & dataset.within_paper
    splits = {"Random rows, as in the papers": random, f"Each {_unit(dataset)} whole": grouped}
    yield "### Random splits"
    yield f"RMSE in MPa by row, on the {rows.sum()} results that both recipes take, among {scope}."
    yield table(
        ["Held out", *random],
        [
            [label, *(_rmse(_scores(dataset, split[name].strengths_mpa(), rows), by_group=False) for name in random)]
            for label, split in splits.items()
        ],
    )
