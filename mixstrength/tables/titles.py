"""What titles, footnotes and a row's own notes state stands as a column, which is asked about like any other."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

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
from mixstrength.schemas.cancellation import checkpoint
from mixstrength.tables import units
from mixstrength.tables.cells import distinct
from mixstrength.tables.files.grid import Cells, blank, chunks, texts_of
from mixstrength.tables.layout import Layout
from mixstrength.tables.source import Column, Table
from mixstrength.tables.vocabulary import PROPORTIONS, Kind

# The words, the cell that they make, and whether that is the default anyway.
_Statements = Iterator[tuple[str, str, bool]]

_MAY_STATE = re.compile(r"(?i)\d\W*[dhwt]|age|temp|cur|air|cem|type|[°º˚℃℉]")  # a quick look first
_LONGEST = 500
_DESCRIBES_THE_MIX = r"(?i)note|remark|comment|type|class|grade|name|brand|categor|specifi|design"


def _ages(text: str) -> _Statements:
    with_unit = r"\b(\d+(?:\.\d+)?)[ -]?(days?|d|hours?|hrs?|h|weeks?|tagen?)\b"
    for found in re.finditer(rf"{with_unit}|\bage\b(?: ?\((\w+)\))?\D{{0,10}}?(\d+) ?(\w*)", text):
        amount, unit = found[1] or found[4], units.unit_named(found[2] or found[3] or found[5] or "")
        unit = unit if unit and unit in units.TIME else "days"
        yield found[0], f"{amount} {unit}", float(amount) * units.TIME[unit] == STANDARD_AGE_DAYS


def _temperatures(text: str) -> _Statements:
    with_unit = r"(-?\b\d+(?:\.\d+)?)(?: ?± ?\d)? ?((?:°|deg\w*\.?) ?[cf]?)"
    named = r"\b(?:temp\w*|curing|cured)(?: ?\((.+?)\))?(?:[ :=]{1,4}|.{1,4}at )(\d+)(?! ?[dh\d±]) ?(°? ?[cf]\b|)"
    for found in re.finditer(rf"\b(?:(?:steam|heat).cur|autoclav)\w+(?!.*\d ?°)|{with_unit}|{named}", text):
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
    elif found := re.search(r"\b(non?.|not |without )?(?:air.entrain\w+|ae\b|w(?:ith|/) ?air\b(?!.(?:cur|dr)))", text):
        yield found[0], "no" if found[1] else found[0], bool(found[1])


def _cements(text: str) -> _Statements:
    kind = r"\b(?:cem ?[iv]+(?: ?/ ?[abc](?:-[a-z]+)?)?|type i[lsp])(?: ?\([\w-]+\))?"
    for found in re.finditer(rf"{kind}(?: ?[345]2[.,]5)?", text):
        is_portland = False
        with suppress(ValueError):
            is_portland = not CEMENTS[cement_number(found[0]) % len(CEMENTS)].held_percent
        yield found[0], found[0].upper(), is_portland


class _Stated(NamedTuple):
    """A row's notes speak of much else, such as the weather or a delay. They count only if one of them is `surely`."""

    key: str
    field: str
    statements: Callable[[str], _Statements]
    default: str
    surely: str


