"""Turn lists of mixes into columns. A long list is checked a column at a time, and each kind of fault worded once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from math import inf, nan
from typing import Any, Literal, cast

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.faults import Fault
from mixstrength.concrete.fields import CEMENT_TYPE, FIELDS
from mixstrength.concrete.mixes import ROW
from mixstrength.concrete.validation import Given
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.schemas.misspellings import UNKNOWN_FIELD, unknown_field
from mixstrength.schemas.requests import Request, parse_field, request_type

_ABSENT = float("nan")  # known by its identity from a NaN that was sent
_MOST_HINTS = 50  # each costs as much as a hundred good rows
_MOST_UNKNOWN_IN_A_ROW = 3


def given_of(parsed: Sequence[Request]) -> Given:
    """A few mixes that `parse` has passed."""
    values = np.array([[mix.get(field, nan) for field in FIELDS] for mix in parsed], dtype=float)
    return Given(values.reshape(-1, len(FIELDS)).T, [mix.get("id") for mix in parsed])


def listed(rows: object, field: str, most: int) -> list[Any]:
    """`rows` as a list, which must not be too long."""
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InvalidInputError.at(field, "must be a list", "wrong_type")
    found = rows if isinstance(rows, list) else list(islice(rows, most + 1))
    if len(found) > most:
        raise InvalidInputError.at(field, f"must have at most {most:,} items", "too_many", max=most)
    return found


class Records:
    """Any list that was sent as mixes or as plant tests. Reading a column adds to `faults`."""

    def __init__(self, rows: list[Any], shape: Literal["mix", "plant_test"]) -> None:
        self._shape, self._rows = shape, rows
        self.faults: list[Fault] = []
        if set(map(type, rows)) - {dict}:
            others = [at for at, row in enumerate(rows) if not isinstance(row, Mapping)]
            self._refuse(others, FieldError(field="", code="wrong_type", message="must be a valid dictionary"))
            self._rows = [row if isinstance(row, Mapping) else {} for row in rows]
        self._names: set[object] = set().union(*self._rows)
        self._refuse_unknown(request_type(shape).__annotations__.keys())

    def given(self) -> Given:
        values = np.full((len(FIELDS), len(self._rows)), nan)
        for name in FIELDS:
            if name in self._names:
                values[ROW[name]] = cast(Any, self.others(name) if name == CEMENT_TYPE else self.numbers(name))
        return Given(values, self.others("id"), self.faults)

    def numbers(self, name: str) -> Floats:
        """NaN where a row leaves the field out, or is refused for it."""
        cells = [row.get(name, _ABSENT) for row in self._rows]
        for kind in set(map(type, cells)) - {int, float}:
            rows = [at for at, cell in enumerate(cells) if type(cell) is kind]
            error = parse_field(self._shape, name, cells[rows[0]])
            if isinstance(error, FieldError) and not issubclass(kind, float | np.number):
                self._refuse(rows, error)
                cells = [_ABSENT if type(cell) is kind else cell for cell in cells]
        try:
            column = np.array(cells, dtype=float)
        except OverflowError:
            column = np.array([inf if abs(cell) > 1e308 else cell for cell in cells], dtype=float)
        unusable = np.flatnonzero(~np.isfinite(column))
        if rows := [at for at in unusable.tolist() if cells[at] is not _ABSENT]:
            self._refuse(rows, cast(FieldError, parse_field(self._shape, name, nan)))
            column[unusable] = nan
        return column

    def others(self, name: str) -> list[Any] | None:
        """A field that holds no number, parsed. None stands for a row that leaves it out, or for all if all do."""
        if name not in self._names:
            return None
        found: list[Any] = []
        parsed: dict[object, object] = {}
        refused: dict[FieldError, list[int]] = defaultdict(list)
        for at, row in enumerate(self._rows):
            value = None
            if name in row:
                cell = row[name]
                if type(cell) is not str:
                    value = parse_field(self._shape, name, cell)
                elif (value := parsed.get(cell)) is None:
                    value = parsed[cell] = parse_field(self._shape, name, cell)
                if type(value) is FieldError:
                    refused[value].append(at)
                    value = None
            found.append(value)
        for error, rows in refused.items():
            self._refuse(rows, error)
        return found

    def _refuse_unknown(self, known: Any) -> None:
        if self._names <= known:
            return
        rows_with: dict[object, list[int]] = defaultdict(list)
        for at, row in enumerate(self._rows):
            if not row.keys() <= known:
                for name in [name for name in row if name not in known][:_MOST_UNKNOWN_IN_A_ROW]:
                    rows_with[name].append(at)
        for number, (name, rows) in enumerate(rows_with.items()):
            code, message = unknown_field(str(name), known) if number < _MOST_HINTS else UNKNOWN_FIELD
            self.faults.append(Fault(code, str(name)[:100], message, np.array(rows)))

    def _refuse(self, rows: list[int], error: FieldError) -> None:
        if rows:
            self.faults.append(Fault(error.code, error.field, error.message, np.array(rows)))
