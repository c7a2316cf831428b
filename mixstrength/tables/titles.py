"""What the text around a table states stands as a column, which is asked about like any other."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from mixstrength.concrete.cements import CEMENTS, cement_number
from mixstrength.concrete.fields import (
    AGE,
    AIR,
    CEMENT_TYPE,
    ENTRAPPED_AIR_PERCENT,
    STANDARD_AGE_DAYS,
    STANDARD_TEMPERATURE_C,
    TEMPERATURE,
)
from mixstrength.concrete.materials import CEMENT
from mixstrength.tables import units
from mixstrength.tables.files.grid import blank
from mixstrength.tables.layout import Layout
from mixstrength.tables.source import Column, Table
from mixstrength.tables.vocabulary import PROPORTIONS, Kind

# The words, the cell that they make, and whether that is the default anyway.
_Statements = Iterator[tuple[str, str, bool]]

_MAY_STATE = re.compile(r"(?i)\d\W*[dhwt]|age|temp|cur|air|cem|type|[°º˚℃℉]")  # a quick look first
_LONGEST = 500


def _ages(text: str) -> _Statements:
    with_unit = r"\b(\d+(?:\.\d+)?)[ -]?(days?|d|hours?|hrs?|h|weeks?|tagen?)\b"
    for found in re.finditer(rf"{with_unit}|\bage\b(?: ?\((\w+)\))?\D{{0,10}}?(\d+) ?(\w*)", text):
        amount, unit = found[1] or found[4], units.unit_named(found[2] or found[3] or found[5] or "")
        unit = unit if unit and unit in units.TIME else "days"
        yield found[0], f"{amount} {unit}", float(amount) * units.TIME[unit] == STANDARD_AGE_DAYS


def _temperatures(text: str) -> _Statements:
    with_unit = r"(-?\b\d+(?:\.\d+)?)(?: ?± ?\d)? ?((?:°|deg\w*\.?) ?[cf]?)"
    named = r"\b(?:temp\w*|curing|cured)(?: ?\((.+?)\))?(?:[ :=]{1,4}|.{1,4}at )(\d+)(?! ?[dh\d±]) ?(°? ?[cf]\b|)"
    for found in re.finditer(rf"\b(?:steam|heat).cur\w+(?!.*\d ?°)|{with_unit}|{named}", text):
        if amount := found[1] or found[4]:
            unit = "°F" if units.unit_named(found[2] or found[3] or found[5] or "") == "°F" else "°C"
            celsius = (float(amount) - units.ZERO.get(unit, 0)) * units.DEGREES[unit]
            yield found[0], f"{amount} {unit}", round(celsius, 1) == STANDARD_TEMPERATURE_C
        else:
            yield found[0], found[0], False


def _airs(text: str) -> _Statements:
    share = r"(\d+(?:\.\d+)?)(?: ?± ?[\d.]+)? ?%"
    if found := re.search(rf"\bair\b\D{{0,20}}{share}|{share}\D{{0,12}}\bair\b", text):
        yield found[0], f"{found[1] or found[2]} %", float(found[1] or found[2]) == ENTRAPPED_AIR_PERCENT
    elif found := re.search(r"\b(non?.|not )?air.entrain\w+", text):
        yield found[0], "no" if found[1] else found[0], bool(found[1])


def _cements(text: str) -> _Statements:
    for found in re.finditer(r"\b(?:cem ?[iv]+(?: ?/ ?[abc](?:-\w+)?)?|type i[lsp])(?: ?\([\w-]+\))?", text):
        is_portland = False
        with suppress(ValueError):
            is_portland = not CEMENTS[cement_number(found[0]) % len(CEMENTS)].held_percent
        yield found[0], found[0].upper(), is_portland


_STATED: dict[Kind, tuple[str, str, Callable[[str], _Statements], str]] = {  # its key, field, reader and default
    Kind.AGE: ("#title-age", AGE, _ages, f"{STANDARD_AGE_DAYS:g} days"),
    Kind.TEMPERATURE: ("#title-temperature", TEMPERATURE, _temperatures, f"{STANDARD_TEMPERATURE_C:g} °C"),
    Kind.AIR: ("#title-air", AIR, _airs, f"{ENTRAPPED_AIR_PERCENT:g} %"),
    Kind.CEMENT_TYPE: ("#title-cement", CEMENT_TYPE, _cements, ""),
}


def texts_around(table: Table) -> Iterator[tuple[int, int, str]]:
    """Each block's number, with the row and the words of each title, footnote or heading that is over no quantity."""
    for number, block in enumerate(table.blocks):
        for at, each in enumerate(block.header.headings):
            if each.meaning.kind in PROPORTIONS or each.meaning.kind is Kind.LABEL:
                yield number, block.header.top, each.group[:_LONGEST]
            elif each.meaning.kind is Kind.UNKNOWN and not (block.cells[:, at] != "").any():
                yield number, block.header.top, each.name[:_LONGEST]
        yield from ((number, row, text[:_LONGEST]) for row, text in block.titles)


def title_of(table: Table) -> str:
    """The first of that text, as one."""
    return units.plain(" ".join(dict.fromkeys(text for _, _, text in texts_around(table)))[: 10 * _LONGEST])


def add_title_columns(layout: Layout, *, needs_age: bool) -> None:
    table = layout.table
    texts = sorted((n, row, units.plain(text)) for n, row, text in texts_around(table) if _MAY_STATE.search(text))
    starts = np.cumsum([0, *(len(block.rows) for block in table.blocks)])
    has = {Kind.AGE: not needs_age, Kind.CEMENT_TYPE: any(each.meaning.cement for each in layout.kinds[CEMENT])}
    for kind, (key, field, statements, default) in _STATED.items():
        if not texts or layout.kinds[kind] or has.get(kind):
            continue
        cells, says = blank(len(table), 1)[:, 0], []
        for number, row, text in texts:
            for words, cell, is_default in statements(text):
                own = cells[starts[number] : starts[number + 1]]
                first = np.searchsorted(table.blocks[number].rows, row)
                # A footnote speaks for the rows that no title has.
                own[slice(first, None) if first < len(own) else own == ""] = cell
                says += [] if is_default else [words.strip()]
        if says:
            cells[cells == ""] = default
            column = Column("the text above or below the table", key, layout.source.answers.meaning(key), cells.copy)
            if column.meaning.stated:
                layout.kinds[column.meaning.kind].append(column)
            else:
                layout.ask(column, f"says {says[0]!r}, and no column is named as the {kind}", field)
