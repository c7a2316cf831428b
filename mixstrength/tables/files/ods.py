"""Read an OpenDocument spreadsheet. calamine gives neither its merged cells nor the % or unit that a number shows."""

import datetime as dt
import math
import re
import zipfile
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element, iterparse

from mixstrength.cancellation import checkpoint
from mixstrength.tables.files.grid import MOST_COLUMNS, Grid, Limits, Span, Unsaved
from mixstrength.tables.files.shown import GENERAL, LOWERED, RAISED, Run, Stored, extent_of, grid_of, marked

_NUMBER, _OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("datastyle", "office", "style", "table", "text")
)
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
# The parts of a formula that Excel has too. Defined names, arrays and links to other files are not among them.
_FORMULA_PART = re.compile(
    r"""\[(?:\$?(?P<sheet>\w{1,31}|'[^][:*?/\\']{1,31}'))?\.(?P<first>[$A-Z\d]+)(?::\.(?P<last>[$A-Z\d]+))?\]"""
    r"""|(?P<newer>COM\.MICROSOFT\.)|(?P<comma>;)|"[^"]*"|(?!ORG\.|LEGACY\.)[A-Z][A-Z\d.]*+\(|\d\.?E|[-+*/^&<>=%().\d\s]"""
)
_Styles = Mapping[str | None, Mapping[str, str]]  # each one's properties, by its name


def read_ods(archive: zipfile.ZipFile, limits: Limits) -> Iterator[Grid]:
    styles: dict[str | None, dict[str, str]] = {}
    column_styles: dict[int, str | None] = {}
    filled: list[tuple[Span, Stored]] = []
    merges: list[Span] = []
    row = size = width = 0
    for part in _elements(archive):
        if part.tag in (f"{_STYLE}style", f"{_NUMBER}time-style"):
            inherited = (styles.get(part.get(f"{_STYLE}{kind}-style-name", ""), {}) for kind in ("parent", "data"))
            layers = (*inherited, *(each.attrib for each in part.iter()))
            styles[part.get(f"{_STYLE}name")] = {key: value for layer in layers for key, value in layer.items()}
        elif part.tag == f"{_TABLE}table-column":
            places = range(len(column_styles), MOST_COLUMNS)[: _count(part, "columns-repeated")]
            column_styles |= dict.fromkeys(places, part.get(f"{_TABLE}default-cell-style-name"))
        elif part.tag == f"{_TABLE}table-row":
            checkpoint()
            rows, column = _count(part, "rows-repeated"), 0
            for cell in part:
                columns = _count(cell, "columns-repeated")
                stored = _stored(cell, cell.get(f"{_TABLE}style-name", column_styles.get(column)), styles)
                if stored.value != "" or stored.formula:
                    limits.check_cells(row + rows, width := max(width, column + columns))
                    filled.append(((row, column, row + rows - 1, column + columns - 1), stored))
                    down, across = _count(cell, "rows-spanned") - 1, _count(cell, "columns-spanned") - 1
                    starts = range(column, column + columns) if down or across else ()
                    merges += [(row, start, row + down, start + across) for start in starts]
                column += columns
            row += rows
            part.clear()
        elif part.tag == f"{_TABLE}table":
            limits.check_cells(size := size + math.prod(extent_of(filled)))
            hidden = styles.get(part.get(f"{_TABLE}style-name"), {}).get(f"{_TABLE}display") == "false"
            yield grid_of(part.get(f"{_TABLE}name", ""), filled, merges, hidden=hidden)
            column_styles, filled, merges, row, width = {}, [], [], 0, 0
            part.clear()


def _elements(archive: zipfile.ZipFile) -> Iterator[Element]:
    for name in (name for name in ("styles.xml", "content.xml") if name in archive.namelist()):
        with archive.open(name) as file:
            yield from (part for _, part in iterparse(file))


def _count(part: Element, what: str) -> int:
    return max(int(part.get(f"{_TABLE}number-{what}", 1)), 1)


def _stored(cell: Element, style: str | None, styles: _Styles) -> Stored:
    font, runs = _font(styles.get(style, {}), Run("")), list[Run]()
    for line in cell.iterfind(f"{_TEXT}p"):
        runs += [Run("\n" if runs else ""), *_runs(line, styles, font)]
    text, formula = "".join(run.text for run in runs), cell.get(f"{_TABLE}formula")
    value, code = _value(cell, text, styles.get(style, {}))
    if formula is not None:
        value = Unsaved(formula.removeprefix("of:")) if value == "" and not runs else value
        formula = "" if cell.get(f"{_TABLE}number-matrix-rows-spanned") else _for_excel(formula)
    return Stored(value, code, font.struck, marked(runs) if value is text else (), formula)


def _font(style: Mapping[str, str], around: Run) -> Run:
    position = style.get(f"{_STYLE}text-position", "")
    line = style.get(f"{_STYLE}text-line-through-style") or style.get(f"{_STYLE}text-line-through-type")
    script = RAISED if re.match("super|[1-9]", position) else LOWERED if position.startswith(("sub", "-")) else 0
    return Run("", script if position else around.script, line != "none" if line else around.struck)


def _runs(part: Element, styles: _Styles, around: Run) -> Iterator[Run]:
    font = _font(styles.get(part.get(f"{_TEXT}style-name"), {}), around)
    yield font._replace(text=part.text or _SPACES.get(part.tag, "") * min(int(part.get(f"{_TEXT}c", 1)), 20))
    for inner in part:
        yield from _runs(inner, styles, font)
        yield font._replace(text=inner.tail or "")


def _value(cell: Element, text: str, style: Mapping[str, str]) -> tuple[object, str]:
    """A cell's value, and an Excel format that shows it with the same meaning."""
    kind = cell.get(f"{_OFFICE}value-type")
    if kind in ("float", "currency", "percentage") and not text.startswith(("#", "Err:")):
        unit = re.search(r"(?<=\d)(?![eE][-+]\d)\s*([^\d\s.,)][^\"]*)$", text[:80])
        code = "0" * len(text) if re.fullmatch(r"0\d+", text) else f'General" {unit[1]}"' if unit else GENERAL
        return float(cell.attrib[f"{_OFFICE}value"]), "0.0#%" if kind == "percentage" else code
    if kind == "date":
        return dt.datetime.fromisoformat(cell.attrib[f"{_OFFICE}date-value"]), GENERAL
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value") == "true", GENERAL
    if time := re.fullmatch(r"PT(\d+)H(\d+)M([\d.]+)S", cell.get(f"{_OFFICE}time-value", "")):
        duration = dt.timedelta(hours=int(time[1]), minutes=int(time[2]), seconds=float(time[3]))
        is_duration = duration.days or style.get(f"{_NUMBER}truncate-on-overflow") == "false"
        return duration if is_duration else (dt.datetime.min + duration).time(), GENERAL
    return text, GENERAL


def _for_excel(formula: str) -> str:
    """`of:=SUM([$Prices.A1:.A3];2)` as `=SUM('Prices'!A1:A3,2)`, or nothing if a part is unknown."""
    parts, at = [], len("of:")
    while part := _FORMULA_PART.match(formula, at):
        if part["first"]:
            sheet = "'{}'!".format(part["sheet"].strip("'")) if part["sheet"] else ""
            parts.append(sheet + ":".join(filter(None, part.group("first", "last"))))
        else:
            parts.append("_xlfn." if part["newer"] else "," if part["comma"] else part[0])
        at = part.end()
    return "".join(parts) if formula.startswith("of:=") and at == len(formula) else ""
