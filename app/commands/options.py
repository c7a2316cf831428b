"""Options that several commands share."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from mixstrength.concrete.materials import MATERIALS

if TYPE_CHECKING:
    from mixstrength.schemas.options import Recipe

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one decorator, in the order that `--help` shows them."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


# Passes `recipe: str | None` and `models: Path | None`, as `mixstrength.load` takes them.
model_options = together(
    click.option(
        "--recipe",
        type=click.Choice(["anchored", "published"]),
        envvar="MIXSTRENGTH_RECIPE",
        show_envvar=True,
        help="Which shipped models to use.  [default: anchored]",
    ),
    click.option(
        "--models",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        envvar="MIXSTRENGTH_MODELS",
        show_envvar=True,
        help="A folder written by `mixstrength-train fit`, in place of the shipped models.",
    ),
)

TABLE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)

family_argument = click.argument("family", type=click.Choice(["ggbfs", "rha"], case_sensitive=False))
mix_argument = click.argument("mix", nargs=-1, required=True)
MIX_HELP = (
    "MIX is a table of one row, a .json file as /predict takes it, or fields such as cement_kg_m3=405. "
    "Fields after a file replace its own."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, as the service gives it.")
specimen_option = click.option(
    "--specimen",
    type=click.Choice(["cylinder", "cube"], case_sensitive=False),
    help="Of the answer and of the plant tests. Cylinder by default; required with tests whose table does not say.",
)


def _for_tables(context: click.Context, option: click.Parameter, value: object) -> None:
    context.meta[f"table.{option.name}"] = value


def _table_option(name: str, metavar: str, text: str) -> Callable[[Command], Command]:
    repeated = name.endswith("column")
    return click.option(name, metavar=metavar, multiple=repeated, expose_value=False, callback=_for_tables, help=text)


# These reach `inputs` through the command's context, so that no command has to pass them on.
table_options = together(
    _table_option(
        "--column", "HEADER=FIELD", "Say what a column is: a field of a mix, strength_mpa or ignore. Repeatable."
    ),
    _table_option("--sheet", "NAME", "Read only this sheet of a workbook."),
    _table_option(
        "--encoding", "CODE_PAGE", "Of a CSV that is not Unicode, such as cp1251.  [default: cp1252, or East Asian]"
    ),
)
plant_options = together(
    click.option("--plant-tests", type=TABLE, metavar="TABLE", help="Your own results, which correct the prediction."),
    click.option("--plant", metavar="NAME", help="In place of --plant-tests: a plant with a table under --plants."),
    click.option(
        "--plants",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        envvar="MIXSTRENGTH_PLANTS",
        show_envvar=True,
        help="A folder with a table of results for each plant.",
    ),
    click.option(
        "--mix-designs", type=TABLE, metavar="TABLE", help="Weights for the mixes and tests that give a code."
    ),
    click.option("--model-version", metavar="VERSION", help="A pin: any other model refuses to answer."),
    specimen_option,
    table_options,
    _table_option("--plant-tests-column", "HEADER=FIELD", "As --column, for the plant tests alone."),
    _table_option("--plant-tests-sheet", "NAME", "As --sheet, for the plant tests alone."),
    _table_option("--mix-designs-column", "HEADER=FIELD", "As --column, for the designs."),
    _table_option("--mix-designs-sheet", "NAME", "As --sheet, for the designs."),
)


def named_numbers(texts: Iterable[str]) -> dict[str, float]:
    """`name=value` pairs. The library checks the names."""
    numbers: dict[str, float] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        if name in numbers:
            raise click.BadParameter(f"{name} is given twice")
        try:
            numbers[name] = float(value)
        except ValueError:
            raise click.BadParameter(f"{text!r} is not NAME=NUMBER, with a point for decimals") from None
    return numbers


def per_kg_option(name: str, destination: str, what: str) -> Callable[[Command], Command]:
    return click.option(
        name,
        destination,
        multiple=True,
        metavar="MATERIAL=NUMBER",
        callback=lambda _context, _option, texts: named_numbers(texts) or None,
        help=f"{what} Repeat for each of {', '.join(material.name for material in MATERIALS)}.",
    )


carbon_option = per_kg_option("--carbon-factor", "carbon_factors", "kg CO₂e per kg, in place of the default.")


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were set, as the library's keyword arguments."""
    return {name: value for name, value in options.items() if value not in (None, (), [], {})}


def chosen_model(recipe: "Recipe | None", models: Path | None) -> tuple["Recipe | None", Path | None]:
    """The values of `model_options`, where what is typed outranks what the environment sets."""
    source = click.get_current_context().get_parameter_source
    if recipe and models and source("recipe") is not source("models"):
        return (recipe, None) if source("recipe") is click.core.ParameterSource.COMMANDLINE else (None, models)
    return recipe, models
