"""Read an Excel workbook. calamine gives the values; the markup gives formats, fonts and formulas without results."""

import html
import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree import ElementTree

import python_calamine as calamine

from mixstrength.tables.files.grid import Cells, Grid, Limits, Unsaved, blank, chunks, column_number
from mixstrength.tables.files.shown import GENERAL, LOWERED, RAISED, Run, Stored, effect_of
from mixstrength.tables.files.xlsx_parts import WORKBOOK, pieces, placed, repacked, sheet_parts, unprefixed

_CELL, _FILLED = rb'<c r="([A-Z]+)(\d+)"', rb"(?<!/)>(?!</)"
_FILLED_CELL = re.compile(_CELL + rb"[^<>]*+" + _FILLED)
_FAR_CELL = re.compile(rb'<c r="(?![A-Z]\d{1,5}")')
_FORMULA = re.compile(_CELL + rb"([^<>]*+)>\s*<f\b[^<>]*+(?:(?<=/)>|>([^<]*+)</f>)\s*(?:<v\b[^<>]*+>([^<]*+))?")
_RUN = re.compile(rb"(<rPr>(?:[^<]++|<(?!/?rPr>))*+</rPr>\s*<t\b[^<>]*+>)([^<]*+)")
_STRUCK = re.compile(rb"""<strike(?!\s+val=["'][0f])""")
_PERCENT_FORMATS = {9: "0%", 10: "0.00%"}


def read_xlsx(content: bytes, archive: zipfile.ZipFile, limits: Limits, only: str | None) -> Iterator[Grid]:
    """A hidden sheet, or any but `only`, is given without its cells. It goes back out from the archive itself."""
    parts, styles = sheet_parts(archive), _telling_styles(archive)
    recalculates = bool(re.search(rb'fullCalcOnLoad="(?:1|true)"', archive.read(WORKBOOK)))
    wanted = {
        name: part.path
        for name, part in parts.items()
        if (name.casefold() == only.casefold() if only else not part.hidden)
    }
    limits.check_unpacked(sum(archive.getinfo(path).file_size for path in wanted.values()))  # several may name one part
    markups, changed = _as_shown(archive, set(wanted.values()))
    size = 0
    with calamine.CalamineWorkbook.from_filelike(
        io.BytesIO(repacked(archive, changed) if changed else content)
    ) as book:
        for name in (each.name for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet):
            if name not in wanted:
                yield Grid(blank(0, 0), name, hidden=parts[name].hidden)
                continue
            markup = markups[wanted[name]]
            has_formulas = any(b"<f>" in piece or b"<f " in piece for piece in pieces(markup))
            height, width = _extent(markup) if has_formulas or any(map(_FAR_CELL.search, pieces(markup))) else (0, 0)
            limits.check_cells(height, width)
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            last_row, last_column = sheet.end or (-1, -1)
            height, width = max(height, last_row + 1), max(width, last_column + 1)
            limits.check_cells(size := size + height * width)
            cells = _values(sheet, height, width, errors=b"#" in markup)
            if has_formulas:
                _mark_unsaved(cells, markup, recalculates)
            _apply_styles(cells, markup, styles)
            yield Grid(cells, name, [(*first, *last) for first, last in sheet.merged_cell_ranges], markup=markup)


