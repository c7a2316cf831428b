"""What is wrong with a table's rows, kept by kind so that a bad table costs about what a good one does."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mixstrength.concrete.arrays import Floats, Ints


@dataclass(frozen=True, slots=True)
class Fault:
    """One fault of `rows`, which ascend. `numbers` fill each `%g` in `message`; the first is the rows' `value`."""

    code: str
    field: str
    message: str
    rows: Ints
    numbers: tuple[Floats, ...] = ()
    min: float | None = None
    max: float | None = None

    def errors(self, places: slice) -> list[dict[str, Any]]:
        """Those of `rows[places]`, in the shape of `FieldError`."""
        error = {"field": self.field, "message": self.message, "code": self.code}
        ends = {name: float(end) for name, end in (("min", self.min), ("max", self.max)) if end is not None}
        if not self.numbers:
            return [error | ends] * len(self.rows[places])
        numbers = zip(*(column[places].tolist() for column in self.numbers), strict=True)
        return [{**error, "message": self.message % each, "value": each[0], **ends} for each in numbers]


def errors_by_row(faults: Sequence[Fault], start: int, stop: int) -> dict[int, list[dict[str, Any]]]:
    """The errors of each bad row from `start` to before `stop`, in the shape of `FieldError`."""
    by_row = defaultdict(list)
    for fault in faults:
        places = slice(*fault.rows.searchsorted((start, stop)))
        for row, error in zip(fault.rows[places].tolist(), fault.errors(places), strict=True):
            by_row[row].append(error)
    return by_row
