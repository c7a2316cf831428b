"""Refuse a table in a way that `columns` and `sheet` can answer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mixstrength.concrete.labels import CAST_ON
from mixstrength.concrete.specimens import SPECIMEN_FACTOR
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.tables.account import listed
from mixstrength.tables.files.grid import texts_of
from mixstrength.tables.structure.headers import HEAD_ROWS
from mixstrength.tables.structure.source import Column, Source, Table
from mixstrength.tables.words.cells import filled
from mixstrength.tables.words.given_columns import (
    DATE_ORDERS,
    GRADE_BASES,
    IGNORE,
    KIND_OF,
    OTHER,
    SPECIFICATION,
    field_of,
    label_of,
)
from mixstrength.tables.words.header_rules import meaning_of
from mixstrength.tables.words.kinds import Kind

_MOST_WORDED, _FIRST_VALUES, _FIRST_ROWS, _MOST_SHOWN_COLUMNS, _MOST_CHARACTERS = 6, 5, 10, 200, 60


@dataclass(frozen=True)
class Question:
    text: str  # follows the column's name
    choices: Sequence[str]  # the likeliest first
    can_wait: bool = False


def asking(
    source: Source,
    table: Table,
    columns: Sequence[Column],
    questions: Mapping[Column, Question],
    missing: Sequence[str],
    read_as: Mapping[Column, tuple[str, str]],
) -> InvalidInputError:
    """One error, whose `details` hold every column with its first values and choices."""
    # Where columns are missing, the others are in doubt for that very reason.
    worded = [
        column
        for column in questions
        if not missing or column.meaning.resembles or column.meaning.kind is not Kind.UNKNOWN
    ]
    sentences = [sentence(column, questions[column]) for column in worded[:_MOST_WORDED]]
    if len(worded) > _MOST_WORDED:
        others = listed([str(column) for column in worded[_MOST_WORDED:]], 20)
        sentences.append(f'Also in doubt: {others}. "*=ignore" passes over every column that is not understood')
    shown = _shown(columns)
    if missing:
        names = listed([str(column) for column in shown], 40)
        sentences.insert(0, f"needs these columns: {'; '.join(missing)}. It has {names or 'none'}")
        sentences[0] += '. If one of them goes by another name, give its column as "HEADER=FIELD"'
        if Kind.LABEL in table.kinds and Kind.MIX_CODE not in table.kinds and "Mix code" not in missing:
            sentences[0] += ', or the mix\'s name as "HEADER=mix_code" if its weights are among the mix designs'
    if table.blocks and (table.names_sheets or len(source.tables) > 1):
        block = table.blocks[0]
        sheet = f"sheet {block.grid.name!r}, " if table.names_sheets else ""
        sentences.append(f"This is the table under {sheet}line {block.grid.lines(np.array(block.header.row))}")
    code, name = (
        "missing_columns" if missing else "column_in_doubt",
        table.blocks[0].grid.name if table.blocks else None,
    )
    return _error(source, ". ".join(sentences), code, name, described_columns(columns, questions, read_as), missing)


def _shown(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.header or filled(column.cells).any()]


def _ways(column: Column, field: str) -> list[str]:
    """The answers that a question about it has, so that one can be taken back."""
    if field == IGNORE:
        field = SPECIFICATION if column.key == "#title-grade" else field_of(meaning_of(column.header).kind) or field
    details: dict[str, Iterable[str]] = {CAST_ON: DATE_ORDERS, SPECIFICATION: GRADE_BASES, "specimen": SPECIMEN_FACTOR}
    return [f"{field}:{detail}" for detail in details.get(field, ())]


def described_columns(
    columns: Sequence[Column], questions: Mapping[Column, Question], read_as: Mapping[Column, tuple[str, str]]
) -> list[dict[str, Any]]:
    """How each was read, or what is asked about it."""
    described = []
    for column in _shown(columns):
        question, (field, words) = questions.get(column), read_as.get(column, (IGNORE, None))
        values = texts_of(column.cells[filled(column.cells)][:_FIRST_VALUES])
        is_open = question and not question.can_wait
        choices = question.choices if question else [field, *_ways(column, field)]
        described.append(
            {
                "key": column.key,
                "header": column.header,
                "values": [text[:_MOST_CHARACTERS] for text in values],
                "read_as": None if is_open else field,
                "described": None if is_open else words,
                "question": question and question.text,
                "choices": list(dict.fromkeys([*choices, IGNORE])),
            }
        )
    return described


def no_header(source: Source) -> InvalidInputError:
    message = (
        f"has no header in its first {HEAD_ROWS} rows: it needs a row of names such as Cement (kg/m³), Water (kg/m³), "
        'Sand (kg/m³) and Age (days). Or give each column by its place, as "#1=cement_kg_m3"'
    )
    grid = next((grid for grid in source.grids if grid.cells.size), None)
    head = grid.cells[:_FIRST_VALUES, :_MOST_SHOWN_COLUMNS].T if grid else ()
    columns = [
        {"key": f"#{number}", "header": "", "values": [text[:_MOST_CHARACTERS] for text in texts_of(cells)]}
        | {"read_as": IGNORE, "described": None, "question": None, "choices": [IGNORE]}
        for number, cells in enumerate(head, 1)
    ]
    return _error(source, message, "no_header", grid.name if grid else None, columns, ["A row of headers"])


def sentence(column: Column, question: Question) -> str:
    # What may be any material is never offered the name of one.
    choices = (
        ["FIELD", OTHER, IGNORE]
        if question.text.endswith("a material")
        else dict.fromkeys([*question.choices[:4], IGNORE])
    )
    return f"{column} {question.text}: give its column as " + " or ".join(
        f'"{column.key[:120]}={each}"' for each in choices
    )


def labelled_answers(columns: Iterable[Mapping[str, Any]]) -> list[dict[str, str]]:
    answers = dict.fromkeys([*KIND_OF, *(choice for column in columns for choice in column["choices"])])
    return [{"value": answer, "label": label_of(answer)} for answer in answers]


def _error(
    source: Source, message: str, code: str, sheet: str | None, columns: list[dict[str, Any]], missing: Sequence[str]
) -> InvalidInputError:
    grid = next((grid for grid in source.grids if grid.name == sheet), None)
    head = grid.cells[:HEAD_ROWS, :_MOST_SHOWN_COLUMNS] if grid else ()
    rows = [[text[:_MOST_CHARACTERS] for text in texts_of(row)] for row in head if (row != "").any()]
    details = {
        "sheet": sheet,
        "sheets": [grid.name for grid in source.grids if grid.name is not None],
        "columns": columns,
        "fields": labelled_answers(columns),
        "missing": list(missing),
        "rows": rows[:_FIRST_ROWS],
    }
    if missing and source.dialect.encoding_advice:
        message += f". {source.dialect.encoding_advice}"
    return InvalidInputError([FieldError(field="table", message=message, code=code)], {"table": details})
