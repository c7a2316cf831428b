"""Print results for people."""

import shutil
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from mixstrength.schemas.results import Interval, MixWarning, ModelTag, Prediction


def say(*paragraphs: str) -> None:
    width = min(shutil.get_terminal_size().columns, 110)
    for paragraph in paragraphs:
        click.echo(textwrap.fill(paragraph, width, subsequent_indent="  ", break_on_hyphens=False))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], *, text_columns: Sequence[int] = ()) -> None:
    """Cells are printed as given, aligned right unless they are in `text_columns`."""
    from tabulate import tabulate

    align = ["left" if number in text_columns else "right" for number in range(len(headers))]
    click.echo(f"\n{tabulate(list(rows), headers, disable_numparse=True, colalign=align)}\n")


def span(interval: "Interval") -> str:
    return f"{interval.lower_mpa:.1f}–{interval.upper_mpa:.1f}"


def strength(prediction: "Prediction") -> str:
    interval = prediction.interval
    return (
        f"{prediction.strength_mpa:.1f} MPa on a {prediction.specimen} "
        f"({interval.level:.0%} of single tests within {span(interval)})"
    )


def codes(warnings: Iterable["MixWarning"]) -> str:
    return ", ".join(dict.fromkeys(warning.code for warning in warnings))


def say_warnings(warnings: Iterable["MixWarning"]) -> None:
    say(*dict.fromkeys(f"Warning ({warning.code}): {warning.message}." for warning in warnings))


def say_per_kg(title: str, figures: Mapping[str, float]) -> None:
    say(f"{title}: {', '.join(f'{name} {value:g}' for name, value in figures.items())}.")


def say_model(model: "ModelTag") -> None:
    say(f"Model: {model.family}, {model.recipe}, version {model.version}.")
