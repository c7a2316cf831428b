"""Write what a command makes: whole, and never over anything that it reads."""

import os
import stat
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import click

from mixstrength.strength.writing import write_whole

OUTPUT = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


def check_output(output: Path, suffixes: Collection[str]) -> None:
    """Refuse, before any work, an `--output` that cannot or must not be written. `-` is standard output."""
    options, to_file = click.get_current_context().params, str(output) != "-"
    if (identity := _identity(output if to_file else sys.stdout)) and identity in map(_identity, _inputs(options)):
        problem = "is also an input: choose another name"
    elif not to_file:
        return
    elif _is_a_plants(output, options.get("plants"), options.get("plant")):
        problem = "is, or would be taken for, a plant's table: choose another folder"
    elif output.suffix.lower() not in suffixes:
        problem = f"must end in one of {', '.join(suffixes)}"
    elif not output.parent.is_dir():
        problem = "is in a folder that does not exist"
    else:
        return
    name = click.format_filename(output) if to_file else "standard output"
    raise click.BadParameter(f"{name} {problem}", param_hint="--output")


def save(output: Path, content: bytes) -> None:
    if str(output) == "-":
        click.echo(content, nl=False)
        return
    path = output.resolve()
    try:
        write_whole(path.parent, {path.name: content})
    except OSError as error:
        raise click.ClickException(f"{click.format_filename(path)} cannot be written: {error.strerror}") from error


def _inputs(options: dict[str, Any]) -> Iterator[Path | IO[str]]:
    """Every file that the command's arguments name, so that a new option is covered without a word here."""
    paths = [value for name, value in options.items() if isinstance(value, Path) and name != "output"]
    for path in (*paths, *map(Path, options.get("mix", ())[:1])):
        yield sys.stdin if str(path) == "-" else path
    if plants := options.get("plants"):
        yield from (table for table in plants.iterdir() if table.stem == options.get("plant"))


def _is_a_plants(output: Path, plants: Path | None, plant: str | None) -> bool:
    """Whether it would replace another plant's table, or stand as a second one for this plant."""
    if not plants:
        return False
    if identity := _identity(output):
        return identity in map(_identity, plants.iterdir())
    return output.stem == plant and output.resolve().parent == plants.resolve()


def _identity(file: Path | IO[str]) -> tuple[int, int] | None:
    """The same for every name of one ordinary file. None for anything else, such as a pipe or a terminal."""
    with suppress(OSError):
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
