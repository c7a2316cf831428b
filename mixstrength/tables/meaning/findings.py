"""What reading a table finds: what each column is, what is in doubt about it, and what is wrong in its rows.

A doubt is a question that `columns` or `sheet` can answer. All of a table's are asked at once, in one error.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mixstrength.concrete.arrays import Bools, Ints
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.tables.account import LeftOut, listed, quoted
from mixstrength.tables.files.grid import Cells, objects, texts_of
from mixstrength.tables.structure.headers import HEAD_ROWS
from mixstrength.tables.structure.source import Source
from mixstrength.tables.structure.table import Column, Table
from mixstrength.tables.words.cells import decimal_mark
from mixstrength.tables.words.kinds import IGNORE, MEASURES, OTHER, Kind, Meaning, What, field_of, name_of

MOST_ERRORS = 100
_MOST_QUOTED = 1000  # cells of one column, so that a table of words costs little more than one of numbers
_MOST_WORDED, _FIRST_VALUES, _FIRST_ROWS, _MOST_SHOWN_COLUMNS, _MOST_CHARACTERS = 6, 5, 10, 200, 60


class Question(NamedTuple):
    text: str  # follows the column's name
    choices: Sequence[str]  # the likeliest first
    can_wait: bool


def escaped(text: object) -> str:
    return str(text).replace("%", "%%")


class RowFaults:
    """Kept by kind, and worded a column at a time."""

    def __init__(self, count: int) -> None:
        self.bad = np.zeros(count, bool)
        self.bad_besides_weights = self.bad.copy()
        self._found: list[tuple[Ints, str, Sequence[Cells]]] = []

    def add(self, rows: Bools | Ints, message: str, *columns: Cells) -> None:
        """With `columns`, which span the whole table, `message` takes each row's own by `%`. A cell goes as `%s`."""
        at = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp)
        if len(at):
            self.add_taken(at, message, [column[at] for column in columns])

    def add_taken(self, rows: Ints, message: str, values: Sequence[Cells]) -> None:
        self.bad[rows] = self.bad_besides_weights[rows] = True
        self._found.append((rows, message, values))

    @contextmanager
    def of_weights(self) -> Iterator[None]:
        """The faults that are added within this leave a row's results true, if it has a mix code."""
        before = self.bad_besides_weights.copy()
        yield
        self.bad_besides_weights = before

    def worded(self, among: Bools | bool = True) -> tuple[Ints, list[str]]:
        """The bad rows, and all the faults of each."""
        texts = np.empty(len(self.bad) if self._found else 0, dtype=object)
        seen = np.zeros(len(texts), bool)
        for rows, message, values in self._found:
            words, again = _words(message, values, len(rows)), seen[rows]
            words[again] = texts[rows[again]] + "; " + words[again]
            texts[rows], seen[rows] = words, True
        rows = np.flatnonzero(self.bad & among)
        return rows, texts[rows].tolist()


def _words(message: str, values: Sequence[Cells], count: int) -> Cells:
    if not values:
        return objects([message]).repeat(count)
    if values[0].dtype == object:
        words = objects([message % "the cell"]).repeat(count)
        words[:_MOST_QUOTED] = [message % quoted(text, 40) for text in texts_of(values[0][:_MOST_QUOTED])]
        return words
    if len(values) == 1:
        numbers, codes = np.unique(values[0], return_inverse=True)
        return objects(map(message.__mod__, numbers.tolist()))[codes]
    return objects(map(message.__mod__, zip(*(each.tolist() for each in values), strict=True)))


