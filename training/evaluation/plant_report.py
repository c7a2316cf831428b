"""The part of `evaluate` that says what a plant's own tests are worth."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from mixstrength.concrete.arrays import Bools
from mixstrength.concrete.fields import AGE, STANDARD_AGE_DAYS
from mixstrength.concrete.materials import GGBFS, RHA

from ..data import Dataset
from ..held_out import CrossValidation
from ..markdown import table
from ..processes import run_all
from .plant_baselines import BASELINES
from .plant_trials import COUNTS, FEWEST_LEFT, OURS, PLANNED, Trial, play
from .scores import Scores


def plant_sections(validation: CrossValidation, seed: int) -> Iterator[str]:
    """Markdown. Each study is a plant for the model, priors included, that was fitted without it."""
    dataset = validation.dataset
    played = run_all([partial(play, dataset, model, held, seed) for model, held in validation.models], "plant tests")
    yield from sections_of(dataset, [trial for trials in played for trial in trials])


def sections_of(dataset: Dataset, trials: Sequence[Trial]) -> Iterator[str]:
    at_28_days = dataset.mixes.column(AGE) == STANDARD_AGE_DAYS
    subsets = {
        f"With {addition.label}, 28 days": at_28_days & (dataset.mixes.column(addition.mass_field) > 0)
        for addition in (GGBFS, RHA)
    }
    subsets["All, every age"] = np.ones(len(dataset), bool)
    at_random = [trial for trial in trials if trial.kind == "random"]
    lines = [
        _line(dataset, label, [each for each in at_random if each.count == count], rows, max(count, PLANNED))
        for label, rows in subsets.items()
        for count in COUNTS
    ]
    large = [trial for trial in at_random if trial.mixes_in_study >= COUNTS[-1] + FEWEST_LEFT]
    lines += [
        _line(dataset, "All, in the largest studies", [t for t in large if t.count == count], at_28_days, COUNTS[-1])
        for count in COUNTS
    ]
    if any(lines):
        yield "### With plant tests"
        yield "RMSE in MPa over results, with the mean of the studies' own in brackets; and the 90 % interval's share."
        header = ["Results", "Mixes tested", "Studies", OURS, *BASELINES, "Inside, %"]
        yield table(header, [line for line in lines if line])

    pairs = {
        "Five mixes at random, then five from `plan`": ("plan", "random", "planned"),
        "Five other mixes, then also the mix's own 7-day result": ("seven days", "without", "with"),
    }
    lines = []
    for label, (kind, *methods) in pairs.items():
        some = [trial for trial in trials if trial.kind == kind]
        before, after = (_scores(dataset, some, method, at_28_days, 0) for method in methods)
        if before and after:
            lines.append([label, after.group_count, _errors(before), _errors(after)])
    if lines:
        yield "### Planned and early tests"
        yield table(["Tests, scored at 28 days", "Studies", "Before, MPa", "After, MPa"], lines)


def _line(dataset: Dataset, label: str, trials: Sequence[Trial], rows: Bools, least_rank: int) -> list[object]:
    ours, *others = (_scores(dataset, trials, method, rows, least_rank) for method in (OURS, *BASELINES))
    if not ours:
        return []
    errors = [_errors(each) if each else "" for each in (ours, *others)]
    return [label, trials[0].count, ours.group_count, *errors, ours.coverage_text()]


def _errors(scores: Scores) -> str:
    return f"{scores.rmse_mpa(by_group=False)[0]:.1f} ({scores.rmse_mpa(by_group=True)[0]:.1f})"


def _scores(dataset: Dataset, trials: Sequence[Trial], method: str, rows: Bools, least_rank: int) -> Scores | None:
    parts = []
    for trial in trials:
        if method in trial.predicted_mpa and (kept := rows[trial.rows] & (trial.rank >= least_rank)).any():
            scored = trial.rows[kept]
            parts.append(
                Scores(dataset.study[scored], dataset.strength_mpa[scored], trial.predicted_mpa[method][:, kept])
            )
    return Scores.joined(parts) if parts else None
