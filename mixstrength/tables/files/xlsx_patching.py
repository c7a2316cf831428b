"""Add cells to a user's own .xlsx in place, so that all else in it comes back as it was. Text is written as text."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from html import escape

import numpy as np

from mixstrength.tables.files.grid import MOST_COLUMNS, Grid, Strip, chunks, column_letters, column_number, text_of
from mixstrength.tables.files.xlsx_parts import WORKBOOK, linked_parts, pieces, repacked, sheet_parts, unprefixed

_MOST_CHARACTERS, _NEW_WIDTH = 32_767, 24
_CONTENTS, _LINKS = "[Content_Types].xml", "xl/_rels/workbook.xml.rels"
_PLAIN_WORKBOOK = b"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_LETTERS = re.compile(rb'<c r="([A-Z]+)')
_CELL = re.compile(rb'<c r="([A-Z]+)\d+"[^<>]*+(?:(?<=/)>|>(?:[^<]++|<(?!/?c\b))*+</c>)')
_HIDDEN = re.compile(rb"""\shidden=["'](?:1|true)["']|\s(?:width|ht)=["']0(?:\.0*)?["']""")
_Added = dict[int, dict[int, object]]  # cells, by line and column


def with_cells(content: bytes, sheets: Sequence[tuple[Grid, Sequence[Strip]]]) -> tuple[bytes, bool]:
    """The same workbook with each sheet's strips, and whether it had macros, which an .xlsx cannot hold."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        macros = [name for name in archive.namelist() if "vbaProject" in name]
        changed: dict[str, Iterable[bytes] | None] = dict.fromkeys(macros)
        for name in {_CONTENTS, _LINKS}.intersection(archive.namelist()):
            markup = re.sub(rb"<(?=[^<>]*vbaProject)[^<>]*+>(?:(?<!/>)\s*</[^<>]*+>)?", b"", archive.read(name))
            changed[name] = [re.sub(rb"application/vnd\.[\w.-]{,80}\.main\+xml", _PLAIN_WORKBOOK, markup)]
        workbook, parts = unprefixed(archive.read(WORKBOOK)), sheet_parts(archive)
        for grid, strips in sheets:
            if strips:
                part, added = parts[grid.name or ""], _by_line(strips)
                changed[part.path] = _patched(grid.markup, added, strips)
                for path in (path for path in linked_parts(archive, part.path).values() if "/tables/" in path):
                    changed[path] = [_widened_list(unprefixed(archive.read(path)), added)]
                # LibreOffice takes the range of a filter from this name, and Excel from the sheet.
                named = (
                    rb'<definedName\s(?=[^<>]*_FilterDatabase)(?=[^<>]*localSheetId="%d")[^<>]*+>[^<]*!' % part.number
                )
                workbook = _widened_range(workbook, named, added)
        return repacked(archive, changed | {WORKBOOK: [workbook]}), bool(macros)


def _by_line(strips: Sequence[Strip]) -> _Added:
    """Each line's cells come in the order of their columns."""
    added: _Added = defaultdict(dict)
    for strip in sorted(strips, key=lambda each: int(np.min(each.columns, initial=MOST_COLUMNS))):
        lines, columns = (np.broadcast_to(each, len(strip.cells)).tolist() for each in (strip.rows + 1, strip.columns))
        for line, column, cell in zip(lines, columns, strip.cells.tolist(), strict=True):
            added[line][column] = cell
    return dict(added)


def _widened_range(markup: bytes, before: bytes, added: _Added) -> bytes:
    """A filter or a list takes in the results beside it. Sorting it would otherwise part them from their mixes."""

    def widened(span: re.Match[bytes]) -> bytes:
        last = max([column_number(span[3].decode()), *added.get(int(span[2]), ())])
        return span[1] + column_letters(last).encode()

    return re.sub(rb"(%s\$?[A-Z]{1,3}\$?(\d{1,7}):\$?)([A-Z]{1,3})" % before, widened, markup)


def _widened_filter(markup: bytes, added: _Added) -> bytes:
    return _widened_range(markup, rb'<(?:autoFilter|table|sortState)\b[^<>]*?\sref="', added)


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

    def renamed(column: re.Match[bytes]) -> bytes:
        return column[1] + _escaped(str(names[at])).encode() if (at := next(places)) in names else column[0]

    markup = re.sub(rb'(<tableColumn\s[^>]*?(?<=\s)name=")[^"]*', renamed, markup)
    start = max(map(int, re.findall(rb'<tableColumn\s[^>]*?(?<=\s)id="(\d{1,9})"', markup)), default=0) + 1
    columns = "".join(f'<tableColumn id="{n}" name="{_escaped(str(names[at]))}"/>' for n, at in enumerate(new, start))
    markup = re.sub(rb'(?<=<tableColumns count=")\d+', b"%d" % (last - first + 1 + len(new)), markup)
    return _widened_filter(markup.replace(b"</tableColumns>", f"{columns}</tableColumns>".encode()), added)