class Findings:
    def __init__(self, source: Source, table: Table) -> None:
        self.source, self.table, self.account = source, table, source.account
        self.faults = RowFaults(len(table))
        self.columns = list(table.columns)  # and those that titles and notes make
        self.questions: dict[Column, Question] = {}
        self.missing: list[str] = []
        self.kinds: dict[What, list[Column]] = defaultdict(list)
        self.mark = decimal_mark(
            (each.cells for each in self.columns if each.kind in MEASURES), source.dialect.separator
        )
        for column in self.columns:
            column.mark = self.mark
            self.kinds[column.kind].append(column)

    def of(self, *kinds: What) -> list[Column]:
        return [column for kind in kinds for column in self.kinds[kind]]

    def move(self, column: Column, kind: What) -> None:
        self.kinds[column.kind].remove(column)
        self.kinds[kind].append(column)
        column.meaning = replace(column.meaning, kind=kind)
        vars(column).pop("numbers", None)  # which depend on the kind

    def remark(self, text: str) -> None:
        self.account.remarks.append(text)

    def note_read(self, column: Column, what: str = "", field: str = "") -> None:
        """Both `what` it was read as, in words, and the `field` are by default its kind's."""
        column.read_as = field or field_of(column.kind), what or f"the {name_of(column.kind)}"
        self.account.read[str(column)].append(column.read_as[1])

    def leave_out(
        self, rows: Ints, column: Column | None, reason: str, *, may_be_result: bool = False
    ) -> list[LeftOut]:
        values = texts_of(column.cells[rows]) if column else [""] * len(rows)
        header = (column.header or column.key) if column else None
        places = zip(self.table.lines[rows].tolist(), self.table.sheets(rows), values, strict=True)
        entries = [LeftOut(line, sheet, header, value[:200], reason, may_be_result) for line, sheet, value in places]
        self.account.left_out += entries
        return entries

    def refuse(self, column: Column, rows: Bools | Ints, reason: str) -> None:
        """These rows are bad for their cell in this column."""
        self.faults.add(rows, f"{escaped(column)}: %s {escaped(reason)}", column.cells)

    def raise_faults(self) -> None:
        rows, faults = self.faults.worded()
        if faults:
            places = self.table.places(rows[:MOST_ERRORS])
            raise InvalidInputError(FieldError(field=at, message=why) for at, why in zip(places, faults, strict=False))

    def ask(self, column: Column, text: str, *choices: str, can_wait: bool = False) -> None:
        """The table can be read without the answer to one that `can_wait`, so that is a note, unless all are asked."""
        question = Question(text, choices, can_wait and not self.source.ask_all)
        if self.questions.setdefault(column, question).can_wait:
            self.questions[column] = question
        if question.can_wait:
            self.remark(f"Warning: {_sentence(column, question)}.")

    def raise_questions(self) -> None:
        pressing = {column: each for column, each in self.questions.items() if not each.can_wait}
        if pressing or self.missing:
            self.questions = pressing
            code = "missing_columns" if self.missing else "column_in_doubt"
            sheet = self.table.blocks[0].grid.name if self.table.blocks else None
            raise self.error(". ".join(self._sentences()), code, sheet)

    def conclude(self) -> None:
        """If there is nothing to ask, each column that was not read is carried along."""
        self.raise_questions()
        self.account.carried += [str(column) for column in _shown(self.table.columns) if not column.read_as]

    def _sentences(self) -> Iterator[str]:
        table, missing = self.table, self.missing
        if missing:
            names = listed(list(map(str, _shown(self.columns))), 40)
            how = 'If one of them goes by another name, give its column as "HEADER=FIELD"'
            if self.kinds[Kind.LABEL] and not self.kinds[Kind.MIX_CODE] and "Mix code" not in missing:
                how += ', or the mix\'s name as "HEADER=mix_code" if its weights are among the mix designs'
            yield f"{self.needs()}. It has {names or 'none'}. {how}"
        # Where columns are missing, the others are in doubt for that very reason.
        worded = [
            each for each in self.questions if not missing or each.meaning.resembles or each.kind is not Kind.UNKNOWN
        ]
        yield from (_sentence(column, self.questions[column]) for column in worded[:_MOST_WORDED])
        if others := listed(list(map(str, worded[_MOST_WORDED:])), 20):
            yield f'Also in doubt: {others}. "*=ignore" passes over every column that is not understood'
        if table.blocks and (table.names_sheets or len(self.source.tables) > 1):
            block = table.blocks[0]
            sheet = f"sheet {block.grid.name!r}, " if table.names_sheets else ""
            yield f"This is the table under {sheet}line {block.grid.lines(np.array(block.header.row))}"

    def needs(self) -> str:
        return f"needs these columns: {'; '.join(self.missing)}"

    def error(self, message: str, code: str, sheet: str | None) -> InvalidInputError:
        """Its `details` hold the first rows, and every column with its first values and choices."""
        grids, advice = self.source.grids, self.source.dialect.encoding_advice
        head = next((grid.cells[:HEAD_ROWS, :_MOST_SHOWN_COLUMNS] for grid in grids if grid.name == sheet), ())
        rows = [[text[:_MOST_CHARACTERS] for text in texts_of(row)] for row in head if (row != "").any()]
        details = {"sheet": sheet, "sheets": [grid.name for grid in grids if grid.name is not None]}
        message += f". {advice}" if advice and self.missing else ""
        return InvalidInputError(
            [FieldError(field="table", message=message, code=code)],
            {"table": {**details, **described([self]), "missing": self.missing, "rows": rows[:_FIRST_ROWS]}},
        )


def _shown(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.header or column.filled.any()]


def _sentence(column: Column, question: Question) -> str:
    # What may be any material is never offered the name of one.
    choices = ("FIELD", OTHER) if question.text.endswith("a material") else question.choices[:4]
    answers = (f'"{column.key[:120]}={each}"' for each in dict.fromkeys([*choices, IGNORE]))
    return f"{column} {question.text}: give its column as {' or '.join(answers)}"


def described(tables: Sequence[Findings]) -> dict[str, Any]:
    """The `columns`, each with how it was read or what is asked about it, and the `fields` that label their choices."""
    answers, columns = tables[0].source.answers, dict[str, dict[str, Any]]()
    for findings in tables:
        for column in _shown(findings.columns):
            question, (field, words) = findings.questions.get(column), column.read_as or (IGNORE, None)
            is_open = question and not question.can_wait
            choices = question.choices if question else [field, *answers.ways(column.key, column.header, field)]
            columns[column.key] = {
                "key": column.key,
                "header": column.header,
                "values": [text[:_MOST_CHARACTERS] for text in column.first(_FIRST_VALUES)],
                "read_as": None if is_open else field,
                "described": None if is_open else words,
                "question": question and question.text,
                "choices": list(dict.fromkeys([*choices, IGNORE])),
            }
    labels = answers.labels(choice for column in columns.values() for choice in column["choices"])
    return {"columns": list(columns.values()), "fields": [{"value": each, "label": labels[each]} for each in labels]}


def no_header(source: Source) -> InvalidInputError:
    """The columns are offered by their places."""
    grid = next((grid for grid in source.grids if grid.cells.size), None)
    head = grid.cells[:HEAD_ROWS, :_MOST_SHOWN_COLUMNS].T if grid else ()
    columns = [Column("", f"#{number}", Meaning(Kind.UNKNOWN), cells.copy) for number, cells in enumerate(head, 1)]
    findings = Findings(source, Table(columns, np.arange(0)))
    findings.missing.append("A row of headers")
    message = (
        f"has no header in its first {HEAD_ROWS} rows: it needs a row of names such as Cement (kg/m³), Water (kg/m³), "
        'Sand (kg/m³) and Age (days). Or give each column by its place, as "#1=cement_kg_m3"'
    )
    return findings.error(message, "no_header", grid.name if grid else None)
