"""A file or a DataFrame as plain tables. Its likeliest sheets are read, and their like blocks joined."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import partial
from typing import Any, TypedDict

import numpy as np

from mixstrength.errors import InvalidInputError
from mixstrength.tables.account import Account, LeftOut, listed, quoted
from mixstrength.tables.files.formats import ARROW_FILE, ARROW_STREAM, read_grids
from mixstrength.tables.files.frames import headers_of, loaders_of
from mixstrength.tables.files.grid import NO_LIMITS, Cells, Dialect, Grid, Limits
from mixstrength.tables.structure.blocks import Block, blocks_in
from mixstrength.tables.structure.headers import HEAD_ROWS, Heading, known
from mixstrength.tables.structure.table import Table, columns_of
from mixstrength.tables.words.given_columns import Answers
from mixstrength.tables.words.kinds import PROPORTIONS, Kind, What, is_register

_LEAST_PROPORTIONS = 3  # fewer, on another sheet, are a list of prices or the like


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


class How(TypedDict, total=False):
    """The options of every reader. `columns` and `sheet` answer its questions."""

    columns: Mapping[str, str] | None
    sheet: str | None
    encoding: str | None
    limits: Limits


def frame_source(frame: Any, answers: Answers) -> Source:
    loaders = loaders_of(frame)
    return _typed_source(headers_of(frame), loaders, len(frame), answers)


def _typed_source(names: Sequence[str], loaders: Sequence[Callable[[], Cells]], count: int, answers: Answers) -> Source:
    headings = [Heading(name, "", answers.meaning(name, number=at)) for at, name in enumerate(names)]
    return Source([Table(columns_of(headings, loaders), np.arange(count))], answers, Dialect("arrow"))


def opened(table: Any, answers: Answers, score: Callable[[Sequence[str]], int], how: How) -> Source:
    """A file's bytes or a DataFrame. Columns that a program made are a table already; other files give only `grids`."""
    if unknown := how.keys() - How.__optional_keys__:
        raise TypeError(f"a table has no option {min(unknown)!r}")
    if not isinstance(table, bytes | bytearray | memoryview):
        return frame_source(table, answers)
    content, sheet, limits = bytes(table), how.get("sheet"), how.get("limits", NO_LIMITS)
    if not content.startswith((ARROW_FILE, ARROW_STREAM)):
        grids, dialect = read_grids(content, limits, sheet, score, how.get("encoding"))
        return Source([], answers, dialect, content=content, grids=grids)
    from mixstrength.tables.files.arrow import cells_of, read_arrow

    chosen_sheets([], sheet)
    names, arrays = read_arrow(content, limits, stream=(stream := content.startswith(ARROW_STREAM)))
    loaders = [partial(cells_of, each) for each in arrays]
    source = _typed_source(names, loaders, len(arrays[0]) if arrays else 0, answers)
    return replace(source, dialect=Dialect("arrow", stream=stream), typed=arrays)


def read_source(table: Any, how: How, *, measured: bool = False, ask_all: bool = False) -> Source:
    """`measured` passes over a sheet that has no strengths, if another has."""
    answers, sheet, limits = Answers(how.get("columns")), how.get("sheet"), how.get("limits", NO_LIMITS)

    def score(row: Sequence[str]) -> int:
        return known([cell.strip() for cell in row], answers)

    source = replace(opened(table, answers, score, how), ask_all=ask_all)
    if source.tables:
        return source
    chosen = chosen_sheets(grids := source.grids, sheet)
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
            every = opened(table, answers, score, how | {"sheet": None}).grids
            others = (each for each in every if not each.hidden and each.name != chosen[0].name)
            sheets += [(grid, blocks_in(grid, answers)) for grid in others]
        codes = (
            {Kind.MIX_CODE, Kind.LABEL} if best is _Merit.RESULTS_BY_CODE else blocks[0].header.kinds & {Kind.MIX_CODE}
        )
        designs = [block for _, each in sheets for block in each if _is_of_designs(block.header.kinds, codes)]
        blocks = [block for block in blocks if not _is_of_designs(block.header.kinds, codes)]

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


def _is_of_designs(kinds: set[What], codes: Collection[What]) -> bool:
    return _is_of_mixes(kinds) and Kind.STRENGTH not in kinds and not kinds.isdisjoint(codes)


def _tables(blocks: Sequence[Block], names_sheets: bool) -> list[Table]:
    alike = defaultdict(list)
    for block in blocks:
        headings = enumerate(block.header.headings)
        alike[tuple((at, each.name.casefold(), each.meaning) for at, each in headings if each.name)].append(block)
    tables = [Table.of(blocks, names_sheets) for blocks in alike.values()]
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


def _is_of_mixes(kinds: Collection[What]) -> bool:
    return len(PROPORTIONS.intersection(kinds)) > _LEAST_PROPORTIONS


def _merit(blocks: Sequence[Block], measured: bool) -> _Merit:
    merits = [_Merit.NO_HEADER]
    for block in blocks:
        kinds = block.header.kinds
        has_results = measured and Kind.STRENGTH in kinds
        if _is_of_mixes(kinds):
            merits.append(_Merit.NO_ROWS if not len(block.rows) else _Merit.RESULTS if has_results else _Merit.MIXES)
        elif is_register(kinds) and len(block.rows):
            merits.append(_Merit.RESULTS_BY_CODE if has_results else _Merit.MIXES_BY_CODE)
        merits.append(_Merit.FEW_NAMES)
    return max(merits)
