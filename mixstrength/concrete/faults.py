"""What is wrong with a table's rows, kept by kind so that a bad table costs about what a good one does."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.errors import FieldError


@dataclass(frozen=True, slots=True)
class Fault:
    """One fault of some rows. With `numbers`, an array for each `%g` in `message`, the first is the rows' `value`."""

    code: str
    field: str
    message: str
    rows: Ints
    numbers: tuple[Floats, ...] = ()
    min: float | None = None
    max: float | None = None

    def error(self, position: int) -> FieldError:
        """The error of `rows[position]`."""
        numbers = tuple(float(column[position]) for column in self.numbers)
        return FieldError(
            code=self.code,
            field=self.field,
            message=self.message % numbers if numbers else self.message,
            value=numbers[0] if numbers else None,
            min=self.min,
            max=self.max,
        )


class RowErrors(Mapping[int, list[FieldError]]):
    """The errors of each bad row, in the rows' order. They are worded only when they are asked for."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        self._faults = faults

    @cached_property
    def _by_row(self) -> dict[int, list[tuple[Fault, int]]]:
        found = defaultdict(list)
        for fault in self._faults:
            for position, row in enumerate(fault.rows.tolist()):
                found[row].append((fault, position))
        return dict(sorted(found.items()))

    def __getitem__(self, row: int) -> list[FieldError]:
        return [fault.error(position) for fault, position in self._by_row[row]]

    def __iter__(self) -> Iterator[int]:
        return iter(self._by_row)

    def __len__(self) -> int:
        return len(self._by_row)
