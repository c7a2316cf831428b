"""Read an Excel workbook. calamine gives the values; the markup gives number formats and formulas without results."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import python_calamine as calamine

from mixstrength.cancellation import checkpoint
from mixstrength.tables.files.grid import Cells, Grid, Limits, Unsaved, blank, column_number, refusal
from mixstrength.tables.files.shown import effect_of, shown

BUILT_IN_FORMATS = {9: "0%", 10: "0.00%", 14: "mm-dd-yy", 22: "m/d/yy h:mm"}
_TAG = rb"<(?:\w+:)?"
_PLACE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)(\d+)""")
_FILLED_CELL = re.compile(_TAG + rb"""c\s[^>]*?(?<=\s)r\s*=\s*["']([A-Za-z]+)(\d+)[^>]*+(?<!/)>(?!</)""")
_FAR_CELL = re.compile(rb'c(?<=[<:]c)\b(?! r="[A-Z]\d{1,5}")')  # or one whose place is not plainly given
_UNPLACED_CELL = re.compile(rb"c(?<=[<:]c)(?:>|\s(?![^>]*?(?<=\s)r\s*=))")
_ROW_END = re.compile(rb"</(?:\w+:)?row>")
_FORMULA = re.compile(
    _TAG + rb"c(\s[^>]*+)>\s*" + _TAG + rb"f\b[^>]*+(?:(?<=/)>|>([^<]*+)</[^>]*+>)\s*(?:" + _TAG + rb"v>([^<]*+))?"
)


def linked_parts(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The members of the archive that one refers to, by the id of each link."""
    folder, name = posixpath.split(part)
    members = set(archive.namelist())
    links = ElementTree.fromstring(archive.read(at)) if (at := f"{folder}/_rels/{name}.rels") in members else ()
    paths = {link.get("Id", ""): posixpath.normpath(posixpath.join(folder, link.get("Target", ""))) for link in links}
    return {key: path.lstrip("/") for key, path in paths.items() if path.lstrip("/") in members}


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where in the archive each sheet lies, by its name."""
    parts = linked_parts(archive, "xl/workbook.xml")
    return {
        sheet.attrib["name"]: parts[target]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, target in sheet.attrib.items()
        if key.endswith("}id") and target in parts
    }


def read_xlsx(content: bytes, archive: zipfile.ZipFile, limits: Limits, only: str | None) -> Iterator[Grid]:
    """A hidden sheet, or any but `only`, is given without its cells."""
    parts, formats = sheet_parts(archive), _telling_formats(archive)
    recalculates = bool(re.search(rb'fullCalcOnLoad="(?:1|true)"', archive.read("xl/workbook.xml")))
    _check_strings(archive)
    size, unpacked = 0, 0
    with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        for about in (each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet):
            hidden = about.visible != calamine.SheetVisibleEnum.Visible
            if about.name.casefold() != only.casefold() if only else hidden:
                yield Grid(blank(0, 0), about.name, hidden=hidden)
                continue
            # Several sheets may name one part.
            limits.check_unpacked(unpacked := unpacked + archive.getinfo(parts[about.name]).file_size)
            markup = archive.read(parts[about.name])
            first_row = max(markup.find(b"sheetData"), 0)
            has_formulas = any(b"<f" in piece or b":f" in piece for piece in pieces(markup, first_row))
            height, width = _extent(markup) if has_formulas or any(map(_FAR_CELL.search, pieces(markup))) else (0, 0)
            limits.check_cells(height, width)
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
            height, width = (
                max(least, last + 1) for least, last in zip((height, width), sheet.end or (-1, -1), strict=True)
            )
            limits.check_cells(size := size + height * width)
            cells = _values(sheet, height, width, errors=b"#" in markup)
            merges = [(*first, *last) for first, last in sheet.merged_cell_ranges]
            if has_formulas:
                _mark_unsaved(cells, markup, recalculates)
            yield Grid(cells, about.name, merges, _show(cells, markup, formats))


def _check_strings(archive: zipfile.ZipFile) -> None:
    """calamine sets memory aside for as many texts as the file claims to have."""
    for member in archive.infolist():
        if member.filename.lower().endswith("sharedstrings.xml"):
            with archive.open(member) as file:
                claimed = re.search(rb"""uniqueCount\s*=\s*["'](\d{1,20})""", file.read(10_000))
            if claimed and int(claimed[1]) > member.file_size:
                raise ValueError("more texts than bytes")


def pieces(markup: bytes, start: int = 0) -> Iterator[bytes]:
    """A sheet's markup, some whole rows at a time. One search of it all would keep other threads waiting."""
    while start < len(markup):
        checkpoint()
        row_end = _ROW_END.search(markup, start + 200_000)
        yield markup[start : (start := row_end.end() if row_end else len(markup))]


def _extent(markup: bytes) -> tuple[int, int]:
    """The rows and columns that the filled cells may reach. calamine holds every cell between them, however few."""
    height, letters = 0, set[bytes]()
    for piece in pieces(markup):
        if found := _FILLED_CELL.findall(piece):
            columns, lines = zip(*found, strict=True)
            height = max(height, *map(int, set(lines)))
            letters.update(columns)
    width = max((column_number(column[:4].decode()) + 1 for column in letters), default=0)
    # A cell need not name its place: it then follows the one before it.
    if any(map(_UNPLACED_CELL.search, pieces(markup))):
        rows = re.split(rb"[<:]row\b", markup)
        height += len(rows) + max(map(int, re.findall(rb"""\sr\s*=\s*["'](\d{1,10})""", markup)), default=0)
        width += max(row.count(b"c>") for row in rows)
    return height, width


def _values(sheet: calamine.CalamineSheet, height: int, width: int, *, errors: bool) -> Cells:
    cells = blank(height, width)
    if sheet.start is None:
        return cells
    # The rows begin with the sheet's first, and each with the first column that is used.
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows):
        checkpoint()
        if errors:
            row = [cell.value if isinstance(cell, calamine.CellError) else cell for cell in row]
        cells[number, sheet.start[1] : sheet.start[1] + len(row)] = row
    return cells


