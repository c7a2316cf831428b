"""Read what a command is given: its model, its mix and its plant tests."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import mixstrength

from ..runtime.tuning import tune_for_a_command
from .options import chosen_model, named_numbers

if TYPE_CHECKING:
    from mixstrength import Model
    from mixstrength.tables import PlantTests
    from mixstrength.tables.reading import DesignTable

_OPTIONS = ("specimen", "plant", "plant_tests", "recipe")  # a fault in one of these is not the file's
_TEXTS = ("cement_type", "id", "batch", "mix_code", "cast_on")


def load(family: str, options: dict[str, Any]) -> "Model":
    """The model that `model_options`, `--plants` and `--model-version` name. They are taken out of `options`."""
    plants, source = options.pop("plants"), click.get_current_context().get_parameter_source("plants")
    if options["plant"] and not plants:
        raise click.UsageError("--plant needs --plants, the folder that holds its table")
    if source is click.core.ParameterSource.COMMANDLINE and not options["plant"]:
        raise click.UsageError("--plants needs --plant, the name of one of its tables")
    recipe, models = chosen_model(options.pop("recipe"), options.pop("models"))
    tune_for_a_command()
    model = mixstrength.load(family, recipe=recipe, models=models, plants=plants)
    if (version := options.pop("model_version")) is not None:
        model.conditioned({"model_version": version})  # any other model refuses it, before a table is read
    return model


@contextmanager
def reading(path: Path, answered_by: str = "--column") -> Iterator[bytes]:
    """A file's content. An error in it names the file."""
    with click.open_file(path, "rb") as file:
        content = file.read()
    try:
        yield content
    except mixstrength.MixstrengthError as error:
        if not {each.field.partition(" ")[0] for each in getattr(error, "errors", ())}.isdisjoint(_OPTIONS):
            raise
        for line in _question(getattr(error, "details", {}), answered_by):
            click.echo(line, err=True)
        raise click.ClickException(f"{click.format_filename(path)}: {str(error).removeprefix('table: ')}") from error


def _question(details: Mapping[str, Any], option: str) -> Iterator[str]:
    """The columns that were found, with their first values and what each might be."""
    if not (table := details.get("table")):
        return
    yield "The columns found, their first values, and what each was read as:"
    for column in table["columns"]:
        choices = column["choices"]
        asked = f"? {' | '.join([*choices[:3], '…', *choices[-2:]] if len(choices) > 6 else choices)}"
        read_as = asked if column["question"] else column["read_as"].replace("ignore", "not used")
        yield f"  {column['key'][:60]!r:32} {', '.join(column['values'])[:36]!r:38} {read_as}"
    yield f'\nAnswer with {option} "HEADER=FIELD" or {option} "HEADER=ignore". FIELD is one of:'
    yield click.wrap_text(", ".join(field["value"] for field in table["fields"]), 110, "  ", "  ")
    if len(table["sheets"]) > 1:
        sheets = ", ".join(map(repr, table["sheets"]))
        yield f"To read one sheet, give {option.replace('column', 'sheet')} with one of {sheets}."
    yield ""


def how_to_read(*, plant_tests: bool = False) -> dict[str, Any]:
    """The `columns`, `sheet` and `encoding` of the command's table of mixes, or of its plant tests."""
    from mixstrength.tables.words.given_columns import for_two_tables, parse_columns

    context = click.get_current_context()
    columns, own_columns = (
        parse_columns(context.meta.get(f"table.{name}") or ()) for name in ("column", "plant_tests_column")
    )
    sheet, own_sheet = context.meta.get("table.sheet"), context.meta.get("table.plant_tests_sheet")
    mixes = context.params.get("table") or mix_table(context.params.get("mix") or ())
    if mixes and context.params.get("plant_tests"):
        is_workbook = Path(mixes).suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods")
        how = for_two_tables(columns, sheet, own_columns, own_sheet, is_workbook=is_workbook)[plant_tests]
    else:
        how = {"columns": columns | own_columns, "sheet": own_sheet or sheet}
    return how | {"encoding": context.meta.get("table.encoding")}


def tell(path: Path, notes: Iterable[str]) -> None:
    click.echo("\n  ".join([f"{click.format_filename(path)}:", *notes]), err=True)


def read_plant(model: "Model", path: Path, **how: Any) -> "PlantTests":
    with reading(path) as content:
        plant = model.read_plant_tests(content, **how_to_read(plant_tests=True), **how)
    tell(path, [*plant.notes, f"Tests: {len(plant.history):,}."])
    return plant


def read_designs(model: "Model", path: Path) -> "DesignTable":
    from mixstrength.tables import read_mix_designs
    from mixstrength.tables.words.given_columns import parse_columns

    meta = click.get_current_context().meta
    how: dict[str, Any] = {"sheet": meta.get("table.mix_designs_sheet"), "encoding": meta.get("table.encoding")}
    with reading(path, answered_by="--mix-designs-column") as content:
        columns = parse_columns(meta.get("table.mix_designs_column") or ())
        designs = read_mix_designs(content, model.info.family, columns=columns, **how)
    tell(path, [*designs.notes, f"Designs: {len(designs.mix_designs):,}."])
    return designs


def with_plant(model: "Model", options: dict[str, Any]) -> dict[str, Any]:
    """`options`, with the tests and the designs in place of the paths that were given for them."""
    tests, designs = options["plant_tests"], options["mix_designs"]
    return options | {
        "plant_tests": tests and read_plant(model, tests).history,
        "mix_designs": designs and read_designs(model, designs).mix_designs,
    }


def read_mixes(model: "Model", path: Path) -> tuple[list[dict[str, Any]], list[str]]:
    """A table's mixes, and where each stands in it."""
    with reading(path) as content:
        mixes, places, notes = model.read_mixes(content, **how_to_read())
    tell(path, notes)
    return mixes, places


def mix_table(words: Sequence[str]) -> Path | None:
    path = Path(words[0]) if words else None
    return path if path and path.suffix.lower() != ".json" and ("=" not in words[0] or path.is_file()) else None


def read_mix(model: "Model", words: Sequence[str]) -> dict[str, Any]:
    """The mix that a MIX argument gives: see `MIX_HELP`."""
    path = Path(words[0])
    if "=" in words[0] and not path.is_file():
        return mix_fields(words)
    with reading(path) as content:
        if mix_table(words):
            mix, notes = model.read_mix(content, **how_to_read())
            tell(path, notes)
        else:
            mix = json_object(content)
    return mix | mix_fields(words[1:])


def mix_fields(words: Sequence[str]) -> dict[str, Any]:
    """`name=value` pairs, of which the cement and the labels are text."""
    pairs = [[part.strip() for part in word.split("=", 1)] for word in words]
    texts = {pair[0]: pair[1] for pair in pairs if len(pair) == 2 and pair[0] in _TEXTS}
    return named_numbers(word for word, pair in zip(words, pairs, strict=True) if pair[0] not in texts) | texts


def json_object(content: bytes) -> dict[str, Any]:
    from ..routes.json_text import parse_json

    mix = parse_json(content)
    if not isinstance(mix, dict):
        raise mixstrength.InvalidInputError.at("", "must hold one mix, as a JSON object")
    return mix
