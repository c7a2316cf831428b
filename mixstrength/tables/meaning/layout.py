"""Decide which column of a table of mixes holds what, and keep each field's values as they are read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import get_args

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.labels import Dates
from mixstrength.concrete.materials import (
    ADDITIONS,
    CEMENT,
    COARSE_AGGREGATE,
    FINE_AGGREGATE,
    FLY_ASH,
    GGBFS,
    MATERIALS,
    RHA,
    SUPERPLASTICIZER,
    Material,
)
from mixstrength.errors import InvalidInputError
from mixstrength.schemas.options import FamilyName
from mixstrength.tables.account import listed
from mixstrength.tables.files.grid import Cells, objects, texts_of
from mixstrength.tables.meaning.findings import Findings, no_header
from mixstrength.tables.structure.source import Source
from mixstrength.tables.structure.table import Column, Table
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import median, saying
from mixstrength.tables.words.kinds import IGNORE, PROPORTIONS, Kind, Meaning, What, is_register, name_of

_MASSES, _LEAST_WEIGHTS = (100, 2100), 4
_FAMILIES = {each.name: each for each in ADDITIONS if each.name in get_args(FamilyName)}
_FIRST_ROWS = 50
_SUITS: dict[What, Mapping[str, float]] = {
    **dict.fromkeys((*MATERIALS, Kind.BINDER, Kind.FA), units.MASS),
    SUPERPLASTICIZER: units.DOSE | units.DOSE_BY_BINDER,
    **{kind: units.OF_KIND[kind] for kind in (Kind.AGE, Kind.TEMPERATURE, Kind.STRENGTH)},
}


@dataclass(frozen=True)
class Quantity:
    """One field's values, which are NaN where a cell is `empty` or unreadable, and the columns that gave them."""

    values: Floats
    empty: Bools
    columns: Sequence[Column]
    parts: Sequence["Quantity"] = ()

    def __str__(self) -> str:
        return " + ".join(map(str, self.columns))


