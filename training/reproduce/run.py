"""One reproduction, from a dataset to its report."""

from dataclasses import asdict
from pathlib import Path

from mixstrength.concrete.fields import AGE, STANDARD_AGE_DAYS
from mixstrength.errors import InvalidInputError
from mixstrength.strength.families import GGBFS

from ..data import Dataset
from . import ggbfs_report, ggbfs_study, rha_report, rha_study
from .budgets import Budget
from .jobs import Jobs, workers
from .report import write_report
from .sample import select


def reproduce(dataset: Dataset, out: Path, *, budget: Budget, seed: int = 0, scheduler: str | None = None) -> Path:
    """Repeat the family's paper on the dataset, and return the report. Jobs finished in `out` earlier are not rerun."""
    family = dataset.family
    # A model may be fitted to a table of one other age, but the paper's figures are at 28 days.
    if AGE not in family.paper_inputs and STANDARD_AGE_DAYS not in dataset.mixes.column(AGE):
        raise InvalidInputError.at("--data", "need results at 28 days, and the table has none")
    sample = select(dataset, budget.folds, seed)
    jobs = Jobs(out / "jobs")
    with workers(scheduler):
        if family is GGBFS:
            sections = ggbfs_report.sections(sample, ggbfs_study.run(sample, budget, seed, jobs), budget)
        else:
            sections = rha_report.sections(sample, rha_study.run(sample, budget, seed, jobs), budget)
    run = {
        "family": family.name,
        "seed": seed,
        "rows": len(sample.y),
        "inputs": sample.inputs,
        "budget": asdict(budget),
    }
    return write_report(out, f"The {family.name.upper()} paper, reproduced", sections, run)