def _patched(markup: bytes, added: _Added, strips: Sequence[Strip]) -> Iterator[bytes]:
    letters = [column_letters(at) for at in range(max(map(max, added.values()), default=0) + 1)]
    endings = {cell: _ending(cell) for strip in strips for cell in set(strip.cells.tolist())}
    begin, end = markup.index(b">", markup.index(b"<sheetData")) + 1, markup.rindex(b"</sheetData>")
    rows = {
        int(row[: row.index(b'"')]): row
        for piece in pieces(markup[begin:end])
        # A row's spans are only a hint, which would now be wrong.
        for row in re.sub(rb' spans="[\d: ]*"(?=[^<>]*>)', b"", piece).split(b'<row r="')[1:]
    }
    for line in {strip.rows + 1 for strip in strips if isinstance(strip.rows, int)}.intersection(rows):
        tag, _, cells = rows[line].partition(b">")
        rows[line] = _HIDDEN.sub(b"", tag) + b">" + cells
    columns = {strip.columns + 1 for strip in strips if isinstance(strip.columns, int)}
    yield _with_visible(_widened(markup[:begin], len(letters), max(added, default=0)), columns)
    lines = sorted(rows.keys() | added.keys())
    for chunk in chunks(len(lines), 10):
        written = [b""]
        for line in lines[chunk]:
            row = rows.pop(line, None) or b'%d"/>' % line
            if own := added.get(line):
                old, closed, _ = row.rpartition(b"</row>")
                old = old if closed else row.rstrip()[:-2] + b">"
                place = f'{line}"'
                new = [f'<c r="{letters[at]}{place}{endings[cell]}' for at, cell in own.items() if cell != ""]
                last, first = _LETTERS.match(old, max(old.rfind(b"<c "), 0)), letters[next(iter(own))].encode()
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


def _with_visible(head: bytes, columns: Collection[int]) -> bytes:
    """Many a sheet hides all the columns past its own. These, counted from 1, get a width unless they have one."""
    spans, unseen = [], set(columns)
    for tag in re.findall(rb"<col(\s[^<>]*?)/?>", head):
        ends = dict(re.findall(rb"""\s(min|max)=["'](\d{1,5})""", tag))
        first, last = int(ends.get(b"min", 1)), int(ends.get(b"max", 1))
        rest = re.sub(rb"""\s(?:min|max)=["']\d+["']""", b"", tag)
        inside = sorted(at for at in columns if first <= at <= last)
        if _HIDDEN.search(tag):
            between = zip([first - 1, *inside], [*inside, last + 1], strict=True)
            spans += [(before + 1, after - 1, rest) for before, after in between if after - before > 1]
        else:
            spans.append((first, last, rest))
            unseen.difference_update(inside)
    spans += [(at, at, b' width="%d" customWidth="1"' % _NEW_WIDTH) for at in unseen]
    listed = b"".join(b'<col min="%d" max="%d"%s/>' % span for span in sorted(spans))
    start, cells = re.search(rb"<cols\b|<sheetData", head), head.index(b"<sheetData")
    return b"%s<cols>%s</cols>%s" % (head[: start.start()], listed, head[cells:]) if start and unseen else head


def _merged(old: bytes, new: bytes, replaced: Collection[int]) -> bytes:
    """A row with its cells in order. An added cell, even an empty one, takes the place of any that stood there."""
    before, cells = ({column_number(cell[1].decode()): cell[0] for cell in _CELL.finditer(each)} for each in (old, new))
    cells |= {at: cell for at, cell in before.items() if at not in replaced}
    return old[: old.index(b"<c ")] + b"".join(cells[at] for at in sorted(cells))


def _ending(value: object) -> str:
    """A cell's markup after its place."""
    if isinstance(value, float):
        return f"><v>{value}</v></c>"
    return f' t="inlineStr"><is><t xml:space="preserve">{_escaped(text_of(value)[:_MOST_CHARACTERS])}</t></is></c>'


def _escaped(text: str) -> str:
    return escape(_UNWRITABLE.sub(lambda character: f"_x{ord(character[0]):04X}_", text))
