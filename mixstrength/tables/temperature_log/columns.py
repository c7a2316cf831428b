"""Find the table in a logger's file, and what each of its columns holds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.errors import InvalidInputError
from mixstrength.tables.account import listed, quoted
from mixstrength.tables.files.grid import Cells, Grid, refusal, texts_of
from mixstrength.tables.meaning.findings import Findings
from mixstrength.tables.structure.blocks import Block
from mixstrength.tables.structure.headers import HEAD_ROWS, Header, Heading
from mixstrength.tables.structure.source import How, chosen_sheets, opened
from mixstrength.tables.structure.table import Column, Table
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import Numbers, distinct, is_number
from mixstrength.tables.words.given_columns import Answers
from mixstrength.tables.words.kinds import IGNORE, Kind, Meaning, What
from mixstrength.tables.words.tokens import Tokens, tokens_of

# What a log's column may be given as: its kind, any unit or order of dates, and a label.
_ANSWERS: Mapping[str, tuple[Kind, str | None, str]] = {
    "time": (Kind.TIMESTAMP, None, "Date or time of day"),
    "time:dmy": (Kind.TIMESTAMP, "dmy", "Date, day first"),
    "time:mdy": (Kind.TIMESTAMP, "mdy", "Date, month first"),
    "elapsed": (Kind.ELAPSED, None, "Time from casting"),
    "elapsed:hours": (Kind.ELAPSED, "hours", "Hours from casting"),
    "elapsed:minutes": (Kind.ELAPSED, "minutes", "Minutes from casting"),
    "elapsed:seconds": (Kind.ELAPSED, "seconds", "Seconds from casting"),
    "elapsed:days": (Kind.ELAPSED, "days", "Days from casting"),
    "temperature": (Kind.TEMPERATURE, None, "Concrete temperature"),
    "temperature:C": (Kind.TEMPERATURE, "°C", "Concrete temperature (°C)"),
    "temperature:F": (Kind.TEMPERATURE, "°F", "Concrete temperature (°F)"),
    IGNORE: (Kind.DESCRIPTION, None, "Not used"),
}
_FIELD_OF: dict[What, str] = {kind: answer for answer, (kind, unit, _) in _ANSWERS.items() if not unit}
TIMES = Kind.TIMESTAMP, Kind.ELAPSED
_HEADER_ROWS, SAMPLE_ROWS = 3, 200
_FIGURE = re.compile(r"^\s*[-+−]?[.,]?\d|\d:\d\d")  # begins as a number does, or holds a time of day
_DATE_OR_TIME = re.compile(r"\d:\d\d|\d[-/.]\w+[-/.]\d")


class _LogAnswers(Answers):
    """A log's header gives only a unit, since what a column is shows in its cells too."""

    by_header = staticmethod(lambda name, _: Meaning(Kind.UNKNOWN, units.unit_in(name)))

    def stated(self, answer: str, by_header: Meaning, header: str) -> Meaning:
        for name, (kind, unit, _) in _ANSWERS.items():
            if name.lower() == answer.lower():
                return Meaning(kind, unit or by_header.unit)
        message = f"{quoted(answer)} is not what a log's column can be given as: use {', '.join(_ANSWERS)}"
        raise InvalidInputError.at("column", message, "unknown_field")

    def ways(self, key: str, header: str, field: str) -> Iterable[str]:
        return _ANSWERS

    def labels(self, choices: Iterable[str]) -> dict[str, str]:
        return {answer: label for answer, (*_, label) in _ANSWERS.items()}


class Log(Findings):
    """A logger's table. It is one record, so any bad reading refuses it."""

    def __init__(self, table: Any, how: How) -> None:
        source = opened(table, _LogAnswers(how.get("columns")), _known, how)
        source.tables = source.tables or [_likeliest(chosen_sheets(source.grids, how.get("sheet")), source.answers)]
        source.check_answers()
        unknown = Kind.DESCRIPTION if source.answers.ignore_the_rest else Kind.UNKNOWN
        for column in source.tables[0].columns:
            column.meaning = replace(column.meaning, kind=_kind_of(column) or unknown)
        super().__init__(source, source.tables[0])
        self.account.sheets += [block.grid.name for block in self.table.blocks if block.grid.name]
        for column in self.of(*TIMES, Kind.TEMPERATURE):
            column.read_as = _FIELD_OF[column.kind], _ANSWERS[_FIELD_OF[column.kind]][2].lower()
        for column in self.kinds[Kind.UNKNOWN]:
            self.ask(column, "may be a sensor or a time", "temperature:C", "elapsed:hours")
        for column in _differences(self.kinds[Kind.TEMPERATURE]):
            self.ask(column, "names two other sensors, so it may be their difference", "temperature")
        self.missing += ["a date and time, or the time from casting"] * (not self.of(*TIMES))
        self.missing += ["the concrete's temperature"] * (not self.kinds[Kind.TEMPERATURE])
        self.raise_questions()

    def needs(self) -> str:
        return f"needs a column for {' and one for '.join(self.missing)}"

    def refuse(self, column: Column, rows: Bools | Ints, reason: str) -> None:
        super().refuse(column, rows, reason)
        self.raise_faults()

    def values(self, column: Column, numbers: Numbers, wanted: Bools) -> Floats:
        """NaN in the rows that are not `wanted`, and for a gap: a cell with no digit, such as NaN, OPEN or a dash."""
        for reason, rows in numbers.unreadable.items():
            self.refuse(column, rows[matching(column.cells[rows], r"^[^#]*\d") & wanted[rows]], reason)
        return np.where(wanted, numbers.values, np.nan)


def is_air(words: Tokens) -> bool:
    return words.has("ambient air surroundings humidity")


