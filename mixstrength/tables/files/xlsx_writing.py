"""Write an Excel workbook: the user's own with cells added, or a new one. Text is always written as text."""

import datetime as dt
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from html import escape

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.tables.files.grid import (
    MOST_COLUMNS,
    Grid,
    Strip,
    chunks,
    column_letters,
    column_number,
    overlaid,
    refusal,
    text_of,
)
from mixstrength.tables.files.shown import GENERAL
from mixstrength.tables.files.xlsx import BUILT_IN_FORMATS, linked_parts, pieces, sheet_parts

_MOST_ROWS, _MOST_CHARACTERS = 1_048_576, 32_767
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_CONTENTS = "[Content_Types].xml"
_TYPES = "application/vnd.openxmlformats-"
_DATE_FORMATS = {dt.datetime: "yyyy-mm-dd hh:mm", dt.date: "yyyy-mm-dd", dt.time: "hh:mm", dt.timedelta: "[h]:mm"}
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_CELL = re.compile(rb'<c r="([A-Z]+)\d+"[^>]*+(?:(?<=/)>|>.*?</c>)', re.DOTALL)
_Added = dict[int, dict[int, object]]  # cells, by line and column


def with_cells(content: bytes, strips: Mapping[str | None, Sequence[Strip]]) -> bytes | None:
    """The same workbook, with `strips` by sheet. None for another format, macros, or markup too unusual to add to."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if _CONTENTS not in archive.namelist() or b"spreadsheetml.sheet.main" not in archive.read(_CONTENTS):
            return None
        added = {part: _by_line(strips[name]) for name, part in sheet_parts(archive).items() if name in strips}
        lists = {
            name: _widened_list(archive.read(name), added[part])
            for part in added
            for name in linked_parts(archive, part).values()
            if "/tables/" in name
        }
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
            for member in {member.filename: member for member in archive.infolist()}.values():
                markup = lists.get(member.filename) or archive.read(member)
                if member.filename in added:
                    if not _is_usual(markup):
                        return None
                    with copy.open(member.filename, "w") as file:
                        file.writelines(_patched(markup, added[member.filename]))
                else:
                    picture = member.compress_size > 0.9 * member.file_size
                    copy.writestr(member.filename, markup, zipfile.ZIP_STORED if picture else None)
    return output.getvalue()


def _is_usual(markup: bytes) -> bool:
    """Whether each row and cell begins by saying where it is, as all common programs write them."""
    placed = all(
        piece.count(tag + b" ") == piece.count(tag + b' r="') and tag + b">" not in piece
        for piece in pieces(markup)
        for tag in (b"<row", b"<c")
    )
    return placed and b"<sheetData>" in markup and markup.rfind(b"</sheetData>") >= 0


def _by_line(strips: Sequence[Strip]) -> _Added:
    """Each line's cells come in the order of their columns."""
    added: _Added = defaultdict(dict)
    for strip in sorted(strips, key=lambda each: int(np.min(each.columns, initial=MOST_COLUMNS))):
        lines, columns = (np.broadcast_to(each, len(strip.cells)).tolist() for each in (strip.rows + 1, strip.columns))
        for line, column, cell in zip(lines, columns, strip.cells.tolist(), strict=True):
            added[line][column] = cell
    return dict(added)


def _widened_filter(markup: bytes, added: _Added) -> bytes:
    """A filter or a list takes in the results beside it. Sorting it would otherwise part them from their mixes."""

    def widened(found: re.Match[bytes]) -> bytes:
        last = max([column_number(found[3].decode()), *added.get(int(found[2]), ())])
        return found[1] + column_letters(last).encode()

    return re.sub(rb'(<(?:autoFilter|table)\b[^>]*?\sref="[A-Z]+(\d+):)([A-Z]+)', widened, markup)


def _widened_list(markup: bytes, added: _Added) -> bytes:
    """What Excel calls a table. It names each of its columns, as the header's cells do."""
    span = re.search(rb'\sref="([A-Z]+)(\d+):([A-Z]+)', markup)
    if not span or b'headerRowCount="0"' in markup or b"</tableColumns>" not in markup:
        return markup
    names, (first, last) = added.get(int(span[2]), {}), (column_number(span[at].decode()) for at in (1, 3))
    new = [at for at in sorted(names) if at > last]
    if new != list(range(last + 1, last + 1 + len(new))):
        return markup
    places = iter(range(first, first + len(markup)))

    def renamed(found: re.Match[bytes]) -> bytes:
        return found[1] + _escaped(str(names[at])).encode() if (at := next(places)) in names else found[0]

    markup = re.sub(rb'(<tableColumn\s[^>]*?(?<=\s)name=")[^"]*', renamed, markup)
    start = max(map(int, re.findall(rb'<tableColumn\s[^>]*?(?<=\s)id="(\d{1,9})"', markup)), default=0) + 1
    columns = "".join(f'<tableColumn id="{n}" name="{_escaped(str(names[at]))}"/>' for n, at in enumerate(new, start))
    markup = re.sub(rb'(?<=<tableColumns count=")\d+', b"%d" % (last - first + 1 + len(new)), markup)
    return _widened_filter(markup.replace(b"</tableColumns>", f"{columns}</tableColumns>".encode()), added)


