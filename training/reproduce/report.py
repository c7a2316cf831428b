"""A report's parts, and how they become one HTML page, PNG files and a JSON of every number."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import jinja2
import matplotlib.figure
import msgspec
import numpy as np

Cell = str | float | None
Row = Mapping[str, Cell]


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    rows: Sequence[Row]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))


@dataclass(frozen=True)
class Figure:
    """`draw` takes its numbers as keywords, which is how they also reach the JSON."""

    name: str
    caption: str
    draw: partial[matplotlib.figure.Figure]


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[str | Table | Figure]


def write_report(out: Path, title: str, sections: Sequence[Section], run: Mapping[str, object]) -> Path:
    """Write report.html, results.json and figures/ into `out`, and return the page. `run` describes the run."""
    parts = [part for section in sections for part in section.parts]
    figures = [part for part in parts if isinstance(part, Figure)]
    numbers = {
        **run,
        "tables": {part.name: part.rows for part in parts if isinstance(part, Table)},
        "figures": {figure.name: figure.draw.keywords for figure in figures},
    }
    (out / "results.json").write_bytes(msgspec.json.format(msgspec.json.encode(numbers, enc_hook=_plain)))

    (out / "figures").mkdir(exist_ok=True)
    images = {}
    for figure in figures:
        file = out / "figures" / f"{figure.name}.png"
        figure.draw().savefig(file, dpi=120)
        images[figure.name] = base64.b64encode(file.read_bytes()).decode()

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["cell"] = format_cell
    page = out / "report.html"
    html = templates.get_template("report.html.j2").render(title=title, sections=sections, images=images)
    page.write_text(html, encoding="utf-8")
    return page


def format_cell(value: Cell) -> str:
    if isinstance(value, str):
        return value
    if value is None or not np.isfinite(value):
        return "–"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    decimals = 4 if 0 < abs(value) < 0.1 else 3 if abs(value) < 10 else 2 if abs(value) < 100 else 1
    return f"{value:.{decimals}f}".replace("-", "−")


def _plain(value: np.ndarray | np.generic) -> object:
    return value.tolist()
