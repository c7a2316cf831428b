"""A file or a DataFrame as plain tables: named columns, with a row for each mix. Like blocks and sheets are joined."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, partial
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Bools, Ints
from mixstrength.errors import InvalidInputError
from mixstrength.tables.account import Account, LeftOut, listed, quoted
from mixstrength.tables.files.formats import ARROW_FILE, ARROW_STREAM, read_grids
from mixstrength.tables.files.grid import Cells, Dialect, Grid, Limits, stacked
from mixstrength.tables.structure.blocks import Block, blocks_in
from mixstrength.tables.structure.headers import HEAD_ROWS, Heading, known
from mixstrength.tables.words.given_columns import Answers
from mixstrength.tables.words.header_rules import meaning_of
from mixstrength.tables.words.kinds import PROPORTIONS, Kind, Meaning, What, is_register
from mixstrength.tables.words.tokens import Tokens, tokens_of

_LEAST_PROPORTIONS = 3  # fewer, on another sheet, are a list of prices or the like


@dataclass(eq=False)
class Column:
    """`key` is what `columns` knows it by."""

    header: str
    key: str
    meaning: Meaning
    load: Callable[[], Cells]

    @cached_property
    def cells(self) -> Cells:
        return self.load()

    @property
    def words(self) -> Tokens:
        return tokens_of(self.header)

    def __str__(self) -> str:
        if self.key == self.header:
            return quoted(self.header)
        if not self.key[1:].isdigit():
            return self.header
        return f"{quoted(self.header)} (column {self.key})" if self.header else f"column {self.key}"


@dataclass
class Table:
    """`blocks` say where the rows stood. A table that a program made has none, and its rows count from 0."""

    columns: list[Column]
    lines: Ints
    blocks: Sequence[Block] = ()
    names_sheets: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def kinds(self) -> set[What]:
        return {column.meaning.kind for column in self.columns}

    @cached_property
    def titles(self) -> list[tuple[int, int, str]]:
        """Each block's number, with the row and text of each title, footnote or heading over no quantity."""
        titles = []
        for number, block in enumerate(self.blocks):
            is_empty = (block.cells == "").all(axis=0)
            for at, each in enumerate(block.header.headings):
                if each.meaning.kind in PROPORTIONS or each.meaning.kind is Kind.LABEL:
                    titles.append((number, block.header.top, each.group))
                elif each.meaning.kind is Kind.UNKNOWN and is_empty[at]:
                    titles.append((number, block.header.top, each.name))
            titles += [(number, row, text) for row, text in block.titles]
        return sorted({title for title in titles if title[2]})

    @cached_property
    def title_words(self) -> Tokens:
        texts = list(dict.fromkeys(text for *_, text in self.titles))[:HEAD_ROWS]
        return Tokens(token for text in texts for token in tokens_of(text, is_header=False))

    @cached_property
    def block_numbers(self) -> Ints:
        return np.repeat(np.arange(len(self.blocks) or 1), [len(block.rows) for block in self.blocks] or len(self))

    @property
    def continued(self) -> Bools:
        return np.concatenate([block.continued for block in self.blocks] or [np.zeros(len(self), bool)])

    def sheets(self, rows: Ints) -> list[str | None]:
        names = [block.grid.name for block in self.blocks] or [None]
        return [names[number] for number in self.block_numbers[rows].tolist()]

    def places(self, rows: Ints) -> list[str]:
        """`line 7`, and so on."""
        words = [
            (f"sheet {quoted(block.grid.name or '')}, " if self.names_sheets else "")
            + ("column" if block.transposed else "line")
            for block in self.blocks
        ] or ["row"]
        places = zip(self.block_numbers[rows].tolist(), self.lines[rows].tolist(), strict=True)
        return [f"{words[number]} {line}" for number, line in places]


@dataclass
class Source:
    tables: list[Table]
    answers: Answers
    dialect: Dialect
    account: Account = field(default_factory=Account)
    content: bytes = b""
    grids: Sequence[Grid] = ()
    typed: Sequence[Any] = ()  # Arrow's own columns, which go back out as they came
    designs: Sequence[Table] = ()  # beside measured strengths, the tables that give each code's weights
    ask_all: bool = False  # a question that could wait refuses the table too

    def check_answers(self) -> None:
        """An answer for a column that is not there is a slip, unless it is meant for another table."""
        if unused := listed(list(map(quoted, self.answers.unused())), 5):
            if not self.answers.shared:
                names = listed([str(column) for table in self.tables for column in table.columns if column.header], 40)
                raise InvalidInputError.at(
                    "column", f"no column is named {unused}. The table has {names}", "unknown_column"
                )
            self.account.remarks.append(f"No column of this table is named {unused}.")


def typed_source(names: Sequence[str], loaders: Sequence[Callable[[], Cells]], count: int, answers: Answers) -> Source:
    """Columns that a program made."""
    headings = [Heading(name, "", answers.meaning(name, number=at)) for at, name in enumerate(names)]
    return Source([Table(_columns(headings, loaders), np.arange(count))], answers, Dialect("arrow"))


def read_source(
    content: bytes,
    columns: Mapping[str, str] | None,
    sheet: str | None,
    limits: Limits,
    *,
    encoding: str | None = None,
    measured: bool = False,
) -> Source:
    """`measured` passes over a sheet that has no strengths, if another has."""
    answers = Answers(columns)
    if content.startswith((ARROW_FILE, ARROW_STREAM)):
        from mixstrength.tables.files.arrow import cells_of, read_arrow

        chosen_sheets([], sheet)
        names, arrays = read_arrow(content, limits, stream=(stream := content.startswith(ARROW_STREAM)))
        source = typed_source(
            names, [partial(cells_of, each) for each in arrays], len(arrays[0]) if arrays else 0, answers
        )
        source.dialect, source.typed = Dialect("arrow", stream=stream), arrays
        return source

    def opened(only: str | None) -> tuple[list[Grid], Dialect]:
        return read_grids(content, limits, only, lambda row: known([cell.strip() for cell in row], answers), encoding)

    grids, dialect = opened(sheet)
    source = Source([], answers, dialect, content=content, grids=grids)
    chosen = chosen_sheets(grids, sheet)
    # Headers, notes and averages may stand between the rows, but there is a limit to them too.
    limits.check_rows(sum(int((grid.cells != "").any(axis=1).sum()) for grid in chosen) // 2 - HEAD_ROWS)
    sheets = [(grid, blocks_in(grid, answers)) for grid in chosen]
    best = max((_merit(blocks, measured) for _, blocks in sheets), default=_Merit.NO_HEADER)
    read = [(grid, blocks) for grid, blocks in sheets if _merit(blocks, measured) is best]
    if best <= _Merit.FEW_NAMES:  # the question is about the likeliest sheet
        read = sorted(read, key=lambda each: -max((block.score for block in each[1]), default=-1))[:1]
    blocks, designs = [block for _, each in read for block in each], []
    if measured and best >= _Merit.RESULTS_BY_CODE:
        if sheet and best is _Merit.RESULTS_BY_CODE:  # their designs are on a sheet that was not opened
            others = (each for each in opened(None)[0] if not each.hidden and each.name != chosen[0].name)
            sheets += [(grid, blocks_in(grid, answers)) for grid in others]
        codes = {Kind.MIX_CODE, Kind.LABEL} if best is _Merit.RESULTS_BY_CODE else _kinds(blocks[0]) & {Kind.MIX_CODE}
        designs = [block for _, each in sheets for block in each if _is_of_designs(_kinds(block), codes)]
        blocks = [block for block in blocks if not _is_of_designs(_kinds(block), codes)]

    account, used = source.account, {grid.name for grid, _ in read} | {block.grid.name for block in designs}
    for grid in (each for each in grids if each.name not in used):
        why = "was not asked for" if sheet else "is hidden" if grid.hidden else None
        if why or grid.cells.size:
            why = why or f"holds no table of {'measured strengths' if measured else 'mixes'}"
            account.left_out.append(LeftOut(None, grid.name, None, "", why))
    account.sheets += [grid.name for grid, _ in read if grid.name is not None]
    account.left_out += [each for block in (*blocks, *designs) for each in block.left_out]
    for name in dict.fromkeys(block.grid.name for block in designs if block.grid.name):
        account.remarks.append(f"The mix designs were read from sheet {quoted(name)}.")
    source.tables, source.designs = _tables(blocks, len(read) > 1), _tables(designs, len(grids) > 1)
    limits.check_rows(sum(map(len, (*source.tables, *source.designs))))
    return source


def _is_of_designs(kinds: set[What], codes: set[Kind] | set[What]) -> bool:
    return _is_of_mixes(kinds) and Kind.STRENGTH not in kinds and not kinds.isdisjoint(codes)


def _tables(blocks: Sequence[Block], names_sheets: bool) -> list[Table]:
    alike = defaultdict(list)
    for block in blocks:
        headings = enumerate(block.header.headings)
        alike[tuple((at, each.name.casefold(), each.meaning) for at, each in headings if each.name)].append(block)
    tables = [_joined(blocks, names_sheets) for blocks in alike.values()]
    return [table for table in tables if len(table)] or tables[:1]


def chosen_sheets(grids: Sequence[Grid], sheet: str | None) -> list[Grid]:
    if sheet is None:
        return [grid for grid in grids if not grid.hidden]
    names = [grid.name for grid in grids if grid.name is not None]
    if chosen := [grid for grid in grids if (grid.name or "").casefold() == str(sheet).casefold() and grid.name]:
        return chosen
    has = f"The workbook has {listed(list(map(quoted, names)), 40)}" if names else "Only a workbook has sheets"
    raise InvalidInputError.at("sheet", f"no sheet is named {quoted(str(sheet))}. {has}", "unknown_sheet")


class _Merit(IntEnum):
    """What a sheet holds. Only the sheets of the highest merit are read."""

    NO_HEADER = 0
    FEW_NAMES = 1
    MIXES_BY_CODE = 2
    NO_ROWS = 3
    MIXES = 4
    RESULTS_BY_CODE = 5
    RESULTS = 6


def _kinds(block: Block) -> set[What]:
    return {heading.meaning.kind for heading in block.header.headings}


def _is_of_mixes(kinds: Collection[What]) -> bool:
    return len(PROPORTIONS.intersection(kinds)) > _LEAST_PROPORTIONS


def _merit(blocks: Sequence[Block], measured: bool) -> _Merit:
    merits = [_Merit.NO_HEADER]
    for block in blocks:
        kinds = _kinds(block)
        has_results = measured and Kind.STRENGTH in kinds
        if _is_of_mixes(kinds):
            merits.append(_Merit.NO_ROWS if not len(block.rows) else _Merit.RESULTS if has_results else _Merit.MIXES)
        elif is_register(kinds) and len(block.rows):
            merits.append(_Merit.RESULTS_BY_CODE if has_results else _Merit.MIXES_BY_CODE)
        merits.append(_Merit.FEW_NAMES)
    return max(merits)


def _joined(blocks: Sequence[Block], names_sheets: bool) -> Table:
    cells = blocks[0].cells if len(blocks) == 1 else stacked([block.cells for block in blocks])
    headings = max((block.header.headings for block in blocks), key=len)
    loaders = [partial(cells.__getitem__, (slice(None), at)) for at in range(len(headings))]
    return Table(_columns(headings, loaders), np.concatenate([block.lines for block in blocks]), blocks, names_sheets)


def _columns(headings: Sequence[Heading], loaders: Sequence[Callable[[], Cells]]) -> list[Column]:
    """A column goes by its own name, with its group's where that says too little, or else by its place."""
    names = Counter(heading.name.casefold() for heading in headings)
    headers = [
        f"{each.group} {each.name}".strip()
        if names[each.name.casefold()] > 1
        or meaning_of(each.name).kind is not meaning_of(each.name, each.group).kind
        or each.meaning.kind is Kind.STRENGTH
        else each.name
        for each in headings
    ]
    counts = Counter(map(str.casefold, headers))
    return [
        Column(
            header, header if header.strip() and counts[header.casefold()] == 1 else f"#{number}", each.meaning, load
        )
        for number, (header, each, load) in enumerate(zip(headers, headings, loaders, strict=True), 1)
    ]