class Layout(Findings):
    """`addition` is the family's, which a bare `Replacement` stands for."""

    def __init__(self, source: Source, table: Table, family: str) -> None:
        if family not in _FAMILIES:
            raise InvalidInputError.at("family", f"must be {' or '.join(_FAMILIES)}", "unknown_choice")
        super().__init__(source, table)
        self.addition = _FAMILIES[family]
        self.fields: dict[str, Quantity] = {}
        self.cast_on: Dates | None = None  # where working out the ages has settled it
        self.is_short = np.zeros(len(table), bool)  # a line of text with fewer cells than its header
        for column, owners in _join_unit_columns(table):
            self.kinds[column.kind].remove(column)
            self.note_read(column, f"the unit of {listed(list(map(str, owners)), 3)}", IGNORE)
        self.has_symbols = bool(self.kinds[Kind.FA])
        for column, kind in list(self._settled()):
            self.move(column, kind)
        self._refuse_shifted_rows()
        self.is_by_code = self._has_no_weights()

    def _has_no_weights(self) -> bool:
        """Masses under headers that are not known are weights all the same, and so are a few without a code."""
        kinds = {kind for kind, columns in self.kinds.items() if columns}
        if not is_register(kinds) or not (Kind.MIX_CODE in kinds or kinds & PROPORTIONS <= {Kind.WATER_CEMENT}):
            return False
        unknown = self.of(Kind.UNKNOWN, Kind.UNCOVERED)
        masses = sum(_MASSES[0] < median(column.used) < _MASSES[1] for column in unknown)
        return masses + len(kinds & PROPORTIONS) < _LEAST_WEIGHTS

    def add(self, header: str, key: str, cells: Cells) -> Column:
        """A column that the table does not have. It is read only if the user has said as what."""
        self.columns.append(column := Column(header, key, self.source.answers.meaning(key), cells.copy, self.mark))
        if column.stated:
            self.kinds[column.kind].append(column)
        return column

    def read(self, field: str, column: Column, unit: str, worth: Mapping[str, float]) -> None:
        what = name_of(column.kind)
        if unit not in worth:
            self.ask(column, f"is in {unit}, but {what} is read in {' or '.join(worth)}", field)
            unit = next(iter(worth))
        numbers = column.converted(unit, worth)
        empty = np.isnan(numbers.values)
        for reason, rows in numbers.unreadable.items():
            self.refuse(column, rows, reason)
            empty[rows] = False
        self.note_read(column, f"{what}, {'as' if unit == units.FRACTION else 'in'} {unit}", field)
        self.keep(field, Quantity(numbers.values, empty, [column]))

    def keep(self, field: str, new: Quantity) -> None:
        """Parts of one material, such as 10 mm and 20 mm stone, are added up."""
        if (old := self.fields.setdefault(field, new)) is new:
            return
        columns = [*old.columns, *new.columns]
        told = len({each.meaning.stated for each in columns} - {""}) == len(columns)
        parts = {each.meaning.part for each in columns} - {""}
        if not isinstance(columns[0].kind, Material) or not (told or len(parts) == len(columns)):
            column, other = (old.columns[0], new) if new.columns[0].stated else (new.columns[0], old)
            how = ", and are added up if both are given as it" if isinstance(column.kind, Material) else ""
            self.ask(column, f"and {other} both give the {name_of(column.kind)}{how}", IGNORE, field)
            return
        pieces = [*(old.parts or [old]), new]
        empty = old.empty & new.empty
        total = np.where(old.empty, 0, old.values) + np.where(new.empty, 0, new.values)
        self.fields[field] = Quantity(np.where(empty, np.nan, total), empty, columns, pieces)

    def volume_m3(self) -> Floats:
        """What the masses fill, without air. An empty cell adds nothing."""
        volume = np.zeros(len(self.table))
        for material in MATERIALS:
            if mass := self.fields.get(material.mass_field):
                volume += np.nan_to_num(mass.values, posinf=0, neginf=0) / (1000 * material.specific_gravity)
        return volume

    @cached_property
    def mass_units(self) -> set[str]:
        """Those that the columns name, or else a title."""
        named = set(units.MASS).intersection(each.unit for each in self.table.columns if each.kind in PROPORTIONS)
        return named or {units.LB_YD3}.intersection(each.unit for each in self.table.title_words)

    def _settled(self) -> Iterator[tuple[Column, What]]:
        """The headers whose meaning depends on the other columns."""
        kinds = self.kinds
        for column in (each for each in kinds[CEMENT] if not (each.stated or len(each.used))):
            if saying(column.cells, lambda words: words.has("cement cement_name")).any():
                yield column, Kind.CEMENT_TYPE
        for column in (each for each in kinds[Kind.SPECIMEN] if each.words.only("sample") and not each.stated):
            if not saying(column.cells, lambda words: words.has("cube cylinder other_specimen")).any():
                yield column, Kind.BATCH
        for left, column in pairwise(self.table.columns):  # a header may be centred over two columns
            is_under = left.meaning == Meaning(Kind.DESCRIPTION) and not column.header
            if is_under and column.kind is Kind.UNKNOWN and not left.filled.any():
                yield column, Kind.DESCRIPTION
        has_sand = any(column.meaning.unit not in units.SHARE for column in kinds[FINE_AGGREGATE])
        for column in kinds[Kind.FA]:
            is_share = column.meaning.is_share or column.unit in units.SHARE
            yield column, FLY_ASH if is_share or (has_sand and not kinds[FLY_ASH]) else FINE_AGGREGATE
        for column in kinds[Kind.ASH]:
            as_in_yehs_table = kinds[GGBFS] and not kinds[FLY_ASH] and self.addition is GGBFS
            yield column, FLY_ASH if as_in_yehs_table else Kind.UNKNOWN
            if not as_in_yehs_table and len(column.used):
                ashes = (RHA, FLY_ASH) if self.addition is RHA else (FLY_ASH, RHA)
                fields = (
                    each.percent_field if column.meaning.unit in units.SHARE else each.mass_field for each in ashes
                )
                self.ask(column, "may be rice husk ash, fly ash or another ash", *fields)
        for column in self.of(FINE_AGGREGATE, COARSE_AGGREGATE):
            if column.meaning.unit in units.SHARE or column.meaning.is_share:
                yield column, Kind.DESCRIPTION  # a share of the aggregate, which the masses already give
        if not kinds[self.addition] and not any(len(each.used) for each in self.of(*ADDITIONS, Kind.ASH)):
            yield from ((column, self.addition) for column in kinds[Kind.REPLACEMENT] if not column.meaning.part)

    def _refuse_shifted_rows(self) -> None:
        """A stray separator moves every later cell, unless every row merely ends with one."""
        start = 0
        for block in self.table.blocks:
            if block.grid.widths is not None and not block.transposed and len(block.rows) and block.header.end:
                width = int(block.grid.widths[block.header.top : block.header.end].max())
                lengths = block.grid.widths[block.rows]
                self.is_short[start : start + len(lengths)] = lengths < width
                if np.ptp(lengths) or (block.cells[:, width:] != "").any():
                    rows = np.flatnonzero(lengths > width)
                    separator = repr(self.source.dialect.separator)
                    message = f"has %d cells under {width} headers: put quotes around a cell that holds {separator}"
                    if len(rows):
                        self.faults.add_taken(start + rows, message, [lengths[rows]])
                    for column in self.table.columns[width:]:
                        if column.kind is Kind.UNKNOWN and len(self.table.blocks) == 1:
                            self.move(column, Kind.DESCRIPTION)
            start += len(block.rows)


