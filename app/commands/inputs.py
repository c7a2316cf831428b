"""Read what a command is given: its model, its mix and its plant tests."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import mixstrength

from .options import chosen_model, named_numbers

if TYPE_CHECKING:
    from mixstrength import Model
    from mixstrength.tables import PlantTests


def load(family: str, options: dict[str, Any]) -> "Model":
    """The model that `model_options` name. They are taken out of `options`."""
    recipe, models = chosen_model(options.pop("recipe"), options.pop("models"))
    return mixstrength.load(family, recipe=recipe, models=models)


@contextmanager
def reading(path: Path) -> Iterator[bytes]:
    """A file's content. An error in it names the file."""
    with click.open_file(path, "rb") as file:
        content = file.read()
    try:
        yield content
    except mixstrength.MixstrengthError as error:
        raise click.ClickException(f"{click.format_filename(path)}: {str(error).removeprefix('table: ')}") from error


def tell(path: Path, notes: Iterable[str]) -> None:
    click.echo("\n  ".join([f"{click.format_filename(path)}:", *notes]), err=True)


def read_plant(model: "Model", path: Path) -> "PlantTests":
    from mixstrength.tables import read_plant_tests

    with reading(path) as content:
        plant = read_plant_tests(model.predictor.family, content)
    tell(path, [*plant.notes, f"Tests: {len(plant.tests):,}."])
    return plant


def with_plant(model: "Model", options: dict[str, Any]) -> dict[str, Any]:
    """`options`, with the tests in place of the path that `--plant-tests` gave."""
    if not options["plant_tests"]:
        return options
    plant = read_plant(model, options["plant_tests"])
    return options | {"plant_tests": plant.tests, "specimen": plant.specimen_given(options["specimen"])}


def read_mix(model: "Model", words: Sequence[str]) -> dict[str, Any]:
    """The mix that a MIX argument gives: see `MIX_HELP`."""
    path = Path(words[0])
    if "=" in words[0] and not path.is_file():
        return named_numbers(words)
    with reading(path) as content:
        if path.suffix.lower() == ".json":
            mix = _json_object(content)
        else:
            from mixstrength import tables

            mix, notes = tables.read_mix(model.predictor.family, content)
            tell(path, notes)
    return mix | named_numbers(words[1:])


def _json_object(content: bytes) -> dict[str, Any]:
    import jiter

    try:
        mix = jiter.from_json(content.removeprefix(b"\xef\xbb\xbf"), catch_duplicate_keys=True)
    except ValueError as error:
        raise mixstrength.InvalidInputError.at("", f"is not JSON: {error}") from None
    if not isinstance(mix, dict):
        raise mixstrength.InvalidInputError.at("", "must hold one mix, as a JSON object")
    return mix