_DURATION = r"\d[ -]?(?:days?|d|hours?|hrs?|h|weeks?|tagen?)\b"
_STATED = {
    Kind.AGE: _Stated(
        *("#title-age", AGE, _ages, f"{STANDARD_AGE_DAYS:g} days"),
        rf"(?:test|break|broken|crush|strength|\bage|mpa|psi).{{0,12}}{_DURATION}|{_DURATION} (?:test|break|strength)"
        r"|^\d+[ -]?(?:days?|hours?|weeks?)$|\b(?:7|14|28|56|9[01])d$",
    ),
    Kind.TEMPERATURE: _Stated(
        *("#title-temperature", TEMPERATURE, _temperatures, f"{STANDARD_TEMPERATURE_C:g} °C"),
        r"cur(?:e|ing)|stored|kept|bath|tank|autoclav|^\d+ ?°",
    ),
    Kind.AIR: _Stated("#title-air", AIR, _airs, f"{ENTRAPPED_AIR_PERCENT:g} %", r"air|\bae\b"),
    Kind.CEMENT_TYPE: _Stated("#title-cement", CEMENT_TYPE, _cements, "", "cem ?[iv]|type i"),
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


def add_stated_columns(layout: Layout, *, needs_age: bool) -> None:
    table = layout.table
    texts = sorted((n, row, units.plain(text)) for n, row, text in texts_around(table) if _MAY_STATE.search(text))
    starts = np.cumsum([0, *(len(block.rows) for block in table.blocks)])
    has = {
        Kind.AGE: not needs_age or bool(layout.kinds[Kind.CAST] and layout.kinds[Kind.TESTED]),
        Kind.CEMENT_TYPE: any(each.meaning.cement for each in layout.kinds[CEMENT]),
    }
    notes = dict(_notes(layout))
    for kind, stated in _STATED.items():
        if not (texts or notes) or layout.kinds[kind] or has.get(kind):
            continue
        cells, says = blank(len(table), 1)[:, 0], []
        for number, row, text in texts:
            for words, cell, is_default in stated.statements(text):
                own = cells[starts[number] : starts[number + 1]]
                first = np.searchsorted(table.blocks[number].rows, row)
                # A footnote speaks for the rows that no title has.
                own[slice(first, None) if first < len(own) else own == ""] = cell
                says += [] if is_default else [("the text above or below the table", words.strip())]
        for column, pieces in notes.items():
            # An unknown column that speaks of heat is asked about by its own name.
            is_asked = kind is Kind.TEMPERATURE and column.meaning.kind is Kind.UNKNOWN
            if not is_asked and any(map(re.compile(stated.surely, re.MULTILINE).search, pieces)):
                says += [(f"the text under {column}", words) for words in _take_notes(column, stated, cells)[:1]]
        if says:
            (where, words), cells[cells == ""] = says[0], stated.default
            column = Column(where, stated.key, layout.source.answers.meaning(stated.key), cells.copy)
            if column.meaning.stated:
                layout.kinds[column.meaning.kind].append(column)
            else:
                layout.ask(column, f"says {words!r}, and no column is named as the {kind}", stated.field)


def _notes(layout: Layout) -> Iterator[tuple[Column, list[str]]]:
    """The unread columns of text that may describe a row's mix, each with its words in pieces to be searched."""
    for column in () if layout.source.answers.ignore_the_rest else layout.table.columns:
        kind = column.meaning.kind
        is_free = kind in (Kind.LABEL, Kind.SPECIMEN) or (kind is Kind.UNKNOWN and not column.meaning.resembles)
        is_free |= kind is Kind.DESCRIPTION and bool(re.search(_DESCRIBES_THE_MIX, column.header))
        if not is_free or column.meaning.stated or column.cells.dtype != object:
            continue
        if kind is not Kind.UNKNOWN or not len(layout.used(column)) + len(layout.numbers(column).units):
            words = ("\n".join(texts_of(column.cells[rows])) for rows in chunks(len(column.cells), 10))
            yield column, [each.lower().replace("_", " ") for each in words]


def _take_notes(column: Column, stated: _Stated, cells: Cells) -> list[str]:
    """Put what each row's note states in `cells`, and return the words that state no default."""
    texts, codes = distinct(column.cells)
    made, says = blank(len(texts), 1)[:, 0], []
    for at, text in enumerate(units.plain(text[:_LONGEST]) for text in texts):
        checkpoint()
        if found := list(stated.statements(text)):
            # A note that may mean something else, or says two things, stays text and so costs its row.
            is_clear = re.search(stated.surely, text) and len({cell for _, cell, _ in found}) == 1
            made[at] = found[0][1] if is_clear else text
            says += [words.strip() for words, _, is_default in found if not is_default]
    rows = (made != "")[codes]
    cells[rows] = made[codes[rows]]
    return says
