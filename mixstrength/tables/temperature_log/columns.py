"""Find the table in a logger's file, and what each of its columns holds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Bools, Ints
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.tables.account import listed, quoted
from mixstrength.tables.answered.frames import frame_source
from mixstrength.tables.files.formats import ARROW_FILE, ARROW_STREAM, read_grids
from mixstrength.tables.files.grid import Cells, Dialect, Grid, Limits, refusal, text_of, texts_of
from mixstrength.tables.structure.headers import HEAD_ROWS
from mixstrength.tables.structure.source import chosen_sheets, read_source
from mixstrength.tables.words.cells import Numbers, decimal_mark, distinct, filled, is_number, read_numbers
from mixstrength.tables.words.lexicon import plain
from mixstrength.tables.words.tokens import Tokens, tokens_of
from mixstrength.tables.words.units import CLOCK, DEGREES, unit_in, unit_named

TIMESTAMP, ELAPSED, TEMPERATURE, IGNORE = "time", "elapsed", "temperature", "ignore"
# What a column may be given as: its role, any unit or order of dates, and a label.
ANSWERS: Mapping[str, tuple[str, str | None, str]] = {
    TIMESTAMP: (TIMESTAMP, None, "Date or time of day"),
    f"{TIMESTAMP}:dmy": (TIMESTAMP, "dmy", "Date, day first"),
    f"{TIMESTAMP}:mdy": (TIMESTAMP, "mdy", "Date, month first"),
    ELAPSED: (ELAPSED, None, "Time from casting"),
    **{
        f"{ELAPSED}:{unit}": (ELAPSED, unit, f"{unit.title()} from casting")
        for unit in ("hours", "minutes", "seconds", "days")
    },
    TEMPERATURE: (TEMPERATURE, None, "Concrete temperature"),
    **{f"{TEMPERATURE}:{unit[1]}": (TEMPERATURE, unit, f"Concrete temperature ({unit})") for unit in DEGREES},
    IGNORE: (IGNORE, None, "Not used"),
}
_HEADER_ROWS, _SAMPLE_ROWS, _SHOWN_VALUES, _MOST_ERRORS = 3, 200, 5, 20
_FIGURE = re.compile(r"^\s*[-+−]?[.,]?\d|\d:\d\d")  # begins as a number does, or holds a time of day
_DATE_OR_TIME = re.compile(r"\d:\d\d|\d[-/.]\w+[-/.]\d")


@dataclass(eq=False)
class Column:
    """`key` is what `columns` knows it by, and `role` is None while it is in doubt."""

    header: str
    key: str
    cells: Cells
    role: str | None = None
    unit: str | None = None

    @cached_property
    def sample(self) -> list[str]:
        return texts_of(self.cells[np.flatnonzero(filled(self.cells))[:_SAMPLE_ROWS]])

    @cached_property
    def is_numeric(self) -> bool:
        """Judged along its whole length, since a sensor may read OPEN for its first hours."""
        spread = texts_of(self.cells[:: max(len(self.cells) // _SAMPLE_ROWS, 1)])
        with_digits = [text for text in (*self.sample, *spread) if re.search(r"\d", text)]
        return 2 * sum(map(is_number, with_digits)) > len(with_digits)

    @property
    def may_name_sensors(self) -> bool:
        return not self.is_numeric or tokens_of(self.header).has("sensor id")


def is_air(words: Tokens) -> bool:
    return words.has("ambient air surroundings humidity")


def matching(cells: Cells, pattern: str) -> Bools:
    texts, codes = distinct(cells)
    return np.array([bool(re.match(pattern, text[:200])) for text in texts], bool)[codes]


def _role_of(column: Column) -> str | None:
    """The first rule that holds decides. T alone is a time only with a unit of time."""
    words, sample = tokens_of(column.header), column.sample
    if not sample or words.has("derived") or (words.has("maturity") and not words.has("time")):
        return IGNORE
    is_hot = bool({column.unit, unit_in(sample[0])} & DEGREES.keys()) or words.without("time").has("temperature")
    is_dated = any(_DATE_OR_TIME.search(text[:60]) for text in sample[:_SHOWN_VALUES])
    is_whole = all(text.isdecimal() for text in sample)
    rules = (
        (is_dated and words.has("cast") and len(set(sample)) == 1, IGNORE),
        (is_dated and not is_hot and not words.has("instrument"), TIMESTAMP),
        (is_air(words) or words.has("instrument") or not column.is_numeric, IGNORE),
        (is_hot, TEMPERATURE),
        (column.unit in CLOCK or words.without("temperature").has("time age"), ELAPSED),
        (words.has("date"), TIMESTAMP),
        (column.unit or words.has("id strength") or (words and words.only("sensor") and is_whole), IGNORE),
        (is_whole and sample[0] in ("0", "1") and (np.diff(np.array(sample, float)) == 1).all(), IGNORE),  # a counter
        (words.has("sensor position concrete temperature"), TEMPERATURE),
        (words.has("number remark"), IGNORE),
    )
    return next((role for holds, role in rules if holds), None)


@dataclass
class LogTable:
    """`lines` has each row's line in the file, or its number in a frame."""

    columns: list[Column]
    lines: Ints
    dialect: Dialect
    title: str = ""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, table: Any, given: Mapping[str, str] | None, sheet: str | None, encoding: str | None, limits: Limits
    ) -> "LogTable":
        is_file = isinstance(table, bytes)
        if is_file and not table.startswith((ARROW_FILE, ARROW_STREAM)):
            grids, dialect = read_grids(table, limits, sheet, _known, encoding)
            logged = _in_grids(chosen_sheets(grids, sheet), dialect)
        else:
            source = read_source(table, None, sheet, limits) if is_file else frame_source(table, None)
            typed = source.tables[0]
            logged = cls(_keyed([(each.header, each.cells) for each in typed.columns]), typed.lines, source.dialect)
        logged._settle(given or {})
        return logged

    def _settle(self, given: Mapping[str, str]) -> None:
        for column in self.columns:
            column.role = _role_of(column)
        for key, answer in given.items():
            named = [each for at, each in enumerate(self.columns, 1) if plain(str(key)) in (plain(each.key), f"#{at}")]
            stated = next((each for name, each in ANSWERS.items() if name.lower() == str(answer).lower()), None)
            if not stated:
                message = f"{quoted(str(answer))} is not what a log's column can be given as: use {', '.join(ANSWERS)}"
                raise InvalidInputError.at("column", message, "unknown_field")
            if not named and (key, answer) != ("*", IGNORE):
                message = f"no column is named {quoted(str(key))}. The log has {self._listed()}"
                raise InvalidInputError.at("column", message, "unknown_column")
            for column in named or self.read_as(None):
                column.role, column.unit = stated[0], stated[1] or column.unit
        missing = ["a date and time, or the time from casting"] * (not self.read_as(TIMESTAMP, ELAPSED))
        missing += ["the concrete's temperature"] * (not self.read_as(TEMPERATURE))
        if missing or self.read_as(None):
            doubts = dict.fromkeys(self.read_as(None), "may be a sensor or a time")
            raise self.asking(doubts, [f"{TEMPERATURE}:C", f"{ELAPSED}:hours", IGNORE], missing)

    def read_as(self, *roles: str | None) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    @property
    def degrees(self) -> str | None:
        """The one unit of temperature that the headers, the lines above them and any column of units name."""
        units = {column.unit for column in self.columns} | {word.unit for word in tokens_of(self.title)}
        units |= {unit_named(text) for each in self.read_as(IGNORE) for text in each.sample[:1]}
        units.intersection_update(DEGREES)
        return units.pop() if len(units) == 1 else None

    @cached_property
    def _mark(self) -> str | None:
        samples = (each.cells[: 10 * _SAMPLE_ROWS] for each in self.read_as(TEMPERATURE, ELAPSED))
        return decimal_mark(samples, self.dialect.separator)

    def numbers(self, column: Column, wanted: Bools) -> Numbers:
        """A cell with no digit in it, such as NaN, OPEN or a dash, is a gap."""
        numbers = read_numbers(column.cells, self._mark, (-999, 999))
        for reason, rows in numbers.unreadable.items():
            faulty = np.zeros(len(wanted), bool)
            faulty[rows] = matching(column.cells[rows], r"^[^#]*\d")
            self.refuse(column, faulty & wanted, reason)
        return numbers

    def refuse(self, column: Column, rows: Bools, reason: str) -> None:
        if rows.any():
            raise InvalidInputError(
                FieldError(
                    field=f"line {self.lines[row]}",
                    message=f"{quoted(column.key)}: {quoted(text_of(column.cells[row]), 40)} {reason}",
                )
                for row in np.flatnonzero(rows)[:_MOST_ERRORS]
            )

    def asking(
        self, doubts: Mapping[Column, str], choices: Sequence[str], missing: Sequence[str] = ()
    ) -> InvalidInputError:
        """With the `table` that any other table's question has."""
        sentences = [f"needs a column for {' and one for '.join(missing)}. It has {self._listed()}"] if missing else []
        for column, doubt in list(doubts.items())[:_SHOWN_VALUES]:
            answers = " or ".join(f'"{column.key[:120]}={choice}"' for choice in choices)
            sentences.append(f"{quoted(column.key)} {doubt}: give its column as {answers}")
        sentences += [self.dialect.encoding_advice] if self.dialect.encoding_advice else []
        question = {
            **self.described(doubts, choices),
            "missing": list(missing),
            "sheet": None,
            "sheets": [],
            "rows": [],
        }
        code = "missing_columns" if missing else "column_in_doubt"
        error = FieldError(field="table", message=". ".join(sentences), code=code)
        return InvalidInputError([error], {"table": question})

    def described(self, doubts: Mapping[Column, str], choices: Sequence[str] = ()) -> dict[str, Any]:
        """The `columns`, each with what it was read as and could be given as, and the `fields` that label those."""
        columns = [
            {"key": each.key, "header": each.header, "values": [text[:60] for text in each.sample[:_SHOWN_VALUES]]}
            | {"read_as": None if each in doubts else each.role or IGNORE, "question": doubts.get(each)}
            | {"choices": list(dict.fromkeys([*(choices if each in doubts else [each.role or IGNORE]), *ANSWERS]))}
            for each in self.columns
        ]
        return {"columns": columns, "fields": [{"value": name, "label": each[2]} for name, each in ANSWERS.items()]}

    def _listed(self) -> str:
        return listed([quoted(column.key) for column in self.columns], 40)


