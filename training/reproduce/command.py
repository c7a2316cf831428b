"""`mixstrength-train reproduce`. Light to import, so that `--help` is quick and needs no training packages."""

from dataclasses import replace
from pathlib import Path

import click

from ..options import data_options, seed_option
from .budgets import BUDGETS, QUICK


@click.command()
@data_options
@click.option(
    "--budget",
    type=click.Choice(list(BUDGETS)),
    default=QUICK.name,
    show_default=True,
    help="quick shortens the searches to minutes, and the report says how; paper uses the paper's full settings.",
)
@click.option(
    "--shortcuts/--no-shortcuts",
    default=True,
    show_default=True,
    help="For rha: round XGBoost's candidates and abandon hopeless ones. Without them a search is far slower.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster rather than on the local cores.")
@seed_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for report.html, results.json and figures/. An interrupted run resumes from it.",
)
def reproduce(
    family: str,
    table: Path | None,
    columns: tuple[str, ...],
    sheet: str | None,
    data_dir: Path | None,
    budget: str,
    shortcuts: bool,
    scheduler: str | None,
    seed: int,
    out: Path,
) -> None:
    """Repeat a paper's study, and report beside its figures."""
    from ..data import load
    from . import run

    chosen = replace(BUDGETS[budget], shortcuts=shortcuts)
    dataset = load(family, table, data_dir, columns=columns, sheet=sheet)
    click.echo(run.reproduce(dataset, out, budget=chosen, seed=seed, scheduler=scheduler))
