"""What titles, footnotes and a row's own notes state stands as a column, which is asked about like any other."""

import re
from collections.abc import Iterator

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.materials import CEMENT
from mixstrength.tables.files.grid import Cells, blank, chunks, texts_of
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.meaning.statements import MAY_STATE, STATED, Stated
from mixstrength.tables.structure.source import Column, Table
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import distinct
from mixstrength.tables.words.vocabulary import PROPORTIONS, Kind

_LONGEST = 500
_DESCRIBES_THE_MIX = r"(?i)note|remark|comment|type|class|grade|name|brand|categor|specifi|design"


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
    texts = sorted((n, row, units.plain(text)) for n, row, text in texts_around(table) if MAY_STATE.search(text))
    starts = np.cumsum([0, *(len(block.rows) for block in table.blocks)])
    has = {
        Kind.AGE: not needs_age or bool(layout.kinds[Kind.CAST] and layout.kinds[Kind.TESTED]),
        Kind.CEMENT_TYPE: any(each.meaning.cement for each in layout.kinds[CEMENT]),
    }
    notes = dict(_notes(layout))
    for kind, stated in STATED.items():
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
                why = f"which is {kind}" if kind is Kind.UNCOVERED else f"and no column is named as the {kind}"
                layout.ask(column, f"says {words!r}, {why}", stated.field)


def _notes(layout: Layout) -> Iterator[tuple[Column, list[str]]]:
    """The unread columns of text that may describe a row's mix, each with its words in pieces to be searched."""
    for column in () if layout.source.answers.ignore_the_rest else layout.table.columns:
        kind = column.meaning.kind
        is_free = kind in (Kind.LABEL, Kind.SPECIMEN) or (kind is Kind.UNKNOWN and not column.meaning.resembles)
        is_free |= kind is Kind.DESCRIPTION and bool(re.search(_DESCRIBES_THE_MIX, column.header))
        if not is_free or column in layout.read_as or column.meaning.stated or column.cells.dtype != object:
            continue
        if kind is not Kind.UNKNOWN or not len(layout.used(column)) + len(layout.numbers(column).units):
            words = ("\n".join(texts_of(column.cells[rows])) for rows in chunks(len(column.cells), 10))
            yield column, [each.lower().replace("_", " ") for each in words]


def _take_notes(column: Column, stated: Stated, cells: Cells) -> list[str]:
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