def _as_shown(archive: zipfile.ZipFile, sheets: set[str]) -> tuple[dict[str, bytes], dict[str, list[bytes]]]:
    """The markup of these sheets, and the parts that calamine must be given in another form than they were saved in."""
    markups, changed = {}, {}
    for path in (*sheets, *(name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml"))):
        saved = archive.read(path)
        markup = markups[path] = placed(saved) if path in sheets else unprefixed(saved)
        # calamine sets memory aside for as many texts as the file claims to have.
        claimed = re.search(rb"""uniqueCount\s*=\s*["'](\d{1,20})""", saved[:10_000])
        if claimed and int(claimed[1]) > len(saved):
            raise ValueError("more texts than bytes")
        if b"<rPr>" in markup:
            markup = b"".join(_RUN.sub(_run_as_shown, piece) for piece in pieces(markup))
        if markup != saved:
            changed[path] = [markup]
    return markups, changed


def _run_as_shown(run: re.Match[bytes]) -> bytes:
    script = RAISED if b"superscript" in run[1] else LOWERED if b"subscript" in run[1] else 0
    struck = bool(_STRUCK.search(run[1]))
    if not (script or struck):
        return run[0]
    return run[1] + html.escape(Run(html.unescape(run[2].decode()), script, struck).shown).encode()


def _extent(markup: bytes) -> tuple[int, int]:
    """The rows and columns that the filled cells reach. calamine holds every cell between them, however few."""
    height, letters = 0, set[bytes]()
    for piece in pieces(markup):
        if places := _FILLED_CELL.findall(piece):
            columns, lines = zip(*places, strict=True)
            height = max(height, *map(int, set(lines)))
            letters.update(columns)
    return height, max((column_number(column.decode()) + 1 for column in letters), default=0)


def _values(sheet: calamine.CalamineSheet, height: int, width: int, *, errors: bool) -> Cells:
    cells = blank(height, width)
    if sheet.start is None:
        return cells
    # The rows begin with the sheet's first, and each with the first column that is used.
    left = sheet.start[1]
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for chunk in chunks(height, width):
        block = list(islice(rows, chunk.stop - chunk.start))
        if errors:
            block = [[cell.value if type(cell) is calamine.CellError else cell for cell in row] for row in block]
        for number, row in enumerate(block, chunk.start):
            cells[number, left : left + len(row)] = row
    return cells


def _place(cell: re.Match[bytes]) -> tuple[int, int]:
    return int(cell[2]) - 1, column_number(cell[1].decode())


def _mark_unsaved(cells: Cells, markup: bytes, recalculates: bool) -> None:
    """A program that cannot calculate saves no result, or saves 0 and asks the spreadsheet to work it out."""
    for cell in (cell for piece in pieces(markup) for cell in _FORMULA.finditer(piece)):
        attributes, formula, value = cell.group(3, 4, 5)
        if (recalculates and value == b"0") or (not value and b't="str"' not in attributes):
            cells[_place(cell)] = Unsaved("=" + html.unescape((formula or b"").decode(errors="replace")))


def _telling_styles(archive: zipfile.ZipFile) -> dict[bytes, tuple[str, bool]]:
    """The number format of each style that changes what a cell means, and whether it strikes the cell out."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    codes, struck, styles = dict(_PERCENT_FORMATS), set[int](), []
    with archive.open("xl/styles.xml") as file:
        for _, part in ElementTree.iterparse(file):
            if part.tag.endswith("}numFmts"):
                codes |= {int(each.attrib["numFmtId"]): each.attrib["formatCode"] for each in part}
            elif part.tag.endswith("}fonts"):
                lines = ((number, line) for number, font in enumerate(part) for line in font.iterfind("{*}strike"))
                struck = {number for number, line in lines if line.get("val") not in ("0", "false")}
            elif part.tag.endswith("}cellXfs"):
                styles = [
                    (codes.get(int(each.get("numFmtId", 0)), GENERAL), int(each.get("fontId", 0)) in struck)
                    for each in part
                ]
                break
    return {b"%d" % number: style for number, style in enumerate(styles) if effect_of(style[0]) or style[1]}


def _apply_styles(cells: Cells, markup: bytes, styles: dict[bytes, tuple[str, bool]]) -> None:
    numbers = b"|".join(styles) if len(styles) < 100 else rb"\d+"
    styled = re.compile(_CELL + rb"""[^<>]*?(?<=\s)s=["'](%s)["'][^<>]*+""" % numbers + _FILLED)
    for cell in (cell for piece in pieces(markup) for cell in styled.finditer(piece)) if styles else ():
        row, column = _place(cell)
        if cell[3] in styles and row < len(cells) and column < cells.shape[1]:
            cells[row, column] = Stored(cells[row, column], *styles[cell[3]]).shown