def _patched(markup: bytes, added: _Added) -> Iterator[bytes]:
    letters = [column_letters(at) for at in range(max(map(max, added.values()), default=0) + 1)]
    ending = lru_cache(maxsize=None, typed=True)(_ending)
    begin, end = markup.index(b"<sheetData>") + len(b"<sheetData>"), markup.rindex(b"</sheetData>")
    rows = {
        int(row[: row.index(b'"')]): row
        for piece in pieces(markup[begin:end])
        # A row's spans are only a hint, which would now be wrong.
        for row in re.sub(rb' spans="[\d: ]*"(?=[^<>]*>)', b"", piece).split(b'<row r="')[1:]
    }
    yield _widened(markup[:begin], len(letters), max(added, default=0))
    lines = sorted(rows.keys() | added.keys())
    for chunk in chunks(len(lines), 10):
        written = [b""]
        for line in lines[chunk]:
            row = rows.pop(line, None) or b'%d"/>' % line
            if own := added.get(line):
                old, closed, _ = row.rpartition(b"</row>")
                old = old if closed else row.rstrip()[:-2] + b">"
                new = [f'<c r="{letters[at]}{line}"{ending(cell)}' for at, cell in own.items() if cell != ""]
                last, first = _CELL.match(old, max(old.rfind(b"<c "), 0)), letters[next(iter(own))].encode()
                if last and (len(last[1]), last[1]) >= (len(first), first):
                    row = _merged(old, "".join(new).encode(), own) + b"</row>"
                else:
                    row = b"%s%s</row>" % (old, "".join(new).encode())
            written.append(row)
        yield b'<row r="'.join(written)
    yield _widened_filter(markup[end:], added)


def _widened(head: bytes, width: int, height: int) -> bytes:
    def reach(stated: re.Match[bytes]) -> bytes:
        letters = column_letters(max(column_number(stated[1].decode()), width - 1))
        return b'<dimension ref="A1:%s%d"' % (letters.encode(), max(int(stated[2]), height))

    return re.sub(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d+)"', reach, head)


def _merged(old: bytes, new: bytes, replaced: Collection[int]) -> bytes:
    """A row with its cells in order. An added cell, even an empty one, takes the place of any that stood there."""
    before, cells = ({column_number(cell[1].decode()): cell[0] for cell in _CELL.finditer(each)} for each in (old, new))
    cells |= {at: cell for at, cell in before.items() if at not in replaced}
    return old[: old.index(b"<c ")] + b"".join(cells[at] for at in sorted(cells))


def _ending(value: object, style: str = "") -> str:
    """A cell's markup after its place."""
    if type(value) in (float, int) and abs(value) < 1e15:  # type: ignore[arg-type]
        return f"{style}><v>{value}</v></c>"
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v></c>'
    return f' t="inlineStr"><is><t xml:space="preserve">{_escaped(text_of(value)[:_MOST_CHARACTERS])}</t></is></c>'


def _escaped(text: str) -> str:
    return escape(_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text))


def new_workbook(sheets: Sequence[tuple[Grid, Sequence[Strip]]]) -> bytes:
    """The grids' values, number formats and merged cells."""
    output, styles = io.BytesIO(), {GENERAL: 0}
    numbers = range(1, len(sheets) + 1)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, (grid, strips) in zip(numbers, sheets, strict=True):
            with archive.open(f"xl/worksheets/sheet{number}.xml", "w") as file:
                file.writelines(piece.encode() for piece in _new_sheet(grid, strips, styles))
        kinds = {"workbook": "sheet.main", "styles": "styles"} | {f"worksheets/sheet{n}": "worksheet" for n in numbers}
        archive.writestr(
            _CONTENTS,
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
            f'<Default Extension="rels" ContentType="{_TYPES}package.relationships+xml"/>'
            + "".join(
                f'<Override PartName="/xl/{part}.xml" ContentType="{_TYPES}officedocument.spreadsheetml.{kind}+xml"/>'
                for part, kind in kinds.items()
            )
            + "</Types>",
        )
        archive.writestr("_rels/.rels", _links([("officeDocument", "xl/workbook")]))
        parts = [*(("worksheet", f"worksheets/sheet{number}") for number in numbers), ("styles", "styles")]
        archive.writestr("xl/_rels/workbook.xml.rels", _links(parts))
        listed = "".join(
            f'<sheet name="{_escaped(name)}" sheetId="{number}" r:id="rId{number}"{state}/>'
            for number, name, (grid, _) in zip(numbers, _names(grid for grid, _ in sheets), sheets, strict=True)
            for state in [' state="hidden"' if grid.hidden else ""]
        )
        archive.writestr(
            "xl/workbook.xml", f'<workbook {_MAIN} xmlns:r="{_LINKS}"><sheets>{listed}</sheets></workbook>'
        )
        archive.writestr("xl/styles.xml", _styles(list(styles)))
    return output.getvalue()


