"""The options that the training commands share. Light to import, so that `--help` is quick."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from mixstrength.strength.families import FAMILIES

_Command = TypeVar("_Command", bound=Callable[..., Any])

seed_option = click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True)


def data_dir_option(command: _Command) -> _Command:
    return click.option(
        "--data-dir",
        type=click.Path(file_okay=False, path_type=Path),
        help="The folder of the public tables. By default, the user's cache folder.",
    )(command)


def data_options(command: _Command) -> _Command:
    """FAMILY and where its results come from, under the names that `data.load` takes."""
    options = (
        click.argument("family", type=click.Choice(list(FAMILIES), case_sensitive=False)),
        click.option(
            "--data",
            "table",
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            help="Your own results, as CSV or Excel, in place of the public tables.",
        ),
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="HEADER=FIELD",
            help="What a column of --data is, or `ignore`.",
        ),
        click.option("--sheet", metavar="NAME", help="The sheet of --data to read."),
        data_dir_option,
    )
    for option in reversed(options):
        command = option(command)
    return command
