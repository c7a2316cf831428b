"""Read and write CSV and TSV."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import chardet
import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.errors import InvalidInputError
from mixstrength.tables.files.grid import (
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
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# One-byte code pages cannot be told apart by the few accents in a table of numbers, so only one is a candidate.
# Korean is EUC-KR and not Windows' wider cp949, in which °C and °F are letters.
_CODE_PAGES = ("cp1252", "cp932", "euc-kr", "gb18030")
_MARKUP = re.compile(r"(?i)\s*(?:<\?xml|<!doctype|<html|<meta|<head|<style|<body|<div|<table|mime-version:)")
# A spreadsheet runs text that begins with a sign. Dashes alone are no formula, nor is a number with or without a unit.
_FORMULA = re.compile(
    r"\s*+(?![-+@]++\s*+$|[-+] ?[\d.,]++(?:[eE][-+]?\d++)? ?(?:%|°?[^\W\d]++(?:/[^\W\d]++[23]?)?)?\s*+$)[-+=@]"
)


def read_delimited(
    content: bytes, limits: Limits, score: Callable[[Sequence[str]], int], code_page: str | None
) -> tuple[Grid, Dialect]:
    """`score` says how much a row looks like a header, which settles the separator."""
    encoding = _encoding(content, code_page)
    text = io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace", newline="")
    head = text.read(_HEAD_CHARACTERS)
    if _MARKUP.match(head):
        kind = "XML" if "<?xml" in head[:100] and "<html" not in head else "a web page"
        raise refusal(f"is {kind}, whatever its name says: open it in a spreadsheet and save it as .xlsx")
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
    grid = Grid(stacked(parts), first_lines=np.array(first_lines, np.intp), widths=np.array(widths, np.intp))
    return grid, Dialect("tsv" if separator == "\t" else "csv", separator, newline, encoding)


def _encoding(content: bytes, code_page: str | None) -> str:
    """Unicode shows itself, so `code_page` is for text that is not. One option thus serves all of a request's files."""
    pages = (code_page,) if code_page else _CODE_PAGES
    try:
        encoding = chardet.detect(
            content,
            max_bytes=len(content),
            include_encodings=(*_UNICODE, *pages),
            no_match_encoding=pages[0],
            compat_names=False,
        )["encoding"]
    except (ValueError, TypeError, AttributeError):
        message = f"{str(code_page)[:40]!r} is not a known code page: give one such as cp1250, cp1251 or big5"
        raise InvalidInputError.at("encoding", message, "unknown_choice") from None
    if encoding is None:
        raise refusal("is not a CSV, Excel, OpenDocument or Arrow file")
    return encoding


def _separator(head: list[str], score: Callable[[Sequence[str]], int]) -> str:
    """The one under which most headers are known, along a row or down a column, or else most rows are alike."""

    def merit(separator: str) -> tuple[int, int]:
        rows = [row for row in _rows(head, 0, len(head), separator, [])[0] if len(row) > 1]
        lengths = list(map(len, rows))
        known = max(map(score, (*rows[:30], *([row[at] for row in rows] for at in (0, 1)))))
        return known, max((lengths.count(length) ** 2 * min(length, 5) for length in lengths), default=0)

    present = [separator for separator in _SEPARATORS if any(separator in line for line in head)] or [","]
    return present[0] if len(present) == 1 else max(present, key=merit)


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
    written = _Written(separator, mark)
    output = io.BytesIO()
    if dialect.encoding not in (None, "ascii", "utf-8"):
        output.write("\ufeff".encode())  # without which Excel would take it for the code page that it came in
    for grid, strips in sheets:
        cells = overlaid(grid.cells, strips)
        widths = np.zeros(len(cells), np.intp)
        widths[: len(grid.cells)] = grid.cells.shape[1] if grid.widths is None else grid.widths
        for strip in strips:
            widths[strip.rows] = np.maximum(widths[strip.rows], np.max(strip.columns, initial=0) + 1)
        for rows in chunks(*cells.shape):
            columns = zip(*map(written.column, cells[rows].T.tolist()), strict=True)
            lines = [separator.join(row[:width]) for row, width in zip(columns, widths[rows].tolist(), strict=True)]
            output.write(dialect.newline.join([*lines, ""]).encode(errors="replace"))
    return output.getvalue()


class _Written(dict[object, str]):
    """Each cell as it stands in the file. Most recur, so each is worked out once."""

    def __init__(self, separator: str, mark: str) -> None:
        self._separator, self._mark = separator, mark

    def column(self, cells: list[Any]) -> Iterable[str]:
        with suppress(TypeError):
            if "".join(cells).replace(".", "").isalnum():  # nothing in it to quote or to guard
                return cells
        return map(self.__getitem__, cells)

    def __missing__(self, cell: object) -> str:
        text = cell if type(cell) is str else text_of(cell).replace(".", self._mark if type(cell) is float else ".")
        if _FORMULA.match(text):
            text = f"'{text}"
        if self._separator in text or '"' in text or "\n" in text or "\r" in text:
            text = '"' + text.replace('"', '""') + '"'
        if len(self) < _CHUNK_CELLS and cell not in (True, False):  # which are equal to 1 and 0
            self[cell] = text
        return text