def layouts_of(source: Source, family: str) -> list[Layout]:
    if not source.tables:
        raise no_header(source)
    return [Layout(source, table, family) for table in source.tables]


def _units_in(column: Column) -> tuple[set[str | None], bool]:
    """The units that a column may be giving, and whether its header says that it does."""
    says_so = not column.header or column.words.has("unit")
    if column.stated or column.kind not in (Kind.UNKNOWN, Kind.DESCRIPTION) or column.cells.dtype != object:
        return set(), says_so
    texts = [text.strip()[:20] for text in column.first(_FIRST_ROWS)]
    named = {units.unit_named(text) for text in texts}
    if says_so:  # a cell that names no unit then costs its row, and not the others their unit
        return named - {None}, True
    return named if all(len(text) > 1 for text in texts) else set(), False  # C or F may be a class of fly ash


def _join_unit_columns(table: Table) -> Iterator[tuple[Column, list[Column]]]:
    """Each column that gives the rows' units, as in `24, hours`, and those whose cells now name them."""
    owners: dict[Column, list[Column]] = {}
    shared: dict[What, Column] = {}
    for left, column in zip([None, *table.columns], table.columns, strict=False):
        named, says_so = _units_in(column)
        kinds = {kind for kind, worth in _SUITS.items() if named and named <= worth.keys()}
        owners[column] = [left] if left and left.kind in kinds else []
        # It also holds for like columns that have none of their own, wherever they stand. A dose's is its alone.
        if says_so and not (owners[column] and owners[column][0].kind is SUPERPLASTICIZER):
            shared = dict.fromkeys(kinds - {SUPERPLASTICIZER}, column) | shared
    followed = {left for each in owners.values() for left in each}
    for column in (each for each in table.columns if each not in followed and each.kind in shared):
        owners[shared[column.kind]].append(column)
    for column, own in owners.items():
        for owner in own:
            pairs = zip(texts_of(owner.cells), texts_of(column.cells), strict=True)
            owner.cells = objects(f"{cell} {unit}" if cell[-1:].isdigit() else cell for cell, unit in pairs)
        if own:
            yield column, own
