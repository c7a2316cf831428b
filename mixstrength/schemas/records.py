"""The one reader of JSON mixes, however many. It makes columns, and has pydantic word each kind of fault once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from math import inf, nan
from numbers import Real
from typing import Any, Literal, cast

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.faults import Fault
from mixstrength.concrete.fields import CEMENT_TYPE, FIELDS
from mixstrength.concrete.labels import CAST_ON, LABEL_FIELDS, NO_LABELS, Labels
from mixstrength.concrete.mixes import ROW
from mixstrength.concrete.validation import UncheckedMixes
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.schemas.misspellings import UNKNOWN_FIELD, unknown_field
from mixstrength.schemas.requests import MIX, PLANT_TEST, PREDICT, is_label

_SHAPES = {"mix": MIX, "plant_test": PLANT_TEST, "predict": PREDICT}
_NUMBER_FIELDS = frozenset(FIELDS) - {CEMENT_TYPE}
_ABSENT = float("nan")  # known by its identity from a NaN that was sent
_UNQUOTED = object()
_PART_ROWS = 4096
_MOST_HINTS = 20  # each costs as much as a hundred good rows
_MOST_SLIPS = 100  # different unknown names, or refused values of one field
_MOST_UNKNOWN_IN_A_ROW = 3


def listed(rows: object, field: str, most: int) -> list[Any]:
    """`rows` as a list, which must not be too long."""
    if hasattr(rows, "columns"):
        raise InvalidInputError.at(field, "must be a list, not a table: read that first", "wrong_type")
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InvalidInputError.at(field, "must be a list", "wrong_type")
    items = rows if isinstance(rows, list) else list(islice(rows, most + 1))
    if len(items) > most:
        raise InvalidInputError.at(field, f"must have at most {most:,} items", "too_many", max=most)
    return items


class Records:
    """Whatever was sent as mixes or as plant tests. Reading a column adds to `faults`."""

    def __init__(self, rows: Sequence[Any], shape: Literal["mix", "plant_test", "predict"] = "mix") -> None:
        self._shape, self._rows = _SHAPES[shape], rows
        self.faults: list[Fault] = []
        if set(map(type, rows)) != {dict}:
            others = [at for at, row in enumerate(rows) if not isinstance(row, Mapping)]
            self._refuse(others, FieldError(field="", code="wrong_type", message="must be a valid dictionary"))
            self._rows = [row if isinstance(row, Mapping) else {} for row in rows]
        self._names: set[str] = set()
        has_unknown = False
        for at in range(0, len(rows), _PART_ROWS):  # unknown names may run to millions, so they are not kept
            names = set().union(*self._rows[at : at + _PART_ROWS])
            known = self._shape.fields.keys() & names
            self._names |= known
            has_unknown |= len(known) < len(names)
        if has_unknown:
            self._refuse_unknown()

    def unchecked(self) -> UncheckedMixes:
        values = np.full((len(FIELDS), len(self._rows)), nan)
        names = sorted(self._names & _NUMBER_FIELDS, key=ROW.__getitem__)
        values[[ROW[name] for name in names]] = self.numbers(names)
        cements = self._texts(CEMENT_TYPE)
        labels = NO_LABELS if self._names.isdisjoint(LABEL_FIELDS) else Labels.of(*map(self._texts, LABEL_FIELDS))
        mixes = UncheckedMixes(values, self._texts("id"), self.faults, labels)
        return mixes.with_cements(cements) if cements else mixes

    def numbers(self, names: Sequence[str]) -> Floats:
        """Shape (names, rows), with NaN where a row leaves the field out, or is refused for it."""
        table = np.empty((len(names), len(self._rows)))
        for at in range(0, len(self._rows), _PART_ROWS):
            checkpoint()
            part = self._rows[at : at + _PART_ROWS]
            cells = [row.get(name, _ABSENT) for name in names for row in part]
            table[:, at : at + _PART_ROWS] = _floats(cells).reshape(len(names), len(part))
        if np.count_nonzero(unusable := np.isinf(table)):
            table[unusable] = nan
            for name, refused in zip(names, unusable, strict=True):
                rows_of: dict[type, list[int]] = defaultdict(list)
                for row in np.flatnonzero(refused).tolist():
                    rows_of[type(self._rows[row][name])].append(row)
                for kind, rows in rows_of.items():
                    self._refuse(rows, cast(FieldError, self._shape.parse_field(name, nan if kind is float else None)))
        return table

    def _texts(self, name: str) -> list[Any] | None:
        """A field that is no quantity, parsed. None stands for a row that leaves it out, or for all if all do."""
        if name not in self._names:
            return None
        cells = [row.get(name) for row in self._rows]
        takes_labels, may_be_null = name not in (CEMENT_TYPE, CAST_ON), name in LABEL_FIELDS
        parsed: dict[object, object] = {}
        refused: dict[str, tuple[FieldError, list[int]]] = {}
        message = f"was not read, since over {_MOST_SLIPS} different values before it were refused"
        slips, unread = 0, FieldError(field=name, code="too_many_faults", message=message)
        for at, cell in enumerate(cells):
            if (takes_labels and is_label(cell)) or (cell is None and (may_be_null or name not in self._rows[at])):
                continue
            # Each text is parsed once, and anything else is refused once for its type.
            key = cell if type(cell) is str and not takes_labels else type(cell)
            if (value := parsed.get(key)) is None:
                value = unread if slips > _MOST_SLIPS and key is cell else self._shape.parse_field(name, cell)
                if type(value) is FieldError or key is cell:
                    slips += type(value) is FieldError
                    parsed[key] = value
            if type(value) is FieldError:
                refused.setdefault(value.message, (value, []))[1].append(at)
                value = None
            cells[at] = value
        for error, rows in refused.values():
            self._refuse(rows, error)
        return cells

    def _refuse_unknown(self) -> None:
        """Rows with the same keys are looked at once, and only so many different names are quoted."""
        known = self._shape.fields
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


def _floats(cells: list[Any]) -> Floats:
    """NaN for `_ABSENT`, and infinity for whatever else is no finite number."""
    if not (kinds := set(map(type, cells))) <= {int, float}:
        numeric = {kind for kind in kinds if issubclass(kind, Real | Decimal)} - {bool}
        cells = [cell if type(cell) in numeric else inf for cell in cells]
    try:
        numbers = np.fromiter(cells, float, len(cells))
    except OverflowError:
        numbers = np.array([inf if abs(cell) > 1e308 else cell for cell in cells], float)
    if np.count_nonzero(blank := np.isnan(numbers)):
        numbers[[at for at in np.flatnonzero(blank).tolist() if cells[at] is not _ABSENT]] = inf
    return numbers
