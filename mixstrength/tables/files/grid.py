"""A file's cells where they stood, and the cells that are to be added to them."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.errors import InvalidInputError

Format = Literal["csv", "tsv", "xlsx", "arrow"]
Cells = NDArray[Any]  # objects, with "" for an empty cell; or a program's floats, with NaN
Span = tuple[int, int, int, int]  # top, left, bottom and right, all inside it

MOST_COLUMNS = 1000
_CELLS_PER_ALLOWED_ROW = 50
_MOST_CELLS = 100_000_000


class TableTooLargeError(InvalidInputError):
    """A table has more rows, or unpacks to more bytes, than the caller allows."""


def too_large(message: str) -> InvalidInputError:
    return TableTooLargeError.at("table", message, "too_large")


def refusal(message: str) -> InvalidInputError:
    """A fault of the whole file."""
    return InvalidInputError.at("table", message, "unreadable_table")


@dataclass(frozen=True)
class Limits:
    rows: int | None = None
    unpacked_bytes: int | None = None
    cells: int | None = None  # by default, 50 for each of the rows

    def check_rows(self, rows: int) -> None:
        if self.rows is not None and rows > self.rows:
            raise too_large(f"has more than {self.rows:,} rows: split it")

    def check_cells(self, rows: int, columns: int = 1) -> None:
        if columns > MOST_COLUMNS:
            raise refusal(f"has {columns:,} columns, and at most {MOST_COLUMNS:,} are read")
        most = _MOST_CELLS if self.rows is None else max(self.rows * _CELLS_PER_ALLOWED_ROW, MOST_COLUMNS)
        if rows * columns > (most := self.cells or most):
            raise too_large(f"has more than {most:,} cells: split it, or leave out some columns")

    def check_unpacked(self, size_bytes: int) -> None:
        if self.unpacked_bytes is not None and size_bytes > self.unpacked_bytes:
            raise too_large(f"unpacks to more than {self.unpacked_bytes:,} bytes: split it")


NO_LIMITS = Limits()


@dataclass(frozen=True)
class Dialect:
    """How a file was written, so that its results can be written the same way."""

    format: Format
    separator: str = ","
    newline: str = "\n"
    encoding: str | None = None  # of text, by Python's name for it
    stream: bool = False  # Arrow's streaming format, not its file format

    @property
    def encoding_advice(self) -> str:
        """For a message about headers that are not known."""
        if self.encoding is None or self.encoding.startswith(("ascii", "utf")):
            return ""
        return (
            f"The file was read as {self.encoding}: if its letters look wrong, save it as UTF-8, "
            "or give its code page as the option encoding, such as cp1250 or cp1251"
        )


class Unreadable(str):
    """A cell that must not be taken for the number that it seems to be."""

    reason: str


class Unsaved(Unreadable):
    reason = "is a formula with no saved result: open the file in a spreadsheet and save it"


class StruckOut(Unreadable):
    reason = "is struck out"


@dataclass(frozen=True)
class Grid:
    """One sheet, from its first row and column. A number whose format changes its meaning stands as it is shown."""

    cells: Cells
    name: str | None = None
    merges: Sequence[Span] = ()
    stored: Cells | None = None  # in a workbook that must be written anew, each cell as it was `Stored`
    hidden: bool = False
    markup: bytes = b""  # in an .xlsx, the sheet's own, to which results are added
    first_lines: Ints | None = None  # in text, where a cell may run over several lines
    widths: Ints | None = None  # in text, how many cells each row has

    def lines(self, rows: Ints) -> Ints:
        return rows + 1 if self.first_lines is None else self.first_lines[rows]


@dataclass(frozen=True)
class Coded:
    """A column of few distinct texts, as each row's place among them. The first is the empty one."""

    texts: Sequence[str]
    codes: Ints

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice) -> "Coded":
        return Coded(self.texts, self.codes[rows])


Values = Floats | Coded


@dataclass(frozen=True)
class Strip:
    """Cells to write into a grid. Either `rows` or `columns` is one number."""

    rows: Ints | int
    columns: Ints | int
    cells: Cells


def as_cells(values: Values) -> Cells:
    if isinstance(values, Coded):
        return np.array(values.texts, dtype=object)[values.codes]
    cells = values.astype(object)
    cells[np.isnan(values)] = ""
    return cells


def blank(*shape: int) -> Cells:
    return np.full(shape, "", dtype=object)


def stacked(parts: Sequence[Cells]) -> Cells:
    """Blocks of any widths, one under another."""
    cells, top = blank(sum(map(len, parts)), max((part.shape[1] for part in parts), default=0)), 0
    for part in parts:
        cells[top : top + len(part), : part.shape[1]] = part
        top += len(part)
    return cells


def overlaid(cells: Cells, strips: Sequence[Strip]) -> Cells:
    """A copy, as large as its strips need."""
    height = max([len(cells), *(int(np.max(strip.rows, initial=0)) + 1 for strip in strips)])
    width = max([cells.shape[1], *(int(np.max(strip.columns, initial=0)) + 1 for strip in strips)])
    whole = blank(height, width)
    whole[: len(cells), : cells.shape[1]] = cells
    for strip in strips:
        whole[strip.rows, strip.columns] = strip.cells
    return whole


def chunks(count: int, width: int) -> Iterator[slice]:
    """Rows a few at a time, so that little is held at once and other threads get their turn."""
    step = max(20_000 // max(width, 1), 1)
    for start in range(0, count, step):
        checkpoint()
        yield slice(start, start + step)


def text_of(cell: object) -> str:
    """A cell as text, unrounded."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return "" if cell != cell else f"{cell:.15g}"
    if isinstance(cell, dt.timedelta):
        return f"{cell.total_seconds() / 3600:.9g} h"
    return "" if cell is None else str(cell).removesuffix(" 00:00:00")


def texts_of(cells: Cells) -> list[str]:
    return [cell if type(cell) is str else text_of(cell) for cell in cells.tolist()]


def objects(cells: Iterable[object], count: int = -1) -> Cells:
    """One entry for each cell, even for a cell that is itself a list."""
    return np.fromiter(cells, dtype=object, count=count)


def column_letters(number: int) -> str:
    """A for 0."""
    return (column_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters.upper()))) - 1