def _known(row: Sequence[str]) -> int:
    """How many of these texts name a time or a temperature."""
    named = (tokens_of(text) for text in row[:HEAD_ROWS] if not _FIGURE.search(text))
    return sum(words.has("time date age temperature sensor celsius fahrenheit") for words in named)


def _in_grids(grids: Sequence[Grid], dialect: Dialect) -> LogTable:
    tables = {grid.name: table for grid in grids if (table := _in_grid(grid, dialect))}
    timed = [name for name, table in tables.items() if {TIMESTAMP, ELAPSED} & set(map(_role_of, table.columns))]
    if len(timed) > 1:
        names = listed([quoted(str(name)) for name in timed], 20)
        raise InvalidInputError.at("sheet", f"is needed, since several may hold the log: {names}", "required")
    if not tables:
        raise refusal(
            f"has no readings in its first {HEAD_ROWS} rows: a log needs a time and a temperature in each row"
        )
    return tables[(timed or list(tables))[0]]


def _in_grid(grid: Grid, dialect: Dialect) -> LogTable | None:
    """Loggers write their settings first. The header is the row of words over the longest run of readings."""
    head = [[text.strip() for text in texts_of(row)] for row in grid.cells[: 2 * HEAD_ROWS]]
    wordy = [at for at, row in enumerate(head) if sum(map(bool, row)) > 1 and not _is_reading(row)]
    runs = {above: sum(map(_is_reading, head[above + 1 : below])) for above, below in pairwise([-1, *wordy, len(head)])}
    if not any(runs.values()):
        return None
    last = max(filter(runs.get, runs), key=lambda at: (at >= 0 and _known(head[at]) > 0, runs[at]))
    last = head.index(head[last]) if last >= 0 else last  # a header may be repeated
    above = [at for at in range(last, last - _HEADER_ROWS, -1) if at in wordy]
    top = next((at for at in above if any(tokens_of(text).has("time date age") for text in head[at])), last)
    stack = head[top : last + 1] if last >= 0 else [[""] * grid.cells.shape[1]]
    headers = [" ".join(filter(None, parts)) for parts in zip(*stack, strict=True)]
    body = np.arange(last + 1, len(grid.cells))
    logged = LogTable(_keyed(list(zip(headers, grid.cells[last + 1 :].T, strict=True))), grid.lines(body), dialect)
    logged.title = " ".join(text for row in head[: max(top, 0)] for text in row if text)
    logged.notes += [f"Sheet {quoted(grid.name)} was read."] if grid.name else []
    return logged


def _is_reading(row: Sequence[str]) -> bool:
    """Such as `14:40, 23.5` or `Probe 1, 14:40, 23.5`, but not `Serial, 4711` or `Time, 1, 2`."""
    first, *others = [text[:60] for text in row if text] or [""]
    figures = sum(bool(_FIGURE.search(text)) for text in others)
    if not first[:1].isdigit() and tokens_of(first).has("time date"):
        return False
    return figures > 1 or bool(others and _FIGURE.search(first))


def _keyed(named: Sequence[tuple[str, Cells]]) -> list[Column]:
    headers = [header for header, _ in named]
    return [
        Column(header, header if header and headers.count(header) == 1 else f"#{at}", cells, unit=unit_in(header))
        for at, (header, cells) in enumerate(named, 1)
    ]
