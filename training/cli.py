"""The `mixstrength-train` command. Its heavy imports wait until a subcommand runs."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from mixstrength.concrete.specimens import Specimen
from mixstrength.errors import MixstrengthError
from mixstrength.schemas.options import Recipe

from .options import data_dir_option, data_options, seed_option
from .reproduce.command import reproduce

if TYPE_CHECKING:
    from .data import Dataset
    from .recipes import FitOptions

_OPTIMISERS = ("pso", "apo", "ngo", "cfoa", "random")


class _Group(click.Group):
    """Turns the faults that a user can mend into one clear line."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ModuleNotFoundError as error:
            raise click.ClickException(
                f"training needs {error.name}, which comes with the `train` extra. "
                'In a clone of mixstrength, run: pip install ".[train]"'
            ) from error
        except (MixstrengthError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Group)
def main() -> None:
    """Train, evaluate and reproduce the strength models."""


main.add_command(reproduce)


def _fit_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        data_options,
        click.option("--specimen", type=click.Choice(get_args(Specimen)), help="That of --data. [default: cylinder]"),
        seed_option,
        click.option("--learner", type=click.Choice(["network", "booster"]), help="In place of the family's own."),
        click.option("--optimiser", type=click.Choice(_OPTIMISERS), help="In place of the paper's."),
        click.option("--population", type=click.IntRange(3, 1000), help="The optimiser's population."),
        click.option("--iterations", type=click.IntRange(1, 100_000), help="The optimiser's iterations."),
        click.option("--folds", type=click.IntRange(2, 50), default=10, help="Folds that score it. [default: 10]"),
    )
    for option in reversed(options):
        command = option(command)
    return command


def _read(options: dict[str, Any]) -> tuple["Dataset", "FitOptions"]:
    from .data import load
    from .recipes import FitOptions

    fit_options = FitOptions(**{field.name: options.pop(field.name) for field in fields(FitOptions)})
    dataset = load(**options, age_ratios=True)
    click.echo("\n".join([f"Read {dataset.description}.", *dataset.notes]), err=True)
    return dataset, fit_options


@main.command()
@data_dir_option
@click.option("--mirror", metavar="URL", help="A server that lays the files out as GitHub's raw host does.")
def download(data_dir: Path | None, mirror: str | None) -> None:
    """Fetch the pinned public tables."""
    from .data import catalogue

    for path in catalogue.download(data_dir or catalogue.default_data_dir(), mirror or catalogue.UPSTREAM):
        click.echo(path)


@main.command()
@_fit_options
@click.option("--recipe", type=click.Choice(get_args(Recipe)), default="anchored", show_default=True)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="Writes OUT/FAMILY.")
def fit(recipe: Recipe, out: Path, **options: Any) -> None:
    """Train a model, and score it with nested folds."""
    from .card import error_table
    from .fit import fit

    dataset, fit_options = _read(options)
    model = fit(dataset, recipe, fit_options, out)
    click.echo(f"{model.summary}\n\n{error_table(model.metrics)}\n")
    click.echo(f"Wrote version {model.files()[0]} to {out / dataset.family.name}.")


@main.command()
@_fit_options
@click.option(
    "--write",
    "pages",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="A Markdown page whose marked tables are to be replaced.",
)
def evaluate(pages: tuple[Path, ...], **options: Any) -> None:
    """Score both recipes and two baselines with nested folds, with and without plant tests."""
    from mixstrength.strength.writing import write_whole

    from .data import catalogue
    from .evaluation.report import evaluate
    from .markdown import with_tables

    sections = []
    for section in evaluate(*_read(options), options["data_dir"] or catalogue.default_data_dir()):
        click.echo(f"{section}\n")
        sections.append(section)
    for page in pages:
        text = with_tables(page.read_text(encoding="utf-8"), f"evaluate {options['family']}", sections)
        write_whole(page.parent, {page.name: text.encode()})
