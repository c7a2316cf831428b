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
from mixstrength.concrete.labels import BATCH, CAST_ON, LABEL_FIELDS, MIX_CODE, NO_LABELS, Labels
from mixstrength.concrete.mixes import ROW
from mixstrength.concrete.validation import UncheckedMixes
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.schemas.misspellings import UNKNOWN_FIELD, unknown_field
from mixstrength.schemas.requests import Request, is_label, parse_field, request_type

_ABSENT = float("nan")  # known by its identity from a NaN that was sent
_UNQUOTED = object()
_LABELS = frozenset(LABEL_FIELDS)
_PART_ROWS = 4096
_MOST_HINTS = 20  # each costs as much as a hundred good rows
_MOST_SLIPS = 100  # different unknown names, or refused values of one field
_MOST_UNKNOWN_IN_A_ROW = 3


def unchecked_of(parsed: Sequence[Request]) -> UncheckedMixes:
    """A few mixes that `parse` has passed."""
    values = np.array([[mix.get(field, nan) for field in FIELDS] for mix in parsed], dtype=float)
    labels = NO_LABELS
    if not all(map(_LABELS.isdisjoint, parsed)):
        labels = Labels.of(*([mix.get(name) for mix in parsed] for name in LABEL_FIELDS))
    return UncheckedMixes(values.reshape(-1, len(FIELDS)).T.copy(), [mix.get("id") for mix in parsed], (), labels)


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
        known, has_unknown = request_type(shape).__annotations__.keys(), False
        self._names: set[object] = set()
        for at in range(0, len(rows), _PART_ROWS):  # unknown names may run to millions, so they are not kept
            names = set().union(*self._rows[at : at + _PART_ROWS])
            self._names |= known & names
            has_unknown |= not names <= known
        if has_unknown:
            self._refuse_unknown(known)

    def unchecked(self) -> UncheckedMixes:
        values = np.full((len(FIELDS), len(self._rows)), nan)
        for name in FIELDS:
            if name in self._names:
                values[ROW[name]] = cast(Any, self.others(name) if name == CEMENT_TYPE else self.numbers(name))
        return UncheckedMixes(values, self.others("id"), self.faults, Labels.of(*map(self.others, LABEL_FIELDS)))

    def numbers(self, name: str) -> Floats:
        """NaN where a row leaves the field out, or is refused for it."""
        cells = [row.get(name, _ABSENT) for row in self._rows]
        kinds = set(map(type, cells))
        for kind in sorted(kinds - {int, float}, key=str):
            rows = [at for at, cell in enumerate(cells) if type(cell) is kind] if len(kinds) > 1 else range(len(cells))
            error = parse_field(self._shape, name, cells[rows[0]])
            if isinstance(error, FieldError) and not issubclass(kind, float | np.number):
                self._refuse(rows, error)
                if len(kinds) == 1:
                    return np.full(len(cells), nan)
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
        found = [row.get(name) for row in self._rows]
        parsed: dict[object, object] = {}
        refused: dict[str, tuple[FieldError, list[int]]] = {}
        message = f"was not read, since over {_MOST_SLIPS} different values before it were refused"
        slips, unread = 0, FieldError(field=name, code="too_many_faults", message=message)
        for at, cell in enumerate(found):
            if (name in ("id", BATCH, MIX_CODE) and is_label(cell)) or (cell is None and name not in self._rows[at]):
                continue
            # Each text is parsed once, and anything else is refused once for its type.
            kind = type(cell)
            key = cell if kind is str and name in (CEMENT_TYPE, CAST_ON) else kind
            if (value := parsed.get(key)) is None:
                value = unread if slips > _MOST_SLIPS and key is cell else parse_field(self._shape, name, cell)
                if type(value) is FieldError or key is cell:
                    slips += type(value) is FieldError
                    parsed[key] = value
            if type(value) is FieldError:
                refused.setdefault(value.message, (value, []))[1].append(at)
                value = None
            found[at] = value
        for error, rows in refused.values():
            self._refuse(rows, error)
        return found

    def _refuse_unknown(self, known: Any) -> None:
        """Rows with the same keys are looked at once, and only so many different names are quoted."""
        rows_with: dict[object, list[int]] = defaultdict(list)
        unknown_in: dict[tuple[object, ...], list[object]] = {}
        for at, keys in enumerate(map(tuple, self._rows)):
            if (names := unknown_in.get(keys)) is None:
                unknown = [name for name in keys if name not in known][:_MOST_UNKNOWN_IN_A_ROW]
                has_room = len(rows_with) < _MOST_SLIPS
                names = unknown if has_room or rows_with.keys() >= set(unknown) else [_UNQUOTED]
                if len(unknown_in) < _MOST_SLIPS:
                    unknown_in[keys] = names
            for name in names:
                rows_with[name].append(at)
        for number, (name, rows) in enumerate(rows_with.items()):
            if name is _UNQUOTED:
                self.faults.append(Fault(UNKNOWN_FIELD[0], "", "has a field that is not known", np.array(rows)))
            else:
                code, message = unknown_field(str(name), known) if number < _MOST_HINTS else UNKNOWN_FIELD
                self.faults.append(Fault(code, str(name)[:100], message, np.array(rows)))

    def _refuse(self, rows: Sequence[int], error: FieldError) -> None:
        if rows:
            self.faults.append(Fault(error.code, error.field, error.message, np.fromiter(rows, np.intp, len(rows))))
