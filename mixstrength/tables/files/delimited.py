"""Read and write CSV and TSV."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

import chardet
import numpy as np

from mixstrength.schemas.cancellation import checkpoint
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
_CHUNK_CELLS = 50_000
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
    parts, rows, widest = [], _rows(text.readlines(), separator, first_lines), 1
    while chunk := list(islice(rows, _CHUNK_CELLS // max(widest, 50))):
        checkpoint()
        widths += (lengths := list(map(len, chunk)))
        width = max(lengths)
        limits.check_cells(len(widths), widest := max(widest, width))
        if min(lengths) < width:
            chunk = [row + [""] * (width - len(row)) for row in chunk]
        cells, shared = list(chain.from_iterable(chunk)), dict[str, str]()  # equal cells are held once
        parts.append(objects(map(shared.setdefault, cells, cells), len(cells)).reshape(len(chunk), width))
    newline = "\r\n" if "\r\n" in head else "\n"
    marked = encoding.lower() not in ("ascii", "utf-8")
    grid = Grid(stacked(parts), first_lines=np.array(first_lines, np.intp), widths=np.array(widths, np.intp))
    return grid, Dialect("tsv" if separator == "\t" else "csv", separator, newline, marked)


def _separator(head: list[str], score: Callable[[Sequence[str]], int]) -> str:
    """The one under which most headers are known, along a row or down a column, or else most rows are alike."""

    def merit(separator: str) -> tuple[int, int]:
        rows = [row for row in _rows(head, separator, []) if len(row) > 1]
        lengths = list(map(len, rows))
        known = max(map(score, (*rows[:30], *([row[at] for row in rows] for at in (0, 1)))))
        return known, max((lengths.count(length) ** 2 * min(length, 5) for length in lengths), default=0)

    found = [separator for separator in _SEPARATORS if any(separator in line for line in head)] or [","]
    return found[0] if len(found) == 1 else max(found, key=merit)


def _rows(lines: list[str], separator: str, first_lines: list[int]) -> Iterator[list[str]]:
    """Each row, whose line joins `first_lines`. A stray quote is text: it never swallows the lines below it."""
    mark = re.escape(separator)
    lone_cell = re.compile(rf'(?:^|{mark}) *(?:"((?:[^"]|"")*+)" *(?={mark}|$)|([^{mark}]*))')
    done = 0
    while done < len(lines):
        start, rest = done, map(lines.__getitem__, range(done, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                end = start + reader.line_num
                if end - done > 1 and _holds_rows(row, separator, lines[done - 1] if done else ""):
                    break
                first_lines.append(done + 1)
                done = end
                yield row
            else:
                return
        except csv.Error:
            pass
        first_lines.append(done + 1)
        line = lines[done].rstrip("\r\n")
        found = lone_cell.findall(f" {line}")
        yield [quoted.replace('""', '"') or bare for quoted, bare in found]
        done += 1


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
    output = io.BytesIO()
    output.write("\ufeff".encode() if dialect.marked else b"")
    for grid, strips in sheets:
        cells = overlaid(grid.cells, strips)
        widths = np.zeros(len(cells), np.intp)
        widths[: len(grid.cells)] = grid.cells.shape[1] if grid.widths is None else grid.widths
        for strip in strips:
            widths[strip.rows] = np.maximum(widths[strip.rows], np.max(strip.columns, initial=0) + 1)
        for rows in chunks(*cells.shape):
            columns = [_written(column, separator, mark) for column in cells[rows].T]
            lines = list(map(separator.join, zip(*columns, strict=True)))
            for row in np.flatnonzero(widths[rows] < cells.shape[1]).tolist():
                lines[row] = separator.join(column[row] for column in columns[: widths[rows][row]])
            output.write(dialect.newline.join([*lines, ""]).encode(errors="replace"))
    return output.getvalue()


def _written(column: Cells, separator: str, mark: str) -> list[str]:
    cells = column.tolist()
    kinds = set(map(type, cells))
    if kinds == {str} and not re.search(f'["\r\n=@+{re.escape(separator)}-]', "".join(cells)):
        return cells  # type: ignore[no-any-return]

    def one(cell: object) -> str:
        text = text_of(cell).replace(".", mark) if isinstance(cell, float) else text_of(cell)
        text = f"'{text}" if _FORMULA.match(text) else text
        needs_quotes = separator in text or '"' in text or "\n" in text or "\r" in text
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text

    if kinds == {float} and mark != separator:
        return (("%.15g " * len(cells)) % tuple(cells)).replace(".", mark).split()
    if not kinds <= {str, float}:  # True equals 1, and a list has no hash
        return list(map(one, cells))
    return list(map({cell: one(cell) for cell in set(cells)}.__getitem__, cells))