def _names(grids: Iterable[Grid]) -> list[str]:
    """Excel allows fewer names than other programs do."""
    names: dict[str, str] = {}
    for number, grid in enumerate(grids, 1):
        name = re.sub(r"[][:*?/\\]", " ", grid.name or "").strip("' ")[:31] or "Predictions"
        name = f"{name[:24]} ({number})" if name.casefold() in names else name
        names[name.casefold()] = name
    return list(names.values())


def _new_sheet(grid: Grid, strips: Sequence[Strip], styles: dict[str, int]) -> Iterator[str]:
    cells = overlaid(grid.cells, strips)
    if len(cells) > _MOST_ROWS:
        raise refusal(f"has more rows than the {_MOST_ROWS:,} of an Excel sheet: ask for CSV")
    letters = [column_letters(at) for at in range(cells.shape[1])]

    def styled(row: int, at: int, value: object) -> str:
        code = GENERAL
        if (row, at) in grid.formats and value is grid.cells[row, at]:
            value, code = grid.formats[row, at]
        if isinstance(value, dt.date | dt.time | dt.timedelta):
            days = _serial(value)
            kind = dt.date if isinstance(value, dt.date) and days % 1 == 0 else type(value)
            value, code = days, _DATE_FORMATS.get(kind, _DATE_FORMATS[dt.datetime]) if code == GENERAL else code
        style = "" if code == GENERAL else f' s="{styles.setdefault(code, len(styles))}"'
        return f'<c r="{letters[at]}{row + 1}"{_ending(value, style)}'

    yield f'<worksheet {_MAIN}><sheetFormatPr defaultColWidth="16" defaultRowHeight="15"/><sheetData>'
    for row, values in enumerate(cells):
        checkpoint()
        filled = "".join([styled(row, at, value) for at, value in enumerate(values.tolist()) if value != ""])
        yield f'<row r="{row + 1}">{filled}</row>'
    merges = "".join(
        f'<mergeCell ref="{column_letters(left)}{top + 1}:{column_letters(right)}{bottom + 1}"/>'
        for top, left, bottom, right in grid.merges
    )
    yield f"</sheetData>{merges and f'<mergeCells>{merges}</mergeCells>'}</worksheet>"


def _serial(value: dt.date | dt.time | dt.timedelta) -> float:
    """Excel counts in days."""
    origin = dt.datetime(1899, 12, 30)
    if isinstance(value, dt.time):
        value = dt.datetime.combine(origin, value)
    if isinstance(value, dt.date):
        moment = value if isinstance(value, dt.datetime) else dt.datetime.combine(value, dt.time())
        value = moment.replace(tzinfo=None) - origin
    return value / dt.timedelta(days=1)


def _links(targets: Sequence[tuple[str, str]]) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{_LINKS}/{kind}" Target="{target}.xml"/>'
        for number, (kind, target) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def _styles(codes: Sequence[str]) -> str:
    """A built-in format keeps its number, so that a short date still follows the reader's own locale."""
    built_in = {code: number for number, code in BUILT_IN_FORMATS.items()} | {GENERAL: 0, "m/d/yy": 14}
    numbers = {code: built_in.get(code, 164 + place) for place, code in enumerate(codes)}
    own = "".join(f'<numFmt numFmtId="{n}" formatCode="{_escaped(code)}"/>' for code, n in numbers.items() if n >= 164)
    uses = "".join(f'<xf numFmtId="{number}" xfId="0" applyNumberFormat="1"/>' for number in numbers.values())
    return (
        f"<styleSheet {_MAIN}>{own and f'<numFmts>{own}</numFmts>'}"
        '<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>'
        '<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
        f"<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs>{uses}</cellXfs>"
        '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )
