"""A file or a DataFrame as plain tables: named columns, with a row for each mix. Like blocks and sheets are joined."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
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
from mixstrength.tables.words.vocabulary import PROPORTIONS, Kind, Meaning, meaning_of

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

    def check_answers(self) -> None:
        """An answer for a column that is not there is a slip, unless it is meant for another table."""
        if unused := listed(list(map(quoted, self.answers.unused())), 5):
            if not self.answers.shared:
                found = listed([str(column) for table in self.tables for column in table.columns if column.header], 40)
                raise InvalidInputError.at(
                    "column", f"no column is named {unused}. The table has {found}", "unknown_column"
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

        _chosen([], sheet)
        names, arrays = read_arrow(content, limits, stream=(stream := content.startswith(ARROW_STREAM)))
        source = typed_source(
            names, [partial(cells_of, each) for each in arrays], len(arrays[0]) if arrays else 0, answers
        )
        source.dialect, source.typed = Dialect("arrow", stream=stream), arrays
        return source

    grids, dialect = read_grids(
        content, limits, sheet, lambda row: known([cell.strip() for cell in row], answers), encoding
    )
    source = Source([], answers, dialect, content=content, grids=grids)
    chosen = _chosen(grids, sheet)
    # Headers, notes and averages may stand between the rows, but there is a limit to them too.
    limits.check_rows(sum(int((grid.cells != "").any(axis=1).sum()) for grid in chosen) // 2 - HEAD_ROWS)
    found = [(grid, blocks_in(grid, answers)) for grid in chosen]
    merits = [_merit(blocks, measured) for _, blocks in found]
    best = max(merits, default=0)
    read = [each for each, merit in zip(found, merits, strict=True) if merit == best]
    read = read if best > 1 else sorted(read, key=lambda each: -max((block.score for block in each[1]), default=-1))[:1]
    for grid in grids:
        if not any(grid is each for each, _ in read) and (grid.cells.size or not any(grid is each for each in chosen)):
            why = "holds no table of " + ("measured strengths" if measured else "mixes")
            why = "was not asked for" if sheet else "is hidden" if grid.hidden else why
            source.account.left_out.append(LeftOut(None, grid.name, None, "", why))
    source.account.sheets += [grid.name for grid, _ in read if grid.name is not None]

    alike = defaultdict(list)
    for block in (block for _, blocks in read for block in blocks):
        source.account.left_out += block.left_out
        named = tuple(
            (at, each.name.casefold(), each.meaning) for at, each in enumerate(block.header.headings) if each.name
        )
        alike[named].append(block)
    source.tables = [_joined(blocks, len(read) > 1) for blocks in alike.values()]
    source.tables = [table for table in source.tables if len(table)] or source.tables[:1]
    limits.check_rows(sum(map(len, source.tables)))
    return source


def _chosen(grids: Sequence[Grid], sheet: str | None) -> list[Grid]:
    if sheet is None:
        return [grid for grid in grids if not grid.hidden]
    names = [grid.name for grid in grids if grid.name is not None]
    if chosen := [grid for grid in grids if (grid.name or "").casefold() == str(sheet).casefold() and grid.name]:
        return chosen
    has = f"The workbook has {listed(list(map(quoted, names)), 40)}" if names else "Only a workbook has sheets"
    raise InvalidInputError.at("sheet", f"no sheet is named {quoted(str(sheet))}. {has}", "unknown_sheet")


def _merit(blocks: Sequence[Block], measured: bool) -> int:
    """0 with no header, 1 with few known names, 2 for a table of mixes, and more for rows and for strengths wanted."""
    kinds = [{heading.meaning.kind for heading in block.header.headings} for block in blocks]
    if not any(len(each & PROPORTIONS) > _LEAST_PROPORTIONS for each in kinds):
        return min(len(blocks), 1)
    if not any(len(block.rows) for block in blocks):
        return 2
    return 3 + (measured and any(Kind.STRENGTH in each for each in kinds))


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
