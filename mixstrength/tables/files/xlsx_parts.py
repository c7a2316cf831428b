"""The parts of an .xlsx archive, with their markup brought to the one form that reading and patching rely on."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from xml.etree import ElementTree

from mixstrength.cancellation import checkpoint
from mixstrength.tables.files.grid import column_letters, column_number

WORKBOOK = "xl/workbook.xml"
_ROOT = re.compile(rb"<(?![?!])(?:([\w.-]+):)?[^<>]*+>")
# Each begins with a plain letter or two, which the search finds several times as fast as a choice.
_UNPLACED = re.compile(rb'c(?<=[<:]c)(?! r="[A-Z]{1,3}\d{1,7}")[\s>/]'), re.compile(rb'<row(?! r="\d+")[\s>/]')
_ROW_OR_CELL = re.compile(rb"<(row|(?:[^\s<>/:]++:)?c)(?=[\s>/])([^<>]*+)>")
_PLACE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{0,3})(\d{1,7})["']""")


class SheetPart(NamedTuple):
    path: str
    number: int  # among all the workbook's sheets
    hidden: bool


def linked_parts(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The members of the archive that one refers to, by the id of each link."""
    folder, name = posixpath.split(part)
    members = set(archive.namelist())
    links = ElementTree.fromstring(archive.read(at)) if (at := f"{folder}/_rels/{name}.rels") in members else ()
    paths = {link.get("Id", ""): posixpath.normpath(posixpath.join(folder, link.get("Target", ""))) for link in links}
    return {key: path.lstrip("/") for key, path in paths.items() if path.lstrip("/") in members}


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, SheetPart]:
    """By the name of each sheet."""
    paths = linked_parts(archive, WORKBOOK)
    return {
        sheet.attrib["name"]: SheetPart(paths[link], number, sheet.get("state", "visible") != "visible")
        for number, sheet in enumerate(ElementTree.fromstring(archive.read(WORKBOOK)).iterfind(".//{*}sheet"))
        for key, link in sheet.items()
        if key.endswith("}id") and link in paths
    }


def repacked(archive: zipfile.ZipFile, changed: Mapping[str, Iterable[bytes] | None]) -> bytes:
    """A copy, with the `changed` parts written a piece at a time, or left out for None."""
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in dict.fromkeys(archive.namelist()):
            if (content := changed[name] if name in changed else [archive.read(name)]) is not None:
                with copy.open(name, "w") as file:
                    file.writelines(content)
    return output.getvalue()


def pieces(markup: bytes) -> Iterator[bytes]:
    """A sheet's markup, some whole rows at a time. One search of it all would keep other threads waiting."""
    start = 0
    while start < len(markup):
        checkpoint()
        row_end = markup.find(b"</row>", start + 200_000)
        yield markup[start : (start := row_end + len(b"</row>") if row_end > 0 else len(markup))]


def unprefixed(markup: bytes) -> bytes:
    """The same part with `<c>` for `<x:c>`, which Microsoft's own SDK writes."""
    root = _ROOT.search(markup)
    if not root or not (prefix := root[1]):
        return markup
    tag = re.sub(rb"""\sxmlns\s*=\s*["'][^"']*["']""", b"", root[0])
    tag = re.sub(rb"""\sxmlns:%s(\s*=\s*["'][^"']*["'])""" % re.escape(prefix), rb" xmlns\1\g<0>", tag)
    return markup.replace(root[0], tag, 1).replace(b"<%s:" % prefix, b"<").replace(b"</%s:" % prefix, b"</")


def placed(markup: bytes) -> bytes:
    """The same sheet, in which each row and cell begins by saying where it is: `<row r="2"><c r="A2"`."""
    markup = unprefixed(markup)
    if not any(pattern.search(piece) for piece in pieces(markup) for pattern in _UNPLACED):
        return markup
    line = column = 0

    def with_place(tag: re.Match[bytes]) -> bytes:
        """One that does not say follows the one before it."""
        nonlocal line, column
        stated, rest = _PLACE.search(tag[2]), _PLACE.sub(b"", tag[2])
        if tag[1] == b"row":
            line, column = int(stated[2]) if stated else line + 1, -1
            return b'<row r="%d"%s>' % (line, rest)
        if tag[1] != b"c" or re.search(rb"\sr\s*=", rest):
            raise ValueError("a cell whose place cannot be told")
        column = column_number(stated[1].decode()) if stated else column + 1
        return b'<c r="%s%d"%s>' % (column_letters(column).encode(), int(stated[2]) if stated else line, rest)

    return b"".join(_ROW_OR_CELL.sub(with_place, piece) for piece in pieces(markup))
