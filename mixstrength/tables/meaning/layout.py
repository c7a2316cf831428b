"""Decide which column holds what, and keep what is in doubt about the table and what is wrong in its rows."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.labels import Dates
from mixstrength.concrete.materials import (
    ADDITIONS,
    CEMENT,
    COARSE_AGGREGATE,
    FINE_AGGREGATE,
    FLY_ASH,
    GGBFS,
    RHA,
    SUPERPLASTICIZER,
    Material,
)
from mixstrength.tables.account import LeftOut, listed
from mixstrength.tables.files.grid import Cells, texts_of
from mixstrength.tables.meaning.refusals import Question, asking, sentence
from mixstrength.tables.meaning.row_faults import RowFaults, escaped
from mixstrength.tables.meaning.unit_columns import join_unit_columns
from mixstrength.tables.structure.source import Column, Source, Table
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import NOT_A_NUMBER, Numbers, decimal_mark, filled, median, read_numbers, saying
from mixstrength.tables.words.given_columns import IGNORE
from mixstrength.tables.words.kinds import MEASURES, PROPORTIONS, Kind, Meaning, What, is_register

_BULK = (10.0, 7000.0)
_MASSES, _LEAST_WEIGHTS = (100, 2100), 4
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


class Layout:
    """`addition` is the family's, which a bare `Replacement` stands for."""

    def __init__(self, source: Source, table: Table, addition: Material) -> None:
        self.source, self.table, self.addition, self.account = source, table, addition, source.account
        self.faults = RowFaults(len(table))
        self.columns = list(table.columns)  # and those that titles and notes make
        self.cast_on: Dates | None = None  # where working out the ages has settled it
        self.questions: dict[Column, Question] = {}
        self.missing: list[str] = []
        self.read_as: dict[Column, tuple[str, str]] = {}  # the field, and the same in words
        self._numbers: dict[Column, Numbers] = {}
        self.kinds: dict[What, list[Column]] = defaultdict(list)
        numeric = (column.cells for column in table.columns if column.meaning.kind in MEASURES)
        self.mark = decimal_mark(numeric, source.dialect.separator)
        for column in table.columns:
            self.kinds[column.meaning.kind].append(column)
        for column, owners in join_unit_columns(table):
            self.kinds[column.meaning.kind].remove(column)
            self.note_read(column, IGNORE, f"the unit of {listed(list(map(str, owners)), 3)}")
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
        unknown = (*self.kinds[Kind.UNKNOWN], *self.kinds[Kind.UNCOVERED])
        masses = sum(_MASSES[0] < median(self.used(column)) < _MASSES[1] for column in unknown)
        return masses + len(kinds & PROPORTIONS) < _LEAST_WEIGHTS

    def add(self, header: str, key: str, cells: Cells) -> Column:
        """A column that the table does not have. It is read only if the user has said as what."""
        self.columns.append(column := Column(header, key, self.source.answers.meaning(key), cells.copy))
        if column.meaning.stated:
            self.kinds[column.meaning.kind].append(column)
        return column

    def move(self, column: Column, kind: What) -> None:
        self.kinds[column.meaning.kind].remove(column)
        self.kinds[kind].append(column)
        self._numbers.pop(column, None)
        column.meaning = replace(column.meaning, kind=kind)

    def ask(self, column: Column, text: str, *choices: str, can_wait: bool = False) -> None:
        """The table can be read without the answer to one that `can_wait`, so that is a note, unless all are asked."""
        question = Question(text, choices, can_wait and not self.source.ask_all)
        if self.questions.setdefault(column, question).can_wait:
            self.questions[column] = question
        if question.can_wait:
            self.account.remarks.append(f"Warning: {sentence(column, question)}.")

    def note_read(self, column: Column, field: str, what: str) -> None:
        self.read_as[column] = field, what
        self.account.read[str(column)].append(what)

    def leave_out(
        self, rows: Ints, column: Column | None, reason: str, *, may_be_result: bool = False
    ) -> list[LeftOut]:
        values = texts_of(column.cells[rows]) if column else [""] * len(rows)
        header = (column.header or column.key) if column else None
        places = zip(self.table.lines[rows].tolist(), self.table.sheets(rows), values, strict=True)
        entries = [LeftOut(line, sheet, header, value[:200], reason, may_be_result) for line, sheet, value in places]
        self.account.left_out += entries
        return entries

    def conclude(self) -> None:
        """Ask everything at once. If there is nothing to ask, each column that was not read is carried along."""
        questions = {column: each for column, each in self.questions.items() if not each.can_wait}
        if questions or self.missing:
            raise asking(self.source, self.table, self.columns, questions, self.missing, self.read_as)
        unread = (column for column in self.table.columns if column not in self.read_as)
        self.account.carried += [str(column) for column in unread if column.header or filled(column.cells).any()]

    def numbers(self, column: Column) -> Numbers:
        """A column's numbers as they stand."""
        if column not in self._numbers:
            checkpoint()
            kind = column.meaning.kind
            plausible = _PLAUSIBLE_IN.get(column.meaning.unit or "") or _PLAUSIBLE.get(kind, (0.0, 999.0))
            dash = 0.0 if kind in _DASH_IS_NONE else math.nan
            self._numbers[column] = read_numbers(column.cells, self.mark, plausible, dash=dash)
        return self._numbers[column]

    def used(self, column: Column) -> Floats:
        """The numbers above zero in the cells that name no unit of their own."""
        numbers = self.numbers(column)
        used = numbers.values > 0
        for rows in numbers.units.values():
            used &= ~rows
        return numbers.values[used]

    def unit_of(self, column: Column) -> str | None:
        return column.meaning.unit or self.numbers(column).unit

    def converted(self, column: Column, unit: str, worth: Mapping[str, float]) -> Numbers:
        """In the first unit of `worth`. A cell may name its own, unless the header has named another."""
        numbers = self.numbers(column)
        if not numbers.units and worth[unit] == 1:
            return numbers
        values, unreadable, bare = numbers.values.copy(), dict(numbers.unreadable), np.ones(len(self.table), bool)
        foreign = ~bare
        for own, rows in numbers.units.items():
            bare &= ~rows
            if own == unit or (own in worth and not column.meaning.unit):
                values[rows] = _in_first(values[rows], own, worth)
            else:
                foreign |= rows
        values[bare] = _in_first(values[bare], unit, worth)
        unreadable[f"{NOT_A_NUMBER} in {unit}"] = np.flatnonzero(foreign)
        if not column.meaning.unit and numbers.unit and (worth[unit] != 1 or unit == units.PERCENT):
            unreadable[f"has no unit, where other cells say {unit}"] = np.flatnonzero(bare & (np.abs(values) > 0))
        for at in unreadable.values():
            values[at] = np.nan
        return Numbers(values, {}, unreadable)

    def refuse_unreadable(self, column: Column, numbers: Numbers) -> Bools:
        refused = np.zeros(len(self.table), bool)
        for reason, rows in numbers.unreadable.items():
            self.faults.add(rows, f"{escaped(column)}: %s {escaped(reason)}", column.cells)
            refused[rows] = True
        return refused

    def _settled(self) -> Iterator[tuple[Column, What]]:
        """The headers whose meaning depends on the other columns."""
        kinds = self.kinds
        for column in (each for each in kinds[CEMENT] if not (each.meaning.stated or len(self.used(each)))):
            if saying(column.cells, lambda words: words.has("cement cement_name")).any():
                yield column, Kind.CEMENT_TYPE
        for column in (each for each in kinds[Kind.SPECIMEN] if each.words.only("sample") and not each.meaning.stated):
            if not saying(column.cells, lambda words: words.has("cube cylinder other_specimen")).any():
                yield column, Kind.BATCH
        for left, column in pairwise(self.table.columns):  # a header may be centred over two columns
            is_under = left.meaning == Meaning(Kind.DESCRIPTION) and not column.header
            if is_under and column.meaning.kind is Kind.UNKNOWN and not filled(left.cells).any():
                yield column, Kind.DESCRIPTION
        has_sand = any(column.meaning.unit not in units.SHARE for column in kinds[FINE_AGGREGATE])
        for column in kinds[Kind.FA]:
            is_share = column.meaning.is_share or self.unit_of(column) in units.SHARE
            yield column, FLY_ASH if is_share or (has_sand and not kinds[FLY_ASH]) else FINE_AGGREGATE
        for column in kinds[Kind.ASH]:
            as_in_yehs_table = kinds[GGBFS] and not kinds[FLY_ASH] and self.addition is GGBFS
            yield column, FLY_ASH if as_in_yehs_table else Kind.UNKNOWN
            if not as_in_yehs_table and len(self.used(column)):
                fields = [
                    each.percent_field if column.meaning.unit in units.SHARE else each.mass_field
                    for each in (RHA, FLY_ASH)
                ]
                self.ask(
                    column,
                    "may be rice husk ash, fly ash or another ash",
                    *fields[:: 1 if self.addition is RHA else -1],
                )
        for column in (*kinds[FINE_AGGREGATE], *kinds[COARSE_AGGREGATE]):
            if column.meaning.unit in units.SHARE or column.meaning.is_share:
                yield column, Kind.DESCRIPTION  # a share of the aggregate, which the masses already give
        others = [column for each in ADDITIONS for column in kinds[each]]
        if (
            kinds[Kind.REPLACEMENT]
            and not kinds[self.addition]
            and not any(len(self.used(each)) for each in (*others, *kinds[Kind.ASH]))
        ):
            yield from ((column, self.addition) for column in kinds[Kind.REPLACEMENT] if not column.meaning.part)

    def _refuse_shifted_rows(self) -> None:
        """A stray separator moves every later cell, unless every row merely ends with one."""
        start = 0
        for block in self.table.blocks:
            if block.grid.widths is not None and not block.transposed and len(block.rows) and block.header.end:
                width = int(block.grid.widths[block.header.top : block.header.end].max())
                lengths = block.grid.widths[block.rows]
                if np.ptp(lengths) or (block.cells[:, width:] != "").any():
                    rows = np.flatnonzero(lengths > width)
                    separator = escaped(repr(self.source.dialect.separator))
                    message = f"has %d cells under {width} headers: put quotes around a cell that holds {separator}"
                    if len(rows):
                        self.faults.add_taken(start + rows, message, [lengths[rows]])
                    for column in self.table.columns[width:]:
                        if column.meaning.kind is Kind.UNKNOWN and len(self.table.blocks) == 1:
                            self.move(column, Kind.DESCRIPTION)
            start += len(block.rows)


def _in_first(values: Floats, unit: str, worth: Mapping[str, float]) -> Floats:
    if worth[unit] == 1:
        return values
    with np.errstate(over="ignore", invalid="ignore"):
        converted: Floats = ((values - units.ZERO.get(unit, 0)) * worth[unit]).round(9)
    return converted