def is_numeric(column: Column) -> bool:
    """Judged along its whole length, since a sensor may read OPEN for its first hours."""
    spread = texts_of(column.cells[:: max(len(column.cells) // SAMPLE_ROWS, 1)])
    with_digits = [text for text in (*column.first(SAMPLE_ROWS), *spread) if any(map(str.isdecimal, text))]
    return 2 * sum(map(is_number, with_digits)) > len(with_digits)


def matching(cells: Cells, pattern: str) -> Bools:
    texts, codes = distinct(cells)
    return np.array([bool(re.match(pattern, text[:200])) for text in texts], bool)[codes]


def _differences(sensors: Sequence[Column]) -> list[Column]:
    """Such as `Core - Surface` or `T1-T2`, which would always be the coldest."""
    wordings = (each.words.without("temperature") for each in sensors)
    names = [frozenset(word.text for word in words if word.text.isalnum() and not word.unit) for words in wordings]
    known = set(filter(None, names))
    return [
        each
        for each, name in zip(sensors, names, strict=True)
        if not each.stated and sum(other < name for other in known) > 1
    ]


def _kind_of(column: Column) -> What | None:
    """The first rule that holds decides. T alone is a time only with a unit of time."""
    words, sample, unit = column.words, column.first(SAMPLE_ROWS), column.meaning.unit
    if column.stated:
        return column.kind
    if not sample or words.has("derived") or (words.has("maturity") and not words.has("time")):
        return Kind.DESCRIPTION
    is_hot = bool({unit, units.unit_in(sample[0])} & units.DEGREES.keys()) or words.without("time").has("temperature")
    is_dated = any(_DATE_OR_TIME.search(text[:60]) for text in sample[:5])
    is_whole = all(text.isdecimal() for text in sample)
    counts_rows = is_whole and sample[0] in ("0", "1") and (np.diff(np.array(sample, float)) == 1).all()
    rules = (
        (is_dated and words.has("cast") and len(set(sample)) == 1, Kind.DESCRIPTION),
        (is_dated and not is_hot and not words.has("instrument"), Kind.TIMESTAMP),
        (is_air(words) or words.has("instrument") or not is_numeric(column), Kind.DESCRIPTION),
        (is_hot, Kind.TEMPERATURE),
        (unit in units.CLOCK or words.without("temperature").has("time age"), Kind.ELAPSED),
        (words.has("date"), Kind.TIMESTAMP),
        (
            unit or counts_rows or words.has("id strength") or (words and words.only("sensor") and is_whole),
            Kind.DESCRIPTION,
        ),
        (words.has("sensor position concrete temperature"), Kind.TEMPERATURE),
        (words.has("number remark"), Kind.DESCRIPTION),
    )
    return next((kind for holds, kind in rules if holds), None)


def _known(row: Sequence[str]) -> int:
    """How many of these texts name a time or a temperature."""
    named = (tokens_of(text) for text in row[:HEAD_ROWS] if not _FIGURE.search(text))
    return sum(words.has("time date age temperature sensor celsius fahrenheit") for words in named)


def _likeliest(grids: Sequence[Grid], answers: Answers) -> Table:
    tables = {grid.name: Table.of([block]) for grid in grids if (block := _block_in(grid, answers))}
    timed = [name for name, table in tables.items() if any(_kind_of(column) in TIMES for column in table.columns)]
    if len(timed) > 1:
        names = listed([quoted(str(name)) for name in timed], 20)
        raise InvalidInputError.at("sheet", f"is needed, since several may hold the log: {names}", "required")
    if not tables:
        raise refusal(
            f"has no readings in its first {HEAD_ROWS} rows: a log needs a time and a temperature in each row"
        )
    return tables[(timed or list(tables))[0]]


def _block_in(grid: Grid, answers: Answers) -> Block | None:
    """Loggers write their settings first. The header is the row of words over the longest run of readings."""
    head = [[text.strip() for text in texts_of(row)] for row in grid.cells[: 2 * HEAD_ROWS]]
    wordy = [at for at, row in enumerate(head) if sum(map(bool, row)) > 1 and not _is_reading(row)]
    runs = {above: sum(map(_is_reading, head[above + 1 : below])) for above, below in pairwise([-1, *wordy, len(head)])}
    if not any(runs.values()):
        return None
    last = max(filter(runs.get, runs), key=lambda at: (at >= 0 and _known(head[at]) > 0, runs[at]))
    last = head.index(head[last]) if last >= 0 else last  # a header may be repeated
    above = [at for at in range(last, last - _HEADER_ROWS, -1) if at in wordy]
    top = next((at for at in above if any(tokens_of(text).has("time date age") for text in head[at])), max(last, 0))
    names = (" ".join(row[at] for row in head[top : last + 1] if row[at]) for at in range(grid.cells.shape[1]))
    headings = tuple(Heading(name, "", answers.meaning(name, number=at)) for at, name in enumerate(names))
    rows, title = np.arange(last + 1, len(grid.cells)), " ".join(text for row in head[:top] for text in row if text)
    header = Header(headings, top, last, last + 1)
    return Block(grid, False, header, rows, grid.cells[last + 1 :], np.zeros(len(rows), bool), [(0, title)])


def _is_reading(row: Sequence[str]) -> bool:
    """Such as `14:40, 23.5` or `Probe 1, 14:40, 23.5`, but not `Serial, 4711` or `Time, 1, 2`."""
    first, *others = [text[:60] for text in row if text] or [""]
    figures = sum(bool(_FIGURE.search(text)) for text in others)
    if not first[:1].isdigit() and tokens_of(first).has("time date"):
        return False
    return figures > 1 or bool(others and _FIGURE.search(first))
