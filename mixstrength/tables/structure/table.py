"""A plain table: named columns, with a row for each mix, and where each row stood."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.materials import ADDITIONS, CEMENT, COARSE_AGGREGATE, FINE_AGGREGATE, SUPERPLASTICIZER
from mixstrength.tables.account import quoted
from mixstrength.tables.files.grid import Cells, stacked, texts_of
from mixstrength.tables.structure.blocks import Block
from mixstrength.tables.structure.headers import HEAD_ROWS, Heading
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import NOT_A_NUMBER, Numbers, read_numbers
from mixstrength.tables.words.header_rules import meaning_of
from mixstrength.tables.words.kinds import PROPORTIONS, Kind, Meaning, What
from mixstrength.tables.words.tokens import Tokens, tokens_of

_BULK = (10.0, 7000.0)
_PLAUSIBLE: dict[What, tuple[float, float]] = {  # in any of a quantity's units; the rest stay below a thousand
    **dict.fromkeys((CEMENT, Kind.BINDER, FINE_AGGREGATE, COARSE_AGGREGATE, Kind.FA, Kind.UNKNOWN), _BULK),
    **dict.fromkeys(ADDITIONS, (0.0, 1500.0)),
    Kind.AGE: (0.0, 4000.0),
    Kind.STRENGTH: (0.0, 30_000.0),
}
_PLAUSIBLE_IN = {
    "psi": (100.0, 30_000.0),
    "mL/m³": (100.0, 30_000.0),
    "mL/100 kg": (10.0, 5000.0),
    **dict.fromkeys(("MPa", "ksi", "kgf/cm²"), (0.0, 999.0)),
}
_DASH_IS_NONE = (*ADDITIONS, SUPERPLASTICIZER, Kind.REPLACEMENT, Kind.UNCOVERED, Kind.AIR_ENTRAINER, Kind.UNKNOWN)
# Any other column refuses a ditto mark, but these would take it for a name, or go without.
_MAY_BE_DITTO = (Kind.LABEL, Kind.BATCH, Kind.MIX_CODE, Kind.CAST, Kind.SPECIFICATION, Kind.EXPOSURE)
_DITTO_MARKS = np.array(['"', "''", "〃", "”", "„", ",,", "do.", "-do-", "ditto"], object)


@dataclass(eq=False)
class Column:
    """`key` is what `columns` knows it by."""

    header: str
    key: str
    meaning: Meaning
    load: Callable[[], Cells]
    mark: str | None = None  # its table's decimal mark, where that shows one
    read_as: tuple[str, str] | None = None  # the field, and the same in words

    def __str__(self) -> str:
        if self.key == self.header:
            return quoted(self.header)
        if not self.key[1:].isdigit():
            return self.header
        return f"{quoted(self.header)} (column {self.key})" if self.header else f"column {self.key}"

    @property
    def kind(self) -> What:
        return self.meaning.kind

    @property
    def stated(self) -> bool:
        return bool(self.meaning.stated)

    @property
    def words(self) -> Tokens:
        return tokens_of(self.header)

    @cached_property
    def cells(self) -> Cells:
        cells = self.load()
        if self.kind in _MAY_BE_DITTO and cells.dtype == object and (is_ditto := np.isin(cells, _DITTO_MARKS)).any():
            return cells[np.maximum.accumulate(np.where(is_ditto, 0, np.arange(len(cells))))]
        return cells

    @property
    def filled(self) -> Bools:
        is_filled: Bools = self.cells != "" if self.cells.dtype == object else ~np.isnan(self.cells)
        return is_filled

    def first(self, count: int) -> list[str]:
        """The first cells that are filled."""
        return texts_of(self.cells[np.flatnonzero(self.filled)[:count]])

    @cached_property
    def numbers(self) -> Numbers:
        """As they stand, in any unit."""
        checkpoint()
        plausible = _PLAUSIBLE_IN.get(self.meaning.unit or "") or _PLAUSIBLE.get(self.kind, (0.0, 999.0))
        return read_numbers(self.cells, self.mark, plausible, dash=0.0 if self.kind in _DASH_IS_NONE else np.nan)

    @property
    def used(self) -> Floats:
        """The numbers above zero in the cells that name no unit of their own."""
        used = self.numbers.values > 0
        for rows in self.numbers.units.values():
            used &= ~rows
        return self.numbers.values[used]

    @property
    def unit(self) -> str | None:
        return self.meaning.unit or self.numbers.unit

    def converted(self, unit: str, worth: Mapping[str, float]) -> Numbers:
        """In the first unit of `worth`. A cell may name its own, unless the header has named another."""
        numbers = self.numbers
        if not numbers.units and worth[unit] == 1:
            return numbers
        values, unreadable, bare = numbers.values.copy(), dict(numbers.unreadable), np.ones(len(self.cells), bool)
        foreign = ~bare
        for own, rows in numbers.units.items():
            bare &= ~rows
            if own == unit or (own in worth and not self.meaning.unit):
                values[rows] = _in_first(values[rows], own, worth)
            else:
                foreign |= rows
        values[bare] = _in_first(values[bare], unit, worth)
        unreadable[f"{NOT_A_NUMBER} in {unit}"] = np.flatnonzero(foreign)
        if not self.meaning.unit and numbers.unit and (worth[unit] != 1 or unit == units.PERCENT):
            unreadable[f"has no unit, where other cells say {unit}"] = np.flatnonzero(bare & (np.abs(values) > 0))
        for at in unreadable.values():
            values[at] = np.nan
        return Numbers(values, {}, unreadable)


def _in_first(values: Floats, unit: str, worth: Mapping[str, float]) -> Floats:
    if worth[unit] == 1:
        return values
    with np.errstate(over="ignore", invalid="ignore"):
        converted: Floats = ((values - units.ZERO.get(unit, 0)) * worth[unit]).round(9)
    return converted


@dataclass
class Table:
    """`blocks` say where the rows stood. A table that a program made has none, and its rows count from 0."""

    columns: list[Column]
    lines: Ints
    blocks: Sequence[Block] = ()
    names_sheets: bool = False

    @classmethod
    def of(cls, blocks: Sequence[Block], names_sheets: bool = False) -> "Table":
        """Blocks with like headers, one under another."""
        cells = blocks[0].cells if len(blocks) == 1 else stacked([block.cells for block in blocks])
        headings = max((block.header.headings for block in blocks), key=len)
        loaders = [partial(cells.__getitem__, (slice(None), at)) for at in range(len(headings))]
        lines = np.concatenate([block.lines for block in blocks])
        return cls(columns_of(headings, loaders), lines, blocks, names_sheets)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def kinds(self) -> set[What]:
        return {column.kind for column in self.columns}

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


def columns_of(headings: Sequence[Heading], loaders: Sequence[Callable[[], Cells]]) -> list[Column]:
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
