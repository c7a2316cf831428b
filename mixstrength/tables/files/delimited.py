"""Read and write CSV and TSV."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import chardet
import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.tables.files.grid import (
    Cells,
    Dialect,
    Grid,
    Limits,
    Strip,
    chunks,
    objects,
    overlaid,
    refusal,
    stacked,
    text_of,
)

_SEPARATORS = ",;\t|"
_HEAD_CHARACTERS, _HEAD_ROWS = 100_000, 60
_CHUNK_CELLS, _UNSHARED_CELLS = 50_000, 1_000_000
# What Excel and Notepad write.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1256", "cp874", "cp932", "cp949", "gb18030"),
)
# What a spreadsheet would run as a formula. A signed number, with or without a unit, is none.
_FORMULA = re.compile(r"\s*(?:=|@.|[-+].*[(!|]|[-+]\s*[^\W\d_])", re.DOTALL)


def read_delimited(content: bytes, limits: Limits, score: Callable[[Sequence[str]], int]) -> tuple[Grid, Dialect]:
    """`score` says how much a row looks like a header, which settles the separator."""
    encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content))["encoding"]
    if encoding is None:
        raise refusal("is not a CSV, Excel, OpenDocument or Arrow file")
    text = io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace", newline="")
    head = text.read(_HEAD_CHARACTERS)
    separator = _separator(io.StringIO(head, newline="").readlines()[:_HEAD_ROWS], score)
    # One endless row would be split before it is counted.
    limits.check_cells(content.count(separator.encode()) + max(content.count(b"\n"), content.count(b"\r")))
    text.seek(0)

    first_lines: list[int] = []
    widths: list[int] = []
    lines, parts, widest, done = text.readlines(), [], 1, 0
    while done < len(lines):
        chunk, done = _rows(lines, done, _CHUNK_CELLS // max(widest, 100), separator, first_lines)
        checkpoint()
        widths += (lengths := list(map(len, chunk)))
        width = max(lengths)
        limits.check_cells(len(widths), widest := max(widest, width))
        if min(lengths) < width:
            chunk = [row + [""] * (width - len(row)) for row in chunk]
        cells = list(chain.from_iterable(chunk))
        if len(widths) * width > _UNSHARED_CELLS:  # equal cells are held once, which takes longer
            cells = list(map(dict[str, str]().setdefault, cells, cells))
        parts.append(objects(cells, len(cells)).reshape(len(chunk), width))
    newline = "\r\n" if "\r\n" in head else "\n"
    marked = encoding.lower() not in ("ascii", "utf-8")
    grid = Grid(
        stacked(parts),
        first_lines=np.array(first_lines, np.intp),
        widths=np.array(widths, np.intp),
        written=lines if len(lines) == len(widths) else (),
    )
    return grid, Dialect("tsv" if separator == "\t" else "csv", separator, newline, marked)


def _separator(head: list[str], score: Callable[[Sequence[str]], int]) -> str:
    """The one under which most headers are known, along a row or down a column, or else most rows are alike."""

    def merit(separator: str) -> tuple[int, int]:
        rows = [row for row in _rows(head, 0, len(head), separator, [])[0] if len(row) > 1]
        lengths = list(map(len, rows))
        known = max(map(score, (*rows[:30], *([row[at] for row in rows] for at in (0, 1)))))
        return known, max((lengths.count(length) ** 2 * min(length, 5) for length in lengths), default=0)

    found = [separator for separator in _SEPARATORS if any(separator in line for line in head)] or [","]
    return found[0] if len(found) == 1 else max(found, key=merit)


def _rows(
    lines: list[str], done: int, count: int, separator: str, first_lines: list[int]
) -> tuple[list[list[str]], int]:
    """The rows that start in the next `count` lines, and how many lines are then done. Their own join `first_lines`.

    A stray quote is text: it never swallows the lines below it.
    """

    def reader(start: int) -> Any:
        rest = map(lines.__getitem__, range(start, len(lines)))
        return csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)

    end = min(done + count, len(lines))
    with suppress(csv.Error):
        rows = list(islice(plain := reader(done), end - done))
        if plain.line_num == len(rows):
            first_lines += range(done + 1, end + 1)
            return rows, end
    mark, rows = re.escape(separator), []
    lone_cell = re.compile(rf'(?:^|{mark}) *(?:"((?:[^"]|"")*+)" *(?={mark}|$)|([^{mark}]*))')
    while done < end:
        first_lines.append(done + 1)
        with suppress(csv.Error):
            row = next(one := reader(done))
            if one.line_num == 1 or not _holds_rows(row, separator, lines[done - 1] if done else ""):
                rows.append(row)
                done += one.line_num
                continue
        cells = lone_cell.findall(" " + lines[done].rstrip("\r\n"))
        rows.append([quoted.replace('""', '"') or bare for quoted, bare in cells])
        done += 1
    return rows, done


def _holds_rows(row: list[str], separator: str, above: str) -> bool:
    """Whether a cell of several lines is really rows of the table, between two stray quotes."""
    later = [line for cell in row for line in cell.splitlines()[1:]]
    least = max(above.count(separator) // 2, 3)
    return any(len(re.findall(rf"\d *{re.escape(separator)}", line)) >= least for line in later)


def write_delimited(
    sheets: Sequence[tuple[Grid, Sequence[Strip]]], dialect: Dialect, mark: str, *, tabs: bool
) -> bytes:
    """UTF-8 text in which no cell is a formula. Numbers take the decimal `mark`, and sheets follow one another."""
    separator = "\t" if tabs else dialect.separator.replace("\t", ";" if mark == "," else ",")
    output, known = io.BytesIO(), dict[object, str]()
    output.write("\ufeff".encode() if dialect.marked else b"")
    for grid, strips in sheets:
        cells = overlaid(grid.cells, strips)
        widths = np.zeros(len(cells), np.intp)
        widths[: len(grid.cells)] = grid.cells.shape[1] if grid.widths is None else grid.widths
        for strip in strips:
            widths[strip.rows] = np.maximum(widths[strip.rows], np.max(strip.columns, initial=0) + 1)
        width = grid.cells.shape[1]
        only_added = separator == dialect.separator and all(
            np.min(each.columns, initial=width) >= width for each in strips
        )
        for rows in chunks(*cells.shape):
            if len(known) > _CHUNK_CELLS:
                known.clear()
            own = _as_they_came(grid, rows, separator) if only_added and len(cells) == len(grid.written) else None
            columns = [_written(column, separator, mark, known) for column in cells[rows, width if own else 0 :].T]
            lines = list(map(separator.join, zip(*([own] if own else []), *columns, strict=True)))
            for row in np.flatnonzero(widths[rows] < cells.shape[1]).tolist():
                lines[row] = separator.join(_written(cells[rows][row, : widths[rows][row]], separator, mark, known))
            output.write(dialect.newline.join([*lines, ""]).encode(errors="replace"))
    return output.getvalue()


def _as_they_came(grid: Grid, rows: slice, separator: str) -> list[str] | None:
    """These rows' own lines, if all are whole and none could hold a formula or a stray quote."""
    text = "".join(grid.written[rows])
    if grid.widths is None or (grid.widths[rows] < grid.cells.shape[1]).any() or any(sign in text for sign in '"=@+'):
        return None
    if "-" in text and (re.search(r"-(?![\d-])", text) or any(sign in text for sign in "(!|")):
        return None
    return [line.rstrip("\r\n") for line in grid.written[rows]]


def _written(column: Cells, separator: str, mark: str, known: dict[object, str]) -> list[str]:
    """`known` keeps the cells that were written before."""
    cells = column.tolist()
    kinds = set(map(type, cells))
    if kinds == {str} and not re.search(f'["\r\n=@+{re.escape(separator)}-]', "".join(cells)):
        return cells  # type: ignore[no-any-return]

    def one(cell: object) -> str:
        text = text_of(cell).replace(".", mark) if isinstance(cell, float) else text_of(cell)
        text = f"'{text}" if _FORMULA.match(text) else text
        needs_quotes = separator in text or '"' in text or "\n" in text or "\r" in text
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text

    if not kinds <= {str, float}:  # True equals 1, and a list has no hash
        return list(map(one, cells))
    known.update((cell, one(cell)) for cell in set(cells).difference(known))
    return list(map(known.__getitem__, cells))
