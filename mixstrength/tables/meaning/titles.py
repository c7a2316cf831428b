"""What titles, footnotes and a row's own notes state stands as a column, which is asked about like any other."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, AIR, INPUT_NAMED, TEMPERATURE
from mixstrength.concrete.materials import ADDITIONS, CEMENT
from mixstrength.tables.files.grid import Cells, blank
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.structure.table import Column
from mixstrength.tables.words import statements
from mixstrength.tables.words.cells import distinct, saying
from mixstrength.tables.words.given_columns import GRADE_BASES
from mixstrength.tables.words.header_names import age_in
from mixstrength.tables.words.kinds import SPECIFICATION, Kind
from mixstrength.tables.words.statements import Finder, Statement
from mixstrength.tables.words.tokens import Tokens, tokens_of

_AROUND = "the text above or below the table"


class _Topic(NamedTuple):
    kind: Kind
    key: str
    find: Finder
    default: str = ""


def _open_topics(layout: Layout, needs_age: bool) -> Iterator[_Topic]:
    """What no column gives."""
    kinds = layout.kinds

    def default(field: str) -> str:
        return f"{INPUT_NAMED[field].default:g} {INPUT_NAMED[field].unit}"

    if needs_age and not kinds[Kind.AGE] and not (kinds[Kind.CAST] and kinds[Kind.TESTED]):
        yield _Topic(Kind.AGE, "#title-age", statements.ages, default(AGE))
    if not kinds[Kind.TEMPERATURE]:
        yield _Topic(Kind.TEMPERATURE, "#title-temperature", statements.curing, default(TEMPERATURE))
    others = ["uncovered"] * (not kinds[Kind.UNCOVERED])
    if layout.is_by_code:  # the designs say the rest
        yield _Topic(Kind.UNCOVERED, "#title-material", statements.materials(" ".join(others)), "no")
        return
    if not kinds[Kind.AIR]:
        yield _Topic(Kind.AIR, "#title-air", statements.air, default(AIR))
    if not kinds[Kind.CEMENT_TYPE] and not any(each.meaning.cement for each in kinds[CEMENT]):
        yield _Topic(Kind.CEMENT_TYPE, "#title-cement", statements.cements)
    # A blended cement, or a column that is in doubt, may be where an addition is.
    may_hold = kinds[Kind.CEMENT_TYPE] or kinds[Kind.ASH] or any(each.meaning.cement for each in kinds[CEMENT])
    doubted = {each.meaning.resembles for each in layout.table.columns}
    absent = [each.name for each in ADDITIONS if not (kinds[each] or may_hold or each in doubted)]
    yield _Topic(Kind.UNCOVERED, "#title-material", statements.materials(" ".join(absent + others)), "no")


def add_stated_columns(layout: Layout, *, needs_age: bool) -> None:
    topics = list(_open_topics(layout, needs_age))
    notes = [
        column
        for column in _notes(layout)
        if saying(column.cells, lambda words: any(each.is_sure for topic in topics for each in topic.find(words))).any()
    ]
    for topic in topics:
        cells, says = _from_titles(layout, topic.find)
        where = _AROUND
        for column in notes:
            # An unknown column that speaks of heat is asked about by its own name.
            if not (topic.kind is Kind.TEMPERATURE and column.kind is Kind.UNKNOWN and is_about_heat(column)):
                noted = _from_notes(column, topic.find, cells)
                where, says = (where, says) if says else (f"the text under {column}", noted)
        if says:
            cells[cells == ""] = topic.default
            lacks = "gives that material" if topic.kind is Kind.UNCOVERED else f"is named as the {topic.kind.noun}"
            if not (column := layout.add(where, topic.key, cells)).stated:
                layout.ask(column, f"says {says[0].words!r}, and no column {lacks}", topic.kind.field)


def add_stated_grade(layout: Layout) -> None:
    cells, says = _from_titles(layout, statements.grades)
    if says and not (column := layout.add(_AROUND, "#title-grade", cells)).stated:
        choices = [SPECIFICATION] if "/" in says[0].cell else [f"{SPECIFICATION}:{basis}" for basis in GRADE_BASES]
        layout.ask(column, f"says {says[0].words!r}, which may be the specified strength", *choices, can_wait=True)


def refuse_tests_at_other_ages(layout: Layout, ages_days: Floats) -> None:
    """`tested at 56 days`, in a row with no such result, belies a header. `ages_days` has shape (columns, rows)."""
    for column in _notes(layout):
        for row in np.flatnonzero(
            saying(column.cells, lambda words: words.has("tested") and any(statements.ages(words)))
        ):
            days = age_in(tokens_of(column.cells[row], is_header=False))[0]
            if days and days not in ages_days[:, row]:
                layout.refuse(column, np.array([row]), "names an age at which this row has no strength")


def is_about_heat(column: Column) -> bool:
    def is_heat(words: Tokens) -> bool:
        return words.at(0).means("unusual") or any(each.text.startswith("°") for each in words)

    return bool(saying(column.cells, is_heat).any())


def _cell(made: list[Statement], text: str) -> str:
    """Text that says two things stays text, and so costs its rows."""
    return made[0].cell if len({each.cell for each in made}) == 1 else text


def _from_titles(layout: Layout, find: Finder) -> tuple[Cells, list[Statement]]:
    """A cell for each row, and the statements of no default."""
    table, says = layout.table, []
    cells, starts = blank(len(table)), np.cumsum([0, *(len(block.rows) for block in table.blocks)])
    made_by = {text: list(find(tokens_of(text, is_header=False))) for text in {text for *_, text in table.titles}}
    for number, row, text in table.titles:
        if made := made_by[text]:
            own, first = cells[starts[number] : starts[number + 1]], np.searchsorted(table.blocks[number].rows, row)
            # A footnote speaks for the rows that no title has.
            own[slice(first, None) if first < len(own) else own == ""] = _cell(made, text)
            says += [each for each in made if not each.is_default]
    return cells, says


def _notes(layout: Layout) -> Iterator[Column]:
    """The unread columns of text that may describe a row's mix."""
    for column in () if layout.source.answers.ignore_the_rest else layout.table.columns:
        kind = column.kind
        is_free = kind in (Kind.LABEL, Kind.SPECIMEN, Kind.MIX_CODE, Kind.SPECIFICATION)
        is_free |= kind is Kind.UNKNOWN and not column.meaning.resembles
        is_free |= kind is Kind.DESCRIPTION and column.words.has("note type class id specified design cement")
        if not is_free or column.read_as or column.stated or column.cells.dtype != object:
            continue
        if kind is not Kind.UNKNOWN or not len(column.used) + len(column.numbers.units):
            yield column


def _from_notes(column: Column, find: Finder, cells: Cells) -> list[Statement]:
    """Put what each row's note states in `cells`, if one is sure, and return the statements of no default."""
    rows = np.flatnonzero(saying(column.cells, lambda words: any(find(words))))
    texts, codes = distinct(column.cells[rows])
    made = [list(find(tokens_of(text, is_header=False))) for text in texts]
    if not any(each.is_sure for statements in made for each in statements):
        return []
    # A note that may mean something else stays text too.
    stated = [
        _cell(each, text) if any(one.is_sure for one in each) else text for each, text in zip(made, texts, strict=True)
    ]
    cells[rows] = np.array(stated, object)[codes]
    return [each for statements in made for each in statements if not each.is_default]