def _place(attributes: bytes) -> tuple[int, int]:
    if (place := _PLACE.search(attributes)) is None:
        raise refusal("does not say where its formats and formulas stand: open it in a spreadsheet and save it")
    return int(place[2]) - 1, column_number(place[1].decode())


def _mark_unsaved(cells: Cells, markup: bytes, recalculates: bool) -> None:
    """A program that cannot calculate saves no result, or saves 0 and asks the spreadsheet to work it out."""
    for found in _FORMULA.finditer(markup):
        attributes, formula, value = found.groups()
        if (recalculates and value == b"0") or (not value and b't="str"' not in attributes):
            cells[_place(attributes)] = Unsaved("=" + (formula or b"").decode(errors="replace"))


def _telling_formats(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """The format of each style that changes what a number means."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    codes, styles = dict(BUILT_IN_FORMATS), []
    with archive.open("xl/styles.xml") as file:
        for _, part in ElementTree.iterparse(file):
            if part.tag.endswith("}numFmts"):
                codes |= {int(each.attrib["numFmtId"]): each.attrib["formatCode"] for each in part}
            elif part.tag.endswith("}cellXfs"):
                styles = [codes.get(int(each.get("numFmtId", 0)), "") for each in part]
                break
    return {b"%d" % number: code for number, code in enumerate(styles) if effect_of(code)}


def _show(cells: Cells, markup: bytes, formats: dict[bytes, str]) -> dict[tuple[int, int], tuple[object, str]]:
    found: dict[tuple[int, int], tuple[object, str]] = {}
    if formats:
        styles = b"|".join(formats) if len(formats) < 100 else rb"\d+"
        for cell in re.finditer(_TAG + rb"""c(\s[^>]*?(?<=\s)s=["'](%s)["'][^>]*+)(?<!/)>(?!</)""" % styles, markup):
            if code := formats.get(cell[2]):
                place = _place(cell[1])
                if type(value := cells[place]) in (int, float):
                    cells[place], found[place] = shown(value, code), (value, code)
    return found
