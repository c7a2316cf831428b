"""Read an OpenDocument spreadsheet. calamine gives neither its merged cells nor the % or unit that a number shows."""

import datetime as dt
import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse

from mixstrength.cancellation import checkpoint
from mixstrength.tables.files.grid import Grid, Limits, Span, Unsaved, blank
from mixstrength.tables.files.shown import GENERAL, shown

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_Run = tuple[int, int, int, int, object, str]  # equal cells: top, left, how many rows and columns, value and format


def read_ods(archive: zipfile.ZipFile, limits: Limits) -> Iterator[Grid]:
    hidden_styles: set[str | None] = set()
    runs: list[_Run] = []
    merges: list[Span] = []
    row = size = width = 0
    with archive.open("content.xml") as file:
        for _, part in iterparse(file):
            if part.tag == f"{_STYLE}style" and any(each.get(f"{_TABLE}display") == "false" for each in part):
                hidden_styles.add(part.get(f"{_STYLE}name"))
            elif part.tag == f"{_TABLE}table-row":
                checkpoint()
                rows, column = _count(part, "rows-repeated"), 0
                for cell in part:
                    columns, (value, code) = _count(cell, "columns-repeated"), _value(cell)
                    if value != "":
                        limits.check_cells(row + rows, width := max(width, column + columns))
                        runs.append((row, column, rows, columns, value, code))
                        down, across = _count(cell, "rows-spanned") - 1, _count(cell, "columns-spanned") - 1
                        starts = range(column, column + columns) if down or across else ()
                        merges += [(row, start, row + down, start + across) for start in starts]
                    column += columns
                row += rows
                part.clear()
            elif part.tag == f"{_TABLE}table":
                height = runs[-1][0] + runs[-1][2] if runs else 0
                limits.check_cells(size := size + height * width)
                cells, formats = blank(height, width), {}
                for top, left, rows, columns, value, code in runs:
                    cells[top : top + rows, left : left + columns] = shown(value, code)
                    for at in range(left, left + columns) if code != GENERAL else ():
                        formats[top, at] = value, code
                yield Grid(
                    cells, part.get(f"{_TABLE}name"), merges, formats, part.get(f"{_TABLE}style-name") in hidden_styles
                )
                runs, merges, row, width = [], [], 0, 0
                part.clear()


def _count(part: Element, what: str) -> int:
    return max(int(part.get(f"{_TABLE}number-{what}", 1)), 1)


def _value(cell: Element) -> tuple[object, str]:
    """A cell's value, and an Excel format that shows it with the same meaning."""
    for space in cell.iter(f"{_TEXT}s"):
        space.text = " "
    text = "\n".join("".join(line.itertext()) for line in cell.iterfind(f"{_TEXT}p"))
    kind = cell.get(f"{_OFFICE}value-type")
    if kind in ("float", "currency", "percentage") and not text.startswith(("#", "Err:")):
        unit = re.search(r"(?<=\d)(?![eE][-+]\d)\s*([^\d\s.,)][^\"]*)$", text)
        code = "0" * len(text) if re.fullmatch(r"0\d+", text) else f'General" {unit[1]}"' if unit else GENERAL
        return float(cell.attrib[f"{_OFFICE}value"]), "0.0#%" if kind == "percentage" else code
    if kind == "date":
        return dt.datetime.fromisoformat(cell.attrib[f"{_OFFICE}date-value"]), GENERAL
    if kind is None and not text and (formula := cell.get(f"{_TABLE}formula")) and cell.find(f"{_TEXT}p") is None:
        return Unsaved(formula.removeprefix("of:")), GENERAL
    return text, GENERAL
