"""A table's cells under their headers, whatever file they came from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Literal

import numpy as np
import polars as pl

from mixstrength.concrete.arrays import Ints
from mixstrength.errors import InvalidInputError, MixstrengthError
from mixstrength.tables.units import DEGREES, STRESS, TIME, unit_named
from mixstrength.tables.vocabulary import MATERIALS, Kind, meaning_of

Format = Literal["csv", "tsv", "xlsx", "arrow"]
Cell = tuple[object, str]  # a workbook's value and number format

HEAD_ROWS = 60  # how far down a header is looked for
_MOST_COLUMNS = 1000
_CELLS_PER_ALLOWED_ROW = 50
_LEAST_KNOWN_HEADERS = 2
_NO_INPUT = (Kind.UNKNOWN, Kind.DESCRIPTION, Kind.LABEL, Kind.STUDY, Kind.SPECIMEN)
_SUMMARY = re.compile(r"\s*(?:(?:grand |sub-?)?totals?|sum|average|avg|mean|summe|gesamt)\W*", re.IGNORECASE)


class TableTooLargeError(MixstrengthError):
    """A table has more rows, or unpacks to more bytes, than the caller allows."""


def refusal(message: str) -> InvalidInputError:
    """A fault of the whole table."""
    return InvalidInputError.at("table", message)


@dataclass(frozen=True)
class Limits:
    rows: int | None = None
    unpacked_bytes: int | None = None

    def check(self, rows: int, columns: int) -> None:
        if columns > _MOST_COLUMNS:
            raise refusal(f"has {columns:,} columns, and at most {_MOST_COLUMNS:,} are read")
        if self.rows is not None and rows > self.rows:
            raise TableTooLargeError(f"the table has more than {self.rows:,} rows: split it")
        self.check_cells(rows * columns)

    def check_cells(self, cells: int) -> None:
        if self.rows is not None and cells > (most := self.rows * _CELLS_PER_ALLOWED_ROW):
            raise TableTooLargeError(f"the table has more than {most:,} cells: split it, or leave out some columns")

    def check_unpacked(self, size_bytes: int) -> None:
        if self.unpacked_bytes is not None and size_bytes > self.unpacked_bytes:
            raise TableTooLargeError(f"the file unpacks to more than {self.unpacked_bytes:,} bytes: split it")


@dataclass(frozen=True)
class Dialect:
    """How a file was written, so that its results can be written the same way."""

    format: Format
    separator: str = ","
    newline: str = "\n"
    marked: bool = False  # with a BOM, which Excel needs to read UTF-8
    stream: bool = False  # Arrow's streaming format, not its file format


@dataclass(frozen=True)
class Sheet:
    """`columns` line up with `headers`, which may be blank or repeated. `lines` says where each row stood."""

    headers: tuple[str, ...]
    columns: Sequence[pl.Series]
    lines: Ints
    dialect: Dialect
    title: str = ""
    notes: Sequence[str] = ()
    faults: dict[int, str] = field(default_factory=dict)
    cells: Sequence[Sequence[Cell]] | None = None  # a workbook's own columns, which go back out as they came

    def place(self, row: int) -> str:
        return f"{'row' if self.dialect.format == 'arrow' else 'line'} {self.lines[row]}"


def typed_sheet(headers: Sequence[str], columns: Sequence[pl.Series], *, stream: bool = False) -> Sheet:
    """Columns that a program made. Their rows count from 0."""
    return Sheet(tuple(headers), columns, np.arange(len(columns[0]) if columns else 0), Dialect("arrow", stream=stream))


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    first_data_row: int
    known: int  # how many names are of inputs or results
    title: str  # what stands above it

    @property
    def width(self) -> int:
        """Up to the last name."""
        return max(number for number, name in enumerate(self.names) if name) + 1


def find_header(rows: Sequence[Sequence[str]]) -> Header | None:
    """The row that names most inputs, joined with a second row of units or ages where there is one."""
    counts = [_known(row) for row in rows]
    if max(counts, default=0) < _LEAST_KNOWN_HEADERS:
        return None
    at = counts.index(max(counts))
    names = [name.strip() for name in rows[at]]
    if at and any(rows[at - 1][1:]):
        names = _under_groups(names, [cell.strip() for cell in rows[at - 1]])
    below = [cell.strip() for cell in rows[at + 1]] if at + 1 < len(rows) else []
    continues = _continues_header(below)
    title = " ".join(cell for row in rows[:at] for cell in row if cell)
    return Header(tuple(_joined(names, below) if continues else names), at + 1 + continues, counts[at], title)


def no_header() -> InvalidInputError:
    return refusal(
        f"has no header in its first {HEAD_ROWS} rows: it needs a row of names such as Cement (kg/m³), Water (kg/m³), "
        "Sand (kg/m³) and Age (days)"
    )


def without_summary(last_rows: Sequence[Sequence[str]], lines: Sequence[int]) -> tuple[int, list[str]]:
    """How many of a table's last rows are totals or averages, and a note for each."""
    notes = []
    for row, line in zip(reversed(last_rows), reversed(lines), strict=False):
        label = next((cell for cell in row if re.search(r"[^\W\d]", cell)), "")
        if not _SUMMARY.fullmatch(label):
            break
        notes.append(f"Line {line} ({label.strip()}) sums up the others and was left out.")
    return len(notes), notes


def _known(row: Sequence[str]) -> int:
    named = (cell for cell in row[:_MOST_COLUMNS] if re.search(r"[^\W\d]", cell))
    return sum(meaning_of(cell).kind not in _NO_INPUT for cell in named)


def _continues_header(row: Sequence[str]) -> bool:
    if any(re.fullmatch(r"[-+]?[\d.,]+", cell) and cell != "1" for cell in row):
        return False
    cells = [cell for cell in row[:_MOST_COLUMNS] if cell]
    blank_units = bool(cells) and all(re.fullmatch(r"[(\[].*[)\]]|[-–—]", cell) for cell in cells)
    return blank_units or any(map(unit_named, cells)) or _known(cells) > 1


def _under_groups(names: Sequence[str], above: Sequence[str]) -> list[str]:
    """A merged cell's text lies in its first row and column: `Age` over two rows, or `Binder (%)` over materials."""
    found, unit = [], None
    for name, upper in zip(names, [*above, *[""] * len(names)], strict=False):
        if upper:
            unit = unit_named(re.split(r"[(\[]", upper)[-1])
        meaning = meaning_of(name)
        if name and unit and meaning.kind in MATERIALS and not meaning.unit and unit not in (*TIME, *DEGREES, *STRESS):
            name = f"{name} ({unit})"
        found.append(name or (upper if meaning_of(upper).kind is not Kind.UNKNOWN else ""))
    return found


def _joined(names: Sequence[str], below: Sequence[str]) -> list[str]:
    found, group = [], ""
    for name, lower in zip_longest(names, below, fillvalue=""):
        group = name or group
        if unit_named(lower):
            found.append(f"{name} ({lower.strip('()[]')})")
        else:
            found.append(f"{group} {lower}".strip() if lower.strip("-–—()[]1") else name)
    return found
